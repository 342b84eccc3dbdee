"""Aggregating irregular rows, such as transactions or changes of a rate, into periods."""

import numpy as np
import pandas as pd

from tsengine.data.description import AGGREGATION_WORDS
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.frequencies import CODES, LENGTHS, period_starts
from tsengine.data.timeaxis.spacing import DAY, Spacing, is_dense_enough, months_per_period
from tsengine.errors import AnalysisError

COUNT = "count"
SUM_OF_ROWS = "sum-of-rows"  # a sum that takes the gaps of any series as zero
METHODS = AGGREGATION_WORDS | {COUNT: "count of rows", SUM_OF_ROWS: "sum, with gaps as zero"}
SUMS = ("sum", COUNT, SUM_OF_ROWS)  # a count is the sum of a column of ones


def by_date(rows: pd.Series, how: str) -> pd.Series:
    """Merge the rows that have the same date."""
    groups = rows.groupby(level=0)
    return groups.sum(min_count=_sum_min_count(rows)) if how == "sum" else groups.agg(how)


def by_period(rows: pd.Series, how: str, periods: pd.PeriodIndex) -> pd.Series:
    """Aggregate rows, which are in order of time, to one value for each period."""
    # Finding the period of each distinct date is much quicker than finding that of each row.
    which, dates = rows.index.factorize()
    groups = rows.groupby(dates.to_period(periods.freq)[which])
    if how in SUMS:
        y = groups.sum(min_count=_sum_min_count(rows)).reindex(periods, fill_value=0)
    elif how == "last":
        y = groups.last().reindex(periods).ffill()
    else:
        y = groups.mean().reindex(periods)
    return y if months_per_period(periods) else y.to_timestamp()


def _sum_min_count(rows: pd.Series) -> int:
    """Return `min_count` for a sum: rare blanks are missing values, and common ones are zero.

    Blanks are common in columns such as "Debit" and "Credit".
    """
    return 1 if rows.count() > 0.9 * len(rows) else 0


def frequencies_for(stamps: np.ndarray, months: int) -> tuple[str, ...]:
    """List the frequencies that are no finer than dates which cover `months` months each."""
    if months:
        finest = min(30 * months * DAY, LENGTHS["yearly"])
    else:
        has_time_of_day = (stamps != stamps.astype("M8[D]")).any()
        finest = LENGTHS["hourly"] if has_time_of_day else DAY
    return tuple(name for name, length in LENGTHS.items() if length >= finest)


def natural_frequency(stamps: np.ndarray, frequencies: tuple[str, ...], how: str) -> str:
    """Choose the finest frequency at which few periods are empty. `stamps` must be sorted."""
    for frequency in frequencies:
        if how == "last" and frequency == "monthly":  # carrying values forward fills every period
            return frequency
        periods = pd.DatetimeIndex(stamps).to_period(CODES[frequency]).unique().asi8
        if len(periods) > 1 and len(periods) >= 0.9 * (periods[-1] - periods[0] + 1):
            return frequency
    return "yearly"


def covered_periods(
    stamps: np.ndarray, months: int, frequency: str, how: str, notes: list[str]
) -> pd.PeriodIndex:
    """Find the complete periods that sorted, distinct dates cover, and explain them in `notes`."""
    length = LENGTHS[frequency]
    used = pd.DatetimeIndex(stamps).to_period(CODES[frequency]).unique()
    if not is_dense_enough((stamps[-1] - stamps[0]) / length, len(used)):
        raise AnalysisError(
            f"Nearly every {frequency} period would be empty. Choose a lower frequency.",
            argument="frequency",
            options=[name for name in LENGTHS if LENGTHS[name] > length],
        )
    periods = pd.period_range(used[0], used[-1])
    if how == "last":
        note = f"Each {frequency} value comes from the latest row up to the end of that period."
        notes.append(note)
        return periods
    method = "sum" if how == SUM_OF_ROWS else AGGREGATION_WORDS.get(how, how)
    note = f"Each value is the {frequency} {method} of the rows."
    if how in SUMS and len(periods) > len(used):
        note += " A period with no rows counts as zero."
    notes.append(note)
    starts_late, ends_early = _incomplete_ends(stamps, months, periods, frequency)
    if ends_early:
        notes.append(_left_out(periods[-1], "end", stamps[-1]))
    if starts_late:
        notes.append(_left_out(periods[0], "start", stamps[0]))
        periods = periods[1:]
    if ends_early:
        periods = periods[:-1]
    if periods.empty:
        raise AnalysisError(
            f"No {frequency} period is complete. Choose a higher frequency.",
            argument="frequency",
            options=[name for name in frequencies_for(stamps, months) if LENGTHS[name] < length],
        )
    return periods


def _incomplete_ends(
    stamps: np.ndarray, months: int, periods: pd.PeriodIndex, frequency: str
) -> tuple[bool, bool]:
    """Tell whether the first period is incomplete, and whether the last one is.

    Some time without a row at either end is no sign of that, if such pauses are usual in the list.
    """
    opens = periods[0].start_time.to_datetime64()
    closes = (periods[-1] + 1).start_time.to_datetime64()
    if months:
        first, last = pd.DatetimeIndex(stamps[[0, -1]]).to_period(Spacing(months).period_code)
        return first.start_time > opens, (last + 1).start_time < closes
    if LENGTHS[frequency] <= DAY:  # a day or an hour may start unusually late, or end early
        starts = period_starts(pd.DatetimeIndex(stamps), frequency).to_numpy()
        times = pd.Series((stamps - starts) / LENGTHS[frequency]).groupby(starts)
        opening = times.min().to_numpy()
        closing = times.max().to_numpy()
        if len(opening) < 5:
            return False, False
        return opening[0] > opening[1:].max() + 0.05, closing[-1] < closing[:-1].min() - 0.05
    days = np.unique(stamps.astype("M8[D]"))
    pauses = np.diff(days) / DAY - 1
    usual = np.quantile(pauses, 0.98, method="higher") if len(pauses) else 0
    if frequency != "weekly":
        usual += 1  # a holiday may adjoin a weekend
    return (days[0] - opens) / DAY > usual, (closes - days[-1]) / DAY - 1 > usual


def _left_out(period: pd.Period, end: str, stamp: np.datetime64) -> str:
    name = label(period)
    if period.freqstr.startswith("W"):
        name = f"The week of {name}"
    return f"{name} is incomplete and was left out: the rows {end} on {label(pd.Timestamp(stamp))}."
