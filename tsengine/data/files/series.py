"""Building regular series from the groups of rows in a table."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from tsengine.data.description import Description, describe
from tsengine.data.files import aggregation, limits
from tsengine.data.files.columns import (
    MEASURE,
    Keys,
    column_keys,
    has_no_sum,
    is_additive,
    is_identifier,
    main_first,
    without_totals,
)
from tsengine.data.files.dates import regularity
from tsengine.data.files.grid import as_slice
from tsengine.data.files.headings import join, numbered
from tsengine.data.files.panels import (
    KINDS,
    Group,
    Groups,
    categories,
    split_transactions,
    whole_table,
)
from tsengine.data.files.table import FileTable
from tsengine.data.series import trimmed
from tsengine.data.timeaxis import AGGREGATES, label, regularise
from tsengine.data.timeaxis.frequencies import require_choice
from tsengine.data.timeaxis.regular import is_clock_change, needs_aggregate
from tsengine.data.timeaxis.spacing import DAY, Spacing, spacing_of
from tsengine.wording import counted, quoted_listing

T = TypeVar("T")
MEASURE_HEADING = r"(?i)(indicator|measure|metric|variable)s?([ _]name)?|series name"


@dataclass(frozen=True)
class Block:
    """The rows of one group, oldest first."""

    group: Group
    values: np.ndarray
    stamps: np.ndarray  # empty without dates
    spacing: Spacing | None = None
    periods: pd.PeriodIndex | None = None  # set if the rows are transactions to aggregate


class Place(NamedTuple):
    """Where one series is found in a table."""

    block: Block
    column: int
    keys: Keys  # those of the column
    how: str | None  # how the rows of a period, or else of a date, become one value

    def series(self, name: str) -> pd.Series:
        block, column, _, how = self
        if not len(block.stamps):
            y = trimmed(pd.Series(block.values[:, column], name=name))
            return regularise(y.reset_index(drop=True))
        y = pd.Series(block.values[:, column], block.stamps, name=name)
        if how and block.periods is not None:
            combined = aggregation.by_period(y, how, block.periods)
            return trimmed(combined) if combined.count() else combined
        if how:
            y = aggregation.by_date(y, how)
        y = trimmed(y)
        if 4 <= y.count() < 0.75 * len(y):  # perhaps a quarterly column in a monthly table
            own_spacing = spacing_of(y.dropna().index.unique())
            if own_spacing:
                coarser = regularise(y.dropna(), own_spacing)
                if coarser.notna().mean() > 0.9:
                    return coarser
        return regularise(y, block.spacing)

    def description(self, _: str) -> Description:
        keys = self.block.group.keys + self.keys
        measures = [key for key in keys if re.fullmatch(MEASURE_HEADING, key[0])]
        others = [key for key in keys if key not in measures]
        measure = join(label for _, label in measures)
        is_summed = self.block.periods is not None and self.how in aggregation.SUMS
        if is_summed and not describe(measure).adds_up:
            return Description(measure=measure, keys=tuple(others), aggregation="sum")
        return Description(measure=measure, keys=tuple(others))


Places = dict[str, Place]  # by the name of the series


@dataclass(frozen=True)
class Layout:
    """The block and column in which each series of one table is found."""

    places: Places
    frequencies: tuple[str, ...] = ()  # those that transactions can be aggregated to
    totals: list[str] = field(default_factory=list)  # the series that add up several others
    is_regular: bool = True  # whether the rows are series even without being combined
    split_columns: tuple[str, ...] = ()  # those by which transactions can be split


class OnDemand(Mapping[str, T]):
    """A mapping that builds each value on demand, since a panel can hold 100,000 series."""

    def __init__(self, places: Places, build: Callable[[Place, str], T]) -> None:
        self.places = places
        self.build = build

    def __getitem__(self, name: str) -> T:
        return self.build(self.places[name], name)

    def __contains__(self, name: object) -> bool:
        return name in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def locate_series(
    table: FileTable,
    groups: Groups,
    how: str | None,
    frequency: str | None,
    split_by: Sequence[str] | None,
) -> Layout:
    """Locate each series by name, and add any changes to the data to the table's notes."""
    limits.require_at_most(limits.SERIES, len(groups) * len(table.names), "series")
    find_spacing = functools.cache(_spacing)  # the groups of a panel mostly share their dates
    groups = _without_total_keys(table, groups)
    blocks = [_block(table, group, find_spacing) for group in groups]
    if table.dates is None:
        return Layout(_places(table, blocks, main_first(table), how=None))
    if any(block.spacing is None for block in blocks):
        shared = _spacing(np.sort(pd.unique(table.dates.stamps[table.expected])).tobytes())
        blocks = [replace(block, spacing=block.spacing or shared) for block in blocks]
    irregularities = [_irregularity(block, table.notes) for block in blocks]
    irregularity = next(filter(None, irregularities), "")
    if irregularity and how is None:
        if all(map(is_identifier, table.names)):
            raise needs_aggregate(irregularity, (aggregation.COUNT,))
        raise needs_aggregate(irregularity, (*AGGREGATES, aggregation.COUNT))
    skips_days = _skips_days(table, blocks)
    by_rows = how in (aggregation.COUNT, aggregation.SUM_OF_ROWS) or (
        skips_days and bool(irregularity or frequency)
    )
    if how is None or not (irregularity or by_rows):
        return _as_regular(table, blocks, how=None, is_transactions=skips_days)
    keys = categories(table) if len(groups) == 1 else {}
    parts = _without_total_keys(table, split_transactions(keys, split_by) if keys else [])
    needs_periods = by_rows or parts or frequency or split_by is not None
    if not needs_periods and _merges_by_date(table, blocks, how):
        layout = _as_regular(table, blocks, how, is_transactions=True)
    else:
        layout = _as_transactions(table, blocks, parts or groups, how, frequency)
    return replace(layout, is_regular=not irregularity, split_columns=tuple(keys))


def _as_regular(
    table: FileTable, blocks: list[Block], how: str | None, is_transactions: bool
) -> Layout:
    """Lay out each group at its own frequency, with a total if the groups' sales add up."""
    assert table.dates is not None
    columns = main_first(table)
    places = _places(table, blocks, columns, how)
    totals: Places = {}
    months = _months_per_date(blocks)
    searched = columns[:200] if len(blocks) > 1 and not months else []
    additive = [column for column in searched if is_additive(table.names[column])]
    if additive and _add_up(table, [block.group for block in blocks]):
        whole = _block(table, whole_table(table)[0], _spacing)
        if whole.spacing and whole.spacing.step == (blocks[0].spacing or whole.spacing).step:
            names = {table.names[column]: column for column in additive}
            totals = {
                name: Place(whole, column, ((MEASURE, name),), "sum")
                for name, column in names.items()
                if name not in places
            }
    frequencies = aggregation.frequencies_for(table.dates.stamps, months) if is_transactions else ()
    return Layout(places | totals, frequencies, list(totals))


def _as_transactions(
    table: FileTable, blocks: list[Block], groups: Groups, how: str, frequency: str | None
) -> Layout:
    """Lay out transactions as a total and then each group, aggregated to the same periods."""
    assert table.dates is not None
    stamps = np.sort(pd.unique(table.dates.stamps))
    months = _months_per_date(blocks)
    frequencies = aggregation.frequencies_for(stamps, months)
    frequency = frequency or aggregation.natural_frequency(stamps, frequencies, how)
    require_choice("frequency", frequency, frequencies)
    periods = aggregation.covered_periods(stamps, months, frequency, how, table.notes)
    columns = main_first(table, is_transactions=True)
    columns = [column for column in columns if not is_identifier(table.names[column])] or columns
    headings = {heading for group in groups for heading, _ in group.keys}
    columns = [column for column in columns if table.names[column] not in headings] or columns
    is_panel = len(blocks) > 1
    has_parts = _add_up(table, groups)
    if len(groups) > 1 and (not is_panel or (has_parts and how in aggregation.SUMS)):
        groups = whole_table(table) + groups
    limits.require_at_most(limits.SERIES, len(groups) * len(columns), "series")
    combined = []
    for group in groups:
        which = as_slice(_oldest_first(table.dates.stamps, group.rows))
        rows = table.values[which], table.dates.stamps[which]
        combined.append(Block(group, *rows, periods=periods))
    places = _places(table, combined, columns, how)
    wholes = [name for name, place in places.items() if not place.block.group.name]
    totals = [name for name in wholes if len(groups) > 1 and places[name].how in aggregation.SUMS]
    return Layout(places, frequencies, totals)


def _averaged(table: FileTable, columns: list[int], how: str | None) -> set[int]:
    """Find the columns that have no sum, such as prices and rates, and note that they are averaged.

    If there is no other column, the sum was asked for these, as for the prices on a till roll.
    """
    if how not in aggregation.SUMS:
        return set()
    found = [column for column in columns if has_no_sum(table.names[column])]
    if len(found) in (0, len(columns)):
        return set()
    names = quoted_listing([table.names[column] for column in found], 3)
    table.notes.append(f"The rows of {names} are averaged, since their sum would mean nothing.")
    return set(found)


def _places(table: FileTable, blocks: list[Block], columns: list[int], how: str | None) -> Places:
    points = max(len(block.values if block.periods is None else block.periods) for block in blocks)
    limits.require_at_most(limits.POINTS, points, "points in a series")
    filled = []
    for block in blocks:
        has_values = ~np.isnan(block.values[:1]).all(axis=0)  # the first row usually suffices
        filled.append(has_values if has_values.all() else ~np.isnan(block.values).all(axis=0))
    keys = column_keys(table, columns, any(block.group.keys for block in blocks))
    # Links store names, so a secondary column must not lengthen those of the main one.
    main = [column for column in columns if table.names[column] not in table.secondary]
    averaged = _averaged(table, columns, how)
    names = []
    places = []
    for column, own_keys in zip(columns, keys, strict=True):
        for block, has_values in zip(blocks, filled, strict=True):
            if not has_values[column]:
                continue
            group = block.group.name
            if not group:
                names.append(table.names[column])
            elif main == [column] and group not in KINDS.values():
                names.append(group)
            else:
                names.append(join([group, table.names[column]]))
            places.append(Place(block, column, own_keys, "mean" if column in averaged else how))
    return dict(zip(numbered(names), places, strict=True))


def _oldest_first(stamps: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Sort rows by date. Equal dates follow the file's direction, so the last is the latest."""
    own = stamps[as_slice(rows)].view("i8")  # whole numbers compare faster than dates
    backwards = np.count_nonzero(own[1:] < own[:-1])
    if not backwards:
        return rows
    if backwards > np.count_nonzero(own[1:] > own[:-1]):
        rows = rows[::-1]
    return rows[np.argsort(stamps[rows], kind="stable")]


def _block(
    table: FileTable, group: Group, find_spacing: Callable[[bytes], Spacing | None]
) -> Block:
    rows = group.rows
    if table.dates is None:
        return Block(group, table.values[as_slice(rows)], np.empty(0))
    stamps = table.dates.stamps
    months = int(table.dates.months[rows[0]])
    rows = _oldest_first(stamps, rows)
    used = rows[table.expected[rows]]
    which = as_slice(used)
    spacing = find_spacing(stamps[which].tobytes()) if len(used) >= 4 else None
    if months and not (spacing and spacing.months):
        spacing = Spacing(months)
    elif spacing is None and len(rows) > 1:
        spacing = find_spacing(stamps[rows].tobytes())
    if spacing and spacing.pauses and len(used) < len(rows):
        table.notes.append("Trading days with no values were treated as holidays, not as gaps.")
    return Block(group, table.values[which], stamps[which], spacing)


def _spacing(stamps: bytes) -> Spacing | None:
    return spacing_of(pd.DatetimeIndex(np.frombuffer(stamps, "M8[us]")).unique())


def _irregularity(block: Block, notes: list[str]) -> str:
    """Say why the rows are not a regular series, or return "" if they are one."""
    repeated = block.stamps[1:][block.stamps[1:] == block.stamps[:-1]]
    if len(repeated):
        stamps = pd.DatetimeIndex(pd.unique(repeated))
        if not is_clock_change(stamps):
            return f"{label(stamps[0])} occurs more than once"
        notes.append("The hour that repeats when the clocks go back was averaged.")
    if block.spacing is None or (block.spacing.months == 1 and _are_occasional(block.stamps)):
        return "The dates are not evenly spaced"
    return ""


def _are_occasional(stamps: np.ndarray) -> bool:
    """Tell whether roughly monthly dates fall on any day and skip months, as meetings do."""
    stamps = pd.unique(stamps)
    months = stamps.astype("M8[M]")
    if len(stamps) < 4 or np.mean(np.diff(months).astype(int) > 1) < 0.15:
        return False
    return bool(np.ptp(stamps - months) > 10 * DAY)


def _months_per_date(blocks: list[Block]) -> int:
    """Return how many months each date stands for, or 0 if it stands for a day or less."""
    months = min(block.spacing.months if block.spacing else 0 for block in blocks)
    return 0 if months == 1 and _are_occasional(blocks[0].stamps) else months


def _skips_days(table: FileTable, blocks: list[Block]) -> bool:
    """Tell whether days without a row had no events, as with sales or if many are missing."""
    assert table.dates is not None
    if len(table.names) > 200:
        return False
    span = np.ptp(table.dates.stamps)
    additive = any(map(is_additive, table.names))
    for block in blocks[:200]:
        rows = block.group.rows
        spacing = block.spacing
        if spacing is None or spacing.months or spacing.step != DAY:
            continue
        days = (span if additive else np.ptp(table.dates.stamps[rows])) // DAY + 1
        if len(rows) < days and (additive or (not spacing.pauses and len(rows) < 0.9 * days)):
            return True
    return False


def _without_total_keys(table: FileTable, groups: Groups) -> Groups:
    main = np.abs(np.nan_to_num(table.values[:, main_first(table)[0]]))
    sizes = [main[group.rows].sum() for group in groups]
    kept = without_totals([group.keys for group in groups], sizes)
    return [
        Group(group.name, group.rows, keys, is_total=keys != group.keys)
        for group, keys in zip(groups, kept, strict=True)
    ]


def _add_up(table: FileTable, groups: Groups) -> bool:
    """Tell whether the groups are separate parts of one total."""
    assert table.dates is not None
    if len(groups) < 2 or np.ptp(table.dates.months):
        return False
    return all(group.name and not group.is_total for group in groups)


def _merges_by_date(table: FileTable, blocks: list[Block], how: str) -> bool:
    """Tell whether merging the rows that share a date makes them regular, and note it if so."""
    if how not in AGGREGATES or not all(block.spacing for block in blocks):
        return False
    stamps = np.concatenate([block.stamps for block in blocks])
    repeats = sum(len(block.stamps) - len(np.unique(block.stamps)) for block in blocks)
    if not repeats:
        return False
    if repeats >= 0.1 * len(stamps) and not _months_per_date(blocks) and regularity(stamps) < 1:
        return False
    rows = counted(repeats, "row")
    table.notes.append(f"A date was repeated in {rows}. Such rows were merged by their {how}.")
    return True
