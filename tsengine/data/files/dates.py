"""Reading a whole column of dates consistently, including the order of day, month and year."""

import contextlib
import datetime
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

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
    seconds, ahead = np.array(
        [date_formats.parse_time(t or if_blank) for t in clocks.to_pylist()]
    ).T
    months = np.where(
        (seconds == 0).take(which), dates.months, 0
    )  # a time of day rules out a period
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
    return full, (f"Two-digit years were read as ending in {end:.0f}.",)


def repair_spreadsheet_dates(dates: Dates) -> Dates:
    """Undo a spreadsheet's misreading of typed dates, if that alone puts the rows in order."""
    head = dates.stamps[:2000][dates.valid[:2000]]
    if not _reversals(head) or dates.months[dates.valid].any():
        return dates
    if 4 * _reversals(_swapped(head)) < _reversals(head) and pd.DatetimeIndex(head).day.max() > 12:
        note = "Day and month were swapped in dates up to the 12th, and were put back."
        return replace(dates, stamps=_swapped(dates.stamps), notes=(*dates.notes, note))
    if np.ptp(head.astype("M8[Y]")):
        return dates
    days = pd.DatetimeIndex(dates.stamps)
    years, notes = with_century(days.day.to_numpy())
    stamps = assemble(years, days.month.to_numpy())
    if set(np.diff(stamps[dates.valid].astype("M8[M]")).astype(int)) not in ({1}, {-1}):
        return dates
    note = "Months such as Jan-21 were stored as days such as 21 January, and were put back."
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
        note = "Quarters keep their numbers in the fiscal year, which may not start in January."
        dates = replace(dates, notes=(*dates.notes, note))
    unclear = np.isin(shapes, list(BY_ORDER))
    if unclear.sum() <= 0.1 * dates.valid.sum() and not (unclear & dates.valid).any():
        return dates
    if order:
        return replace(dates, order=order)
    return _choose_order(
        [replace(_in_order(shapes, numbers, o), order=o) for o in DATE_ORDERS], texts
    )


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
            message = f"The dates do not show their order: {example}. {remedy}"
            return replace(best, ambiguity=AnalysisError(message, "date_order", options))
    return best
