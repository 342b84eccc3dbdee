"""Maximum likelihood estimation of an ARIMA model with given orders."""

import numpy as np
import pandas as pd

from tsengine.arguments import refusal
from tsengine.compiled.optimiser import EXACT, LOOSE_TOLERANCE, maximise, maximise_multistart
from tsengine.data.series import checked
from tsengine.data.timeaxis import seasonal_periods
from tsengine.errors import AnalysisError
from tsengine.models.arima.fit import ArimaFit, fit_at_solution
from tsengine.models.arima.problem import Design, Problem, prepare_problem
from tsengine.models.arima.spec import Order, Spec, checked_spec
from tsengine.models.ols import require_independent
from tsengine.models.regressors import Exog, Harmonics, named_columns, require_columns

WORKING_COLUMNS = 4  # arrays that the optimiser needs, besides one per regressor and coefficient
Start = tuple[float, ...] | None  # unconstrained AR and MA parameters, where a search left them


def arima(
    y: pd.Series,
    order: Order,
    seasonal: Order = (0, 0, 0),
    period: float | None = None,
    constant: bool = False,
    exog: Exog = None,
    harmonics: Harmonics = (),
    start: Start = None,
) -> ArimaFit:
    """Fit an ARIMA model with given orders by exact maximum likelihood.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    order, seasonal : tuple of int
        The orders (p, d, q), and the seasonal orders (P, D, Q), which are 0 by default.
    period : int, optional
        The seasonal period. By default it comes from the dates.
    constant : bool, default False
        Whether to include a mean (when d + D = 0) or a drift (when d + D = 1).
    exog : pandas.DataFrame, pandas.Series or array, optional
        Regressors, with a row for each value of `y`.
    harmonics : tuple of (float, int), optional
        Fourier terms. Each sine and cosine pair is given as (period, cycles in that period).
    start : tuple of float, optional
        Where the optimiser starts, as in a leaderboard's `start` column. By default it tries
        several points.

    Returns
    -------
    ArimaFit
        The fitted model, with `coefficients`, `aicc`, `residuals` and `forecast`.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.Transform(0).apply(ts.example("airline")["passengers"])
    >>> fit = ts.arima(y, (0, 1, 1), (0, 1, 1))
    >>> fit.coefficients["estimate"].round(2).to_dict()
    {'ma1': -0.4, 'sma1': -0.56}
    """
    series, given_index, regressors = checked_inputs(y, exog)
    if not period:
        periods = seasonal_periods(series.index)
        period = periods[0] if periods else 1
    spec = checked_spec(order, seasonal, period, constant)
    problem = prepare_problem(
        series, (spec.order[1], spec.seasonal[1], spec.period), regressors, harmonics
    )
    design = problem.design(spec.constant)
    count = spec.arma_count + len(design.names)
    if problem.observations <= count:
        raise AnalysisError(
            f"{spec.name} has {count} coefficients, so it needs more than {count} values after "
            f"differencing, and there are {problem.observations}. Choose lower orders."
        )
    require_independent(design.redundant, spec.differences > 0)
    if design.fits_exactly and spec.arma_count > 0:
        raise AnalysisError(
            "The series is fitted exactly without AR or MA terms, so they cannot be estimated. "
            "Set p, q, P and Q to 0."
        )
    if start is not None and (
        np.shape(start) != (spec.arma_count,) or not np.isfinite(start).all()
    ):
        raise refusal("The start", "a number for each AR and MA coefficient", start)
    free, _ = maximise_likelihood(problem, design, spec, start)
    return fit_at_solution(problem, design, spec, free, given_index, ())


def maximise_likelihood(
    problem: Problem, design: Design, spec: Spec, start: Start
) -> tuple[np.ndarray, int]:
    """Maximise the likelihood from `start`, or else from several starting points.

    Returns the unconstrained parameters and the verdict on the roots.
    """
    count, length = design.columns.shape
    require_columns(count + spec.arma_count + WORKING_COLUMNS, length)
    inputs = spec.shape, design.columns, problem.gaps
    if start is None:
        free = np.zeros(spec.arma_count)
        starts = 2 * spec.arma_count * (spec.arma_count + 2)
        _, verdict = maximise_multistart(free, *inputs, starts)
    else:
        free = np.array(start, float)
        _, verdict = maximise(free, *inputs, search_tolerance(problem.observations), EXACT)
    return free, verdict


def search_tolerance(observations: int) -> float:
    return LOOSE_TOLERANCE * max(1.0, observations / 500)  # long series converge slowly


def checked_inputs(y: pd.Series, exog: Exog) -> tuple[pd.Series, pd.Index, dict[str, np.ndarray]]:
    """Return the checked series, its original index, and its regressors by name."""
    series = checked(y)
    given = y.index if isinstance(y, pd.Series) else pd.RangeIndex(len(y))
    if exog is None:
        return series, given, {}
    is_bare = pd.api.types.is_list_like(exog) and not isinstance(exog, pd.Series | pd.DataFrame)
    if is_bare and len(exog) == len(given):
        exog = pd.DataFrame(exog, given)
    has_value = ~np.isnan(series.to_numpy())
    return series, given, named_columns(exog, series.index, has_value)
