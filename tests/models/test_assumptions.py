"""The default on simulated series whose truth is known: bounds, counts, shocks and overrules."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import poisson

import tsengine as ts
from tests.series import arma, dated, example, noise
from tsengine.automatic.specification import ForecastPipeline, Specification

MONTHS = np.arange(114)
TRUTH = (200 + MONTHS) * (1 + 0.2 * np.sin(MONTHS * np.pi / 6))
PAST, FUTURE = TRUTH[:96], TRUTH[96:]


def sales(seed=0):
    return dated(PAST * (1 + 0.03 * noise(96, seed)), start="2010-01")


def width(fan):
    return np.diff(fan.interval(95)).mean()


def reasons(y):
    return [segment.reason for segment in ts.assume(y).adjusted_segments]


@pytest.mark.parametrize(
    "name, kind, lower, upper",
    [
        ("Access to electricity (% of population), Kenya", "share", 0, 100),
        ("School enrollment, primary (% net)", "share", 0, 100),
        ("occupancy_pct", "share", 0, 100),
        ("Exports of goods and services (% of GDP)", "amount", 0, np.inf),
        ("School enrollment, primary (% gross)", "amount", 0, np.inf),
        ("Share price", "amount", 0, np.inf),
        ("Internet sales, inflation-adjusted", "amount", 0, np.inf),
        ("GDP growth (annual %)", "rate", -100, np.inf),
        ("gdpGrowth", "rate", -np.inf, np.inf),
        ("Real interest rate (%)", "free", -np.inf, np.inf),
        ("Net migration", "free", -np.inf, np.inf),
        ("Cumulative orders", "amount", 0, np.inf),  # the values fall, and so contradict it
        (None, "amount", 0, np.inf),
    ],
)
def test_the_name_says_what_is_possible(name, kind, lower, upper):
    assumed = ts.assume(dated(30 + noise(40), "Y").rename(name))
    assert (assumed.kind, assumed.lower, assumed.upper) == (kind, lower, upper)


def test_values_overrule_the_name():
    assert ts.assume(dated(120 + noise(40), "Y").rename("Coverage (%)")).upper == np.inf
    assert ts.assume(dated(np.arange(40) + 5 + noise(40), "Y").rename("Growth")).kind == "free"


@pytest.mark.parametrize("name, whole", [("Online (%)", 100), ("Market share", 1)])
def test_a_share_bends_toward_its_limit(name, whole):
    truth = whole * expit((np.arange(30) - 10) / 4)
    fan = ts.forecast(dated(truth[:18] + 0.002 * whole * noise(18), "Y").rename(name), 12)
    assert fan.paths(500).max(axis=None) <= whole
    assert fan.centre.to_numpy() == approx(truth[18:], abs=0.03 * whole)


def test_a_model_set_by_hand_keeps_its_figures_within_the_bounds():
    y = dated(np.linspace(40, 95, 30) + noise(30), "Y").rename("Online (%)")
    y.iloc[10] = 5
    textbook = ts.fit(y, "drift").forecast(10)
    bounded = ts.forecaster("drift", transform=ts.Transform(), calibrate=False)(y, 10)
    assert textbook.centre.max() > 100
    pd.testing.assert_frame_equal(bounded.interval(80), textbook.interval(80).clip(0, 100))


def test_a_rate_forgets_a_hyperinflation_and_a_last_slump():
    y = dated(4 + noise(40), "Y").rename("Inflation (annual %)")
    y.iloc[5:9] = [300, 4000, 900, 60]
    fan = ts.forecast(y, 10)
    assert fan.centre.to_numpy() == approx(4, abs=1) and width(fan) < 15
    y.iloc[-1] = -12
    fan = ts.forecast(y, 10)
    assert fan.centre.iloc[1:].to_numpy() == approx(4, abs=1.2)
    assert fan.probability(0, above=False)["at"].iloc[-1] > 0.02


def test_the_bands_of_a_rate_hold_about_what_they_claim():
    inside = []
    for seed in range(150):
        y = 3 + arma(45, [0.5], seed=seed)
        band = ts.forecast(y[:40], 5, kind="rate").interval(80)
        inside.append(y[40:].between(band.lower, band.upper).mean())
    assert 0.72 < np.mean(inside) < 0.88


def test_a_falling_amount_stays_above_zero():
    fan = ts.forecast(dated(np.linspace(1000, 90, 25) + 15 * noise(25), "Y"), 15)
    assert fan.interval(95).lower.min() > 0 and fan.centre.is_monotonic_decreasing


def test_steady_compounding_goes_on_but_a_take_off_does_not():
    years = np.arange(45)
    steady = dated(100 * 1.06 ** years[:35] * (1 + 0.004 * noise(35)), "Y")
    assert ts.forecast(steady, 10).centre.iloc[-1] == approx(100 * 1.06**44, rel=0.05)
    adoption = dated(130 * expit((years[:26] - 17) / 1.5) * (1 + 0.02 * noise(26)), "Y")
    assert ts.forecast(adoption, 10).interval(95).upper.max() < 500


@pytest.mark.parametrize("name", ["Total orders", None])
def test_rises_alone_make_no_running_total(name):
    y = dated(np.random.default_rng(0).poisson(20, 60).cumsum()).rename(name)
    assert {ts.assume(y.iloc[:count]).kind for count in (25, 35, 60)} == {"amount"}


@pytest.mark.parametrize(("name", "kind"), [("Cumulative orders", None), (None, "cumulative")])
def test_a_running_total_rises_by_its_usual_steps(name, kind):
    y = dated(np.random.default_rng(0).poisson(20, 60).cumsum()).rename(name)
    fan = ts.forecast(y, 12, kind=kind)
    assert (np.diff(fan.paths(200), axis=0, prepend=y.iloc[-1]) >= 0).all()
    assert fan.centre.iloc[-1] - y.iloc[-1] == approx(240, rel=0.1)


@pytest.mark.parametrize("mean", [0.2, 1.0, 3.0])
def test_counts_are_whole_with_the_right_chance_of_zero_and_the_right_sum(mean):
    zeros, totals = [], []
    for seed in range(20):
        fan = ts.forecast(pd.Series(np.random.default_rng(seed).poisson(mean, 120)), 12)
        paths = fan.paths(500).to_numpy()
        assert (paths % 1 == 0).all() and paths.min() == 0
        assert paths.mean() == approx(fan.centre.mean(), rel=0.12)
        zeros.append((paths == 0).mean())
        totals.append(paths.sum(axis=0).mean())
    assert np.mean(zeros) == approx(poisson.pmf(0, mean), abs=0.05)
    assert np.mean(totals) == approx(12 * mean, rel=0.1)


def test_sparse_demand_follows_the_week_and_fades_when_it_stops():
    chances = np.resize([0.1, 0.1, 0.1, 0.1, 0.1, 0.7, 0.1], 707)
    y = dated(50.5 * (np.random.default_rng(0).random(700) < chances[:700]), "D")
    assert ts.forecast(y, 7).centre.to_numpy() == approx(50.5 * chances[700:], abs=7)
    y.iloc[-150:] = 0
    assert ts.forecast(y, 7).centre.max() < 3


@pytest.mark.parametrize(
    "places, factor, reason",
    [
        (slice(70, 71), 10, "additive outlier"),
        (slice(94, 95), 0.2, "additive outlier"),
        (slice(85, 89), 0, "stock-out"),
        (slice(0, 40), 0, "launch"),
        (slice(50, 66), 0.1, "temporary change"),
    ],
)
def test_a_passing_disturbance_leaves_the_fan_much_as_it_was(places, factor, reason):
    y = sales()
    y.iloc[places] *= factor
    fan = ts.forecast(y, 18)
    assert reasons(y) == [reason]
    assert fan.centre.to_numpy() == approx(FUTURE, rel=0.07)
    assert width(fan) < 1.6 * width(ts.forecast(sales(), 18))
    assert width(ts.forecast(y, 18, discount=False)) > 1.5 * width(fan)


def test_an_outlying_last_value_widens_the_fan_but_does_not_steer_it():
    y = sales()
    y.iloc[-1] *= 10
    fan = ts.forecast(y, 18)
    assert str(fan.index[0]) == "2018-01" and fan.centre.to_numpy() == approx(FUTURE, rel=0.07)
    assert width(fan) > width(ts.forecast(sales(), 18))


@pytest.mark.parametrize("since, factor", [(3, 0.5), (6, 1.6), (30, 2)])
def test_a_lasting_shift_is_followed_and_is_no_trend(since, factor):
    y = sales()
    y.iloc[-since:] *= factor
    assert reasons(y) == ["level shift"]
    assert ts.forecast(y, 18).centre.to_numpy() == approx(factor * FUTURE, rel=0.1)


def test_an_old_regime_is_dropped_without_a_name_to_go_by():
    y = dated(np.append([900, 4000, 1500, 300, 70], 5 + 3 * noise(30)), "Y")
    assert reasons(y) == ["regime"]
    assert ts.forecast(y, 10).interval(95).abs().max(axis=None) < 25


def test_ordinary_series_are_seldom_touched():
    walks = [pd.Series(100 + noise(60, seed).cumsum()) for seed in range(100)]
    assert sum(bool(reasons(y)) for y in [*walks, *map(sales, range(100))]) <= 4
    christmas = dated(np.where(MONTHS % 12 == 11, 900, 100)[:40] + noise(40))
    summer_break = sales().mask(lambda y: y.index.month == 8, 0.0)
    assert reasons(christmas) == reasons(summer_break) == reasons(example("airline")) == []


def test_units_do_not_change_what_is_discounted():
    y = sales()
    y.iloc[50:66] *= 0.1
    assert ts.forecast(y * 1e-9, 6).centre.to_numpy() == approx(
        1e-9 * ts.forecast(y, 6).centre, 1e-4
    )


def test_a_backtest_assumes_only_what_its_history_shows():
    y = dated(np.linspace(40, 98, 30) + 0.3 * noise(30), "Y").rename("Coverage (%)")
    later = pd.concat([y, dated([103, 106, 109], "Y", "2030")]).rename(y.name)
    assert ts.forecast(later, 3).centre.min() > 100
    assert ts.holdout(later, ts.forecaster("automatic"), 3).forecast.quantile(0.99).max() <= 100


@pytest.mark.parametrize(
    "ignore",
    [
        "2017",
        [2017],
        ["2017-01 to 2017-06", "2017Q3..2017Q4"],
        [(datetime.date(2017, 1, 15), pd.Timestamp("2018-05-01"))],
        pd.period_range("2017-01", periods=12, freq="M"),
    ],
)
@pytest.mark.parametrize("stamps", [False, True])
def test_ignored_last_dates_are_forecast_through(ignore, stamps):
    y = sales().to_timestamp(how="end").rename(lambda day: day.normalize()) if stamps else sales()
    expected = ts.forecast(y.iloc[:-12], 18).interval(80).iloc[12:]
    y.iloc[-12:] *= 1.1
    pd.testing.assert_frame_equal(ts.forecast(y, 6, ignore=ignore).interval(80), expected)


@pytest.mark.parametrize("freq", ["M", "D"])
def test_the_users_bounds_hold_for_every_path(freq):
    y = dated(np.linspace(100, 480, 96) + 5 * noise(96), freq)
    paths = ts.forecast(y, 30, bounds=(50, 500)).paths(300)
    assert paths.min(axis=None) >= 50 and 490 < paths.max(axis=None) <= 500
    assert ts.forecast(y[::-1].set_axis(y.index), 90, bounds=(-np.inf, None)).centre.min() < 90


@pytest.mark.parametrize(
    "said, words",
    [
        ({"bounds": (5, 1)}, "must be below the upper"),
        ({"bounds": 100}, "a pair"),
        ({"bounds": (0, np.nan)}, "a pair"),
        ({"ignore": "last March"}, "written like"),
        ({"ignore": "2015 to 2012"}, "ends before it starts"),
        ({"ignore": "2000 to 2030"}, "Ignore fewer"),
        ({"ignore": [7]}, "Write it like 2017-12"),
        ({"kind": "money"}, "one of"),
    ],
)
def test_bad_overrules_are_explained(said, words):
    with pytest.raises(ts.AnalysisError, match=words):
        ts.forecast(sales(), 6, **said)


def test_the_logit_is_the_textbooks():
    y = dated([5, 50, 99])
    transform = ts.Transform(logit=(0, 100))
    assert transform.apply(y).to_numpy() == approx(logit(y / 100))
    assert transform.invert(transform.apply(y)).to_numpy() == approx(y)
    with pytest.raises(ts.AnalysisError, match="March 2000"):
        transform.apply(y + 1)


def steady(length=96):
    return dated(100 + noise(length), start="2015-01")


@pytest.mark.parametrize(("kind", "stop"), [("step", None), ("pulse", 61)])
def test_a_jump_is_left_for_its_intervention_to_measure(kind, stop):
    y = steady()
    y.iloc[60:stop] += 30
    y.iloc[20] += 40
    assert len(reasons(y)) == 2
    pipeline = ForecastPipeline(Specification(terms=(ts.Intervention(kind, "2020-01"),)), y)
    assert pipeline.assumptions.adjusted_segments == ((20, 21, "additive outlier"),)
    [effect] = pipeline.effects
    assert effect.size == approx(30, abs=2.5)
    assert width(pipeline.forecast(1)) < 10


@pytest.mark.parametrize("level", [0, -150])  # a shift is in proportion unless values are negative
def test_an_effect_is_told_at_its_own_level_and_not_at_that_after_a_later_shift(level):
    y = steady() + level
    y.iloc[20] += 30
    y.iloc[60:] += 100
    pipeline = ForecastPipeline(Specification(terms=(ts.Intervention("pulse", "2016-09"),)), y)
    assert [segment.reason for segment in pipeline.assumptions.adjusted_segments] == ["level shift"]
    [effect] = pipeline.effects
    assert effect.size == approx(30, abs=2.5)
    assert effect.table["actual"].to_numpy() == approx(y.to_numpy())
    assert effect.table["without"].iloc[20] == approx(100 + level, abs=2.5)


def test_rare_promotions_are_measured_and_forecast():
    promoted = dated(np.isin(np.arange(100), (20, 43, 70, 97)).astype(float), start="2015-01")
    y = steady() + 40 * promoted[:96]
    months = [str(month) for month in promoted.index[promoted > 0]]
    as_events = ts.forecast(y, 3, events={"Sale": months})
    as_regressor = ForecastPipeline(
        Specification(terms=(ts.Regressor("x"),)), y, {"x": promoted}
    ).forecast(3)
    for fan in (as_events, as_regressor):
        assert fan.centre.to_numpy() == approx([100, 140, 100], abs=2.5)


def test_a_closure_that_is_given_as_an_event_is_forecast_and_any_other_is_discounted():
    y = pd.Series(100 + noise(400), pd.date_range("2023-01-01", periods=400))
    y["2023-03-06":"2023-03-12"] = y["2023-09-04":"2023-09-12"] = 0
    works = ["2023-03-06 to 2023-03-12", "2024-02-08 to 2024-02-14"]
    assert len(reasons(y)) == 2
    assert len(ts.assume(y, terms=[ts.Events("Works", works)]).adjusted_segments) == 1
    fan = ts.forecast(y, 5, events={"Works": works})
    assert fan.centre.to_numpy() == approx([100, 100, 100, 0, 0], abs=5)


def test_a_flat_series_that_has_stepped_once_may_step_again():
    fan = ts.forecast(dated([70] * 25 + [68] * 10, "Y"), 10)
    assert fan.centre.iloc[0] == approx(68, abs=0.2) and width(fan) > 1
