import numpy as np
import pandas as pd
import pytest
from arch import arch_model
from numpy.testing import assert_allclose

import tsengine as ts
from tests.series import noise
from tests.ui.driver import App

PRICES = ts.example("stocks")["DAX"]
RETURNS = 100 * np.log(PRICES).diff().dropna()


def simulated(n, seed):
    variance, values = 1.0, []
    for shock in noise(n, seed):
        values.append(variance**0.5 * shock)
        variance = 0.05 + 0.1 * values[-1] ** 2 + 0.85 * variance
    return pd.Series(values)


@pytest.mark.parametrize(("asymmetric", "errors"), [(False, "normal"), (True, "t")])
def test_estimates_and_forecasts_are_those_of_arch(asymmetric, errors):
    fit = ts.garch(RETURNS, asymmetric, errors)
    theirs = arch_model(RETURNS.to_numpy(), o=int(asymmetric), dist=errors).fit(disp="off")
    assert {"omega", "alpha1", "beta1"} <= set(fit.coefficients.index)
    assert_allclose(fit.coefficients["estimate"], theirs.params, rtol=3e-3)
    assert_allclose(fit.coefficients["std_error"], theirs.std_err, rtol=0.02)
    assert fit.loglik == pytest.approx(theirs.loglikelihood, abs=1e-3)
    variances = theirs.forecast(horizon=20).variance.iloc[-1]
    assert_allclose(fit.volatility_ahead(20) ** 2, variances, rtol=2e-3)
    shape = theirs.params.iloc[5:].to_numpy() if errors == "t" else None
    upper = theirs.params["mu"] + variances**0.5 * theirs.model.distribution.ppf(0.975, shape)
    assert_allclose(ts.calibrated(fit, 20).interval(95)["upper"], upper, rtol=2e-3)


def test_units_do_not_matter():
    plain, tiny = (ts.garch(RETURNS * unit).forecast(5).table() / unit for unit in (1, 1e-7))
    assert_allclose(tiny, plain, rtol=1e-3)


def test_a_fan_of_prices_adds_up_the_returns():
    fit = ts.garch(100 * np.log(PRICES), differences=(1, 0, 1))
    of_returns = ts.garch(RETURNS).forecast(30)
    fan = fit.forecast(30)
    assert_allclose(fan.mean, 100 * np.log(PRICES.iloc[-1]) + of_returns.mean.cumsum())
    assert_allclose(fan.std_error**2, (of_returns.std_error**2).cumsum(), rtol=1e-4)


def test_a_true_model_is_found_and_breached_as_often_as_it_says():
    fit = ts.garch(simulated(8000, 1))
    assert_allclose(fit.coefficients["estimate"][["alpha1", "beta1"]], [0.1, 0.85], atol=0.025)
    assert fit.value_at_risk(95)["breach"].mean() == pytest.approx(0.05, abs=0.006)
    assert (fit.breaches["p-value"] > 0.05).all()
    assert fit.innovations.std() == pytest.approx(1, abs=0.02)


def test_kupiec_rejects_normal_errors_for_heavy_tails():
    record = ts.garch(pd.Series(np.random.default_rng(0).standard_t(4, 8000))).breaches.loc["99%"]
    count = record["Breaches"]
    assert count > 100 and record["Expected"] == pytest.approx(80) and record["p-value"] < 0.02


def test_the_residual_checks_lead_to_garch():
    app = App("model", example="stocks", family="drift", tab="residuals")
    assert "Large errors tend to follow" in app.text
    app.click("Model the volatility")
    assert app.finding.startswith("The volatility of the next change")
    assert app.study.fit.name == "GARCH(1,1) of the changes"
    assert "Large errors" not in app.choose(tab="residuals").text
    assert "was breached" in app.choose(tab="value-at-risk").finding


@pytest.mark.parametrize("lag", [1, 5])
@pytest.mark.parametrize("index", ts.example("stocks"))
def test_returns_are_not_differenced_again_and_prices_are_once(index, lag):
    prices = ts.example("stocks")[index]
    returns = ts.returns(prices, lag)
    assert ts.fit(returns, "garch").breaches.equals(ts.garch(returns).breaches)
    assert ts.fit(np.log(prices), "garch").differences[0] == 1
