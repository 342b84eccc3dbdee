"""Figures for the bundled series are from R 4.5 with forecast 9.0.2."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.signal import lfilter
from statsmodels.stats.diagnostic import acorr_breusch_godfrey

import tsengine as ts
from tsengine import Dummy, Intervention, Regressor, Spec, Trend, Waves
from tsengine.data.examples import load_example
from tsengine.explore.transforms import Transform
from tsengine.models.comparison import compare

GDP = {key: load_example("gdp")[key][:"2011"] for key in ("USA", "CAN")}
AIRLINE = np.log(load_example("airline")["passengers"])


def ar(phi, n=200, seed=0):
    return pd.Series(lfilter([1], [1, -phi], np.random.default_rng(seed).standard_normal(n)))


def test_airline_on_its_lag_a_trend_and_seasons():
    terms = [Trend(), Waves(12)]
    estimates = ts.least_squares(AIRLINE, terms, [1]).coefficients["estimate"]
    assert estimates.tolist() == approx([2.53239, 0.47483, 0.005276, 0.00408, -0.09603], abs=1e-5)
    terms += [Dummy("month", months) for months in [(3, 6, 7, 8, 12), (11,), (1,), (7,)]]
    estimates = ts.least_squares(AIRLINE, terms, [1]).coefficients["estimate"]
    expected = [0.71002, 0.13610, -0.05713, 0.06196, 0.04734]
    assert estimates.iloc[[1, 5, 6, 7, 8]].tolist() == approx(expected, abs=1e-5)


@pytest.mark.parametrize("gaps", [[], [10, 11, 47]])
def test_least_squares_matches_statsmodels(gaps):
    y = ar(0.6).mask(lambda y: y.index.isin(gaps))
    fit = ts.least_squares(y, [Trend()], [1, 12])
    x = sm.add_constant(pd.concat([y.shift(1), y.shift(12)], axis=1).assign(t=y.index + 1))
    oracle = sm.OLS(y, x, missing="drop").fit()
    columns = [oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues]
    assert fit.coefficients.to_numpy() == approx(np.column_stack(columns))
    assert (fit.r_squared, fit.adjusted_r_squared) == approx((oracle.rsquared, oracle.rsquared_adj))
    assert (fit.loglik, fit.aic) == approx((oracle.llf, oracle.aic + 2))
    step = oracle.get_prediction([1, y[199], y[188], 201])
    assert fit.forecast(1).centre.iloc[0] == approx(step.predicted_mean[0])
    assert fit.forecast(1).interval(95).to_numpy() == approx(step.conf_int(obs=True))
    assert fit.durbin_watson is None
    assert any("because of missing values" in note for note in fit.notes) == bool(gaps)
    if not gaps:
        lm = acorr_breusch_godfrey(oracle, 4, result_object=True).lm
        assert fit.breusch_godfrey.statistic == approx(lm)


def test_recursive_forecasts_follow_theory():
    y = 20 + ar(0.8, 20_000)
    fit = ts.least_squares(y, lags=[1])
    (intercept, phi), h = fit.coefficients["estimate"], np.arange(1, 11)
    mean, forecast = intercept / (1 - phi), fit.forecast(10)
    assert forecast.centre.to_numpy() == approx(mean + phi**h * (y.iloc[-1] - mean))
    variance = fit.sigma2 * (1 - phi ** (2 * h)) / (1 - phi**2)
    assert forecast.std_error.to_numpy() == approx(variance**0.5, rel=2e-3)
    assert f"mean of {mean:.4g} (not the intercept)" in fit.finding


@pytest.mark.parametrize(
    ("phi", "kind"),
    [(0.7, "mean-reverting"), (1, "random walk"), (1.05, "explosive"), (-1.1, "explosive")],
)
def test_the_lag_coefficient_is_explained(phi, kind):
    fits = [ts.least_squares(ar(phi, seed=seed), lags=[1]) for seed in range(20)]
    right = [fit for fit in fits if fit.memory.kind == kind]
    assert len(right) >= 17
    assert ("invalid" in right[0].finding) == (phi != 0.7)


def test_a_constant_series_is_forecast_and_says_why_nothing_is_tested():
    fit = ts.least_squares(pd.Series([42.5] * 30), [Trend()])
    assert fit.forecast(3).interval(95).to_numpy() == approx(42.5)
    assert "exactly" in fit.finding and fit.breusch_godfrey is None


def test_skipping_values_keeps_t_and_makes_lags_comparable():
    t = np.arange(2, 145)
    fourier = sm.add_constant(np.column_stack([np.sin(t * np.pi / 6), np.cos(t * np.pi / 6)]))
    fit = ts.least_squares(AIRLINE, [Waves(12)], skip=1)
    assert fit.ols.estimates == approx(sm.OLS(AIRLINE.to_numpy()[1:], fourier).fit().params)
    fits = {str(k): (ts.least_squares(AIRLINE, lags=[k], skip=12), Transform(0)) for k in (1, 12)}
    assert compare(fits).table["Rank"].tolist() == [1, 2]


def test_lake_huron():
    y = load_example("huron")["level"]
    fit = ts.arima_errors(y, [Trend()], Spec((2, 0, 0), constant=True))
    assert fit.coefficients["estimate"][:2].tolist() == approx([1.0048, -0.2913], abs=2e-4)
    row = fit.side_by_side.loc["t"].filter(regex="estimate|error")
    assert row.tolist() == approx([-0.0242, 0.0040, -0.0216, 0.0081], abs=1e-4)
    assert fit.loglik == approx(-101.20, abs=0.005)
    assert ts.least_squares(y, [Trend()]).durbin_watson == approx(0.4395, abs=1e-4)
    assert fit.plain.durbin_watson == approx(0.4395, abs=1e-4)


def test_seat_belt_law():
    data = load_example("seatbelts")
    terms = Intervention("step", "1983-02"), Regressor("petrol_price", transform="log")
    fit = ts.arima_errors(np.log(data["drivers"]), terms, Spec((1, 0, 0), (0, 1, 1), 12), data)
    table = fit.coefficients.iloc[2:, :2].to_numpy()
    assert table == approx(np.array([[-0.1877, 0.0319], [-0.3823, 0.0843]]), abs=2e-4)
    assert fit.loglik == approx(196.51, abs=0.005)
    (effect,) = fit.effects(Transform(0))
    after = data["drivers"]["1983-02":].mean()
    expected = [after * (1 - np.exp(0.1877 + z * 0.0319)) for z in (0, 1.96, -1.96)]
    assert [effect.size, *effect.interval] == approx(expected, abs=0.5)
    assert "17.1%" in effect.finding


def test_gdp_on_gdp_and_which_criteria_compare():
    usa = ts.arima_errors(GDP["USA"], [Regressor("CAN")], others=GDP)
    assert usa.search.best.spec == Spec((1, 1, 0), constant=True)
    assert usa.coefficients["estimate"].tolist() == approx([0.7438, 654.9, 0.2199], rel=5e-4)
    canada = ts.arima_errors(GDP["CAN"], [Regressor("USA")], Spec((3, 0, 0)), GDP)
    # R stops at 2.6396 on this flat likelihood, and climbs on to here with reltol = 1e-14.
    assert canada.coefficients.at["USA", "estimate"] == approx(2.63627, abs=1e-4)
    assert (usa.aicc, canada.aicc) == approx((743.05, 898.36), abs=0.01)
    result = compare({"a": (usa, Transform()), "b": (canada, Transform())})
    assert "different series" in result.finding and result.table["Rank"].isna().all()


def test_only_comparable_models_are_ranked():
    log, y = Transform(0), AIRLINE
    fits = {"mean": (ts.arima(y, (0, 0, 0), constant=True), log)}
    fits["trend"] = ts.least_squares(y, [Trend()]), log
    assert compare(fits).finding.startswith("“trend” has the lowest AICc")
    odd = {
        "transforms": (ts.least_squares(np.exp(y)), Transform()),
        "differences": (ts.arima(y, (0, 1, 0)), log),
        "values": (ts.least_squares(y, lags=[1]), log),
    }
    for reason, entry in odd.items():
        result = compare(fits | {"odd": entry})
        assert f"different {reason}" in result.finding
        assert result.table["Rank"].dropna().to_dict() == {"trend": 1, "mean": 2}


@pytest.mark.parametrize("family", [ts.least_squares, ts.arima_errors])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("shift", "scale"), [(1e6, 1), (0, 1e-9), (-5e9, -1e8)])
def test_units_of_a_regressor_change_only_its_coefficient_and_the_mean(family, seed, shift, scale):
    x, z = ar(1 if seed % 3 else 0.5, 80, seed + 50), ar(0.3, 80, seed + 90)
    y = 2 * x - z + ar(1 if seed % 2 else 0.6, 80, seed)
    terms = Regressor("x"), Regressor("z")
    a, b = (family(y, terms, others={"x": v, "z": z}) for v in (x, shift + scale * x))
    assert (a.name, a.loglik) == (b.name, approx(b.loglik))
    tables = [
        f.coefficients.drop(["mean", "intercept"], errors="ignore").iloc[:, :2] for f in (a, b)
    ]
    tables[1].loc["x"] *= [scale, abs(scale)]
    assert tables[1].to_numpy() == approx(tables[0].to_numpy(), rel=1e-3)


def test_fourier_terms_of_a_long_season_replace_the_automatic_ones():
    weeks = pd.date_range("2018-01-07", periods=208, freq="W")
    y = (ar(0.3, 208) + 5 * np.sin(np.arange(1, 209) * 2 * np.pi / 52)).set_axis(weeks)
    fit = ts.arima_errors(y, [Waves(52)])
    assert fit.arima.problem.harmonics == ()
    assert fit.coefficients.at["sin(1/52)", "estimate"] == approx(5, abs=0.4)
