"""Terms for public holidays, for the days around a feast, and for a user's own events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, refusal, set_frozen_fields, whole
from tsengine.data.holidays import (
    EASTER,
    checked_code,
    easter_days,
    is_weekend,
    moving_feasts,
    public_holidays,
    years_of,
)
from tsengine.data.timeaxis.days import day_number, days_covered
from tsengine.data.timeaxis.keys import DATE, date_key
from tsengine.errors import AnalysisError
from tsengine.models.regressors import Columns
from tsengine.wording import counted

NO_HOLIDAYS = "none"
RANGE = " to "
MOST_DATES = 1000
LONGEST_NAME = 60
SHORTEST_MONTH = 28
LONGEST_WINDOW = 45  # days, on either side of a feast


@dataclass(frozen=True)
class Holidays:
    """A regression term for the public holidays of a country or region.

    Each holiday is a column. Months and quarters get their working days and Easter instead.

    Parameters
    ----------
    calendar : str
        The code of a country ("US") or a region ("GB-ENG"), or "none" for no holidays.

    Examples
    --------
    >>> import tsengine as ts
    >>> import pandas as pd
    >>> months = pd.period_range("2024-01", periods=3, freq="M")
    >>> ts.Holidays("GB-ENG").columns(months)["working days"].tolist()
    [22.0, 21.0, 20.0]
    """

    calendar: str

    def __post_init__(self) -> None:
        is_none = self.calendar is False or self.calendar == NO_HOLIDAYS
        set_frozen_fields(self, calendar=NO_HOLIDAYS if is_none else checked_code(self.calendar))

    @property
    def code(self) -> str | None:
        return None if self.calendar == NO_HOLIDAYS else self.calendar

    @property
    def label(self) -> str:
        return f"Holidays of {self.code}" if self.code else "No holidays"

    def columns(self, index: pd.Index) -> Columns:
        if not self.code:
            return {}
        first, last = days_covered(index)
        days = np.arange(first[0], last[-1] + 1)
        found = public_holidays(self.calendar, years_of(days))
        if last[0] - first[0] + 1 < SHORTEST_MONTH:
            marks = {
                str(name): np.isin(days, found.days[found.names == name])
                for name in dict.fromkeys(found.names)
            }
            return {name: _counts(marked, first, last) for name, marked in marks.items()}
        is_working = ~is_weekend(self.calendar, days) & ~np.isin(days, found.days)
        columns = {"working days": _counts(is_working, first, last)}
        if last[0] - first[0] < 100:  # Easter never leaves its half of the year
            columns[EASTER] = BEFORE_EASTER.shares(first, last)
        return columns


@dataclass(frozen=True)
class Feast:
    """A regression term for the days around a holiday that moves against the calendar.

    Its column is 1 in a day or week that they fill. A month or quarter gets its share of them.

    Parameters
    ----------
    holiday : str
        "Easter", or a holiday of `calendar` that follows the moon.
    calendar : str, optional
        The code of the country or region. Easter needs none.
    before, after : int, default 0
        The number of days before the feast, and the number from its first day on.
    gradual : bool, default False
        Whether the effect builds up to the feast and fades after it, or else is level.

    Examples
    --------
    >>> import tsengine as ts
    >>> import pandas as pd
    >>> months = pd.period_range("2024-03", periods=2, freq="M")
    >>> ramadan = ts.Feast("Eid al-Fitr", "EG", before=30)
    >>> ramadan.columns(months)["The 30 days before Eid al-Fitr"].tolist()
    [0.7, 0.3]
    """

    holiday: str
    calendar: str | None = None
    before: int = 0
    after: int = 0
    gradual: bool = False

    def __post_init__(self) -> None:
        after = whole("The days after a feast", self.after, 0, LONGEST_WINDOW)
        before = whole("The days before a feast", self.before, 0 if after else 1, LONGEST_WINDOW)
        calendar = None if self.holiday == EASTER else checked_code(self.calendar)
        set_frozen_fields(self, calendar=calendar, before=before, after=after)

    @property
    def label(self) -> str:
        sides = {"before": self.before, "from": self.after}
        days = " and ".join(f"{counted(n, 'day')} {side}" for side, n in sides.items() if n)
        return f"The {days} {self.holiday}{', tapered' if self.gradual else ''}"

    @property
    def name(self) -> str:
        return self.label

    def weights(self, lags: np.ndarray) -> np.ndarray:
        """Return the share of the full effect at so many days after the feast's first."""
        taper = np.interp(lags, [-self.before - 1, -1, 0, self.after], [0, 1, 1, 0])
        return (taper if self.gradual else 1.0) * ((lags >= -self.before) & (lags < self.after))

    def shares(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Return how much of its effect falls in the days from each `first` to its `last`."""
        days = np.arange(first[0], last[-1] + 1)
        feasts = easter_days(days)
        if self.calendar:
            feasts = moving_feasts(self.calendar, years_of(days)).get(self.holiday, days[:0])
        lags = np.arange(-self.before, self.after)
        places = feasts[:, None] + lags - days[0]
        years, steps = np.nonzero((places >= 0) & (places < len(days)))
        daily = np.bincount(places[years, steps], self.weights(lags)[steps], len(days))
        is_short = last[0] - first[0] + 1 < SHORTEST_MONTH
        return _counts(daily, first, last) / (last - first + 1 if is_short else len(lags))

    def columns(self, index: pd.Index) -> Columns:
        first, last = days_covered(index)
        if self.calendar:
            one_of("The feast", self.holiday, moving_feasts(self.calendar, years_of(first)))
        return {self.label: self.shares(first, last)}


BEFORE_EASTER = Feast(EASTER, before=8)


@dataclass(frozen=True)
class Events:
    """A regression term for days of one kind, past and future, which share one effect.

    Its column is 1 in a period that it fills, or that holds the whole of its longest entry, and
    in proportion to the days covered elsewhere. So a single day is a dummy for its month.

    Parameters
    ----------
    name : str
        The name under which the effect is reported.
    dates : sequence
        Each entry is a day, a month, a (first, last) pair, or a range such as
        "2024-11-25 to 2024-12-02".

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Events("Sale", ["2024-02", "2024-11-29"]).dates
    ('2024-02-01 to 2024-02-29', '2024-11-29')
    """

    name: str
    dates: tuple[str, ...]

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and 0 < len(self.name.strip()) <= LONGEST_NAME):
            raise refusal("An event's name", f"text of 1 to {LONGEST_NAME} characters", self.name)
        is_many = isinstance(self.dates, Iterable) and not isinstance(self.dates, str)
        given = list(self.dates) if is_many else [self.dates]
        if not 0 < len(given) <= MOST_DATES:
            raise AnalysisError(f"“{self.name}” needs from 1 to {MOST_DATES:,} dates or ranges.")
        dates = tuple(sorted({_checked_range(each) for each in given}))
        set_frozen_fields(self, name=self.name.strip(), dates=dates)

    @property
    def label(self) -> str:
        return f"Event: {self.name}"

    @property
    def why_left_out(self) -> str:
        return f"“{self.name}” is left out, as the series has no values on its dates."

    def shares(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Return how much of the event falls in the days from each `first` to its `last`."""
        covered = np.zeros(last[-1] - first[0] + 1, bool)
        longest = 1
        for text in self.dates:
            start, _, end = text.partition(RANGE)
            ends = day_number(np.array([start, end or start], "M8[D]")) - first[0]
            covered[max(ends[0], 0) : max(ends[1] + 1, 0)] = True
            longest = max(longest, ends[1] - ends[0] + 1)
        return _counts(covered, first, last) / np.minimum(last - first + 1, longest)

    def columns(self, index: pd.Index) -> Columns:
        return {self.label: self.shares(*days_covered(index))}


def special_days(holidays: Any, events: Any) -> tuple[Holidays | Events, ...]:
    """Turn the `holidays` and `events` arguments of a public function into terms."""
    if not (events is None or isinstance(events, Mapping)):
        raise refusal("The events", 'dates by name, such as {"Sale": ["2024-11-29"]}', events)
    own = tuple(Events(name, dates) for name, dates in (events or {}).items())
    return own if holidays is None else (Holidays(holidays), *own)


def _counts(marked: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Count the marked days from each `first` to its `last`. `marked` starts at `first[0]`."""
    so_far = np.append(0.0, np.cumsum(marked))
    return so_far[last - first[0] + 1] - so_far[first - first[0]]


def _checked_range(given: object) -> str:
    ends: list = list(given) if isinstance(given, tuple | list) else [given]
    if isinstance(given, str):
        ends = given.split(RANGE)
    periods = [_period(end) for end in ends]
    if len(periods) not in (1, 2) or None in periods:
        wanted = "written like 2024-11-29, or 2024-11-25 to 2024-12-02 for a range"
        raise refusal("An event's date", wanted, given)
    first = day_number(periods[0].start_time.to_datetime64()).astype("M8[D]")
    last = day_number(periods[-1].end_time.to_datetime64()).astype("M8[D]")
    if last < first:
        raise AnalysisError(f"The range from {first} to {last} ends before it starts.")
    return str(first) if first == last else f"{first}{RANGE}{last}"


def _period(given: object) -> pd.Period:
    """Parse a day or a longer period, and return None if it is not a date."""
    if isinstance(given, date | np.datetime64) and not pd.isna(given):
        given = pd.Timestamp(given)
    text = date_key(given).strip()
    try:
        return pd.Period(text) if DATE.fullmatch(text) else None
    except ValueError:
        return None
