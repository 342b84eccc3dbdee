"""Putting a series on a regular index, extending that index, and finding its seasonal periods."""

import contextlib

import numpy as np
import pandas as pd

from tsengine.data.timeaxis.days import day_number, local_times, weekday_of
from tsengine.data.timeaxis.spacing import (
    DAY,
    HOUR,
    WEEK,
    Spacing,
    months_per_period,
    nearest_month_ends,
    spacing_of,
    steps_between,
)
from tsengine.errors import AnalysisError

AGGREGATES = ("sum", "mean", "last")
# Whole numbers in this range are taken for years.
FIRST_YEAR = 1500
LAST_YEAR = 2200
LONGEST_HOLIDAY = 14 * DAY
YEAR = 8766 * HOUR  # 365.25 days
WEEKDAY_CRITICAL_VALUE = 20  # the 0.05% point of χ² for five weekdays
COUNTER = "observation"
YEAR_ENDS = {0: "DEC", 1: "OCT", 2: "NOV"}  # by the month that ends a quarter, modulo 3
DAY_AND_MONTH = ("%d/%m/%Y", "%m/%d/%Y")
# Every separator is first made a slash. Two-digit years are refused, as their century is a guess.
TEXT_FORMATS = (
    *DAY_AND_MONTH,
    *("%Y/%m/%d", "%Y/%m", "%m/%Y", "%b/%Y", "%B/%Y"),
    *("%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"),
    *(f"{day}/{clock}" for day in DAY_AND_MONTH for clock in ("%H:%M", "%H:%M:%S")),
)
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
LIKE_A_DATE = rf"(?i)(?:1[89]|20)\d\d|\d[-/.]\d+[-/.]\d|\d[-/]\d\d|(?:{MONTH})[a-z]*\W*\d"


def regularise(y: pd.Series, spacing: Spacing | None = None) -> pd.Series:
    """Return the series as floats, oldest first, with every missing period as NaN.

    Years, quarters and months get a PeriodIndex, anything finer a DatetimeIndex, and a series
    without dates a RangeIndex. `spacing` is found from the index unless it is given.
    """
    try:
        y = y if y.dtype == np.float64 else y.astype(float)
    except (TypeError, ValueError) as error:
        raise AnalysisError(f"The series must contain only numbers: {error}.") from error
    index = y.index
    if isinstance(index, pd.PeriodIndex) and months_per_period(index):
        ordinals = index.asi8
        if (ordinals[1:] - ordinals[:-1] == index.freq.n).all():
            return y
        spacing = Spacing(months_per_period(index))
    stamps = _as_stamps(index)
    if stamps is None:
        return _numbered(y)
    if stamps.hasnans:
        raise AnalysisError("Some values have no date. Give them one, or leave them out.")
    y = y.set_axis(stamps).sort_index(kind="stable")
    if not y.index.is_unique:
        repeated = y.index[y.index.duplicated()]
        if not is_clock_change(repeated):
            raise needs_aggregate(f"{repeated[0]} occurs more than once")
        y = y.groupby(level=0).mean()
    spacing = spacing or spacing_of(y.index)
    if spacing is None:
        raise needs_aggregate("The dates are not evenly spaced")
    if y.empty:
        return y
    if not spacing.months:
        return _fill_steps(y, spacing)
    if isinstance(index, pd.PeriodIndex):
        periods = y.index.to_period(index.freq.base)
    else:
        periods = _as_periods(y.index.tz_localize(None), spacing)
    return y.set_axis(periods).reindex(pd.period_range(periods[0], periods[-1], name=index.name))


def needs_aggregate(cause: str, options: tuple[str, ...] = AGGREGATES) -> AnalysisError:
    remedy = f"To combine each period's rows, pass aggregate={' or '.join(map(repr, options))}."
    return AnalysisError(f"{cause}. {remedy}", "aggregate", options)


def is_clock_change(repeated: pd.DatetimeIndex) -> bool:
    """Tell whether the repeated times are the hour on a Sunday night when the clocks go back."""
    hours = repeated.floor("h").unique()
    in_season = hours.month.isin((3, 4, 9, 10, 11)) & (hours.day_of_week == 6)
    return bool((in_season & hours.hour.isin((1, 2, 3))).all() and hours.year.is_unique)


def future_index(index: pd.Index, steps: int) -> pd.Index:
    """Return the `steps` entries that follow `index`, as an index of the same kind."""
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
    if not isinstance(index, pd.DatetimeIndex):
        is_counter = len(index) > 0 and index.dtype.kind in "iu"
        start = int(index[-1]) + 1 if is_counter else len(index)
        return pd.RangeIndex(start, start + steps, name=index.name)
    spacing = spacing_of(index)
    if spacing is None:
        raise needs_aggregate("The dates are not evenly spaced")
    if spacing.months:
        months = [spacing.months * ahead for ahead in range(1, steps + 1)]
        if index.is_month_end.all():
            offsets = [pd.offsets.MonthEnd(count) for count in months]
        else:
            offsets = [pd.DateOffset(months=count) for count in months]
        return pd.DatetimeIndex([index[-1] + offset for offset in offsets], name=index.name)
    step = pd.Timedelta(spacing.step)
    offset = pd.offsets.Day(step.days) if step == pd.Timedelta(days=step.days) else step
    reach = steps
    while True:
        stamps = pd.date_range(index[-1], periods=reach + 1, freq=offset, name=index.name)[1:]
        stamps = stamps[spacing.is_open(stamps)]
        if len(stamps) >= steps:
            return stamps[:steps]
        reach *= 4


def seasonal_periods(index: pd.Index) -> tuple[float, ...]:
    """Return the seasonal periods that the frequency implies, shortest first."""
    spacing = spacing_of(index)
    if spacing is None:
        return ()
    if spacing.months:
        lengths = [12 / spacing.months]
    elif spacing.pauses:
        steps_a_day = len(spacing.minutes) or DAY / spacing.step
        days_a_week = len(spacing.weekdays) or 7
        lengths = [steps_a_day, steps_a_day * days_a_week]
    else:
        cycles = [DAY, WEEK, YEAR]
        if spacing.step < HOUR / 12:
            cycles.insert(0, HOUR)
        lengths = [cycle / spacing.step for cycle in cycles]
    rounded = [round(float(length), 2) for length in lengths if length >= 2]
    return tuple(int(length) if length.is_integer() else length for length in rounded)


def _as_stamps(index: pd.Index) -> pd.DatetimeIndex | None:
    if isinstance(index, pd.DatetimeIndex):
        return index
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    if index.empty or index.name == COUNTER:
        return None
    if index.dtype.kind not in "iuf":
        return _parse_text_dates(index)
    like_years = index[0] >= FIRST_YEAR and FIRST_YEAR <= index.min() <= index.max() <= LAST_YEAR
    if not like_years or not (index % 1 == 0).all():
        return None
    years = (index.to_numpy(int) - 1970).astype("M8[Y]").astype("M8[s]")
    return pd.DatetimeIndex(years, name=index.name)


def _as_periods(stamps: pd.DatetimeIndex, spacing: Spacing) -> pd.PeriodIndex:
    """Convert timestamps to calendar periods, or to fiscal quarters if they end such quarters."""
    ends = nearest_month_ends(stamps) if spacing.months == 3 else None
    if ends is None:
        return stamps.to_period(spacing.period_code)
    year_end = YEAR_ENDS[ends[-1].month % 3]
    return ends.to_period(f"Q-{year_end}")


def _numbered(y: pd.Series) -> pd.Series:
    index = y.index
    if not (isinstance(index, pd.RangeIndex) and index.step == 1):
        # An index that counts up by one keeps its numbers, and those that it skips are gaps.
        are_whole = index.dtype.kind in "iu" and len(index) > 1
        rises = are_whole and index.is_unique and index.is_monotonic_increasing
        if rises and np.median(np.diff(index)) == 1 and np.ptp(index) < 10 * len(index):
            y = y.reindex(pd.RangeIndex(index[0], index[-1] + 1))
        else:
            y = y.reset_index(drop=True)
    # The name stops a late slice of a long series, say 1800 to 1860, from passing for years.
    if y.index.stop > FIRST_YEAR and y.index.name != COUNTER:
        return y.rename_axis(COUNTER)
    return y


def with_holiday_gaps(y: pd.Series) -> pd.Series:
    """Insert a gap for each skipped holiday, if the series has a clear day-of-week effect.

    Models count steps, so one skipped day would move Friday's peak to Monday.
    """
    spacing = spacing_of(y.index) if isinstance(y.index, pd.DatetimeIndex) else None
    if spacing is None or not spacing.pauses:
        return y
    days = day_number(local_times(y.index))
    weekmask = [day in spacing.weekdays or not spacing.weekdays for day in range(7)]
    first, last = days[[0, -1]].astype("M8[D]")
    is_complete = np.busday_count(first, last, weekmask) <= np.count_nonzero(np.diff(days))
    if is_complete or not _weekdays_differ(y.to_numpy(), days):
        return y
    return _fill_steps(y, spacing, holidays=True)


def _weekdays_differ(values: np.ndarray, days: np.ndarray) -> bool:
    """Test for a day-of-week effect, by Kruskal–Wallis on the changes in the daily mean."""
    is_known = np.isfinite(values)
    each, places = np.unique(days[is_known], return_inverse=True)
    changes = np.diff(np.bincount(places, values[is_known]) / np.bincount(places))
    ranks = pd.Series(changes).rank().to_numpy() - (len(changes) + 1) / 2
    if not ranks.any():
        return False
    weekdays = weekday_of(each[1:])
    between = np.bincount(weekdays, ranks) ** 2 / np.bincount(weekdays).clip(min=1)
    return bool(between.sum() / ranks.var() > WEEKDAY_CRITICAL_VALUE)


def _fill_steps(y: pd.Series, spacing: Spacing, holidays: bool = False) -> pd.Series:
    """Insert a gap for each step that is missing while the market or shop is open."""
    stamps = y.index
    missing = np.rint(steps_between(stamps, spacing.step)).astype(int) - 1
    if spacing.pauses and not holidays:
        days = steps_between(stamps, DAY)
        missing[(days >= 1) & (days <= LONGEST_HOLIDAY / DAY)] = 0
    holes = np.flatnonzero(missing > 0)
    if not len(holes):
        return y
    ahead = np.concatenate([np.arange(1, count + 1) for count in missing[holes]])
    before = stamps[holes].repeat(missing[holes])
    if spacing.step >= DAY:  # whole days keep their time of day across a clock change
        gaps = (before.tz_localize(None) + ahead * spacing.step).tz_localize(
            stamps.tz, ambiguous=True, nonexistent="shift_forward"
        )
    else:
        gaps = before + ahead * spacing.step
    return y.reindex(stamps.union(gaps[spacing.is_open(gaps)]))


def _parse_text_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    """Parse an index of text as dates, or return None if its labels are not dates.

    Dates that cannot be read, or that are ambiguous, raise an error.
    """
    with contextlib.suppress(TypeError, ValueError):
        return pd.DatetimeIndex(pd.to_datetime(index, format="ISO8601"))
    if index.inferred_type != "string" or index.str.contains(LIKE_A_DATE, na=False).mean() < 0.8:
        return None
    if index.str.fullmatch(r"\d{4}-?Q[1-4]", na=False).all():
        return pd.PeriodIndex(index, freq="Q").to_timestamp()
    texts = index.str.strip().str.replace(r"[-., ]+", "/", regex=True)
    readings = []
    for form in TEXT_FORMATS:
        with contextlib.suppress(ValueError):
            readings.append(pd.to_datetime(texts, format=form))
    if readings and all(reading.equals(readings[0]) for reading in readings):
        return readings[0]
    raise AnalysisError(
        f"The index has dates as text, such as {index[0]!r}, that cannot be read with "
        "certainty. Convert them with pandas.to_datetime and a format, or open the file with read."
    )
