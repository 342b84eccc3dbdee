"""Set the width and shape of the calendar model's bands, mainly from its past errors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, lfilter
from scipy.special import ndtr, ndtri, stdtrit

from tsengine.lazy import lazy_property
from tsengine.models.calendar.outliers import LevelShift
from tsengine.models.calendar.residual_autoregression import ResidualAutoregression
from tsengine.models.threads import one_thread
from tsengine.results.distributions import (
    Distribution,
    Probability,
    draw_innovations,
    interpolate_quantiles,
)

SCORES = np.linspace(-4, 4, 33)  # the normal scores at which quantiles are kept
MIDDLE = 16  # the median's place in SCORES
NINTH_DECILE = 21
PRIOR_QUANTILES = 0.85 * stdtrit(4, ndtr(SCORES))
PRIOR_ERRORS = 12.0  # the prior quantiles count for this many errors
VOLATILITY_DAYS = (5, 40)  # the time scales over which local volatility is measured
VOLATILITY_POWER = 0.6  # how far the bands follow local volatility
WIDENING = 1.06  # past errors have helped to fit the model, and future ones have not
LARGEST_SIZE = 6  # in mean absolute errors: larger ones are capped at this
DRIFT_CHANGE = 0.3  # the share of the drift by which it may change
SWITCH_WIDTH = 0.15  # in normal scores: the quantiles pass from one future to the other over this


class Bands(NamedTuple):
    """The location, width and shape of the forecast errors, for each step ahead."""

    bias: np.ndarray  # the median error
    spread: np.ndarray
    shape: np.ndarray  # the quantiles at SCORES, in spreads


def forecast_distribution(
    effects: np.ndarray,
    effect_errors: np.ndarray,
    steps: np.ndarray,
    ar: ResidualAutoregression,
    bands: Bands,
    shift: LevelShift,
) -> "EmpiricalDistribution":
    """Add the residuals' forecast to the calendar's effects, with every source of uncertainty."""
    reach = len(bands.spread)
    response = ar.response(reach)
    location = effects + (ar.ahead(reach) + bands.bias)[steps]
    drift_errors = np.hypot(ar.drift_sd, DRIFT_CHANGE * ar.drift) * (steps + 1)
    errors = np.vstack([effect_errors, drift_errors])
    # A shift that does not stay fades as any other error would.
    reversal = -shift.size * (1 - response[steps]).clip(0, 1)
    chance = 1 - shift.chance_to_stay
    return EmpiricalDistribution(location, bands, response, errors, steps, reversal, chance)


def measure_band_widths(
    ar: ResidualAutoregression, past_outliers: np.ndarray, day: int, kinds: np.ndarray
) -> Bands:
    """Measure the errors' spread and quantiles at leads of 1, 3, 9, ... steps, and interpolate.

    `past_outliers` is NaN in gaps, and a day has `day` steps. Each row of `kinds` sorts the past
    and future steps into classes, such as weekdays or hours, whose errors may differ in size.
    """
    count = len(ar.values)
    one_step = ar.errors(ar.values)
    is_known = ~np.isnan(past_outliers[-count:])
    past_outliers = np.nan_to_num(past_outliers[-count:])
    steps = np.arange(1, kinds.shape[1] - count + 1)
    leads = 3 ** np.arange(12)
    leads = leads[(leads < 3 * len(steps)) & (leads <= max(count // 4, 1))]
    response = ar.response(max(len(steps), leads[-1]))
    expected = ar.sd * np.sqrt(np.cumsum(response**2))
    volatility = _local_volatility(one_step + past_outliers, is_known, day)
    known = np.flatnonzero(is_known)
    scales = []
    shapes = []
    for lead in leads:
        targets = known[known >= min(lead + count // 10, known[-1])]
        origins = (targets - lead).clip(min=0)
        errors = (fftconvolve(one_step, response[:lead])[:count] + past_outliers)[targets]
        errors /= expected[lead - 1] * volatility[origins]
        # Errors from neighbouring origins overlap, so fewer of them are independent.
        overlap = np.clip(response[:lead].sum() ** 2 / (response[:lead] ** 2).sum(), 1, lead)
        scale = np.full(len(steps), WIDENING * volatility[-1])
        for classes in kinds:
            factors = _size_factors(np.abs(errors), classes[targets], classes.max() + 1)
            errors = errors / factors[classes[targets]]
            scale *= factors[classes[count:]]
        scales.append(scale)
        shapes.append(_error_quantiles(errors, len(errors) / overlap))
    weights = np.array([np.interp(np.log(steps), np.log(leads), row) for row in np.eye(len(leads))])
    spread = expected[: len(steps)] * (weights * scales).sum(axis=0)
    shape = weights.T @ np.array(shapes)
    # Parameter uncertainty is later added to the spread, and must not magnify a measured bias.
    bias = shape[:, MIDDLE]
    return Bands(spread * bias, spread, shape - bias[:, None])


def _relative_sizes(sizes: np.ndarray) -> np.ndarray:
    """Divide absolute errors by their mean, and cap the largest."""
    if not sizes.any():
        return np.ones(len(sizes))
    sizes = np.minimum(sizes / sizes.mean(), LARGEST_SIZE)
    return sizes / sizes.mean()


def _local_volatility(errors: np.ndarray, is_known: np.ndarray, day: int) -> np.ndarray:
    """Return, at each step, the factor by which the coming errors should exceed the usual size."""
    excess = np.zeros(len(is_known))
    excess[is_known] = _relative_sizes(np.abs(errors)[is_known]) - 1
    # Finer data reveal a change in volatility sooner.
    rates = 1 / (np.array(VOLATILITY_DAYS) * day**0.6)
    recent = np.mean([lfilter([rate], [1, rate - 1], excess) for rate in rates], axis=0)
    return (1 + recent).clip(min=0.05) ** VOLATILITY_POWER


def _size_factors(sizes: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Return each class's relative mean error, shrunk towards 1 as far as chance explains it."""
    sizes = _relative_sizes(sizes)
    members = np.bincount(classes, minlength=count)
    excess = np.bincount(classes, sizes - 1, count) / members.clip(min=1)
    # Neighbouring errors are alike, so chance is measured on each run of one class.
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    runs = np.add.reduceat(sizes - 1 - excess[classes], starts)
    noise = runs @ runs / len(sizes) / members.clip(min=1) + 1e-12
    between_variance = max(np.mean((excess**2 - noise)[members > 0]), 0)
    return (1 + excess * between_variance / (between_variance + noise)).clip(min=0.05)


def _error_quantiles(errors: np.ndarray, independent: float) -> np.ndarray:
    """Return the errors' quantiles, shrunk towards a t distribution's where errors are few."""
    ranks = np.arange(1, len(errors) + 1)
    empirical = np.interp(ndtr(SCORES) * (len(errors) + 1), ranks, np.sort(errors))
    weight = independent / (independent + PRIOR_ERRORS)
    decile_range = empirical[NINTH_DECILE] - empirical[-1 - NINTH_DECILE]
    width = decile_range / (2 * PRIOR_QUANTILES[NINTH_DECILE])
    usual = (weight * width + 1 - weight) * PRIOR_QUANTILES
    beyond = 2 * independent * ndtr(-np.abs(SCORES[1:] + SCORES[:-1]) / 2)
    weights = beyond / (beyond + PRIOR_ERRORS)
    shape = np.append(0, np.cumsum(weights * np.diff(empirical) + (1 - weights) * np.diff(usual)))
    # A skew that single errors show will last, but a run of errors on one side need not.
    bias = weight * independent / len(errors) * empirical[MIDDLE]
    return shape - shape[MIDDLE] + bias


@dataclass(frozen=True, eq=False)
class EmpiricalDistribution(Distribution):
    """Empirical quantiles at each step, joined into paths by a Gaussian copula."""

    location: np.ndarray
    bands: Bands
    response: np.ndarray  # the impulse response
    parameter_errors: np.ndarray  # a row for each independent source of parameter uncertainty
    steps: np.ndarray  # those that are dates of the forecast
    reversal: np.ndarray  # what is added if a recent level shift is undone
    chance_of_reversal: float

    def quantile(self, probability: Probability) -> np.ndarray:
        return self._at_scores(ndtri(probability))

    @one_thread()
    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        innovations = draw_innovations(count, len(self.response), random)
        moves = fftconvolve(innovations, self.response[None], axes=1)[:, self.steps]
        moves *= (self.bands.spread / np.sqrt(np.cumsum(self.response**2)))[self.steps]
        moves += random.standard_normal((count, len(self.parameter_errors))) @ self.parameter_errors
        # A path keeps to one of the two futures, so its scores share a draw.
        lasting = np.abs(self.reversal) * np.sqrt(self.chance_of_reversal)
        moves += random.standard_normal((count, 1)) * lasting
        return self._at_scores(moves / np.hypot(self._spread, lasting))

    @lazy_property
    def _spread(self) -> np.ndarray:
        return np.sqrt(self.bands.spread[self.steps] ** 2 + (self.parameter_errors**2).sum(axis=0))

    def _at_scores(self, scores: np.ndarray) -> np.ndarray:
        scores = np.clip(scores, -40, 40)
        places = (scores - SCORES[0]) / (SCORES[1] - SCORES[0])
        in_spreads = interpolate_quantiles(self.bands.shape[self.steps].T, places)
        past_switch = np.sign(self.reversal) * scores + ndtri(self.chance_of_reversal)
        undone = self.reversal * ndtr(past_switch / SWITCH_WIDTH)
        return self.location + self._spread * in_spreads + undone
