"""Seasonal and trend decomposition by LOESS, with the settings of R's `mstl`."""

import math

import numpy as np

from tsengine.arguments import whole
from tsengine.cancellation import checkpoint
from tsengine.compiled.loess import stl_inner_loop

SEASON_WINDOW = 11  # in cycles
LONGEST_WINDOW = 100_001
ROBUST_PASSES = 15
ROUNDING = 1e-14  # as a share of the largest value


def _odd(length: int) -> int:
    return length if length % 2 else length + 1


def stl(
    values: np.ndarray,
    period: int,
    season_window: int = SEASON_WINDOW,
    trend_window: int | None = None,
    robust: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the trend, season and remainder by STL. An even window is made one longer.

    See Cleveland, Cleveland, McRae and Terpenning (1990), Journal of Official Statistics.
    """
    if trend_window is None:
        trend_window = math.ceil(1.5 * period / (1 - 1.5 / _odd(season_window)))
    else:
        trend_window = whole("STL's trend window", trend_window, period + 1, LONGEST_WINDOW)
    windows = _odd(season_window), _odd(period + 1), _odd(trend_window)
    values = np.array(values, float)  # a copy, as numba compiles again for a read-only array
    weights = np.ones(len(values))
    trend = np.zeros(len(values))
    season = np.zeros(len(values))
    passes = 1 + ROBUST_PASSES if robust else 2
    for _ in range(passes):
        checkpoint()
        stl_inner_loop(values, weights, period, windows, trend, season)
        if robust:
            weights = _bisquare(values - trend - season, ROUNDING * np.abs(values).max())
    return trend, season, values - season - trend


def _bisquare(remainder: np.ndarray, negligible: float) -> np.ndarray:
    """Compute the bisquare robustness weights of STL's outer loop."""
    limit = 6 * np.median(np.abs(remainder))
    if limit <= negligible:
        return np.ones(len(remainder))
    share = np.abs(remainder) / limit
    return np.select([share <= 0.001, share <= 0.999], [1.0, (1 - share**2) ** 2])


def mstl(
    values: np.ndarray,
    periods: tuple[float, ...],
    season_window: int | None = None,
    trend_window: int | None = None,
    robust: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the trend and a row for each season by MSTL (Bandara, Hyndman and Bergmeir, 2021).

    statsmodels' MSTL cannot scale its jumps by period. `trend_window` is for the longest period,
    whose trend is the one returned.
    """
    if season_window is None:
        season_window = SEASON_WINDOW
    season_window = whole("STL's seasonal window", season_window, 3, LONGEST_WINDOW)
    seasons = np.zeros((len(periods), len(values)))
    for _ in range(min(len(periods), 2)):
        for i, period in enumerate(periods):
            others = seasons.sum(axis=0) - seasons[i]
            own_trend = trend_window if period == periods[-1] else None
            window = season_window + 4 * i
            trend, seasons[i], _ = stl(values - others, round(period), window, own_trend, robust)
    return trend, seasons
