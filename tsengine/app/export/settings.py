"""The source of an analysis and its choices in words, and the outline of its scripts."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import GROUPS, OVERRIDES, Analysis, Model
from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.app.content.computed import definitions
from tsengine.data.timeaxis import describe, frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import METHODS
from tsengine.models.family import Setting
from tsengine.record import Record
from tsengine.scripting.text import Lines, comment
from tsengine.wording import listing

# Shown only where the user has set them.
OPTIONAL_SETTINGS = {
    "degree": "Degree of a polynomial trend",
    "span": "LOESS span",
    "smoothing": "Hodrick–Prescott λ",
    "window": "Window of the moving average",
    "season_window": "STL's seasonal window",
    "trend_window": "STL's trend window",
    "robust": "Robust STL",
    "adf_terms": "Deterministic terms in the ADF test",
    "adf_lags": "Lags in the ADF test",
    "lags": "Lags in the correlogram",
    "floor": "Cannot go below zero",
    "target_series": "Comparison series",
    "break_date": "Date of the Chow test",
    "totals_by": "Period of the totals",
    "totals_as": "Aggregation for the totals",
    "held_back": "Length of the holdout",
    "partner": "Second series",
    "pair_order": "Differences of the related series",
    "pair_lag": "Lag of the related series' differences",
    "pair_logs": "Logs of the related series",
    "swapped": "The two series are swapped",
    "granger_lags": "Lags in the Granger tests",
    "var_lags": "Lags in the VAR",
}
# In a student's report, any choice without a title goes by its own name.
TITLES = {name: field.title for name, field in Model.model_fields.items() if field.title}
TITLES |= OPTIONAL_SETTINGS | {
    "d": "Differences (d)",
    "seasonal_d": "Seasonal differences (D)",
    "power": "Box–Cox λ",
    "family": "Model",
    "orders": "ARIMA orders (p, q, P, Q)",
    "first": "First date",
    "last": "Last date",
    "coarser": "Frequency",
    "periods": "Seasonal periods",
    "method": "Decomposition",
    "own_lags": "Lags of the series",
    "level": "Extra interval (%)",
    "paths": "Sample paths",
    "textbook": "Textbook intervals",
    "nature": "Kind of series",
    "lower": "Lower bound",
    "upper": "Upper bound",
    "pinned": "Pinned models",
    "ar": "AR coefficients",
    "ma": "MA coefficients",
    "sar": "Seasonal AR coefficients",
    "sma": "Seasonal MA coefficients",
    "sums": "Simulated d",
    "seasonal_sums": "Simulated D",
    "swing": "Seasonal amplitude",
    "angle": "Frequency θ",
    "apart": "Lag",
    "phi": "True φ",
}
UNLISTED = {"source", "place", "other_series", "series", "extras", "scenario", "earlier"}
UNLISTED |= {"implied", "start", "has_chosen_lags"}  # set on the user's behalf


def credit(study: Study) -> str:
    """Name the sources of the data. A user's own file is credited by its name."""
    credits = (data.credit or data.title for data in study.datasets.values())
    return "; ".join(dict.fromkeys(text.removesuffix(".") for text in credits)) + "."


def name_and_unit(study: Study) -> str:
    name = str(study.y.name)
    if study.stated_unit in name:
        return name
    return f"{name} ({study.stated_unit})"


def settings(study: Study) -> pd.DataFrame:
    """Tabulate the value of each choice, and whether it was set by the user or automatically."""
    rows = {}
    for step in (_data, _model, _forecast, _optional_settings):
        with suppress(AnalysisError):  # the step's own part of the report says why
            for title, value, names in step(study):
                is_own = any(_is_set(study, name) for name in names)
                if value:
                    rows[title] = value, "by hand" if is_own else "automatically"
    return pd.DataFrame.from_dict(rows, "index", columns=["Value", "Chosen"]).rename_axis("Choice")


def _is_set(study: Study, name: str) -> bool:
    return study.analysis.choice(name) != Analysis().choice(name)


def _data(study: Study) -> Iterator[Setting]:
    y = study.y
    yield Setting("Series", str(y.name), ("series", "derived", "series_name"))
    yield Setting("Formula", " ".join(definitions(study)), ("computed",))
    yield Setting("Unit", study.stated_unit, ("series_unit",))
    yield Setting("Dates", " to ".join(map(label, y.index[[0, -1]])), ("first", "last", "starts"))
    yield Setting("Treated as missing", listing(study.analysis.selection.blanked, 20), ("blanked",))
    yield Setting("Frequency", frequency_name(y.index), ("spacing", "coarser"))
    if study.conversion.frequency:
        yield Setting("Aggregation method", study.conversion.how, ("combine",))
    periods = listing(f"{period:g}" for period in study.seasons.periods)
    yield Setting("Seasonal periods", periods or "none", ("periods",))
    # The method is found without decomposing, which is slow on a huge series.
    method = sources.applicable(study.y, study.seasons, study.analysis.parts).method
    if method:
        yield Setting("Decomposition", METHODS[method], ("method",))


def _model(study: Study) -> Iterator[Setting]:
    family = study.modelled.family
    yield Setting("Assumptions", study.modelled.assumptions.finding, OVERRIDES)
    yield Setting("Transform", study.modelled.transform.name, ("transform",))
    yield Setting("Model", family.title, ("family",))
    yield Setting("Terms", "; ".join(term.label for term in study.specification.terms), ("terms",))
    yield from family.settings(study.fit, study.modelled.request)


def _forecast(study: Study) -> Iterator[Setting]:
    yield Setting("Horizon", steps_in_words(study.y.index, study.horizon), ("horizon", "until"))
    kind = "calibrated" if study.specification.calibrate else "textbook"
    yield Setting("Prediction intervals", kind, ("textbook",))
    yield Setting("Interval levels", listing(f"{level:g}%" for level in study.levels), ("level",))


def _optional_settings(study: Study) -> Iterator[Setting]:
    fields = type(study.specification.family).model_fields
    model_options = {name: field.title for name, field in fields.items() if field.title}
    for name, title in (OPTIONAL_SETTINGS | model_options).items():
        if _is_set(study, name):
            value = study.analysis.choice(name)
            if name == "partner":
                value = study.name_of(value)
            yield Setting(title, _in_words(value), (name,))


def choices_made(study: Study, given: Analysis) -> pd.DataFrame:
    """Tabulate the choices in a lesson's step, and say whether each was `given` or changed."""
    rows = {}
    for name in given.choices_made() | study.analysis.choices_made():
        if UNLISTED.isdisjoint([name, GROUPS[name]]):
            value = study.analysis.choice(name)
            who = "the lesson" if value == given.choice(name) else "the student"
            rows[TITLES.get(name, name.replace("_", " ").capitalize())] = _in_words(value), who
    return pd.DataFrame.from_dict(rows, "index", columns=["Value", "Set by"]).rename_axis("Choice")


def _in_words(value: object) -> str:
    if value is None:
        return "automatic"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(_in_words, value)) or "none"
    if isinstance(value, Record):
        names = value.model_dump(exclude_defaults=True).keys() - UNLISTED
        return "; ".join(f"{name} {_in_words(getattr(value, name))}" for name in sorted(names))
    return str(getattr(value, "label", value))


def script(study: Study, steps: Iterable[Callable[[Study], Lines]]) -> str:
    """Write a paragraph of code for each step, or a comment that says why it does not apply."""
    about = comment(f"{name_and_unit(study)}: {describe(study.y)}. Source: {credit(study)}")
    about = "\n".join([about, *map(comment, definitions(study))])
    paragraphs = []
    for step in steps:
        try:
            paragraphs.append("\n".join(step(study)))
        except AnalysisError as error:
            paragraphs.append(comment(f"This step was skipped. {error}"))
    return f"{about}\n" + "\n\n".join(paragraphs) + "\n"
