"""A series folded by its season, and the periods that it repeats at."""

import calendar

import numpy as np
import pandas as pd

from tsengine.data.series import filled, is_constant
from tsengine.data.timeaxis import frequency_name


def season_positions(index: pd.Index, period: float) -> tuple[np.ndarray, list[str]]:
    """Each entry's place in the cycle, from 0, and the names of the places."""
    match frequency_name(index), period:
        case "monthly", 12:
            return index.month.to_numpy() - 1, list(calendar.month_abbr[1:])
        case "quarterly", 4:
            return index.quarter.to_numpy() - 1, ["Q1", "Q2", "Q3", "Q4"]
        case ("daily", 7) | ("trading days", 5):
            return index.day_of_week.to_numpy(), list(calendar.day_abbr)
        case "hourly", 24:
            return index.hour.to_numpy(), [f"{hour}:00" for hour in range(24)]
        case "weekly", 52.18:
            return (index.day_of_year.to_numpy() - 1) // 7, [f"week {i + 1}" for i in range(53)]
    return (np.arange(len(index)) % period).astype(int), [
        str(place + 1) for place in range(int(np.ceil(period)))
    ]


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
