"""One fitted calendar model: its residuals, its summary and its forecasts."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from tsengine.blocks import Blocks, Table
from tsengine.data.series import filled
from tsengine.explore.transforms import Transform
from tsengine.lazy import lazy_property
from tsengine.models.base import Fit, refuse_regressors
from tsengine.models.calendar import words
from tsengine.models.calendar.bands import Measured, PastErrors, bands_of
from tsengine.models.calendar.daily import CalendarEffects, shut_days
from tsengine.models.calendar.dates import YEAR, dates_of
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.calendar.parts import CalendarParts
from tsengine.models.calendar.profile import day_kinds
from tsengine.models.calendar.residual_autoregression import LongMemory
from tsengine.models.calendar.scale import Scale
from tsengine.models.calendar.threads import one_thread
from tsengine.models.regressors import Exog
from tsengine.results.distributions import Distribution, Mapped
from tsengine.results.forecast import Forecast

DAYS_FOR_MONTHLY_SPREADS = 700
UNSEEN = 0.8  # in standard deviations of what the calendar leaves, a history's length ahead
SHIFT_DOUBT = 0.2  # the share of a recent shift that may yet be undone, or added
RECENT_ROWS = 14
TIMES_THE_RECORD = 10  # where the centre stops compounding


@dataclass(frozen=True, eq=False, repr=False)
class CalendarFit(Fit):
    """Arrays lie on the grid, from the first row that is used up to the last value."""

    y: pd.Series
    grid: DayGrid
    scale: Scale
    scaled: np.ndarray
    totals: np.ndarray  # of the sizes of each row's values
    daily: CalendarEffects
    shapes: np.ndarray | None  # of the day, if it has several values
    remainder: np.ndarray  # without the calendar and the spikes
    spikes: np.ndarray
    shift: float  # the size of a recent one in the level, or 0
    memory: LongMemory
    is_named: bool  # whether the user chose the holidays
    notes: tuple[str, ...]
    finding_has_sizes = False
    has_measured_intervals = True

    @property
    def name(self) -> str:
        return "Calendar model"

    @property
    def title(self) -> str:
        return "A calendar model"

    @property
    def has_hindsight(self) -> bool:
        return True

    @lazy_property
    def _errors(self) -> np.ndarray:
        return self.memory.errors(filled(self.remainder)) + self.spikes

    @property
    def innovations(self) -> pd.Series:
        errors = np.where(np.isnan(self.scaled), np.nan, self._errors * self.scale.deviation)
        return self._on_dates(errors, np.nan).rename("residual")

    @lazy_property
    def residuals(self) -> pd.Series:
        fitted = self.scale.invert(self.scaled - self._errors)
        if self.y.min() >= 0:
            fitted = fitted.clip(min=0)
        return (self.y - self._on_dates(fitted, 0.0)).rename("residual")

    def _on_dates(self, values: np.ndarray, when_closed: float) -> pd.Series:
        positions, closed = self.grid.place(self.y.index)
        placed = values[positions.clip(0, len(values) - 1)]
        placed = np.where(closed, when_closed, np.where(positions < 0, np.nan, placed))
        return pd.Series(placed, self.y.index)

    @lazy_property
    def parts(self) -> CalendarParts:
        is_known = ~np.isnan(self.totals)
        days = self.grid.days(len(is_known))
        year = 366 * self.grid.width * self.grid.rows_a_week // 7
        level = float(np.nanmean(self.scaled[-year:]))
        is_relative = 0 < self.scale.shift < self.scale.invert(np.array(level))
        return CalendarParts(self.daily, days, is_known, self.scale, level, bool(is_relative))

    @property
    def assumed(self) -> str:
        return words.assumed(self.parts, self.grid, self.is_named)

    @property
    def description(self) -> str:
        return f"{self.assumed} {words.method(self.scale)}"

    @property
    def _effects_table(self) -> pd.DataFrame:
        return pd.concat([self.parts.week, self.parts.special_days], join="inner")

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._effects_table.drop(columns="is_clear").rename(columns={"effect": "estimate"})

    def details(self, transform: Transform) -> Blocks:
        yield Table("Calendar effects", self.parts.headed(self._effects_table))

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """It has no textbook intervals: its only ones are measured."""
        return replace(super().forecast(horizon, exog), is_calibrated=True)

    @one_thread()
    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        refuse_regressors("The calendar model", exog)
        count = len(self.scaled)
        width = self.grid.width
        positions, closed = self.grid.place(index)
        positions = positions.clip(min=count)  # an hour comes twice when the clocks go back
        rows, times = np.divmod(positions, width)
        days = self.grid.days(rows.max() + 1)
        closed = closed | shut_days(self.daily.calendar, days, self.totals)[rows]
        first = max((count - 1) // width + 1 - RECENT_ROWS, 0)
        columns = self.daily.columns(days[first:])
        sizes, root = self.daily.posterior
        location = (sizes @ columns)[rows - first]
        if self.shapes is not None:
            kinds = np.vstack(day_kinds(self.daily.calendar, days[first:]))
            location += (kinds.T @ self.shapes)[rows - first, times]
        # An error in the effects of recent days has been taken up by the level.
        recent = columns[:, : (count - 1) // width + 1 - first].mean(axis=1, keepdims=True)
        doubts = (root @ (columns - recent))[:, rows - first]

        steps = positions - count
        reach = steps.max() + 1
        bands = bands_of(self._past, self.memory, *self._classes(days, reach))
        location += (self.memory.ahead(reach) + bands.shift + bands.bias)[steps]
        lasting = [
            self.memory.drift_doubt * (steps + 1),
            bands.shift[steps],
            np.full(len(steps), SHIFT_DOUBT * self.shift),
            self._unseen(steps),
        ]
        doubts = np.vstack([doubts, *lasting])
        record = np.nanmax(self.scaled)
        highest = self.scale.apply(TIMES_THE_RECORD * self.scale.invert(record))
        bend = np.clip(location, record, max(highest, record))
        lowest = 0.0 if self.scale.shift else -np.inf
        restore = partial(_restored, scale=self.scale, bend=bend, lowest=lowest, closed=closed)
        scaled = Measured(location, bands, self.memory.response(reach), doubts, steps)
        return Mapped(scaled, restore)

    def _unseen(self, steps: np.ndarray) -> np.ndarray:
        """Room for slow changes that the history was too short to show, such as a season."""
        values = self.memory.values
        left = values - self.memory.drift * np.arange(len(values))
        size = min(self.grid.width, len(left) // 2)
        by_row = left[len(left) % size :].reshape(-1, size).mean(axis=1)
        ahead = np.minimum((steps + 1) / len(self.scaled), 1)
        return UNSEEN * by_row.std() * np.sqrt(ahead * min(YEAR / self.daily.calendar.length, 1))

    @property
    def _past(self) -> PastErrors:
        count = len(self.memory.values)
        known = ~np.isnan(self.remainder[-count:])
        errors = self.memory.errors(self.memory.values)
        return PastErrors(errors, self.spikes[-count:], known, self.grid.width)

    def _classes(self, days: np.ndarray, steps: int) -> tuple[list[np.ndarray], np.ndarray]:
        """Of the remembered and the future steps: their kinds of time and day, and their month."""
        count = len(self.scaled)
        positions = np.arange(count - len(self.memory.values), count + steps)
        rows, times = np.divmod(positions, self.grid.width)
        dates = dates_of(days)
        kinds = []
        if self.grid.width > 1:
            hours = times * min(self.grid.width, 24) // self.grid.width
            kinds = [hours, self.daily.calendar.is_weekend(dates)[rows].astype(int)]
        elif not self.grid.is_weekly:
            kinds = [dates.weekday[rows]]
        if self.daily.calendar.code and not self.grid.is_weekly:
            kinds.append(self.daily.calendar.is_off(days)[rows].astype(int))
        if days[rows[-steps]] - days[rows[0]] < DAYS_FOR_MONTHLY_SPREADS:
            return kinds, np.zeros(len(rows), int)
        return kinds, dates.month[rows]


def _restored(
    scaled: np.ndarray, scale: Scale, bend: np.ndarray, lowest: float, closed: np.ndarray
) -> np.ndarray:
    return np.where(closed, 0.0, np.maximum(scale.invert(scaled, bend), lowest))
