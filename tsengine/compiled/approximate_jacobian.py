"""The derivatives of an ARMA model's errors, roughly, for the price of one pass of the filter.

They are those of a filter that has settled, so they are wrong only near the start and near gaps.
Box and Jenkins (1976), Time Series Analysis: Forecasting and Control, chapter 7.
"""

import numpy as np

from tsengine.compiled.algebra import Array, Shape, add, clear
from tsengine.compiled.arma import constrain
from tsengine.compiled.compiling import in_place
from tsengine.compiled.filters import AR, MA, SCRATCH

_NUDGE = 1e-6  # of a free value, to see which way it moves the coefficients


@in_place
def _feed_back(values: Array, weights: Array, sign: float, spacing: int, result: Array) -> None:
    """Each result is its value plus weighted earlier results, `spacing` steps apart."""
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
def sketch_derivatives(free: Array, shape: Shape, linearised: Array, rows: Array) -> None:
    """From the errors in row 0, fill each later row with minus their derivative by a free value.

    By a coefficient, that is the errors divided by its own part's polynomial, at its lag.
    """
    errors = linearised[0]
    divided = rows[SCRATCH, : len(errors)]
    coefficients = rows[AR, : len(free)]
    nudged = rows[MA, : len(free)]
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
        _feed_back(errors, coefficients[first:end], sign, spacing, divided)
        for i in range(first, end):
            free[i] += _NUDGE
            constrain(free, shape, nudged)
            free[i] -= _NUDGE
            clear(linearised[i + 1])
            for j in range(first, end):
                lag = (j - first + 1) * spacing
                add(linearised[i + 1, lag:], divided, (nudged[j] - coefficients[j]) / _NUDGE)
        first = end
