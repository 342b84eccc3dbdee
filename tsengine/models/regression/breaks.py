"""Tests for a structural break in a regression: Chow's at a known date, and sup-F at any date.

Chow (1960), Tests of equality between sets of coefficients in two linear regressions,
Econometrica 28. Andrews (1993), Tests for parameter instability and structural change with unknown
change point, Econometrica 61. The p-value of the largest F is simulated with the regressors held
fixed, after Hansen (2000), Testing for structural change in conditional models, Journal of
Econometrics 97, so it suits short series and trends, which Andrews's table does not.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.timeaxis.keys import date_key, date_label
from tsengine.errors import AnalysisError
from tsengine.models.ols import Ols
from tsengine.models.regression.inference import SIGNIFICANCE, FTest
from tsengine.wording import counted, number, p_value

TRIM = 0.15  # the share of the values at each end where no break is sought
MOST_DATES = 700
MOST_COEFFICIENTS = 60
SIMULATIONS = 1999
SIMULATED_ROWS = 1000  # more rows hardly change the distribution of the largest F
NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class BreakSearch:
    path: pd.Series  # Chow's F, by the first date after the break
    date: str  # of the largest F, in the form that a term accepts
    statistic: float
    p: float
    limit: float  # the 5% critical value of the largest F
    finding: str


def chow_test(model: Ols, position: int, date: str) -> FTest:
    """Test whether the coefficients change from `date`, which is at `position` in the residuals."""
    _require_residuals(model)
    split = int(model.is_complete[: max(position, 0)].sum())
    when = date_label(date)
    if not 0 < split < model.observations:
        raise AnalysisError(f"A break at {when} needs fitted values on both sides of it.")
    errors = model.errors[model.is_complete, None]
    statistics, restrictions = next(_chow_statistics(model.basis, errors, [split]))
    if not 0 < restrictions < model.degrees:
        raise AnalysisError(
            f"A break at {when} cannot be tested: the terms already allow for it, or it leaves "
            "too few values. Choose another date, or fewer terms."
        )
    test = FTest.of(statistics[0], restrictions, model.degrees - restrictions)
    verdict = "finds that" if test.rejects else "finds no evidence that"
    finding = f"The Chow test {verdict} the coefficients change at {when} ({test.in_figures})."
    return replace(test, finding=finding)


def sup_f_test(model: Ols, index: pd.Index) -> BreakSearch:
    """Test for a break at an unknown date. `index` holds the dates of the model's residuals."""
    _require_residuals(model)
    count, coefficients = model.basis.shape
    if coefficients > MOST_COEFFICIENTS:
        raise AnalysisError(
            f"The search for a break allows up to {MOST_COEFFICIENTS} coefficients, and the model "
            f"has {coefficients}. Use fewer terms."
        )
    if count < 2 * (coefficients + 1):
        raise AnalysisError(
            f"The search for a break in {counted(coefficients, 'coefficient')} needs at least "
            f"{2 * (coefficients + 1)} values, and the fit has {count}. Use fewer terms or lags."
        )
    splits = _break_positions(model.basis)
    statistics = _f_path(model.basis, model.errors[model.is_complete, None])[:, 0]
    path = pd.Series(statistics, index[model.is_complete][splits], name="F")
    simulated = _simulate_sup_f(model.basis)
    largest = float(path.max())
    p = (1 + np.count_nonzero(simulated >= largest)) / (1 + SIMULATIONS)
    date = date_key(path.idxmax())
    where = f"{date_label(date)} (F = {number(largest, 3)}, {p_value(p)})"
    if p < SIGNIFICANCE:
        finding = f"The sup-F test finds a break, most likely at {where}."
    else:
        finding = f"The sup-F test finds no evidence of a break. The largest F is at {where}."
    limit = float(np.quantile(simulated, 1 - SIGNIFICANCE))
    return BreakSearch(path, date, largest, p, limit, finding)


def _require_residuals(model: Ols) -> None:
    if model.ssr == 0:
        raise AnalysisError("The model fits the series exactly, so there is no break to test for.")


def _break_positions(basis: np.ndarray) -> list[int]:
    """List the rows at which a break is tried, leaving enough on each side for a separate fit."""
    count, coefficients = basis.shape
    margin = max(math.ceil(TRIM * count), coefficients + 1)
    every = range(margin, count - margin + 1)
    return list(every[:: math.ceil(len(every) / MOST_DATES)])


def _f_path(basis: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Compute Chow's F, with a row for each break position and a column for each of `errors`."""
    return np.array([row for row, _ in _chow_statistics(basis, errors, _break_positions(basis))])


def _chow_statistics(
    basis: np.ndarray, errors: np.ndarray, splits: list[int]
) -> Iterator[tuple[np.ndarray, int]]:
    """Yield, at each split, F for each column of residuals and the number of restrictions.

    With G the Gram matrix of the basis before the split, and s its product with the residuals
    there, separate fits lower the sum of squares by sᵀ(G − G²)⁺s. So nothing is refitted.
    """
    count, coefficients = basis.shape
    ssr = (errors**2).sum(axis=0)
    gram = np.zeros((coefficients, coefficients))
    products = np.zeros((coefficients, errors.shape[1]))
    for start, stop in zip([0, *splits], splits, strict=False):
        rows = basis[start:stop]
        gram += rows.T @ rows
        products += rows.T @ errors[start:stop]
        eigenvalues, eigenvectors = np.linalg.eigh(gram)
        weights = eigenvalues * (1 - eigenvalues)
        can_change = weights > NEGLIGIBLE  # false for a column that is zero on one side
        restrictions = int(can_change.sum())
        gain = (1 / weights[can_change]) @ (eigenvectors[:, can_change].T @ products) ** 2
        unrestricted_ssr = np.maximum(ssr - gain, NEGLIGIBLE * ssr)
        degrees = count - coefficients - restrictions
        yield gain / max(restrictions, 1) * degrees / unrestricted_ssr, restrictions


def _simulate_sup_f(basis: np.ndarray) -> np.ndarray:
    """Simulate the null distribution of sup-F, from normal noise on these regressors."""
    rng = np.random.default_rng(0)
    if len(basis) > SIMULATED_ROWS:
        rows = np.sort(rng.choice(len(basis), SIMULATED_ROWS, replace=False))
        basis, _ = np.linalg.qr(basis[rows])
    noise = rng.standard_normal((len(basis), SIMULATIONS))
    return _f_path(basis, noise - basis @ (basis.T @ noise)).max(axis=0)
