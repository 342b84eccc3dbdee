"""The extract of World Development Indicators that ships with the package."""

from functools import cache
from pathlib import Path

import pandas as pd

from tsengine.data.bank.query import Codes, Date, IndicatorValues, assemble, parse_query
from tsengine.data.bank.records import POPULAR_BY_CODE, BankData, Economy
from tsengine.errors import AnalysisError
from tsengine.resources import toml_beside

EXTRACT_FILE = Path(__file__).parents[1] / "bundle" / "global_economy.csv.gz"
GDP_PER_CAPITA = "NY.GDP.PCAP.CD"  # not stored: it is GDP over population
CONTENTS = toml_beside(__file__)
COLUMNS: dict[str, str] = CONTENTS["columns"]
AGGREGATES = frozenset(CONTENTS["aggregates"])
EXTRACT_INDICATORS = tuple(POPULAR_BY_CODE[code] for code in (GDP_PER_CAPITA, *COLUMNS))


def extract(indicators: Codes, countries: Codes, start: Date = None, end: Date = None) -> BankData:
    """Load World Bank indicators from the bundled extract, which needs no network.

    Parameters
    ----------
    indicators : str or sequence of str
        Codes from `tsengine.data.bank.EXTRACT_INDICATORS`, such as "SP.POP.TOTL".
    countries : str or sequence of str
        Three-letter ISO codes, or "all".
    start, end : int, str or Period, optional
        The first and the last year. The default is every year in the extract.

    Returns
    -------
    BankData
        The series by three-letter code, or by "ISO3:INDICATOR" for several indicators.

    Examples
    --------
    >>> import tsengine as ts
    >>> data = ts.worldbank_extract("SP.POP.TOTL", "USA", start=2000, end=2001)
    >>> (data["USA"] / 1e6).round().tolist()
    [282.0, 285.0]
    """
    query = parse_query(indicators, countries, start, end)
    held = {item.code for item in EXTRACT_INDICATORS}
    lacking = [code for code in query.indicators if code not in held]
    lacking += [code for code in query.countries if code not in _names()]
    if lacking:
        raise AnalysisError(
            f"The bundled extract does not have {', '.join(lacking)}. It has GDP, GDP per capita, "
            "growth, consumer prices, imports, exports and population, by three-letter country "
            "code. Choose among those, or load from the World Bank."
        )
    return assemble(query, [_table(code) for code in query.indicators])


def extract_economies() -> list[Economy]:
    """Return the economies of the bundled extract, without calling the Bank."""
    return [Economy(code, name, code in AGGREGATES) for code, name in _names().items()]


def _table(code: str) -> IndicatorValues:
    rows = _rows()
    column = rows["GDP"] / rows["Population"] if code == GDP_PER_CAPITA else rows[COLUMNS[code]]
    values = column.unstack("Code")
    values.index = pd.PeriodIndex(values.index.astype(str), freq="Y")
    last_year = values.last_valid_index()
    vintage = f"bundled extract ending in {last_year}"
    return IndicatorValues(POPULAR_BY_CODE[code], values, _names(), vintage)


@cache
def _rows() -> pd.DataFrame:
    return pd.read_csv(EXTRACT_FILE, index_col=["Code", "Year"])


@cache
def _names() -> dict[str, str]:
    return _rows()["Country"].groupby("Code").first().sort_values().to_dict()
