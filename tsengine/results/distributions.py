"""The joint distributions that a forecast can have. In every array, the last axis is the date."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from tsengine.lazy import lazy_property

Probability = float | np.ndarray  # one for all dates, or one for each
SCORES = np.linspace(-6, 6, 97)  # the normal scores at which a mean is integrated
WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()
LONGEST_TAIL = 30  # in widths of the 95% interval


class Distribution(ABC):
    """A joint distribution over future dates. A subclass supplies quantiles and sample paths."""

    @abstractmethod
    def quantile(self, probability: Probability) -> np.ndarray: ...

    @abstractmethod
    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Simulate sample paths, one a row, which follow the quantiles at each date."""

    @property
    def mean(self) -> np.ndarray:
        """The expected value at each date. A subclass overrides this if it has a closed form."""
        return self._integral

    @lazy_property
    def _integral(self) -> np.ndarray:
        """Integrate the quantile function, by the trapezoidal rule in normal scores.

        The exponential of a t distribution has no finite mean, so the far tails are capped.
        """
        median = self.quantile(0.5)
        width = self.quantile(0.975) - self.quantile(0.025)
        cap = np.where(width > 0, LONGEST_TAIL * width, np.inf)
        excess = np.zeros(len(median))
        for probability, weight in zip(ndtr(SCORES), WEIGHTS, strict=True):
            excess += weight * (self.quantile(probability) - median).clip(-cap, cap)
        return median + excess

    @property
    def centre(self) -> np.ndarray:
        """The fan's central line."""
        return self.mean if self.centre_name == "mean" else self.quantile(0.5)

    @property
    def centre_name(self) -> str:
        return "median"

    @property
    def half_band(self) -> np.ndarray:
        """Half the width of the central 68% interval: for a normal, the standard deviation."""
        return (self.quantile(ndtr(1)) - self.quantile(ndtr(-1))) / 2

    @property
    def unbounded(self) -> "Distribution":
        """The distribution before any bounds were applied."""
        return self

    @property
    def is_cut(self) -> bool:
        """Whether a bound cuts into the 99% band."""
        return False


@dataclass(frozen=True, eq=False)
class StudentT(Distribution):
    """A normal or Student's t distribution at each date, as from a linear model."""

    location: np.ndarray
    scale: np.ndarray
    response: np.ndarray  # the impulse response, which correlates the dates of a path
    degrees: float = np.inf  # of freedom
    persistent_share: np.ndarray | float = 0.0  # of the variance, from an error shared by all dates
    centre_name = "mean"

    def quantile(self, probability: Probability) -> np.ndarray:
        if self.degrees == np.inf:
            return self.location + ndtri(probability) * self.scale
        return self.location + stdtrit(self.degrees, probability) * self.scale

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        errors = simulate_errors(self.response, count, random)
        standard = errors * np.sqrt((1 - self.persistent_share) / np.cumsum(self.response**2))
        standard += random.standard_normal((count, 1)) * np.sqrt(self.persistent_share)
        if self.degrees < np.inf:  # each path has a volatility of its own
            standard /= np.sqrt(random.chisquare(self.degrees, (count, 1)) / self.degrees)
        return self.location + standard * self.scale

    @property
    def mean(self) -> np.ndarray:
        return self.location


def draw_innovations(count: int, steps: int, random: np.random.Generator) -> np.ndarray:
    """Draw standard normal innovations, a row for each path.

    They are drawn date by date from a stream of their own, so that a longer horizon only extends
    the same paths.
    """
    return random.spawn(1)[0].standard_normal((steps, count)).T


def simulate_errors(response: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Simulate forecast errors, by convolving standard normal innovations with the response."""
    steps = len(response)
    innovations = np.fft.rfft(draw_innovations(count, steps, random), 2 * steps)
    return np.fft.irfft(innovations * np.fft.rfft(response, 2 * steps))[:, :steps]


def interpolate_quantiles(quantiles: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Interpolate linearly in each date's column of quantiles, and extrapolate past both ends.

    A place of 2.5 lies half way from the quantile in row 2 to that in row 3.
    """
    count, steps = quantiles.shape
    below = places.astype(int).clip(0, count - 2)
    low = quantiles[below, np.arange(steps)]
    high = quantiles[below + 1, np.arange(steps)]
    return low + (places - below) * (high - low)


def as_student_t(distribution: Distribution) -> StudentT:
    """Narrow the type, for methods that build on a linear model's forecast."""
    assert isinstance(distribution, StudentT)
    return distribution


@dataclass(frozen=True, eq=False)
class Averaged(StudentT):
    """The average of several models' forecasts."""

    disagreement: np.ndarray = field(kw_only=True)  # the variance between their centres


@dataclass(frozen=True, eq=False)
class Mapped(Distribution):
    """Another distribution through an increasing function, such as a transform's inverse."""

    inner: Distribution
    function: Callable[[np.ndarray], np.ndarray]

    def quantile(self, probability: Probability) -> np.ndarray:
        return self.function(self.inner.quantile(probability))

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.function(self.inner.paths(count, random))


@dataclass(frozen=True, eq=False)
class Adjusted(Distribution):
    """Another distribution, scaled and shifted at each date."""

    inner: Distribution
    scale: np.ndarray | float = 1.0  # never negative
    shift: np.ndarray | float = 0.0
    shows_mean: np.ndarray | bool = False  # where a value was set, so that the line meets it
    centre_name = "adjusted"

    def quantile(self, probability: Probability) -> np.ndarray:
        return self.scale * self.inner.quantile(probability) + self.shift

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.scale * self.inner.paths(count, random) + self.shift

    @property
    def mean(self) -> np.ndarray:
        return self.scale * self.inner.mean + self.shift

    @property
    def centre(self) -> np.ndarray:
        return np.where(self.shows_mean, self.mean, self.scale * self.inner.centre + self.shift)


@dataclass(frozen=True, eq=False)
class Bounded(Distribution):
    """Another distribution, with whatever lies beyond a bound moved onto it."""

    inner: Distribution
    lower: float = -np.inf
    upper: float = np.inf

    def quantile(self, probability: Probability) -> np.ndarray:
        return self.inner.quantile(probability).clip(self.lower, self.upper)

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.inner.paths(count, random).clip(self.lower, self.upper)

    @property
    def mean(self) -> np.ndarray:
        mean = self.inner.mean.clip(self.lower, self.upper)
        if not self.is_cut:
            return mean
        return np.where(self._is_cut_at, self._integral, mean)

    @property
    def centre(self) -> np.ndarray:
        if self.centre_name == "mean":
            return self.mean
        return self.inner.centre.clip(self.lower, self.upper)

    @property
    def centre_name(self) -> str:
        """A symmetric fan's line is only its median once it is cut. Counts keep their mean."""
        if self.is_cut and np.array_equal(self.inner.centre, self.inner.quantile(0.5)):
            return "median"
        return self.inner.centre_name

    @property
    def unbounded(self) -> Distribution:
        return self.inner.unbounded

    @property
    def is_cut(self) -> bool:
        return bool(self._is_cut_at.any())

    @lazy_property
    def _is_cut_at(self) -> np.ndarray:
        below = self.inner.quantile(0.005) < self.lower
        above = self.inner.quantile(0.995) > self.upper
        return below | above


@dataclass(frozen=True, eq=False)
class Rounded(Distribution):
    """Another distribution, rounded to whole numbers. Its mean and centre are left unrounded."""

    inner: Distribution

    def quantile(self, probability: Probability) -> np.ndarray:
        return self.inner.quantile(probability).round() + 0.0  # no negative zero

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.inner.paths(count, random).round() + 0.0

    @property
    def mean(self) -> np.ndarray:
        return self.inner.mean

    @property
    def centre(self) -> np.ndarray:
        return self.inner.centre

    @property
    def centre_name(self) -> str:
        return self.inner.centre_name

    @property
    def unbounded(self) -> Distribution:
        return self.inner.unbounded


@dataclass(frozen=True, eq=False)
class Accumulated(Distribution):
    """The running total of another distribution. Its quantiles are those of simulated paths."""

    inner: Distribution
    start: float

    @lazy_property
    def _ordered(self) -> np.ndarray:
        count = min(2000, 2_000_000 // len(self.inner.centre))
        return np.sort(self.paths(count, np.random.default_rng(0)), axis=0)

    def quantile(self, probability: Probability) -> np.ndarray:
        count, steps = self._ordered.shape
        rows = np.round(np.multiply(probability, count - 1)).astype(int)
        return self._ordered[rows, np.arange(steps)]

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.start + self.inner.paths(count, random).cumsum(axis=1)

    @property
    def mean(self) -> np.ndarray:
        return self.start + self.inner.mean.cumsum()


@dataclass(frozen=True, eq=False)
class Sliced(Distribution):
    """Another distribution without its first dates."""

    inner: Distribution
    skipped: int

    def quantile(self, probability: Probability) -> np.ndarray:
        if np.ndim(probability):
            probability = np.concatenate([np.full(self.skipped, 0.5), probability])
        return self.inner.quantile(probability)[self.skipped :]

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.inner.paths(count, random)[:, self.skipped :]

    @property
    def mean(self) -> np.ndarray:
        return self.inner.mean[self.skipped :]

    @property
    def centre(self) -> np.ndarray:
        return self.inner.centre[self.skipped :]

    @property
    def centre_name(self) -> str:
        return self.inner.centre_name
