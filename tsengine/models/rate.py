"""Rates such as growth and inflation, which return to their usual level after any excursion.

The model is an AR(1) on the inverse hyperbolic sine of the distance from that level. The asinh is
straight for ordinary years and a log for extreme ones, so a hyperinflation is only a large value.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.family import Family, FitRequest
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.wording import number

LEVEL_MEMORY = 0.9  # the weight of each value in the usual level, relative to the next one
ERROR_MEMORY = 0.85
PERSISTENCE_MEMORY = 0.95
USUAL_PERSISTENCE = 0.5
PRIOR_VALUES = 4.0  # how many values the usual persistence counts for
MOST_PERSISTENCE = 0.97
UNIT = 3.0  # median distances from the level, at which the asinh begins to bend
ORDINARY = 0.5  # on the asinh's scale: a value beyond it is a shock
LEVEL_DRIFT = 0.1  # the variance that the level gains in a step, relative to an error's
DEGREES = 4.0


@dataclass(frozen=True, eq=False, repr=False)
class RateFit(OwnPastFit):
    y: pd.Series
    level: float
    unit: float
    persistence: float
    start: float  # the last value, on the asinh's scale
    noise: float
    errors: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return Rate.title

    @property
    def lost_degrees(self) -> int:
        return 1

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates({"usual level": self.level, "persistence": self.persistence})

    @property
    def description(self) -> str:
        return (
            f"The forecast returns to the usual level of recent times, {number(self.level, 3)}, "
            f"and closes about {1 - self.persistence:.0%} of the gap at each step. Extreme values "
            "count for little, and old ones for less."
        )

    def ahead(self, steps: np.ndarray) -> Distribution:
        response = self.persistence ** (steps - 1)
        drift = LEVEL_DRIFT * steps
        variance = np.cumsum(response**2) + drift
        bell = StudentT(
            self.start * self.persistence**steps,
            self.noise * np.sqrt(variance),
            response,
            DEGREES,
            lasting=drift / variance,
        )
        bend = np.maximum(np.abs(bell.location), 1.0)
        return Mapped(bell, partial(_restored, level=self.level, unit=self.unit, bend=bend))


def _restored(values: np.ndarray, level: float, unit: float, bend: np.ndarray) -> np.ndarray:
    """The sinh, and its tangent beyond `bend`: the exponential of a heavy tail would explode."""
    within = values.clip(-bend, bend)
    return level + unit * (np.sinh(within) + np.cosh(within) * (values - within))


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    midpoints = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, midpoints, values[order]))


def _persistence(distances: np.ndarray, ages: np.ndarray) -> float:
    """The slope on the value before, shrunk toward the usual one unless the fit is close."""
    ordinary = distances.clip(-ORDINARY, ORDINARY)
    before = ordinary[:-1]
    after = ordinary[1:]
    weights = PERSISTENCE_MEMORY ** ages[1:]
    if not weights @ before**2:
        return USUAL_PERSISTENCE
    slope = np.clip(weights @ (before * after) / (weights @ before**2), -1, 1)
    prior = PRIOR_VALUES * (1 - slope**2)
    shrunk = (weights.sum() * slope + prior * USUAL_PERSISTENCE) / (weights.sum() + prior)
    return float(np.clip(shrunk, 0, MOST_PERSISTENCE))


def rate(y: pd.Series) -> RateFit:
    """Gaps are closed up."""
    known = y.notna().to_numpy()
    values = y.to_numpy()[known]
    ages = np.arange(len(values))[::-1]
    weights = LEVEL_MEMORY**ages
    level = _weighted_median(values, weights)
    gaps = np.abs(values - level)
    unit = UNIT * _weighted_median(gaps, weights)
    if not unit:  # most values are the same
        unit = UNIT * gaps.mean()
    distances = np.arcsinh((values - level) / unit) if unit else np.zeros(len(values))
    persistence = _persistence(distances, ages)
    # A slump passes, as a rule, where a surge carries on.
    carried = np.maximum(distances, -ORDINARY)
    expected = persistence * carried[:-1]
    noise = np.average(np.abs(distances[1:] - expected), weights=ERROR_MEMORY ** ages[1:])
    errors = np.full(len(y), np.nan)
    errors[np.flatnonzero(known)[1:]] = values[1:] - level - unit * np.sinh(expected)
    return RateFit(y, level, unit, persistence, carried[-1], float(noise), errors)


class Rate(Family):
    key = "rate"
    title = "Return to the usual level"
    is_rival = False

    def fit(self, request: FitRequest) -> Fit:
        return rate(request.y)
