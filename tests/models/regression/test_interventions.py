import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import curve_fit
from scipy.signal import lfilter

import tsengine as ts
from tsengine import Intervention, Regressor, Spec
from tsengine.data.examples import load_example
from tsengine.explore.transforms import Transform
from tsengine.models.family import FitRequest, ForecastRequest
from tsengine.models.regression.least_squares import LeastSquares

NILE, T = load_example("nile")["flow"], np.arange(120)
FADE = np.where(T >= 60, 0.8 ** (T - 60.0), 0)


def ar(phi, seed=0, n=120):
    return pd.Series(lfilter([1], [1, -phi], np.random.default_rng(seed).standard_normal(n)))


@pytest.mark.parametrize("spec", [None, Spec((0, 0, 0), constant=True)])
def test_nile(spec):
    terms = Intervention("step", "1899"), Intervention("pulse", "1913")
    fit = ts.arima_errors(NILE, terms, spec) if spec else ts.least_squares(NILE, terms)
    assert fit.coefficients["estimate"].tolist() == approx([1097.75, -242.23, -399.52], abs=0.01)
    step, pulse = fit.effects()
    assert (step.table["without"] - NILE).tolist() == approx([0] * 28 + [242.23] * 72, abs=0.01)
    assert "was 399.5 lower" in pulse.finding


@pytest.mark.parametrize("kind", ["temporary", "gradual"])
def test_a_decay_rate_matches_nonlinear_least_squares(kind):
    def curve(t, level, size, rate):
        fade = rate ** np.maximum(t - 60.0, 0)
        return level + size * (t >= 60) * (fade if kind == "temporary" else 1 - rate * fade)

    y = curve(T, 5, 9, 0.8) + ar(0)
    fit = ts.least_squares(y, [Intervention(kind, "60")])
    estimates, covariance = curve_fit(curve, T, y, [5, 9, 0.8])
    assert fit.coefficients["estimate"].tolist() == approx(estimates, rel=1e-4)
    assert fit.coefficients["std_error"].tolist() == approx(covariance.diagonal() ** 0.5, rel=1e-3)
    assert fit.aic == approx(-2 * fit.loglik + 2 * 4)


def test_a_decay_rate_maximises_the_arima_likelihood_and_carries_on():
    y, spec = (12 * FADE + ar(1))[:70], Spec((1, 1, 0))
    fit = ts.arima_errors(y, [Intervention("temporary", "60")], spec)
    rate = fit.effects()[0].decay
    low, same, high = (
        ts.arima_errors(y, [Intervention("temporary", "60", rate + h)], spec)
        for h in (-0.003, 0, 0.003)
    )
    assert max(low.loglik, high.loglik) < fit.loglik == approx(same.loglik)
    assert fit.aic == approx(same.aic + 2)
    assert fit.forecast(5).centre.to_numpy() == approx(same.forecast(5).centre)


@pytest.mark.parametrize(("date", "note"), [("60", "at its limit"), ("119", "too few values")])
def test_a_rate_that_cannot_be_estimated_says_so(date, note):
    fit = ts.arima_errors(
        ar(0) + 50 * (T >= 60), [Intervention("temporary", date)], Spec((0, 1, 0))
    )
    assert note in fit.notes[0]
    assert np.isfinite(fit.effects()[0].table).all(axis=None)


def test_effects_pass_through_lags_and_transforms_and_their_intervals_cover():
    transform, covered = Transform(0.5), 0
    for seed in range(100):
        without = 30 + ar(0.5, seed)
        y = without + lfilter([2], [1, -0.5], 1.0 * (T >= 60))
        (effect,) = ts.least_squares(y, [Intervention("step", "60")], [1]).effects(transform)
        truth = (transform.invert(y) - transform.invert(without)).iloc[-1]
        covered += effect.interval[0] < truth < effect.interval[1]
    assert 88 <= covered <= 99


def test_the_search_finds_the_seat_belt_law():
    """With this step, R's auto.arima chooses ARIMA(1,0,1)(0,1,1) by BIC, and estimates -0.2326."""
    (law,) = ts.find_outliers(np.log(ts.example("seatbelts")["drivers"])).found
    assert law.term == Intervention("step", "1983-02")
    assert law.size == approx(-0.2326, abs=1e-3)


def test_the_search_finds_the_niles_step_unaided_and_not_twice():
    assert ts.find_outliers(NILE).terms == (Intervention("step", "1899"),)
    assert ts.find_outliers(NILE).found[0].size == approx(-247.78, abs=0.01)
    assert not ts.find_outliers(NILE, terms=[Intervention("step", "1899")]).found


def test_the_search_finds_steps_in_a_nonstationary_seasonal_series():
    year = np.r_[1, [0] * 11, -1]
    ma, both = np.convolve([1, -0.4], np.r_[1, [0] * 11, -0.6]), np.convolve([1, -1], year)
    series = [lfilter(ma, both, ar(0, seed, 220))[100:] + 6 * (T >= 70) for seed in range(20)]
    results = [ts.find_outliers(pd.Series(y), 12) for y in series]
    assert sum(Intervention("step", "70") in result.terms for result in results) >= 18


@pytest.mark.parametrize("seed", range(6))
def test_a_step_in_a_long_twice_integrated_series_survives_the_refit(seed):
    changes = lfilter([1, -0.6], [1], ar(0, seed, 2000))
    y = pd.Series(changes.cumsum().cumsum() + 9 * (np.arange(2000) >= 900))
    (size,) = (o.size for o in ts.find_outliers(y).found if o.stamp == 900)
    assert size == approx(9, abs=2.5)


def test_the_search_names_its_shortcuts():
    short, long, longest = (ts.find_outliers(ar(0.6, 0, n)).finding for n in (1000, 1001, 12_000))
    assert "To save time" not in short
    assert long.endswith("the search skips borderline cases.")
    assert longest.endswith("chooses the ARIMA orders from the last 10,000 values.")


@pytest.mark.parametrize("phi", [0, 0.6, 1])
def test_the_search_finds_nothing_in_clean_series_and_finds_six_sigma(phi):
    assert sum(bool(ts.find_outliers(ar(phi, seed)).found) for seed in range(40)) < 4
    for size in (6.0 * (T == 45), 6.0 * (T >= 45)):
        results = [ts.find_outliers(ar(phi, seed) + size) for seed in range(20)]
        assert sum(45 in [o.stamp for o in result.found] for result in results) >= 18


def test_the_search_tells_kinds_apart_across_gaps_and_seasons():
    y = ar(0.3) + 8 * np.sin(T * np.pi / 6) + 12 * (T == 20) + 14 * FADE - 10 * (T >= 95)
    y[[5, 40, 41]] = np.nan
    found = [(o.kind, o.stamp) for o in ts.find_outliers(y, 12).found]
    assert found == [("additive outlier", 20), ("temporary change", 60), ("level shift", 95)]


def test_the_search_takes_no_weekend_for_an_event():
    hours = pd.date_range("2025-01-06", periods=10 * 168, freq="h")
    pattern = 15 * np.sin(hours.hour * np.pi / 12) - 10 * (hours.day_of_week > 4)
    y = ar(0.9, n=len(hours)).set_axis(hours) + pattern.to_numpy()
    y.iloc[700] += 12
    y.iloc[900:950] = np.nan
    assert [outlier.stamp for outlier in ts.find_outliers(y).found] == [hours[700]]


@pytest.mark.parametrize(
    ("y", "words"),
    [([42.5] * 30, "exactly"), ([1, 5, 2, 9], "at least 12"), ([3] * 20 + [9] + [3] * 20, "at 20")],
)
def test_the_search_on_degenerate_series(y, words):
    assert words in ts.find_outliers(pd.Series(y)).finding


class TestFutureValues:
    x = 50 + ar(1, 1)
    y = (2 * x + ar(0))[:100]

    def test_data_then_scenario_then_forecast(self):
        fit = ts.arima_errors(self.y, [Regressor("x")], Spec((0, 0, 0)), {"x": self.x[:102]})
        outlook = fit.outlook(6, {"x": {"100": 1.0, "103": 70.0}})
        origins = ["data", "data", "interpolated", "scenario", "forecast", "forecast"]
        assert outlook.origins["x"].tolist() == origins
        assert outlook.values["x"][[100, 103]].tolist() == [self.x[100], 70]
        slope = fit.coefficients.at["x", "estimate"]
        assert outlook.forecast.centre.to_numpy() == approx(slope * outlook.values["x"])
        assert "the scenario (103)" in outlook.finding and "is not used" in outlook.finding
        again = fit.outlook(6, outlook.values).forecast
        assert again.centre.to_numpy() == approx(outlook.forecast.centre)
        assert (again.std_error < outlook.forecast.std_error).tolist() == [False] * 4 + [True] * 2

    @pytest.mark.parametrize("lag", [0, 2])
    @pytest.mark.parametrize("end", [100, 96])
    def test_a_forecast_regressor_widens_the_fan_by_its_variance(self, lag, end):
        x = self.x[:end]
        fit = ts.least_squares(self.y, [Regressor("x", (lag,))], others={"x": x})
        own = ts.auto_arima(x).forecast(12)
        outlook = fit.outlook(8)
        certain = fit.outlook(8, {"x": x.iloc[-1]}).forecast
        added = (outlook.forecast.std_error**2 - certain.std_error**2).to_numpy()
        variances = (own.std_error**2).reindex(outlook.forecast.index - lag, fill_value=0)
        slope = fit.coefficients["estimate"].iloc[1]
        assert added == approx(slope**2 * variances.to_numpy(), rel=0.1)

    def test_a_gap_at_the_horizon_is_forecast_from_the_values_before_it(self):
        fit = ts.least_squares(self.y, [Regressor("x")], others={"x": self.x.drop(102)})
        expected = [*self.x[[100, 101]], *ts.auto_arima(self.x[:102]).forecast(1).centre]
        assert fit.outlook(3).values["x"].tolist() == approx(expected)

    @pytest.mark.parametrize("horizon", [1, 3])
    def test_a_scenario_for_a_past_date_is_not_moved_to_the_future(self, horizon):
        days = pd.bdate_range(end="2024-05-30", periods=100)  # a Thursday
        others = {"x": self.x[:100].set_axis(days)}
        fit = ts.least_squares(self.y.set_axis(days), [Regressor("x")], others=others)
        stale, fresh = (fit.outlook(horizon, {"x": {f"2024-05-{day}": 99.0}}) for day in (30, 31))
        assert stale.values.equals(fit.outlook(horizon).values)
        assert fresh.values["x"].iloc[0] == 99

    @pytest.mark.parametrize("scenario", [{"z": 1}, {"x": "high"}, {"x": [-1]}, {"x": np.inf}])
    def test_bad_scenarios_are_refused(self, scenario):
        fit = ts.least_squares(self.y, [Regressor("x", transform="log")], others={"x": self.x})
        with pytest.raises(ts.AnalysisError):
            fit.outlook(3, scenario)


def test_r_code_has_the_default_rate_where_too_few_values_follow():
    request = FitRequest(NILE, terms=(Intervention("temporary", "1970"),))
    family = LeastSquares()
    code = family.r_code(family.fit(request), request, ForecastRequest(3, {}))
    assert "(t >= 100) * 0.7^pmax(t - 100, 0)" in "\n".join(code)


@pytest.mark.parametrize(("count", "decay"), [(3, None), (4, 0.7)])
def test_many_temporary_changes_keep_the_rate_that_found_them(count, decay):
    steps = np.arange(400)
    starts = range(50, 50 + 80 * count, 80)
    y = np.random.default_rng(0).standard_normal(400)
    for start in starts:
        y += 20 * (steps >= start) * 0.7 ** np.maximum(steps - start, 0)
    expected = tuple(Intervention("temporary", str(start), decay) for start in starts)
    assert ts.find_outliers(y).terms == expected
