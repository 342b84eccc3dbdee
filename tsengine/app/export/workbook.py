"""An analysis as one Excel file: a summary, and then a sheet for each table."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.content import brief
from tsengine.app.export.contents import Sections, contents
from tsengine.app.export.settings import credit, settings
from tsengine.app.export.sheets import as_excel
from tsengine.app.export.summary_sheet import write_summary
from tsengine.blocks import Table, Text
from tsengine.errors import AnalysisError
from tsengine.wording import listing

MOST_ROWS = 100_000  # of one sheet


def workbook(study: Study) -> bytes:
    about = {"Series": str(study.y.name), "Unit": study.stated_unit, "Source": credit(study)}
    try:  # first, as these need the most memory
        cautions = brief.cautions(study)
        totals = brief.totals_table(study)
    except AnalysisError:  # the summary will say why there is no forecast
        cautions = []
        totals = None
    steps = contents(study)
    steps["Choices"] = [Table("Choices", settings(study))]
    summary = partial(
        write_summary, study=study, left_out=_left_out(steps), cautions=cautions, totals=totals
    )
    return as_excel(_sheets(about, steps), summary)


def as_workbook(about: Mapping[str, str], steps: Sections) -> bytes:
    """Write a workbook that has no summary sheet."""
    return as_excel(_sheets(about, steps))


def _sheets(about: Mapping[str, str], steps: Sections) -> dict[str, pd.DataFrame]:
    """Collect a sheet for each table, and a last one with `about` and the pages' sentences."""
    sheets = {table.title: table.frame.iloc[-MOST_ROWS:] for table in _tables(steps)}
    lines = [*about.items(), ("Left out", _left_out(steps))]
    for step, items in steps.items():
        for item in items:
            if isinstance(item, Text) and item.kind not in ("heading", "equation"):
                lines.append((step, item.words))
    said = [(subject, words) for subject, words in lines if words]
    sheets["About"] = pd.DataFrame(said, columns=["About", "In words"]).set_index("About")
    return sheets


def _tables(steps: Sections) -> list[Table]:
    return [item for items in steps.values() for item in items if isinstance(item, Table)]


def _left_out(steps: Sections) -> str:
    """Say which tables are too long for a sheet, or return an empty string."""
    long = [table for table in _tables(steps) if len(table.frame) > MOST_ROWS]
    if not long:
        return ""
    each = listing((f"“{table.title}” has {len(table.frame):,}" for table in long), len(long))
    return (
        f"A sheet holds only the last {MOST_ROWS:,} rows of its table, and {each}. For earlier "
        "rows, choose earlier dates on the Data page, or run the Python script."
    )
