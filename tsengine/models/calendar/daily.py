"""Choose a calendar for a series of days or weeks, and measure its effects."""

from dataclasses import dataclass, replace

import numpy as np

from tsengine.data.holidays import public_holidays, years_of
from tsengine.models.calendar import search, spikes
from tsengine.models.calendar.dates import EASTER, EASTER_SUNDAY, YEAR_END, dates_of, is_year_end
from tsengine.models.calendar.design import Calendar
from tsengine.models.calendar.effects import Posterior, estimate
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.terms.special_days import Events, Holidays

MEDIAN_DAYS = 15  # what a day is set against, to see if it stands out
MEDIAN_WEEKS = 9


@dataclass(frozen=True, eq=False)
class CalendarEffects:
    calendar: Calendar
    posterior: Posterior

    def columns(self, days: np.ndarray) -> np.ndarray:
        return np.vstack([group.columns for group in self.calendar.groups(days)])


def calendar_effects(
    values: np.ndarray,
    days: np.ndarray,
    grid: DayGrid,
    holidays: Holidays | None,
    events: tuple[Events, ...],
) -> tuple[CalendarEffects, np.ndarray]:
    """The effects, and their sum on each day. With no `holidays`, the data choose them."""
    dates = dates_of(days)
    window = MEDIAN_WEEKS if grid.is_weekly else MEDIAN_DAYS
    departures = spikes.departures(values, dates.weekday, window)
    calendar = Calendar(7 if grid.is_weekly else 1, int(days[-1] - days[0]), events=events)
    is_event = calendar.event_shares(days).any(axis=0)
    if holidays is None or holidays.code:
        calendar = _with_special_days(
            calendar, days, np.where(is_event, np.nan, departures), holidays
        )
    groups = calendar.groups(days)
    columns = np.vstack([group.columns for group in groups])
    if grid.is_weekly:
        wild = spikes.wild_weeks(departures)
    else:
        is_special = [group.part == "days" for group in groups for _ in group.columns]
        wild = spikes.wild_days(departures, columns[is_special] > 0)
    periods = (grid.rows_a_week,) if grid.rows_a_week > 1 else ()
    posterior = estimate(values - np.where(is_event, 0, wild), groups, periods)
    return CalendarEffects(calendar, posterior), posterior.sizes @ columns


def shut_days(calendar: Calendar, days: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Marks on the holidays that have always been zero, where few other days are.

    `totals` are those of the first of `days`.
    """
    is_shut = np.zeros(len(days), bool)
    chance_of_zero = np.mean(totals[~np.isnan(totals)] == 0)
    if calendar.span == 1 and chance_of_zero > 0:
        for marks in calendar.named_days(dates_of(days)).values():
            seen = totals[marks[: len(totals)] & ~np.isnan(totals)]
            if len(seen) > 1 and not seen.any() and chance_of_zero ** len(seen) < 0.005:
                is_shut |= marks
    return is_shut


def _with_special_days(
    calendar: Calendar, days: np.ndarray, departures: np.ndarray, holidays: Holidays | None
) -> Calendar:
    dates = dates_of(days)
    if calendar.has_year:  # its days have columns already, and would prove any country's calendar
        calendar = replace(calendar, year_end=YEAR_END)
        departures = np.where(is_year_end(dates), np.nan, departures)
    code = holidays.code if holidays else search.found_calendar(dates, departures, calendar.span)
    if code:
        found = public_holidays(code, years_of(days))
        seen = found.names[(found.days >= days[0]) & (found.days <= days[-1])]
        calendar = replace(calendar, code=code, holidays=tuple(dict.fromkeys(seen.tolist())))
        near = np.concatenate([found.days - 1, found.days, found.days + 1])
        departures = np.where(np.isin(days, near), np.nan, departures)
    if calendar.span > 1:
        return replace(calendar, occasions=(EASTER_SUNDAY,))
    occasions = search.recurring_days(dates, departures)
    if code and calendar.has_year:  # it matters in many countries where it brings no day off
        occasions = tuple(dict.fromkeys(occasions + EASTER))
    return replace(calendar, occasions=occasions)
