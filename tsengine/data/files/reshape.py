"""Settle what the columns of numbers are: series, months of one series, or row numbers."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from tsengine.data.files.numerals import blank_sentinels
from tsengine.data.files.parts import add_part
from tsengine.data.files.table import Table
from tsengine.data.files.vocabulary import part_of_year, role_of

MAIN = r"(?i)(obs.?)?value|valeur|valor|wert|(adj.)?close.*|price|last|amount|sales"
IN_ORDER = "All values, row by row"
ROW_NAMES = r"(?i)|unnamed.*|index|id|no\.?|nr\.?|n|#|obs\w*|row\w*|x"


def reshape(table: Table, wrapped: bool) -> Table:
    """`wrapped` says that the text may be one series running over several numbers a line."""
    table = _without_row_numbers(table)
    if table.dates is not None:
        table = _melt_grid(table)
    elif (wrapped or len(table.values) == 1) and len(table.names) > 1 and not table.names[-1]:
        table = _with_reading_order(replace(table, names=[""] * len(table.names), labels=[]))
    table = replace(table, notes=table.notes + blank_sentinels(table.values))
    names = [
        name or ("Value" if len(table.names) == 1 else f"Series {number + 1}")
        for number, name in enumerate(table.names)
    ]
    return replace(table, names=names)


def main_first(table: Table) -> list[int]:
    """Column numbers, with a likely main series first and constants and counters last."""
    if len(table.names) > 200:  # places or products, of equal standing
        return list(range(len(table.names)))
    dull = np.asarray(np.isin(np.diff(table.values[:500], axis=0), (0, 1)).all(axis=0))
    return sorted(
        range(len(table.names)),
        key=lambda c: (
            not re.fullmatch(MAIN, table.names[c]),
            bool(dull[c] or role_of(table.names[c])),
        ),
    )


def keep_columns(table: Table, columns: list[int]) -> Table:
    values, names = table.values[:, columns], [table.names[column] for column in columns]
    emptied = np.isnan(values).all(axis=1) & ~np.isnan(table.values).all(axis=1)
    return replace(table, values=values, names=names, expected=table.expected & ~emptied)


def _without_row_numbers(table: Table) -> Table:
    name, first = table.names[0], table.values[:, 0]
    counts = len(first) > 2 and len(table.names) > 1 and (np.diff(first) == 1).all()
    if counts and first[0] in (0, 1) and (re.fullmatch(ROW_NAMES, name) or role_of(name)):
        table = keep_columns(table, list(range(1, len(table.names))))
        return replace(table, notes=[*table.notes, "The column of row numbers was left out."])
    return table


def _melt_grid(table: Table) -> Table:
    """A row for each year and a column for each month is one series. So are days by hours."""
    assert table.dates is not None
    role, parts = _grid_columns(table.names, set(np.unique(table.dates.months).tolist()))
    if len(parts) < 3 or len(set(parts.values())) < len(parts):
        return table
    rows = np.repeat(np.arange(len(table.values)), len(parts))
    cells = pa.array(list(parts.values())).take(np.tile(np.arange(len(parts)), len(table.values)))
    dates = add_part(table.dates.take(rows), role, cells)
    values = table.values[:, list(parts)].reshape(-1, 1)[dates.valid]
    others = [name or "the last" for column, name in enumerate(table.names) if column not in parts]
    notes = ["The columns were read row by row as one series."]
    notes += [f"These columns were left out: {', '.join(others[:8])}."] * bool(others)
    return replace(
        table,
        values=values,
        names=[""],
        expected=~np.isnan(values[:, 0]),
        dates=dates.take(dates.valid),
        labels=[label.take(rows[dates.valid]) for label in table.labels],
        notes=table.notes + notes,
    )


def _grid_columns(names: list[str], lengths: set[int]) -> tuple[str, dict[int, str]]:
    """Which part of a date the headings give, and the headings that give it, by column."""
    if len(names) > 100:
        return "", {}
    counted = {column: name for column, name in enumerate(names) if name.isdecimal()}
    run = [int(name) for name in counted.values()]
    for length, role, size in ((12, "month", 12), (1, "day", 31), (0, "hour", 24)):
        if (
            lengths == {length}
            and run in (list(range(1, size + 1)), list(range(24)) * (length == 0))
            and run
        ):
            return role, counted
    if lengths == {0}:
        return "clock", {
            c: name for c, name in enumerate(names) if re.fullmatch(r"\d\d?:\d\d(:00)?", name)
        }
    if lengths != {12}:
        return "", {}
    if len(names) in (12, 13) and not any(names):  # the thirteenth is the year's own figure
        return "month", {column: str(column + 1) for column in range(12)}
    found = [(part_of_year(name) or (0,))[0] for name in names]
    length = 1 if found.count(1) >= found.count(3) else 3
    parts = {column: name for column, name in enumerate(names) if found[column] == length}
    # A few country codes, such as MAR and SEN, are months in some language.
    return "month", parts if len(parts) >= min(12, len(names) / 2) else {}


def _with_reading_order(table: Table) -> Table:
    """Add the numbers in reading order. A short last line shows that they were meant so."""
    values, flat = table.values, table.values.reshape(-1, 1)
    if len(values) == 1 or (np.isnan(values[-1, -1]) and not np.isnan(values[:-1]).any()):
        note = "The numbers were read row by row as one series."
        return replace(table, values=flat, names=[""], notes=[*table.notes, note])
    if len(flat) > 100_000 or values.shape[1] > 30:
        return table
    values = np.pad(values, ((0, len(flat) - len(values)), (0, 0)), constant_values=np.nan)
    note = f"The columns have no headings. If they are one series, choose {IN_ORDER!r}."
    names = [*table.names, IN_ORDER]
    return replace(table, values=np.hstack([values, flat]), names=names, notes=[*table.notes, note])
