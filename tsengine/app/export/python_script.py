"""An analysis as a Python script on the public API."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from pathlib import PureWindowsPath

import pandas as pd

from tsengine.app.analysis import pairing, sources, target, totalling
from tsengine.app.analysis.batch_plan import ForecastInputs, row_study
from tsengine.app.analysis.choices import (
    Computed,
    Derivation,
    Parts,
    SeriesChoices,
    Source,
    defaults,
)
from tsengine.app.analysis.groups import Grouping
from tsengine.app.analysis.sources import Conversion
from tsengine.app.analysis.study import Study
from tsengine.app.content import regression, relationships
from tsengine.app.export.settings import credit, script
from tsengine.data.description import Description
from tsengine.data.series import seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.lead import least_squares_of
from tsengine.scripting.python import call, enclosed, literal, mapping, period_argument, series
from tsengine.scripting.text import Lines, comment, in_rows

# No user's text may be on the first two lines, where a comment can set the file's encoding.
OPENING = '"""An analysis from the tsengine dashboard."""\n\n{}import tsengine as ts\n\n'


def python_script(study: Study) -> str:
    steps = [_prepare_series, _decomposition, _tests, _correlogram, _model]
    if study.analysis.view.adjustments:
        steps.append(_adjustments)
    if study.analysis.view.target_series in study.catalogue:
        steps.append(_target)
    if totalling.frequencies(study):
        steps.append(_totals)
    if relationships.is_in_use(study):
        steps += [_related, _pair]
        if relationships.uses_var(study):
            steps += [_var, _johansen]
    return _with_imports(script(study, steps))


def many_script(study: Study, keys: Sequence[str]) -> str:
    """Write a script that forecasts each series with choices of its own, and then all the rest."""
    lines = []
    rows = {}
    for key in keys:
        row = row_study(study, key)
        unconverted = row.analysis.amend(**defaults("starts", "spacing", "coarser", "blanked"))
        if ForecastInputs.of(unconverted.own_choices(key)) == ForecastInputs.of(SeriesChoices()):
            rows[key] = row
        else:
            row = replace(row, analysis=row.analysis.choose(horizon=study.horizon))
            lines.append(script(row, [_prepare_series, _tests, _model]))
    if rows:
        lines += [
            comment(f"Source: {credit(study)}"),
            *_read_data(study, list(rows)),
            mapping("series", {key: _series(row, row.conversion) for key, row in rows.items()}),
            mapping("descriptions", {key: _description(rows[key].description) for key in rows}),
            f"table = ts.forecast_many(series, {study.horizon}, descriptions=descriptions)",
            "print(table.to_string())\n",
        ]
    return _with_imports("\n".join(lines))


def hierarchy_script(study: Study, grouping: Grouping) -> str:
    """Write a script that makes the automatic forecasts of these groups, and reconciles them."""
    hierarchy = grouping.hierarchy
    parts = [f"{literal(part)}: data[{literal(grouping.given[part])}]" for part in hierarchy.parts]
    description = call("Description", **grouping.description.model_dump(exclude_defaults=True))
    method = study.analysis.comparing.reconciliation
    arguments = "parts", str(study.horizon), f"description={description}"
    lines = [
        comment(f"Source: {credit(study)}"),
        *_read_source(study, study.analysis.source, "data", grouping.parts),
        enclosed("parts = pd.DataFrame({", parts, "})"),
        f"parts.columns.names = {literal(list(hierarchy.keys))}",
        f"table = {call('forecast_hierarchy', *arguments, method=method)}",
        "print(table.to_string())\n",
    ]
    return _with_imports("\n".join(lines))


def _with_imports(body: str) -> str:
    pandas = "import pandas as pd\n" if "pd.Series(" in body or "pd.DataFrame(" in body else ""
    return OPENING.format(pandas) + body


def _decomposition(study: Study) -> Lines:
    yield f"parts = {_decompose_call(study, study.y, study.analysis.parts)}"
    yield "print(parts.finding)"


def _tests(study: Study) -> Lines:
    yield f"transform = {literal(study.transform)}  # {study.transform.name}"
    yield "z = transform.apply(y)"
    try:
        _ = study.differenced
    except AnalysisError as error:  # the model may still need `z`
        yield comment(error)
        return
    view = study.analysis.view
    d, seasonal_d, period = study.differences
    seasonal = {"seasonal_d": seasonal_d, "period": period} if seasonal_d else {}
    yield f"changes = {call('differenced', 'z', d=d, **seasonal)}"
    terms = None if view.adf_terms == "constant" else view.adf_terms
    yield f"tests = {call('stationarity', 'changes', deterministic=terms, lags=view.adf_lags)}"
    yield "print(tests.verdict)"


def _correlogram(study: Study) -> Lines:
    gram = study.correlogram
    name = "z" if study.analysis.view.undifferenced else "changes"
    yield f"gram = {call('correlogram', name, period=gram.period, lags=gram.lags)}"
    yield 'print(gram.table.loc[1 : gram.lags, ["ACF", "PACF"]].round(3))'


def _model(study: Study) -> Lines:
    yield comment(f"The dashboard's model is {study.model_name}. {study.forecast.finding}")
    if study.others:
        yield _other_series(study, "others", study.others)
    if study.modelled.terms:
        yield enclosed("terms = [", [literal(term) for term in study.modelled.terms], "]")
    yield from _assumed(study)
    yield f"fit = {study.modelled.family.python_code(study.fit, study.modelled.request)}"
    yield from _regression(study)
    yield 'print(fit.name, fit.coefficients, sep="\\n")\n'
    ahead = str(study.horizon + study.modelled.assumptions.skipped)
    if study.scenario:
        yield mapping("scenario", {key: literal(x) for key, x in study.scenario.items()})
        ahead += ", scenario"
    textbook = f"fit.forecast({ahead})"
    calibrated = f"ts.calibrated(fit, {ahead})"
    if study.specification.calibrate:
        yield f"forecast = {calibrated}  # for textbook intervals: {textbook}"
    else:
        yield f"forecast = {textbook}  # for calibrated intervals: {calibrated}"
    yield "forecast = ts.as_assumed(forecast, assumed, transform)"
    yield f"table = forecast.table({literal(study.levels)})"
    yield "print(table.to_string())"


def _regression(study: Study) -> Lines:
    """Write the cumulative effects, joint test and break tests that the user has asked for."""
    if regression.distributed_lag_effects(study):
        yield "for effect in fit.cumulative_effects(transform):"
        yield "    print(effect.finding)"
    tested = regression.tested_terms(study)
    if tested:
        yield enclosed("tested = [", [literal(term) for term in tested], "]")
        yield "print(fit.joint_test(tested).finding)"
    fit = least_squares_of(study.fit)
    date = study.analysis.view.break_date
    if fit is None or not (date or study.analysis.place.tab == "breaks"):
        return
    try:
        if date:
            fit.chow(date)
            yield f"print(fit.chow({literal(date)}).finding)"
        fit.sup_f()
        yield "print(fit.sup_f().finding)"
    except AnalysisError as error:  # the forecast can still be made
        yield comment(error)


def _assumed(study: Study) -> Lines:
    """Write the call to `ts.assume`, and set `z` to the series that the model is fitted to."""
    overrides = study.specification.overrides
    code = ["y"]
    if overrides.lower is not None or overrides.upper is not None:
        lower = 'float("-inf")' if overrides.lower == -inf else literal(overrides.lower)
        code.append(f"bounds=({lower}, {literal(overrides.upper)})")
    options: dict[str, object] = {"ignore": list(overrides.ignore) or None, "kind": overrides.kind}
    code.append(f"description={_description(study.description)}")
    if not overrides.discount:
        options["discount"] = False
    if not study.specification.adapts:
        options["adapt"] = False
    elif study.specification.terms:
        code.append("terms=terms")
        if study.others:
            code.append("others=others")
    period = period_argument(study.specification.period)
    yield f"assumed = {call('assume', *code, period=period, **options)}"
    yield "print(assumed.finding)"
    transform = study.modelled.transform
    if transform != study.transform:
        yield f"transform = {literal(transform)}  # {transform.name}"
    yield "z = transform.apply(assumed.history)"


def _description(description: Description) -> str:
    fields = description.model_dump(exclude={"measure", "keys"}, exclude_defaults=True)
    return call("Description", **fields)


def _totals(study: Study) -> Lines:
    frequency = totalling.frequency(study)
    if study.aggregation is None or study.whole_periods[frequency].empty:
        return
    options = {"level": study.level, "how": totalling.aggregation(study)}
    code = ["y", literal(frequency)]
    if target.budget(study) is not None:
        code.append("target=budget")
    elif typed := totalling.typed_targets(study):
        code.append(f"target={literal(typed)}")
    yield f"totals = {call('totals', 'forecast', *code, **options)}"
    yield "print(totals.to_string())"
    if study.adjusted:
        yield f"adjusted_totals = {call('totals', 'adjusted', *code, **options)}"
        yield "print(adjusted_totals.to_string())"


def _adjustments(study: Study) -> Lines:
    if not study.adjusted:
        return
    yield enclosed("adjustments = [", [*map(literal, study.analysis.view.adjustments)], "]")
    yield f"adjusted = {call('adjusted', 'forecast', 'y', 'adjustments', how=study.aggregation)}"
    yield f"print(adjusted.table({literal(study.levels)}).to_string())"


def _target(study: Study) -> Lines:
    """Write the comparison with a second series: a budget, or a series to be overtaken."""
    key = study.analysis.view.target_series or ""
    forecast = "adjusted" if study.adjusted else "forecast"
    yield _other_series(study, "targets", [key])
    if target.budget(study) is not None:
        yield f"budget = ts.checked(targets[{literal(key)}])"
        yield f"chances = {forecast}.probability(budget)"
        yield "print(chances.to_string())"
        return
    yield comment(f"In the dashboard: {target.passing(study, key).finding}")
    code = [forecast, "y", f"targets[{literal(key)}]"]
    if key not in study.others:
        code.append("fit.residuals")
    descriptions = [_description(study.description), _description(study.description_of(key))]
    code.append(enclosed("descriptions=(", descriptions, ")"))
    period = period_argument(study.specification.period)
    yield f"passing = {call('overtaking', *code, period=period)}"
    yield 'print(passing.finding, passing.chances, sep="\\n")'


def _related(study: Study) -> Lines:
    yield "from tsengine import relate\n"
    yield _other_series(study, "related", pairing.other_keys(study))
    code = {}
    for name, member in pairing.members(study).items():
        code[name] = "y" if member.key is None else f"related[{literal(member.key)}]"
    yield mapping("together", code)


def _pair(study: Study) -> Lines:
    pair = pairing.pair(study)
    lags = pairing.granger(study).lags
    logs = study.analysis.relating.pair_logs
    yield "first, second, *_ = (x.rename(name) for name, x in together.items())"
    yield f"pair = relate.pair(first, second, order={pair.order}, lag={pair.lag}, logs={logs})"
    yield "print(relate.relation(pair).finding)"
    yield "print(relate.cross_correlation(pair).finding)"
    yield f"print(relate.granger(pair, lags={lags}).finding)"


def _var(study: Study) -> Lines:
    fit = pairing.var(study)
    d, seasonal_d, _ = fit.differences
    options = {"lags": fit.lags, "d": d, "seasonal_d": seasonal_d, "logs": fit.system.logs}
    yield f"var = {call('var', 'together', **options)}"
    yield f"forecasts = var.forecast({study.horizon})"
    yield f"responses = var.responses({pairing.response_steps(study)})"
    yield 'print(var, forecasts, sep="\\n")'
    yield 'print(responses.finding, responses.ordering, responses.last_shares, sep="\\n")'


def _johansen(study: Study) -> Lines:
    lags = pairing.johansen(study).lags
    logs = study.analysis.relating.pair_logs
    yield f"johansen = relate.johansen(together, lags={lags}, logs={logs})"
    yield 'print(johansen.finding, johansen.table, sep="\\n")'


def _read_data(study: Study, names: Sequence[str]) -> Lines:
    """Write the code that reads the sources of these series, and adds the computed series."""
    selection = study.analysis.selection
    yield from _read_source(study, study.analysis.source, "data", names)
    for i, source in enumerate(selection.extras, 2):
        if study.given_keys(source, names):
            yield from _read_source(study, source, f"data{i}", names)
    if selection.computed:
        yield "data = dict(data)"
    for formula in selection.computed:
        operands = [_reference(study, operand) for operand in formula.operands]
        yield f"data[{literal(formula.name)}] = {_formula(formula, operands)}"


def _read_source(study: Study, source: Source, variable: str, names: Sequence[str]) -> Lines:
    """Write the code that reads a source, or the named series' values if it has no file."""
    upload = study.uploads.get(source.digest)
    if source.kind == "example":
        yield f"{variable} = {call('example', literal(source.example))}"
    elif source.kind == "simulated":
        simulation = source.recipe.model_dump(exclude_defaults=True)
        yield f"{variable} = {call('simulate', **simulation, mystery=source.mystery or None)}"
    elif upload and upload.name != sources.PASTED:
        file = PureWindowsPath(upload.name).name  # a name, and never a path
        options = source.model_dump(include={*sources.FILE_OPTIONS})
        yield "# Put this file in the folder that you run the script from."
        yield f"{variable} = {call('read', literal(file), **options)}"
    elif source.kind == "file":  # the data were pasted, or came in a link or a saved analysis
        data = study.datasets[source]
        yield mapping(variable, {key: series(data[key]) for key in study.given_keys(source, names)})
    else:
        countries = list(source.countries) or "all"
        given = [list(source.indicators), countries, *sources.bank_bounds(source)]
        if source.kind == "bank":
            yield "# The World Bank revises its data, so a later run may give different results."
        fetch = "worldbank" if source.kind == "bank" else "worldbank_extract"
        frequency = "yearly" if source.kind == "bank" and source.only_years else None
        yield f"{variable} = {call(fetch, *map(literal, given), frequency=frequency)}"


def _reference(study: Study, name: str) -> str:
    """Write the expression for any available series, as its source or formula gives it."""
    data, key = study.places[name]
    for i, source in enumerate(study.analysis.selection.extras, 2):
        if data is study.datasets[source] and data is not study.dataset:
            return f"data{i}[{literal(key)}]"
    return f"data[{literal(key)}]"


def _formula(formula: Computed, operands: list[str]) -> str:
    if formula.operation == "sum":
        operands = [enclosed("[", in_rows(operands), "]")]
    options = formula.model_dump(include={"zero_outside", "scale", "base"}, exclude_defaults=True)
    code = call(f"{formula.operation}_of", *operands, **options)
    return f"{code}.rename({literal(formula.name)})"


def _prepare_series(study: Study) -> Lines:
    """Write the code that reads the data and sets `y` to the analysed series."""
    selection = study.analysis.selection
    names = [study.key, *study.specification.other_keys, study.analysis.view.target_series or ""]
    if relationships.is_in_use(study):
        names += pairing.other_keys(study)
    yield from _read_data(study, names)
    yield f"y = {call('checked', _series(study, study.conversion))}"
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


def _series(study: Study, conversion: Conversion) -> str:
    """Write the expression for one series, at the analysis's frequency."""
    if conversion.formula:
        return _formula(conversion.formula, [_series(study, part) for part in conversion.parts])
    selection = study.analysis.selection
    code = _reference(study, conversion.key)
    data, key = study.places[conversion.key]
    if selection.spacing and isinstance(data.cached_series(key).index, pd.RangeIndex):
        start = selection.starts or sources.USUAL_START
        code = call("with_dates", code, start=start, frequency=selection.spacing)
    if conversion.blanked:
        code += f".mask(lambda y: y.index.map(str).isin({literal([*conversion.blanked])}))"
    if conversion.frequency:
        code = call("coarsen", code, frequency=conversion.frequency, how=conversion.how)
    return code


def _derived(study: Study, y: pd.Series, step: Derivation) -> str:
    if step.kind == "returns":
        return call("returns", "y", lag=step.lag)
    if step.kind == "difference":
        return f"y.diff({step.lag})"
    parts = Parts(method="linear") if step.kind == "detrended" else step.parts
    part = "adjusted" if step.kind == "adjusted" else "remainder"
    return f"{_decompose_call(study, y, parts)}.{part}"


def _decompose_call(study: Study, y: pd.Series, parts: Parts) -> str:
    seasons = seasons_of(y, study.analysis.selection.periods)
    options = sources.applicable(y, seasons, parts).model_dump(exclude_defaults=True)
    return call("decompose", "y", period=period_argument(study.specification.period), **options)


def _other_series(study: Study, variable: str, keys: Iterable[str]) -> str:
    """Write the code that puts these series in a dictionary named `variable`."""
    return mapping(variable, {key: _series(study, study.conversion_of(key)) for key in keys})
