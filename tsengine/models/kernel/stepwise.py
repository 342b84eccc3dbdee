"""Best-first search over ARMA orders. A model is (p, q, P, Q, constant)."""

import math

import numpy as np
from numpy.typing import NDArray

from tsengine.models.kernel.base import Array, Gaps, compiled, in_place
from tsengine.models.kernel.optimiser import (
    NO_STANDARD_ERRORS,
    ROUGH,
    SOUND,
    maximise,
    maximise_widely,
)
from tsengine.models.kernel.summit import summit

Integers = NDArray[np.int64]
_BEAM, _REACH = 6, 8.0  # expand this many of the best models, if this close to the best score
_UNITS = np.eye(5, dtype=np.int64)
_PAIRS = [_UNITS[i] + sign * _UNITS[i + 1] for i in (0, 2) for sign in (1, -1)]
_MOVES = np.array([sign * move for sign in (-1, 1) for move in (*_UNITS, *_PAIRS)])


@in_place
def _inherit(parent: Array, old: Integers, child: Array, new: Integers) -> None:
    """Start from the parent's partial autocorrelations, and from zero where it has none."""
    source = target = 0
    for part in range(4):
        for i in range(new[part]):
            child[target + i] = min(max(parent[source + i], -2.0), 2.0) if i < old[part] else 0.0
        source, target = source + old[part], target + new[part]


@in_place
def _place(model: Integers, lowest: Integers, highest: Integers) -> int:
    """The model's number among all those allowed, or −1."""
    place = 0
    for i in range(5):
        if not lowest[i] <= model[i] <= highest[i]:
            return -1
        place = place * (highest[i] + 1) + model[i]
    return place


@in_place
def _next_to_expand(scores: Array, expanded: NDArray[np.bool_]) -> tuple[int, int]:
    """The best row, and the best unexpanded one if it is still a contender; else −1."""
    best = row = -1
    for i in range(len(scores)):
        if scores[i] < (scores[best] if best >= 0 else np.inf):
            best = i
        if not expanded[i] and scores[i] < (scores[row] if row >= 0 else np.inf):
            row = i
    better = 0
    for i in range(len(scores)):
        better += scores[i] < scores[row]
    return best, row if better < _BEAM and scores[row] < scores[best] + _REACH else -1


@compiled
def search(
    first: Integers,
    bounds: Integers,
    period: int,
    designs: tuple[Array, Array],
    offsets: tuple[float, float],
    penalties: Array,
    observations: int,
    gaps: Gaps,
) -> tuple[Integers, Array, Integers, Array, int]:
    """Fit `first`, then the neighbours of the best few models until there are no new ones.

    `designs` and `offsets` are the columns, and the deviance at a unit sum of squares, without and
    with the constant. `penalties` are the criterion's, by number of ARMA and constant terms.
    Returns the models tried, their deviances, verdicts and free values, and the winner's row.
    """
    lowest, highest = bounds[0], bounds[1]
    room = _place(highest, lowest, highest) + 2
    models, seen = np.empty((room, 5), np.int64), np.zeros(room, np.bool_)
    free = np.empty((room, highest[0] + highest[1] + highest[2] + highest[3]))
    deviances, scores, verdicts = np.empty(room), np.empty(room), np.empty(room, np.int64)
    expanded, polished = np.zeros(room, np.bool_), np.zeros(room, np.bool_)
    count, parent, best, moves, origin = 0, -1, -1, first, np.zeros(5, np.int64)
    while True:
        fresh = count
        for move in moves:
            model = models[count]
            for i in range(5):
                model[i] = move[i] + (models[parent, i] if parent >= 0 else 0)
            place = _place(model, lowest, highest)
            if place >= 0 and not seen[place] and penalties[model.sum()] < np.inf:
                _inherit(
                    free[parent], models[parent] if parent >= 0 else origin, free[count], model
                )
                seen[place] = True
                count += 1
        polishing = len(moves) == 0
        for row in range(best, best + 1) if polishing else range(fresh, count):
            p, q, big_p, big_q, constant = models[row]
            shape, columns = (p, q, big_p, big_q, period), designs[constant]
            values, penalty = free[row, : p + q + big_p + big_q], penalties[models[row].sum()]
            reach = np.inf if best < 0 else scores[best] + _REACH - penalty - offsets[constant]
            if polishing:
                squares, verdict = maximise_widely(values, shape, columns, gaps, 2 * len(values))
            else:
                hopeless = math.exp(reach / observations)
                squares, verdict = maximise(values, shape, columns, gaps, ROUGH, hopeless)
            deviances[row] = offsets[constant] + observations * math.log(squares)
            verdicts[row], polished[row] = verdict, polishing
            if (
                polishing
                and verdict == SOUND
                and not math.isfinite(summit(values, shape, columns, gaps)[1].sum())
            ):
                verdicts[row] = NO_STANDARD_ERRORS
            scores[row] = deviances[row] + penalty if verdicts[row] == SOUND else np.inf
            if scores[row] < (scores[best] if best >= 0 else np.inf):
                best = row
        best, parent = _next_to_expand(scores[:count], expanded)
        if parent >= 0:
            moves, expanded[parent] = _MOVES.copy(), True
        elif best >= 0 and not polished[best]:
            moves = first[:0]
        else:
            return models[:count], deviances[:count], verdicts[:count], free[:count], best
