"""World Bank indicators, live through wbdata or from the bundled extract."""

from tsengine.data.bank.api import BankUnreachable
from tsengine.data.bank.bundled import EXTRACT_INDICATORS, extract, extract_economies
from tsengine.data.bank.cache import OldCopyWarning
from tsengine.data.bank.catalogue import (
    constant_price,
    economies,
    indicator,
    search_among,
    search_indicators,
)
from tsengine.data.bank.live import worldbank
from tsengine.data.bank.records import POPULAR, BankData, Economy, Indicator

__all__ = [
    "EXTRACT_INDICATORS",
    "POPULAR",
    "BankData",
    "BankUnreachable",
    "Economy",
    "Indicator",
    "OldCopyWarning",
    "constant_price",
    "economies",
    "extract",
    "extract_economies",
    "indicator",
    "search_among",
    "search_indicators",
    "worldbank",
]
