import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.export.studies import run_python
from tests.series import dated, example, noise
from tests.ui.driver import App, study_of
from tsengine.app.analysis import evaluation
from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.content import model
from tsengine.automatic.specification import Specification
from tsengine.models.arima.family import Arima

GDP = {"last": "2011", "transform": "none"}


def add_term(app, kind, **fields):
    def opened():  # AppTest closes a popover on every run
        app.test.session_state["terms"] = True
        return app

    opened().run()
    opened().set("Kind of term", kind)
    for label, value in fields.items():
        opened().set(label.replace("_", " "), value)
    [button] = [button for button in app.test.button if button.label == "Add"]
    button.click()
    return opened().run()


def estimates(app):
    return app.table("Estimate")["Estimate"]


def test_usa_with_canada_as_regressor():
    app = add_term(App("model", **GDP), "Another series", Series="CAN")
    assert "with Canada" in app.finding
    assert "ARIMA(1,1,0) errors" in app.text and "743.05" in app.text
    assert estimates(app).to_dict() == approx(
        {"ar1": 0.7438, "drift": 654.9, "Canada": 0.2199}, rel=2e-4
    )
    assert {"OLS standard error", "Corrected standard error"} < set(app.table("OLS estimate"))
    assert "from the data" in app.go("forecast").text and "its own forecast" in app.text


def test_airline_by_least_squares():
    app = App("model", example="airline").set("Model", "least-squares")
    add_term(add_term(app.set("Lags of the series", [1]), "Trend"), "Fourier terms")
    expected = [2.53239, 0.47483, 0.005276, 0.00408, -0.09603]
    assert estimates(app).to_list() == approx(expected, abs=1e-5) and "Breusch–Godfrey" in app.text
    for months in ([3, 6, 7, 8, 12], [11], [1], [7]):
        add_term(app, "Dummy for chosen seasons", Months=months)
    assert estimates(app).iloc[-4:].to_list() == approx(
        [0.1361, -0.05713, 0.06196, 0.04734], abs=1e-5
    )
    assert len(estimates(app.click("Dummy for Nov"))) == 8


def test_nile_outliers_become_terms_with_an_effect():
    app = App("model", example="nile", transform="none", tab="Outliers")
    assert "level shift at 1899" in app.text
    app.click("Add them as terms")
    assert app.study.fit.name.startswith("Combination with step from 1899")
    app.click("Use its best ARIMA alone").set("p", 0).set("q", 0).choose(tab=None)
    if len(app.study.analysis.model.terms) == 1:
        add_term(app, "Intervention at a date", Shape="pulse", Date="1913")
    assert estimates(app).to_list() == approx([1097.75, -242.23, -399.52], abs=0.01)
    assert "242" in app.choose(tab="Effects").text


def test_the_automatic_model_shows_and_exports_what_its_terms_did():
    law = ts.Intervention("step", "1983-02")
    terms = [law, ts.Regressor("petrol_price", lags=(0, 1))]
    app = App("model", example="seatbelts", terms=terms, tested=[law], tab="effects")
    assert (
        app.study.fit.name
        == "Combination with step from February 1983 and Petrol price at lags 0 and 1"
    )
    assert "The residuals of its regression" in app.finding
    assert "lower than it would have been" in app.text and "A lasting rise of 1" in app.text
    in_script = run_python(app.study)["fit"].joint_test([law])
    assert in_script.finding in app.choose(tab="f-tests").text


def test_pinned_models_are_ranked_only_where_criteria_compare():
    app = (
        App("model", family="arima", **GDP)
        .click("Pin")
        .set("p", 1)
        .set("q", 1)
        .choose(tab="Pinned")
    )
    assert app.table("Rank")["Rank"].to_dict() == {"Pinned 1": 1, "In use": 2}
    assert app.set("d", 1).table("Rank")["Rank"].isna().all()
    assert "different differences" in app.text
    assert "ARIMA(0,2,2)" in app.click("Use pinned 1").finding


def test_a_scenario_moves_the_forecast_and_narrows_the_fan():
    study = App(family="arima", terms=[ts.Regressor("CAN")], transform="none", horizon=2).study
    typed = Upload("", json.dumps({"CAN": {"2018": 45_000, "2019": 55_000}}).encode())
    chosen = Study.open(
        study.analysis.choose(scenario=typed.digest, tab="Scenario"), {typed.digest: typed}
    )
    app = App("forecast", chosen)
    assert "from the scenario" in app.text
    gap = 55_000 - study.outlook.values["CAN"].iloc[1]
    moved = chosen.forecast.centre.iloc[1] - study.forecast.centre.iloc[1]
    assert moved == approx(gap * study.fit.coefficients.estimate["Canada"])
    assert (chosen.forecast.std_error < study.forecast.std_error).all()
    assert "its own forecast" in app.click("Clear the scenario").text


def test_a_second_source_is_aligned_by_period():
    y = dated(2 * example("nile").loc["1900":].to_numpy() + noise(71), "Y", "1900")
    study = study_of(y, extras=[Source(example="nile")], transform="none")
    app = add_term(App("model", study), "Another series", Series="flow")
    assert estimates(app)[app.study.name_of("flow")] == approx(2, abs=0.01)


def test_relationships_by_clicks():
    app = App("relationships", last="2011")
    assert "may be spurious" in app.finding
    assert app.table("Slope")["Slope"].to_list() == approx([1.11740, 0.21846], abs=1e-5)
    assert app.choose(tab="Granger tests").set("Lags", 1).table("F")["p-value"].astype(
        float
    ).to_list() == approx([0.280, 0.246], abs=1e-3)
    app.choose(tab=None).set("Differences", 1).set("Lag of the differences", 2)
    assert app.table("Slope")["Slope"].iloc[1] == approx(0.27499, abs=1e-5)


def test_births_holdout_and_backtest():
    app = App("forecast", example="births", family="arima", orders=(0, 1, 0, 1), tab="Holdout")
    assert (
        evaluation.holdout(app.study).scores["MASE"] == approx(0.838, abs=5e-4)
        and "0.83" in app.text
    )
    assert "December 1955" in app.set("Forecast from", 48).text
    names = app.choose(tab="Backtest").table("MASE").index
    assert {"Naive", "Theta", "Automatic", "In use: ARIMA(0,1,1)(0,1,1)[12]"} < set(names)


def test_the_future_of_a_regressor_cannot_inform_a_backtest():
    x = dated(noise(80, 1).cumsum())
    y = 3 * x + noise(80)
    specification = Specification(Arima(), terms=(ts.Regressor("x"),))
    changed = x.where(np.arange(80) < 60, 1e3)
    a, b = (specification.forecaster({"x": each})(y[:60], 9) for each in (x, changed))
    assert a.table().equals(b.table())


def test_the_lab_truth_stands_beside_the_estimates():
    app = App("lab").click("Analyse this series").go("model")
    row = app.table("True value").loc["ar1"]
    assert row["True value"] == 0.7 and abs(row["Estimate"] - 0.7) < 3 * row["Standard error"]


def test_typed_values_move_a_regressor_without_reshaping_its_model():
    fit = App(family="arima", terms=[ts.Regressor("CAN")], transform="none").study.fit
    plain, typed = (fit.outlook(6, s).values["CAN"] for s in (None, {"CAN": {"2019": 90_000}}))
    assert typed.diff().iloc[2:].to_list() == approx(plain.diff().iloc[2:].to_list())


def test_a_switch_is_held_and_a_finer_regressor_is_converted():
    study = App(example="seatbelts", family="arima", terms=[ts.Regressor("law")]).study
    assert (
        study.outlook.values["law"] == 1
    ).all() and "pattern of 0s and 1s" in study.outlook.finding
    y = 3 * example("airline").groupby(example("airline").index.asfreq("Y")).mean() + noise(12)
    choices = {"extras": [Source(example="airline")], "terms": [ts.Regressor("passengers")]}
    app = App(
        "model", study_of(y, family="least-squares", own_lags=(), transform="none", **choices)
    )
    assert estimates(app).iloc[-1] == approx(3, abs=0.01) and "the yearly average" in app.text


@pytest.mark.parametrize("name", ["_index", "mean", "t", "lag 1", "=HYPERLINK(A1)"])
def test_a_regressor_may_have_any_name(name):
    table = pd.DataFrame({"y": noise(40).cumsum(), name: noise(40, 1)}, dated(noise(40)).index)
    app = App().upload(table.to_csv(index_label="month").encode()).set("Series to analyse", "y")
    for family in ("arima", "least-squares"):
        app.choose(family=family, terms=[ts.Trend(), ts.Regressor(name)], tab="Scenario")
        assert not app.go("forecast").errors and "Future values" in app.text
        assert not estimates(app.go("model")).index.str.startswith("=").any()


def test_the_values_of_an_effect_on_a_share_are_in_its_own_units():
    y = pd.Series(60 + noise(60), pd.period_range("1960", periods=60, freq="Y"))
    y.iloc[40:] += 10
    study = study_of(y, nature="share", terms=(ts.Intervention("step", "2000"),))
    assert study.modelled.transform.logit and not study.transform
    *_, effect = model.page(study).values
    assert effect.frame["Actual"].to_numpy() == approx(y.to_numpy())
    assert effect.frame["Effect"].iloc[-1] == approx(10, abs=1)
