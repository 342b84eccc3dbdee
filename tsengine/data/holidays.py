"""Public holidays by country and region, from the `holidays` package."""

import re
import warnings
from datetime import MAXYEAR, MINYEAR, date
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from tsengine.arguments import refusal

if TYPE_CHECKING:
    from holidays import HolidayBase

EASTER = "Easter"
ESTIMATED = re.compile(r" \(estimated\)|, estimated")
METONIC_CYCLE = range(2008, 2027)  # every 19 years, the moon's phases return to the same dates
# The calendars that are tried when none is named. The first wins a tie.
COMMON = (
    *("US", "GB-ENG", "GB-SCT", "IE", "CA-ON", "CA-QC", "AU-NSW", "AU-VIC", "NZ", "ZA"),
    *("DE", "DE-BY", "DE-NW", "AT", "CH-ZH", "FR", "BE", "NL", "ES", "PT", "IT", "GR"),
    *("SE", "NO", "DK", "FI", "PL", "CZ", "HU", "RO", "UA", "RU", "TR", "IL", "SA", "EG", "NG"),
    *("IN", "CN", "HK", "TW", "JP", "KR", "SG", "ID", "TH", "VN", "PH"),
    *("MX", "BR", "AR", "CL", "CO", "EC"),
)


class PublicHolidays(NamedTuple):
    days: np.ndarray  # counted from 1 January 1970
    names: np.ndarray
    in_lieu: np.ndarray  # whether the day is given off for a holiday that fell on another
    at_weekend: np.ndarray


@cache
def country_names() -> dict[str, str]:
    """Return the name of every country that has a calendar, by code, in alphabetical order."""
    import holidays
    from babel import Locale

    known = Locale("en").territories
    codes = holidays.list_supported_countries(include_aliases=False)
    names = {code: known.get(code, code) for code in codes}
    return dict(sorted(names.items(), key=lambda item: item[1]))


@lru_cache(maxsize=512)
def regions(country: str) -> dict[str, str]:
    """Return the names of a country's regions that have holidays of their own, by code."""
    import holidays

    if country not in country_names():
        return {}
    aliases = holidays.country_holidays(country).get_subdivision_aliases()
    return {code: names[0] if names else code for code, names in aliases.items()}


def checked_code(code: object) -> str:
    """Check and normalise the ISO 3166 code of a country ("US") or a region ("GB-ENG")."""
    if isinstance(code, str):
        country, _, region = code.upper().partition("-")
        if country in country_names() and not region:
            return country
        for known in regions(country):
            if known.upper() == region:
                return f"{country}-{known}"
    wanted = 'a country\'s code such as "US", or a region\'s such as "GB-ENG"'
    raise refusal("A holiday calendar", wanted, code)


def years_of(days: np.ndarray) -> range:
    """Return the years that these sorted days fall in, with a margin of two weeks."""
    ends = np.array([days[0] - 14, days[-1] + 14], "M8[D]")
    first, last = ends.astype("M8[Y]").astype(int) + 1970
    return range(max(first, MINYEAR), min(last, MAXYEAR - 1) + 1)


def easter_days(days: np.ndarray) -> np.ndarray:
    """Return the day number of Easter Sunday in each year that these days fall in."""
    return np.array([easter(year) for year in years_of(days)], "M8[D]").astype(int)


def is_weekend(code: str, days: np.ndarray) -> np.ndarray:
    """Return whether each day is in the weekend of its time, and is not worked for a day off."""
    weekends = np.concatenate([_weekends_of_year(code, year) for year in years_of(days)])
    return np.isin(days, weekends, kind="table")


@lru_cache(maxsize=4096)
def _weekends_of_year(code: str, year: int) -> np.ndarray:
    import holidays

    country, _, region = code.partition("-")
    years = range(year - 1, year + 2)  # a day may be worked for another year's day off
    with warnings.catch_warnings(action="ignore"):
        found = holidays.country_holidays(country, region or None, years, expand=False)
    days = np.arange(f"{year:04}", f"{year + 1:04}", dtype="M8[D]")
    chosen = [found.is_weekend(day) and not found.is_working_day(day) for day in days.tolist()]
    return days[chosen].astype(int)


@lru_cache(maxsize=1024)
def public_holidays(code: str, years: range, optional: bool = False) -> PublicHolidays:
    """Return the holidays, with the optional ones too if they are asked for."""
    each = [_of_year(code, year, optional) for year in years]
    return PublicHolidays(*map(np.concatenate, zip(*each, strict=True)))


@lru_cache(maxsize=256)
def moving_feasts(code: str, years: range) -> dict[str, np.ndarray]:
    """Return the first days of Easter and of each holiday that follows the moon, by name."""
    years = range(max(years.start - 1, MINYEAR), min(years.stop + 1, MAXYEAR))
    found = public_holidays(code, years)
    feasts = {EASTER: np.array([easter(year) for year in years], "M8[D]").astype(int)}
    for name in dict.fromkeys(found.names.tolist()):
        days = np.sort(found.days[(found.names == name) & ~found.in_lieu])
        firsts = days[np.diff(days, prepend=-np.inf) > 30]
        moves = np.abs(np.diff(firsts) - 365)
        if len(moves) and 7 <= np.median(moves) <= 30:  # a weekday's rule moves it by 6 at most
            feasts.setdefault(name, firsts)
    return feasts


@lru_cache(maxsize=8192)
def _of_year(code: str, year: int, optional: bool) -> PublicHolidays:
    try:
        found = _by_rules(code, year, optional)
    except (TypeError, AttributeError, ValueError):  # how the package fails beyond its tables
        found = _by_rules(code, METONIC_CYCLE[(year - METONIC_CYCLE.start) % 19], optional)
    before, after = found.tr(getattr(found, "observed_label", "%s")).split("%s")
    rows = []
    for day, titles in found.items():
        dated = day if day.year == year else day + relativedelta(year=year)
        for title in ESTIMATED.sub("", titles).split("; "):
            name = title.removeprefix(before).removesuffix(after).removesuffix(" (observed)")
            if title == "Substitute Holiday":  # for the latest holiday that fell at a weekend
                name = found[
                    max(other for other in found if other < day and found.is_weekend(other))
                ]
            # Each "Day off" names the date that is worked instead, so they are given one name.
            shown = "Extra day off" if name.startswith("Day off") else name
            rows.append((dated, shown, name != title, found.is_weekend(dated)))
    days, names, in_lieu, weekends = zip(*rows, strict=True) if rows else ((), (), (), ())
    return PublicHolidays(
        np.array(days, "M8[D]").astype(int),
        np.array(names, str),
        np.array(in_lieu, bool),
        np.array(weekends, bool),
    )


def _by_rules(code: str, year: int, optional: bool) -> "HolidayBase":
    """Apply a calendar's rules to a year, even one before the package's record of it begins."""
    import holidays

    country, _, region = code.partition("-")
    kinds = None
    if optional:
        kinds = tuple(set(holidays.country_holidays(country).supported_categories) - {"school"})
    found = holidays.country_holidays(country, region or None, language="en_US", categories=kinds)
    found.start_year, found.end_year = MINYEAR, MAXYEAR
    with warnings.catch_warnings(action="ignore"):  # of years that a lunar table does not reach
        found.get(date(year, 1, 1))  # which fills in the year
    found.expand = False
    return found
