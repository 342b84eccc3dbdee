"""The figures that lead a page, and the notice of what new data have changed."""

import numpy as np
import pandas as pd
import pytest

from tests.export.studies import study, uploaded, using
from tests.series import dated
from tests.ui.driver import App
from tsengine.app.content import key_figures
from tsengine.models.terms import Regressor


@pytest.mark.parametrize(
    ("key", "subject"),
    [("CAN", "Canada's GDP per capita"), ("USA", "GDP per capita in the United States")],
)
def test_the_headline_names_the_country_and_its_indicator(key, subject):
    headline = key_figures.headline(study("gdp", series=key, family="drift", horizon=10))
    assert headline.startswith(f"{subject} is forecast to reach US$") and " in 2027 (" in headline


@pytest.mark.parametrize(
    ("name", "slope", "family", "opening"),
    [
        ("sales", 1, "drift", "Sales are forecast to reach 121"),
        ("Units sold", -1, "drift", "Units sold are forecast to fall to 79"),
        ("Price of eggs", 1, "naive", "Price of eggs is forecast to stay at 119"),
        ("Inflation, food", 1, "drift", "Inflation (food) is forecast to reach 121"),
        ("Gas", 1, "drift", "Gas is forecast to reach 121"),
        ("gdp_pc", 1, "drift", "“gdp_pc” is forecast to reach 121"),
        ("Value", 1, "drift", "The series is forecast to reach 121"),
    ],
)
def test_the_headline_suits_the_name_and_the_direction(name, slope, family, opening):
    y = dated(100 + slope * np.arange(20.0), "Y", "2000")
    ours = uploaded(y.to_frame(name), family=family, transform="none", horizon=2)
    assert key_figures.headline(ours).startswith(opening)


def test_the_headline_names_a_product_in_a_region():
    keys = [pd.period_range("2000", periods=9, freq="Y"), ["East", "West"], ["Basic", "Organic"]]
    index = pd.MultiIndex.from_product(keys, names=["date", "Region", "Product"])
    table = pd.DataFrame({"Units": np.arange(36) + 100}, index).reset_index(["Region", "Product"])
    headline = key_figures.headline(uploaded(table, family="drift"))
    assert headline.startswith("Units for Basic in East are forecast to reach")


def test_the_tile_sets_a_seasonal_total_against_a_year_earlier():
    study = using("airline", "theta", horizon=5)
    growth = 100 * (study.forecast.mean.sum() / study.y["1960-01":"1960-05"].sum() - 1)
    expected = ("Total for the next 5 months", f"{growth:+.1f}%", "compared with a year earlier")
    assert key_figures.tiles(study).row[-1] == expected


def test_the_change_follows_from_the_tiles_beside_it():
    values = 50_000 + 20_000 * np.resize([0, 1], 20) + 1000 * np.arange(20)
    table = pd.DataFrame({"Sales": values}, pd.Index(range(2000, 2020), name="Year"))
    last, _, final, moved = key_figures.tiles(uploaded(table, family="drift", horizon=19)).row
    assert (last.value, final.value, moved.value) == ("89,000", "128,000", "+44%")


def test_a_revised_regressor_is_named_on_upload_and_through_a_link():
    months = pd.period_range("2020-01", periods=41, freq="M", name="Month")
    values = np.random.default_rng(0).normal(50, 5, (41, 2)).round(2)
    table = pd.DataFrame(values, months, ["Sales", "Price"])
    app = App().upload(table[:-1].to_csv().encode()).choose(terms=(Regressor("Price"),))
    params = app.shared
    table.iloc[5, 1] += 1
    newer = table.to_csv().encode()
    app.upload(newer)
    assert "1 new value. Of the other series in use, “Price” has 1 revised" in app.text
    other = App(params=params)
    other.widget("Upload a file").set_value(("new.csv", newer, "text/csv"))
    other.run().click("Replace the data")
    assert "1 new value. Earlier values of “Price” were revised" in other.text
