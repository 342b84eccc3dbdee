"""Dates stored as numbers: 1997, 1949.083, 199701, 19970131, Excel serial dates and Unix time."""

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


def with_excel_serials(dates: Dates, cells: pa.Array) -> Dates:
    """Read the Excel serial dates that appear among written dates where a format was lost."""
    rows = np.flatnonzero(~dates.valid)
    rows = rows[matches(cells.take(rows), r"[2-5]\d{4}")]
    if not len(rows) or not (dates.valid & (dates.months == 0)).any():
        return dates
    stamps = dates.stamps.copy()
    stamps[rows] = EXCEL_EPOCH + in_seconds(bare_numbers(cells.take(rows)) * 86400)
    return replace(dates, stamps=stamps, notes=(*dates.notes, EXCEL_NOTE))


def read_numeric_dates(numbers: np.ndarray, role: str | None) -> Dates | None:
    """Read a column of numbers as dates, if it can be. `role` is the date part in its heading."""
    count = np.isfinite(numbers).sum()
    if not count or (np.nanmax(np.abs(numbers)) < 1000 and role != "year"):
        return None
    readings = [one for one in _readings(numbers, role) if one.valid.sum() >= 0.75 * count]
    if len(readings) > 1 and not np.all(numbers[np.isfinite(numbers)] % 1 == 0):
        return max(readings, key=lambda reading: regularity(reading.stamps))
    return readings[0] if readings else None


def _readings(numbers: np.ndarray, role: str | None) -> Iterator[Dates]:
    """Yield every way to read the numbers as dates, the likeliest first."""
    known = numbers[np.isfinite(numbers)]
    if np.mean(known % 1 == 0) > 0.75:  # the rest are footnotes
        numbers = np.where(numbers % 1 == 0, numbers, np.nan)
        known = known[known % 1 == 0]
        yield from _packed_digits(numbers, known, role)
    else:
        like_years = (known >= 1500) & (known <= 2200)
        if like_years.mean() > 0.9:  # the exception may be a total
            known = known[like_years]
            yield from _decimal_years(numbers, known, role)
    if role in ("time", "day", "month", "week", "quarter") and np.median(known) > 10_000:
        seconds = np.where((numbers >= 1) & (numbers <= 73_050), np.rint(numbers * 86400), np.nan)
        yield _dates(EXCEL_EPOCH + in_seconds(seconds), 0, EXCEL_NOTE)
    if role or len(known) > 2:  # any two numbers, such as an ID and a phone number, step evenly
        yield from _unix_times(numbers, known, role)


def _dates(stamps: np.ndarray, months: int, *notes: str) -> Dates:
    return Dates(stamps, np.full(len(stamps), months), notes=notes)


def _packed_digits(numbers: np.ndarray, known: np.ndarray, role: str | None) -> Iterator[Dates]:
    """Yield readings as YYYY, YYYYMM, YYYYWW, YYYYQ, and YYYYMMDD with or without a time."""
    if role == "year":
        years, notes = with_century(numbers) if known.min() > 1 else (numbers, ())
        yield _dates(assemble(np.where(years < 2500, years, np.nan), 1), 12, *notes)
    else:
        years = np.where((numbers >= 1500) & (numbers <= 2200), numbers, np.nan)
        yield _dates(assemble(years, 1), 12)
    yield _dates(assemble(numbers // 100, numbers % 100), 1)
    if role and known.max() < 2.1e5:
        yield _dates(week_starts(assemble(numbers // 100, 1), numbers % 100), 0)
    if 19_000 < known.min() < known.max() < 21_000:
        yield _dates(assemble(numbers // 10, numbers % 10 * 3 - 2), 3)
    for clock_digits in (0, 2, 4, 6):
        day, clock = np.divmod(numbers, 10**clock_digits)
        clock = clock * 10 ** (6 - clock_digits)
        seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
        year = np.where((day > 1.7e7) & (day < 2.1e7), day // 10_000, 0)
        yield _dates(assemble(year, day // 100 % 100, day % 100) + in_seconds(seconds), 0)


def _decimal_years(numbers: np.ndarray, known: np.ndarray, role: str | None) -> Iterator[Dates]:
    whole, fraction = np.divmod(numbers, 1)
    if np.allclose(known, known.round(2), rtol=0):
        yield _dates(assemble(whole, np.rint(fraction * 100)), 1)  # 1997.01 to 1997.12
    if np.allclose(known, known.round(1), rtol=0) and (known % 1 > 0).all():
        yield _dates(assemble(whole, np.rint(fraction * 10) * 3 - 2), 3)  # 1997.1 to 1997.4
    step = np.diff(np.unique(known)).min(initial=1) * 12
    for months in (1, 3, 6, 12):
        if abs(step / months - 1) < 0.22:
            month = np.floor(numbers * 12 / months + 0.1) * months  # the tenth allows for 1949.08
            yield _dates(assemble(month // 12, month % 12 + 1), months)
    if 0.015 < step < 0.78 and role:  # days or weeks, stamped at their start or their middle
        start = assemble(whole, 1)
        days_in_year = (assemble(whole + 1, 1) - start) / np.timedelta64(1, "D")
        days = np.floor(fraction * days_in_year + 0.25)
        yield _dates(start + in_seconds(days * 86400), 0)


def _unix_times(numbers: np.ndarray, known: np.ndarray, role: str | None) -> Iterator[Dates]:
    """Yield a reading as Unix time, in seconds, milliseconds, microseconds or nanoseconds."""
    seconds = numbers / 1000 ** (np.log10(np.maximum(numbers, 1e9)) // 3 - 3)
    if not 1e9 <= np.nanmin(seconds) <= np.nanmax(seconds) < 2.2e9:  # else assume a single unit
        seconds = numbers / 1000 ** np.searchsorted([4.2e9, 4.2e12, 4.2e15], np.abs(known).max())
    least = 1e8 if role or known.max() > 4.2e9 else 6e8
    if least <= np.nanmax(np.abs(seconds)) < 4.2e9:
        note = "The dates were read as Unix time, in UTC."
        yield _dates(UNIX_EPOCH + in_seconds(seconds), 0, note)
