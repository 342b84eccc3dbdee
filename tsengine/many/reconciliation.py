"""Minimum trace (MinT) reconciliation, with a shrinkage estimate of the errors' covariance.

It is the method of Wickramasuriya, Athanasopoulos and Hyndman (2019), "Optimal forecast
reconciliation for hierarchical and grouped time series through trace minimization". The
covariance is a diagonal matrix plus one of low rank, and is never formed in full.
"""

import numpy as np
from scipy import sparse

from tsengine import memory

BYTES_A_CELL = 40  # of a matrix with a row for each series and a column for each sum


def minimum_trace(
    means: np.ndarray, sums: sparse.csr_array, scales: np.ndarray, residuals: np.ndarray
) -> np.ndarray:
    """Return the reconciled means of the parts, as in ŷ − WC′(CWC′)⁻¹Cŷ.

    `means` and `residuals` have a row for each sum and then for each part, and `sums` says which
    parts each sum holds. `scales` are proportional to the standard errors one step ahead.
    """
    count = sums.shape[0]
    memory.require(BYTES_A_CELL * len(means) * count, "Reconciling", "Choose fewer series or keys")
    constraints = sparse.hstack([sparse.eye_array(count), -sums], format="csr")
    standard = _standardised(residuals)
    shrinkage = _shrinkage(standard)
    scales = scales / (scales.max() or 1)
    errors = scales[:, None] * standard * np.sqrt((1 - shrinkage) / standard.shape[1])
    own_variances = scales**2 - (errors**2).sum(axis=1)
    covariances = errors @ (constraints @ errors).T + (constraints * own_variances).T.toarray()
    gap_covariance = constraints @ covariances
    # Each gap is put in units of its own spread, since one sum may dwarf another.
    spreads = np.sqrt(gap_covariance.diagonal().clip(0))[:, None]
    spreads[spreads == 0] = 1
    gaps = constraints @ means / spreads
    weights = np.linalg.lstsq(gap_covariance / spreads / spreads.T, gaps)[0] / spreads
    return (means - covariances @ weights)[count:]


def _standardised(residuals: np.ndarray) -> np.ndarray:
    """Give each row a mean square of one. A missing residual counts as zero."""
    known = np.nan_to_num(residuals[:, ~np.isnan(residuals).all(axis=0)])
    sizes = np.sqrt((known**2).mean(axis=1, keepdims=True))
    return known / np.where(sizes > 0, sizes, 1)


def _shrinkage(standard: np.ndarray) -> float:
    """Return how far to shrink the correlations towards zero (Schäfer and Strimmer, 2005).

    It is the sum of their variances over the sum of their squares, both taken date by date.
    """
    dates = standard.shape[1]
    squares = standard**2
    correlations = (((standard.T @ standard) ** 2).sum() - (squares.sum(axis=1) ** 2).sum()) / dates
    products = (squares.sum(axis=0) ** 2).sum() - (squares**2).sum()
    if dates < 2 or correlations <= 0:
        return 1.0
    return float(np.clip((products - correlations) / ((dates - 1) * correlations), 0, 1))
