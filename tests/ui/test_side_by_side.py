"""Pinned models are scored, drawn and tabulated together."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

import tsengine as ts
from tests.export.studies import page, study
from tests.series import dated, noise
from tests.ui.driver import App, study_of
from tsengine.app.analysis import evaluation
from tsengine.app.analysis.choices import Model
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import lesson_file, link, opening, saved

# Release 0.2.0 wrote these, and computed the figures beside them.
OLD = json.loads((Path(__file__).parents[1] / "export/version1/least-squares.json").read_text())


def opened(query):
    found = link.from_params(dict(parse_qsl(query)))
    assert found.intact
    return opening.open_link(found, {}).study


def test_what_release_0_2_0_stored_keeps_its_lag():
    lesson = lesson_file.read(OLD["lesson"].encode())
    stored = opened(OLD["link"]), saved.restore(OLD["saved"].encode())
    for ours in (*stored, Study.open(lesson.view(1), {})):
        assert ours.forecast.centre.to_list() == approx(OLD["forecast"])
        assert ours.under(ours.analysis.view.pinned[0]).fit.lags == (1,)
    assert ts.fit(ours.y, "least-squares").forecast(2).centre.to_list() == approx(OLD["python"])


def test_least_squares_has_only_the_lags_that_were_asked_for():
    app = App("model", example="huron").set("Model", "least-squares")
    assert app.study.fit.lags == () and app.shared["own_lags"] == "~"
    assert app.study.fit.r_squared == app.study.fit.adjusted_r_squared == 0
    app.set("Lags of the series", [1]).set("Model", "mean").set("Model", "least-squares")
    assert app.study.fit.lags == (1,)


def test_simple_smoothing_has_its_own_alpha():
    app = App("model", opened(OLD["smoothing link"]))  # which holds an α of 0.9 for ETS
    assert app.study.fit.alpha == approx(0.2455, abs=0.001)  # as in R
    fit = app.set("Level α", 0.5).study.fit
    expected = fit.y.ewm(alpha=0.5, adjust=False).mean().iloc[-1]
    assert fit.forecast(1).mean.iloc[0] == approx(expected)
    assert app.study.analysis.model.family == "ses"
    assert app.click("Estimate α").study.fit.alpha == approx(0.2455, abs=0.001)


def test_pinned_ets_models_are_named_scored_and_ranked_only_among_themselves():
    pins = [
        Model(family="ses", transform="none"),
        Model(family="ets", form="ANN", alpha=0.8, transform="none"),
    ]
    ours = study("nile", pinned=pins, family="arima", orders=(1, 0, 0, 0), d=0, transform="none")
    table = evaluation.comparison(ours).table
    assert table["Model"].to_list()[:2] == ["ETS(A,N,N)", "ETS(A,N,N) with α = 0.8"]
    assert table.at["Pinned 1", "AICc"] == approx(1459.031, abs=0.01)  # R's ets(Nile, "ANN")
    assert table["Rank"].fillna(0).to_list() == [1, 2, 0] and table["AICc"].notna().all()


def test_pinned_regressions_stand_in_columns_on_the_page_and_in_the_report():
    plain = Model(family="least-squares", own_lags=(), transform="none")
    pins = [plain.but(terms=[ts.Trend()]), Model(family="naive")]
    square = ts.Regressor("petrol_price", squared=True)
    ours = study("seatbelts", pinned=pins, tab="pinned", **dict(plain.but(terms=[square])))
    table = App("model", ours).table("In use")
    x = ours.others["petrol_price"].to_numpy()
    expected = sm.OLS(ours.y.to_numpy(), np.column_stack([x**0, x, x**2])).fit()
    assert list(table) == ["Pinned 1", "In use"] and expected.pvalues[2] > 0.1
    cell = f"{expected.params[2]:,.0f} ({expected.bse[2]:,.0f})"
    assert table.loc["Petrol price, squared"].to_list() == ["", cell]
    assert table.loc[["N", "R²"], "In use"].to_list() == ["192", f"{expected.rsquared:.4f}"]
    assert "*** (" in table.at["t", "Pinned 1"]
    text = page(ours).get_text()
    assert cell in text and "A rise of 0.01 in Petrol price from its average level" in text


def test_mape_is_undefined_at_a_zero_but_not_at_a_gap():
    y = dated(10 + noise(30))
    y.iloc[-2] = np.nan
    result = ts.holdout(y, ts.forecaster("naive"), 4)
    assert result.scores["MAPE"] == approx(100 * (result.errors / result.actual).abs().mean())
    y.iloc[-3] = 0
    scores = ts.holdout(y, ts.forecaster("naive"), 4).scores
    assert np.isnan(scores["MAPE"]) and scores.drop("MAPE").notna().all()


@pytest.mark.parametrize(("outlier", "is_listed"), [(0, False), (40, True)])
def test_the_combination_has_a_row_only_where_it_differs_from_automatic(outlier, is_listed):
    y = dated(100 + noise(40), "Y", "1980")
    y.iloc[12] += outlier
    result = evaluation.rolling(study_of(y, horizon=2, transform="none"))
    assert "Automatic" in result.table.index
    assert ("Combination" in result.table.index) == is_listed
    assert ("Combination" in result.failures) != is_listed


def test_the_holdout_draws_and_scores_every_pinned_model():
    too_long = Model(family="least-squares", own_lags=(140,))
    pins = [Model(family="naive"), Model(family="seasonal-naive"), too_long]
    ours = study("airline", pinned=pins, family="mean", transform="none", horizon=12, tab="holdout")
    app = App("forecast", ours)
    y = ours.y.to_numpy()
    forecasts = {
        "Pinned 2: Seasonal naive": y[-24:-12],
        "Pinned 1: Naive": y[-13],
        "In use: Mean": y[:-12].mean(),
    }
    expected = {name: 100 * np.mean(abs(1 - each / y[-12:])) for name, each in forecasts.items()}
    assert app.table("MAPE")["MAPE"].to_dict() == approx(expected)
    assert "Seasonal naive” has the lowest RMSE" in app.finding
    assert "“Pinned 3” cannot be tested" in app.text
    (chart,) = app.test.get("plotly_chart")
    drawn = {trace["name"] for trace in json.loads(chart.proto.spec)["data"]}
    assert drawn == {"Actual", *forecasts}
