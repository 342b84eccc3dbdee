"""The best linear forecast of what the calendar leaves, from its autocovariances.

See Brockwell and Davis, Time Series: Theory and Methods, chapter 5.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, idct
from scipy.linalg import solve_toeplitz
from scipy.signal import fftconvolve, lfilter
from scipy.sparse.linalg import LinearOperator, cg

from tsengine.data.series import filled
from tsengine.models.calendar.spectrum import cosines, processes, variances_of

FEWEST_LAGS = 500
MOST_LAGS = 3100
CLEAR_CYCLE = 0.5  # the autocorrelation of the changes
CLEAR_DRIFT = 3.0  # standard errors, at which half of it is believed
DRIFT_LIFE = 3  # in lengths of the history
DRIFT_DOUBT = 0.3  # the share of the drift by which it may change
CLEAR_SHIFT = 6.0  # standard errors
SHIFT_ROWS = (4, 60)  # the least and the most that a recent shift has lasted


def _expected_in_gaps(values: np.ndarray, gaps: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    precision = np.append(0, 1 / spectrum)

    def pull(series: np.ndarray) -> np.ndarray:
        return idct(precision * dct(series))[gaps]

    def on_gaps(changes: np.ndarray) -> np.ndarray:
        series = np.zeros(len(values))
        series[gaps] = changes
        return series

    operator = LinearOperator((len(gaps), len(gaps)), lambda x: pull(on_gaps(x)), dtype=float)
    return values - on_gaps(cg(operator, pull(values), rtol=0.01, maxiter=10)[0])


@dataclass(frozen=True, eq=False)
class LongMemory:
    """A long autoregression about a straight line, and the values that it was fitted to."""

    values: np.ndarray  # with gaps filled
    drift: float  # a step
    drift_doubt: float  # the standard deviation of the future's
    shape: np.ndarray  # of any cycle that the calendar lacks, from the last value on
    polynomial: np.ndarray  # 1, then minus the weight of each lag
    deviation: float  # of a one-step error

    def errors(self, values: np.ndarray) -> np.ndarray:
        """One step ahead, for any values that end with its own. Before them, all stood still."""
        left = values - self._usual(np.arange(1 - len(values), 1))
        before = np.full(len(self.polynomial) - 1, left[:5].mean())
        return fftconvolve(np.append(before, left), self.polynomial, "valid")

    def ahead(self, steps: int) -> np.ndarray:
        lags = len(self.polynomial) - 1
        latest_first = self.values[::-1][:lags] - self._usual(-np.arange(lags))
        state = -np.correlate(self.polynomial[1:], latest_first, "full")[lags - 1 :]
        departures = lfilter([1.0], self.polynomial, np.zeros(steps), zi=state)[0]
        future = np.arange(1, steps + 1)
        return self._line(self._drifted(future)) + self.shape[future % len(self.shape)] + departures

    def _drifted(self, steps: np.ndarray) -> np.ndarray:
        """The steps' worth of drift so many steps ahead: it slowly fades."""
        life = DRIFT_LIFE * len(self.values)
        return -life * np.expm1(-steps / life)

    def response(self, steps: int) -> np.ndarray:
        """To an error of 1."""
        return lfilter([1.0], self.polynomial[:steps], np.eye(1, steps)[0])

    def _usual(self, steps: np.ndarray) -> np.ndarray:
        return self._line(steps) + self.shape[steps % len(self.shape)]

    def _line(self, steps: np.ndarray) -> np.ndarray:
        """At these steps from the last value."""
        return self.values.mean() + self.drift * (steps + (len(self.values) - 1) / 2)


def memory_of(values: np.ndarray, periods: tuple[int, ...], day: int) -> LongMemory:
    """`periods` are those of the calendar, and `day` is the number of steps in one."""
    gaps = np.flatnonzero(np.isnan(values))
    values = filled(values)
    cycle = _other_cycle(values, periods)
    periods += cycle
    if cycle and day > 1:  # or changes in the day's shape would mimic it, at the wrong speed
        day = cycle[0]
    shape = _mean_shape(values, cycle[0]) if cycle else np.zeros(1)
    repeated = shape[np.arange(1 - len(values), 1) % len(shape)]
    values = values - repeated
    lags = min(max(FEWEST_LAGS, 5 * max(periods, default=0)), MOST_LAGS, len(values))
    periods = tuple(period for period in periods if 2 * period <= lags)
    spectra, autocovariances = processes(len(values), periods, lags, day if day in periods else 1)
    drift, error = _drift(cosines(values), spectra)
    line = drift * np.arange(len(values))
    left = values - line
    variances = variances_of(spectra, cosines(left) ** 2)
    if len(gaps):
        for _ in range(2):
            spectrum = variances @ spectra
            left = _expected_in_gaps(left, gaps, spectrum)
            # Expected values are smoother than real ones would have been.
            unseen = len(gaps) / len(left) * np.minimum(spectrum, 1 / np.mean(1 / spectrum))
            variances = variances_of(spectra, cosines(left) ** 2 + unseen, variances)
    covariance = variances @ autocovariances
    covariance[0] *= 1 + 1e-11  # keeps the equations solvable for a series without noise
    weights = solve_toeplitz(covariance[:-1], covariance[1:], check_finite=False)
    deviation = np.sqrt(covariance[0] - weights @ covariance[1:])
    doubt = np.hypot(error, DRIFT_DOUBT * drift)
    return LongMemory(
        left + line + repeated, drift, doubt, shape, np.append(1, -weights), deviation
    )


def _drift(transformed: np.ndarray, spectra: np.ndarray) -> tuple[float, float]:
    """By generalised least squares, shrunk unless it is clear; and its error."""
    ramp = cosines(np.arange(len(transformed) + 1.0))
    weights = ramp
    variances = None
    for _ in range(2):
        precision = weights @ ramp
        left = transformed - ramp * (weights @ transformed) / precision
        variances = variances_of(spectra, left**2, variances, 1 - weights * ramp / precision)
        weights = ramp / (variances @ spectra)
    drift = (weights @ transformed) / (weights @ ramp)
    error = (weights @ ramp) ** -0.5
    kept = drift**2 / (drift**2 + (CLEAR_DRIFT * error) ** 2)
    return kept * drift, kept * error


def recent_shift(values: np.ndarray, memory: LongMemory, day: int) -> np.ndarray:
    """What to add to the values before a clear and recent shift of level, if there is one.

    The test is that of Tsay (1988), and nearly all values since must be at the new level.
    """
    count = len(values)
    values = filled(values)
    errors = memory.errors(values)
    shortest = SHIFT_ROWS[0] * day
    longest = min(SHIFT_ROWS[1] * day, count // 3, len(memory.polynomial))
    if longest < shortest:
        return np.zeros(count)
    step = np.cumsum(memory.polynomial)[:longest]
    products = np.correlate(errors[-len(step) :], step, "full")[len(step) - 1 :][::-1]
    energies = np.cumsum(step**2)
    scores = np.abs(products) / np.sqrt(energies)
    lasted = shortest + int(scores[shortest - 1 :].argmax())
    size = products[lasted - 1] / energies[lasted - 1]
    is_clear = scores[lasted - 1] > CLEAR_SHIFT * errors[:-lasted].std()
    moved = (values[-lasted:] - np.median(values[:-lasted][-7 * day :])) / (size or 1)
    if not is_clear or np.mean(np.abs(moved - 1) < 0.5) < 0.9:
        return np.zeros(count)
    return np.where(np.arange(count) < count - lasted, size, 0)


def _mean_shape(values: np.ndarray, period: int) -> np.ndarray:
    """Over the whole cycles, starting at the last value's place in the cycle."""
    cycles = values[len(values) % period :].reshape(-1, period)
    slope = (cycles[-1].mean() - cycles[0].mean()) / (cycles.size - period)
    shape = cycles.mean(axis=0) - slope * np.arange(period)
    return np.roll(shape - shape.mean(), 1)


def _other_cycle(values: np.ndarray, periods: tuple[int, ...]) -> tuple[int, ...]:
    """A clear cycle that the calendar does not have, such as the tide's or a rota's."""
    changes = np.diff(values)
    changes = changes.clip(*np.quantile(changes, [0.02, 0.98]))
    changes -= changes.mean()
    products = fftconvolve(changes, changes[::-1])[len(changes) - 1 :][: len(changes) // 5]
    if not (products < 0).any():
        return ()
    first_trough = np.argmax(products < 0)
    lag = int(first_trough + products[first_trough:].argmax())
    is_clear = products[lag] > CLEAR_CYCLE * products[0]
    return (lag,) if is_clear and all(lag % period for period in periods) else ()
