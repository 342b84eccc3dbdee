"""The history that a model is given: the series without its discounted stretches."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.automatic.outliers import find_shocks
from tsengine.automatic.segments import Segment, old_regime
from tsengine.data.series import FEWEST_VALUES, Seasons, filled
from tsengine.explore.transforms import Transform
from tsengine.lazy import lazy_property
from tsengine.models.regression.design import Others, checked_terms, design_of
from tsengine.models.terms import Events, Intervention, Regressor, Term

TIMES_A_MISTAKE = 3.0  # a last value this many times the expected one is not followed
CUSHION = 0.05  # of the median: added before the log, so that zero is not infinitely far away
TERM_JUMP = 3.0  # times the usual change in a term's column


@dataclass(frozen=True, eq=False)
class History:
    whole: pd.Series  # on all the dates of the series, with gaps where it is discounted
    stretches: tuple[Segment, ...] = ()
    magnified: np.ndarray | float = 1.0  # the factor that moved each value past later shifts
    unrest: float = 0.0  # the further error that shocks lead one to expect, in the series' units
    shortfall: float = 0.0  # the log of the ratio that a recovery has yet to make up

    @lazy_property
    def span(self) -> slice:
        """From the first known value to the last."""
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

    def leaves_enough(self, stretches: list[Segment]) -> bool:
        return int(np.count_nonzero(~np.isnan(self._blanked(stretches)))) >= FEWEST_VALUES

    def without(self, stretches: list[Segment]) -> "History":
        """Unchanged if too little would be left."""
        if not (stretches and self.leaves_enough(stretches)):
            return self
        whole = pd.Series(self._blanked(stretches), self.whole.index, name=self.whole.name)
        return replace(self, whole=whole, stretches=tuple(sorted([*self.stretches, *stretches])))

    def _blanked(self, stretches: list[Segment]) -> np.ndarray:
        values = self.whole.to_numpy(copy=True)
        for start, stop, _ in stretches:
            values[start:stop] = np.nan
        return values

    def placed(self, stretches: list[Segment]) -> list[Segment]:
        """From positions in `values` to positions in the series."""
        first = self.span.start
        return [Segment(start + first, stop + first, why) for start, stop, why in stretches]


def jumps_in_terms(y: pd.Series, terms: Iterable[Term], others: Others) -> frozenset[int]:
    """The positions at which an intervention, an event or another series jumps.

    A jump of the series there is what the term is meant to measure, so it must not be discounted.
    """
    kinds = (Intervention, Events, Regressor)
    dated = [term for term in checked_terms(terms) if isinstance(term, kinds)]
    if not dated:
        return frozenset()
    design = design_of(y, dated, others)
    jumps: set[int] = set()
    for column in design.columns.values():
        changes = np.abs(np.diff(filled(column)))
        is_jump = changes > TERM_JUMP * np.quantile(changes, 0.8)
        jumps.update((design.span.start + 1 + np.flatnonzero(is_jump)).tolist())
    return frozenset(jumps)


def without_old_regime(history: History, lag: int) -> History:
    """Changes may have been wilder in amount, as of a rate, or in per cent, as of a price."""
    values = filled(history.values, lag)
    regime = old_regime(values, lag)
    if not regime and values.min() > 0:
        regime = old_regime(np.log(values), lag)
    return history.without(history.placed(regime))


def without_shocks(
    history: History,
    seasons: Seasons,
    bounds: tuple[float, float],
    logit: Transform | None,
    is_count: bool,
    explained: frozenset[int],
) -> History:
    """Shocks become gaps, and what came before a shift is moved to the level after it.

    Jumps are judged on the logit if there is one, else on the log unless values are negative.
    """
    lag = seasons.lag
    values = filled(history.values, lag)
    in_span = {position - history.span.start for position in explained}
    is_proportional = not logit and values.min() >= 0
    if logit:
        shocks = find_shocks(logit.apply(pd.Series(values)).to_numpy(), lag, in_span)
    elif not is_proportional:
        shocks = find_shocks(values, lag, in_span)
    elif np.median(values) == 0 or (values[-1] == 0 and not is_count):  # no ratio leads to zero
        return history
    else:
        logs = np.log(values + _cushion(values, seasons, is_count))
        shocks = find_shocks(logs, lag, in_span, np.log(TIMES_A_MISTAKE))
    found = history.placed(shocks.stretches)
    if not (found and history.leaves_enough(found)):
        return history

    moves = np.zeros(len(history.whole))
    moves[history.span] = shocks.moves
    history = history.without(found)
    whole = history.whole
    if logit:
        # No further than half way to a bound, so that any transform of the series still applies.
        lowest = (bounds[0] + values.min()) / 2
        highest = (bounds[1] + values.max()) / 2
        moved = logit.invert(logit.apply(whole) + moves).clip(lowest, highest)
        return replace(history, whole=moved, unrest=shocks.unrest / logit.slope(values[-1]))
    if not is_proportional:
        return replace(history, whole=whole + moves, unrest=shocks.unrest)
    history = replace(history, whole=whole * np.exp(moves), magnified=np.exp(moves))
    level = np.nanmean(history.values[-lag:])
    return replace(history, unrest=shocks.unrest * level, shortfall=shocks.shortfall)


def _cushion(values: np.ndarray, seasons: Seasons, is_count: bool) -> float:
    if is_count:  # from one to none is no collapse
        return float(np.median(values))
    if values.min() == 0 or seasons.periods:
        return CUSHION * float(np.median(values))
    return 0.0
