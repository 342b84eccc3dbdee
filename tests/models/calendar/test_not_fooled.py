"""What the calendar model must not take for a pattern, and patterns that it must not miss."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import noise
from tsengine.models.checks import check_residuals

pytestmark = pytest.mark.filterwarnings("error")


def held_out(truth, horizon, luck=0.03):
    """Forecast from a noisy history, and return the fan with the truth that it should match."""
    y = truth * np.exp(luck * noise(len(truth)))
    return ts.forecast(y[:-horizon], horizon), truth[-horizon:]


def coverage(fan, future):
    return future.between(*fan.interval(95).T.to_numpy()).mean()


def office_hours(hours):
    return np.exp(-(((hours.hour.to_numpy() - 13) / 4) ** 2))


@pytest.mark.parametrize("start", ["2021-01-01", "2021-11-01"])
def test_a_closure_seen_once_is_not_expected_back(start):
    days = pd.date_range(start, "2023-07-31")
    shut = (days >= "2022-06-01") & (days <= "2022-07-10")
    fan, future = held_out(pd.Series(np.where(shut, 60.0, 200.0), days), 75)
    assert (fan.median / future).min() > 0.75
    assert coverage(fan, future) == 1


@pytest.mark.parametrize("daily_swing", [0, 40])
def test_an_outage_does_not_return_a_week_later(daily_swing):
    hours = pd.date_range("2024-03-04", periods=24 * 11, freq="h")
    down = (hours >= "2024-03-06 06:00") & (hours < "2024-03-06 18:00")
    truth = pd.Series(np.where(down, 10, 60 + daily_swing * office_hours(hours)), hours)
    fan, future = held_out(truth, 48)
    np.testing.assert_allclose(fan.median, future, rtol=0.2)


def test_growth_that_has_levelled_off_does_not_start_again():
    curve = 500 / (1 + np.exp(-(np.arange(620) - 220) / 35))
    fan, future = held_out(pd.Series(curve, pd.date_range("2022-03-01", periods=620)), 150)
    np.testing.assert_allclose(fan.median, future, rtol=0.15)


def test_an_early_epidemic_does_not_run_away():
    weeks = np.arange(200)
    waves = sum(2.5 * np.exp(-(((weeks - peak) / 7) ** 2)) for peak in (45, 97, 149, 192))
    y = pd.Series(100 * np.exp(waves), pd.date_range("2015-03-01", periods=200, freq="W"))[:191]
    assert ts.forecast(y * np.exp(0.03 * noise(191)), 20).median.max() < 2.5 * y.max()


@pytest.mark.parametrize("size", [40, -40])
@pytest.mark.parametrize("days", [2, 3, 4, 5])
def test_the_band_holds_both_levels_after_a_few_days_at_a_new_one(days, size):
    y = pd.Series(100 + 2 * noise(300), pd.date_range("2022-01-03", periods=300))
    y.iloc[-days:] += size
    fan = ts.forecast(y, 10)
    low, high = fan.interval(95).iloc[-1]
    assert low < min(100, 100 + size) + 2 and high > max(100, 100 + size) - 2
    stays = (fan.paths(2000)[-3:] - 100) / size > 0.5
    assert stays.mean(axis=None) == pytest.approx(days**3 / (days**3 + 3.5**3), abs=0.07)
    assert (stays.all() | ~stays.any()).mean() > 0.8


def test_hours_at_a_new_level_do_not_fade():
    y = pd.Series(20 + 0.3 * noise(300), pd.date_range("2024-01-01", periods=300, freq="h"))
    y.iloc[-20:] += 10
    np.testing.assert_allclose(ts.forecast(y, 48).median, 30, rtol=0.07)


def test_every_second_thursday_is_found_and_named():
    days = pd.date_range("2023-01-05", periods=400)
    fan, future = held_out(pd.Series(np.where(np.arange(400) % 14, 100.0, 180.0), days), 28)
    np.testing.assert_allclose(fan.median, future, rtol=0.06)
    y = pd.Series(np.where(np.arange(400) % 14, 100, 180) + 3 * noise(400), days)
    assert "Every second Thursday" in ts.calendar_model(y).parts.special_days.index


@pytest.mark.parametrize("weekend", [(5, 6), (4, 5)])
def test_one_weekend_of_hours_keeps_its_own_shape(weekend):
    hours = pd.date_range("2024-01-01", periods=24 * 17, freq="h")
    busy = np.where(hours.day_of_week.isin(weekend), 10, 80)
    fan, future = held_out(pd.Series(50 + busy * office_hours(hours), hours), 168)
    np.testing.assert_allclose(fan.median, future, rtol=0.1)


def test_weekends_need_not_share_the_peak_season():
    days = pd.date_range("2020-01-01", "2023-08-15")
    weekdays = np.where(days.month.isin([6, 7, 8]), 400.0, 200.0)
    fan, future = held_out(pd.Series(np.where(days.day_of_week > 4, 50, weekdays), days), 90)
    ratios = (fan.median / future)[-45:]
    assert ratios[future[-45:] == 50].mean() == pytest.approx(1, abs=0.2)
    assert ratios[future[-45:] > 50].mean() == pytest.approx(1, abs=0.2)


def test_clean_hourly_series_seldom_fail_the_residual_check():
    hours = pd.date_range("2024-01-01", periods=24 * 140, freq="h")
    truth = pd.Series(100 + 30 * office_hours(hours), hours)
    random = np.random.default_rng(0)
    fits = [ts.calendar_model(truth + random.normal(0, 4, len(hours))) for _ in range(8)]
    assert sum("still autocorrelated" in check_residuals(fit, 24).verdict for fit in fits) <= 1


def test_one_odd_week_does_not_return_a_year_later():
    truth = pd.Series(
        100 + 30 * np.sin(np.arange(158) / 8.3), pd.date_range("2020", periods=158, freq="W")
    )
    truth.iloc[103] *= 3
    fan, future = held_out(truth, 8)
    np.testing.assert_allclose(fan.median, future, rtol=0.12)


@pytest.mark.parametrize("start", ["2020-01-01", "2021-01-01", "2021-11-01"])
def test_a_closure_within_a_strong_season_is_not_expected_back(start):
    days = pd.date_range(start, "2023-07-31")
    season = 200 * np.exp(0.5 * np.sin(days.day_of_year.to_numpy() / 58.1 - 1))
    shut = (days >= "2022-06-01") & (days <= "2022-07-15")
    fan, future = held_out(pd.Series(np.where(shut, 0.3, 1) * season, days), 75)
    np.testing.assert_allclose(fan.median, future, rtol=0.1)


def test_a_gradual_lull_seen_once_is_expected_back():
    days = pd.date_range("2022-05-01", "2023-08-31")
    lull = np.exp(-(((days.day_of_year.to_numpy() - 220) / 30) ** 2))
    fan, future = held_out(pd.Series(200 - 80 * lull, days), 85)
    np.testing.assert_allclose(fan.median, future, rtol=0.12)


def test_a_shift_in_stages_does_not_fade():
    levels = np.repeat([46.0, 43, 39, 42, 38], [110, 115, 3, 1, 12])
    hours = pd.date_range("2024-01-01", periods=len(levels), freq="h")
    y = pd.Series(levels + 0.3 * noise(len(levels)), hours)
    np.testing.assert_allclose(ts.forecast(y, 48).median, 38, atol=1)


def test_small_counts_every_five_minutes_keep_their_daily_cycle():
    times = pd.date_range("2024-01-01", periods=288 * 21, freq="5min")
    counts = np.random.default_rng(0).poisson(0.2 + 2 * office_hours(times))
    means = ts.forecast(pd.Series(counts, times), 288).mean
    assert means.between_time("12:00", "14:00").mean() == pytest.approx(2.1, rel=0.25)
    assert means.between_time("00:00", "04:00").mean() < 0.4
