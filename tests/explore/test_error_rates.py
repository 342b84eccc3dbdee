"""How often each verdict on one series is wrong, on seeded series whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.diagnostic import het_arch

import tsengine as ts
from tests.series import arma, dated, example, noise
from tsengine.app.analysis.order_identification import read_correlogram
from tsengine.explore.cycles import periodogram, significant_seasons, strongest_cycle
from tsengine.explore.unitroots import DETERMINISTIC, adf, kpss
from tsengine.explore.volatility import arch_test
from tsengine.models.checks import check_residuals


def white(n, seed):
    return pd.Series(noise(n, seed))


def walk(n, seed):
    return pd.Series(noise(n, seed).cumsum())


def persistent(n, seed):
    return arma(n, [0.7], seed=seed)


def share(holds, runs):
    return np.mean([bool(holds(seed)) for seed in range(runs)])


@pytest.mark.parametrize("case", DETERMINISTIC)
@pytest.mark.parametrize("n", [15, 30, 60])
def test_adf_rejects_one_random_walk_in_twenty(n, case):
    tests = [adf(walk(n, seed), case) for seed in range(500)]
    assert 0.025 < np.mean([test.rejects for test in tests]) < 0.075
    for level in (0.01, 0.05, 0.10):
        assert all((test.p < level) == (test.statistic < test.critical[level]) for test in tests)


def test_adf_with_given_lags_agrees_with_its_critical_value():
    tests = [adf(walk(20, seed), lags=2) for seed in range(400)]
    assert 0.02 < np.mean([test.rejects for test in tests]) < 0.075
    assert all(test.rejects == (test.statistic < test.critical[0.05]) for test in tests)


def test_adf_has_power_on_a_short_series():
    assert share(lambda seed: adf(white(30, seed)).rejects, 100) > 0.85


@pytest.mark.parametrize("n", [10, 30, 100])
def test_kpss_rejects_noise_one_time_in_twenty(n):
    assert 0.02 < share(lambda seed: kpss(white(n, seed)).rejects, 500) < 0.075


@pytest.mark.parametrize("series", [white, persistent, walk])
@pytest.mark.parametrize("n", [20, 150])
def test_a_cycle_is_seldom_named_where_there_is_none(series, n):
    def is_named(seed):
        return "repeats every" in strongest_cycle(periodogram(series(n, seed)))

    assert share(is_named, 100) < 0.08


def test_a_real_cycle_is_named():
    wave = 1.5 * np.sin(np.arange(140) * 2 * np.pi / 7)
    for seed in range(20):
        assert "every 7 steps" in strongest_cycle(periodogram(white(140, seed) + wave))


@pytest.mark.parametrize(("n", "frequency"), [(10, "Y"), (16, "Q"), (25, "M"), (36, "M")])
def test_noise_is_seldom_given_a_trend_or_a_season(n, frequency):
    findings = [ts.decompose(dated(noise(n, seed), frequency)).finding for seed in range(80)]
    assert np.mean(["strong" in words or "moderate" in words for words in findings]) < 0.1


def test_a_season_of_three_years_is_still_found():
    assert "period 12 is strong" in ts.decompose(example("airline").iloc[:36]).finding


@pytest.mark.parametrize("series", [white, persistent, walk])
def test_a_long_season_is_seldom_said_to_be_left_where_there_is_none(series):
    assert (
        share(lambda seed: significant_seasons(dated(series(130, seed), "W"), [52.18]), 100) < 0.05
    )


@pytest.mark.parametrize("n", [15, 30, 200])
def test_noise_is_seldom_read_as_needing_terms(n):
    """Eight lags of two plots are read, so this is above the 5% of one bar."""
    readings = [read_correlogram(ts.correlogram(white(n, seed))) for seed in range(100)]
    assert np.mean(["not needed" not in each.finding for each in readings]) < 0.18
    assert np.mean(["volatility" in each.finding for each in readings]) < 0.04


@pytest.mark.parametrize("n", [15, 30, 120])
def test_the_true_model_seldom_fails_its_checks(n):
    fits = (ts.arima(arma(n, [0.5], seed=seed), (1, 0, 0)) for seed in range(100))
    assert np.mean([not check_residuals(fit).passed for fit in fits]) < 0.11


def test_the_arch_test_matches_statsmodels():
    returns = ts.returns(example("stocks"))
    theirs = het_arch(returns - returns.mean(), 12, result_object=True)
    assert (arch_test(returns).statistic, arch_test(returns).p) == approx(theirs[:2])


def test_stock_returns_are_not_called_white_noise():
    checks = check_residuals(ts.arima(np.log(example("stocks")), (0, 1, 0)))
    assert "volatility clusters" in checks.headline and "white noise" not in checks.verdict
