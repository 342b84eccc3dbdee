"""What you pick is what you get, and what is backtested under its name."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.export.studies import run_python, study
from tests.links import readable_params
from tests.series import dated, noise
from tests.ui.driver import APP, App, study_of
from tsengine.app.analysis import evaluation, picking
from tsengine.app.analysis.choices import Model

WALK = noise(70, 3).cumsum()
ADJUSTED = {
    "level shift": dated(100 + noise(70) + 60 * (np.arange(70) > 45), "Y", "1950"),
    "running total": dated((20 + 3 * noise(70)).cumsum(), "Y", "1950"),
    "share": dated(100 / (1 + np.exp(-1.5 - WALK / 10)), "Y", "1950"),
}
KINDS = {"running total": "cumulative", "share": "share"}


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize(("example", "after"), [("sunspots", ""), ("airline", " on the log scale")])
def test_a_row_keeps_the_transform_and_the_differences(example, after, row):
    app = App("model", example=example, tab="leaderboard")
    board = app.study.leaderboard
    assert board.in_use is None  # the combination is, so every row can be picked
    app.set("Use a row", row)
    assert app.study.model_name == board.table.index[row] + after
    assert app.study.fit.aicc == approx(board.table["AICc"].iloc[row])
    assert app.study.leaderboard.in_use == row
    assert run_python(app.study)["table"].equals(app.study.forecast_table)


@pytest.mark.parametrize("name", ADJUSTED)
def test_the_best_arima_alone_is_the_member_of_the_combination(name):
    whole = study_of(ADJUSTED[name], nature=KINDS.get(name))
    alone = whole.under(picking.best_arima(whole))
    assert alone.analysis.model.adjust_outliers
    assert alone.fit.spec == whole.fit.lead.spec
    pd.testing.assert_series_equal(alone.fit.y, whole.fit.y)


def test_a_picked_model_is_backtested_as_it_is():
    """The figure is that of statsmodels, fitted to the logs at the same ten origins."""
    app = App("model", example="airline").click("Use its best ARIMA alone")
    scores = evaluation.rolling(app.study).table["MASE"]
    assert scores["In use: ARIMA(0,1,1)(0,1,1)[12] on the log scale"] == approx(0.8176, abs=1e-3)
    typed = study("airline", family="arima", orders=(0, 1, 0, 1))
    assert evaluation.track_record(typed).table.at["In use", "MASE"] == approx(0.8176, abs=1e-3)


def test_a_search_is_not_backtested_under_the_name_of_its_winner():
    assert (
        "In use: Automatic ARIMA"
        in evaluation.rolling(study("nile", family="arima", d=0)).table.index
    )


def test_a_pin_is_complete_and_another_family_forgets_only_what_was_implied():
    app = App("model", example="airline", family="arima", seasonal_d=1).click("Pin")
    (pin,) = app.study.analysis.view.pinned
    assert (pin.transform, pin.d, pin.orders) == ("log", 1, (0, 1, 0, 1))
    assert list(evaluation.own_models(app.study)) == ["Pinned 1"]
    model = app.choose(**dict(pin)).set("Model", "theta").study.analysis.model
    assert (model.transform, model.d, model.seasonal_d) == (None, None, 1)


@pytest.mark.parametrize("way_back", ["Reset", "Model", "Form"])
def test_the_log_returns_after_a_multiplicative_form(way_back):
    app = App("model", example="airline", family="ets").set("Form", "ETS(M,A,M)")
    assert not app.study.modelled.transform
    if way_back == "Reset":
        assert app.click("Reset to automatic").study.analysis.model == Model()
    else:
        app.set(way_back, " automatic")
    assert app.study.modelled.transform == ts.Transform(0)


def test_a_link_to_a_row_that_needs_the_search_gives_its_figures_in_a_fresh_process():
    whole = study("sunspots", transform="box-cox", power=0.5)
    row = next(i for i, choices in enumerate(whole.leaderboard.choices) if choices["start"])
    picked = whole.under(picking.picked(whole, whole.leaderboard.choices[row]))
    afresh = picked.under(picked.analysis.model.but(start=None))
    assert list(afresh.fit.warnings()) and not list(picked.fit.warnings())  # of a unit root
    code = (
        "from tsengine.app.sharing import link, opening\n"
        f"found = link.from_params({readable_params(picked.analysis)})\n"
        "print(opening.open_link(found, {}).study.fit.aicc)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=APP.parent)
    assert float(printed) == approx(whole.leaderboard.table["AICc"].iloc[row], abs=1e-6)
    assert picked.analysis.choose(d=0).model.start is None
