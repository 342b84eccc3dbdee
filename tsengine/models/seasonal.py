"""Forecasting with seasonal adjustment: remove the seasons, model the rest, and add them back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.blocks import ModelTab
from tsengine.data.series import Seasons, filled, is_constant
from tsengine.errors import AnalysisError
from tsengine.explore.stl import mstl
from tsengine.models.base import Fit, gap_notes
from tsengine.models.regressors import Exog
from tsengine.results.distributions import StudentT, as_student_t
from tsengine.wording import listing, number

CYCLES_SMOOTHED = 8  # about as many as STL's seasonal window of 11 averages over


class SeasonalComponent(NamedTuple):
    period: float
    part: np.ndarray  # the seasonal part of every value
    leverage: float  # the weight of a value in its own seasonal estimate


@dataclass(frozen=True, eq=False, repr=False)
class SeasonallyAdjustedFit(Fit):
    """A model of the seasonally adjusted series. Each season repeats its last cycle."""

    method: str
    cycles: tuple[SeasonalComponent, ...]
    rest: Fit
    has_hindsight = True

    @property
    def name(self) -> str:
        return f"{self.method} + {self.rest.name}"

    @property
    def residuals(self) -> pd.Series:
        return self.rest.residuals

    @property
    def model_df(self) -> int:
        return self.rest.model_df

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.rest.coefficients

    @property
    def description(self) -> str:
        parts = listing(
            f"the seasonal pattern of period {period:g} "
            f"({number(np.ptp(part[-round(period) :]), 3)} from trough to peak)"
            for period, part, _ in self.cycles
        )
        return f"{self.method} removes {parts} before fitting. {self.rest.description}"

    @property
    def innovations(self) -> pd.Series:
        return self.rest.innovations

    def views(self, horizon: int) -> dict[str, ModelTab]:
        return self.rest.views(horizon)

    def distribution(self, index: pd.Index, exog: Exog) -> StudentT:
        rest = as_student_t(self.rest.distribution(index, exog))
        steps = np.arange(1, len(index) + 1)
        centre = rest.location
        for period, part, _ in self.cycles:
            back = np.round(np.ceil(steps / period) * period).astype(int)
            centre = centre + part[steps - back - 1]
        # A season that has absorbed noise makes past errors look smaller, and future ones larger.
        extra_variance = sum(2 * cycle.leverage / (1 - cycle.leverage) for cycle in self.cycles)
        scale = np.hypot(rest.scale, rest.scale[0] * extra_variance**0.5)
        return replace(rest, location=centre, scale=scale)


def adjusted(
    y: pd.Series, seasons: Seasons, model: Callable[[pd.Series], Fit], long_only: bool = False
) -> Fit:
    """Fit `model` to the seasonally adjusted series. `long_only` leaves the short seasons in."""
    removed = seasons.long if long_only else seasons.periods
    if not removed:
        return model(y)
    # All are estimated together, so that a short season cannot leak into a long one.
    values = filled(y.to_numpy(), seasons.shortest)
    cycles = _shrunk_components(values.tobytes(), seasons.periods)[-len(removed) :]
    rest = model(y - sum(cycle.part for cycle in cycles))
    method = "MSTL" if len(seasons.periods) > 1 else "STL"
    notes = tuple(dict.fromkeys(gap_notes(y) + rest.notes))
    return SeasonallyAdjustedFit(y, method, cycles, rest, notes=notes)


@lru_cache(maxsize=2)  # three members of the combination ask in turn
def _shrunk_components(content: bytes, periods: tuple[float, ...]) -> tuple[SeasonalComponent, ...]:
    """Estimate the seasons by MSTL, and shrink each by the share of its variance that is noise."""
    values = np.frombuffer(content)
    cycles = []
    trend, parts = mstl(values, periods)
    remainder = values - trend - parts.sum(axis=0)
    for period, part in zip(periods, parts, strict=True):
        repeats = min(len(values) / period, CYCLES_SMOOTHED)
        noise = remainder.var() / (repeats - 1)
        weight = 1 - noise / part.var() if part.var() > noise and not is_constant(values) else 0.0
        cycles.append(SeasonalComponent(period, weight * part, weight / repeats))
    return tuple(cycles)


def require_season(seasons: Seasons, method: str) -> float:
    """Return the shortest seasonal period, or raise an error if the series has none."""
    if not seasons.periods:
        cause = " ".join(seasons.notes) or "This series has none."
        raise AnalysisError(
            f"{method} needs seasonality. {cause} Set a period or change the model."
        )
    return seasons.shortest
