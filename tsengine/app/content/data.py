"""Step 1: the series as it is."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from tsengine.app.analysis import totalling
from tsengine.app.analysis.sources import Conversion
from tsengine.app.analysis.study import Study
from tsengine.app.charts.explore import series_chart
from tsengine.app.content import computed
from tsengine.app.content.items import Page, Panel, one_chart
from tsengine.app.content.key_figures import unit_of
from tsengine.blocks import Caveat, Remedy, Table
from tsengine.data.bank import BankData
from tsengine.data.description import AGGREGATION_WORDS
from tsengine.data.files import FileData
from tsengine.data.series import dates_of
from tsengine.data.timeaxis import frequency_name, label, label_at
from tsengine.models.calendar.grid import follows_calendar
from tsengine.models.shrunk_season import suits_shrunk_season
from tsengine.wording import counted, listing, number

MOST_DECIMALS = 10


def page(study: Study) -> Page:
    y = study.y
    extent = f"{y.count():,} values ({frequency_name(y.index)})"
    if y.hasnans:
        extent += f" and {counted(y.isna().sum(), 'gap')}"
    start, end = _value_at(study, 0), _value_at(study, -1)
    finding = f"The series goes from {start} to {end}, with {extent}."
    values = [Table("Data", y.to_frame(), decimals=_own_decimals(y))]
    chart = one_chart(series_chart, y, study.unit, study.short_name, study.companions)
    panels = {"series": Panel("Series", chart)}
    return Page(finding, panels, _notes(study), values, computed.problems(study)).ranked()


def _value_at(study: Study, position: int) -> str:
    y = study.y
    value = unit_of(study).on(number(y.iloc[position]))
    if isinstance(y.index, pd.RangeIndex):
        return value
    preposition = "in" if isinstance(y.index, pd.PeriodIndex) else "on"
    return f"{value} {preposition} {label_at(y.index, position)}"


def _own_decimals(y: pd.Series) -> int | None:
    """Count the decimals that the values were written with, or return None if unrounded."""
    values = y.dropna().to_numpy()
    for decimals in range(MOST_DECIMALS + 1):
        if np.allclose(values.round(decimals), values, rtol=1e-14, atol=0):
            return decimals
    return None


def _notes(study: Study) -> Iterator[str]:
    data = study.dataset
    selection = study.analysis.selection
    # One note, and the first, so that nothing done to the data is folded away.
    formula = study.formula_of(study.key)
    reading = [computed.definition(study, formula)] if formula else []
    if isinstance(data, FileData):
        reading.append(f"The file was read as: {data.reading.describe(data[study.anchor])}.")
    caveats = [note for note in data.notes if isinstance(note, Caveat)]
    yield " ".join([*reading, *(note for note in data.notes if note not in caveats)])
    yield from caveats
    if study.name != study.source_name:
        yield f"In the source, this series is called “{study.source_name}”."
    if selection.coarser:
        yield from _on_conversion(study)
    if study.bounds != (selection.first, selection.last):
        yield "A period that lies only partly within the chosen dates is left out."
    if selection.blanked:
        yield f"You chose to treat these values as missing: {listing(selection.blanked, 20)}."
    if study.y.hasnans:
        yield f"There is no value for {dates_of(study.y, study.y.isna().to_numpy())}."
    yield from _short_history(study)


def conversion_question(study: Study, conversion: Conversion) -> Iterator[Caveat]:
    """Ask how to convert any series, or part of one, whose description leaves that open."""
    for part in conversion.parts:
        yield from conversion_question(study, part)
    if conversion.is_undecided and not conversion.parts:
        question = totalling.question(study.name_of(conversion.key))
        answer = partial(study.aggregating, conversion.key)
        if conversion.key == study.key:
            answer = partial(totalling.conversion_choices, study)
        remedies = Remedy("Add them up", answer("sum")), Remedy("Average them", answer("mean"))
        yield Caveat(f"{question} They are averaged until you choose.", *remedies)


def _on_conversion(study: Study) -> Iterator[str]:
    conversion = study.conversion
    yield from conversion_question(study, conversion)
    yield (
        f"Each value is {_conversion_in_words(study, conversion)}. A first or last period that is "
        "incomplete is left out."
    )
    is_weekly = frequency_name(study.dated.index) == "weekly"
    if is_weekly and conversion.how == "sum" and not conversion.formula:
        words = "Some periods have more weeks than others, which distorts sums but not averages."
        yield Caveat(words, Remedy("Use the average", totalling.conversion_choices(study, "mean")))


def _conversion_in_words(study: Study, conversion: Conversion) -> str:
    if not conversion.formula:
        frequency = conversion.frequency or frequency_name(conversion.given.index)
        noun = AGGREGATION_WORDS[conversion.how] if conversion.frequency else "value"
        return f"the {frequency} {noun}"
    parts = [
        f"{_conversion_in_words(study, part)} of “{study.name_of(part.key)}”"
        for part in conversion.parts
    ]
    return f"the {conversion.formula.operation} of {listing(parts)}"


def _short_history(study: Study) -> Iterator[str]:
    """Warn if the history is too short for a seasonal pattern, or for all but a shrunk one."""
    period = study.specification.period
    if suits_shrunk_season(study.y, period):
        yield Caveat(
            "Estimating a yearly seasonal pattern normally needs more than two years of data. "
            "Only the automatic forecast looks for one here, and shrinks it to be cautious."
        )
    elif study.seasons.notes and not follows_calendar(study.y, period):
        yield from study.seasons.notes


def typing_error_warning(values: pd.Series) -> str:
    """Return the warning about possible typing errors, or "" if there are none."""
    if values.empty:
        return ""
    each = listing(f"{number(value)} at {label(when)}" for when, value in values.items())
    return f"A value that is far from its neighbours may be a typing error. Check {each}."


def on_others(study: Study, keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        data, own_key = study.catalogue[key]
        name = study.name_of(key)
        if isinstance(data, BankData) and name != data[own_key].name:
            yield f"“{name}” stands for {data[own_key].name}."
        conversion = study.conversion_of(key)
        if conversion.frequency:
            yield f"“{name}” is used as {_conversion_in_words(study, conversion)}."
        yield from conversion_question(study, conversion)
