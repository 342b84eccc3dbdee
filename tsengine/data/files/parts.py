"""Columns that hold one part of a date: the month beside a year, the hour beside a day."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from tsengine.data.files.dates import NO_DATE, Dates, add_clock, in_seconds
from tsengine.data.files.grid import distinct, matches
from tsengine.data.files.serials import bare_numbers
from tsengine.data.files.vocabulary import part_of_year, role_of

LARGEST = {"quarter": 4, "month": 12, "week": 53, "day": 366, "hour": 24, "minute": 59}
COUNTS_TO = {
    **{4: "quarter", 23: "hour", 24: "hour", 52: "week", 53: "week"},
    **dict.fromkeys(range(5, 13), "month"),
    **dict.fromkeys((28, 29, 30, 31, 365, 366), "day"),
}


def part_role(
    cells: pa.Array, heading: str, wanted: tuple[str, ...], next_in_line: bool
) -> str | None:
    """Which part of a date a column holds: by its spelling, its heading, or how it counts."""
    cells = cells.filter(~matches(cells, ""))
    numbers = bare_numbers(cells)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) <= len(cells) / 2:
        return _spelled_role(cells[:60], wanted)
    role = role_of(heading)
    if (numbers % 1).any() or numbers.min() < 0:
        return None
    if role == "month" and wanted == ("minute",):  # "mm"
        return "minute"
    if role in wanted:
        return role if np.median(numbers) <= LARGEST[role] else None
    counts = np.isin(np.diff(numbers[:150]), (-1, 0, 1)).sum() > 0.6 * len(numbers[:150])
    return COUNTS_TO.get(numbers.max()) if counts and (role == "time" or next_in_line) else None


def _spelled_role(cells: pa.Array, wanted: tuple[str, ...]) -> str | None:
    if "month" not in wanted:
        return "clock" if matches(cells, r"\d\d?:\d\d.*").sum() > len(cells) / 2 else None
    lengths = [part[0] for part in map(part_of_year, cells.to_pylist()) if part]
    if len(lengths) <= len(cells) / 2:
        return None
    return "month" if np.median(lengths) == 1 else "quarter"


def add_part(dates: Dates, role: str, cells: pa.Array) -> Dates:
    """Narrow each date to the month, day or time given beside it."""
    if role == "clock":
        return add_clock(dates, cells)
    numbers, months = (
        bare_numbers(cells),
        np.full(len(cells), {"month": 1, "quarter": 3}.get(role, 0)),
    )
    numbers[(numbers > LARGEST[role]) | (numbers < (role not in ("hour", "minute")))] = np.nan
    if role in ("hour", "minute"):
        numbers -= role == "hour" and np.nanmin(numbers, initial=2) == 1 and 24 in numbers
        return replace(
            dates, stamps=dates.stamps + in_seconds(numbers * (3600 if role == "hour" else 60))
        )
    if role == "week":  # week 1 is the one with 4 January in it
        fourth = dates.stamps + np.timedelta64(3, "D")
        days = 3 - pd.DatetimeIndex(fourth).day_of_week.to_numpy() + 7 * (numbers - 1)
        return replace(dates, stamps=dates.stamps + in_seconds(days * 86400), months=months)
    if role == "day":
        stamps = dates.stamps + in_seconds((numbers - 1) * 86400)
        ends = dates.stamps.astype("M8[M]") + dates.months.astype("m8[M]")
        return replace(dates, stamps=np.where(stamps < ends, stamps, NO_DATE), months=months)
    texts, which = distinct(cells)
    named = np.array([part_of_year(text) or (0, np.nan) for text in texts.to_pylist()])[which]
    months = np.where(named[:, 0], named[:, 0], months).astype(int)
    ahead = (np.where(named[:, 0], named[:, 1], numbers) - 1) * months
    ahead, notes = _past_new_year(dates.stamps, ahead, months)
    stamps = dates.stamps.astype("M8[M]") + ahead.astype("m8[M]")
    return replace(dates, stamps=stamps.astype("M8[us]"), months=months, notes=dates.notes + notes)


def _past_new_year(
    years: np.ndarray, ahead: np.ndarray, months: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Where a year runs from April to March, its January belongs to the next calendar year."""
    known = np.flatnonzero(~np.isnan(ahead) & ~np.isnat(years) & (months == 1))
    steps, same_year = np.diff(ahead[known]), years[known][1:] == years[known][:-1]
    if not ((steps == -11) & same_year).any() or not (steps % 12 == 1).all():
        return ahead, ()
    start = ahead[known][np.append(0, np.flatnonzero(~same_year) + 1)[-1]]
    note = "The years do not start in January. Each was taken to begin in the year that it names."
    return np.where(ahead < start, ahead + 12, ahead), (note,)
