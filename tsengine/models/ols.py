"""Ordinary least squares on named columns by QR decomposition, with a check for collinearity.

Unlike statsmodels' OLS, it names a redundant column and keeps the calendar across gaps.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsengine.data.series import is_constant
from tsengine.errors import AnalysisError
from tsengine.models.likelihood import Parameters
from tsengine.models.regressors import Columns, require_columns

INTERCEPT = "intercept"
WORKING_COLUMNS = 6
ROUNDING = 1e-13  # relative to the size of the values


@dataclass(frozen=True, eq=False)
class Ols(Parameters):
    inverse_r: np.ndarray  # R⁻¹ of the QR decomposition, so that R⁻¹R⁻ᵀ is the inverse of XᵀX
    errors: np.ndarray  # NaN where a row was incomplete
    basis: np.ndarray  # orthonormal, over the complete rows
    ssr: float  # the sum of squared residuals
    r_squared: float

    @property
    def observations(self) -> int:
        return len(self.basis)

    @property
    def is_complete(self) -> np.ndarray:
        return ~np.isnan(self.errors)

    @property
    def durbin_watson(self) -> float:
        """The Durbin–Watson statistic, scaled up for the pairs of residuals lost to gaps."""
        steps = np.diff(self.errors)
        steps = steps[~np.isnan(steps)]
        if self.ssr == 0 or len(steps) == 0:
            return math.nan
        return float(np.mean(steps**2) * (self.observations - 1) / self.ssr)


def ols(y: np.ndarray, columns: Columns, intercept: bool = True) -> Ols:
    """Regress `y` on the columns, leaving out the rows that lack any value."""
    from scipy.linalg import qr

    require_columns(len(columns) + WORKING_COLUMNS, len(y))
    if intercept:
        columns = {INTERCEPT: np.ones(len(y))} | columns
    names = list(columns)
    rows, is_complete = _complete_rows([*columns.values(), y])
    count = rows.shape[1]
    if count <= len(names):
        raise AnalysisError(
            f"The model needs at least {len(names) + 1} complete observations, but has {count}. "
            "Use fewer terms or lags, or a longer part of the series."
        )
    tolerance = rank_tolerance(rows)
    q, r = qr(rows.T, mode="economic", overwrite_a=True, check_finite=False)
    redundant, fits_exactly = check_rank(names, r, tolerance)
    require_independent(redundant)

    errors = np.full(len(y), np.nan)
    errors[is_complete] = 0.0 if fits_exactly else q[:, -1] * r[-1, -1]
    ssr = 0.0 if fits_exactly else float(r[-1, -1] ** 2)
    values = y[is_complete]
    inverse_r = np.linalg.inv(r[:-1, :-1])
    degrees = count - len(names)
    return Ols(
        names=names,
        estimates=inverse_r @ r[:-1, -1],
        covariance=inverse_r @ inverse_r.T * ssr / degrees,
        degrees=degrees,
        inverse_r=inverse_r,
        errors=errors,
        basis=q[:, :-1],
        ssr=ssr,
        r_squared=math.nan if is_constant(values) else float(1 - ssr / (count * values.var())),
    )


def _complete_rows(columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Stack the columns as rows at the dates where all have a value, and mark those dates."""
    is_complete = np.ones(len(columns[0]), bool)
    for column in columns:
        is_complete &= ~np.isnan(column)
    rows = np.empty((len(columns), np.count_nonzero(is_complete)))
    for row, column in zip(rows, columns, strict=True):
        row[:] = column[is_complete]
    return rows, is_complete


def partial_out(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the residuals of `values` on the columns of `matrix`, which may be collinear."""
    if not matrix.size:
        return values
    sizes = np.abs(matrix).max(axis=0)
    matrix = matrix / np.where(sizes > 0, sizes, 1.0)
    return values - matrix @ np.linalg.lstsq(matrix, values)[0]


def lagged(values: np.ndarray, lag: int) -> np.ndarray:
    """Lag the values along the last axis, with NaN in the first `lag` steps."""
    later = np.roll(np.asarray(values, float), lag, axis=-1)
    later[..., :lag] = np.nan
    return later


def each_lagged(values: np.ndarray, lags: Sequence[int]) -> list[np.ndarray]:
    """Lag the values by each of `lags`, as views of one copy to save memory."""
    most = max(lags, default=0)
    padded = np.append(np.full(most, np.nan), values)
    return [padded[most - lag :][: len(values)] for lag in lags]


def rank_tolerance(rows: np.ndarray) -> np.ndarray:
    """Return, for each row, the norm below which its residual is only rounding error."""
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    return ROUNDING * largest * math.sqrt(rows.shape[1])


def check_rank(
    names: list[str], triangle: np.ndarray, tolerance: np.ndarray
) -> tuple[str | None, bool]:
    """Return the first regressor collinear with earlier ones, and whether the fit is exact.

    `triangle` is R from the QR decomposition of the named regressors followed by the series.
    """
    *is_redundant, fits_exactly = (np.abs(triangle.diagonal()) <= tolerance).tolist()
    redundant = names[is_redundant.index(True)] if any(is_redundant) else None
    return redundant, fits_exactly


def require_independent(redundant: str | None, differenced: bool = False) -> None:
    if redundant is not None:
        when = "after differencing, " if differenced else ""
        raise AnalysisError(
            f"The regressor “{redundant}” is redundant: {when}it is zero or a combination of the "
            "constant and the other regressors. Remove this regressor from the model."
        )
