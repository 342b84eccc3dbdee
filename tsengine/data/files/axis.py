"""Finding the time axis of a table: down a column, over several columns, or across a row."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.date_parts import add_part, consecutive_months, part_role
from tsengine.data.files.dates import (
    Dates,
    bare_numbers,
    read_dates,
    read_numeric_dates,
    regularity,
    repair_spreadsheet_dates,
    with_excel_serials,
)
from tsengine.data.files.grid import Grid, distinct, last_marked, matches
from tsengine.data.files.headings import numbered, without_metadata
from tsengine.data.files.numerals import ANY_NUMBER, LETTER
from tsengine.data.files.vocabulary import TOTAL, role_of
from tsengine.data.timeaxis.regular import COUNTER

SEARCHED = 40  # columns from the left, or rows from the top, in which dates are sought
HAS_DIGIT = r"(?s).*\d.*"
WORD = rf"[{LETTER}].*"
DEFAULT_YEAR = 2000
PARTS_OF = {12: ("month", "quarter", "week", "day"), 1: ("day",), 0: ("clock", "hour", "half")}
FINER = {"month": PARTS_OF[1], "day": PARTS_OF[0], "hour": ("minute",)}


@dataclass(frozen=True)
class Axis:
    """One way to date the rows of a grid, or its columns if `across` is true."""

    name: str
    column: int
    role: str | None  # what the heading says
    across: bool = False
    parts: tuple[tuple[str, int], ...] = ()  # further columns, such as ("month", 2)
    certain: bool = True  # False for unlabelled numbers that merely run like dates
    periods: int = 0  # distinct dates in the sample
    repeats: bool = False
    has_blanks: bool = False  # under a heading such as "Paid at", where a blank means "not yet"
    year: int = 0  # the first year, where the cells name only months or quarters

    @property
    def columns(self) -> list[int]:
        return [self.column, *(column for _, column in self.parts)]

    def dates(self, grid: Grid, order: str | None) -> Dates:
        cells = grid.column(self.column)
        if self.year:
            return consecutive_months(cells, self.year)
        dates = _column_dates(cells, self.role, order, self.across)
        if self.parts:  # a year is often written only beside its first month
            dates = dates.take(last_marked(~matches(cells, "")))
        elif not self.across or dates.valid.mean() < 0.6:
            dates = _filled_down(dates, grid, self.column, cells, self.across)
        for role, column in self.parts:
            dates = add_part(dates, role, grid.column(column))
        return dates


def _filled_down(dates: Dates, grid: Grid, column: int, cells: pa.Array, across: bool) -> Dates:
    """Fill dates down where one is merged over several rows, or written only on the first."""
    undated = np.flatnonzero(~dates.valid)
    undated = undated[undated > dates.valid.argmax()]
    if not dates.valid.any() or len(undated) < max(2, 0.15 * dates.valid.sum()):
        return dates
    blank = undated[matches(cells.take(undated), "")]
    rows = grid.rows(blank).columns(slice(column + SEARCHED))
    follows = rows.matches(ANY_NUMBER).any(axis=1) & ~rows.matches(TOTAL).any(axis=1)
    if across:  # a bare column beside each date holds flags, unless a label sets it apart
        follows &= rows.columns(slice(column + 1, column + 2)).matches(WORD).any(axis=1)
    has_own_cell = np.ones(len(cells), dtype=bool)
    has_own_cell[blank[follows]] = False
    # Rows that all lie below the last date are notes or another table.
    between_dates = np.count_nonzero(blank[follows] < np.flatnonzero(dates.valid)[-1])
    if between_dates < max(1, 0.15 * dates.valid.sum()):
        return dates
    return dates.take(last_marked(has_own_cell))


def find_axes(grid: Grid) -> list[Axis]:
    """Find every plausible time axis, the likeliest first."""
    down = _axes(grid, across=False)
    settled = down and down[0].certain and not down[0].repeats
    across = [] if settled and grid.width <= 3 else _axes(grid.transposed(), across=True)
    axes = across + down
    if settled:
        axes = down + [axis for axis in across if axis.certain and axis.periods > 3][:1]
    elif down and across and (across[0].repeats or across[0].periods < 3):
        axes = down
    axes = (
        axes or _without_years(grid, across=False) or _without_years(grid.transposed(), across=True)
    )
    names = numbered(axis.name for axis in axes)
    return [replace(axis, name=name) for axis, name in zip(axes, names, strict=True)]


def _axes(grid: Grid, across: bool) -> list[Axis]:
    sample = grid.columns(grid.transposed().sample(200)).rows(grid.sample())
    numeric = sample.matches(ANY_NUMBER)
    searched = np.flatnonzero(sample.columns(slice(200)).matches(HAS_DIGIT).any(axis=0))
    if across:  # a row of dates does not follow a row of data
        follows_data = np.append(False, numeric.mean(axis=0) > 0.5)
        searched = searched[~follows_data[searched]]
    searched = np.union1d(searched[:SEARCHED], searched[-3:]).tolist()
    tried = (_try_column(sample, column, numeric, across) for column in searched)
    found = [axis for axis in tried if axis]
    most = max((axis.periods for axis in found if axis.certain), default=0)
    found.sort(key=lambda axis: (not axis.certain, axis.periods <= most / 2))
    for axis in found:
        if axis.certain and axis.periods > most / 2 and not axis.has_blanks:
            if found[0].has_blanks and _misdates_blanks(grid, found[0], axis):
                found.sort(key=lambda other: other is not axis)
            break
    return found


def _misdates_blanks(grid: Grid, axis: Axis, complete: Axis) -> bool:
    """Tell whether `axis` fills a date down into a row that `complete` shows to be another event.

    An order's further items share its date of payment, but the next order, if unpaid, does not.
    """
    filled = matches(grid.column(axis.column), "") & axis.dates(grid, None).valid
    events = distinct(grid.column(complete.column))[1]
    return bool((filled[1:] & (np.diff(events) != 0)).any())


def _without_years(grid: Grid, across: bool) -> list[Axis]:
    """Find an axis of consecutive months or quarters, taking the year from any title."""
    top = grid.rows(slice(200)).columns(slice(SEARCHED))
    worded = np.flatnonzero(top.matches(WORD).sum(axis=0) > 3).tolist()
    for column in worded:
        dates = consecutive_months(top.column(column), DEFAULT_YEAR)
        if len(worded) > 1 and dates.months.sum() > 12:  # the months may repeat by group
            continue
        if _covers_data_rows(dates, top.matches(ANY_NUMBER).sum(axis=1)):
            above = top.rows(slice(dates.valid.argmax()))
            titles = top.columns(slice(column)) if across else above
            years = set(
                re.findall(r"\b(?:19|20)\d\d\b(?! ?=)", " ".join(titles.cells().to_pylist()))
            )
            year = int(years.pop()) if len(years) == 1 else DEFAULT_YEAR
            name = _name(_headings(above, column), column, across)
            return [Axis(name, column, None, across, year=year)]
    return []


def _name(headings: list[str], column: int, across: bool) -> str:
    if across:
        return f"dates across row {column + 1}"
    return headings[column] or f"Column {column + 1}"


def _try_column(sample: Grid, column: int, numeric: np.ndarray, across: bool) -> Axis | None:
    cells = sample.column(column)
    has_digit = matches(cells, HAS_DIGIT)
    numbers = bare_numbers(cells)
    role = next(filter(None, map(role_of, cells.filter(~has_digit)[:60].to_pylist())), None)
    like_numbers = numeric[:, column].sum() > has_digit.sum() / 2
    certain = not like_numbers or (bool(role) and not across)
    steps = np.diff(numbers[np.isfinite(numbers)][:150])
    mostly_monotonic = abs(np.sign(steps).sum()) >= 0.5 * np.count_nonzero(steps)
    if not certain and not mostly_monotonic:
        return None
    dates = _column_dates(cells, role, None, across)
    if not dates.valid.any() or (not role and _are_serial_numbers(cells, dates)):
        return None
    has_values = numeric.sum(axis=1) > numeric[:, column]
    dated_data = dates.valid & has_values
    first = dated_data.argmax() if dated_data.any() else dates.valid.argmax()
    headings = _headings(sample.rows(np.flatnonzero(~dates.valid[:first])), column)
    if headings[column].lower() in (COUNTER, "step", "row", "id") and not certain:
        return None
    axis = Axis(_name(headings, column, across), column, role, across)
    axis = _with_parts(axis, sample, dates, headings)
    if axis.parts or dates.valid.mean() < 0.6:
        dates = axis.dates(sample, None)
    stamps = dates.stamps[dates.valid]
    periods = len(np.unique(stamps))
    if not certain and not _are_regular_like_dates(dates, bool(headings[column]), across):
        return None
    numbers_in_row = np.delete(numeric, axis.columns, axis=1).sum(axis=1)
    only_dates = not like_numbers and not across and periods > 3 and not numbers_in_row.any()
    if not only_dates and not _covers_data_rows(dates, numbers_in_row):
        return None
    blanks = matches(cells, "") & has_values
    has_blanks = not (role or axis.parts or across) and bool(blanks[first:].any())
    repeats = periods < len(stamps)
    return replace(axis, certain=certain, periods=periods, repeats=repeats, has_blanks=has_blanks)


def _are_serial_numbers(cells: pa.Array, dates: Dates) -> bool:
    """Tell whether the cells are codes such as SO-1001, and not years such as FY1997."""
    lettered = matches(cells.filter(dates.valid), r"[A-Za-z]{1,2}-?\d{4}").all()
    years = pd.DatetimeIndex(dates.stamps[dates.valid]).year
    return bool(lettered and (years.min() < 1800 or years.max() > 2100))


def _are_regular_like_dates(dates: Dates, has_heading: bool, across: bool) -> bool:
    """Tell whether numbers without a time heading are regular enough to be dates."""
    stamps = dates.stamps[dates.valid]
    other_heading = has_heading and not across
    like_years = dates.months[dates.valid].min(initial=12) == 12 and not across
    if other_heading and like_years:
        needed = 0.9
    elif other_heading or like_years:
        needed = 0.6
    else:
        needed = 0.1
    fewest = 4 if other_heading else 2
    return len(np.unique(stamps)) >= fewest and regularity(stamps[:150]) >= needed


def _covers_data_rows(dates: Dates, numbers_in_row: np.ndarray) -> bool:
    """Tell whether most rows of numbers have a date, and not all the same one."""
    is_data = (numbers_in_row > 0) & (numbers_in_row >= numbers_in_row.max() / 4)
    dated = np.flatnonzero(dates.valid[is_data])
    if not len(dated) or len(dated) <= max(np.ptp(dated) / 2, is_data.sum() / 4):
        return False
    return bool(is_data.sum() == 1 or np.ptp(dates.stamps[dates.valid]))


def _column_dates(cells: pa.Array, role: str | None, order: str | None, across: bool) -> Dates:
    some = cells[:: len(cells) // 500 + 1]
    if np.isfinite(bare_numbers(some)).sum() <= matches(some, HAS_DIGIT).sum() / 2:
        dates = read_dates(cells, order)
        if across and not dates.valid.any():
            return read_dates(_without_prefix(cells))
        return repair_spreadsheet_dates(with_excel_serials(dates, cells))
    serials = read_numeric_dates(bare_numbers(cells), role)
    if serials is None:  # 01.1997, or 1997 among 199701
        datelike = matches(cells, r"(\d\d?\.)?(1[89]|20)\d\d(\d\d)?")
        return read_dates(pc.if_else(datelike & (datelike.mean() > 0.6), cells, ""))
    # "2023 (p)" or "Feb" among years, or written dates among day numbers
    may_be_a_date = ".+" if serials.months[0] else HAS_DIGIT
    if matches(cells.filter(~serials.valid), may_be_a_date).any():
        written = with_excel_serials(read_dates(cells, order), cells)
        return written if written.valid.sum() > serials.valid.sum() else serials
    return serials


def _without_prefix(cells: pa.Array) -> pa.Array:
    """Remove the words that headings such as "Population 1997" have in common."""
    found = (re.fullmatch(r"(.*[^\W\d]\W*)(19|20)\d\d([MKQ]\d+)?", c) for c in cells.to_pylist())
    prefixes = Counter(one[1] for one in found if one)
    commonest = max(prefixes, key=prefixes.__getitem__, default="")
    if prefixes[commonest] > 3:
        return pc.replace_substring(cells, commonest, "")
    return cells


def _headings(above: Grid, column: int) -> list[str]:
    """Return the header row that names the date column, or else a row of blanks."""
    rows = [row for row in without_metadata(above).text().tolist() if any(row)]
    named = [row for row in rows if role_of(row[column])]
    if named:
        return named[-1]
    if rows and rows[-1][column] and sum(map(bool, rows[-1])) > 1:
        return rows[-1]
    return [""] * above.width


def _with_parts(axis: Axis, sample: Grid, dates: Dates, headings: list[str]) -> Axis:
    """Add the columns that hold the month of each year, the day of each month and so on."""
    if (dates.stamps != dates.stamps.astype("M8[D]"))[dates.valid].any():
        return axis
    wanted = PARTS_OF.get(int(dates.months[dates.valid][-1]), ())
    body = sample.rows(slice(dates.valid.argmax(), None))
    searched = range(min(sample.width, axis.column + 6 if axis.across else SEARCHED))
    while wanted:
        roles: dict[str | None, int] = {}
        for column in np.setdiff1d(searched, axis.columns).tolist():
            # Position counts only where the headings are missing or in an unknown language.
            next_in_line = column == axis.columns[-1] + 1 and not (axis.role and headings[column])
            found = part_role(body.column(column), headings[column], wanted, next_in_line)
            roles.setdefault(found, column)
        role = next((role for role in wanted if role in roles), None)
        if role is None:
            break
        name = axis.name if axis.across else f"{axis.name} + {headings[roles[role]] or role}"
        longer = replace(axis, name=name, parts=(*axis.parts, (role, roles[role])))
        coarse = axis.dates(sample, None)
        fine = longer.dates(sample, None)
        # A part of the date separates rows. "Hour" beside unique dates is a measurement.
        before, after = (len(pd.unique(dates.stamps[dates.valid])) for dates in (coarse, fine))
        separates = fine.valid.sum() > 0.5 * coarse.valid.sum() and after > 1.1 * before
        if separates or (role == "month" and "day" in roles):
            axis = longer
            wanted = FINER.get(role, ())
        else:
            wanted = tuple(other for other in wanted if other != role)
    return axis
