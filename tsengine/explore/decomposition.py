"""A series as trend, season and remainder; or, without a season, as trend and cycle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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
from tsengine.wording import number

SEASONAL_METHODS = {
    "stl": "STL",
    "additive": "Classical additive",
    "multiplicative": "Classical multiplicative",
    "mstl": "MSTL (several periods)",
}
TREND_METHODS = {
    "loess": "LOESS",
    "linear": "Straight line",
    "polynomial": "Polynomial",
    "hp": "Hodrick–Prescott",
}
METHODS = SEASONAL_METHODS | TREND_METHODS
HP_SMOOTHING = {"yearly": 100.0, "monthly": 14_400.0}  # else 1,600, the quarterly standard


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
        parts = np.array([part, self.remainder, self.y])
        return strength(*(np.log(parts) if self.multiplicative else parts))

    @property
    def finding(self) -> str:
        if is_constant(self.y.to_numpy()):
            return "Every value is the same, so there is no trend, season or cycle to separate."
        trend, ends = self.strength_of(self.trend), self.trend.dropna().iloc[[0, -1]]
        start = (
            f"The trend is {_in_words(trend)} and goes from {number(ends.iloc[0])} "
            f"to {number(ends.iloc[1])}"
        )
        if not self.seasons:
            return f"{start}; the cycle around it is typically ±{number(self.remainder.std(), 3)}."
        parts = [
            f"the season of period {period:g} is {_in_words(self.strength_of(season))}"
            for period, season in self.seasons.items()
        ]
        return "; ".join([start, *parts]) + "."


def _in_words(strength: float) -> str:
    word = "strong" if strength > 0.64 else "moderate" if strength > 0.4 else "weak"
    return f"{word} ({strength:.2f} out of 1)"


def strength(part: np.ndarray, remainder: np.ndarray, whole: np.ndarray) -> float:
    """The share of the variance of part + remainder that is not remainder, from 0 to 1."""
    both = part + remainder
    seen = ~np.isnan(both)
    variance = both[seen].var()
    if variance <= (1e-12 * np.abs(whole[seen]).max()) ** 2:
        return 0.0
    return max(0.0, 1 - remainder[seen].var() / variance)


def stl(values: np.ndarray, period: int, window: int = 11) -> tuple[np.ndarray, ...]:
    """Trend, season and remainder, with the settings of R's `mstl`."""
    from statsmodels.tsa.seasonal import STL

    trend, low_pass = int(np.ceil(1.5 * period / (1 - 1.5 / window))) | 1, period + 1 | 1
    # Like R, smooth at every tenth of a window and interpolate: the cost is then linear.
    jumps = {"seasonal_jump": window, "trend_jump": trend, "low_pass_jump": low_pass}
    tenths = {name: -(-length // 10) for name, length in jumps.items()}
    fit = STL(values, period, window, trend, low_pass, seasonal_deg=0, **tenths).fit(2, 0)
    return fit.trend, fit.seasonal, fit.resid


def mstl(values: np.ndarray, periods: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The trend, and one season a row. statsmodels' MSTL cannot scale its jumps by period."""
    seasons = np.zeros((len(periods), len(values)))
    for _ in range(min(len(periods), 2)):
        for i, period in enumerate(periods):
            others = seasons.sum(axis=0) - seasons[i]
            trend, seasons[i], _ = stl(values - others, round(period), 11 + 4 * i)
    return trend, seasons


def methods_for(seasons: Seasons) -> list[str]:
    """The methods that apply, the recommended one first."""
    if not seasons.periods:
        return list(TREND_METHODS)
    single = [method for method in METHODS if method != "mstl"]
    return ["mstl", *single] if len(seasons.periods) > 1 else single


def hp_smoothing(index: pd.Index) -> float:
    return HP_SMOOTHING.get(frequency_name(index), 1600.0)


def decompose(
    y: pd.Series,
    period: Period | Seasons = None,
    method: str | None = None,
    degree: int = 2,
    span: float = 0.4,
    smoothing: float | None = None,
) -> Decomposition:
    """`degree` is the polynomial's, `span` is LOESS's and `smoothing` is Hodrick–Prescott's λ."""
    y = checked(y)
    seasons = period if isinstance(period, Seasons) else seasons_of(y, period)
    method = method or methods_for(seasons)[0]
    if method not in methods_for(seasons):
        raise AnalysisError(f"{method!r} does not apply: choose from {methods_for(seasons)}.")
    values, notes = filled(y.to_numpy(), seasons.shortest), list(seasons.notes)
    if y.hasnans:
        notes.append(f"Gaps ({y.isna().sum():,}) were filled by interpolation for this step only.")
    periods = seasons.periods[: None if method == "mstl" else method in SEASONAL_METHODS]
    notes += [f"The period {m:g} is rounded to {round(m)} here." for m in periods if m % 1]
    if method in TREND_METHODS:
        trend = _trend(values, method, degree, span, smoothing or hp_smoothing(y.index))
        parts = np.empty((0, len(y)))
    elif method in ("stl", "mstl"):
        trend, parts = mstl(values, periods)
    else:
        from statsmodels.tsa.seasonal import seasonal_decompose

        if method == "multiplicative":
            require_positive(y, "A multiplicative decomposition")
        classical = seasonal_decompose(values, method, period=round(periods[0]))
        trend, parts = classical.trend, classical.seasonal[None]
    as_ratios = method == "multiplicative"
    if is_constant(values):
        trend, parts = values, np.full_like(parts, as_ratios)
    remainder = y / trend / parts[0] if as_ratios else y - trend - parts.sum(0)
    if not as_ratios and remainder.abs().max() < 1e-12 * np.abs(values).max():
        remainder = remainder * 0  # rounding must not pass for a pattern
    by_period = {m: pd.Series(part, y.index) for m, part in zip(periods, parts, strict=True)}
    return Decomposition(y, method, pd.Series(trend, y.index), by_period, remainder, tuple(notes))


def _trend(values: np.ndarray, method: str, degree: int, span: float, smooth: float) -> np.ndarray:
    steps = np.arange(len(values), dtype=float)
    if method == "hp":
        from statsmodels.tsa.filters.hp_filter import hpfilter

        return hpfilter(values, smooth)[1]
    if method == "loess":
        from statsmodels.nonparametric.smoothers_lowess import lowess

        share = min(1.0, max(span, 5 / len(values)))
        return lowess(values, steps, share, it=0, delta=len(values) // 200, return_sorted=False)
    degree = 1 if method == "linear" else min(degree, len(values) - 1)
    return np.polynomial.Polynomial.fit(steps, values, degree)(steps)
