"""Maximum likelihood for one model, as nonlinear least squares."""

import numpy as np

from tsengine.models.kernel.arma import constrain, multiply_out, step_down
from tsengine.models.kernel.base import (
    Array,
    Gaps,
    Shape,
    add,
    compiled,
    copy,
    dot,
    in_place,
    inner_products,
    regress,
)
from tsengine.models.kernel.filters import Work, whiten, workspace
from tsengine.models.kernel.smoothing import SMOOTHING, smooth

SOUND, AR_ROOT, MA_ROOT, NO_STANDARD_ERRORS = range(4)
SMALLEST_ROOT = 1.01
ROUGH, FINE = 1e-3, 1e-8  # tolerances in log-likelihood
_EDGE = 6.0  # its tanh is 0.99999: further out, the likelihood is flat to rounding


@in_place
def subtract(target: Array, rows: Array, slopes: Array) -> None:
    for c in range(len(slopes)):
        add(target, rows[c + 1], -slopes[c])


@in_place
def least_squares(white: Array, gram: Array, slopes: Array) -> float:
    """Leave the residuals in row 0, and return their sum of squares."""
    if len(slopes):
        inner_products(white, gram)
        regress(gram, 0.0, slopes)
        subtract(white[0], white, slopes)
    return dot(white[0], white[0])


@in_place
def _errors(
    free: Array,
    shape: Shape,
    columns: Array,
    gaps: Gaps,
    coefficients: Array,
    white: Array,
    work: Work,
) -> None:
    """All that the optimiser knows of a model: the errors whose squares it minimises."""
    if shape[0] == SMOOTHING:
        smooth(free, shape, columns, white, work[0])
    else:
        constrain(free, shape, coefficients)
        whiten(coefficients, shape, columns, gaps, white, work)


@compiled
def maximise(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, tolerance: float, hopeless: float
) -> tuple[float, int]:
    """Move `free` by Levenberg–Marquardt until a step gains under `tolerance` in log-likelihood.

    Far above the sum of squares `hopeless`, the tolerance is wider. Returns the sum of squares,
    and the verdict on the roots.
    """
    k, (count, n) = len(free), columns.shape
    work, small, large = (
        workspace(shape, n, gaps),
        np.empty((5, k + count)),
        np.empty((count + k + 2, n)),
    )
    coefficients, step, trial, slopes = small[0, :k], small[1, :k], small[2, :k], small[3, 1:count]
    white, series, rows = large[:count], large[count : count + 1], large[count + 1 :]
    gram, curvature = np.empty((count, count)), np.empty((k + 1, k + 1))
    _errors(free, shape, columns, gaps, coefficients, white, work)
    squares, damping = least_squares(white, gram, slopes), 0.03
    for _ in range(200 if k else 0):
        # The slopes are at their optimum, so holding them fixed leaves the gradient exact.
        copy(series[0], columns[0])
        subtract(series[0], columns, slopes)
        copy(rows[0], white[0])
        for i in range(k):
            free[i] += 1e-6
            _errors(free, shape, series, gaps, coefficients, rows[i + 1 : i + 2], work)
            free[i] -= 1e-6
            for t in range(n):
                rows[i + 1, t] = (rows[0, t] - rows[i + 1, t]) * 1e6
        inner_products(rows, curvature)
        before = squares
        while squares >= before and damping < 1e4:
            regress(curvature, damping * before, step)
            expected = 0.0
            for i in range(k):
                trial[i] = min(max(free[i] + step[i], -_EDGE), _EDGE)
                expected += step[i] * (curvature[i + 1, 0] + damping * before * step[i])
            _errors(trial, shape, columns, gaps, coefficients, white, work)
            after = least_squares(white, gram, slopes)
            if after < before:
                copy(free, trial)
                squares = after
                damping *= max(0.2, 1.0 - (2.0 * (before - after) / expected - 1.0) ** 3)
            else:
                damping = max(4.0 * damping, 1e-2)
        if not before - squares > max(2.0 * tolerance * squares / n, 0.01 * (squares - hopeless)):
            break
    if shape[0] == SMOOTHING:
        return squares, SOUND
    constrain(free, shape, coefficients)
    p, q = multiply_out(coefficients, shape, work[0])
    ar, ma = work[0][0, :p], work[0][1, :q]
    if not step_down(ma, SMALLEST_ROOT, work[0][2]) > 0.0:
        return squares, MA_ROOT
    return squares, SOUND if step_down(ar, SMALLEST_ROOT, work[0][2]) > 0.0 else AR_ROOT


@compiled
def maximise_widely(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int
) -> tuple[float, int]:
    """The likelihood can have several summits: climb from `free`, and from scattered points."""
    k, seed = len(free), 1
    lowest, trial = maximise(free, shape, columns, gaps, ROUGH, np.inf)[0], np.empty(k)
    cost = max(k, 1) * columns.shape[1] * (8 if len(gaps[0]) else 1)
    for _ in range(min(starts, 300_000 // cost)):  # long series cost more, and need fewer
        for i in range(k):
            seed = seed * 48271 % 2147483647  # the same points every time, on every machine
            trial[i] = 3.5 * (seed / 2147483647 - 0.5)
        squares = maximise(trial, shape, columns, gaps, ROUGH, lowest)[0]
        if squares < lowest * (1.0 - 0.02 / columns.shape[1]):
            lowest = squares
            copy(free, trial)
    return maximise(free, shape, columns, gaps, FINE, np.inf)


@compiled
def fit_smoothing(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int
) -> tuple[Array, Array, Array]:
    """At the maximum: α, β, γ and φ, the end state, and the errors."""
    maximise_widely(free, shape, columns, gaps, starts)
    count, size = len(columns), 2 + shape[4]
    work, errors = np.empty((2, size + 1)), np.empty(columns.shape)
    slopes, series = np.empty(count - 1), np.empty((1, columns.shape[1]))
    smooth(free, shape, columns, errors, work)
    least_squares(errors, np.empty((count, count)), slopes)
    copy(series[0], columns[0])
    subtract(series[0], columns, slopes)
    smooth(free, shape, series, errors, work)
    return work[0, :4], work[1, :size], errors[0, size:]
