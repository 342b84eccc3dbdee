"""Tables and sentences that report a fitted calendar model's effects."""

from calendar import day_name
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.data.timeaxis.days import first_days
from tsengine.explore.transforms import StandardisedBoxCox
from tsengine.lazy import lazy_property
from tsengine.models.calendar import constants
from tsengine.models.calendar.design import Part, date_fields
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.calendar.regression import CalendarRegression
from tsengine.models.threads import one_thread
from tsengine.wording import listing

CLEAR = 3.0  # standard errors: some fifty days are looked at, so two would often be chance
NORMAL_95 = 1.96
HEADINGS = {"lower": "95% lower", "upper": "95% upper", "times": "Occurrences"}
NEGLIGIBLE = 1e-3  # in standard deviations of the series
MOST_NAMED = 3


class SpecialDay(NamedTuple):
    name: str
    contrast: np.ndarray  # the weights of the coefficients in its effect
    times: int
    is_optional: bool  # it is listed only if its effect is clear


@dataclass(frozen=True, eq=False)
class CalendarParts:
    """Tables of effects, each with `effect`, its 95% interval (`lower`, `upper`) and `is_clear`."""

    regression: CalendarRegression
    days: np.ndarray
    is_known: np.ndarray
    scale: StandardisedBoxCox
    level: float  # of an ordinary day lately, on that scale
    is_relative: bool  # effects are in per cent of an ordinary day, or else in the series' units

    @lazy_property
    def week(self) -> pd.DataFrame:
        """Each open weekday's effect against their mean. Empty for weekly data or a few days."""
        weekdays = date_fields(self.days).weekday
        seen = np.unique(weekdays[self.is_known])
        columns = self._columns_of("week")
        contrasts = np.array([columns[:, weekdays == weekday].mean(axis=1) for weekday in seen])
        table = self._table(contrasts - contrasts.mean(axis=0), [day_name[day] for day in seen])
        is_estimable = (
            len(seen) > 1 and self.regression.calendar.length >= constants.DAYS_FOR_A_WEEK
        )
        return table if is_estimable else table.iloc[:0]

    @lazy_property
    def year(self) -> pd.DataFrame:
        """The yearly season on the last year's dates. Empty until a year has been seen."""
        latest = self.days > self.days[-1] - 365
        contrasts = self._columns_of("year")[:, latest].T
        dates = pd.DatetimeIndex(self.days[latest].astype("M8[D]").astype("M8[s]"))
        table = self._table(contrasts - contrasts.mean(axis=0), dates)
        return table if self.regression.calendar.has_year else table.iloc[:0]

    @lazy_property
    def special_days(self) -> pd.DataFrame:
        """The effects of events, holidays and other days that stand out, with the largest first.

        The column `times` counts how often each occurred.
        """
        seen = {day.name: day for day in (*self._recurring(), *self._events()) if day.times}
        table = self._table(np.array([day.contrast for day in seen.values()]), list(seen))
        table["times"] = np.array([day.times for day in seen.values()], int)
        is_optional = np.array([day.is_optional for day in seen.values()], bool)
        table = table[table["is_clear"] | ~is_optional]
        return table.sort_values("effect", key=abs, ascending=False)

    def headed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give one of the tables the headings that a page shows."""
        effect = "Effect (%)" if self.is_relative else "Effect"
        return table.drop(columns="is_clear").rename(columns={"effect": effect, **HEADINGS})

    def _events(self) -> Iterator[SpecialDay]:
        events = self.regression.calendar.events
        columns = self._columns_of("events")
        for place, event in enumerate(events, len(columns) - len(events)):
            times = int(np.count_nonzero(columns[place, self.is_known]))
            yield SpecialDay(event.name, np.eye(len(columns))[place], times, is_optional=False)

    def _recurring(self) -> Iterator[SpecialDay]:
        """Yield the holidays and recurring days. A holiday's effect is that on working days."""
        calendar = self.regression.calendar
        columns = self._columns_of("days")
        every = date_fields(np.arange(self.days[0], self.days[-1] + 1))
        is_weekend = calendar.is_weekend(date_fields(self.days))
        first = first_days(self.days, calendar.span)
        taken = np.zeros(len(self.days), bool)  # a week goes by one name, as its days share it
        for name, marked in calendar.named_days(every).items():
            days = every.days[marked]
            rows = np.searchsorted(first, days, "right") - 1
            rows = np.unique(rows[(days < first[rows] + calendar.span) & self.is_known[rows]])
            if not len(rows) or (calendar.span > 1 and taken[rows].any()):
                continue
            taken[rows] = True
            is_holiday = name in calendar.holidays
            typical = rows
            if is_holiday and calendar.span == 1 and not is_weekend[rows].all():
                typical = rows[~is_weekend[rows]]
            title = name if calendar.span == 1 else f"The week of {name}"
            yield SpecialDay(title, columns[:, typical].mean(axis=1), len(rows), not is_holiday)

    def _columns_of(self, part: Part) -> np.ndarray:
        """Return the design with zeros outside one part. Weekly special days count as yearly."""
        parts = {part}
        if part == "year" and self.regression.calendar.span > 1:
            parts.add("days")
        groups = self.regression.calendar.groups(self.days)  # too large to keep in a cached fit
        return np.vstack(
            [g.columns if g.part in parts else np.zeros_like(g.columns) for g in groups]
        )

    @one_thread()
    def _table(self, contrasts: np.ndarray, index: list[str] | pd.Index) -> pd.DataFrame:
        """Estimate these contrasts of the coefficients, in per cent or in the series' units."""
        coefficients = self.regression.coefficients
        contrasts = contrasts.reshape(-1, len(coefficients))
        standard_errors = np.linalg.norm(self.regression.root @ contrasts.T, axis=0)
        margins = np.outer(standard_errors, [0, -NORMAL_95, NORMAL_95])
        scaled = (contrasts @ coefficients)[:, None] + margins
        ordinary = self.scale.invert(np.array(self.level))
        changes = self.scale.invert(self.level + scaled) - ordinary
        if self.is_relative:
            changes = np.maximum(100 * changes / ordinary, -100)
        table = pd.DataFrame(changes, index, ["effect", "lower", "upper"])
        return table.assign(
            is_clear=np.abs(scaled[:, 0]) > np.maximum(CLEAR * standard_errors, NEGLIGIBLE)
        )


def describe_patterns(parts: CalendarParts, grid: DayGrid, is_named: bool) -> str:
    """Say in a sentence which patterns the forecast follows.

    A detected holiday calendar is never named, since a neighbouring country's often fits as well.
    """
    calendar = parts.regression.calendar
    followed = []
    if grid.width > 1:
        followed.append("the time of day")
    if parts.week["is_clear"].any():
        followed.append("the day of the week")
    if parts.year["is_clear"].any():
        followed.append("the time of year")
    if calendar.code and is_named:
        followed.append(f"public holidays ({calendar.code})")
    days = parts.special_days
    own = [event.name for event in calendar.events if event.name in days.index]
    followed += [f"“{name}”" for name in own]
    clear = days.index[days["is_clear"]].drop(own, errors="ignore")
    names = [name.replace("The ", "the ", 1) for name in clear]
    if len(names) > MOST_NAMED:
        followed.append(f"{len(names)} special days, such as {listing(names[:2])}")
    else:
        followed += names
    sentence = "No clear calendar effects were found."
    if followed:
        sentence = f"The model allows for {listing(followed, 8)}."
    return sentence + _describe_closures(grid)


def _describe_closures(grid: DayGrid) -> str:
    whole_days = grid.closed.all(axis=1)
    times = [f"on {day_name[day]}s" for day in np.flatnonzero(whole_days).tolist()]
    if grid.closed[~whole_days].any():
        times.append("outside the usual opening hours")
    return f" The forecast is zero {listing(times)}." if times else ""
