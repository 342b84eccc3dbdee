"""The calendar days behind an index, as whole numbers counted from 1 January 1970."""

import numpy as np
import pandas as pd

from tsengine.data.timeaxis.spacing import DAY, Spacing, spacing_of
from tsengine.errors import AnalysisError


def local_times(index: pd.Index) -> pd.DatetimeIndex:
    """Return each entry's start in local time, so that 8:00 stays 8:00 when the clocks change."""
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    return index.tz_localize(None) if index.tz else index


def day_number(moments: np.ndarray | np.datetime64 | pd.DatetimeIndex) -> np.ndarray:
    return np.asarray(moments).astype("M8[D]").astype(int)


def weekday_of(days: np.ndarray) -> np.ndarray:
    """Return the weekday of each day number, with Monday as 0."""
    return (days + 3) % 7


def is_dated(index: pd.Index) -> bool:
    return isinstance(index, pd.PeriodIndex | pd.DatetimeIndex)


def is_monthly(index: pd.Index) -> bool:
    spacing = spacing_of(index)
    return spacing is not None and spacing.months == 1


def days_covered(index: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the last day of each entry."""
    if not is_dated(index):
        raise AnalysisError("Holidays and events need a series with dates. Give it dates first.")
    spacing = spacing_of(index) or Spacing()
    if not spacing.months:
        length = max(int(spacing.step // DAY), 1)
        first = first_days(day_number(local_times(index)), length)
        return first, first + length - 1
    if isinstance(index, pd.DatetimeIndex):
        index = index.tz_localize(None).to_period(spacing.period_code)
    return day_number(index.start_time.to_numpy()), day_number(index.end_time.to_numpy())


def steps_in_days(index: pd.Index, days: int) -> int:
    """Return the average number of entries in so many days, and at least 1."""
    first, last = day_number(local_times(index[[0, -1]]))
    return max(round(days * len(index) / (last - first + 1)), 1)


def first_days(days: np.ndarray, length: int) -> np.ndarray:
    """Return the first day of each period of `length` days, such as a week.

    A period that is dated on a Monday is taken to start on that day, and any other to end on it.
    """
    return days if weekday_of(days[-1]) == 0 else days - length + 1
