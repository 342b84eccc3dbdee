"""The lines of a Python script that read the data and prepare the series."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import pandas as pd

from tsengine.app.analysis import pairing, sources
from tsengine.app.analysis.choices import Computed, Derivation, Parts, Source
from tsengine.app.analysis.study import Study
from tsengine.app.content import relationships
from tsengine.data.series import seasons_of
from tsengine.data.timeaxis import coarser_frequencies
from tsengine.scripting.python import call, enclosed, literal, mapping, period_argument, series
from tsengine.scripting.text import Lines, in_rows


def read_source(study: Study, source: Source, name: str, keys: Sequence[str] = ()) -> Lines:
    if source.kind == "example":
        yield f"{name} = {call('example', literal(source.example))}"
    elif source.kind == "simulated":
        recipe = source.recipe.model_dump(exclude_defaults=True)
        yield f"{name} = {call('simulate', **recipe, mystery=source.mystery or None)}"
    elif source.kind == "file":
        yield from _file(study, source, name, keys)
    else:
        countries = list(source.countries) or "all"
        given = [list(source.indicators), countries, *sources.bank_bounds(source)]
        if source.kind == "bank":
            yield "# The Bank revises its data, so later runs may differ."
        fetch = "worldbank" if source.kind == "bank" else "worldbank_extract"
        frequency = "yearly" if source.kind == "bank" and source.only_years else None
        yield f"{name} = {call(fetch, *map(literal, given), frequency=frequency)}"


def _file(study: Study, source: Source, name: str, keys: Sequence[str]) -> Lines:
    """Data that were pasted, or came in a link or a saved analysis, have no file to be read.

    Their `keys` are then written out, by default those that the analysis uses.
    """
    data = study.datasets[source]
    upload = study.uploads.get(source.digest)
    if upload and upload.name != sources.PASTED:
        file = PureWindowsPath(upload.name).name  # a name, and never a path
        options = source.model_dump(include={*sources.FILE_OPTIONS})
        yield "# Put this file in the folder that you run the script from."
        yield f"{name} = {call('read', literal(file), **options)}"
        return
    keys = study.given_keys(source, keys or _keys_in_use(study))
    yield mapping(name, {key: series(data[key]) for key in keys})


def _keys_in_use(study: Study) -> list[str]:
    names = [study.key, *study.recipe.other_keys]
    if study.analysis.view.target_series:
        names.append(study.analysis.view.target_series)
    if relationships.is_in_use(study):
        names += pairing.other_keys(study)
    return names


def compute_series(study: Study) -> Lines:
    """They join `data`, after any other source that they draw on is read."""
    formulas = study.analysis.selection.computed
    if not formulas:
        return
    code = {name: f"data[{literal(name)}]" for each in formulas for name in each.operands}
    for i, source in enumerate(study.analysis.selection.extras, 2):
        if study.given_keys(source, []):
            yield from read_source(study, source, f"data{i}")
        for name in code:
            data, key = study.places[name]
            if data is study.datasets[source]:
                code[name] = f"data{i}[{literal(key)}]"
    yield "data = dict(data)"
    for formula in formulas:
        name = literal(formula.name)
        operands = [code[operand] for operand in formula.operands]
        yield f"data[{name}] = {_formula(formula, operands)}.rename({name})"


def _formula(formula: Computed, operands: list[str]) -> str:
    if formula.operation == "sum":
        operands = [enclosed("[", in_rows(operands), "]")]
    options = formula.model_dump(include={"zero_outside", "scale", "base"}, exclude_defaults=True)
    return call(f"{formula.operation}_of", *operands, **options)


def prepare_series(study: Study) -> Lines:
    """They leave the analysed series in `y`."""
    selection = study.analysis.selection
    yield from read_source(study, study.analysis.source, "data")
    yield from compute_series(study)
    yield f"y = {call('checked', _series(study, 'data', study.key, study.dataset[study.key]))}"
    if selection.first or selection.last:
        ends = sources.slice_labels(study.whole.index, *study.bounds)
        first, last = ("" if end is None else literal(end) for end in ends)
        yield f"y = ts.checked(y.loc[{first}:{last}])"
    if study.name != study.source_name:
        yield f"y = y.rename({literal(study.name)})"
    y = sources.within(study.whole, *study.bounds)
    for step in selection.derived:
        yield f"y = ts.checked({_derived(study, y, step)})"
        y = sources.derive(y, seasons_of(y, selection.periods), step)


def _series(study: Study, data: str, key: str, x: pd.Series) -> str:
    """One series of a data set, at the analysis's frequency."""
    selection = study.analysis.selection
    code = f"{data}[{literal(key)}]"
    dated = sources.dated(x, selection)
    if dated is not x:
        start = selection.starts or sources.USUAL_START
        code = call("with_dates", code, start=start, frequency=selection.spacing)
    if selection.blanked and (data, key) == ("data", study.key):
        code += f".mask(lambda y: y.index.map(str).isin({literal([*selection.blanked])}))"
    if selection.coarser in coarser_frequencies(dated.index):
        code = call("coarsen", code, frequency=selection.coarser, how=selection.combine)
    return code


def _derived(study: Study, y: pd.Series, step: Derivation) -> str:
    if step.kind == "returns":
        return call("returns", "y", lag=step.lag)
    if step.kind == "difference":
        return f"y.diff({step.lag})"
    parts = Parts(method="linear") if step.kind == "detrended" else step.parts
    part = "adjusted" if step.kind == "adjusted" else "remainder"
    return f"{decompose_call(study, y, parts)}.{part}"


def decompose_call(study: Study, y: pd.Series, parts: Parts) -> str:
    seasons = seasons_of(y, study.analysis.selection.periods)
    options = sources.applicable(y, seasons, parts).model_dump(exclude_defaults=True)
    return call("decompose", "y", period=period_argument(study.recipe.period), **options)


def other_series(study: Study, variable: str, wanted: list[str]) -> Lines:
    """They leave the wanted series in a dictionary of this name."""
    code = {}
    every = {**study.datasets, study.analysis.source: study.dataset}
    for i, (source, data) in enumerate(every.items(), 1):
        name = "data" if data is study.dataset else f"data{i}"
        keys = [key for key in wanted if study.catalogue[key][0] is data]
        if keys and data is not study.dataset:
            yield from read_source(study, source, name)
        for key in keys:
            own_key = study.catalogue[key][1]
            code[key] = _series(study, name, own_key, data[own_key])
    if code:
        yield mapping(variable, code)
