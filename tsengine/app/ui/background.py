"""Calls to a service that may hang. They run in threads, so that no page has to wait for them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

import streamlit as st

Value = TypeVar("Value")

PATIENCE = 1.5  # seconds that a page waits for a new task, to spare a quick one a second drawing


class Task(Generic[Value]):
    def __init__(self, work: Callable[[], Value]) -> None:
        self._started = time.monotonic()
        self._future: Future[Value] = Future()
        # A daemon, as a pool's thread would keep the server from stopping.
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[], Value]) -> None:
        try:
            self._future.set_result(work())
        except Exception as error:
            self._future.set_exception(error)

    @property
    def has_ended(self) -> bool:
        return self._future.done()

    def is_done(self) -> bool:
        """Tell whether the task has ended, waiting until PATIENCE seconds after its start."""
        wait([self._future], timeout=max(0, self._started + PATIENCE - time.monotonic()))
        return self.has_ended

    def result(self) -> Value:
        """Return the task's result, or raise its exception."""
        return self._future.result()


@st.fragment(run_every=1)
def rerun_when_done(task: Task) -> None:
    if task.is_done():
        st.rerun()
