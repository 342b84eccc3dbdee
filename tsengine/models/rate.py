"""A robust mean-reverting model for rates, such as growth and inflation.

The model is an AR(1) on the inverse hyperbolic sine of the deviation from a recent median. The
asinh is linear for ordinary values and logarithmic for extreme ones, which tames a hyperinflation.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.family import Family, FitRequest
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.wording import number

LEVEL_DECAY = 0.9  # each decay is the weight of a value relative to the next one
ERROR_DECAY = 0.85
PERSISTENCE_DECAY = 0.95
PRIOR_PERSISTENCE = 0.5
PRIOR_VALUES = 4.0  # the number of observations that the prior counts for
MOST_PERSISTENCE = 0.97
ASINH_SCALE = 3.0  # the asinh's scale, in median absolute deviations from the level
OUTLIER_LIMIT = 0.5  # on the asinh's scale, a value beyond this is an outlier
LEVEL_VARIANCE = 0.1  # the variance that the level gains in a step, relative to an error's
DEGREES = 4.0


@dataclass(frozen=True, eq=False, repr=False)
class RateFit(OwnPastFit):
    level: float
    unit: float
    persistence: float
    start: float  # the last value, on the asinh's scale
    error_scale: float
    errors: np.ndarray
    name = "Mean reversion"
    model_df = 1

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates({"usual level": self.level, "persistence": self.persistence})

    @property
    def description(self) -> str:
        return (
            f"The forecast returns towards the recent typical level of {number(self.level, 3)}, "
            f"closing about {1 - self.persistence:.0%} of the gap at each step. Outliers and older "
            "values get little weight."
        )

    def ahead(self, steps: np.ndarray) -> Distribution:
        response = self.persistence ** (steps - 1)
        level_variance = LEVEL_VARIANCE * steps
        variance = np.cumsum(response**2) + level_variance
        transformed = StudentT(
            self.start * self.persistence**steps,
            self.error_scale * np.sqrt(variance),
            response,
            DEGREES,
            persistent_share=level_variance / variance,
        )
        linear_from = np.maximum(np.abs(transformed.location), 1.0)
        inverse = partial(_inverse_asinh, level=self.level, unit=self.unit, linear_from=linear_from)
        return Mapped(transformed, inverse)


def _inverse_asinh(
    values: np.ndarray, level: float, unit: float, linear_from: np.ndarray
) -> np.ndarray:
    """Invert the asinh, but linearly beyond `linear_from`, since a t tail would explode in sinh."""
    within = values.clip(-linear_from, linear_from)
    return level + unit * (np.sinh(within) + np.cosh(within) * (values - within))


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    midpoints = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, midpoints, values[order]))


def _persistence(deviations: np.ndarray, ages: np.ndarray) -> float:
    """Estimate the AR(1) coefficient, shrunk toward its prior mean unless the fit is close."""
    winsorised = deviations.clip(-OUTLIER_LIMIT, OUTLIER_LIMIT)
    before = winsorised[:-1]
    after = winsorised[1:]
    weights = PERSISTENCE_DECAY ** ages[1:]
    if not weights @ before**2:
        return PRIOR_PERSISTENCE
    slope = np.clip(weights @ (before * after) / (weights @ before**2), -1, 1)
    prior = PRIOR_VALUES * (1 - slope**2)
    shrunk = (weights.sum() * slope + prior * PRIOR_PERSISTENCE) / (weights.sum() + prior)
    return float(np.clip(shrunk, 0, MOST_PERSISTENCE))


def _fit_rate(y: pd.Series) -> RateFit:
    """Fit the model to the observed values, ignoring any gaps between them."""
    known = y.notna().to_numpy()
    values = y.to_numpy()[known]
    ages = np.arange(len(values))[::-1]
    weights = LEVEL_DECAY**ages
    level = _weighted_median(values, weights)
    absolute = np.abs(values - level)
    unit = ASINH_SCALE * _weighted_median(absolute, weights)
    if not unit:  # most values are the same
        unit = ASINH_SCALE * absolute.mean()
    deviations = np.arcsinh((values - level) / unit) if unit else np.zeros(len(values))
    persistence = _persistence(deviations, ages)
    # A large fall is usually temporary, whereas a large rise persists.
    carried = np.maximum(deviations, -OUTLIER_LIMIT)
    expected = persistence * carried[:-1]
    error_scale = np.average(np.abs(deviations[1:] - expected), weights=ERROR_DECAY ** ages[1:])
    errors = np.full(len(y), np.nan)
    errors[np.flatnonzero(known)[1:]] = values[1:] - level - unit * np.sinh(expected)
    return RateFit(y, level, unit, persistence, carried[-1], float(error_scale), errors)


class Rate(Family):
    key = "rate"
    title = RateFit.name
    is_candidate = False

    def fit(self, request: FitRequest) -> Fit:
        return _fit_rate(request.y)
