"""Detect the holiday calendar and the other recurring days that stand out in a series.

Days are judged by the normal scores of their ranks, so that a few outliers prove nothing.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from tsengine.data.holidays import COMMON, public_holidays, years_of
from tsengine.data.timeaxis.days import weekday_of
from tsengine.models.calendar.design import (
    EASTER,
    EASTER_SUNDAY,
    NO_DAY,
    RULES,
    YEAR_END,
    Calendar,
    DateFields,
    Occasion,
    date_fields,
    is_year_end,
)
from tsengine.models.calendar.outliers import noise_sd
from tsengine.models.terms.special_days import Holidays

TYPICAL_EFFECT = 1.5  # of a holiday that matters, in normal scores
CALENDAR_EVIDENCE = 8.0  # the log of the Bayes factor that the best calendar needs
YEARLY_SCORE = 4.4  # the z score needed by a yearly occasion, of which there are some 900
MONTHLY_SCORE = 3.7  # and by a monthly one, of which there are 36
TWICE_SCORE = 4.0  # about the most that two days can reach
MARGIN = 0.7  # by which the effect itself must pass those scores
MOST_OCCASIONS = 16


def with_special_days(
    calendar: Calendar, days: np.ndarray, deviations: np.ndarray, holidays: Holidays | None
) -> Calendar:
    """Add the year's end, the public holidays and other recurring days to a calendar."""
    dates = date_fields(days)
    if calendar.has_year:  # the year's end has its own columns, and would support any country
        calendar = replace(calendar, year_end=YEAR_END)
        deviations = np.where(is_year_end(dates), np.nan, deviations)
    code = holidays.code if holidays else detect_holiday_calendar(dates, deviations, calendar.span)
    if code:
        found = public_holidays(code, years_of(days))
        seen = found.names[(found.days >= days[0]) & (found.days <= days[-1])]
        calendar = replace(calendar, code=code, holidays=tuple(dict.fromkeys(seen.tolist())))
        near = np.concatenate([found.days - 1, found.days, found.days + 1])
        deviations = np.where(np.isin(days, near), np.nan, deviations)
    if calendar.span > 1:
        return replace(calendar, occasions=(EASTER_SUNDAY,))
    occasions = detect_recurring_days(dates, deviations)
    if code and calendar.has_year:  # Easter matters even where it brings no day off
        occasions = tuple(dict.fromkeys(occasions + EASTER))
    return replace(calendar, occasions=occasions)


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """Replace each value by the normal quantile of its rank."""
    known = ~np.isnan(values)
    ordered = np.sort(values[known])
    ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return np.where(known, ndtri((ranks + 1) / (2 * len(ordered) + 2)), np.nan)


class DaysOff(NamedTuple):
    """The public holidays that fall on working days, in all the common calendars."""

    days: np.ndarray
    holidays: np.ndarray  # the number of each day's holiday
    lengths: np.ndarray  # days a year, by holiday
    calendars: np.ndarray  # the place in COMMON, by holiday


@lru_cache(maxsize=16)
def _candidates(years: range) -> DaysOff:
    days = []
    holidays = []
    lengths = []
    calendars: list[int] = []
    for place, code in enumerate(COMMON):
        found = public_holidays(code, years)
        is_working = np.ones(7, bool)
        is_working[list(found.weekend)] = False
        chosen = is_working[weekday_of(found.days)]
        _, numbers, counts = np.unique(found.names[chosen], return_inverse=True, return_counts=True)
        days.append(found.days[chosen])
        holidays.append(len(calendars) + numbers)
        lengths.append(np.maximum(counts / len(years), 1))
        calendars += [place] * len(counts)
    return DaysOff(
        np.concatenate(days), np.concatenate(holidays), np.concatenate(lengths), np.array(calendars)
    )


def detect_holiday_calendar(dates: DateFields, deviations: np.ndarray, span: int) -> str | None:
    """Return the calendar whose holidays stand out most, if any. A value covers `span` days."""
    evidence = _calendar_evidence(dates.days, deviations, span)
    if span == 1 and CALENDAR_EVIDENCE < evidence.max() < 4 * CALENDAR_EVIDENCE:
        # One day that is some country's holiday is no reason to take on all its others.
        occasions = detect_recurring_days(dates, deviations)
        if len(occasions) == 1:
            others = np.where(occasions[0].falls_on(dates), np.nan, deviations)
            if _calendar_evidence(dates.days, others, span)[evidence.argmax()] < 0:
                return None
    return COMMON[evidence.argmax()] if evidence.max() > CALENDAR_EVIDENCE else None


def _calendar_evidence(days: np.ndarray, deviations: np.ndarray, span: int) -> np.ndarray:
    """Return each common calendar's log Bayes factor against there being no holiday effects.

    Its holidays may have separate effects or share one, and the larger factor counts.
    """
    candidates = _candidates(years_of(days))
    scores = _normal_scores(deviations)
    evidence = np.full(len(COMMON), -np.inf)
    for shift in {0, span - 1}:  # a week may be dated by its last day or its first
        rows = np.searchsorted(days + shift, candidates.days).clip(max=len(days) - 1)
        before = days[rows] + shift - candidates.days
        seen = (before >= 0) & (before < span) & ~np.isnan(scores[rows])
        holidays = candidates.holidays[seen]
        size = len(candidates.lengths)
        # The days of one long holiday are not separate evidence.
        totals = np.bincount(holidays, scores[rows[seen]], size) / candidates.lengths
        counts = np.bincount(holidays, minlength=size) / candidates.lengths
        each = np.logaddexp(0, _log_bayes_factor(totals, counts)) - np.log(2)
        separate, total, count = (
            np.bincount(candidates.calendars, x) for x in (each, totals, counts)
        )
        evidence = np.maximum(evidence, np.maximum(separate, _log_bayes_factor(total, count)))
    return evidence


def _log_bayes_factor(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Weigh a shared effect against none, for `count` normal scores with this total."""
    variance = 1 + count * TYPICAL_EFFECT**2
    return ((total * TYPICAL_EFFECT) ** 2 / variance - np.log(variance)) / 2


def detect_recurring_days(dates: DateFields, deviations: np.ndarray) -> tuple[Occasion, ...]:
    """Find recurring days by forward selection. Days that are already explained must be NaN."""
    if np.count_nonzero(~np.isnan(deviations)) < 60:
        return ()
    scores = _normal_scores(deviations)
    sizes = deviations / noise_sd(deviations)
    keys = [rule.keys(dates) for rule in RULES]
    unexplained = ~np.isnan(deviations)
    found: list[Occasion] = []
    while len(found) < MOST_OCCASIONS:
        excesses = []
        for rule, its_keys in zip(RULES, keys, strict=True):
            chosen = its_keys[unexplained]
            counts = np.bincount(chosen, minlength=1)
            root = np.sqrt(counts.clip(min=1))
            score = np.abs(np.bincount(chosen, scores[unexplained], 1)) / root
            size = np.abs(np.bincount(chosen, sizes[unexplained], 1)) / root
            needed = np.where(
                counts == 2, TWICE_SCORE, YEARLY_SCORE if rule.is_yearly else MONTHLY_SCORE
            )
            excess = np.where((size > needed + MARGIN) & (counts > 1), score - needed, 0)
            excess[NO_DAY] = 0
            excesses.append(excess)
        best = int(np.argmax([excess.max() for excess in excesses]))
        if excesses[best].max() <= 0:
            break
        key = int(excesses[best].argmax())
        found.append(Occasion(RULES[best], key))
        unexplained &= keys[best] != key
    return tuple(found)
