"""Jumps far beyond a series' usual changes: wild values, passing shocks and lasting shifts.

These resemble the additive outliers, temporary changes and level shifts of Chen and Liu (1993), but
are told apart by what the series did next, which needs no model and so almost no time.
"""

from typing import NamedTuple

import numpy as np

from tsengine.automatic.segments import Reason, Segment

# Sizes are in standard deviations of the usual changes.
JUMP = 5.0
GREAT_JUMP = 7.0  # a smaller one that is not undone at once is left to the model
UNSETTLED = 2.5  # a shock lasts while its changes stay above this
LARGEST_COUNTED = 30.0  # toward the width of the fan
RETURNED = 0.3  # the share of a shock that may remain when it counts as having passed
FEWEST_VALUES = 10
CYCLES_COMPARED = 10
MEMORY = 0.6  # the weight of each change in "recent", relative to the next one
AGAIN = 0.15  # the share of past jumps' variance that stays in the fan
UNREST = 0.7  # how much of the recent changes' excess size is expected to go on


class Shocks(NamedTuple):
    """All on the scale that was searched."""

    stretches: list[Segment]
    moves: np.ndarray  # what brings each value to the level after every later shift
    unrest: float = 0.0  # a standard deviation a step, beyond that of ordinary times
    shortfall: float = 0.0  # how far a recovery that is under way has yet to go


class _Changes(NamedTuple):
    surprises: np.ndarray  # each change less the seasonal one; the first is zero
    seasonal: np.ndarray  # the median change at that place in the cycle, beyond the trend
    lag: int
    far: float


def find_shocks(values: np.ndarray, lag: int, explained: set[int], far: float = np.inf) -> Shocks:
    """`values` has no gaps. A last value that jumps by more than `far` is taken for a mistake.

    A jump at an `explained` position is no shock.
    """
    none = Shocks([], np.zeros(len(values)))
    if len(values) < max(FEWEST_VALUES, 2 * lag + 1):
        return none
    changes = _changes(values, lag, far)
    usual = _usual(changes.surprises[1:])
    rounding = 1e-9 * np.abs(values).max()
    most = 2 + len(values) / 25  # with more, jumps are its nature
    if usual <= rounding:  # mostly flat, so only a lone jump stands out
        usual = np.abs(changes.surprises).mean() / 2
        most = 1
    if usual <= rounding:
        return none
    stretches = _stretches(changes, usual)
    if not stretches or len(stretches) > most:
        return none
    # A long shock swells the usual change itself, and so would seem to end too soon.
    is_calm = np.ones(len(values), bool)
    for start, stop, _ in stretches:
        if stop - start > 1:
            is_calm[start : stop + 1] = False
    calm = _usual(changes.surprises[is_calm])
    if rounding < calm < 0.9 * usual:
        closer = _stretches(changes, calm)
        if 0 < len(closer) <= len(stretches):
            return _aftermath(closer, explained, changes, calm)
    return _aftermath(stretches, explained, changes, usual)


def _aftermath(
    found: list[Segment], explained: set[int], changes: _Changes, usual: float
) -> Shocks:
    lag = changes.lag
    sizes = changes.surprises / usual
    stretches = []
    for stretch in found:
        if stretch.is_explained(explained):
            sizes[stretch.start : stretch.stop + 1] = 0
        else:
            stretches.append(stretch)
    moves = np.zeros(len(sizes))
    capped = np.abs(sizes).clip(max=LARGEST_COUNTED)
    shortfall = 0.0
    for start, stop, reason in stretches:
        if stop == len(sizes):
            continue
        net = sizes[start : stop + 1].sum()
        if reason == "shift" or abs(net) > UNSETTLED * np.sqrt(stop - start + 1):
            moves[:start] += net * usual
        elif stop - start <= max(2, lag // 2):  # over, and without a trace
            capped[start : stop + 1] = 1.0
        if reason == "shock" and sizes[start] < 0 and stop - start > max(2, lag // 2):
            freshness = max(1 - (len(sizes) - 1 - stop) / (2 * lag), 0)
            shortfall = max(-usual * sizes[start:].sum(), 0) * freshness
    recent = np.average(capped, weights=MEMORY ** np.arange(len(sizes))[::-1])
    again = AGAIN * np.sum(capped[capped > JUMP].clip(max=2 * JUMP) ** 2) / len(sizes)
    unrest = usual * np.sqrt(UNREST**2 * max(recent**2 - 1, 0) + again)
    return Shocks(stretches, moves, unrest, shortfall)


def _usual(surprises: np.ndarray) -> float:
    """Their standard deviation, as the smallest four fifths suggest it."""
    return float(np.quantile(np.abs(surprises), 0.8)) / 1.28


def _changes(values: np.ndarray, lag: int, far: float) -> _Changes:
    steps = np.diff(values)
    drift = np.median(steps)
    typical = np.full(len(steps), drift)
    if lag > 1 and len(steps) >= 4 * lag:
        cycles = min(len(steps) // lag, CYCLES_COMPARED)
        by_place = np.median(steps[-cycles * lag :].reshape(cycles, lag), axis=0)
        typical = by_place[np.arange(-len(steps), 0) % lag]
    return _Changes(np.append(0.0, steps - typical), np.append(0.0, typical - drift), lag, far)


def _stretches(changes: _Changes, usual: float) -> list[Segment]:
    sizes = changes.surprises / usual
    # A great seasonal swing varies greatly too.
    is_jump = np.abs(changes.surprises) > np.maximum(JUMP * usual, np.abs(changes.seasonal))
    jumps = [at for at in np.flatnonzero(is_jump).tolist() if _stands_out(sizes, at, changes.lag)]
    last = len(sizes) - 1
    if last in jumps and abs(sizes[last - 1]) < abs(sizes[last]) / 2:
        earlier = _followed_up(sizes[:last], jumps[:-1], changes.lag)
        was_wild_before = any(stretch.reason == "wild" for stretch in earlier)
        if abs(changes.surprises[last]) > changes.far or was_wild_before or _bounces(sizes):
            return [*earlier, Segment(last, last + 1, "wild")]
    return _followed_up(sizes, jumps, changes.lag)


def _followed_up(sizes: np.ndarray, jumps: list[int], lag: int) -> list[Segment]:
    found = []
    free_from = 1
    for jump in jumps:
        if jump < free_from:
            continue
        start = jump
        if jump > free_from and sizes[jump - 1] * np.sign(sizes[jump]) > UNSETTLED:
            start -= 1  # it began part of the way through the step before
        stretch = _stretch_from(sizes, start, jump, lag)
        if stretch.reason == "wild" or np.abs(sizes[start : stretch.stop + 1]).max() > GREAT_JUMP:
            found.append(stretch)
            free_from = stretch.stop + 1
    return found


def _stands_out(sizes: np.ndarray, jump: int, lag: int) -> bool:
    """From the changes just before it, and from those a cycle away."""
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


def _bounces(sizes: np.ndarray) -> bool:
    """Whether this series' changes tend to be undone, as those of noise around a trend are."""
    ordinary = sizes[1:-1].clip(-UNSETTLED, UNSETTLED)
    return ordinary[1:] @ ordinary[:-1] < -0.2 * (ordinary @ ordinary)


def _stretch_from(sizes: np.ndarray, start: int, jump: int, lag: int) -> Segment:
    """To where the series has come back or, failing that, has settled."""
    longest = max(3, min(len(sizes) // 4, max(5, 4 * lag)))
    away = np.cumsum(sizes[start : start + longest + 1]) * np.sign(sizes[jump])
    back = np.flatnonzero(np.abs(away) < RETURNED * np.maximum.accumulate(np.abs(away)))
    if len(back) and back[0] == 1:
        return Segment(start, start + 1, "wild")
    stop = start + int(back[0]) if len(back) else jump
    quiet = 2 if lag == 1 else 4  # steps in a row
    while stop - start < longest + lag:
        ahead = sizes[stop + 1 : stop + 1 + quiet]
        is_returning = ahead.sum() * np.sign(sizes[jump]) < -2 * UNSETTLED
        if not (is_returning or (np.abs(ahead) > UNSETTLED).any()):
            break
        stop += 1
    reason: Reason = "shock" if len(back) else "shift"
    return Segment(start, stop, reason)
