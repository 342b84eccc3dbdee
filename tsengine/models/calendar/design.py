"""The design matrix of the calendar regression: seasons, holidays, recurring days and events."""

from calendar import day_name, month_name
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tsengine.data.holidays import (
    PublicHolidays,
    easter_days,
    is_weekend,
    public_holidays,
    years_of,
)
from tsengine.data.timeaxis.days import first_days, weekday_of
from tsengine.models.calendar import constants
from tsengine.models.regressors import fourier
from tsengine.models.terms.special_days import Events, Feast

YEAR = 365.2425
NO_DAY = 0  # the key of the days that a rule does not cover
BEFORE_EASTER = 52  # days, which reach back to Carnival
AFTER_EASTER = 61  # days, which reach Corpus Christi
FROM_THE_END = ("last", "second last", "third last")
ORDINALS = ("first", "second", "third", "fourth", "fifth")
EASTER_DAYS = {
    -47: "Shrove Tuesday",
    -2: "Good Friday",
    -1: "Easter Saturday",
    0: "Easter Sunday",
    1: "Easter Monday",
}
Part = Literal["trend", "week", "month", "year", "days", "events"]
WEEKS = 52
MARGIN = 14  # days either side, so that the first and last rows have their neighbours


class DateFields(NamedTuple):
    days: np.ndarray  # counted from 1 January 1970
    month: np.ndarray
    day: np.ndarray  # of the month
    days_left: np.ndarray  # the number of days in the month after this one
    weekday: np.ndarray


def date_fields(days: np.ndarray) -> DateFields:
    months = days.astype("M8[D]").astype("M8[M]")
    day = days - months.astype("M8[D]").astype(int) + 1
    days_left = (months + 1).astype("M8[D]").astype(int) - days - 1
    return DateFields(days, months.astype(int) % 12 + 1, day, days_left, weekday_of(days))


class Rule(NamedTuple):
    """A way in which days recur. It gives the same key to every day of the same occasion."""

    keys: Callable[[DateFields], np.ndarray]
    name: Callable[[int], str]
    is_yearly: bool


def _date(dates: DateFields) -> np.ndarray:
    return 32 * dates.month + dates.day


def _date_name(key: int) -> str:
    return f"{key % 32} {month_name[key // 32]}"


def _nth_weekday(dates: DateFields) -> np.ndarray:
    return 35 * dates.month + 7 * ((dates.day - 1) // 7) + dates.weekday


def _nth_weekday_name(key: int) -> str:
    return f"The {ORDINALS[key % 35 // 7]} {day_name[key % 7]} of {month_name[key // 35]}"


def _last_weekday(dates: DateFields) -> np.ndarray:
    return np.where(dates.days_left < 7, 7 * dates.month + dates.weekday, NO_DAY)


def _last_weekday_name(key: int) -> str:
    return f"The last {day_name[key % 7]} of {month_name[key // 7]}"


def _from_easter(dates: DateFields) -> np.ndarray:
    sundays = easter_days(dates.days)
    nearest = np.searchsorted(sundays + AFTER_EASTER, dates.days).clip(max=len(sundays) - 1)
    keys = dates.days - sundays[nearest] + BEFORE_EASTER
    return np.where((keys > 0) & (keys <= BEFORE_EASTER + AFTER_EASTER), keys, NO_DAY)


def _from_easter_name(key: int) -> str:
    after = key - BEFORE_EASTER
    side = "after" if after > 0 else "before"
    return EASTER_DAYS.get(after, f"Day {abs(after)} {side} Easter")


def _working_day_ends(dates: DateFields) -> np.ndarray:
    is_working = dates.weekday < 5
    first = is_working & ((dates.day == 1) | ((dates.weekday == 0) & (dates.day <= 3)))
    last = is_working & ((dates.days_left == 0) | ((dates.weekday == 4) & (dates.days_left <= 2)))
    return np.select([first, last], [1, 2], NO_DAY)


def _working_day_name(key: int) -> str:
    return f"The {'first' if key == 1 else 'last'} working day of the month"


def _month_end(dates: DateFields) -> np.ndarray:
    return np.where(dates.days_left < 3, dates.days_left + 1, NO_DAY)


def _month_end_name(key: int) -> str:
    return f"The {FROM_THE_END[key - 1]} day of the month"


def _fortnight_name(key: int) -> str:
    return f"Every second {day_name[int(weekday_of(np.array(key - 1)))]}"


FIXED_DATE = Rule(_date, _date_name, True)
FROM_EASTER = Rule(_from_easter, _from_easter_name, True)
RULES = (
    Rule(lambda dates: dates.day, "Day {} of the month".format, False),
    Rule(_month_end, _month_end_name, False),
    Rule(_working_day_ends, _working_day_name, False),
    Rule(lambda dates: 1 + dates.days % 14, _fortnight_name, False),
    FIXED_DATE,
    FROM_EASTER,
    Rule(_nth_weekday, _nth_weekday_name, True),
    Rule(_last_weekday, _last_weekday_name, True),
)


class Occasion(NamedTuple):
    """A recurring day, such as 14 February or the second Sunday of May."""

    rule: Rule
    key: int

    @property
    def name(self) -> str:
        return self.rule.name(self.key)

    def falls_on(self, dates: DateFields) -> np.ndarray:
        return self.rule.keys(dates) == self.key


YEAR_END = (
    *(Occasion(FIXED_DATE, 32 * 12 + day) for day in range(18, 32)),
    *(Occasion(FIXED_DATE, 32 + day) for day in range(1, 4)),
)
EASTER_SUNDAY = Occasion(FROM_EASTER, BEFORE_EASTER)
EASTER = tuple(Occasion(FROM_EASTER, BEFORE_EASTER + after) for after in (-2, -1, 0, 1))


def is_year_end(dates: DateFields) -> np.ndarray:
    return np.isin(_date(dates), [occasion.key for occasion in YEAR_END])


class Group(NamedTuple):
    """Columns whose coefficients share a prior variance, and so are shrunk together."""

    part: Part
    columns: np.ndarray  # each column is stored as a row
    is_heavy_tailed: bool = False  # a few of its effects may be far larger than the rest


@dataclass(frozen=True)
class Calendar:
    """The holidays, recurring days and events that a series' regression has columns for."""

    span: int  # the days that a row covers: 1 or 7
    length: int  # of the history, in days
    weekend: tuple[int, int]  # used unless there is a holiday calendar
    code: str | None = None
    holidays: tuple[str, ...] = ()  # the names of those that occur in the history
    optional: tuple[tuple[str, str], ...] = ()  # further holidays, as a calendar and a name
    keeps_dates: bool = False  # at a weekend, an effect does not move to the day off in lieu
    year_end: tuple[Occasion, ...] = ()
    occasions: tuple[Occasion, ...] = ()
    events: tuple[Events | Feast, ...] = ()  # the user's, and then any feasts that were found

    @property
    def has_year(self) -> bool:
        return self.length >= constants.DAYS_FOR_A_YEAR

    def groups(self, days: np.ndarray) -> list[Group]:
        """Build the design matrix for these days, in groups of columns."""
        groups = list(self._seasons(date_fields(days)))
        every = date_fields(np.arange(days[0] - MARGIN, days[-1] + MARGIN + 1))
        rows = days - every.days[0]
        for marks in filter(len, self._special_days(every)):
            if self.span == 1:
                groups.append(Group("days", marks[:, rows].astype(float), is_heavy_tailed=True))
                continue
            # A week may be dated by its last day or its first, so both readings get columns.
            cumulative = np.cumsum(marks, axis=1, dtype=float)
            for last in (rows, rows + 6):
                groups.append(
                    Group(
                        "days", cumulative[:, last] - cumulative[:, last - 7], is_heavy_tailed=True
                    )
                )
        return groups + [Group("events", shares[None]) for shares in self.event_shares(days)]

    def event_shares(self, days: np.ndarray) -> np.ndarray:
        """Return, for each event or feast, the share of each day or week that it covers."""
        first = first_days(days, self.span)
        shares = [event.shares(first, first + self.span - 1) for event in self.events]
        return np.reshape(shares, (-1, len(days)))

    def days_off(self, days: np.ndarray) -> PublicHolidays:
        """Return the calendar's holidays in the years of these days, with its optional ones."""
        assert self.code
        parts: list[Iterable[np.ndarray]] = [public_holidays(self.code, years_of(days))]
        for code, name in self.optional:
            found = public_holidays(code, years_of(days), optional=code == self.code)
            parts.append([field[found.names == name] for field in found])
        return PublicHolidays(*map(np.concatenate, zip(*parts, strict=True)))

    def is_day_off(self, days: np.ndarray) -> np.ndarray:
        """Return whether each day is a public holiday or a day off in lieu of one."""
        if not self.code:
            return np.zeros(len(days), bool)
        return np.isin(days, self.days_off(days).days, kind="table")

    def _holiday_marks(self, days: np.ndarray, in_lieu: bool = True) -> np.ndarray:
        """Return a row of dummies for each holiday, with or without any day off in lieu of it."""
        marks = np.zeros((len(self.holidays), len(days)), bool)
        if self.holidays:
            found = self.days_off(days)
            places = np.searchsorted(days, found.days).clip(max=len(days) - 1)
            is_named = found.names == np.array(self.holidays)[:, None]
            is_marked = (days[places] == found.days) & (in_lieu | ~found.in_lieu)
            rows, chosen = np.nonzero(is_named & is_marked)
            marks[rows, places[chosen]] = True
        return marks

    def named_days(self, dates: DateFields) -> dict[str, np.ndarray]:
        """Return dummies by name for the holidays' own dates and for other recurring days."""
        own_dates = self._holiday_marks(dates.days, in_lieu=False)
        is_holiday = own_dates.sum(axis=0) > 0
        marks = dict(zip(self.holidays, own_dates, strict=True))
        for occasion in (*self.occasions, *self.year_end):
            marked = occasion.falls_on(dates)
            if marked.any() and is_holiday[marked].mean() < 0.5:
                marks.setdefault(occasion.name, marked & ~is_holiday)
        return marks

    def is_weekend(self, dates: DateFields) -> np.ndarray:
        if self.code:
            return is_weekend(self.code, dates.days)
        return np.isin(dates.weekday, self.weekend)

    def _seasons(self, dates: DateFields) -> Iterator[Group]:
        """Yield the columns for the weekly, monthly and yearly seasons."""
        if self.length < constants.DAYS_FOR_A_WEEK:
            yield Group("week", self.is_weekend(dates)[None].astype(float))
        elif self.span == 1:
            yield Group("week", np.eye(7)[:, dates.weekday], is_heavy_tailed=True)
        if self.length >= constants.DAYS_FOR_A_MONTH:
            month_share = dates.day / (dates.day + dates.days_left)
            yield Group("month", fourier_terms(month_share, 1, range(1, 3)))
        if not self.has_year:
            return
        bands = [fourier_terms(dates.days, YEAR, band) for band in constants.HARMONIC_BANDS]
        yield from (Group("year", band) for band in bands)
        if self.span == 1:  # weekends need not share the weekdays' season
            contrast = self.is_weekend(dates) - 2 / 7
            yield from (Group("week", band * contrast) for band in bands[:2])
        else:  # a triangular basis, for peaks that are too sharp for Fourier terms
            apart = (WEEKS * dates.days / YEAR - np.arange(WEEKS)[:, None] + 1) % WEEKS - 1
            yield Group("year", np.maximum(1 - np.abs(apart), 0), is_heavy_tailed=True)

    def _special_days(self, dates: DateFields) -> Iterator[np.ndarray]:
        """Yield groups of dummies for special days. The dates must be consecutive."""
        named = self._holiday_marks(dates.days)
        yield np.array([occasion.falls_on(dates) for occasion in self.occasions])
        yield np.array([occasion.falls_on(dates) for occasion in self.year_end])
        if self.span > 1:
            yield named
            return
        is_day_off = self.is_day_off(dates.days)
        is_weekend = self.is_weekend(dates)
        is_working = ~is_day_off & ~is_weekend
        if self.year_end:
            periods = np.array([(dates.month == 12) & (dates.day >= 24), is_year_end(dates)])
            yield np.vstack([periods, periods & is_working])
        if not self.holidays:
            return
        day_off = is_day_off & ~is_weekend
        yield day_off[None]
        day_before = np.roll(day_off, -1) & ~is_day_off
        day_after = np.roll(day_off, 1) & ~is_day_off
        is_near = day_before | day_after | np.roll(day_off, -2) | np.roll(day_off, 2)
        bridge = is_working & ~np.roll(is_working, 1) & ~np.roll(is_working, -1)
        on_working_days = np.array([bridge, day_before, day_after]) & is_working
        yield np.vstack(
            [on_working_days, np.array([is_day_off, day_before, day_after, is_near]) & is_weekend]
        )
        yield self._holiday_marks(dates.days, False) if self.keeps_dates else named & ~is_weekend
        yield named & is_weekend
        for apart in (1, 2):
            yield np.vstack([np.roll(named, -apart, 1), np.roll(named, apart, 1)]) & ~is_day_off


def fourier_terms(steps: np.ndarray, period: float, harmonics: range) -> np.ndarray:
    """Return sines and cosines, with higher harmonics scaled down so that they are shrunk more."""
    columns = fourier(tuple((period, k) for k in harmonics), steps)
    return np.array(list(columns.values())) / np.repeat(harmonics, 2)[:, None]
