"""Tables as CSV and Excel files, in which text stays text."""

import io
from collections.abc import Mapping
from functools import partial
from math import inf
from typing import Any

import pandas as pd
import xlsxwriter
from pandas.api.types import is_string_dtype

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The index as a first column, with dates written as text."""
    index = table.index
    if isinstance(index, pd.PeriodIndex | pd.DatetimeIndex):
        index = index.astype(str).rename("Date")
    heading = "Step" if index.dtype.kind == "i" else "Name"
    return table.set_axis(index.rename(index.name or heading)).reset_index(allow_duplicates=True)


def inert(cell: object, guard: str) -> object:
    """A spreadsheet would run a CSV cell that starts like a formula, so `guard` goes first."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"{guard}{cell}" if is_formula else cell


def without_formulas(table: pd.DataFrame, guard: str) -> pd.DataFrame:
    safe = partial(inert, guard=guard)
    table = table.rename(columns=safe, index=safe if is_string_dtype(table.index) else None)
    for i, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            table.isetitem(i, column.map(safe))
    return table


def as_csv(table: pd.DataFrame, credit: str = "") -> bytes:
    """The credit has a column of its own, so that the file stays one plain table."""
    table = without_formulas(flat(table).assign(**{"Source": credit} if credit else {}), "'")
    return table.to_csv(index=False).encode("utf-8-sig")  # the mark makes Excel read it as UTF-8


def as_excel(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet for each table."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            sheet, table = book.add_worksheet(name), flat(table.replace({inf: "∞", -inf: "−∞"}))
            sheet.add_write_handler(str, _write_text)
            sheet.set_column(0, table.shape[1], 22)
            sheet.freeze_panes(1, 1)
            sheet.write_row(0, 0, table.columns, bold)
            for i, (_, column) in enumerate(table.items()):  # pandas' own writer is far slower
                sheet.write_column(1, i, column.to_numpy(object, na_value=None))
    return content.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> int | None:
    """Left to itself, XlsxWriter makes links and formulas, and of {=…} whatever its options."""
    return sheet.write_string(row, column, text, *style) if text else None
