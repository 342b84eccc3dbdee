"""Dates written as bare numbers: 1997, 1949.083, 199701, 19970131, Excel's days, Unix time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.dates import NO_DATE, Dates, assemble, in_seconds, regularity, with_century
from tsengine.data.files.grid import matches

EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
UNIX_EPOCH = np.datetime64("1970-01-01", "us")


def bare_numbers(cells: pa.Array) -> np.ndarray:
    bare = matches(cells, r"-?\d{1,19}(?:[.,]\d+)?")
    numbers = np.full(len(cells), np.nan)
    numbers[bare] = pc.replace_substring(cells.filter(bare), ",", ".").cast("f8")
    return numbers


def read_serials(numbers: np.ndarray, role: str | None) -> Dates | None:
    """The reading that fits the column. `role` is what its heading says, if it speaks of time."""
    count = np.isfinite(numbers).sum()
    if count and np.nanmax(np.abs(numbers)) < 1000 and role != "year":
        return None
    readings = [one for one in _readings(numbers, role) if one.valid.sum() >= max(1, 0.75 * count)]
    if len(readings) > 1 and not np.all(numbers[np.isfinite(numbers)] % 1 == 0):
        return max(readings, key=lambda reading: regularity(reading.stamps))
    return readings[0] if readings else None


def _readings(numbers: np.ndarray, role: str | None) -> Iterator[Dates]:
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return
    if np.mean(known % 1 == 0) > 0.75:  # the rest are footnotes
        numbers, known = np.where(numbers % 1 == 0, numbers, np.nan), known[known % 1 == 0]

    def dates(stamps: np.ndarray, months: int, *notes: str) -> Dates:
        return Dates(stamps, np.full(len(numbers), months), notes=notes)

    def since(epoch: np.datetime64, seconds: np.ndarray, low: float, high: float) -> np.ndarray:
        inside = (numbers >= low) & (numbers <= high)
        return np.where(inside, epoch + in_seconds(np.where(inside, seconds, 0)), NO_DATE)

    whole, fraction = np.divmod(numbers, 1)
    if (known % 1 == 0).all():
        years, notes = (
            with_century(numbers) if role == "year" and known.min() > 1 else (numbers, ())
        )
        plausible = (years >= 1500) & (years <= 2200) if role != "year" else years < 2500
        yield dates(assemble(np.where(plausible, years, np.nan), 1), 12, *notes)
        yield dates(assemble(numbers // 100, numbers % 100), 1)
        for clock_digits in (0, 2, 4, 6):
            day, clock = np.divmod(numbers, 10**clock_digits)
            clock = clock * 10 ** (6 - clock_digits)
            seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
            stamps = assemble(np.where(day < 2.1e7, day // 10_000, 0), day // 100 % 100, day % 100)
            yield dates(np.where(day > 1.7e7, stamps + in_seconds(seconds), NO_DATE), 0)
    elif known.min() >= 1500 and known.max() <= 2200:
        yield dates(assemble(whole, np.rint(fraction * 100)), 1)  # 1997.01 to 1997.12
        if np.allclose(known * 10, np.rint(known * 10), rtol=0) and (known % 1 > 0).all():
            yield dates(assemble(whole, np.rint(fraction * 10) * 3 - 2), 3)  # 1997.1 to 1997.4
        step = np.diff(np.unique(known)).min(initial=1) * 12
        for months in (1, 3, 6, 12):
            if abs(step / months - 1) < 0.22:  # the tenth allows for 1949.08
                month = np.floor(numbers * 12 / months + 0.1) * months
                yield dates(assemble(month // 12, month % 12 + 1), months)
    if role in ("time", "day", "month", "week", "quarter") and np.median(known) > 10_000:
        note = "The dates were read as Excel's day numbers."
        yield dates(since(EXCEL_EPOCH, np.rint(numbers * 86400), 1, 73_050), 0, note)
    for per_second in (1, 1e3, 1e6, 1e9):
        if (1e8 if role or per_second > 1 else 6e8) <= np.abs(known).max() / per_second < 4.2e9:
            stamps = since(UNIX_EPOCH, numbers / per_second, -np.inf, np.inf)
            yield dates(stamps, 0, "The dates were read as Unix time, in UTC.")
