"""Stopping work that nobody waits for any more, and queueing work that many ask for at once.

Work runs inside `with job.running()`. Once another thread cancels the job, the work raises
`Cancelled` at its next checkpoint. Every cached step and every compiled fit is one, and long
compiled loops read the job's flag as they go.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np


class Cancelled(BaseException):
    """The signal that a job was cancelled. It is not an Exception, so error handlers skip it."""


class Job:
    def __init__(self) -> None:
        self.stop = np.zeros(1, np.bool_)  # an array, which compiled code can read without the GIL
        self.owner = ""  # the visit that it works for
        self.claim = 0  # the bytes that its latest large step asked for
        self.refusals: list[str] = []  # the message of each claim that was refused
        self.turn_over = threading.Event()  # ends its turn in a queue

    def cancel(self) -> None:
        self.stop[0] = True

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _current.set(self)
        _running.add(self)
        try:
            yield
        finally:
            _running.discard(self)
            _current.reset(token)


_NEVER_CANCELLED = Job()
_current: ContextVar[Job] = ContextVar("job")
_running: set[Job] = set()


def current_job() -> Job:
    return _current.get(_NEVER_CANCELLED)


def running_jobs() -> set[Job]:
    return _running.copy()


def checkpoint() -> None:
    if current_job().stop[0]:
        raise Cancelled


class Queue:
    """Runs blocks one at a time, since many busy threads waste most of Python's time on switching.

    A block that outlasts its turn goes on, but no longer holds up the next one.
    """

    def __init__(self, turn_seconds: float) -> None:
        self._turn_seconds = turn_seconds
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        job = current_job()
        job.turn_over.set()  # a job that waits here must not hold up another queue
        self._lock.acquire()
        turn_over = job.turn_over = threading.Event()
        threading.Thread(target=self._pass_on, args=[turn_over], daemon=True).start()
        try:
            checkpoint()
            yield
        finally:
            turn_over.set()

    def _pass_on(self, turn_over: threading.Event) -> None:
        turn_over.wait(self._turn_seconds)
        self._lock.release()
