"""Joint paths of two forecasts whose errors move together.

It is a Gaussian copula (Nelsen, An Introduction to Copulas), and needs nothing of a forecast but
its paths. Each keeps its own distribution at every date, and its own dependence between dates.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.results.forecast import Forecast

FEWEST_SHARED = 8  # errors on the same dates, to estimate a correlation from
RIDGE = 1e-9  # lets dates that are perfectly correlated be factored


def error_correlation(one: pd.Series, other: pd.Series) -> float | None:
    """Correlate the errors' normal scores, which resist outliers. Too few dates give None."""
    both = pd.concat([one, other], axis=1, join="inner").dropna()
    if len(both) < FEWEST_SHARED:
        return None
    return float(_correlations(both.to_numpy().T)[0, 1].clip(-1, 1))


def joint_paths(
    one: Forecast, other: Forecast, correlation: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pair the paths of two forecasts, column by column, with innovations of this correlation."""
    own_paths = one.many_paths()
    other_paths = other.many_paths()
    dates = one.index.union(other.index)
    count = min(own_paths.shape[1], other_paths.shape[1])
    innovations, independent = np.random.default_rng(0).standard_normal((2, len(dates), count))
    other_innovations = correlation * innovations + np.sqrt(1 - correlation**2) * independent
    return (
        pd.DataFrame(_reorder_paths(innovations[dates.isin(one.index)], own_paths), one.index),
        pd.DataFrame(
            _reorder_paths(other_innovations[dates.isin(other.index)], other_paths), other.index
        ),
    )


def _reorder_paths(innovations: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Reorder the paths' values at each date, to follow the ranks that the innovations imply."""
    paths = paths[:, : innovations.shape[1]]
    # Row t of the Cholesky factor says how much of each innovation up to t is left at t.
    response = np.linalg.cholesky(_correlations(paths) + RIDGE * np.eye(len(paths)))
    reordered = np.empty_like(paths)
    np.put_along_axis(
        reordered, (response @ innovations).argsort(axis=1), np.sort(paths, axis=1), axis=1
    )
    return reordered


def _correlations(rows: np.ndarray) -> np.ndarray:
    """Correlate the rows' normal scores. A constant row is uncorrelated with every other."""
    ranks = pd.DataFrame(rows.T).rank().to_numpy().T
    scores = ndtri(ranks / (rows.shape[1] + 1))
    scores -= scores.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(scores, axis=1, keepdims=True)
    scores /= np.where(lengths > 0, lengths, 1)
    correlations = scores @ scores.T
    np.fill_diagonal(correlations, 1)
    return correlations
