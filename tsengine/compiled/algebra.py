"""Linear algebra for compiled code. On a few dozen values, loops are faster than calls to BLAS."""

import numpy as np
from numpy.typing import NDArray

from tsengine.compiled.compiling import entry_point, in_place

Array = NDArray[np.float64]
Shape = tuple[int, int, int, int, int]
Gaps = tuple[NDArray[np.int8], Array, Array]
Stop = NDArray[np.bool_]


@in_place
def copy(target: Array, source: Array) -> None:
    """Copy as much as fits, and pad a short source with zeros."""
    for i in range(len(target)):
        target[i] = source[i] if i < len(source) else 0.0


@in_place
def add(target: Array, source: Array, factor: float) -> None:
    """Add `factor` times `source`, as far as the shorter of the two reaches."""
    if factor != 0.0:  # seasonal polynomials are mostly zeros
        for i in range(min(len(target), len(source))):
            target[i] += factor * source[i]


@in_place
def dot(left: Array, right: Array) -> float:
    """Return the inner product over the length of `left`."""
    a = b = c = d = 0.0  # four sums, so that no addition waits for the one before
    blocks = len(left) // 4
    for block in range(blocks):
        i = 4 * block
        a += left[i] * right[i]
        b += left[i + 1] * right[i + 1]
        c += left[i + 2] * right[i + 2]
        d += left[i + 3] * right[i + 3]
    for i in range(4 * blocks, len(left)):
        a += left[i] * right[i]
    return (a + b) + (c + d)


@in_place
def inner_products(rows: Array, gram: Array) -> None:
    """Fill in the lower triangle of the rows' Gram matrix."""
    for i in range(len(rows)):
        for j in range(i + 1):
            gram[i, j] = dot(rows[i], rows[j])


@in_place
def regress(gram: Array, ridge: float, slopes: Array) -> None:
    """Solve the normal equations of row 0 on the other rows, by Cholesky decomposition.

    The slopes are NaN unless `gram` is positive definite. Its lower triangle is read and kept. The
    Cholesky factor is written above the diagonal, with its own diagonal stored as reciprocals.
    """
    count = len(slopes)
    for i in range(count):
        for j in range(i + 1):
            total = gram[i + 1, j + 1]
            if i == j:
                total += ridge
            for m in range(j):
                total -= gram[m, i + 1] * gram[m, j + 1]
            if i == j:
                gram[j, i + 1] = 1.0 / np.sqrt(total)
            else:
                gram[j, i + 1] = total * gram[j, j + 1]
        total = gram[i + 1, 0]
        for m in range(i):
            total -= gram[m, i + 1] * slopes[m]
        slopes[i] = total * gram[i, i + 1]
    for i in range(count - 1, -1, -1):
        for j in range(i + 1, count):
            slopes[i] -= gram[i, j + 1] * slopes[j]
        slopes[i] *= gram[i, i + 1]


@in_place
def subtract_regression(target: Array, rows: Array, slopes: Array) -> None:
    """Subtract the fitted regression from `target`. The regressors are the rows after the first."""
    for i in range(len(slopes)):
        add(target, rows[i + 1], -slopes[i])


@in_place
def least_squares(rows: Array, gram: Array, slopes: Array) -> float:
    """Regress row 0 on the others, leave the residuals in it, and return their sum of squares."""
    if len(slopes) > 0:
        inner_products(rows, gram)
        regress(gram, 0.0, slopes)
        subtract_regression(rows[0], rows, slopes)
    return dot(rows[0], rows[0])


@entry_point
def orthonormalise(rows: Array) -> tuple[Array, Array]:
    """Return the QR decomposition of a matrix given by rows, by modified Gram–Schmidt.

    The residual of the last row comes first in Q, as the series does in `columns`.
    """
    count = len(rows)
    basis = np.zeros(rows.shape)
    triangle = np.zeros((count, count))
    for j in range(count):
        row = basis[(j + 1) % count]
        add(row, rows[j], 1.0)
        for _ in range(2):  # the second sweep removes what rounding left of the first
            for i in range(j):
                overlap = dot(row, basis[i + 1])
                add(row, basis[i + 1], -overlap)
                triangle[i, j] += overlap
        length = np.sqrt(dot(row, row))
        triangle[j, j] = length
        if length != 0.0:
            for t in range(len(row)):
                row[t] /= length
    return basis, triangle
