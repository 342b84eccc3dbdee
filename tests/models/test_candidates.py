import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import tsengine as ts
from tests.series import AWKWARD, arma, dated, example, gdp, noise
from tsengine.explore.transforms import automatic_transform
from tsengine.models.arima.search import search_arima
from tsengine.models.combination import combination
from tsengine.models.ets.estimate import MOST_VALUES, fit_ets
from tsengine.models.ets.form import Form
from tsengine.models.registry import FAMILIES

R = json.loads((Path(__file__).parents[1] / "reference" / "candidates.json").read_text())


def fitted(key, y, period=None):
    return ts.fit(y, key, period)


@pytest.mark.parametrize("case", R["fans"], ids=lambda case: case["model"])
def test_textbook_fans_match_r(case):
    forecast = fitted(case["model"], example(case["series"])).forecast(14)
    tolerance = 1e-3 if case["model"] in ("ses", "theta") else 1e-6  # R's optimiser stops early
    assert_allclose(forecast.centre, case["mean"], tolerance)
    assert_allclose(forecast.interval(95)["upper"], case["upper"], tolerance)


@pytest.mark.parametrize("case", R["squares"], ids=lambda case: case["model"])
def test_smoothing_fits_at_least_as_well_as_r(case):
    squares = (fitted(case["model"], example(case["series"])).residuals ** 2).sum()
    assert 0.9 * case["squares"] < squares < 1.00001 * case["squares"]


@pytest.mark.parametrize("period", [1, 4])
@pytest.mark.parametrize("trend", [(False, False), (True, False), (True, True)])
def test_smoothing_matches_statsmodels(trend, period):
    season = np.resize([3, -1, 0, -2], 90) * (1 + np.arange(90) / 30) * (period > 1)
    y = pd.Series(50 + (0.4 * noise(90, 1) + 0.1 * noise(90, 2).cumsum()).cumsum() + noise(90))
    y, form = y + season, Form(*trend, period)
    fit = fit_ets(y, form)
    model = ETSModel(
        y, "add", "add" if trend[0] else None, trend[1], "add" if period > 1 else None, period
    )
    theirs = model.fit(disp=False)
    assert (fit.errors**2).sum() == pytest.approx(theirs.sse, rel=1e-3)
    assert_allclose(fit.residuals, theirs.resid, atol=0.03)
    future, forecast = theirs.get_prediction(90, 101), fit.forecast(12)
    assert_allclose(forecast.centre, future.predicted_mean, atol=0.05)
    spread = np.sqrt(future.forecast_variance * 90 / (90 - form.size))  # theirs divides by n
    assert_allclose(forecast.std_error, spread, rtol=0.01)


def test_automatic_ets_finds_the_parts_that_are_there():
    assert fitted("ets", dated(10 + noise(96))).name == "ETS(A,N,N)"
    season = 4 * np.sin(np.arange(96) * np.pi / 6)
    assert fitted("ets", dated(season + noise(96))).name == "ETS(A,N,A)"
    assert fitted("ets", dated(season + np.arange(96) + noise(96))).name == "ETS(A,Ad,A)"


def test_a_trend_that_has_faded_is_put_in_words():
    assert "has almost no trend" in fitted("damped", example("births")).description
    assert "follows a trend of 0.0145 per step" in fitted("holt", example("births")).description


def test_a_very_long_series_is_smoothed_on_its_end_with_the_season_in_step():
    n = MOST_VALUES + 1001
    truth = np.resize([5.0, 0, -2, -3], n + 4)
    fit = fitted("holt-winters", pd.Series(truth[:n] + noise(n)), 4)
    assert_allclose(fit.forecast(4).centre, truth[n:], atol=0.2)
    assert fit.residuals.count() == MOST_VALUES and "last 5,000 values" in fit.notes[0]


def test_a_season_that_is_only_noise_is_shrunk():
    wave = 5 * np.sin(2 * np.pi * np.arange(208) / 52)
    assert fitted("stl", pd.Series(noise(208)), 52).cycles[0].part.std() < 0.25  # unshrunk, 0.5
    assert_allclose(
        fitted("stl", pd.Series(wave + noise(208) / 9), 52).cycles[0].part, wave, atol=0.3
    )


def test_the_spread_allows_for_a_season_estimated_from_few_cycles():
    wave, misses = 9 * np.sin(2 * np.pi * np.arange(169) / 52), []
    for seed in range(40):
        y = pd.Series(wave + noise(169, seed))
        forecast = fitted("theta", y[:156], 52).forecast(13)
        misses.append((y[156:] - forecast.centre) / forecast.std_error)
    assert np.std(misses) == pytest.approx(1, abs=0.1)  # without that allowance, 1.4


@pytest.mark.parametrize("key", [key for key in FAMILIES if FAMILIES[key].is_candidate])
def test_every_model_has_a_summary_and_refuses_regressors(key):
    fit = fitted(key, example("births"))
    assert fit.description.endswith(".") and any(map(str.isdigit, fit.description))
    assert (fit.fitted + fit.residuals - fit.y).abs().max() < 1e-9
    with pytest.raises(ts.AnalysisError, match="regressors"):
        fit.forecast(3, np.ones(3))


def test_the_combination_is_the_weighted_mean_of_its_members():
    fit = combination(example("births"))
    alone = [fitted(key, fit.y).name for key in ("arima", "ets", "theta", "stl")]
    assert [member.fit.name for member in fit.members] == alone
    assert fit.members[0].fit.spec == fit.search.leaderboard()["spec"][0]
    means = [member.weight * member.fit.forecast(6).centre for member in fit.members]
    assert_allclose(fit.forecast(6).centre, sum(means))
    merits = np.array([1 / m.fit.residuals.dropna().abs()[-144:].mean() for m in fit.members])
    assert_allclose(fit.weights, merits / merits.sum())


def test_the_combination_takes_a_search_of_the_same_series_only():
    y = arma(60, [0.5])
    search = search_arima(y, d=1, criterion="bic")
    fit = combination(y, search=search)
    assert fit.search is search and fit.members[0].fit.order[1] == 1
    for other in (search_arima(y + 1), search_arima(y, exog=noise(60))):
        with pytest.raises(ts.AnalysisError, match="same series"):
            combination(y, search=other)


def test_members_that_fit_exactly_take_all_the_weight():
    assert_allclose(ts.forecast(AWKWARD["straight line"], 3).centre, [9.0, 9.1, 9.2])


def test_the_log_is_for_swings_that_grow():
    assert automatic_transform(gdp()) and automatic_transform(example("airline"), 12)
    assert not automatic_transform(example("births"), 12)
