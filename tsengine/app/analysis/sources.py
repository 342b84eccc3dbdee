"""Loading a source's data set, and preparing the selected series from it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from inspect import signature

import numpy as np
import pandas as pd

from tsengine.app.analysis.choices import Analysis, Computed, Derivation, Parts, Selection, Source
from tsengine.app.analysis.computed import computed_values
from tsengine.cache import cached
from tsengine.data.bank import extract, worldbank
from tsengine.data.dataset import Dataset
from tsengine.data.description import Aggregation, Description, Kind
from tsengine.data.examples import load_example
from tsengine.data.files import read
from tsengine.data.series import Seasons, checked
from tsengine.data.timeaxis import coarsen, future_index, with_dates
from tsengine.data.timeaxis.days import local_times
from tsengine.data.timeaxis.keys import date_key, position_of
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import Decomposition, decompose, methods_for
from tsengine.explore.differences import differenced, returns
from tsengine.lab.series import Truth, simulated, truth_of
from tsengine.lab.settings import Lab, Simulation, mystery_of

FILE_OPTIONS = set(signature(read).parameters) & set(Source.model_fields)
PASTED = "Pasted data"  # the name of an upload that was never a file
USUAL_START = "2000"
BANK_YEARS = (1960, date.today().year)
BANK_BOUNDS = {"yearly": ("", ""), "quarterly": ("Q1", "Q4"), "monthly": ("M01", "M12")}
FEWEST_VALUES = 10  # to look for typing errors among
MOST_TYPING_ERRORS = 3  # more than that are a pattern
TIMES_THE_USUAL = 10  # how many times the upper quartile of all changes such an error must be


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:24]


def scenario_upload(values: Mapping[str, Mapping[str, float]]) -> Upload:
    """Store typed future values, by series and date, so that equal values get equal digests."""
    floats = {key: {date: float(x) for date, x in typed.items()} for key, typed in values.items()}
    return Upload("Scenario", json.dumps(floats, sort_keys=True).encode())


def load(source: Source, uploads: Mapping[str, Upload]) -> Dataset:
    """Load a source's data set. `uploads` holds this visitor's own files, by digest."""
    if source.kind == "example":
        return load_example(source.example)
    if source.kind == "simulated":
        return simulated(source.recipe, source.mystery)
    if source.kind == "file":
        if source.digest not in uploads:
            raise AnalysisError("This analysis needs a file that is not open here. Upload it.")
        upload = uploads[source.digest]
        return read(upload.content, name=upload.name, **source.model_dump(include=FILE_OPTIONS))
    countries = source.countries or "all"
    start, end = bank_bounds(source) or (None, None)
    if source.kind == "extract":
        return extract(source.indicators, countries, start, end)
    frequency = "yearly" if source.only_years else None
    return worldbank(source.indicators, countries, start, end, frequency)


def summed_from_rows(analysis: Analysis, uploads: Mapping[str, Upload]) -> Analysis:
    """Sum a file's rows directly to the coarser frequency, where a link asks for sums of sums.

    Weeks do not add up to months, and only the rows show whether a month is complete.
    """
    source = analysis.source
    selection = analysis.selection
    sums_twice = selection.coarser and source.aggregate == selection.combine == "sum"
    if not sums_twice or source.digest not in uploads:
        return analysis
    return analysis.amend(frequency=selection.coarser, coarser=None, blanked=())


def bank_bounds(source: Source) -> list[str]:
    if source.years is None and source.sampling == "yearly":
        return []
    ends = zip(source.years or BANK_YEARS, BANK_BOUNDS[source.sampling], strict=True)
    return [f"{year}{part}" for year, part in ends]


def dated(y: pd.Series, selection: Selection) -> pd.Series:
    if selection.spacing and isinstance(y.index, pd.RangeIndex):
        return with_dates(y, selection.starts or USUAL_START, selection.spacing)
    return y


@cached
def converted(y: pd.Series, blanked: tuple[str, ...], frequency: str | None, how: str) -> pd.Series:
    if blanked:
        y = y.mask(y.index.map(str).isin(blanked))
    return checked(coarsen(y, frequency, how) if frequency else y)


def within(y: pd.Series, first: str | None, last: str | None) -> pd.Series:
    if first is None and last is None:
        return y
    try:
        if {str(first).lower(), str(last).lower()} & {"nat", "nan"}:
            raise ValueError("pandas takes these for a date that is missing")
        start, end = slice_labels(y.index, first, last)
        part = y.loc[start:end]
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise AnalysisError(f"Write the first and last dates like {y.index[0]}.") from error
    return checked(part)


def slice_labels(index: pd.Index, first: str | None, last: str | None) -> list[str | int | None]:
    """Convert the ends of a date range to the labels that `loc` needs for this index."""
    is_fiscal = isinstance(index, pd.PeriodIndex) and index.freqstr in ("Q-OCT", "Q-NOV")
    labels: list[str | int | None] = []
    for bound, side in ((first, "start"), (last, "end")):
        if bound and isinstance(index, pd.RangeIndex):
            labels.append(int(bound))
        elif bound and is_fiscal and "Q" in bound:  # `loc` would take it for a calendar quarter
            labels.append(str(pd.Period(bound, index.freq).asfreq("M", side)))
        else:
            labels.append(bound or None)
    return labels


def without_partial_periods(
    y: pd.Series, finer: pd.Index, first: str | None, last: str | None
) -> tuple[str | None, str | None]:
    """Narrow the range to drop an end period that includes `finer` dates from outside it."""
    index = within(y, first, last).index
    stamps = local_times(finer)
    opens = local_times(index[:1])[0]
    last_opens = local_times(index[-1:])[0]
    closes = local_times(future_index(index, 1))[0]
    if first and first != str(index[0]):
        start = pd.Period(first).start_time
        if ((stamps >= opens) & (stamps < start)).any():
            first = str(index[1])
    if last and last != str(index[-1]):
        end = pd.Period(last)
        # A week or a day is named by its start.
        names_it = isinstance(index, pd.DatetimeIndex) and end.start_time == last_opens
        if not names_it and ((stamps > end.end_time) & (stamps < closes)).any():
            last = str(index[-2])
    return first, last


@cached
def decomposed(y: pd.Series, seasons: Seasons, parts: Parts) -> Decomposition:
    return decompose(y, seasons, **dict(applicable(y, seasons, parts)))


def applicable(y: pd.Series, seasons: Seasons, parts: Parts) -> Parts:
    """Replace decomposition settings that do not suit this series with the nearest that do."""
    methods = methods_for(seasons)
    parts = parts.but(method=parts.method if parts.method in methods else methods[0])
    if parts.window:
        parts = parts.but(window=min(parts.window, len(y) - 1))
    if parts.trend_window and seasons.periods:
        period = seasons.periods[-1] if parts.method == "mstl" else seasons.shortest
        parts = parts.but(trend_window=max(parts.trend_window, round(period) + 1))
    return parts


@cached
def derive(y: pd.Series, seasons: Seasons, step: Derivation) -> pd.Series:
    if step.kind == "returns":
        new = returns(y, step.lag)
        name = "percentage returns" if step.lag == 1 else f"percentage returns over {step.lag}"
    elif step.kind == "difference":
        new = differenced(y, 0, 1, step.lag)
        name = f"difference at lag {step.lag}"
    elif step.kind == "detrended":
        new = decompose(y, seasons, "linear").remainder
        name = "detrended"
    elif step.kind == "adjusted":
        new = decomposed(y, seasons, step.parts).adjusted
        name = "seasonally adjusted"
    else:
        parts = decomposed(y, seasons, step.parts)
        new = parts.remainder
        name = "remainder" if parts.seasons else "cycle"
    return checked(new.rename(f"{y.name}: {name}"))


def description_after(description: Description, step: Derivation) -> Description:
    """Describe a derived series by the step that made it and the series that it came from."""
    if step.kind == "adjusted":
        return description
    unit = unit_after(description.unit, step)
    aggregation = description.aggregation
    if step.kind == "returns" or unit == "ratio":
        aggregation = "mean"
    elif step.kind == "difference" and step.lag == 1:  # these add up to a period's change
        aggregation = "sum"
    kind: Kind = "amount" if step.kind == "remainder" and unit == "ratio" else "free"
    return description.but(unit=unit, aggregation=aggregation, kind=kind, lower=None, upper=None)


def unit_after(unit: str, step: Derivation) -> str:
    if step.kind == "remainder" and step.parts.method == "multiplicative":
        return "ratio"
    return "%" if step.kind == "returns" else unit


def source_of(lab: Lab) -> Source:
    """Return the source for a Lab experiment's series, or for the first if it has many."""
    if lab.experiment == "guess":
        return Source(kind="simulated", recipe=Simulation(seed=lab.seed), mystery=True)
    if lab.has_process:
        simulation = Simulation(**lab.model_dump(include={*Simulation.model_fields}))
    else:
        phi = lab.phi if lab.experiment == "sampling" else 1
        simulation = Simulation(process="ar1", ar=(phi,), length=lab.steps, seed=lab.seed)
    return Source(kind="simulated", recipe=simulation)


def truth(source: Source, lab: Lab | None = None) -> Truth | None:
    """Return the true process, or None for real data and for a mystery not yet revealed."""
    if source.kind != "simulated":
        return None
    if not source.mystery:
        return truth_of(source.recipe)
    if lab and lab.revealed and lab.seed == source.recipe.seed:
        return truth_of(mystery_of(lab.seed))
    return None


@dataclass(frozen=True, eq=False)
class Conversion:
    """A series and how it is converted. A ratio or an index is computed from converted parts."""

    key: str
    given: pd.Series
    frequency: str | None = None  # None leaves it as it is
    how: Aggregation = "mean"
    is_undecided: bool = False  # the mean stands in until the user chooses
    formula: Computed | None = None
    parts: tuple["Conversion", ...] = ()
    blanked: tuple[str, ...] = ()

    @property
    def series(self) -> pd.Series:
        if self.formula:
            return computed_values(self.formula, [part.series for part in self.parts])
        return converted(self.given, self.blanked, self.frequency, self.how)


def rebased(formula: Computed, part: pd.Series) -> Computed:
    """Move an index's base date to the whole period of the converted part that is nearest to it."""
    if formula.base is None or formula.base.isdecimal():  # a year stands for its mean
        return formula
    position = min(max(position_of(formula.base, part.index), 0), len(part) - 1)
    return formula.but(base=date_key(part.index[position]))


def lone_spikes(values: np.ndarray) -> np.ndarray:
    """Mark possible typing errors. No model is fitted, so this is quick enough for every page."""
    seen = ~np.isnan(values)
    found = np.zeros(len(values), bool)
    if seen.sum() < FEWEST_VALUES:
        return found
    known = values[seen]
    # An end has one neighbour, so it is set against the two values next to it.
    over_left = known - np.append(known[2], known[:-1])
    over_right = known - np.append(known[1:], known[-3])
    limit = TIMES_THE_USUAL * np.quantile(abs(np.diff(known)), 0.75)
    is_high = np.minimum(over_left, over_right) > limit
    is_low = np.maximum(over_left, over_right) < -limit
    if (is_high | is_low).sum() <= MOST_TYPING_ERRORS:
        found[seen] = is_high | is_low
    return found
