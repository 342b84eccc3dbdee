"""The server's workers, which all visitors share, and each visitor's own batch."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

import streamlit as st

from tsengine.app.analysis.batch_plan import BatchPlan, StudyBatch
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.batch_scopes import Scope, scope_in_use, scopes
from tsengine.app.analysis.study import Study
from tsengine.app.ui import state
from tsengine.cancellation import checkpoint
from tsengine.errors import AnalysisError
from tsengine.many.batch import Batch, local_workers

SECONDS_A_TURN = 0.7
SECONDS_A_SERIES = 0.004  # a large batch is slow to draw, so its turns are longer
DASK_WORKERS = 8


class OwnThread(Executor):
    """An executor that works in the visitor's own run, so that it holds up nobody else."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        future.set_result(work(*args, **kwargs))
        return future


def results_for(study: Study, scope: Scope) -> BatchResults:
    """Return the results of the visitor's batch. A new plan keeps those that are still valid."""
    plan = BatchPlan.of(study, scope.keys, scope.grouping)
    earlier_plan, batch = st.session_state.get("batch", (None, None))
    if batch and (plan != earlier_plan or not study.analysis.comparing.started):
        batch.cancel()
    if plan != earlier_plan:
        earlier, batch = batch, StudyBatch(study, plan)
        if earlier:
            batch.take_over(earlier)
        st.session_state.batch = plan, batch
    return BatchResults(batch, study)


def finished_results(study: Study, only_groups: bool = False) -> BatchResults | None:
    """Finish the comparison of a file's series, if the visitor has started one."""
    if not study.analysis.comparing.started or study.analysis.source.kind != "file":
        return None
    scope = scope_in_use(study, scopes(study))
    if only_groups and not (scope.grouping and study.key in scope.grouping.groups):
        return None
    results = results_for(study, scope)
    advance(results.batch)
    return results


def with_reconciled(study: Study) -> Study:
    """Return the study with the reconciled forecasts, if Compare has been started on its group."""
    results = finished_results(study, only_groups=True)
    if results is None:
        return study
    reconciled = results.reconciliation[0]
    own = {key: reconciled[key] for key in reconciled if key not in results.batch.sums}
    return replace(study, reconciled=own)


def advance(batch: Batch, seconds: float = inf) -> None:
    executor, count = _workers()
    end = time.monotonic() + seconds
    while not batch.is_done and time.monotonic() < end:
        checkpoint()
        batch.advance(executor, 2 * count, SECONDS_A_TURN)


def take_turn(batch: Batch) -> None:
    """Advance the batch briefly and rerun the page, so that work ends when the visitor leaves."""
    try:
        advance(batch, max(SECONDS_A_TURN, SECONDS_A_SERIES * len(batch.data)))
    except AnalysisError as error:
        state.choose(started=False)
        st.session_state.refusal = error
    st.rerun()


def _workers() -> tuple[Executor, int]:
    """Return the executor and its size. The default starts no process, to suit a small host."""
    setting = os.environ.get("TSENGINE_WORKERS") or "0"
    if not setting.isdecimal():
        raise AnalysisError("This server's TSENGINE_WORKERS must be a whole number.")
    count = int(setting)
    address = os.environ.get("TSENGINE_DASK_SCHEDULER")
    if address:
        return _dask(address).executor, count or DASK_WORKERS
    if count:
        return local_workers(count), count
    return OwnThread(), 1


class DaskConnection(NamedTuple):
    """A wrapper for the client, which Streamlit refuses to cache because it is awaitable."""

    client: Any
    executor: Executor


@st.cache_resource(show_spinner=False, validate=lambda dask: dask.client.status == "running")
def _dask(address: str) -> DaskConnection:
    try:
        from distributed import Client

        client = Client(address, timeout=3, set_as_default=False)
    except (ImportError, OSError, ValueError) as error:
        raise AnalysisError(
            "The Dask scheduler cannot be reached. Whoever runs this server should check "
            "TSENGINE_DASK_SCHEDULER, and that tsengine[dask] is installed."
        ) from error
    # Not pure: equal tasks of two visitors stay apart, so that each cancels only their own.
    return DaskConnection(client, client.get_executor(pure=False))
