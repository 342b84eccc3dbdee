"""Giving dates to a series, and aggregating it to a coarser frequency."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from tsengine.data.timeaxis.days import local_times
from tsengine.data.timeaxis.regular import AGGREGATES, future_index, regularise
from tsengine.data.timeaxis.spacing import DAY, HOUR, MONTHS_IN, WEEK, spacing_of
from tsengine.errors import AnalysisError

CODES = {
    "yearly": "Y",
    "quarterly": "Q",
    "monthly": "M",
    "weekly": "W",
    "daily": "D",
    "trading days": "B",
    "hourly": "h",
}
FREQUENCIES = tuple(CODES)
# The nominal length of a period at each frequency, finest first.
LENGTHS = {
    "hourly": HOUR,
    "daily": DAY,
    "weekly": WEEK,
    "monthly": 30 * DAY,
    "quarterly": 90 * DAY,
    "yearly": 360 * DAY,
}


def with_dates(y: pd.Series, start: str, frequency: str) -> pd.Series:
    """Give a series consecutive dates from a start.

    Parameters
    ----------
    y : Series
        The values in order of time. Its index is replaced.
    start : str
        The first date, such as "1946", "1946-01", "1946Q1" or "1973-05-01".
    frequency : str
        "yearly", "quarterly", "monthly", "weekly", "daily", "trading days" or "hourly".

    Returns
    -------
    Series
        The values as floats, on a PeriodIndex from months up and a DatetimeIndex otherwise.

    Examples
    --------
    >>> import tsengine as ts
    >>> import pandas as pd
    >>> print(ts.with_dates(pd.Series([5, 7, 6]), "1946Q3", "quarterly").index[-1])
    1947Q1
    """
    require_choice("frequency", frequency, FREQUENCIES)
    code = CODES[frequency]
    try:
        first = pd.Period(start.strip().replace(" Q", "Q")).start_time
        if code in MONTHS_IN:
            index = pd.period_range(first, periods=len(y), freq=code)
        else:
            index = pd.date_range(first, periods=len(y), freq="7D" if code == "W" else code)
    except (ValueError, AttributeError, OverflowError) as error:
        raise AnalysisError(
            f"{start!r} is not a valid start. Write it like 1946, 1946-01, 1946Q1 or 1973-05-01.",
            argument="start",
        ) from error
    if len(index) and index[-1].year > 9999:
        raise AnalysisError(
            f"{len(y):,} {frequency} values would run past the year 9999. "
            "Choose a higher frequency."
        )
    return y.astype(float).set_axis(index)


def coarser_frequencies(index: pd.Index) -> list[str]:
    """List the frequencies that `coarsen` can aggregate this index to, finest first."""
    spacing = spacing_of(index)
    if spacing is None:
        return []
    step = 30 * DAY * spacing.months if spacing.months else spacing.step
    return [name for name, length in LENGTHS.items() if length >= 2 * step]


def coarsen(y: pd.Series, frequency: str, how: str) -> pd.Series:
    """Aggregate a series to a coarser frequency.

    An incomplete first or last period is left out, since it would pass for a whole one. With
    "last", the first period is kept, because its last value is known. A sum over a gap is a gap.

    Parameters
    ----------
    y : Series
        A series with dates.
    frequency : str
        "hourly", "daily", "weekly", "monthly", "quarterly" or "yearly".
    how : str
        "sum", "mean" or "last".

    Returns
    -------
    Series
        One value for each period.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> ts.coarsen(y, "yearly", "sum").head(2).tolist()
    [1520.0, 1676.0]
    """
    y = regularise(y)
    require_choice("frequency", frequency, coarser_frequencies(y.index))
    require_choice("how", how, AGGREGATES)
    starts = period_starts(y.index, frequency)
    groups = y.groupby(starts)
    coarse = groups.sum(skipna=False) if how == "sum" else groups.agg(how)
    if how != "last" and starts_mid_period(y.index, frequency):
        coarse = coarse.iloc[1:]
    goes_on = period_starts(future_index(y.index, 1), frequency)[0] == starts[-1]
    if goes_on:
        coarse = coarse.iloc[:-1]
    if coarse.isna().all():
        raise AnalysisError(f"No {frequency} period is complete. Choose a higher frequency.")
    if CODES[frequency] in MONTHS_IN:
        coarse = coarse.to_period(CODES[frequency])
    return regularise(coarse)


def periods_of(index: pd.Index, frequency: str) -> pd.PeriodIndex:
    """Return the period that contains each entry. Weeks begin on Monday."""
    return local_times(index).to_period(CODES[frequency])


def period_starts(index: pd.Index, frequency: str) -> pd.DatetimeIndex:
    return periods_of(index, frequency).to_timestamp()


def require_choice(argument: str, value: object, options: Collection[str]) -> None:
    if value not in options:
        remedy = f"Pass one of: {', '.join(options)}." if options else "No choice applies here."
        raise AnalysisError(f"{argument} cannot be {value!r}. {remedy}", argument, list(options))


def starts_mid_period(index: pd.Index, frequency: str) -> bool:
    """Tell whether the series starts partway through its first period at this frequency."""
    start = period_starts(index[:1], frequency)[0]
    spacing = spacing_of(index)
    if spacing is None or spacing.months:
        month = periods_of(index[:1], "monthly")[0]
        return (month - (spacing.months if spacing else 1)).start_time >= start
    first = index[0].tz_localize(None)
    room = (first - start) // spacing.step
    earlier = pd.DatetimeIndex(first.to_datetime64() - np.arange(1, room + 1) * spacing.step)
    if spacing.pauses:  # every market is shut on New Year's Day
        earlier = earlier[earlier.day_of_year > 1]
    return bool(spacing.is_open(earlier).any())
