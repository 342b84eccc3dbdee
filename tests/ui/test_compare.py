import base64
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from distributed import LocalCluster
from streamlit.testing.v1 import AppTest

import tsengine as ts
from tests.links import readable_params
from tests.series import AWKWARD
from tests.ui.driver import APP, App, study_of
from tsengine.app.analysis import batch_plan
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.choices import MOST_COMPARED, Analysis, Model, Source
from tsengine.app.analysis.sources import PASTED, Upload
from tsengine.app.analysis.study import Study
from tsengine.app.export import compare as exports
from tsengine.app.export.sheets import as_csv
from tsengine.app.ui import warmup, workers
from tsengine.data.dataset import Dataset
from tsengine.data.examples import EXAMPLES

FEW = {"among": "chosen", "members": ("USA", "CAN", "JPN")}
HOSTILE = "=![x](y) <b>"


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr(warmup, "start", lambda: None)


def visit(source=None, uploads=None, **choices):
    app = AppTest.from_file(APP, default_timeout=120)
    analysis = Analysis(source=source or Source()).choose(**choices)
    app.session_state.study = Study.open(analysis, uploads or {})
    return app.switch_page("pages/compare.py").run()


def visit_file(columns, **choices):
    table = pd.DataFrame(columns)
    table.insert(0, "year", range(1990, 1990 + len(table)))
    upload = Upload("panel.csv", table.to_csv(index=False).encode())
    return visit(Source(kind="file", digest=upload.digest), {upload.digest: upload}, **choices)


def finding(app):
    assert not app.exception and not [error.value for error in app.error]
    return next(text.value for text in app.markdown if text.value.startswith("#####"))


def click(app, label):
    return next(button for button in app.button if label in button.label).click().run()


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def values(trace):
    return np.frombuffer(base64.b64decode(trace["y"]["bdata"]))


def batch(app):
    return app.session_state.batch[1]


def walk(seed, n=30):
    return 100 + np.random.default_rng(seed).normal(1, 2, n).cumsum()


@pytest.mark.parametrize("panel", ["charts", "overlay", "table", "map"])
def test_every_panel_shows_the_data_before_any_worker_starts(panel, monkeypatch):
    monkeypatch.setattr(workers, "take_turn", None)
    app = visit(panel=panel)
    assert "ready to forecast" in finding(app)
    assert figures(app) or len(app.dataframe[0].value) > 200
    assert "USA" in batch(app).data and "WLD" not in batch(app).data


@pytest.mark.parametrize("processes", ["", "1"])
def test_one_click_gives_each_series_its_own_forecast(processes, monkeypatch):
    monkeypatch.setenv("TSENGINE_WORKERS", processes)
    app = click(visit(panel="table", **FEW), "Forecast all")
    assert "3 of 3 series are forecast 10 steps ahead" in finding(app)
    expected = [ts.forecast(ts.example("gdp")[key], 10).centre.iloc[-1] for key in FEW["members"]]
    assert list(app.dataframe[0].value["Forecast"]) == pytest.approx(expected)


def test_a_link_that_says_started_restores_the_results():
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(readable_params(Analysis().choose(started=True, panel="map", **FEW)))
    app.switch_page("pages/compare.py").run()
    assert "3 of 3" in finding(app)
    (figure,) = figures(app)
    shaded = figure["data"][1]
    assert shaded["locations"] == [shape["id"] for shape in shaded["geojson"]["features"]]
    assert shaded["locations"] == ["USA", "CAN", "JPN"]
    assert json.loads(app.get("plotly_chart")[0].proto.config)["topojsonURL"].startswith("data:")


def test_the_indexed_overlay_meets_at_100():
    (figure,) = figures(visit(started=True, panel="overlay", indexed=True, **FEW))
    lines = {trace["name"]: values(trace) for trace in figure["data"]}
    for name in ("United States", "Canada", "Japan"):
        assert (lines[name][-1], lines[f"{name}, forecast"][0]) == pytest.approx((100, 100))
    assert figure["layout"]["yaxis"]["title"]["text"].startswith("last value = 100")


@pytest.mark.parametrize("alike", [False, True])
def test_a_row_opens_in_the_six_steps_with_the_same_forecast(alike):
    chosen = {"family": "drift", "last": "2005", "transform": "none"}
    app = visit(started=True, alike=alike, **FEW, **chosen)
    kept = batch(app)
    study = click(app, "Japan").session_state.study
    assert (app.title[0].value, study.key) == ("Data", "JPN")
    assert study.forecast.index[0].year == (2006 if alike else 2018)
    np.testing.assert_allclose(kept.outcomes["JPN"].numbers[:, 0], study.forecast.centre)
    assert batch(app.switch_page("pages/compare.py").run()) is kept


def test_a_regressor_explains_every_series_but_itself():
    app = visit(started=True, alike=True, family="arima", terms=(ts.Regressor("CAN"),), **FEW)
    outcomes, study = batch(app).outcomes, app.session_state.study
    np.testing.assert_allclose(outcomes["USA"].numbers[:, 0], study.forecast.centre)
    assert "is a regressor in the model for the others" in outcomes["CAN"].reason


def test_cancel_keeps_what_is_done_and_the_rest_can_follow(monkeypatch):
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr(workers, "take_turn", lambda batch: batch.advance(thread, 1))
        app = visit(started=True, among="groups").run()
        assert app.get("progress")
        done = len(batch(click(app, "Cancel").run()).outcomes)
        assert done == 16 and "16 of" in finding(app)
        assert len(batch(click(app, "Forecast the rest")).outcomes) == 24


def test_an_upload_stays_text_and_stays_with_its_visitor():
    app = visit_file({HOSTILE: walk(1), "b": walk(2), "c": [1, 2] + [None] * 28}, started=True)
    assert "2 of 3" in finding(app) and HOSTILE not in finding(app)
    assert any("at least 3 values" in caption.value for caption in app.caption)
    assert "Map" not in app.button_group(key="panel").options
    tidy = BatchResults(batch(app), app.session_state.study).tidy
    assert f"'{HOSTILE},'{HOSTILE}" in as_csv(tidy).decode()
    app.button_group(key="panel").set_value("overlay").run()
    assert all("<b>" not in trace["name"] for trace in figures(app)[0]["data"])
    assert "&lt;b&gt;" in figures(app)[0]["layout"]["annotations"][0]["text"]
    other = visit()
    assert HOSTILE not in batch(other).data and not batch(other).outcomes


def test_a_file_of_countries_gets_a_map():
    app = visit_file({"France": walk(1), "DEU": walk(2), "Other": walk(3)}, panel="map")
    assert sorted(figures(app)[0]["data"][1]["locations"]) == ["DEU", "FRA"]


def test_only_the_flags_that_are_raised_are_explained():
    clean = {"a": walk(1), "b": walk(2)}
    for columns, count in ((clean, 0), (clean | {"c": [1, None, *walk(3, 28)]}, 1)):
        app = visit_file(columns, started=True, panel="table")
        captions = " ".join(caption.value for caption in app.caption)
        assert captions.count("“gaps” means") == count and "“stale”" not in captions
        assert bool(count) == ("means that" in captions)


def test_the_limits_are_stated_and_kept():
    app = visit_file({f"p{i}": walk(i, 5) for i in range(MOST_COMPARED + 1)}, chart_page=999)
    assert len(batch(app).data) == MOST_COMPARED and len(figures(app)) == MOST_COMPARED % 6
    assert any("the first 1,000 of 1,001" in caption.value for caption in app.caption)
    long = study_of(pd.Series(walk(0, batch_plan.MOST_POINTS + 1)))
    job = batch_plan.StudyBatch(long, batch_plan.BatchPlan.of(long, ["y"])).job("y")
    assert "up to 5,000 values" in job().reason


def test_one_series_gives_way_to_the_bundled_extract():
    app = visit(Source(example="nile"))
    assert "USA" in batch(app).data
    assert any("This is an example" in info.value for info in app.info)


def test_regions_come_from_the_banks_list(bank):
    app = visit(Source(kind="bank", indicators=("NY.GDP.PCAP.CD",)))
    app.selectbox("among").set_value("North America").run()
    assert sorted(batch(app).data) == ["BMU", "CAN", "USA"]


def test_the_app_uses_the_scheduler_that_it_is_given(monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "OwnThread", None)
    health = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "protocol": "tcp", "local_directory": str(tmp_path)}
    options |= {"dashboard_address": None, "scheduler_kwargs": health}
    with LocalCluster(n_workers=1, processes=False, **options) as cluster:
        monkeypatch.setenv("TSENGINE_DASK_SCHEDULER", cluster.scheduler_address)
        assert "3 of 3" in finding(visit(started=True, **FEW))
        workers._dask(cluster.scheduler_address).client.close()
    st.cache_resource.clear()


@pytest.mark.parametrize(
    ("name", "value"), [("TSENGINE_DASK_SCHEDULER", "tcp://127.0.0.1:0"), ("TSENGINE_WORKERS", "x")]
)
def test_a_bad_setting_is_named_and_the_batch_stops(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    app = visit(started=True, **FEW)
    assert name in app.error[0].value.replace("\\", "")
    assert not app.session_state.study.analysis.comparing.started


def test_my_choices_leave_a_value_out_of_its_own_series_only():
    a, b = walk(1), walk(2)
    a[5] = 8764
    app = visit_file({"a": a, "b": b}, started=True, alike=True, family="mean", blanked=("1995",))
    means = [batch(app).outcomes[key].numbers[0, 0] for key in "ab"]
    assert means == pytest.approx([np.delete(a, 5).mean(), b.mean()], rel=1e-2)
    assert batch(app).outcomes["b"].flags.count("gaps") == 0


@pytest.mark.parametrize("name", ["awkward", *(k for k in EXAMPLES if len(ts.example(k)) > 1)])
def test_every_series_goes_through_every_panel(name):
    data = Dataset(title="Awkward", series={k: ts.checked(y).rename(k) for k, y in AWKWARD.items()})
    source = Source(kind="file", digest="test") if name == "awkward" else Source(example=name)
    held = {source: data} if name == "awkward" else {}
    app = App("compare", Study.open(Analysis(source=source).choose(started=True), {}, held))
    for panel in ("charts", "overlay", "table"):
        app.choose(panel=panel)
        assert not app.errors and "forecast" in app.finding
        assert not re.search(r"\b(nan|inf|None|undefined)\b", app.text)
        assert panel == "table" or all(figure["data"] for figure in figures(app.test))
    assert batch(app.test).is_done


def test_the_overlay_has_fans_in_distinct_colours_with_labels_that_do_not_collide():
    alike = {name: walk(1) + 0.01 * i for i, name in enumerate("abcdef")}
    (figure,) = figures(visit_file(alike, started=True, panel="overlay"))
    traces = {trace["name"]: trace for trace in figure["data"]}
    labels = figure["layout"]["annotations"]
    colours = [label["font"]["color"] for label in labels]
    assert colours == [traces[name]["line"]["color"] for name in alike] and len(set(colours)) == 6
    low, high = figure["layout"]["yaxis"]["range"]
    places = np.array([label["ay"] for label in labels])
    assert np.diff(places).min() > (high - low) / 25 and low < places.min() < places.max() <= high
    expected = ts.forecast(pd.Series(alike["a"]), 10).interval(80)["lower"]
    np.testing.assert_allclose(values(traces["a, 80% interval"])[1:], expected, rtol=1e-3)


def test_no_table_has_an_empty_cell_that_would_sort_as_zero():
    columns = {"a": walk(1), "b": walk(2), "debt": -walk(3), "c": [1, 2] + [None] * 28}
    app = visit_file(columns, started=True, panel="table")
    tables = [table.value for table in app.dataframe]
    assert [list(table["Series"]) for table in tables] == [["a", "b"], ["debt"], ["c"]]
    assert ["Growth, %" in table for table in tables] == [True, False, False]
    assert all(table.notna().all(axis=None) for table in tables)


def visit_panel(**choices):
    rows = [
        (year, country, 100 * size + year % 7, size + year % 3)
        for size, country in enumerate(["France", "Spain", "Italy"], 1)
        for year in range(1990, 2015)
    ]
    table = pd.DataFrame(rows, columns=["Year", "Country", "Sales", "Staff"])
    upload = Upload("panel.csv", table.to_csv(index=False).encode())
    return visit(Source(kind="file", digest=upload.digest), {upload.digest: upload}, **choices)


def test_one_measure_of_a_panel_can_be_kept():
    app = visit_panel(panel="table", started=True)
    assert app.selectbox("among").options[:2] == ["Only Sales (3)", "All series (6)"]
    assert "ranges from" in finding(app) and ":gray[Sales]" in [each.value for each in app.markdown]
    app.selectbox("among").set_value("all").run()
    assert finding(app).endswith("6 of 6 series are forecast 10 steps ahead.")
    app.selectbox("measure").set_value("Staff").run()
    table = app.dataframe[0].value
    assert list(table["Series"]) == ["France", "Spain", "Italy"] and table["Last value"].max() < 10
    app.button_group(key="panel").set_value("map").run()
    assert figures(app)[0]["data"][1]["locations"] == ["FRA", "ESP", "ITA"]


def test_one_indicator_of_the_banks_can_be_kept():
    codes = ("NY.GDP.PCAP.CD", "SP.POP.TOTL")
    app = visit(Source(kind="extract", indicators=codes, countries=("POL", "PRT")), panel="table")
    app.selectbox("measure").set_value("Population, total").run()
    assert ":gray[Population, total]" in [each.value for each in app.markdown]
    assert list(batch(app).data) == ["POL:SP.POP.TOTL", "PRT:SP.POP.TOTL"]
    assert list(app.dataframe[0].value["Series"]) == ["Poland", "Portugal"]


@pytest.mark.parametrize("panel", ["charts", "overlay", "table", "map"])
def test_downloads_hold_the_series_on_screen_and_no_other(panel):
    app = visit_panel(among="only Staff", started=True, panel=panel)
    results = BatchResults(batch(app), app.session_state.study)
    body = exports.report(results).split("<body>")[1]
    assert "<h1>Staff</h1>" in body and "Spain" in body and "Sales" not in body
    assert body.count("<figure") == len(figures(app))
    sheets = pd.read_excel(io.BytesIO(exports.workbook(results)), None, engine="calamine")
    expected = [outcome.numbers[-1, 0] for outcome in batch(app).outcomes.values()]
    assert list(sheets["Forecasts"]["Forecast"]) == pytest.approx(expected)
    assert len(sheets["Every date"]) == 3 * 10


def test_the_script_of_pasted_data_holds_and_forecasts_the_series_on_screen(monkeypatch):
    table = pd.DataFrame({"salary": walk(0), "a": walk(1), "b": walk(2)}).round(2)
    upload = Upload(PASTED, table.to_csv(index=False).encode())
    picked = {"among": "chosen", "members": ("a", "b"), "horizon": 4, "started": True}
    app = visit(Source(kind="file", digest=upload.digest), {upload.digest: upload}, **picked)
    script = exports.python_script(BatchResults(batch(app), app.session_state.study))
    made = {}
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr("tsengine.many.batch.local_workers", lambda: thread)
        exec(script, made)
    pd.testing.assert_frame_equal(made["table"], batch(app).table())
    assert "salary" not in script


def test_dates_and_flags_have_room_and_a_pinned_models_rank_comes_first():
    app = visit_file(
        {"a": walk(1), "b": [1, None, *walk(2, 12), *[None] * 16]}, started=True, panel="table"
    )
    (table,) = app.dataframe
    assert table.value["Flags"][1].startswith("short, gaps")
    widths = {name: column.get("width") for name, column in json.loads(table.proto.columns).items()}
    assert widths["Flags"] > 7 * len(table.value["Flags"][1])
    assert sum(widths[name] for name in table.value.loc[:, :"Error, %"]) < 1080  # at 1,280 px
    pinned = App("model", family="arima", pinned=(Model(family="arima", d=1),), tab="pinned")
    assert pinned.table("Rank").columns[0] == "Rank"
