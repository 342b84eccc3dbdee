"""Reading a whole column of dates consistently, whether they are text or numbers."""

import contextlib
import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import date_formats
from tsengine.data.files.date_formats import BY_ORDER, DATE_ORDERS
from tsengine.data.files.grid import distinct, last_marked, matches
from tsengine.data.timeaxis import label, regularise
from tsengine.data.timeaxis.regular import YEAR
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property

NO_DATE = np.datetime64("NaT", "us")
LAST_PROJECTED = np.datetime64("2100", "us")
ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
EXCEL_NOTE = "The dates were read as Excel's day numbers."
UNIX_EPOCH = np.datetime64("1970-01-01", "us")


@dataclass(frozen=True)
class Dates:
    stamps: np.ndarray  # NaT where a cell holds no date
    months: np.ndarray  # the length of the period that each cell names; 0 for a day or less
    order: str | None = None
    notes: tuple[str, ...] = ()
    ambiguity: AnalysisError | None = field(default=None, compare=False)  # raised if they are used

    @lazy_property
    def valid(self) -> np.ndarray:
        return ~np.isnat(self.stamps)

    def take(self, rows: np.ndarray) -> "Dates":
        return replace(self, stamps=self.stamps[rows], months=self.months[rows])


def read_dates(cells: pa.Array, order: str | None = None) -> Dates:
    """Read dates that are written as text, with or without a time of day."""
    iso = matches(cells[:100], ISO)
    if iso.any():
        start = int(iso.argmax())
        stop = len(cells) - int(matches(cells[-100:], ISO)[::-1].argmax())
        margins = pa.concat_arrays([cells[:start], cells[stop:]])
        with contextlib.suppress(pa.ArrowInvalid):  # the general parser below handles the rest
            stamps = np.full(len(cells), NO_DATE)
            stamps[start:stop] = cells[start:stop].cast(pa.timestamp("us"))
            margins = margins.filter(matches(margins, r".*\d\d.*"))
            if not any(date_formats.parse_shapes(margins)[0]):
                return Dates(stamps, np.zeros(len(cells), dtype=int))
    days, clocks = date_formats.split_date_and_time(cells)
    texts, which = distinct(days)
    if matches(texts, r"\D+").sum() > 2:  # a month alone takes its year from above
        texts = days
        which = np.arange(len(days))
    dates = _read_days(texts, order).take(which)
    return add_time(dates, clocks, if_blank="0:00") if clocks else dates


def add_time(dates: Dates, cells: pa.Array, if_blank: str = "") -> Dates:
    clocks, which = distinct(cells)
    times = [date_formats.parse_time(text or if_blank) for text in clocks.to_pylist()]
    seconds, ahead = np.array(times).T
    # A time of day rules out a period.
    months = np.where((seconds == 0).take(which), dates.months, 0)
    dates = replace(dates, stamps=dates.stamps + in_seconds(seconds).take(which), months=months)
    used = pd.unique(which[dates.valid]) if np.ptp(ahead) else which[:0]
    if len(set(ahead[used])) < 2 or len(set(seconds[used])) < 3:  # daily data keep their own day
        return dates
    first = ahead[which[dates.valid][dates.stamps[dates.valid].argmin()]]
    note = f"The clocks change within the file, so all times are given at UTC{first / 3600:+g}."
    stamps = dates.stamps + in_seconds(first - ahead)[which]
    return replace(dates, stamps=stamps, notes=(*dates.notes, note))


def in_seconds(seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * 1e6).astype("m8[us]")


def assemble(year: np.ndarray, month: np.ndarray | int, day: np.ndarray | int = 1) -> np.ndarray:
    """Build timestamps from years, months and days, with NaT where there is no such day."""
    with np.errstate(invalid="ignore"):
        starts = np.asarray((year - 1970) * 12 + month - 1).astype("M8[M]")
        days = starts.astype("M8[D]") + np.asarray(day - 1).astype("m8[D]")
    real = (year >= 1000) & (year < 3000) & (month >= 1) & (month <= 12)
    return np.where(real & (days.astype("M8[M]") == starts), days.astype("M8[us]"), NO_DATE)


def week_starts(years: np.ndarray, week: np.ndarray) -> np.ndarray:
    """Return the first day of each numbered week, or NaT where the year has no such week.

    Weeks are those of ISO 8601, from Monday. If a week 53 shows that they are not, they are the
    epidemiologists' (MMWR) weeks from Sunday, or else a spreadsheet's, counted from 1 January.
    """
    new_year = years.astype("M8[D]")
    ahead = in_seconds((week - 1) * 7 * 86400)
    last_weeks = (week == 53) & ~np.isnat(years)
    for middle_day in ("Thu", "Wed"):  # a week belongs to the year of its fourth day
        middles = np.busday_offset(new_year, 0, "forward", weekmask=middle_day) + ahead
        exists = middles.astype("M8[Y]") == years
        if exists[last_weeks].all():
            return np.where(exists, middles - np.timedelta64(3, "D"), NO_DATE)
    sundays = np.busday_offset(new_year, 0, "backward", weekmask="Sun") + ahead
    return np.where((week >= 1) & (week <= 53), sundays, NO_DATE)


def without_mistyped_years(dates: Dates) -> Dates:
    """Remove the dates of the few rows whose year is plainly mistyped, such as 2202 for 2022."""
    stamps = dates.stamps if dates.valid.all() else dates.stamps[dates.valid]
    if len(stamps) < 5:
        return dates
    few = min(1 + len(stamps) // 100, 10)
    ticks = stamps.view("i8")
    if (ticks[1:] < ticks[:-1]).any():
        ticks = np.sort(ticks)
    earliest, low, high, latest = ticks[[0, few, -1 - few, -1]].view(stamps.dtype)
    reach = max(high - low, YEAR)
    far_ahead = max(LAST_PROJECTED, high) + 30 * YEAR
    if earliest >= low - reach and latest <= min(high + reach, far_ahead):
        return dates
    apart = np.maximum(low - stamps, stamps - high)
    far = apart > reach
    if (stamps.astype("M8[Y]") == stamps).all() or (dates.months[dates.valid] == 12).all():
        # Yearly statistics do have a lone early year or projection, but in its proper place.
        out_of_order = np.full(len(stamps), pd.Index(stamps).is_unique)
        out_of_order[:few] = out_of_order[-few:] = False
        many_steps = apart > 20 * (high - low) / len(stamps)
        far &= out_of_order | (many_steps & (apart > 300 * YEAR))
    mistyped = far | (stamps > far_ahead)
    if not mistyped.any():
        return dates
    example = pd.Timestamp(stamps[mistyped][0]).year
    note = f"The year {example} is far from all the others, and may be a typing error."
    kept = dates.stamps.copy()
    kept[np.flatnonzero(dates.valid)[mistyped]] = NO_DATE
    return replace(dates, stamps=kept, notes=(*dates.notes, note))


def with_century(years: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Expand two-digit years into one unbroken run that ends at most ten years from now."""
    short = (years >= 0) & (years < 100)
    if not short.any():
        return years, ()
    used = np.unique(years[short])
    last = used[np.diff(used, append=used[0] + 100).argmax()]
    horizon = datetime.date.today().year + 10
    end = horizon - (horizon - last) % 100
    full = np.where(short, end - (end - years) % 100, years)
    return full, (f"The years have only two digits. The last one was read as {end:.0f}.",)


def repair_spreadsheet_dates(dates: Dates) -> Dates:
    """Undo a spreadsheet's misreading of typed dates, if that alone puts the rows in order."""
    head = dates.stamps[:2000][dates.valid[:2000]]
    if not _reversals(head) or dates.months[dates.valid].any():
        return dates
    if 4 * _reversals(_swapped(head)) < _reversals(head) and pd.DatetimeIndex(head).day.max() > 12:
        note = "Day and month had been swapped in dates up to the 12th. This was corrected."
        return replace(dates, stamps=_swapped(dates.stamps), notes=(*dates.notes, note))
    if np.ptp(head.astype("M8[Y]")):
        return dates
    days = pd.DatetimeIndex(dates.stamps)
    years, notes = with_century(days.day.to_numpy())
    stamps = assemble(years, days.month.to_numpy())
    if set(np.diff(stamps[dates.valid].astype("M8[M]")).astype(int)) not in ({1}, {-1}):
        return dates
    note = "Months such as Jan-21 had been saved as days such as 21 January. This was corrected."
    return Dates(stamps, dates.months + 1, notes=(note, *notes))


def _swapped(stamps: np.ndarray) -> np.ndarray:
    days = pd.DatetimeIndex(stamps)
    other = assemble(days.year.to_numpy(), days.day.to_numpy(), days.month.to_numpy())
    return np.where(np.isnat(other), stamps, other + (stamps - stamps.astype("M8[D]")))


def _reversals(stamps: np.ndarray) -> int:
    """Count the steps that go against the direction of the rest."""
    return min((stamps[1:] > stamps[:-1]).sum(), (stamps[1:] < stamps[:-1]).sum())


def regularity(stamps: np.ndarray) -> float:
    """Return the share of the periods in their span that the dates fill, or 0 if irregular."""
    return float(_on_grid(stamps).notna().mean())


def is_series(stamps: np.ndarray, filled: float = 0) -> bool:
    """Tell whether dates are distinct and regular, and fill more than a share of their span."""
    return pd.Index(stamps[~np.isnat(stamps)]).is_unique and regularity(stamps) > filled


def _on_grid(stamps: np.ndarray) -> pd.Series:
    try:
        return regularise(pd.Series(1.0, pd.unique(stamps[~np.isnat(stamps)])))
    except AnalysisError:
        return pd.Series([np.nan])


def _read_days(texts: pa.Array, order: str | None) -> Dates:
    shapes, numbers = date_formats.parse_shapes(texts)
    pairs = np.isin(shapes, ("Yn", "YY"))
    first, second, _ = numbers[pairs].T
    if pairs.sum() > 1 and ((second == first + 1) | (second == (first + 1) % 100)).all():
        dates = _in_order(np.where(pairs, "Y", shapes), numbers, DATE_ORDERS[0])
        return replace(dates, notes=("Years such as 1997/98 are dated by their first year.",))
    if pairs.sum() > 4 and set(second) == {1, 2, 3, 4}:  # 1997:4, 1998:1
        shapes[shapes == "Yn"] = "YQn"
    elif len(set(second[second > 12])) > 3 and second.max() <= 53:  # 1997-52, 1998-01
        shapes[shapes == "Yn"] = "YWn"
    dates = _in_order(shapes, numbers, order or DATE_ORDERS[0])
    if (dates.months == 3).any() and matches(texts[:50], r"(?i).*(fy|\d{4}/\d\d).*").any():
        note = "The quarters are those of the fiscal year, which may not start in January."
        dates = replace(dates, notes=(*dates.notes, note))
    unclear = np.isin(shapes, list(BY_ORDER))
    if unclear.sum() <= 0.1 * dates.valid.sum() and not (unclear & dates.valid).any():
        return dates
    if order:
        return replace(dates, order=order)
    readings = [replace(_in_order(shapes, numbers, one), order=one) for one in DATE_ORDERS]
    return _choose_order(readings, texts)


def _in_order(shapes: np.ndarray, numbers: np.ndarray, order: str) -> Dates:
    """Build the dates on the assumption that day, month and year stand in this order."""
    parts = date_formats.interpret(shapes, numbers, order)
    has = {letter: part >= 0 for letter, part in parts.items()}
    units = [has[letter] for letter in "mqhy"]
    months = np.select(units, [1, 3, 6, 12])
    number_in_year = np.select(units, [parts["m"], parts["q"], parts["h"], 1])
    month = np.where(months > 0, (number_in_year - 1) * months + 1, 0)
    year, notes = with_century(np.where(month > 12, -1, parts["y"]))
    year = year[last_marked(year >= 0)]  # "1991 Jan", "Feb", "Mar"
    stamps = assemble(year, month, np.where(has["d"], parts["d"], 1))
    stamps[has["w"]] = week_starts(stamps[has["w"]], parts["w"][has["w"]])
    names_months = (has["m"] & ~has["d"]).any() and parts["d"].max() == 1  # "Jan 2021", "1/2/2021"
    months[(has["d"] & ~names_months) | has["w"]] = 0
    vague = np.isin(shapes, ("Mn", "nM", "nn")) & ~np.isnat(stamps)
    # "Jan 5, Jan 6 ... Feb 1" are days without a year, not the Januaries of 2005 and 2006.
    if vague.sum() > 1:
        leaps = np.diff(year[vague])[np.diff(stamps[vague]) != np.timedelta64(0)] != 0
        in_a_month = np.ptp(month[vague]) == 0 and month[vague][0] in (3, 6, 9, 12)
        if leaps.sum() > 0.6 * len(leaps) and not in_a_month:
            stamps[vague] = NO_DATE
    return Dates(stamps, months, notes=notes)


def _choose_order(readings: list[Dates], texts: pa.Array) -> Dates:
    """Choose the order with the most valid and then most regular dates, or record an ambiguity."""
    most = max(reading.valid.sum() for reading in readings)
    if not most:
        return readings[0]
    candidates = [reading for reading in readings if reading.valid.sum() == most]
    if len(candidates) > 1:
        scores = [regularity(reading.stamps) for reading in candidates]
        candidates = [
            one for one, s in zip(candidates, scores, strict=True) if s >= 0.9 * max(scores)
        ]
    best = candidates[0]
    for other in readings:
        differs = other.valid & (other.stamps != best.stamps)
        if not differs.any():
            continue
        if any(other is candidate for candidate in candidates):
            # 01/07/1997 and 07/01/1997 give the same period if the data are yearly.
            periods = _on_grid(best.stamps).index
            are_periods = isinstance(periods, pd.PeriodIndex)
            is_ambiguous = not (are_periods and periods.equals(_on_grid(other.stamps).index))
        else:  # the file may mix two orders
            only_other = (differs & ~best.valid).sum()
            is_ambiguous = only_other > max(1, 0.02 * most) and other.order != "year-first"
        if is_ambiguous:
            row = differs.argmax()
            options = list(dict.fromkeys(str(one.order) for one in (best, other, *candidates)))
            example = f"{texts[row]} could be {label(pd.Timestamp(other.stamps[row]))}"
            remedy = f"Pass date_order={' or '.join(map(repr, options))}."
            message = f"The order of day, month and year is unclear: {example}. {remedy}"
            return replace(best, ambiguity=AnalysisError(message, "date_order", options))
    return best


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
    """Read numbers such as 1949.083 or 199701 as dates. `role` is the date part in the heading."""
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
