"""Sums, differences, ratios and indices of series. A gap in any part is a gap in the result."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from tsengine.data.series import FEWEST_VALUES, checked, trimmed
from tsengine.data.timeaxis import coarsen, coarser_frequencies, describe, frequency_name
from tsengine.data.timeaxis.days import local_times
from tsengine.data.timeaxis.frequencies import CODES
from tsengine.data.timeaxis.keys import checked_date, position_of
from tsengine.data.timeaxis.regular import regularise
from tsengine.errors import AnalysisError
from tsengine.models.regressors import matched, on_index


def sum_of(parts: Iterable[pd.Series], zero_outside: bool = False) -> pd.Series:
    """Add up series of one frequency, date by date.

    Parameters
    ----------
    parts : iterable of Series
        The series. A gap in any of them is a gap in the sum.
    zero_outside : bool, default False
        Count a part as zero before its first value and after its last, like a store not yet open.

    Returns
    -------
    Series
        The sum.

    Examples
    --------
    >>> import tsengine as ts
    >>> macro = ts.example("macro")
    >>> round(ts.sum_of([macro["realcons"], macro["realinv"]]).iloc[0])
    1994
    """
    every = [_regular(part) for part in parts]
    if not every:
        raise AnalysisError("A sum needs at least one series.")
    index = _span(every) if zero_outside else every[0].index
    total = np.zeros(len(index))
    for part in every:
        values = _on_periods(part, index)
        if zero_outside:
            known = np.flatnonzero(~np.isnan(values))
            values = values.copy()
            values[: known[0]] = 0
            values[known[-1] + 1 :] = 0
        total += values
    return _checked_result(total, index, every)


def difference_of(y: pd.Series, x: pd.Series) -> pd.Series:
    """Subtract one series from another, date by date.

    Parameters
    ----------
    y, x : Series
        Two series of one frequency.

    Returns
    -------
    Series
        `y` minus `x`, on the dates that they share.

    Examples
    --------
    >>> import tsengine as ts
    >>> macro = ts.example("macro")
    >>> round(ts.difference_of(macro["realgdp"], macro["realcons"]).iloc[0])
    1003
    """
    y = _regular(y)
    x = _regular(x)
    return _checked_result(y.to_numpy() - _on_periods(x, y.index), y.index, [y, x])


def ratio_of(y: pd.Series, x: pd.Series, scale: float = 1) -> pd.Series:
    """Divide one series by another, date by date.

    Parameters
    ----------
    y, x : Series
        The numerator and denominator. A finer `x` is averaged over each period of `y`. A coarser
        one, such as a yearly population under monthly sales, is held constant within its periods.
    scale : float, default 1
        A multiplier, such as 100 for a percentage.

    Returns
    -------
    Series
        The ratio, at the frequency of `y`. Division by zero leaves a gap.

    Examples
    --------
    >>> import tsengine as ts
    >>> macro = ts.example("macro")
    >>> round(ts.ratio_of(macro["realcons"], macro["realgdp"], scale=100).iloc[0])
    63
    """
    y = _regular(y)
    x = _regular(x)
    if frequency_name(y.index) in coarser_frequencies(x.index):
        x = coarsen(x, frequency_name(y.index), "mean")
    if frequency_name(x.index) in coarser_frequencies(y.index):
        divisors = _upsampled(x, y.index)
    else:
        divisors = _on_periods(x, y.index)
    divisors = np.where(divisors == 0, np.nan, divisors)
    return _checked_result(scale * y.to_numpy() / divisors, y.index, [y, x])


def index_of(y: pd.Series, base: str | int | None = None) -> pd.Series:
    """Rescale a series so that it is 100 at a base date.

    Parameters
    ----------
    y : Series
        The series, which must be positive at the base.
    base : str or int, optional
        The base date, by default the first. For a finer series, a year stands for its mean.

    Returns
    -------
    Series
        The index.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.index_of(ts.example("airline")["passengers"]).iloc[:2].round(1).tolist()
    [100.0, 105.4]
    """
    y = _regular(y)
    reference = y.iloc[0] if base is None else _value_at(y, checked_date(base))
    if not reference > 0:
        when = "its first date" if base is None else base
        found = "no complete value" if math.isnan(reference) else "zero or less"
        raise AnalysisError(
            f"An index needs a positive base, and “{y.name}” has {found} at {when}. "
            "Choose another base date."
        )
    return checked(100 * y / reference).rename(None)


def _regular(y: pd.Series) -> pd.Series:
    """Put a series on a regular calendar. Unlike `checked`, accept one with only a value or two."""
    if not y.count():
        raise AnalysisError(f"“{y.name}” has no values. Leave it out.")
    return trimmed(regularise(y))


def _value_at(y: pd.Series, date: str) -> float:
    if date.isdecimal() and "yearly" in coarser_frequencies(y.index):
        y = coarsen(y, "yearly", "mean")
    position = position_of(date, y.index)
    return y.iloc[position] if 0 <= position < len(y) else math.nan


def _on_periods(x: pd.Series, index: pd.Index) -> np.ndarray:
    return matched(x, index, str(x.name))[1]


def _upsampled(coarse: pd.Series, index: pd.Index) -> np.ndarray:
    """Give each date of `index` the value of the longer period that it starts in."""
    if isinstance(coarse.index, pd.PeriodIndex):
        code = coarse.index.freq
    else:
        code = CODES[frequency_name(coarse.index)]
    return on_index(coarse.to_frame(), local_times(index).to_period(code)).to_numpy()[:, 0]


def _span(parts: list[pd.Series]) -> pd.Index:
    """Return the regular index from the earliest start to the latest end."""
    index = parts[0].index
    for part in parts[1:]:
        if part.index.dtype != index.dtype:
            raise AnalysisError(
                f"“{part.name}” and “{parts[0].name}” have different kinds of dates, so neither "
                "can count as zero outside its dates. Add them up over the dates that they share."
            )
        index = index.union(part.index)
    return regularise(pd.Series(0.0, index)).index


def _checked_result(values: np.ndarray, index: pd.Index, parts: list[pd.Series]) -> pd.Series:
    result = pd.Series(values, index)
    if result.count() < FEWEST_VALUES:
        first = min(parts, key=pd.Series.count)
        other = next((part for part in parts if part is not first), first)
        raise AnalysisError(
            f"These series have values for fewer than {FEWEST_VALUES} of the same dates: "
            f"“{first.name}” is {describe(first)}, and “{other.name}” is {describe(other)}. "
            "Choose series that overlap for longer."
        )
    return checked(result)
