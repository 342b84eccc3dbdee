"""Validating the arguments of a request for data, before any of them goes into a URL."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from tsengine.arguments import one_of
from tsengine.errors import AnalysisError

Codes = str | Sequence[str]
Date: TypeAlias = int | str | pd.Period | None

MAX_INDICATORS = 20
FREQUENCIES = {"M": "monthly", "Q": "quarterly", "Y": "yearly"}  # finest first
INDICATOR_CODE = re.compile(r"[A-Z0-9][A-Z0-9_.-]{0,99}")
COUNTRY_CODE = re.compile(r"[A-Z0-9]{2,3}")
PERIOD = re.compile(r"[12][0-9]{3}(Q[1-4]|[M-](0?[1-9]|1[0-2]))?")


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
    return Query(codes, places, first, last, _frequency(frequency, [first, last]))


def _frequency(name: str | None, bounds: list[pd.Period | None]) -> str | None:
    """Return the frequency that is named, or else the one implied by the start or the end."""
    if name is not None:
        letters = {word: letter for letter, word in FREQUENCIES.items()}
        one_of("The frequency", name, letters)
        return letters[name]
    written = {bound.freqstr[0] for bound in bounds if bound is not None}
    for letter in "MQ":
        if letter in written:
            return letter
    return None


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
