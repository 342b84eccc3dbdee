"""Keep linear algebra on one thread: on matrices this small, more only wait for each other.

On a busy machine that waiting costs ten times the work itself.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread. The first caller sets this for the process; the last lifts it."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
