import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm, poisson

import tsengine as ts
from tsengine.relate.overtaking import overtaking
from tsengine.results.copula import error_correlation, joint_paths
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.results.forecast import Forecast

STEPS = np.arange(1, 13)
YEARS = pd.period_range("2020", periods=12, freq="Y")


def ar1(phi, level=0.0, sigma=1.0):
    response = phi ** (STEPS - 1.0)
    return StudentT(np.full(12, level), sigma * np.sqrt(np.cumsum(response**2)), response)


class Counts(Distribution):
    def quantile(self, probability):
        return poisson.ppf(probability, np.full(12, 2.0))

    def paths(self, count, random):
        return random.poisson(2.0, (count, 12)).astype(float)


def coupled(one, other, correlation):
    return joint_paths(Forecast("", YEARS, one), Forecast("", YEARS, other), correlation)


@pytest.mark.parametrize("correlation", [-0.6, 0.0, 0.9])
@pytest.mark.parametrize("phi", [0.0, 0.6, 1.0])
def test_chances_are_those_of_two_linear_models_with_correlated_shocks(correlation, phi):
    walk, other = ar1(1.0), ar1(phi, level=2.0, sigma=1.5)
    covariance = correlation * 1.5 * np.cumsum(walk.response * other.response)
    expected = norm.sf(2 / np.sqrt(walk.scale**2 + other.scale**2 - 2 * covariance))
    # The same increasing function of both changes no chance.
    a, b = coupled(Mapped(walk, np.exp), Mapped(other, np.exp), correlation)
    assert_allclose((a > b).mean(axis=1), expected, atol=0.015)


def test_the_chance_of_ever_passing_is_that_of_a_direct_simulation():
    shocks = np.random.default_rng(1).multivariate_normal(
        [0, 0], [[1, 0.7], [0.7, 1]], (12, 50_000)
    )
    direct = ((shocks[..., 0] - shocks[..., 1]).cumsum(axis=0) > 2).any(axis=0).mean()
    a, b = coupled(ar1(1.0), ar1(1.0, level=2.0), 0.7)
    assert (a > b).any().mean() == pytest.approx(direct, abs=0.015)


def test_shocks_are_matched_by_date_when_one_forecast_starts_earlier():
    earlier = Forecast("", YEARS - 3, ar1(1.0))
    a, b = joint_paths(Forecast("", YEARS, ar1(1.0)), earlier, 0.8)
    # One shock in common, which is one of the four that the earlier walk has had.
    assert a.loc["2020"].corr(b.loc["2020"]) == pytest.approx(0.8 / 2, abs=0.03)
    assert a.loc["2020"].corr(b.loc["2019"]) == pytest.approx(0, abs=0.03)


def test_any_distribution_keeps_its_own_values():
    a, b = coupled(Counts(), Counts(), 0.8)
    assert_allclose((a == 0).mean(axis=1), np.exp(-2), atol=0.015)
    assert (b == b.round()).all(axis=None) and a.corrwith(b, axis=1).between(0.7, 0.8).all()
    certain, free = coupled(ar1(1.0, level=1.0, sigma=0.0), ar1(1.0), 0.8)
    assert_allclose((free > certain).mean(axis=1), norm.sf(1 / np.sqrt(STEPS)), atol=0.015)


def test_one_outlier_does_not_decide_the_correlation():
    a, b = (pd.Series(row) for row in np.random.default_rng(2).standard_normal((2, 200)))
    assert error_correlation(a, 0.6 * a + 0.8 * b) == pytest.approx(0.6, abs=0.1)
    a[0] = b[0] = 1000
    assert abs(error_correlation(a, b)) < 0.2
    assert error_correlation(a[:5], b) is None


def test_series_that_move_together_seldom_swap_places():
    common, own = np.random.default_rng(3).standard_normal((2, 120))
    y = pd.Series(100 + common.cumsum(), pd.period_range("1900", periods=120, freq="Y"))
    target = y + (0.1 * own).cumsum()
    target += y.iloc[-1] + 3 - target.iloc[-1]
    result = overtaking(ts.forecast(y, 10), y, target)
    assert result.above and result.correlation > 0.9 and result.likely_from is None
    apart = joint_paths(result.forecast, result.target_forecast, 0.0)
    assert result.chances["at"].iloc[-1] < 0.05 < 0.15 < np.greater(*apart).iloc[-1].mean()


def test_the_answer_is_the_same_from_either_side():
    gdp = ts.example("gdp")
    there, back = (
        overtaking(ts.forecast(gdp[a], 15), gdp[a], gdp[b])
        for a, b in [("POL", "PRT"), ("PRT", "POL")]
    )
    assert "overtakes" in there.finding and "falls below" in back.finding
    assert_allclose(there.chances, back.chances, atol=0.02)


def test_the_target_is_known_no_later_than_the_series_and_may_end_earlier():
    gdp = ts.example("gdp")
    y = gdp["KOR"].loc[:"2000"]
    fan = ts.forecast(y, 5)
    full, cut = (overtaking(fan, y, x) for x in (gdp["ESP"], gdp["ESP"].loc[:"2000"]))
    assert full.chances.equals(cut.chances)
    assert overtaking(fan, y, gdp["ESP"].loc[:"1996"]).chances.index.equals(fan.index)


def test_dates_that_cannot_be_matched_are_refused():
    y = ts.example("gdp")["POL"]
    monthly = next(iter(ts.example("airline").values()))
    for target, why in [(monthly, "same kind"), (ts.example("nile")["flow"], "do not overlap")]:
        with pytest.raises(ts.AnalysisError, match=why):
            overtaking(ts.forecast(y, 3), y, target)
