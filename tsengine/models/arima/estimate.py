"""Fit the ARIMA model that a user asks for."""

import numpy as np
import pandas as pd

from tsengine.compiled.optimiser import maximise_widely
from tsengine.data.series import checked
from tsengine.data.timeaxis import seasonal_periods
from tsengine.errors import AnalysisError
from tsengine.models.arima.fit import ArimaFit, build
from tsengine.models.arima.problem import (
    Design,
    Problem,
    pose,
    require_independent,
)
from tsengine.models.arima.spec import Order, Spec, validated
from tsengine.models.regressors import Exog, Harmonics, named_columns, require_columns

WORKING_COLUMNS = 4  # the optimiser's, beside one for each regressor and coefficient


def arima(
    y: pd.Series,
    order: Order,
    seasonal: Order = (0, 0, 0),
    period: float | None = None,
    constant: bool = False,
    exog: Exog = None,
    harmonics: Harmonics = (),
) -> ArimaFit:
    """Fit one model by exact maximum likelihood.

    `constant` is the mean when d + D = 0 and the drift when d + D = 1. `period` comes from the
    index unless it is given. `harmonics` lists Fourier pairs as (period, cycles in that period).
    """
    series, given_index, regressors = inputs(y, exog)
    if not period:
        periods = seasonal_periods(series.index)
        period = periods[0] if periods else 1
    spec = validated(order, seasonal, period, constant)
    problem = pose(series, (spec.order[1], spec.seasonal[1], spec.period), regressors, harmonics)
    design = problem.design(spec.constant)
    count = spec.arma_count + len(design.names)
    if problem.observations <= count:
        raise AnalysisError(
            f"{spec.name} has {count} coefficients, so it needs more than {count} values after "
            f"differencing, and there are {problem.observations}. Choose lower orders."
        )
    require_independent(design, spec.differences > 0)
    if design.fits_exactly and spec.arma_count > 0:
        raise AnalysisError(
            "The series is fitted exactly without AR or MA terms, so they cannot be estimated. "
            "Set p, q, P and Q to 0."
        )
    free, _, _ = solve(problem, design, spec)
    return build(problem, design, spec, free, given_index, ())


def solve(problem: Problem, design: Design, spec: Spec) -> tuple[np.ndarray, float, int]:
    """The kernel's free values at the highest maximum found, its sum of squares and its verdict."""
    count, length = design.columns.shape
    require_columns(count + spec.arma_count + WORKING_COLUMNS, length)
    free = np.zeros(spec.arma_count)
    starts = 2 * spec.arma_count * (spec.arma_count + 2)
    squares, verdict = maximise_widely(free, spec.shape, design.columns, problem.gaps, starts)
    return free, squares, verdict


def inputs(y: pd.Series, exog: Exog) -> tuple[pd.Series, pd.Index, dict[str, np.ndarray]]:
    """The checked series, the index that it came with, and its regressors by name."""
    series = checked(y)
    given = y.index if isinstance(y, pd.Series) else pd.RangeIndex(len(y))
    if exog is None:
        return series, given, {}
    is_bare = pd.api.types.is_list_like(exog) and not isinstance(exog, pd.Series | pd.DataFrame)
    if is_bare and len(exog) == len(given):
        exog = pd.DataFrame(exog, given)
    has_value = ~np.isnan(series.to_numpy())
    return series, given, named_columns(exog, series.index, has_value)
