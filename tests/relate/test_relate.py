"""Figures for GDP are from R 4.5."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter
from statsmodels.tsa.api import VAR
from statsmodels.tsa.stattools import ccf, coint, grangercausalitytests

import tsengine as ts
from tsengine.data.examples import load_example
from tsengine.relate import cross_correlation, granger, lag_regressions, pair, relation
from tsengine.relate.cointegration import engle_granger

USA, CAN = (load_example("gdp")[key][:"2011"] for key in ("USA", "CAN"))


def ar(phi, seed, n=150):
    return pd.Series(lfilter([1], [1, -phi], np.random.default_rng(seed).standard_normal(n)))


def test_gdp_in_levels_and_differences():
    both = pair(USA, CAN)
    result = relation(both)
    assert both.needed == (2, 2)
    assert result.levels.intercept == approx(1987.05, abs=0.01)
    assert (result.levels.slope, result.levels.r_squared) == approx((1.11740, 0.9373), abs=5e-5)
    assert result.spurious and "may be spurious" in result.finding
    assert (result.changes.scale, result.changes.slope) == (
        "second differences",
        approx(0.21846, abs=1e-5),
    )
    other = relation(pair(USA, CAN, order=1, lag=2)).changes
    assert (other.scale, other.slope) == ("lag-2 differences", approx(0.27499, abs=1e-5))


def test_gdp_granger():
    result = granger(pair(USA, CAN), 1)
    assert [way.p for way in result.directions] == approx([0.280, 0.246], abs=5e-4)
    assert "no evidence" in result.finding and "not cause" in result.finding


@pytest.mark.parametrize("seed", range(3))
def test_statistics_match_statsmodels(seed):
    x = ar(1, seed)
    y = x.shift(2).fillna(0) + ar(0.5, seed + 10)
    both = pair(y, x, order=1)
    test = engle_granger(both)[0]
    statistic, p, *_ = coint(y, x)
    assert test.statistic == approx(statistic)
    assert test.p == approx(p, abs=0.01)  # theirs is for an endless series
    f, p, *_ = grangercausalitytests(both.changes, [3])[3][0]["ssr_ftest"]
    way = granger(both, 3).directions[0]
    assert (way.f, way.p) == approx((f, p))
    assert granger(both).lags == VAR(both.changes.to_numpy()).select_order(12).bic
    raw = cross_correlation(both, 5).table["raw"]
    assert raw.loc[0:].to_numpy() == approx(ccf(y, x, adjusted=False)[:6])
    assert raw.loc[:0].to_numpy() == approx(ccf(x, y, adjusted=False)[5::-1])
    slope = np.polyfit(x.diff()[1:-1], y.diff()[2:], 1)[0]
    assert lag_regressions(both).directions[0].model.estimates[1] == approx(slope)


def test_independent_walks_are_flagged_and_cointegrated_ones_are_not():
    apart = [pair(ar(1, seed), ar(1, seed + 100)) for seed in range(40)]
    assert sum(relation(both).spurious for both in apart) >= 35
    assert sum(cross_correlation(both).lead is None for both in apart) >= 36
    tied = [pair(2 * ar(1, seed) + ar(0.3, seed + 100), ar(1, seed)) for seed in range(40)]
    assert sum(relation(both).spurious for both in tied) <= 4


@pytest.mark.parametrize("gaps", [[], [20, 70, 71]])
def test_the_leader_is_named_whichever_comes_first(gaps):
    x = ar(0.8, 1).rename("orders")
    y = (x.shift(3) + ar(0, 2)).rename("sales").mask(x.index.isin(gaps))
    for both, lead in ((pair(y, x), 3), (pair(x, y), -3)):
        result = cross_correlation(both)
        assert result.lead == lead and "“orders” leads “sales” by 3 periods" in result.finding
        assert "the past of “orders” helps to predict “sales”" in granger(both).finding
        assert granger(both).lags >= 3


def test_unrelated_seasons_are_removed():
    months, season = pd.period_range("2000-01", periods=150, freq="M"), np.arange(150) % 12
    both = pair(*((ar(0, seed) + season).set_axis(months) for seed in (1, 2)))
    result = relation(both)
    assert both.scale == "seasonal differences"
    assert result.spurious and result.levels.r_squared > 0.8 and result.changes.r_squared < 0.1


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (0 * CAN + 3, "never varies"),
        (CAN[:"1965"], "at least 10 shared"),
        (CAN.set_axis(CAN.index + 100), "there are 0"),
        (load_example("births")["births"], "frequencies differ"),
        (pd.Series(np.arange(52.0), CAN.index), "never varies"),
        (2 * USA + 1, "copy of the other"),
    ],
)
def test_degenerate_pairs_say_why(x, message):
    with pytest.raises(ts.AnalysisError, match=message):
        granger(pair(USA, x))


def test_a_series_beside_itself():
    both = pair(USA, USA, logs=True)
    assert "copy of the other" in relation(both).finding
    assert cross_correlation(both).table.at[0, "prewhitened"] == approx(1)


def test_one_shock_in_each_of_two_unrelated_series_is_no_lead():
    results = []
    for seed in range(40):
        y, x = ar(0, seed, 60), ar(0, 100 + seed, 60)
        y[36], x[30] = 15, 15
        results.append(cross_correlation(pair(y, x)))
    assert min(result.table["prewhitened"][6] for result in results) > 0.6
    assert sum(result.lead is None for result in results) >= 35  # the band is a 5% test
