"""The Kalman filter and smoother of an ARMA process: exact one-step errors, and missing values.

There are two filters, for series with and without gaps. Both keep their state in the array of
future errors. It starts as the series with its AR polynomial applied, and each step subtracts its
contribution to the next few predictions.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array, Gaps, Shape, Stop, add, copy, dot
from tsengine.compiled.arma import autocovariances, multiply_out
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point

# The status of a step. A value is used up when it stands in for a missing starting value.
OBSERVED = 0
MISSING = 1
USED_UP = 2

DIFFUSE_VARIANCE = 1e6  # the prior variance of a missing starting value, as in R
_STEADY_STATE = 1e-12  # a variance this close to 1 means that the filter has converged

# The workspace holds the rows named below, the Kalman filter's banded covariance matrix, optional
# room to keep each step's covariances with the next ones, and `stop`.
Work = tuple[Array, Array, Array, Stop]
AR, MA, GAMMA, GAIN, SCRATCH, VARIANCES = range(6)


@compiled
def workspace(shape: Shape, steps: int, gaps: Gaps, stop: Stop) -> Work:
    p, q, seasonal_p, seasonal_q, period = shape
    status, differencing, _ = gaps
    size = max(p + seasonal_p * period + len(differencing), q + seasonal_q * period + 1) + 1
    side = size if len(status) > 0 else 0
    rows = np.empty((VARIANCES + 1, steps + 3 * size))
    return rows, np.empty((side, side)), np.empty((0, 0)), stop


@in_place
def apply_polynomial(polynomial: Array, values: Array, result: Array) -> None:
    """Apply a lag polynomial to values that have zeros before and after them."""
    copy(result, values)
    for lag in range(1, len(polynomial)):
        add(result[lag:], values, polynomial[lag])


@in_place
def _chandrasekhar(ar: Array, q: int, gain: Array, errors: Array, rows: Array) -> None:
    """Run the Chandrasekhar recursions: the Kalman filter without its covariance matrix.

    See Morf, Sidhu and Kailath (1974) and, for ARMA models, Mélard (1984), algorithm AS 197.
    """
    steps = errors.shape[1]
    p = len(ar) - 1
    variance = rows[GAMMA, 0]
    variances = rows[VARIANCES]
    change = rows[SCRATCH, : len(gain) + steps]  # a window slides along it, so nothing is shifted
    copy(change, gain)
    add(change, ar[1:], -variance)
    for t in range(steps):
        variances[t] = variance
        precision = 1.0 / variance
        width = np.uint64(min(max(q, p - t), steps - t - 1))
        after = np.uint64(t + 1)
        for column in range(len(errors)):
            scaled_error = errors[column, t] * precision
            for i in range(width):
                errors[column, after + i] -= gain[i] * scaled_error
        if variance > 1.0 + _STEADY_STATE:
            step = change[t] * precision
            variance -= step * change[t]
            for i in range(width):
                old_gain = gain[i]
                old_change = change[after + i]
                gain[i] = old_gain - step * old_change
                change[after + i] = old_change - step * old_gain


@in_place
def _initial_covariance(ar: Array, gain: Array, early_gaps: Array, work: Work) -> None:
    """Fill in the initial state covariance, with a diffuse prior for each missing initial value."""
    rows, band, _, _ = work
    size = len(band) - 1
    band[size] = 0.0
    for i in range(size - 1, -1, -1):
        phi = -ar[i + 1] if i + 1 < len(ar) else 0.0
        own_gain = gain[i] if i < len(gain) else 0.0
        copy(band[i], band[i + 1])
        add(band[i], ar[i + 1 :], -phi * rows[GAMMA, 0] - own_gain)
        add(band[i], gain[i:], phi)
    effect = rows[SCRATCH, :size]
    for gap in range(len(early_gaps)):
        apply_polynomial(ar, early_gaps[gap], effect)
        for i in range(size):
            add(band[i], effect[i:], DIFFUSE_VARIANCE * effect[i])


@in_place
def _add_outer_product(band: Array, row: int, vector: Array, factor: float) -> None:
    """Add `factor` times the outer product of `vector` to the circular band, from `row` on."""
    for i in range(len(vector)):
        weight = factor * vector[i]
        if weight != 0.0:  # between the seasonal AR lags, it mostly is
            for j in range(np.uint64(len(vector) - i)):
                band[np.uint64(row), j] += weight * vector[np.uint64(i) + j]
        row += 1
        if row == len(band):
            row = 0


@in_place
def _kalman(ar: Array, ma: Array, errors: Array, gaps: Gaps, work: Work) -> None:
    """Run the full Kalman filter, which skips gaps. The state is the value minus its placeholder.

    See Jones (1980), "Maximum likelihood fitting of ARMA models to time series with missing
    observations". A row of the band has one step's covariances with itself and the steps after it,
    less those of the MA part. The rows form a circular buffer, so that nothing is shifted.
    """
    status, differencing, _ = gaps
    rows, band, kept, stop = work
    q = len(ma) - 1
    size = len(band) - 1
    whole_ar = rows[GAMMA, : size + 1]  # these two rows are free for reuse by now
    of_ma = rows[GAIN, : size + 1]
    covariance = rows[SCRATCH, : size + 1]
    apply_polynomial(ar, differencing, whole_ar)
    of_ma[:] = 0.0
    for lag in range(len(ma)):
        add(of_ma, ma[lag:], ma[lag])
    row = 0
    width = size + 1
    steady_steps = 0
    for t in range(len(status)):
        if stop[0]:
            return
        missing = status[t] == MISSING
        width = size if missing else max(q, width - 1)  # each value seen fixes one more AR lag
        is_changing = missing or steady_steps <= size
        if is_changing:
            for i in range(width + 1):
                covariance[i] = of_ma[i] + band[row, i]
                band[row, i] = 0.0
            row = (row + 1) % len(band)
        variance = covariance[0]
        ahead = covariance[1 : width + 1]
        rows[VARIANCES, t] = variance
        if len(kept) > 0:
            copy(kept[t], covariance[: width + 1])
        if is_changing:
            _add_outer_product(band, row, ahead, -1.0 / variance)
        if missing:  # undo the update, and propagate the variance through the AR lags
            add(ahead, whole_ar[1:], -variance)
            _add_outer_product(band, row, ahead, 1.0 / variance)
        for column in range(len(errors)):
            if missing:
                add(errors[column, t + 1 :], whole_ar[1:], -errors[column, t])
            else:
                add(errors[column, t + 1 :], ahead, -errors[column, t] / variance)
        if missing or variance > 1.0 + _STEADY_STATE:
            steady_steps = 0
        else:
            steady_steps += 1


@in_place
def predict(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps, errors: Array, work: Work
) -> None:
    """Fill in `errors` for every column, and their variances in the workspace."""
    status, _, early_gaps = gaps
    rows = work[0]
    ar_length, ma_length = multiply_out(coefficients, shape, rows[AR], rows[MA])
    ar = rows[AR, :ar_length]
    ma = rows[MA, :ma_length]
    gamma = rows[GAMMA, : max(ar_length, ma_length)]
    gain = rows[GAIN, : len(gamma)]
    autocovariances(ar, ma, gamma, rows[GAIN], rows[SCRATCH])
    apply_polynomial(ar, gamma, gain)
    for column in range(len(columns)):
        apply_polynomial(ar, columns[column], errors[column])
    if len(status) > 0:
        _initial_covariance(ar, gain[1:], early_gaps, work)
        _kalman(ar, ma, errors, gaps, work)
    else:
        _chandrasekhar(ar, ma_length - 1, gain[1:], errors, rows)


@in_place
def is_unseen(gaps: Gaps, step: int) -> bool:
    """Return whether the step is left out of the likelihood."""
    status = gaps[0]
    return len(status) > 0 and status[step] != OBSERVED


@in_place
def whiten(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps, white: Array, work: Work
) -> None:
    """Fill in errors that are scaled so that least squares on them maximises the likelihood.

    Each is standardised, then multiplied by the geometric mean of the standard deviations, as in
    Ansley (1979), "An algorithm for the exact likelihood of a mixed autoregressive-moving average
    process".
    """
    predict(coefficients, shape, columns, gaps, white, work)
    rows = work[0]
    steps = columns.shape[1]
    variances = rows[VARIANCES, :steps]
    seen = steps
    product = 1.0  # a logarithm for each step would cost more than the filter
    logs = 0.0
    for t in range(steps):
        if is_unseen(gaps, t):
            variances[t] = np.inf
            seen -= 1
        else:
            product *= variances[t]
        if product > 1e200:
            logs += math.log(product)
            product = 1.0
    geometric_mean = math.exp((logs + math.log(product)) / seen)
    weights = variances  # overwritten one by one
    for t in range(steps):
        weights[t] = math.sqrt(geometric_mean / variances[t])
    for column in range(len(white)):
        for t in range(steps):
            white[column, t] *= weights[t]


@stoppable_entry_point
def innovations(
    coefficients: Array, shape: Shape, columns: Array, gaps: Gaps, stop: Stop
) -> tuple[Array, Array]:
    """Return the one-step errors and their variances. At a gap, the placeholder is the value."""
    steps = columns.shape[1]
    errors = np.empty(columns.shape)
    work = workspace(shape, steps, gaps, stop)
    predict(coefficients, shape, columns, gaps, errors, work)
    rows = work[0]
    return errors, rows[VARIANCES, :steps]


@stoppable_entry_point
def interpolate(coefficients: Array, shape: Shape, series: Array, gaps: Gaps, stop: Stop) -> Array:
    """Return the differenced series, with each missing value replaced by its smoothed estimate.

    See de Jong (1989), "Smoothing and interpolation with the state-space model".
    """
    status, differencing, early_gaps = gaps
    steps = len(series)
    rows, band, _, _ = workspace(shape, steps, gaps, stop)
    width = len(band)
    covariances = np.zeros((steps, width))
    errors = np.empty((1, steps))
    work = (rows, band, covariances, stop)
    predict(coefficients, shape, series.reshape((1, steps)), gaps, errors, work)

    ar_length, _ = multiply_out(coefficients, shape, rows[AR], rows[MA])
    ar = rows[AR, :ar_length]
    whole_ar = np.empty(width)
    apply_polynomial(ar, differencing, whole_ar)
    result = series.copy()
    gradient = np.zeros(steps + width)  # the derivative of half the sum of squares, by each error
    for t in range(steps - 1, -1, -1):
        covariance = covariances[t]
        if status[t] == MISSING:
            gradient[t] = -dot(whole_ar[1:], gradient[t + 1 :])
            excess = errors[0, t] - dot(covariance, gradient[t:])
            add(result[t:], differencing, -excess)
        else:
            gradient[t] = (errors[0, t] - dot(covariance[1:], gradient[t + 1 :])) / covariance[0]

    effect = np.empty(width)
    for gap in range(len(early_gaps)):
        apply_polynomial(ar, early_gaps[gap], effect)
        add(result, early_gaps[gap], -DIFFUSE_VARIANCE * dot(effect, gradient))
    return result
