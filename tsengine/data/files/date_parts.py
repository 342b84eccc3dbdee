"""Columns that hold one part of a date: the month beside a year, the hour beside a day."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.dates import (
    NO_DATE,
    Dates,
    add_time,
    assemble,
    bare_numbers,
    in_seconds,
    week_starts,
)
from tsengine.data.files.grid import distinct, matches
from tsengine.data.files.vocabulary import ROMAN, part_of_year, role_of

LARGEST = {"quarter": 4, "month": 12, "week": 53, "day": 366, "hour": 24, "half": 48, "minute": 59}
SECONDS = {"day": 86400, "hour": 3600, "half": 1800, "minute": 60}
COUNTS_TO = {
    **{4: "quarter", 23: "hour", 24: "hour", 48: "half", 50: "half", 52: "week", 53: "week"},
    **dict.fromkeys(range(5, 13), "month"),
    **dict.fromkeys((28, 29, 30, 31, 365, 366), "day"),
}


def part_role(
    cells: pa.Array, heading: str, wanted: tuple[str, ...], next_in_line: bool
) -> str | None:
    """Tell which part of a date a column holds, from its text, its heading or its range."""
    cells = cells.filter(~matches(cells, ""))
    role = role_of(heading)
    numbers = _numbers(cells)
    numbers = numbers[np.isfinite(numbers)]
    clock = r"\d\d?:\d\d.*|\d\d\.\d\d\.00"
    if role == "time":
        clock += r"|[012]\d[0-5]\d(00)?"
    if "clock" in wanted and matches(cells, clock).sum() > len(cells) / 2:
        return "clock"
    if len(numbers) <= len(cells) / 2:
        sample = cells[:60].to_pylist() if "month" in wanted else []
        lengths = [part[0] for part in map(part_of_year, sample) if part]
        if len(lengths) <= len(sample) / 2:
            return None
        return "month" if np.median(lengths) == 1 else "quarter"
    if (numbers % 1).any() or numbers.min() < 0:
        return None
    if role == "month" and wanted == ("minute",):  # "mm" after an hour means minutes
        return "minute"
    if role in wanted:
        return role if np.median(numbers) <= LARGEST[role] else None
    counts = np.isin(np.diff(numbers[:150]), (-1, 0, 1)).sum() > 0.6 * len(numbers[:150])
    if counts and (role == "time" or next_in_line):
        return COUNTS_TO.get(numbers.max())
    return None


def _numbers(cells: pa.Array) -> np.ndarray:
    roman = np.asarray(pc.index_in(pc.ascii_lower(cells), pa.array(ROMAN)), float) + 1
    return np.fmax(bare_numbers(cells), roman)


def add_part(dates: Dates, role: str, cells: pa.Array) -> Dates:
    """Narrow each date to the month, day or time given beside it."""
    if role == "clock":
        return add_time(dates, cells)
    numbers = _numbers(cells)
    months = np.full(len(cells), {"month": 1, "quarter": 3}.get(role, 0))
    hours_from_one = role == "hour" and 0 not in numbers and 24 in numbers
    first = 0 if role in ("hour", "minute") and not hours_from_one else 1
    numbers[(numbers > LARGEST[role]) | (numbers < first)] = np.nan
    if role == "week":
        return replace(dates, stamps=week_starts(dates.stamps, numbers), months=months)
    if role in SECONDS:
        stamps = dates.stamps + in_seconds((numbers - first) * SECONDS[role])
        if role == "day":
            stamps[stamps >= dates.stamps.astype("M8[M]") + dates.months.astype("m8[M]")] = NO_DATE
        return replace(dates, stamps=stamps, months=months)
    lengths, named = _named_parts(cells)
    months = np.where(lengths, lengths, months)
    ahead = (np.where(lengths, named, numbers) - 1) * months
    ahead, notes = _wrap_fiscal_year(dates.stamps, ahead, months)
    stamps = dates.stamps.astype("M8[M]") + ahead.astype("m8[M]")
    return replace(dates, stamps=stamps.astype("M8[us]"), months=months, notes=dates.notes + notes)


def consecutive_months(cells: pa.Array, year: int) -> Dates:
    """Date consecutive months or quarters that have no year, starting in `year`."""
    months, numbers = _named_parts(cells)
    rows = np.flatnonzero(months)
    ahead = ((numbers - 1) * months)[rows].astype(int)
    steps = (np.diff(ahead) + 6) % 12 - 6
    stamps = np.full(len(cells), NO_DATE)
    one_way = len(rows) > 3 and ((steps > 0).all() or (steps < 0).all())
    if one_way and any(np.mean(np.abs(steps) == usual) >= 0.75 for usual in (1, 3)):
        ahead = ahead[0] + np.append(0, steps.cumsum())
        stamps[rows] = assemble(year + ahead // 12 - ahead.min() // 12, ahead % 12 + 1)
    note = (
        f"The dates have no year, so they were assumed to start in {year}. "
        "To set another start, choose 'no dates' as the time column."
    )
    return Dates(stamps, months, notes=(note,))


def _named_parts(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the length in months and the number of each named period, or 0 for other cells."""
    texts, which = distinct(cells)
    parts = np.array([part_of_year(text) or (0, 0) for text in texts.to_pylist()])[which]
    return parts[:, 0], parts[:, 1]


def _wrap_fiscal_year(
    years: np.ndarray, ahead: np.ndarray, months: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Move the later months of a fiscal year, such as April to March, into the next year."""
    known = np.flatnonzero(~np.isnan(ahead) & ~np.isnat(years) & (months == 1))
    steps = np.diff(ahead[known])
    same_year = years[known][1:] == years[known][:-1]
    if not ((steps == -11) & same_year).any() or not (steps % 12 == 1).all():
        return ahead, ()
    start = ahead[known][np.append(0, np.flatnonzero(~same_year) + 1)[-1]]
    note = "The years do not start in January. Each was assumed to begin in the year shown."
    return np.where(ahead < start, ahead + 12, ahead), (note,)
