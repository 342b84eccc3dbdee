"""ARMA algebra: from unconstrained parameters to coefficients, polynomials and autocovariances."""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Shape, add, dot
from tsengine.compiled.compiling import entry_point, in_place


@in_place
def _levinson_step(values: Array, count: int, partial: float, scale: float) -> None:
    """Take one step of the Durbin–Levinson recursion, up or down, on the first `count` values."""
    for i in range((count + 1) // 2):
        j = np.uint64(count - 1 - i)
        low = values[i]
        high = values[j]
        values[i] = (low - partial * high) * scale
        values[j] = (high - partial * low) * scale


@in_place
def constrain(free: Array, shape: Shape, coefficients: Array) -> None:
    """Fill in stationary and invertible coefficients, from their partial autocorrelations.

    Monahan (1984), "A note on enforcing stationarity in autoregressive-moving average models".
    """
    first = 0
    for part in range(4):
        values = coefficients[first : first + shape[part]]
        for k in range(len(values)):
            values[k] = 1.0 - 2.0 / (math.exp(2.0 * free[first + k]) + 1.0)  # tanh, but faster
            _levinson_step(values, k, values[k], 1.0)
        is_moving_average = part % 2 == 1
        if is_moving_average:
            for k in range(len(values)):
                values[k] = -values[k]
        first += len(values)


@in_place
def _multiply(ordinary: Array, seasonal: Array, period: int, sign: float, product: Array) -> None:
    """Multiply an ordinary and a seasonal lag polynomial, each 1 + sign × (c₁B + c₂B² + …)."""
    product[:] = 0.0
    for j in range(len(seasonal) + 1):
        outer = 1.0 if j == 0 else sign * seasonal[j - 1]
        product[j * period] += outer
        for i in range(len(ordinary)):
            product[j * period + 1 + i] += sign * outer * ordinary[i]


@in_place
def multiply_out(coefficients: Array, shape: Shape, ar: Array, ma: Array) -> tuple[int, int]:
    """Write the full polynomials into `ar` and `ma`, by rising power, and return their lengths."""
    p, q, seasonal_p, seasonal_q, period = shape
    ar_length = p + seasonal_p * period + 1
    ma_length = q + seasonal_q * period + 1
    seasonal = coefficients[p + q :]
    _multiply(coefficients[:p], seasonal[:seasonal_p], period, -1.0, ar[:ar_length])
    _multiply(coefficients[p : p + q], seasonal[seasonal_p:], period, 1.0, ma[:ma_length])
    return ar_length, ma_length


@in_place
def step_down(polynomial: Array, radius: float, partials: Array) -> float:
    """Fill in an AR process's partial autocorrelations, and return its variance.

    The result is NaN if the polynomial has a root within `radius` (the Schur–Cohn test).
    """
    degree = len(polynomial) - 1
    power = 1.0
    for i in range(degree):
        power *= radius
        partials[i] = -polynomial[i + 1] * power
    variance = 1.0
    for k in range(degree - 1, -1, -1):
        if not abs(partials[k]) < 1.0:
            return np.nan
        if partials[k] != 0.0:
            scale = 1.0 / (1.0 - partials[k] * partials[k])
            _levinson_step(partials, k, -partials[k], scale)
            variance *= scale
    return variance


@in_place
def autocovariances(ar: Array, ma: Array, gamma: Array, partials: Array, scratch: Array) -> None:
    """Fill in `gamma`: the autocovariances of the AR part, convolved with those of the MA part."""
    p = len(ar) - 1
    q = len(ma) - 1
    of_ar = scratch[: len(gamma) + 2 * q]  # from lag −q, so lag k stands at q + k
    variance = step_down(ar, 1.0, partials)
    of_ar[q] = variance
    # Stepping up again turns the first k partials into the best predictor from k lags.
    for k in range(len(of_ar) - q - 1):
        total = 0.0
        for j in range(min(k, p)):
            total += partials[j] * of_ar[np.uint64(q + k - j)]
        if k < p and partials[k] != 0.0:
            total += partials[k] * variance
            variance *= 1.0 - partials[k] * partials[k]
            _levinson_step(partials, k, partials[k], 1.0)
        of_ar[q + k + 1] = total
    for k in range(q):
        of_ar[k] = of_ar[2 * q - k]
    gamma[:] = 0.0
    for k in range(q + 1):
        of_ma = dot(ma[k:], ma)
        add(gamma, of_ar[q + k :], of_ma)
        if k > 0:
            add(gamma, of_ar[q - k :], of_ma)


@entry_point
def coefficients_of(free: Array, shape: Shape) -> Array:
    coefficients = np.empty(len(free))
    constrain(free, shape, coefficients)
    return coefficients


@entry_point
def polynomials(coefficients: Array, shape: Shape) -> tuple[Array, Array]:
    """Return the multiplied-out AR and MA polynomials, by rising power."""
    longest = len(coefficients) * shape[4] + 1
    ar = np.empty(longest)
    ma = np.empty(longest)
    ar_length, ma_length = multiply_out(coefficients, shape, ar, ma)
    return ar[:ar_length], ma[:ma_length]
