import os
import signal
import subprocess
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import tsengine as ts
from tsengine.automatic.specification import ForecastPipeline, Specification
from tsengine.backtest import holdout
from tsengine.data.dataset import Dataset
from tsengine.data.examples import load_example
from tsengine.many.batch import TASK_SERIES, Batch, local_workers
from tsengine.many.outcome import outcome_of

GDP = load_example("gdp")
SOME = {key: GDP[key] for key in list(GDP)[:40] if len(GDP[key]) > 2}
AIRLINE = load_example("airline")["passengers"]


def here(data, horizon):
    with ThreadPoolExecutor(1) as thread:
        return ts.forecast_many(data, horizon, thread)


def assert_equals_single_calls(table, data, horizon):
    assert list(table["series"].unique()) == list(data)
    for key, rows in table.groupby("series"):
        single = ts.forecast(data[key], horizon)
        assert list(rows["date"]) == list(single.index)
        np.testing.assert_allclose(rows["forecast"], single.centre, rtol=1e-9)
        for level in (80, 95):
            ends = rows[[f"lower_{level}", f"upper_{level}"]]
            np.testing.assert_allclose(ends, single.interval(level), rtol=1e-9)


def test_local_workers_give_what_single_calls_give():
    data = SOME | {"airline": AIRLINE, "undated": AIRLINE.reset_index(drop=True)}
    assert_equals_single_calls(ts.forecast_many(data, 5), data, 5)


def test_every_thread_gets_the_same_workers():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(local_workers).result() is local_workers()


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text(
        "import tsengine as ts\nprint('started')\n"
        "print(len(ts.forecast_many({n: [1, 3, 2, 5, 4, n] for n in range(20)}, 3)))"
    )
    env = os.environ | {"PYTHONPATH": str(Path(ts.__file__).parents[1])}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=env)
    assert (done.stdout.split(), done.stderr) == (["started", "60"], "")


def test_a_dask_cluster_gives_the_same_even_when_a_worker_is_killed(tmp_path):
    expected = here(SOME, 4)  # which also compiles the kernel for the workers
    health = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # it always serves /health
    quiet = {"dashboard_address": None, "scheduler_kwargs": health}
    options = {"host": "127.0.0.1", "local_directory": str(tmp_path), **quiet}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with Client(cluster) as client:
            table = ts.forecast_many(SOME, 4, client.get_executor())
            assert_equals_single_calls(table, SOME, 4)

        def fatal_once(key, job):
            if key == victim and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return job()

        victim = list(SOME)[20]
        with Client(cluster) as client:
            batch = Batch(SOME, 4)
            batch.job = lambda key: partial(fatal_once, key, Batch.job(batch, key))
            while not batch.is_done:
                batch.advance(client.get_executor(), 4)
    assert (tmp_path / "killed").exists()
    pd.testing.assert_frame_equal(batch.table(), expected)


def test_a_batch_goes_on_after_its_local_workers_died():
    batch = Batch(SOME, 2)
    batch.job = lambda key: partial(os._exit, 1)
    with pytest.raises(ts.AnalysisError, match="The workers failed"):
        batch.advance(local_workers(), 1)
    del batch.job
    while not batch.is_done:
        batch.advance(local_workers(), 4)
    assert_equals_single_calls(batch.table(), SOME, 2)


def test_a_series_that_cannot_be_modelled_gets_one_row_with_the_reason():
    bad = {"two": GDP["USA"][:2], "words": pd.Series(["a", "b", "c"]), "none": None}
    table = here({**bad, "USA": GDP["USA"]}, 3).set_index("series")
    assert list(table.index) == [*bad, "USA", "USA", "USA"]
    assert "at least 3 values" in table.loc["two", "reason"]
    assert table.loc[list(bad), "reason"].str.endswith(".").all()
    assert table.loc[list(bad), "forecast"].isna().all()
    assert (table.loc["USA", "reason"] == "").all()
    assert table["date"].dtype == GDP["USA"].index.dtype


def test_an_unexpected_failure_is_a_reason_too(monkeypatch):
    monkeypatch.setattr(ForecastPipeline, "forecast", lambda *arguments: 1 / 0)
    assert "ZeroDivisionError" in outcome_of(AIRLINE, 1, Specification()).reason


def test_each_flag_is_raised_by_its_own_cause():
    years = pd.period_range("1900", periods=120, freq="Y")
    noise = pd.Series(np.random.default_rng(3).normal(50, 1, 120), years)
    data = {
        "": noise,
        "short": noise[-12:],
        "gaps": noise.mask(years.year == 1950),
        "stale": noise[:-2],
        "residuals": noise + np.resize([9, 0, 0, 0, 0, 0, 0, 0, 0], 120),
    }
    assert list(here(data, 1)["flags"]) == list(data)


def test_growth_is_on_the_same_season_and_the_error_is_the_holdouts():
    table = here({"airline": AIRLINE, "negative": -GDP["USA"]}, 14).set_index("series")
    last, scores = table.loc["airline"].iloc[-1], holdout(AIRLINE, ts.forecast, 14).scores
    means = table.loc["airline", "mean"]
    year_before = AIRLINE.iloc[-12:].sum() + means.iloc[:2].sum()
    assert last["growth"] == pytest.approx(100 * (means.sum() / year_before - 1))
    assert (last["mase"], last["smape"]) == (scores["MASE"], scores["sMAPE"])
    assert table.loc["negative", "growth"].isna().all()


def test_a_data_frame_and_an_empty_mapping_are_taken():
    table = here(pd.DataFrame({"a": GDP["USA"], "b": GDP["CAN"]}), 1)
    assert list(table["series"]) == ["a", "b"]
    assert list(ts.forecast_many({}, 1).columns) == list(table.columns)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((AIRLINE, 3), "mapping"),
        ((SOME, 0), "horizon"),
        ((SOME, 3, "a client"), "get_executor"),
        ((pd.concat([AIRLINE, AIRLINE], axis=1), 3), "same name"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(ts.AnalysisError, match=words):
        ts.forecast_many(*arguments)


class Queue(Executor):
    """First in, first out, and one task for each call of `work`."""

    def __init__(self):
        self.tasks = []

    def submit(self, function, *arguments):
        self.tasks.append((Future(), function, arguments))
        return self.tasks[-1][0]

    def work(self):
        future, function, arguments = self.tasks.pop(0)
        future.set_result(function(*arguments))


def test_a_small_batch_does_not_wait_for_a_large_one_and_cancel_withdraws_the_rest():
    queue, large, small = Queue(), Batch(GDP, 1), Batch({"USA": GDP["USA"]}, 1)
    for _ in range(4):
        large.advance(queue, 2, timeout=0)
        small.advance(queue, 2, timeout=0)
        queue.work()
    assert small.is_done
    assert len(large.outcomes) == 2 * TASK_SERIES
    large.advance(queue, 2, timeout=0)
    large.cancel()
    assert [future.cancelled() for future, *_ in queue.tasks] == [True]


def test_a_batch_takes_descriptions_from_a_data_set_or_from_the_caller():
    y = pd.Series(np.linspace(100, 2, 30) + np.sin(np.arange(30)), name="Result")
    signed = ts.Description(kind="free")
    data = Dataset(title="", series={"y": y}, descriptions={"y": signed})
    expected = ts.forecast(y, 10, description=signed).median.iloc[-1]
    with ThreadPoolExecutor(1) as pool:
        of_data = ts.forecast_many(data, 10, pool)
        of_caller = ts.forecast_many({"y": y}, 10, pool, {"y": signed})
        bare = ts.forecast_many({"y": y}, 10, pool)
    assert of_data.forecast.iloc[-1] == of_caller.forecast.iloc[-1] == pytest.approx(expected)
    assert expected < 0 <= bare.forecast.iloc[-1]
