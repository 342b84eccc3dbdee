"""What is assumed about a series before fitting: its kind, its bounds and its usable history."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.arguments import is_within, one_of, refusal
from tsengine.automatic import constants
from tsengine.automatic.outliers import (
    History,
    adjust_for_outliers,
    jumps_in_terms,
    without_old_regime,
)
from tsengine.automatic.segments import (
    REASONS,
    Segment,
    before_launch,
    date_ranges,
    ignored,
    stock_outs,
)
from tsengine.data.description import Description, Kind, describe
from tsengine.data.kinds import KINDS, is_intermittent, kind_of, natural_bounds
from tsengine.data.series import FEWEST_VALUES, Period, Seasons, checked, filled, seasons_of
from tsengine.data.timeaxis.days import steps_in_days
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import EVIDENCE_FOR_LOG, Transform, gain_from_log, logit_within
from tsengine.lazy import lazy_property
from tsengine.models.calendar.grid import follows_calendar
from tsengine.models.regression.design import Others
from tsengine.models.shrunk_season import suits_shrunk_season, yearly_period
from tsengine.models.terms import Term
from tsengine.wording import counted, listing, number

Bounds = tuple[float | None, float | None] | None  # None leaves one, or both, automatic


@dataclass(frozen=True)
class Overrides:
    """The user's own assumptions. None leaves one to be decided from the series."""

    kind: Kind | None = None
    lower: float | None = None
    upper: float | None = None
    ignore: tuple[str, ...] = ()  # dates, and ranges such as "2020-03 to 2021-06"
    discount: bool = True  # whether to adjust for outliers
    description: Description | None = None  # a bare series has none, and is described by its name

    def description_of(self, y: pd.Series) -> Description:
        return self.description or describe(y.name)

    def applied_to(self, lower: float, upper: float) -> tuple[float, float]:
        """Replace a series' natural bounds with the user's, where those are given."""
        lower = lower if self.lower is None else self.lower
        upper = upper if self.upper is None else self.upper
        if lower >= upper:
            raise AnalysisError(
                f"The lower bound, {number(lower, 6)}, must be below the upper one, "
                f"{number(upper, 6)}. Change one of them."
            )
        return float(lower), float(upper)

    @classmethod
    def of(
        cls,
        bounds: Bounds,
        ignore: object,
        kind: Kind | None,
        discount: bool,
        description: Description | None,
    ) -> "Overrides":
        """Build the overrides from a public function's arguments, after validating them."""
        ends = (None, None) if bounds is None else bounds
        is_pair = isinstance(ends, tuple | list) and len(ends) == 2
        if not is_pair or not all(end is None or is_within(end, -np.inf, np.inf) for end in ends):
            raise refusal("The bounds", "a pair such as (0, 100) or (0, None)", bounds)
        if kind is not None:
            one_of("The kind", kind, KINDS)
        if not isinstance(description, Description | None):
            raise refusal("The description", "a ts.Description", description)
        return cls(kind, ends[0], ends[1], date_ranges(ignore), bool(discount), description)


@dataclass(frozen=True, eq=False, repr=False)
class Assumptions:
    """The kind, bounds and outlier-adjusted history of a series."""

    y: pd.Series
    seasons: Seasons
    kind: Kind
    lower: float
    upper: float
    past: History
    is_adapted: bool = False  # true for the default model; one that the user picks gets only bounds
    is_calendar: bool = False  # the calendar model suits it, and handles its outliers
    increments: "Assumptions | None" = None  # set for a running total

    @property
    def history(self) -> pd.Series:
        """The adjusted series that the model is fitted to."""
        return self.past.series

    @property
    def adjusted_segments(self) -> tuple[Segment, ...]:
        """The segments that were left out or adjusted for."""
        return self.past.segments

    @property
    def skipped(self) -> int:
        """The number of steps from the end of the adjusted history to the end of the series."""
        return len(self.y) - self.past.span.stop

    @property
    def modelled(self) -> "Assumptions":
        """The assumptions of the series that is fitted: for a running total, its increments."""
        return self.increments or self

    @property
    def lag(self) -> int:
        """The seasonal lag. It is a year if the history supports only a shrunk season."""
        is_short = bool(self.seasons.notes) and suits_shrunk_season(self.y)
        return yearly_period(self.y) if is_short else self.seasons.lag

    @lazy_property
    def is_count(self) -> bool:
        """Whether the series holds small counts, for which zero is a likely value."""
        values = self.y.to_numpy()
        values = values[~np.isnan(values)]
        if self.kind != "amount" or (values % 1).any():
            return False
        return bool(np.median(values) <= constants.LARGEST_SMALL_COUNT and values.min() <= 2)

    @lazy_property
    def logit(self) -> Transform | None:
        """The scaled logit between the bounds, or None if it does not suit the series."""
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
        """Whether the kind of series, or the later half of its values, argues against logs."""
        later = filled(self.past.values)[len(self.past.values) // 2 :]
        if self.kind in ("rate", "sparse") or later.min() <= 0 or len(later) < 4:
            return True
        return gain_from_log(later, self.seasons.lag) < -EVIDENCE_FOR_LOG

    @property
    def finding(self) -> str:
        sentences = [f"The forecast {self._limits}."]
        if self.kind not in ("amount", "free"):  # for those, the limits say it all
            sentences.insert(0, f"The series is treated as {KINDS[self.kind]}.")
        outside = int(((self.y < self.lower) | (self.y > self.upper)).sum())
        if outside and self.kind != "cumulative":
            sentences.append(f"The history has {counted(outside, 'value')} outside that range.")
        changes = [f"{REASONS[s.reason]} ({s.dates(self.y.index)})" for s in self.adjusted_segments]
        if changes:
            sentences.append(f"The history was adjusted for {listing(changes, 4)}.")
        if self.past.shortfall:
            sentences.append("The series is recovering from a fall, and this is expected to go on.")
        return " ".join(sentences)

    @property
    def _limits(self) -> str:
        lower = number(self.lower, 6)
        upper = number(self.upper, 6)
        if np.isfinite(self.lower) and np.isfinite(self.upper):
            return f"stays between {lower} and {upper}"
        if np.isfinite(self.lower):
            return f"cannot go below {lower if self.lower else 'zero'}"
        if np.isfinite(self.upper):
            return f"cannot go above {upper}"
        return "can be positive or negative"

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
    description: Description | None = None,
    label: str | None = None,
    adapt: bool = True,
    terms: Iterable[Term] = (),
    others: Others = None,
) -> Assumptions:
    """Decide the kind of a series, its bounds and its outliers, as `forecast` does.

    Parameters
    ----------
    y : pandas.Series
        The history.
    period : float or list of float, optional
        The seasonal periods. By default they come from the dates, and 1 means no season.
    bounds, ignore, kind, discount : optional
        Overrule what is assumed, as in `forecast`.
    description : Description, optional
        What the series is, as in `forecast`.
    label : str, optional
        The name and unit to read a description from. By default it is the series' name.
    adapt : bool, default True
        If false, apply only the bounds and ignored dates, as for a model that you pick.
    terms : iterable of terms, optional
        The model's regression terms. A jump that they explain is not treated as an outlier.
    others : mapping of str to pandas.Series, optional
        The series that the terms name.

    Returns
    -------
    Assumptions
        It has the `kind`, the bounds `lower` and `upper`, the adjusted `history`, the number of
        last values `skipped`, and a `finding` in words.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.assume(ts.example("airline")["passengers"]).finding
    'The forecast cannot go below zero.'
    """
    y = checked(y)
    if description is None and label is not None:
        description = describe(label)
    overrides = Overrides.of(bounds, ignore, kind, discount, description)
    return infer_assumptions(y, period, overrides, adapt, jumps_in_terms(y, terms, others))


def infer_assumptions(
    y: pd.Series,
    period: Period,
    overrides: Overrides,
    adapt: bool,
    explained: frozenset[int] = frozenset(),
) -> Assumptions:
    """Make the assumptions for a checked series. Jumps at `explained` positions are kept."""
    seasons = seasons_of(y, period)
    unwanted = ignored(y, overrides.ignore)
    if not History(y).leaves_enough(unwanted):
        raise AnalysisError(f"Fewer than {FEWEST_VALUES} values would be left. Ignore fewer dates.")
    past = History(y).without(unwanted)
    launched = past.without(past.placed(before_launch(past.values)))
    description = overrides.description_of(y)
    kind = overrides.kind or kind_of(launched.series, description.kind, seasons)
    bounds = overrides.applied_to(*natural_bounds(past.series, kind, description))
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
        past = adjust_for_outliers(
            past, assumed.lag, bounds, assumed.logit, assumed.is_count, explained
        )
    return replace(assumed, past=past)


def _without_stock_outs(
    past: History, assumed: Assumptions, period: Period, explained: frozenset[int]
) -> History:
    if assumed.kind not in ("amount", "share") or not (past.values == 0).any():
        return past
    shortest = 1
    if follows_calendar(past.series, period):
        shortest = steps_in_days(assumed.y.index, constants.LONGEST_CLOSURE)
    pauses = past.placed(stock_outs(past.values, assumed.seasons, shortest))
    return past.without([pause for pause in pauses if not pause.is_explained(explained)])


def _with_increments(
    total: Assumptions, period: Period, overrides: Overrides, explained: frozenset[int]
) -> Assumptions:
    """Model a running total by its increments, spread over any gaps and never negative."""
    y = total.y
    steps = np.diff(filled(y.to_numpy()), prepend=np.nan).clip(min=0)
    rises = pd.Series(steps, y.index, name=y.name)
    if not History(rises).leaves_enough(list(total.adjusted_segments)):
        return total
    kind: Kind = "sparse" if is_intermittent(steps, total.seasons) else "amount"
    of_rises = Overrides(kind, ignore=overrides.ignore, discount=overrides.discount)
    increments = infer_assumptions(rises, period, of_rises, adapt=True, explained=explained)
    return replace(total, past=increments.past, is_adapted=True, increments=increments)
