"""Reshaping a table: dropping totals and row numbers, and melting a year-by-month layout."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from tsengine.data.files.date_parts import add_part
from tsengine.data.files.table import FileTable
from tsengine.data.files.vocabulary import INITIALS, part_of_year, role_of
from tsengine.wording import listing

IN_ORDER = "All values, row by row"
ROW_NAMES = r"(?i)|unnamed.*|index|id|no\.?|nr\.?|n|#|obs\w*|row\w*|step|x|nth \w+"


def reshape(table: FileTable, wrapped: bool) -> FileTable:
    """Reshape the table so that each column is a series.

    `wrapped` says that the text may be one series with several numbers on each line.
    """
    if _ends_in_total(table):
        table.notes.append("The last row is the sum of the others, and was left out.")
        table = replace(
            table,
            values=table.values[:-1],
            expected=table.expected[:-1],
            dates=table.dates.take(np.arange(len(table.values) - 1)) if table.dates else None,
            labels={heading: label[:-1] for heading, label in table.labels.items()},
        )
    name = table.names[0]
    first = table.values[:, 0]
    counts = len(first) > 2 and first[0] in (0, 1) and (np.diff(first) == 1).all()
    if counts and len(table.names) > 1 and (re.fullmatch(ROW_NAMES, name) or role_of(name)):
        table.notes.append("The column of row numbers was left out.")
        table = keep_columns(table, list(range(1, len(table.names))))
    if table.dates is not None:
        table = _melt_grid(table)
    elif (wrapped or len(table.values) == 1) and len(table.names) > 1 and not table.names[-1]:
        table = _with_reading_order(replace(table, names=[""] * len(table.names), labels={}))
    default = "Value" if len(table.names) == 1 else "Series {}"
    names = [name or default.format(number) for number, name in enumerate(table.names, 1)]
    return replace(table, names=names)


def keep_columns(table: FileTable, columns: list[int]) -> FileTable:
    values = table.values[:, columns]
    names = [table.names[column] for column in columns]
    emptied = np.isnan(values).all(axis=1) & ~np.isnan(table.values).all(axis=1)
    return replace(table, values=values, names=names, expected=table.expected & ~emptied)


def _ends_in_total(table: FileTable) -> bool:
    """Tell whether the last row is the sum of the others. A row with its own date never is."""
    if table.dates is not None and len(set(table.dates.stamps[-2:])) > 1:
        return False
    last = table.values[-1]
    recent = np.abs(np.nan_to_num(table.values[-100:-1])).max(axis=0, initial=0)
    if not (np.abs(last) > 2.5 * recent).any():
        return False  # a quick check on the last rows
    rest = np.nan_to_num(table.values[:-1])
    stands_out = np.abs(last) > 2.5 * np.abs(rest).max(axis=0, initial=0)  # rules out 1, 2, 4, 8
    stands_out &= np.count_nonzero(rest, axis=0) > 0.8 * len(rest)  # rare events add up by chance
    return bool((stands_out & np.isclose(last, rest.sum(axis=0), rtol=1e-3, atol=0)).any())


def _melt_grid(table: FileTable) -> FileTable:
    """Melt a table of years by months, or of days by hours, into one series."""
    assert table.dates is not None
    lengths = set(np.flatnonzero(np.bincount(table.dates.months)).tolist())
    days = pd.DatetimeIndex(table.dates.stamps)
    # With a row for each year and day of the month, every row seems to lie in January.
    by_day = lengths == {0} and len(table.names) > 11 and set(days.month) == {1}
    by_day = by_day and days.year.nunique() > 1
    role, parts = _grid_columns(table.names, {12} if by_day else lengths)
    if len(parts) < 3 or len(set(parts.values())) < len(parts):
        return table
    if role == "month":
        parts = dict(list(parts.items())[:12])  # columns of seasonal totals may follow
    rows = np.repeat(np.arange(len(table.values)), len(parts))
    cells = pa.array(list(parts.values())).take(np.tile(np.arange(len(parts)), len(table.values)))
    dates = add_part(table.dates.take(rows), role, cells)
    if by_day:
        dates = add_part(dates, "day", pa.array(days.day[rows]).cast("str"))
    values = table.values[:, list(parts)].reshape(-1, 1)[dates.valid]
    others = [name or "the last" for column, name in enumerate(table.names) if column not in parts]
    table.notes.append("The columns were read row by row as one series.")
    if others:
        table.notes.append(f"These columns were left out: {listing(others, 8)}.")
    return replace(
        table,
        values=values,
        names=[""],
        expected=~np.isnan(values[:, 0]),
        dates=dates.take(dates.valid),
        labels={name: label.take(rows[dates.valid]) for name, label in table.labels.items()},
    )


def _grid_columns(names: list[str], lengths: set[int]) -> tuple[str, dict[int, str]]:
    """Find which part of a date the headings give, and those headings by column."""
    if len(names) > 100:
        return "", {}
    counted = {column: name for column, name in enumerate(names) if name.isdecimal()}
    run = [int(name) for name in counted.values()]
    for length, role, size in ((12, "month", 12), (1, "day", 31), (0, "hour", 24)):
        first = 0 if role == "hour" and 24 not in run else 1
        if lengths == {length} and run == list(range(first, first + size)):
            return role, counted
    if lengths == {0}:
        return "clock", {c: n for c, n in enumerate(names) if re.fullmatch(r"\d\d?:\d\d(:00)?", n)}
    if lengths != {12}:
        return "", {}
    unnamed = len(names) in (12, 13) and not any(names)  # the thirteenth is the year's own figure
    if unnamed or "".join(names[:12]).lower() == INITIALS:
        return "month", {column: str(column + 1) for column in range(12)}
    found = [part[0] if part else 0 for part in map(part_of_year, names)]
    length = 1 if found.count(1) >= found.count(3) else 3
    parts = {column: name for column, name in enumerate(names) if found[column] == length}
    # A few country codes, such as MAR and SEN, are months in some language.
    return "month", parts if len(parts) >= min(12, len(names) / 2) else {}


def _with_reading_order(table: FileTable) -> FileTable:
    """Offer the numbers row by row as one series, or only so if the last line is short."""
    values = table.values
    flat = values.reshape(-1, 1)
    if len(values) == 1 or (np.isnan(values[-1, -1]) and not np.isnan(values[:-1]).any()):
        table.notes.append("The numbers were read row by row as one series.")
        return replace(table, values=flat, names=[""])
    if len(flat) > 100_000 or values.shape[1] > 30:
        return table
    values = np.pad(values, ((0, len(flat) - len(values)), (0, 0)), constant_values=np.nan)
    table.notes.append(f"No column has a heading. If they are one series, choose {IN_ORDER!r}.")
    return replace(table, values=np.hstack([values, flat]), names=[*table.names, IN_ORDER])
