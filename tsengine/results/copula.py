"""Joint paths of two forecasts whose errors move together.

It is a Gaussian copula (Nelsen, An Introduction to Copulas), and needs nothing of a forecast but
its paths. Each keeps its own distribution at every date, and its own dependence between dates.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.results.forecast import Forecast

FEWEST_SHARED = 8  # errors on the same dates, to estimate a correlation from
RIDGE = 1e-9  # lets dates that are perfectly tied to each other be factored


def error_correlation(one: pd.Series, other: pd.Series) -> float | None:
    """Of the errors' normal scores, which no outlier can rule. None if too few dates are shared."""
    both = pd.concat([one, other], axis=1, join="inner").dropna()
    if len(both) < FEWEST_SHARED:
        return None
    return float(_correlations(both.to_numpy().T)[0, 1].clip(-1, 1))


def joint_paths(
    one: Forecast, other: Forecast, correlation: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Paths of both, a pair in each column. Their shocks at one date have this correlation."""
    own_paths = one.many_paths()
    other_paths = other.many_paths()
    dates = one.index.union(other.index)
    count = min(own_paths.shape[1], other_paths.shape[1])
    shocks, apart = np.random.default_rng(0).standard_normal((2, len(dates), count))
    other_shocks = correlation * shocks + np.sqrt(1 - correlation**2) * apart
    return (
        pd.DataFrame(_driven_by(shocks[dates.isin(one.index)], own_paths), one.index),
        pd.DataFrame(_driven_by(other_shocks[dates.isin(other.index)], other_paths), other.index),
    )


def _driven_by(shocks: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """The paths' values, dealt out again at each date in the order that these shocks lead to."""
    paths = paths[:, : shocks.shape[1]]
    # Row t of the Cholesky factor says how much of each shock up to t is left at t.
    response = np.linalg.cholesky(_correlations(paths) + RIDGE * np.eye(len(paths)))
    dealt = np.empty_like(paths)
    np.put_along_axis(dealt, (response @ shocks).argsort(axis=1), np.sort(paths, axis=1), axis=1)
    return dealt


def _correlations(rows: np.ndarray) -> np.ndarray:
    """Between the rows' normal scores. A row that never varies is related to no other."""
    ranks = pd.DataFrame(rows.T).rank().to_numpy().T
    scores = ndtri(ranks / (rows.shape[1] + 1))
    scores -= scores.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(scores, axis=1, keepdims=True)
    scores /= np.where(lengths > 0, lengths, 1)
    correlations = scores @ scores.T
    np.fill_diagonal(correlations, 1)
    return correlations
