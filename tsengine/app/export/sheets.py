"""Tables as CSV and Excel files, in which text stays text."""

import io
import time
from collections.abc import Callable, Mapping
from math import inf

import pandas as pd
from pandas.api.types import is_string_dtype
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from tsengine import memory
from tsengine.cancellation import checkpoint

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
BYTES_A_DATE = 200  # while it is turned into text
BYTES_A_CSV_CELL = 50
BYTES_A_CELL_IN_MEMORY = 450
BYTES_A_STREAMED_CELL = 25
MOST_CELLS_IN_MEMORY = 100_000  # a larger workbook passes through temporary files, row by row
ROWS_A_TURN = 25


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Move the index into the first column, with dates written as text."""
    index = table.index
    if isinstance(index, pd.PeriodIndex | pd.DatetimeIndex):
        index = index.astype(str).rename("Date")
    heading = "Step" if index.dtype.kind == "i" else "Name"
    return table.set_axis(index.rename(index.name or heading)).reset_index(allow_duplicates=True)


def without_formulas(table: pd.DataFrame, guard: str) -> pd.DataFrame:
    """Put `guard` before each cell that starts like a formula, which a spreadsheet would run."""

    def safe(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
        return f"{guard}{cell}" if is_formula else cell

    table = table.rename(columns=safe, index=safe if is_string_dtype(table.index) else None)
    for i, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            table.isetitem(i, column.map(safe))
    return table


def as_csv(table: pd.DataFrame, credit: str = "") -> bytes:
    """Write a table as CSV. The credit gets a column, so that the file stays one plain table."""
    size = BYTES_A_DATE * len(table) + BYTES_A_CSV_CELL * table.size
    memory.require(size, "This file", "Choose fewer steps or series")
    table = flat(table)
    if credit:
        table = table.assign(Source=credit)
    text = without_formulas(table, "'").to_csv(index=False, chunksize=1000)
    return text.encode("utf-8-sig")  # the mark makes Excel read it as UTF-8


def as_excel(
    tables: Mapping[str, pd.DataFrame], opening: Callable[[Workbook], None] | None = None
) -> bytes:
    """Write a sheet for each table, after any that `opening` adds. It must write rows in order."""
    cells = sum(table.size for table in tables.values())
    longest = max(map(len, tables.values()))
    is_large = cells > MOST_CELLS_IN_MEMORY
    per_cell = BYTES_A_STREAMED_CELL if is_large else BYTES_A_CELL_IN_MEMORY
    memory.require(BYTES_A_DATE * longest + per_cell * cells, "This workbook")
    options = {"constant_memory": True} if is_large else {"in_memory": True}
    content = io.BytesIO()
    with Workbook(content, options) as book:
        if opening:
            opening(book)
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, table.shape[1], 22)
            for position, (_, column) in enumerate(table.items(), 1):
                if column.dtype.kind == "M":
                    has_times = (column != column.dt.normalize()).any()
                    pattern = "yyyy-mm-dd hh:mm:ss" if has_times else "yyyy-mm-dd"
                    style = book.add_format({"num_format": pattern})
                    sheet.set_column(position, position, 22, style)
            sheet.freeze_panes(1, 1)
            write_table(sheet, 0, table, bold)
    return content.getvalue()


def write_table(
    sheet: Worksheet,
    top: int,
    table: pd.DataFrame,
    heading_style: Format,
    number_style: Format | None = None,
) -> None:
    """Write a table with its headings in row `top`. pandas' own writer is far slower."""
    table = flat(table.replace({inf: "∞", -inf: "−∞"}))
    for column, heading in enumerate(table.columns):
        write_text(sheet, top, column, str(heading), heading_style)
    columns = [values.to_numpy(object, na_value=None) for _, values in table.items()]
    for row, cells in enumerate(zip(*columns, strict=True), top + 1):
        if row % ROWS_A_TURN == 0:
            checkpoint()
            time.sleep(0)  # hands the GIL to any other visitor's page
        for column, cell in enumerate(cells):
            if isinstance(cell, float):
                sheet.write_number(row, column, cell, number_style)
            elif isinstance(cell, str):
                write_text(sheet, row, column, cell)
            else:
                sheet.write(row, column, cell)


def write_text(
    sheet: Worksheet, row: int, column: int, text: str, style: Format | None = None
) -> None:
    """Write a cell as plain text, where XlsxWriter's `write` might make a link or a formula."""
    if text.startswith("<r>") and text.endswith("</r>"):  # it would take this for its own XML
        text += " "
    if text:
        sheet.write_string(row, column, text, style)
