"""Dates as terms store them, and the names of dates and seasons in their labels."""

import re
from numbers import Integral

import pandas as pd

from tsengine.arguments import refusal
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.spacing import Spacing, spacing_of
from tsengine.errors import AnalysisError
from tsengine.explore.cycles import UNITS

POSITION = re.compile(r"-?[0-9]{1,9}")
DATE = re.compile(r"\d{4}(Q[1-4]|-\d\d(-\d\d( \d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)?)?", re.ASCII)


def date_key(stamp: object) -> str:
    """An index entry as a term stores it: "1899", "1983Q1", "1983-02", "2020-03-16" or "57"."""
    if isinstance(stamp, pd.Period) and stamp.freq.base.freqstr[0] not in "YQM":
        stamp = stamp.start_time
    if isinstance(stamp, pd.Timestamp):
        return str(stamp.tz_localize(None)).removesuffix(" 00:00:00")
    if isinstance(stamp, pd.Period) and stamp.year < 1000:
        return "0" * (4 - len(str(stamp.year))) + str(stamp)
    return str(stamp)


def checked_date(date: object) -> str:
    text = date_key(date) if isinstance(date, str | Integral | pd.Period | pd.Timestamp) else ""
    try:
        if POSITION.fullmatch(text) or (DATE.fullmatch(text) and pd.Period(text)):
            return text
    except ValueError:
        pass
    raise refusal("A date", "written like 1899, 1983Q1, 1983-02 or 2020-03-16, or a position", date)


def date_label(date: str) -> str:
    return date if POSITION.fullmatch(date) else label(pd.Period(date))


def position_of(date: str, index: pd.Index) -> int:
    """Of the period that holds the date, or else the next entry. Outside: < 0 or ≥ len(index)."""
    dated = isinstance(index, pd.PeriodIndex | pd.DatetimeIndex)
    if not (DATE if dated else POSITION).fullmatch(date) or (dated and date == "0000"):
        raise AnalysisError(
            f"“{date}” is not a {'date' if dated else 'position'}, which this series needs. "
            f"Write it like {date_key(index[-1])}."
        )
    if not dated:
        return int(date) - int(index[0])
    if isinstance(index, pd.DatetimeIndex):
        stamps, spacing = index.tz_localize(None), spacing_of(index) or Spacing()
        if not (spacing.months and stamps[0].day == 1):  # those stamps start their periods
            step = pd.DateOffset(months=spacing.months) if spacing.months else spacing.step
            stamp = pd.Period(date).start_time
            return -1 if stamp <= stamps[0] - step else int((stamps < stamp).sum())
        index = stamps.to_period(spacing.period_code)
    return (pd.Period(date, index.freq).ordinal - index[0].ordinal) // index.freq.n


def seasons_label(unit: str, members: tuple[int, ...], period: int | None) -> str:
    if unit == "position":
        return f"position {', '.join(map(str, members))} of {period}"
    return ", ".join(UNITS[unit][member - 1] for member in members)
