import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.shop import simulated_sales
from tsengine import AnalysisError
from tsengine.data.examples import EXAMPLES, load_example


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_series_is_float_trimmed_labelled_and_credited(key):
    data = load_example(key)
    assert EXAMPLES[key].default in data
    assert data.credit
    assert data is load_example(key)
    for name, series in data.items():
        assert series.dtype == float
        assert series.iloc[[0, -1]].notna().all()
        assert series.index.is_monotonic_increasing
        assert series.name != name
        assert data.units[name]


@pytest.mark.parametrize(
    ("key", "index", "first", "gaps"),
    [
        ("births", pd.period_range("1946-01", "1959-12", freq="M"), 26.663, 0),
        ("airline", pd.period_range("1949-01", "1960-12", freq="M"), 112, 0),
        ("nile", pd.period_range("1871", "1970", freq="Y"), 1120, 0),
        ("huron", pd.period_range("1875", "1972", freq="Y"), 580.38, 0),
        ("seatbelts", pd.period_range("1969-01", "1984-12", freq="M"), 1687, 0),
        ("presidents", pd.period_range("1945Q2", "1974Q4", freq="Q"), 87, 5),
        ("stocks", pd.RangeIndex(1860), 1628.75, 0),
        ("temperature", pd.date_range("1973-05-01", "1973-09-30"), 67, 0),
        ("co2", pd.date_range("1958-03-29", "2001-12-29", freq="W-SAT"), 316.1, 59),
        ("sunspots", pd.period_range("1700", "2008", freq="Y"), 5, 0),
        ("macro", pd.period_range("1959Q1", "2009Q3", freq="Q"), 2710.349, 0),
    ],
)
def test_dates_values_and_gaps(key, index, first, gaps):
    series = load_example(key)[EXAMPLES[key].default]
    pd.testing.assert_index_equal(series.index, index, exact=True)
    assert (series.iloc[0], series.isna().sum()) == (first, gaps)


def test_the_shop_is_its_simulation():
    expected = simulated_sales()["sales"]
    pd.testing.assert_series_equal(load_example("shop")["sales"], expected, check_names=False)


def test_gdp_comes_first_and_says_where_it_ends():
    data = load_example(next(iter(EXAMPLES)))
    assert data["USA"].name == "GDP per capita (current US$), United States"
    assert data["USA"]["1960"] == pytest.approx(543_300_000_000 / 180_671_000)
    assert data.indicators["USA"] == "NY.GDP.PCAP.CD"
    assert f"bundled extract ending in {data['USA'].index[-1]}" in data.credit
    assert len(data) > 250
    assert not data.notes


def test_the_first_screen_needs_no_heavy_import():
    script = (
        "import sys; from tsengine.data.examples import load_example; load_example('gdp');"
        "print(*{'statsmodels', 'wbdata', 'requests', 'streamlit'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert not subprocess.check_output([sys.executable, "-c", script], env=environment).strip()


def test_an_unknown_example_lists_the_known_ones():
    with pytest.raises(AnalysisError, match=r"no example 'tides'.*airline"):
        load_example("tides")
