"""Sample paths and theoretical moments of known processes, whose innovations have variance 1."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.lazy import lazy_property
from tsengine.models.arima.spec import Spec

ROUNDING = 1e-6  # a double root is found to about eight digits
LARGEST = 1e12  # an explosive path stops here, long before its squares overflow
Factor = tuple[np.ndarray, int]  # a polynomial in Bᵐ by rising power, and m


@dataclass(frozen=True)
class Process:
    """The process drift·t + swing·sin(2πt / season) + seasonal ARIMA noise, with R's signs.

    `sums` and `seasonal_sums` are the orders of integration, d and D. Links use these names.
    """

    ar: tuple[float, ...] = ()
    ma: tuple[float, ...] = ()
    sar: tuple[float, ...] = ()
    sma: tuple[float, ...] = ()
    sums: int = 0
    seasonal_sums: int = 0
    season: int = 1
    drift: float = 0.0
    swing: float = 0.0

    @property
    def spec(self) -> Spec:
        order = len(self.ar), self.sums, len(self.ma)
        return Spec(order, (len(self.sar), self.seasonal_sums, len(self.sma)), self.season)

    @property
    def coefficients(self) -> np.ndarray:
        return np.array([*self.ar, *self.ma, *self.sar, *self.sma])

    @property
    def _factors(self) -> dict[str, list[Factor]]:
        difference = np.array([1.0, -1.0])
        ar = [
            (-np.array([-1.0, *self.ar]), 1),
            (-np.array([-1.0, *self.sar]), self.season),
            *[(difference, 1)] * self.sums,
            *[(difference, self.season)] * self.seasonal_sums,
        ]
        ma = [(np.array([1.0, *self.ma]), 1), (np.array([1.0, *self.sma]), self.season)]
        return {"AR": ar, "MA": ma}

    @lazy_property
    def roots(self) -> dict[str, np.ndarray]:
        """Inverse roots, found factor by factor so that repeated ones stay accurate."""
        return {
            side: np.concatenate([_roots(*factor) for factor in factors])
            for side, factors in self._factors.items()
        }

    @lazy_property
    def cancelled(self) -> np.ndarray:
        """A mask of the AR roots that an equal MA root cancels."""
        unmatched = self.roots["MA"].copy()
        cancelled = np.zeros(len(self.roots["AR"]), bool)
        for i, root in enumerate(self.roots["AR"]):
            equal = np.flatnonzero(abs(unmatched - root) < ROUNDING)
            if len(equal):
                cancelled[i] = True
                unmatched[equal[0]] = np.inf  # each MA root cancels only one AR root
        return cancelled

    @lazy_property
    def polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """The expanded AR polynomial, with differences, and MA polynomial, less common factors."""
        shared = np.atleast_1d(np.poly(self.roots["AR"][self.cancelled])).real
        ar, _ = np.polydiv(_product(self._factors["AR"]), shared)
        ma, _ = np.polydiv(_product(self._factors["MA"]), shared)
        return ar, ma

    @property
    def largest_root(self) -> float:
        largest = float(abs(self.roots["AR"][~self.cancelled]).max(initial=0))
        return 1.0 if abs(largest - 1) < ROUNDING else largest

    @property
    def stable(self) -> bool:
        """Whether the noise is stationary, whatever the mean does."""
        return self.largest_root < 1

    @property
    def stationary(self) -> bool:
        return self.stable and not self.drift and not self.swing

    def mean(self, length: int) -> np.ndarray:
        t = np.arange(1, length + 1)
        return self.drift * t + self.swing * np.sin(2 * np.pi * t / self.season)

    def response(self, length: int) -> np.ndarray:
        """Compute the impulse response (the ψ weights) after 0, 1, 2… steps."""
        from statsmodels.tsa.arima_process import arma_impulse_response

        return arma_impulse_response(*self.polynomials, length)

    def autocovariances(self, lags: int) -> np.ndarray:
        """Compute the autocovariances of the noise from lag 0. The noise must be stationary."""
        from statsmodels.tsa.arima_process import arma_acovf

        ar, ma = self.polynomials
        return arma_acovf(ar, ma, max(lags + 1, len(ar), len(ma)))[: lags + 1]

    def covariance(self, lag: int, length: int) -> np.ndarray:
        """Compute the covariance between each step and the one `lag` steps later."""
        if self.stable:
            return np.full(length - lag, self.autocovariances(lag)[lag])
        weights = self.response(length)
        return np.cumsum(weights[: length - lag] * weights[lag:])

    def correlations(self, lags: int) -> pd.DataFrame | None:
        """Compute the true ACF and PACF from lag 0, or None if the process is not stationary."""
        from statsmodels.tsa.stattools import levinson_durbin

        if not self.stationary:
            return None
        covariances = self.autocovariances(lags)
        pacf = levinson_durbin(covariances, lags, isacov=True)[2]
        return pd.DataFrame({"ACF": covariances / covariances[0], "PACF": pacf})

    def paths(self, count: int, length: int, seed: int) -> np.ndarray:
        """Simulate a path in each row. A seed gives the same innovations for any coefficients."""
        from scipy.signal import lfilter

        shocks, starts = np.random.default_rng(seed).spawn(2)
        ar, ma = self.polynomials
        size = max(len(ar), len(ma), 2)
        ar = np.pad(ar, (0, size - len(ar)))
        ma = np.pad(ma, (0, size - len(ma)))
        state = np.zeros((count, size - 1))
        if self.stable:
            state = starts.standard_normal(state.shape) @ _stationary_state_root(ar, ma)
        noise = lfilter(ma, ar, shocks.standard_normal((count, length)), zi=state)[0]
        within = np.logical_and.accumulate((abs(noise) < LARGEST).all(axis=0))
        return (noise + self.mean(length))[:, : within.sum()]


@dataclass(frozen=True)
class Harmonic(Process):
    """A·cos θt + B·sin θt, with A and B drawn once from the standard normal."""

    angle: float = 1.0

    @lazy_property
    def roots(self) -> dict[str, np.ndarray]:
        return {"AR": np.exp([1j * self.angle, -1j * self.angle]), "MA": np.zeros(0, complex)}

    @property
    def stable(self) -> bool:
        return True

    def autocovariances(self, lags: int) -> np.ndarray:
        return np.cos(self.angle * np.arange(lags + 1))

    def correlations(self, lags: int) -> pd.DataFrame:
        pacf = [1, np.cos(self.angle), -1]  # two values fix all others, so there is no lag 3
        return pd.DataFrame({"ACF": pd.Series(self.autocovariances(lags)), "PACF": pd.Series(pacf)})

    def paths(self, count: int, length: int, seed: int) -> np.ndarray:
        angles = self.angle * np.arange(1, length + 1)
        weights = np.random.default_rng(seed).standard_normal((count, 2))
        return weights @ np.array([np.cos(angles), np.sin(angles)])


def _roots(polynomial: np.ndarray, lag: int) -> np.ndarray:
    """Find the inverse roots in B of a polynomial in Bᵐ. Each root in Bᵐ gives m of them."""
    roots = np.roots(np.trim_zeros(polynomial, "b")).astype(complex)
    return np.outer(roots ** (1 / lag), np.exp(2j * np.pi * np.arange(lag) / lag)).ravel()


def _product(factors: list[Factor]) -> np.ndarray:
    product = np.ones(1)
    for polynomial, lag in factors:
        in_single_steps = np.zeros(lag * len(polynomial))
        in_single_steps[::lag] = polynomial
        product = np.convolve(product, in_single_steps)
    return np.trim_zeros(product, "b")


def _stationary_state_root(ar: np.ndarray, ma: np.ndarray) -> np.ndarray:
    """Return the square root of the filter state's stationary covariance, to avoid a burn-in."""
    from scipy.linalg import companion, solve_discrete_lyapunov

    loadings = (ma - ar)[1:]
    values, vectors = np.linalg.eigh(
        solve_discrete_lyapunov(companion(ar).T, np.outer(loadings, loadings))
    )
    return vectors * np.sqrt(values.clip(0)) @ vectors.T
