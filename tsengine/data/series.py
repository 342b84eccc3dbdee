"""Preparing a series for analysis: validation, trimming, interpolation and seasonal periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from tsengine.blocks import MORE_HISTORY, Caveat
from tsengine.data.timeaxis import frequency_name, label, regularise, seasonal_periods
from tsengine.data.timeaxis.regular import with_holiday_gaps
from tsengine.errors import AnalysisError
from tsengine.wording import listing

Period = float | Sequence[float] | None
FEWEST_VALUES = 3
LARGEST_VALUE = 1e100  # sums of squares must stay finite
LONGEST_LAG_SEASON = 24
FEWEST_FULL_CYCLES = 6  # needed to estimate the usual value of each season
NORMAL_90TH_PERCENTILE = 1.28
# The shortest natural season of each frequency.
CYCLES = {
    "hourly": "daily",
    "daily": "weekly",
    "trading days": "weekly",
    "weekly": "yearly",
    "monthly": "yearly",
    "quarterly": "yearly",
}


def checked(y: pd.Series) -> pd.Series:
    """Validate a series and put it on a regular index, as every analysis does first.

    Parameters
    ----------
    y : Series or array_like
        At least three numbers. Any dates must be evenly spaced, apart from gaps.

    Returns
    -------
    Series
        Floats, oldest first, with NaN for each missing period and none at either end.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.checked([None, 3, None, 5, 6]).tolist()
    [3.0, nan, 5.0, 6.0]
    """
    y = _as_series(y)
    try:
        regular = with_holiday_gaps(regularise(y))
    except AnalysisError as error:
        if error.argument != "aggregate":
            raise
        raise AnalysisError(f"{error.cause} Resample the series to regular dates first.") from None
    stamped = isinstance(y.index, pd.DatetimeIndex) and isinstance(regular.index, pd.PeriodIndex)
    if stamped and len(regular) == len(y) and y.index.is_monotonic_increasing:
        regular = regular.set_axis(y.index)  # keep the caller's timestamps
    size = np.abs(regular.to_numpy())
    if len(size) >= FEWEST_VALUES and size.max() < LARGEST_VALUE:
        return regular
    huge = size >= LARGEST_VALUE
    if huge.any():
        raise AnalysisError(
            f"The series is infinite or beyond {LARGEST_VALUE:g} at {dates_of(regular, huge)}. "
            "Correct or remove those values."
        )
    count = regular.count()
    if count < FEWEST_VALUES:
        raise AnalysisError(
            f"An analysis needs at least {FEWEST_VALUES} values, and this series has {count}. "
            "Choose a longer series or a wider date range."
        )
    return trimmed(regular)


def _as_series(y: pd.Series | pd.DataFrame | np.ndarray | Sequence[float]) -> pd.Series:
    if isinstance(y, pd.Series):
        return y
    if isinstance(y, pd.DataFrame | np.ndarray) and y.shape[1:] == (1,):
        return pd.DataFrame(y).iloc[:, 0]
    if np.ndim(y) != 1:
        raise AnalysisError("Pass one series: a pandas Series, or a list of numbers.")
    return pd.Series(y)


def trimmed(y: pd.Series) -> pd.Series:
    """Drop the missing values at both ends."""
    known = np.flatnonzero(y.notna())
    return y.iloc[known[0] : known[-1] + 1]


def dates_of(y: pd.Series | pd.DataFrame, where: np.ndarray) -> str:
    """List the first few dates at which `where` is true, and say how many more there are."""
    stamps = y.index[where]
    words = [label(stamp) for stamp in stamps[:5]]
    if len(stamps) > 5:
        words[4] = f"{len(stamps) - 4:,} more"
    return listing(words)


def require_positive(y: pd.Series, method: str, zeros: bool = False) -> None:
    """Raise an error unless all values are positive. With `zeros`, zero is allowed too."""
    bad = y < 0 if zeros else y <= 0
    if bad.any():
        fault = "negative" if zeros else "zero or negative"
        raise AnalysisError(
            f"{method} needs positive values, but the series is {fault} at "
            f"{dates_of(y, bad.to_numpy())}. Choose another method, or other dates."
        )


def filled(values: np.ndarray, period: float = 1) -> np.ndarray:
    """Fill gaps by linear interpolation, allowing for the season if `period` is above 1."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    gaps = np.flatnonzero(missing)
    interpolated = np.array(values, float)
    interpolated[gaps] = np.interp(gaps, np.flatnonzero(~missing), values[~missing])
    if period == 1:
        return interpolated
    # The seasonal component is each season's mean deviation from a moving average.
    offsets = values - pd.Series(interpolated).rolling(round(period), center=True).mean().to_numpy()
    places = (np.arange(len(values)) % period).astype(int)
    counts = np.bincount(places, ~np.isnan(offsets))
    sums = np.bincount(places, np.nan_to_num(offsets, copy=False))
    season = (sums / np.maximum(counts, 1))[places]
    estimates = filled(values - season)[gaps] + season[gaps]
    # Clipping keeps a positive series positive.
    interpolated[gaps] = estimates.clip(interpolated.min(), interpolated.max())
    return interpolated


def is_constant(values: np.ndarray, size: float | None = None) -> bool:
    """Tell whether the values are equal up to rounding at `size`, by default their own size."""
    spread = np.nanmax(values) - np.nanmin(values)
    return bool(spread <= 1e-13 * (size or np.nanmax(abs(values))))


def robust_sd(deviations: np.ndarray) -> float:
    """Estimate a standard deviation from the 80th percentile of the absolute deviations."""
    return float(np.quantile(np.abs(deviations), 0.8)) / NORMAL_90TH_PERCENTILE


@dataclass(frozen=True)
class Seasons:
    """The seasonal periods that a series is long enough to show, shortest first."""

    periods: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def shortest(self) -> float:
        """The shortest period, or 1 if there is no season."""
        return self.periods[0] if self.periods else 1

    @property
    def lag(self) -> int:
        """The period that seasonal lags and differences use, or 1."""
        first = self.shortest
        return int(first) if first <= LONGEST_LAG_SEASON and first == int(first) else 1

    @property
    def long(self) -> tuple[float, ...]:
        """The periods that are modelled with Fourier terms instead of seasonal lags."""
        return self.periods[1:] if self.lag > 1 else self.periods

    def full_cycle(self, length: int) -> float:
        """Return the longest multiple of the shortest period that `length` values cover often.

        For hourly data with enough history, that is the week.
        """
        cycles = [
            period
            for period in self.periods
            if period % self.shortest == 0 and length >= FEWEST_FULL_CYCLES * period
        ]
        return max(cycles, default=self.shortest)


def seasons_of(y: pd.Series, period: Period = None) -> Seasons:
    """Find the seasonal periods that the series is long enough to estimate.

    `period` is one period or several. 1 means no season, and None takes them from the index.
    """
    wanted = seasonal_periods(y.index) if period is None else _given_periods(period)
    usable = tuple(m for m in wanted if len(y) > 2 * m)
    # A daily series need not be told that it is too short for a yearly cycle.
    expected = wanted[:1] if period is None else wanted
    notes = []
    for dropped in (m for m in expected if m not in usable):
        cycle = CYCLES.get(frequency_name(y.index)) if period is None else None
        season = f"{cycle} seasonal pattern" if cycle else f"seasonal pattern of period {dropped:g}"
        words = (
            f"No {season} can be estimated from so little data. That needs at least "
            f"{int(2 * dropped) + 1:,} points, and the series has {len(y):,}."
        )
        notes.append(Caveat(words, MORE_HISTORY))
    return Seasons(usable, tuple(notes))


def _given_periods(period: float | Sequence[float]) -> tuple[float, ...]:
    """Validate and sort the user's periods, and drop any 1, which means no season."""
    given: list = list(period) if isinstance(period, list | tuple) else [period]
    if not all(isinstance(m, Real) and (m == 1 or 2 <= float(m) < np.inf) for m in given):
        raise AnalysisError(f"A seasonal period must be 2 or more, or 1 for none, not {period!r}.")
    return tuple(sorted({int(m) if m % 1 == 0 else m for m in given if m != 1}))
