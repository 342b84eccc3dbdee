"""Everything that a user can choose. None means automatic, and no result is kept here."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    model_validator,
)

from tsengine.app.analysis.horizons import MOST_STEPS
from tsengine.automatic.segments import MOST_IGNORED
from tsengine.data.description import Aggregation, Kind
from tsengine.explore.correlogram import MOST_LAGS
from tsengine.explore.stl import LONGEST_WINDOW
from tsengine.explore.transforms import LAMBDA_RANGE
from tsengine.lab.settings import Lab, Simulation
from tsengine.many.hierarchy import MOST_KEYS, Method
from tsengine.models import registry
from tsengine.models.family import Family
from tsengine.models.terms import TERM_TYPES, Term
from tsengine.record import Name, Record
from tsengine.relate.granger import MOST_GRANGER_LAGS
from tsengine.relate.var import MOST_VAR_LAGS
from tsengine.results.adjustments import Adjustment

MOST_ADF_LAGS = 60
MOST_JOINING = 3
MOST_TERMS = 40
MOST_PINNED = 8
MOST_EXTRAS = 3
MOST_COMPARED = 1000
MOST_MEMBERS = 60
MOST_COMPUTED = 12
MOST_SUMMED = 1000
MOST_REMEMBERED = 500
MOST_REPORTED = 12
MOST_ADJUSTMENTS = 40
MOST_TARGETS = 60
PERIOD = r"^[1-9][0-9]{3}(Q[1-4]|-0[1-9]|-1[0-2])?$"  # 2028, 2028Q1 or 2028-03

Lag = Annotated[int, Field(ge=1, le=MOST_LAGS)]
Differences = Annotated[int, Field(ge=0, le=2)]
Year = Annotated[int, Field(ge=1900, le=2200)]
Period = Annotated[float, Field(ge=2, le=1e6)]
Frequency = Literal["hourly", "daily", "weekly", "monthly", "quarterly", "yearly"]
# The choices that picking a model can make on the user's behalf.
Implied = Literal["transform", "d", "seasonal_d", "terms", "adjust_outliers"]
_TERMS = {name.lower(): TypeAdapter(kind) for name, kind in TERM_TYPES.items()}


def _read_term(value: Any) -> Term:
    if isinstance(value, Term):
        return value
    if not (isinstance(value, dict) and str(value.get("type")) in _TERMS):
        raise ValueError(f"A term's type is one of {', '.join(_TERMS)}")
    return _TERMS[value["type"]].validate_python(value)


def _write_term(term: Term) -> dict[str, Any]:
    name = type(term).__name__.lower()
    return {"type": name, **_TERMS[name].dump_python(term, exclude_defaults=True)}


# A regression term as a field of a record, and so of a link or a saved analysis.
AnyTerm = Annotated[Term, PlainValidator(_read_term), PlainSerializer(_write_term)]


class Source(Record):
    """Where the data come from. An upload is referred to by its digest."""

    kind: Literal["example", "bank", "extract", "file", "simulated"] = "example"
    example: Name = "gdp"
    indicators: tuple[Name, ...] = Field(default=(), max_length=20)
    countries: tuple[Name, ...] = Field(default=(), max_length=300)
    years: tuple[Year, Year] | None = None
    sampling: Literal["yearly", "quarterly", "monthly"] = "yearly"
    only_years: bool = False  # without it, "yearly" takes the finest that the Bank sends
    digest: Name = ""
    sheet: Name | None = None
    time: Name | None = None
    date_order: Name | None = None
    decimal: Name | None = None
    encoding: Name | None = None
    codes: Literal["missing", "values"] | None = None
    aggregate: Literal[Aggregation, "count", "sum-of-rows"] | None = None
    frequency: Name | None = None
    split_by: tuple[Name, ...] | None = Field(default=None, max_length=10)
    recipe: Simulation = Simulation()  # links store it under this name
    mystery: bool = False  # the process is drawn from the simulation's seed, and is not named


class Parts(Record):
    """The settings of a decomposition."""

    method: Name | None = None
    degree: int = Field(default=2, ge=2, le=8)
    span: float = Field(default=0.4, ge=0.05, le=1)
    smoothing: float | None = Field(default=None, gt=0, le=1e12)
    window: int | None = Field(default=None, ge=2, le=LONGEST_WINDOW)  # of a moving average
    season_window: int | None = Field(default=None, ge=3, le=LONGEST_WINDOW)
    trend_window: int | None = Field(default=None, ge=3, le=LONGEST_WINDOW)
    robust: bool = False


class Derivation(Record):
    """One step from a series to a new one."""

    kind: Literal["remainder", "adjusted", "returns", "detrended", "difference"]
    lag: Lag = 1
    parts: Parts = Parts()


OPERAND_COUNTS = {"difference": 2, "ratio": 2, "index": 1}


class Computed(Record):
    """A series made from others. It joins the main data set, with its name as its key."""

    name: str = Field(min_length=1, max_length=200)
    operation: Literal["sum", "ratio", "difference", "index"]
    operands: tuple[Name, ...] = Field(min_length=1, max_length=MOST_SUMMED)
    zero_outside: bool = False  # a part of a sum is zero before it starts and after it ends
    scale: float = Field(default=1, gt=0, le=1e12)  # of a ratio
    base: Name | None = None  # the date at which an index is 100

    @model_validator(mode="after")
    def _has_its_operands(self) -> Self:
        count = OPERAND_COUNTS.get(self.operation, len(self.operands))
        if len(self.operands) != count:
            raise ValueError(f"this operation takes {count} series")
        return self

    @property
    def is_relative(self) -> bool:
        """Whether it divides by something, so that its values cannot be added up over time."""
        return self.operation in ("ratio", "index")


class Selection(Record):
    """Which series, over which dates, with which seasons."""

    computed: tuple[Computed, ...] = Field(default=(), max_length=MOST_COMPUTED)
    series: Name | None = None
    starts: Name = ""  # with `spacing`, dates a series that has none
    spacing: Name | None = None
    coarser: Name | None = None
    combine: Literal[Aggregation, "auto"] = "mean"  # "auto" follows the series' description
    combine_regressors: bool = True  # False lets each regressor follow its own description
    blanked: tuple[Name, ...] = Field(default=(), max_length=20)  # stamps, as `str` writes them
    trusted: bool = False  # the user has looked at its extreme values, and keeps them
    first: Name | None = None
    last: Name | None = None
    periods: tuple[Period, ...] | None = Field(default=None, max_length=4)
    derived: tuple[Derivation, ...] = Field(default=(), max_length=8)
    extras: tuple[Source, ...] = Field(default=(), max_length=MOST_EXTRAS)  # more series to draw on


class Model(registry.FamilyOptions):
    """The choices that define a model: transform, differences, family, options and terms."""

    transform: Literal["none", "log", "box-cox", "logit"] | None = None
    power: float | None = Field(default=None, ge=LAMBDA_RANGE[0], le=LAMBDA_RANGE[1])
    d: Differences | None = None
    seasonal_d: Differences | None = None
    family: Literal[*registry.FAMILIES] | None = None  # type: ignore[valid-type]
    terms: tuple[AnyTerm, ...] = Field(default=(), max_length=MOST_TERMS)
    adjust_outliers: bool = False  # a picked model gets the automatic one's adjusted history
    has_chosen_lags: bool = False  # so a lag 1 in `own_lags` is not just the default
    implied: tuple[Implied, ...] = Field(default=(), max_length=5)  # until the family changes

    @property
    def chosen(self) -> Family:
        """The family in use, with its own options."""
        family = registry.FAMILIES[self.family] if self.family else registry.DEFAULT
        return family(**{name: getattr(self, name) for name in family.model_fields})


class Relating(Record):
    """The choices of the Relationships page."""

    partner: Name | None = None
    pair_order: Differences | None = None
    pair_lag: Lag = 1
    pair_logs: bool = False
    swapped: bool = False  # the partner comes first
    granger_lags: int | None = Field(default=None, ge=1, le=MOST_GRANGER_LAGS)
    joining: tuple[Name, ...] = Field(default=(), max_length=MOST_JOINING)  # the pair, in a VAR
    var_lags: int | None = Field(default=None, ge=1, le=MOST_VAR_LAGS)


class Comparing(Record):
    """Which series are forecast together, and how they are shown."""

    among: Name | None = None  # a key of `batch_scopes.scopes`, such as all, chosen or a region
    members: tuple[Name, ...] = Field(default=(), max_length=MOST_MEMBERS)  # the chosen ones
    alike: bool = False  # a series without choices of its own takes those on screen
    example_horizon: int | None = Field(default=None, ge=1, le=MOST_STEPS)  # of the example
    started: bool = False
    panel: Literal["charts", "overlay", "table", "grid", "map", "earlier"] = "charts"
    group_level: int = Field(default=0, ge=0, le=2**MOST_KEYS)  # a position in `Grouping.levels`
    reconciliation: Method = "mint"
    grid_by: Literal["monthly", "quarterly", "yearly"] | None = None
    chart_page: int = Field(default=1, ge=1, le=MOST_COMPARED)
    indexed: bool = False
    sorted_by: Name | None = None  # a column of the table
    descending: bool = False
    mapped: Literal["growth", "forecast"] = "growth"


class PeriodTarget(Record):
    """A target that was typed for one period of the totals."""

    by: Frequency
    period: Name  # as `date_key` writes it
    value: float


class View(Record):
    """What is shown of the tests, the correlogram and the forecast."""

    adf_terms: Literal["none", "constant", "trend"] = "constant"
    adf_lags: int | None = Field(default=None, ge=0, le=MOST_ADF_LAGS)
    lags: Lag | None = None
    undifferenced: bool = False
    horizon: int | None = Field(default=None, ge=1, le=MOST_STEPS)
    until: str | None = Field(default=None, pattern=PERIOD)  # the horizon, if that is not set
    level: float | None = Field(default=None, ge=1, le=99.9)
    paths: bool = False
    totals_by: Frequency | None = None
    totals_as: Aggregation | None = None
    nature: Kind | None = None
    lower: float | None = None
    upper: float | None = None
    floor: bool = True  # False removes the automatic lower bound
    ignored: tuple[Name, ...] = Field(default=(), max_length=MOST_IGNORED)
    discount: bool = True
    textbook: bool = False
    scenario: Name = ""  # the digest of typed future values
    earlier: Name = ""  # the digest of the forecast made before the data were replaced
    target: float | None = None
    target_series: Name | None = None  # to compare with, in place of a fixed value
    period_targets: tuple[PeriodTarget, ...] = Field(default=(), max_length=MOST_TARGETS)
    adjustments: tuple[Adjustment, ...] = Field(default=(), max_length=MOST_ADJUSTMENTS)
    held_back: int | None = Field(default=None, ge=1, le=1_000_000)  # by a holdout
    tested: tuple[AnyTerm, ...] = Field(default=(), max_length=MOST_TERMS)  # together, by an F test
    break_date: Name | None = None  # of a Chow test
    pinned: tuple[Model, ...] = Field(default=(), max_length=MOST_PINNED)


# The choices that overrule what is assumed about the series.
OVERRIDES = ("nature", "lower", "upper", "floor", "ignored", "discount")


class Wording(Record):
    """The user's own words, for people to read. None of them changes a figure."""

    series_name: str = Field(default="", max_length=120)
    series_unit: str = Field(default="", max_length=45)
    report_title: str = Field(default="", max_length=120)
    report_comment: str = Field(default="", max_length=700)  # it must fit a link, and the brief
    appendix: bool = True  # whether the report goes on to the method


def _tab_id(text: str) -> str:
    """Convert a tab's caption to its id, since links of format 1 may hold either."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))


class Place(Record):
    """The open tab, and the current lesson and step."""

    tab: Annotated[Name, AfterValidator(_tab_id)] | None = None
    lesson: Name | None = None
    step: int = Field(default=1, ge=1, le=100)


class SeriesChoices(Record):
    """The groups of choices that each series has for itself. `selection.series` is its key."""

    selection: Selection = Selection()  # without computed and added series, which all share
    parts: Parts = Parts()
    model: Model = Model()
    view: View = View()
    wording: Wording = Wording()
    relating: Relating = Relating()


class OtherSeries(Record):
    """What is kept of the series that are not on screen."""

    remembered: tuple[SeriesChoices, ...] = Field(default=(), max_length=MOST_REMEMBERED)
    reported: tuple[Name, ...] = Field(default=(), max_length=MOST_REPORTED)  # in the report too
    seen: tuple[Name, ...] = Field(default=(), max_length=MOST_REMEMBERED)  # and left automatic

    @property
    def by_key(self) -> dict[str, SeriesChoices]:
        return {own.selection.series or "": own for own in self.remembered}


# For a choice, those that mean nothing once it changes.
_OUTDATES = {
    "series": ("blanked", "trusted", "derived"),
    "spacing": ("coarser", "blanked", "first", "last", "periods", "derived"),
    "starts": ("blanked", "first", "last"),
    "coarser": ("periods", "derived"),
    **dict.fromkeys(("transform", "power", "d", "seasonal_d", "orders", "terms"), ("start",)),
}


class Analysis(Record):
    source: Source = Source()
    selection: Selection = Selection()
    parts: Parts = Parts()
    model: Model = Model()
    view: View = View()
    wording: Wording = Wording()
    relating: Relating = Relating()
    comparing: Comparing = Comparing()
    lab: Lab = Lab()
    place: Place = Place()
    other_series: OtherSeries = OtherSeries()

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.selection.extras)

    @property
    def digests(self) -> list[str]:
        """The digests of everything that the user uploaded or typed."""
        every = [source.digest for source in self.sources]
        every += [*self.of_every_series("scenario"), *self.of_every_series("earlier")]
        return [digest for digest in dict.fromkeys(every) if digest]

    def of_every_series(self, name: str) -> list[Any]:
        """Look up a choice of the view for each series, starting with the one on screen."""
        views = [self.view, *(own.view for own in self.other_series.remembered)]
        return [getattr(view, name) for view in views]

    def on(self, source: Source) -> "Analysis":
        """Start a new analysis of a source, keeping only the Lab's settings and the place."""
        return Analysis(source=source, lab=self.lab, place=self.place)

    def with_sources(self, sources: Sequence[Source]) -> "Analysis":
        """Return a copy with these sources in place of `self.sources`."""
        return self.but(source=sources[0]).amend(extras=sources[1:])

    def own_choices(self, key: str) -> SeriesChoices:
        """Return the choices of the series on screen, whose key this is."""
        own = SeriesChoices(**{group: getattr(self, group) for group in SeriesChoices.model_fields})
        return own.but(selection=self.selection.but(series=key, computed=(), extras=()))

    def showing(self, own: SeriesChoices) -> "Analysis":
        """Return a copy with this series on screen, in place of the one that is there."""
        shared = self.selection
        return self.but(**dict(own)).amend(computed=shared.computed, extras=shared.extras)

    def without(self, key: str) -> "Analysis":
        """Return a copy that has forgotten the choices of this other series."""
        remembered = self.other_series.remembered
        return self.amend(remembered=[own for own in remembered if own.selection.series != key])

    def choice(self, name: str) -> Any:
        """Look up a choice by name, whichever group holds it."""
        return getattr(getattr(self, GROUPS[name]), name)

    def choices_made(self, mode: Literal["python", "json"] = "python") -> dict[str, Any]:
        """Return the choices that differ from their defaults, as plain values by name."""
        groups = self.model_dump(mode=mode, exclude_defaults=True)
        return {name: value for group in groups.values() for name, value in group.items()}

    def amend(self, **choices: Any) -> "Analysis":
        """Return a copy with these choices changed and all others as they are."""
        groups = {}
        for group in {GROUPS[name] for name in choices}:
            own = {name: value for name, value in choices.items() if GROUPS[name] == group}
            groups[group] = getattr(self, group).but(**own)
        return self.but(**groups)

    def choose(self, **choices: Any) -> "Analysis":
        """Return a copy with these choices changed, and reset those that they outdate."""
        changed = {name for name, value in choices.items() if value != self.choice(name)}
        kept = self
        if changed & {"series", "derived", "coarser", "spacing"}:
            kept = self.showing(SeriesChoices(selection=self.selection))
            if not changed & {"coarser", "spacing"}:  # a step is as long as it was
                kept = kept.amend(horizon=self.view.horizon, until=self.view.until)
            if "series" not in changed:
                kept = kept.but(wording=self.wording)
            if not changed & {"series", "derived"} and not self.selection.derived:
                by_date = ("totals_as", "period_targets", "adjustments")
                kept = kept.amend(**{name: self.choice(name) for name in by_date})
        is_converted = choices.get("coarser", self.selection.coarser)
        if is_converted and ("series" in changed or not self.selection.coarser):
            kept = kept.amend(combine=kept.view.totals_as or "auto")
        outdated = [name for cause in changed for name in _OUTDATES.get(cause, ())]
        implied = [name for name in kept.model.implied if name not in changed]
        if "family" in changed:
            outdated += [*implied, "implied", "start"]
        return kept.amend(**{"implied": implied} | defaults(*outdated) | choices)


GROUPS = {
    name: group
    for group, record in Analysis()
    if isinstance(record, Record)
    for name in type(record).model_fields
}


def defaults(*names: str) -> dict[str, Any]:
    return {name: Analysis().choice(name) for name in names}
