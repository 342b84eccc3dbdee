"""Did a regression's coefficients change? At a known date, or at any.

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
from tsengine.models.regression.joint import SIGNIFICANCE, FTest
from tsengine.wording import counted, number, p_value

TRIM = 0.15  # the share of the values at each end where no break is sought
MOST_DATES = 700
MOST_COEFFICIENTS = 60
SIMULATIONS = 1999
SIMULATED_ROWS = 1000  # with more, the largest F has much the same distribution
NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class BreakSearch:
    path: pd.Series  # Chow's F, by the first date of the later part
    date: str  # of the largest, as a term takes it
    statistic: float
    p: float
    limit: float  # which the largest F passes 5% of the time where there is no break
    finding: str


def chow_test(model: Ols, position: int, date: str) -> FTest:
    """`position` is that of `date`, the first of the later part, among the model's errors."""
    _require_errors(model)
    cut = int(model.is_complete[: max(position, 0)].sum())
    when = date_label(date)
    if not 0 < cut < model.observations:
        raise AnalysisError(f"A break at {when} needs fitted values on both sides of it.")
    errors = model.errors[model.is_complete, None]
    statistics, restrictions = next(_chow_statistics(model.basis, errors, [cut]))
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
    """`index` dates the model's errors."""
    _require_errors(model)
    count, coefficients = model.basis.shape
    if coefficients > MOST_COEFFICIENTS:
        raise AnalysisError(
            f"The search for a break takes up to {MOST_COEFFICIENTS} coefficients, and the model "
            f"has {coefficients}. Use fewer terms."
        )
    if count < 2 * (coefficients + 1):
        raise AnalysisError(
            f"The search for a break in {counted(coefficients, 'coefficient')} needs at least "
            f"{2 * (coefficients + 1)} values, and the fit has {count}. Use fewer terms or lags."
        )
    cuts = _cuts(model.basis)
    statistics = _path(model.basis, model.errors[model.is_complete, None])[:, 0]
    path = pd.Series(statistics, index[model.is_complete][cuts], name="F")
    by_chance = _largest_by_chance(model.basis)
    largest = float(path.max())
    p = (1 + np.count_nonzero(by_chance >= largest)) / (1 + SIMULATIONS)
    date = date_key(path.idxmax())
    figures = f"F = {number(largest, 3)}, {p_value(p)}"
    if p < SIGNIFICANCE:
        finding = f"The sup-F test finds a break, most likely at {date_label(date)} ({figures})."
    else:
        finding = (
            f"The sup-F test finds no evidence of a break. Its strongest sign is at "
            f"{date_label(date)} ({figures})."
        )
    limit = float(np.quantile(by_chance, 1 - SIGNIFICANCE))
    return BreakSearch(path, date, largest, p, limit, finding)


def _require_errors(model: Ols) -> None:
    if model.squares == 0:
        raise AnalysisError("The model fits the series exactly, so there is no break to test for.")


def _cuts(basis: np.ndarray) -> list[int]:
    """How many rows come before each break that is tried. Either part can be fitted alone."""
    count, coefficients = basis.shape
    margin = max(math.ceil(TRIM * count), coefficients + 1)
    every = range(margin, count - margin + 1)
    return list(every[:: math.ceil(len(every) / MOST_DATES)])


def _path(basis: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """F, with a row for each cut and a column for each of `errors`."""
    return np.array([row for row, _ in _chow_statistics(basis, errors, _cuts(basis))])


def _chow_statistics(
    basis: np.ndarray, errors: np.ndarray, cuts: list[int]
) -> Iterator[tuple[np.ndarray, int]]:
    """At each cut, F for each column of residuals, and how many coefficients can change.

    With G the Gram matrix of the basis before the cut, and s its product with the residuals there,
    fitting the two parts apart lowers the sum of squares by sᵀ(G − G²)⁺s. So nothing is refitted.
    """
    count, coefficients = basis.shape
    squares = (errors**2).sum(axis=0)
    gram = np.zeros((coefficients, coefficients))
    products = np.zeros((coefficients, errors.shape[1]))
    for start, stop in zip([0, *cuts], cuts, strict=False):
        rows = basis[start:stop]
        gram += rows.T @ rows
        products += rows.T @ errors[start:stop]
        shares, directions = np.linalg.eigh(gram)
        room = shares * (1 - shares)
        can_change = room > NEGLIGIBLE  # not so for a column that lies on one side alone
        restrictions = int(can_change.sum())
        gain = (1 / room[can_change]) @ (directions[:, can_change].T @ products) ** 2
        left = np.maximum(squares - gain, NEGLIGIBLE * squares)
        degrees = count - coefficients - restrictions
        yield gain / max(restrictions, 1) * degrees / left, restrictions


def _largest_by_chance(basis: np.ndarray) -> np.ndarray:
    """The largest F of each of many series of normal noise, on these regressors."""
    rng = np.random.default_rng(0)
    if len(basis) > SIMULATED_ROWS:
        rows = np.sort(rng.choice(len(basis), SIMULATED_ROWS, replace=False))
        basis, _ = np.linalg.qr(basis[rows])
    noise = rng.standard_normal((len(basis), SIMULATIONS))
    return _path(basis, noise - basis @ (basis.T @ noise)).max(axis=0)
