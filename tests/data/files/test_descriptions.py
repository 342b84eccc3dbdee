"""The measure and the keys that the reader gives each series."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts


def panel(regions=("West", "East"), products=("Organic", "Plain")):
    weeks = pd.date_range("2024-01-01", periods=12, freq="7D")
    index = pd.MultiIndex.from_product([weeks, regions, products])
    random = np.random.default_rng(0)
    values = {"Units": random.integers(50, 90, len(index)), "Price": random.random(len(index))}
    return pd.DataFrame(values, index.set_names(["Week", "Region", "Product"]))


def described(frame, **choices):
    data = ts.read(frame.to_csv().encode(), **choices)
    return {key: (about.measure, dict(about.keys)) for key, about in data.descriptions.items()}


def test_a_panel_and_its_total():
    found = described(panel())
    assert found["West · Organic · Units"] == ("Units", {"Region": "West", "Product": "Organic"})
    assert found["East · Plain · Price"] == ("Price", {"Region": "East", "Product": "Plain"})
    assert found["Units"] == ("Units", {})


def test_numbered_stores():
    found = described(panel(regions=(1, 2), products=["Plain"])[["Units"]])
    assert found["Region 2"] == ("Units", {"Region": "2"})


def test_a_list_of_sales():
    rows = panel()[["Units"]].sample(200, replace=True, random_state=0)
    found = described(rows, aggregate="sum")
    assert found["West"] == ("Units", {"Region": "West"}) and found["Units"] == ("Units", {})


def test_a_column_for_each_group():
    wide = panel()["Units"].groupby(["Week", "Region"]).sum().unstack()
    found = described(wide.assign(Total=wide.sum(axis=1)))
    assert found["West"] == ("", {"Group": "West"}) and found["Total"] == ("", {})


def test_a_column_for_each_measure():
    assert described(panel().groupby("Week").sum())["Price"] == ("Price", {})


def test_several_rows_of_headings():
    found = described(panel().unstack(["Region", "Product"]))
    assert found["Units · West · Plain"] == ("Units", {"Region": "West", "Product": "Plain"})


def test_a_row_for_each_group():
    found = described(panel()["Units"].unstack("Week"))
    assert found["West · Plain"] == ("", {"Region": "West", "Product": "Plain"})


@pytest.mark.parametrize("name", ["All-purpose flour", "World atlas", "Total Care", "All Stars"])
def test_a_product_is_not_taken_for_the_total(name):
    frame = panel(regions=["West"], products=(name, "Rice"))[["Units"]]
    frame.iloc[1::2] += 100
    assert described(frame)["Units"] == ("Units", {})


@pytest.mark.parametrize("name", ["Total", "All regions", "Total US"])
def test_the_files_own_total_has_no_key_and_is_not_added_again(name):
    frame = panel(regions=("West", "East", name), products=["Plain"])[["Units"]]
    frame.iloc[2::3] = frame.to_numpy()[::3] + frame.to_numpy()[1::3]
    found = described(frame)
    assert found[name] == ("Units", {}) and "Units" not in found
