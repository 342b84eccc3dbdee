"""Extracting the table from a grid: its rows of data, its columns of numbers and their names."""

import re
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.blocks import Caveat
from tsengine.data.files.aggregation import COUNT
from tsengine.data.files.axis import Axis
from tsengine.data.files.dates import Dates, is_series, regularity, without_mistyped_years
from tsengine.data.files.grid import ABSENT, Grid, as_slice, distinct, last_marked, matches, refined
from tsengine.data.files.headings import column_names, numbered, row_titles
from tsengine.data.files.numerals import ANY_NUMBER, MISSING, Numbers, read_numbers
from tsengine.data.files.vocabulary import TOTAL
from tsengine.data.timeaxis.regular import needs_aggregate
from tsengine.errors import AnalysisError
from tsengine.wording import counted

SHOWN = 10
ENGLISH_TIME = r"(?i).*(date|year|month|quarter|week|day|time|period)"


class Cell(NamedTuple):
    """A cell of the file, counted from 1."""

    row: int
    column: int
    text: str


@dataclass(frozen=True)
class FileTable:
    """The numbers of a file, with a date and labels for each row."""

    values: np.ndarray
    names: list[str]  # of the columns of `values`
    secondary: set[str]  # the names of those that are mostly missing, or follow further dates
    expected: np.ndarray  # the rows that hold a value, or a cell meant as one
    dates: Dates | None
    labels: dict[str, pa.Array]  # the columns of text, by heading
    row_titles: dict[str, str]  # what each heading is a case of, such as "Region" for "West"
    decimal: str | None
    unread_count: int
    unread: tuple[Cell, ...]
    notes: list[str]  # each later step adds its own


def extract_table(
    grid: Grid, axes: list[Axis], order: str | None, decimal: str | None, counting: bool
) -> FileTable:
    """Extract the table, dated by the first of `axes`, or without dates if there is none.

    With `counting`, its one column of numbers holds a 1 for each row.
    """
    axis = axes[0] if axes else None
    across = axis is not None and axis.across
    if across:
        grid = grid.transposed()
    notes: list[str] = []
    if axis:
        dates = without_mistyped_years(axis.dates(grid, order))
        if dates.ambiguity:
            raise dates.ambiguity
        rows = _dated_rows(grid, dates, axis)
        top = _first_data_row(grid, axis, dates, rows[0])
        header = grid.rows(slice(_top_of_body(dates, top)))
        notes += dates.notes
    else:
        dates = None
        rows = _undated_rows(grid)
        header = grid.rows(slice(rows[0]))
    body = grid.rows(rows)
    time_column = axis.column if axis and not across else None
    free, beyond = _free_columns(grid, axes, rows[0], order, notes)
    numeric, textual = _kinds(body.columns(free))
    sparse = [column for column in free[textual][:200] if _has_one_word(body, column)]
    if sparse and dates:
        sparse = _without_labels(body, sparse, free, dates.stamps[rows])
    columns = np.union1d(free[numeric], sparse).astype(int)
    if counting and axis:
        ones = np.ones((len(rows), 1))
        numbers = Numbers(ones, np.zeros(ones.shape, dtype=bool), None, [])
        names = ["Rows"]
    elif len(columns):
        if not across:
            _require_headings(header, columns, grid.separator)
        numbers = read_numbers(body.columns(columns), decimal, _may_be_continental(body, axis))
        names = column_names(header, columns, time_column)
    elif axis:
        raise needs_aggregate(
            "No column of numbers was found, but the rows can be counted", (COUNT,)
        )
    else:
        raise no_numbers_error()
    worded = np.setdiff1d(free[textual], sparse)[:30]
    labels = [body.column(column) for column in worded]
    headings = [column_names(header, np.array([column]), time_column)[0] for column in worded]
    at_column, at_row = np.divmod(np.flatnonzero(numbers.unread.T), len(rows))
    unread = np.column_stack([rows[at_row], columns[at_column]])
    if axis:
        skipped = np.delete(np.arange(top, grid.height), rows - top)
        has_numbers = grid.rows(skipped).columns(columns).matches(ANY_NUMBER).any(axis=1)
        labels += _section_titles(grid, rows, skipped[~has_numbers])
        unread = np.vstack([_unreadable_dates(grid, axis, skipped[has_numbers], notes), unread])
    first_unread = _first_cells(grid, unread, across)
    if first_unread:
        row, column, text = first_unread[0]
        where = f"“{text[:30]}” in row {row}, column {column}"
        if len(unread) > 1:
            where = f"the first is {where}"
        cells = counted(len(unread), "cell")
        notes.append(Caveat(f"{cells} could not be read and had to be left out ({where})."))
    headings = numbered(heading or "Group" for heading in [*headings, ""])  # "" is for the titles
    return FileTable(
        values=numbers.values,
        names=names,
        secondary=set(compress(names, np.isin(columns, [*sparse, *beyond]))),
        expected=(~np.isnan(numbers.values) | numbers.unread).any(axis=1),
        dates=dates.take(as_slice(rows)) if dates else None,
        labels=dict(zip(headings, labels, strict=False)),
        row_titles=row_titles(header, columns, axis.column) if axis else {},
        decimal=numbers.decimal,
        unread_count=len(unread),
        unread=first_unread,
        notes=notes + numbers.notes,
    )


def _may_be_continental(body: Grid, axis: Axis | None) -> bool:
    """Tell whether a point may mark thousands, from dates like 31.01.2021 or foreign headings."""
    if axis is None or body.separator == ",":
        return False
    if matches(body.rows(slice(20)).column(axis.column), r"\d\d?\.\d\d?\.\d\d.*").any():
        return True
    return body.separator == "\t" and (axis.across or not re.match(ENGLISH_TIME, axis.name))


def _unreadable_dates(grid: Grid, axis: Axis, undated: np.ndarray, notes: list[str]) -> np.ndarray:
    """Locate the unreadable date of each `undated` row of numbers, unless the row is a total."""
    is_total = grid.rows(undated).columns(axis.columns).matches(TOTAL).any(axis=1)
    if is_total.any():
        notes.append("Totals and averages were left out.")
    lost = undated[~is_total]
    if len(lost):
        what = counted(len(lost), "column" if axis.across else "row")
        notes.append(f"The series leaves out {what} with numbers but no readable date.")
    return np.column_stack([lost, np.full(len(lost), axis.columns[-1])])


def _first_cells(grid: Grid, places: np.ndarray, transposed: bool) -> tuple[Cell, ...]:
    cells = []
    for row, column in places[np.argsort(places[:, 0], kind="stable")[:SHOWN]].tolist():
        text = grid.rows([row]).text()[0, column][:100]
        if transposed:
            row, column = column, row
        cells.append(Cell(grid.rows_above + row + 1, column + 1, text))
    return tuple(sorted(cells))


def no_numbers_error() -> AnalysisError:
    return AnalysisError("No column of numbers was found. The file needs at least one.")


def _dated_rows(grid: Grid, dates: Dates, axis: Axis) -> np.ndarray:
    """Find the rows with a date, leaving out titles and footnotes that happen to be dates."""
    counts = np.bincount(dates.months[dates.valid], minlength=13)
    is_usual_length = counts >= min(2, counts.max())  # a lone year among months is a title
    rows = np.flatnonzero(dates.valid & is_usual_length[dates.months])
    others = np.delete(np.arange(min(grid.width, 400)), [c for c in axis.columns if c < 400])
    leading = grid.rows(rows[:20]).columns(others).matches(ANY_NUMBER).any(axis=1)
    if not len(rows):
        raise AnalysisError("No date can be read in that order. Choose another date order.")
    rows = rows[rows >= _top_of_body(dates, rows[leading.argmax()])]
    lengths = (grid.ids[rows[:2]] != ABSENT).sum(axis=1)
    starts_short = len(rows) > 2 and lengths[0] == 2 and lengths[1] > 2
    if starts_short and dates.stamps[rows[0]] == dates.stamps[rows[1]]:
        return rows[1:]  # a first line such as "1948 2023" gives the span
    return rows


def _first_data_row(grid: Grid, axis: Axis, dates: Dates, first: int) -> int:
    """Find the first row of data, counting any invalid dates just above the first valid one."""

    def form(row: int) -> str:
        return re.sub(r"\d", "0", grid.rows([row]).column(axis.column)[0].as_py())

    top = first
    while top > max(0, first - SHOWN) and not dates.valid[top - 1] and "0" in form(first):
        if form(top - 1) != form(first):
            break
        top -= 1
    return top


def _top_of_body(dates: Dates, row: int) -> int:
    return int(np.flatnonzero(~dates.valid[:row]).max(initial=-1) + 1)


def _undated_rows(grid: Grid) -> np.ndarray:
    """Find the rows from the first row of numbers to the last."""
    numeric, _ = _kinds(grid)
    ends = np.union1d(np.arange(grid.height)[:500], np.arange(grid.height)[-500:])
    cells = grid.rows(ends).columns(numeric)
    number = cells.matches(ANY_NUMBER)
    filled = ~grid.rows(ends).matches("")
    words = ~number & ~cells.matches(MISSING)
    words[0] |= cells.rows([0]).matches("[a-zA-Z]")[0]  # "x" is a heading here, not a missing value
    data = words.sum(axis=1) < number.sum(axis=1)
    data &= ~matches(grid.rows(ends).column(0), f"{TOTAL}|#.*")
    # Notes above the headings may hold numbers too. So does the header that pandas writes: ",0".
    top = np.arange(1, min(30, grid.height // 2))
    headings_after_a_blank = top[words[top].all(axis=1) & ~filled[top - 1].any(axis=1)]
    data[: headings_after_a_blank.max(initial=0)] = False
    data[0] &= grid.rows([0]).text()[0, :2].tolist() != ["", "0"]
    if not data.any():
        raise no_numbers_error()
    # A long file is searched at its ends only, so what lies between them is kept.
    first, last = ends[data][[0, -1]]
    rows = np.arange(min(first, 500), max(last, grid.height - 500) + 1)
    blank = np.ones(len(rows), dtype=bool)
    for column in range(grid.width):
        if blank.any():
            blank[blank] = np.asarray(pc.equal(grid.rows(rows[blank]).column(column), ""))
    if grid.width == 1 and blank.mean() < 0.3:  # in a single column, a blank line is a gap
        return rows
    return rows[~blank]


def _kinds(body: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Tell which columns hold numbers, and which hold text."""
    sample = body.rows(body.sample(max(3, min(200, 20_000 // max(1, body.width)))))
    number = sample.matches(ANY_NUMBER)
    words = (~number & ~sample.matches(MISSING)).sum(axis=0)
    numeric = (number.sum(axis=0) >= words) & number.any(axis=0)
    unseen = ~number.any(axis=0) & (words == 0)  # a sparse column can slip through the sample
    numeric[unseen] = body.columns(unseen).matches(ANY_NUMBER).any(axis=0)
    return numeric, ~numeric & ~sample.matches("").all(axis=0)


def _has_one_word(body: Grid, column: int) -> bool:
    """Tell whether a column holds only numbers and one word, which may stand for no value."""
    for rows in (body.rows(body.sample()), body):  # the sample rules out most labels quickly
        texts = rows.column(column).unique()
        is_number = matches(texts, ANY_NUMBER)
        if np.count_nonzero(~is_number & ~matches(texts, MISSING)) > 1:
            return False
    return bool(is_number.any())


def _without_labels(
    body: Grid, mixed: list[int], free: np.ndarray, stamps: np.ndarray
) -> list[int]:
    """Keep those `mixed` columns that are measurements, and not labels such as 101 and "Online".

    Where the other columns make regular series of the rows, a measurement varies within a series.
    Elsewhere it is told by its numbers, which seldom recur.
    """
    date_codes = pd.factorize(stamps)[0]
    most_groups = 1.5 * np.bincount(date_codes).max()
    groups = np.zeros(len(stamps), int)
    for column in np.setdiff1d(free, mixed)[:30]:
        finer = refined(groups, distinct(body.column(column))[1])
        if finer.max() + 1 <= most_groups:
            groups = finer
    seldom_repeat = refined(groups, date_codes).max() + 1 >= 0.97 * len(stamps)
    are_series = seldom_repeat and regularity(stamps) > 0.5
    measurements = []
    for column in mixed:
        texts, codes = distinct(body.column(column))
        if are_series:
            is_label = refined(groups, codes).max() == groups.max()
        else:
            is_number = matches(texts, ANY_NUMBER)
            is_label = is_number[codes].sum() >= 2 * is_number.sum()
        if not is_label:
            measurements.append(column)
    return measurements


def _free_columns(
    grid: Grid, axes: list[Axis], first_row: int, order: str | None, notes: list[str]
) -> tuple[np.ndarray, list[int]]:
    """Find the columns that are not dates and do not belong to a table with other dates.

    Also return those that lie beyond a further date of the same row, such as the day of delivery.
    """
    beyond: list[int] = []
    free = np.ones(grid.width, dtype=bool)
    if not axes:
        return np.flatnonzero(free), beyond
    axis = axes[0]
    others = [other for other in axes[1:] if other.across == axis.across]
    free[axis.columns] = False
    for other in others:
        if other.certain:
            free[other.columns] = False
    for other in others:
        blank = np.asarray(grid.rows(slice(first_row, first_row + 50)).matches("").all(axis=0))
        left, right = sorted((axis.column, other.column))
        is_alike = other.certain and other.role == axis.role and not axis.across
        holds_data = free & ~blank
        both_have_data = holds_data[left + 1 : right].any() and holds_data[right + 1 :].any()
        if not both_have_data or not (blank[right - 1] or is_alike):
            continue
        free[other.columns] = False
        body = grid.rows(slice(first_row, None))
        both = axis.dates(body, order), other.dates(body, order)
        if _same_dates(*both):
            continue
        far_side = range(right, grid.width) if other.column == right else range(right)
        # The dates on which orders were placed and sent are uneven, and have their own headings.
        same_heading = re.sub(r"[\W\d_]", "", axis.name) == re.sub(r"[\W\d_]", "", other.name)
        if blank[right - 1] or same_heading or all(is_series(one.stamps, 0.5) for one in both):
            free[far_side] = False
            notes.append(f"Another table has other dates. To read it, choose {other.name!r}.")
        else:
            beyond += far_side
    return np.flatnonzero(free), beyond


def _same_dates(one: Dates, other: Dates) -> bool:
    """Tell whether two columns hold the same dates: 1871.01 and 1871.04 may both be January."""
    by_month = one.months.any() or other.months.any()
    unit = "M8[M]" if by_month else "M8[us]"
    both = one.valid & other.valid
    if both.sum() < 0.9 * other.valid.sum() or not both.any():
        return False
    return bool((one.stamps[both].astype(unit) == other.stamps[both].astype(unit)).all())


def _require_headings(header: Grid, columns: np.ndarray, separator: str) -> None:
    """Refuse rows that run past the last heading, as an unquoted 1,250 makes them do in CSV."""
    widths = (header.ids != ABSENT).sum(axis=1)[~header.matches("").all(axis=1)]
    if separator == "," and len(widths) and 1 < widths[-1] == widths.max() <= columns[-1]:
        raise AnalysisError(
            f"Some rows have more cells than the {widths[-1]} headings. If numbers contain commas, "
            "put them in quotes or save the file with semicolons. Otherwise add a heading."
        )


def _section_titles(grid: Grid, rows: np.ndarray, between: np.ndarray) -> list[pa.Array]:
    """Label each row with the title above it, where tables are stacked under titles."""
    if not (between < rows[-1]).any():
        return []
    wordy = np.union1d(between, np.arange(rows[0]))
    cells = grid.rows(wordy).columns(slice(5)).text().tolist()
    titles = np.full(grid.height, "", dtype=object)
    most = max(1, min(4, grid.width // 3)) if grid.separator == " " else 1
    for row, words in zip(wordy, cells, strict=True):
        if len(words) - words.count("") <= most:
            titles[row] = " ".join(words).strip()
    return [pa.array(titles[last_marked(titles != "")][rows], pa.string())]
