"""What every analysis first does to a series: check it, trim it, and settle its seasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from tsengine.data.timeaxis import label, regularise, seasonal_periods
from tsengine.errors import AnalysisError
from tsengine.wording import listing

Period = float | Sequence[float] | None
FEWEST_VALUES = 3
LARGEST_VALUE = 1e100  # sums of squares must stay finite
LONGEST_LAG_SEASON = 24


def checked(y: pd.Series) -> pd.Series:
    """Floats on a regular index, without missing values at either end."""
    if not isinstance(y, pd.Series):
        if isinstance(y, pd.DataFrame | np.ndarray) and y.shape[1:] == (1,):
            y = pd.DataFrame(y).iloc[:, 0]
        if np.ndim(y) != 1:
            raise AnalysisError("Pass one series: a pandas Series, or a list of numbers.")
        y = pd.Series(y)
    try:
        regular = regularise(y)
    except AnalysisError as error:
        if error.argument != "aggregate":
            raise
        raise AnalysisError(f"{error.cause} Resample the series to regular dates first.") from None
    if isinstance(y.index, pd.DatetimeIndex) and isinstance(regular.index, pd.PeriodIndex):
        unchanged = len(regular) == len(y) and y.index.is_monotonic_increasing
        regular = regular.set_axis(y.index) if unchanged else regular  # keep the caller's stamps
    size = np.abs(regular.to_numpy())
    if len(size) >= FEWEST_VALUES and size.max() < LARGEST_VALUE:
        return regular
    if (huge := size >= LARGEST_VALUE).any():
        raise AnalysisError(
            f"The series is infinite or beyond {LARGEST_VALUE:g} at {dates_of(regular, huge)}. "
            "Correct or remove those values."
        )
    if (count := regular.count()) < FEWEST_VALUES:
        raise AnalysisError(
            f"An analysis needs at least {FEWEST_VALUES} values, and this series has {count}. "
            "Choose a longer series or a wider date range."
        )
    return trimmed(regular)


def trimmed(y: pd.Series) -> pd.Series:
    """From the first known value to the last."""
    known = np.flatnonzero(y.notna())
    return y.iloc[known[0] : known[-1] + 1]


def dates_of(y: pd.Series | pd.DataFrame, where: np.ndarray) -> str:
    stamps = y.index[where]
    return listing([*map(label, stamps[:5]), *[""] * (len(stamps) - 5)])


def require_positive(y: pd.Series, method: str, zeros: bool = False) -> None:
    if (bad := (y < 0 if zeros else y <= 0).to_numpy()).any():
        raise AnalysisError(
            f"{method} needs positive values, but the series is {'' if zeros else 'zero or '}"
            f"negative at {dates_of(y, bad)}. Choose another, or a date range without them."
        )


def filled(values: np.ndarray, period: float = 1) -> np.ndarray:
    """Gaps bridged by straight lines, with any season laid over them, for methods that need all."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    steps = np.arange(len(values))
    straight = np.interp(steps, steps[~missing], values[~missing])
    if period == 1:
        return straight
    level = pd.Series(straight).rolling(round(period), center=True).mean()
    season = (values - level).groupby(steps % period // 1).transform("mean").fillna(0).to_numpy()
    guesses = filled(values - season) + season  # kept within the record, and so positive if that is
    return np.where(missing, guesses.clip(straight.min(), straight.max()), values)


def is_constant(values: np.ndarray, size: float | None = None) -> bool:
    """Equal but for the rounding of numbers as large as `size` (by default, their own)."""
    return bool(np.nanmax(values) - np.nanmin(values) <= 1e-13 * (size or np.nanmax(abs(values))))


@dataclass(frozen=True)
class Seasons:
    """The seasonal periods that a series is long enough to show, shortest first."""

    periods: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def shortest(self) -> float:
        """1 if there is no season."""
        return self.periods[0] if self.periods else 1

    @property
    def lag(self) -> int:
        """The period that seasonal lags and differences use, or 1."""
        first = self.shortest
        return int(first) if first <= LONGEST_LAG_SEASON and first == int(first) else 1

    @property
    def long(self) -> tuple[float, ...]:
        """The periods left to Fourier terms."""
        return self.periods[self.lag > 1 :]


def seasons_of(y: pd.Series, period: Period = None) -> Seasons:
    """`period` is one period or several; 1 means none, and None takes them from the index."""
    if period is None:
        wanted = list(seasonal_periods(y.index))
    else:
        given: list = list(period) if isinstance(period, list | tuple) else [period]
        if not all(isinstance(m, Real) and (m == 1 or 2 <= float(m) < np.inf) for m in given):
            raise AnalysisError(f"A period is 1 (no season), or 2 or more, and not {period!r}.")
        wanted = sorted({int(m) if m % 1 == 0 else m for m in given if m != 1})
    usable = tuple(m for m in wanted if len(y) > 2 * m)
    # A daily series need not be told that it is too short for a yearly cycle.
    dropped = [m for m in (wanted[:1] if period is None else wanted) if m not in usable]
    notes = tuple(
        f"The season of period {m:g} is left out: it needs at least {int(2 * m) + 1:,} points, "
        f"and the series has {len(y):,}."
        for m in dropped
    )
    return Seasons(usable, notes)
