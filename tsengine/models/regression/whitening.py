"""A fitted ARIMA model as a filter: it turns regression with its errors into least squares.

Harvey and Phillips (1979), Maximum likelihood estimation of regression models with
autoregressive-moving average disturbances, Biometrika 66.
"""

import numpy as np

from tsengine.compiled.filters import innovations
from tsengine.explore.differences import difference, differencing_polynomial
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.regressors import Columns


def whitened(fit: ArimaFit, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's standardised prediction errors, and their variances, where `fit` has residuals."""
    problem = fit.problem
    columns = np.ascontiguousarray(difference(problem.bridged(rows), *problem.differences))
    coefficients = fit.estimates[: fit.lost_degrees]
    errors, variances = innovations(coefficients, fit.spec.shape, columns, problem.gaps)
    is_seen = ~np.isnan(fit.errors[-len(variances) :])
    errors = errors.compress(is_seen, axis=1)
    errors /= np.sqrt(variances[is_seen])
    return errors, variances[is_seen]


def shock_filter(fit: ArimaFit) -> tuple[np.ndarray, np.ndarray]:
    """The numerator and denominator that turn the series into its shocks, from a past of zeros."""
    ar, ma = fit.polynomials
    return np.convolve(ar, differencing_polynomial(*fit.problem.differences)), ma


def regressors_of(fit: ArimaFit) -> Columns:
    """Every column of the regression part, the constant and Fourier terms included."""
    steps = np.arange(1.0, len(fit.y) + 1)
    return fit.problem.regressors(fit.spec.constant, steps, fit.problem.exog)
