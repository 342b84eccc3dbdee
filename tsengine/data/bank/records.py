"""The records of indicators, economies and data sets, and the list of popular indicators."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tsengine.data.dataset import Dataset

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


# These are offered before anything is typed. Codes and names are the Bank's.
# Each current-price indicator here must have its constant-price counterpart here too.
POPULAR = (
    Indicator(
        "NY.GDP.PCAP.CD",
        "GDP per capita (current US$)",
        "Gross domestic product per person, at each year's prices and exchange rate (nominal).",
    ),
    Indicator(
        "NY.GDP.PCAP.KD",
        "GDP per capita (constant 2015 US$)",
        "Gross domestic product per person, with price changes taken out (real).",
    ),
    Indicator(
        "NY.GDP.MKTP.CD",
        "GDP (current US$)",
        "Gross domestic product, the value added by all of an economy's producers, at each year's "
        "prices and exchange rate (nominal).",
    ),
    Indicator(
        "NY.GDP.MKTP.KD",
        "GDP (constant 2015 US$)",
        "Gross domestic product, with price changes taken out (real).",
    ),
    Indicator(
        "NY.GDP.MKTP.KD.ZG",
        "GDP growth (annual %)",
        "The economic growth rate: the yearly change in real gross domestic product.",
    ),
    Indicator(
        "FP.CPI.TOTL.ZG",
        "Inflation, consumer prices (annual %)",
        "The inflation rate: the yearly change in the consumer price index.",
    ),
    Indicator(
        "FP.CPI.TOTL",
        "Consumer price index (2010 = 100)",
        "The cost of living: what a typical consumer's basket of goods and services costs.",
    ),
    Indicator(
        "SL.UEM.TOTL.ZS",
        "Unemployment, total (% of total labor force) (modeled ILO estimate)",
        "The unemployment rate: the share of the labour force that is jobless, available for "
        "work and looking for it.",
    ),
    Indicator(
        "SP.POP.TOTL",
        "Population, total",
        "The number of people resident at mid-year, whatever their citizenship.",
    ),
    Indicator(
        "SP.DYN.LE00.IN",
        "Life expectancy at birth, total (years)",
        "How long a newborn would live if that year's mortality at each age never changed.",
    ),
    Indicator(
        "SP.DYN.TFRT.IN",
        "Fertility rate, total (births per woman)",
        "How many children a woman would have if that year's fertility at each age never changed.",
    ),
    Indicator(
        "NE.EXP.GNFS.ZS",
        "Exports of goods and services (% of GDP)",
        "Goods and services sold to the rest of the world, as a share of gross domestic product.",
    ),
    Indicator(
        "NE.IMP.GNFS.ZS",
        "Imports of goods and services (% of GDP)",
        "Goods and services bought from abroad, as a share of gross domestic product.",
    ),
    Indicator(
        "EN.GHG.CO2.PC.CE.AR5",
        "Carbon dioxide (CO2) emissions excluding LULUCF per capita (t CO2e/capita)",
        "Tonnes of carbon dioxide emitted per person, leaving out land use and forestry.",
    ),
    Indicator(
        "IT.NET.USER.ZS",
        "Individuals using the Internet (% of population)",
        "Internet users: the share of people who went online in the last three months.",
    ),
)
POPULAR_BY_CODE = {item.code: item for item in POPULAR}
