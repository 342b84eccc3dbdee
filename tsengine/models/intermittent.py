"""Sparse demand: whether anything happens and how much are forecast apart.

Both are smoothed as in Teunter, Syntetos and Babai (2011), so the chance decays while nothing
happens. Sizes follow a gamma distribution, made whole where the series counts things.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr

from tsengine.data.intermittency import occurrence_pattern
from tsengine.data.series import Seasons, require_positive
from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.family import Family, FitRequest
from tsengine.models.regressors import COPIES_OF_A_COLUMN, require_columns
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.wording import number

MEMORIES = (0.7, 0.8, 0.9, 0.95, 0.99)  # the weight of each value, relative to the next one
SIZE_MEMORY = 0.9  # from one size to the next
SPREAD_MEMORY = 0.98
USUAL_VARIATION = 0.5  # of sizes: their variance over their squared mean
SIZES = 400  # equally likely ones stand for the gamma distribution


@dataclass(frozen=True, eq=False)
class Demand(Mapped):
    """Its centre is the mean, which adds up over dates where a median of zero would not."""

    mean: np.ndarray

    @property
    def centre(self) -> np.ndarray:
        return self.mean

    @property
    def centre_name(self) -> str:
        return "mean"


@dataclass(frozen=True, eq=False, repr=False)
class IntermittentDemandFit(OwnPastFit):
    y: pd.Series
    chance: float
    pattern: np.ndarray
    sizes: np.ndarray  # equally likely, in rising order
    memory: float
    errors: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return IntermittentDemand.title

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates({"chance of more than zero": self.chance, "mean size": self.sizes.mean()})

    @property
    def description(self) -> str:
        words = (
            f"A value is above zero with a chance of {self.chance:.0%}, and is then "
            f"{number(self.sizes.mean(), 3)} on average. Recent values count most."
        )
        if np.ptp(self.pattern):
            words += " The chance follows the season."
        return words

    def ahead(self, steps: np.ndarray) -> Distribution:
        chances = (self.chance * np.resize(self.pattern, len(steps))).clip(1e-12, 1)
        # A normal variable ties the dates together, as far as the chance itself is in doubt.
        response = np.where(steps == 1, 1.0, 0.0)
        ties = StudentT(
            np.zeros(len(steps)), np.ones(len(steps)), response, lasting=1 - self.memory
        )
        demand = partial(_demand, chances=chances, sizes=self.sizes)
        return Demand(ties, demand, chances * self.sizes.mean())


def _demand(normal: np.ndarray, chances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    rank = 1 - ndtr(-normal) / chances  # among the sizes; below zero, nothing happens
    places = (rank.clip(0, 1) * SIZES).astype(int).clip(max=SIZES - 1)
    return np.where(rank > 0, sizes[places], 0.0)


def _smoothed(values: np.ndarray, memory: float) -> np.ndarray:
    """Sums with weights that fall by `memory` a step, before each value and after the last."""
    from scipy.signal import lfilter

    return lfilter([1.0], [1.0, -memory], np.append(0.0, values))


def _chances(happened: np.ndarray, exposure: np.ndarray) -> tuple[np.ndarray, float]:
    """Before each value and after the last, and the memory: averages by likelihood."""
    require_columns(COPIES_OF_A_COLUMN * len(MEMORIES), len(happened))
    overall = happened.sum() / exposure.sum()
    paths = np.array(
        [(_smoothed(happened, m) + overall) / (_smoothed(exposure, m) + 1) for m in MEMORIES]
    )
    expected = (paths[:, :-1] * exposure).clip(1e-3, 1 - 1e-3)
    logliks = np.log(np.where(happened, expected, 1 - expected)).sum(axis=1)
    weights = np.exp(logliks - logliks.max())
    weights /= weights.sum()
    return weights @ paths, float(weights @ MEMORIES)


def _sizes(seen: np.ndarray) -> np.ndarray:
    if not len(seen):
        return np.zeros(SIZES)
    if len(seen) >= 10 and not np.ptp(seen):  # as in a series of yes and no
        return np.full(SIZES, seen[0])
    ages = np.arange(len(seen))[::-1]
    is_whole = not (seen % 1).any()
    if len(seen) >= 5:  # one wild size is no guide to the next
        seen = seen.clip(max=3 * np.sort(seen)[-2])
    if is_whole:
        seen = seen - 0.5  # which rounding up gives back
    mean = np.average(seen, weights=np.maximum(SIZE_MEMORY, 1 - 2 / len(seen)) ** ages)
    weights = SPREAD_MEMORY**ages
    variation = (weights @ (seen / seen.mean() - 1) ** 2 + 2 * USUAL_VARIATION) / (
        weights.sum() + 1
    )
    sizes = gammaincinv(1 / variation, (np.arange(SIZES) + 0.5) / SIZES) * variation * mean
    return np.ceil(sizes) if is_whole else sizes


def sparse(y: pd.Series, seasons: Seasons) -> IntermittentDemandFit:
    require_positive(y, IntermittentDemand.title, zeros=True)
    values = y.to_numpy()
    known = ~np.isnan(values)
    pattern = occurrence_pattern(values, seasons)
    exposure = pattern[np.arange(-len(values), 0) % len(pattern)][known]
    chances, memory = _chances(values[known] > 0, exposure)
    sizes = _sizes(values[values > 0])
    errors = values.copy()
    errors[known] -= chances[:-1] * exposure * sizes.mean()
    return IntermittentDemandFit(y, min(chances[-1], 1.0), pattern, sizes, memory, errors)


class IntermittentDemand(Family):
    key = "sparse"
    title = "Sparse demand"
    is_rival = False

    def fit(self, request: FitRequest) -> Fit:
        return sparse(request.y, request.seasons)
