import tracemalloc
import weakref
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tsengine as ts
from tests.ui.driver import App, study_of
from tsengine import memory, relate
from tsengine.app.export import report, sheets
from tsengine.app.sharing import saved
from tsengine.cache import Cache, cached
from tsengine.cancellation import Job
from tsengine.data.files import grid
from tsengine.memory import MB
from tsengine.models import registry
from tsengine.relate.var import select_var_lags
from tsengine.scripting import python, r


@pytest.fixture
def leave_free(monkeypatch):
    def set_budget(megabytes):
        monkeypatch.setattr(memory, "in_use", lambda: 400 * MB - memory.KEPT_FOR_SMALL_STEPS)
        monkeypatch.setenv("TSENGINE_MEMORY_MB", str(400 + megabytes))

    return set_budget


def hours(count):
    values = np.random.default_rng(0).normal(size=count).cumsum()
    return pd.Series(values, pd.date_range("2000", periods=count, freq="h"), name="y")


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_refusal_says_what_is_needed_and_what_is_free(leave_free):
    leave_free(100)
    memory.require(100 * MB, "This")
    with pytest.raises(ts.AnalysisError, match=r"about 101 MB .* only 100 MB of the 500 MB"):
        memory.require(101 * MB, "This")


def test_a_claim_counts_against_others_until_its_job_ends(leave_free):
    leave_free(100)
    with Job().running():
        memory.require(70 * MB, "The first")
        memory.require(70 * MB, "Its next step")
        with Job().running(), pytest.raises(ts.AnalysisError, match="only 30 MB"):
            memory.require(70 * MB, "The second")
    with Job().running():
        memory.require(70 * MB, "The second")


@pytest.mark.parametrize(
    "fit",
    [
        lambda y: ts.least_squares(y, [ts.Waves(168, 20)]),
        lambda y: ts.arima(y, (12, 0, 12)),
    ],
    ids=["waves", "orders"],
)
def test_a_fit_that_has_no_room_is_refused_before_it_takes_any(leave_free, fit):
    y = hours(100_000)
    fit(hours(500))  # everything is imported now
    leave_free(15)

    def refused():
        with pytest.raises(ts.AnalysisError, match="Fitting this model to 100,000 values needs"):
            fit(y)

    assert peak_of(refused) < 15 * MB


def test_a_full_server_refuses_a_large_file_and_serves_a_small_one(leave_free):
    leave_free(0)
    app = App()
    before = app.study.analysis
    app.upload(hours(50_000).to_csv().encode())
    assert "Reading this file needs about" in app.errors
    assert app.study.analysis == before
    assert len(app.upload(hours(200).to_csv().encode()).go("forecast").study.y) == 200
    assert not app.errors


def test_a_budget_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("TSENGINE_MEMORY_MB", "1 GB")
    with pytest.raises(ts.AnalysisError, match="TSENGINE_MEMORY_MB"):
        memory.require(10 * MB, "This")


def test_the_unit_root_tests_hold_few_copies_of_a_long_series():
    y = hours(200_000)
    ts.stationarity(hours(100))
    assert peak_of(lambda: ts.stationarity(y)) < 15 * y.to_numpy().nbytes  # it tries 81 lags


def test_only_the_large_results_of_one_who_left_are_forgotten():
    cache = Cache()
    listed = cache(lambda y: [y.sum()])
    owned = [("left", hours(20_000)), ("left", hours(100)), ("stays", hours(20_001))]
    results = []
    for owner, y in owned:
        job = Job()
        job.owner = owner
        with job.running():
            results.append(listed(y))
    cache.forget_large("left")
    kept = [listed(y) is result for (_, y), result in zip(owned, results, strict=True)]
    assert kept == [False, True, True]


def test_a_result_that_lacks_a_refused_part_is_neither_given_nor_kept(leave_free):
    @Cache()
    def parts():
        with suppress(ts.AnalysisError):
            memory.require(50 * MB, "The second part")
            return ["first", "second"]
        return ["first"]

    leave_free(10)
    with pytest.raises(ts.AnalysisError, match="The second part needs"):
        parts()
    leave_free(60)
    assert parts() == ["first", "second"]


def test_large_results_are_dropped_before_a_step_is_refused(monkeypatch):
    result = weakref.ref(cached(pd.Series.cumsum)(hours(20_000)))
    monkeypatch.setattr(memory, "spare", lambda: 100 * MB if result() is None else 0)
    assert result() is not None
    memory.require(50 * MB, "This")
    assert result() is None


def test_small_results_are_dropped_only_if_that_is_not_enough(monkeypatch):
    small, large = (weakref.ref(cached(pd.Series.cumsum)(hours(n))) for n in (200, 20_000))
    monkeypatch.setattr(memory, "spare", lambda: 60 * MB * ((small() is None) + (large() is None)))
    memory.require(50 * MB, "This")
    assert small() is not None
    memory.require(100 * MB, "This")
    assert small() is None


def two_series(y):
    return pd.DataFrame({"y": y, "x": y.to_numpy()[::-1]})


LARGE_STEPS = {
    "Granger": lambda y: partial(relate.granger, relate.pair(y, two_series(y)["x"]), 12),
    "VAR": lambda y: partial(ts.var, two_series(y), 12),
    "sparse": lambda y: partial(registry.fit, y.abs(), "sparse"),
    "paths": lambda y: partial(ts.forecast(y, 100).paths, len(y) // 5),
    "PACF": lambda y: ts.correlogram(y).regressions,
    "JSON": lambda y: partial(ts.read, y.to_frame().to_json(date_format="iso").encode()),
    "saving": lambda y: partial(saved.save, study_of(y)),
    "restoring": lambda y: partial(saved.parse, saved.save(study_of(y))),
    "Python": lambda y: partial(python.series, y),
    "R": lambda y: partial(r.vector, y),
    "CSV": lambda y: partial(sheets.as_csv, two_series(y)),
    "report": lambda y: partial(report.as_html, "Title", "", {}),
    "workbook": lambda y: partial(sheets.as_excel, {"Data": two_series(y)}),
}


@pytest.mark.parametrize("name", LARGE_STEPS)
def test_a_large_step_asks_for_what_it_takes(monkeypatch, name):
    LARGE_STEPS[name](hours(500))()  # everything is imported now
    step = LARGE_STEPS[name](hours(30_000))
    granted = []

    def require(size, *_):
        granted.append(tracemalloc.get_traced_memory()[0] + size)

    monkeypatch.setattr(memory, "require", require)
    assert peak_of(step) < 1.1 * max(granted)


@pytest.mark.parametrize(
    "step",
    [
        lambda y: partial(ts.decompose, y, method="hp"),
        lambda y: partial(getattr, ts.least_squares(y, lags=[1]), "breusch_godfrey"),
        lambda y: partial(select_var_lags, two_series(y)),
    ],
    ids=["Hodrick–Prescott", "Breusch–Godfrey", "lags by BIC"],
)
def test_a_step_with_many_lags_holds_few_copies(step):
    step(hours(500))()
    y = hours(100_000)
    assert peak_of(step(y)) < 15 * y.to_numpy().nbytes


def downloaded(app):
    """The name and the content of the file that the page hands to the browser."""
    return b"".join(each.proto.bytes for each in app.test.get("bidi_component"))


def test_a_small_report_on_a_full_server_says_why_at_once(leave_free):
    leave_free(0)
    app = App("forecast", study_of(hours(100), family="naive"))
    assert "The report needs about" in app.click("Report").errors
    leave_free(1000)
    assert not app.click("Report").errors
    assert downloaded(app).partition(b".html\n")[2].startswith(b"<!doctype html>")


def test_a_refused_download_says_why_and_can_be_tried_again(leave_free):
    app = App("forecast", study_of(hours(70_000), family="naive"))
    leave_free(0)
    assert "needs about" in app.click("Excel tables").errors
    assert "needs about" in app.test.toast[0].value
    assert app.finding
    leave_free(1000)
    assert not app.click("Excel tables").errors
    assert downloaded(app).partition(b".xlsx\n")[2].startswith(b"PK")


def test_a_refused_upload_is_not_kept(leave_free):
    leave_free(0)
    app = App().upload(hours(50_000).to_csv().encode())
    assert "Reading this file needs about" in app.errors
    assert "received" not in app.test.session_state
    assert not app.test.session_state["upload"].getvalue()


def test_spaces_inside_cells_cost_no_copy_of_a_column():
    cells = pa.array(["2020-01-01 00:00", "", "shop 1"])
    assert grid._trimmed(cells) is cells
    assert grid._trimmed(pa.array(["a b", "c\xa0", "d"])).to_pylist() == ["a b", "c", "d"]
