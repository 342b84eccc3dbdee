"""A series folded by its season, and the periods that it repeats at."""

import numpy as np
import pandas as pd

from tsengine.data.series import filled, is_constant
from tsengine.data.timeaxis import frequency_name, seasonal_periods
from tsengine.errors import AnalysisError

UNITS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


def season_unit(index: pd.Index, period: float) -> str:
    """What the seasons of this period are on this index: month, quarter, weekday or position."""
    match frequency_name(index), period:
        case "monthly", 12:
            return "month"
        case "quarterly", 4:
            return "quarter"
        case ("daily", 7) | ("trading days", 5 | 6) if period in seasonal_periods(index):
            return "weekday"
    return "position"


def season_numbers(index: pd.Index, unit: str, period: float | None) -> np.ndarray:
    """From 1: January, the first quarter, Monday, or the series' first value."""
    if unit == "position":
        return (np.arange(len(index)) % (period or 1)).astype(int) + 1
    if not isinstance(index, pd.PeriodIndex | pd.DatetimeIndex):
        raise AnalysisError(f"A series without dates has no {unit}s. Use positions in a period.")
    return np.asarray(index.day_of_week + 1 if unit == "weekday" else getattr(index, unit))


def season_positions(index: pd.Index, period: float) -> tuple[np.ndarray, list[str]]:
    """Each entry's place in the cycle, from 0, and the names of the places."""
    match frequency_name(index), period:
        case "hourly", 24:
            return index.hour.to_numpy(), [f"{hour}:00" for hour in range(24)]
        case "weekly", 52.18:
            return (index.day_of_year.to_numpy() - 1) // 7, [f"week {i + 1}" for i in range(53)]
    unit = season_unit(index, period)
    names = UNITS.get(unit) or map(str, range(1, int(np.ceil(period)) + 1))
    return season_numbers(index, unit, period) - 1, list(names)


def by_season(y: pd.Series, period: float) -> pd.DataFrame:
    """One row for each cycle, labelled by its first date, and one column for each place."""
    places, names = season_positions(y.index, period)
    starts = np.append(True, np.diff(places) <= 0)
    table = np.full((starts.sum(), len(names)), np.nan)
    table[np.cumsum(starts) - 1, places] = y
    return pd.DataFrame(table, y.index[starts], names).dropna(axis="columns", how="all")


def periodogram(y: pd.Series) -> pd.Series:
    """The per cent of the variance around a straight line at each Fourier period."""
    values, steps = filled(y.to_numpy()), np.arange(len(y))
    left = values - np.polynomial.Polynomial.fit(steps, values, 1)(steps)
    power = np.abs(np.fft.rfft(left)[1:]) ** 2
    power[-1] /= 2 - len(y) % 2  # an alternating wave has no mirror image
    exact = np.abs(left).max() <= 1e-12 * np.abs(values).max()
    share = power * 0 if exact else 100 * power / power.sum()
    return pd.Series(share, len(y) / np.arange(1, len(power) + 1))


def likely_period(y: pd.Series) -> int | None:
    """Where there are no dates to tell: the lag, up to 24, at which changes clearly repeat."""
    changes = np.diff(filled(y.to_numpy()))
    if len(changes) < 11 or is_constant(changes, y.abs().max()):
        return None
    centred = changes - changes.mean()
    lags = range(1, min(24, len(y) // 3) + 1)
    acf = np.array([centred[lag:] @ centred[:-lag] for lag in lags]) / (centred @ centred)
    best = int(np.argmax(acf[1:])) + 1
    clear = acf[best] > max(0.4, 3 / len(y) ** 0.5) and acf[:best].min() < 0
    return best + 1 if clear else None
