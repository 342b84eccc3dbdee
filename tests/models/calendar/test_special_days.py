"""Holidays, recurring days and a user's events: found, named, and as terms."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests import shop
from tests.series import noise
from tsengine.automatic.specification import ForecastPipeline, Specification
from tsengine.data.holidays import COMMON, checked_code

pytestmark = pytest.mark.filterwarnings("error")
DAYS = pd.date_range("2019-01-01", "2023-11-10")
SALES = ts.example("shop")["sales"]
PROMOTIONS = [(first, pd.Timestamp(first) + pd.Timedelta(days=6)) for first in shop.PROMOTIONS]


def around_100(extra=0, dates=DAYS):
    return pd.Series(100 + extra + 3 * noise(len(dates)), dates)


def test_a_moving_holiday_is_found_and_moves():
    is_feast = (DAYS.month == 11) & (DAYS.day_of_week == 3) & (DAYS.day >= 22) & (DAYS.day <= 28)
    y = around_100(-70 * (is_feast | DAYS.strftime("%m-%d").isin(["01-01", "07-04", "12-25"])))
    thursdays = ["2023-11-16", "2023-11-23", "2023-11-30"]
    np.testing.assert_allclose(ts.forecast(y, 21).mean[thursdays], [100, 30, 100], atol=6)
    np.testing.assert_allclose(ts.forecast(y, 21, holidays=False).mean[thursdays], 100, atol=6)


@pytest.mark.parametrize(
    ("marks", "date", "name"),
    [
        (DAYS.day == 1, "2024-03-01", "Day 1 of the month"),
        (DAYS.is_month_end, "2024-02-29", "The last day of the month"),
        (DAYS.strftime("%m-%d") == "03-08", "2024-03-08", None),
        (DAYS.strftime("%m-%d") == "02-14", "2024-02-14", "14 February"),
        (DAYS.isin(pd.date_range("2019-06-09", periods=1)), None, None),
    ],
)
def test_recurring_days_keep_their_dates_in_a_leap_year(marks, date, name):
    fit = ts.calendar_model(around_100(60 * marks))
    got = fit.forecast(230).mean
    if date is None:  # it happened once
        assert got.max() < 105
        return
    assert got[date] == pytest.approx(160, abs=8)
    assert got.shift()[date] == pytest.approx(100, abs=8)
    assert name is None or name in fit.parts.special_days.index


def test_noise_and_random_walks_get_no_holidays():
    random = np.random.default_rng(2)
    for _ in range(6):
        for values in (random.standard_t(3, len(DAYS)), random.normal(size=len(DAYS)).cumsum()):
            assert ts.calendar_model(pd.Series(values, DAYS)).parts.special_days.empty


def test_the_effects_of_the_simulated_shop_are_its_true_ones():
    fit = ts.calendar_model(SALES, [ts.Events("Promotion", PROMOTIONS)])
    days = fit.parts.special_days
    true = {"Promotion": 30, "Good Friday": -40, "May Day": -40, "23 December": 80}
    for name, effect in true.items():
        assert days.at[name, "lower"] - 1 < effect < days.at[name, "upper"] + 1
        assert days.at[name, "upper"] - days.at[name, "lower"] < 30
    week = 100 * (shop.WEEK / np.exp(np.log(shop.WEEK).mean()) - 1)
    np.testing.assert_allclose(fit.parts.week["effect"], week, atol=2)
    assert fit.parts.year["effect"].idxmax().month in (6, 7)
    assert "GB" not in fit.assumed


def test_a_holiday_that_was_always_closed_is_zero():
    assert ts.forecast(SALES, 20).interval(95).loc["2024-12-25"].tolist() == [0, 0]


def test_a_named_calendar_carries_over_to_holidays_not_yet_seen():
    y = SALES["2024-01-02":"2024-07-31"]
    got = ts.forecast(y, 30, holidays="gb-eng").mean
    assert got["2024-08-26"] / got["2024-08-19"] == pytest.approx(shop.BANK_HOLIDAY, abs=0.06)


def test_future_events_get_the_effect_of_past_ones():
    planned = [*PROMOTIONS, "2024-12-10 to 2024-12-11"]
    got = ts.forecast(SALES, 4, events={"Promotion": planned}).mean
    ratios = got / ts.forecast(SALES, 4, events={"Promotion": PROMOTIONS}).mean
    np.testing.assert_allclose(ratios, [1, 1.3, 1.3, 1], atol=0.03)


@pytest.mark.parametrize("model", [ts.calendar_model, ts.arima_errors, ts.least_squares])
def test_an_event_without_a_past_is_left_out_aloud(model):
    fit = model(around_100(dates=DAYS[:100]), [ts.Events("Launch", ["2019-04-12"])])
    assert any("“Launch” is left out" in note for note in fit.notes)
    np.testing.assert_allclose(fit.forecast(3).mean, 100, atol=4)


@pytest.mark.parametrize("model", [ts.arima_errors, ts.least_squares])
def test_holidays_and_events_are_terms_of_a_regression(model):
    dates = pd.date_range("2022-02-01", "2023-06-30")
    is_sale = (dates >= "2022-08-01") & (dates <= "2022-08-10")
    y = around_100(20 * is_sale - 40 * (dates == "2022-07-04"), dates)
    sale = ts.Events("Sale", ["2022-08-01 to 2022-08-10", "2023-07-02"])
    got = model(y, [ts.Holidays("US"), sale], period=1).forecast(5).mean
    np.testing.assert_allclose(got, [100, 120, 100, 60, 100], atol=7)


def test_weekly_holidays_that_share_a_week_do_not_clash():
    y = around_100(dates=pd.date_range("2020-01-06", periods=160, freq="W-MON"))
    assert "Good Friday" in ts.least_squares(y, [ts.Holidays("GB-ENG")]).coefficients.index


def test_months_have_working_days_and_easter():
    months = pd.period_range("2010-01", "2024-05", freq="M")
    columns = pd.DataFrame(ts.Holidays("GB-ENG").columns(months), months)
    assert columns.loc["2024-03"].tolist() == [20, 1]
    assert columns.loc["2021-03":"2021-04", "Easter"].tolist() == [5 / 8, 3 / 8]
    truth = 100 + 5 * columns["working days"] + 30 * columns["Easter"]
    got = ts.forecast((truth + noise(len(months)))[:-5], 5, holidays="GB-ENG").mean
    np.testing.assert_allclose(got, truth[-5:], atol=2)


def test_every_common_calendar_exists():
    assert tuple(map(checked_code, COMMON)) == COMMON


@pytest.mark.parametrize(
    "arguments",
    [
        {"holidays": "Narnia"},
        {"holidays": "GB-XYZ"},
        {"holidays": True},
        {"events": ["2024-01-01"]},
        {"events": {"Sale": ["next Tuesday"]}},
        {"events": {"Sale": ["2024-02-30"]}},
        {"events": {"Sale": ["2024-03-02 to 2024-03-01"]}},
        {"events": {"Sale": []}},
        {"events": {"": ["2024-01-01"]}},
    ],
)
def test_bad_holidays_and_events_are_refused(arguments):
    with pytest.raises(ts.AnalysisError):
        ts.forecast(SALES, 3, **arguments)


def test_holidays_need_dates():
    with pytest.raises(ts.AnalysisError, match="with dates"):
        ts.forecast(pd.Series(noise(50)), 3, holidays="US")


def test_a_term_keeps_the_default_model_of_a_monthly_series():
    y = ts.example("births")["births"]
    stepped = y + 5 * (y.index >= "1955-01")
    modelled = ForecastPipeline(Specification(terms=(ts.Intervention("step", "1955-01"),)), stepped)
    assert modelled.fit.name == "Combination with step from January 1955"
    np.testing.assert_allclose(modelled.forecast(12).mean, ts.forecast(y, 12).mean + 5, rtol=0.03)


def test_a_regressor_keeps_the_calendar_and_the_closed_days():
    dates = DAYS[:307]
    offer = pd.Series(noise(307) > 1, dates, float)
    truth = (100 + 30 * offer).where(dates.day_of_week < 6, 0)
    y = (truth * (1 + 0.02 * noise(307)[::-1]))[:300]
    modelled = ForecastPipeline(Specification(terms=(ts.Regressor("offer"),)), y, {"offer": offer})
    assert modelled.fit.name == "Calendar model with offer"
    assert modelled.fit.coefficients.at["offer", "estimate"] == pytest.approx(30, abs=1.5)
    np.testing.assert_allclose(modelled.forecast(7).mean, truth[300:], rtol=0.04)


@pytest.mark.parametrize(
    ("on", "expected"),
    [([5, 20, 21, 44], [0, 0, 0]), (range(40, 60), [1, 1, 1]), (range(1, 60, 4), [0, 1, 0])],
)
def test_a_switch_is_continued_as_0_or_1(on, expected):
    switch = pd.Series(np.isin(np.arange(60), on), dtype=float)
    fit = ts.least_squares(5 * switch + noise(60), [ts.Regressor("on")], others={"on": switch})
    assert fit.outlook(3).values["on"].tolist() == expected


@pytest.mark.parametrize(
    ("on", "typed", "expected"),
    [
        ([5, 20, 21, 44], {62: 1, 66: 1}, [0, 0, 1, 0, 0, 0, 1, 0]),
        ([5, 20, 21, 44], {61: 1, 62: 1, 63: 1}, [0, 1, 1, 1, 0, 0, 0, 0]),
        (range(1, 60, 4), {62: 1}, [0, 1, 1, 0, 0, 1, 0, 0]),
        (range(40, 60), {63: 0}, [1, 1, 1, 0, 0, 0, 0, 0]),
    ],
)
def test_a_typed_switch_starts_on_its_date(on, typed, expected):
    switch = pd.Series(np.isin(np.arange(60), on), dtype=float)
    fit = ts.least_squares(5 * switch + noise(60), [ts.Regressor("on")], others={"on": switch})
    assert fit.outlook(8, {"on": pd.Series(typed)}).values["on"].tolist() == expected


def test_any_other_series_runs_straight_to_a_typed_value_as_stored_scenarios_expect():
    price = pd.Series(np.repeat([4.0, 4.5, 5.0], 20))
    fit = ts.least_squares(noise(60) - price, [ts.Regressor("price")], others={"price": price})
    outlook = fit.outlook(4, {"price": pd.Series({63: 6.0})})
    assert outlook.values["price"].tolist() == [5.25, 5.5, 5.75, 6]


def test_monthly_sums_of_a_weekly_pattern_get_trading_days_unasked():
    days = pd.date_range("2012-01-01", "2020-12-31")
    truth = pd.Series(shop.WEEK[days.day_of_week] ** 3, days).resample("MS").sum()
    y = (truth + 0.1 * noise(108))[:96]
    assert (ts.forecast(y, 12).mean - truth[96:]).abs().max() < 0.25
    assert (ts.forecast(y, 12, holidays=False).mean - truth[96:]).abs().max() > 1
    assert ForecastPipeline(Specification(), 50 + y - truth[:96]).terms == ()


@pytest.mark.parametrize(("frequency", "day"), [("M", "03-01"), ("M", "02-14"), ("Q", "11-29")])
def test_an_event_of_one_day_is_a_dummy_for_its_period(frequency, day):
    index = pd.period_range("2010-01", periods=48, freq=frequency)
    days = [f"{year}-{day}" for year in sorted(set(index.year))]
    dummy = index.isin(pd.PeriodIndex(days, freq=frequency))
    y = pd.Series(0.5 * dummy + noise(48) / 10, index)
    fit = ts.least_squares(y, [ts.Events("Fair", days)])
    expected = y[dummy].mean() - y[~dummy].mean()
    assert fit.coefficients.at["Event: Fair", "estimate"] == pytest.approx(expected)


def test_an_event_across_two_months_is_shared_between_them_aloud():
    fair = ts.Events("Fair", ["2020-01-25 to 2020-02-03"])
    y = pd.Series(noise(24), pd.period_range("2020-01", periods=24, freq="M"))
    assert fair.columns(y.index)[fair.label][:3].tolist() == [0.7, 0.3, 0]
    assert "partly covered gets its share" in " ".join(ts.least_squares(y, [fair]).notes)
