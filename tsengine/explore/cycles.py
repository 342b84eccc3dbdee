"""Seasonal tables, a test for seasonality, and the periodogram with Fisher's g test."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from tsengine import memory
from tsengine.data.series import filled, is_constant
from tsengine.data.timeaxis import frequency_name, seasonal_periods
from tsengine.data.timeaxis.days import is_dated
from tsengine.errors import AnalysisError
from tsengine.wording import number

PERIODOGRAM_BYTES_A_POINT = 100
PEAK_LEVEL = 0.02  # as the background is estimated, about one peak in twenty passes by chance
UNITS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


def season_unit(index: pd.Index, period: float) -> str:
    """Return what the seasons of this period are called: month, quarter, weekday or position."""
    match frequency_name(index), period:
        case "monthly", 12:
            return "month"
        case "quarterly", 4:
            return "quarter"
        case ("daily", 7) | ("trading days", 5 | 6) if period in seasonal_periods(index):
            return "weekday"
    return "position"


def season_numbers(index: pd.Index, unit: str, period: float | None) -> np.ndarray:
    """Number each date's season. January, Q1, Monday or the series' first value is 1."""
    if unit == "position":
        return (np.arange(len(index)) % (period or 1)).astype(int) + 1
    if not is_dated(index):
        raise AnalysisError(f"A series without dates has no {unit}s. Use positions in a period.")
    if unit == "weekday":
        return np.asarray(index.day_of_week + 1)
    return np.asarray(getattr(index, unit))


def season_positions(index: pd.Index, period: float) -> tuple[np.ndarray, list[str]]:
    """Return each date's position in the cycle, from 0, and the names of the positions."""
    match frequency_name(index), period:
        case "hourly", 24:
            return index.hour.to_numpy(), [f"{hour}:00" for hour in range(24)]
        case "weekly", 52.18:
            return (index.day_of_year.to_numpy() - 1) // 7, [f"week {i + 1}" for i in range(53)]
    unit = season_unit(index, period)
    names = UNITS.get(unit) or map(str, range(1, int(np.ceil(period)) + 1))
    return season_numbers(index, unit, period) - 1, list(names)


def by_season(y: pd.Series, period: float) -> pd.DataFrame:
    """Arrange `y` with a row for each cycle, labelled by its first date, and a column a season."""
    places, names = season_positions(y.index, period)
    starts = np.append(True, np.diff(places) <= 0)
    table = np.full((starts.sum(), len(names)), np.nan)
    table[np.cumsum(starts) - 1, places] = y
    return pd.DataFrame(table, y.index[starts], names).dropna(axis="columns", how="all")


def season_test(y: pd.Series, period: float) -> tuple[float, float]:
    """Test for seasonality by one-way ANOVA, and return the adjusted R² and the p-value."""
    seen = y.notna().to_numpy()
    values = y.to_numpy()[seen]
    places = season_positions(y.index, period)[0][seen]
    sizes = np.bincount(places)
    groups = np.count_nonzero(sizes)
    degrees = len(values) - groups
    if groups < 2 or degrees < 1 or is_constant(values):
        return 0.0, 1.0
    standard = (values - values.mean()) / values.std(ddof=1)
    errors = standard - (np.bincount(places, standard) / np.maximum(sizes, 1))[places]
    within = max(errors @ errors, 1e-30)
    between = max(standard @ standard - within, 0)
    f = (between / (groups - 1)) / (within / degrees)
    return 1 - within / degrees, float(fdtrc(groups - 1, degrees, f))


def significant_seasons(y: pd.Series, periods: Sequence[float]) -> list[float]:
    """Return the periods at which the series has a sizeable and significant seasonal pattern."""
    significant = []
    for period in periods:
        share, p = season_test(y, period)
        if share > 0.2 and p < 0.001 and len(y) > 2 * period:
            significant.append(period)
    return significant


def periodogram(y: pd.Series) -> pd.Series:
    """Compute the percentage of the detrended series' variance at each Fourier period."""
    memory.require(PERIODOGRAM_BYTES_A_POINT * len(y), f"The periodogram of {len(y):,} values")
    values = filled(y.to_numpy())
    steps = np.arange(len(y))
    detrended = values - np.polynomial.Polynomial.fit(steps, values, 1)(steps)
    power = np.abs(np.fft.rfft(detrended)[1:]) ** 2
    if len(y) % 2 == 0:
        power[-1] /= 2  # the Nyquist frequency has no negative counterpart
    periods = len(y) / np.arange(1, len(power) + 1)
    if np.abs(detrended).max() <= 1e-12 * np.abs(values).max():
        return pd.Series(0.0, periods)
    return pd.Series(100 * power / power.sum(), periods)


def strongest_cycle(power: pd.Series, periods: Sequence[float] = ()) -> str:
    """Describe the periodogram's highest peak, by the seasonal period next to it if any."""
    if not power.any():
        return "The series is a straight line, so it has no cycles."
    count = power.index[0]
    start = "After a linear trend is removed,"
    if count < 10:
        return "The series is too short to tell a cycle from noise."
    period = power.idxmax()
    if period > count / 3:
        return f"{start} the strongest cycle repeats fewer than three times, too few to measure."
    if _fisher_g_p_value(power) > PEAK_LEVEL:
        return f"{start} the highest peak, at {number(period, 3)} steps, could be due to chance."
    for known in periods:
        if abs(count / known - count / period) < 1:
            period = known
            break
    return (
        f"{start} the strongest cycle repeats every {number(period, 3)} steps and "
        f"accounts for {power.max():.0f}% of the variance."
    )


def _fisher_g_p_value(power: pd.Series) -> float:
    """Run the g test of Fisher (1929) against an AR(1) spectrum fitted to all but the peak.

    Against white noise instead, any persistent series would seem to have a long cycle.
    """
    cosines = np.cos(2 * np.pi / power.index.to_numpy())
    is_peak = abs(np.arange(len(power)) - power.argmax()) <= 1
    background = power.mask(is_peak).interpolate(limit_direction="both") + 1e-12
    phi = max(0.0, np.average(cosines, weights=background))
    relative = power.to_numpy() * (1 - 2 * phi * cosines + phi**2)
    share = relative[power.argmax()] / relative.sum()
    return len(power) * (1 - share) ** (len(power) - 1)


def likely_period(y: pd.Series) -> int | None:
    """Guess the period of an undated series, up to 24, from the ACF of its differences."""
    changes = np.diff(filled(y.to_numpy()))
    if len(changes) < 11 or is_constant(changes, y.abs().max()):
        return None
    centred = changes - changes.mean()
    lags = range(1, min(24, len(y) // 3) + 1)
    acf = np.array([centred[lag:] @ centred[:-lag] for lag in lags]) / (centred @ centred)
    best = int(np.argmax(acf[1:])) + 1
    clear = acf[best] > max(0.4, 3 / len(y) ** 0.5) and acf[:best].min() < 0
    return best + 1 if clear else None
