import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsengine as ts
from tests.series import AWKWARD, dated, example, noise
from tests.ui.driver import App

R = json.loads((Path(__file__).parents[1] / "reference" / "ets.json").read_text())
cases = pytest.mark.parametrize("case", R, ids=lambda case: f"{case['series']} {case['model']}")


def fitted(case):
    return ts.ets(example(case["series"]), case["model"], **dict(case["options"]))


@cases
def test_the_likelihood_is_as_high_as_in_r(case):
    fit = fitted(case)
    assert fit.aicc < case["aicc"] + 0.05
    if case["model"] != "ZZZ":
        assert fit.name == case["name"]
        penalty = case["aicc"] + 2 * case["loglik"]
        assert fit.aicc + 2 * fit.loglik == pytest.approx(penalty, abs=1e-4)
    sizes = fit.fitted if fit.form.multiplies_errors else 1.0
    squares = ((fit.residuals / sizes) ** 2).sum()
    assert -2 * fit.loglik == pytest.approx(len(fit.y) * np.log(squares) + 2 * np.log(sizes).sum())
    for name, weight in dict(case["options"]).items():
        assert name == "damped" or getattr(fit, name) == weight


@pytest.mark.parametrize("case", [case for case in R if case["model"] != "ZZZ"])
def test_from_r_s_estimates_the_fan_is_r_s(case):
    fit = fitted(case)
    level, *rest = np.atleast_1d(case["state"])
    slope = rest.pop(0) if fit.form.trended else 0.0
    states = np.array([[level, slope, season] for season in rest[::-1] or [0.0]])
    weights = {name: case["par"][name] for name in fit.form.weights}
    fan = replace(fit, states=states, sigma2=case["sigma2"], **weights).forecast(30)
    # With a multiplicative season, R's forecast leaves the first step of a slope undamped.
    tolerance = 3e-3 if fit.form.multiplies_season and fit.form.damped else 1e-5
    assert_allclose(fan.centre, case["mean"], rtol=tolerance)
    assert_allclose(fan.interval(95)["upper"], case["upper"], rtol=tolerance)


def test_weights_and_parts_of_a_simulated_process_are_found():
    level, season, values = 100.0, [0.8, 1.1, 1.3, 0.8], []
    for t, error in enumerate(0.03 * noise(600)):
        values.append(level * season[t % 4] * (1 + error))
        level *= 1 + 0.4 * error
        season[t % 4] *= 1 + 0.15 * error
    fit = ts.ets(dated(np.array(values), "Q", "1850"))
    assert fit.name == "ETS(M,N,M)"
    assert (fit.alpha, fit.gamma) == pytest.approx((0.4, 0.15), abs=0.06)
    assert fit.innovations.std() == pytest.approx(0.03, rel=0.08)
    parts = fit.components
    assert list(parts) == ["level", "season"]
    assert_allclose(fit.fitted[4:], (parts["level"].shift(1) * parts["season"].shift(4))[4:])


def test_smoothing_by_hand_is_the_textbook_recursion():
    y = example("nile")
    fit = ts.ets(y, "ANN", alpha=0.25)
    start = pd.Series([fit.fitted.iloc[0], *y])
    assert_allclose(fit.components["level"], start.ewm(alpha=0.25, adjust=False).mean()[1:])


@pytest.mark.parametrize("name", AWKWARD)
def test_every_awkward_series_gets_a_finite_fan(name):
    assert np.isfinite(ts.ets(AWKWARD[name]).forecast(9).table()).all(axis=None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "AM"}, "three letters"),
        ({"model": "AAM", "period": 4}, "needs multiplicative errors"),
        ({"model": "ANN", "damped": True}, "Damping needs a trend"),
        ({"model": "ANA"}, "needs seasonality"),
        ({"model": "MNN"}, "needs positive values"),
        ({"alpha": 1.5}, "alpha cannot be 1.5"),
    ],
)
def test_an_impossible_model_is_refused_with_its_cause(options, words):
    with pytest.raises(ts.AnalysisError, match=words):
        ts.ets(pd.Series(noise(40)), **options)


def test_the_form_and_the_weights_by_clicks():
    app = App("model", example="airline", family="ets").set("Form", "ETS(M,Ad,M)")
    assert app.finding.startswith("ETS(M,Ad,M). ")  # the log gives way
    app.set("Level α", 0.2)
    expected = ts.ets(example("airline"), "MAM", damped=True, alpha=0.2)
    assert_allclose(app.study.fit.fitted, expected.fitted)
    board = app.choose(tab="leaderboard").table("AICc")
    assert len(board) == 15 and board["AICc"].is_monotonic_increasing
    app.set("Use a row", 3)
    assert app.study.fit.aicc == pytest.approx(board["AICc"].iloc[3])
    assert app.study.leaderboard.in_use == 3


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "weights", [(0.05, 0.001, 0.9), (0.001, 0.001, 0.001), (0.999, 0.998, 0.001), (0.2, 0.2, 0.001)]
)
def test_no_weights_near_the_edges_are_likelier_than_the_estimates(weights, seed):
    alpha, beta, gamma = weights
    level, slope, season, values = 0.0, 0.1, list(np.sin(np.arange(12) * np.pi / 6)), []
    for t, error in enumerate(noise(72, seed)):
        values.append(level + slope + season[t % 12] + error)
        level += slope + alpha * error
        slope += beta * error
        season[t % 12] += gamma * error
    y = dated(np.array(values), "M")
    at_the_truth = ts.ets(y, "AAA", False, alpha, beta, gamma)
    assert ts.ets(y, "AAA", False).loglik > at_the_truth.loglik - 0.01
