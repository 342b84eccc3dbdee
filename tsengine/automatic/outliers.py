"""Adjust a history for the outliers, temporary changes and level shifts in its differences.

The types resemble those of Chen and Liu (1993), but are told apart by what the series did next,
which needs no fitted model and so almost no time. The calendar model detects its own in
models/calendar/outliers.py, and the search that a user runs is in models/regression/outliers.py.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.automatic import constants
from tsengine.automatic.segments import Reason, Segment, old_regime
from tsengine.data.series import FEWEST_VALUES, filled, robust_sd
from tsengine.explore.transforms import Transform
from tsengine.lazy import lazy_property
from tsengine.models.regression.design import Others, checked_terms, design_of
from tsengine.models.terms import Events, Feast, Intervention, Regressor, Term


@dataclass(frozen=True, eq=False)
class History:
    """A series after outlier adjustment, with a record of what was changed."""

    whole: pd.Series  # on all the dates of the series, with gaps where segments are left out
    segments: tuple[Segment, ...] = ()
    shift_factors: np.ndarray | float = 1.0  # what moved each value across later level shifts
    extra_standard_error: float = 0.0  # due to outliers, in the series' units
    shortfall: float = 0.0  # the log of the ratio that a recovery has yet to make up

    @lazy_property
    def span(self) -> slice:
        """The positions from the first known value to the last."""
        known = np.flatnonzero(~np.isnan(self.whole.to_numpy()))
        return slice(int(known[0]), int(known[-1]) + 1)

    @lazy_property
    def values(self) -> np.ndarray:
        return self.whole.to_numpy()[self.span]

    @lazy_property
    def series(self) -> pd.Series:
        if len(self.values) == len(self.whole):
            return self.whole
        return self.whole.iloc[self.span]

    def leaves_enough(self, segments: list[Segment]) -> bool:
        return int(np.count_nonzero(~np.isnan(self._blanked(segments)))) >= FEWEST_VALUES

    def without(self, segments: list[Segment]) -> "History":
        """Blank out the segments, unless too few values would be left."""
        if not (segments and self.leaves_enough(segments)):
            return self
        whole = pd.Series(self._blanked(segments), self.whole.index, name=self.whole.name)
        return replace(self, whole=whole, segments=tuple(sorted([*self.segments, *segments])))

    def _blanked(self, segments: list[Segment]) -> np.ndarray:
        values = self.whole.to_numpy(copy=True)
        for start, stop, _ in segments:
            values[start:stop] = np.nan
        return values

    def placed(self, segments: list[Segment]) -> list[Segment]:
        """Convert segments from positions in `values` to positions in the whole series."""
        first = self.span.start
        return [Segment(start + first, stop + first, why) for start, stop, why in segments]


def jumps_in_terms(y: pd.Series, terms: Iterable[Term], others: Others) -> frozenset[int]:
    """Find where a term jumps. A jump of the series there is its effect, and not an outlier."""
    kinds = (Intervention, Events, Feast, Regressor)
    dated = [term for term in checked_terms(terms) if isinstance(term, kinds)]
    if not dated:
        return frozenset()
    design = design_of(y, dated, others)
    jumps: set[int] = set()
    for column in design.columns.values():
        changes = np.abs(np.diff(filled(column)))
        is_jump = changes > constants.TERM_JUMP * np.quantile(changes, 0.8)
        jumps.update((design.span.start + 1 + np.flatnonzero(is_jump)).tolist())
    return frozenset(jumps)


def without_old_regime(history: History, lag: int) -> History:
    """Drop an early period of far higher volatility, in absolute changes or else in log changes."""
    values = filled(history.values, lag)
    regime = old_regime(values, lag)
    if not regime and values.min() > 0:
        regime = old_regime(np.log(values), lag)
    return history.without(history.placed(regime))


def adjust_for_outliers(
    history: History,
    lag: int,
    bounds: tuple[float, float],
    logit: Transform | None,
    is_count: bool,
    explained: frozenset[int],
) -> History:
    """Blank out outliers, and move the values before each level shift to the level after it.

    Jumps are judged on the logit if there is one, and else on the log unless values are negative.
    """
    values = filled(history.values, lag)
    in_span = {position - history.span.start for position in explained}
    is_proportional = not logit and values.min() >= 0
    if logit:
        logits = logit.apply(pd.Series(values)).to_numpy()
        outliers = _detect_outliers(logits, lag, in_span)
    elif not is_proportional:
        outliers = _detect_outliers(values, lag, in_span)
    elif np.median(values) == 0 or (values[-1] == 0 and not is_count):  # no ratio leads to zero
        return history
    else:
        offset = constants.LOG_OFFSET if values.min() == 0 or lag > 1 else 0.0
        if is_count:  # from one to none is no collapse
            offset = 1.0
        logs = np.log(values + offset * np.median(values))
        outliers = _detect_outliers(logs, lag, in_span, np.log(constants.LAST_VALUE_RATIO))
    found = history.placed(outliers.segments)
    if not (found and history.leaves_enough(found)):
        return history

    level_shifts = np.zeros(len(history.whole))
    level_shifts[history.span] = outliers.level_shifts
    history = history.without(found)
    whole = history.whole
    extra = outliers.extra_standard_error
    if logit:
        # No further than half way to a bound, so that any transform of the series still applies.
        lowest = (bounds[0] + values.min()) / 2
        highest = (bounds[1] + values.max()) / 2
        moved = logit.invert(logit.apply(whole) + level_shifts).clip(lowest, highest)
        return replace(history, whole=moved, extra_standard_error=extra / logit.slope(values[-1]))
    if not is_proportional:
        return replace(history, whole=whole + level_shifts, extra_standard_error=extra)
    factors = np.exp(level_shifts)
    history = replace(history, whole=whole * factors, shift_factors=factors)
    level = np.nanmean(history.values[-lag:])
    return replace(history, extra_standard_error=extra * level, shortfall=outliers.shortfall)


class Outliers(NamedTuple):
    """The outliers and level shifts that were found, with sizes on the scale that was searched."""

    segments: list[Segment]
    level_shifts: np.ndarray  # what brings each value to the level after every later shift
    extra_standard_error: float = 0.0  # for one step, beyond that of ordinary times
    shortfall: float = 0.0  # how far a recovery that is under way has yet to go


def _detect_outliers(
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
    return Outliers(segments, level_shifts, scale * _error_after_jumps(sizes), shortfall)


def _error_after_jumps(sizes: np.ndarray) -> float:
    """Return the extra one-step error after jumps of these sizes, in standard deviations."""
    weights = constants.JUMP_DECAY ** np.arange(len(sizes))[::-1]
    recent = np.average(np.abs(sizes).clip(max=constants.LARGEST_JUMP), weights=weights)
    return constants.JUMP_PERSISTENCE * np.sqrt(max(recent**2 - 1, 0))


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
