"""Read the files that people really have. docs/files.md gives the rules."""

from tsengine.data.files.numerals import DECIMALS
from tsengine.data.files.reader import NO_DATES, FileData, Reading, read
from tsengine.data.files.spellings import DATE_ORDERS
from tsengine.data.files.table import Cell

__all__ = ["DATE_ORDERS", "DECIMALS", "NO_DATES", "Cell", "FileData", "Reading", "read"]
