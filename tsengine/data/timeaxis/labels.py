"""Labels for dates and frequencies, as users read them."""

from datetime import time

import pandas as pd

from tsengine.data.timeaxis.spacing import spacing_of
from tsengine.wording import counted

SECONDS_IN = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
ADVERBS = {"day": "daily", "minute": "every minute", "second": "every second"}
CALENDAR_NAMES = {1: "monthly", 3: "quarterly", 6: "half-yearly", 12: "yearly"}


def frequency_name(index: pd.Index) -> str:
    """Name the frequency, such as "yearly", "trading days", "every 10 minutes" or "undated"."""
    spacing = spacing_of(index)
    if spacing is None:
        return "irregular" if isinstance(index, pd.DatetimeIndex) else "undated"
    if spacing.months in CALENDAR_NAMES:
        return CALENDAR_NAMES[spacing.months]
    if spacing.months % 12:
        return f"every {spacing.months} months"
    if spacing.months:
        return f"every {spacing.months // 12} years"
    seconds = pd.Timedelta(spacing.step).total_seconds()
    unit = next((unit for unit, size in SECONDS_IN.items() if seconds % size == 0), "second")
    count = seconds / SECONDS_IN[unit]
    name = ADVERBS.get(unit, f"{unit}ly") if count == 1 else f"every {count:g} {unit}s"
    if spacing.pauses:
        return "trading days" if name == "daily" else f"{name} in trading hours"
    return name


def label(stamp: object) -> str:
    """Format an index entry, such as "1997", "1997 Q1", "January 1989" or "3 May 1973 14:30"."""
    if isinstance(stamp, pd.Period):
        unit = stamp.freq.base.freqstr[0]
        if unit == "Y":
            return str(stamp.year)
        if unit == "Q" and stamp.month % 3:  # a fiscal quarter, whose number only its firm knows
            return f"{stamp.start_time:%b}–{stamp.end_time:%b %Y}"
        if unit == "Q":
            return f"{stamp.qyear} Q{stamp.quarter}"
        if unit == "M":
            return f"{stamp.start_time.month_name()} {stamp.year}"
        stamp = stamp.start_time
    if not isinstance(stamp, pd.Timestamp):
        return str(stamp)
    clock = f" {stamp.hour:02}:{stamp.minute:02}:{stamp.second:02}".removesuffix(":00")
    return f"{stamp.day} {stamp.month_name()} {stamp.year}{clock}".removesuffix(" 00:00")


def label_at(index: pd.Index, position: int) -> str:
    """Format the entry at a position. Within a day, midnight shows as 00:00 and not as a date."""
    stamp = index[position]
    has_clock = isinstance(index, pd.DatetimeIndex) and not index.is_normalized
    if has_clock and stamp.time() == time.min:
        return f"{label(stamp)} 00:00"
    return label(stamp)


def describe(y: pd.Series) -> str:
    """Describe a series, as in "monthly, January 1989 to February 2026, 446 values, 2 gaps"."""
    parts = [frequency_name(y.index)]
    if len(y) and parts != ["undated"]:
        parts.append(f"{label(y.index[0])} to {label(y.index[-1])}")
    parts.append(counted(y.count(), "value"))
    gaps = len(y) - y.count()
    if gaps:
        parts.append(counted(gaps, "gap"))
    return ", ".join(parts)
