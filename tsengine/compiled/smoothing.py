"""The recursion of exponential smoothing, and its additive forms as the optimiser sees them.

A state is the level, the slope, and one value a season. For the optimiser, `shape` is (SMOOTHING,
trended, damped, seasonal, period), and each row of `columns` is a starting state followed by
values. The errors are linear in the whole row, so it finds the starting state as it finds the
slopes of regressors.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Shape, clear, copy
from tsengine.compiled.compiling import entry_point, in_place

SMOOTHING = -1
LOWEST_PHI = 0.8  # both as in R
HIGHEST_PHI = 0.98
_FIRST_SEASON = 2  # its place in the state, after the level and the slope


@in_place
def _share(free: float) -> float:
    """A free value as a number between 0 and 1."""
    return 1.0 / (1.0 + math.exp(-2.0 * free))


@in_place
def recurse(weights: Array, state: Array, values: Array, multiplies: bool, errors: Array) -> None:
    """Carry `state` through the values, and fill in the one-step errors.

    `weights` are α, β, γ and φ, and `multiplies` is of the season. Hyndman and Athanasopoulos,
    Forecasting: Principles and Practice, 3rd edition, section 8.5.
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
            surprise = values[t] / state[season] - trend
            state[season] += gamma * errors[t] / trend
        else:
            surprise = values[t] - state[season] - level - phi * slope
            errors[t] = surprise
            state[season] += gamma * surprise
        level += phi * slope + alpha * surprise
        slope = phi * slope + beta * surprise
        season += 1
        if season == len(state):
            season = _FIRST_SEASON
    state[0] = level
    state[1] = slope


@entry_point
def trace(weights: Array, start: Array, values: Array, multiplies: bool) -> tuple[Array, Array]:
    """The one-step errors, and the level, slope and season after each value."""
    errors = np.empty(len(values))
    states = np.empty((len(values), 3))
    period = len(start) - _FIRST_SEASON
    for t in range(len(values)):
        state = states[t]
        copy(state, states[t - 1] if t > 0 else start)
        state[2] = states[t - period, 2] if t >= period else start[_FIRST_SEASON + t]
        recurse(weights, state, values[t : t + 1], multiplies, errors[t : t + 1])
    return errors, states


@in_place
def smooth(free: Array, shape: Shape, columns: Array, errors: Array, results: Array) -> None:
    """Fill in `errors`. Row 0 of `results` gets α, β, γ and φ, and row 1 is scratch."""
    _, trended, damped, seasonal, period = shape
    alpha = _share(free[0])
    beta = alpha * _share(free[1]) if trended else 0.0
    phi = LOWEST_PHI + (HIGHEST_PHI - LOWEST_PHI) * _share(free[2]) if damped else 1.0
    gamma = (1.0 - alpha) * _share(free[-1]) if seasonal else 0.0
    results[0, 0] = alpha
    results[0, 1] = beta
    results[0, 2] = gamma
    results[0, 3] = phi
    state = results[1, : _FIRST_SEASON + period]
    size = len(state)
    for column in range(len(columns)):
        copy(state, columns[column])
        clear(errors[column, :size])
        recurse(results[0], state, columns[column, size:], False, errors[column, size:])
