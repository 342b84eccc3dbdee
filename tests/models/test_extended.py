"""The default where a season is barely seen, or never seen in one month, and on cycles."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.regression.linear_model import burg
from statsmodels.tsa.arima_process import arma2ma

import tsengine as ts
from tests.series import arma, dated, example, noise
from tsengine.automatic.specification import ForecastPipeline, Specification
from tsengine.models.extended import fit_cycle, further_member
from tsengine.models.family import FitRequest


def width(y, horizon):
    return np.diff(ts.forecast(y, horizon).interval(95)).mean()


def wave(count, period):
    return np.sin(2 * np.pi * np.arange(count) / period + 1)


@pytest.mark.parametrize("freq, period, length", [("M", 12, 24), ("M", 12, 47), ("Q", 4, 8)])
def test_one_more_value_leaves_the_band_about_as_wide(freq, period, length):
    ratios = []
    for seed in range(9):
        y = dated(300 + 50 * wave(48, period) + 6 * noise(48, seed), freq)
        ratios.append(width(y[: length + 1], period) / width(y[:length], period))
    assert 0.75 < np.median(ratios) < 1.25


@pytest.mark.parametrize("length", [24, 25])
def test_a_peak_seen_twice_is_no_outlier(length):
    y = dated(np.where(np.arange(length) % 12 == 5, 300, 100) + noise(length))
    assert ts.forecast(y, 12).centre["2002-06"] == approx(300, rel=0.1)


@pytest.mark.parametrize("length", [27, 75])
def test_a_month_never_observed_gets_a_wider_band_that_holds_it(length):
    airline = example("airline")
    y = airline[:length].mask(lambda y: y.index.month == 4)
    april, may = ts.forecast(y, 2).interval(95).to_numpy()
    assert april[0] < airline.iloc[length] < april[1]
    assert np.ptp(may) < np.ptp(april) < 0.6 * airline.iloc[length]


@pytest.mark.parametrize("freq, count, period, season", [("Y", 90, 7.4, 0), ("M", 300, 41, 5)])
def test_a_cycle_goes_on_beside_a_trend_and_a_season(freq, count, period, season):
    truth = 100 + 0.1 * np.arange(count) + 10 * wave(count, period) + season * wave(count, 12)
    horizon = round(period)
    y = dated(truth + noise(count), freq, "1900")[:-horizon]
    pipeline = ForecastPipeline(Specification(), y)
    assert pipeline.forecast(horizon).centre.to_numpy() == approx(truth[-horizon:], abs=3)
    assert ts.fit(pipeline.request.y, "extended").description == pipeline.fit.description


def test_the_next_sunspot_maximum_is_forecast():
    centre = ts.forecast(example("sunspots"), 10).centre
    assert 60 < centre.max() < 160 and 2011 <= centre.idxmax().year <= 2014


def test_noise_and_random_walks_have_no_cycle():
    series = [make(noise(80, seed)) for seed in range(100) for make in (np.array, np.cumsum)]
    members = [further_member(FitRequest(pd.Series(values))) for values in series]
    assert sum(member.weight for member in members if member) < 0.01 * len(series)


def test_a_period_set_by_hand_rules_out_a_cycle():
    assert further_member(FitRequest(example("sunspots"), period=1)) is None


def test_the_cycle_is_burg_s_autoregression_with_the_textbook_bands():
    fit = fit_cycle(arma(200, [1.5, -0.9]))
    ar, _ = burg(fit.deviations, len(fit.ar), demean=False)
    assert fit.ar[::-1] == approx(ar)
    assert fit.ahead(np.arange(1, 21)).response == approx(arma2ma([1, *-ar], [1], 20))


@pytest.mark.parametrize("episode", [[60, 300, 450, 90, 20], [40, 90, 130, 210]])
def test_a_burst_of_inflation_is_no_sign_of_deflation(episode):
    y = dated([*(4 + 2 * noise(10)), *episode], "Y").rename("Inflation (annual %)")
    band = ts.forecast(y, 8).interval(95)
    assert band.lower.min() > -25 and band.upper.min() > 60


def test_a_zero_among_other_low_values_is_no_stock_out():
    y = dated(np.random.default_rng(0).gamma(3, 10, 60), "Q")
    y.iloc[[20, 41]] = 0
    assert not ts.assume(y).adjusted_segments


def test_a_short_season_keeps_a_trough_far_below_the_last_value():
    truth = 300 + 150 * wave(36, 12)
    forecast = ts.forecast(dated(truth[:24] + 3 * noise(24)), 12)
    assert forecast.centre.to_numpy() == approx(truth[24:], abs=25)
