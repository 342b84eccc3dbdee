"""Ordinary least squares on named columns, by QR decomposition.

Golub and Van Loan, Matrix Computations, §5.3. Unlike statsmodels' OLS it names a redundant column,
and keeps the calendar across gaps.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsengine.data.series import is_constant
from tsengine.errors import AnalysisError
from tsengine.models.likelihood import Parameters
from tsengine.models.rank import dependence, redundancy, rounding_of
from tsengine.models.regressors import Columns, require_columns

INTERCEPT = "intercept"
WORKING_COLUMNS = 6


@dataclass(frozen=True, eq=False)
class Ols(Parameters):
    root: np.ndarray  # times its transpose, the inverse of XᵀX
    errors: np.ndarray  # NaN where a row was incomplete
    basis: np.ndarray  # orthonormal, over the complete rows
    squares: float
    r_squared: float

    @property
    def observations(self) -> int:
        return len(self.basis)

    @property
    def is_complete(self) -> np.ndarray:
        return ~np.isnan(self.errors)

    @property
    def durbin_watson(self) -> float:
        """Durbin and Watson (1950), over neighbours that both have a residual.

        It is scaled up for the pairs lost to gaps.
        """
        steps = np.diff(self.errors)
        steps = steps[~np.isnan(steps)]
        if self.squares == 0 or len(steps) == 0:
            return math.nan
        return float(np.mean(steps**2) * (self.observations - 1) / self.squares)


def ols(y: np.ndarray, columns: Columns, intercept: bool = True) -> Ols:
    """Rows that lack any value are left out."""
    from scipy.linalg import qr

    require_columns(len(columns) + WORKING_COLUMNS, len(y))
    if intercept:
        columns = {INTERCEPT: np.ones(len(y))} | columns
    names = list(columns)
    rows, is_complete = _complete_rows([*columns.values(), y])
    count = rows.shape[1]
    if count <= len(names):
        raise AnalysisError(
            f"The model needs at least {len(names) + 1} complete rows, and there are {count}. "
            "Use fewer terms or lags, or more of the series."
        )
    rounding = rounding_of(rows)
    q, r = qr(rows.T, mode="economic", overwrite_a=True, check_finite=False)
    redundant, fits_exactly = dependence(names, r, rounding)
    if redundant is not None:
        raise redundancy(redundant)

    errors = np.full(len(y), np.nan)
    errors[is_complete] = 0.0 if fits_exactly else q[:, -1] * r[-1, -1]
    squares = 0.0 if fits_exactly else float(r[-1, -1] ** 2)
    values = y[is_complete]
    root = np.linalg.inv(r[:-1, :-1])
    degrees = count - len(names)
    return Ols(
        names=names,
        estimates=root @ r[:-1, -1],
        covariance=root @ root.T * squares / degrees,
        degrees=degrees,
        root=root,
        errors=errors,
        basis=q[:, :-1],
        squares=squares,
        r_squared=math.nan if is_constant(values) else float(1 - squares / (count * values.var())),
    )


def _complete_rows(columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One copy of the columns, each as a row, at the dates where all have a value; and those."""
    is_complete = np.ones(len(columns[0]), bool)
    for column in columns:
        is_complete &= ~np.isnan(column)
    rows = np.empty((len(columns), np.count_nonzero(is_complete)))
    for row, column in zip(rows, columns, strict=True):
        row[:] = column[is_complete]
    return rows, is_complete


def remainder(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What the columns of `matrix` leave unexplained, even if some are redundant."""
    if not matrix.size:
        return values
    sizes = np.abs(matrix).max(axis=0)
    matrix = matrix / np.where(sizes > 0, sizes, 1.0)
    return values - matrix @ np.linalg.lstsq(matrix, values)[0]


def lagged(values: np.ndarray, lag: int) -> np.ndarray:
    """`lag` steps later along the last axis, with NaN in the steps that this opens."""
    later = np.roll(np.asarray(values, float), lag, axis=-1)
    later[..., :lag] = np.nan
    return later


def each_lagged(values: np.ndarray, lags: Sequence[int]) -> list[np.ndarray]:
    """As `lagged` at each of these, but as views of one copy."""
    most = max(lags, default=0)
    padded = np.append(np.full(most, np.nan), values)
    return [padded[most - lag :][: len(values)] for lag in lags]
