"""Everything that a user can choose. None means automatic, and no result is kept here."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tsengine.errors import AnalysisError

MOST_HORIZON, MOST_LAGS, MOST_ADF_LAGS = 1000, 400, 60
MOST_ORDINARY, MOST_SEASONAL = 12, 3

Name = Annotated[str, Field(max_length=1000)]
Ordinary = Annotated[int, Field(ge=0, le=MOST_ORDINARY)]
Seasonal = Annotated[int, Field(ge=0, le=MOST_SEASONAL)]
Lag = Annotated[int, Field(ge=1, le=MOST_LAGS)]
Differences = Annotated[int, Field(ge=0, le=2)]
Year = Annotated[int, Field(ge=1900, le=2200)]
Period = Annotated[float, Field(ge=2, le=1e6)]
Combine = Literal["sum", "mean", "last"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A changed copy, validated."""
        try:
            return type(self)(**dict(self) | changes)
        except ValidationError as error:
            raise AnalysisError(first_problem(error)) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    name = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "choice")
    return f"The {name[:40]} cannot be {str(problem['input'])[:40]}. {problem['msg']}."


class Source(Record):
    """Where the data come from. An upload is data, not a choice: only its digest is here."""

    kind: Literal["example", "bank", "extract", "file"] = "example"
    example: Name = "gdp"
    indicators: tuple[Name, ...] = Field((), max_length=20)
    countries: tuple[Name, ...] = Field((), max_length=300)
    years: tuple[Year, Year] | None = None
    sampling: Literal["yearly", "quarterly", "monthly"] = "yearly"
    digest: Name = ""
    sheet: Name | None = None
    time: Name | None = None
    date_order: Name | None = None
    decimal: Name | None = None
    aggregate: Combine | None = None
    frequency: Name | None = None


class Parts(Record):
    """How to decompose."""

    method: Name | None = None
    degree: int = Field(2, ge=2, le=8)
    span: float = Field(0.4, ge=0.05, le=1)
    smoothing: float | None = Field(None, gt=0, le=1e12)


class Derivation(Record):
    """One step from a series to a new one."""

    kind: Literal["remainder", "adjusted", "returns", "detrended", "difference"]
    lag: Lag = 1
    parts: Parts = Parts()


class Selection(Record):
    """Which series, over which dates, with which seasons."""

    series: Name | None = None
    starts: Name = ""  # with `spacing`, dates a series that has none
    spacing: Name | None = None
    coarser: Name | None = None
    combine: Combine = "mean"
    first: Name | None = None
    last: Name | None = None
    periods: tuple[Period, ...] | None = Field(None, max_length=4)
    derived: tuple[Derivation, ...] = Field((), max_length=8)


class Model(Record):
    """All that turns a series into a forecast."""

    transform: Literal["none", "log", "box-cox"] | None = None
    power: float | None = Field(None, ge=-1, le=2)
    d: Differences | None = None
    seasonal_d: Differences | None = None
    orders: tuple[Ordinary, Ordinary, Seasonal, Seasonal] | None = None  # p, q, P, Q
    constant: bool | None = None
    criterion: Literal["aicc", "aic", "bic"] = "aicc"
    grid: bool = False


class View(Record):
    """What is shown of the tests, the correlogram and the forecast."""

    adf_terms: Literal["none", "constant", "trend"] = "constant"
    adf_lags: int | None = Field(None, ge=0, le=MOST_ADF_LAGS)
    lags: Lag | None = None
    undifferenced: bool = False
    horizon: int | None = Field(None, ge=1, le=MOST_HORIZON)
    level: float | None = Field(None, ge=1, le=99.9)
    paths: bool = False
    floor: bool = True


class Analysis(Record):
    source: Source = Source()
    selection: Selection = Selection()
    parts: Parts = Parts()
    model: Model = Model()
    view: View = View()

    def choice(self, name: str) -> Any:
        """Any choice by its own name, whichever group holds it."""
        return getattr(getattr(self, GROUPS[name]), name)

    def choose(self, **choices: Any) -> "Analysis":
        """A copy with these choices. Those made for another series do not carry over to it."""
        changed = {name for name, value in choices.items() if value != self.choice(name)}
        groups = dict(self)
        if changed & {"series", "derived", "coarser", "spacing", "periods"}:
            groups = dict(Analysis(source=self.source, selection=self.selection))
        if "series" in changed:
            groups["selection"] = self.selection.but(derived=())
        if changed & {"starts", "spacing", "coarser"}:
            groups["selection"] = Selection().but(
                **self.selection.model_dump(include={"series", "starts", "spacing", "combine"})
            )
        for group in {GROUPS[name] for name in choices}:
            own = {name: value for name, value in choices.items() if GROUPS[name] == group}
            groups[group] = groups[group].but(**own)
        return self.but(**groups)


GROUPS = {
    name: group
    for group, record in Analysis()
    if isinstance(record, Record)
    for name in type(record).model_fields
}


def defaults(*names: str) -> dict[str, Any]:
    return {name: Analysis().choice(name) for name in names}
