"""Each sentence about a coefficient, against figures worked out from statsmodels' fit."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import tsengine as ts
from tests.series import dated, noise
from tsengine.models.regression.interpretation import Interpretation

N = 120
PRICE = dated(10 + 2 * noise(N, 1))
SALES = 5000 * PRICE**-1.2 * np.exp(0.05 * noise(N, 2))
LOG = ts.Transform(0)
NONE = ts.Transform()


def sentences(y, terms, transform=NONE, lags=(), price=PRICE):
    fit = ts.least_squares(transform.apply(y), terms, lags, {"price": price})
    return list(Interpretation(fit, transform, "sales"))


def ols(y, *columns):
    x = sm.add_constant(np.column_stack(columns))
    return sm.OLS(np.asarray(y), x, missing="drop").fit()


def figures(sentence):
    """The first effect, with its sign, and the ends of its interval."""
    sentence = sentence.replace("−", "-").replace(",", "")
    fall, size, percent, lower = re.search(
        r"(?:with|is) (?:a (?:(fall)|rise) of ([\d.]+)|([\d.]+)% (?:(lower)|higher))", sentence
    ).groups()
    low, high = re.search(r"interval (\S+?)%? to (\S+?)%?\)", sentence).groups()
    return [float(size or percent) * (-1 if fall or lower else 1), float(low), float(high)]


def with_interval(fit, weights):
    test = fit.t_test(weights)
    return np.array([test.effect.item(), *test.conf_int()[0]])


@pytest.mark.parametrize("transform", [LOG, NONE])
@pytest.mark.parametrize("form", ["log", "none"])
def test_each_pairing_of_logs_and_levels(transform, form):
    (sentence,) = sentences(SALES, [ts.Regressor("price", transform=form)], transform)
    x, step = (np.log(PRICE), np.log(1.01)) if form == "log" else (PRICE, 1)
    expected = with_interval(ols(transform.apply(SALES), x), [0, step])
    if transform:
        assert figures(sentence) == approx(100 * np.expm1(expected), rel=0.045)
    else:
        assert figures(sentence) == approx(expected, rel=0.005)
    assert sentence.startswith("A 1% rise in price" if form == "log" else "A rise of 1 in price")
    if transform and form == "log":
        assert sentence.startswith("A 1% rise in price goes with 1.2% lower sales (")


@pytest.mark.parametrize(
    ("term", "words"),
    [
        (ts.Dummy("month", (12,)), "“Dec” goes with 100% higher sales, compared with the other"),
        (ts.SeasonDummies(12), "“Dec” goes with 100% higher sales, compared with the base"),
        (ts.Regressor("price"), "A switch from 0 to 1 in price goes with 100% higher sales"),
        (
            ts.Events("Fair", [str(month) for month in PRICE.index[PRICE.index.month == 12]]),
            "“Event: Fair” goes with 100% higher sales on its dates",
        ),
    ],
)
def test_a_dummy_that_doubles_sales_is_not_read_as_69_per_cent(term, words):
    december = pd.Series(PRICE.index.month == 12, PRICE.index, float)
    y = (1 + december) * np.exp(0.001 * noise(N))
    assert sentences(y, [term], LOG, price=december)[0].startswith(words)


def test_a_step_and_a_knot():
    t = np.arange(1.0, N + 1)
    columns = t, np.maximum(t - 60, 0), 1.0 * (t >= 91)
    y = dated(np.dot([2, -3, 40], columns) + noise(N))
    terms = [ts.Trend(1, str(y.index[59])), ts.Intervention("step", str(y.index[90]))]
    expected = ols(y, *columns)
    for sentence, weights in zip(sentences(y, terms), np.eye(4)[1:], strict=True):
        assert figures(sentence) == approx(with_interval(expected, weights), rel=0.005)


def test_a_square_gives_the_effect_at_the_mean_and_the_peak():
    y = 500 - 3 * (PRICE - 12) ** 2 + noise(N, 3)
    term = ts.Regressor("price", squared=True)
    expected = ols(y, PRICE, PRICE**2)
    fit = ts.least_squares(y, [term], others={"price": PRICE})
    assert fit.coefficients["estimate"].to_numpy() == approx(expected.params)
    assert fit.coefficients["std_error"].to_numpy() == approx(expected.bse)
    assert fit.forecast(1, {"price": 7}).mean.iloc[0] == approx(expected.params @ [1, 7, 49])
    assert not fit.cumulative_effects()
    (sentence,) = sentences(y, [term])
    at_mean = with_interval(expected, [0, 1, 2 * PRICE.mean() + 1])
    assert figures(sentence) == approx(at_mean, rel=0.005) and "from its average" in sentence
    peak = float(re.search(r"peak where price is ([\d.]+)\.$", sentence)[1])
    assert peak == approx(-expected.params[1] / (2 * expected.params[2]), abs=0.01)


def test_a_square_refuses_a_decay_and_values_that_would_overflow():
    with pytest.raises(ts.AnalysisError, match="not both"):
        ts.Regressor("price", decay=0.5, squared=True)
    with pytest.raises(ts.AnalysisError, match="below 1e"):
        sentences(SALES, [ts.Regressor("price", squared=True)], price=PRICE * 1e60)


def test_own_lags_give_a_first_and_a_long_run_effect():
    y = (5 * PRICE + noise(N, 4)).ewm(alpha=0.4).mean()
    sentence, *others = sentences(y, [ts.Regressor("price"), ts.Trend()], lags=[1])
    first, lasting = sentence.split(" Such a change")
    expected = ols(y, y.shift(), PRICE, np.arange(N))
    assert figures(first) == approx(with_interval(expected, [0, 0, 1, 0]), rel=0.005)
    assert figures(lasting)[0] == approx(expected.params[2] / (1 - expected.params[1]), rel=0.005)
    assert "at first" in first and "in the long run" in lasting
    assert not others  # the trend's coefficient is not its slope


def test_a_random_walk_has_no_long_run_effect():
    y = (PRICE - 10 + noise(N, 4)).cumsum()
    assert "long run" not in sentences(y, [ts.Regressor("price")], lags=[1])[0]


def test_an_estimate_that_is_not_significant_claims_no_link():
    y = dated(noise(N, 5))
    assert ols(y, PRICE).pvalues[1] > 0.05
    (sentence,) = sentences(y, [ts.Regressor("price")])
    assert "no statistically significant effect" in sentence and "goes with" not in sentence


def test_an_exact_fit_has_no_interval():
    (sentence,) = sentences(3 * PRICE, [ts.Regressor("price")])
    assert sentence.endswith("a rise of 3 in sales (no standard error is available).")


def test_the_rise_suits_the_range_of_the_regressor():
    (sentence,) = sentences(SALES, [ts.Regressor("price")], price=PRICE / 200)
    assert sentence.startswith("A rise of 0.01 in price")
    assert figures(sentence) == approx(with_interval(ols(SALES, PRICE), [0, 2]), rel=0.005)
