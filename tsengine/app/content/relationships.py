"""The Relationships page: regression, cross-correlation and Granger tests of a pair."""

from collections.abc import Iterator

import pandas as pd

from tsengine import relate
from tsengine.app.analysis import pairing
from tsengine.app.analysis.choices import Relating
from tsengine.app.analysis.study import Study
from tsengine.app.charts import relate as charts
from tsengine.app.charts.relate import levels_chart
from tsengine.app.content import data, several
from tsengine.app.content.items import Items, Page, Panel
from tsengine.blocks import COEFFICIENT_HEADINGS, Table, Text, notes
from tsengine.cache import cached


def is_in_use(study: Study) -> bool:
    """Tell whether the user has worked on this page, so that exports should include it."""
    has_choices = study.analysis.relating != Relating()
    return bool(study.catalogue) and (has_choices or several.is_in_use(study))


def page(study: Study) -> Page:
    """Build the page, on which each panel has a finding of its own."""
    pair = pairing.pair(study)
    panels = {
        "levels-and-differences": Panel("Levels and differences", _relation(pair)),
        "which-leads": Panel("Which leads?", _leads(pair), in_report=True),
        "granger-tests": Panel("Granger tests", _both_ways(study, own_past=True), in_report=True),
        "on-each-other-s-lags": Panel("On each other's lags", _both_ways(study, own_past=False)),
        **several.panels(study),
    }
    needed = (f"{d} for {name}" for name, d in zip(pair.names, pair.needed, strict=True))
    remarks = [f"Ordinary differences needed: {'; '.join(needed)}.", *pair.notes]
    remarks += data.on_others(study, filter(study.conversion_of, pairing.other_keys(study)))
    return Page("", panels, remarks, _values(study))


def _relation(pair: relate.Pair) -> Items:
    relation = cached(relate.relation)(pair)
    yield Text("finding", relation.verdict)
    yield list(charts.relation_charts(relation, pair.names))
    yield Table("Levels and differences", relation.table)
    yield levels_chart(pair.levels)
    if relation.tests:
        yield Table("Engle–Granger tests", pd.concat([test.table() for test in relation.tests]))


def _leads(pair: relate.Pair) -> Items:
    result = cached(relate.cross_correlation)(pair)
    yield Text("finding", result.finding)
    yield charts.cross_correlation_chart(result, pair.names)
    yield from notes(
        "Noise leaves the grey band at one lag in twenty, so a lead must pass the dotted lines. "
        "It must also pass a stricter test, which a few large values cannot sway.",
        "A lead is not a cause, and up to one in twenty unrelated pairs shows one by chance.",
        f"Each series was filtered by its own model: {result.model}.",
    )


def _both_ways(study: Study, own_past: bool) -> Items:
    result = pairing.granger(study)
    if not own_past:
        result = relate.lag_regressions(pairing.pair(study), result.lags)
    title = "Granger tests" if own_past else "Tests of the other's lags"
    yield Text("finding", result.finding)
    yield Table(title, result.table)
    yield list(charts.granger_charts(result))
    for i, way in enumerate(result.directions, 1):
        yield Text("plain", f"The regression for {way.target}:")
        yield Table(f"{title} {i}", way.model.table.rename(columns=COEFFICIENT_HEADINGS))


def _values(study: Study) -> Iterator[Table]:
    yield Table("Cross-correlations", cached(relate.cross_correlation)(pairing.pair(study)).table)
    if several.is_in_use(study):
        yield Table("Impulse responses", pairing.responses(study).table.reset_index())
