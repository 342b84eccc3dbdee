"""Estimation of the decay rates of interventions and regressors.

Each rate is the δ of a first-order transfer function, ω / (1 − δB).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from tsengine.models.likelihood import Parameters
from tsengine.models.ols import partial_out
from tsengine.models.regression.design import RegressionDesign
from tsengine.models.regressors import Columns
from tsengine.models.terms.intervention import DECAY_RANGE, DEFAULT_DECAY, Intervention
from tsengine.models.terms.regressor import ESTIMATE, Regressor

Model = TypeVar("Model")
Decaying = Intervention | Regressor
Rates = dict[Decaying, float]
GRID = np.array([DECAY_RANGE[0], *np.arange(0.1, 0.95, 0.1), 0.95, DECAY_RANGE[1]])
FEWEST_AFTER = 3  # values needed from an intervention on, to estimate its decay rate
MOST_ROUNDS = 25
TOLERANCE = 2e-4  # the iteration ends when no rate changes by this much
DERIVATIVE_STEP = 1e-6  # of a rate, for a numerical derivative


def decay_name(term: Decaying) -> str:
    return f"{term.label}: decay rate"


def decay_rate(term: Decaying, names: list[str], estimates: np.ndarray) -> float:
    """Return the term's estimated decay rate, or its fixed rate if none was estimated."""
    if decay_name(term) in names:
        return float(estimates[names.index(decay_name(term))])
    return term.rate


def estimate_decays(
    design: RegressionDesign,
    estimate: Callable[[Columns], Model],
    make_problem: Callable[[Model, Columns], np.ndarray],
) -> tuple[RegressionDesign, Model, Rates]:
    """Estimate the model and the decay rates in turn, until the rates converge.

    `make_problem` returns the model as a least-squares problem: a row for each regressor, and then
    one for the series.
    """
    rates: Rates = {}
    notes = []
    for event in design.interventions:
        if event.decays and event.decay is None:
            if design.y[design.since(event) >= 0].count() >= FEWEST_AFTER:
                rates[event] = DEFAULT_DECAY
            else:
                name = decay_name(event)
                notes.append(
                    f"{name} is set to {DEFAULT_DECAY}, as too few values follow the date."
                )
    rates |= {term: DEFAULT_DECAY for term in design.regressors if term.decay == ESTIMATE}

    columns = dict(design.columns)
    model = estimate(columns)
    if rates:
        for _ in range(MOST_ROUNDS):
            before = dict(rates)
            for term in rates:
                rates[term] = _best_rate(term, design, columns, partial(make_problem, model))
                columns |= _columns_at_rate(term, rates[term], design)
            model = estimate(columns)
            if max(abs(rates[term] - before[term]) for term in rates) < TOLERANCE:
                break
    notes += [_limit_note(term, rate) for term, rate in rates.items() if rate in DECAY_RANGE]
    return replace(design, columns=columns, notes=(*design.notes, *notes)), model, rates


def _limit_note(term: Decaying, rate: float) -> str:
    advice = "A pulse, step or ramp may describe the change as well."
    if isinstance(term, Regressor):
        advice = "The effect may not be one that dies away."
    return f"{decay_name(term)} is at its limit of {rate}, so it has no standard error. {advice}"


def _columns_at_rate(term: Decaying, rate: float, design: RegressionDesign) -> Columns:
    return design.columns_for(replace(term, decay=rate))


def _best_rate(
    term: Decaying,
    design: RegressionDesign,
    columns: Columns,
    make_problem: Callable[[Columns], np.ndarray],
) -> float:
    """Find the term's least-squares decay rate, on a grid and then by a bounded search."""
    from scipy.optimize import minimize_scalar

    def ssr(rate: float) -> float:
        problem = make_problem(columns | _columns_at_rate(term, rate, design))
        return float(np.sum(partial_out(problem[:-1].T, problem[-1]) ** 2))

    best = int(np.argmin([ssr(rate) for rate in GRID]))  # there can be local minima
    bounds = GRID[max(best - 1, 0)], GRID[min(best + 1, len(GRID) - 1)]
    found = minimize_scalar(ssr, bounds=bounds, method="bounded", options={"xatol": 1e-6})
    for limit in DECAY_RANGE:
        if abs(found.x - limit) < 1e-4:
            return limit
    return float(found.x)


def add_decay_rates(
    fitted: Parameters,
    design: RegressionDesign,
    rates: Rates,
    refit: Callable[[Columns], Parameters],
) -> Parameters:
    """Append the decay rates to the parameters, with their Gauss–Newton covariance.

    The covariance comes from a refit with each effect's derivative as an extra regressor.
    """
    coefficients = fitted.by_name
    derivatives = {}
    for term, rate in rates.items():
        if rate in DECAY_RANGE:
            continue
        low = _columns_at_rate(term, rate - DERIVATIVE_STEP, design)
        high = _columns_at_rate(term, rate + DERIVATIVE_STEP, design)
        if any(coefficients[name] for name in low):
            changes = [coefficients[name] * (high[name] - low[name]) for name in low]
            derivatives[decay_name(term)] = np.sum(changes, axis=0) / (2 * DERIVATIVE_STEP)
    joint = refit(design.columns | derivatives) if derivatives else fitted

    names = fitted.names + [decay_name(term) for term in rates]
    estimates = np.append(fitted.estimates, list(rates.values()))
    covariance = np.full((len(names), len(names)), np.nan)
    places = [names.index(name) for name in joint.names]
    covariance[np.ix_(places, places)] = joint.covariance
    return Parameters(names, estimates, covariance, fitted.degrees - len(rates))
