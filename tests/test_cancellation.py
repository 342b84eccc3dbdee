"""Each of these fits would run for minutes or hours if it were not stopped."""

import sys
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from subprocess import Popen

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tsengine.app.export.sheets import as_excel
from tsengine.app.ui.workers import OwnThread
from tsengine.cache import Cache
from tsengine.cancellation import Cancelled, Job, Queue, current_job
from tsengine.data.files import formats
from tsengine.many.batch import Batch
from tsengine.models.arima import estimate

PATIENCE = 60  # seconds, which only a failure uses up


def hours(count, gaps=()):
    values = np.random.default_rng(0).normal(size=count).cumsum()
    values[list(gaps)] = np.nan
    return pd.Series(values, pd.date_range("2000", periods=count, freq="h"))


def cancelled_job():
    job = Job()
    job.cancel()
    return job


@pytest.mark.parametrize("gaps", [(), range(1000, 99_000, 50)], ids=["whole", "with gaps"])
def test_a_fit_that_is_inside_the_kernel_stops(gaps, monkeypatch):
    ts.arima(hours(100), (1, 0, 0))  # compiled now
    job = Job()
    ending = Future()
    maximise = estimate.maximise_multistart

    def cancelled_on_the_way(*arguments):
        threading.Timer(0.05, job.cancel).start()
        return maximise(*arguments)

    def work():
        try:
            with job.running():
                ending.set_result(ts.arima(hours(100_000, gaps), (12, 0, 12), (3, 0, 3), 120))
        except Cancelled as stopped:
            ending.set_result(stopped)

    monkeypatch.setattr(estimate, "maximise_multistart", cancelled_on_the_way)
    threading.Thread(target=work, daemon=True).start()
    assert isinstance(ending.result(PATIENCE), Cancelled)


@pytest.mark.parametrize(
    "work",
    [
        ts.auto_arima,
        ts.find_outliers,
        lambda y: ts.fit(y, "ets"),
        lambda y: ts.forecast(y, 5),
        lambda y: ts.rolling_backtest(y, {"Naive": ts.forecaster("naive")}, 5),
    ],
    ids=["search", "outliers", "smoothing", "calendar", "backtest"],
)
def test_no_handler_takes_a_cancelled_job_for_a_failed_model(work):
    with pytest.raises(Cancelled), cancelled_job().running():
        work(hours(300))


def test_a_stopped_step_leaves_nothing_in_the_cache_and_spares_other_jobs():
    job = Job()
    y = hours(200)

    @Cache()
    def likelihood(y):
        job.cancel()
        return ts.arima(y, (2, 1, 1)).loglik

    with pytest.raises(Cancelled), job.running():
        likelihood(y)
    with Job().running():
        assert likelihood(y) == ts.arima(y, (2, 1, 1)).loglik


def test_a_batch_takes_up_the_series_at_which_it_was_stopped():
    stops = [1]

    def stop_once(job):
        if stops:
            stops.pop()
            current_job().cancel()
        return job()

    batch = Batch({"a": hours(700), "b": hours(700)}, 3)
    batch.job = lambda key: partial(stop_once, Batch.job(batch, key))
    with pytest.raises(Cancelled), Job().running():
        batch.advance(OwnThread(), 1)
    for _ in range(2):
        batch.advance(OwnThread(), 1)
    assert batch.is_done


def test_reading_json_stops():
    job = Job()
    job.cancel()
    with job.running(), pytest.raises(Cancelled):
        ts.read(b'[{"year": 2001, "y": 1}, {"year": 2002, "y": 3}]')


def test_the_parser_of_a_workbook_ends_with_its_job(monkeypatch):
    parsers = []

    def endless(command, **pipes):
        parsers.append(Popen([sys.executable, "-c", "import time; time.sleep(600)"], **pipes))
        return parsers[0]

    monkeypatch.setattr(formats, "Popen", endless)
    content = as_excel({"Data": pd.DataFrame({"y": [1.0, 2.0]})})
    job = Job()
    job.cancel()
    with job.running(), pytest.raises(Cancelled):
        ts.read(content)
    assert parsers[0].returncode is not None


def in_queue(queues, work, job=None):
    """Start a thread that does the work once it has had its turn in each of the queues."""

    def run():
        with (job or Job()).running(), suppress(Cancelled), ExitStack() as turns:
            for queue in queues:
                turns.enter_context(queue.turn())
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def test_a_queue_runs_one_block_at_a_time():
    queue = Queue(PATIENCE)
    steps = []

    def work():
        steps.append("begin")
        time.sleep(0.01)
        steps.append("end")

    for thread in [in_queue([queue], work) for _ in range(8)]:
        thread.join(PATIENCE)
    assert steps == ["begin", "end"] * 8


def test_a_block_that_outlasts_its_turn_holds_up_nobody():
    queue = Queue(0.01)
    has_run = threading.Event()
    with Job().running(), queue.turn():
        in_queue([queue], has_run.set)
        assert has_run.wait(PATIENCE)


def test_a_job_in_a_second_queue_gives_up_its_turn_in_the_first():
    pages, files = Queue(10 * PATIENCE), Queue(10 * PATIENCE)
    has_run = threading.Event()
    with Job().running(), pages.turn(), files.turn():
        in_queue([pages], has_run.set)
        assert has_run.wait(PATIENCE)


def test_a_job_that_was_cancelled_in_the_queue_does_no_work():
    queue = Queue(10 * PATIENCE)
    done = []
    in_queue([queue], lambda: done.append("cancelled"), cancelled_job()).join(PATIENCE)
    in_queue([queue], lambda: done.append("next")).join(PATIENCE)
    assert done == ["next"]
