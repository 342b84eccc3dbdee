"""Nested least-squares fits from one factorisation, for choosing how many terms to keep."""

from collections.abc import Callable, Sequence

import numpy as np

from tsengine.cancellation import checkpoint

STEPS_AT_ONCE = 4096  # lags are views of one series, and a copy of them all could take gigabytes


def r_factor(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Return R of the QR decomposition of these variables, of which the response is the last."""
    return r_factor_in_blocks(lambda part: [row[part] for row in rows], len(rows[0]))


def r_factor_in_blocks(rows_in: Callable[[slice], Sequence[np.ndarray]], length: int) -> np.ndarray:
    """Compute `r_factor` a block of dates at a time, by Cholesky, which is quicker than QR."""
    gram = np.zeros((1, 1))
    for start in range(0, length, STEPS_AT_ONCE):
        checkpoint()
        block = np.array(rows_in(slice(start, start + STEPS_AT_ONCE)))
        gram = gram + block @ block.T
    gram += np.diag(1e-13 * gram.diagonal() + 1e-300)  # exact fits must still factorise
    return np.linalg.cholesky(gram).T


def nested_rss(r: np.ndarray) -> np.ndarray:
    """Return the residual sums of squares with the first 0, 1, 2… of the regressors."""
    return np.cumsum(r[::-1, -1] ** 2)[::-1]
