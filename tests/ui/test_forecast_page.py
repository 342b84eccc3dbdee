import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import dated, noise
from tests.ui.driver import App, study_of
from tsengine.app.analysis.earlier import forecast_outcome
from tsengine.app.analysis.evaluation import member_centres
from tsengine.app.analysis.horizons import Horizons
from tsengine.app.charts.fan import fan_chart
from tsengine.app.sharing import saved

SALES = dated(100 + np.arange(66) + 3 * noise(66)).round(1).rename("Sales (£)")


def as_file(y):
    return y.rename_axis("Month").to_csv().encode()


def test_the_end_of_a_year_is_a_horizon_that_outlasts_new_data():
    year = SALES.index[-1].year + 1
    app = App().upload(as_file(SALES[:-3])).go("forecast").set("How far ahead", str(year))
    assert f"December {year}" in app.finding and "£" in app.finding
    steps = app.study.horizon
    app.go("data").upload(as_file(SALES)).go("forecast")
    assert f"December {year}" in app.finding and app.study.horizon == steps - 3
    assert app.set("Steps ahead", 12).widget("How far ahead").value == 12
    assert app.study.analysis.view.until is None


@pytest.mark.parametrize(
    ("index", "spans", "steps_to_year_end"),
    [
        (pd.period_range(end="2024-10", periods=40, freq="M"), {6: "6 months", 24: "2 years"}, 2),
        (pd.date_range(end="2024-12-06", periods=40, freq="7D"), {12: "12 weeks", 52: "1 year"}, 3),
        (pd.bdate_range(end="2024-12-20", periods=40), {5: "1 week", 60: "12 weeks"}, 7),
        (pd.date_range(end="2024-12-30 23:00", periods=99, freq="h"), {168: "1 week"}, 24),
    ],
)
def test_the_calendars_words_come_to_the_right_steps(index, spans, steps_to_year_end):
    horizons = Horizons(index)
    assert horizons.spans().items() >= spans.items()
    assert horizons.ends()[pd.Period("2024")] == steps_to_year_end


def test_the_last_forecast_is_the_one_that_stood_and_is_saved():
    app = App().upload(as_file(SALES[:-3])).choose(family="theta", horizon=6)
    stood = app.study.forecast.centre
    revised = SALES.mask(SALES.index == SALES.index[-5], 500.0)
    assert "how accurate your last forecast was" in app.upload(as_file(revised)).text
    app.choose(family="naive", tab="earlier").go("forecast")
    table = app.table("Forecast then")
    assert list(table["Forecast then"]) == list(stood)
    assert list(table["Actual"].dropna()) == list(SALES[-3:])
    assert list(table["Forecast now"].dropna()) == pytest.approx([SALES.iloc[-1]] * 3)
    assert "missed the 3 new values by £" in app.finding
    restored = forecast_outcome(saved.restore(saved.save(app.study)))
    assert list(restored.table["Forecast then"]) == list(stood)


@pytest.mark.parametrize("is_revised", [False, True])
def test_a_links_forecast_is_made_again_only_from_unrevised_data(is_revised):
    sender = App().upload(as_file(SALES[:-3])).choose(family="theta", horizon=6)
    app = App(params=sender.shared)
    newer = as_file(SALES + 1 if is_revised else SALES)
    app.widget("Upload a file").set_value(("new.csv", newer, "text/csv"))
    past = forecast_outcome(app.run().click("Replace the data").study)
    if is_revised:
        assert past is None
    else:
        assert list(past.table["Forecast then"]) == list(sender.study.forecast.centre)


def test_too_little_data_stands_out_once_and_leads_to_the_data():
    app = App(study=study_of(SALES[:14]))
    for page in ("data", "decompose", "model", "forecast"):
        warnings = [each.value for each in app.go(page).test.warning]
        assert sum("No yearly season" in words for words in warnings) == 1, page
        assert app.text.count("No yearly season") == 1, page
    assert app.click("Load more history").test.title[0].value == "Data"


def test_data_and_forecast_agree_on_a_shrunk_season():
    app = App(study=study_of(SALES[:16]))
    assert "shrinks it" in app.go("data").text and "No yearly season" not in app.text
    assert "Seasonal shrinkage" in app.go("forecast").text and "No yearly season" not in app.text


def test_the_outlier_search_says_when_it_cannot_see_a_season():
    months = pd.period_range("2024-09", periods=16, freq="M")
    y = pd.Series(100 + noise(16) + 30 * (months.month == 12), months)
    assert "seasonal peak" in App("model", study_of(y, tab="outliers")).finding


def test_a_term_does_not_cost_a_short_series_its_season():
    months = pd.period_range("2024-09", periods=28, freq="M")
    truth = pd.Series(200 + 60 * (months.month == 12) + 30 * (months >= "2025-06"), months)
    y = truth[:18] + 2 * noise(18)
    terms = [ts.Intervention("step", "2025-06")]
    forecast = study_of(y, terms=terms, horizon=10, transform="none").forecast
    assert forecast.centre.to_numpy() == pytest.approx(truth[18:].to_numpy(), abs=15)
    alike = ts.with_terms(y, terms, "shrunk-season").forecast(10)
    assert alike.centre.to_numpy() == pytest.approx(forecast.centre.to_numpy())


def test_a_lag_may_leave_too_few_months_for_a_shrunk_season():
    others = {"x": dated(noise(15, 1))}
    fit = ts.with_terms(SALES[:15], [ts.Regressor("x", (1,))], "shrunk-season", others)
    assert fit.name == "Combination with x at lag 1"


def test_midnight_is_not_taken_for_the_whole_day():
    y = pd.Series(100 + noise(96), pd.date_range("2025-01-01", periods=96, freq="h"))
    app = App("forecast", study_of(y, family="naive", horizon=25))
    assert "on 6 January 2025 at 00:00 (" in app.finding
    assert "on 1 January 2025 00:00 to" in app.go("data").finding
    daily = y.set_axis(pd.date_range("2025-01-01", periods=96))
    assert ts.forecast(daily, 2).when(0) == "7 April 2025"


def test_the_members_average_to_the_forecast():
    study = study_of(SALES, transform="none")
    weights = [member.weight for member in study.fit.members]
    centres = np.array(member_centres(study))
    assert np.ptp(centres[:, -1]) > 1
    assert weights @ centres == pytest.approx(study.forecast.centre.to_numpy())


@pytest.mark.parametrize("steps", [1, 10, 1000])
def test_the_fan_opens_on_a_quarter_or_more_and_all_of_it_is_in_view(steps):
    y = pd.Series(noise(5000).cumsum())
    forecast = ts.forecaster("naive")(y, steps)
    layout = fan_chart(y, forecast, "m", [50, 95]).layout
    first, last = layout.xaxis.range
    assert steps / (last - first) >= 0.25
    low, high = layout.yaxis.range
    assert low < forecast.interval(95).min().min() and forecast.interval(95).max().max() < high
    assert layout.updatemenus[0].buttons[-1].args[0]["xaxis.range"][0] == 0


def test_four_weeks_are_not_compared_with_five():
    weeks = pd.date_range(end="2024-02-23", periods=160, freq="7D")
    study = study_of(pd.Series(100 + noise(160), weeks), family="naive", totals_by="monthly")
    app = App("forecast", study).choose(tab="totals")
    assert "March 2024" in app.finding and "a year earlier" not in app.finding
    assert "% from a year earlier" in app.click("Show the average").finding
