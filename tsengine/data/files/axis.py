"""Find the time axis: down a column, over several columns, or across a row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.dates import NO_DATE, Dates, add_clock, in_seconds, read_dates, regularity
from tsengine.data.files.grid import Grid, distinct, last_marked, matches
from tsengine.data.files.headings import without_facts
from tsengine.data.files.numerals import ANY_NUMBER
from tsengine.data.files.parts import add_part, part_role
from tsengine.data.files.serials import bare_numbers, read_serials
from tsengine.data.files.vocabulary import part_of_year, role_of

SEARCHED = 40  # columns from the left, or rows from the top, in which dates are sought
PARTS_OF = {12: ("month", "quarter", "week", "day"), 1: ("day",), 0: ("clock", "hour")}


@dataclass(frozen=True)
class Axis:
    """One way to date the rows of a grid, or of the turned grid if `across`."""

    name: str
    column: int
    role: str | None  # what the heading says
    across: bool = False
    parts: tuple[tuple[str, int], ...] = ()  # further columns, such as ("month", 2)
    certain: bool = True  # False for unlabelled numbers that merely run like dates
    periods: int = 0  # distinct dates in the sample
    repeats: bool = False

    @property
    def columns(self) -> list[int]:
        return [self.column, *(column for _, column in self.parts)]

    def dates(self, grid: Grid, order: str | None) -> Dates:
        cells = grid.column(self.column)
        dates = _column_dates(cells, self.role, order)
        if self.parts:  # a year is often written only beside its first month
            dates = dates.take(last_marked(~matches(cells, "")))
        for role, column in self.parts:
            dates = add_part(dates, role, grid.column(column))
        return dates


def find_axes(grid: Grid) -> list[Axis]:
    """Every plausible time axis, the likeliest first."""
    down, across = _axes(grid, across=False), _axes(grid.turned(), across=True)
    if down and down[0].certain and not down[0].repeats:
        across = [axis for axis in across if axis.certain and axis.periods > 3]
        return down + across[:1]
    if down and across and (across[0].repeats or across[0].periods < 3):
        return down
    return across[:1] + down


def _axes(grid: Grid, across: bool) -> list[Axis]:
    searched = np.arange(grid.width)
    searched = searched[(searched < SEARCHED) | ((searched >= grid.width - 3) & (not across))]
    sample = grid.rows(grid.sample())
    numeric = sample.columns(slice(400)).matches(ANY_NUMBER)
    found = [axis for column in searched if (axis := _try_column(sample, column, numeric, across))]
    most = max((axis.periods for axis in found if axis.certain), default=0)
    return sorted(found, key=lambda axis: (not axis.certain, axis.periods <= most / 2))


def _try_column(sample: Grid, column: int, numeric: np.ndarray, across: bool) -> Axis | None:
    cells = sample.column(column)
    has_digit = matches(cells, r"(?s).*\d.*")
    has_values = numeric.sum(axis=1) > (numeric[:, column] if column < numeric.shape[1] else 0)
    if not (has_digit & has_values).any():
        return None
    # Whatever stands above the first digit may be a heading.
    above = cells[: min(SEARCHED * 3, len(cells))].filter(~has_digit[: SEARCHED * 3]).to_pylist()
    role = next((role for text in dict.fromkeys(above) if (role := role_of(text))), None)
    bare = np.isfinite(bare_numbers(cells)).sum() > has_digit.sum() / 2
    if not bare and matches(cells, ANY_NUMBER).sum() > 0.8 * has_digit.sum() and not role:
        if not matches(cells, r"\d{4} ?\D+").sum() > 0.8 * has_digit.sum():
            return None
    dates = _column_dates(cells, role, None)
    if not dates.valid.any():
        return None
    first = int((dates.valid * (1 + has_values)).argmax())
    headings = _headings(sample, column, first)
    name = (
        f"dates across row {column + 1}" if across else headings[column] or f"Column {column + 1}"
    )
    axis = _with_parts(Axis(name, column, role, across), sample, dates, headings)
    stamps = axis.dates(sample, None).stamps if axis.parts else dates.stamps
    dated = ~np.isnat(stamps)
    others = np.delete(numeric, [c for c in axis.columns if c < numeric.shape[1]], axis=1)
    rows = np.flatnonzero(
        others.any(axis=1) & (others.sum(axis=1) >= others.sum(axis=1).max(initial=0) / 4)
    )
    if not dated[rows].any():
        return None
    periods = len(np.unique(stamps[dated]))
    last = np.flatnonzero(dated)[-1]
    covers = (
        dated[rows[(rows >= first) & (rows <= last)]].mean() > 0.5 and dated[rows].mean() > 0.25
    )
    certain = not bare or (bool(role) and not across)
    if not covers or (periods < 2 and len(rows) > 1):
        return None
    if not certain and not _runs_like_time(
        stamps[dated], named=bool(headings[column]) and not across
    ):
        return None
    return replace(axis, certain=certain, periods=periods, repeats=periods < dated.sum())


def _column_dates(cells: pa.Array, role: str | None, order: str | None) -> Dates:
    some = cells.take(np.linspace(0, len(cells) - 1, min(len(cells), 500)).astype(int))
    bare = np.isfinite(bare_numbers(some))
    if bare.sum() <= matches(some, r".*\d.*").sum() / 2:
        return read_dates(cells, order)
    serials = read_serials(bare_numbers(cells), role)
    if serials is None:
        return read_dates(pc.if_else(matches(cells, r"\d\d?\.(19|20)\d\d"), cells, ""))
    if serials.months[0] == 12:  # some years may be dressed, as in "2023 (p)", or have months below
        written = read_dates(cells, order)
        return written if written.valid.sum() > serials.valid.sum() else serials
    return serials


def _runs_like_time(stamps: np.ndarray, named: bool) -> bool:
    """Whether numbers step evenly one way, as dates do and measurements do not."""
    steps = np.diff(stamps).astype(float)
    steps = steps[steps != 0][:150]
    if len(steps) < 1 + 2 * named:
        return False
    one_way = max(np.mean(steps > 0), np.mean(steps < 0))
    return bool(
        one_way >= 0.75
        and regularity(stamps[:150]) >= (0.7 if one_way < 1 or len(steps) < 4 else 0.1)
    )


def _headings(sample: Grid, column: int, first: int) -> list[str]:
    """The row above the first date that names the date column, or else blanks."""
    above = without_facts(sample.rows(slice(first))).text().tolist()
    rows = [row for row in above if row[column]]
    named = [row for row in rows if role_of(row[column])]
    wide = [row for row in rows if sum(map(bool, row)) > 1]
    return (named or wide or [[""] * sample.width])[-1]


def _with_parts(axis: Axis, sample: Grid, dates: Dates, headings: list[str]) -> Axis:
    """Add the columns that hold the month of each year, the day of each month and so on."""
    wanted = PARTS_OF.get(int(dates.months[dates.valid][-1]), ())
    body = sample.rows(slice(dates.valid.argmax(), None))
    timed = (dates.stamps != dates.stamps.astype("M8[D]"))[dates.valid].any()
    while wanted and not timed:
        free = [
            column for column in range(min(sample.width, SEARCHED)) if column not in axis.columns
        ]
        roles = {
            part_role(
                body.column(column), headings[column], wanted, column == axis.columns[-1] + 1
            ): column
            for column in reversed(free)
        }
        role = next((role for role in wanted if role in roles), None)
        if role is None:
            break
        column = roles[role]
        name = axis.name if axis.across else f"{axis.name} + {headings[column] or role}"
        longer = replace(axis, name=name, parts=(*axis.parts, (role, column)))
        if not _refines(axis.dates(sample, None), longer.dates(sample, None)):
            wanted = tuple(other for other in wanted if other != role)
            continue
        axis = longer
        wanted = {"month": ("day",), "day": PARTS_OF[0], "hour": ("minute",)}.get(role, ())
    return axis


def _refines(coarse: Dates, fine: Dates) -> bool:
    """Whether a part tells rows apart. "Hour" beside unrepeated dates is a measurement."""
    before, after = (len(pd.unique(d.stamps[d.valid])) for d in (coarse, fine))
    return fine.valid.sum() > 0.5 * coarse.valid.sum() and after > 1.1 * before
