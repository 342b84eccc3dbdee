"""The autoregression that forecasts the residuals of the calendar regression.

The residuals are modelled as a sum of components that decay at different speeds. Their variances
maximise Whittle's likelihood on the cosine transform, which needs no taper for a random walk. The
autoregression is the best linear predictor for the resulting autocovariances (Brockwell and Davis,
Time Series: Theory and Methods, chapter 5).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.fft import dct
from scipy.linalg import solve_toeplitz
from scipy.optimize import nnls
from scipy.signal import fftconvolve, lfilter

from tsengine.data.series import filled
from tsengine.models.calendar import constants

LEAST_VARIANCE = 1e-12


def cosine_transform(values: np.ndarray) -> np.ndarray:
    """Take the discrete cosine transform along the last axis, and drop the term for the mean."""
    return dct(values, norm="ortho")[..., 1:]


@lru_cache(maxsize=4)
def spectral_components(
    count: int, periods: tuple[int, ...], lags: int, day: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Build white noise, and AR processes for the level, the slope and each seasonal period.

    If a day has several steps (`day`), stochastic cycles at its first harmonics are added.
    Returns their spectra at the frequencies of `cosine_transform`, and their autocovariances,
    with a row for each and a variance of 1.
    """
    angles = np.pi * np.arange(1, count) / count
    cosine = np.cos(angles)
    steps = np.arange(lags + 1)
    rows = [(np.ones(count - 1), np.where(steps == 0, 1.0, 0.0))]
    level_lives = constants.DECAY_RATIO ** np.arange(
        np.log(count / 2) / np.log(constants.DECAY_RATIO)
    )
    for life in (*level_lives, constants.WALK_LIFE * count):
        rows.append((_ar1_spectrum(life, cosine), np.exp(-steps / life)))
    # Short smooth swings, as in an epidemic or a moving average. Longer ones would run away.
    rows += [_ar2_component(life, cosine, steps) for life in level_lives[:2]]
    for period in periods:
        seasonal_cosine = np.cos(period * angles)
        for life in constants.SEASONAL_LIVES:
            if life * period <= 4 * count:
                covariance = np.where(steps % period == 0, np.exp(-steps / (life * period)), 0)
                rows.append((_ar1_spectrum(life, seasonal_cosine), covariance))
    for harmonic in range(1, min(constants.SMOOTH_HARMONICS, day // 2) + 1):
        angle = 2 * np.pi * harmonic / day
        above = np.cos(angles + angle)
        below = np.cos(angles - angle)
        for life in (day, 6 * day):
            spectrum = (_ar1_spectrum(life, above) + _ar1_spectrum(life, below)) / 2
            rows.append((spectrum, np.exp(-steps / life) * np.cos(angle * steps)))
    spectra, autocovariances = zip(*rows, strict=True)
    return np.array(spectra), np.array(autocovariances)


def _ar1_spectrum(life: float, cosine: np.ndarray) -> np.ndarray:
    """Return the spectrum of an AR(1) with variance 1 that decays by 1/e in `life` steps."""
    phi = np.exp(-1 / life)
    return (1 - phi**2) / ((1 - phi) ** 2 + 2 * phi * (1 - cosine))


def _ar2_component(
    life: float, cosine: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the spectrum and autocovariances of an AR(2) whose slope decays in `life` steps."""
    a = np.exp(-1 / (2 * life))
    b = np.exp(-1 / life)
    spectrum = (
        _ar1_spectrum(2 * life, cosine) * _ar1_spectrum(life, cosine) * (1 - a * b) / (1 + a * b)
    )
    covariance = (1 - b**2) * a ** (steps + 1) - (1 - a**2) * b ** (steps + 1)
    return spectrum, covariance / covariance[0]


def whittle_variances(
    spectra: np.ndarray,
    power: np.ndarray,
    start: np.ndarray | None = None,
    freedom: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Estimate the components' variances from a periodogram, by Whittle's likelihood.

    `freedom` is the share of each frequency's power that an earlier regression has left.
    """
    power = power + LEAST_VARIANCE
    variances = start
    if variances is None:  # each component alone just fits under the spectrum
        smoothed = np.convolve(np.pad(power, 3, "symmetric"), np.full(7, 1 / 7), "valid")
        variances = 0.5 / (spectra / smoothed).max(axis=1)
    for _ in range(constants.WHITTLE_ROUNDS):
        inverse = 1 / (variances @ spectra)
        observed = spectra @ (power * inverse**2)
        expected = spectra @ (freedom * inverse)
        variances = variances * observed / expected
    return variances


def _scoring_step(spectra: np.ndarray, power: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Improve the variances by a step of Fisher scoring, with a prior that is centred on them.

    A long series can so rule out the needless components that `whittle_variances` keeps.
    """
    spectrum = variances @ spectra
    shares = variances[:, None] * spectra / spectrum
    root = np.linalg.cholesky(shares @ shares.T / 2 + np.eye(len(shares)))
    target = shares @ ((power + LEAST_VARIANCE) / spectrum) / 2 + 1
    return variances * nnls(root.T, np.linalg.solve(root, target))[0].clip(min=1e-3)


@dataclass(frozen=True, eq=False)
class ResidualAutoregression:
    """A high-order autoregression about a linear trend, with the values that it was fitted to."""

    values: np.ndarray  # with gaps interpolated
    level: float  # of the trend, at the last value
    drift: float  # per step
    drift_sd: float  # its standard error
    pattern: np.ndarray  # of any cycle that the calendar lacks, from the last value on
    polynomial: np.ndarray  # 1, then minus the coefficient of each lag
    sd: float  # the standard deviation of a one-step error

    def errors(self, values: np.ndarray) -> np.ndarray:
        """Return the one-step errors of any values that end on the same date as its own."""
        detrended = values - self._deterministic(np.arange(1 - len(values), 1))
        before = np.full(len(self.polynomial) - 1, detrended[:5].mean())  # a constant past
        return fftconvolve(np.append(before, detrended), self.polynomial, "valid")

    def ahead(self, steps: int) -> np.ndarray:
        """Return the point forecasts."""
        lags = len(self.polynomial) - 1
        latest_first = self.values[::-1][:lags] - self._deterministic(-np.arange(lags))
        state = -np.correlate(self.polynomial[1:], latest_first, "full")[lags - 1 :]
        departures = lfilter([1.0], self.polynomial, np.zeros(steps), zi=state)[0]
        return self._deterministic(np.arange(1, steps + 1)) + departures

    def response(self, steps: int) -> np.ndarray:
        """Return the impulse response, or psi weights."""
        return lfilter([1.0], self.polynomial[:steps], np.eye(1, steps)[0])

    def _deterministic(self, steps: np.ndarray) -> np.ndarray:
        """Return the trend and the cycle at these steps from the last value."""
        return self.level + self.drift * steps + self.pattern[steps % len(self.pattern)]


def fit_autoregression(
    values: np.ndarray, periods: tuple[int, ...], day: int
) -> ResidualAutoregression:
    """Fit the autoregression by solving the Yule–Walker equations for the fitted components.

    `periods` are the calendar's seasonal periods, and `day` is the number of steps in a day.
    """
    values = filled(values)
    cycle = _other_cycle(values, periods)
    periods += cycle
    if cycle and day > 1:  # or changes in the intraday profile would mimic it, at the wrong speed
        day = cycle[0]
    pattern = _mean_cycle(values, cycle[0]) if cycle else np.zeros(1)
    repeated = pattern[np.arange(1 - len(values), 1) % len(pattern)]
    values = values - repeated
    lags = min(
        max(constants.FEWEST_LAGS, 5 * max(periods, default=0)), constants.MOST_LAGS, len(values)
    )
    periods = tuple(period for period in periods if 2 * period <= lags)
    intraday_period = day if day in periods else 1
    spectra, autocovariances = spectral_components(len(values), periods, lags, intraday_period)
    drift, drift_sd = _drift(values, spectra)
    detrended = values - drift * np.arange(1 - len(values), 1)
    # Outages, bursts and older regimes would pull a mean away from the usual level.
    level = np.median(detrended[-len(values) // constants.LEVEL_PART :])
    power = cosine_transform(detrended) ** 2
    variances = whittle_variances(spectra, power)
    covariance = _scoring_step(spectra, power, variances) @ autocovariances
    covariance[0] *= 1 + 1e-11  # keeps the equations solvable for a series without noise
    weights = solve_toeplitz(covariance[:-1], covariance[1:], check_finite=False)
    sd = np.sqrt(covariance[0] - weights @ covariance[1:])
    return ResidualAutoregression(
        values + repeated, level, drift, drift_sd, pattern, np.append(1, -weights), sd
    )


def _drift(values: np.ndarray, spectra: np.ndarray) -> tuple[float, float]:
    """Estimate the drift and its standard error by GLS, and shrink both unless it is clear.

    The drift is no steeper than the latest values bear out, since growth may have levelled off.
    """
    transformed = cosine_transform(values)
    ramp = cosine_transform(np.arange(len(values), dtype=float))
    weights = ramp
    variances = None
    for _ in range(2):
        precision = weights @ ramp
        detrended = transformed - ramp * (weights @ transformed) / precision
        freedom = 1 - weights * ramp / precision
        variances = whittle_variances(spectra, detrended**2, variances, freedom)
        weights = ramp / (variances @ spectra)
    drift = (weights @ transformed) / (weights @ ramp)
    standard_error = (weights @ ramp) ** -0.5
    shrinkage = drift**2 / (drift**2 + (constants.CLEAR_DRIFT * standard_error) ** 2)
    drift *= shrinkage
    latest = values[-max(len(values) // constants.LATEST_PART, 4) :]
    slope = np.polyfit(np.arange(len(latest)), latest, 1)[0]
    borne_out = drift * np.clip(slope / (constants.SLOWING * drift or 1), 0, 1) ** 2
    return borne_out, np.hypot(shrinkage * standard_error, (drift - borne_out) / 2)


def _mean_cycle(values: np.ndarray, period: int) -> np.ndarray:
    """Average the complete cycles after detrending, starting at the last value's phase."""
    cycles = values[len(values) % period :].reshape(-1, period)
    slope = (cycles[-1].mean() - cycles[0].mean()) / (cycles.size - period)
    pattern = cycles.mean(axis=0) - slope * np.arange(period)
    return np.roll(pattern - pattern.mean(), 1)


def _other_cycle(values: np.ndarray, periods: tuple[int, ...]) -> tuple[int, ...]:
    """Find the period of any clear cycle that the calendar lacks, such as a tide's or a rota's."""
    changes = np.diff(values)
    changes = changes.clip(*np.quantile(changes, [0.02, 0.98]))
    changes -= changes.mean()
    products = fftconvolve(changes, changes[::-1])[len(changes) - 1 :][: len(changes) // 5]
    if not (products < 0).any():
        return ()
    first_trough = np.argmax(products < 0)
    lag = int(first_trough + products[first_trough:].argmax())
    is_clear = products[lag] > constants.CLEAR_CYCLE * products[0]
    return (lag,) if is_clear and all(lag % period for period in periods) else ()
