"""Splitting a sheet that holds several tables, one below the other, under different headings."""

from dataclasses import replace

import numpy as np

from tsengine.data.files.grid import ABSENT, Grid, as_buffers
from tsengine.data.files.numerals import ANY_NUMBER, MISSING

FEWEST_ROWS = 3
MOST_WORDY_ROWS = 2000
MOST_TABLES = 50
STARTS_A_NUMBER = np.isin(np.arange(256), list(b"0123456789"))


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
    bounds = zip(starts, [*starts[1:], grid.height], strict=True)
    return [_section(grid, start, stop) for start, stop in bounds]


def _section(grid: Grid, start: int, stop: int) -> Grid:
    rows = grid.rows(slice(start, stop))
    width = np.flatnonzero((rows.ids != ABSENT).any(axis=0))[-1] + 1
    return replace(rows.columns(slice(width)), rows_above=start)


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
