"""Decomposition into trend, seasonality and remainder, or into trend and cycle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import real, whole
from tsengine.data.series import (
    Period,
    Seasons,
    checked,
    filled,
    is_constant,
    require_positive,
    seasons_of,
)
from tsengine.data.timeaxis import frequency_name
from tsengine.errors import AnalysisError
from tsengine.explore.cycles import season_test
from tsengine.explore.stl import mstl
from tsengine.wording import number

SEASONAL_METHODS = {
    "stl": "STL",
    "additive": "Classical additive",
    "multiplicative": "Classical multiplicative",
    "mstl": "MSTL",
}
TREND_METHODS = {
    "loess": "LOESS",
    "moving": "Moving average",
    "linear": "Linear trend",
    "polynomial": "Polynomial",
    "hp": "Hodrick–Prescott",
}
METHODS = SEASONAL_METHODS | TREND_METHODS
HP_SMOOTHING = {"yearly": 100.0, "monthly": 14_400.0}  # else 1,600, the quarterly standard
STRONG = 0.64
MODERATE = 0.4
USUAL_WINDOW = 5  # of a moving average, where there is no season


@dataclass(frozen=True, eq=False)
class Decomposition:
    y: pd.Series
    method: str
    trend: pd.Series
    seasons: dict[float, pd.Series]  # by period
    remainder: pd.Series  # the cycle, where there is no season
    notes: tuple[str, ...]

    @property
    def multiplicative(self) -> bool:
        return self.method == "multiplicative"

    @property
    def adjusted(self) -> pd.Series:
        season = sum(self.seasons.values())
        return self.y / season if self.multiplicative else self.y - season

    def strength_of(self, part: pd.Series) -> float:
        parts = (self._additive(each).to_numpy() for each in (part, self.remainder, self.y))
        return strength(*parts)

    def _additive(self, part: pd.Series) -> pd.Series:
        """Return the component on the scale where the components add up."""
        return np.log(part) if self.multiplicative else part

    @property
    def finding(self) -> str:
        if is_constant(self.y.to_numpy()):
            return (
                "Every value is the same, so there is no trend, seasonality or cycle to separate."
            )
        if self.remainder.count() < 3:
            return "The window is so long that too few values of the trend remain to describe it."
        sentences = [self._trend_in_words(), *map(self._season_in_words, self.seasons)]
        if not self.remainder.any() and not self.seasons:
            sentences.append("The trend passes through every value.")
        elif not self.seasons:
            sentences.append(
                f"The cycle has a standard deviation of {number(self.remainder.std(), 3)}."
            )
        return " ".join(sentences)

    def _trend_in_words(self) -> str:
        trend = self.trend.dropna()
        first, last = trend.iloc[[0, -1]]
        if is_constant(trend.to_numpy(), self.y.abs().max()):
            return f"The trend is flat, at {number(first)}."
        path = f"goes from {number(first)} to {number(last)}"
        half_range = (trend.max() - trend.min()) / 2
        if trend.max() - max(first, last) > half_range:
            path += f", with a peak of {number(trend.max())}"
        elif min(first, last) - trend.min() > half_range:
            path += f", with a trough of {number(trend.min())}"
        # Seasonally adjusting noise makes it autocorrelated, so more evidence is needed then.
        could_be_noise = _von_neumann_score(self.adjusted) < (3 if self.seasons else 1.645)
        size = _in_words(self.strength_of(self.trend), could_be_noise)
        return f"The trend is {size} and {path}."

    def _season_in_words(self, period: float) -> str:
        season = self.seasons[period]
        detrended = self._additive(season) + self._additive(self.remainder)
        could_be_noise = season_test(detrended, period)[1] > 0.001
        size = _in_words(self.strength_of(season), could_be_noise)
        return f"The seasonal pattern of period {period:g} is {size}."


def _von_neumann_score(y: pd.Series) -> float:
    """Standardise the ratio of von Neumann (1941). A high score means positive autocorrelation."""
    values = y.dropna().to_numpy()
    if is_constant(values):
        return 0.0
    n = len(values)
    ratio = (np.diff(values) ** 2).sum() / ((values - values.mean()) ** 2).sum()
    return float((2 - ratio) / np.sqrt(4 * (n - 2) / (n**2 - 1)))


def _in_words(strength: float, could_be_noise: bool) -> str:
    """Describe a strength. Even a high one is uncertain if smoothing noise could have given it."""
    figure = f"{strength:.2f} out of 1"
    if strength <= MODERATE:
        return f"weak ({figure})"
    if could_be_noise:
        return f"uncertain ({figure}, which noise alone could give)"
    if strength <= STRONG:
        return f"moderate ({figure})"
    return f"strong ({figure})"


def strength(part: np.ndarray, remainder: np.ndarray, whole: np.ndarray) -> float:
    """Compute the strength of a trend or season, 1 − Var(remainder) / Var(part + remainder).

    See Hyndman and Athanasopoulos, Forecasting: Principles and Practice (3rd ed.).
    """
    both = part + remainder
    seen = ~np.isnan(both)
    variance = both[seen].var()
    if variance <= (1e-12 * np.abs(whole[seen]).max()) ** 2:
        return 0.0
    return max(0.0, 1 - remainder[seen].var() / variance)


def methods_for(seasons: Seasons) -> list[str]:
    """List the decomposition methods that apply, with the recommended one first."""
    if not seasons.periods:
        return list(TREND_METHODS)
    single = [method for method in METHODS if method != "mstl"]
    return ["mstl", *single] if len(seasons.periods) > 1 else single


def hp_smoothing(index: pd.Index) -> float:
    return HP_SMOOTHING.get(frequency_name(index), 1600.0)


def usual_window(y: pd.Series, seasons: Seasons) -> int:
    """Return the moving average's default window: one seasonal period, to remove seasonality."""
    if seasons.periods:
        return round(seasons.shortest)
    return min(USUAL_WINDOW, len(y) - 1)


def decompose(
    y: pd.Series,
    period: Period | Seasons = None,
    method: str | None = None,
    degree: int = 2,
    span: float = 0.4,
    smoothing: float | None = None,
    window: int | None = None,
    season_window: int | None = None,
    trend_window: int | None = None,
    robust: bool = False,
) -> Decomposition:
    """Split a series into trend, seasonal components and remainder.

    Parameters
    ----------
    y : Series
        The series. Gaps are interpolated for this step only.
    period : float or sequence of float, optional
        The seasonal periods, which by default come from the dates.
    method : str, optional
        "stl", "mstl", "additive" or "multiplicative", or for a trend alone "loess", "moving",
        "linear", "polynomial" or "hp". The default is STL, MSTL if there are several periods,
        and LOESS if there is none.
    degree, span, smoothing, window : optional
        The polynomial's degree, LOESS's span, Hodrick–Prescott's λ and the moving average's window.
    season_window, trend_window, robust : optional
        STL's two windows, and whether it gives outliers less weight.

    Returns
    -------
    Decomposition
        It has the `trend`, the `seasons` by period, the `remainder` and the `adjusted` series.

    Examples
    --------
    >>> import tsengine as ts
    >>> parts = ts.decompose(ts.example("airline")["passengers"], method="multiplicative")
    >>> parts.seasons[12].iloc[:3].round(2).tolist()
    [0.91, 0.88, 1.01]
    """
    y = checked(y)
    seasons = period if isinstance(period, Seasons) else seasons_of(y, period)
    method = method or methods_for(seasons)[0]
    if method not in methods_for(seasons):
        raise AnalysisError(
            f"The method {method!r} does not apply: choose from {methods_for(seasons)}."
        )
    values = filled(y.to_numpy(), seasons.full_cycle(len(y)))
    notes = list(seasons.notes)
    if y.hasnans:
        notes.append(f"Missing values ({y.isna().sum():,}) were interpolated for this step only.")

    periods = seasons.periods if method == "mstl" else seasons.periods[:1]
    if method in TREND_METHODS:
        periods = ()
        parts = np.empty((0, len(y)))
        if method == "moving":
            trend = _moving_average(values, usual_window(y, seasons) if window is None else window)
            notes.append("A centred moving average has no values for half a window at each end.")
        elif method == "hp":
            trend = _hodrick_prescott(values, smoothing or hp_smoothing(y.index))
        elif method == "loess":
            trend = _loess(values, span)
        else:
            trend = _polynomial(values, 1 if method == "linear" else degree)
    elif method in ("stl", "mstl"):
        trend, parts = mstl(values, periods, season_window, trend_window, robust)
    else:
        trend, parts = _classical(y, values, method, round(periods[0]))
    notes += [f"The period {m:g} is rounded to {round(m)} here." for m in periods if m % 1]

    if is_constant(values):
        trend = values
        parts = np.full_like(parts, 1.0 if method == "multiplicative" else 0.0)
    if method == "multiplicative":
        remainder = y / trend / parts[0]
    else:
        remainder = y - trend - parts.sum(axis=0)
        if remainder.abs().max() < 1e-12 * np.abs(values).max():
            remainder = remainder.mask(remainder.notna(), 0.0)  # drop rounding error
    by_period = {m: pd.Series(part, y.index) for m, part in zip(periods, parts, strict=True)}
    return Decomposition(y, method, pd.Series(trend, y.index), by_period, remainder, tuple(notes))


def _classical(
    y: pd.Series, values: np.ndarray, method: str, period: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the trend and season of the classical decomposition by moving averages."""
    from statsmodels.tsa.seasonal import seasonal_decompose

    if method == "multiplicative":
        require_positive(y, "A multiplicative decomposition")
    result = seasonal_decompose(values, method, period=period)
    return result.trend, np.array([result.seasonal])


def _moving_average(values: np.ndarray, window: int) -> np.ndarray:
    """Compute the centred moving average, which is a 2×m average for an even window m."""
    window = whole("The window of the moving average", window, 2, len(values) - 1)
    means = pd.Series(values).rolling(window).mean()
    if window % 2 == 0:
        means = means.rolling(2).mean()
    return means.shift(-(window // 2)).to_numpy()


def _hodrick_prescott(values: np.ndarray, smoothing: float) -> np.ndarray:
    """Compute the trend by the filter of Hodrick and Prescott (1997).

    With D for second differences, the cycle is λDᵀ(I + λDDᵀ)⁻¹Dy, and that matrix is banded.
    statsmodels' `hpfilter` uses a general sparse solver, and needs ten times the memory.
    """
    from scipy.linalg import solveh_banded

    weight = real("λ", smoothing, 0, 1e12)
    bands = np.outer([weight, -4 * weight, 1 + 6 * weight], np.ones(len(values) - 2))
    solved = solveh_banded(bands, np.diff(values, 2))
    return values - weight * np.diff(np.pad(solved, 2), 2)


def _loess(values: np.ndarray, span: float) -> np.ndarray:
    """Compute the trend by the locally weighted regression of Cleveland (1979)."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    share = min(1.0, max(span, 5 / len(values)))
    steps = np.arange(len(values), dtype=float)
    return lowess(values, steps, share, it=0, delta=len(values) // 200, return_sorted=False)


def _polynomial(values: np.ndarray, degree: int) -> np.ndarray:
    steps = np.arange(len(values), dtype=float)
    return np.polynomial.Polynomial.fit(steps, values, min(degree, len(values) - 1))(steps)
