import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import tsengine as ts
from tests.series import dated, noise, with_gaps
from tsengine import Adjustment
from tsengine.data.timeaxis import future_index
from tsengine.results.distributions import StudentT
from tsengine.results.forecast import Forecast

AIRLINE = ts.example("airline")["passengers"]


def flat(y, steps, level=100.0, spread=10.0):
    """A forecast of independent normal values."""
    ones = np.ones(steps)
    fan = StudentT(level * ones, spread * ones, np.eye(steps)[0])
    return Forecast("Flat", future_index(y.index, steps), fan)


def sales(freq, end):
    dates = pd.date_range(end=end, periods=120, freq=freq)
    return pd.Series(100 + noise(120), dates, name="Sales")


def test_a_percentage_scales_the_mean_the_bands_and_the_paths_of_its_dates_alone():
    y = sales("D", "2025-04-28")
    fan = ts.forecast(y, 20)
    new = ts.adjusted(fan, y, [Adjustment("2025-05-01", "2025-05-14", per_cent=10)])
    factors = np.array([1] * 2 + [1.1] * 14 + [1] * 4)
    np.testing.assert_allclose(new.mean, factors * fan.mean)
    np.testing.assert_allclose(new.interval(80), factors[:, None] * fan.interval(80))
    np.testing.assert_allclose(new.paths(5), factors[:, None] * fan.paths(5))


@pytest.mark.parametrize(
    ("freq", "end", "expected"),
    [
        ("MS", "2025-04-01", [100 + 10 * 14 / 31, 100, 100]),
        ("W-SUN", "2025-04-27", [100 + 10 * 4 / 7, 110, 100 + 10 * 3 / 7]),
        ("h", "2025-04-30 22:00", [100, 110, 110]),
    ],
)
def test_a_step_that_is_partly_covered_gets_its_share(freq, end, expected):
    y = sales(freq, end)
    new = ts.adjusted(flat(y, 3), y, [Adjustment("2025-05-01", "2025-05-14", per_cent=10)])
    np.testing.assert_allclose(new.mean, expected)


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
@pytest.mark.parametrize(
    ("freq", "end"), [("D", "2025-06-10"), ("W-SUN", "2025-05-18"), ("B", "2025-06-20")]
)
def test_a_value_is_what_the_period_comes_to_with_the_part_that_is_past(freq, end, how):
    y = with_gaps(sales(freq, end), [-2])
    for fan in (flat(y, 70), ts.in_original_units(flat(y, 70), y, ts.Transform())):
        new = ts.adjusted(fan, y, [Adjustment("2025-06", value=9000)], how)
        before, after = (ts.totals(each, y, "monthly", how=how)["total"] for each in (fan, new))
        assert after["2025-06"] == pytest.approx(9000)
        assert after["2025-07"] == before["2025-07"]


def test_the_line_of_a_skewed_fan_meets_the_value_and_is_unchanged_elsewhere():
    fan = ts.forecast(AIRLINE, 8)
    new = ts.adjusted(fan, AIRLINE, [Adjustment("1961-06", value=900)])
    assert new.centre["1961-06"] == new.mean["1961-06"] == pytest.approx(900)
    assert new.centre.iloc[:5].tolist() == fan.centre.iloc[:5].tolist()
    assert new.paths(4000).loc["1961-06"].mean() == pytest.approx(900, rel=0.005)


def test_a_series_that_can_be_negative_is_shifted_and_keeps_its_spread():
    y = dated(noise(24))
    fan = flat(y, 2, level=-1)
    new = ts.adjusted(fan, y, [Adjustment("2002-01", value=5)])
    np.testing.assert_allclose(new.interval() - fan.interval(), [[6, 6], [0, 0]], atol=1e-12)


def test_adjustments_apply_in_order_and_within_the_bounds():
    y = dated(80 + noise(24))
    fan = ts.forecast(y, 2, bounds=(0, 100))
    steps = [Adjustment("2002-01", value=50), Adjustment("2002", per_cent=50)]
    new = ts.adjusted(fan, y, steps)
    assert new.mean.iloc[0] == pytest.approx(75)
    assert new.median.iloc[1] == new.paths(100).max(axis=None) == 100
    assert "bounds" in new.notes[-1]


def test_what_is_past_is_passed_over_and_what_is_too_far_ahead_is_named():
    fan = ts.forecast(AIRLINE, 4)
    late = [Adjustment("1961Q2", value=9), Adjustment("1962", per_cent=5)]
    new = ts.adjusted(fan, AIRLINE, [Adjustment("1960", value=9), *late])
    assert new.mean.equals(fan.mean)
    assert [note.split("”")[0] for note in new.notes[-2:]] == ["“9 in 1961 Q2", "“+5% in 1962"]


@pytest.mark.parametrize(
    "fields",
    [
        {"first": "May", "value": 1},
        {"first": "2025-13", "value": 1},
        {"first": "2025-06", "last": "2025-05", "value": 1},
        {"first": "2025"},
        {"first": "2025", "value": 1, "per_cent": 1},
        {"first": "2025", "per_cent": -101},
        {"first": "2025", "value": float("nan")},
        {"first": "2025", "value": 1, "reason": "x" * 121},
    ],
)
def test_a_bad_adjustment_is_refused(fields):
    with pytest.raises(ts.AnalysisError):
        Adjustment(**fields)


def test_the_chance_of_reaching_a_total_is_that_of_the_normal_sum():
    y = dated(np.full(25, 100.0))  # so January 2002 is known
    budget = dated(np.full(7, 105.0), start="2002-01")
    fan = flat(y, 8)
    for target in (budget, {"2002Q1": 315, "2002Q2": 315}):
        table = ts.totals(fan, y, "quarterly", how="sum", target=target)
        np.testing.assert_allclose(table["gap"], [-15, -15, np.nan])
        expected = [norm.sf(15, scale=10 * 2**0.5), norm.sf(15, scale=10 * 3**0.5), np.nan]
        np.testing.assert_allclose(table["chance"], expected, atol=0.02)
    last = ts.totals(fan, y, "quarterly", how="last", target=budget)
    assert last["chance"].iloc[0] == pytest.approx(norm.sf(0.5), abs=0.02)


def test_a_series_to_pass_gives_each_date_its_own_value():
    y = dated(noise(24))
    chances = flat(y, 4).probability(dated([110, np.nan, 90], start="2002-01"))
    assert chances.index.astype(str).tolist() == ["2002-01", "2002-03"]
    np.testing.assert_allclose(chances["at"], norm.sf([1, -1]), atol=1e-8)
    assert chances["up_to"].iloc[-1] == pytest.approx(1 - norm.cdf(1) * norm.cdf(-1), abs=0.01)
