"""Naming the columns of a table from the header rows above it."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from tsengine.data.files.grid import Grid, last_marked
from tsengine.data.files.vocabulary import role_of

JOINER = " · "
PROSE = r"(?i).*\w[,:;]|of|in|per|by|the|and|for|from|to|at"


def column_names(header: Grid, columns: np.ndarray, time_column: int | None) -> list[str]:
    """Return a name for each of `columns`, which is empty where the header has none."""
    filled = np.flatnonzero(~header.matches("").all(axis=1))[-60:]
    after_last_blank = np.flatnonzero(np.diff(filled) > 1).max(initial=-1) + 1
    block = header.rows(filled[after_last_blank:])
    if block.columns(columns).matches("").all():  # a title stands between headings and data
        block = header.rows(filled)
    if header.separator == " " and len(columns) > 1:
        # A title may have as many words as the table has columns.
        block = block.rows(~block.matches(PROSE).any(axis=1))
    if time_column is not None:
        block = without_metadata(block)
        for row in block.columns([time_column, *columns]).text()[::-1]:
            if role_of(row[0]) and all(row) and len(set(row[1:])) == len(columns):
                return [_tidy(name) for name in row[1:]]
    rows = [row for row in block.columns(columns).text() if any(row) and row[0][:1] != "#"]
    worded = [row for row in rows if re.search(r"[^\W\d]", "".join(row[:50]))]
    if len(set(zip(*worded, strict=True))) == len(columns):
        rows = worded
    else:  # a heading that spans several columns is written only above the first of them
        rows = [row[last_marked(row != "")] for row in rows[:-1]] + rows[-1:]
    telling = [row for row in rows if len(set(row)) > 1][:4]
    if not telling:
        telling = rows[-1:] if header.width == 1 else rows[:1]
    return [join(parts) for parts in zip(*telling, strict=True)] or [""] * len(columns)


def without_metadata(header: Grid) -> Grid:
    """Drop the header rows that hold metadata, such as "Release date, 25-03-2026"."""
    return header.rows(~header.matches(r"\d+\W\w+\W\d+( \d+:.*)?").any(axis=1))


def join(parts: Iterable[str]) -> str:
    return JOINER.join(dict.fromkeys(_tidy(part) for part in parts if part))


def numbered(names: Iterable[str]) -> list[str]:
    """Make names unique by adding "(2)", "(3)" and so on to those that repeat."""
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
    if name.startswith("<") and name.endswith(">") and name[1:-1].isalnum():
        return name[1:-1]
    return " ".join(name.split())[:200]
