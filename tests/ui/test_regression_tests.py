"""A regression's tests and effects on the pages and in exports, and its record against the past."""

import json

import pytest
from pytest import approx

import tsengine as ts
from tests.export.studies import LAW, PETROL, page, run_python, sheets, study
from tests.series import AWKWARD, dated, noise
from tests.ui.driver import App, study_of
from tsengine.app.analysis import evaluation
from tsengine.app.analysis.sources import Upload
from tsengine.app.content import forecast, model
from tsengine.app.export.workbook import workbook
from tsengine.app.sharing import link

LAGGED = ts.Regressor("petrol_price", (0, 1), "log", "estimate")


def seatbelts(terms=(LAW, PETROL), **choices):
    return study("seatbelts", family="least-squares", terms=terms, **choices)


def test_tests_by_clicks_travel_in_links_and_exports(capsys):
    app = App("model", seatbelts((LAW, LAGGED), own_lags=(), tab="f-tests")).set("HAC", True)
    app.set("Test together", [term.label for term in app.study.specification.terms])
    together = app.study.fit.joint_test(app.study.specification.terms).finding
    assert together in app.text and "F(3, " in together
    app.choose(tab="breaks").set("Test for a break at", "1974-01")
    ours = app.study
    assert link.analysis_of(link.choice_params(ours.analysis)) == ours.analysis
    (effect,) = ours.fit.cumulative_effects(ours.transform)
    made = run_python(ours)
    assert made["fit"].coefficients.equals(ours.fit.coefficients) and ours.fit.hac_lags == 4
    printed = capsys.readouterr().out
    report = page(ours).get_text()
    for words in (together, effect.finding, ours.fit.chow("1974-01").finding):
        assert words in printed and words in report


def test_the_six_steps_gain_no_tab():
    assert not {"effects", "f-tests", "breaks"} & set(model.page(study("airline")).panels)


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_series_gets_finite_tests_or_a_reason(name):
    y = ts.checked(AWKWARD[name])
    x = y * 0.5 + noise(len(y), 9) * (y.std() or 1)
    terms = [ts.Regressor("x", decay="estimate")]
    try:
        fit = ts.least_squares(y, terms, others={"x": x}, hac=True)
        found = [fit.joint_test(terms), fit.chow(y.index[len(y) // 2]), fit.sup_f()]
    except ts.AnalysisError as error:
        assert y.nunique() == 1 or y.count() < 8, error
        return
    assert all(0 <= test.p <= 1 and test.statistic >= 0 for test in found)
    assert "undefined" not in fit.cumulative_effects()[0].finding


def test_holdout_and_backtest_start_after_the_law():
    ours = seatbelts()
    holdout = evaluation.holdout(ours)
    assert (str(holdout.history.index[-1]), len(holdout.actual)) == ("1984-01", 11)
    assert not evaluation.untested_by_holdout(ours)
    table = sheets(workbook(seatbelts(horizon=20)))["Holdout"]
    assert table[0][2:6] == ["95% lower", "95% upper", "Actual", "Error"]
    assert table[20][4] == ours.y.iloc[-1] == approx(table[20][1] + table[20][5])


def test_a_backtest_ranks_an_intervention_only_where_it_tests_it():
    y = dated(50 + noise(40), "Y", "1980")
    y.iloc[28:] += 30
    step = ts.Intervention("step", "2008")
    choices = {"family": "least-squares", "own_lags": (), "terms": (step,), "transform": "none"}
    result = evaluation.rolling(study_of(y, **choices))
    assert str(result.origins[0]) == "2010" and result.horizon == 3
    assert result.table.at["In use: Least squares on step from 2008", "MAE"] < 2
    too_far = study_of(y, horizon=12, **choices)
    own = [name for name in evaluation.rolling(too_far).table.index if name.startswith("In use")]
    assert own == ["In use, but without “Step from 2008”"]
    for tab in ("holdout", "backtest"):
        assert "does not test “Step from 2008”" in App("forecast", too_far).choose(tab=tab).text


def test_exports_name_a_regressor_and_a_scenario():
    typed = Upload("", json.dumps({"VEN": {"2018": 9000}}).encode())
    choices = {"family": "arima", "terms": (ts.Regressor("VEN"),), "scenario": typed.digest}
    ours = study("gdp", typed, horizon=3, **choices)
    table = forecast.download_table(ours)
    assert str(table.index[0]) == "2018"
    assert (
        table["Scenario"].iloc[0].startswith("Venezuela") and "9,000" in table["Scenario"].iloc[0]
    )
    assert "Scenario" not in forecast.download_table(study("gdp", family="naive"))
    assert "VEN" not in page(ours).get_text()
