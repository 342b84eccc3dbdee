import numpy as np
import pytest
from pytest import approx
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from statsmodels.tsa.arima_process import arma_acovf

from tests.series import noise
from tsengine.compiled.arma import coefficients_of, polynomials
from tsengine.compiled.filters import innovations, interpolate
from tsengine.compiled.optimiser import APPROXIMATE, EXACT, TIGHT_TOLERANCE, maximise
from tsengine.explore.differences import difference
from tsengine.models.arima.problem import NO_GAPS, locate_gaps


def some_model(random):
    shape = (*random.integers(0, [3, 3, 3, 2]).tolist(), 4)
    return shape, coefficients_of(random.uniform(-0.6, 0.6, sum(shape[:4])), shape)


def covariance_of(shape, coefficients, length):
    return toeplitz(arma_acovf(*polynomials(coefficients, shape), length))


@pytest.mark.parametrize("seed", range(8))
def test_a_filter_that_converges_between_gaps_is_still_a_cholesky_factor(seed):
    random = np.random.default_rng(seed)
    shape, coefficients = some_model(random)
    y = noise(700, seed)
    missing = np.isin(np.arange(700), [3, 300, 301, 304, 650])
    errors, variances = innovations(coefficients, shape, y[None], locate_gaps(missing, (0, 0, 4)))
    factor = np.linalg.cholesky(covariance_of(shape, coefficients, 700)[~missing][:, ~missing])
    deviations = np.sqrt(variances[~missing])
    assert deviations == approx(np.diag(factor), abs=1e-9)
    assert errors[0, ~missing] / deviations == approx(
        np.linalg.solve(factor, y[~missing]), abs=1e-8
    )


@pytest.mark.parametrize("seed", range(12))
def test_interpolation_is_generalised_least_squares_on_a_pulse_for_each_gap(seed):
    random = np.random.default_rng(seed)
    shape, coefficients = some_model(random)
    differences = (seed % 2, seed // 2 % 2, 4)
    missing = np.isin(np.arange(60), [1, *random.integers(2, 59, 8)])
    series = difference(noise(60, seed), *differences)
    pulses = difference(np.eye(60)[missing], *differences)
    weighted = np.linalg.solve(covariance_of(shape, coefficients, len(series)), pulses.T).T
    sizes = np.linalg.solve(weighted @ pulses.T, weighted @ series)
    result = interpolate(coefficients, shape, series, locate_gaps(missing, differences))
    assert result == approx(series - sizes @ pulses, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_approximate_jacobian_leads_close_to_the_maximum_of_a_long_series(seed):
    shape = (2, 1, 1, 1, 4)
    signs = np.random.default_rng(seed).choice([-1, 1], 5)
    truth = np.array([0.7, 0.4, -0.5, 0.5, -0.5]) * signs[[0, 1, 0, 3, 3]]
    ar, ma = polynomials(coefficients_of(truth, shape), shape)
    y = lfilter(ma, ar, noise(3000, seed))[None]
    approximate, _ = maximise(np.zeros(5), shape, y, NO_GAPS, 1e-4, APPROXIMATE)
    exact, _ = maximise(truth.copy(), shape, y, NO_GAPS, TIGHT_TOLERANCE, EXACT)
    assert 3000 / 2 * np.log(approximate / exact) == approx(0, abs=0.05)
