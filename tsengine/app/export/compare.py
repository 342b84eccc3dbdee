"""The series on the Compare page as a report, a workbook and a Python script."""

from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.content import compare as content
from tsengine.app.export.contents import Sections, section
from tsengine.app.export.python_script import hierarchy_script, many_script
from tsengine.app.export.report import as_html
from tsengine.app.export.settings import credit
from tsengine.app.export.workbook import as_workbook


def _sections(results: BatchResults) -> Sections:
    """Collect the open panel of the Compare page, followed by its table."""
    page = content.page(results)
    chosen = results.study.analysis.comparing.panel
    shown = chosen if chosen in page.panels else next(iter(page.panels))
    panels = {name: page.panels[name] for name in (shown, "table")}
    return {"Comparison": section(page._replace(panels=panels))}


def _title(results: BatchResults) -> str:
    return results.measure or results.study.dataset.title


def report(results: BatchResults) -> str:
    return as_html(_title(results), credit(results.study), _sections(results))


def workbook(results: BatchResults) -> bytes:
    about = {"Data": _title(results), "Unit": results.unit, "Source": credit(results.study)}
    return as_workbook(about, _sections(results))


def python_script(results: BatchResults) -> str:
    if results.plan.grouping:
        return hierarchy_script(results.study, results.plan.grouping)
    return many_script(results.study, list(results.batch.data))
