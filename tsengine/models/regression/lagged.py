"""Least squares on terms and the series' own lagged values.

The autoregressive distributed lag model: Stock and Watson, Introduction to Econometrics.
"""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from tsengine.arguments import whole, wholes
from tsengine.data.series import Period, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.problem import unit_deviance
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.likelihood import Parameters
from tsengine.models.ols import Ols, each_lagged, ols
from tsengine.models.regression.decay import estimate_decays, with_rates
from tsengine.models.regression.design import Others, RegressionDesign, design_of
from tsengine.models.regression.hac import usual_lags, with_hac
from tsengine.models.regression.lagged_fit import LeastSquaresFit
from tsengine.models.regressors import Columns
from tsengine.models.terms.basic import Term
from tsengine.wording import counted


def least_squares(
    y: pd.Series,
    terms: Iterable[Term] = (),
    lags: Iterable[int] = (),
    others: Others = None,
    *,
    period: Period = None,
    skip: int = 0,
    hac: bool = False,
    hac_lags: int | None = None,
) -> LeastSquaresFit:
    """Regress `y` on an intercept, its own `lags` and the terms. `others` maps keys to series.

    `skip` leaves the first values out of the fit, so that models with different lags can share a
    sample. `period` sets how far back the residuals are tested. `hac` gives Newey–West standard
    errors, over `hac_lags` lags or else the usual number.
    """
    lags = wholes("The lags", lags, 1, LONGEST_LAG, fewest=0)
    spent = max([whole("The number of values to skip", skip, 0, 1_000_000), *lags])
    design = design_of(y, terms, others, spent)
    spent = max(spent - design.span.start, 0)
    values = design.y.to_numpy(copy=True)
    values[:spent] = np.nan
    pasts = each_lagged(design.whole.to_numpy(), lags)
    own = {f"lag {lag}": past[design.span] for lag, past in zip(lags, pasts, strict=True)}

    def rows(model: Ols, columns: Columns) -> np.ndarray:
        every = [np.ones(len(values)), *own.values(), *columns.values(), values]
        return np.array(every)[:, model.is_complete]

    def estimate(columns: Columns) -> Ols:
        return ols(values, own | columns)

    design, model, rates = estimate_decays(design, estimate, rows)
    degrees = model.degrees - len(rates)
    if degrees < 1:
        raise AnalysisError("Too few values are left to estimate a decay rate. Give the rate.")
    window = _hac_window(model, hac_lags) if hac else None

    def with_errors(fitted: Ols) -> Parameters:
        return fitted if window is None else with_hac(fitted, window)

    return LeastSquaresFit(
        y=design.y,
        notes=design.notes + _notes(design, model, max(lags, default=0), spent),
        design=design,
        parameters=with_rates(
            with_errors(model), design, rates, lambda each: with_errors(estimate(each))
        ),
        rates=rates,
        loglik=-unit_deviance(math.sqrt(model.squares), model.observations) / 2,
        sigma2=model.squares / degrees,
        observations=model.observations,
        lags=lags,
        season=seasons_of(design.y, period).lag,
        ols=model,
        hac_lags=window,
    )


def _hac_window(model: Ols, lags: int | None) -> int:
    if lags is None:
        return usual_lags(model.observations)
    return whole("The number of HAC lags", lags, 0, min(model.observations - 1, LONGEST_LAG))


def _notes(design: RegressionDesign, model: Ols, longest: int, spent: int) -> tuple[str, ...]:
    notes = []
    if spent:
        why = ", which the lags need" if spent <= longest else ""
        notes.append(f"The fit starts after {counted(spent, 'value')}{why}.")
    lost = int(np.isnan(model.errors[spent:]).sum())
    if lost:
        notes.append(f"Dates left out because of gaps: {lost:,}. The calendar is kept.")
    if longest and design.whole.iloc[-longest:].hasnans:
        notes.append("Where forecasts need a lagged value from a gap, a straight line fills it.")
    return tuple(notes)
