"""Which of the pages' panels go into the report and the workbook."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import plotly.graph_objects as go

from tsengine.app.analysis.study import Study
from tsengine.app.content import (
    correlogram,
    data,
    decompose,
    difference,
    forecast,
    model,
    relationships,
)
from tsengine.app.content.items import Item, Items, Page, is_empty
from tsengine.blocks import Table, Text, Tiles, notes
from tsengine.data.timeaxis.keys import date_key
from tsengine.errors import AnalysisError

Sections = dict[str, list[Item]]  # by heading
MOST_EXPLORED = 100_000  # values that are decomposed, tested and correlated
REFITTING = ("holdout", "leaderboard")  # tabs that fit the whole series again


def contents(study: Study) -> Sections:
    """Collect a section for each page. Forecast comes first, as it is what a reader came for."""
    explored = study
    if len(study.y) > MOST_EXPLORED:
        first = date_key(study.y.index[-MOST_EXPLORED])
        explored = replace(study, analysis=study.analysis.choose(first=first))
    sections = {"Forecast": _step(_forecast, study), "Data": _step(data.page, study)}
    exploring = {
        "Decomposition": decompose.page,
        "Differences": difference.page,
        "Correlogram": correlogram.page,
    }
    for title, page_of in exploring.items():
        sections[title] = _step(page_of, explored)
        if explored is not study:
            words = f"To save time, this section uses only the last {len(explored.y):,} values."
            sections[title].insert(0, Text("problem", words))
    sections["Model"] = _step(model.page, study)
    if relationships.is_in_use(study):
        sections["Relationship"] = _step(relationships.page, study)
    return sections


def _forecast(study: Study) -> Page:
    """Return the Forecast page without the fan chart and key figures, which the brief has."""
    page = forecast.page(study)
    fan = page.panels["fan"]
    rest = (item for item in fan.items if not isinstance(item, go.Figure | Tiles))
    return page._replace(
        panels={**page.panels, "fan": fan._replace(items=rest)},
        problems=[data.typing_error_warning(study.suspect_values), *page.problems],
    )


def _step(page_of: Callable[[Study], Page], study: Study) -> list[Item]:
    try:
        page = page_of(study)
    except AnalysisError as error:
        return [Text("problem", str(error))]
    open_tab = study.analysis.place.tab
    panels = dict(page.panels)
    for tab in REFITTING:
        if len(study.y) > MOST_EXPLORED and tab in panels and tab != open_tab:
            words = f"“{panels[tab].caption}” is left out to save time. Open its tab to include it."
            panels[tab] = panels[tab]._replace(items=iter([Text("problem", words)]))
    return section(page._replace(panels=panels), open_tab)


def section(page: Page, open_tab: str | None = None) -> list[Item]:
    """Collect a page's first panel, its open one, and those that belong in a report."""
    return list(guarded(_items(page, open_tab)))


def _items(page: Page, open_tab: str | None) -> Items:
    yield Text("finding", page.finding)
    for words in page.problems:
        yield Text("problem", words)
    (_, first), *others = page.panels.items()
    yield from guarded(first.items)
    yield from notes(*page.notes)
    for tab, panel in others:
        if panel.in_report or tab == open_tab:
            items = list(guarded(panel.items))
            if items and not isinstance(items[0], Table):  # a table has a caption of its own
                yield Text("heading", panel.caption)
            yield from items
    for table in page.values:
        yield table._replace(printed=0)


def guarded(items: Iterable[Item]) -> Items:
    """Yield the items that are not empty, ending with the message of any `AnalysisError`."""
    try:
        for item in items:
            if isinstance(item, list):
                yield from item
            elif not is_empty(item):
                yield item
    except AnalysisError as error:
        yield Text("problem", str(error))
