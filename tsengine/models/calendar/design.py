"""The columns of the calendar's regression, in groups that are shrunk together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tsengine.data.holidays import public_holidays, years_of
from tsengine.data.timeaxis.days import first_days
from tsengine.models.calendar.dates import YEAR, DateFields, Occasion, dates_of, is_year_end
from tsengine.models.terms.special_days import Events

Part = Literal["trend", "week", "month", "year", "days", "events"]
DAYS_FOR_A_WEEK = 14
DAYS_FOR_A_MONTH = 90
DAYS_FOR_A_YEAR = 372
HARMONIC_BANDS = (range(1, 3), range(3, 7), range(7, 17))
USUAL_WEEKEND = (5, 6)
WEEKS = 52
MARGIN = 14  # days either side, so that the first and last rows have their neighbours


class Group(NamedTuple):
    part: Part
    columns: np.ndarray  # one a row
    is_uneven: bool = False  # a few of its effects may be far larger than the rest


@dataclass(frozen=True)
class Calendar:
    """Which effects a series is given."""

    span: int  # the days that a row covers: 1 or 7
    length: int  # of the history, in days
    code: str | None = None
    holidays: tuple[str, ...] = ()  # those that the history has seen
    year_end: tuple[Occasion, ...] = ()
    occasions: tuple[Occasion, ...] = ()
    events: tuple[Events, ...] = ()

    @property
    def has_year(self) -> bool:
        return self.length >= DAYS_FOR_A_YEAR

    def groups(self, days: np.ndarray) -> list[Group]:
        groups = list(self._seasons(dates_of(days)))
        every = dates_of(np.arange(days[0] - MARGIN, days[-1] + MARGIN + 1))
        rows = days - every.days[0]
        for marks in filter(len, self._special_days(every)):
            if self.span == 1:
                groups.append(Group("days", marks[:, rows].astype(float), is_uneven=True))
                continue
            # A week may be dated by its last day or its first, so both readings get columns.
            so_far = np.cumsum(marks, axis=1, dtype=float)
            for last in (rows, rows + 6):
                groups.append(Group("days", so_far[:, last] - so_far[:, last - 7], is_uneven=True))
        return groups + [Group("events", shares[None]) for shares in self.event_shares(days)]

    def event_shares(self, days: np.ndarray) -> np.ndarray:
        first = first_days(days, self.span)
        shares = [event.shares(first, first + self.span - 1) for event in self.events]
        return np.reshape(shares, (-1, len(days)))

    def is_off(self, days: np.ndarray) -> np.ndarray:
        """Whether each day is a public holiday."""
        if not self.code:
            return np.zeros(len(days), bool)
        return np.isin(days, public_holidays(self.code, years_of(days)).days, kind="table")

    def _holiday_marks(self, days: np.ndarray) -> np.ndarray:
        """A row for each holiday, with any day off in lieu of it."""
        marks = np.zeros((len(self.holidays), len(days)), bool)
        if self.code and self.holidays:
            found = public_holidays(self.code, years_of(days))
            places = np.searchsorted(days, found.days).clip(max=len(days) - 1)
            is_named = found.names == np.array(self.holidays)[:, None]
            rows, chosen = np.nonzero(is_named & (days[places] == found.days))
            marks[rows, places[chosen]] = True
        return marks

    def named_days(self, dates: DateFields) -> dict[str, np.ndarray]:
        """Marks on each holiday's own date, and on each occasion that is not one of those."""
        marks = {}
        is_holiday = np.zeros(len(dates.days), bool)
        if self.code:
            found = public_holidays(self.code, years_of(dates.days))
            is_holiday = np.isin(dates.days, found.days[~found.in_lieu])
            marks = dict(
                zip(self.holidays, self._holiday_marks(dates.days) & is_holiday, strict=True)
            )
        for occasion in (*self.occasions, *self.year_end):
            marked = occasion.falls_on(dates)
            if marked.any() and is_holiday[marked].mean() < 0.5:
                marks.setdefault(occasion.name, marked & ~is_holiday)
        return marks

    def is_weekend(self, dates: DateFields) -> np.ndarray:
        weekend: tuple[int, ...] = USUAL_WEEKEND
        if self.code:
            weekend = public_holidays(self.code, years_of(dates.days)).weekend
        return np.isin(dates.weekday, weekend)

    def _seasons(self, dates: DateFields) -> Iterator[Group]:
        if self.length < DAYS_FOR_A_WEEK:
            yield Group("week", self.is_weekend(dates)[None].astype(float))
        elif self.span == 1:
            yield Group("week", np.eye(7)[:, dates.weekday], is_uneven=True)
        if self.length >= DAYS_FOR_A_MONTH:
            yield Group("month", waves(dates.day / (dates.day + dates.left), range(1, 3)))
        if not self.has_year:
            return
        turns = dates.days / YEAR
        for band in HARMONIC_BANDS:
            yield Group("year", waves(turns, band))
        if self.span == 1:  # weekends may stand out more in summer
            yield Group("week", waves(turns, range(1, 3)) * (self.is_weekend(dates) - 2 / 7))
        else:  # peaks too sharp for waves
            apart = (WEEKS * turns - np.arange(WEEKS)[:, None] + 1) % WEEKS - 1
            yield Group("year", np.maximum(1 - np.abs(apart), 0), is_uneven=True)

    def _special_days(self, dates: DateFields) -> Iterator[np.ndarray]:
        """Marks on consecutive days, a group at a time."""
        named = self._holiday_marks(dates.days)
        yield np.array([occasion.falls_on(dates) for occasion in self.occasions])
        yield np.array([occasion.falls_on(dates) for occasion in self.year_end])
        if self.span > 1:
            yield named
            return
        is_off = self.is_off(dates.days)
        is_weekend = self.is_weekend(dates)
        is_working = ~is_off & ~is_weekend
        if self.year_end:
            stretches = np.array([(dates.month == 12) & (dates.day >= 24), is_year_end(dates)])
            yield np.vstack([stretches, stretches & is_working])
        if not self.holidays:
            return
        day_off = is_off & ~is_weekend
        yield day_off[None]
        eve = np.roll(day_off, -1) & ~is_off
        morrow = np.roll(day_off, 1) & ~is_off
        is_near = eve | morrow | np.roll(day_off, -2) | np.roll(day_off, 2)
        bridge = is_working & ~np.roll(is_working, 1) & ~np.roll(is_working, -1)
        on_working_days = np.array([bridge, eve, morrow]) & is_working
        yield np.vstack([on_working_days, np.array([is_off, eve, morrow, is_near]) & is_weekend])
        yield named & ~is_weekend
        yield named & is_weekend
        for apart in (1, 2):
            yield np.vstack([np.roll(named, -apart, 1), np.roll(named, apart, 1)]) & ~is_off


def waves(turns: np.ndarray, harmonics: range) -> np.ndarray:
    """Sines and cosines. Faster ones are smaller, and so are shrunk more."""
    counts = np.array(harmonics)[:, None]
    angles = (2 * np.pi * counts * (turns % 1)).astype(np.float32)  # several times faster
    return np.vstack([np.sin(angles) / counts, np.cos(angles) / counts])
