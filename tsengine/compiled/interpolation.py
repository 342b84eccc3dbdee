"""What an ARMA model expects in the gaps, given the values on both sides.

De Jong (1989), "Smoothing and interpolation with the state-space model".
"""

import numpy as np

from tsengine.compiled.algebra import Array, Gaps, Shape, Stop, add, dot
from tsengine.compiled.arma import multiply_out
from tsengine.compiled.compiling import stoppable_entry_point
from tsengine.compiled.filters import (
    AR,
    MA,
    MISSING,
    UNKNOWN_VARIANCE,
    apply_polynomial,
    predict,
    workspace,
)


@stoppable_entry_point
def interpolate(coefficients: Array, shape: Shape, series: Array, gaps: Gaps, stop: Stop) -> Array:
    """The differenced series as it would be with each filler replaced by its expected value."""
    status, differencing, early_gaps = gaps
    steps = len(series)
    rows, band, _, _ = workspace(shape, steps, gaps, stop)
    reach = len(band)
    covariances = np.zeros((steps, reach))
    errors = np.empty((1, steps))
    work = (rows, band, covariances, stop)
    predict(coefficients, shape, series.reshape((1, steps)), gaps, errors, work)

    ar_length, _ = multiply_out(coefficients, shape, rows[AR], rows[MA])
    ar = rows[AR, :ar_length]
    whole_ar = np.empty(reach)
    apply_polynomial(ar, differencing, whole_ar)
    result = series.copy()
    pull = np.zeros(steps + reach)  # the derivative of half the sum of squares, by each error
    for t in range(steps - 1, -1, -1):
        covariance = covariances[t]
        if status[t] == MISSING:
            pull[t] = -dot(whole_ar[1:], pull[t + 1 :])
            excess = errors[0, t] - dot(covariance, pull[t:])
            add(result[t:], differencing, -excess)
        else:
            pull[t] = (errors[0, t] - dot(covariance[1:], pull[t + 1 :])) / covariance[0]

    effect = np.empty(reach)
    for gap in range(len(early_gaps)):
        apply_polynomial(ar, early_gaps[gap], effect)
        add(result, early_gaps[gap], -UNKNOWN_VARIANCE * dot(effect, pull))
    return result
