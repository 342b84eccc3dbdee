"""Best-first search over ARMA orders. A model is (p, q, P, Q, constant).

It widens the stepwise search of Hyndman and Khandakar (2008), "Automatic time series forecasting:
the forecast package for R", section 3.2, which tries the neighbours of the best model alone.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tsengine.compiled.algebra import Array, Gaps, Shape, Stop
from tsengine.compiled.compiling import in_place, stoppable_entry_point
from tsengine.compiled.hessian import inverse_hessian
from tsengine.compiled.optimiser import (
    ADMISSIBLE,
    APPROXIMATE,
    BORDERLINE,
    EXACT,
    LOOSE_TOLERANCE,
    NO_STANDARD_ERRORS,
    SMALLEST_ROOT,
    TIGHT_TOLERANCE,
    Method,
    optimise,
)

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_NONE = -1  # in place of a row or a model's index
_SCORE_MARGIN = 5.0  # a model further than this from the best score has no neighbours tried
_REJECTED_BEAM = 2
_APPROXIMATION_ERROR = 1.0  # the most by which an approximate fit usually misses the best score
_FURTHEST_START = 2.0  # a parent's value near the unit circle would hold its child there

_SINGLE_MOVES = np.eye(5, dtype=np.int64)
_PAIRED_MOVES = np.array([[1, 1, 0, 0, 0], [1, -1, 0, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, -1, 0]])
_MOVES = np.concatenate([-_SINGLE_MOVES, -_PAIRED_MOVES, _SINGLE_MOVES, _PAIRED_MOVES])


@in_place
def _warm_start(
    parent_free: Array, parent: Integers, child_free: Array, child: Integers, period: int
) -> None:
    """Start from the parent's partial autocorrelations, and from zero where it has none."""
    source = 0
    target = 0
    for part in range(4):
        spacing = 1 if part < 2 else period  # the same seasonal coefficient has a smaller root
        furthest = min(_FURTHEST_START, math.atanh(SMALLEST_ROOT**-spacing))
        for i in range(child[part]):
            value = parent_free[source + i] if i < parent[part] else 0.0
            child_free[target + i] = min(max(value, -furthest), furthest)
        source += parent[part]
        target += child[part]


@in_place
def _index(model: Integers, lowest: Integers, highest: Integers) -> int:
    """Return the model's index among all those within the bounds, or `_NONE` if it is outside."""
    index = 0
    for i in range(len(model)):
        if not lowest[i] <= model[i] <= highest[i]:
            return _NONE
        index = index * (highest[i] + 1) + model[i]
    return index


@in_place
def _shape_and_constant(model: Integers, period: int) -> tuple[Shape, int]:
    p, q, seasonal_p, seasonal_q, constant = model
    return (p, q, seasonal_p, seasonal_q, period), constant


@in_place
def _best_admissible(scores: Array, verdicts: Integers, skipped: Flags) -> int:
    """Return the row of the best admissible model that is not skipped, or `_NONE`."""
    best = _NONE
    best_score = np.inf
    for row in range(len(scores)):
        if verdicts[row] == ADMISSIBLE and not skipped[row] and scores[row] < best_score:
            best = row
            best_score = scores[row]
    return best


@in_place
def _next_to_expand(
    scores: Array, verdicts: Integers, expanded: Flags, best_score: float, beam: int
) -> int:
    """Return the row of the best candidate whose neighbours have not been tried, or `_NONE`.

    The candidates are the best `beam` admissible models. A rejected model can lead to an
    admissible one, so those that score far better than every admissible model count too.
    """
    chosen = _NONE
    for row in range(len(scores)):
        admissible = verdicts[row] == ADMISSIBLE
        limit = best_score + _SCORE_MARGIN if admissible else best_score - _SCORE_MARGIN
        if expanded[row] or not scores[row] < limit:
            continue
        ahead = 0
        for other in range(len(scores)):
            if scores[other] < scores[row] and (verdicts[other] == ADMISSIBLE) == admissible:
                ahead += 1
        places = beam if admissible else _REJECTED_BEAM
        if ahead < places and (chosen == _NONE or scores[row] < scores[chosen]):
            chosen = row
    return chosen


@stoppable_entry_point
def search(
    first: Integers,
    bounds: Integers,
    period: int,
    effort: tuple[int, float, Method],
    penalties: Array,
    designs: tuple[Array, Array],
    offsets: tuple[float, float],
    observations: int,
    gaps: Gaps,
    stop: Stop,
) -> tuple[Integers, Array, Integers, Array]:
    """Fit `first`, then the neighbours of the best few models until there are no new ones.

    - `bounds` has the lowest and the highest model.
    - `effort` is how many of the best models have their neighbours tried, and the tolerance and
      method of each fit.
    - `penalties` are the criterion's, by the number of ARMA and constant terms.
    - `designs` and `offsets` are the columns, and the deviance at a unit sum of squares, without
      and with the constant.

    Returns the models tried, and their scores, verdicts and free parameters.
    """
    beam, tolerance, method = effort
    shortfall = _APPROXIMATION_ERROR if method == APPROXIMATE else 0.0
    final_tolerance = LOOSE_TOLERANCE if method == APPROXIMATE else TIGHT_TOLERANCE
    lowest, highest = bounds
    room = _index(highest, lowest, highest) + 2  # every model, and a row to try the next in
    seen = np.zeros(room, np.bool_)  # by a model's index; the rest are by row
    models = np.empty((room, 5), np.int64)
    free = np.empty((room, highest[:4].sum()))
    scores = np.empty(room)
    verdicts = np.empty(room, np.int64)
    expanded, refined, none = np.zeros((3, room), np.bool_)

    count = 0
    best_score = np.inf
    parent = np.zeros(5, np.int64)  # the first models are moves from the empty one
    parent_free = free[0]
    moves = first
    while True:
        for move in moves:
            model = models[count]
            for i in range(len(model)):
                model[i] = parent[i] + move[i]
            index = _index(model, lowest, highest)
            if index == _NONE or seen[index] or penalties[model.sum()] == np.inf:
                continue
            seen[index] = True
            _warm_start(parent_free, parent, free[count], model, period)
            shape, constant = _shape_and_constant(model, period)
            base = offsets[constant] + penalties[model.sum()]
            cutoff = math.exp((best_score + _SCORE_MARGIN - base) / observations)
            values = free[count, : model[:4].sum()]
            columns = designs[constant]
            squares, verdict = optimise(
                values, shape, columns, gaps, tolerance, cutoff, method, stop
            )
            if verdict == BORDERLINE and squares < cutoff:
                squares, verdict = optimise(
                    values, shape, columns, gaps, LOOSE_TOLERANCE, cutoff, EXACT, stop
                )
            scores[count] = base + observations * math.log(squares)
            verdicts[count] = verdict
            if verdict == ADMISSIBLE:
                best_score = min(best_score, scores[count])
            count += 1

        while True:  # refining can change the winner, and so the candidates
            if stop[0]:
                return models[:0], scores[:0], verdicts[:0], free[:0]
            best_score = scores[_best_admissible(scores[:count], verdicts, none)]
            row = _next_to_expand(scores[:count], verdicts, expanded, best_score, beam)
            if row != _NONE:
                break
            row = _best_admissible(scores[:count], verdicts, refined)
            if row == _NONE or scores[row] > best_score + shortfall:
                return models[:count], scores[:count], verdicts[:count], free[:count]
            model = models[row]
            shape, constant = _shape_and_constant(model, period)
            values = free[row, : model[:4].sum()]
            columns = designs[constant]
            squares, verdict = optimise(
                values, shape, columns, gaps, final_tolerance, np.inf, EXACT, stop
            )
            if verdict == ADMISSIBLE:
                _, inverse, _, _ = inverse_hessian(values, shape, columns, gaps, stop)
                if not math.isfinite(inverse.sum()):
                    verdict = NO_STANDARD_ERRORS
            base = offsets[constant] + penalties[model.sum()]
            scores[row] = base + observations * math.log(squares)
            verdicts[row] = verdict
            refined[row] = True

        expanded[row] = True
        parent = models[row]
        parent_free = free[row]
        moves = _MOVES.copy()  # a global is read-only to numba, and so of another type than `first`
