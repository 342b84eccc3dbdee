import json
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tsengine as ts
from tests.series import AWKWARD, arma, dated, example, gdp, noise
from tests.ui.driver import App, study_of
from tsengine.app.analysis.choices import Model
from tsengine.app.ui.frame import STEPS
from tsengine.data.examples import EXAMPLES
from tsengine.explore.cycles import likely_period
from tsengine.models.lead import arima_of
from tsengine.models.registry import FAMILIES

BIRTHS = Path("tsengine/data/bundle/nybirths.csv").read_bytes()


CONSTANT = {("correlogram", None): "every value is the same"}
TOO_SHORT = {("correlogram", None): "needs at least 6 values"}
NO_HOLDOUT = {("forecast", tab): "needs at least 6 values" for tab in ("holdout", "backtest")}
# By series, then by page and tab. Any other error is a fault, however politely it is worded.
REFUSALS = {
    "constant": CONSTANT,
    "straight line": CONSTANT,
    "exact season": CONSTANT,
    "exact with a gap": TOO_SHORT,
    "three values": TOO_SHORT | NO_HOLDOUT,
}
REACHES_ZERO = {"counts", "one spike", "exact with a gap"}


def assert_presentable(app):
    assert not re.search(r"\b(nan|inf|None|undefined)\b", app.text), app.text
    for chart in app.test.get("plotly_chart"):
        assert json.loads(chart.proto.spec)["data"] and chart.proto.alt
        assert not re.search(r"\bnan\b", chart.proto.alt)


@pytest.mark.parametrize("name", [*EXAMPLES, *AWKWARD])
def test_every_series_goes_through_every_tab_of_every_step(name):
    app = App(example=name, horizon=3) if name in EXAMPLES else App(study=study_of(AWKWARD[name]))
    expected = dict(REFUSALS.get(name, {}))
    if app.study.y.min() < 0 or name in REACHES_ZERO:
        expected["forecast", "growth"] = "Growth rates need positive values"
    refused = {}
    for page in (*STEPS, "relationships"):
        for _ in app.go(page).every_tab():
            assert_presentable(app)
            if app.errors:
                refused[page, app.study.analysis.place.tab] = app.errors
    assert refused.keys() == expected.keys(), refused
    for place, words in expected.items():
        assert words in refused[place]
    assert "forecast to" in app.go("forecast").choose(tab=None).finding


@pytest.mark.parametrize("family", [key for key in FAMILIES if key not in ("chronos", "calendar")])
def test_model_and_forecast_name_the_same_model(family):
    app = App("model", example="births", family=family)
    assert app.study.fit.name.lower() in app.finding.lower().replace("\\", "")
    for _ in app.every_tab():
        assert_presentable(app)
        assert not app.errors
    assert f"Model: {app.study.fit.name}" in app.go("forecast").choose(tab=None).text


def test_opens_on_us_gdp_and_says_what_it_is():
    app = App()
    for words in ("United States", "ending in 2017", "includes inflation"):
        assert words in app.text


@pytest.mark.parametrize("name", ["gdp", "airline", "presidents", "co2"])
def test_the_untouched_app_shows_what_the_api_returns(name):
    app = App("forecast", example=name, tab="Table")
    shown, expected = app.table("95% lower"), ts.forecast(example(name), app.study.horizon)
    assert shown.to_numpy() == approx(expected.table().to_numpy())


def test_gdp_example_by_clicks():
    app = App().set("To", "2011").go("difference").set("Transform", "none")
    assert "two differences" in app.finding
    app.go("model").click("Use its best ARIMA")
    assert "ARIMA(0,2,2)" in app.finding and "777.14" in app.text
    app.set("p", 1).set("q", 1)
    assert app.table("Estimate")["Standard error"].to_list() == approx([0.1576, 0.0751], abs=1e-4)
    app.go("forecast").set("Textbook", True).set("Steps ahead", 5).choose(tab="Table")
    assert app.table("Standard error").iloc[-1, :2].to_list() == approx([55831.9, 2302.0], abs=0.05)


def test_choices_survive_pages_can_be_reset_and_never_reach_a_new_series():
    app = App("difference").set("Differences (d)", 1).go("model")
    assert arima_of(app.study.fit).order[1] == 1
    assert app.go("difference").widget("Differences (d)").value == 1
    assert app.click("Reset").study.differences[0] == 2
    app.set("Transform", "box-cox").go("data").set("Series to analyse", "CAN")
    assert app.study.analysis.model == Model()
    assert app.go("forecast").study.forecast.centre.equals(
        ts.forecast(app.study.dataset["CAN"], 10).centre
    )


def test_a_new_horizon_does_not_refit():
    app = App("forecast", example="births")
    fit = app.study.fit
    assert app.set("Steps ahead", 7).study.fit is fit and len(app.study.forecast.index) == 7


def test_the_correlogram_suggestion_opens_in_model():
    app = App("correlogram", example="huron").set("Before differencing", True)
    assert app.finding == "The PACF cuts off after lag 2, so try AR(2)."
    assert app.click("Try ARIMA(2,0,0)").finding.startswith("ARIMA(2,0,0) with mean")


def test_a_set_aside_row_can_be_chosen_and_is_explained():
    app = App("model", study_of(AWKWARD["no dates"], d=2, tab="Leaderboard"))
    board = app.table("Set aside")
    row = int(board["Set aside"].str.contains("over-differencing").argmax())
    assert board.index[row] in app.set("Use a row", row).finding
    assert "over-differencing" in app.test.warning[0].value


def test_derived_series_have_their_own_name_and_a_way_back():
    app = App("decompose", example="births").click("The seasonally adjusted series")
    assert "Births in New York: seasonally adjusted" in app.go("model").text
    assert app.study.differences[1] == 0
    assert app.click("Back to the previous series").study.y.equals(example("births"))
    app.go("difference").set("Lag", 2).click("The difference at lag 2")
    assert app.study.y.to_list() == approx(example("births").diff(2).dropna().to_list())


def test_a_refused_choice_says_why_and_changes_nothing():
    app = App("difference", study_of(AWKWARD["one negative"])).set("Transform", "log")
    assert "August 2000" in app.errors and app.study.analysis.model == Model()
    app.go("data").set("From", "2004-12")
    assert "at least 3 values" in app.errors and len(app.study.y) == 60


def test_a_model_that_cannot_be_fitted_leaves_its_controls():
    app = App("model", study_of(AWKWARD["14 months"], family="arima")).set("p", 12).set("q", 12)
    assert "Choose lower orders" in app.errors
    assert not app.set("p", 0).set("q", 0).errors


def test_a_positive_series_gets_no_fan_below_zero_unless_asked():
    app = App("forecast", example="sunspots", family="naive", transform="none")
    assert app.study.forecast.interval(95)["lower"].min() == 0 and "go below zero" in app.text
    assert app.set("Cannot go below zero", False).study.forecast.interval(95)["lower"].min() < 0


def test_an_undated_file_takes_a_start_frequency_and_period():
    app = App().upload("\n".join(map(str, example("births"))).encode())
    app.set("Frequency", "monthly").set("Start", "1946-01")
    assert app.study.y.index.equals(example("births").index) and app.study.seasons.periods == (12,)
    assert app.set("Seasonal period", "none").study.seasons.periods == ()


def test_a_failed_upload_keeps_the_analysis_and_an_ambiguous_one_asks():
    app = App().upload(BIRTHS).set("To", "1957-12")
    assert "monthly, January 1946 to December 1959, 168 values" in app.text
    assert app.upload(b"no numbers here").errors and len(app.study.y) == 144
    app.upload(b"date,sales\n2020-01-01,1\n2020-01-01,2\n2020-01-02,3\n2020-01-03,4\n")
    assert "more than once" in app.text and len(app.study.y) == 144
    assert app.set("Combine the values", "sum").study.y.to_list() == [3, 3, 4]


def test_a_reading_can_be_corrected_and_a_series_coarsened():
    app = App().upload(BIRTHS).set("Convert to", "yearly").set("Combine by", "sum")
    assert app.study.y.iloc[0] == approx(example("births").iloc[:12].sum())
    assert "undated" in app.set("Time column", "no dates").finding


def test_world_bank_latest_constant_prices_and_countries(bank):
    app = App().click("Load the latest")
    assert "in 2024" in app.finding and "last updated" in app.text
    assert (
        "constant" in app.click("Use constant prices").text and "inflation." not in app.text[:900]
    )
    app.set("Search indicators", "population total").set("Indicators", ["SP.POP.TOTL"])
    app.set("Countries", ["USA", "CAN"]).set("Years", (1990, 2010)).click("Load")
    assert "1990" in app.finding and list(app.study.companions) == ["United States"]


def test_an_unreachable_bank_offers_the_extract_and_loses_nothing():
    app = App().set("To", "2011").click("Load the latest")
    assert "World Bank" in app.errors and app.study.y.equals(gdp())
    assert "bundled extract" in app.click("Use the bundled extract").text and not app.errors


def test_a_suggested_model_keeps_a_drift_that_the_criterion_wants():
    app = App("model", study_of(dated(50 + np.cumsum(2 + noise(60)), "Y"), transform="none"))
    assert app.choose(family="arima", orders=(0, 0, 0, 0), d=1).study.fit.spec.constant
    assert "tend to be below the data" in app.set("With drift", False).finding


def test_an_upload_survives_a_look_at_an_example():
    app = App().upload(BIRTHS, "mine.csv").set("To", "1957-12")
    app.set("Source", "example").set("Example", "nile")
    assert len(app.click("Undo").study.y) == 144


def test_an_undated_season_is_offered_and_noise_is_not():
    app = App("forecast", study_of(example("births").reset_index(drop=True), horizon=5))
    assert app.click("The series seems to repeat every 12").study.seasons.periods == (12,)
    assert app.study.horizon == 5
    assert not any(likely_period(arma(60, [0.5], seed=seed)) for seed in range(50))


def test_choices_outlive_a_period_a_detour_and_newer_figures(bank):
    app = App(family="arima", orders=(1, 0, 0, 0), terms=[ts.Regressor("CAN")], first="1980")
    model = app.study.analysis.model
    assert app.set("Seasonal period", "4").study.analysis.model == model
    app.go("decompose").click("The remainder").click("Back to the previous series").go("data")
    assert "in 1980" in app.click("Load the latest").finding and "in 2024" in app.finding
    assert app.study.analysis.model == model and "Canada" in app.study.fit.coefficients.index


def test_seasonal_orders_wait_while_the_range_is_too_short():
    app = App("model", example="births", family="arima", orders=(0, 0, 0, 1), last="1947-03")
    assert "needs at least 25 points" in app.text and "orders are ignored" in app.text


def test_converting_keeps_the_range_and_says_what_it_did():
    app = (
        App(example="co2", first="1990-01-06").set("Convert to", "monthly").set("Combine by", "sum")
    )
    assert str(app.study.y.index[0]) == "1990-01" and "more weeks than others" in app.text


def test_a_typing_error_is_flagged_on_every_step_and_can_be_left_out():
    clean = example("airline").astype(float)
    typed = clean.mask(clean.index == "1958-05", 3630)
    app = App("forecast", study_of(typed))
    assert "3,630 at May 1958" in app.text and "3,630 at May 1958" in app.go("decompose").text
    assert "typing error" not in app.click("Treat as missing").text
    expected = ts.forecast(clean.mask(clean.index == "1958-05"), 24).centre
    assert app.study.forecast.centre.to_list() == approx(expected.to_list())
    assert "these values as missing: 1958-05" in app.go("data").text
    assert app.click("Review possible typing").study.y.to_list() == typed.to_list()
    assert "typing error" not in app.click("Keep").text and app.study.y.max() == 3630


def test_reset_on_forecast_hands_back_the_model_too():
    app = App("forecast", family="theta", horizon=5).click("Reset")
    assert app.study.forecast.centre.equals(ts.forecast(app.study.y, 10).centre)


def test_another_series_of_the_same_data_keeps_the_horizon():
    assert App(horizon=5).set("Series to analyse", "CAN").study.horizon == 5


def test_only_models_that_can_apply_are_offered_and_a_failed_check_is_repeated():
    app = App("forecast", family="mean")
    assert "Holt–Winters" not in app.widget("Model").options and "missed some pattern" in app.text
    assert "Holt–Winters" in App("forecast", example="births").widget("Model").options


@pytest.mark.parametrize("page", [*STEPS[:5], "relationships"])
def test_a_page_offers_the_values_behind_its_charts(page):
    app = App(page, example="seatbelts")
    before = len(app.test.dataframe)
    app.test.session_state["details The values"] = True
    assert len(app.run().test.dataframe) > before and len(app.test.dataframe[-1].value) > 30


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_only_the_one_value_is_left_out_and_it_stays_out(zone):
    y = dated(100 + noise(240), "h", "2023-10-27").tz_localize(zone and "UTC")
    y = y.tz_convert(zone) if zone else y
    y[y.index.hour == 0] += [0, 0, 1000, *[0] * 7]
    app = App(study=study_of(y)).click("Treat as missing")
    assert app.study.y.isna().sum() == 1 and app.study.y.max() < 110
    assert app.set("Convert to", "daily").set("Combine by", "mean").study.y.max() < 110


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("counts", "could be due to chance"),
        ("walk from 5000", "too few to measure"),
        ("ten minutes", "every 144 steps"),
    ],
)
def test_the_periodogram_names_only_real_cycles(name, words):
    assert words in App("decompose", study_of(AWKWARD[name], tab="Periodogram")).text
