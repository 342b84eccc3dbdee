"""Bands from the errors that the model made in the past, at each distance ahead."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, lfilter
from scipy.special import ndtr, ndtri, stdtrit

from tsengine.lazy import lazy_property
from tsengine.models.calendar.residual_autoregression import LongMemory
from tsengine.models.calendar.threads import one_thread
from tsengine.results.distributions import Distribution, Probability, between_quantiles

SCORES = np.linspace(-4, 4, 33)  # of the normal distribution, at which quantiles are kept
MIDDLE = 16  # its place in SCORES
NINTH_DECILE = 21
USUAL_SHAPE = 0.93 * stdtrit(8, ndtr(SCORES))
PRIOR_ERRORS = 12.0  # the usual shape counts for this many
MOOD_DAYS = (10, 80)  # over which the size of recent errors is measured
MOOD_POWER = 0.6  # how far the bands follow that size
WIDENING = 1.06  # past errors have helped to fit the model, and future ones have not
LARGEST_SIZE = 6  # in mean errors: no error counts for more in a spread
SPIKE_PERSISTENCE = 0.5  # against an ordinary shock's, until the series' spikes say otherwise


class PastErrors(NamedTuple):
    smooth: np.ndarray  # one step ahead, of the series without its spikes
    spikes: np.ndarray
    known: np.ndarray
    day: int  # steps


class Bands(NamedTuple):
    """For each step ahead."""

    shift: np.ndarray  # what is left of a spike in the last value
    bias: np.ndarray  # the median error
    spread: np.ndarray
    shape: np.ndarray  # the quantiles at SCORES, in spreads


def bands_of(
    past: PastErrors, memory: LongMemory, kinds: list[np.ndarray], month: np.ndarray
) -> Bands:
    """`kinds` and `month` sort the past and future steps into classes of different spreads."""
    count = len(past.smooth)
    steps = np.arange(1, len(month) - count + 1)
    leads = 3 ** np.arange(12)
    leads = leads[(leads < 3 * len(steps)) & (leads <= max(count // 4, 1))]
    response = memory.response(max(len(steps), leads[-1] + 1))
    expected = memory.deviation * np.sqrt(np.cumsum(response**2))
    mood = _mood(past)
    known = np.flatnonzero(past.known)
    lasting = []
    scales = []
    shapes = []
    for lead in leads:
        targets = known[known >= min(lead + count // 10, known[-1])]
        origins = (targets - lead).clip(min=0)
        errors = (fftconvolve(past.smooth, response[:lead])[:count] + past.spikes)[targets]
        spikes = past.spikes[origins]
        prior = (LARGEST_SIZE * memory.deviation) ** 2
        usual = SPIKE_PERSISTENCE * response[lead]
        share = (errors @ spikes + prior * usual) / (spikes @ spikes + prior)
        lasting.append(np.clip(share, 0, 1))
        errors = (errors - lasting[-1] * spikes) / (expected[lead - 1] * mood[origins])
        # Errors from neighbouring origins share their shocks, and say little more than one does.
        overlap = np.clip(response[:lead].sum() ** 2 / (response[:lead] ** 2).sum(), 1, lead)
        scale = np.full(len(steps), WIDENING * mood[-1])
        groupings = [(kind, 1) for kind in kinds] + [(month, 2 * overlap)]
        for classes, alike in groupings:
            if not classes.any():
                continue
            factors = _factors(np.abs(errors), classes[targets], classes.max() + 1, alike)
            errors = errors / factors[classes[targets]]
            scale *= factors[classes[count:]]
        scales.append(scale)
        shapes.append(_shape(errors, len(errors) / overlap))
    weights = np.array([np.interp(np.log(steps), np.log(leads), row) for row in np.eye(len(leads))])
    shift = past.spikes[-1] * (np.array(lasting) @ weights) * np.minimum(leads[-1] / steps, 1)
    spread = expected[: len(steps)] * (weights * scales).sum(axis=0)
    shape = weights.T @ np.array(shapes)
    # Other doubts are later added to the spread, and must not magnify a measured bias.
    bias = shape[:, MIDDLE]
    return Bands(shift, spread * bias, spread, shape - bias[:, None])


def _relative(sizes: np.ndarray) -> np.ndarray:
    """To their mean."""
    if not sizes.any():
        return np.ones(len(sizes))
    sizes = np.minimum(sizes / sizes.mean(), LARGEST_SIZE)
    return sizes / sizes.mean()


def _mood(past: PastErrors) -> np.ndarray:
    """At each step, how much larger than usual the coming errors should be."""
    excess = np.zeros(len(past.known))
    excess[past.known] = _relative(np.abs(past.smooth + past.spikes)[past.known]) - 1
    rates = 1 / (np.array(MOOD_DAYS) * past.day**0.6)  # finer steps show a change of mood sooner
    recent = np.mean([lfilter([rate], [1, rate - 1], excess) for rate in rates], axis=0)
    return (1 + recent).clip(min=0.05) ** MOOD_POWER


def _factors(sizes: np.ndarray, classes: np.ndarray, count: int, overlap: float) -> np.ndarray:
    """Each class's mean size over that of all, shrunk towards 1 as far as chance explains it."""
    sizes = _relative(sizes)
    members = np.bincount(classes, minlength=count)
    excess = np.bincount(classes, sizes - 1, count) / members.clip(min=1)
    noise = overlap * sizes.var() / members.clip(min=1) + 1e-12
    real = max(np.mean((excess**2 - noise)[members > 0]), 0)
    return (1 + excess * real / (real + noise)).clip(min=0.05)


def _shape(errors: np.ndarray, independent: float) -> np.ndarray:
    """Their quantiles, drawn towards the usual shape where they rest on few errors."""
    ranks = np.arange(1, len(errors) + 1)
    seen = np.interp(ndtr(SCORES) * (len(errors) + 1), ranks, np.sort(errors))
    trust = independent / (independent + PRIOR_ERRORS)
    width = (seen[NINTH_DECILE] - seen[-1 - NINTH_DECILE]) / (2 * USUAL_SHAPE[NINTH_DECILE])
    usual = (trust * width + 1 - trust) * USUAL_SHAPE
    beyond = 2 * independent * ndtr(-np.abs(SCORES[1:] + SCORES[:-1]) / 2)
    trusts = beyond / (beyond + PRIOR_ERRORS)
    shape = np.append(0, np.cumsum(trusts * np.diff(seen) + (1 - trusts) * np.diff(usual)))
    return shape - shape[MIDDLE] + trust * seen[MIDDLE] / 2


@dataclass(frozen=True, eq=False)
class Measured(Distribution):
    """Measured quantiles at each step, tied into paths as a linear model's errors would be."""

    location: np.ndarray
    bands: Bands
    response: np.ndarray  # to one shock
    doubts: np.ndarray  # a row for each independent error in the calendar's effects
    steps: np.ndarray  # those that are dates of the forecast

    def quantile(self, probability: Probability) -> np.ndarray:
        return self._at(ndtri(probability))

    @one_thread()
    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        shocks = random.standard_normal((count, len(self.response)))
        moves = fftconvolve(shocks, self.response[None], axes=1)[:, self.steps]
        moves *= (self.bands.spread / np.sqrt(np.cumsum(self.response**2)))[self.steps]
        moves += random.standard_normal((count, len(self.doubts))) @ self.doubts
        return self._at(moves / self._spread)

    @lazy_property
    def _spread(self) -> np.ndarray:
        return np.sqrt(self.bands.spread[self.steps] ** 2 + (self.doubts**2).sum(axis=0))

    def _at(self, scores: np.ndarray) -> np.ndarray:
        places = (np.clip(scores, -40, 40) - SCORES[0]) / (SCORES[1] - SCORES[0])
        in_spreads = between_quantiles(self.bands.shape[self.steps].T, places)
        return self.location + self._spread * in_spreads
