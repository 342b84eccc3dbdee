"""Differences and returns, and the number of differences that a series needs."""

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import filled, is_constant, require_positive
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import STRONG, strength
from tsengine.explore.stl import stl
from tsengine.explore.unitroots import KPSS_CRITICAL, kpss_statistic

MOST_DIFFERENCES = 2


def difference(values: np.ndarray, d: int, seasonal_d: int = 0, period: int = 1) -> np.ndarray:
    """Difference an array along its last axis, which gets shorter by d + D·period."""
    for lag in (period,) * seasonal_d + (1,) * d:
        values = values[..., lag:] - values[..., :-lag]
    return values


def differencing_polynomial(d: int, seasonal_d: int, period: int) -> np.ndarray:
    """Return the coefficients of (1 − B)ᵈ(1 − Bᵐ)ᴰ, by rising power."""
    used = d + seasonal_d * period
    return difference(np.eye(1, 2 * used + 1, used)[0], d, seasonal_d, period)


def seasonal_differences_needed(values: np.ndarray, period: int) -> int:
    """Return 1 if STL finds strong seasonality and 0 otherwise, like R's `nsdiffs`."""
    if period == 1 or len(values) <= 2 * period:
        return 0
    values = filled(values, period)
    _, season, remainder = stl(values, period)
    return int(strength(season, remainder, values) > STRONG)


def differences_needed(values: np.ndarray, seasonal_d: int = 0, period: int = 1) -> int:
    """Count the differences until a 5% KPSS test no longer rejects, like R's `ndiffs`."""
    size = np.fmax.reduce(np.abs(values))
    values = difference(values, 0, seasonal_d, period)
    for d in range(MOST_DIFFERENCES):
        statistic = kpss_statistic(values, size)
        if np.isnan(statistic) or statistic <= KPSS_CRITICAL[0.05]:
            return d
        values = difference(values, 1)
    return MOST_DIFFERENCES


def returns(y: pd.Series, lag: int = 1) -> pd.Series:
    """Compute the percentage change of a series.

    Parameters
    ----------
    y : Series
        Positive values, such as prices.
    lag : int, default 1
        The number of steps over which the change is taken.

    Returns
    -------
    Series
        The changes, without the first `lag` dates.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.returns(ts.example("airline")["passengers"]).iloc[:2].round(1).tolist()
    [5.4, 11.9]
    """
    lag = whole("The lag", lag, 1, len(y) - 1)
    require_positive(y, "A percentage return")
    return (100 * (y / y.shift(lag) - 1)).iloc[lag:]


def differenced(y: pd.Series, d: int, seasonal_d: int = 0, period: int = 1) -> pd.Series:
    """Take ordinary and seasonal differences, (1 − B)ᵈ(1 − Bᵐ)ᴰ y.

    Parameters
    ----------
    y : Series
        The series.
    d, seasonal_d : int
        The numbers of ordinary and seasonal differences. There is no seasonal one by default.
    period : int, default 1
        The lag m of a seasonal difference.

    Returns
    -------
    Series
        The differences, without the first d + D·m dates.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.differenced(ts.example("airline")["passengers"], d=1).iloc[:3].tolist()
    [6.0, 14.0, -3.0]
    """
    d = whole("Each of d and D", d, 0, 10)
    seasonal_d = whole("Each of d and D", seasonal_d, 0, 10)
    period = whole("The period", period, 1, 1_000_000)
    used = d + seasonal_d * period
    if used >= len(y):
        raise AnalysisError(
            f"These differences use up {used} values, and there are {len(y)}. Take fewer."
        )
    values = difference(y.to_numpy(), d, seasonal_d, period)
    missing = np.isnan(values)
    if used and not missing.all() and is_constant(values, y.abs().max()):
        values = np.where(missing, np.nan, np.nanmax(values))  # drop rounding error
    return pd.Series(values, y.index[used:], name=y.name)
