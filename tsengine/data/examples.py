"""The example data sets, which are available offline."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from tsengine.data.bank.bundled import GDP_PER_CAPITA, extract
from tsengine.data.dataset import Dataset
from tsengine.data.description import Description
from tsengine.data.holidays import public_holidays
from tsengine.data.series import trimmed
from tsengine.errors import AnalysisError

BUNDLE = Path(__file__).with_name("bundle")
# The effects on the sales of the simulated shop.
WEEK = np.array([0.85, 0.85, 0.9, 0.95, 1.15, 1.45, 0.85])  # from Monday
BANK_HOLIDAY = 0.6
DATES = {"12-22": 1.5, "12-23": 1.8, "12-24": 1.6, "12-25": 0.0}
PROMOTION = 1.3
PROMOTIONS = ("2022-03-07", "2022-10-10", "2023-06-12", "2024-02-05", "2024-09-16")  # a week each


@dataclass(frozen=True)
class Example:
    title: str
    teaches: str
    credit: str
    default: str  # the key of the series to open on
    read: Callable[[], pd.DataFrame] | None = None  # None for the World Bank extract
    columns: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # label and unit, by key
    descriptions: Mapping[str, Description] = field(default_factory=dict)  # what those omit


def _bundled(name: str, frequency: str) -> pd.DataFrame:
    table = pd.read_csv(BUNDLE / name, index_col=0)
    periods = pd.PeriodIndex(table.index.astype(str), freq=frequency)
    return table.set_axis(periods.to_timestamp() if frequency == "D" else periods)


def _statsmodels(name: str, start: str | None = None) -> pd.DataFrame:
    """Load a statsmodels data set. `start` dates the first row if the index has no dates."""
    module = import_module(f"statsmodels.datasets.{name}")
    table = module.load_pandas().data.rename(columns=str.lower)
    if start is None:
        return table
    return table.set_axis(pd.period_range(pd.Period(start), periods=len(table)))


def _shop_sales() -> pd.DataFrame:
    """Simulate the daily sales of a shop, in which every effect has a known true size."""
    dates = pd.date_range("2021-01-04", "2024-12-08")
    years = np.arange(len(dates)) / 365.25
    sales = 2000 * 1.06**years * WEEK[dates.day_of_week] * (1 - 0.1 * np.cos(2 * np.pi * years))
    days_off = public_holidays("GB-ENG", range(2021, 2025)).days.astype("M8[D]")
    sales[dates.isin(days_off)] *= BANK_HOLIDAY
    for date, factor in DATES.items():
        sales[dates.strftime("%m-%d") == date] *= factor
    for first in PROMOTIONS:
        sales[dates.isin(pd.date_range(first, periods=7))] *= PROMOTION
    random = np.random.default_rng(1)
    # The noise is an AR(1) process, which fades over a few weeks, plus white noise.
    innovations = random.normal(0, 0.012, len(dates))
    persistent = np.convolve(innovations, 0.9 ** np.arange(60))[: len(dates)]
    sales *= np.exp(persistent + random.normal(0, 0.05, len(dates)))
    return pd.DataFrame({"sales": sales.round()}, dates)


CHAINED_DOLLARS = "billions of chained 2005 US$, annual rate"
EXAMPLES = {
    "gdp": Example(
        "GDP per capita",
        "A yearly trend with no season: how differencing removes growth.",
        "World Bank, World Development Indicators (CC BY 4.0), bundled extract.",
        "USA",
    ),
    "births": Example(
        "New York births",
        "A trend and a steady monthly pattern: the case for additive decomposition.",
        "Time Series Data Library.",
        "births",
        partial(_bundled, "nybirths.csv", "M"),
        {"births": ("Births in New York", "births")},
    ),
    "airline": Example(
        "Airline passengers",
        "Seasonal swings that grow with the level: why to take logs.",
        "Box and Jenkins (1976), Time Series Analysis, series G; from R's datasets.",
        "passengers",
        partial(_bundled, "airline.csv", "M"),
        {"passengers": ("International airline passengers", "thousands")},
    ),
    "nile": Example(
        "Flow of the Nile",
        "A drop in level near 1898 that is easily mistaken for a trend.",
        "Durbin and Koopman (2001), Time Series Analysis by State Space Methods; "
        "from R's datasets.",
        "flow",
        partial(_bundled, "nile.csv", "Y"),
        {"flow": ("Flow of the Nile at Aswan", "10⁸ m³")},
    ),
    "huron": Example(
        "Level of Lake Huron",
        "Before differencing, a PACF that cuts off after lag 2: how to spot an autoregression.",
        "Brockwell and Davis (1991), Time Series: Theory and Methods; from R's datasets.",
        "level",
        partial(_bundled, "lake_huron.csv", "Y"),
        {"level": ("Level of Lake Huron", "feet")},
    ),
    "seatbelts": Example(
        "Road casualties and the seat-belt law",
        "A seasonal series with a known intervention: the law of 31 January 1983.",
        "Harvey (1989), Forecasting, Structural Time Series Models and the Kalman Filter; "
        "from R's datasets.",
        "drivers",
        partial(_bundled, "seatbelts.csv", "M"),
        {
            "drivers": ("Car drivers killed or seriously injured, Great Britain", "drivers"),
            "petrol_price": ("Petrol price", "price"),
            "law": ("Seat-belt law", "1 when in force"),
        },
        {"law": Description(aggregation="mean")},
    ),
    "presidents": Example(
        "US presidents' approval",
        "Missing quarters: how a model is fitted without filling in the gaps.",
        "The Gallup Organisation, as adjusted in McNeil (1977), Interactive Data Analysis; "
        "from R's datasets.",
        "approval",
        partial(_bundled, "presidents.csv", "Q"),
        {"approval": ("Approval of the US president", "approval rating")},
    ),
    "stocks": Example(
        "European stock indices",
        "Trading days without dates, 1991–1998: prices wander, and returns are hard to predict.",
        "Erste Bank AG, Vienna; from R's datasets.",
        "DAX",
        partial(pd.read_csv, BUNDLE / "eu_stocks.csv"),
        {
            "DAX": ("DAX, Germany", "closing price"),
            "SMI": ("SMI, Switzerland", "closing price"),
            "CAC": ("CAC, France", "closing price"),
            "FTSE": ("FTSE, United Kingdom", "closing price"),
        },
    ),
    "temperature": Example(
        "New York temperature",
        "Days where today resembles yesterday: plain autocorrelation, before differencing.",
        "US National Weather Service; from R's datasets.",
        "temperature",
        partial(_bundled, "new_york_temperature.csv", "D"),
        {"temperature": ("Daily maximum temperature at LaGuardia Airport", "°F")},
    ),
    "shop": Example(
        "Daily shop sales (simulated)",
        "Weekdays, holidays and promotions: a season follows the calendar, not the row number.",
        "Simulated by tsengine, with the bank holidays of England. These are not real sales.",
        "sales",
        _shop_sales,
        {"sales": ("Sales of a simulated shop", "£")},
    ),
    "co2": Example(
        "CO₂ at Mauna Loa",
        "Weekly data with gaps and a yearly cycle: how to handle a long seasonal period.",
        "Keeling and Whorf (2004), Carbon Dioxide Information Analysis Center (public domain); "
        "from statsmodels.",
        "co2",
        partial(_statsmodels, "co2"),
        {"co2": ("Atmospheric CO₂ at Mauna Loa", "ppmv")},
    ),
    "sunspots": Example(
        "Sunspots",
        "Peaks about eleven years apart, but never exactly: a cycle is not a season.",
        "US National Geophysical Data Center (public domain); from statsmodels.",
        "sunactivity",
        partial(_statsmodels, "sunspots", "1700"),
        {"sunactivity": ("Sunspots", "yearly sunspot number")},
    ),
    "macro": Example(
        "US quarterly economy",
        "Series that trend together and series that do not: unit roots and business cycles.",
        "FRED (Federal Reserve Bank of St. Louis) and the US Bureau of Labor Statistics, "
        "December 2009 (public domain); from statsmodels.",
        "realgdp",
        partial(_statsmodels, "macrodata", "1959Q1"),
        {
            "realgdp": ("US real GDP, seasonally adjusted", CHAINED_DOLLARS),
            "realcons": ("US real personal consumption, seasonally adjusted", CHAINED_DOLLARS),
            "realinv": ("US real private investment, seasonally adjusted", CHAINED_DOLLARS),
            "cpi": ("US consumer price index, seasonally adjusted", "1982–84 = 100"),
            "unemp": ("US unemployment rate, seasonally adjusted", "%"),
            "tbilrate": ("US three-month Treasury bill rate", "%"),
        },
    ),
}


def example(key: str) -> Dataset:
    """Load one of the example data sets, which need no network.

    Parameters
    ----------
    key : str
        One of "gdp", "births", "airline", "nile", "huron", "seatbelts", "presidents", "stocks",
        "temperature", "shop", "co2", "sunspots" and "macro".

    Returns
    -------
    Dataset
        A mapping of key to series, with `title`, `units` and `credit`. It is your own copy.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.example("airline")["passengers"].head(3).tolist()
    [112.0, 118.0, 132.0]
    """
    return copy.deepcopy(load_example(key))


@cache
def load_example(key: str) -> Dataset:
    """Return the cached copy that all visitors share. Callers must never change it."""
    if key not in EXAMPLES:
        raise AnalysisError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    entry = EXAMPLES[key]
    if entry.read is None:
        return extract(GDP_PER_CAPITA, "all")
    table = entry.read().astype(float).rename_axis(None)
    return Dataset(
        title=entry.title,
        series={
            name: trimmed(table[name]).rename(label) for name, (label, _) in entry.columns.items()
        },
        units={name: unit for name, (_, unit) in entry.columns.items()},
        descriptions=entry.descriptions,
        credit=entry.credit,
    )
