"""What `read` returns."""

from dataclasses import dataclass

import pandas as pd

from tsengine.data.dataset import Dataset
from tsengine.data.files.table import Cell
from tsengine.data.timeaxis import describe

NO_DATES = "no dates"


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """How a file was read. `sheet`, `time`, `date_order` and `decimal` can be passed to `read`."""

    sheets: tuple[str, ...]  # empty for formats without sheets
    sheet: str | None
    time_columns: tuple[str, ...]  # the likeliest first, and NO_DATES last
    time: str
    date_order: str | None  # None where the spelling leaves no choice
    decimal: str | None  # None where the file stores numbers as numbers
    preview: pd.DataFrame  # the top left cells as text
    unread_count: int
    unread: tuple[Cell, ...]  # the first few

    def describe(self, y: pd.Series) -> str:
        """Such as "monthly, January 1989 to February 2026, 446 values, 2 gaps, decimal comma"."""
        order = [f"{self.date_order} dates"] if self.date_order else []
        return ", ".join([describe(y), *order, *["decimal comma"] * (self.decimal == ",")])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FileData(Dataset):
    """Every series in a file, the likeliest main one first."""

    reading: Reading
