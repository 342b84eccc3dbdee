"""The figures that lead a page, and the notice of what new data have changed."""

import numpy as np
import pandas as pd

from tests.export.studies import uploaded, using
from tests.ui.driver import App
from tsengine.app.content import key_figures
from tsengine.models.terms import Regressor


def test_the_tile_sets_a_seasonal_total_against_a_year_earlier():
    study = using("airline", "theta", horizon=5)
    growth = 100 * (study.forecast.mean.sum() / study.y["1960-01":"1960-05"].sum() - 1)
    expected = ("Total of 5 months", f"{growth:+.1f}%", "on the same dates a year earlier")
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
