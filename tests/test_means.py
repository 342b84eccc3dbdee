"""Means that add up, totals at any horizon, and growth that the season cannot distort."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import tsengine as ts
from tsengine.backtest import holdout
from tsengine.results.distributions import Accumulated, Bounded, Mapped, StudentT
from tsengine.wording import precision, rounded

AIRLINE = ts.example("airline")["passengers"]
SLOW = pd.Series(
    np.random.default_rng(3).poisson(0.5, 48),
    pd.period_range("2019-01", periods=48, freq="M"),
    float,
)


def student_t(location, scales, degrees=np.inf):
    scales = np.array(scales, float)
    return StudentT(np.full(len(scales), location), scales, np.ones(len(scales)), degrees)


def skewed_days():
    days = pd.date_range("2022-01-01", "2024-03-31")
    noise = np.random.default_rng(5).normal(0, 0.7, len(days))
    return pd.Series(np.exp(5 + noise), days, name="Sales")


def many(y, horizon):
    with ThreadPoolExecutor(1) as executor:
        return ts.forecast_many({"y": y}, horizon, executor)


def test_the_mean_after_a_log_is_the_lognormals():
    scales = np.array([0, 0.05, 0.5, 1.2])
    fan = Mapped(student_t(2.0, scales), np.exp)
    assert fan.mean == approx(np.exp(2 + scales**2 / 2), rel=5e-4)
    assert Accumulated(fan, 10).mean == approx(10 + fan.mean.cumsum())


def test_the_mean_at_a_bound_is_the_censored_normals():
    expected = 0.5 * stats.norm.cdf(0.5) + stats.norm.pdf(0.5)
    assert Bounded(student_t(0.5, [1, 0.01]), lower=0).mean == approx([expected, 0.5], rel=1e-3)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_heavy_tail_after_a_log_leaves_the_mean_inside_the_fan():
    fan = Mapped(student_t(2.0, [0.1, 1, 3], degrees=2.25), np.exp)
    assert (fan.quantile(0.5) < fan.mean).all() and (fan.mean < fan.quantile(0.975)).all()


def test_the_tables_means_add_up_to_the_total():
    y = skewed_days()
    fan = ts.forecast(y, 91)
    total, lower, upper = ts.totals(fan, y, "quarterly").iloc[0, :3]
    assert total / fan.median.sum() == approx(np.exp(0.7**2 / 2), rel=0.1)
    assert lower < 91 * np.exp(5 + 0.7**2 / 2) < upper and lower < total < upper
    assert fan.table()["Forecast (mean)"].sum() == approx(total)
    assert fan.table()["Forecast (median)"].to_numpy() == approx(fan.quantile(0.5))


def test_a_symmetric_forecast_has_one_point_forecast():
    table = ts.fit(AIRLINE, "naive").forecast(3).table([])
    assert list(table) == ["Forecast (mean)", "Standard error"]


@pytest.mark.parametrize(
    ("y", "horizons", "by"),
    [
        (AIRLINE[:"1960-08"], (4, 40), "yearly"),
        (SLOW, (12, 60), "yearly"),
        (skewed_days(), (30, 600), "monthly"),
    ],
)
def test_a_total_and_its_interval_do_not_depend_on_the_horizon(y, horizons, by):
    short, long = (ts.totals(ts.forecast(y, h), y, by).iloc[0, :3] for h in horizons)
    assert short.to_numpy() == approx(long.to_numpy())


def test_a_slow_seller_keeps_its_mean_in_a_batch_and_a_holdout():
    mean = ts.forecast(SLOW, 6).mean.to_numpy()
    assert mean.min() > 0.2 and many(SLOW, 6)["forecast"].to_numpy() == approx(mean)
    result = holdout(SLOW, ts.forecast, 8)
    assert result.scores["MAE"] == approx(result.table()["Error"].abs().mean())


def test_rare_demand_is_not_called_certain():
    y = pd.Series(0.0, pd.date_range("2024-01-01", periods=250))
    y.iloc[[30, 100, 170]] = [12, 30, 25]
    assert "at least a 95% chance of exactly 0" in ts.forecast(y, 7).finding


@pytest.mark.parametrize(
    ("frequency", "a_year", "horizon"),
    [("MS", 12, 5), ("W", 52, 20), ("D", 364, 10), ("B", 260, 9)],
)
def test_growth_is_of_the_horizon_on_the_same_dates_a_year_earlier(frequency, a_year, horizon):
    steps = np.arange(3 * a_year)
    noise = np.random.default_rng(0).normal(0, 1, len(steps))
    values = 100 + 30 * np.cos(2 * np.pi * steps / a_year) + 8 * steps / a_year + noise
    y = pd.Series(values, pd.date_range("2020-01-01", periods=len(steps), freq=frequency))
    table = many(y, horizon)
    expected = 100 * (table["mean"].sum() / values[-a_year:][:horizon].sum() - 1)
    assert table["growth"].iloc[-1] == approx(expected)


def test_whole_weeks_before_christmas_meet_the_same_calendar_dates():
    y = ts.example("shop")["sales"]
    table = many(y, 14)
    expected = 100 * (table["mean"].sum() / y["2023-12-09":"2023-12-22"].sum() - 1)
    assert table["growth"].iloc[-1] == approx(expected)


def test_growth_without_a_season_is_on_the_last_value():
    y = ts.example("nile")["flow"]
    last = many(y, 5).iloc[-1]
    assert last["growth"] == approx(100 * (last["forecast"] / y.iloc[-1] - 1))


def test_a_var_keeps_positive_series_above_zero():
    walks = 20 + np.random.default_rng(1).normal(size=(60, 2)).cumsum(axis=0)
    for fan in ts.var(pd.DataFrame(walks), d=2).forecast(30).values():
        assert 0 < fan.interval(95)["lower"].min() < 1


def test_figures_shown_together_share_a_precision_that_a_wide_interval_cannot_blur():
    width = precision([14.62, 15.24], [110, 240])
    assert [rounded(value, width) for value in (14.62, 15.24, -40)] == ["14.6", "15.2", "−40.0"]
    assert rounded(14.62, 110) == "15"
