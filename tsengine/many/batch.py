"""Send series to an executor a few at a time, and gather their forecasts."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

import pandas as pd

from tsengine.automatic.assumptions import Overrides
from tsengine.automatic.specification import Specification, forecast
from tsengine.cancellation import Cancelled
from tsengine.data.dataset import Dataset
from tsengine.data.description import Description
from tsengine.data.examples import load_example
from tsengine.errors import AnalysisError
from tsengine.many.outcome import Outcome, outcome_of, outcome_table
from tsengine.models.base import require_horizon

# A task must be large enough to be worth sending, but brief, since cancelling waits for it.
TASK_SERIES = 8
TASK_POINTS = 600
MOST_PENDING_TASKS = 1000
IDLE_SECONDS = 60
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

Job = Callable[[], Outcome]  # the work on one series, which can be sent to another process

# Not loky's reusable executor: that is one for each thread, and so for each visitor.
_pools: dict[int, Executor] = {}
_pools_lock = threading.Lock()


def forecast_many(
    data: Mapping[Any, pd.Series],
    horizon: int,
    executor: Executor | None = None,
    descriptions: Mapping[Any, Description] | None = None,
) -> pd.DataFrame:
    """Give every series the automatic forecast, in parallel.

    Parameters
    ----------
    data : mapping of pandas.Series, or pandas.DataFrame
        The series, by name.
    horizon : int
        The number of steps ahead.
    executor : concurrent.futures.Executor, optional
        Where to run, such as a Dask client's `get_executor()`. By default, on all local cores.
    descriptions : mapping of Description, optional
        A description for any of the series. By default it comes from the data set or the name.

    Returns
    -------
    pandas.DataFrame
        A row for each series and future date, with the forecast, its bands, the model and its
        holdout errors. A series that cannot be forecast has one row, which gives the `reason`.

    Examples
    --------
    >>> import tsengine as ts
    >>> from concurrent.futures import ThreadPoolExecutor
    >>> with ThreadPoolExecutor(1) as executor:
    ...     table = ts.forecast_many(ts.example("nile"), 2, executor)
    >>> table["date"].astype(str).tolist()
    ['1971', '1972']
    """
    if not isinstance(data, Mapping | pd.DataFrame):
        raise AnalysisError("Pass a mapping of names to series, such as {'sales': y}.")
    if isinstance(data, pd.DataFrame) and not data.columns.is_unique:
        raise AnalysisError("Several columns have the same name. Rename them so that they differ.")
    if not isinstance(descriptions, Mapping | None):
        raise AnalysisError("Pass the descriptions as a mapping of names to ts.Description.")
    known = {key: data.description(key) for key in data} if isinstance(data, Dataset) else {}
    batch = Batch(dict(data), horizon, {**known, **(descriptions or {})})
    batch.finish(executor)
    return batch.table()


class Batch:
    """Forecasts in progress. Only `advance` submits work, so an abandoned batch stops by itself."""

    def __init__(
        self,
        data: Mapping[Any, pd.Series],
        horizon: int,
        descriptions: Mapping[Any, Description] | None = None,
        is_scored: bool = True,
    ) -> None:
        self.data = data
        self.horizon = require_horizon(horizon)
        self.descriptions = descriptions or {}
        self.is_scored = is_scored
        self.outcomes: dict[Any, Outcome] = {}
        self._pending: set[Future] = set()
        self._lock = threading.Lock()  # a visitor's new run may begin before the last has ended
        self._waiting = self._tasks()

    @property
    def is_done(self) -> bool:
        return len(self.outcomes) == len(self.data)

    def advance(self, executor: Executor, most_pending: int, timeout: float | None = None) -> None:
        """Submit up to `most_pending` tasks and wait for one. A low limit lets others share."""
        with self._lock:
            try:
                for task in islice(self._waiting, most_pending - len(self._pending)):
                    self._pending.add(executor.submit(_work, task))
                done, self._pending = wait(self._pending, timeout, FIRST_COMPLETED)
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

    def finish(self, executor: Executor | None) -> None:
        if not isinstance(executor, Executor | None):
            raise AnalysisError("Pass an executor. For a Dask client, pass client.get_executor().")
        try:
            while not self.is_done:
                executor = executor or local_workers()  # none are started for an empty batch
                self.advance(executor, MOST_PENDING_TASKS)
        finally:
            self.cancel()

    def cancel(self) -> None:
        """Withdraw the tasks that have not begun. A later `advance` takes up what is missing."""
        for future in self._pending:
            future.cancel()
        self._pending = set()
        self._waiting = self._tasks()

    def table(self) -> pd.DataFrame:
        return outcome_table({key: self.outcomes[key] for key in self.data if key in self.outcomes})

    def job(self, key: Any) -> Job:
        y = self.data[key]
        automatic = Specification(overrides=Overrides(description=self.descriptions.get(key)))
        return partial(outcome_of, y, self.horizon, automatic, is_scored=self.is_scored)

    def _tasks(self) -> Iterator[dict[Any, Job]]:
        task = {}
        points = 0
        for key, y in self.data.items():
            if key not in self.outcomes:
                task[key] = self.job(key)
                points += getattr(y, "size", 0)  # the worker refuses anything but a series
            if len(task) == TASK_SERIES or points >= TASK_POINTS:
                yield task
                task = {}
                points = 0
        if task:
            yield task


def _work(task: dict[Any, Job]) -> dict[Any, Outcome]:
    return {key: job() for key, job in task.items()}


def local_workers(count: int | None = None) -> Executor:
    """Return the pool that all threads share, by default of one worker a core. Idle ones exit."""
    # Unlike spawning, loky needs no `__main__` guard. Unlike forking, it is safe with threads.
    import loky

    count = count or loky.cpu_count()
    with _pools_lock:
        _load_compiled_code()  # here first, so that the workers find it compiled on disk
        with suppress(KeyError, BrokenExecutor):
            _pools[count].submit(int)  # refused if a worker has died
            return _pools[count]
        _pools[count] = loky.ProcessPoolExecutor(
            count, timeout=IDLE_SECONDS, initializer=_load_compiled_code, env=ONE_THREAD
        )
        return _pools[count]


@cache
def _load_compiled_code() -> None:
    forecast(load_example("nile")["flow"], 1)
