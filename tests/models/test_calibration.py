from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import tsengine as ts
from tests.series import AWKWARD, arma, example, gdp, noise
from tsengine.automatic.band_width import calibrated
from tsengine.automatic.specification import forecaster
from tsengine.automatic.units import in_original_units
from tsengine.explore.transforms import Transform
from tsengine.models.combination import combination

pytestmark = pytest.mark.filterwarnings("error")
LOG = Transform(0.0)


def naive(y):
    return ts.fit(y, "naive")


def width(forecast):
    band = forecast.interval(95)
    return (band["upper"] - band["lower"]).to_numpy()


@pytest.mark.parametrize("key", ["combination", "arima", "ets", "naive"])
def test_fans_cover_a_process_that_no_model_has_right(key):
    held = []
    for seed in range(800):  # growth that wanders, under heavy-tailed shocks
        shocks = np.random.default_rng(seed).standard_t(4, 46)
        y = (shocks + 0.3 * arma(46, [0.9], seed=seed + 999)).cumsum()
        forecast = forecaster(key)(y[:40], 6)
        bands = [forecast.interval(level) for level in (80, 95)]
        held.append([y[40:].between(band["lower"], band["upper"]).mean() for band in bands])
    cover80, cover95 = np.mean(held, axis=0)
    assert 0.74 < cover80 < 0.87 and 0.92 < cover95 < 0.98


def test_the_centre_stays_and_a_long_history_is_still_covered():
    fit = naive(pd.Series(noise(3000).cumsum()))
    assert calibrated(fit, 10).centre.equals(fit.forecast(10).centre)
    assert (width(calibrated(fit, 10)) >= width(fit.forecast(10))).all()  # exact for this walk


def test_recent_turmoil_widens_the_fan():
    changes = noise(80) * np.repeat([1, 4], [65, 15])
    rough, calm = (naive(pd.Series(np.cumsum([0, *c]))) for c in (changes, changes[::-1]))
    assert_allclose(width(rough.forecast(3)), width(calm.forecast(3)))
    assert (width(calibrated(rough, 3)) > 1.3 * width(calibrated(calm, 3))).all()


def test_a_regression_is_calibrated_around_its_scenario():
    x = noise(66, 1)
    fit = ts.auto_arima(3 * x[:60] + arma(60, [0.5]), exog=x[:60])
    forecast = calibrated(fit, 6, x[60:])
    assert forecast.centre.equals(fit.forecast(6, x[60:]).centre)
    assert_allclose(width(forecast), width(fit.forecast(6, x[60:])), rtol=0.35)


def test_the_default_forecast_is_the_public_steps():
    y = example("airline")
    steps = in_original_units(calibrated(combination(LOG.apply(y)), 24), y, LOG)
    pd.testing.assert_frame_equal(ts.forecast(y, 24).table(), steps.table())


def test_the_combination_stops_compounding_above_the_record_and_says_so():
    y, fit = gdp(), combination(np.log(gdp()))
    fans = [in_original_units(f, y, LOG) for f in (fit.forecast(30), calibrated(fit, 30))]
    beyond = fit.forecast(30).quantile(0.5) - np.log(y.max())
    for fan in fans:
        assert_allclose(fan.centre, y.max() * (1 + beyond))
        assert "grows linearly" in fan.notes[0]


@pytest.mark.parametrize("power", [-1.0, 0.0, 0.3])
def test_fans_do_not_explode_after_a_transform(power):
    y, transform = gdp()[:20], Transform(power)
    fit = ts.arima(transform.apply(y), (0, 2, 0))
    fan = in_original_units(calibrated(fit, 10_000), y, transform)
    bands = np.array([fan.quantile(p) for p in (0.005, 0.025, 0.5, 0.975, 0.995)])
    assert np.isfinite(bands).all() and (np.diff(bands, axis=0) >= 0).all() and bands.min() >= 0
    assert bands[3, 4] < 10 * y.max()
    assert np.isfinite(in_original_units(fit.forecast(10_000), y, transform).table()).all(axis=None)


def test_a_series_that_was_never_negative_stays_so():
    forecast = ts.forecast(AWKWARD["counts"], 12)
    assert (forecast.interval(95)["lower"] == 0).all() and forecast.paths(200).min(axis=None) == 0
    assert (forecast.probability(0, above=False) == 0).all(axis=None)


@pytest.mark.parametrize("y", [gdp(), example("births")], ids=["logged", "plain"])
def test_paths_and_probabilities_agree_with_the_bands(y):
    forecast = ts.forecast(y, 14)
    paths = forecast.paths(20_000).to_numpy()
    for p in (0.025, 0.1, 0.5, 0.9, 0.975):
        edge = forecast.quantile(p)
        assert_allclose((paths < edge[:, None]).mean(axis=1), p, atol=0.012)
        assert forecast.probability(edge[5])["at"].iloc[5] == pytest.approx(1 - p)
        assert forecast.probability(edge[5], above=False)["at"].iloc[5] == pytest.approx(p)


def test_passing_at_any_time_follows_theory():
    y = pd.Series(noise(50).cumsum())
    forecast = ts.fit(y, "naive").forecast(10)
    chances = forecast.probability(y.iloc[-1])
    assert_allclose(chances["at"], 0.5)
    steps = np.arange(1, 11)  # Sparre Andersen: a walk stays below its start with C(2n, n)/4ⁿ
    assert_allclose(chances["up_to"], 1 - stats.binom.pmf(steps, 2 * steps, 0.5), atol=0.015)
    with pytest.raises(ts.AnalysisError, match="finite number"):
        forecast.probability(np.nan)


def test_growth_of_a_logged_walk_is_lognormal():
    y = gdp()
    fit = naive(np.log(y))
    growth = in_original_units(fit.forecast(5), y, LOG).growth(y)
    assert_allclose(growth["Growth (%)"], 0, atol=1e-9)
    assert_allclose(growth["80% upper"], 100 * np.expm1(1.2816 * fit.sigma2**0.5), rtol=0.05)


def test_growth_on_a_year_before_starts_from_history():
    y = example("airline")
    forecast = ts.forecast(y, 15)
    expected = 100 * pd.concat([y, forecast.centre]).pct_change(12)[-15:]
    assert_allclose(forecast.growth(y, 12)["Growth (%)"], expected)
    with pytest.raises(ts.AnalysisError, match="positive values"):
        ts.fit(-y, "drift").forecast(3).growth(-y)
    with pytest.raises(ts.AnalysisError, match="lag"):
        forecast.growth(y, 0)


def test_a_lasting_error_moves_a_whole_path():
    forecast = naive(gdp()).forecast(4)
    forecast = replace(forecast, distribution=replace(forecast.distribution, persistent_share=1.0))
    assert_allclose(forecast.paths(50).T.corr(), 1)
