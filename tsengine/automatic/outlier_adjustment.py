"""Outlier adjustment: blank out the outliers, and move the history across level shifts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.automatic import constants
from tsengine.automatic.outliers import detect_outliers
from tsengine.automatic.segments import Segment, old_regime
from tsengine.data.series import FEWEST_VALUES, filled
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
        outliers = detect_outliers(logits, lag, in_span)
    elif not is_proportional:
        outliers = detect_outliers(values, lag, in_span)
    elif np.median(values) == 0 or (values[-1] == 0 and not is_count):  # no ratio leads to zero
        return history
    else:
        offset = constants.LOG_OFFSET if values.min() == 0 or lag > 1 else 0.0
        if is_count:  # from one to none is no collapse
            offset = 1.0
        logs = np.log(values + offset * np.median(values))
        outliers = detect_outliers(logs, lag, in_span, np.log(constants.LAST_VALUE_RATIO))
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
