"""The records of indicators, economies and data sets, and the list of popular indicators."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tsengine.data.dataset import Dataset
from tsengine.resources import toml_beside

WDI = "World Development Indicators"
WDI_ID = "2"


@dataclass(frozen=True)
class Indicator:
    code: str
    name: str
    definition: str = ""
    source: str = WDI  # the Bank's database that holds it
    source_id: str = WDI_ID
    spelling: str = field(default="", compare=False)  # the code as the Bank writes it

    @property
    def unit(self) -> str:
        """The unit in the brackets at the end of the name, or else the whole name."""
        name = re.sub(r" \([^()]* estimate\)$", "", self.name)
        bracket = re.search(r"\(((?:[^()]|\([^()]*\))+)\)$", name)
        return bracket[1] if bracket else name

    @property
    def in_current_prices(self) -> bool:
        """Whether it is money at each year's own prices, and so includes inflation."""
        return bool(re.search(r"current (US\$|USD|LCU|international \$)", self.name))


@dataclass(frozen=True)
class Economy:
    code: str
    name: str
    is_aggregate: bool  # a region, an income group or the like
    region: str = ""  # of a country, where the Bank's own list was at hand


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BankData(Dataset):
    """Series keyed by ISO3 code, or by "ISO3:INDICATOR" when several indicators were asked for."""

    indicators: Mapping[str, str]  # indicator code, by key
    countries: Mapping[str, str]  # ISO3 code, by key

    def name(self, key: str) -> str:
        """Use the country's usual name. The series keeps the Bank's, by which links refer to it."""
        measure, keys = self.subjects[key]
        return ", ".join([measure, *(country for _, country in keys)])


POPULAR = tuple(Indicator(code, **entry) for code, entry in toml_beside(__file__).items())
POPULAR_BY_CODE = {item.code: item for item in POPULAR}
