"""Maximum likelihood for one model, as nonlinear least squares."""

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
from tsengine.compiled.approximate_jacobian import sketch_derivatives
from tsengine.compiled.arma import constrain, multiply_out, step_down
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point
from tsengine.compiled.filters import AR, MA, SCRATCH, Work, whiten, workspace
from tsengine.compiled.smoothing import SMOOTHING, smooth

SOUND, AR_ROOT, MA_ROOT, NO_STANDARD_ERRORS, IN_DOUBT = range(5)  # the verdicts on a fit
SMALLEST_ROOT = 1.01

# A climb ends when a step gains less log-likelihood than its tolerance.
ROUGH = 1e-3
FINE = 1e-8

Method = np.int64  # of a climb. For each plain int, numba would compile a copy of the function
EXACT = Method(0)
SKETCHED = Method(1)

_MOST_ITERATIONS = 200
_FIRST_DAMPING = 0.03
_MOST_DAMPING = 1e4
_NUDGE = 1e-6  # of the forward differences
_EDGE = 6.0  # its tanh is 0.99999: further out, the likelihood is flat to rounding
_BUDGET = 300_000  # scattered starts × terms × steps: long series cost more, and need fewer starts
_COST_OF_GAPS = 8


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


@in_place
def _judge_roots(free: Array, shape: Shape, limit: float, coefficients: Array, rows: Array) -> int:
    if shape[0] == SMOOTHING:
        return SOUND
    constrain(free, shape, coefficients)
    ar_length, ma_length = multiply_out(coefficients, shape, rows[AR], rows[MA])
    if np.isnan(step_down(rows[MA, :ma_length], limit, rows[SCRATCH])):
        return MA_ROOT
    if np.isnan(step_down(rows[AR, :ar_length], limit, rows[SCRATCH])):
        return AR_ROOT
    return SOUND


@in_place
def _exact_derivatives(
    free: Array,
    shape: Shape,
    noise: Array,
    gaps: Gaps,
    coefficients: Array,
    linearised: Array,
    work: Work,
) -> None:
    """As `sketch_derivatives`, by forward differences: a pass of the filter for each free value."""
    _, _, _, stop = work
    for i in range(len(free)):
        if stop[0]:
            return
        free[i] += _NUDGE
        _errors(free, shape, noise, gaps, coefficients, linearised[i + 1 : i + 2], work)
        free[i] -= _NUDGE
        for t in range(linearised.shape[1]):
            linearised[i + 1, t] = (linearised[0, t] - linearised[i + 1, t]) * (1.0 / _NUDGE)


@compiled
def climb(
    free: Array,
    shape: Shape,
    columns: Array,
    gaps: Gaps,
    tolerance: float,
    hopeless: float,
    method: Method,
    stop: Stop,
) -> tuple[float, int]:
    """Move `free` to the nearest maximum. Returns the sum of squares, and a verdict on the roots.

    Far above the sum of squares `hopeless`, the tolerance is wider. The steps are
    Levenberg–Marquardt's, damped as in Madsen, Nielsen and Tingleff (2004), "Methods for non-linear
    least squares problems", section 3.2. The regressors' slopes are profiled out.

    A `SKETCHED` climb has rough derivatives, and keeps its first slopes. Its likelihood is exact,
    but it may stop a little short of the maximum.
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

    _errors(free, shape, columns, gaps, coefficients, white, work)
    squares = least_squares(white, gram, slopes)
    if terms == 0:
        return squares, SOUND
    damping = _FIRST_DAMPING
    for _ in range(_MOST_ITERATIONS):
        # The slopes are at their optimum, so holding them fixed leaves the gradient exact.
        copy(noise[0], columns[0])
        subtract_regression(noise[0], columns, slopes)
        copy(linearised[0], white[0])
        if method == SKETCHED:
            sketch_derivatives(free, shape, linearised, work[0])
            columns = noise
            white = white[:1]
            slopes = slopes[:0]
        else:
            _exact_derivatives(free, shape, noise, gaps, coefficients, linearised, work)
        if stop[0]:
            break
        inner_products(linearised, curvature)

        before = squares
        while squares >= before and damping < _MOST_DAMPING:
            regress(curvature, damping * before, move)
            expected_gain = 0.0
            for i in range(terms):
                trial[i] = min(max(free[i] + move[i], -_EDGE), _EDGE)
                expected_gain += move[i] * (curvature[i + 1, 0] + damping * before * move[i])
            _errors(trial, shape, columns, gaps, coefficients, white, work)
            after = least_squares(white, gram, slopes)
            if after < before:
                copy(free, trial)
                squares = after
                damping *= max(0.2, 1.0 - (2.0 * (before - after) / expected_gain - 1.0) ** 3)
            elif method == SKETCHED and expected_gain < 20.0 * tolerance * before / steps:
                break  # a shorter step in a wrong direction would gain nothing either
            else:
                damping = max(4.0 * damping, 1e-2)
        worthwhile = max(2.0 * tolerance * squares / steps, 0.01 * (squares - hopeless))
        if not before - squares > worthwhile:
            break

    verdict = _judge_roots(free, shape, SMALLEST_ROOT, coefficients, work[0])
    if method == SKETCHED and verdict != SOUND:
        lenient_limit = SMALLEST_ROOT - 1.0 / steps  # a sketch misplaces a root by about that much
        if _judge_roots(free, shape, lenient_limit, coefficients, work[0]) == SOUND:
            verdict = IN_DOUBT
    return squares, verdict


@compiled
def climb_widely(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int, stop: Stop
) -> tuple[float, int]:
    """As `climb`, from scattered points as well: the likelihood can have several maxima."""
    status = gaps[0]
    steps = columns.shape[1]
    cost = max(len(free), 1) * steps
    if len(status) > 0:
        cost *= _COST_OF_GAPS
    lowest, _ = climb(free, shape, columns, gaps, ROUGH, np.inf, EXACT, stop)
    trial = np.empty(len(free))
    seed = 1
    for _ in range(min(starts, _BUDGET // cost)):
        for i in range(len(free)):
            seed = seed * 48271 % 2147483647  # Lehmer's generator: the same points on any machine
            trial[i] = 3.5 * (seed / 2147483647 - 0.5)
        squares, _ = climb(trial, shape, columns, gaps, ROUGH, lowest, EXACT, stop)
        if squares < lowest * (1.0 - 0.02 / steps):  # a gain of 0.01 in log-likelihood
            lowest = squares
            copy(free, trial)
    return climb(free, shape, columns, gaps, FINE, np.inf, EXACT, stop)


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
    """`climb`, for Python to call."""
    return climb(free, shape, columns, gaps, tolerance, np.inf, method, stop)


@stoppable_entry_point
def maximise_widely(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int, stop: Stop
) -> tuple[float, int]:
    """`climb_widely`, for Python to call."""
    return climb_widely(free, shape, columns, gaps, starts, stop)


@stoppable_entry_point
def fit_smoothing(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, starts: int, stop: Stop
) -> tuple[Array, Array]:
    """Additive smoothing at its maximum: α, β, γ and φ, and the starting state."""
    climb_widely(free, shape, columns, gaps, starts, stop)
    count = len(columns)
    state_size = 2 + shape[4]
    results = np.empty((2, state_size + 1))
    errors = np.empty(columns.shape)
    start = np.empty(count - 1)
    smooth(free, shape, columns, errors, results)
    least_squares(errors, np.empty((count, count)), start)
    state = np.zeros(state_size)
    subtract_regression(state, columns, start)
    return results[0, :4], state
