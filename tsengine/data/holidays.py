"""Public holidays by country and region, from the `holidays` package."""

import re
import warnings
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from dateutil.easter import easter

from tsengine.arguments import refusal

OBSERVED_SUFFIX = re.compile(r" \((observed|estimated|observed, estimated)\)$")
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
    weekend: tuple[int, ...]  # Monday is 0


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
    return {code: max(names, key=len, default=code) for code, names in aliases.items()}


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
    return range(max(first, 1), min(last, 9998) + 1)


def easter_days(days: np.ndarray) -> np.ndarray:
    """Return the day number of Easter Sunday in each year that these days fall in."""
    return np.array([easter(year) for year in years_of(days)], "M8[D]").astype(int)


@lru_cache(maxsize=1024)
def public_holidays(code: str, years: range) -> PublicHolidays:
    each = [_of_year(code, year) for year in years]
    return PublicHolidays(
        np.concatenate([year.days for year in each]),
        np.concatenate([year.names for year in each]),
        np.concatenate([year.in_lieu for year in each]),
        each[-1].weekend,
    )


@lru_cache(maxsize=8192)
def _of_year(code: str, year: int) -> PublicHolidays:
    import holidays

    country, _, region = code.partition("-")
    with warnings.catch_warnings(action="ignore"):  # of years that a lunar table does not reach
        found = holidays.country_holidays(country, region or None, year, language="en_US")
    titles = [title.split("; ")[0] for title in found.values()]
    # Each "Day off" names the date that is worked instead, so they are given one name.
    names = ["Extra day off" if title.startswith("Day off") else title for title in titles]
    return PublicHolidays(
        np.array(list(found), "M8[D]").astype(int),
        np.array([OBSERVED_SUFFIX.sub("", name) for name in names], str),
        np.array(["(observed" in title for title in titles], bool),
        tuple(sorted(found.weekend)),
    )
