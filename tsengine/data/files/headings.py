"""Name the columns of a table from the rows above it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tsengine.data.files.grid import Grid, last_marked
from tsengine.data.files.vocabulary import role_of

JOINER = " · "


def column_names(header: Grid, columns: np.ndarray, time_column: int | None) -> list[str]:
    """One name for each of `columns`, empty where there is none."""
    filled = np.flatnonzero(~header.matches("").all(axis=1))[-60:]
    after_blank = np.flatnonzero(np.diff(filled) > 1).max(initial=-1) + 1
    block = header.rows(filled[after_blank:])
    if block.columns(columns).matches("").all():
        block = header.rows(filled)
    rows = block.columns(columns).text()
    if time_column is not None:
        for row, beside in zip(rows[::-1], block.column(time_column).to_pylist()[::-1], strict=True):
            if role_of(beside) and all(row) and len(set(row)) == len(row):
                return [_tidy(name) for name in row]
    rows = rows[(rows != "").any(axis=1)]
    if not len(rows):
        return [""] * len(columns)
    # A heading that spans several columns is written only above the first of them.
    rows[:-1] = [row[last_marked(row != "")] for row in rows[:-1]] or rows[:-1]
    telling = [row for row in rows if len(set(row)) > 1][:4]
    if not telling and (block.height == 1 or not role_of(block.column(0)[-1].as_py())):
        telling = rows[:1] if time_column is not None or len(rows) == 1 else [rows[-1] if header.width == 1 else rows[0]]
    return [join(parts) for parts in zip(*(telling if len(telling) else rows[:1]), strict=True)]


def join(parts: Iterable[str]) -> str:
    return JOINER.join(dict.fromkeys(_tidy(part) for part in parts if part))


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with "(2)" and so on after those that repeat."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] = 1
        unique.append(name)
    return unique


def _tidy(name: str) -> str:
    return " ".join(name.split())[:200]
