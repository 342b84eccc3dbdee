"""From a file to its series, step by step."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pandas as pd

from tsengine.data.dataset import Dataset
from tsengine.data.files import limits
from tsengine.data.files.axis import Axis, find_axes
from tsengine.data.files.formats import open_sheets
from tsengine.data.files.grid import Grid
from tsengine.data.files.headings import join
from tsengine.data.files.numerals import ANY_NUMBER, DECIMALS
from tsengine.data.files.panels import split_panel
from tsengine.data.files.reshape import reshape
from tsengine.data.files.series import LazySeries, Places, place_series
from tsengine.data.files.spellings import DATE_ORDERS
from tsengine.data.files.table import Cell, Table, cut_table, no_numbers
from tsengine.data.series import trimmed
from tsengine.data.timeaxis import AGGREGATES, coarsen, describe, frequency_name
from tsengine.data.timeaxis.frequencies import LENGTHS, require_choice
from tsengine.data.timeaxis.regular import needs_aggregate
from tsengine.errors import AnalysisError

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]
NO_DATES = "no dates"
UNDATED_NOTE = "No dates were found, so the values are in the order of the file."


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """How a file was read. `sheet`, `time`, `date_order` and `decimal` can be passed to `read`."""

    sheets: tuple[str, ...]  # empty for formats without sheets
    sheet: str | None
    time_columns: tuple[str, ...]  # the likeliest first, and NO_DATES last
    time: str
    date_order: str | None  # None where the spelling leaves no choice
    decimal: str | None  # None where the file stores numbers as numbers
    preview: pd.DataFrame  # the top left cells as text
    unread_count: int
    unread: tuple[Cell, ...]  # the first few

    def describe(self, y: pd.Series) -> str:
        """Such as "monthly, January 1989 to February 2026, 446 values, 2 gaps, decimal comma"."""
        order = [f"{self.date_order} dates"] if self.date_order else []
        return ", ".join([describe(y), *order, *["decimal comma"] * (self.decimal == ",")])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FileData(Dataset):
    """Every series in a file, the likeliest main one first."""

    reading: Reading


def read(
    source: Source,
    *,
    name: str = "",
    sheet: str | None = None,
    time: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    aggregate: str | None = None,
    frequency: str | None = None,
) -> FileData:
    """Every series in a CSV, TSV, text, xlsx, xls, ods, JSON or Parquet file.

    `source` is a path, bytes or an open file, and `name` its name where it has none. The other
    arguments correct the reading. Where the file cannot settle one of them, the AnalysisError
    names it and lists its options.
    """
    for argument, value, options in (
        ("date_order", date_order, DATE_ORDERS),
        ("decimal", decimal, DECIMALS),
        ("aggregate", aggregate, AGGREGATES),
        ("frequency", frequency, LENGTHS),
    ):
        if value is not None:
            require_choice(argument, value, options)
    content, own_name = _load(source)
    grids = {key: grid for key, grid in open_sheets(content, decimal).items() if grid.ids.size}
    sheets = tuple(key for key in grids if key)
    if not grids:
        raise no_numbers()
    if sheet is not None:
        require_choice("sheet", sheet, sheets)
    axes = {key: find_axes(grid) for key, grid in grids.items() if sheet in (None, key)}
    main = _main_sheet(grids, axes)

    def read_sheet(key: str, chosen: list[Axis]) -> tuple[Table, Places]:
        table = cut_table(grids[key], chosen, date_order, decimal)
        table, groups = split_panel(reshape(table, wrapped=grids[key].separator == " "))
        return table, place_series(table, groups, aggregate, frequency)

    chosen = _chosen_first(axes[main], time)
    table, places = read_sheet(main, chosen)
    if not places:
        raise no_numbers()
    notes = [UNDATED_NOTE] * (not axes[main]) + table.notes
    if time is None and chosen and not (chosen[0].certain or chosen[0].across):
        notes.append(f"The numbers in {chosen[0].name!r} run like dates and were taken as such.")
    for key in (key for key in axes if key != main and axes[key] and axes[key][0].periods > 1):
        try:
            other, more = read_sheet(key, axes[key])
        except AnalysisError:
            notes.append(f"Sheet {key!r} was left out. Choose it to see why.")
            continue
        places |= {join([key, label]): place for label, place in more.items()}
        notes += [f"Sheet {key!r}: {note}" for note in other.notes]
    series = LazySeries(places)
    return FileData(
        title=Path(name or own_name).name or "Your data",
        series=_coarsened(series, frequency, aggregate, notes) if frequency else series,
        notes=tuple(dict.fromkeys(notes)),
        reading=Reading(
            sheets=sheets,
            sheet=main or None,
            time_columns=(*(axis.name for axis in axes[main]), NO_DATES),
            time=chosen[0].name if chosen else NO_DATES,
            date_order=table.dates.order if table.dates else None,
            decimal=table.decimal,
            preview=grids[main].preview(),
            unread_count=table.unread_count,
            unread=table.unread,
        ),
    )


def _load(source: Source) -> tuple[bytes, str]:
    if isinstance(source, (str, os.PathLike)):
        try:
            file = Path(source).open("rb")  # noqa: SIM115
        except (OSError, ValueError) as error:
            remedy = "Pass the path of a file on this computer."
            raise AnalysisError(f"Cannot open {str(source)[:200]!r}. {remedy}") from error
        with file:
            return _load(file)
    if hasattr(source, "getvalue"):  # an upload may have been read before
        content = source.getvalue()
    else:
        content = source.read(limits.FILE_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(content, str | bytes | bytearray | memoryview):
        raise AnalysisError(f"Pass a path, bytes or an open file, and not {type(source).__name__}.")
    limits.require_at_most(limits.FILE_BYTES, len(content), "bytes")
    own_name = str(getattr(source, "name", ""))
    return content.encode() if isinstance(content, str) else bytes(content), own_name


def _main_sheet(grids: dict[str, Grid], axes: dict[str, list[Axis]]) -> str:
    """The first sheet with dates and a fair share of the numbers."""
    sizes = {
        key: grids[key].rows(slice(300)).columns(slice(100)).matches(ANY_NUMBER).sum()
        for key in axes
    }
    return max(axes, key=lambda key: (sizes[key] > max(sizes.values()) / 10, bool(axes[key])))


def _chosen_first(axes: list[Axis], time: str | None) -> list[Axis]:
    if time in (None, NO_DATES):
        return [] if time else axes
    chosen = next((axis for axis in axes if time in (axis.name, axis.name.split(" + ")[0])), None)
    if not chosen:
        require_choice("time", time, [*(axis.name for axis in axes), NO_DATES])
    return sorted(axes, key=lambda axis: axis is not chosen)


def _coarsened(
    series: LazySeries, frequency: str, how: str | None, notes: list[str]
) -> dict[str, pd.Series]:
    done, errors = {}, []
    for key, y in series.items():
        if frequency_name(y.index) == frequency:
            done[key] = y
        elif how is None:
            raise needs_aggregate(f"The data are not {frequency}")
        else:
            try:
                done[key] = trimmed(coarsen(y, frequency, how))
                notes.append(f"Each value is a {frequency} {how}. Partial periods were left out.")
            except AnalysisError as error:
                errors.append(error)
    if not done:
        raise errors[0]
    notes += [f"{len(errors):,} series could not be made {frequency}."] * bool(errors)
    return done
