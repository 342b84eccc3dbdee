"""The recursion of exponential smoothing (ETS), and the maximisation of its likelihood.

A state is the level, the slope, and one value for each season. The optimiser's `point` lists α, β,
γ, φ, the initial level and slope, and every initial season but the last. A weight is fixed if its
`lower` and `upper` bounds are equal. An estimated β is stored as a share of α, and γ of 1 − α, so
that the bounds are constants.

A model is the four weights themselves, followed by a whole state. Many models run side by side, one
in each column of an array, which takes little longer than running one.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Stop, copy, dot, regress
from tsengine.compiled.compiling import compiled, entry_point, in_place, stoppable_entry_point

# The lower and upper bounds, the values, and whether the errors and the season are multiplicative.
Problem = tuple[Array, Array, Array, bool, bool]

_WEIGHTS = 4
_FIRST_SEASON = 6  # its place in a model, after the weights, the level and the slope
_STEP = 1e-6  # of the numerical derivatives
_MOST_ITERATIONS = 100
# Each stage of the search: the first entry of the point that moves, and the gain in log-likelihood
# at which it stops. A poor initial state would pull the weights off their start, so it goes first.
_STATE_ONLY = (_WEIGHTS, 1.0)
_LOOSE = (0, 1e-3)
_TIGHT = (0, 1e-7)
_MOST_DAMPING = 1e8
_SLOWEST_PROGRESS = 0.015  # each step must close this share of the gap to the best fit
_SAME_WEIGHTS = 0.03  # between square roots, since small weights must be told apart
_CLOSE_BEHIND = 20.0  # in log-likelihood; a fit that lags by less is always followed up


@in_place
def _recursion(models: Array, values: Array, multiplies: bool, errors: Array) -> None:
    """Update the states and fill in the errors. `multiplies` is for a multiplicative season."""
    alpha, beta, gamma, phi, level, slope = models[:_FIRST_SEASON]
    seasons = models[_FIRST_SEASON:]
    for t, value in enumerate(values):
        season = seasons[t % len(seasons)]
        for k in range(len(level)):
            growth = phi[k] * slope[k]
            trend = level[k] + growth
            if multiplies:
                error = value - trend * season[k]
                innovation = error / season[k]
                season[k] += gamma[k] * error / trend
            else:
                error = innovation = value - season[k] - trend
                season[k] += gamma[k] * error
            errors[t, k] = error
            level[k] = trend + alpha[k] * innovation
            slope[k] = growth + beta[k] * innovation


@entry_point
def filter_states(model: Array, values: Array, multiplies: bool) -> tuple[Array, Array]:
    """Return the one-step errors, and the level, slope and season after each value."""
    errors = np.empty((len(values), 1))
    states = np.empty((len(values), 3))
    period = len(model) - _FIRST_SEASON
    current = model[: _FIRST_SEASON + 1].copy().reshape(-1, 1)
    for t in range(len(values)):
        current[-1, 0] = states[t - period, 2] if t >= period else model[_FIRST_SEASON + t]
        _recursion(current, values[t : t + 1], multiplies, errors[t : t + 1])
        copy(states[t], current[_WEIGHTS:, 0])
    return errors[:, 0], states


@in_place
def _unpack(point: Array, problem: Problem, model: Array) -> None:
    """Fill in `model` with the four weights themselves, followed by the whole initial state."""
    lower, upper, _, _, multiplies = problem
    copy(model, point)
    if lower[1] < upper[1]:
        model[1] *= point[0]
    if lower[2] < upper[2]:
        model[2] *= 1.0 - point[0]
    period = len(model) - _FIRST_SEASON
    last = float(period) if multiplies else 0.0  # the seasons average 1, or 0
    for i in range(_FIRST_SEASON, len(point)):
        last -= point[i]
    model[-1] = last


@in_place
def _make_relative(errors: Array, values: Array) -> None:
    """Divide errors by their fitted values, and scale them so that least squares is likeliest."""
    logs = 0.0
    product = 1.0  # a log for each value would cost more than all the rest
    for t in range(len(values)):
        fitted = values[t] - errors[t]
        if not fitted > 0.0:
            errors[t] = math.inf
            return
        errors[t] /= fitted
        product *= fitted
        if not 1e-100 < product < 1e100:
            logs += math.log(product)
            product = 1.0
    geometric_mean = math.exp((logs + math.log(product)) / len(values))
    for t in range(len(values)):
        errors[t] *= geometric_mean


@compiled
def _errors(point: Array, free: Array, problem: Problem) -> Array:
    """Return a column of errors, and then a column of them with each `free` entry moved a step."""
    _, _, values, multiplies_errors, multiplies_season = problem
    models = np.empty((len(point) + 1, len(free) + 1))
    errors = np.empty((math.ceil(len(values) / 4) * 4, len(free) + 1))
    errors[len(values) :] = 0.0  # padding, for `_normal_equations`
    _unpack(point, problem, models[:, 0])
    for k, i in enumerate(free):
        entry = point[i]
        point[i] += _STEP
        _unpack(point, problem, models[:, k + 1])
        point[i] = entry
    _recursion(models, values, multiplies_season, errors)
    if multiplies_errors:
        for k in range(len(free) + 1):
            _make_relative(errors[:, k], values)
    return errors


@in_place
def _normal_equations(errors: Array, gram: Array) -> None:
    """Turn the later columns into derivatives, and fill in the Gram matrix of all the columns."""
    for t in range(len(errors)):
        row = errors[t]
        error = row[0]
        for k in range(len(row)):
            row[k] = (row[k] - error) * (1.0 / _STEP)
        row[0] = error
    gram[:] = 0.0
    for t in range(0, len(errors), 4):  # four dates at a time is much faster than one
        a, b, c, d = errors[t], errors[t + 1], errors[t + 2], errors[t + 3]
        for i in range(len(gram)):
            row = gram[i]
            ai, bi, ci, di = a[i], b[i], c[i], d[i]
            for j in range(min(len(row), i // 4 * 4 + 4)):  # the lower triangle, in whole fours
                row[j] += (ai * a[j] + bi * b[j]) + (ci * c[j] + di * d[j])


@in_place
def _is_known(point: Array, squares: float, found: Array) -> bool:
    """Say whether a better fit has been found already, with much the same weights."""
    for other in found:
        distance = 4.0 * abs(other[3] - point[3])  # φ has a narrow range
        for i in range(3):
            distance = max(distance, abs(math.sqrt(other[i]) - math.sqrt(point[i])))
        if distance < _SAME_WEIGHTS and other[_WEIGHTS] < squares:
            return True
    return False


@compiled
def _bounded_least_squares(
    point: Array, stage: tuple[int, float], found: Array, problem: Problem, stop: Stop
) -> float:
    """Move `point` to a minimum within the bounds, by the Levenberg–Marquardt method.

    `found` has the weights and the sum of squares of each earlier minimum. The search gives up when
    it nears one of them, or has no prospect of beating the best.
    """
    first, tolerance = stage
    lower, upper, values, _, _ = problem
    free = np.array([i for i in range(first, len(point)) if lower[i] < upper[i]])
    size = len(free)
    gram = np.empty((size + 1, size + 1))
    diagonal = np.empty(size)
    step = np.empty(size)
    trial = point.copy()
    least = found[:, _WEIGHTS].min() if len(found) > 0 else math.inf

    damping = 1e-2
    for _ in range(_MOST_ITERATIONS):
        _normal_equations(_errors(point, free, problem), gram)
        squares = gram[0, 0]
        if not 0.0 < squares < math.inf:
            return 0.0 if squares == 0.0 else math.inf
        for k, i in enumerate(free):
            diagonal[k] = gram[k + 1, k + 1]
            pushes_down = point[i] <= lower[i] and gram[k + 1, 0] > 0.0
            pushes_up = point[i] >= upper[i] and gram[k + 1, 0] < 0.0
            if pushes_down or pushes_up or not diagonal[k] < math.inf:
                gram[k + 1] = gram[:, k + 1] = diagonal[k] = 0.0

        trial_squares = math.inf
        while not trial_squares < squares:
            if damping > _MOST_DAMPING or stop[0]:
                return squares
            for k in range(size):
                gram[k + 1, k + 1] = diagonal[k] * (1.0 + damping) + damping * 1e-6 * squares
            regress(gram, 0.0, step)
            for k, i in enumerate(free):
                trial[i] = min(max(point[i] - step[k], lower[i]), upper[i])
            errors = _errors(trial, free[:0], problem).ravel()
            trial_squares = dot(errors, errors)
            damping *= 0.2 if trial_squares < squares else 5.0
        gain = len(values) / 2 * (1.0 - trial_squares / squares)
        lag = len(values) / 2 * (trial_squares - least) / squares - _CLOSE_BEHIND
        squares = trial_squares
        copy(point, trial)
        if gain < max(tolerance, _SLOWEST_PROGRESS * lag) or _is_known(point, squares, found):
            break
    return squares


@stoppable_entry_point
def estimate_jointly(guesses: Array, problem: Problem, stop: Stop) -> Array:
    """Optimise from each guess, and return the best model."""
    found = np.empty((len(guesses), _WEIGHTS + 1))
    for i, guess in enumerate(guesses):
        _bounded_least_squares(guess, _STATE_ONLY, found[:0], problem, stop)
        found[i, _WEIGHTS] = _bounded_least_squares(guess, _LOOSE, found[:i], problem, stop)
        copy(found[i, :_WEIGHTS], guess)
    best = guesses[found[:, _WEIGHTS].argmin()]
    _bounded_least_squares(best, _TIGHT, found[:0], problem, stop)
    model = np.empty(len(best) + 1)
    _unpack(best, problem, model)
    return model
