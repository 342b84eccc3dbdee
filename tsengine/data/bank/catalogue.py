"""The Bank's lists of indicators and economies, and searching for indicators."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from tsengine.data.bank.api import BankRefusal, BankUnreachable, Request
from tsengine.data.bank.cache import cached
from tsengine.data.bank.query import INDICATOR_CODE, indicator_codes
from tsengine.data.bank.records import POPULAR, POPULAR_BY_CODE, WDI_ID, Economy, Indicator
from tsengine.errors import AnalysisError

STOP_WORDS = {"a", "an", "and", "at", "by", "for", "in", "of", "per", "the", "to"}
POPULARITY = {item.code: place for place, item in enumerate(POPULAR)}


class UnknownIndicator(AnalysisError):
    def __init__(self, code: str) -> None:
        super().__init__(
            f"The World Bank has no indicator {code}: the code is wrong, or has been archived. "
            "Search for the indicator by name."
        )


def indicator(code: str) -> Indicator:
    """Look up an indicator in any of the Bank's databases. A popular one needs no request."""
    (code,) = indicator_codes(code)
    if code in POPULAR_BY_CODE:
        return POPULAR_BY_CODE[code]
    # The Bank spells a few codes in lower case, and does not promise to accept any other.
    found = _definitions(code) or _definitions(code.lower())
    if not found:
        raise UnknownIndicator(code)
    in_wdi = [item for item in found if item.source_id == WDI_ID]
    return (in_wdi or found)[0]


def _definitions(code: str) -> list[Indicator]:
    """Fetch the indicator's definition from each database that has the code."""
    try:
        copy = cached(f"{code}'s definition", None, lambda bank: _fields(bank.get_indicators(code)))
    except BankRefusal:
        return []
    return [_indicator(row) for row in copy.value]


def wdi_indicators() -> list[Indicator]:
    rows = _listing("indicators", lambda bank: _fields(bank.get_indicators(source=WDI_ID)))
    return [POPULAR_BY_CODE.get(item.code, item) for item in map(_indicator, rows)]


def _indicator(row: list[str]) -> Indicator:
    code, name, definition, source, source_id = row
    return Indicator(code.upper(), name, definition, source, source_id, spelling=code)


def constant_price(code: str) -> str | None:
    """Return the code of the same indicator at constant prices, or None if WDI has none."""
    (code,) = indicator_codes(code)
    counterpart = re.sub(r"\.C([DN])$", r".K\1", code)  # D for dollars, N for national currency
    if counterpart == code:
        return None
    exists = counterpart in POPULAR_BY_CODE or any(
        item.code == counterpart for item in wdi_indicators()
    )
    return counterpart if exists else None


def economies() -> list[Economy]:
    """Return every country and aggregate that the Bank lists, sorted by name."""
    rows = _listing("economies", _economy_rows)
    return [Economy(code, name, *rest) for name, code, _, *rest in sorted(rows)]


def iso3_by_iso2() -> dict[str, str]:
    return {iso2: code for _, code, iso2, *_ in _listing("economies", _economy_rows)}


def _listing(kind: str, request: Request) -> list[list[Any]]:
    rows = cached(f"the list of {kind}", None, request).value
    if not rows:
        raise BankUnreachable(f"its list of {kind} came back empty")
    return rows


def _fields(indicators: list[dict[str, Any]]) -> list[list[str]]:
    rows = []
    for row in indicators:
        source = row["source"]
        fields = (row["id"], row["name"], row["sourceNote"], source["value"], source["id"])
        rows.append([(field or "").strip() for field in fields])
    return rows


def _economy_rows(bank: Any) -> list[list[Any]]:
    rows = []
    for row in bank.get_countries():
        is_aggregate = row["region"]["id"] == "NA"
        region = "" if is_aggregate else row["region"]["value"].strip()
        rows.append([row["name"].strip(), row["id"], row["iso2Code"], is_aggregate, region])
    return rows


def search_indicators(words: str) -> list[Indicator]:
    """Search the WDI indicators, best match first. A whole code is found in any database."""
    if not _stems(words):
        return list(POPULAR)
    found = search_among(wdi_indicators(), words)
    code = words.strip().upper()
    if not found and INDICATOR_CODE.fullmatch(code):
        with suppress(UnknownIndicator):
            return [indicator(code)]
    return found


def search_among(catalogue: Sequence[Indicator], words: str) -> list[Indicator]:
    """Search the given indicators by words or by part of a code, best match first."""
    stems = _stems(words)
    code = words.strip().upper()
    found = [item for item in catalogue if "." in code and code in item.code]
    if not found:  # keep those that match the most words, provided that they match at least half
        missing = [_missing(stems, f"{item.name} {item.definition}") for item in catalogue]
        allowed = min(*missing, len(stems) // 2)
        found = [item for item, count in zip(catalogue, missing, strict=True) if count <= allowed]
    return sorted(found, key=lambda item: (item.code != code, _rank(item, stems)))


def _rank(item: Indicator, stems: list[str]) -> tuple[int, ...]:
    """Return a sort key for relevance, in which lower is better."""
    name = _stems(item.name)
    subject = re.sub(r"\([^()]*(%|per )[^()]*\)", "", item.name)  # "% of GDP" is not about GDP
    is_popular_match = item.code in POPULARITY and _missing(stems, subject) < len(stems)
    return (
        name != stems,
        not is_popular_match,
        _missing(stems, subject),
        _missing(stems, item.name),
        POPULARITY.get(item.code, len(POPULAR)),
        sum(stem not in name for stem in stems),  # whole words rank above prefixes
        len(_stems(subject)),
        len(name),
    )


def _missing(stems: list[str], text: str) -> int:
    """Count the stems with which no word of the text begins."""
    text = text.lower()
    return sum(not (stem in text and re.search(rf"\b{re.escape(stem)}", text)) for stem in stems)


def _stems(text: str) -> list[str]:
    """Split text into lower-case words, without stop words or a plural's s."""
    words = re.findall(r"\w+(?:\.\w+)*", text.lower())  # a code is one word
    return [re.sub(r"(?<=...)s$", "", word) for word in words if word not in STOP_WORDS]
