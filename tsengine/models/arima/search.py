"""Automatic ARIMA: search the orders, and keep a record of every model tried."""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from tsengine.data.series import Period, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import inputs
from tsengine.models.arima.fit import CRITERIA, ArimaFit, build, penalty
from tsengine.models.arima.problem import Problem, pose, require_independent
from tsengine.models.arima.spec import Spec
from tsengine.models.arima.structure import choose_structure
from tsengine.models.kernel import optimiser, stepwise
from tsengine.models.regressors import Exog
from tsengine.wording import listing

MOST_ORDINARY, MOST_SEASONAL, GRID_ORDER = 5, 2, 5
FIRST_MODELS = [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1), (2, 2, 1, 1)]  # as in R
REASONS = {
    optimiser.SOUND: "",
    optimiser.AR_ROOT: "An AR root is on or near the unit circle: it may need one more difference",
    optimiser.MA_ROOT: "An MA root is on or near the unit circle",
    optimiser.NO_STANDARD_ERRORS: "Its standard errors are not finite: some terms cancel",
}


@dataclass(frozen=True, eq=False)
class Search:
    best: ArimaFit
    criterion: str
    models: np.ndarray  # p, q, P, Q and constant, one row a model
    deviances: np.ndarray
    verdicts: np.ndarray

    def leaderboard(self) -> pd.DataFrame:
        """Sound models by the criterion, then those set aside. `spec` refits any row."""
        problem, rows = self.best.problem, []
        regressors = len(self.best.names) - self.best.lost_degrees - self.best.spec.constant
        for model, deviance, verdict in zip(
            self.models.tolist(), self.deviances, self.verdicts, strict=True
        ):
            spec, count = _spec(model, problem), sum(model) + regressors
            scores = {
                label: deviance + penalty(name, count, problem.observations)
                for name, label in CRITERIA.items()
            }
            over = verdict == optimiser.MA_ROOT and spec.differences > 0
            reason = REASONS[verdict] + ": a sign of over-differencing" * int(over)
            rows.append({"Model": spec.name, **scores, "Set aside": reason, "spec": spec})
        table = pd.DataFrame(rows)
        order = np.lexsort([table[CRITERIA[self.criterion]], table["Set aside"] != ""])
        return table.iloc[order].reset_index(drop=True)


def auto_arima(
    y: pd.Series,
    period: Period = None,
    exog: Exog = None,
    *,
    d: int | None = None,
    seasonal_d: int | None = None,
    criterion: str = "aicc",
    grid: bool = False,
) -> ArimaFit:
    """The best seasonal ARIMA model found. See `search_arima`."""
    return search_arima(
        y, period, exog, d=d, seasonal_d=seasonal_d, criterion=criterion, grid=grid
    ).best


def search_arima(
    y: pd.Series,
    period: Period = None,
    exog: Exog = None,
    *,
    d: int | None = None,
    seasonal_d: int | None = None,
    criterion: str = "aicc",
    grid: bool = False,
) -> Search:
    """Search p, q ≤ 5 and P, Q ≤ 2, best first. `grid` also fits all of p + q + P + Q ≤ 5."""
    if criterion not in CRITERIA:
        raise AnalysisError(f"The criterion is one of {listing(CRITERIA)}, and not {criterion!r}.")
    if d not in (None, 0, 1, 2) or seasonal_d not in (None, 0, 1, 2):
        raise AnalysisError(f"d and D are 0, 1, 2 or None, and not {d!r} and {seasonal_d!r}.")
    series, given_index, regressors = inputs(y, exog)
    seasons = seasons_of(series, period)
    differences, harmonics = choose_structure(series, seasons, regressors, d, seasonal_d)
    problem, total = pose(series, differences, regressors, harmonics), sum(differences[:2])
    needs_constant = total == 0 and bool(regressors or harmonics)
    plain = problem.design(needs_constant)
    require_independent(plain, total > 0)
    full = problem.design(True) if total <= 1 and not needs_constant else plain
    constants = int(needs_constant), int(total <= 1 and full.redundant is None)
    count, extra = problem.observations, len(plain.names) - needs_constant
    if count <= extra + needs_constant:
        raise AnalysisError(f"{count} values are too few for {extra} regressors. Use fewer.")
    if penalty(criterion, extra + constants[1], count) == np.inf:
        criterion = "aic"  # AICc does not exist for so few values
    if (full.offset == -np.inf and constants[1]) or plain.offset == -np.inf:
        models = np.array([[0, 0, 0, 0, needs_constant or plain.offset > -np.inf]], dtype=int)
        deviances, verdicts, free, row = np.array([-np.inf]), np.zeros(1, int), np.zeros((1, 0)), 0
    else:
        ordinary = min(MOST_ORDINARY, len(series) // 3)
        seasonal = min(MOST_SEASONAL, len(series) // 3 // seasons.lag) * (seasons.lag > 1)
        models, deviances, verdicts, free, row = stepwise.search(
            *_space(ordinary, seasonal, constants, grid),
            seasons.lag,
            (plain.columns, full.columns),
            (plain.offset, full.offset),
            _penalties(criterion, extra, count),
            count,
            problem.gaps,
        )
    spec, notes = _spec(models[row].tolist(), problem), seasons.notes
    for long in seasons.long:
        pairs = sum(m == long for m, _ in harmonics)
        notes += (
            f"The season of period {long:g} is too long for seasonal lags, so it uses Fourier "
            f"terms. Sine and cosine pairs worth keeping: {pairs or 'none'}.",
        )
    design, solution = full if spec.constant else plain, free[row, : sum(spec.shape[:4])]
    best = build(problem, design, spec, solution, given_index, notes)
    return Search(best, criterion, models, deviances, verdicts)


def _spec(model: list[int], problem: Problem) -> Spec:
    (p, q, big_p, big_q, constant), (d, big_d, period) = model, problem.differences
    seasonal = (big_p, big_d, big_q)
    return Spec((p, d, q), seasonal, period if any(seasonal) else 1, bool(constant))


@lru_cache(maxsize=256)
def _space(
    ordinary: int, seasonal: int, constants: tuple[int, int], grid: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The models to fit first, and the lowest and highest orders."""
    highest = (ordinary, ordinary, seasonal, seasonal, constants[1])
    first = [np.minimum((*model, 1), highest) for model in FIRST_MODELS]
    first.append(np.array([0, 0, 0, 0, constants[0]]))
    if grid:
        every = itertools.product(*(range(most + 1) for most in highest))
        first += [np.array(model) for model in every if sum(model[:4]) <= GRID_ORDER]
    return np.array(first, np.int64), np.array([(0, 0, 0, 0, constants[0]), highest], np.int64)


@lru_cache(maxsize=256)
def _penalties(criterion: str, regressors: int, observations: int) -> np.ndarray:
    counts = range(regressors, regressors + 2 * (MOST_ORDINARY + MOST_SEASONAL) + 2)
    return np.array(
        [penalty(criterion, k, observations) if k < observations else np.inf for k in counts]
    )
