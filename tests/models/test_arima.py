import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal
from statsmodels.tsa.arima_process import arma_acovf
from statsmodels.tsa.statespace.sarimax import SARIMAX

import tsengine as ts
from tests.series import AWKWARD, R, arma, dated, example, gdp, noise, with_gaps
from tsengine.models.checks import check_residuals, error_sizes


@pytest.mark.parametrize("r", R["fits"], ids=lambda r: f"{r['series']}{r['order']}{r['seasonal']}")
def test_matches_r(r):
    fit = ts.arima(example(r["series"]), r["order"], r["seasonal"], constant=r["constant"])
    future, sigma = fit.forecast(14), fit.sigma2**0.5
    assert fit.coefficients.estimate.to_numpy() == approx(r["estimate"], abs=2e-3)
    assert fit.coefficients.std_error.to_numpy() == approx(r["std_error"], rel=0.01)
    for name in ("loglik", "aic", "aicc", "bic"):
        assert getattr(fit, name) == approx(r[name], abs=0.01)
    assert fit.residuals.iloc[-12:].to_numpy() == approx(
        np.array(r["residuals"], float), abs=sigma / 200, nan_ok=True
    )
    assert future.centre.to_numpy() == approx(r["mean"], abs=sigma / 200)
    assert future.interval(95).upper.to_numpy() == approx(r["upper"], abs=sigma / 100)


def test_us_gdp_per_capita():
    fit = ts.arima(gdp(), (1, 2, 1))
    assert fit.coefficients.estimate.to_dict() == approx({"ar1": 0.4196, "ma1": -0.8793}, abs=1e-4)
    assert fit.coefficients.std_error.to_list() == approx([0.1576, 0.0751], abs=1e-4)
    assert (fit.loglik, fit.aicc) == approx((-386.15, 778.82), abs=0.005)
    future = fit.forecast(5)
    assert future.centre[["2012", "2016"]].to_list() == approx([51069.4, 55831.9], abs=0.05)
    assert future.std_error.iloc[[0, 4]].to_list() == approx([553.8, 2302.0], abs=0.05)
    assert "(1 - 0.4197B)(1 - B)^2\\,y_t = (1 - 0.8793B)" in fit.equation()


def test_airline_model():
    fit = ts.arima(np.log(example("airline")), (0, 1, 1), (0, 1, 1), 12)
    assert fit.coefficients.estimate.to_dict() == approx(
        {"ma1": -0.4018, "sma1": -0.5569}, abs=1e-4
    )
    assert fit.loglik == approx(244.70, abs=0.005)
    assert fit.residuals.isna().to_list() == [True] * 13 + [False] * 131
    test = check_residuals(fit, 12).ljung_box.loc[24]
    assert (test["Q"], test["Degrees of freedom"]) == approx((23.92, 22), abs=0.01)
    future = fit.forecast(1)
    assert np.exp(future.centre["1961-01"]) == approx(450.4, abs=0.05)
    assert np.exp(future.interval(95).iloc[0]).round().to_list() == [419, 484]


@pytest.mark.parametrize(
    ("order", "seasonal", "total"),
    [
        ((1, 0, 0), (0, 0, 0), 191.12),
        ((2, 0, 0), (0, 0, 0), 164.17),
        ((0, 0, 1), (0, 0, 0), 256.21),
        ((0, 0, 2), (0, 0, 0), 207.57),
        ((0, 0, 0), (1, 0, 0), 151.86),
        ((0, 0, 0), (0, 0, 1), 228.19),
    ],
)
def test_births_sum_of_absolute_residuals(order, seasonal, total):
    fit = ts.arima(example("births"), order, seasonal, 12, constant=True)
    assert error_sizes(fit.y, fit.fitted)["Sum of absolute errors"] == approx(total, abs=0.01)


def test_births_model_with_several_maxima():
    assert round(ts.arima(example("births"), (3, 1, 2), (2, 1, 1), 12).loglik, 2) >= -153.14


def test_presidents_with_gaps():
    fit = ts.arima(example("presidents"), (1, 0, 0), constant=True)
    assert fit.coefficients.estimate.to_dict() == approx({"ar1": 0.8242, "mean": 56.15}, rel=1e-4)
    assert fit.loglik == approx(-416.89, abs=0.005)


@pytest.mark.parametrize("seed", range(12))
def test_likelihood_is_the_multivariate_normal_density(seed):
    random = np.random.default_rng(seed)
    p, q, big_p, big_q = random.integers(0, [3, 3, 2, 2])
    y = with_gaps(3 + arma(70, [0.5], [0.3], seed), random.integers(1, 69, seed % 3 * 9))
    fit = ts.arima(y, (p, 0, q), (big_p, 0, big_q), 4, constant=True)
    seen, variance = y.notna().to_numpy(), (fit.residuals**2).mean()
    covariance = toeplitz(arma_acovf(*fit.polynomials, len(y), variance))[seen][:, seen]
    centred = y[seen] - fit.coefficients.estimate["mean"]
    assert fit.loglik == approx(multivariate_normal(cov=covariance).logpdf(centred), abs=1e-5)


@pytest.mark.parametrize("gaps", [[], [2, 3], [1, 5, 9, 40, 41, 42, 78], range(6, 78, 3)])
def test_differenced_model_with_gaps_and_a_regressor_matches_statsmodels(gaps):
    x = noise(83, 1)
    y = with_gaps(arma(80, [0.5], [0.3]).cumsum() + 2 * x[:80], gaps)
    fit = ts.arima(y, (1, 1, 1), (0, 1, 1), 4, exog=x[:80])
    model = SARIMAX(y, x[:80], (1, 1, 1), (0, 1, 1, 4), use_exact_diffuse=True)
    oracle = model.filter([*np.roll(fit.estimates, 1), fit.sigma2])
    ours, theirs = fit.forecast(3, x[80:]), oracle.get_forecast(3, exog=x[80:])
    assert ours.centre.to_numpy() == approx(theirs.predicted_mean.to_numpy(), abs=1e-4)
    assert ours.std_error.to_numpy() == approx(theirs.se_mean.to_numpy(), rel=1e-4)
    assert fit.residuals.count() == y.count() - 5


def test_hundreds_of_gaps_do_not_bias_the_estimate():
    y = with_gaps(arma(3000, [0.8]), np.random.default_rng(1).integers(1, 2999, 900))
    assert ts.arima(y, (1, 0, 0)).estimates[0] == approx(0.8, abs=0.025)


def test_mean_and_intercept_are_both_labelled():
    fit = ts.arima(20 + arma(2000, [0.8]), (1, 0, 0), constant=True)
    assert fit.coefficients.estimate["mean"] == approx(20, abs=0.3)
    assert fit.intercept == approx(4, abs=0.4)
    assert "The mean, " in (words := fit.constant_in_words) and "intercept" in words


def test_differencing_leaves_no_first_residual():
    residuals = ts.arima(AWKWARD["walk from 5000"], (0, 1, 1)).residuals
    assert np.isnan(residuals.iloc[0]) and residuals.abs().max() < 4


def test_ends_are_trimmed_and_the_calendar_kept():
    y = AWKWARD["ragged ends"]
    fit = ts.arima(y, (0, 1, 0))
    assert fit.residuals.index.equals(y.index)
    assert fit.residuals.iloc[31] == approx((y.iloc[31] - y.iloc[29]) / 2**0.5)
    assert fit.forecast(1).centre.index[0] == y.index[-2]
    assert "gaps (1)" in fit.notes[0]


def test_month_end_stamps_stay_as_they_were_given():
    y = dated(noise(30), "ME")
    fit = ts.arima(y, (1, 0, 0))
    assert fit.residuals.index.equals(y.index)
    assert fit.forecast(1).centre.index[0] == pd.Timestamp("2002-07-31")


def test_sample_paths_spread_and_move_as_the_model_says():
    future = ts.arima(AWKWARD["walk from 5000"], (0, 1, 0)).forecast(9)
    paths = future.paths(4000)
    assert paths.std(axis=1).to_numpy() == approx(future.std_error.to_numpy(), rel=0.05)
    assert paths.iloc[0].corr(paths.iloc[8]) == approx(1 / 3, abs=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda y: ts.arima(y, (1, 0)), "three whole numbers"),
        (lambda y: ts.arima(y, (1.5, 0, 0)), "three whole numbers"),
        (lambda y: ts.arima(y, (0, 2, 0), constant=True), "d \\+ D ≤ 1"),
        (lambda y: ts.arima(y, (0, 0, 0), (1, 0, 0), 1), "whole period"),
        (lambda y: ts.arima(y, (0, 0, 0), (0, 1, 0), 40), "uses up 40 values"),
        (lambda y: ts.arima(y, (0, 0, 0), (2, 0, 0), 365), "limit is 400"),
        (lambda y: ts.arima(y[:5], (3, 0, 3)), "6 coefficients"),
        (lambda y: ts.arima(y * 0, (1, 0, 0)), "fitted exactly"),
        (lambda y: ts.arima(y[:2], (0, 0, 0)), "at least 3 values"),
        (lambda y: ts.arima(y / 0, (0, 0, 0)), "infinite"),
        (lambda y: ts.arima(y.map("{}x".format), (0, 0, 0)), "only numbers"),
        (lambda y: ts.arima(y, (0, 0, 0)).forecast(0), "horizon"),
        (lambda y: ts.arima(y, (0, 0, 0)).forecast(1).interval(0.95), "a percentage"),
        (lambda y: ts.arima(y, (0, 0, 0), exog=noise(30, 1)).forecast(1), "regressors"),
        (lambda y: ts.auto_arima(y, period=0), "period"),
        (lambda y: ts.auto_arima(pd.concat([y, y], axis=1)), "one series"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ts.AnalysisError, match=message):
        call(arma(30))


@pytest.mark.parametrize(
    ("exog", "cause"),
    [
        (3.0, "one value"),
        (np.ones(7), "need 100 rows"),
        (pd.DataFrame({"mean": np.arange(100.0)}), "its own name"),
        (pd.DataFrame({"x": ["a"] * 100}), "only numbers"),
        (pd.DataFrame({"x": [np.nan, *range(99)]}), "has no value for 1871"),
        (dated(noise(1200), "M", "1871"), "several values in one period"),
    ],
)
def test_bad_regressors_are_refused_with_the_cause(exog, cause):
    with pytest.raises(ts.AnalysisError, match=cause):
        ts.arima(example("nile"), (1, 0, 0), exog=exog)
