"""Downloading indicators from the World Bank's API."""

from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from tsengine.data.bank.api import ARCHIVED, INVALID, BankRefusal
from tsengine.data.bank.cache import CachedReply, cached
from tsengine.data.bank.catalogue import UnknownIndicator, economies, indicator, iso3_by_iso2
from tsengine.data.bank.query import (
    FREQUENCIES,
    PERIOD,
    Codes,
    Date,
    IndicatorValues,
    Query,
    assemble,
    parse_period,
    parse_query,
)
from tsengine.data.bank.records import WDI_ID, BankData, Indicator
from tsengine.errors import AnalysisError

# Beyond this, all countries are downloaded, which keeps the URL short and the vintage single.
MAX_COUNTRIES_IN_URL = 60
FIRST_YEAR = 1960
MIXED_VINTAGES = (
    "These indicators come from different updates of the same database, so one may lack "
    "revisions that another has. The source line gives the date of each update."
)


def worldbank(
    indicators: Codes,
    countries: Codes,
    start: Date = None,
    end: Date = None,
    frequency: str | None = None,
) -> BankData:
    """Download indicators from the World Bank.

    Parameters
    ----------
    indicators : str or sequence of str
        Up to 20 indicator codes, such as "NY.GDP.PCAP.CD".
    countries : str or sequence of str
        Two-letter or three-letter ISO codes, codes of groups such as "WLD", or "all".
    start, end : int, str or Period, optional
        Years, quarters ("2012Q1") or months ("2012M01"). The default is every date.
    frequency : str, optional
        "yearly", "quarterly" or "monthly". By default it follows a `start` or `end` that is a
        quarter or a month, and is otherwise the finest that the Bank sends.

    Returns
    -------
    BankData
        The series by three-letter code, or by "ISO3:INDICATOR" for several indicators.

    Examples
    --------
    >>> import tsengine as ts
    >>> data = ts.worldbank("NY.GDP.PCAP.CD", ["USA", "CAN"], start=1960, end=2011)
    >>> list(data), len(data["USA"])
    (['USA', 'CAN'], 52)
    """
    query = parse_query(indicators, countries, start, end, frequency)
    if any(len(code) == 2 for code in query.countries):
        iso3 = iso3_by_iso2()
        codes = dict.fromkeys(iso3.get(code, code) for code in query.countries)
        query = replace(query, countries=tuple(codes))
    copies = {item: _observations(item, query) for item in map(indicator, query.indicators)}
    for item, newest in _outdated(copies).items():
        if not copies[item].note:  # a note means that the download has just failed
            copies[item] = _observations(item, query, newer_than=newest.saved)
    notes = [copy.note for copy in copies.values() if copy.note]
    if _outdated(copies):
        notes.append(MIXED_VINTAGES)
    tables = [_table(item, copy.value, query.frequency, notes) for item, copy in copies.items()]
    return assemble(query, tables, notes)


def _observations(item: Indicator, query: Query, newer_than: float = 0) -> CachedReply:
    """Fetch one indicator through the cache. The reply is as `_compact` returns it."""
    arguments = _arguments(item, query)

    def request(bank: Any) -> dict[str, Any]:
        return _compact(bank.get_data(item.spelling or item.code, **arguments))

    try:
        copy = cached(item.code, arguments, request, newer_than)
    except BankRefusal as refusal:
        if refusal.number == ARCHIVED:
            raise UnknownIndicator(item.code) from refusal
        if refusal.number == INVALID:
            _reject_unknown(set(query.countries))
        raise
    if not copy.value and "date" in arguments:  # it may be published at another frequency
        return _observations(item, replace(query, frequency=None), newer_than)
    if copy.value and not copy.note:
        _reject_unknown(set(query.countries) - set(copy.value["names"]))
    return copy


def _arguments(item: Indicator, query: Query) -> dict[str, Any]:
    """Build the arguments of wbdata's `get_data`."""
    arguments: dict[str, Any] = {"country": "all"}
    if 0 < len(query.countries) <= MAX_COUNTRIES_IN_URL:
        arguments["country"] = sorted(query.countries)
    # The Bank tells the frequency from how a range is written. Where that is not needed, all dates
    # are fetched, so that one cached reply serves every range.
    is_yearly_anyway = query.frequency == "Y" and item.source_id == WDI_ID
    if query.frequency and not is_yearly_anyway:
        first = FIRST_YEAR if query.start is None else query.start.year
        last = date.today().year if query.end is None else query.end.year
        arguments["date"] = (f"{first}M01", f"{last}M12")
        arguments["freq"] = query.frequency
    # Naming the archive as a source would fetch retired values instead of the Bank's refusal.
    if item.source_id != WDI_ID and "Archive" not in item.source:
        arguments["source"] = item.source_id
    return arguments


def _compact(rows: Any) -> dict[str, Any]:
    """Reduce wbdata's rows to a dict of name, updated, names and values, or to an empty one."""
    if not rows:
        return {}
    # Income groups come with only a two-letter id.
    short = any(not row.get("countryiso3code") and len(row["country"]["id"]) == 2 for row in rows)
    iso3 = iso3_by_iso2() if short else {}
    names: dict[str, str] = {}
    values: dict[str, dict[str, float]] = {}
    for row in rows:
        country = row["country"]
        code = row.get("countryiso3code") or iso3.get(country["id"], country["id"])
        names[code] = country["value"].strip()
        if row["value"] not in (None, "") and PERIOD.fullmatch(row["date"]):
            values.setdefault(code, {})[row["date"]] = float(row["value"])
    return {
        "name": rows[0]["indicator"]["value"].strip(),
        "updated": str(rows.last_updated.date()) if rows.last_updated else "",
        "names": names,
        "values": values,
    }


def _reject_unknown(codes: set[str]) -> None:
    if not codes:
        return
    unknown = codes - {economy.code for economy in economies()}
    if unknown:
        raise AnalysisError(
            f"The World Bank has no economy with the code {', '.join(sorted(unknown))}. "
            "Use ISO codes, such as USA or DE."
        )


def _outdated(copies: dict[Indicator, CachedReply]) -> dict[Indicator, CachedReply]:
    """Map each indicator that is older than another from its database to the newest reply."""
    updated = {item: copy.value["updated"] for item, copy in copies.items() if copy.value}
    outdated = {}
    for item in updated:
        same_database = [other for other in updated if other.source_id == item.source_id]
        newest = max(same_database, key=lambda other: (updated[other], copies[other].saved))
        if updated[item] < updated[newest]:
            outdated[item] = copies[newest]
    return outdated


def _table(
    item: Indicator, reply: dict[str, Any], wanted: str | None, notes: list[str]
) -> IndicatorValues:
    """Tabulate a reply, which can mix frequencies, at the wanted one or else at the finest."""
    if not reply:
        return IndicatorValues(item, pd.DataFrame(), {}, "")
    item = replace(item, name=reply["name"])
    values = pd.DataFrame(reply["values"])
    periods = values.index.map(parse_period)
    letters = pd.Index([period.freqstr[0] for period in periods])
    sent = [letter for letter in FREQUENCIES if letter in letters]
    if sent:
        kept = wanted if wanted in sent else sent[0]
        values = values[letters == kept].set_axis(pd.PeriodIndex(periods[letters == kept]))
        if wanted and kept != wanted:
            lacking = f"The World Bank sent no {FREQUENCIES[wanted]} values for it."
            notes.append(f"{item.name} is {FREQUENCIES[kept]}. {lacking}")
            if wanted == "Y":  # only the user knows whether its year is a sum or an average
                values = pd.DataFrame()
    vintage = f"last updated {reply['updated'] or 'on a date that the Bank does not give'}"
    return IndicatorValues(item, values, reply["names"], vintage)
