"""What is assumed about a series before any model sees it, decided once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.automatic.outlier_adjustment import (
    History,
    jumps_in_terms,
    without_old_regime,
    without_shocks,
)
from tsengine.automatic.overrides import Bounds, Overrides
from tsengine.automatic.segments import REASONS, Segment, before_launch, ignored, stock_outs
from tsengine.data.intermittency import is_intermittent
from tsengine.data.kinds import KINDS, Kind, kind_of, natural_bounds
from tsengine.data.series import FEWEST_VALUES, Period, Seasons, checked, filled, seasons_of
from tsengine.data.timeaxis.days import steps_in_days
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform, logit_within
from tsengine.lazy import lazy_property
from tsengine.models.calendar.grid import follows_calendar
from tsengine.models.regression.design import Others
from tsengine.models.terms import Term
from tsengine.wording import counted, listing, number

LARGEST_SMALL_COUNT = 20  # a median: above it, rounding to whole numbers changes little
LONGEST_CLOSURE = 5  # days: a shorter run of zeros may be a holiday
TAKE_OFF = 1000  # a series that has grown this many times began from next to nothing


@dataclass(frozen=True, eq=False, repr=False)
class Assumptions:
    y: pd.Series
    seasons: Seasons
    kind: Kind
    lower: float
    upper: float
    past: History
    is_adapted: bool = False  # for the automatic model. One that the user picks gets only bounds
    is_calendar: bool = False  # the calendar model suits it, and deals with its shocks
    increments: "Assumptions | None" = None  # of a running total, which is modelled by them

    @property
    def history(self) -> pd.Series:
        """What a model is given."""
        return self.past.series

    @property
    def discounted(self) -> tuple[Segment, ...]:
        return self.past.stretches

    @property
    def skipped(self) -> int:
        """The steps from the end of the history to the end of the series."""
        return len(self.y) - self.past.span.stop

    @property
    def modelled(self) -> "Assumptions":
        """Those about the series that the model sees."""
        return self.increments or self

    @lazy_property
    def is_count(self) -> bool:
        """Whether its values are whole, and so small that zero is within reach."""
        values = self.y.to_numpy()
        values = values[~np.isnan(values)]
        if self.kind != "amount" or (values % 1).any():
            return False
        return bool(np.median(values) <= LARGEST_SMALL_COUNT and values.min() <= 2)

    @lazy_property
    def logit(self) -> Transform | None:
        """The scale on which the series bends toward its bounds, if it has two to bend toward."""
        if self.kind in ("sparse", "cumulative", "rate") or np.isinf(self.upper - self.lower):
            return None
        least = self.y.min()
        most = self.y.max()
        if least < self.lower or most > self.upper or least == most:
            return None
        if self.kind != "share" and most < (self.lower + self.upper) / 2:
            return None
        return logit_within(self.lower, self.upper, most)

    @property
    def rules_out_log(self) -> bool:
        return self.kind in ("rate", "sparse") or self.is_count or _has_taken_off(self.past)

    @property
    def finding(self) -> str:
        words = f"Taken as {KINDS[self.kind]}{self._limits}."
        outside = int(((self.y < self.lower) | (self.y > self.upper)).sum())
        if outside and self.kind != "cumulative":
            words += f" The history has {counted(outside, 'value')} out of those bounds."
        if self.discounted:
            each = (f"{s.dates(self.y.index)} ({REASONS[s.reason]})" for s in self.discounted)
            words += f" Discounted: {listing(each, 4)}."
        if self.past.shortfall:
            words += " The recovery is expected to go on."
        return words

    @property
    def _limits(self) -> str:
        lower = number(self.lower, 6)
        upper = number(self.upper, 6)
        if np.isfinite(self.lower) and np.isfinite(self.upper):
            return f", between {lower} and {upper}"
        if np.isfinite(self.lower):
            return f", never below {lower}"
        if np.isfinite(self.upper):
            return f", never above {upper}"
        return ", positive or negative"

    def __repr__(self) -> str:
        return f"<Assumptions: {self.finding}>"


def assume(
    y: pd.Series,
    period: Period = None,
    *,
    bounds: Bounds = None,
    ignore: object = None,
    kind: Kind | None = None,
    discount: bool = True,
    label: str | None = None,
    adapt: bool = True,
    terms: Iterable[Term] = (),
    others: Others = None,
) -> Assumptions:
    """What `forecast` assumes. Without `adapt`, only what holds for a model set by hand.

    Jumps that the model's `terms` explain are not discounted. `others` are the series they name.
    """
    y = checked(y)
    overrides = Overrides.of(bounds, ignore, kind, discount, label)
    return decide(y, period, overrides, adapt, jumps_in_terms(y, terms, others))


def decide(
    y: pd.Series,
    period: Period,
    overrides: Overrides,
    adapt: bool,
    explained: frozenset[int] = frozenset(),
) -> Assumptions:
    """`y` is checked. Nothing is discounted for a jump at an `explained` position."""
    seasons = seasons_of(y, period)
    unwanted = ignored(y, overrides.ignore)
    if not History(y).leaves_enough(unwanted):
        raise AnalysisError(f"Fewer than {FEWEST_VALUES} values are left. Ignore fewer dates.")
    past = History(y).without(unwanted)
    launched = past.without(past.placed(before_launch(past.values)))
    kind = overrides.kind or kind_of(launched.series, overrides.label_of(y), seasons)
    bounds = _bounds(past.series, kind, overrides)
    assumed = Assumptions(y, seasons, kind, *bounds, past)
    if not adapt:
        return assumed
    if kind == "cumulative":
        return _with_increments(assumed, period, overrides, explained)
    assumed = replace(assumed, is_adapted=True)
    if kind == "sparse":  # its model forgets old zeros by itself
        return assumed
    if overrides.discount:
        past = _without_stock_outs(launched, assumed, period, explained)
    if follows_calendar(past.series, period):
        return replace(assumed, past=past, is_calendar=True)
    has_robust_model = kind == "rate" and not seasons.periods
    if overrides.discount and not has_robust_model:
        past = without_old_regime(past, seasons.lag)
        past = without_shocks(past, seasons, bounds, assumed.logit, assumed.is_count, explained)
    return replace(assumed, past=past)


def _bounds(y: pd.Series, kind: Kind, overrides: Overrides) -> tuple[float, float]:
    lower, upper = natural_bounds(y, kind, overrides.label_of(y))
    if overrides.lower is not None:
        lower = overrides.lower
    if overrides.upper is not None:
        upper = overrides.upper
    if lower >= upper:
        raise AnalysisError(
            f"The lower bound, {number(lower, 6)}, must be below the upper one, "
            f"{number(upper, 6)}. Change one of them."
        )
    return float(lower), float(upper)


def _without_stock_outs(
    past: History, assumed: Assumptions, period: Period, explained: frozenset[int]
) -> History:
    if assumed.kind not in ("amount", "share") or not (past.values == 0).any():
        return past
    shortest = 1
    if follows_calendar(past.series, period):
        shortest = steps_in_days(assumed.y.index, LONGEST_CLOSURE)
    pauses = past.placed(stock_outs(past.values, assumed.seasons, shortest))
    return past.without([pause for pause in pauses if not pause.is_explained(explained)])


def _with_increments(
    total: Assumptions, period: Period, overrides: Overrides, explained: frozenset[int]
) -> Assumptions:
    """A gap's rise is spread over it, and a correction downward is no increment."""
    y = total.y
    steps = np.diff(filled(y.to_numpy()), prepend=np.nan).clip(min=0)
    rises = pd.Series(steps, y.index, name=y.name)
    if not History(rises).leaves_enough(list(total.discounted)):
        return total
    kind: Kind = "sparse" if is_intermittent(steps, total.seasons) else "amount"
    of_rises = Overrides(kind, ignore=overrides.ignore, discount=overrides.discount)
    increments = decide(rises, period, of_rises, adapt=True, explained=explained)
    return replace(total, past=increments.past, is_adapted=True, increments=increments)


def _has_taken_off(past: History) -> bool:
    """From nothing, or from next to nothing and since slowed: logs would promise that again."""
    values = past.values[~np.isnan(past.values)]
    if values.min() <= 0:
        return False
    if any(stretch.reason == "launch" for stretch in past.stretches):
        return bool(values[-1] > 10 * values[0])
    if values[-1] < TAKE_OFF * values[0]:
        return False
    growth = np.diff(np.log(values))
    return bool(growth[-max(len(growth) // 4, 1) :].mean() < growth.mean() / 2)
