import pandas as pd
import pytest

from tsengine.data.dataset import Dataset
from tsengine.data.description import Description, describe

AGGREGATIONS = {
    "sum": ["Revenue", "Widgets", "Sales incl. 20% VAT", "2% milk sales", "Net profit", None],
    "mean": [
        "Price",
        "price_usd",
        "EUR/USD rate",
        "Open",
        "Price of oil",
        "Average daily sales",
        "Internet users (% of population)",
        "Conversion 2024 %",
        "Market share",
        "Berlin (°C)",
        "Population, total",
        "GDP growth",
    ],
    "last": ["Cumulative cases", "Sales to date"],
    None: [
        "High-speed rail passengers",
        "Stock sold",
        "Growth hormone sales",
        "Sales at list price",
        "New subscribers",
        "Pressure washers",
        "Bike share trips",
        "Share of Apple (USD)",
    ],
}


@pytest.mark.parametrize("how", AGGREGATIONS)
def test_a_name_settles_only_a_plain_case(how):
    names = AGGREGATIONS[how]
    assert {name: describe(name).aggregation for name in names} == dict.fromkeys(names, how)


def test_a_stray_word_makes_no_share():
    for name in ["Bike share trips", "Share of Apple (USD)", "2% milk sales", "Approval letters"]:
        assert describe(name).kind != "share", name
    for name in ["Market share", "Share of voters", "Unemployment rate", "Online (%)"]:
        assert describe(name).kind == "share", name


def test_a_data_set_keeps_what_its_source_says_and_reads_the_rest():
    keys = (("Product", "Pressure washers"),)
    data = Dataset(
        title="Shop",
        series={key: pd.Series([1.0], name=f"Pressure washers {key}") for key in "abc"},
        units={"b": "%"},
        descriptions={
            "a": Description(measure="Units", keys=keys),
            "c": Description(aggregation="last"),
        },
    )
    assert data.description("a").model_dump(exclude_defaults=True) == {
        "measure": "Units",
        "keys": keys,
        "kind": "amount",
    }
    assert (data.description("b").kind, data.description("b").upper) == ("share", 100)
    assert data.description("c").aggregation == "last"


def test_the_name_is_read_beside_the_unit_and_where_the_measure_says_nothing():
    assert describe("Inflation", "%").kind == "rate"
    assert describe("Price · Value", given=Description(measure="Value")).aggregation == "mean"
