"""Automatic ARIMA: search the orders, and keep a record of every model tried."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, whole
from tsengine.data.series import Period, Seasons, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import inputs
from tsengine.models.arima.fit import ArimaFit, build
from tsengine.models.arima.problem import Design, Problem, pose, require_independent
from tsengine.models.arima.spec import Spec
from tsengine.models.arima.structure import choose_structure
from tsengine.models.kernel import optimiser, stepwise
from tsengine.models.likelihood import CRITERIA, penalty
from tsengine.models.regressors import Exog, Harmonics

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
    observations: int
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
                label: deviance + penalty(name, count, self.observations)
                for name, label in CRITERIA.items()
            }
            over = verdict == optimiser.MA_ROOT and spec.differences > 0
            reason = REASONS[verdict] + ": a sign of over-differencing" * int(over)
            rows.append({"Model": spec.name, **scores, "Set aside": reason, "spec": spec})
        table = pd.DataFrame(rows)
        order = np.lexsort([table[CRITERIA[self.criterion]], table["Set aside"] != ""])
        return table.iloc[order].reset_index(drop=True)


def auto_arima(y: pd.Series, period: Period = None, exog: Exog = None, **options: Any) -> ArimaFit:
    """The best seasonal ARIMA model found. The options are those of `search_arima`."""
    return search_arima(y, period, exog, **options).best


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
    one_of("The criterion", criterion, CRITERIA)
    d, seasonal_d = (x if x is None else whole("Each of d and D", x, 0, 2) for x in (d, seasonal_d))
    series, given_index, regressors = inputs(y, exog)
    seasons = seasons_of(series, period)
    differences, harmonics = choose_structure(series, seasons, regressors, d, seasonal_d)
    problem = pose(series, differences, regressors, harmonics)
    designs, constants = _designs(problem)
    extra = len(designs[0].names) - constants[0]
    if penalty(criterion, extra + constants[1], problem.observations) == np.inf:
        criterion = "aic"  # AICc does not exist for so few values
    notes, sample = seasons.notes + _fourier_notes(seasons, harmonics), problem.recent(designs)
    if exact := [c for c in constants if designs[c].offset == -np.inf]:
        models, deviances = np.array([[0, 0, 0, 0, exact[0]]]), np.array([-np.inf])
        verdicts, free, row = np.array([optimiser.SOUND]), np.zeros((1, 0)), 0
    else:
        ordinary = min(MOST_ORDINARY, len(series) // 3)
        seasonal = min(MOST_SEASONAL, len(series) // 3 // seasons.lag) * (seasons.lag > 1)
        models, deviances, verdicts, free, row = stepwise.search(
            *_space(ordinary, seasonal, constants, grid),
            seasons.lag,
            _penalties(criterion, extra, sample.observations),
            *sample,
        )
    spec = _spec(models[row].tolist(), problem)
    design, solution = designs[spec.constant], free[row, : sum(spec.shape[:4])]
    if sample.observations < problem.observations:
        optimiser.maximise(solution, spec.shape, design.columns, problem.gaps, 1e-4, np.inf)
        notes += (
            f"To save time, orders were compared on the last {sample.observations:,} values. "
            "The winner was then fitted to all.",
        )
    best = build(problem, design, spec, solution, given_index, notes)
    return Search(best, criterion, sample.observations, models, deviances, verdicts)


def _designs(problem: Problem) -> tuple[tuple[Design, Design], tuple[int, int]]:
    """The designs without and with a constant, and the range of choice between them."""
    total = sum(problem.differences[:2])
    keeps_mean = total == 0 and bool(problem.exog or problem.harmonics)
    plain = problem.design(keeps_mean)
    if problem.observations <= len(plain.names):
        raise AnalysisError(
            f"{problem.observations} values are too few for {len(plain.names)} regression terms. "
            "Use fewer terms."
        )
    require_independent(plain, total > 0)
    full = problem.design(True) if total <= 1 and not keeps_mean else plain
    allowed = total <= 1 and full.redundant is None and problem.observations > len(full.names)
    return (plain, full), (int(keeps_mean), int(allowed))


def _fourier_notes(seasons: Seasons, harmonics: Harmonics) -> tuple[str, ...]:
    return tuple(
        f"The season of period {long:g} is too long for seasonal lags, so it uses Fourier terms. "
        f"Sine and cosine pairs worth keeping: {sum(m == long for m, _ in harmonics) or 'none'}."
        for long in seasons.long
    )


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
