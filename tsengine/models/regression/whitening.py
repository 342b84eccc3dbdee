"""A fitted ARIMA model as a filter: it turns regression with its errors into least squares."""

import numpy as np

from tsengine.data.series import filled
from tsengine.explore.differences import difference
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.kernel.filters import innovations


def whitened(fit: ArimaFit, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's standardised prediction errors, and their variances, where `fit` has residuals."""
    problem = fit.problem
    if len(problem.gaps[0]):
        rows = np.array([filled(row) for row in rows + 0 * problem.values])
    columns = np.ascontiguousarray(difference(rows, *problem.differences))
    coefficients = fit.estimates[: fit.lost_degrees]
    errors, variances = innovations(coefficients, fit.spec.shape, columns, problem.gaps)
    seen = ~np.isnan(fit.errors[-len(variances) :])
    return errors.compress(seen, axis=1) / np.sqrt(variances[seen]), variances[seen]


def regressors_of(fit: ArimaFit) -> dict[str, np.ndarray]:
    """Every column of the regression part, the constant and Fourier terms included."""
    steps = np.arange(1.0, len(fit.y) + 1)
    return fit.problem.regressors(fit.spec.constant, steps, fit.problem.exog)
