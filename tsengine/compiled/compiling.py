"""Decorators that compile functions with numba, and cache the compiled code on disk."""

import functools
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from tsengine.cancellation import checkpoint, current_job

# No fastmath: with it, code fresh from the compiler and code from the cache round differently.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_SOURCE_FILES = sorted(Path(__file__).parent.glob("*.py"))
_CHECKSUM = zlib.crc32(b"".join(file.read_bytes() for file in _SOURCE_FILES))

# A server sets this hook in order to compile in another process. It is called before a function's
# first use, with a test of whether that function is on disk yet.
before_loading: Callable[[Callable[[], bool]], None] | None = None


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that only other compiled functions call. It is cached as part of them."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # quicker to compile
    return numba.njit(function, **_OPTIONS, **options)


def in_place(function: Callable[..., Any]) -> Any:
    """Compile, as `compiled` does, a function that neither allocates an array nor returns one.

    It runs without reference counting, so slicing costs nothing. numba has no public switch for it.
    """
    return compiled(function, _nrt=False)


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it on disk if a folder is writable."""
    # numba's cache watches only a function's own file, and would miss a change in one it calls.
    function.__qualname__ += f"_{_CHECKSUM:x}"
    try:
        dispatcher = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder is writable
        dispatcher = numba.njit(function, **_OPTIONS)

    def is_on_disk() -> bool:
        folder = Path(str(dispatcher.stats.cache_path))
        return any(folder.glob(f"*.{function.__qualname__}-*.nbc"))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        if before_loading and not dispatcher.signatures and dispatcher.stats.cache_path:
            before_loading(is_on_disk)
        try:
            return dispatcher(*arguments)
        except MemoryError:
            raise
        except Exception:  # numba unpickles its cache, so a damaged file can raise anything
            dispatcher = _recompiled(function, arguments)
        return dispatcher(*arguments)

    return call


def stoppable_entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point, and supply the job's `stop` flag as its last argument."""
    run = entry_point(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        result = run(*arguments, current_job().stop)
        checkpoint()  # a cancelled function's result is meaningless, so it must not be returned
        return result

    return call


def _recompiled(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Compile afresh into an emptied cache or, if that cannot be written, for this process only."""
    with suppress(OSError, RuntimeError):
        dispatcher = numba.njit(function, cache=True, **_OPTIONS)
        dispatcher.recompile()  # which empties the function's cache
        dispatcher.compile(tuple(numba.typeof(argument) for argument in arguments))
        return dispatcher
    return numba.njit(function, **_OPTIONS)
