"""Detect additive outliers, temporary changes and level shifts from a series' differences.

The types resemble those of Chen and Liu (1993), but are told apart by what the series did next,
which needs no fitted model and so almost no time. The calendar model detects its own in
models/calendar/outliers.py, and the search that a user runs is in models/regression/outliers.py.
"""

from typing import NamedTuple

import numpy as np

from tsengine.automatic import constants
from tsengine.automatic.band_width import error_after_jumps
from tsengine.automatic.segments import Reason, Segment
from tsengine.explore.robust import robust_sd


class Outliers(NamedTuple):
    """The outliers and level shifts that were found, with sizes on the scale that was searched."""

    segments: list[Segment]
    level_shifts: np.ndarray  # what brings each value to the level after every later shift
    extra_standard_error: float = 0.0  # for one step, beyond that of ordinary times
    shortfall: float = 0.0  # how far a recovery that is under way has yet to go


def detect_outliers(
    values: np.ndarray, lag: int, explained: set[int], last_jump_limit: float = np.inf
) -> Outliers:
    """Find the additive outliers, temporary changes and level shifts in values without gaps.

    A last value that jumps by more than `last_jump_limit` is taken for an additive outlier.
    A jump at an `explained` position is left alone.
    """
    none = Outliers([], np.zeros(len(values)))
    if len(values) < constants.FEWEST_FOR_OUTLIERS:
        return none
    changes = _irregular_changes(values, lag)
    scale = robust_sd(changes[1:])
    rounding = 1e-9 * np.abs(values).max()
    if scale <= rounding:  # in a mostly flat series, the jumps are all that the bands can go by
        return none
    segments = _find_segments(changes / scale, lag, last_jump_limit / scale)
    if not segments or len(segments) > 2 + len(values) / constants.VALUES_PER_OUTLIER:
        return none
    # A long temporary change inflates the scale itself, and so would seem to end too soon.
    is_calm = np.ones(len(values), bool)
    for start, stop, _ in segments:
        if stop - start > 1:
            is_calm[start : stop + 1] = False
    calm = robust_sd(changes[is_calm])
    if rounding < calm < 0.9 * scale:
        closer = _find_segments(changes / calm, lag, last_jump_limit / calm)
        if 0 < len(closer) <= len(segments):
            segments, scale = closer, calm
    return _estimate_adjustments(segments, explained, changes, lag, scale)


def _estimate_adjustments(
    found: list[Segment], explained: set[int], changes: np.ndarray, lag: int, scale: float
) -> Outliers:
    """Estimate the level shifts, the extra standard error and any unfinished recovery."""
    segments = []
    for segment in found:
        if segment.is_explained(explained):
            changes[segment.start : segment.stop + 1] = 0
        else:
            segments.append(segment)
    level_shifts = np.zeros(len(changes))
    sizes = changes / scale
    shortfall = 0.0
    for start, stop, reason in segments:
        if stop == len(changes):
            continue
        if reason == "level shift":
            level_shifts[:start] += changes[start : stop + 1].sum()
        elif stop - start <= max(2, lag // 2):  # over, and without a trace
            sizes[start : stop + 1] = 1.0
        elif changes[start] < 0:
            freshness = max(1 - (len(changes) - 1 - stop) / (2 * lag), 0)
            shortfall = max(-changes[start:].sum(), 0) * freshness
    return Outliers(segments, level_shifts, scale * error_after_jumps(sizes), shortfall)


def _irregular_changes(values: np.ndarray, lag: int) -> np.ndarray:
    """Take first differences, less their median drift and seasonal pattern. The first is zero."""
    steps = np.diff(values)
    if len(steps) < 4 * lag or lag == 1:
        return np.append(0.0, steps - np.median(steps))
    cycles = min(len(steps) // lag, constants.CYCLES_COMPARED)
    by_place = np.median(steps[-cycles * lag :].reshape(cycles, lag), axis=0)
    return np.append(0.0, steps - by_place[np.arange(-len(steps), 0) % lag])


def _find_segments(sizes: np.ndarray, lag: int, last_jump_limit: float) -> list[Segment]:
    """Find the jumps and classify each. A jump in the last value has rules of its own."""
    large = np.flatnonzero(np.abs(sizes) > constants.JUMP).tolist()
    jumps = [jump for jump in large if not _recurs(sizes, jump, lag)]
    last = len(sizes) - 1
    if last in jumps and abs(sizes[last - 1]) < abs(sizes[last]) / 2:
        ordinary = sizes[1:-1].clip(-constants.UNSETTLED, constants.UNSETTLED)
        changes_reverse = ordinary[1:] @ ordinary[:-1] < constants.REVERSAL * (ordinary @ ordinary)
        if changes_reverse or abs(sizes[last]) > last_jump_limit:
            earlier = _classify_jumps(sizes[:last], jumps[:-1], lag)
            return [*earlier, Segment(last, last + 1, "additive outlier")]
    return _classify_jumps(sizes, jumps, lag)


def _classify_jumps(sizes: np.ndarray, jumps: list[int], lag: int) -> list[Segment]:
    """Turn the jumps into segments that do not overlap, keeping those large enough to adjust."""
    found = []
    free_from = 1
    for jump in jumps:
        if jump < free_from:
            continue
        start = jump
        if jump > free_from and sizes[jump - 1] * np.sign(sizes[jump]) > constants.UNSETTLED:
            start -= 1  # it began part of the way through the step before
        segment = _classify_outlier_or_level_shift(sizes, start, jump, lag)
        if (
            segment.reason == "additive outlier"
            or np.abs(sizes[start : segment.stop + 1]).max() > constants.LARGE_JUMP
        ):
            found.append(segment)
            free_from = segment.stop + 1
    return found


def _recurs(sizes: np.ndarray, jump: int, lag: int) -> bool:
    """Return whether there is a like jump one cycle away, which makes it part of the season."""
    places = [place for place in (jump - lag, jump + lag) if 0 < place < len(sizes)]
    return lag > 1 and bool((sizes[places] / sizes[jump] > 0.5).any())


def _classify_outlier_or_level_shift(sizes: np.ndarray, start: int, jump: int, lag: int) -> Segment:
    """Classify a jump as an additive outlier, a temporary change or a level shift.

    It is additive if undone at once, temporary if undone later, and a level shift otherwise.
    The segment ends where the series has come back or, failing that, has settled.
    """
    longest = max(3, min(len(sizes) // 4, max(5, 4 * lag)))
    away = np.cumsum(sizes[start : start + longest + 1]) * np.sign(sizes[jump])
    back = np.flatnonzero(np.abs(away) < constants.RETURNED * np.maximum.accumulate(np.abs(away)))
    if len(back) and back[0] == 1:
        return Segment(start, start + 1, "additive outlier")
    stop = start + int(back[0]) if len(back) else jump
    quiet = 2 if lag == 1 else 4  # steps in a row
    is_unsettled = np.abs(sizes) > constants.UNSETTLED
    while stop - start < longest + lag and is_unsettled[stop + 1 : stop + 1 + quiet].any():
        stop += 1
    reason: Reason = "temporary change" if len(back) else "level shift"
    return Segment(start, stop, reason)
