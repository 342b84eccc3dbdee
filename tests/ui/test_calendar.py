"""Holidays and events on the pages, and in what is shared."""

import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import NAMES, page, run_python, study, uploaded
from tests.series import noise
from tests.ui.driver import App
from tsengine.app.sharing.saved import restore, save

SALE = ts.Events("Sale", ["2024-09-16 to 2024-09-22", "2024-12-10"])


def opened(app):  # AppTest closes an expander on every run
    app.test.session_state["calendar"] = True
    return app


def add_dates(app, dates):
    opened(app).run()
    app.test.text_area(key="event dates").set_value(dates)
    [button] = [button for button in app.test.button if button.label == "Add these dates"]
    button.click()
    return opened(app).run()


def test_decompose_shows_each_holiday_with_its_interval():
    app = App("decompose", example="shop", tab="calendar")
    assert "Saturdays are highest" in app.finding
    effect, lower, upper, times = app.table("Occurrences").loc["Good Friday"]
    assert lower < effect < upper and effect == pytest.approx(-40, abs=3) and times == 4


def test_the_calendar_can_be_named_and_switched_off():
    app = opened(App("forecast", example="shop", horizon=20)).run()
    assert "Christmas Day" in app.text
    opened(opened(app).set("Public holidays", "GB")).set("Region", "SCT")
    assert app.study.specification.terms == (ts.Holidays("GB-SCT"),) and "GB-SCT" in app.text
    opened(app).set("Public holidays", "none")
    reopened = App("forecast", params=app.params)
    assert reopened.study.forecast.centre["2024-12-25"] > 1000


def test_typed_dates_join_their_event_and_a_bad_one_loses_nothing():
    app = add_dates(App("forecast", example="shop"), "2024-09-16 to 2024-09-22")
    add_dates(app, "2024-12-10,\n")
    terms = (ts.Events("Promotion", SALE.dates),)
    assert app.study.specification.terms == terms and "“Promotion”" in app.text
    add_dates(app, "2024-12-32")
    assert app.study.specification.terms == terms and "2024-12-32" in app.text
    assert app.test.text_area(key="event dates").value == "2024-12-32"
    assert App("forecast", params=app.shared).study.specification.terms == terms


@pytest.mark.parametrize(
    ("example", "terms"),
    [
        ("shop", (ts.Holidays("GB-ENG"), SALE, ts.Events(NAMES[4], ["2024-02-05"]))),
        ("temperature", (ts.Intervention("step", "1973-06-01"),)),
        ("airline", (ts.TradingDays(),)),
        ("airline", (ts.Feast("Easter", before=14, gradual=True),)),
        ("seatbelts", (ts.Holidays("GB"), ts.Regressor("law"))),
    ],
)
def test_the_script_and_the_saved_file_carry_them(example, terms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = study(example, terms=terms)
    pd.testing.assert_frame_equal(run_python(ours)["table"], ours.forecast_table, rtol=1e-9)
    assert restore(save(ours)).analysis == ours.analysis


def test_a_feast_that_the_default_adds_is_named_and_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    months = pd.period_range("2012-01", periods=144, freq="M")
    rush = ts.Feast("Diwali", "IN", before=14)
    table = pd.DataFrame(
        {"sales": 100 + 30 * rush.columns(months)[rush.label] + noise(144)}, months
    )
    ours = uploaded(table, terms=(ts.Holidays("IN"),))
    assert "allows for the 14 days before Diwali" in page(ours).get_text()
    pd.testing.assert_frame_equal(run_python(ours)["table"], ours.forecast_table, rtol=1e-9)


def test_an_event_name_stays_text_in_the_report():
    report = page(study("shop", terms=(ts.Events(NAMES[1][:60], SALE.dates),)))
    assert not report.find("script", string="window.ran=1") and "</script>" in report.get_text()
