"""How the kernel is compiled, and its few lines of linear algebra."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Shape = tuple[int, int, int, int, int]
Gaps = tuple[NDArray[np.int8], Array, Array]

_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: Callable[..., Any], **extra: Any) -> Any:
    # numba's cache watches only a function's own file, and would miss a change in one it calls.
    function.__qualname__ += f"_{_SOURCES:x}"
    # No fastmath: with it, code fresh from the compiler and from the cache round differently.
    options: dict[str, Any] = extra | {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder is writable: compile in every process
        return numba.njit(function, **options)


# For functions that allocate nothing and return no array: without reference counts, their slices
# are free.
in_place = partial(compiled, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@in_place
def clear(target: Array) -> None:
    for i in range(len(target)):
        target[i] = 0.0


@in_place
def copy(target: Array, source: Array) -> None:
    """Pads with zeros."""
    for i in range(len(target)):
        target[i] = source[i] if i < len(source) else 0.0


@in_place
def add(target: Array, source: Array, factor: float) -> None:
    if factor != 0.0:  # seasonal polynomials are mostly zeros
        for i in range(min(len(target), len(source))):
            target[i] += factor * source[i]


@in_place
def dot(left: Array, right: Array) -> float:
    a = b = c = d = 0.0  # four sums, so that no addition waits for the one before
    whole = len(left) // 4
    for block in range(whole):
        i = 4 * block
        a += left[i] * right[i]
        b += left[i + 1] * right[i + 1]
        c += left[i + 2] * right[i + 2]
        d += left[i + 3] * right[i + 3]
    for i in range(4 * whole, len(left)):
        a += left[i] * right[i]
    return (a + b) + (c + d)


@in_place
def inner_products(rows: Array, gram: Array) -> None:
    for i in range(len(rows)):
        for j in range(i + 1):
            gram[i, j] = dot(rows[i], rows[j])


@in_place
def regress(gram: Array, ridge: float, slopes: Array) -> None:
    """Least-squares slopes of row 0 on the others; NaN unless `gram` is positive definite.

    Reads the lower triangle and keeps it. The Cholesky factor goes above the diagonal.
    """
    k = len(slopes)
    for i in range(k):
        for j in range(i + 1):
            total = gram[i + 1, j + 1] + (ridge if i == j else 0.0)
            for m in range(j):
                total -= gram[m, i + 1] * gram[m, j + 1]
            gram[j, i + 1] = 1.0 / np.sqrt(total) if i == j else total * gram[j, j + 1]
        total = gram[i + 1, 0]
        for m in range(i):
            total -= gram[m, i + 1] * slopes[m]
        slopes[i] = total * gram[i, i + 1]
    for i in range(k - 1, -1, -1):
        for j in range(i + 1, k):
            slopes[i] -= gram[i, j + 1] * slopes[j]
        slopes[i] *= gram[i, i + 1]


@compiled
def orthonormalise(rows: Array) -> tuple[Array, Array]:
    """QR of a matrix given by rows. The last row's remainder comes first in Q, as `columns` do."""
    count = len(rows)
    q, r = np.zeros(rows.shape), np.zeros((count, count))
    for j in range(count):
        row = q[(j + 1) % count]
        add(row, rows[j], 1.0)
        for sweep in range(2 * j):  # twice, to remove what rounding left the first time
            overlap = dot(row, q[sweep % j + 1])
            add(row, q[sweep % j + 1], -overlap)
            r[sweep % j, j] += overlap
        r[j, j] = np.sqrt(dot(row, row))
        for t in range(len(row) if r[j, j] else 0):
            row[t] /= r[j, j]
    return q, r
