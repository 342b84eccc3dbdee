"""Segments to leave out of a history: ignored dates, leading zeros, stock-outs, old regimes."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tsengine.arguments import refusal
from tsengine.automatic import constants
from tsengine.data.series import Seasons
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.keys import DATE, POSITION, checked_date, date_key
from tsengine.errors import AnalysisError

Reason = Literal[
    "ignored",
    "launch",
    "stock-out",
    "regime",
    "additive outlier",
    "temporary change",
    "level shift",
]
REASONS: dict[Reason, str] = {
    "ignored": "the dates that you chose to ignore",
    "launch": "zeros before the series started",
    "stock-out": "a temporary drop to zero",
    "regime": "an early period of much higher volatility",
    "additive outlier": "an outlier",
    "temporary change": "a temporary change",
    "level shift": "a level shift",
}
MOST_IGNORED = 100


class Segment(NamedTuple):
    """The positions from `start` up to `stop`. For an abrupt level shift, the two are equal."""

    start: int
    stop: int
    reason: Reason

    def is_explained(self, jumps: Collection[int]) -> bool:
        """Return whether the segment begins or ends where a regression term jumps too."""
        return any(edge in jumps for edge in (self.start, self.start + 1, self.stop))

    def dates(self, index: pd.Index) -> str:
        first = label(index[self.start])
        if self.stop <= self.start + 1:
            return first
        return f"{first} to {label(index[self.stop - 1])}"


def date_ranges(ignore: object) -> tuple[str, ...]:
    """Write dates and (first, last) pairs as text, such as "2020-03 to 2021-06"."""
    if ignore is None:
        return ()
    if isinstance(ignore, str) or not isinstance(ignore, Iterable):
        ignore = [ignore]
    entries = list(ignore)
    if len(entries) > MOST_IGNORED:
        raise AnalysisError(f"At most {MOST_IGNORED} dates or ranges can be ignored.")
    return tuple(" to ".join(_ends(entry)) for entry in entries)


def _ends(entry: object) -> list[str]:
    if isinstance(entry, str):
        entry = [end.strip() for end in re.split(r" to |–|\.\.", entry)]
    ends = list(entry) if isinstance(entry, tuple | list) else [entry]
    if len(ends) not in (1, 2):
        raise refusal("What to ignore", "a date, or a first and a last date", entry)
    return [checked_date(pd.Timestamp(end) if isinstance(end, date) else end) for end in ends]


def ignored(y: pd.Series, ranges: Iterable[str]) -> list[Segment]:
    """Convert date ranges to segments, skipping any that a backtest's history does not reach."""
    segments = []
    for text in ranges:
        places = np.flatnonzero(_within(text, y.index))
        if len(places):
            segments.append(Segment(int(places[0]), int(places[-1]) + 1, "ignored"))
    return segments


def _within(text: str, index: pd.Index) -> np.ndarray:
    """Mark the entries that lie in a range. A date stands for all of its year, month or day."""
    ends = _ends(text)
    spelling = DATE if is_dated(index) else POSITION
    if not all(spelling.fullmatch(end) and end != "0000" for end in ends):
        raise AnalysisError(f"“{text}” is not a valid date. Write it like {date_key(index[-1])}.")
    if is_dated(index):
        first = pd.Period(ends[0]).start_time
        last = pd.Period(ends[-1]).end_time
    else:
        first = int(ends[0])
        last = int(ends[-1])
    if first > last:
        raise AnalysisError(f"“{text}” ends before it starts. Write the earlier date first.")
    if isinstance(index, pd.PeriodIndex):
        return (index.end_time >= first) & (index.start_time <= last)
    if isinstance(index, pd.DatetimeIndex):
        index = index.tz_localize(None)
    return (index >= first) & (index <= last)


def _runs(mask: np.ndarray) -> np.ndarray:
    """Return the start and stop of each run of true values, one run a row."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def before_launch(values: np.ndarray) -> list[Segment]:
    """Find leading zeros, if the later values would hardly ever give so many in a row."""
    launch = int(np.argmax(values > 0))
    later = values[launch:]
    if not launch or np.nanmin(values) < 0 or np.count_nonzero(later > 0) < 3:
        return []
    chance_of_zero = (np.count_nonzero(later == 0) + 0.5) / (len(later) + 1)
    longest_later = np.diff(_runs(later == 0)).max(initial=0)
    if chance_of_zero**launch > constants.LAUNCH_CHANCE or launch <= 1.5 * longest_later:
        return []
    return [Segment(0, launch, "launch")]


def stock_outs(values: np.ndarray, seasons: Seasons, shortest: int) -> list[Segment]:
    """Find runs of at least `shortest` zeros in a series that otherwise stays well above zero."""
    is_zero = values == 0
    selling = values[values > 0]
    if not is_zero.any() or len(selling) < 1.5 * is_zero.sum() or np.nanmin(values) < 0:
        return []
    low, middle = np.quantile(selling, [0.05, 0.5])
    is_small_count = middle < 8 and not (selling % 1).any()
    runs = _runs(is_zero)
    runs = runs[runs[:, 1] - runs[:, 0] >= shortest]
    if is_small_count or len(runs) > 2 + len(values) / constants.VALUES_PER_PAUSE:
        return []
    clearances = np.maximum(
        constants.STOCK_OUT_RATIO / (runs[:, 1] - runs[:, 0]), constants.LEAST_STOCK_OUT_RATIO
    )
    found = [
        Segment(start, stop, "stock-out")
        for start, stop in runs[low >= clearances * middle].tolist()
        if start and not _recurs(is_zero, start, stop, seasons)
    ]
    if found and found[-1].stop == len(values):  # longer than any before, it may be the end
        lengths = [stop - start for start, stop, _ in found]
        if lengths[-1] > max([*lengths[:-1], shortest + 2]):
            found.pop()
    return found


def _recurs(is_zero: np.ndarray, start: int, stop: int, seasons: Seasons) -> bool:
    """Return whether the same places are zero in most other cycles, as in a yearly closure."""
    for period in seasons.periods:
        if stop - start >= period:
            continue
        cycles = np.arange(-(start // period), (len(is_zero) - stop) // period + 1)
        offsets = np.round(cycles[cycles != 0] * period).astype(int)
        places = (offsets[:, None] + np.arange(start, stop)).clip(0, len(is_zero) - 1)
        if places.size and is_zero[places].mean() > 0.5:
            return True
    return False


def old_regime(values: np.ndarray, lag: int) -> list[Segment]:
    """Find the history up to the end of a period of far larger changes, such as hyperinflation."""
    recent = max(12, 3 * lag + 1)
    changes = np.abs(np.diff(values))
    if len(changes) <= recent:
        return []
    usual = np.quantile(changes[-recent:], 0.8)
    large = np.flatnonzero(changes > constants.REGIME_VOLATILITY_RATIO * usual)
    if not usual or len(large) < max(3, lag):
        return []
    if len(changes) - large[-1] <= max(recent, len(values) / 5):  # too little would be left
        return []
    return [Segment(0, int(large[-1]) + 1, "regime")]
