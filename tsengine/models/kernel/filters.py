"""One-step prediction errors of an ARMA process, exactly, with or without gaps."""

import math

import numpy as np

from tsengine.models.kernel.arma import autocovariances, multiply_out
from tsengine.models.kernel.base import Array, Gaps, Shape, add, clear, compiled, copy, in_place

OBSERVED, MISSING, USED_UP = 0, 1, 2
UNKNOWN_VARIANCE = 1e6  # of a missing starting value, as in R
_SETTLED = 1e-12  # this close to their limits, the gains need no more updates
Work = tuple[Array, Array]


@compiled
def workspace(shape: Shape, steps: int, gaps: Gaps) -> Work:
    p, q, big_p, big_q, period = shape
    size = max(p + big_p * period + len(gaps[1]), q + big_q * period + 1) + 1
    side = size if len(gaps[0]) else 0
    return np.empty((6, steps + 3 * size)), np.empty((side, side))


@in_place
def _apply(polynomial: Array, values: Array, result: Array) -> None:
    """A lag polynomial applied to values that have zeros before and after them."""
    copy(result, values)
    for j in range(1, len(polynomial)):
        add(result[j:], values, polynomial[j])


@in_place
def _chandrasekhar(ar: Array, q: int, gain: Array, errors: Array, work: Array) -> None:
    """The Kalman filter without its covariance matrix, which changes by rank one each step."""
    n, p, variance, variances = errors.shape[1], len(ar) - 1, work[2, 0], work[5]
    change = work[4, : len(gain) + n]  # a window slides along it, so nothing is shifted
    copy(change, gain)
    add(change, ar[1:], -variance)
    for t in range(n):
        variances[t] = variance
        width = np.uint64(min(max(q, p - t), n - t - 1))
        after, precision = np.uint64(t + 1), 1.0 / variance
        for c in range(len(errors)):
            surprise = errors[c, t] * precision
            for i in range(width):
                errors[c, after + i] -= gain[i] * surprise
        if variance > 1.0 + _SETTLED:
            step = change[t] * precision
            variance -= step * change[t]
            for i in range(width):
                old, ahead = gain[i], change[after + i]
                gain[i] = old - step * ahead
                change[after + i] = ahead - step * old


@in_place
def _first_covariance(ar: Array, ma: Array, gain: Array, early: Array, work: Work) -> None:
    rows, covariance = work
    size = len(covariance) - 1
    clear(covariance[size])
    for i in range(size - 1, -1, -1):
        phi = -ar[i + 1] if i + 1 < len(ar) else 0.0
        copy(covariance[i], covariance[i + 1, 1:])
        add(covariance[i], ar[1:], -phi * rows[2, 0] - (gain[i] if i < len(gain) else 0.0))
        add(covariance[i], gain, phi)
        add(covariance[i], ma, ma[i] if i < len(ma) else 0.0)
    for g in range(len(early)):
        effect = rows[4, :size]
        _apply(ar, early[g], effect)
        for i in range(size):
            add(covariance[i], effect, UNKNOWN_VARIANCE * effect[i])


@in_place
def _kalman(ar: Array, ma: Array, errors: Array, gaps: Gaps, work: Work) -> None:
    """The full Kalman filter, for gaps. Its state is the true value less the filler."""
    (status, differencing, _), (rows, covariance) = gaps, work  # only the upper triangle is kept
    n, size = len(status), max(len(ar) + len(differencing) - 2, len(ma))
    whole, noise, first, variances = rows[2, : size + 1], rows[3, :size], rows[4], rows[5]
    _apply(ar, differencing, whole)
    copy(noise, ma)
    last_gap, unsettled = 0, 1.0
    for t in range(n):
        variances[t] = variance = covariance[0, 0]
        missing, precision = status[t] == MISSING, 1.0 / variance
        last_gap = t if missing else last_gap
        width = max(len(ma), size - (t - last_gap))  # each value seen fixes one more AR lag
        for i in range(width):
            first[i] = covariance[0, i + 1]
        for c in range(len(errors)):
            if missing:
                add(errors[c, t + 1 :], whole[1:], -errors[c, t])
            else:
                add(errors[c, t + 1 :], first[:width], -errors[c, t] * precision)
        if missing or unsettled > _SETTLED:
            unsettled = 0.0
            for i in range(width):
                learnt, row, below = first[i] * precision, covariance[i], covariance[i + 1, 1:]
                for j in range(np.uint64(i), np.uint64(width)):
                    row[j] = below[j] + noise[i] * noise[j] - learnt * first[j]
                if missing:
                    add(row[i:width], first[i:], learnt - whole[i + 1])
                    add(row[i:width], whole[i + 1 :], (whole[i + 1] - learnt) * variance)
                row[width] = 0.0
                unsettled += row[i] - noise[i] * noise[i]
            covariance[width, width] = 0.0


@in_place
def _predict(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps, errors: Array, work: Work
) -> None:
    """Fill in `errors` for every column. Their variances go to the last row of the workspace."""
    rows = work[0]
    p, q = multiply_out(coefficients, shape, rows)
    ar, ma, gamma, gain = rows[0, :p], rows[1, :q], rows[2, : max(p, q)], rows[3, : max(p, q)]
    autocovariances(ar, ma, gamma, rows)
    _apply(ar, gamma, gain)
    for c in range(len(columns)):
        _apply(ar, columns[c], errors[c])
    if len(gaps[0]):
        _first_covariance(ar, ma, gain[1:], gaps[2], work)
        _kalman(ar, ma, errors, gaps, work)
    else:
        _chandrasekhar(ar, len(ma) - 1, gain[1:], errors, rows)


@in_place
def whiten(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps, white: Array, work: Work
) -> None:
    """Errors scaled so that the least sum of squares is the greatest likelihood."""
    _predict(coefficients, shape, columns, gaps, white, work)
    variances = work[0][-1, : columns.shape[1]]
    count, product, logs = len(variances), 1.0, 0.0
    for t in range(len(variances)):
        if len(gaps[0]) and gaps[0][t] != OBSERVED:
            variances[t] = np.inf
            count -= 1
        else:
            product *= variances[t]
        if product > 1e200:
            product, logs = 1.0, logs + math.log(product)
    scale = math.exp((logs + math.log(product)) / count)
    for t in range(len(variances)):
        variances[t] = math.sqrt(scale / variances[t])
    for c in range(len(white)):
        for t in range(len(variances)):
            white[c, t] *= variances[t]


@compiled
def innovations(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps
) -> tuple[Array, Array]:
    """One-step prediction errors and their variances. At a gap: the filler less its forecast."""
    errors, work = np.empty(columns.shape), workspace(shape, columns.shape[1], gaps)
    _predict(coefficients, shape, columns, gaps, errors, work)
    return errors, work[0][-1, : columns.shape[1]]
