"""Judgmental adjustments: what someone knows of the future that the history does not show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.arguments import is_within, real, refusal, set_frozen_fields
from tsengine.blocks import Caveat
from tsengine.data.description import Aggregation
from tsengine.data.series import LARGEST_VALUE, checked
from tsengine.data.timeaxis import future_index
from tsengine.data.timeaxis.days import day_number, days_covered, local_times
from tsengine.data.timeaxis.keys import date_key, date_label, is_date
from tsengine.errors import AnalysisError
from tsengine.results.distributions import Adjusted, Bounded, Distribution
from tsengine.results.forecast import Forecast
from tsengine.results.totals import checked_aggregation, counted_values, require_history
from tsengine.wording import number, signed

LONGEST_REASON = 120
SHORTEST_MONTH = 28


@dataclass(frozen=True)
class Adjustment:
    """A change to a forecast over some dates, by a percentage or to a value.

    Parameters
    ----------
    first : str
        A day, month, quarter or year, such as "2025-05-01", "2025-06" or "2025Q3".
    last : str, optional
        The end of a range that begins with `first`.
    per_cent : float, optional
        The change, such as 10 or -25.
    value : float, optional
        In place of `per_cent`, what the whole range will come to, with any part that is past.
    reason : str, optional
        Why the change is made.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Adjustment("2025-06", value=9000, reason="Trade fair").label
    '9,000 in June 2025 (Trade fair)'
    """

    first: str
    last: str | None = None
    per_cent: float | None = None
    value: float | None = None
    reason: str = ""

    def __post_init__(self) -> None:
        set_frozen_fields(self, first=_checked_date(self.first))
        if self.last is not None:
            set_frozen_fields(self, last=_checked_date(self.last))
        if self.end < self.start:
            raise AnalysisError("The adjustment ends before it starts. Put the earlier date first.")
        if (self.per_cent is None) == (self.value is None):
            raise AnalysisError("Give an adjustment either a percentage or a value.")
        if self.value is None:
            set_frozen_fields(self, per_cent=real("The percentage", self.per_cent, -100, 100_000))
        elif not is_within(self.value, -LARGEST_VALUE, LARGEST_VALUE):
            raise refusal("The value", "a finite number", self.value)
        if not isinstance(self.reason, str) or len(self.reason) > LONGEST_REASON:
            raise refusal("The reason", f"text of up to {LONGEST_REASON} characters", self.reason)

    @property
    def start(self) -> pd.Timestamp:
        return pd.Period(self.first).start_time

    @property
    def end(self) -> pd.Timestamp:
        return pd.Period(self.last or self.first).end_time

    @property
    def label(self) -> str:
        if self.value is None:
            words = f"{signed(number(self.per_cent or 0, 10))}%"
        else:
            words = number(self.value, 10)
        if self.last:
            words += f" from {date_label(self.first)} to {date_label(self.last)}"
        else:
            is_day = self.first.count("-") == 2
            words += f" {'on' if is_day else 'in'} {date_label(self.first)}"
        return f"{words} ({self.reason})" if self.reason else words

    def shares(self, index: pd.Index) -> np.ndarray:
        """Return the share of each step's days that the adjustment covers.

        In a range of whole months, a week counts in full by its date, as it does in a total.
        """
        first, last = days_covered(index)
        lengths = last - first + 1
        is_in_months = self.start.is_month_start and self.end.is_month_end
        if lengths[0] == 1 or (lengths[0] < SHORTEST_MONTH and is_in_months):
            times = local_times(index)
            return 1.0 * ((times >= self.start) & (times <= self.end))
        start, end = day_number(np.array([self.start.date(), self.end.date()]))
        return (np.minimum(last, end) - np.maximum(first, start) + 1).clip(min=0) / lengths


def _checked_date(date: object) -> str:
    text = date_key(date).strip()
    if not is_date(text):
        raise refusal("A date", "written like 2025-05-14, 2025-06, 2025Q3 or 2025", date)
    return text


def adjusted(
    forecast: Forecast,
    y: pd.Series,
    adjustments: Sequence[Adjustment],
    how: Aggregation | None = None,
) -> Forecast:
    """Apply adjustments to a forecast, in order. Its means, bands and paths all follow.

    A value is met by the mean. An amount is scaled to it, and a series that can be negative is
    shifted. The forecast keeps its bounds.

    Parameters
    ----------
    forecast : Forecast
        The statistical forecast, in the series' own units.
    y : pandas.Series
        The history that it continues.
    adjustments : sequence of Adjustment
        Those that are past have no effect.
    how : {"sum", "mean", "last"}, optional
        What a value for several dates stands for, as in `totals`.

    Returns
    -------
    Forecast
        The adjusted forecast. Its `notes` name any adjustment that lies beyond its horizon.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> fan = ts.fit(y, "naive").forecast(2)
    >>> ts.adjusted(fan, y, [ts.Adjustment("1961-02", per_cent=25)]).mean.tolist()
    [432.0, 540.0]
    """
    y = checked(y)
    require_history(forecast, y)
    if not isinstance(adjustments, Sequence) or {*map(type, adjustments)} - {Adjustment}:
        raise refusal("The adjustments", "a list of ts.Adjustment", adjustments)
    index = y.index.append(future_index(y.index, len(forecast.index) + 1))  # and one step more
    fan = forecast.distribution
    bounds = fan if isinstance(fan, Bounded) else Bounded(fan)
    notes = []
    for each in adjustments:
        shares = each.shares(index)
        ahead = shares[len(y) : -1]
        is_unfinished = shares[-1] > 0 or each.start > local_times(index)[-1]
        if is_unfinished and (each.value is not None or not ahead.any()):
            notes.append(Caveat(f"“{each.label}” is not applied, as the forecast ends too soon."))
        elif ahead.any() and each.per_cent is not None:
            fan = Adjusted(fan, scale=1 + ahead * each.per_cent / 100)
        elif ahead.any() and each.value is not None:
            way = "sum" if shares.sum() == shares.max() == 1 else checked_aggregation(y, how)
            fan = _moved_to(each.value, fan, y, shares[:-1], way, is_amount=bounds.lower >= 0)
    fan = replace(bounds, inner=fan)
    if fan.is_cut:
        notes.append(Caveat("The adjusted forecast was limited to the bounds of the series."))
    return replace(forecast, distribution=fan, notes=(*forecast.notes, *notes))


def _moved_to(
    value: float,
    fan: Distribution,
    y: pd.Series,
    shares: np.ndarray,
    how: Aggregation,
    is_amount: bool,
) -> Adjusted:
    """Move a fan so that the covered values, past and future, are expected to come to `value`."""
    values = np.append(counted_values(y), fan.mean)
    weights = np.where(np.isnan(values), 0, shares)
    if how == "last":
        weights[: np.flatnonzero(weights)[-1]] = 0
    if how != "sum":
        weights /= weights.sum()
    gap = value - weights @ np.nan_to_num(values)
    expected = weights[len(y) :] @ fan.mean
    ahead = shares[len(y) :]
    if is_amount and expected > 0:
        return Adjusted(fan, scale=1 + ahead * max(gap / expected, -1), shows_mean=ahead > 0)
    return Adjusted(fan, shift=ahead * gap / weights[len(y) :].sum(), shows_mean=ahead > 0)
