"""An approximate Jacobian of an ARMA model's errors, at the cost of one pass of the filter.

The derivatives are those of the steady-state filter, so they are inexact only near the start and
near gaps. See Box and Jenkins (1976), Time Series Analysis: Forecasting and Control.
"""

import numpy as np

from tsengine.compiled.algebra import Array, Shape, add
from tsengine.compiled.arma import constrain
from tsengine.compiled.compiling import in_place
from tsengine.compiled.filters import AR, MA, SCRATCH

_STEP = 1e-6  # for the derivatives of the coefficients by a free parameter


@in_place
def _recursive_filter(
    values: Array, weights: Array, sign: float, spacing: int, result: Array
) -> None:
    """Apply a recursive filter whose lags are multiples of `spacing`."""
    for phase in range(spacing):
        latest = 0.0  # reading it back from `result` would be slower
        for t in range(phase, len(values), spacing):
            total = values[np.uint64(t)]
            for j in range(1, len(weights)):
                earlier = t - (j + 1) * spacing
                if earlier >= 0:
                    total += sign * weights[j] * result[np.uint64(earlier)]
            latest = total + sign * weights[0] * latest
            result[np.uint64(t)] = latest


@in_place
def approximate_jacobian(free: Array, shape: Shape, linearised: Array, rows: Array) -> None:
    """Fill the rows after the errors in row 0 with minus their derivative by each free parameter.

    The derivative by a coefficient is the lagged errors, divided by that coefficient's polynomial.
    """
    errors = linearised[0]
    divided = rows[SCRATCH, : len(errors)]
    coefficients = rows[AR, : len(free)]
    shifted = rows[MA, : len(free)]
    constrain(free, shape, coefficients)
    first = 0
    for part in range(4):
        end = first + shape[part]
        if end == first:
            continue
        is_seasonal = part >= 2
        is_moving_average = part % 2 == 1
        spacing = shape[4] if is_seasonal else 1
        sign = -1.0 if is_moving_average else 1.0
        _recursive_filter(errors, coefficients[first:end], sign, spacing, divided)
        for i in range(first, end):
            free[i] += _STEP
            constrain(free, shape, shifted)
            free[i] -= _STEP
            linearised[i + 1] = 0.0
            for j in range(first, end):
                lag = (j - first + 1) * spacing
                add(linearised[i + 1, lag:], divided, (shifted[j] - coefficients[j]) / _STEP)
        first = end
