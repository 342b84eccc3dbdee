"""Lay a series out by local time, with a row for each day or week and a column for each time."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import Period, is_constant
from tsengine.data.timeaxis.days import day_number, local_times, weekday_of
from tsengine.data.timeaxis.spacing import DAY, WEEK, Spacing, spacing_of
from tsengine.errors import AnalysisError

FEWEST_VALUES = 21
FEWEST_WEEKS = 55  # of weekly data, which have no season but the year
FEWEST_DAYS = 4  # of finer data than daily
MOST_DAYS = 4400  # twelve years: older ones say little of today's habits
CLOSED_WEEKS = 8  # a time of the week is closed if it has been zero for so long
FEWEST_CLOSED = 3


@dataclass(frozen=True, eq=False)
class DayGrid:
    """The rows and columns. Weekdays and times that are never open are left out; holidays stay."""

    step: np.timedelta64
    origin: np.datetime64  # the first time of the first day
    weekdays: np.ndarray
    times: np.ndarray  # in steps from the start of the day
    closed: np.ndarray  # by weekday and time: whether the series is always zero then

    @property
    def is_weekly(self) -> bool:
        return bool(self.step == WEEK)

    @property
    def width(self) -> int:
        return len(self.times)

    @property
    def rows_a_week(self) -> int:
        return 1 if self.is_weekly else len(self.weekdays)

    def days(self, rows: int) -> np.ndarray:
        """Return the day numbers of the first `rows` rows."""
        first = day_number(self.origin)
        if self.is_weekly:
            return first + 7 * np.arange(rows)
        every = first + np.arange(7 * (rows // len(self.weekdays) + 1))
        return every[np.isin(weekday_of(every), self.weekdays)][:rows]

    def from_row(self, row: int) -> "DayGrid":
        """Return the same grid, starting at a later row."""
        first = self.days(row + 1)[-1]
        return replace(self, origin=self.origin + (first - day_number(self.origin)) * DAY)

    def place(self, index: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """Return each date's position, counted along the rows, and whether it is closed then."""
        elapsed, times = _elapsed(local_times(index).to_numpy(), self.origin, self.step)
        if self.is_weekly:
            return elapsed, np.zeros(len(index), bool)
        first = weekday_of(day_number(self.origin))
        weeks, weekdays = np.divmod(first + elapsed, 7)
        rank = np.cumsum(np.isin(np.arange(7), self.weekdays))
        rows = weeks * len(self.weekdays) + rank[weekdays] - 1 - np.sum(self.weekdays < first)
        columns = np.searchsorted(self.times, times).clip(max=self.width - 1)
        return rows * self.width + columns, self.closed[weekdays, times]


def follows_calendar(y: pd.Series, period: Period = None) -> bool:
    """Return whether the calendar model suits a checked series. A given period rules it out."""
    return period is None and _grid_if_any(y) is not None


def required_grid(y: pd.Series) -> DayGrid:
    """Return the grid of a series, or raise if the calendar model does not suit it."""
    grid = _grid_if_any(y)
    if grid is None:
        raise AnalysisError(
            f"The calendar model needs at least {FEWEST_VALUES} daily or finer values that vary, "
            f"over {FEWEST_DAYS} days or more, or else {FEWEST_WEEKS} weekly ones. "
            "Choose another model."
        )
    return grid


def _grid_if_any(y: pd.Series) -> DayGrid | None:
    """Return the grid, or None unless there are enough weekly, daily or finer values that vary."""
    spacing = spacing_of(y.index) if isinstance(y.index, pd.DatetimeIndex) else None
    if spacing is None or spacing.months or (spacing.step != WEEK and DAY % spacing.step):
        return None
    days = day_number(local_times(y.index))
    start = np.searchsorted(days, days[-1] - MOST_DAYS)
    y = y.iloc[start:]
    days = days[start:]
    fewest_days = FEWEST_WEEKS if spacing.step == WEEK else FEWEST_DAYS
    if days[-1] - days[0] + 1 < fewest_days or is_constant(y.to_numpy()):
        return None
    grid = _grid_of(y, spacing)
    used = days[y.notna().to_numpy() & ~grid.place(y.index)[1]]
    if len(used) < FEWEST_VALUES or np.count_nonzero(np.diff(used)) + 1 < fewest_days:
        return None
    return grid


def _grid_of(y: pd.Series, spacing: Spacing) -> DayGrid:
    clock = local_times(y.index).to_numpy()
    step = spacing.step
    midnights = clock[[0, -1]].astype("M8[D]")
    origin = midnights[0] + (clock[-1] - midnights[1]) % step
    if step == WEEK:
        origin = clock[-1] - round((clock[-1] - clock[0]) / WEEK) * WEEK
        return DayGrid(step, origin, np.arange(7), np.arange(1), np.zeros((7, 1), bool))
    elapsed, times = _elapsed(clock, origin, step)
    weekdays = weekday_of(midnights[0].astype(int) + elapsed)
    closed = _closed_times(y.to_numpy(), elapsed, weekdays, times, int(DAY // step))
    is_open = ~closed
    if spacing.weekdays:
        is_open[~np.isin(np.arange(7), spacing.weekdays)] = False
    if spacing.minutes:
        uses = np.bincount(times, minlength=closed.shape[1])
        is_open[:, uses <= uses.max() / 4] = False
    open_days = np.flatnonzero(is_open.any(axis=1))
    open_times = np.flatnonzero(is_open.any(axis=0))
    return DayGrid(step, origin, open_days, open_times, closed)


def _elapsed(
    clock: np.ndarray, origin: np.datetime64, step: np.timedelta64
) -> tuple[np.ndarray, np.ndarray]:
    """Return the whole days (or weeks) since the origin, and the steps into the day."""
    steps = np.rint((clock - origin) / step).astype(int)
    return np.divmod(steps, max(int(DAY // step), 1))


def _closed_times(
    values: np.ndarray, elapsed: np.ndarray, weekdays: np.ndarray, times: np.ndarray, width: int
) -> np.ndarray:
    """Find the times of the week that have lately been zero too regularly for chance."""
    recent = (elapsed > elapsed[-1] - 7 * CLOSED_WEEKS) & ~np.isnan(values)
    cells = (weekdays * width + times)[recent]
    seen = np.bincount(cells, minlength=7 * width).reshape(7, width)
    active = np.bincount(cells, values[recent] != 0, 7 * width).reshape(7, width)
    if not active.any():
        return np.zeros((7, width), bool)
    chance_of_zero = 1 - active.sum() / seen[active > 0].sum()
    every_week = (active == 0) & (seen >= FEWEST_CLOSED) & (chance_of_zero**seen < 0.001)
    days_seen = seen.sum(axis=0)
    every_day = (active.sum(axis=0) == 0) & (days_seen >= FEWEST_CLOSED)
    return every_week | (every_day & (chance_of_zero**days_seen < 0.001))
