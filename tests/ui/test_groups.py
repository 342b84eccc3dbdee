import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.ui.driver import App
from tsengine.app.analysis import batch_plan, batch_scopes
from tsengine.app.analysis.batch_plan import BatchPlan, StudyBatch
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.earlier import with_earlier_forecast
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.content import compare
from tsengine.app.export import compare as exports
from tsengine.app.export.report import report
from tsengine.app.export.workbook import workbook
from tsengine.app.sharing import data_link, link, opening, privacy
from tsengine.app.sharing.saved import restore, save
from tsengine.app.ui import share
from tsengine.wording import number

EAST_TEA = "East · Tea · Units"
PARTS = [(region, product) for region in ("East", "West") for product in ("Tea", "Coffee")]


def rows(parts=PARTS):
    random = np.random.default_rng(0)
    dates = pd.date_range("2015-01-01", periods=36, freq="QS")
    tables = []
    for region, product in parts:
        price = (3 + random.normal(0, 0.2, 36)).round(2)
        units = (900 - 100 * price + random.normal(0, 15, 36).cumsum()).round()
        columns = {"Region": region, "Product": product, "Units": units, "Price": price}
        tables.append(pd.DataFrame({"Date": dates, **columns}))
    return pd.concat(tables, ignore_index=True)


def study(table=None, **choices):
    table = rows() if table is None else table
    upload = Upload("sales.csv", table.to_csv(index=False).encode())
    analysis = Analysis(source=Source(kind="file", digest=upload.digest)).choose(series=EAST_TEA)
    analysis = analysis.choose(**{"horizon": 4, "started": True} | choices)
    return Study.open(analysis, {upload.digest: upload})


def results(ours):
    scope = batch_scopes.scope_in_use(ours, batch_scopes.scopes(ours))
    batch = StudyBatch(ours, BatchPlan.of(ours, scope.keys, scope.grouping))
    with ThreadPoolExecutor(1) as thread:
        batch.finish(thread)
    return BatchResults(batch, ours)


def means(found):
    return {found.names[key]: found.future(key)["forecast"].to_numpy() for key in found.keys}


def sheets(found):
    return pd.read_excel(io.BytesIO(exports.workbook(found)), None, engine="calamine")


def test_units_are_offered_at_every_level_and_prices_are_not():
    offered = batch_scopes.scopes(study())
    (grouping,) = [scope.grouping for scope in offered.values() if scope.grouping]
    assert next(iter(offered.values())).title == "Units by Region and Product"
    assert {title: len(keys) for title, keys in grouping.levels.items()} == {
        "Every level": 9,
        "Total": 1,
        "By Region": 2,
        "By Product": 2,
        "By Region and Product": 4,
    }


@pytest.mark.parametrize("method", ["mint", "bottom-up"])
def test_the_page_a_link_a_saved_file_the_workbook_and_the_script_agree(
    method, monkeypatch, tmp_path
):
    ours = study(reconciliation=method)
    found = results(ours)
    expected = means(found)
    np.testing.assert_allclose(expected["Total"], expected["East"] + expected["West"])
    np.testing.assert_allclose(expected["Tea"], expected["East · Tea"] + expected["West · Tea"])
    params = link.from_params(dict(parse_qsl(urlencode(privacy.params_for(ours)))))
    for other in (opening.open_link(params, ours.uploads).study, restore(save(ours))):
        np.testing.assert_allclose(means(results(other))["Total"], expected["Total"])
    monkeypatch.chdir(tmp_path)
    rows().to_csv("sales.csv", index=False)
    made = {}
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr("tsengine.many.batch.local_workers", lambda: thread)
        exec(exports.python_script(found), made)
    sheet = sheets(found)["Every date"]
    assert sheet[["Region", "Product"]].equals(made["table"][["Region", "Product"]])
    np.testing.assert_allclose(
        sheet[["Forecast", "95% upper"]], made["table"][["forecast", "upper_95"]]
    )


def test_the_workbook_has_the_grid_the_history_and_real_dates():
    found = results(study(grid_by="yearly", group_level=2))
    book = sheets(found)
    table = rows()
    east = table[table["Region"] == "East"].groupby("Date")["Units"].sum()
    grid = book["By period"].set_index("Series")
    assert list(grid) == ["Region", "Product", "2024", "2023 actual"]
    assert grid.at["East", "2024"] == pytest.approx(means(found)["East"].sum())
    assert grid.at["East", "2023 actual"] == east["2023"].sum()
    history = book["History"].query("Series == 'East'")
    assert history.set_index("Date")["Value"].to_dict() == east.to_dict()


def test_the_workbook_can_be_made_before_any_forecast():
    ours = study()
    scope = batch_scopes.scope_in_use(ours, batch_scopes.scopes(ours))
    batch = StudyBatch(ours, BatchPlan.of(ours, scope.keys, scope.grouping))
    assert len(sheets(BatchResults(batch, ours))["Not yet forecast"]) == 9


def test_each_series_takes_its_own_price():
    ours = study(alike=True, terms=[ts.Regressor("East · Tea · Price")])
    row = batch_plan.row_study(ours, "West · Coffee · Units")
    assert list(row.others) == ["West · Coffee · Price"]
    linked = link.from_params(data_link.make(*share.on_screen(ours, "compare")).params)
    shared = opening.open_link(linked, {}).study
    np.testing.assert_allclose(means(results(shared))["Total"], means(results(ours))["Total"])


@pytest.mark.parametrize("extra", [0, 500])
def test_a_total_in_the_file_is_used_only_if_it_is_the_sum(extra):
    table = rows()
    total = (
        table.groupby("Date", as_index=False)["Units"].sum().assign(Region="Total", Product="Total")
    )
    total["Units"] += extra
    found = results(study(pd.concat([table, total])))
    assert (found.keys[0] in found.batch.sums) == bool(extra)
    assert any("do not add up" in words for words in compare.page(found).problems) == bool(extra)
    assert found.history(found.keys[0]).iloc[-1] == total["Units"].iloc[-1] - extra


@pytest.mark.parametrize("choices", [{"derived": [{"kind": "difference"}]}, {"last": "2021"}])
def test_parts_that_cannot_be_added_up_keep_their_own_forecasts(choices):
    ours = study(**choices)
    found = results(ours)
    np.testing.assert_allclose(means(found)["East · Tea"], ours.forecast.centre)
    assert "not reconciled" in compare.page(found).problems[0]


def test_a_series_own_page_shows_its_reconciled_mean():
    ours = study(tab="table")
    table = App("forecast", ours).table("Reconciled mean")
    np.testing.assert_allclose(table["Reconciled mean"], means(results(ours))["East · Tea"])
    np.testing.assert_allclose(table["Mean before reconciling"], ours.forecast.mean)


def test_thousands_can_be_typed_with_a_comma_in_a_target_and_an_adjustment():
    app = App("forecast", study(started=False, tab="totals", totals_by="yearly"))
    assert app.set("Target for 2024", "2,400").study.analysis.view.period_targets[0].value == 2400
    app.choose(tab="adjustments")
    for label, typed in {"From": "2024", "Adjustment": "value", "Amount": "9,000"}.items():
        app.widget(label).set_value(typed)
    next(button for button in app.test.button if button.label == "Adjust").click()
    assert app.run().study.adjusted.mean.sum() == pytest.approx(9000)


def test_the_forecast_table_hides_the_columns_that_do_not_fit():
    ours = study(started=False, tab="table", adjustments=[ts.Adjustment("2024", per_cent=10)])
    (table,) = App("forecast", ours).test.dataframe
    columns = json.loads(table.proto.columns)
    shown = {name for name in table.value if not columns[name].get("hidden")}
    assert {"Adjusted forecast", "95% lower", "95% upper"} < shown and len(shown) <= 7


def test_a_sum_opens_in_the_six_steps():
    ours = study()
    found = results(ours)
    analysis = batch_plan.opened(ours, found.keys[1], found.plan.grouping)
    row = replace(ours, analysis=analysis)
    np.testing.assert_allclose(row.forecast.mean, found.batch.outcomes[row.key].column("mean"))


def test_the_last_forecast_is_the_one_that_was_shown_whatever_has_changed_since():
    table = rows()
    order = ts.Adjustment("2023Q4", per_cent=50)
    old = study(table[table["Date"] < "2023-10-01"], adjustments=[order])
    shown = results(old)
    table["Units"] += 7  # the past is revised
    table.loc[table.index[-1], "Units"] *= 2
    new = study(table, panel="earlier", alike=True, family="drift", reconciliation="bottom-up")
    new = restore(save(with_earlier_forecast(old, new, results)))
    misses = App("compare", new).table("Actual").set_index("Series")
    assert misses.index[0] == "West · Coffee"
    assert misses.at["Total", "Actual"] == table.groupby("Date")["Units"].sum().iloc[-1]
    assert misses["Forecast then"].to_dict() == {name: y[0] for name, y in means(shown).items()}
    adjusted = {shown.names[key]: each.mean.iloc[0] for key, each in shown.adjusted.items()}
    assert misses["Adjusted then"].dropna().to_dict() == adjusted
    assert misses.loc[["East · Tea", "Total", "West"], "Closer"].tolist() == [
        "Statistical",
        "Adjusted",
        "",
    ]


def test_a_series_own_report_and_workbook_have_its_reconciled_mean():
    found = results(study())
    ours = replace(found.study, reconciled=found.outcomes)
    expected = means(found)["East · Tea"]
    book = pd.read_excel(io.BytesIO(workbook(ours)), None, engine="calamine")
    np.testing.assert_allclose(book["Reconciled"]["Reconciled mean"], expected)
    assert f"is {number(expected[-1])} instead of" in report(ours)


def test_adjustments_reach_the_groups_add_up_and_are_never_lent():
    order = ts.Adjustment("2024Q2", value=9000, reason="Large order")
    found = results(study(adjustments=[order], alike=True, family="drift"))
    plain = means(found)
    moved = {found.names[key]: each.mean.to_numpy() for key, each in found.adjusted.items()}
    assert moved.keys() == {"Total", "East", "Tea", "East · Tea"}
    change = [0, 9000 - plain["East · Tea"][1], 0, 0]
    for name, figures in moved.items():
        np.testing.assert_allclose(figures - plain[name], change, atol=1e-8)
    grid = sheets(found)["By period"].set_index("Series")
    assert list(grid.filter(like="adjusted")) == ["2024 Q2 adjusted"]
    parts = grid.filter(like=" · ", axis=0)["2024 Q2 adjusted"]
    assert parts["East · Tea"] == pytest.approx(9000)
    assert parts.sum() == pytest.approx(grid.loc["Total", "2024 Q2 adjusted"])


def test_an_adjustment_of_a_sum_is_shared_among_its_parts():
    first = results(study(alike=True, family="drift"))
    east = next(key for key, name in first.names.items() if name == "East")
    analysis = batch_plan.opened(first.study, east, first.plan.grouping)
    analysis = analysis.choose(adjustments=[ts.Adjustment("2024", per_cent=10)])
    found = results(Study.open(analysis, first.study.uploads))
    plain = means(found)
    moved = {found.names[key]: each.mean.to_numpy() for key, each in found.adjusted.items()}
    np.testing.assert_allclose(moved["East · Tea"], 1.1 * plain["East · Tea"])
    np.testing.assert_allclose(moved["Total"], plain["Total"] + 0.1 * plain["East"])


def test_prices_keep_their_decimals_in_a_grid_with_large_amounts():
    table = rows()
    table["Units"] *= 1000
    (grid,) = App("compare", study(table, among="all", panel="grid")).test.dataframe
    columns = json.loads(grid.proto.columns)
    formats = {columns[name]["type_config"]["format"] for name in grid.value.columns[1:]}
    assert formats == {"%,.2f"}
