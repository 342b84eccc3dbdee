"""The `read` function, which takes a file through every step from bytes to series."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from tsengine.data.dataset import Dataset
from tsengine.data.files import aggregation, limits
from tsengine.data.files.axis import Axis, find_axes
from tsengine.data.files.date_formats import DATE_ORDERS
from tsengine.data.files.formats import open_sheets
from tsengine.data.files.grid import Grid
from tsengine.data.files.headings import join, numbered, split_sections
from tsengine.data.files.missing_codes import CODE_READINGS, resolve_missing_codes
from tsengine.data.files.numerals import ANY_NUMBER, DECIMALS
from tsengine.data.files.panels import is_cross_section, split_panel
from tsengine.data.files.reshape import reshape
from tsengine.data.files.series import Layout, OnDemand, Place, Places, locate_series
from tsengine.data.files.table import Cell, FileTable, extract_table, no_numbers_error
from tsengine.data.series import trimmed
from tsengine.data.timeaxis import coarsen, describe, frequency_name
from tsengine.data.timeaxis.frequencies import LENGTHS, require_choice
from tsengine.data.timeaxis.regular import needs_aggregate
from tsengine.errors import AnalysisError

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]
NO_DATES = "no dates"
UNDATED_NOTE = "No dates were found, so the values are in the order of the file."


@dataclass(frozen=True, eq=False, kw_only=True)
class FileReading:
    """How a file was read. A field named like an argument of `read` can be passed to it."""

    sheets: tuple[str, ...]  # empty for formats without sheets
    sheet: str | None
    time_columns: tuple[str, ...]  # the likeliest first, and NO_DATES last
    time: str
    date_order: str | None  # None where the spelling leaves no choice
    decimal: str | None  # None where the file stores numbers as numbers
    encoding: str | None  # None unless the file is text with letters beyond ASCII
    codes: str | None  # None unless some number looks like a code for a missing value
    frequencies: tuple[str, ...]  # those that transactions can be aggregated to
    split_columns: tuple[str, ...]  # those that transactions can be split by
    is_regular: bool  # False if the rows make no series without `aggregate`
    preview: pd.DataFrame  # the top left cells as text
    unread_count: int
    unread: tuple[Cell, ...]  # the first few

    def describe(self, y: pd.Series) -> str:
        """Describe a series and how it was read, as in "monthly, ..., decimal comma"."""
        parts = [describe(y)]
        if self.date_order:
            parts.append(f"{self.date_order} dates")
        if self.decimal == ",":
            parts.append("decimal comma")
        return ", ".join(parts)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FileData(Dataset):
    """Every series in a file, the likeliest main one first."""

    reading: FileReading
    totals: frozenset[str] = frozenset()  # the series that add up the others

    def label(self, key: str) -> str:
        return f"{key} (total)" if key in self.totals else key


class ReadOptions(NamedTuple):
    """The arguments of `read` that apply to every table of a file."""

    date_order: str | None
    decimal: str | None
    codes: str | None
    aggregate: str | None
    frequency: str | None
    split_by: Sequence[str] | None


ALLOWED_OPTIONS: dict[str, Collection[str]] = {
    "date_order": DATE_ORDERS,
    "decimal": DECIMALS,
    "codes": CODE_READINGS,
    "aggregate": aggregation.METHODS,
    "frequency": LENGTHS,
}


class Part(NamedTuple):
    """A sheet, or one of the tables stacked in it."""

    sheet: str
    grid: Grid
    axes: list[Axis]


def read(
    source: Source,
    *,
    name: str = "",
    sheet: str | None = None,
    time: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    codes: str | None = None,
    aggregate: str | None = None,
    frequency: str | None = None,
    split_by: str | Sequence[str] | None = None,
) -> FileData:
    """Read every series in a CSV, text, Excel, ODS, JSON, Parquet, Stata or SAS file.

    The layout is detected, and the arguments from `sheet` on correct it. Where the file is
    ambiguous, an AnalysisError names the argument to pass and lists its options.

    Parameters
    ----------
    source : str, path, bytes or file object
        The path of the file, its content, or an open file.
    name : str, optional
        The title of the data. The default is the file's name.
    sheet : str, optional
        The only sheet to read. The default is the main sheet and all others with dates.
    time : str, optional
        The heading of the time column, or "no dates" to keep the order of the rows.
    date_order : str, optional
        "day-first", "month-first" or "year-first".
    decimal : str, optional
        The decimal mark, "." or ",".
    encoding : str, optional
        A text encoding, such as "utf-8" or "cp1252".
    codes : str, optional
        Whether numbers such as -999 are "missing" or real "values".
    aggregate : str, optional
        How to combine the rows of a period: "sum", "mean", "last", "count", or "sum-of-rows",
        which takes gaps as zero.
    frequency : str, optional
        The period to aggregate to: "hourly", "daily", "weekly", "monthly", "quarterly" or "yearly".
    split_by : str or list of str, optional
        The columns by which to split a list of transactions, with a series for each combination
        of their values. The default is each column of up to 200 labels in turn.

    Returns
    -------
    FileData
        The series by name, the likeliest main one first. `notes` lists what was changed or left
        out, and `reading` tells how the file was read.

    Examples
    --------
    >>> import tsengine as ts
    >>> data = ts.read(b"Month,Sales\\n2024-01,10\\n2024-02,12\\n2024-04,15\\n")
    >>> data["Sales"].tolist()
    [10.0, 12.0, nan, 15.0]
    """
    if isinstance(split_by, str):
        split_by = [split_by]
    options = ReadOptions(date_order, decimal, codes, aggregate, frequency, split_by)
    for argument, allowed in ALLOWED_OPTIONS.items():
        if getattr(options, argument) is not None:
            require_choice(argument, getattr(options, argument), allowed)
    content, own_name = _load(source)
    grids = open_sheets(content, decimal, encoding)
    sheets = tuple(key for key, grid in grids.items() if key and grid.ids.size)
    if sheet is not None:
        require_choice("sheet", sheet, sheets)
    parts = [
        Part(key, section, find_axes(section))
        for key, grid in grids.items()
        if grid.ids.size and sheet in (None, key)
        for section in split_sections(grid)
    ]
    main = _main_part(parts)
    axes = _chosen_first(main.axes, time)
    table, codes_used, layout = _read_table(main.grid, axes, options)
    if split_by and not layout.split_columns:
        message = "Only a list of transactions can be split by its columns. Leave out split_by."
        raise AnalysisError(message, "split_by")
    notes = table.notes if main.axes else [UNDATED_NOTE, *table.notes]
    if time is None:
        _check_guessed_time(table, axes, notes)
    places = dict(layout.places)
    for part in parts:
        if part is not main:
            _add_part(part, main, options, places, notes)
    series: Mapping[str, pd.Series] = OnDemand(places, Place.series)
    is_combined = any(place.block.periods is not None for place in layout.places.values())
    if frequency and not is_combined:
        series = _coarsened(series, frequency, aggregate, notes)
    return FileData(
        title=Path(name or own_name).name or "Your data",
        series=series,
        descriptions=OnDemand({key: places[key] for key in series}, Place.description),
        notes=tuple(dict.fromkeys(notes)),
        totals=frozenset(layout.totals),
        reading=FileReading(
            sheets=sheets,
            sheet=main.sheet or None,
            time_columns=(*(axis.name for axis in main.axes), NO_DATES),
            time=axes[0].name if axes else NO_DATES,
            date_order=table.dates.order if table.dates else None,
            decimal=table.decimal,
            encoding=main.grid.encoding,
            codes=codes_used,
            frequencies=layout.frequencies,
            split_columns=layout.split_columns,
            is_regular=layout.is_regular,
            preview=grids[main.sheet].preview(),
            unread_count=table.unread_count,
            unread=table.unread,
        ),
    )


def _load(source: Source) -> tuple[bytes, str]:
    """Return the file's content, and its name if it has one."""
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
        raise AnalysisError(f"Pass a path, bytes or an open file, not {type(source).__name__}.")
    limits.require_at_most(limits.FILE_BYTES, len(content), "bytes")
    own_name = str(getattr(source, "name", ""))
    if isinstance(content, str):
        return content.encode(), own_name
    return bytes(content), own_name


def _main_part(parts: list[Part]) -> Part:
    """Choose the first table that has dates and at least a tenth of the largest's numbers."""
    if not parts:
        raise no_numbers_error()
    corners = [part.grid.rows(slice(300)).columns(slice(100)) for part in parts]
    sizes = [corner.matches(ANY_NUMBER).sum() for corner in corners]
    large = [part for part, size in zip(parts, sizes, strict=True) if size >= max(sizes) / 10]
    return next((part for part in large if part.axes), large[0])


def _chosen_first(axes: list[Axis], time: str | None) -> list[Axis]:
    if time is None:
        return axes
    if time == NO_DATES:
        return []
    chosen = next((axis for axis in axes if time in (axis.name, axis.name.split(" + ")[0])), None)
    if not chosen:
        require_choice("time", time, [*(axis.name for axis in axes), NO_DATES])
    return sorted(axes, key=lambda axis: axis is not chosen)


def _read_table(
    grid: Grid, axes: list[Axis], options: ReadOptions
) -> tuple[FileTable, str | None, Layout]:
    """Read one table, and return it with its reading of missing-value codes and its layout."""
    counting = options.aggregate == aggregation.COUNT
    table = extract_table(grid, axes, options.date_order, options.decimal, counting)
    table = reshape(table, wrapped=grid.separator == " ")
    codes_used = resolve_missing_codes(table, options.codes)
    table, groups = split_panel(table)
    layout = locate_series(table, groups, options.aggregate, options.frequency, options.split_by)
    if not layout.places:
        raise no_numbers_error()
    return table, codes_used, layout


def _check_guessed_time(table: FileTable, axes: list[Axis], notes: list[str]) -> None:
    if axes and not (axes[0].certain or axes[0].across):
        notes.append(f"The numbers in {axes[0].name!r} look like dates and were read as dates.")
    if not axes and is_cross_section(table):
        raise AnalysisError(
            "The file has no dates, and its rows seem to list people or things rather than "
            f"points in time. To analyse them in their order anyway, pass time={NO_DATES!r}.",
            argument="time",
            options=[NO_DATES],
        )


def _add_part(
    part: Part, main: Part, options: ReadOptions, places: Places, notes: list[str]
) -> None:
    """Add the series of another sheet or table to `places`, and its notes to `notes`."""
    same_sheet = part.sheet == main.sheet
    is_dated = bool(part.axes) and part.axes[0].periods > 1
    title = f"Sheet {part.sheet!r}"
    if same_sheet:
        title = f"The table from row {part.grid.rows_above + 1}"
    elif not is_dated:
        return
    if main.axes and not is_dated:
        notes.append(f"{title} has no dates, and was left out.")
        return
    try:
        table, _, layout = _read_table(part.grid, part.axes, options._replace(split_by=None))
    except AnalysisError as error:
        notes.append(f"{title} was left out. {error.cause}")
        return
    names = [name if same_sheet else join([part.sheet, name]) for name in layout.places]
    names = numbered([*places, *names])[len(places) :]
    places.update(zip(names, layout.places.values(), strict=True))
    notes += [f"{title}: {note}" for note in table.notes]


def _coarsened(
    series: Mapping[str, pd.Series], frequency: str, how: str | None, notes: list[str]
) -> dict[str, pd.Series]:
    """Aggregate regular series to a coarser frequency, leaving out those that cannot be."""
    done = {}
    errors = []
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
    if errors:
        notes.append(f"{len(errors):,} series could not be converted to {frequency} values.")
    return done
