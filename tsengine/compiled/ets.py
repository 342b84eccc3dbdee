"""The recursion of exponential smoothing (ETS), and the maximisation of its likelihood.

A state is the level, the slope, and one value for each season. The optimiser's `point` lists α, β,
γ, φ, the initial level and slope, and every initial season but the last. A weight is fixed if its
`lower` and `upper` bounds are equal. An estimated β is stored as a share of α, and γ of 1 − α, so
that the bounds are constants.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Stop, copy, dot, inner_products, regress
from tsengine.compiled.compiling import compiled, entry_point, in_place, stoppable_entry_point

_FIRST_SEASON = 2  # its place in the state, after the level and the slope
_WEIGHTS = 4
_STEP = 1e-6  # of the numerical derivatives
_MOST_ITERATIONS = 100
# Each stage of the search: the first entry of the point that moves, and the gain in log-likelihood
# at which it stops. A poor initial state would pull the weights off their start, so it goes first.
_STATE_ONLY = (_WEIGHTS, 1.0)
_LOOSE = (0, 1e-3)
_TIGHT = (0, 1e-7)
_MOST_DAMPING = 1e8


@in_place
def _recursion(
    weights: Array, state: Array, values: Array, multiplies: bool, errors: Array
) -> None:
    """Run the ETS state equations over the values, updating `state` and filling in the errors.

    `weights` are α, β, γ and φ, and `multiplies` says whether the season is multiplicative.
    """
    alpha = weights[0]
    beta = weights[1]
    gamma = weights[2]
    phi = weights[3]
    level = state[0]
    slope = state[1]
    season = _FIRST_SEASON
    for t in range(len(values)):
        if multiplies:
            trend = level + phi * slope
            errors[t] = values[t] - trend * state[season]
            innovation = values[t] / state[season] - trend
            state[season] += gamma * errors[t] / trend
        else:
            innovation = values[t] - state[season] - level - phi * slope
            errors[t] = innovation
            state[season] += gamma * innovation
        level += phi * slope + alpha * innovation
        slope = phi * slope + beta * innovation
        season += 1
        if season == len(state):
            season = _FIRST_SEASON
    state[0] = level
    state[1] = slope


@entry_point
def filter_states(
    weights: Array, start: Array, values: Array, multiplies: bool
) -> tuple[Array, Array]:
    """Return the one-step errors, and the level, slope and season after each value."""
    errors = np.empty(len(values))
    states = np.empty((len(values), 3))
    period = len(start) - _FIRST_SEASON
    for t in range(len(values)):
        state = states[t]
        copy(state, states[t - 1] if t > 0 else start)
        state[2] = states[t - period, 2] if t >= period else start[_FIRST_SEASON + t]
        _recursion(weights, state, values[t : t + 1], multiplies, errors[t : t + 1])
    return errors, states


@in_place
def _unpack(point: Array, lower: Array, upper: Array, multiplies: bool, model: Array) -> None:
    """Fill in `model` with the four weights themselves, followed by the whole initial state."""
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
def _scaled_errors(
    model: Array, values: Array, multiplies_errors: bool, multiplies_season: bool, errors: Array
) -> float:
    """Fill in the errors, scaled for the likelihood, and return their sum of squares."""
    _recursion(model[:_WEIGHTS], model[_WEIGHTS:], values, multiplies_season, errors)
    if multiplies_errors:
        logs = 0.0
        product = 1.0  # a log for each value would cost more than all the rest
        for t in range(len(values)):
            fitted = values[t] - errors[t]
            if not fitted > 0.0:
                return math.inf
            errors[t] /= fitted
            product *= fitted
            if not 1e-100 < product < 1e100:
                logs += math.log(product)
                product = 1.0
        geometric_mean = math.exp((logs + math.log(product)) / len(values))
        for t in range(len(values)):
            errors[t] *= geometric_mean
    return dot(errors, errors)


@compiled
def _bounded_least_squares(
    point: Array,
    stage: tuple[int, float],
    lower: Array,
    upper: Array,
    values: Array,
    multiplies_errors: bool,
    multiplies_season: bool,
    stop: Stop,
) -> float:
    """Move `point` to a minimum within the bounds, by the Levenberg–Marquardt method."""
    first, tolerance = stage
    size = len(point)
    model = np.empty(size + 1)
    trial = np.empty(size)
    step = np.empty(size)
    rows = np.empty((size + 1, len(values)))  # the errors, then their derivatives
    trial_errors = np.empty(len(values))
    gram = np.empty((size + 1, size + 1))
    diagonal = np.empty(size)

    _unpack(point, lower, upper, multiplies_season, model)
    squares = _scaled_errors(model, values, multiplies_errors, multiplies_season, rows[0])
    if not 0.0 < squares < math.inf:
        return squares
    damping = 1e-2
    for _ in range(_MOST_ITERATIONS):
        for i in range(size):
            if stop[0]:
                return squares
            row = rows[i + 1]
            is_free = i >= first and lower[i] < upper[i]
            if is_free:
                copy(trial, point)
                trial[i] += _STEP
                _unpack(trial, lower, upper, multiplies_season, model)
                nearby = _scaled_errors(model, values, multiplies_errors, multiplies_season, row)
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
            trial_squares = _scaled_errors(
                model, values, multiplies_errors, multiplies_season, trial_errors
            )
            damping *= 0.2 if trial_squares < squares else 5.0
        gain = len(values) / 2 * (1.0 - trial_squares / squares)
        squares = trial_squares
        copy(point, trial)
        copy(rows[0], trial_errors)
        if gain < tolerance:
            break
    return squares


@stoppable_entry_point
def estimate_jointly(
    guesses: Array,
    lower: Array,
    upper: Array,
    values: Array,
    multiplies_errors: bool,
    multiplies_season: bool,
    stop: Stop,
) -> tuple[Array, Array]:
    """Optimise from each guess, and return the best α, β, γ and φ, and the initial state."""
    problem = lower, upper, values, multiplies_errors, multiplies_season, stop
    best = 0
    least = math.inf
    for i in range(len(guesses)):
        _bounded_least_squares(guesses[i], _STATE_ONLY, *problem)
        squares = _bounded_least_squares(guesses[i], _LOOSE, *problem)
        if squares < least:
            best = i
            least = squares
    _bounded_least_squares(guesses[best], _TIGHT, *problem)
    model = np.empty(len(lower) + 1)
    _unpack(guesses[best], lower, upper, multiplies_season, model)
    return model[:_WEIGHTS], model[_WEIGHTS:]
