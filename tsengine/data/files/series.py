"""Turn the groups of a table into regular series."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.data.files import limits
from tsengine.data.files.dates import regularity
from tsengine.data.files.grid import as_slice
from tsengine.data.files.headings import join, numbered
from tsengine.data.files.panels import KINDS, Groups
from tsengine.data.files.reshape import main_first
from tsengine.data.files.table import Table
from tsengine.data.series import trimmed
from tsengine.data.timeaxis import regularise
from tsengine.data.timeaxis.frequencies import CODES, LENGTHS, period_starts
from tsengine.data.timeaxis.regular import is_clock_change, needs_aggregate
from tsengine.data.timeaxis.spacing import MONTHS_IN, Spacing, fits_in_memory, spacing_of
from tsengine.data.timeaxis.words import label
from tsengine.errors import AnalysisError


@dataclass(frozen=True)
class Block:
    """The rows of one group, oldest first."""

    values: np.ndarray
    stamps: np.ndarray  # empty without dates
    spacing: Spacing | None = None

    def series(self, column: int, name: str) -> pd.Series:
        dated = len(self.stamps) > 0
        y = trimmed(pd.Series(self.values[:, column], self.stamps if dated else None, name=name))
        if not dated:
            return regularise(y.reset_index(drop=True))
        if 4 <= y.count() < 0.75 * len(y):  # perhaps a quarterly column in a monthly table
            own = spacing_of(y.dropna().index.unique())
            if own and (sparse := regularise(y.dropna(), own)).notna().mean() > 0.9:
                return sparse
        return regularise(y, self.spacing)


Places = dict[str, tuple[Block, int]]  # the block and column of each series, by name


class LazySeries(Mapping[str, pd.Series]):
    """Builds each series when it is asked for, since a panel can hold a hundred thousand."""

    def __init__(self, places: Places) -> None:
        self.places = places

    def __getitem__(self, name: str) -> pd.Series:
        block, column = self.places[name]
        return block.series(column, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def place_series(table: Table, groups: Groups, how: str | None, frequency: str | None) -> Places:
    """Where each series lies, by name. What was changed is added to the table's notes."""
    limits.require_at_most(limits.SERIES, len(groups) * len(table.names), "series")
    spacing = functools.cache(_spacing)  # the groups of a panel mostly share their dates
    blocks = [_block(table, rows, spacing) for _, rows in groups]
    if table.dates is not None:
        blocks = _regular_blocks(blocks, how, frequency, table.notes)
    filled = [~np.isnan(block.values).all(axis=0) for block in blocks]
    limits.require_at_most(limits.POINTS, max(len(b.values) for b in blocks), "points in a series")
    names, places = [], []
    for column in main_first(table):
        for (group, _), block, has_values in zip(groups, blocks, filled, strict=True):
            if has_values[column]:
                plain = len(table.names) == 1 and group not in ("", *KINDS.values())
                name = table.names[column]
                names.append(group if plain else join([group, name]) if group else name)
                places.append((block, column))
    return dict(zip(numbered(names), places, strict=True))


def _block(table: Table, rows: np.ndarray, find: Callable[[bytes], Spacing | None]) -> Block:
    if table.dates is None:
        return Block(table.values[as_slice(rows)], np.empty(0))
    stamps, months = table.dates.stamps, int(table.dates.months[rows[0]])
    own = stamps[as_slice(rows)]
    if (own[1:] < own[:-1]).any():
        rows = rows[np.argsort(own, kind="stable")]
    used = rows[table.expected[rows]]
    spacing = find(stamps[as_slice(used)].tobytes()) if len(used) >= 4 else None
    if months and not (spacing and spacing.months):
        spacing = Spacing(months)
    elif spacing is None and len(rows) > 1:
        spacing = find(stamps[rows].tobytes())
    if spacing and spacing.pauses and len(used) < len(rows):
        table.notes.append("Trading days without any value were taken as holidays, not as gaps.")
    return Block(table.values[as_slice(used)], stamps[as_slice(used)], spacing)


def _spacing(stamps: bytes) -> Spacing | None:
    return spacing_of(pd.DatetimeIndex(np.frombuffer(stamps, "M8[us]")).unique())


def _regular_blocks(
    blocks: list[Block], how: str | None, frequency: str | None, notes: list[str]
) -> list[Block]:
    """Combine values where dates repeat or are uneven, if `how` allows it."""
    stamps = np.concatenate([block.stamps for block in blocks])
    if any(block.spacing is None for block in blocks):
        shared = spacing_of(pd.DatetimeIndex(np.unique(stamps)))
        blocks = [Block(block.values, block.stamps, block.spacing or shared) for block in blocks]
    faults = [fault for block in blocks if (fault := _fault(block, notes))]
    if not faults:
        return blocks
    if how is None:
        raise needs_aggregate(faults[0])
    if frequency is None and all(block.spacing for block in blocks):
        repeats = sum(len(block.values) - len(np.unique(block.stamps)) for block in blocks)
        by_month = all(block.spacing and block.spacing.months for block in blocks)
        if repeats < 0.1 * len(stamps) or by_month or regularity(stamps) == 1:
            notes.append(f"Repeated dates were merged by their {how} ({repeats:,}×).")
            return [Block(*_merge(block, block.stamps, how), block.spacing) for block in blocks]
    frequency = frequency or _natural_frequency(stamps)
    notes.append(f"Rows were combined into a {frequency} {how}. Both end periods may be partial.")
    return [_resample(block, frequency, how, notes) for block in blocks]


def _fault(block: Block, notes: list[str]) -> str:
    repeated = block.stamps[1:][block.stamps[1:] == block.stamps[:-1]]
    if len(repeated):
        stamps = pd.DatetimeIndex(repeated)
        if not is_clock_change(stamps):
            return f"{label(stamps[0])} occurs more than once"
        notes.append("The hour that repeats when the clocks go back was averaged.")
    return "" if block.spacing else "The dates are not evenly spaced"


def _merge(block: Block, stamps: np.ndarray, how: str) -> tuple[np.ndarray, np.ndarray]:
    groups = pd.DataFrame(block.values).groupby(stamps)
    merged = groups.sum(min_count=1) if how == "sum" else groups.agg(how)
    return merged.to_numpy(), merged.index.to_numpy()


def _natural_frequency(stamps: np.ndarray) -> str:
    """The finest frequency at which few periods are empty."""
    index = pd.DatetimeIndex(np.unique(stamps))
    for frequency in LENGTHS:
        periods = index.to_period(CODES[frequency]).unique().asi8
        if len(periods) >= 0.9 * (periods[-1] - periods[0] + 1) and len(periods) > 1:
            return frequency
    return "yearly"


def _resample(block: Block, frequency: str, how: str, notes: list[str]) -> Block:
    if not len(block.values):
        return block
    starts = period_starts(pd.DatetimeIndex(block.stamps), frequency).to_numpy()
    values, starts = _merge(block, starts, how)
    length = LENGTHS[frequency]
    if not fits_in_memory((starts[-1] - starts[0]) / length, len(starts)):
        raise AnalysisError(
            f"Nearly every {frequency} period would be empty. Pass a coarser frequency.",
            argument="frequency",
            options=[name for name in LENGTHS if LENGTHS[name] > length],
        )
    periods = pd.period_range(starts[0], starts[-1], freq=CODES[frequency]).to_timestamp()
    if how == "sum" and len(periods) > len(starts):
        notes.append("Periods without any row count as zero.")
        values = pd.DataFrame(values, starts).reindex(periods, fill_value=0).to_numpy()
        starts = periods.to_numpy()
    months = MONTHS_IN.get(CODES[frequency], 0)
    return Block(values, starts, Spacing(months) if months else Spacing(step=length))
