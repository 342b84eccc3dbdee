"""Maximum likelihood for an ARMA model, by Levenberg–Marquardt least squares."""

import numpy as np

from tsengine.compiled.algebra import (
    Array,
    Gaps,
    Shape,
    Stop,
    copy,
    inner_products,
    least_squares,
    regress,
    subtract_regression,
)
from tsengine.compiled.approximate_jacobian import approximate_jacobian
from tsengine.compiled.arma import constrain, multiply_out, step_down
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point
from tsengine.compiled.filters import AR, MA, SCRATCH, Work, whiten, workspace

ADMISSIBLE, AR_ROOT, MA_ROOT, NO_STANDARD_ERRORS, BORDERLINE = range(5)  # verdicts on a fit
SMALLEST_ROOT = 1.01

# The optimiser stops when a step gains less log-likelihood than its tolerance.
LOOSE_TOLERANCE = 1e-3
TIGHT_TOLERANCE = 1e-8

Method = np.int64  # with plain ints, numba would compile a copy of a function for each value
EXACT = Method(0)
APPROXIMATE = Method(1)
SCREENING = Method(2)

_MOST_ITERATIONS = 200
_FIRST_DAMPING = 0.03
_MOST_DAMPING = 1e4
_STEPS_OF_GRACE = 6.0  # a fit is abandoned if this many steps like its next would miss the cutoff
_HOPELESS_ROOT = 1.005  # a fit that slows down with a root below this seldom comes back
_STEP = 1e-6  # of the forward differences
_FREE_BOUND = 6.0  # its tanh is 0.99999: further out, the likelihood is flat to rounding
_BUDGET = 300_000  # scattered starts × terms × steps: long series cost more, and need fewer starts
_COST_OF_GAPS = 8


@in_place
def _check_roots(free: Array, shape: Shape, limit: float, coefficients: Array, rows: Array) -> int:
    constrain(free, shape, coefficients)
    ar_length, ma_length = multiply_out(coefficients, shape, rows[AR], rows[MA])
    if np.isnan(step_down(rows[MA, :ma_length], limit, rows[SCRATCH])):
        return MA_ROOT
    if np.isnan(step_down(rows[AR, :ar_length], limit, rows[SCRATCH])):
        return AR_ROOT
    return ADMISSIBLE


@in_place
def _numerical_jacobian(
    free: Array,
    shape: Shape,
    noise: Array,
    gaps: Gaps,
    coefficients: Array,
    linearised: Array,
    work: Work,
) -> None:
    """Fill in minus the Jacobian by forward differences, at one filter pass for each parameter."""
    _, _, _, stop = work
    for i in range(len(free)):
        if stop[0]:
            return
        free[i] += _STEP
        constrain(free, shape, coefficients)
        whiten(coefficients, shape, noise, gaps, linearised[i + 1 : i + 2], work)
        free[i] -= _STEP
        for t in range(linearised.shape[1]):
            linearised[i + 1, t] = (linearised[0, t] - linearised[i + 1, t]) * (1.0 / _STEP)


@compiled
def optimise(
    free: Array,
    shape: Shape,
    columns: Array,
    gaps: Gaps,
    tolerance: float,
    cutoff: float,
    method: Method,
    stop: Stop,
) -> tuple[float, int]:
    """Move `free` to the nearest maximum, and return the sum of squares and the roots' verdict.

    The Levenberg–Marquardt damping follows Madsen, Nielsen and Tingleff (2004), "Methods for
    non-linear least squares problems", section 3.2. The regressors' slopes are profiled out. The
    tolerance is wider far above the sum of squares `cutoff`, where a fit will be discarded.

    The `APPROXIMATE` method uses the approximate Jacobian, and keeps its first slopes. Its
    likelihood is exact, but it may stop a little short of the maximum. `SCREENING` is like `EXACT`,
    but abandons a fit that is all but sure to be discarded.
    """
    terms = len(free)
    count, steps = columns.shape
    work = workspace(shape, steps, gaps, stop)
    coefficients = np.empty(terms)
    move = np.empty(terms)
    trial = np.empty(terms)
    slopes = np.empty(count - 1)
    white = np.empty((count, steps))
    noise = np.empty((1, steps))  # the series less its regression
    linearised = np.empty((terms + 1, steps))  # the errors, then minus each derivative of them
    gram = np.empty((count, count))
    curvature = np.empty((terms + 1, terms + 1))

    constrain(free, shape, coefficients)
    whiten(coefficients, shape, columns, gaps, white, work)
    squares = least_squares(white, gram, slopes)
    if terms == 0:
        return squares, ADMISSIBLE
    damping = _FIRST_DAMPING
    may_abandon = method == SCREENING and cutoff < np.inf
    for _ in range(_MOST_ITERATIONS):
        # The slopes are at their optimum, so holding them fixed leaves the gradient exact.
        copy(noise[0], columns[0])
        subtract_regression(noise[0], columns, slopes)
        copy(linearised[0], white[0])
        if method == APPROXIMATE:
            approximate_jacobian(free, shape, linearised, work[0])
            columns = noise
            white = white[:1]
            slopes = slopes[:0]
        else:
            _numerical_jacobian(free, shape, noise, gaps, coefficients, linearised, work)
        if stop[0]:
            break
        inner_products(linearised, curvature)

        before = squares
        while squares >= before and damping < _MOST_DAMPING:
            regress(curvature, damping * before, move)
            expected_gain = 0.0
            for i in range(terms):
                trial[i] = min(max(free[i] + move[i], -_FREE_BOUND), _FREE_BOUND)
                expected_gain += move[i] * (curvature[i + 1, 0] + damping * before * move[i])
            if may_abandon and before - _STEPS_OF_GRACE * expected_gain > cutoff:
                break
            constrain(trial, shape, coefficients)
            whiten(coefficients, shape, columns, gaps, white, work)
            after = least_squares(white, gram, slopes)
            if after < before:
                copy(free, trial)
                squares = after
                damping *= max(0.2, 1.0 - (2.0 * (before - after) / expected_gain - 1.0) ** 3)
            elif method == APPROXIMATE and expected_gain < 20.0 * tolerance * before / steps:
                break  # a shorter step in a wrong direction would gain nothing either
            else:
                damping = max(4.0 * damping, 1e-2)
        worthwhile = max(2.0 * tolerance * squares / steps, 0.01 * (squares - cutoff))
        if not before - squares > worthwhile:
            break
        may_be_stuck = may_abandon and before - squares < squares / steps
        if may_be_stuck and _check_roots(free, shape, _HOPELESS_ROOT, coefficients, work[0]):
            break

    verdict = _check_roots(free, shape, SMALLEST_ROOT, coefficients, work[0])
    if method == APPROXIMATE and verdict != ADMISSIBLE:
        lenient_limit = SMALLEST_ROOT - 1.0 / steps  # about the error in an approximate root
        if _check_roots(free, shape, lenient_limit, coefficients, work[0]) == ADMISSIBLE:
            verdict = BORDERLINE
    return squares, verdict


@stoppable_entry_point
def maximise_multistart(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int, stop: Stop
) -> tuple[float, int]:
    """Optimise from `free` and from scattered starts, since there can be several local maxima."""
    status = gaps[0]
    steps = columns.shape[1]
    cost = max(len(free), 1) * steps
    if len(status) > 0:
        cost *= _COST_OF_GAPS
    lowest, _ = optimise(free, shape, columns, gaps, LOOSE_TOLERANCE, np.inf, EXACT, stop)
    trial = np.empty(len(free))
    seed = 1
    for _ in range(min(starts, _BUDGET // cost)):
        for i in range(len(free)):
            seed = seed * 48271 % 2147483647  # Lehmer's generator: the same points on any machine
            trial[i] = 3.5 * (seed / 2147483647 - 0.5)
        squares, _ = optimise(trial, shape, columns, gaps, LOOSE_TOLERANCE, lowest, EXACT, stop)
        if squares < lowest * (1.0 - 0.02 / steps):  # a gain of 0.01 in log-likelihood
            lowest = squares
            copy(free, trial)
    return optimise(free, shape, columns, gaps, TIGHT_TOLERANCE, np.inf, EXACT, stop)


@stoppable_entry_point
def maximise(
    free: Array,
    shape: Shape,
    columns: Array,
    gaps: Gaps,
    tolerance: float,
    method: Method,
    stop: Stop,
) -> tuple[float, int]:
    """Run `optimise` from Python."""
    return optimise(free, shape, columns, gaps, tolerance, np.inf, method, stop)
