"""Calendars against the `holidays` package, and feasts that last or have a run-up."""

import re

import holidays
import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import noise
from tsengine.automatic.specification import ForecastPipeline, Specification
from tsengine.data.holidays import moving_feasts, public_holidays, regions

pytestmark = pytest.mark.filterwarnings("error")
WEEK = np.array([1.0, 0.97, 0.98, 1.02, 1.12, 1.25, 0.85])
EID = ["2020-05-24", "2021-05-13", "2022-05-02", "2023-04-21", "2024-04-10", "2025-03-30"]
EASTER = ["2020-04-12", "2021-04-04", "2022-04-17", "2023-04-09", "2024-03-31", "2025-04-20"]
CHUSEOK = ["2020-10-01", "2021-09-21", "2022-09-10", "2023-09-29", "2024-09-17", "2025-10-06"]


def lags(days, anchors):
    """The days since the nearest anchor."""
    gaps = (days.to_numpy()[:, None] - pd.to_datetime(anchors).to_numpy()) / np.timedelta64(1, "D")
    return gaps[np.arange(len(days)), np.abs(gaps).argmin(axis=1)]


def sales(days, factors):
    return pd.Series(100 * WEEK[days.day_of_week] * factors, days)


def ratios(truth, horizon, code, sd=0.03):
    y = (truth * np.exp(sd * noise(len(truth))))[:-horizon]
    return ts.forecast(y, horizon, holidays=code).mean / truth[-horizon:].to_numpy()


def names_on(code, date):
    found = public_holidays(code, range(int(date[:4]), int(date[:4]) + 1))
    chosen = found.days == np.datetime64(date).astype(int)
    return dict(zip(found.names[chosen], found.in_lieu[chosen], strict=True))


@pytest.mark.parametrize("code", ["CN", "AE", "SA", "RU", "HU", "US"])
def test_working_days_are_those_of_the_package(code):
    days = pd.date_range("2010-01-01", "2024-12-31")
    known = holidays.country_holidays(code, years=range(2009, 2026))
    expected = pd.Series([known.is_working_day(day) for day in days], days.to_period("M"))
    expected = expected.groupby(level=0).sum()
    assert ts.Holidays(code).columns(expected.index)["working days"].tolist() == expected.tolist()


@pytest.mark.parametrize(("code", "start"), [("ES", 2008), ("DE", 1991), ("LK", 2003)])
def test_working_days_have_no_step_where_a_calendar_begins(code, start):
    months = pd.period_range(f"{start - 7}-01", periods=14 * 12, freq="M")
    before, after = ts.Holidays(code).columns(months)["working days"].reshape(2, -1).sum(axis=1) / 7
    assert before == pytest.approx(after, abs=2)


def test_holidays_have_their_own_names():
    assert names_on("ES", "2005-03-25") == {"Good Friday": False}
    assert names_on("JP", "2024-02-12") == {"Foundation Day": True}
    assert names_on("JP", "2020-05-06") == {"Constitution Day": True}
    assert names_on("KR", "2024-05-06") == {"Children's Day": True}
    assert names_on("KR", "2025-05-05") == {"Buddha's Birthday": False, "Children's Day": False}
    assert regions("CA")["BC"] == "British Columbia"


def test_columns_keep_the_packages_order_which_decides_between_two_in_one_week():
    days = pd.date_range("2019-02-01", "2019-11-30")
    known = holidays.country_holidays("FR", years=2019, language="en_US")
    assert list(ts.Holidays("FR").columns(days)) == list(known.values())


def test_only_feasts_that_follow_the_moon_move():
    assert list(moving_feasts("US", range(2015, 2025))) == ["Easter"]
    assert "Diwali" in moving_feasts("IN", range(2023, 2025))


@pytest.mark.parametrize(
    ("observed", "start", "kept"),
    [
        (False, "2019", "Day"),
        (True, "2019", "Day"),
        (False, "2023", "Independence"),
        (True, "2022", "Independence|Juneteenth"),
        (True, "2024", "Independence|Labor|Memorial|Thanksgiving"),
    ],
)
def test_the_data_decide_between_a_holidays_date_and_the_day_off(observed, start, kept):
    days = pd.date_range(start, "2026-07-06")  # 4 July 2026 is a Saturday
    known = holidays.country_holidays("US", years=range(2019, 2027), observed=observed)
    off = [day for day, name in known.items() if re.search(kept, name)]
    is_low = days.isin(pd.to_datetime(off)) & ((days.day_of_week < 5) | (not observed))
    np.testing.assert_allclose(ratios(sales(days, 1 - is_low / 2), 7, "US"), 1, atol=0.12)


@pytest.mark.parametrize(
    ("code", "kept", "end"),
    [
        ("GB", holidays.country_holidays("GB", "ENG"), "2024-08-31"),
        ("CH", holidays.country_holidays("CH", "ZH"), "2024-04-03"),
        ("DE", holidays.country_holidays("DE", "BY"), "2024-06-03"),
        ("BR", holidays.country_holidays("BR", categories=("public", "optional")), "2024-02-18"),
    ],
    ids=["GB", "CH", "DE", "BR"],
)
def test_a_country_is_offered_its_regional_and_optional_days(code, kept, end):
    days = pd.date_range(end=end, periods=320 if code in ("GB", "CH") else 800)
    truth = sales(days, [0.5 if day in kept else 1 for day in days])
    np.testing.assert_allclose(ratios(truth, 10, code), 1, atol=0.15)


@pytest.mark.parametrize(
    ("code", "anchors", "effect"),
    [
        ("TR", EID, lambda lag: 0.5 * ((lag >= -29) & (lag < 0))),
        (None, EID, lambda lag: -0.3 * ((lag >= -29) & (lag < 0))),
        ("KR", CHUSEOK, lambda lag: 0.6 * ((lag >= -10) & (lag < 0)) - 0.3 * (abs(lag - 4) < 5)),
        ("IT", EASTER, lambda lag: np.where(lag < 0, np.maximum(1 + lag / 20, 0), 0)),
    ],
)
def test_the_days_around_a_feast_move_with_it(code, anchors, effect):
    days = pd.date_range("2020-01-01", pd.Timestamp(anchors[-1]) + pd.Timedelta(days=20))
    errors = np.abs(ratios(sales(days, 1 + effect(lags(days, anchors))), 70, code) - 1)
    assert errors.mean() < 0.03
    assert np.quantile(errors, 0.9) < 0.08


def test_a_feast_is_reported_apart_from_the_holidays_that_fall_within_it():
    days = pd.date_range("2021-01-01", "2024-12-31")
    y = sales(days, 1 + 0.5 * (np.abs(lags(days, EID) + 15) < 15)) * np.exp(noise(len(days)) / 50)
    table = ts.calendar_model(y, [ts.Holidays("TR")]).parts.special_days
    clear = table.loc[table["is_clear"], "effect"].to_dict()
    assert clear == {"The 29 days before Eid al-Fitr": pytest.approx(50, abs=2)}


def test_weekly_totals_follow_a_feast():
    days = pd.date_range("2020-01-06", "2025-04-20")
    truth = sales(days, 1 + 0.5 * (np.abs(lags(days, EID) + 15) < 15)).resample("W").sum()
    np.testing.assert_allclose(ratios(truth, 12, "EG", 0.02), 1, atol=0.1)


def test_a_closure_that_once_fell_at_easter_is_no_feast():
    days = pd.date_range("2020-01-01", "2023-12-31")
    y = sales(days, np.where((days >= "2020-03-20") & (days < "2020-04-12"), 0.3, 1))
    fit = ts.calendar_model(y + 3 * noise(len(y)), [ts.Holidays("IT")])
    assert fit.regression.calendar.events == ()


def test_the_default_adds_a_named_calendars_feast_to_monthly_data():
    days = pd.date_range("2012-01-01", "2025-04-30")
    known = holidays.country_holidays("TR", years=range(2012, 2026), language="en_US")
    eids = pd.Series(pd.to_datetime(known.get_named("Eid al-Fitr")))
    daily = sales(days, 1 + 0.5 * (np.abs(lags(days, eids.groupby(eids.dt.year).min()) + 15) < 15))
    truth = daily.groupby(days.to_period("M")).sum()
    np.testing.assert_allclose(ratios(truth, 4, "TR", 0.01), 1, atol=0.04)

    named = Specification(terms=(ts.Holidays("TR"),))
    pipeline = ForecastPipeline(named, truth + 30 * noise(len(truth)))
    assert pipeline.terms[1:] == (ts.Feast("Eid al-Fitr", "TR", before=30),)
    assert ForecastPipeline(pipeline.complete, pipeline.y).terms == pipeline.terms
    assert ForecastPipeline(named, pipeline.y - truth + 3000).terms == named.terms


def test_a_lockdown_is_no_feast_in_monthly_data():
    y = pd.Series(100 + 2 * noise(120), pd.period_range("2014-01", periods=120, freq="M"))
    y["2020-04":"2020-05"] *= [0.3, 0.6]
    assert ForecastPipeline(Specification(terms=(ts.Holidays("IN"),)), y).feasts == ()


@pytest.mark.parametrize(
    "arguments", [("Diwali", None, 7), ("Diwali", "US", 7), ("Easter",), ("Easter", None, 400)]
)
def test_a_bad_feast_is_refused(arguments):
    with pytest.raises(ts.AnalysisError):
        ts.Feast(*arguments).columns(pd.period_range("2020-01", periods=24, freq="M"))
