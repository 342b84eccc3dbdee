"""Decay rates of interventions and regressors, estimated with the rest of the model.

Each is the δ of a transfer function ω / (1 − δB): Box and Jenkins, Time Series Analysis.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from tsengine.models.likelihood import Parameters
from tsengine.models.ols import remainder
from tsengine.models.regression.design import RegressionDesign
from tsengine.models.regressors import Columns
from tsengine.models.terms.intervention import DECAY_RANGE, USUAL_DECAY, Intervention
from tsengine.models.terms.regressor import ESTIMATE, Regressor

Model = TypeVar("Model")
Decaying = Intervention | Regressor
Rates = dict[Decaying, float]
GRID = np.array([DECAY_RANGE[0], *np.arange(0.1, 0.95, 0.1), 0.95, DECAY_RANGE[1]])
FEWEST_AFTER = 3  # values from an intervention on
MOST_ROUNDS = 25
SETTLED = 2e-4  # a change in the rates that ends the rounds
NUDGE = 1e-6  # of a rate, for a numerical derivative


def decay_name(term: Decaying) -> str:
    return f"{term.label}: decay rate"


def rate_among(term: Decaying, names: list[str], estimates: np.ndarray) -> float:
    """The term's estimated rate if it has one, and else the one that it was given."""
    if decay_name(term) in names:
        return float(estimates[names.index(decay_name(term))])
    return term.rate


def estimate_decays(
    design: RegressionDesign,
    estimate: Callable[[Columns], Model],
    rows: Callable[[Model, Columns], np.ndarray],
) -> tuple[RegressionDesign, Model, Rates]:
    """Fit the model and the rates in turn. `rows` gives a least-squares problem, series last."""
    rates, notes = _starting_rates(design)
    columns = dict(design.columns)
    model = estimate(columns)
    if rates:
        for _ in range(MOST_ROUNDS):
            before = dict(rates)
            for term in rates:
                rates[term] = _best_rate(term, design, columns, partial(rows, model))
                columns |= _at_rate(term, rates[term], design)
            model = estimate(columns)
            if max(abs(rates[term] - before[term]) for term in rates) < SETTLED:
                break
    notes += [_at_limit(term, rate) for term, rate in rates.items() if rate in DECAY_RANGE]
    return replace(design, columns=columns, notes=(*design.notes, *notes)), model, rates


def _starting_rates(design: RegressionDesign) -> tuple[Rates, list[str]]:
    """Those to be estimated, and a note on each that cannot be."""
    rates: Rates = {}
    notes = []
    for term in design.interventions:
        if term.decays and term.decay is None:
            if design.y[design.since(term) >= 0].count() >= FEWEST_AFTER:
                rates[term] = USUAL_DECAY
            else:
                notes.append(f"{decay_name(term)} is set to {USUAL_DECAY}: too few values follow.")
    for regressor in design.regressors:
        if regressor.decay == ESTIMATE:
            rates[regressor] = USUAL_DECAY
    return rates, notes


def _at_limit(term: Decaying, rate: float) -> str:
    advice = "A pulse, step or ramp may describe the change as well."
    if isinstance(term, Regressor):
        advice = "The effect may not be one that dies away."
    return f"{decay_name(term)} is at its limit of {rate}, so it has no standard error. {advice}"


def _at_rate(term: Decaying, rate: float, design: RegressionDesign) -> Columns:
    return design.columns_for(replace(term, decay=rate))


def _best_rate(
    term: Decaying,
    design: RegressionDesign,
    columns: Columns,
    rows: Callable[[Columns], np.ndarray],
) -> float:
    from scipy.optimize import minimize_scalar

    def squares(rate: float) -> float:
        problem = rows(columns | _at_rate(term, rate, design))
        return float(np.sum(remainder(problem[:-1].T, problem[-1]) ** 2))

    best = int(np.argmin([squares(rate) for rate in GRID]))  # there can be several valleys
    bounds = GRID[max(best - 1, 0)], GRID[min(best + 1, len(GRID) - 1)]
    found = minimize_scalar(squares, bounds=bounds, method="bounded", options={"xatol": 1e-6})
    for limit in DECAY_RANGE:
        if abs(found.x - limit) < 1e-4:
            return limit
    return float(found.x)


def with_rates(
    fitted: Parameters,
    design: RegressionDesign,
    rates: Rates,
    refit: Callable[[Columns], Parameters],
) -> Parameters:
    """Add the rates. Their covariance is that of regressors holding each effect's derivative."""
    sizes = dict(zip(fitted.names, fitted.estimates, strict=True))
    slopes = {}
    for term, rate in rates.items():
        if rate in DECAY_RANGE:
            continue
        low = _at_rate(term, rate - NUDGE, design)
        high = _at_rate(term, rate + NUDGE, design)
        if any(sizes[name] for name in low):
            changes = [sizes[name] * (high[name] - low[name]) for name in low]
            slopes[decay_name(term)] = np.sum(changes, axis=0) / (2 * NUDGE)
    joint = refit(design.columns | slopes) if slopes else fitted

    names = fitted.names + [decay_name(term) for term in rates]
    estimates = np.append(fitted.estimates, list(rates.values()))
    covariance = np.full((len(names), len(names)), np.nan)
    places = [names.index(name) for name in joint.names]
    covariance[np.ix_(places, places)] = joint.covariance
    return Parameters(names, estimates, covariance, fitted.degrees - len(rates))
