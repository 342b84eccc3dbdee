"""Automatic ARIMA: the search over orders, and the leaderboard of the models that it tried."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, whole
from tsengine.compiled import stepwise
from tsengine.compiled.optimiser import (
    ADMISSIBLE,
    APPROXIMATE,
    EXACT,
    NO_STANDARD_ERRORS,
    SCREENING,
    maximise,
    maximise_multistart,
)
from tsengine.data.series import Period, Seasons, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import (
    Start,
    checked_inputs,
    maximise_likelihood,
    search_tolerance,
)
from tsengine.models.arima.fit import ArimaFit, fit_at_solution, why_rejected
from tsengine.models.arima.problem import Design, Problem, prepare_problem
from tsengine.models.arima.spec import Spec
from tsengine.models.arima.structure import choose_structure
from tsengine.models.arima.window import SearchWindow, search_window
from tsengine.models.likelihood import CRITERIA, penalty
from tsengine.models.ols import require_independent
from tsengine.models.regressors import Exog, Harmonics
from tsengine.wording import counted

MOST_ORDINARY = 5
MOST_SEASONAL = 2
GRID_ORDER = 5
# R starts from the first four. AR(2) leads to the models of a strong cycle, which they can miss.
FIRST_MODELS = [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1), (2, 2, 1, 1), (2, 0, 0, 0)]
MOST_FINALISTS = 10
STARTS_PER_TERM = 2
FINAL_TOLERANCE = 1e-4  # in log-likelihood
SCREENING_TOLERANCE = 0.002
APPROXIMATE_TOLERANCE = 0.02
SAME_SCORE = 0.05  # fits whose criteria are closer than this have reached the same maximum
FEWEST_TO_APPROXIMATE = 200  # shorter series need exact derivatives, as their start matters more


class Candidates(NamedTuple):
    """The models that a search tried, one in each row, with their approximate fits."""

    models: np.ndarray  # p, q, P, Q and constant
    scores: np.ndarray
    verdicts: np.ndarray
    free: np.ndarray  # the unconstrained parameters, padded to the same length

    def sound_rows(self) -> np.ndarray:
        """Return the rows of the models that were not set aside, best first."""
        order = np.argsort(self.scores, kind="stable")
        return order[self.verdicts[order] == ADMISSIBLE]


class Refit(NamedTuple):
    """One of a search's models, fitted in full."""

    fit: ArimaFit
    verdict: int
    start: Start  # what `arima` needs in order to repeat the fit


@dataclass(frozen=True, eq=False)
class Search:
    """The result of an ARIMA search."""

    best: ArimaFit
    criterion: str
    observations: int  # how many values the orders were compared on
    candidates: Candidates

    @property
    def models(self) -> np.ndarray:
        """The p, q, P, Q and constant of each model tried, one in each row."""
        return self.candidates.models

    def leaderboard(self, top: int | None = None) -> pd.DataFrame:
        """Rank the models by the criterion, with those set aside last.

        Each row is fitted again, which takes far longer than the search did. Its `spec` and `start`
        are the arguments with which `arima` gives the same fit.
        `top` keeps that many of the best models, and as many of the simplest that scored better
        still but were set aside.
        """
        models = self.models
        if top is not None:
            whole("The number of top models", top, 1, 1000)
            scores = self.candidates.scores
            sound = self.candidates.sound_rows()[:top]
            scored_better = (self.candidates.verdicts != ADMISSIBLE) & (scores < scores[sound[0]])
            set_aside = sorted(np.flatnonzero(scored_better), key=lambda row: models[row].sum())
            models = models[[*sound, *set_aside[:top]]]
        problem = self.best.problem
        specs = [_spec(model, problem) for model in models]
        if self.best.spec not in specs:
            specs.append(self.best.spec)
        table = pd.DataFrame([self._row(spec) for spec in specs])
        is_set_aside = table["Set aside"] != ""
        order = np.lexsort([table[CRITERIA[self.criterion]], is_set_aside])
        return table.iloc[order].reset_index(drop=True)

    def refit(self, spec: Spec) -> Refit:
        """Fit a model afresh, and from the search's estimates, and return the better fit.

        For the search's winner, a fit with sound roots is always the better one.
        """
        design = self.best.problem.design(spec.constant)
        row = self.models.tolist().index([*spec.shape[:4], spec.constant])
        start = tuple(self.candidates.free[row, : spec.arma_count].round(6).tolist())
        afresh = self._refit_from(design, spec, None)
        continued = self._refit_from(design, spec, start)
        is_sound = continued.verdict == ADMISSIBLE
        if spec == self.best.spec and is_sound != (afresh.verdict == ADMISSIBLE):
            return continued if is_sound else afresh
        return continued if continued.fit.aic < afresh.fit.aic - SAME_SCORE else afresh

    def _refit_from(self, design: Design, spec: Spec, start: Start) -> Refit:
        if design.fits_exactly:  # then the winner was the only model tried
            return Refit(self.best, ADMISSIBLE, start)
        problem = self.best.problem
        free, verdict = maximise_likelihood(problem, design, spec, start)
        fit = fit_at_solution(problem, design, spec, free, self.best.given_index, ())
        if verdict == ADMISSIBLE and not np.isfinite(fit.parameters.covariance).all():
            verdict = NO_STANDARD_ERRORS
        return Refit(fit, verdict, start)

    def _row(self, spec: Spec) -> dict[str, Any]:
        fit, verdict, start = self.refit(spec)
        scores = {label: fit.criterion(name) for name, label in CRITERIA.items()}
        reason = why_rejected(verdict, spec)
        return {"Model": spec.name, **scores, "Set aside": reason, "spec": spec, "start": start}


def auto_arima(y: pd.Series, period: Period = None, exog: Exog = None, **options: Any) -> ArimaFit:
    """Choose and fit a seasonal ARIMA model automatically.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    period : float or sequence of float, optional
        The seasonal period or periods. By default they come from the dates.
    exog : pandas.DataFrame, pandas.Series or array, optional
        Regressors, with a row for each value of `y`.
    **options
        The options of `search_arima`: `d`, `seasonal_d`, `criterion` and `grid`.

    Returns
    -------
    ArimaFit
        The best model found.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.auto_arima(ts.example("nile")["flow"]).order
    (1, 1, 1)
    """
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
    """Search the ARIMA orders p, q ≤ 5 and P, Q ≤ 2, and keep a record of the models tried.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    period : float or sequence of float, optional
        The seasonal period or periods. By default they come from the dates.
    exog : pandas.DataFrame, pandas.Series or array, optional
        Regressors, with a row for each value of `y`.
    d, seasonal_d : int, optional
        The numbers of ordinary and seasonal differences. By default, tests choose them.
    criterion : {"aicc", "aic", "bic"}, default "aicc"
        The information criterion to minimise.
    grid : bool, default False
        Whether to fit every model with p + q + P + Q ≤ 5 as well as those of the stepwise search.

    Returns
    -------
    Search
        Its `best` is the fitted winner, and its `leaderboard()` ranks the models tried.

    Examples
    --------
    >>> import tsengine as ts
    >>> search = ts.search_arima(ts.example("nile")["flow"], criterion="bic")
    >>> search.best.spec.differences, search.criterion
    (1, 'bic')
    """
    one_of("The criterion", criterion, CRITERIA)
    if d is not None:
        d = whole("Each of d and D", d, 0, 2)
    if seasonal_d is not None:
        seasonal_d = whole("Each of d and D", seasonal_d, 0, 2)
    series, given_index, regressors = checked_inputs(y, exog)
    seasons = seasons_of(series, period)
    differences, harmonics = choose_structure(series, seasons, regressors, d, seasonal_d)
    problem = prepare_problem(series, differences, regressors, harmonics)
    designs, constants = _designs(problem)
    if penalty(criterion, len(designs[constants[-1]].names), problem.observations) == np.inf:
        criterion = "aic"  # AICc does not exist for so few values
    notes = seasons.notes + _fourier_notes(seasons, harmonics)

    for constant in constants:
        if designs[constant].fits_exactly:  # nothing is left for AR or MA terms to explain
            models = np.array([[0, 0, 0, 0, constant]])
            only = Candidates(models, np.array([-np.inf]), np.array([ADMISSIBLE]), np.zeros((1, 0)))
            spec = _spec(models[0], problem)
            fit = fit_at_solution(problem, designs[constant], spec, np.zeros(0), given_index, notes)
            return Search(fit, criterion, problem.observations, only)

    window = search_window(problem, designs)
    regression_terms = len(designs[0].names) - constants[0]
    candidates = _try_models(problem, window, constants, regression_terms, criterion, grid)
    compared = window.observations if window.is_shortened else problem.observations
    if window.is_shortened:
        notes += (
            f"To save time, the orders were chosen on the last {compared:,} values. "
            "The chosen model was then fitted to the whole series.",
        )

    for spec, free in _finalists(problem, designs, window, candidates):
        fit = fit_at_solution(problem, designs[spec.constant], spec, free, given_index, notes)
        if np.isfinite(fit.parameters.covariance).all():
            break
    return Search(fit, criterion, compared, candidates)


def _finalists(
    problem: Problem, designs: tuple[Design, Design], window: SearchWindow, candidates: Candidates
) -> Iterator[tuple[Spec, np.ndarray]]:
    """Refine the best few models on the whole series, and yield those whose roots are sound.

    The winner is yielded again at the end, to be used if none of them is acceptable.
    """
    # With gaps, each iteration is slow, and the last few gain almost no likelihood.
    tolerance = search_tolerance(window.observations) if window.is_filled else FINAL_TOLERANCE
    tried = []
    for row in candidates.sound_rows()[:MOST_FINALISTS]:
        spec = _spec(candidates.models[row], problem)
        free = candidates.free[row, : spec.arma_count]
        tried.append((spec, free))
        verdict = ADMISSIBLE
        inputs = spec.shape, designs[spec.constant].columns, problem.gaps
        if window.is_shortened:
            maximise(free, *inputs, APPROXIMATE_TOLERANCE, APPROXIMATE)
        if window.is_filled or _is_long(problem):
            _, verdict = maximise(free, *inputs, tolerance, EXACT)
        elif min(spec.shape[:2]) >= 2:  # such a model often has several local maxima
            highest = free.copy()
            _, its_verdict = maximise_multistart(highest, *inputs, STARTS_PER_TERM * len(free))
            if its_verdict == ADMISSIBLE:
                free[:] = highest
        if verdict == ADMISSIBLE:
            yield spec, free
    yield tried[0]


def _designs(problem: Problem) -> tuple[tuple[Design, Design], tuple[int, ...]]:
    """Return the designs without and with a constant, and which of them (0 or 1) are allowed."""
    keeps_mean = not problem.is_differenced and bool(problem.exog or problem.harmonics)
    plain = problem.design(keeps_mean)
    if problem.observations <= len(plain.names):
        raise AnalysisError(
            f"{problem.observations} values are too few for {len(plain.names)} regression terms. "
            "Use fewer terms."
        )
    require_independent(plain.redundant, problem.is_differenced)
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
    first, bounds = _search_space(most_ordinary, most_seasonal, constants, grid)
    if _is_long(problem):
        beam_width, method = 8, APPROXIMATE
        tolerance = max(APPROXIMATE_TOLERANCE, search_tolerance(window.observations))
    else:
        beam_width = 6 if period <= 4 else 10
        tolerance, method = SCREENING_TOLERANCE, SCREENING
    found = stepwise.search(
        first,
        bounds,
        period,
        (beam_width, tolerance, method),
        _penalties(criterion, regression_terms, window.observations),
        window.columns,
        window.offsets,
        window.observations,
        window.gaps,
    )
    return Candidates(*found)


def _is_long(problem: Problem) -> bool:
    return len(problem.values) >= FEWEST_TO_APPROXIMATE


def _fourier_notes(seasons: Seasons, harmonics: Harmonics) -> tuple[str, ...]:
    notes = []
    for long in seasons.long:
        pairs = sum(period == long for period, _ in harmonics)
        notes.append(
            f"The seasonal period of {long:g} is too long for seasonal ARIMA, so Fourier terms are "
            f"used instead. The model keeps {counted(pairs, 'sine and cosine pair')}."
        )
    return tuple(notes)


def _spec(model: np.ndarray, problem: Problem) -> Spec:
    p, q, seasonal_p, seasonal_q, constant = model.tolist()
    d, seasonal_d, period = problem.differences
    seasonal = (seasonal_p, seasonal_d, seasonal_q)
    return Spec((p, d, q), seasonal, period if any(seasonal) else 1, bool(constant))


@lru_cache(maxsize=256)
def _search_space(
    ordinary: int, seasonal: int, constants: tuple[int, ...], grid: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the models to fit first, and the lowest and highest orders allowed."""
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
    """Tabulate the penalty by number of ARMA and constant terms. Too many make it infinite."""
    most_terms = 2 * (MOST_ORDINARY + MOST_SEASONAL) + 1
    counts = range(regressors, regressors + most_terms + 1)
    return np.array(
        [penalty(criterion, k, observations) if k < observations else np.inf for k in counts]
    )
