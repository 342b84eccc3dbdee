"""Assembling the requested data set from one table for each indicator, live or bundled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tsengine.data.bank.query import Query
from tsengine.data.bank.records import BankData, Indicator
from tsengine.data.description import Description
from tsengine.data.series import trimmed
from tsengine.errors import AnalysisError

LICENCE = "CC BY 4.0"


@dataclass(frozen=True, eq=False)
class IndicatorValues:
    """The values of one indicator, for every economy in the reply."""

    indicator: Indicator
    values: pd.DataFrame  # periods down, ISO3 codes across
    names: Mapping[str, str]  # by ISO3 code
    vintage: str  # in words, for the credit


def assemble(
    query: Query, tables: Sequence[IndicatorValues], notes: Sequence[str] = ()
) -> BankData:
    series = {}
    units = {}
    descriptions = {}
    indicators = {}
    countries = {}
    lacking = []
    for table in tables:
        code = table.indicator.code
        found = _series(table, query)
        for country, values in found.items():
            key = country if len(tables) == 1 else f"{country}:{code}"
            series[key] = values
            units[key] = table.indicator.unit
            keys = (("Country", table.names[country]),)
            descriptions[key] = Description(measure=table.indicator.name, keys=keys)
            indicators[key] = code
            countries[key] = country
        absent = [table.names.get(place, place) for place in query.countries if place not in found]
        if absent or not found:
            lacking.append(_no_values(table.indicator, absent, query))
    if not series:
        raise AnalysisError(
            " ".join([*notes, *lacking, "Try other countries, dates or indicators."])
        )
    return BankData(
        title="; ".join(table.indicator.name for table in tables),
        series=series,
        units=units,
        descriptions=descriptions,
        credit=_credit([table for table in tables if table.indicator.code in indicators.values()]),
        notes=(*notes, *lacking),
        indicators=indicators,
        countries=countries,
    )


def _series(table: IndicatorValues, query: Query) -> dict[str, pd.Series]:
    """Return each country's series within the requested dates, with empty ends trimmed."""
    if table.values.empty:
        return {}
    periods = pd.period_range(table.values.index.min(), table.values.index.max())
    if query.start is not None:
        periods = periods[periods.end_time >= query.start.start_time]
    if query.end is not None:
        periods = periods[periods.start_time <= query.end.end_time]
    values = table.values.reindex(index=periods, columns=list(query.countries or table.names))
    return {
        country: trimmed(column).rename(f"{table.indicator.name}, {table.names[country]}")
        for country, column in values.dropna(axis="columns", how="all").items()
    }


def _no_values(indicator: Indicator, countries: list[str], query: Query) -> str:
    since = "" if query.start is None else f" from {query.start}"
    until = "" if query.end is None else f" up to {query.end}"
    opening = f"For {'; '.join(countries)} there" if countries else "There"
    return f"{opening} are no values of {indicator.name}{since}{until}."


def _credit(tables: Sequence[IndicatorValues]) -> str:
    """Write a credit for each database and vintage, naming the indicators if there are several."""
    groups: dict[str, list[str]] = {}
    for table in tables:
        credit = f"World Bank, {table.indicator.source} ({LICENCE}), {table.vintage}"
        groups.setdefault(credit, []).append(table.indicator.code)
    if len(groups) == 1:
        return f"{next(iter(groups))}."
    return " ".join(f"{', '.join(codes)}: {credit}." for credit, codes in groups.items())
