"""Best-first search over ARMA orders. A model is (p, q, P, Q, constant).

It widens the stepwise search of Hyndman and Khandakar (2008), "Automatic time series forecasting:
the forecast package for R", section 3.2, which tries the neighbours of the best model alone.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tsengine.compiled.algebra import Array, Gaps, Shape, Stop
from tsengine.compiled.compiling import compiled, in_place, stoppable_entry_point
from tsengine.compiled.hessian import inverse_hessian
from tsengine.compiled.optimiser import (
    EXACT,
    IN_DOUBT,
    NO_STANDARD_ERRORS,
    ROUGH,
    SKETCHED,
    SOUND,
    Method,
    climb,
    climb_widely,
)

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_NONE = -1  # in place of a row or a model's number
_REACH = 8.0  # a model further than this from the best score has no neighbours tried
_BEAM_SET_ASIDE = 2
_STARTS_PER_TERM = 2  # more for a would-be winner
_SKETCHED_SHORTFALL = 1.0  # how far a sketched score usually is, at most, from its final one
_FURTHEST_START = 2.0  # a parent's value near the unit circle would hold its child there

_SINGLE_MOVES = np.eye(5, dtype=np.int64)
_PAIRED_MOVES = np.array([[1, 1, 0, 0, 0], [1, -1, 0, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, -1, 0]])
_MOVES = np.concatenate([-_SINGLE_MOVES, -_PAIRED_MOVES, _SINGLE_MOVES, _PAIRED_MOVES])


@in_place
def _inherit(parent_free: Array, parent: Integers, child_free: Array, child: Integers) -> None:
    """Start from the parent's partial autocorrelations, and from zero where it has none."""
    source = 0
    target = 0
    for part in range(4):
        for i in range(child[part]):
            value = parent_free[source + i] if i < parent[part] else 0.0
            child_free[target + i] = min(max(value, -_FURTHEST_START), _FURTHEST_START)
        source += parent[part]
        target += child[part]


@in_place
def _number(model: Integers, lowest: Integers, highest: Integers) -> int:
    """The model's number among all those allowed, if it is one of them."""
    number = 0
    for i in range(len(model)):
        if not lowest[i] <= model[i] <= highest[i]:
            return _NONE
        number = number * (highest[i] + 1) + model[i]
    return number


@in_place
def _shape_and_constant(model: Integers, period: int) -> tuple[Shape, int]:
    p, q, seasonal_p, seasonal_q, constant = model
    return (p, q, seasonal_p, seasonal_q, period), constant


@in_place
def _best_sound(scores: Array, verdicts: Integers) -> int:
    best = _NONE
    best_score = np.inf
    for row in range(len(scores)):
        if verdicts[row] == SOUND and scores[row] < best_score:
            best = row
            best_score = scores[row]
    return best


@in_place
def _next_to_expand(
    scores: Array, verdicts: Integers, expanded: Flags, best_score: float, beam: int
) -> int:
    """The best contender whose neighbours have not been tried, if there is one.

    The best `beam` sound models contend. A model set aside can lead to a sound one, so those that
    are far ahead of every sound model contend too.
    """
    chosen = _NONE
    for row in range(len(scores)):
        sound = verdicts[row] == SOUND
        limit = best_score + _REACH if sound else best_score - _REACH
        if expanded[row] or not scores[row] < limit:
            continue
        ahead = 0
        for other in range(len(scores)):
            if scores[other] < scores[row] and (verdicts[other] == SOUND) == sound:
                ahead += 1
        places = beam if sound else _BEAM_SET_ASIDE
        if ahead < places and (chosen == _NONE or scores[row] < scores[chosen]):
            chosen = row
    return chosen


@in_place
def _next_to_polish(scores: Array, verdicts: Integers, polished: Flags, limit: float) -> int:
    """The best sound model that is not polished yet, if its score is within the limit."""
    chosen = _NONE
    for row in range(len(scores)):
        if verdicts[row] != SOUND or polished[row] or not scores[row] <= limit:
            continue
        if chosen == _NONE or scores[row] < scores[chosen]:
            chosen = row
    return chosen


@compiled
def _polish(
    free: Array, shape: Shape, columns: Array, gaps: Gaps, method: Method, stop: Stop
) -> tuple[float, int]:
    """Only a would-be winner gets a closer fit, and a check of its Hessian."""
    if method == SKETCHED:
        squares, verdict = climb(free, shape, columns, gaps, ROUGH, np.inf, EXACT, stop)
    else:
        starts = _STARTS_PER_TERM * len(free)
        squares, verdict = climb_widely(free, shape, columns, gaps, starts, stop)
    if verdict == SOUND:
        _, inverse, _, _ = inverse_hessian(free, shape, columns, gaps, stop)
        if not math.isfinite(inverse.sum()):
            verdict = NO_STANDARD_ERRORS
    return squares, verdict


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

    Returns the models tried, and their scores, verdicts and free values.
    """
    beam, tolerance, method = effort
    shortfall = _SKETCHED_SHORTFALL if method == SKETCHED else 0.0
    lowest = bounds[0]
    highest = bounds[1]
    room = _number(highest, lowest, highest) + 2  # every model, and a row to try the next in
    seen = np.zeros(room, np.bool_)  # by a model's number; the rest are by row
    models = np.empty((room, 5), np.int64)
    free = np.empty((room, highest[:4].sum()))
    scores = np.empty(room)
    verdicts = np.empty(room, np.int64)
    expanded = np.zeros(room, np.bool_)
    polished = np.zeros(room, np.bool_)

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
            number = _number(model, lowest, highest)
            if number == _NONE or seen[number] or penalties[model.sum()] == np.inf:
                continue
            seen[number] = True
            _inherit(parent_free, parent, free[count], model)
            shape, constant = _shape_and_constant(model, period)
            base = offsets[constant] + penalties[model.sum()]
            hopeless = math.exp((best_score + _REACH - base) / observations)
            values = free[count, : model[:4].sum()]
            columns = designs[constant]
            squares, verdict = climb(
                values, shape, columns, gaps, tolerance, hopeless, method, stop
            )
            if verdict == IN_DOUBT and squares < hopeless:
                squares, verdict = climb(values, shape, columns, gaps, ROUGH, hopeless, EXACT, stop)
            scores[count] = base + observations * math.log(squares)
            verdicts[count] = verdict
            if verdict == SOUND:
                best_score = min(best_score, scores[count])
            count += 1

        while True:  # polishing can change the winner, and so who contends
            if stop[0]:
                return models[:0], scores[:0], verdicts[:0], free[:0]
            best = _best_sound(scores[:count], verdicts)
            best_score = scores[best]
            row = _next_to_expand(scores[:count], verdicts, expanded, best_score, beam)
            if row != _NONE:
                break
            row = _next_to_polish(scores[:count], verdicts, polished, best_score + shortfall)
            if row == _NONE:
                return models[:count], scores[:count], verdicts[:count], free[:count]
            model = models[row]
            shape, constant = _shape_and_constant(model, period)
            values = free[row, : model[:4].sum()]
            squares, verdict = _polish(values, shape, designs[constant], gaps, method, stop)
            base = offsets[constant] + penalties[model.sum()]
            scores[row] = base + observations * math.log(squares)
            verdicts[row] = verdict
            polished[row] = True

        expanded[row] = True
        parent = models[row]
        parent_free = free[row]
        moves = _MOVES.copy()  # a global is read-only to numba, and so of another type than `first`
