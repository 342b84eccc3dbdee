"""An analysis as one HTML file, which opens offline and prints."""

import re
from dataclasses import replace
from datetime import date
from functools import cache

import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from tsengine import memory
from tsengine.app.analysis.replacement import switched
from tsengine.app.analysis.study import Study
from tsengine.app.content import brief, rounding
from tsengine.app.export.contents import Sections, contents
from tsengine.app.export.settings import credit, name_and_unit, settings
from tsengine.blocks import Table, Text, Tiles
from tsengine.data.timeaxis import describe, label
from tsengine.errors import AnalysisError

# Set here, because importing Streamlit gives Plotly's default template placeholder colours.
GRID = {"gridcolor": "#E6E8EB"}
LOOK = {"layout": {"font": {"family": "system-ui, sans-serif"}, "xaxis": GRID, "yaxis": GRID}}
MEMORY_TO_RENDER = 40 * memory.MB  # mostly copies of Plotly's script
LONG_CELL = 20  # characters: a longer one may wrap
# All the LaTeX that an equation uses, as HTML. No user's text ever enters an equation.
LATEX = {
    r"\\(begin|end)\{aligned\}|&|\\,": "",
    r"\\\\ *\\quad": "",
    r"\\qquad": "&emsp;",
    r"\\log": "log",
    r"\\varepsilon": "&epsilon;",
    r"\\(beta|lambda|sigma|times) ?": r"&\1; ",
    r"\^(?:\{(.*?)\}|(\d))": r"<sup>\1\2</sup>",
    r"_t": "<sub>t</sub>",
    r"-": "−",
    r"\b([Btxy])\b|(?<=\d)([Bt])": r"<i>\1\2</i>",
}


def report(study: Study) -> str:
    """Render the report, with the pages of each series."""
    studies = [
        study if key == study.key else switched(study, key).study for key in study.reported_keys
    ]
    chapters = [_chapter(replace(each, reconciled=study.reconciled)) for each in studies]
    return _render("brief.html", title=chapters[0]["title"], chapters=chapters)


def _chapter(study: Study) -> dict:
    """Collect the pages of one series: its brief, and the optional appendix."""
    title = brief.title(study)
    subject = "Data" if name_and_unit(study) in title else name_and_unit(study)
    chapter: dict = {
        "title": title,
        "credit": credit(study),
        "subject": f"{subject}: {describe(study.y)}",
        "comment": study.analysis.wording.report_comment,
    }
    try:  # first, as it needs the most memory
        chapter["brief"] = brief.brief(study)
    except AnalysisError as error:
        chapter["failure"] = str(error)
    if study.analysis.wording.appendix:
        chapter["appendix"] = contents(study) | {"Choices": [Table("", settings(study))]}
    return chapter


def as_html(title: str, source: str, sections: Sections, homework: str = "") -> str:
    """Render a report that has only these sections, and any JSON of a student's work."""
    return _render("report.html", title=title, credit=source, sections=sections, homework=homework)


def _render(template: str, **values: object) -> str:
    memory.require(MEMORY_TO_RENDER, "The report", "Save the analysis instead")
    today = label(pd.Timestamp(date.today()))
    return _templates().get_template(template).render(today=today, plotly=get_plotlyjs(), **values)


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    templates.filters |= {"chart": _chart, "table": _table, "equation": _equation}
    templates.tests["instance"] = isinstance
    templates.globals |= {"Table": Table, "Text": Text, "Tiles": Tiles, "LONG_CELL": LONG_CELL}
    return templates


def _equation(latex: str) -> str:
    for pattern, html in LATEX.items():
        latex = re.sub(pattern, html, latex)
    return latex


def _chart(figure: go.Figure) -> dict:
    """Serialise a figure. Its alt text is kept apart, or a label could insert it as markup."""
    plain = figure.to_dict()
    layout = plain["layout"]
    alt = layout.pop("meta")["alt"]
    height = layout.pop("height")  # the page sets it
    layout.pop("updatemenus", None)  # buttons do nothing on paper
    layout["template"] = LOOK
    # Plotly writes < and > as escapes, so no label can end the script that holds it.
    return {"alt": alt, "height": height, "json": pio.to_json(plain, validate=False)}


def _table(table: Table) -> dict:
    """Round a table's cells for reading, and leave out its empty columns."""
    frame = table.frame.iloc[: table.printed]
    title = table.title
    if len(frame) < len(table.frame):
        title += f" (the first {len(frame):,} of {len(table.frame):,} rows)"
    frame = frame.set_axis(frame.index.astype(str).rename(frame.index.name or ""))
    columns = []
    letters = 0  # across the table, which decides the size of its type
    for name, column in frame.reset_index(allow_duplicates=True).items():
        cells = rounding.cells(column)
        if any(cells):
            columns.append({"name": name, "cells": cells, "numeric": column.dtype.kind in "fi"})
            letters += min(max(map(len, cells)), LONG_CELL) + 2
    return {"title": title, "columns": columns, "letters": letters}
