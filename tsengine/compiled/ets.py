"""Maximum likelihood for any smoothing model, with weights that may be fixed.

A `point` lists α, β, γ, φ, the starting level and slope, and every starting season but the last.
A weight is fixed where its `lower` and `upper` limits are equal. An estimated β stands there as a
share of α, and an estimated γ as a share of 1 − α, so that every limit is a constant.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Stop, copy, dot, inner_products, regress
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point
from tsengine.compiled.smoothing import recurse

_WEIGHTS = 4
_STEP = 1e-6  # of the numerical derivatives
_MOST_ITERATIONS = 100
_TOLERANCE = 1e-3  # in log-likelihood
_MOST_DAMPING = 1e8


@in_place
def _unpack(point: Array, lower: Array, upper: Array, multiplies: bool, model: Array) -> None:
    """Fill in `model`: the four weights themselves, and then the whole starting state."""
    copy(model, point)
    if lower[1] < upper[1]:
        model[1] *= point[0]
    if lower[2] < upper[2]:
        model[2] *= 1.0 - point[0]
    period = len(model) - _WEIGHTS - 2
    last = float(period) if multiplies else 0.0  # the seasons average 1, or 0
    for i in range(_WEIGHTS + 2, len(point)):
        last -= point[i]
    model[-1] = last


@in_place
def _misses(
    model: Array, values: Array, multiplies_errors: bool, multiplies_season: bool, misses: Array
) -> float:
    """Fill in the terms whose sum of squares the likelihood falls with, and return that sum."""
    recurse(model[:_WEIGHTS], model[_WEIGHTS:], values, multiplies_season, misses)
    if multiplies_errors:
        logs = 0.0
        product = 1.0  # a log for each value would cost more than all the rest
        for t in range(len(values)):
            fitted = values[t] - misses[t]
            if not fitted > 0.0:
                return math.inf
            misses[t] /= fitted
            product *= fitted
            if not 1e-100 < product < 1e100:
                logs += math.log(product)
                product = 1.0
        geometric_mean = math.exp((logs + math.log(product)) / len(values))
        for t in range(len(values)):
            misses[t] *= geometric_mean
    return dot(misses, misses)


@compiled
def _descend(
    point: Array,
    lower: Array,
    upper: Array,
    values: Array,
    multiplies_errors: bool,
    multiplies_season: bool,
    stop: Stop,
) -> float:
    """Move `point` to a minimum within the limits, by Marquardt's (1963) damped Gauss–Newton."""
    size = len(point)
    model = np.empty(size + 1)
    trial = np.empty(size)
    step = np.empty(size)
    rows = np.empty((size + 1, len(values)))  # the misses, then their derivatives
    trial_misses = np.empty(len(values))
    gram = np.empty((size + 1, size + 1))
    diagonal = np.empty(size)

    _unpack(point, lower, upper, multiplies_season, model)
    squares = _misses(model, values, multiplies_errors, multiplies_season, rows[0])
    if not 0.0 < squares < math.inf:
        return squares
    damping = 1e-2
    for _ in range(_MOST_ITERATIONS):
        for i in range(size):
            if stop[0]:
                return squares
            row = rows[i + 1]
            is_free = lower[i] < upper[i]
            if is_free:
                copy(trial, point)
                trial[i] += _STEP
                _unpack(trial, lower, upper, multiplies_season, model)
                nearby = _misses(model, values, multiplies_errors, multiplies_season, row)
                for t in range(len(row)):
                    row[t] = (row[t] - rows[0, t]) / _STEP
                gradient = dot(row, rows[0])
                pushes_down = point[i] <= lower[i] and gradient > 0.0
                pushes_up = point[i] >= upper[i] and gradient < 0.0
                is_free = nearby < math.inf and not (pushes_down or pushes_up)
            if not is_free:
                row[:] = 0.0
        inner_products(rows, gram)
        for i in range(size):
            diagonal[i] = gram[i + 1, i + 1]

        trial_squares = math.inf
        while not trial_squares < squares:
            if damping > _MOST_DAMPING:
                return squares
            for i in range(size):
                gram[i + 1, i + 1] = diagonal[i] * (1.0 + damping) + damping * 1e-6 * squares
            regress(gram, 0.0, step)
            for i in range(size):
                trial[i] = min(max(point[i] - step[i], lower[i]), upper[i])
            _unpack(trial, lower, upper, multiplies_season, model)
            trial_squares = _misses(
                model, values, multiplies_errors, multiplies_season, trial_misses
            )
            damping *= 0.2 if trial_squares < squares else 5.0
        gain = len(values) / 2 * (1.0 - trial_squares / squares)
        squares = trial_squares
        copy(point, trial)
        copy(rows[0], trial_misses)
        if gain < _TOLERANCE:
            break
    return squares


@stoppable_entry_point
def fit_ets(
    guesses: Array,
    lower: Array,
    upper: Array,
    values: Array,
    multiplies_errors: bool,
    multiplies_season: bool,
    stop: Stop,
) -> tuple[Array, Array]:
    """α, β, γ and φ, and the starting state, at the best maximum that the guesses lead to."""
    best = 0
    least = math.inf
    for i in range(len(guesses)):
        squares = _descend(
            guesses[i], lower, upper, values, multiplies_errors, multiplies_season, stop
        )
        if squares < least:
            best = i
            least = squares
    model = np.empty(len(lower) + 1)
    _unpack(guesses[best], lower, upper, multiplies_season, model)
    return model[:_WEIGHTS], model[_WEIGHTS:]
