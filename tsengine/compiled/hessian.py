"""The Hessian of the ARMA likelihood, and from it the covariance matrix of the estimates."""

import numpy as np

from tsengine.compiled.algebra import (
    Array,
    Gaps,
    Shape,
    Stop,
    add,
    copy,
    dot,
    least_squares,
    regress,
    subtract_regression,
)
from tsengine.compiled.arma import constrain
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point
from tsengine.compiled.filters import VARIANCES, is_unseen, predict, whiten, workspace

_STEP = 3e-4  # of the central differences
_FREE_STEP = 1e-4  # for the derivatives of the coefficients by a free parameter


@in_place
def _find_directions(free: Array, shape: Shape, coefficients: Array, directions: Array) -> None:
    """Fill in the directions of differentiation, which shorten as an AR root nears modulus 1."""
    p, q, seasonal_p, _, _ = shape
    for i in range(len(free)):
        is_autoregressive = i < p or p + q <= i < p + q + seasonal_p
        if is_autoregressive:
            free[i] += _FREE_STEP
            constrain(free, shape, directions[i])
            free[i] -= _FREE_STEP
            for j in range(len(free)):
                directions[i, j] = (directions[i, j] - coefficients[j]) / _FREE_STEP
        else:
            directions[i, i] = 1.0


@compiled
def inverse_hessian(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, stop: Stop
) -> tuple[Array, Array, Array, float]:
    """Invert the Hessian of half the log of the sum of squares, found by central differences.

    Returns the estimates (coefficients, then slopes), that inverse, the directions that it is
    taken along, and the sum of squares.
    """
    terms = len(free)
    count, steps = columns.shape
    size = terms + count - 1
    work = workspace(shape, steps, gaps, stop)
    white = np.empty((count, steps))
    gram = np.empty((count, count))
    estimates = np.empty(size)
    coefficients = estimates[:terms]
    slopes = estimates[terms:]
    directions = np.zeros((size, size))
    constrain(free, shape, coefficients)
    _find_directions(free, shape, coefficients, directions)
    whiten(coefficients, shape, columns, gaps, white, work)
    squares = least_squares(white, gram, slopes)

    hessian = np.zeros((size + 1, size + 1))  # from row and column 1, as `regress` takes it
    for column in range(1, count):
        add(hessian[terms + column, terms + 1 :], gram[column, 1 : column + 1], 1.0)
    moved = np.empty(terms)
    noise = columns[:1].copy()  # the series less its regression
    subtract_regression(noise[0], columns, slopes)
    for i in range(terms):
        for j in range(i, -1, -1):  # the diagonal first: the mixed differences need it
            if stop[0]:
                break
            curvature = 0.0
            for step in (_STEP, -_STEP):
                copy(moved, coefficients)
                add(moved, directions[i], step)
                if j < i:
                    add(moved, directions[j], step)
                    whiten(moved, shape, noise, gaps, white[:1], work)
                else:
                    whiten(moved, shape, columns, gaps, white, work)
                    subtract_regression(white[0], white, slopes)
                    for column in range(1, count):
                        mixed = dot(white[0], white[column]) / (2.0 * step)
                        hessian[terms + column, i + 1] -= mixed
                curvature += (dot(white[0], white[0]) - squares) / (2.0 * _STEP**2)
            if j < i:
                curvature = (curvature - (hessian[i + 1, i + 1] + hessian[j + 1, j + 1])) / 2.0
            hessian[i + 1, j + 1] = curvature

    inverse = np.empty((size, size))
    for i in range(size):
        hessian[i + 1, 0] = squares
        regress(hessian, 0.0, inverse[i])
        hessian[i + 1, 0] = 0.0
    return estimates, inverse, directions, squares


@in_place
def _undo_orthonormalising(triangle: Array, slopes: Array, directions: Array) -> None:
    """By back-substitution, put the slopes and their directions into the regressors' own units."""
    count = len(slopes)
    terms = len(directions) - count
    scale = triangle[count, count]
    for i in range(count - 1, -1, -1):
        later = triangle[i, i + 1 : count]
        pivot = triangle[i, i]
        slopes[i] = (triangle[i, count] + scale * slopes[i] - dot(later, slopes[i + 1 :])) / pivot
        for j in range(count):
            direction = directions[terms + j, terms:]
            own = scale if i == j else 0.0
            direction[i] = (own - dot(later, direction[i + 1 :])) / pivot


@stoppable_entry_point
def estimates_and_covariance(
    free: Array,
    shape: Shape,
    columns: Array,
    gaps: Gaps,
    triangle: Array,
    observations: int,
    stop: Stop,
) -> tuple[Array, Array, float, Array]:
    """Return the estimates, their covariance, the sum of squares, and the residuals v/√F.

    `triangle`, which `orthonormalise` gave with `columns`, restores the original units.
    """
    estimates, inverse, directions, squares = inverse_hessian(free, shape, columns, gaps, stop)
    coefficients = estimates[: len(free)]
    slopes = estimates[len(free) :]

    errors = np.empty(columns.shape)
    work = workspace(shape, columns.shape[1], gaps, stop)
    predict(coefficients, shape, columns, gaps, errors, work)
    rows = work[0]
    residuals = errors[0]
    subtract_regression(residuals, errors, slopes)
    for t in range(len(residuals)):
        if is_unseen(gaps, t):
            residuals[t] = np.nan
        else:
            residuals[t] *= triangle[-1, -1] / np.sqrt(rows[VARIANCES, t])

    _undo_orthonormalising(triangle, slopes, directions)
    covariance = np.zeros(inverse.shape)  # directionsᵀ × inverse × directions / observations
    for i in range(len(inverse)):
        product = np.zeros(len(inverse))
        for j in range(len(inverse)):
            add(product, directions[j], inverse[i, j] / observations)
        for j in range(len(inverse)):
            add(covariance[j], product, directions[i, j])
    return estimates, covariance, squares, residuals
