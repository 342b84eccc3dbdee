"""The VAR, Johansen's test and error correction, against R, statsmodels and known truths."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.tsa.api import VAR

import tsengine as ts
from tests.export.studies import run_python
from tests.series import AWKWARD, arma, dated, noise
from tests.ui.driver import App
from tsengine.app.analysis import pairing
from tsengine.app.analysis.choices import Analysis
from tsengine.app.analysis.study import Study
from tsengine.app.export.contents import contents
from tsengine.blocks import Table
from tsengine.relate import johansen
from tsengine.relate.cointegration import TRACE_CRITICAL, _error_correction

R = json.loads((Path(__file__).parents[1] / "reference" / "several.json").read_text())
STOCKS = pd.DataFrame(dict(ts.example("stocks")))[["DAX", "SMI", "CAC"]]
MACRO = pd.DataFrame(dict(ts.example("macro")))
GROWTH = 100 * np.log(MACRO[["realgdp", "realcons", "realinv"]]).diff().iloc[1:]


def walks(n, seed, width=2):
    return pd.DataFrame(np.random.default_rng(seed).standard_normal((n, width)).cumsum(axis=0))


def test_var_matches_statsmodels():
    ours = ts.var(GROWTH, lags=2)
    theirs = VAR(GROWTH.to_numpy()).fit(2)
    assert ours.coefficients.to_numpy() == approx(theirs.params)
    assert ts.var(GROWTH).lags == VAR(GROWTH.to_numpy()).select_order(12).bic
    centre, lower, upper = theirs.forecast_interval(GROWTH.to_numpy()[-2:], 8)
    for i, (name, fan) in enumerate(ours.forecast(8).items()):
        assert name == GROWTH.columns[i] and str(fan.index[0]) == "2009Q4"
        assert fan.centre.to_numpy() == approx(centre[:, i])
        assert fan.interval(95).to_numpy() == approx(np.column_stack([lower[:, i], upper[:, i]]))

    shocks = ours.responses(6)
    path = shocks.table.loc[("realcons", "realinv")]
    assert path["response"].to_numpy() == approx(theirs.irf(6).orth_irfs[:, 2, 1])
    margin = 1.959964 * theirs.irf(6).stderr(orth=True)[:, 2, 1]
    assert (path["upper"] - path["response"]).to_numpy() == approx(margin)
    assert shocks.shares.loc["realinv"].to_numpy() == approx(100 * theirs.fevd(6).decomp[2])
    assert "order “realgdp”, “realcons” and “realinv”" in shocks.ordering


def test_a_var_in_differences_of_logs_matches_r():
    fit = ts.var(STOCKS, lags=2, d=1, logs=True)
    assert fit.coefficients.iloc[1:4].to_numpy().ravel() == approx(R["var_lag_1"])
    expected = STOCKS["DAX"].iloc[-1] * np.exp(np.cumsum(R["var_changes_ahead"]))
    assert fit.forecast(3)["DAX"].centre.to_numpy() == approx(expected)


def test_johansen_and_error_correction_match_r():
    result = johansen(STOCKS, lags=3, logs=True)
    assert result.table["Trace statistic"].to_list() == approx(R["trace"])
    assert TRACE_CRITICAL[:3][::-1] == approx(R["trace_critical"])
    levels = np.log(STOCKS)
    standard = ((levels - levels.mean()) / levels.std()).to_numpy()
    correction = _error_correction(levels, standard, 3, 1)
    assert correction.weights["Relation 1"].to_list() == approx(R["weights"])
    assert correction.speeds["Relation 1"].to_list() == approx(R["speeds"])


def test_fans_of_levels_hold_the_outcome_and_their_paths_follow_them():
    hits = []
    for seed in range(60):
        table = walks(104, seed) + 5 * np.tile([[0], [3], [1], [-2]], (26, 2))
        table = table.set_axis(pd.period_range("2000Q1", periods=104, freq="Q"))
        fan = ts.var(table.iloc[:100], d=1, seasonal_d=1, lags=4).forecast(4)["0"]
        hits += list(table[0].iloc[100:].between(*fan.interval(80).to_numpy().T))
    assert 0.7 < np.mean(hits) < 0.9
    assert fan.paths(5000).std(axis=1).to_numpy() == approx(fan.std_error.to_numpy(), rel=0.05)


def test_a_series_that_ends_early_holds_back_no_other():
    gdp = ts.example("gdp")
    fans = ts.var({key: gdp[key] for key in ("VEN", "USA")}, d=1, logs=True).forecast(2)
    assert [str(fan.index[0]) for fan in fans.values()] == ["2018", "2018"]
    assert fans["USA"].centre.iloc[0] == approx(gdp["USA"].iloc[-1], rel=0.07)


def test_the_later_values_of_one_series_inform_the_forecast_of_another():
    x = arma(400)
    y = (x.shift(1) + noise(400, 1) / 100).iloc[1:-3]
    fan = ts.var({"y": y, "x": x}, lags=1).forecast(1)["y"]
    assert fan.centre.iloc[0] == approx(x.iloc[-1], abs=0.03) and fan.std_error.iloc[0] < 0.02


def test_units_do_not_matter():
    plain = ts.var(GROWTH).forecast(4)["realinv"]
    scaled = ts.var(GROWTH * [1e12, 1, 1e-9]).forecast(4)["realinv"]
    assert scaled.table().to_numpy() * 1e9 == approx(plain.table().to_numpy())


@pytest.mark.parametrize(("n", "width"), [(20, 2), (60, 3)])
def test_unrelated_walks_are_seldom_cointegrated_or_seen_to_respond(n, width):
    tables = [walks(n, seed, width) for seed in range(100)]
    assert np.mean([johansen(table).rank > 0 for table in tables]) < 0.1
    findings = [ts.var(table, d=1).responses(4).finding for table in tables[:40]]
    assert np.mean(["moves" in words for words in findings]) < 0.1


def test_cointegration_is_found_with_its_slope_and_the_series_that_restores_it():
    x = pd.Series(noise(600, 3).cumsum())
    y = np.zeros(600)
    for t, shock in enumerate(noise(599, 4), 1):
        y[t] = y[t - 1] - 0.3 * (y[t - 1] - 2 * x[t - 1]) + shock
    result = johansen({"y": pd.Series(y), "x": x})
    assert result.rank == johansen({"x": x, "y": pd.Series(y)}).rank == 1
    assert result.correction.weights["Relation 1"].to_list() == approx([1, -2], abs=0.05)
    assert result.correction.speeds["Relation 1"].to_list() == approx([-0.3, 0], abs=0.05)
    assert "“y” closes" in result.finding and "“x” closes" not in result.finding


def test_the_finding_warns_of_series_that_need_two_differences():
    once = {name: pd.Series(noise(200, seed).cumsum()) for seed, name in enumerate("xy")}
    twice = {name: (walk + 10).cumsum() for name, walk in once.items()}
    assert "only a guide" in johansen(twice).finding
    assert "only a guide" not in johansen(once).finding


def test_a_stationary_series_is_not_reported_as_cointegration():
    result = johansen({"steady": arma(200), "walk": arma(200, seed=1).cumsum()})
    assert result.correction is None and "rejects a unit root in “steady”" in result.finding


REFUSED = {
    "constant": "never varies",
    "three values": "at least 10 shared",
    "straight line": "follows exactly",
    "exact season": "follows exactly",
    "exact with a gap": "at least 10 shared",
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_awkward_series_is_modelled_or_refused_with_its_reason(name):
    y = AWKWARD[name]
    table = {"y": y, "x": pd.Series(noise(len(y), 99).cumsum(), y.index)}
    if name in REFUSED:
        for model in (ts.var, johansen):
            with pytest.raises(ts.AnalysisError, match=REFUSED[name]):
                model(table)
        return
    for d in (0, 1, 2):
        fit = ts.var(table, d=d)
        assert all(np.isfinite(fan.table()).all(axis=None) for fan in fit.forecast(5).values())
        assert np.isfinite(fit.responses(4).table).all(axis=None)
    assert np.isfinite(johansen(table).table["Trace statistic"]).all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (GROWTH["realgdp"], {}, "Pass a table"),
        (GROWTH[["realgdp"]], {}, "2 to 8"),
        (GROWTH[["realgdp", "realgdp"]], {}, "same name"),
        (GROWTH.assign(total=GROWTH.sum(axis=1)), {}, "follows exactly"),
        (GROWTH, {"lags": 0}, "lags must be"),
        (GROWTH, {"logs": True}, "positive values"),
        ({"a": dated(noise(40), "Q"), "b": dated(noise(40, 1))}, {}, "frequencies differ"),
    ],
)
def test_bad_input_says_why(table, options, message):
    with pytest.raises(ts.AnalysisError, match=message):
        ts.var(table, **options)


def test_the_page_swaps_the_pair_and_takes_more_series():
    app = App("relationships", example="macro", tab="shocks")
    app.set("More series", ["realinv"]).set("Lags", 2).click("Swap")
    assert "in the order “US real personal consumption" in app.text
    assert pairing.var(app.study).coefficients.shape[1] == 3 and not app.errors
    reopened = App("relationships", params=app.params)
    assert reopened.study.analysis.relating == app.study.analysis.relating
    for each in app.every_tab():
        assert each.finding and not each.errors


def test_exports_hold_what_the_page_shows():
    choices = {"joining": ("JPN",), "swapped": True, "pair_logs": True, "family": "drift"}
    study = Study.open(Analysis().choose(**choices), {})
    made = run_python(study)
    fans = pairing.var(study).forecast(study.horizon)
    assert list(made["forecasts"]) == ["Canada", "United States", "Japan"]
    pd.testing.assert_frame_equal(made["forecasts"]["Japan"].table(), fans["Japan"].table())
    assert made["responses"].finding == pairing.responses(study).finding
    assert made["johansen"].finding == pairing.johansen(study).finding
    titles = {item.title for item in contents(study)["Relationship"] if isinstance(item, Table)}
    assert {"VAR forecasts", "Variance decomposition", "Impulse responses"} <= titles
