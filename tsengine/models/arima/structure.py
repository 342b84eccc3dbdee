"""The choice of differences and Fourier terms, which comes before the search over orders."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from tsengine.data.series import Seasons, filled, is_constant
from tsengine.explore.dickey_fuller import adf_statistic
from tsengine.explore.differences import (
    difference,
    differences_needed,
    seasonal_differences_needed,
)
from tsengine.explore.nested_regressions import nested_rss, r_factor_in_blocks
from tsengine.explore.unitroots import FEWEST_FOR_TESTS
from tsengine.models.regressors import Harmonics, fourier

MOST_HARMONICS = 10
MOST_TABULATED_VARIABLES = 12  # in MacKinnon's critical values
TINY = 1e-300  # keeps a divisor, or the argument of a logarithm, above zero


def choose_structure(
    y: pd.Series,
    seasons: Seasons,
    exog: dict[str, np.ndarray],
    d: int | None = None,
    seasonal_d: int | None = None,
) -> tuple[tuple[int, int, int], Harmonics]:
    """Choose (d, D, period), and the Fourier terms of any long seasons.

    D is chosen first and then d by KPSS tests, as in Hyndman and Khandakar (2008), "Automatic
    time series forecasting: the forecast package for R".
    """
    values = y.to_numpy()
    harmonics = _choose_harmonics(filled(values), seasons) if seasons.long else ()
    if harmonics:  # estimated on differences, so that a unit root is not taken for a season
        terms = np.array([*fourier(harmonics, np.arange(1.0, len(y) + 1)).values()])
        values = values - _slopes(difference(terms, 1), difference(filled(values), 1)) @ terms
    regressors = np.array([*exog.values()]) if exog else None
    if seasonal_d is None or seasons.lag == 1:
        seasonal_d = _seasonal_differences(values, regressors, seasons.lag)
    if d is None:
        d = _ordinary_differences(values, regressors, seasonal_d, seasons.lag)
    return (d, seasonal_d, seasons.lag), harmonics


def _seasonal_differences(values: np.ndarray, regressors: np.ndarray | None, period: int) -> int:
    errors = values
    if regressors is not None and period > 1:
        # Estimated on differences: in levels, a step would absorb the trend and hide a season.
        changes = (np.diff(filled(row)) for row in regressors)
        errors = values - _slopes(changes, np.diff(filled(values))) @ regressors
    if seasonal_differences_needed(errors, period) and _survives_differencing(
        regressors, values, 0, 1, period
    ):
        return 1
    return 0


def _ordinary_differences(
    values: np.ndarray, regressors: np.ndarray | None, seasonal_d: int, period: int
) -> int:
    if regressors is None:
        d = differences_needed(values, seasonal_d, period)
    else:
        errors = values - _slopes(regressors, values) @ regressors
        d = differences_needed(errors, seasonal_d, period)
        if d + seasonal_d == 0 and _may_be_spurious(values, regressors, errors):
            d = 1
    while d > 0 and not _survives_differencing(regressors, values, d, seasonal_d, period):
        d -= 1
    return d


def _slopes(regressors: Iterable[np.ndarray], values: np.ndarray) -> np.ndarray:
    """Estimate least-squares slopes, with an intercept, over the dates that have a value."""
    seen = ~np.isnan(values)
    targets = values[seen]
    # One copy, changed in place, because there may be many long regressors.
    whole_row = np.dtype((float, len(targets)))
    columns: np.ndarray = np.fromiter((row[seen] for row in regressors), whole_row).T
    columns -= columns.sum(axis=0) / len(columns)
    sizes = np.maximum(columns.max(axis=0), -columns.min(axis=0)) + TINY
    columns /= sizes
    return np.linalg.lstsq(columns, targets - targets[0])[0] / sizes


def _survives_differencing(
    regressors: np.ndarray | None, values: np.ndarray, *differences: int
) -> bool:
    """Say whether differencing leaves some values of the series, and no regressor all zero."""
    if np.isnan(difference(values, *differences)).all():
        return False
    if regressors is None:
        return True
    sizes_before = np.fmax.reduce(np.abs(regressors), axis=1)
    sizes_after = np.fmax.reduce(np.abs(difference(regressors, *differences)), axis=1)
    return bool((sizes_after > 1e-12 * sizes_before).all())


def _may_be_spurious(values: np.ndarray, regressors: np.ndarray, errors: np.ndarray) -> bool:
    """Say whether the series has a unit root and is not cointegrated with the regressors.

    The test is that of Engle and Granger (1987), with the critical values of MacKinnon (2010).
    """
    if len(values) < FEWEST_FOR_TESTS or not differences_needed(values):
        return False
    if is_constant(errors, np.nanmax(np.abs(values))):  # the regressors fit exactly
        return False
    from statsmodels.tsa.adfvalues import mackinnoncrit

    unit_roots = sum(differences_needed(row) > 0 for row in regressors)
    variables = min(MOST_TABULATED_VARIABLES, 1 + unit_roots)
    statistic = adf_statistic(filled(errors) - np.nanmean(errors), 0)
    _, at_five_per_cent, _ = mackinnoncrit(variables, "c", len(values) - 1)
    return bool(statistic > at_five_per_cent)


def _choose_harmonics(values: np.ndarray, seasons: Seasons) -> Harmonics:
    """Choose each long season's Fourier pairs by BIC, in an autoregression of the differences."""
    changes = difference(values, 1)
    lags = min(max(seasons.lag + 1, 4), len(values) // 5)
    lagged = [changes[lags - lag : -lag] for lag in range(1, lags + 1)]
    steps = np.arange(lags + 1.0, len(values))
    count = len(steps)

    def variables(harmonics: Harmonics, part: slice) -> list[np.ndarray]:
        terms = fourier(harmonics, steps[part]).values()
        past = [row[part] for row in lagged]
        return [np.ones_like(steps[part]), *past, *terms, changes[lags:][part]]

    chosen: Harmonics = ()
    for period in seasons.long:
        spare_values = max(0, count - lags - 2 * len(chosen))
        pairs = _new_pairs(period, seasons)[: spare_values // 4]
        nested_fits = r_factor_in_blocks(partial(variables, (*chosen, *pairs)), count)
        squares = nested_rss(nested_fits)[-2 * len(pairs) - 1 :: 2]  # with 0, 1, 2… new pairs
        bic = count * np.log(squares + TINY) + 2 * np.arange(len(squares)) * np.log(count)
        chosen += tuple(pairs[: np.argmin(bic)])
    return chosen


def _new_pairs(period: float, seasons: Seasons) -> list[tuple[float, int]]:
    """List the season's harmonics, except those that a shorter season already has."""
    shorter = [other for other in seasons.periods if other < period]
    pairs = []
    for cycles in range(1, min(MOST_HARMONICS, int(period - 1) // 2) + 1):
        in_shorter = [cycles * other / period for other in shorter]
        if all(abs(count - round(count)) > 1e-6 for count in in_shorter):
            pairs.append((period, cycles))
    return pairs
