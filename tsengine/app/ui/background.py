"""Calls to a service that may hang. They run in threads, so that no page has to wait for them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

import streamlit as st

PATIENCE = 1.5  # seconds that a page waits for a new task, so that a quick one needs no rerun


class Task(Future):
    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__()
        self._started = time.monotonic()
        # A daemon, as a pool's thread would keep the server from stopping.
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[], object]) -> None:
        try:
            self.set_result(work())
        except Exception as error:
            self.set_exception(error)

    def is_done_soon(self) -> bool:
        """Tell whether the task is done, after waiting until PATIENCE seconds from its start."""
        wait([self], timeout=max(0, self._started + PATIENCE - time.monotonic()))
        return self.done()


@st.fragment(run_every=1)
def rerun_when_done(task: Task) -> None:
    if task.is_done_soon():
        st.rerun()
