"""Every model gives a finite, ordered fan or a clear reason, whatever the series."""

import re

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests import series
from tests.series import dated, noise, with_gaps
from tsengine.automatic.specification import ForecastPipeline, Specification, forecaster
from tsengine.models.registry import FAMILIES

pytestmark = pytest.mark.filterwarnings("error")
# Too few pairs of neighbours, or a lag that only repeats the intercept.
WITHOUT_A_LAG = {
    "constant",
    "zeros",
    "three values",
    "three values and gaps",
    "every other missing",
}
BUILT_IN = [key for key in FAMILIES if key != "chronos"]  # which has tests of its own
CANDIDATES = [key for key, family in FAMILIES.items() if family.is_candidate]
SEASONAL = {"holt-winters", "stl", "seasonal-naive"}


def wave(n, period):
    return np.sin(2 * np.pi * np.arange(n) / period)


AWKWARD = series.AWKWARD | {
    "zeros": dated(np.zeros(30), "Q"),
    "three values and gaps": pd.Series([3.0, np.nan, 1.0, np.nan, np.nan, 2.0]),
    "doubling": dated(2.0 ** np.arange(40), "Y"),
    "25 months": dated(50 + 5 * wave(25, 12) + noise(25)),
    "enormous": pd.Series(1e90 * (20 + noise(40))),
    "a long last gap": with_gaps(dated(50 + noise(40), "Q"), range(22, 39)),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("key", BUILT_IN)
def test_a_sound_fan_or_a_reason(key, name):
    y = AWKWARD[name]
    pipeline = ForecastPipeline(Specification(FAMILIES[key]()), ts.checked(y))
    try:
        forecast = pipeline.forecast(15)
    except ts.AnalysisError as error:
        too_few = y.count() == 3 and key in ("holt", "damped") and "needs more values" in str(error)
        no_season = key in SEASONAL and "needs seasonality" in str(error)
        no_lag = key == "least-squares" and name in WITHOUT_A_LAG
        no_variance = key == "garch" and (y.count() < 64 or name == "straight line")
        negative = key == "sparse" and y.min() < 0
        no_calendar = key == "calendar" and "The calendar model needs" in str(error)
        assert too_few or no_season or no_lag or no_variance or negative or no_calendar, error
        return
    for fan in (forecast, pipeline.fit.forecast(15)):
        bands = np.array([fan.quantile(p) for p in (0.005, 0.1, 0.5, 0.9, 0.995)])
        assert np.isfinite(bands).all() and (np.diff(bands, axis=0) >= 0).all()
    assert np.isfinite(forecast.table()).all(axis=None)
    assert np.isfinite(pipeline.fit.coefficients["estimate"]).all()
    assert pipeline.fit.residuals.count() > 0
    assert not re.search(r"\b(nan|inf|undefined)\b", pipeline.fit.description + forecast.finding)


@pytest.mark.parametrize("key", CANDIDATES)
def test_a_constant_is_forecast_exactly(key):
    assert (forecaster(key)(AWKWARD["constant"], 5).interval(95) == 42.5).all(axis=None)


@pytest.mark.parametrize("key", [*CANDIDATES, "least-squares"])
def test_units_do_not_matter(key):
    y = dated(20 + 0.8 * np.arange(70) + 3 * wave(70, 4) + noise(70), "Q")
    plain, tiny = (forecaster(key)(y * unit, 8).table() / unit for unit in (1, 1e-8))
    np.testing.assert_allclose(tiny, plain, rtol=1e-4)


@pytest.mark.parametrize("key", ["combination", "ets", "holt-winters", "theta", "stl"])
def test_long_and_multiple_seasons_are_forecast(key):
    truth = 100 + 3 * wave(1200, 7) + 20 * wave(1200, 365.25)
    miss = forecaster(key)(AWKWARD["two cycles"], 100).centre - truth[1100:]
    assert miss.abs().mean() < 1.5


@pytest.mark.parametrize("key", sorted(set(CANDIDATES) - {"mean"}))
def test_gaps_are_mentioned_and_have_no_residual(key):
    fit = ts.fit(AWKWARD["gaps"], key, None)
    assert any("aps (3)" in note for note in fit.notes)
    assert fit.residuals.iloc[[10, 11, 47]].isna().all()


@pytest.mark.parametrize("key", ["automatic", "combination", "arima", "ets", "seasonal-naive"])
def test_each_weekday_keeps_its_pattern_when_holidays_are_missing(key):
    days = pd.bdate_range("2024-01-22", "2024-07-05")
    y = pd.Series(100 + 50 * (days.day_of_week == 4) + noise(len(days)), days)
    holidays = pd.to_datetime(["2024-02-19", "2024-05-27", "2024-06-19", "2024-07-04"])
    got = forecaster(key)(y.drop(holidays), 10).centre
    assert got.index.equals(pd.bdate_range("2024-07-08", periods=10))
    np.testing.assert_allclose(got, 2 * [100, 100, 100, 100, 150], atol=4)
