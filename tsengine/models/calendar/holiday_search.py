"""Detect the holiday calendar, the feasts and the other recurring days that stand out in a series.

Days are judged by the normal scores of their ranks, so that a few outliers prove nothing.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtri

from tsengine.data.holidays import (
    COMMON,
    PublicHolidays,
    moving_feasts,
    public_holidays,
    regions,
    years_of,
)
from tsengine.data.series import filled
from tsengine.data.timeaxis.days import first_days
from tsengine.models.calendar import constants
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
from tsengine.models.terms.special_days import LONGEST_WINDOW, Feast, Holidays

FEAST_CALENDARS = ("CN", "IN", "IL", "GR")  # between them, they have the main lunar calendars
LAGS = np.arange(-LONGEST_WINDOW, LONGEST_WINDOW)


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
        calendar = replace(calendar, code=code)
        if holidays and calendar.span == 1:
            calendar = replace(calendar, optional=detect_optional_holidays(code, days, deviations))
        found = calendar.days_off(days)
        seen = found.names[(found.days >= days[0]) & (found.days <= days[-1])]
        calendar = replace(
            calendar,
            holidays=tuple(dict.fromkeys(seen.tolist())),
            keeps_dates=_uses_actual_dates(found, days, deviations),
        )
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
        chosen = ~found.at_weekend & (np.diff(found.days, prepend=np.nan) != 0)  # each day once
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
    if span == 1 and constants.CALENDAR_EVIDENCE < evidence.max() < 4 * constants.CALENDAR_EVIDENCE:
        # One day that is some country's holiday is no reason to take on all its others.
        occasions = detect_recurring_days(dates, deviations)
        if len(occasions) == 1:
            others = np.where(occasions[0].falls_on(dates), np.nan, deviations)
            if _calendar_evidence(dates.days, others, span)[evidence.argmax()] < 0:
                return None
    return COMMON[evidence.argmax()] if evidence.max() > constants.CALENDAR_EVIDENCE else None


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
    variance = 1 + count * constants.TYPICAL_EFFECT**2
    return ((total * constants.TYPICAL_EFFECT) ** 2 / variance - np.log(variance)) / 2


def detect_optional_holidays(
    code: str, days: np.ndarray, deviations: np.ndarray
) -> tuple[tuple[str, str], ...]:
    """Return the optional and regional holidays to allow for, each as a calendar and a name.

    Those of most regions need no evidence. The fewer regions keep any other, the more it needs.
    """
    years = years_of(days)
    taken = public_holidays(code, years).days
    parts = [f"{code}-{region}" for region in regions(code)]
    keepers = defaultdict(list)
    for source in (code, *parts):
        found = public_holidays(source, years, optional=source == code)
        is_new = ~np.isin(found.days, taken)
        for name in dict.fromkeys(found.names[is_new].tolist()):
            keepers[name, tuple(found.days[is_new & (found.names == name)])].append(source)
    sizes = deviations / noise_sd(deviations)
    scores = sizes.clip(-constants.LARGEST_SCORE, constants.LARGEST_SCORE)
    chosen = []
    for (name, dates), sources in sorted(keepers.items(), key=lambda item: -len(item[1])):
        seen = scores[np.isin(days, np.setdiff1d(dates, taken)) & ~np.isnan(scores)]
        share = 1 if code in sources else len(sources) / len(parts)
        evidence = _log_bayes_factor(seen.sum(), np.array(len(seen))) + np.log(share)
        if evidence > constants.OPTIONAL_EVIDENCE or len(set(sources) - {code}) > len(parts) / 2:
            chosen.append((sources[0], name))
            taken = np.append(taken, dates)
    return tuple(chosen)


def _uses_actual_dates(found: PublicHolidays, days: np.ndarray, deviations: np.ndarray) -> bool:
    """Decide whether a holiday at a weekend has its effect then, rather than on the day off.

    Until a holiday that matters has fallen at one, it does if few holidays matter, since the
    effect is then hardly that of a day off.
    """
    rows = np.searchsorted(days, found.days).clip(max=len(days) - 1)
    seen = np.where(days[rows] == found.days, deviations[rows], np.nan) / noise_sd(deviations)
    sides = np.select([np.isnan(seen), found.in_lieu, found.at_weekend], [0, -1, 1], 0)
    is_usual = ~np.isnan(seen) & (sides == 0)
    _, names = np.unique(found.names, return_inverse=True)
    effects = np.bincount(names, np.where(is_usual, seen, 0)) / np.bincount(names, is_usual).clip(1)
    effects[np.abs(effects) < constants.LARGEST_SCORE] = 0
    evidence = np.nansum(sides * effects[names] * (seen - effects[names] / 2))
    return bool(evidence > 0 if evidence else 0 < np.count_nonzero(effects) < len(effects) / 4)


@cache
def _windows() -> tuple[list[Feast], np.ndarray]:
    """Return the windows that are tried around a feast, and a column of weights for each."""
    windows = [
        Feast("Easter", None, before, after, gradual)
        for length in range(3, LONGEST_WINDOW + 1)
        for before, after in ((length, 0), (0, length))
        for gradual in (False, True)
    ]
    return windows, np.transpose([window.weights(LAGS) for window in windows])


def detect_feast(calendar: Calendar, days: np.ndarray, residuals: np.ndarray) -> Feast | None:
    """Return the window before or after a moving feast whose residuals stand out most, if any.

    It is measured against such windows at all other times. It must stand out even without its
    strongest year, so that a closure which once fell at Easter is not taken for a custom.
    """
    so_far = sum(isinstance(event, Feast) for event in calendar.events)
    if not calendar.has_year or so_far == constants.MOST_FEASTS:
        return None
    first = first_days(days, calendar.span)
    daily = np.full(first[-1] + calendar.span - first[0], np.nan)
    daily[first[:, None] - first[0] + np.arange(calendar.span)] = residuals[:, None]
    daily = filled(daily)
    daily -= gaussian_filter1d(daily, constants.LEVEL_DAYS)
    around = sliding_window_view(np.pad(daily, LONGEST_WINDOW), len(LAGS))  # a row for each day
    windows, weights = _windows()
    usual = np.abs(around[:: len(around) // 150] @ weights).mean(axis=0) * np.sqrt(np.pi / 2)
    weights = weights / (usual + 1e-6)
    best, found = constants.FEAST_SCORE, None
    codes = (calendar.code,) if calendar.code else FEAST_CALENDARS
    years = years_of(days)
    feasts = {name: code for code in codes for name in moving_feasts(code, years)}
    for name, code in feasts.items():
        dates = moving_feasts(code, years)[name]
        scores = around[dates[(dates >= first[0]) & (dates <= days[-1])] - first[0]] @ weights
        if len(scores) < 2:
            continue
        total = scores.sum(axis=0)
        rest = np.maximum(total - scores.max(axis=0), scores.min(axis=0) - total)
        if rest.max() / np.sqrt(len(scores) - 1) > best:
            best = rest.max() / np.sqrt(len(scores) - 1)
            found = replace(windows[rest.argmax()], holiday=name, calendar=code)
    return None if found in calendar.events else found


def detect_recurring_days(dates: DateFields, deviations: np.ndarray) -> tuple[Occasion, ...]:
    """Find recurring days by forward selection. Days that are already explained must be NaN."""
    if np.count_nonzero(~np.isnan(deviations)) < 60:
        return ()
    scores = _normal_scores(deviations)
    sizes = deviations / noise_sd(deviations)
    keys = [rule.keys(dates) for rule in RULES]
    unexplained = ~np.isnan(deviations)
    found: list[Occasion] = []
    while len(found) < constants.MOST_OCCASIONS:
        excesses = []
        for rule, its_keys in zip(RULES, keys, strict=True):
            chosen = its_keys[unexplained]
            counts = np.bincount(chosen, minlength=1)
            root = np.sqrt(counts.clip(min=1))
            score = np.abs(np.bincount(chosen, scores[unexplained], 1)) / root
            size = np.abs(np.bincount(chosen, sizes[unexplained], 1)) / root
            needed = constants.YEARLY_SCORE if rule.is_yearly else constants.MONTHLY_SCORE
            limits = np.where(counts == 2, constants.TWICE_SCORE, needed)
            is_large = size > limits + constants.SIZE_MARGIN
            excess = np.where(is_large & (counts > 1), score - limits, 0)
            excess[NO_DAY] = 0
            excesses.append(excess)
        best = int(np.argmax([excess.max() for excess in excesses]))
        if excesses[best].max() <= 0:
            break
        key = int(excesses[best].argmax())
        found.append(Occasion(RULES[best], key))
        unexplained &= keys[best] != key
    return tuple(found)
