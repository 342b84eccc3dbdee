"""Intermittent demand, for which the probability and the size of a demand are forecast separately.

Both are smoothed as in Teunter, Syntetos and Babai (2011), so the probability decays while there is
no demand. Sizes follow a gamma distribution, which is rounded up if the series is of counts.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr

from tsengine.data.kinds import occurrence_pattern
from tsengine.data.series import require_positive
from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.family import Family, FitRequest
from tsengine.models.regressors import COPIES_OF_A_COLUMN, require_columns
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.wording import number

DECAYS = (0.7, 0.8, 0.9, 0.95, 0.99)  # the weight of each value, relative to the next one
SIZE_DECAY = 0.9  # from one size to the next
VARIATION_DECAY = 0.98
PRIOR_VARIATION = 0.5  # the prior for the sizes' squared coefficient of variation
SIZES = 400  # this many quantiles stand for the gamma distribution


@dataclass(frozen=True, eq=False)
class Demand(Mapped):
    """A demand distribution. Its point forecast is the mean, since the median is often zero."""

    expected: np.ndarray
    centre_name = "mean"

    @property
    def mean(self) -> np.ndarray:
        return self.expected


@dataclass(frozen=True, eq=False, repr=False)
class IntermittentDemandFit(OwnPastFit):
    probability: float
    pattern: np.ndarray
    sizes: np.ndarray  # equally likely, in rising order
    decay: float
    errors: np.ndarray
    name = "Intermittent demand"
    title = "A model of intermittent demand"

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates(
            {"chance of more than zero": self.probability, "mean size": self.sizes.mean()}
        )

    @property
    def description(self) -> str:
        words = (
            f"The chance of any demand in a period is {self.probability:.0%}. When there is "
            f"demand, it averages {number(self.sizes.mean(), 3)}. Recent values count for more."
        )
        if np.ptp(self.pattern):
            words += " The chance of demand follows a seasonal pattern."
        return words

    def ahead(self, steps: np.ndarray) -> Distribution:
        probabilities = (self.probability * np.resize(self.pattern, len(steps))).clip(1e-12, 1)
        # A Gaussian copula correlates the dates, which share one uncertain probability.
        response = np.where(steps == 1, 1.0, 0.0)
        copula = StudentT(
            np.zeros(len(steps)), np.ones(len(steps)), response, persistent_share=1 - self.decay
        )
        demand = partial(_demand, probabilities=probabilities, sizes=self.sizes)
        return Demand(copula, demand, probabilities * self.sizes.mean())


def _demand(normal: np.ndarray, probabilities: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    rank = 1 - ndtr(-normal) / probabilities  # among the sizes; below zero, nothing happens
    places = (rank.clip(0, 1) * SIZES).astype(int).clip(max=SIZES - 1)
    return np.where(rank > 0, sizes[places], 0.0)


def _smoothed(values: np.ndarray, decay: float) -> np.ndarray:
    """Return exponentially weighted sums, before each value and after the last."""
    from scipy.signal import lfilter

    return lfilter([1.0], [1.0, -decay], np.append(0.0, values))


def _probabilities(occurred: np.ndarray, exposure: np.ndarray) -> tuple[np.ndarray, float]:
    """Smooth the probability of demand, averaging over the decay rates by their likelihoods.

    Returns the probability before each value and after the last, and the average decay rate.
    """
    require_columns(COPIES_OF_A_COLUMN * len(DECAYS), len(occurred))
    overall = occurred.sum() / exposure.sum()
    paths = np.array(
        [(_smoothed(occurred, m) + overall) / (_smoothed(exposure, m) + 1) for m in DECAYS]
    )
    expected = (paths[:, :-1] * exposure).clip(1e-3, 1 - 1e-3)
    logliks = np.log(np.where(occurred, expected, 1 - expected)).sum(axis=1)
    weights = np.exp(logliks - logliks.max())
    weights /= weights.sum()
    return weights @ paths, float(weights @ DECAYS)


def _size_quantiles(seen: np.ndarray) -> np.ndarray:
    if not len(seen):
        return np.zeros(SIZES)
    if len(seen) >= 10 and not np.ptp(seen):  # as in a series of yes and no
        return np.full(SIZES, seen[0])
    ages = np.arange(len(seen))[::-1]
    is_whole = not (seen % 1).any()
    if len(seen) >= 5:  # cap a single outlier, which is no guide to the next size
        seen = seen.clip(max=3 * np.sort(seen)[-2])
    if is_whole:
        seen = seen - 0.5  # a continuity correction, since the sizes are rounded up later
    mean = np.average(seen, weights=np.maximum(SIZE_DECAY, 1 - 2 / len(seen)) ** ages)
    weights = VARIATION_DECAY**ages
    variation = (weights @ (seen / seen.mean() - 1) ** 2 + 2 * PRIOR_VARIATION) / (
        weights.sum() + 1
    )
    sizes = gammaincinv(1 / variation, (np.arange(SIZES) + 0.5) / SIZES) * variation * mean
    return np.ceil(sizes) if is_whole else sizes


class IntermittentDemand(Family):
    key = "sparse"
    title = IntermittentDemandFit.name
    is_candidate = False

    def fit(self, request: FitRequest) -> Fit:
        y = request.y
        require_positive(y, self.title, zeros=True)
        values = y.to_numpy()
        known = ~np.isnan(values)
        pattern = occurrence_pattern(values, request.seasons)
        exposure = pattern[np.arange(-len(values), 0) % len(pattern)][known]
        probabilities, decay = _probabilities(values[known] > 0, exposure)
        sizes = _size_quantiles(values[values > 0])
        errors = values.copy()
        errors[known] -= probabilities[:-1] * exposure * sizes.mean()
        return IntermittentDemandFit(y, min(probabilities[-1], 1.0), pattern, sizes, decay, errors)
