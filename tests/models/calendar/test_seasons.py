"""The default forecast of weekly, daily and finer series, on simulations whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import noise
from tsengine.models.calendar.residual_autoregression import fit_autoregression, spectral_components

pytestmark = pytest.mark.filterwarnings("error")
WEEK = np.array([1, 0.9, 0.95, 1.05, 1.3, 1.6, 0.7])


def shop(days, start="2021-01-04", luck=0.04):
    dates = pd.date_range(start, periods=days)
    return pd.Series(100 * WEEK[dates.day_of_week] * (1 + luck * noise(days)), dates)


def true_week(index):
    return 100 * WEEK[index.day_of_week]


def test_each_component_has_the_spectrum_of_its_autocovariances():
    spectra, covariances = spectral_components(400, (24,), 200_000, 24)
    lags = np.arange(1, covariances.shape[1])
    for place in (3, 33, 250):
        cosines = np.cos(np.pi * (place + 1) / 400 * lags)
        summed = covariances[:, 0] + 2 * covariances[:, 1:] @ cosines
        np.testing.assert_allclose(spectra[:, place], summed, rtol=0.01, atol=1e-5)


def test_the_residual_autoregression_recovers_an_ar1():
    values = np.convolve(noise(1500), 0.7 ** np.arange(60))[:1500]
    fitted = fit_autoregression(values, (), 1)
    np.testing.assert_allclose(fitted.response(4), 0.7 ** np.arange(4), atol=0.07)
    assert fitted.sd == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize("days", [21, 60, 200, 900])
def test_a_history_of_any_length_gives_the_week(days):
    got = ts.forecast(shop(days), 14).centre
    np.testing.assert_allclose(got, true_week(got.index), rtol=0.08)


@pytest.mark.parametrize("unit", [1e-9, 1e60])
def test_units_do_not_matter(unit):
    y = shop(500)
    scaled = ts.calendar_model(y * unit).forecast(10).table() / unit
    np.testing.assert_allclose(scaled, ts.calendar_model(y).forecast(10).table(), rtol=1e-3)


def test_a_longer_horizon_changes_no_earlier_date():
    y = shop(500)
    np.testing.assert_allclose(ts.forecast(y, 60).table()[:10], ts.forecast(y, 10).table())


def test_gaps_anywhere_leave_the_forecast_and_its_bands_alone():
    y = shop(900)
    holed = y.mask(np.random.default_rng(0).random(900) < 0.3)
    holed.iloc[600:800] = np.nan
    holed.iloc[-1] = y.iloc[-1]
    np.testing.assert_allclose(
        ts.forecast(holed, 14).interval(80), ts.forecast(y, 14).interval(80), rtol=0.04
    )


def test_a_yearly_season_counts_from_little_more_than_one_cycle():
    dates = pd.date_range("2022-01-01", periods=620)
    truth = pd.Series(-12 * np.cos(2 * np.pi * np.arange(620) / 365.25), dates)
    got = ts.forecast((truth + 2 * noise(620))[:440], 180).centre
    assert (got - truth[440:]).abs().mean() < 1.5


def test_a_weekly_peak_keeps_its_date_through_years_of_53_weeks():
    weeks = pd.date_range("2014-01-06", "2024-06-24", freq="W-MON")
    is_peak = (weeks.month == 12) & (weeks.day >= 15) & (weeks.day <= 21)
    got = ts.forecast(pd.Series(1000 + 1000 * is_peak + 30 * noise(len(weeks)), weeks), 27).centre
    np.testing.assert_allclose(got["2024-12-09":"2024-12-23"], [1000, 2000, 1000], rtol=0.1)


@pytest.mark.parametrize("end", ["2024-03-30 23:00", "2024-10-26 23:00", "2024-10-29 05:00"])
def test_the_day_follows_the_clock_when_it_changes(end):
    hours = pd.date_range(end=end, periods=1200, freq="h", tz="Europe/Berlin")
    got = ts.forecast(pd.Series(100 + 300 * (hours.hour == 8) + 5 * noise(1200), hours), 72).centre
    np.testing.assert_allclose(got, 100 + 300 * (got.index.hour == 8), atol=15)


def test_closed_days_and_hours_are_exactly_zero():
    def is_open(hours):
        closing = np.select([hours.day_of_week == 6, hours.day_of_week == 5], [0, 14], 19)
        return (hours.hour >= 9) & (hours.hour < closing)

    hours = pd.date_range("2024-01-01", periods=24 * 42, freq="h")
    fan = ts.forecast(pd.Series(np.where(is_open(hours), 50 + 5 * noise(1008), 0), hours), 168)
    opening = is_open(fan.index)
    assert not fan.paths(20)[~opening].any(axis=None)
    np.testing.assert_allclose(fan.centre[opening], 50, rtol=0.1)


def test_ten_minute_data_keep_the_weekend_apart():
    def truth(times):
        day = np.sin(2 * np.pi * (times.hour + times.minute / 60).to_numpy() / 24)
        return 10 + np.where(times.day_of_week < 5, 5, 1) * day

    times = pd.date_range("2024-01-01", periods=144 * 28, freq="10min")
    got = ts.forecast(pd.Series(truth(times) + 0.5 * noise(len(times)), times), 1008).centre
    assert np.abs(got - truth(got.index)).mean() < 0.15


def test_a_cycle_that_the_calendar_lacks_goes_on():
    tide = 5 + np.abs(np.sin(np.pi * np.arange(1000) / 17))
    y = pd.Series(tide + 0.02 * noise(1000), pd.date_range("2024-01-01", periods=1000, freq="h"))
    assert np.abs(ts.forecast(y[:960], 40).centre - tide[960:]).mean() < 0.06


@pytest.mark.parametrize("period", [21, 23, 25])
def test_a_cycle_of_nearly_a_day_keeps_its_own_length(period):
    angles = 2 * np.pi * np.arange(1000) / period + 1
    truth = 20 + 4 * np.sin(angles) + np.sin(2 * angles)
    y = pd.Series(truth.round(1), pd.date_range("2024-01-01", periods=1000, freq="h"))
    assert np.abs(ts.forecast(y[:950], 50).centre - truth[950:]).mean() < 0.2


def test_a_steady_trend_goes_on():
    y = pd.Series(100 + np.arange(900) + 10 * noise(900), pd.date_range("2020", periods=900))
    assert ts.forecast(y, 200).centre.iloc[-1] == pytest.approx(1199, rel=0.02)


@pytest.mark.parametrize(("days", "expected"), [(1, 1), (6, 2), (30, 2)])
def test_a_lasting_shift_is_followed_and_one_outlier_is_not(days, expected):
    y = shop(700)
    y.iloc[-days:] *= 2
    got = ts.forecast(y, 14).centre[2:]
    np.testing.assert_allclose(got, expected * true_week(got.index), rtol=0.1)


def test_bands_and_totals_cover_as_they_claim():
    dates = pd.date_range("2020-01-01", periods=830)
    random = np.random.default_rng(3)
    days, totals = [], []
    for seed in range(40):
        spells = np.convolve(random.normal(0, 0.04, 830), 0.8 ** np.arange(50))[:830]
        y = pd.Series(true_week(dates) * np.exp(spells + random.normal(0, 0.04, 830)), dates)
        fan, future = ts.forecast(y[:800], 30), y[800:]
        days.append(future.between(*fan.interval(80).T.to_numpy()).mean())
        totals.append((fan.paths(300, seed).sum() < future.sum()).mean())
    assert 0.76 < np.mean(days) < 0.88
    assert 0.7 <= np.mean(np.abs(np.array(totals) - 0.5) < 0.4) <= 0.95


def test_steady_years_give_a_narrow_yearly_total():
    y = shop(1461) * (1 + 0.2 * np.cos(2 * np.pi * np.arange(1461) / 365.25))
    low, high = ts.forecast(y, 365).paths(500).sum().quantile([0.025, 0.975])
    assert 0.97 < low / y[-365:].sum() < 1 < high / y[-365:].sum() < 1.03


def test_paths_follow_the_bands():
    fan = ts.forecast(shop(500), 20)
    ends = fan.paths(4000).quantile([0.1, 0.9], axis=1).T
    np.testing.assert_allclose(ends, fan.interval(80), rtol=0.01)


@pytest.mark.parametrize("frequency", ["D", "B", "W", "h", "6h", "15min"])
def test_odd_series_give_a_finite_and_ordered_fan(frequency):
    random = np.random.default_rng(5)
    for count in (22, 57, 130, 480):
        dates = pd.date_range("2023-12-20", periods=count, freq=frequency)
        steps = np.arange(count)
        for values in (
            steps,
            steps == count - 1,
            np.where(steps > count / 2, 7, 3),
            np.where(dates.day_of_week == 2, 40 + noise(count), 0),
            np.where(steps % 3 == 1, np.nan, random.standard_cauchy(count)),
            np.exp(5 * noise(count)),
        ):
            fan = ts.forecast(pd.Series(values, dates, float), 30)
            bands = np.array([fan.quantile(p) for p in (0.005, 0.1, 0.5, 0.9, 0.995)])
            assert np.isfinite(bands).all() and (np.diff(bands, axis=0) >= -1e-9).all()


def test_a_series_that_does_not_suit_it_is_told_why():
    with pytest.raises(ts.AnalysisError, match="daily or finer"):
        ts.calendar_model(ts.example("airline")["passengers"])


def test_a_monthly_season_counts_as_far_as_its_second_year_bears_it_out():
    passengers = ts.example("airline")["passengers"]
    y, future = passengers[-32:-12], passengers[-12:]
    assert (ts.forecast(y, 12).centre / future - 1).abs().mean() < 0.06
    assert (ts.forecast(y, 12, period=1).centre / future - 1).abs().mean() > 0.1
    assert np.ptp(ts.forecast(pd.Series(50 + noise(20), y.index), 12).centre) < 1
