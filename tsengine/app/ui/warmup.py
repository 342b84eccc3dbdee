"""Compile the engine and make a first forecast as soon as a server starts.

A separate process does the compiling. In the server itself, that would slow every page while it
lasts, and leave the compiler's memory behind.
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
    """Set up the process before the first page runs, since that page may need compiled code."""
    memory.limit_allocator_caches()
    compiling.before_loading = _wait_for_compiler


@cache
def start() -> None:
    threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    ts.forecast(ts.example("births")["births"], 1)
    gc.collect()
    gc.freeze()  # the libraries are loaded, and later collections need not go through them
    warm.set()


def _wait_for_compiler(is_on_disk: Callable[[], bool]) -> None:
    """Wait until a function is compiled. If the compiler fails, the server compiles it itself."""
    while not is_on_disk():
        if _compiler_started.acquire(blocking=False):
            threading.Thread(target=_run_compiler, daemon=True).start()
        if _compiler_ended.wait(0.1):
            return
        checkpoint()


def _run_compiler() -> None:
    with suppress(OSError):
        command = [sys.executable, "-m", "tsengine.app.ui.launch", "compile"]
        subprocess.run(command, cwd=Path(ts.__file__).parents[1])
    _compiler_ended.set()
