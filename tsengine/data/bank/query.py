"""A request for data: validating it before it goes into a URL, and assembling its answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from tsengine.arguments import one_of
from tsengine.data.bank.records import BankData, Indicator
from tsengine.data.description import Description
from tsengine.data.series import trimmed
from tsengine.errors import AnalysisError
from tsengine.resources import toml_beside

Codes = str | Sequence[str]
Date: TypeAlias = int | str | pd.Period | None

MAX_INDICATORS = 20
FREQUENCIES = {"M": "monthly", "Q": "quarterly", "Y": "yearly"}  # finest first
INDICATOR_CODE = re.compile(r"[A-Z0-9][A-Z0-9_.-]{0,99}")
COUNTRY_CODE = re.compile(r"[A-Z0-9]{2,3}")
PERIOD = re.compile(r"[12][0-9]{3}(Q[1-4]|[M-](0?[1-9]|1[0-2]))?")
USUAL_NAMES: dict[str, list[str]] = toml_beside(__file__)
LICENCE = "CC BY 4.0"


@dataclass(frozen=True)
class Query:
    indicators: tuple[str, ...]
    countries: tuple[str, ...]  # empty for all
    start: pd.Period | None
    end: pd.Period | None
    frequency: str | None  # a key of FREQUENCIES, or None for the finest that the Bank sends


def parse_query(
    indicators: Codes, countries: Codes, start: Date, end: Date, frequency: str | None = None
) -> Query:
    codes = indicator_codes(indicators)
    if len(codes) > MAX_INDICATORS:
        raise AnalysisError(f"Ask for at most {MAX_INDICATORS} indicators, not {len(codes)}.")
    places = _codes(countries, COUNTRY_CODE, "country", "USA")
    if "ALL" in places:
        places = ()
    first = None if start is None else parse_period(start)
    last = None if end is None else parse_period(end)
    if first is not None and last is not None and first.start_time > last.end_time:
        raise AnalysisError(f"The start, {first}, is after the end, {last}. Swap them.")
    if frequency is not None:
        letters = {word: letter for letter, word in FREQUENCIES.items()}
        one_of("The frequency", frequency, letters)
        return Query(codes, places, first, last, letters[frequency])
    written = {bound.freqstr[0] for bound in (first, last) if bound is not None}
    implied = next((letter for letter in "MQ" if letter in written), None)
    return Query(codes, places, first, last, implied)


def indicator_codes(indicators: Codes) -> tuple[str, ...]:
    return _codes(indicators, INDICATOR_CODE, "indicator", "NY.GDP.PCAP.CD")


def parse_period(date: Date) -> pd.Period:
    match = PERIOD.fullmatch(str(date).strip().upper())
    if not match:
        raise AnalysisError(
            f"{date!r} is not a year, a quarter or a month. Write it as 2012, 2012Q1 or 2012M01."
        )
    return pd.Period(match[0].replace("M", "-"))


def _codes(given: Codes, pattern: re.Pattern[str], kind: str, example: str) -> tuple[str, ...]:
    """Validate codes, and return them in upper case, in order and without repeats."""
    listed = given if pd.api.types.is_list_like(given) else [given]
    codes = tuple(dict.fromkeys(str(code).strip().upper() for code in listed))
    if not codes:
        raise AnalysisError(f"Choose at least one {kind}, such as {example}.")
    for code in codes:
        if not pattern.fullmatch(code):
            raise AnalysisError(
                f"{code[:60]!r} is not a World Bank {kind} code. Use one such as {example}."
            )
    return codes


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
            usual_name, *_ = USUAL_NAMES.get(country, [table.names[country]])
            keys = (("Country", usual_name),)
            descriptions[key] = Description(measure=table.indicator.name, keys=keys)
            indicators[key] = code
            countries[key] = country
        absent = [table.names.get(place, place) for place in query.countries if place not in found]
        if absent or not found:
            since = "" if query.start is None else f" from {query.start}"
            until = "" if query.end is None else f" up to {query.end}"
            opening = f"For {'; '.join(absent)} there" if absent else "There"
            lacking.append(f"{opening} are no values of {table.indicator.name}{since}{until}.")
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


def _credit(tables: Sequence[IndicatorValues]) -> str:
    """Write a credit for each database and vintage, naming the indicators if there are several."""
    groups: dict[str, list[str]] = {}
    for table in tables:
        credit = f"World Bank, {table.indicator.source} ({LICENCE}), {table.vintage}"
        groups.setdefault(credit, []).append(table.indicator.code)
    if len(groups) == 1:
        return f"{next(iter(groups))}."
    return " ".join(f"{', '.join(codes)}: {credit}." for credit, codes in groups.items())
