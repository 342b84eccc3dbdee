import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.series import AWKWARD, R, arma, dated, example, gdp, noise, two_cycles, with_gaps
from tsengine.models.arima import window
from tsengine.models.arima.search import search_arima


@pytest.mark.parametrize("name", R["series"])
def test_differences_as_r_does_and_scores_as_well(name):
    fit, r = ts.auto_arima(example(name)), R["series"][name]
    assert (fit.order[1], fit.seasonal[1]) == (r["d"], r["D"])
    assert fit.aicc <= r["aicc"] + 0.01


def test_us_gdp_per_capita():
    fit = ts.auto_arima(gdp())
    assert (fit.order, fit.aicc) == ((0, 2, 2), approx(777.14, abs=0.005))


@pytest.mark.parametrize("period", [5.3, 7.4])
def test_a_strong_cycle_is_fitted_no_worse_than_by_ar_2(period):
    cycle = 10 * np.sin(2 * np.pi * np.arange(83) / period + 1) + 0.1 * np.arange(83)
    for seed in range(8):
        y = pd.Series(cycle + noise(83, seed))
        fit = ts.auto_arima(y, d=1)
        assert fit.aicc <= ts.arima(y, (2, 1, 0), constant=False).aicc + 0.01


def test_births_beats_the_stepwise_search_of_r():
    fit = ts.auto_arima(example("births"))
    assert (fit.order, fit.seasonal, round(fit.aicc, 2)) == ((3, 1, 0), (2, 1, 1), 324.27)


@pytest.mark.parametrize(
    ("criterion", "column"), [("aicc", "AICc"), ("aic", "AIC"), ("bic", "BIC")]
)
def test_leaderboard_ranks_sound_models_and_its_rows_refit(criterion, column):
    y = example("huron")
    search = search_arima(y, criterion=criterion)
    table = search.leaderboard()
    sound = table[table["Set aside"] == ""]
    assert sound[column].is_monotonic_increasing and sound.index[-1] == len(sound) - 1
    assert table["spec"][0] == search.best.spec
    assert table[column][0] == approx(search.best.criterion(criterion))
    assert table[column][1] == approx(ts.arima(y, *table["spec"][1]).criterion(criterion), abs=0.02)


@pytest.mark.parametrize("gaps", [[], [30, 31, 100]])
def test_a_leaderboard_row_is_the_model_that_you_get(gaps):
    y = with_gaps(np.log(example("seatbelts")), gaps)
    search = search_arima(y)
    table = search.leaderboard(top=4 if gaps else 10)
    assert search.best.spec in list(table["spec"]) and len(table) < len(search.models)
    assert list(table["AICc"]) == approx([ts.arima(y, *spec).aicc for spec in table["spec"]])


def test_every_row_of_a_leaderboard_with_regressors_is_final():
    x = noise(60, 1)
    y = arma(60, [0.6]) + 2 * x
    search = search_arima(y, exog=x)
    table = search.leaderboard()
    assert len(table) == len(search.models)
    assert list(table["BIC"]) == approx([ts.arima(y, *spec, exog=x).bic for spec in table["spec"]])


@pytest.mark.parametrize(
    "gaps", [[200], [1, 3, 10], range(150, 180), range(20, 390, 11), range(3, 399, 12), [397, 398]]
)
def test_a_search_across_gaps_is_exact_and_as_good_as_one_that_fills_none(gaps, monkeypatch):
    season = np.resize(20 * noise(12, 1), 400)
    y = with_gaps(dated(season + arma(400, [1.2, -0.5]).to_numpy(), "M"), gaps)
    fit = ts.auto_arima(y)
    assert fit.residuals.iloc[list(gaps)].isna().all()
    assert fit.loglik == approx(ts.arima(y, *fit.spec).loglik, abs=0.01)
    monkeypatch.setattr(window, "MOST_FILLED_SHARE", 0)
    assert fit.aicc < ts.auto_arima(y).aicc + 3


@pytest.mark.parametrize("gaps", [[100], [1999, 2000, 11_000], range(1, 11_999, 9)])
def test_a_very_long_series_with_gaps_is_fitted_to_every_value(gaps):
    y = with_gaps(arma(12_000, [0.6]).cumsum(), gaps)
    fit = ts.auto_arima(y, criterion="bic")
    assert fit.order == (1, 1, 0)
    assert fit.loglik == approx(ts.arima(y, *fit.spec).loglik, abs=0.01)


@pytest.mark.parametrize("length", [40, 150])
def test_an_exact_season_with_a_gap_continues_exactly_and_has_a_leaderboard(length):
    y = with_gaps(pd.Series(np.resize([1.0, 5, 2, 7], length)), [13])
    search = search_arima(y, 4)
    assert search.best.forecast(4).centre.to_list() == approx(list(y.iloc[-4:]))
    assert search.leaderboard(top=3)["AICc"][0] == -np.inf


def test_grid_holds_every_small_order():
    models = search_arima(example("births"), grid=True).models
    small = {tuple(model) for model in models if model.sum() <= 5}
    assert len(small) == 96  # p + q + P + Q ≤ 5 with P, Q ≤ 2


def test_over_differencing_is_explained():
    y = pd.Series(noise(100))
    table = search_arima(y, d=1).leaderboard().set_index("Model")
    assert "over-differencing" in table.loc["ARIMA(0,1,1)", "Set aside"]
    assert "over-differencing" in next(ts.arima(y, (0, 1, 1)).warnings())


@pytest.mark.parametrize("seed", range(15))
def test_winner_is_sound_and_free_of_units(seed):
    y = dated(20 + 0.8 * np.arange(70) * (seed % 2) + arma(70, [0.2 * (seed % 5)], seed=seed))
    fit, small = ts.auto_arima(y), ts.auto_arima(y * 1e-8)
    assert max(abs(z).max(initial=0) for z in fit.inverse_roots.values()) < 1 / 1.01
    assert np.isfinite(fit.coefficients.std_error).all()
    assert small.spec == fit.spec
    assert small.forecast(6).table().to_numpy() * 1e8 == approx(
        fit.forecast(6).table().to_numpy(), rel=1e-6
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series_give_a_finite_ordered_fan(name):
    fit = ts.auto_arima(AWKWARD[name])
    future = fit.forecast(12)
    ladder = np.array([future.quantile(p) for p in (0.025, 0.25, 0.5, 0.75, 0.975)])
    assert np.isfinite(ladder).all() and (np.diff(ladder, axis=0) >= 0).all()
    assert np.isfinite(fit.coefficients.std_error).all()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("constant", [42.5] * 4),
        ("straight line", [9, 9.1, 9.2, 9.3]),
        ("exact season", [1, 5, 2, 7]),
    ],
)
def test_exact_patterns_continue_exactly(name, expected):
    future = ts.auto_arima(AWKWARD[name]).forecast(4)
    assert future.interval(95).to_numpy() == approx(np.transpose([expected, expected]))


@pytest.mark.parametrize(("name", "needed"), [("14 months", 25), ("60 weeks", 105)])
def test_too_short_for_a_season_says_how_many_points_it_needs(name, needed):
    fit = ts.auto_arima(AWKWARD[name])
    assert fit.seasonal == (0, 0, 0) and f"needs at least {needed} points" in fit.notes[0]


def test_short_curved_series_is_not_over_differenced():
    fit = ts.auto_arima(AWKWARD["short and curved"])
    assert fit.order[1] + fit.seasonal[1] <= 2


@pytest.mark.parametrize(("y", "steps"), [(two_cycles(1280), 180), (AWKWARD["208 weeks"], 30)])
def test_long_seasons_use_fourier_terms_and_are_forecast(y, steps):
    fit = ts.auto_arima(y.iloc[:-steps])
    assert "Fourier terms" in fit.notes[0]
    assert ((fit.forecast(steps).centre - y.iloc[-steps:]) ** 2).mean() ** 0.5 < 2


def test_trading_days_are_forecast_on_business_days():
    y = AWKWARD["holidays"]
    dates = ts.auto_arima(y).forecast(10).centre.index
    assert list(dates) == list(pd.bdate_range(y.index[-1], periods=11)[1:])


def test_whole_numbers_are_years():
    y = pd.Series(noise(30), range(1990, 2020))
    assert str(ts.auto_arima(y).forecast(1).centre.index[0]) == "2020"


def test_a_very_long_series_states_its_shortcut_and_fits_every_value():
    y = arma(15_000, [0.6])
    fit = ts.auto_arima(y, d=0, criterion="bic")
    assert "last 10,000 values" in fit.notes[0]
    assert fit.order == (1, 0, 0)
    assert fit.loglik == approx(ts.arima(y, *fit.spec).loglik, abs=0.01)


def test_a_step_regressor_does_not_hide_the_season():
    y = np.log(example("airline"))
    assert ts.auto_arima(y, exog=(y.index >= "1955-01") * 1.0).seasonal[1] == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_long_search_ends_at_the_exact_maximum_and_as_well_as_an_exact_search(seed, monkeypatch):
    random = np.random.default_rng(seed)
    ar, ma = random.uniform(-0.7, 0.7, 2)
    seasonal_ar = np.convolve([1, -ar], [1, *[0] * 11, -0.5])
    y = dated(arma(360, list(-seasonal_ar[1:]), [ma], seed).to_numpy(), "M")
    fit = ts.auto_arima(y, criterion="bic")
    assert fit.loglik == approx(ts.arima(y, *fit.spec).loglik, abs=0.01)
    monkeypatch.setattr("tsengine.models.arima.search.FEWEST_TO_APPROXIMATE", 1000)
    assert fit.bic < ts.auto_arima(y, criterion="bic").bic + 0.01


@pytest.mark.parametrize("name", ["sunspots", "temperature", "births"])
def test_a_refit_keeps_the_likelihood_and_the_soundness_of_the_winner(name):
    search = search_arima(y := example(name).iloc[-500:])
    best = search.best
    row = search.leaderboard(top=2).set_index("Model").loc[best.spec.name]
    refit = ts.arima(y, *row["spec"], harmonics=best.problem.harmonics, start=row["start"])
    assert row["Set aside"] == "" and refit.aic == approx(row["AIC"])
    assert refit.loglik > best.loglik - 0.03
