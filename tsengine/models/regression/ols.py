"""Ordinary least squares on named columns."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, stdtr

from tsengine.data.series import is_constant
from tsengine.errors import AnalysisError
from tsengine.explore.unitroots import Test
from tsengine.models.arima.problem import ROUNDING
from tsengine.models.regression.terms import Columns
from tsengine.wording import p_value

INTERCEPT = "intercept"


def coefficient_table(
    names: list[str], estimates: np.ndarray, covariance: np.ndarray, degrees: float
) -> pd.DataFrame:
    """With infinite degrees of freedom, the statistic is z."""
    errors = np.sqrt(covariance.diagonal())
    ratio = estimates / np.where(errors > 0, errors, np.nan)
    statistic = "t" if math.isfinite(degrees) else "z"
    table = {"estimate": estimates, "std_error": errors, statistic: ratio}
    return pd.DataFrame(table | {"p_value": 2 * stdtr(degrees, -abs(ratio))}, names)


@dataclass(frozen=True, eq=False)
class Ols:
    names: list[str]
    estimates: np.ndarray
    root: np.ndarray  # times its transpose, the inverse of XᵀX
    errors: np.ndarray  # NaN where a row was incomplete
    basis: np.ndarray  # orthonormal, over the complete rows
    squares: float
    r_squared: float

    @property
    def observations(self) -> int:
        return len(self.basis)

    @property
    def degrees(self) -> int:
        return self.observations - len(self.names)

    @property
    def covariance(self) -> np.ndarray:
        return self.root @ self.root.T * self.squares / self.degrees

    @property
    def table(self) -> pd.DataFrame:
        return coefficient_table(self.names, self.estimates, self.covariance, self.degrees)

    @property
    def durbin_watson(self) -> float:
        """Over neighbours that both have a residual, scaled up for the pairs lost to gaps."""
        steps = np.diff(self.errors)
        steps = steps[~np.isnan(steps)]
        if not (self.squares and len(steps)):
            return math.nan
        return float(np.mean(steps**2) * (self.observations - 1) / self.squares)

    def breusch_godfrey(self, lags: int) -> Test:
        seen, padded = ~np.isnan(self.errors), np.append(np.zeros(lags), np.nan_to_num(self.errors))
        past = np.array([padded[lags - lag : -lag][seen] for lag in range(1, lags + 1)]).T
        left = remainder(np.hstack([self.basis, past / self.squares**0.5]), self.errors[seen])
        statistic = self.observations * float(1 - left @ left / self.squares)
        p, null = float(chdtrc(lags, statistic)), f"No residual autocorrelation up to lag {lags}"
        return Test("Breusch–Godfrey", null, statistic, p, p_value(p), lags, {})

    def f_test(self, names: list[str]) -> tuple[float, float]:
        """F and its p-value, for the null hypothesis that these coefficients are all zero."""
        rows = [self.names.index(name) for name in names]
        errors = np.sqrt(self.covariance.diagonal()[rows])
        t = self.estimates[rows] / errors
        correlation = self.covariance[np.ix_(rows, rows)] / np.outer(errors, errors)
        statistic = float(t @ np.linalg.solve(correlation, t)) / len(rows)
        return statistic, float(fdtrc(len(rows), self.degrees, statistic))


def ols(y: np.ndarray, columns: Columns, intercept: bool = True) -> Ols:
    """Rows that lack any value are left out."""
    names = [INTERCEPT] * intercept + list(columns)
    matrix = np.array([*[np.ones(len(y))] * intercept, *columns.values(), y]).T
    complete = ~np.isnan(matrix).any(axis=1)
    matrix, count = matrix[complete], int(complete.sum())
    if count <= len(names):
        raise AnalysisError(
            f"The model needs at least {len(names) + 1} complete rows, and there are {count}. "
            "Use fewer terms or lags, or more of the series."
        )
    q, r = np.linalg.qr(matrix)
    *empty, exact = np.abs(r.diagonal()) <= ROUNDING * np.abs(matrix).max(axis=0) * count**0.5
    if any(empty):
        raise AnalysisError(
            f"The regressor “{names[empty.index(True)]}” is redundant: it is zero or a "
            "combination of the constant and the other regressors. Leave it out."
        )
    inverse, left = np.linalg.inv(r[:-1, :-1]), 0.0 if exact else float(r[-1, -1])
    errors, values = np.full(len(y), np.nan), matrix[:, -1]
    errors[complete] = q[:, -1] * left + 0.0
    r_squared = math.nan if is_constant(values) else float(1 - left**2 / (count * values.var()))
    return Ols(names, inverse @ r[:-1, -1], inverse, errors, q[:, :-1], left**2, r_squared)


def remainder(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What the columns of `matrix` leave unexplained, even if some are redundant."""
    if not matrix.size:
        return values
    matrix = matrix / (np.abs(matrix).max(axis=0) + 1e-300)
    return values - matrix @ np.linalg.lstsq(matrix, values)[0]


def lagged(values: np.ndarray, lag: int) -> np.ndarray:
    return np.append(np.full(lag, np.nan), values)[: len(values)]
