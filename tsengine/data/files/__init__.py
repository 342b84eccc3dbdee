"""Reading time series from users' files. docs/files.md gives the rules."""

from tsengine.data.files.date_formats import DATE_ORDERS
from tsengine.data.files.formats import ENCODINGS
from tsengine.data.files.missing_codes import CODE_READINGS
from tsengine.data.files.numerals import DECIMALS
from tsengine.data.files.reader import NO_DATES, FileData, FileReading, read
from tsengine.data.files.table import Cell

__all__ = [
    "CODE_READINGS",
    "DATE_ORDERS",
    "DECIMALS",
    "ENCODINGS",
    "NO_DATES",
    "Cell",
    "FileData",
    "FileReading",
    "read",
]
