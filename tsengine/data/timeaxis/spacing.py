"""Inferring the spacing (frequency) of a time index, including any trading days and hours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MINUTE = np.timedelta64(1, "m")
HOUR = np.timedelta64(1, "h")
DAY = np.timedelta64(1, "D")
WEEK = np.timedelta64(7, "D")
MONTHS_IN = {"Y": 12, "Q": 3, "M": 1}
MONDAY_TO_FRIDAY = (0, 1, 2, 3, 4)


@dataclass(frozen=True)
class Spacing:
    """A number of calendar months, or else a fixed step that may pause when a market is shut."""

    months: int = 0
    step: np.timedelta64 = DAY
    weekdays: tuple[int, ...] = ()  # open days, Monday being 0; empty when all are
    minutes: tuple[int, ...] = ()  # open minutes of the day; empty when all are

    @property
    def pauses(self) -> bool:
        return bool(self.weekdays or self.minutes)

    @property
    def period_code(self) -> str:
        unit = next(unit for unit, months in MONTHS_IN.items() if self.months % months == 0)
        return f"{self.months // MONTHS_IN[unit]}{unit}"

    def is_open(self, stamps: pd.DatetimeIndex) -> np.ndarray:
        is_open = np.ones(len(stamps), dtype=bool)
        if self.weekdays:
            is_open &= np.isin(stamps.day_of_week, self.weekdays)
        if self.minutes:
            is_open &= np.isin(stamps.hour * 60 + stamps.minute, self.minutes)
        return is_open


def spacing_of(index: pd.Index) -> Spacing | None:
    """Infer the spacing of sorted, distinct dates. Return None if irregular or undated."""
    if isinstance(index, pd.PeriodIndex):
        months = months_per_period(index)
        if months:
            return Spacing(months * index.freq.n)
        return spacing_of(index.to_timestamp())
    if not isinstance(index, pd.DatetimeIndex):
        return None
    if isinstance(index.freq, pd.offsets.BusinessDay) and index.freqstr == "B":
        return Spacing(weekdays=MONDAY_TO_FRIDAY)
    if len(index) < 2:
        return Spacing()
    clock = index.tz_localize(None) if index.tz else index
    apart = np.diff(clock.to_numpy())
    if np.timedelta64(0, "s") < apart[0] <= DAY and (apart == apart[0]).all():
        return Spacing(step=apart[0])
    return _calendar_spacing(clock) or _fixed_spacing(index, clock)


def months_per_period(index: pd.PeriodIndex) -> int:
    """Return the months in one period: 12, 3 or 1, or 0 for periods shorter than a month."""
    code = index.dtype.name.removeprefix("period[").lstrip("0123456789")  # "period[2Q-DEC]"
    return MONTHS_IN.get(code[0], 0)


def nearest_month_ends(stamps: pd.DatetimeIndex) -> pd.DatetimeIndex | None:
    """Return the month end that each date stands for, or None if they are not month ends.

    A firm whose quarters are 13 or 14 weeks long closes each within a week of a month's end.
    """
    if not stamps.is_month_end.all():
        days = np.diff(stamps.to_numpy()) / DAY
        in_whole_weeks = len(days) > 2 and np.isin(days, (91, 98)).all()
        near_an_end = (stamps.day <= 7) | (stamps.day >= 22)
        if not in_whole_weeks or not near_an_end.all() or (stamps.day <= 7).all():
            return None
    return (stamps - 7 * DAY).normalize() + pd.offsets.MonthEnd(0)


def steps_between(stamps: pd.DatetimeIndex, step: np.timedelta64) -> np.ndarray:
    """Count the steps between neighbours. Steps of a day or more ignore the time of day."""
    if step >= DAY:
        return np.diff(stamps.tz_localize(None).to_numpy().astype("M8[D]")) / step
    return np.diff(stamps.to_numpy(f"M8[{stamps.unit}]")) / step


def is_dense_enough(grid: float, stamps: int) -> bool:
    """Tell whether a regular grid of this length is in proportion to the number of dates."""
    return grid <= 10 * stamps + 2500


def _calendar_spacing(clock: pd.DatetimeIndex) -> Spacing | None:
    days = np.diff(clock.to_numpy()) / DAY
    if days.min() < 15:
        return None
    if days.min() == 91 and days.max() <= 98 and nearest_month_ends(clock) is not None:
        return Spacing(3)
    apart = np.diff(clock.to_numpy().astype("M8[M]").astype(int))
    same_day = clock.day.nunique() == 1 or clock.is_month_end.all()
    whole_weeks = len(days) > 2 and days.min() == days.max() and days[0] % 7 == 0
    if apart.min() < 1 or whole_weeks:
        return None
    months = int(np.gcd.reduce(apart))
    if len(apart) < 3 or np.mean(apart == months) < 0.75:  # "every 5 years" needs evidence
        months = next(unit for unit in (12, 3, 1) if months % unit == 0)
    regular = same_day or np.mean(apart == months) >= 0.5
    if regular and is_dense_enough(apart.sum() / months, len(clock)):
        return Spacing(months)
    return None


def _fixed_spacing(index: pd.DatetimeIndex, clock: pd.DatetimeIndex) -> Spacing | None:
    apart = np.sort(np.diff(index.to_numpy(f"M8[{index.unit}]")))
    median = apart[(len(apart) - 1) // 2]
    for typical in (median, apart[0]):
        step = _round_step(typical)
        if not step:
            continue
        steps = steps_between(index, step)
        whole = np.rint(steps)
        # A few stamps may be off the grid, as when a weekly figure comes out before a holiday.
        on_grid = np.mean(np.abs(steps - whole) < min(0.1, 12 * HOUR / step)) >= 0.85
        if on_grid and whole.min() >= 1 and np.mean(whole == 1) >= 0.5:
            if not is_dense_enough(whole.sum(), len(index)):
                return None
            weekdays, minutes = _opening_times(clock, step)
            return Spacing(step=step, weekdays=weekdays, minutes=minutes)
    return None


def _round_step(step: np.timedelta64) -> np.timedelta64:
    """Round a step to whole days, hours or minutes, to allow for drift and clock changes."""
    for unit, slack in ((DAY, 0.15), (HOUR, 0.02), (MINUTE, 0.05)):
        count = round(step / unit)
        if count and abs(step / unit - count) <= slack:
            return count * unit
    return step


def _opening_times(
    clock: pd.DatetimeIndex, step: np.timedelta64
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Find the weekdays and minutes in use. Each is empty unless some are regularly skipped."""
    if step > DAY:
        return (), ()
    days = pd.DatetimeIndex(pd.unique(clock.to_numpy().astype("M8[D]")).astype("M8[s]"))
    weekdays = _commonly_used(days.day_of_week)
    if len(days) < 15:
        skips_weekend = days.day_of_week.max() < 5 and (np.diff(days.day_of_week) < 0).any()
        weekdays = MONDAY_TO_FRIDAY if skips_weekend else ()
    minutes: tuple[int, ...] = ()
    if step < DAY and len(days) > 2:
        nightly_pauses = np.diff(clock.to_numpy()) >= max(2 * step, 4 * HOUR)
        if nightly_pauses.sum() >= 0.9 * (len(days) - 1):
            minutes = _commonly_used(clock.hour * 60 + clock.minute)
    if len(weekdays) == 7:
        weekdays = ()
    return weekdays, minutes


def _commonly_used(slots: pd.Index) -> tuple[int, ...]:
    counts = np.bincount(slots)
    return tuple(np.flatnonzero(counts > counts.max() / 4).tolist())
