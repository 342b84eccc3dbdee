"""The Relationships page: regression, cross-correlation, Granger tests, VAR and cointegration."""

from collections.abc import Iterator

import pandas as pd

from tsengine import relate
from tsengine.app.analysis import pairing
from tsengine.app.analysis.choices import Relating
from tsengine.app.analysis.study import Study
from tsengine.app.charts import relate as charts
from tsengine.app.content import data
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.content.items import Items, Page, Panel, two_abreast
from tsengine.blocks import COEFFICIENT_HEADINGS, Table, Text, notes
from tsengine.cache import cached
from tsengine.relate.alignment import Pair
from tsengine.wording import lower_first

VAR_TABS = ("var", "shocks", "johansen")
LEVELS = (80, 95)
WORDS = EXPLANATIONS["relationships"]


def is_in_use(study: Study) -> bool:
    """Tell whether the user has worked on this page, so that exports should include it."""
    has_choices = study.analysis.relating != Relating()
    return bool(study.catalogue) and (has_choices or uses_var(study))


def page(study: Study) -> Page:
    """Build the page, on which each panel has a finding of its own."""
    pair = pairing.pair(study)
    panels = {
        "levels-and-differences": Panel("Levels and differences", _relation(pair)),
        "which-leads": Panel("Which leads?", _leads(pair), in_report=True),
        "granger-tests": Panel("Granger tests", _both_ways(study, own_past=True), in_report=True),
        "on-each-other-s-lags": Panel("Lagged regressions", _both_ways(study, own_past=False)),
        "var": Panel("VAR", _var(study), uses_var(study)),
        "shocks": Panel("Impulse responses", _impulse_responses(study), uses_var(study)),
        "johansen": Panel("Johansen", _johansen(study), uses_var(study)),
    }
    needed = (f"{d} for “{name}”" for name, d in zip(pair.names, pair.needed, strict=True))
    remarks = [f"The number of differences needed is {' and '.join(needed)}.", *pair.notes]
    remarks += data.on_others(study, pairing.other_keys(study))
    return Page("", panels, remarks, _values(study))


def _relation(pair: Pair) -> Items:
    relation = cached(relate.relation)(pair)
    yield Text("finding", relation.verdict)
    yield list(charts.relation_charts(relation, pair.names))
    yield Table("Levels and differences", relation.table)
    yield charts.levels_chart(pair.levels)
    if relation.tests:
        yield Table("Engle–Granger tests", pd.concat([test.table() for test in relation.tests]))


def _leads(pair: Pair) -> Items:
    result = cached(relate.cross_correlation)(pair)
    yield Text("finding", result.finding)
    yield charts.cross_correlation_chart(result, pair.names)
    yield from notes(*WORDS["leads"], f"The prewhitening models are {result.model}.")


def _both_ways(study: Study, own_past: bool) -> Items:
    result = pairing.granger(study)
    if not own_past:
        result = relate.lag_regressions(pairing.pair(study), result.lags)
    title = "Granger tests" if own_past else "Lagged regressions"
    yield Text("finding", result.finding)
    yield Table(title, result.table)
    yield list(charts.granger_charts(result))
    for i, way in enumerate(result.directions, 1):
        yield Text("plain", f"This is the regression for “{way.target}”:")
        yield Table(f"{title} {i}", way.model.table.rename(columns=COEFFICIENT_HEADINGS))


def _values(study: Study) -> Iterator[Table]:
    yield Table("Cross-correlations", cached(relate.cross_correlation)(pairing.pair(study)).table)
    if uses_var(study):
        yield Table("Impulse responses", pairing.responses(study).table.reset_index())


def uses_var(study: Study) -> bool:
    choices = study.analysis.relating
    return bool(choices.joining or choices.var_lags) or study.analysis.place.tab in VAR_TABS


def _var(study: Study) -> Items:
    fit = pairing.var(study)
    members = pairing.members(study)
    fans = fit.forecast(study.horizon)
    first = fit.system.names[0]
    yield Text("finding", f"{fit.finding} For “{first}”, {lower_first(fans[first].finding)}")
    history = fit.system.in_original_units
    figures = [charts.var_fan_chart(history[n], fans[n], members[n].unit, LEVELS) for n in fans]
    yield from two_abreast(figures)
    yield from notes(*fit.notes, WORDS["var_intervals"])
    tables = [fan.table(LEVELS).assign(Series=name) for name, fan in fans.items()]
    if len({fan.centre.name for fan in fans.values()}) > 1:  # a skewed one shows its median
        tables = [each.rename(columns={each.columns[0]: "Forecast"}) for each in tables]
    table = pd.concat(tables, join="inner")
    yield Table("VAR forecasts", table[["Series", *table.columns.drop("Series")]])
    yield Text("plain", "Each column below gives the coefficients of one series' equation.")
    yield Table("VAR coefficients", fit.coefficients)


def _impulse_responses(study: Study) -> Items:
    fit = pairing.var(study)
    result = pairing.responses(study)
    yield Text("finding", f"{result.finding} The series are in {fit.scale}.")
    yield from two_abreast([charts.response_chart(result, shock) for shock in result.names])
    about = f"The charts show the impulse responses of the {fit.name}, with 95% intervals."
    yield from notes(result.ordering, about, *fit.notes)
    yield Text("plain", result.shares_finding)
    yield Table("Variance decomposition", result.last_shares.add_prefix("% from "))


def _johansen(study: Study) -> Items:
    result = pairing.johansen(study)
    yield Text("finding", result.finding)
    yield Table("Johansen's trace test", result.table)
    yield from notes(
        f"The test uses the levels, with {result.lags} lags.", *WORDS["trace_test"], *result.notes
    )
    if result.correction:
        yield charts.equilibrium_error_chart(result.correction)
        yield Text("plain", WORDS["error_correction"])
        yield Table("Error correction", result.correction.table)
    yield charts.levels_chart(result.levels)
