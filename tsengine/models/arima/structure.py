"""What is settled before orders are searched: the differences, and Fourier terms."""

from functools import lru_cache

import numpy as np
import pandas as pd

from tsengine.data.series import Seasons, filled, is_constant
from tsengine.explore.differences import (
    difference,
    differences_needed,
    seasonal_differences_needed,
)
from tsengine.explore.nested import squares_left, triangle
from tsengine.explore.unitroots import FEWEST_FOR_TESTS, adf_statistic
from tsengine.models.regressors import Harmonics, fourier

MOST_HARMONICS = 10


def choose_structure(
    y: pd.Series,
    seasons: Seasons,
    exog: dict[str, np.ndarray],
    d: int | None = None,
    seasonal_d: int | None = None,
) -> tuple[tuple[int, int, int], Harmonics]:
    """(d, D, period) and the harmonics of long seasons. D is settled first, as in R."""
    values, lag = y.to_numpy(), seasons.lag
    harmonics = _harmonics(filled(values), seasons) if seasons.long else ()
    if harmonics:  # estimated on changes, where a wandering level cannot pass for a season
        waves = np.array([*fourier(harmonics, np.arange(1.0, len(y) + 1)).values()])
        values = values - _slopes(difference(waves, 1), difference(filled(values), 1)) @ waves
    errors, rows = values, np.array([*exog.values()]) if exog else None
    if rows is not None:
        errors = values - _slopes(rows, values) @ rows
    if seasonal_d is None or lag == 1:
        left = values
        if rows is not None and lag > 1:  # in levels, a step would soak up trend and hide a season
            left = values - _slopes(np.diff([*map(filled, rows)]), np.diff(filled(values))) @ rows
        seasonal_d = seasonal_differences_needed(left, lag)
        if seasonal_d and not _survives(rows, values, 0, 1, lag):
            seasonal_d = 0
    if d is None:
        d = differences_needed(errors, seasonal_d, lag)
        if rows is not None and d + seasonal_d == 0 and _may_be_spurious(values, rows, errors):
            d = 1
        while d and not _survives(rows, values, d, seasonal_d, lag):
            d -= 1
    return (d, seasonal_d, lag), harmonics


def _slopes(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By least squares beside an intercept, over the dates that have a value."""
    seen = ~np.isnan(values)
    rows, values = rows[:, seen].T, values[seen]
    centred = rows - rows.sum(axis=0) / len(rows)
    sizes = np.abs(centred).max(axis=0) + 1e-300
    return np.linalg.lstsq(centred / sizes, values - values[0])[0] / sizes


def _survives(rows: np.ndarray | None, values: np.ndarray, *differences: int) -> bool:
    """Whether differencing leaves something of every regressor, and of the series."""
    if np.isnan(difference(values, *differences)).all():
        return False
    if rows is None:
        return True
    sizes = np.fmax.reduce(np.abs(difference(rows, *differences)), axis=1)
    return bool((sizes > 1e-12 * np.fmax.reduce(np.abs(rows), axis=1)).all())


def _may_be_spurious(values: np.ndarray, rows: np.ndarray, errors: np.ndarray) -> bool:
    """The series wanders, and Engle–Granger does not find it tied to its regressors."""
    if len(values) < FEWEST_FOR_TESTS or not differences_needed(values):
        return False
    if is_constant(errors, np.fmax.reduce(np.abs(values))):  # the regressors fit exactly
        return False
    variables = min(12, 1 + sum(differences_needed(row) > 0 for row in rows))
    statistic, _ = adf_statistic(filled(errors) - errors[errors == errors].mean(), 0)
    return statistic > _engle_granger_limit(variables, len(values))


@lru_cache(maxsize=256)
def _engle_granger_limit(variables: int, count: int) -> float:
    from statsmodels.tsa.adfvalues import mackinnoncrit

    return float(mackinnoncrit(variables, "c", count - 1)[1])


def _harmonics(values: np.ndarray, seasons: Seasons) -> Harmonics:
    """For each long season, the number of pairs with the lowest BIC beside a few lagged changes."""
    chosen: Harmonics = ()
    changes, lags = difference(values, 1), min(max(seasons.lag + 1, 4), len(values) // 5)
    steps = np.arange(lags + 1.0, len(values))
    lagged = [changes[lags - lag : -lag] for lag in range(1, lags + 1)]
    for period in seasons.long:
        shorter = [other for other in seasons.periods if other < period]
        pairs = [
            (period, k)
            for k in range(1, min(MOST_HARMONICS, int(period - 1) // 2) + 1)
            if all(abs(k * other / period - round(k * other / period)) > 1e-6 for other in shorter)
        ][: max(0, len(steps) - lags - 2 * len(chosen)) // 4]
        waves = fourier((*chosen, *pairs), steps).values()
        fits = triangle([steps**0, *lagged, *waves, changes[lags:]])
        left = squares_left(fits)[-2 * len(pairs) - 1 :: 2]
        bic = len(steps) * np.log(left + 1e-300) + 2 * np.arange(len(left)) * np.log(len(steps))
        chosen += tuple(pairs[: np.argmin(bic)])
    return chosen
