"""Take seasons out of a series, model the rest, and put them back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import Seasons, filled, is_constant
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import mstl
from tsengine.models.base import Fit, gap_notes
from tsengine.models.distribution import Forecast
from tsengine.models.regressors import Exog
from tsengine.wording import listing, number

CYCLES_SMOOTHED = 8  # about as many as STL's seasonal window of 11 averages over
Cycles = dict[float, np.ndarray]  # by period: the seasonal part of every value


@dataclass(frozen=True, eq=False, repr=False)
class Adjusted(Fit):
    """A model of the seasonally adjusted series. Each season repeats its last cycle."""

    y: pd.Series
    method: str
    cycles: Cycles
    rest: Fit
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.method} + {self.rest.name}"

    @property
    def residuals(self) -> pd.Series:
        return self.rest.residuals

    @property
    def lost_degrees(self) -> int:
        return self.rest.lost_degrees

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.rest.coefficients

    @property
    def description(self) -> str:
        parts = listing(
            f"the season of period {period:g} ({number(np.ptp(part[-round(period) :]), 3)} from "
            "trough to peak)"
            for period, part in self.cycles.items()
        )
        return f"{self.method} takes out {parts}, to be added back later. {self.rest.description}"

    def _forecast(self, horizon: int, exog: Exog) -> Forecast:
        rest, steps = self.rest.forecast(horizon, exog), np.arange(1, horizon + 1)
        centre = rest.centre
        for period, part in self.cycles.items():
            back = np.round(np.ceil(steps / period) * period).astype(int)
            centre = centre + part[steps - back - 1]
        return replace(rest, model=self.name, centre=centre)


def adjusted(y: pd.Series, method: str, cycles: Cycles, model: Callable[[pd.Series], Fit]) -> Fit:
    if not cycles:
        return model(y)
    rest = model(y - sum(cycles.values()))
    return Adjusted(y, method, cycles, rest, tuple(dict.fromkeys(gap_notes(y) + rest.notes)))


def stl_cycles(y: pd.Series, periods: tuple[float, ...]) -> tuple[str, Cycles]:
    """The method's name, and its seasons, each shrunk by the share of it that is only noise."""
    if not periods:
        return "", {}
    values, cycles = filled(y.to_numpy()), {}
    trend, parts = mstl(values, periods)
    remainder = values - trend - parts.sum(axis=0)
    for period, part in zip(periods, parts, strict=True):
        noise = remainder.var() / (min(len(y) / period, CYCLES_SMOOTHED) - 1)
        real = part.var() > noise and not is_constant(values)
        cycles[period] = part * (1 - noise / part.var() if real else 0.0)
    return "MSTL" if len(periods) > 1 else "STL", cycles


def long_cycles(y: pd.Series, seasons: Seasons) -> tuple[str, Cycles]:
    """The long seasons only. A short one is estimated beside them, so that it cannot leak in."""
    method, cycles = stl_cycles(y, seasons.periods if seasons.long else ())
    return method, {period: cycles[period] for period in seasons.long}


def classical_cycle(values: np.ndarray, period: int) -> np.ndarray:
    """Each season's mean distance from a centred moving average."""
    weights = np.convolve(np.ones(period), [1.0] if period % 2 else [0.5, 0.5]) / period
    inner = np.arange(period // 2, len(values) - period // 2)
    distances = values[inner] - np.convolve(values, weights, "valid")
    figure = np.bincount(inner % period, distances) / np.bincount(inner % period)
    return np.resize(figure - figure.mean(), len(values))


def require_season(seasons: Seasons, method: str) -> float:
    """The shortest period."""
    if not seasons.periods:
        cause = " ".join(seasons.notes) or "This series has none."
        raise AnalysisError(f"{method} needs a season. {cause} Set a period, or use another model.")
    return seasons.periods[0]
