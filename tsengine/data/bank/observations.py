"""Downloading one indicator's values, in the compact form that the cache keeps."""

from dataclasses import replace
from datetime import date
from typing import Any

from tsengine.data.bank.api import ARCHIVED, INVALID, BankRefusal, ask
from tsengine.data.bank.cache import Copy, cached
from tsengine.data.bank.catalogue import UnknownIndicator, economies, iso3_by_iso2
from tsengine.data.bank.query import PERIOD, Query
from tsengine.data.bank.records import WDI_ID, Indicator
from tsengine.errors import AnalysisError

# For more, all are downloaded: the URL stays short, and the values come from a single vintage.
MAX_COUNTRIES_IN_URL = 60
FIRST_YEAR = 1960


def observations(item: Indicator, query: Query, newer_than: float = 0) -> Copy:
    """A dict of name, updated, names by country, and values by country and date. Empty if none."""
    listed = 0 < len(query.countries) <= MAX_COUNTRIES_IN_URL
    arguments = {"country": sorted(query.countries) if listed else "all", **_dates(query)}
    # Naming the archive as a source would fetch retired values instead of the Bank's refusal.
    if item.source_id != WDI_ID and "Archive" not in item.source:
        arguments["source"] = item.source_id

    def download() -> dict[str, Any]:
        return ask(lambda client: _compact(client.get_data(item.code, **arguments)))

    try:
        copy = cached(item.code, arguments, download, newer_than)
    except BankRefusal as refusal:
        if refusal.number == ARCHIVED:
            raise UnknownIndicator(item.code) from refusal
        if refusal.number == INVALID:
            _reject_unknown(set(query.countries))
        raise
    if not copy.value and query.frequency:  # it may be published at another frequency
        return observations(item, replace(query, start=None, end=None), newer_than)
    if copy.value and not copy.note:
        _reject_unknown(set(query.countries) - set(copy.value["names"]))
    return copy


def _dates(query: Query) -> dict[str, Any]:
    """A range only to ask for months or quarters, which the Bank tells from how it is written.

    Otherwise all dates are fetched, so that one cached reply serves every range.
    """
    if not query.frequency:
        return {}
    first = FIRST_YEAR if query.start is None else query.start.year
    last = date.today().year if query.end is None else query.end.year
    return {"date": (f"{first}M01", f"{last}M12"), "freq": query.frequency}


def _compact(rows: Any) -> dict[str, Any]:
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
    unknown = codes and codes - {economy.code for economy in economies()}
    if unknown:
        raise AnalysisError(
            f"The World Bank has no economy with the code {', '.join(sorted(unknown))}. "
            "Use ISO codes, such as USA or DE."
        )
