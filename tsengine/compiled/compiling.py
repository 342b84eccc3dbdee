"""How the kernel is compiled, and how the compiled code is kept between runs."""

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

# A server puts here a way to have the kernel compiled apart. It is called before a function's first
# use, with a test of whether that function is on disk yet.
before_loading: Callable[[Callable[[], bool]], None] | None = None


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """For a function that only other compiled functions call. It is cached as a part of them."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # quicker to compile
    return numba.njit(function, **_OPTIONS, **options)


def in_place(function: Callable[..., Any]) -> Any:
    """As `compiled`, for a function that neither allocates an array nor returns one.

    It runs without reference counts, so its slices are free. numba has no public switch for that.
    """
    return compiled(function, _nrt=False)


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that Python calls. It is cached on disk, where the disk allows."""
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
    """As `entry_point`, for a function whose last parameter is `stop`, which callers leave out."""
    run = entry_point(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        result = run(*arguments, current_job().stop)
        checkpoint()  # so that nobody sees what a stopped function left
        return result

    return call


def _recompiled(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Compiled into an emptied cache or, if that cannot be written, for this process alone."""
    with suppress(OSError, RuntimeError):
        dispatcher = numba.njit(function, cache=True, **_OPTIONS)
        dispatcher.recompile()  # which empties the function's cache
        dispatcher.compile(tuple(numba.typeof(argument) for argument in arguments))
        return dispatcher
    return numba.njit(function, **_OPTIONS)
