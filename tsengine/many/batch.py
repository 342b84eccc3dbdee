"""Handing series to an executor, a few at a time, and gathering what comes back."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import Any

import pandas as pd

from tsengine.cancellation import Cancelled
from tsengine.errors import AnalysisError
from tsengine.many.local import local_workers
from tsengine.many.outcome import Outcome, Planner, automatic, outcome_of
from tsengine.many.table import tidy
from tsengine.models.base import require_horizon

# A task is worth sending, and yet brief: it is what a cancel or another visitor waits for.
TASK_SERIES = 8
TASK_POINTS = 600
MOST_TASKS_OUT = 1000


def forecast_many(
    data: Mapping[Any, pd.Series], horizon: int, executor: Executor | None = None
) -> pd.DataFrame:
    """`forecast` of every series, as one table with a row for each series and future date.

    It runs on all local cores, or on `executor`, such as a Dask client's `get_executor()`.
    """
    if not isinstance(data, Mapping | pd.DataFrame):
        raise AnalysisError("Pass a mapping of names to series, such as {'sales': y}.")
    if isinstance(data, pd.DataFrame) and not data.columns.is_unique:
        raise AnalysisError("Several columns have the same name. Give each its own.")
    if not isinstance(executor, Executor | None):
        raise AnalysisError("Pass an executor. That of a Dask client is client.get_executor().")
    batch = Batch(dict(data), horizon)
    try:
        while not batch.is_done:
            executor = executor or local_workers()  # none are started for an empty batch
            batch.advance(executor, MOST_TASKS_OUT)
    finally:
        batch.cancel()
    return batch.table()


class Batch:
    """It moves only while `advance` is called, so a batch that is abandoned stops by itself."""

    def __init__(
        self, data: Mapping[Any, pd.Series], horizon: int, plan: Planner = automatic
    ) -> None:
        self.data = data
        self.horizon = require_horizon(horizon)
        self.plan = plan
        self.outcomes: dict[Any, Outcome] = {}
        self._out: set[Future] = set()
        self._turn = threading.Lock()  # a visitor's new run may begin before the last has ended
        self._waiting = self._tasks()

    @property
    def is_done(self) -> bool:
        return len(self.outcomes) == len(self.data)

    def advance(self, executor: Executor, most_out: int, timeout: float | None = None) -> None:
        """Keep `most_out` tasks with the executor, and wait for one. Few let others take turns."""
        with self._turn:
            try:
                for task in islice(self._waiting, most_out - len(self._out)):
                    self._out.add(executor.submit(_work, task, self.horizon, self.plan))
                done, self._out = wait(self._out, timeout, FIRST_COMPLETED)
                for future in done:
                    self.outcomes |= future.result()
            except Cancelled:
                self.cancel()
                raise
            except Exception as error:
                self.cancel()
                raise AnalysisError(
                    f"The workers failed ({type(error).__name__}). Check that they are running, "
                    "with this version of tsengine and enough memory, and start again."
                ) from error

    def cancel(self) -> None:
        """Withdraw the tasks that have not begun. A later `advance` takes up what is missing."""
        for future in self._out:
            future.cancel()
        self._out = set()
        self._waiting = self._tasks()

    def table(self) -> pd.DataFrame:
        return tidy({key: self.outcomes[key] for key in self.data if key in self.outcomes})

    def _tasks(self) -> Iterator[dict[Any, pd.Series]]:
        task = {}
        points = 0
        for key, y in self.data.items():
            if key not in self.outcomes:
                task[key] = y
                points += getattr(y, "size", 0)  # what is no series is refused by its worker
            if len(task) == TASK_SERIES or points >= TASK_POINTS:
                yield task
                task = {}
                points = 0
        if task:
            yield task


def _work(task: dict[Any, pd.Series], horizon: int, plan: Planner) -> dict[Any, Outcome]:
    return {key: outcome_of(y, horizon, plan) for key, y in task.items()}
