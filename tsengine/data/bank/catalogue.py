"""The Bank's lists of indicators and economies."""

import re
from collections.abc import Callable
from typing import Any

from tsengine.data.bank.api import BankRefusal, BankUnreachable, ask
from tsengine.data.bank.cache import cached
from tsengine.data.bank.popular import POPULAR_BY_CODE
from tsengine.data.bank.query import indicator_codes
from tsengine.data.bank.records import WDI_ID, Economy, Indicator
from tsengine.errors import AnalysisError


class UnknownIndicator(AnalysisError):
    def __init__(self, code: str) -> None:
        super().__init__(
            f"The World Bank has no indicator {code}: the code is wrong, or has been archived. "
            "Search for the indicator by name."
        )


def indicator(code: str) -> Indicator:
    """An indicator of any of the Bank's databases. A popular one needs no network call."""
    (code,) = indicator_codes(code)
    if code in POPULAR_BY_CODE:
        return POPULAR_BY_CODE[code]

    def download() -> list[list[str]]:
        return ask(lambda client: [_indicator_fields(row) for row in client.get_indicators(code)])

    try:
        found = [Indicator(*row) for row in cached(f"{code}'s definition", None, download).value]
    except BankRefusal as refusal:
        raise UnknownIndicator(code) from refusal
    if not found:
        raise UnknownIndicator(code)
    return next((item for item in found if item.source_id == WDI_ID), found[0])


def wdi_indicators() -> list[Indicator]:
    rows = _listing(
        "indicators", lambda bank: bank.get_indicators(source=WDI_ID), _indicator_fields
    )
    return [POPULAR_BY_CODE.get(row[0]) or Indicator(*row) for row in rows]


def constant_price(code: str) -> str | None:
    """The code of a current-price indicator's constant-price twin, where WDI has one."""
    (code,) = indicator_codes(code)
    twin = re.sub(r"\.C([DN])$", r".K\1", code)  # D for dollars, N for national currency
    if twin == code:
        return None
    exists = twin in POPULAR_BY_CODE or any(item.code == twin for item in wdi_indicators())
    return twin if exists else None


def economies() -> list[Economy]:
    """Every country and aggregate that the Bank lists, by name."""
    return [Economy(code, name, *rest) for name, code, _, *rest in _economy_rows()]


def iso3_by_iso2() -> dict[str, str]:
    return {iso2: code for _, code, iso2, *_ in _economy_rows()}


def _economy_rows() -> list[list[Any]]:
    return sorted(_listing("economies", lambda bank: bank.get_countries(), _economy_fields))


def _listing(
    kind: str, rows: Callable[[Any], list[Any]], fields: Callable[[Any], list[Any]]
) -> list[list[Any]]:
    def download() -> list[list[Any]]:
        found = ask(lambda client: [fields(row) for row in rows(client)])
        if not found:
            raise BankUnreachable(f"its list of {kind} came back empty")
        return found

    return cached(f"the list of {kind}", None, download).value


def _indicator_fields(row: dict[str, Any]) -> list[str]:
    source = row["source"]
    fields = (row["id"].upper(), row["name"], row["sourceNote"], source["value"], source["id"])
    return [(field or "").strip() for field in fields]


def _economy_fields(row: dict[str, Any]) -> list[Any]:
    is_aggregate = row["region"]["id"] == "NA"
    region = "" if is_aggregate else row["region"]["value"].strip()
    return [row["name"].strip(), row["id"], row["iso2Code"], is_aggregate, region]
