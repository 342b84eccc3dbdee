"""The memory budget: large steps say what they need before they begin, and may be refused."""

import ctypes
import gc
import math
import os
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil

from tsengine.cancellation import current_job, running_jobs
from tsengine.errors import AnalysisError

MB = 1_000_000
SMALL = 5 * MB  # a smaller step is never refused
KEPT_FOR_SMALL_STEPS = 20 * MB
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
M_TRIM_THRESHOLD = -1  # the options of mallopt(3)
M_MMAP_THRESHOLD = -3
M_ARENA_MAX = -8

_lock = threading.Lock()
when_short: list[Callable[[], None]] = []  # these free recomputable results, mildest first


def budget() -> int:
    """Return the budget in bytes: the host's setting, or else the container's or machine's size."""
    setting = os.environ.get("TSENGINE_MEMORY_MB")
    if not setting:
        return _installed()
    if not setting.isdecimal():
        raise AnalysisError("This server's TSENGINE_MEMORY_MB must be a whole number.")
    return int(setting) * MB


@cache
def _installed() -> int:
    sizes = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            sizes.append(int(Path(path).read_text()))
    return min(sizes)


def in_use() -> int:
    return psutil.Process().memory_info().rss


def spare() -> int:
    """Return the bytes that this job may take, after the claims of the other running jobs."""
    claimed = sum(job.claim for job in running_jobs() if job is not current_job())
    return max(0, budget() - KEPT_FOR_SMALL_STEPS - in_use() - claimed)


def require(size: float, step: str, remedy: str = "Choose fewer dates on the Data page") -> None:
    """Claim `size` more bytes until this job's next large step, or raise if they are not free."""
    if size < SMALL:
        return
    with _lock:
        for free_results in when_short:
            if size > spare():
                free_results()
                gc.collect()
                release_freed_memory()
        free = spare()
        if size > free:
            refusal = (
                f"{step} needs about {math.ceil(size / MB):,} MB of memory, and only "
                f"{free // MB:,} MB of the {budget() // MB:,} MB allowed here are free. "
                f"{remedy}, try again later, or use a computer with more memory."
            )
            current_job().refusals.append(refusal)
            raise AnalysisError(refusal)
        current_job().claim = int(size)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Raise if memory was refused in the block, so that no result depends on what was free."""
    refusals = current_job().refusals
    earlier = len(refusals)
    yield
    if len(refusals) > earlier:
        raise AnalysisError(refusals[earlier])


def release_freed_memory() -> None:
    """Return freed memory to the system. glibc would keep it for the next large step."""
    if _glibc():
        _glibc().malloc_trim(0)


@cache
def limit_allocator_caches() -> None:
    """Stop the allocators, and each of a server's threads, from holding on to their peak memory."""
    import pyarrow as pa

    pa.set_memory_pool(pa.system_memory_pool())
    if _glibc():
        _glibc().mallopt(M_ARENA_MAX, 1)
        _glibc().mallopt(M_MMAP_THRESHOLD, 4 * MB)
        _glibc().mallopt(M_TRIM_THRESHOLD, 16 * MB)


@cache
def _glibc() -> Any:
    """Load glibc, or return None on a system with another C library."""
    name, _ = platform.libc_ver()
    return ctypes.CDLL(None) if name == "glibc" else None
