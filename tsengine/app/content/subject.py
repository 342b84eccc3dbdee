"""A series as the subject of a sentence, such as "Canada's GDP is" or "Sales in West are"."""

import re

from tsengine.app.analysis.study import Study
from tsengine.wording import is_plural, short_name

UNNAMED = re.compile(r"(?i)(values?|series|column|unnamed:?|[xy]) ?\d*")
PROSE = re.compile(r"[A-Z][^_:·/=<>]*|[a-z]{4,}( [a-z]+)*")  # unlike a code, such as "gdp_pc"
PLACE = re.compile(r"(?i)\b(country|region|state|province|county|city|town|area|location)\b")
NEEDS_THE = re.compile(r"^United|^World$|(Republic|Islands|Union|Federation|lands|ines| area)$")


def subject_and_verb(study: Study) -> str:
    """Name the series by its measure and keys, followed by "is" or "are"."""
    name, keys = study.description.measure, study.description.keys
    is_renamed = study.analysis.wording.series_name or study.analysis.selection.derived
    if is_renamed or name == study.source_name:  # such a name already says whose series it is
        name, keys = str(study.y.name), ()
    name = short_name(name).removesuffix(", total")
    measure, _, detail = name.partition(", ")
    verb = "are" if is_plural(measure) else "is"
    if UNNAMED.fullmatch(name):
        measure, verb = "the value" if keys else "the series", "is"
    elif not PROSE.fullmatch(name):
        measure, verb = f"“{name}”", "is"
    elif detail:
        measure += f" ({detail})"
    words = _with_keys(measure, keys)
    return f"{words[0].upper()}{words[1:]} {verb}"


def _with_keys(measure: str, keys: tuple[tuple[str, str], ...]) -> str:
    """Say whose series it is, as in "Canada's imports" or "Units for Organic in West"."""
    match keys:
        case [("Country", country)] if country.isalpha() and not NEEDS_THE.search(country):
            if re.match(r"(?!Gini)[A-Z][a-z]", measure):  # abbreviations and names keep capitals
                measure = measure[0].lower() + measure[1:]
            return f"{country}'s {measure.removeprefix('the ')}"
    products = [label for heading, label in keys if not PLACE.search(heading)]
    places = [label for heading, label in keys if PLACE.search(heading)]
    if products:
        measure += f" for {', '.join(products)}"
    for place in places:
        measure += f" in the {place}" if NEEDS_THE.search(place) else f" in {place}"
    return measure
