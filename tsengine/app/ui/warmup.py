"""The first fit after installing compiles the kernel, so a server starts on one at once.

A process of its own does the compiling. In the server, that would slow every page while it lasts,
and leave the compiler's memory behind.
"""

import gc
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import tsengine as ts
from tsengine import memory
from tsengine.cancellation import checkpoint
from tsengine.compiled import compiling

warm = threading.Event()
_compiler_started = threading.Lock()  # taken once, and never released
_compiler_ended = threading.Event()


def prepare() -> None:
    """Before a page, which may itself need the kernel."""
    memory.keep_little()
    compiling.before_loading = _wait_for_compiler


@cache
def start() -> None:
    threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    _usual_fit()
    gc.collect()
    gc.freeze()  # the libraries are loaded, and later collections need not go through them
    warm.set()


def _wait_for_compiler(is_on_disk: Callable[[], bool]) -> None:
    """If the compiler fails, the server finds nothing on disk, and compiles for itself."""
    while not is_on_disk():
        if _compiler_started.acquire(blocking=False):
            threading.Thread(target=_run_compiler, daemon=True).start()
        if _compiler_ended.wait(0.1):
            return
        checkpoint()


def _run_compiler() -> None:
    with suppress(OSError):
        subprocess.run([sys.executable, "-m", __name__], cwd=Path(ts.__file__).parents[1])
    _compiler_ended.set()


def _usual_fit() -> None:
    ts.forecast(ts.example("births")["births"], 1)


def _use_the_whole_kernel() -> None:
    """In the order in which a first visit needs it."""
    births = ts.example("births")["births"]
    ts.decompose(births)
    _usual_fit()
    ts.auto_arima(ts.example("co2")["co2"])  # a search across gaps
    ts.ets(births, "MAM")


if __name__ == "__main__":
    _use_the_whole_kernel()
