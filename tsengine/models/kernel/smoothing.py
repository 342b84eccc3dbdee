"""The recursion of additive exponential smoothing.

Its `shape` is (SMOOTHING, trended, damped, seasonal, period). Each row of `columns` is a starting
state (level, slope, one value a season) followed by values. The errors are linear in the whole
row, so the optimiser finds the starting state as it finds the slopes of regressors.
"""

import math

from tsengine.models.kernel.base import Array, Shape, clear, copy, in_place

SMOOTHING = -1
LEAST_DAMPING, MOST_DAMPING = 0.98, 0.8  # as in R


@in_place
def _share(free: float) -> float:
    return 1.0 / (1.0 + math.exp(-2.0 * free))


@in_place
def smooth(free: Array, shape: Shape, columns: Array, errors: Array, work: Array) -> None:
    """Fill in `errors`. Row 0 of `work` gets α, β, γ and φ, and row 1 the first row's end state."""
    _, trended, damped, seasonal, period = shape
    alpha = _share(free[0])
    beta = alpha * _share(free[1]) if trended else 0.0
    phi = MOST_DAMPING + (LEAST_DAMPING - MOST_DAMPING) * _share(free[2]) if damped else 1.0
    gamma = (1.0 - alpha) * _share(free[-1]) if seasonal else 0.0
    work[0, 0], work[0, 1], work[0, 2], work[0, 3] = alpha, beta, gamma, phi
    state = work[1, : 2 + period]
    for c in range(len(columns) - 1, -1, -1):
        copy(state, columns[c])
        clear(errors[c, : len(state)])
        level, slope, season = state[0], state[1], 2
        for t in range(len(state), columns.shape[1]):
            errors[c, t] = error = columns[c, t] - state[season] - level - phi * slope
            level += phi * slope + alpha * error
            slope = phi * slope + beta * error
            state[season] += gamma * error
            season = season + 1 if season <= period else 2
        state[0], state[1] = level, slope
