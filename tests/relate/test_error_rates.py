"""How often each verdict on a pair is wrong, and that none depends on which comes first."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import arma, dated, noise
from tsengine.relate import cross_correlation, granger, pair, relation
from tsengine.relate.cointegration import engle_granger


def walks(n, seed):
    return pair(*(pd.Series(noise(n, own).cumsum()) for own in (seed, seed + 10_000)))


@pytest.mark.parametrize("n", [15, 30])
def test_engle_granger_rejects_one_pair_of_walks_in_twenty(n):
    tests = [test for seed in range(250) for test in engle_granger(walks(n, seed))]
    assert 0.025 < np.mean([test.rejects for test in tests]) < 0.075
    assert all(test.rejects == (test.statistic < test.critical[0.05]) for test in tests)


@pytest.mark.parametrize("n", [15, 40])
def test_unrelated_walks_are_seldom_said_to_be_related(n):
    pairs = [walks(n, seed) for seed in range(60)]
    assert np.mean([not relation(both).spurious for both in pairs]) < 0.06
    assert np.mean([cross_correlation(both).lead is not None for both in pairs]) < 0.08
    assert np.mean([way.p < 0.05 for both in pairs for way in granger(both).directions]) < 0.1


def test_two_straight_trends_are_not_cointegrated():
    for seed in range(10):
        y, x = (0.3 * np.arange(80) + arma(80, seed=own) for own in (seed, seed + 100))
        assert relation(pair(y, x)).spurious


def test_a_series_without_a_unit_root_is_cointegrated_with_nothing():
    """Growth that slows makes KPSS reject, and any regression of it leaves stationary residuals."""
    for seed in range(10):
        growth = arma(120, seed=seed) - 1.5 * (np.arange(120) > 60)
        result = relation(pair(growth.rename("growth"), arma(120, seed=seed + 100).cumsum()))
        assert (
            result.spurious and not result.tests and "“growth” has no unit root" in result.verdict
        )


def test_unrelated_yearly_seasons_in_weekly_data_are_flagged():
    wave = 3 * np.sin(np.arange(260) * 2 * np.pi / 52.18)
    result = relation(pair(*(dated(wave + noise(260, seed), "W") for seed in (1, 2))))
    assert result.spurious and "season" in result.verdict


@pytest.mark.parametrize("keys", [*combinations(["USA", "CAN", "JPN", "AUS", "BRA"], 2)], ids=str)
def test_no_verdict_depends_on_the_order(keys):
    y, x = (ts.example("gdp")[key].rename(key) for key in keys)
    one, other = pair(y, x), pair(x, y)
    assert relation(one).spurious == relation(other).spurious
    assert granger(one).finding == granger(other).finding
    forth, back = cross_correlation(one), cross_correlation(other)
    assert forth.table.to_numpy() == pytest.approx(back.table.to_numpy()[::-1])
    leads = r"\w+ leads \w+ by \d+"
    assert re.findall(leads, forth.finding) == re.findall(leads, back.finding)


def test_markets_that_move_together_are_not_said_to_lead_each_other():
    stocks = ts.example("stocks")
    both = pair(stocks["DAX"], stocks["SMI"])
    assert "Neither series clearly leads" in cross_correlation(both).finding
    assert "fragile" in granger(both).finding
