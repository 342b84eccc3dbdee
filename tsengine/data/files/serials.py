"""Dates written as bare numbers: 1997, 1949.083, 199701, 19970131, Excel's days, Unix time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.dates import (
    Dates,
    assemble,
    in_seconds,
    regularity,
    week_starts,
    with_century,
)
from tsengine.data.files.grid import matches

EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
EXCEL_NOTE = "The dates were read as Excel's day numbers."
UNIX_EPOCH = np.datetime64("1970-01-01", "us")


def bare_numbers(cells: pa.Array) -> np.ndarray:
    bare = matches(cells, r"-?\d{1,19}(?:[.,]\d+)?(?:[eE]\+\d\d)?")
    numbers = np.full(len(cells), np.nan)
    numbers[bare] = pc.replace_substring(cells.filter(bare), ",", ".").cast("f8")
    return numbers


def with_day_numbers(dates: Dates, cells: pa.Array) -> Dates:
    """Among written dates, a cell that has lost its format shows Excel's day number."""
    rows = np.flatnonzero(~dates.valid)
    rows = rows[matches(cells.take(rows), r"[2-5]\d{4}")]
    if not len(rows) or not (dates.valid & (dates.months == 0)).any():
        return dates
    stamps = dates.stamps.copy()
    stamps[rows] = EXCEL_EPOCH + in_seconds(bare_numbers(cells.take(rows)) * 86400)
    return replace(dates, stamps=stamps, notes=(*dates.notes, EXCEL_NOTE))


def read_serials(numbers: np.ndarray, role: str | None) -> Dates | None:
    """The reading that fits the column. `role` is what its heading says, if it speaks of time."""
    count = np.isfinite(numbers).sum()
    if not count or (np.nanmax(np.abs(numbers)) < 1000 and role != "year"):
        return None
    readings = [one for one in _readings(numbers, role) if one.valid.sum() >= 0.75 * count]
    if len(readings) > 1 and not np.all(numbers[np.isfinite(numbers)] % 1 == 0):
        return max(readings, key=lambda reading: regularity(reading.stamps))
    return readings[0] if readings else None


def _readings(numbers: np.ndarray, role: str | None) -> Iterator[Dates]:
    known = numbers[np.isfinite(numbers)]
    if np.mean(known % 1 == 0) > 0.75:  # the rest are footnotes
        numbers, known = np.where(numbers % 1 == 0, numbers, np.nan), known[known % 1 == 0]

    def dates(stamps: np.ndarray, months: int, *notes: str) -> Dates:
        return Dates(stamps, np.full(len(numbers), months), notes=notes)

    whole, fraction = np.divmod(numbers, 1)
    if (known % 1 == 0).all():
        short = role == "year" and known.min() > 1
        years, notes = with_century(numbers) if short else (numbers, ())
        plausible = (years >= 1500) & (years <= 2200) if role != "year" else years < 2500
        yield dates(assemble(np.where(plausible, years, np.nan), 1), 12, *notes)
        yield dates(assemble(numbers // 100, numbers % 100), 1)
        if role and known.max() < 2.1e5:
            yield dates(week_starts(assemble(numbers // 100, 1), numbers % 100), 0)
        if 19_000 < known.min() < known.max() < 21_000:
            yield dates(assemble(numbers // 10, numbers % 10 * 3 - 2), 3)
        for clock_digits in (0, 2, 4, 6):
            day, clock = np.divmod(numbers, 10**clock_digits)
            clock = clock * 10 ** (6 - clock_digits)
            seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
            year = np.where((day > 1.7e7) & (day < 2.1e7), day // 10_000, 0)
            yield dates(assemble(year, day // 100 % 100, day % 100) + in_seconds(seconds), 0)
    elif np.mean(in_range := (known >= 1500) & (known <= 2200)) > 0.9:  # but for a total
        known = known[in_range]
        if np.allclose(known, known.round(2), rtol=0):
            yield dates(assemble(whole, np.rint(fraction * 100)), 1)  # 1997.01 to 1997.12
        if np.allclose(known, known.round(1), rtol=0) and (known % 1 > 0).all():
            yield dates(assemble(whole, np.rint(fraction * 10) * 3 - 2), 3)  # 1997.1 to 1997.4
        step = np.diff(np.unique(known)).min(initial=1) * 12
        for months in (1, 3, 6, 12):
            if abs(step / months - 1) < 0.22:  # the tenth allows for 1949.08
                month = np.floor(numbers * 12 / months + 0.1) * months
                yield dates(assemble(month // 12, month % 12 + 1), months)
        if 0.015 < step < 0.78 and role:  # days or weeks, stamped at their start or their middle
            start, end = assemble(whole, 1), assemble(whole + 1, 1)
            days = np.floor(fraction * ((end - start) / np.timedelta64(1, "D")) + 0.25)
            yield dates(start + in_seconds(days * 86400), 0)
    if role in ("time", "day", "month", "week", "quarter") and np.median(known) > 10_000:
        seconds = np.where((numbers >= 1) & (numbers <= 73_050), np.rint(numbers * 86400), np.nan)
        yield dates(EXCEL_EPOCH + in_seconds(seconds), 0, EXCEL_NOTE)
    seconds = numbers / 1000 ** (np.log10(np.maximum(numbers, 1e9)) // 3 - 3)
    if not 1e9 <= np.nanmin(seconds) <= np.nanmax(seconds) < 2.2e9:  # only these may mix units
        seconds = numbers / 1000 ** np.searchsorted([4.2e9, 4.2e12, 4.2e15], np.abs(known).max())
    if (1e8 if role or known.max() > 4.2e9 else 6e8) <= np.nanmax(np.abs(seconds)) < 4.2e9:
        note = "The dates were read as Unix time, in UTC."
        yield dates(UNIX_EPOCH + in_seconds(seconds), 0, note)
