"""Automatic ARIMA: search the orders, and keep a record of every model tried."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, whole
from tsengine.compiled import stepwise
from tsengine.compiled.optimiser import EXACT, ROUGH, SKETCHED, SOUND, Method, maximise
from tsengine.data.series import Period, Seasons, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import inputs
from tsengine.models.arima.fit import ArimaFit, build
from tsengine.models.arima.leaderboard import ranked_table
from tsengine.models.arima.problem import Design, Problem, pose, require_independent
from tsengine.models.arima.spec import Spec
from tsengine.models.arima.structure import choose_structure
from tsengine.models.arima.window import SearchWindow, search_window
from tsengine.models.likelihood import CRITERIA, penalty
from tsengine.models.regressors import Exog, Harmonics

MOST_ORDINARY = 5
MOST_SEASONAL = 2
GRID_ORDER = 5
FIRST_MODELS = [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1), (2, 2, 1, 1)]  # as in R
MOST_FINALISTS = 10
FINAL_TOLERANCE = 1e-4  # in log-likelihood
SKETCH_TOLERANCE = 0.02
FEWEST_TO_SKETCH = 200  # values: with fewer, the start weighs too much for rough derivatives


class Candidates(NamedTuple):
    """The models that a search tried, a row for each, as roughly as it fitted them."""

    models: np.ndarray  # p, q, P, Q and constant
    scores: np.ndarray
    verdicts: np.ndarray
    free: np.ndarray  # the kernel's solutions, each at the start of its row

    def sound_rows(self) -> np.ndarray:
        """Best first."""
        order = np.argsort(self.scores, kind="stable")
        return order[self.verdicts[order] == SOUND]


@dataclass(frozen=True, eq=False)
class Search:
    best: ArimaFit
    criterion: str
    observations: int  # how many values the orders were compared on
    candidates: Candidates

    @property
    def models(self) -> np.ndarray:
        """p, q, P, Q and constant, with a row for each model tried."""
        return self.candidates.models

    def leaderboard(self, top: int | None = None) -> pd.DataFrame:
        """Sound models by the criterion, then those set aside. `spec` refits any row.

        Each row is fitted anew as `arima` fits it, which takes far longer than the search did.
        `top` keeps it to that many of the best sound models, and as many of the simplest that
        scored better still but were set aside.
        """
        models = self.models
        if top is not None:
            whole("The number of top models", top, 1, 1000)
            scores = self.candidates.scores
            sound = self.candidates.sound_rows()[:top]
            is_ahead = (self.candidates.verdicts != SOUND) & (scores < scores[sound[0]])
            ahead = sorted(np.flatnonzero(is_ahead), key=lambda row: models[row].sum())[:top]
            models = models[[*sound, *ahead]]
        problem = self.best.problem
        specs = [_spec(model, problem) for model in models]
        if self.best.spec not in specs:
            specs.append(self.best.spec)
        return ranked_table(problem, specs, self.criterion)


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
    if d is not None:
        d = whole("Each of d and D", d, 0, 2)
    if seasonal_d is not None:
        seasonal_d = whole("Each of d and D", seasonal_d, 0, 2)
    series, given_index, regressors = inputs(y, exog)
    seasons = seasons_of(series, period)
    differences, harmonics = choose_structure(series, seasons, regressors, d, seasonal_d)
    problem = pose(series, differences, regressors, harmonics)
    designs, constants = _designs(problem)
    if penalty(criterion, len(designs[constants[-1]].names), problem.observations) == np.inf:
        criterion = "aic"  # AICc does not exist for so few values
    notes = seasons.notes + _fourier_notes(seasons, harmonics)

    for constant in constants:
        if designs[constant].fits_exactly:  # nothing is left for AR or MA terms to explain
            models = np.array([[0, 0, 0, 0, constant]])
            only = Candidates(models, np.array([-np.inf]), np.array([SOUND]), np.zeros((1, 0)))
            spec = _spec(models[0], problem)
            fit = build(problem, designs[constant], spec, np.zeros(0), given_index, notes)
            return Search(fit, criterion, problem.observations, only)

    window = search_window(problem, designs)
    regression_terms = len(designs[0].names) - constants[0]
    candidates = _try_models(problem, window, constants, regression_terms, criterion, grid)
    compared = window.observations if window.is_shortened else problem.observations
    if window.is_shortened:
        notes += (
            f"To save time, orders were compared on the last {compared:,} values. "
            "The winner was then fitted to all.",
        )

    for spec, free in _finalists(problem, designs, window, candidates):
        fit = build(problem, designs[spec.constant], spec, free, given_index, notes)
        if np.isfinite(fit.parameters.covariance).all():
            break
    return Search(fit, criterion, compared, candidates)


def _finalists(
    problem: Problem, designs: tuple[Design, Design], window: SearchWindow, candidates: Candidates
) -> Iterator[tuple[Spec, np.ndarray]]:
    """The best few models and their solutions, if their roots are sound on the series itself.

    The winner comes again at the end, to serve if none of them will.
    """
    # With gaps, each step is dear, and the last few would only crawl along a flat ridge.
    tolerance = _tolerance(window.observations) if window.is_filled else FINAL_TOLERANCE
    tried = []
    for row in candidates.sound_rows()[:MOST_FINALISTS]:
        spec = _spec(candidates.models[row], problem)
        free = candidates.free[row, : spec.arma_count]
        tried.append((spec, free))
        verdict = SOUND
        columns = designs[spec.constant].columns
        if window.is_shortened:
            maximise(free, spec.shape, columns, problem.gaps, SKETCH_TOLERANCE, SKETCHED)
        if window.is_filled or _is_long(problem):
            _, verdict = maximise(free, spec.shape, columns, problem.gaps, tolerance, EXACT)
        if verdict == SOUND:
            yield spec, free
    yield tried[0]


def _designs(problem: Problem) -> tuple[tuple[Design, Design], tuple[int, ...]]:
    """The designs without and with a constant, and which of them (0, 1 or both) may be chosen."""
    keeps_mean = not problem.is_differenced and bool(problem.exog or problem.harmonics)
    plain = problem.design(keeps_mean)
    if problem.observations <= len(plain.names):
        raise AnalysisError(
            f"{problem.observations} values are too few for {len(plain.names)} regression terms. "
            "Use fewer terms."
        )
    require_independent(plain, problem.is_differenced)
    if keeps_mean:
        return (plain, plain), (1,)
    d, seasonal_d, _ = problem.differences
    if d + seasonal_d <= 1:
        full = problem.design(True)
        if full.redundant is None and problem.observations > len(full.names):
            return (plain, full), (0, 1)
    return (plain, plain), (0,)


def _try_models(
    problem: Problem,
    window: SearchWindow,
    constants: tuple[int, ...],
    regression_terms: int,
    criterion: str,
    grid: bool,
) -> Candidates:
    period = problem.differences[2]
    third = len(problem.values) // 3
    most_ordinary = min(MOST_ORDINARY, third)
    most_seasonal = min(MOST_SEASONAL, third // period) if period > 1 else 0
    first, bounds = _space(most_ordinary, most_seasonal, constants, grid)
    found = stepwise.search(
        first,
        bounds,
        period,
        _effort(problem, window.observations),
        _penalties(criterion, regression_terms, window.observations),
        window.columns,
        window.offsets,
        window.observations,
        window.gaps,
    )
    return Candidates(*found)


def _effort(problem: Problem, observations: int) -> tuple[int, float, Method]:
    """The kernel's beam, tolerance and method."""
    _, _, period = problem.differences
    if _is_long(problem):
        return 8, max(SKETCH_TOLERANCE, _tolerance(observations)), SKETCHED
    if period <= 4:
        return 6, ROUGH, EXACT
    return 10, ROUGH, EXACT


def _is_long(problem: Problem) -> bool:
    return len(problem.values) >= FEWEST_TO_SKETCH


def _tolerance(observations: int) -> float:
    return ROUGH * max(1.0, observations / 500)  # long series crawl along flat ridges


def _fourier_notes(seasons: Seasons, harmonics: Harmonics) -> tuple[str, ...]:
    notes = []
    for long in seasons.long:
        pairs = sum(period == long for period, _ in harmonics)
        notes.append(
            f"The season of period {long:g} is too long for seasonal lags, so it uses Fourier "
            f"terms. Sine and cosine pairs worth keeping: {pairs or 'none'}."
        )
    return tuple(notes)


def _spec(model: np.ndarray, problem: Problem) -> Spec:
    p, q, seasonal_p, seasonal_q, constant = model.tolist()
    d, seasonal_d, period = problem.differences
    seasonal = (seasonal_p, seasonal_d, seasonal_q)
    return Spec((p, d, q), seasonal, period if any(seasonal) else 1, bool(constant))


@lru_cache(maxsize=256)
def _space(
    ordinary: int, seasonal: int, constants: tuple[int, ...], grid: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The models to fit first; and the lowest and the highest model allowed."""
    lowest = (0, 0, 0, 0, min(constants))
    highest = (ordinary, ordinary, seasonal, seasonal, max(constants))
    first = [np.minimum((*orders, 1), highest) for orders in FIRST_MODELS]
    first.append(np.array(lowest))
    if grid:
        every = itertools.product(*(range(most + 1) for most in highest))
        first += [np.array(model) for model in every if sum(model[:4]) <= GRID_ORDER]
    return np.array(first, np.int64), np.array([lowest, highest], np.int64)


@lru_cache(maxsize=256)
def _penalties(criterion: str, regressors: int, observations: int) -> np.ndarray:
    """By the number of ARMA and constant terms; infinite where the values are too few."""
    most_terms = 2 * (MOST_ORDINARY + MOST_SEASONAL) + 1
    counts = range(regressors, regressors + most_terms + 1)
    return np.array(
        [penalty(criterion, k, observations) if k < observations else np.inf for k in counts]
    )
