"""Detect additive outliers, temporary changes and level shifts from a series' differences.

The types resemble those of Chen and Liu (1993), but are told apart by what the series did next,
which needs no fitted model and so almost no time.
"""

from typing import NamedTuple

import numpy as np

from tsengine.automatic.segments import Reason, Segment
from tsengine.explore.robust import robust_sd

# Sizes are in standard deviations of the usual changes.
JUMP = 5.0
LARGE_JUMP = 7.0  # a smaller one that is not undone at once is left to the model
UNSETTLED = 2.5  # a temporary change lasts while its changes stay above this
LARGEST_COUNTED = 30.0  # the cap on a change's contribution to the extra standard error
RETURNED = 0.3  # the share of its peak that may remain when a temporary change counts as over
FEWEST_VALUES = 10
CYCLES_COMPARED = 10
RECENCY_DECAY = 0.6  # the weight of each change in "recent", relative to the next one
RECURRENCE = 0.15  # the share of past jumps' variance that stays in the fan
VOLATILITY_PERSISTENCE = 0.7  # how much of the recent changes' excess size is expected to go on


class Outliers(NamedTuple):
    """The outliers and level shifts that were found, with sizes on the scale that was searched."""

    segments: list[Segment]
    level_shifts: np.ndarray  # what brings each value to the level after every later shift
    extra_standard_error: float = 0.0  # for one step, beyond that of ordinary times
    shortfall: float = 0.0  # how far a recovery that is under way has yet to go


class _Changes(NamedTuple):
    irregular: np.ndarray  # each change less the seasonal one; the first is zero
    seasonal: np.ndarray  # the median change at that place in the cycle, beyond the trend
    lag: int
    last_jump_limit: float  # a larger jump in the last value is an additive outlier


def detect_outliers_and_level_shifts(
    values: np.ndarray, lag: int, explained: set[int], last_jump_limit: float = np.inf
) -> Outliers:
    """Find the additive outliers, temporary changes and level shifts in values without gaps.

    A last value that jumps by more than `last_jump_limit` is taken for an additive outlier.
    A jump at an `explained` position is left alone.
    """
    none = Outliers([], np.zeros(len(values)))
    if len(values) < max(FEWEST_VALUES, 2 * lag + 1):
        return none
    changes = _changes(values, lag, last_jump_limit)
    scale = robust_sd(changes.irregular[1:])
    rounding = 1e-9 * np.abs(values).max()
    most = 2 + len(values) / 25  # with more, jumps are normal for this series
    if scale <= rounding:  # mostly flat, so only a lone jump stands out
        scale = np.abs(changes.irregular).mean() / 2
        most = 1
    if scale <= rounding:
        return none
    segments = _find_segments(changes, scale)
    if not segments or len(segments) > most:
        return none
    # A long temporary change inflates the scale itself, and so would seem to end too soon.
    is_calm = np.ones(len(values), bool)
    for start, stop, _ in segments:
        if stop - start > 1:
            is_calm[start : stop + 1] = False
    calm = robust_sd(changes.irregular[is_calm])
    if rounding < calm < 0.9 * scale:
        closer = _find_segments(changes, calm)
        if 0 < len(closer) <= len(segments):
            return _estimate_adjustments(closer, explained, changes, calm)
    return _estimate_adjustments(segments, explained, changes, scale)


def _estimate_adjustments(
    found: list[Segment], explained: set[int], changes: _Changes, scale: float
) -> Outliers:
    """Estimate the level shifts, the extra standard error and any unfinished recovery."""
    lag = changes.lag
    sizes = changes.irregular / scale
    segments = []
    for segment in found:
        if segment.is_explained(explained):
            sizes[segment.start : segment.stop + 1] = 0
        else:
            segments.append(segment)
    level_shifts = np.zeros(len(sizes))
    capped = np.abs(sizes).clip(max=LARGEST_COUNTED)
    shortfall = 0.0
    for start, stop, reason in segments:
        if stop == len(sizes):
            continue
        net = sizes[start : stop + 1].sum()
        if reason == "level shift" or abs(net) > UNSETTLED * np.sqrt(stop - start + 1):
            level_shifts[:start] += net * scale
        elif stop - start <= max(2, lag // 2):  # over, and without a trace
            capped[start : stop + 1] = 1.0
        if reason == "temporary change" and sizes[start] < 0 and stop - start > max(2, lag // 2):
            freshness = max(1 - (len(sizes) - 1 - stop) / (2 * lag), 0)
            shortfall = max(-scale * sizes[start:].sum(), 0) * freshness
    recent = np.average(capped, weights=RECENCY_DECAY ** np.arange(len(sizes))[::-1])
    extra_variance = VOLATILITY_PERSISTENCE**2 * max(recent**2 - 1, 0)
    jumps = capped[capped > JUMP].clip(max=2 * JUMP)
    extra_variance += RECURRENCE * np.sum(jumps**2) / len(sizes)
    return Outliers(segments, level_shifts, scale * np.sqrt(extra_variance), shortfall)


def _changes(values: np.ndarray, lag: int, last_jump_limit: float) -> _Changes:
    """Take first differences, and remove their median drift and seasonal pattern."""
    steps = np.diff(values)
    drift = np.median(steps)
    typical = np.full(len(steps), drift)
    if lag > 1 and len(steps) >= 4 * lag:
        cycles = min(len(steps) // lag, CYCLES_COMPARED)
        by_place = np.median(steps[-cycles * lag :].reshape(cycles, lag), axis=0)
        typical = by_place[np.arange(-len(steps), 0) % lag]
    irregular = np.append(0.0, steps - typical)
    return _Changes(irregular, np.append(0.0, typical - drift), lag, last_jump_limit)


def _find_segments(changes: _Changes, scale: float) -> list[Segment]:
    """Find the jumps and classify each. A jump in the last value has rules of its own."""
    sizes = changes.irregular / scale
    # A large seasonal change varies widely too, so a jump must exceed it.
    is_jump = np.abs(changes.irregular) > np.maximum(JUMP * scale, np.abs(changes.seasonal))
    jumps = [at for at in np.flatnonzero(is_jump).tolist() if _stands_out(sizes, at, changes.lag)]
    last = len(sizes) - 1
    if last in jumps and abs(sizes[last - 1]) < abs(sizes[last]) / 2:
        earlier = _classify_jumps(sizes[:last], jumps[:-1], changes.lag)
        had_outliers = any(segment.reason == "additive outlier" for segment in earlier)
        is_extreme = abs(changes.irregular[last]) > changes.last_jump_limit
        # In noise around a trend, the changes are negatively autocorrelated.
        ordinary = sizes[1:-1].clip(-UNSETTLED, UNSETTLED)
        changes_reverse = ordinary[1:] @ ordinary[:-1] < -0.2 * (ordinary @ ordinary)
        if is_extreme or had_outliers or changes_reverse:
            return [*earlier, Segment(last, last + 1, "additive outlier")]
    return _classify_jumps(sizes, jumps, changes.lag)


def _classify_jumps(sizes: np.ndarray, jumps: list[int], lag: int) -> list[Segment]:
    """Turn the jumps into segments that do not overlap, keeping those large enough to adjust."""
    found = []
    free_from = 1
    for jump in jumps:
        if jump < free_from:
            continue
        start = jump
        if jump > free_from and sizes[jump - 1] * np.sign(sizes[jump]) > UNSETTLED:
            start -= 1  # it began part of the way through the step before
        segment = _classify_outlier_or_level_shift(sizes, start, jump, lag)
        if (
            segment.reason == "additive outlier"
            or np.abs(sizes[start : segment.stop + 1]).max() > LARGE_JUMP
        ):
            found.append(segment)
            free_from = segment.stop + 1
    return found


def _stands_out(sizes: np.ndarray, jump: int, lag: int) -> bool:
    """Return whether a jump is large beside the preceding changes and those a cycle away."""
    before = np.abs(sizes[max(1, jump - max(lag, 8)) : jump])
    if len(before) >= 4 and abs(sizes[jump]) < JUMP * np.median(before):
        return False
    if sizes[max(1, jump - 3) : jump].sum() / sizes[jump] < -0.5:  # only a rebound
        return False
    if lag == 1:
        return True
    # A neighbouring place counts too, since Easter moves.
    places = jump + np.add.outer([-lag, lag], [-1, 0, 1] if lag > 4 else [0]).ravel()
    places = places[(places > 0) & (places < len(sizes))]
    return not (sizes[places] / sizes[jump] > 0.5).any()


def _classify_outlier_or_level_shift(sizes: np.ndarray, start: int, jump: int, lag: int) -> Segment:
    """Classify a jump as an additive outlier, a temporary change or a level shift.

    It is additive if undone at once, temporary if undone later, and a level shift otherwise.
    The segment ends where the series has come back or, failing that, has settled.
    """
    longest = max(3, min(len(sizes) // 4, max(5, 4 * lag)))
    away = np.cumsum(sizes[start : start + longest + 1]) * np.sign(sizes[jump])
    back = np.flatnonzero(np.abs(away) < RETURNED * np.maximum.accumulate(np.abs(away)))
    if len(back) and back[0] == 1:
        return Segment(start, start + 1, "additive outlier")
    stop = start + int(back[0]) if len(back) else jump
    quiet = 2 if lag == 1 else 4  # steps in a row
    while stop - start < longest + lag:
        ahead = sizes[stop + 1 : stop + 1 + quiet]
        is_returning = ahead.sum() * np.sign(sizes[jump]) < -2 * UNSETTLED
        if not (is_returning or (np.abs(ahead) > UNSETTLED).any()):
            break
        stop += 1
    reason: Reason = "temporary change" if len(back) else "level shift"
    return Segment(start, stop, reason)
