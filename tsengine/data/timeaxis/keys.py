"""The text form in which choices and terms store dates, and finding such a date in an index."""

import re
from numbers import Integral

import pandas as pd

from tsengine.arguments import refusal
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.labels import label
from tsengine.data.timeaxis.spacing import Spacing, spacing_of
from tsengine.errors import AnalysisError

POSITION = re.compile(r"-?[0-9]{1,9}")
DATE = re.compile(r"\d{4}(Q[1-4]|-\d\d(-\d\d( \d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)?)?", re.ASCII)


def date_key(stamp: object) -> str:
    """Write an index entry as it is stored: "1899", "1983Q1", "1983-02", "2020-03-16" or "57"."""
    if isinstance(stamp, pd.Period) and stamp.freq.base.freqstr[0] not in "YQM":
        stamp = stamp.start_time
    if isinstance(stamp, pd.Timestamp):
        return str(stamp.tz_localize(None)).removesuffix(" 00:00:00")
    if isinstance(stamp, pd.Period) and stamp.year < 1000:
        return str(stamp).replace(str(stamp.year), f"{stamp.year:04}", 1)
    return str(stamp)


def checked_date(date: object) -> str:
    if isinstance(date, str | Integral | pd.Period | pd.Timestamp):
        text = date_key(date)
        if POSITION.fullmatch(text) or is_date(text):
            return text
    raise refusal("A date", "written like 1899, 1983Q1, 1983-02 or 2020-03-16, or a position", date)


def is_date(text: str) -> bool:
    if not DATE.fullmatch(text):
        return False
    try:
        pd.Period(text)
    except ValueError:  # such as a thirteenth month, or the year 0
        return False
    return True


def date_label(date: str) -> str:
    return date if POSITION.fullmatch(date) else label(pd.Period(date))


def position_of(date: str, index: pd.Index) -> int:
    """Return the position of the period that contains the date, or else of the next entry.

    A date outside the index gives a position below 0, or one of at least `len(index)`.
    """
    if not is_dated(index):
        if not POSITION.fullmatch(date):
            raise _wrong_kind(date, "position", index)
        return int(date) - int(index[0])
    if not is_date(date):
        raise _wrong_kind(date, "date", index)
    if isinstance(index, pd.PeriodIndex):
        return _among_periods(date, index)
    stamps = index.tz_localize(None)
    spacing = spacing_of(index) or Spacing()
    if spacing.months and stamps[0].day == 1:  # each date is the first day of its period
        return _among_periods(date, stamps.to_period(spacing.period_code))
    step = pd.DateOffset(months=spacing.months) if spacing.months else spacing.step
    stamp = pd.Period(date).start_time
    if stamp <= stamps[0] - step:
        return -1
    return int((stamps < stamp).sum())


def _among_periods(date: str, periods: pd.PeriodIndex) -> int:
    return (pd.Period(date, periods.freq).ordinal - periods[0].ordinal) // periods.freq.n


def _wrong_kind(date: str, wanted: str, index: pd.Index) -> AnalysisError:
    return AnalysisError(
        f"“{date}” is not a {wanted}, which this series needs. Write it like {date_key(index[-1])}."
    )
