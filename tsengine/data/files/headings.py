"""Header rows: naming a table's columns, and splitting a sheet where new headings begin."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tsengine.data.files.grid import ABSENT, Grid, as_buffers, last_marked
from tsengine.data.files.numerals import ANY_NUMBER, MISSING
from tsengine.data.files.vocabulary import role_of

JOINER = " · "
PROSE = r"(?i).*\w[,:;]|of|in|per|by|the|and|for|from|to|at"
FEWEST_ROWS = 3
MOST_WORDY_ROWS = 2000
MOST_TABLES = 50
STARTS_A_NUMBER = np.isin(np.arange(256), list(b"0123456789"))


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


def row_titles(header: Grid, columns: np.ndarray, time_column: int) -> dict[str, str]:
    """Map each heading to the title of its row, which stands above the dates."""
    titles: dict[str, str] = {}
    for title, *headings in header.rows(slice(-60, None)).columns([time_column, *columns]).text():
        if not role_of(title):
            titles |= dict.fromkeys(map(_tidy, headings), _tidy(title))
    return titles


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


def split_sections(grid: Grid) -> list[Grid]:
    """Split a sheet into tables with their titles. Those with equal headings stay together."""
    if not 1 < grid.width <= 200:
        return [grid]
    wordy = _rows_without_leading_digits(grid)
    if not 2 <= len(wordy) <= MOST_WORDY_ROWS:
        return [grid]
    wordy = wordy[~grid.rows(wordy).matches(ANY_NUMBER).any(axis=1)]
    runs = np.split(wordy, np.flatnonzero(np.diff(wordy) > 1) + 1)
    if len(runs) < 2:
        return [grid]
    ends = [run[0] for run in runs[1:]] + [grid.height]
    starts: list[int] = []
    above: list[str] = []
    for run, end in zip(runs, ends, strict=True):
        headings = _headings(grid.rows(run), below=grid.rows(slice(run[-1] + 1, run[-1] + 4)))
        if not headings or end - run[-1] - 1 < FEWEST_ROWS or headings == above:
            continue
        # A lone row of words within a table is a remark, unless it starts as the headings did.
        if not above or len(run) > 1 or headings[0] == above[0] != "":
            starts.append(int(run[0]))
            above = headings
    if not 2 <= len(starts) <= MOST_TABLES:
        return [grid]
    starts[0] = 0
    sections = []
    for start, stop in zip(starts, [*starts[1:], grid.height], strict=True):
        rows = grid.rows(slice(start, stop))
        width = np.flatnonzero((rows.ids != ABSENT).any(axis=0))[-1] + 1
        sections.append(replace(rows.columns(slice(width)), rows_above=start))
    return sections


def _rows_without_leading_digits(grid: Grid) -> np.ndarray:
    """Find the rows in which no cell starts with a digit. This is fast on a million rows."""
    bounds, text = as_buffers(grid.texts)
    letters = np.frombuffer(text, np.uint8)
    rows = np.arange(grid.height)
    if not len(letters):
        return rows[:0]
    for column in range(grid.width):
        ids = grid.ids[rows, column]
        filled = (ids != ABSENT) & (bounds[ids + 1] > bounds[ids])
        first_bytes = letters.take(bounds[ids], mode="clip")
        rows = rows[~(filled & STARTS_A_NUMBER[first_bytes])]
    return rows


def _headings(run: Grid, below: Grid) -> list[str]:
    """Return the last row with two or more words, one of them above numbers, if there is one."""
    words = ~run.matches(MISSING)
    above_numbers = words & below.matches(ANY_NUMBER).any(axis=0)
    rows = run.rows((words.sum(axis=1) > 1) & above_numbers.any(axis=1)).text().tolist()
    rows = [row for row in rows if not row[0].startswith("#")]
    return rows[-1] if rows else []
