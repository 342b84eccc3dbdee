"""The time axis of a series: its frequency, gaps, future dates and labels."""

from tsengine.data.timeaxis.frequencies import FREQUENCIES, coarsen, coarser_frequencies, with_dates
from tsengine.data.timeaxis.labels import describe, frequency_name, label, label_at
from tsengine.data.timeaxis.regular import AGGREGATES, future_index, regularise, seasonal_periods

__all__ = [
    "AGGREGATES",
    "FREQUENCIES",
    "coarsen",
    "coarser_frequencies",
    "describe",
    "frequency_name",
    "future_index",
    "label",
    "label_at",
    "regularise",
    "seasonal_periods",
    "with_dates",
]
