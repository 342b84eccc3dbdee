"""Adjustments and targets, from the page to the downloads and next month's file."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import NAMES, page, run_python, sheets, study, uploaded
from tests.series import dated, noise
from tests.ui.driver import App
from tsengine.app.analysis import target, totalling
from tsengine.app.analysis.choices import PeriodTarget
from tsengine.app.analysis.earlier import EarlierForecast, with_earlier_forecast
from tsengine.app.content import brief, forecast
from tsengine.app.export.workbook import workbook
from tsengine.app.sharing import privacy
from tsengine.app.sharing.saved import restore, save

pytestmark = pytest.mark.usefixtures("in_empty_folder")
SALES = dated(1000 + 20 * noise(48), start="2021-01")  # to December 2024
BUDGET = dated(np.full(60, 1010), start="2021-01")  # to December 2025
JUNE = ts.Adjustment("2025-06", value=9000, reason="Secret order")


def shop(sales=SALES, **choices):
    table = pd.DataFrame({"Sales": sales, "Budget": BUDGET}).round(2)
    ours = uploaded(table, series="Sales")
    return replace(ours, analysis=ours.analysis.choose(family="mean", **choices))


def lines(ours):
    fan = brief.brief(ours).fan
    return {trace.name: np.array(trace.y) for trace in fan.data}


def adjust(app, **typed):
    for label, value in typed.items():
        app.widget(label).set_value(str(value))
    next(button for button in app.test.button if button.label == "Adjust").click()
    return app.run()


def test_an_adjustment_is_typed_lengthens_the_forecast_and_can_be_removed():
    app = App("forecast", shop(horizon=3, tab="adjustments"))
    assert "written like" in adjust(app, From="June", Amount=9000).errors
    assert "covers no date" in adjust(app, From="2020-06").errors
    adjust(app, From="2025-06", Adjustment="value", Reason="Secret order")
    assert app.study.analysis.view.adjustments == (JUNE,)
    assert app.finding.endswith("or 9,000 with your adjustments.")
    assert "Secret" not in str(app.params) + str(privacy.params_for(app.study))
    assert app.click("9,000 in June 2025").study.adjusted is None


def test_the_chart_totals_and_downloads_show_both_forecasts():
    ours = shop(adjustments=[JUNE], horizon=12)
    mean = SALES.round(2).mean()
    year = [12 * mean, 11 * mean + 9000]
    assert lines(ours)["Adjusted forecast"][6] == pytest.approx(9000)
    totals = App("forecast", ours).choose(tab="totals").table("Adjusted")
    assert totals.loc["2025", ["Total", "Adjusted"]].tolist() == pytest.approx(year)
    assert run_python(ours)["adjusted_totals"]["total"].tolist() == pytest.approx(year[1:])
    assert "9,000 in June 2025 (Secret order)" in page(ours).text
    book = sheets(workbook(ours))
    assert [row[1:3] for row in book["Adjusted dates"][1:]] == [pytest.approx([mean, 9000])]
    assert "Secret order" in str(book["Summary"])
    assert "Secret order" in forecast.download_table(ours)["Adjustments"].iloc[0]


def test_a_value_for_several_dates_is_refused_until_the_series_is_known_to_add_up():
    ours = uploaded(SALES.to_frame("Stock sold"), family="mean", tab="adjustments")
    app = adjust(App("forecast", ours), From="2025Q1", Adjustment="value", Amount=4000)
    assert "add up over time" in app.errors
    assert not app.study.analysis.view.adjustments


def test_a_reason_stays_text():
    ours = shop(adjustments=[replace(JUNE, reason=name) for name in NAMES])
    made = run_python(ours)
    assert "ran" not in made
    assert [each.reason for each in made["adjustments"]] == NAMES
    assert not page(ours).find("img", src="x")


def test_adjustments_belong_to_one_series_and_outlast_a_conversion():
    ours = shop(adjustments=[JUNE])
    assert ours.of("Budget").adjusted is None
    assert ours.of("Budget").of("Sales").analysis.view.adjustments == (JUNE,)
    assert ours.analysis.choose(coarser="quarterly").view.adjustments == (JUNE,)


@pytest.mark.parametrize(("came", "closer"), [(1400, "adjusted"), (1100, "statistical")])
def test_last_forecast_says_which_was_closer(came, closer):
    changes = [ts.Adjustment("2025-02", value=1500)]
    later = pd.concat([SALES, dated([1000, came], start="2025-01")])
    ours = with_earlier_forecast(shop(adjustments=changes), shop(later, tab="earlier"))
    app = App("forecast", restore(save(ours)))
    assert f"The {closer} forecast was closer on the 1 date" in app.text
    assert app.table("Adjusted error").loc["2025-02", "Adjusted error"] == came - 1500


def test_a_stored_forecast_without_adjustments_keeps_its_digest():
    kept = EarlierForecast(model="Mean", origin="2024-12", rows=[(1, 0, 2, 0, 3)])
    assert list(json.loads(kept.upload.content)) == ["model", "origin", "rows"]


def test_a_first_promotion_offers_an_adjustment():
    sale = ts.Events("Sale", ["2025-05-01 to 2025-05-14"])
    ours = shop(terms=[sale])
    app = App("forecast", replace(ours, analysis=ours.analysis.choose(family=None)))
    adjust(app.click("Add an adjustment"), Amount=10)
    expected = ts.Adjustment("2025-05-01", "2025-05-14", per_cent=10, reason="Sale")
    assert app.study.analysis.view.adjustments == (expected,)
    assert "is left out" not in app.text


def test_one_date_of_an_event_can_be_removed():
    app = App("forecast", shop(terms=[ts.Events("Sale", ["2023-05-01", "2024-05-01"])]))
    for left, terms in [(["2024-05-01"], (ts.Events("Sale", ["2024-05-01"]),)), ([], ())]:
        app.test.session_state["calendar"] = True
        assert app.run().set("Dates of Sale", left).study.analysis.model.terms == terms


def test_a_budget_is_used_as_it_stands():
    ours = shop(target_series="Budget", tab="chance")
    app = App("forecast", ours)
    assert app.finding.startswith("The chance of being above “Budget” is")
    assert app.table("Gap")["Target"].tolist() == [1010] * 12
    assert lines(ours)["Target"][:12].tolist() == [1010] * 12
    totals = app.choose(tab="totals").table("Target")
    assert totals["Target"].tolist() == pytest.approx([12120, np.nan], nan_ok=True)
    assert totals["Gap"].iloc[0] == pytest.approx(12 * SALES.round(2).mean() - 12120)
    script = run_python(restore(save(ours)))
    assert 100 * script["totals"]["chance"].iloc[0] == pytest.approx(totals["Chance (%)"].iloc[0])


def test_values_after_a_chosen_last_date_are_no_budget():
    both = pd.DataFrame({"Ours": SALES, "Theirs": SALES + 5})
    ours = uploaded(both, series="Ours", last="2023-12", target_series="Theirs")
    assert target.budget(ours) is None
    assert target.budget(study("gdp", series="VEN", target_series="USA")) is None


def test_a_monthly_budget_is_the_target_of_daily_sales():
    days = uploaded(dated(30 + noise(70), "D", "2024-11-01").to_frame("Sales"))
    months = uploaded(BUDGET.to_frame("Budget"), "budget.csv")
    choices = {"target_series": "Budget", "horizon": 50, "totals_by": "monthly", "family": "mean"}
    uploads = [*days.uploads.values(), *months.uploads.values()]
    ours = study(days.analysis.source, *uploads, extras=[months.analysis.source], **choices)
    assert totalling.table(ours)["target"].tolist() == [1010, 1010]
    assert totalling.target_line(ours).loc["2025-02"].sum() == pytest.approx(1010)


def test_a_typed_target_has_its_gap_its_chance_and_a_path_on_the_fan():
    app = App("forecast", shop(tab="totals")).set("Target for 2026", 12500)
    ours = app.study
    typed = PeriodTarget(by="yearly", period="2026", value=12500)
    assert ours.analysis.view.period_targets == (typed,)
    assert "The target for 2026 is 12,500. The forecast is 4" in app.text
    assert np.nansum(lines(ours)["Path to the target"]) == pytest.approx(12500)
    assert run_python(ours)["totals"]["target"].iloc[1] == 12500
    assert brief.brief(ours).table.frame["Target"].tolist() == ["", "12,500"]
    assert not app.set("Target for 2026", None).study.analysis.view.period_targets
