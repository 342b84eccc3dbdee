"""The limits on a file's size, and on the memory that reading it may take."""

from tsengine import memory
from tsengine.errors import AnalysisError

FILE_BYTES = 100_000_000
UNPACKED_BYTES = 250_000_000
CELLS = 20_000_000
WORKBOOK_CELLS = 5_000_000
WORKBOOK_MEMORY = 1_000_000_000
WORKBOOK_SECONDS = 30
WORKBOOKS = 5  # in one archive
JSON_VALUES = 5_000_000
SHEETS = 200
ROWS = 5_000_000
COLUMNS = 50_000
POINTS = 1_000_000
SERIES = 200_000
MEMORY_PER_BYTE = 5  # peak memory use while reading, in bytes
MEMORY_PER_CELL = 35
MEMORY_PER_JSON_VALUE = 200
MEMORY_PER_JSON_KEY = 600  # where each key is a date, and becomes a record


def require_at_most(limit: int, found: float, what: str) -> None:
    if found > limit:
        raise AnalysisError(
            f"The file is too large: the limit is {limit:,} {what}. "
            "Save only the part that you need and open that."
        )


def require_shape(rows: int, columns: int) -> None:
    require_at_most(COLUMNS, columns, "columns")
    require_at_most(CELLS, rows * columns, "cells")
    require_memory(MEMORY_PER_CELL * rows * columns)


def require_memory(size: int) -> None:
    memory.require(size, "Reading this file", "Save only the part that you need")
