"""Worker processes on this machine.

loky starts fresh interpreters that do not run the main script again. So it needs no `__main__`
guard, as spawning does, and is safe in a threaded server, as forking is not.
"""

import threading
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from functools import cache

from tsengine.automatic.specification import forecast
from tsengine.data.examples import load_example

IDLE_SECONDS = 60
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

# Not loky's reusable executor: that is one for each thread, and so for each visitor.
_pools: dict[int, Executor] = {}
_lock = threading.Lock()


def local_workers(count: int | None = None) -> Executor:
    """By default one for each core. All threads share them, and they leave when idle."""
    import loky

    count = count or loky.cpu_count()
    with _lock:
        _load_kernel()  # here first, so that the workers find it compiled on disk
        with suppress(KeyError, BrokenExecutor):
            _pools[count].submit(int)  # refused if a worker has died
            return _pools[count]
        _pools[count] = loky.ProcessPoolExecutor(
            count, timeout=IDLE_SECONDS, initializer=_load_kernel, env=ONE_THREAD
        )
        return _pools[count]


@cache
def _load_kernel() -> None:
    forecast(load_example("nile")["flow"], 1)
