"""An analysis as one Excel file: a summary with a native chart, then a sheet for each table."""

import math
import textwrap
from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.chart import Chart

from tsengine.app.analysis import totalling
from tsengine.app.analysis.study import ADJUSTED, Study
from tsengine.app.charts.base import BLUE, GREEN, ORANGE, PINK
from tsengine.app.content import adjustments, brief, forecast, key_figures
from tsengine.app.export.contents import Sections, contents
from tsengine.app.export.settings import credit, name_and_unit, settings
from tsengine.app.export.sheets import as_excel, write_table, write_text
from tsengine.blocks import Table, Text
from tsengine.errors import AnalysisError
from tsengine.scripting.text import printable
from tsengine.wording import listing

MOST_ROWS = 100_000  # of one sheet
NAVY = "#14365C"
AMBER = "#A85A00"
COLUMNS = 7  # under the sentences
COLUMN_WIDTH = 17  # characters
FEWEST_SHOWN = 36  # values of the history, in the chart
MOST_TICKS = 7
CHART_DATA = "Chart data"
LINES = {"History": BLUE, "Forecast": ORANGE, ADJUSTED: GREEN, "Target": PINK}
# Areas are stacked on one another, so each is the height of a band. The first is invisible.
AREAS = {
    "95% lower": None,
    "95% interval": "#FBE5C8",
    "80% interval": "#F5C68C",
    "95% interval, upper part": "#FBE5C8",
}


def workbook(study: Study) -> bytes:
    about = {"Series": str(study.y.name), "Unit": study.stated_unit, "Source": credit(study)}
    try:  # first, as these need the most memory
        cautions = brief.cautions(study)
        totals = brief.totals_table(study)
    except AnalysisError:  # the summary will say why there is no forecast
        cautions = []
        totals = None
    sections = contents(study)
    sections["Choices"] = [Table("Choices", settings(study))]
    cautions.append(_left_out(sections))
    return as_workbook(about, sections, partial(_write_summary, study, cautions, totals))


def as_workbook(
    about: Mapping[str, str], sections: Sections, summary: Callable[[Workbook], None] | None = None
) -> bytes:
    """Write any summary, a sheet for each table, and a last one with `about` and the sentences."""
    sheets = {table.title: table.frame.iloc[-MOST_ROWS:] for table in _tables(sections)}
    lines = [*about.items(), ("Left out", _left_out(sections))]
    for heading, items in sections.items():
        for item in items:
            if isinstance(item, Text) and item.kind not in ("heading", "equation"):
                lines.append((heading, item.words))
    said = [(topic, words) for topic, words in lines if words]
    sheets["About"] = pd.DataFrame(said, columns=["Topic", "Note"]).set_index("Topic")
    return as_excel(sheets, summary)


def _tables(sections: Sections) -> list[Table]:
    return [item for items in sections.values() for item in items if isinstance(item, Table)]


def _left_out(sections: Sections) -> str:
    """Say which tables are too long for a sheet, or return an empty string."""
    long = [table for table in _tables(sections) if len(table.frame) > MOST_ROWS]
    if not long:
        return ""
    each = listing((f"“{table.title}” has {len(table.frame):,}" for table in long), len(long))
    return (
        f"Each sheet shows only the last {MOST_ROWS:,} rows of its table, but {each}. For earlier "
        "rows, choose earlier dates on the Data page, or run the Python script."
    )


class SummarySheet:
    """A worksheet to which paragraphs and tables are added from the top down."""

    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.sheet = book.add_worksheet("Summary")
        self.sheet.hide_gridlines(2)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)
        self.row = 0
        self.columns = COLUMNS  # or as many as the widest table has

    def paragraph(self, words: str, size: int = 11, **look: object) -> None:
        """Add a paragraph and set its row's height, which Excel does not fit to merged cells."""
        if not words:
            return
        width = COLUMNS * COLUMN_WIDTH * 11 // size
        lines = sum(len(textwrap.wrap(line, width)) or 1 for line in words.splitlines())
        style = self.book.add_format({"font_size": size, "text_wrap": True, "valign": "top"} | look)
        self.sheet.set_row(self.row, min(1.4 * size * lines + 3, 409))  # Excel's tallest row
        self.sheet.merge_range(self.row, 0, self.row, COLUMNS - 1, "", style)
        write_text(self.sheet, self.row, 0, words, style)
        self.row += 1

    def table(self, title: str, frame: pd.DataFrame) -> None:
        """Add a table. The values keep their full precision, and are rounded only for display."""
        self.row += 1
        self.paragraph(title, 12, bold=True, font_color=NAVY)
        look = {"bold": True, "font_color": "white", "bg_color": NAVY, "align": "right"}
        heading = self.book.add_format(look)
        largest = frame.abs().max(axis=None)
        numbers = self.book.add_format({"num_format": _number_format(largest, digits=4)})
        write_table(self.sheet, self.row, frame, heading, numbers)
        self.row += 1 + len(frame)
        self.columns = max(self.columns, 1 + frame.shape[1])

    def chart(self, chart: Chart) -> None:
        """Put a chart beside all that has been added."""
        right = self.book.add_format({"align": "right"})
        self.sheet.set_column(0, self.columns - 1, COLUMN_WIDTH, right)
        self.sheet.set_column(self.columns, self.columns, 3)
        self.sheet.insert_chart(0, self.columns + 1, chart, {"y_offset": 8})


def _write_summary(study: Study, cautions: list[str], totals: Table | None, book: Workbook) -> None:
    summary = SummarySheet(book)
    summary.paragraph(brief.title(study), 16, bold=True, font_color=NAVY)
    summary.paragraph(f"{name_and_unit(study)}. Source: {credit(study)}", 9, font_color="#555B63")
    summary.paragraph(study.analysis.wording.report_comment, italic=True)
    try:
        table = study.forecast.table((80, 95)).drop(columns="Standard error")
        if study.adjusted:
            table[ADJUSTED] = study.adjusted.centre
    except AnalysisError as error:
        summary.paragraph(f"No forecast could be made. {error}", bold=True)
        return
    summary.paragraph(key_figures.headline(study), bold=True)
    summary.paragraph(adjustments.in_words(study))
    summary.paragraph(forecast.reconciled_in_words(study))
    for words in cautions:
        summary.paragraph(words, font_color=AMBER)
    if totals:
        summary.table("Totals", totals.frame)
    summary.table("Forecast", table)
    summary.chart(_fan_chart(book, study, table))


def _number_format(size: float, digits: int) -> str:
    """Choose an Excel format that shows at least `digits` digits of a number of this size."""
    if not size > 0:
        return "0"
    if not 1e-4 < size < 1e15:
        return "0.000E+00"
    decimals = digits - 1 - math.floor(math.log10(size))
    if decimals <= 0:
        return "#,##0"
    return "#,##0." + "0" * decimals


def _chart_data(y: pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the chart's series. The bands have zero height until the forecast begins."""
    history = y.iloc[-max(FEWEST_SHOWN, 2 * len(table)) :]
    centre = table.iloc[:, 0]
    frame = pd.DataFrame(index=history.index.append(table.index))
    frame["History"] = history
    frame["Forecast"] = pd.concat([history.iloc[-1:], centre])
    frame["95% lower"] = pd.concat([history.bfill(), table["95% lower"]])
    edges = table[["95% lower", "80% lower", "80% upper", "95% upper"]]
    heights = edges.diff(axis=1).iloc[:, 1:].set_axis(list(AREAS)[1:], axis=1)
    return frame.join(heights.reindex(frame.index, fill_value=0.0))


def _fan_chart(book: Workbook, study: Study, table: pd.DataFrame) -> Chart:
    frame = _chart_data(study.y, table).join(table.filter([ADJUSTED]))
    if (target := totalling.target_line(study)) is not None:
        frame["Target"] = target
    sheet = book.add_worksheet(CHART_DATA)
    sheet.set_column(0, frame.shape[1], 22)
    write_table(sheet, 0, frame, book.add_format({"bold": True}))

    def series(name: str) -> dict:
        column = 1 + frame.columns.get_loc(name)
        return {
            "name": name,
            "categories": [CHART_DATA, 1, 0, len(frame), 0],
            "values": [CHART_DATA, 1, column, len(frame), column],
        }

    chart = book.add_chart({"type": "area", "subtype": "stacked"})
    for name, colour in AREAS.items():
        fill = {"color": colour} if colour else {"none": True}
        chart.add_series(series(name) | {"fill": fill, "border": {"none": True}})
    lines = book.add_chart({"type": "line"})
    drawn = frame.filter(LINES)
    for name in drawn:
        lines.add_series(series(name) | {"line": {"color": LINES[name], "width": 2}})
    chart.combine(lines)
    stride = math.ceil(len(frame) / 6)
    chart.set_x_axis({"interval_unit": stride, "interval_tick": stride, "label_position": "low"})
    shown = pd.concat([drawn.stack(), table["95% lower"], table["95% upper"]])
    chart.set_y_axis(_value_axis(shown) | {"name": _chart_text(study.stated_unit)})
    chart.set_title({"name": _chart_text(study.y.name), "name_font": {"size": 13}})
    chart.set_legend({"position": "bottom", "delete_series": [0, 3]})
    chart.set_size({"width": 620, "height": 380})
    return chart


def _chart_text(words: object) -> str:
    """Escape a chart's title, since XlsxWriter would take one such as Sales!A1 for a formula."""
    return printable(words).replace("!", "!\N{WORD JOINER}")


def _value_axis(values: pd.Series) -> dict:
    """Build a y axis between round numbers, since an area chart would start at zero."""
    axis: dict = {"major_gridlines": {"visible": True, "line": {"color": "#E6E8EB"}}}
    spread = values.max() - values.min()
    if 0 < spread < math.inf:
        power = 10.0 ** math.floor(math.log10(spread / MOST_TICKS))
        step = next(size * power for size in (1, 2, 5, 10) if spread <= MOST_TICKS * size * power)
        axis["major_unit"] = step
        axis["min"] = step * math.floor(values.min() / step)
        axis["max"] = step * math.ceil(values.max() / step)
        axis["num_format"] = _number_format(step, digits=1)
    return axis
