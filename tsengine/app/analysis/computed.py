"""Series that the user makes from others: their values, units and descriptions."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote_plus

import pandas as pd

from tsengine.app.analysis.choices import Computed
from tsengine.cache import cached
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.description import Aggregation, Description, Kind
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.keys import date_label
from tsengine.errors import AnalysisError
from tsengine.relate.arithmetic import difference_of, index_of, ratio_of, sum_of

Places = Mapping[str, tuple[Dataset, str]]  # each series' data set and its key there, by name

LONGEST_NAMES = 20_000  # characters of an address, which must hold the other choices too


def with_computed(data: Dataset, given: Places, formulas: Sequence[Computed]) -> Dataset:
    """Add the computed series to `data`. Each may use the `given` series and earlier ones."""
    names = [name for formula in formulas for name in formula.operands]
    if len(quote_plus("~".join(names))) > LONGEST_NAMES:
        raise AnalysisError("The names of so many series would not fit in a link. Choose fewer.")
    places = dict(given)
    for formula in formulas:
        if formula.name in places:
            raise AnalysisError(f"A series is already called “{formula.name}”. Use another name.")
        for name in formula.operands:
            if name not in places:
                raise AnalysisError(f"“{formula.name}” needs “{name}”, which is not in the data.")
        data = _joined(data, formula, [places[name] for name in formula.operands])
        places[formula.name] = data, formula.name
    return data


def _joined(data: Dataset, formula: Computed, operands: list[tuple[Dataset, str]]) -> Dataset:
    key = formula.name
    parts = [owner.cached_series(name) for owner, name in operands]
    units = {owner.units.get(name, "") for owner, name in operands}
    y = computed_values(formula, parts)
    unit = unit_of(formula, units, y)
    description = _description(formula, [owner.description(name) for owner, name in operands], unit)
    data = replace(
        data,
        series=ChainMap({key: y}, data.series),  # type: ignore[arg-type]
        units={**data.units, key: unit},
        descriptions=ChainMap({key: description}, data.descriptions),  # type: ignore[arg-type]
    )
    if isinstance(data, BankData):  # it is an indicator and a place of its own
        indicators = {**data.indicators, key: key}
        return replace(data, indicators=indicators, countries={**data.countries, key: key})
    return data


@cached
def computed_values(formula: Computed, parts: list[pd.Series]) -> pd.Series:
    match formula.operation:
        case "sum":
            y = sum_of(parts, formula.zero_outside)
        case "difference":
            y = difference_of(parts[0], parts[1])
        case "ratio":
            y = ratio_of(parts[0], parts[1], formula.scale)
        case "index":
            y = index_of(parts[0], formula.base)
    return y.rename(formula.name)


def _description(formula: Computed, parts: list[Description], unit: str) -> Description:
    """Describe a computed series by its operation and its parts. Its name plays no part."""
    kinds = {part.kind for part in parts}
    kind: Kind | None = "amount"
    if formula.operation == "difference" or kinds & {"free", "rate"}:
        kind = "free"
    elif formula.operation == "sum" and kinds == {None}:
        kind = None
    elif kinds == {"cumulative"} and formula.operation != "ratio":
        kind = "cumulative"
    aggregation: Aggregation | None = None
    if formula.is_relative:
        aggregation = "mean"
    elif len({part.aggregation for part in parts}) == 1:
        aggregation = parts[0].aggregation
    # Every field is set, so that none is read from the name.
    return Description().but(measure=formula.name, unit=unit, aggregation=aggregation, kind=kind)


def unit_of(formula: Computed, units: set[str], y: pd.Series) -> str:
    if formula.operation == "index":
        return f"{base_in_words(formula, y)} = 100"
    if formula.operation == "ratio" or len(units) > 1:
        return ""
    (unit,) = units
    if formula.operation == "difference" and "%" in unit:
        return "percentage points"
    return unit


def base_in_words(formula: Computed, y: pd.Series) -> str:
    return date_label(formula.base) if formula.base else label(y.index[0])
