"""Indicators from the Bank itself."""

from dataclasses import replace

import pandas as pd

from tsengine.data.bank.cache import Copy
from tsengine.data.bank.catalogue import indicator, iso3_by_iso2
from tsengine.data.bank.observations import observations
from tsengine.data.bank.query import Codes, Date, Query, parse_period, parse_query
from tsengine.data.bank.records import BankData, Indicator
from tsengine.data.bank.tables import Table, assemble

FREQUENCIES = {"M": "monthly", "Q": "quarterly", "Y": "yearly"}
MIXED_VINTAGES = (
    "These indicators come from different updates of the same database, so one may lack "
    "revisions that another has. The credit dates each of them."
)


def worldbank(
    indicators: Codes, countries: Codes, start: Date = None, end: Date = None
) -> BankData:
    """World Bank series, keyed by ISO3 code, or by "ISO3:INDICATOR" for several indicators.

    `countries` takes ISO3 or ISO2 codes, or "all". `start` and `end` are years, or quarters
    ("2012Q1") or months ("2012M01") to ask for that frequency.
    """
    query = _with_iso3(parse_query(indicators, countries, start, end))
    copies = {item: observations(item, query) for item in map(indicator, query.indicators)}
    for item, newest in _behind(copies).items():
        if not copies[item].note:  # or else the Bank has only just failed to send it
            copies[item] = observations(item, query, newer_than=newest.saved)
    notes = [copy.note for copy in copies.values() if copy.note]
    if _behind(copies):
        notes.append(MIXED_VINTAGES)
    tables = [_table(item, copy, query) for item, copy in copies.items()]
    return assemble(query, tables, notes + _frequency_notes(tables, query.frequency))


def _with_iso3(query: Query) -> Query:
    if all(len(code) == 3 for code in query.countries):
        return query
    iso3 = iso3_by_iso2()
    codes = (iso3.get(code, code) for code in query.countries)
    return replace(query, countries=tuple(dict.fromkeys(codes)))


def _behind(copies: dict[Indicator, Copy]) -> dict[Indicator, Copy]:
    """Each indicator that predates another from its database, with the newest such copy."""
    dated = {item: copy.value["updated"] for item, copy in copies.items() if copy.value}
    newest = {item.source_id: copies[item] for item in sorted(dated, key=dated.__getitem__)}
    return {
        item: newest[item.source_id]
        for item, updated in dated.items()
        if updated < newest[item.source_id].value["updated"]
    }


def _table(item: Indicator, copy: Copy, query: Query) -> Table:
    reply = copy.value
    if not reply:
        return Table(item, pd.DataFrame(), {}, "")
    values = _one_frequency(pd.DataFrame(reply["values"]), query.frequency)
    vintage = f"last updated {reply['updated'] or 'on a date that the Bank does not give'}"
    return Table(replace(item, name=reply["name"]), values, reply["names"], vintage)


def _one_frequency(values: pd.DataFrame, wanted: str | None) -> pd.DataFrame:
    """A reply can mix months, quarters and years. Keep the kind asked for, or else the finest."""
    periods = [parse_period(date) for date in values.index]
    for letter in f"{wanted or ''}MQY":
        rows = [row for row, period in enumerate(periods) if period.freqstr[0] == letter]
        if rows:
            return values.iloc[rows].set_axis(pd.PeriodIndex([periods[row] for row in rows]))
    return values


def _frequency_notes(tables: list[Table], wanted: str | None) -> list[str]:
    return [
        f"{table.indicator.name} is {FREQUENCIES[sent]}: the Bank sent no {FREQUENCIES[wanted]} "
        "values of it."
        for table in tables
        if wanted and not table.values.empty and (sent := table.values.index.freqstr[0]) != wanted
    ]
