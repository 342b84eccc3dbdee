"""Cut the table out of a grid: its rows of data, its columns of numbers and their names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.axis import Axis
from tsengine.data.files.dates import Dates
from tsengine.data.files.grid import ABSENT, Grid, as_slice, last_marked, matches
from tsengine.data.files.headings import column_names
from tsengine.data.files.numerals import ANY_NUMBER, MISSING, read_numbers
from tsengine.errors import AnalysisError
from tsengine.wording import counted

SHOWN = 10
TOTAL = r"(?i)(grand |sub)?(total|sum|summe|gesamt|average|mean)\b.*"


class Cell(NamedTuple):
    """A cell of the file, counted from 1."""

    row: int
    column: int
    text: str


@dataclass(frozen=True)
class Table:
    values: np.ndarray
    names: list[str]  # of the columns of `values`
    expected: np.ndarray  # the rows that hold a value, or a cell meant as one
    dates: Dates | None
    labels: list[pa.Array]  # the columns of text
    decimal: str | None
    unread_count: int
    unread: tuple[Cell, ...]
    notes: list[str]  # each later step adds its own


def cut_table(grid: Grid, axes: list[Axis], order: str | None, decimal: str | None) -> Table:
    """The table dated by the first of `axes`, or without dates if there is none."""
    across = bool(axes) and axes[0].across
    grid = grid.turned() if across else grid
    dates = axes[0].dates(grid, order) if axes else None
    if dates and dates.doubt:
        raise dates.doubt
    rows = _dated_rows(grid, dates, axes[0]) if dates else _undated_rows(grid)
    free, notes = _free_columns(grid, axes, rows[0])
    numeric, textual = _kinds(grid.rows(rows).columns(free))
    columns = free[numeric]
    if not len(columns):
        raise no_numbers()
    top = rows[0]
    header = grid.rows(slice(_top_of_body(dates, top) if dates else top))
    if not across:
        _require_headings(header, columns, grid.separator)
    body = grid.rows(rows)
    numbers = read_numbers(body.columns(columns), decimal)
    labels = [body.column(column) for column in free[textual][:30]]
    at_column, at_row = np.divmod(np.flatnonzero(numbers.unread.T), len(rows))
    places = np.column_stack([rows[at_row], columns[at_column]])
    if dates:
        skipped = np.delete(np.arange(top, grid.height), rows - top)
        has_numbers = grid.rows(skipped).columns(columns).matches(ANY_NUMBER).any(axis=1)
        labels += _section_titles(grid, rows, skipped[~has_numbers], top)
        is_total = grid.rows(skipped).columns(axes[0].columns).matches(TOTAL).any(axis=1)
        notes += ["Totals and averages were left out."] * bool((has_numbers & is_total).any())
        if len(lost := skipped[has_numbers & ~is_total]):
            places = np.vstack([np.column_stack([lost, 0 * lost + axes[0].columns[-1]]), places])
            what = counted(len(lost), "column" if across else "row")
            notes.append(f"Left out for want of a readable date: {what} with numbers.")
    shown = places[np.argsort(places[:, 0], kind="stable")[:SHOWN]].tolist()
    unread = sorted(_cell(grid, row, column, across) for row, column in shown)
    for row, column, text in unread[:1]:
        where = f"{text!r} in row {row}, column {column}"
        notes.append(f"{counted(len(places), 'cell')} could not be read, starting with {where}.")
    return Table(
        values=numbers.values,
        names=column_names(header, columns, axes[0].column if axes and not across else None),
        expected=(~np.isnan(numbers.values) | numbers.unread).any(axis=1),
        dates=dates.take(as_slice(rows)) if dates else None,
        labels=labels,
        decimal=numbers.decimal,
        unread_count=len(places),
        unread=tuple(unread),
        notes=[*(dates.notes if dates else ()), *notes, *numbers.notes],
    )


def _cell(grid: Grid, row: int, column: int, turned: bool) -> Cell:
    text = grid.rows([row]).text()[0, column][:100]
    return Cell(column + 1, row + 1, text) if turned else Cell(row + 1, column + 1, text)


def no_numbers() -> AnalysisError:
    return AnalysisError("No column of numbers was found. The file needs at least one.")


def _dated_rows(grid: Grid, dates: Dates, axis: Axis) -> np.ndarray:
    """The rows with a date, less titles and footnotes that happen to be dates."""
    counts = np.bincount(dates.months[dates.valid], minlength=13)
    rows = np.flatnonzero(dates.valid & (counts >= min(2, counts.max()))[dates.months])
    others = np.delete(np.arange(min(grid.width, 400)), [c for c in axis.columns if c < 400])
    leading = grid.rows(rows[:20]).columns(others).matches(ANY_NUMBER).any(axis=1)
    if not len(rows):
        raise AnalysisError("No date can be read in that order. Pass another date_order.")
    rows = rows[rows >= _top_of_body(dates, rows[leading.argmax()])]
    lengths = (grid.ids[rows[:2]] != ABSENT).sum(axis=1)
    gives_span = len(rows) > 2 and lengths[0] == 2 < lengths[1]  # a first line such as "1948 2023"
    return rows[1:] if gives_span and dates.stamps[rows[0]] == dates.stamps[rows[1]] else rows


def _top_of_body(dates: Dates, row: int) -> int:
    return int(np.flatnonzero(~dates.valid[:row]).max(initial=-1) + 1)


def _undated_rows(grid: Grid) -> np.ndarray:
    """From the first row of numbers to the last."""
    numeric, _ = _kinds(grid)
    ends = np.union1d(np.arange(grid.height)[:500], np.arange(grid.height)[-500:])
    cells = grid.rows(ends).columns(numeric)
    number, filled = cells.matches(ANY_NUMBER), ~grid.rows(ends).matches("")
    words = ~number & ~cells.matches(MISSING)
    words[0] |= cells.rows([0]).matches("[a-zA-Z]")[0]  # "x" is a heading here, not a missing value
    data = words.sum(axis=1) < number.sum(axis=1)
    data &= ~matches(grid.rows(ends).column(0), f"{TOTAL}|#.*")
    # Notes above the headings may hold numbers too. So does the header that pandas writes: ",0".
    top = np.arange(1, min(30, grid.height // 2))
    data[: top[words[top].all(axis=1) & ~filled[top - 1].any(axis=1)].max(initial=0)] = False
    data[0] &= grid.rows([0]).text()[0, :2].tolist() != ["", "0"]
    if not data.any():
        raise no_numbers()
    # A long file is searched at its ends only, so what lies between them is kept.
    first, last = ends[data][[0, -1]]
    rows = np.arange(min(first, 500), max(last, grid.height - 500) + 1)
    blank = np.ones(len(rows), dtype=bool)
    for column in range(grid.width):
        if blank.any():
            blank[blank] = np.asarray(pc.equal(grid.rows(rows[blank]).column(column), ""))
    return rows if grid.width == 1 and blank.mean() < 0.3 else rows[~blank]


def _kinds(body: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Which columns hold numbers, and which hold text."""
    sample = body.rows(body.sample(max(3, min(200, 20_000 // max(1, body.width)))))
    number = sample.matches(ANY_NUMBER)
    words = (~number & ~sample.matches(MISSING)).sum(axis=0)
    numeric = (number.sum(axis=0) >= words) & number.any(axis=0)
    unseen = ~number.any(axis=0) & (words == 0)  # a sparse column can slip through the sample
    numeric[unseen] = body.columns(unseen).matches(ANY_NUMBER).any(axis=0)
    return numeric, ~numeric & ~sample.matches("").all(axis=0)


def _free_columns(grid: Grid, axes: list[Axis], first_row: int) -> tuple[np.ndarray, list[str]]:
    """The columns that are not dates, and do not belong to a table with dates of its own."""
    free = np.ones(grid.width, dtype=bool)
    if not axes:
        return np.flatnonzero(free), []
    axis, notes = axes[0], []
    axes = [other for other in axes if other.across == axis.across]
    for other in axes:
        if other is axis or other.certain:
            free[other.columns] = False
    for other in axes[1:]:
        blank = np.asarray(grid.rows(slice(first_row, first_row + 50)).matches("").all(axis=0))
        left, right = sorted((axis.column, other.column))
        apart = blank[right - 1] or (other.certain and other.role == axis.role and not axis.across)
        if apart and (free & ~blank)[left + 1 : right].any() and (free & ~blank)[right + 1 :].any():
            free[other.columns] = False
            if not grid.column(left)[first_row:].equals(grid.column(right)[first_row:]):
                free[slice(right, None) if right == other.column else slice(right)] = False
                notes.append(f"A further table has other dates. To read it, choose {other.name!r}.")
    return np.flatnonzero(free), notes


def _require_headings(header: Grid, columns: np.ndarray, separator: str) -> None:
    """An unquoted 1,250 or 12,5 in a comma-separated file spills past the last heading."""
    widths = (header.ids != ABSENT).sum(axis=1)[~header.matches("").all(axis=1)]
    if separator == "," and len(widths) and 1 < widths[-1] == widths.max() <= columns[-1]:
        raise AnalysisError(
            f"Some rows have more cells than the {widths[-1]} headings. If numbers contain commas, "
            "put them in quotes or save the file with semicolons. Otherwise add the heading."
        )


def _section_titles(grid: Grid, rows: np.ndarray, between: np.ndarray, top: int) -> list[pa.Array]:
    """For tables stacked under titles, the title above each row."""
    if not (between < rows[-1]).any():
        return []
    wordy = np.union1d(between, np.arange(top))
    cells = grid.rows(wordy).columns(slice(5)).text().tolist()
    titles = np.full(grid.height, "", dtype=object)
    most = max(1, min(4, grid.width // 3)) if grid.separator == " " else 1
    titles[wordy] = [" ".join(row).strip() * (sum(map(bool, row)) <= most) for row in cells]
    return [pa.array(titles[last_marked(titles != "")][rows], pa.string())]
