"""Forecast horizons in calendar terms, such as "12 weeks" or "to the end of 2028"."""

import pandas as pd

from tsengine.data.timeaxis.days import local_times
from tsengine.data.timeaxis.frequencies import coarser_frequencies, periods_of
from tsengine.data.timeaxis.labels import frequency_name, label
from tsengine.data.timeaxis.regular import future_index
from tsengine.wording import counted

MOST_STEPS = 1000  # that the app forecasts
MOST_YEARS = 15  # whose ends are offered
NOUNS = {
    "hourly": "hour",
    "daily": "day",
    "trading days": "trading day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
}
SPANS = {"day": (1, 2), "week": (1, 2, 4, 8, 12), "month": (6, 18), "year": (1, 2, 3, 5, 10, 20)}


def period_label(period: pd.Period, in_sentence: bool = False) -> str:
    """Name a period, such as "2028", "March 2028" or "Week of 6 March 2028"."""
    if not period.freqstr.startswith("W"):
        return label(period)
    opening = "the week" if in_sentence else "Week"
    return f"{opening} of {label(period)}"


class Horizons:
    """Converts calendar periods to steps ahead of a dated index, up to MOST_STEPS + 1."""

    def __init__(self, index: pd.Index) -> None:
        self._index = index
        self._future = future_index(index, MOST_STEPS + 1)

    def to_end_of(self, period: pd.Period) -> int:
        """Count the steps to the end of the period, which is 0 if it is over."""
        if isinstance(self._future, pd.PeriodIndex):
            return int((self._future.asfreq(period.freq, "start") <= period).sum())
        starts = local_times(self._future).to_numpy()
        return int(starts.searchsorted(period.end_time.to_datetime64(), "right"))

    def spans(self) -> dict[int, str]:
        """Return the usual lengths of time, such as "2 years", keyed by their number of steps."""
        first = local_times(self._future[:1])[0]
        nouns = ["month", "year"] if isinstance(self._future, pd.PeriodIndex) else list(SPANS)
        spans = {}
        for noun in nouns:
            for count in SPANS[noun]:
                after = first + pd.DateOffset(**{f"{noun}s": count})
                steps = self.to_end_of(after.to_period("s")) - 1  # the last is not over by then
                if 1 < steps < MOST_STEPS:
                    spans[steps] = counted(count, noun)
        return spans

    def ends(self) -> dict[pd.Period, int]:
        """Count the steps to the end of the current month and quarter, and of coming years."""
        following = self._future[:1]
        coarser = coarser_frequencies(self._index)
        periods = [periods_of(following, by)[0] for by in ("monthly", "quarterly") if by in coarser]
        year = periods_of(following, "yearly")[0]
        periods += [year + ahead for ahead in range(MOST_YEARS)]
        steps = {period: self.to_end_of(period) for period in periods}
        return {period: count for period, count in steps.items() if count <= MOST_STEPS}


def steps_in_words(index: pd.Index, steps: int) -> str:
    """Describe a number of steps in the series' own time unit, such as "24 months"."""
    return counted(steps, NOUNS.get(frequency_name(index), "step"))
