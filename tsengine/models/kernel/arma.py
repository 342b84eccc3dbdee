"""ARMA algebra: from free values to coefficients, polynomials and autocovariances."""

import math

import numpy as np

from tsengine.models.kernel.base import Array, Shape, add, clear, compiled, dot, in_place


@in_place
def _reflect(values: Array, count: int, partial: float, scale: float) -> None:
    """One Levinson step, up or down, on the first `count` values."""
    for i in range((count + 1) // 2):
        j = np.uint64(count - 1 - i)
        low, high = values[i], values[j]
        values[i] = (low - partial * high) * scale
        values[j] = (high - partial * low) * scale


@in_place
def constrain(free: Array, shape: Shape, coefficients: Array) -> None:
    """Fill in stationary and invertible coefficients."""
    first = 0
    for part in range(4):
        values = coefficients[first : first + shape[part]]
        for k in range(len(values)):
            values[k] = 1.0 - 2.0 / (math.exp(2.0 * free[first + k]) + 1.0)
            _reflect(values, k, values[k], 1.0)
        for k in range(len(values) * (part % 2)):
            values[k] *= -1.0
        first += len(values)


@in_place
def _multiply(ordinary: Array, seasonal: Array, period: int, sign: float, product: Array) -> None:
    clear(product)
    for j in range(len(seasonal) + 1):
        outer = sign * seasonal[j - 1] if j else 1.0
        product[j * period] += outer
        for i in range(len(ordinary)):
            product[j * period + 1 + i] += sign * outer * ordinary[i]


@in_place
def multiply_out(coefficients: Array, shape: Shape, work: Array) -> tuple[int, int]:
    """Put the whole AR and MA polynomials in rows 0 and 1 of `work`, and return their lengths."""
    p, q, big_p, big_q, period = shape
    ar, ma = work[0, : p + big_p * period + 1], work[1, : q + big_q * period + 1]
    seasonal = coefficients[p + q :]
    _multiply(coefficients[:p], seasonal[:big_p], period, -1.0, ar)
    _multiply(coefficients[p : p + q], seasonal[big_p:], period, 1.0, ma)
    return len(ar), len(ma)


@in_place
def step_down(polynomial: Array, radius: float, partials: Array) -> float:
    """An AR process's variance and partial autocorrelations; NaN with a root within `radius`."""
    power = variance = 1.0
    for i in range(len(polynomial) - 1):
        power *= radius
        partials[i] = -polynomial[i + 1] * power
    for k in range(len(polynomial) - 2, -1, -1):
        if not abs(partials[k]) < 1.0:
            return np.nan
        if partials[k] != 0.0:
            scale = 1.0 / (1.0 - partials[k] * partials[k])
            _reflect(partials, k, -partials[k], scale)
            variance *= scale
    return variance


@in_place
def autocovariances(ar: Array, ma: Array, gamma: Array, work: Array) -> None:
    """Fill in γ up to the larger degree: the AR part's, convolved with the MA part's."""
    p, q = len(ar) - 1, len(ma) - 1
    values, pure = work[3], work[4, : len(gamma) + 2 * q]  # lag k stands at q + k, from lag −q
    pure[q] = variance = step_down(ar, 1.0, values)
    for k in range(len(pure) - q - 1):
        total = 0.0
        for j in range(min(k, p)):
            total += values[j] * pure[np.uint64(q + k - j)]
        if k < p and values[k] != 0.0:
            total += values[k] * variance
            variance *= 1.0 - values[k] * values[k]
            _reflect(values, k, values[k], 1.0)
        pure[q + k + 1] = total
    for k in range(q):
        pure[k] = pure[2 * q - k]
    clear(gamma)
    for k in range(q + 1):
        weight = dot(ma[k:], ma)
        add(gamma, pure[q + k :], weight)
        add(gamma, pure[q - k :], weight if k else 0.0)


@compiled
def polynomials(coefficients: Array, shape: Shape) -> tuple[Array, Array]:
    work = np.empty((2, len(coefficients) * shape[4] + 1))
    ar, ma = multiply_out(coefficients, shape, work)
    return work[0, :ar], work[1, :ma]
