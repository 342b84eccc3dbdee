"""Descriptions of computed series: their names, their formulas and their missing dates."""

from collections.abc import Iterator

import pandas as pd

from tsengine.app.analysis.batch_scopes import short_names
from tsengine.app.analysis.choices import Computed
from tsengine.app.analysis.computed import base_in_words
from tsengine.app.analysis.study import Study
from tsengine.data.description import Description
from tsengine.data.files.headings import JOINER, numbered
from tsengine.data.series import dates_of
from tsengine.data.timeaxis import coarser_frequencies, frequency_name, label
from tsengine.wording import counted, listing, quoted_listing, short_name

MOST_SPELT_OUT = 3
LONGEST_NAME = 120
SIGNS = {"sum": " + ", "difference": " minus ", "ratio": " ÷ "}


def usual_name(study: Study, formula: Computed) -> str:
    """Suggest an unused name, such as "Sales, sum of 45 series" or "Exports minus Imports"."""
    keys = list(formula.operands)
    names = [study.name_of(key) for key in keys]
    shared = ""
    if len(set(keys)) > 1 and all(key in study.dataset for key in keys):
        short, shared = short_names(study.dataset, keys)
        names = [short[key] for key in keys]
    if len(set(map(short_name, names))) == len(names):
        names = [short_name(name) for name in names]
    if formula.operation == "index":
        name = f"{names[0]}, index"
    elif len(names) > MOST_SPELT_OUT:
        name = f"{shared}, sum of {len(names)} series" if shared else f"Sum of {len(names)} series"
    else:
        name = ": ".join(filter(None, [shared, SIGNS[formula.operation].join(names)]))
    name = name.replace(JOINER, ", ")[:LONGEST_NAME]  # or Compare would read keys from it
    return numbered([*study.places, name])[-1]


def definitions(study: Study) -> list[str]:
    return [definition(study, formula) for formula in study.analysis.selection.computed]


def definition(study: Study, formula: Computed) -> str:
    names = [f"“{study.name_of(key)}”" for key in formula.operands]
    match formula.operation:
        case "sum":
            words = f"the sum of {listing(names)}"
            if formula.zero_outside:
                words += ", each counted as zero before it starts and after it ends"
        case "difference":
            words = f"{names[0]} minus {names[1]}"
        case "ratio":
            words = f"{names[0]} divided by {names[1]}"
            if formula.scale != 1:
                words += f", times {formula.scale:,.10g}"
            words += _on_frequencies(*_parts(study, formula))
        case "index":
            base = base_in_words(formula, study.dataset[formula.name])
            if formula.name == study.key and study.conversion.formula:
                base = base_in_words(study.conversion.formula, study.whole)
            words = f"{names[0]} as a percentage of its level in {base}"
    return f"“{formula.name}” is {words}."


def _on_frequencies(y: pd.Series, x: pd.Series) -> str:
    if frequency_name(y.index) in coarser_frequencies(x.index):
        return f". The divisor is converted to its {frequency_name(y.index)} average"
    if frequency_name(x.index) in coarser_frequencies(y.index):
        return f". The divisor is {frequency_name(x.index)}, so each value covers a whole period"
    return ""


def problems(study: Study) -> Iterator[str]:
    """Warn of dates that the computed series lacks although some of its parts have them."""
    formula = study.formula_of(study.key)
    if formula is None or formula.operation == "index":
        return
    y = study.dataset[study.key]
    parts = _parts(study, formula)
    if formula.operation == "sum":
        yield unlike_parts(study, formula)
        yield _lost_by_sum(y, parts)
        return
    first = parts[0]
    is_lost = first.notna() & y.reindex(first.index).isna()
    if is_lost.any():
        fault = "is zero or has no value" if formula.operation == "ratio" else "has no value"
        yield (
            f"“{study.name_of(formula.operands[1])}” {fault} for "
            f"{dates_of(first, is_lost.to_numpy())}, so this series has none either."
        )


def unlike_parts(study: Study, formula: Computed) -> str:
    """Question a sum of series that measure different things, or return ""."""
    key, *others = formula.operands
    first = study.description_of(key)
    for other in others:
        if _are_unlike(first, study.description_of(other)):
            return (
                f"“{study.name_of(key)}” and “{study.name_of(other)}” seem to be in different "
                "units. Does it make sense to add them up?"
            )
    return ""


def _are_unlike(first: Description, second: Description) -> bool:
    if first.unit and second.unit:
        return first.unit != second.unit
    if first.keys and second.keys:  # without keys, a measure may be no more than a store's name
        return first.measure != second.measure
    return {first.aggregation, second.aggregation} == {"sum", "mean"}


def _parts(study: Study, formula: Computed) -> list[pd.Series]:
    places = [study.places[name] for name in formula.operands]
    return [data.cached_series(key) for data, key in places]


def _lost_by_sum(y: pd.Series, parts: list[pd.Series]) -> str:
    sentences = []
    if max(map(len, parts)) > len(y):
        sentences.append(
            f"The sum runs only from {label(y.index[0])} to {label(y.index[-1])}, since parts "
            f"such as “{min(parts, key=len).name}” start later or end sooner than others."
        )
    if y.hasnans:
        gappy = [part.name for part in parts if part.hasnans]
        where = f" See {quoted_listing(gappy, 3)}." if gappy else ""
        gaps = counted(y.isna().sum(), "gap")
        sentences.append(f"The sum has {gaps}, where one of its parts has no value.{where}")
    return " ".join(sentences)
