"""Bounded caches of results, keyed on the whole content of the inputs.

Only a caller who has the same inputs can reach an entry, so visitors can safely share a cache.
"""

import hashlib
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache

from tsengine import memory
from tsengine.cancellation import checkpoint, current_job

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
BUDGET_BYTES = 120_000_000
BYTES_AN_ENTRY = 30_000
BYTES_A_POINT = 100  # generous: a fit holds about ten arrays
WORKING_BYTES_A_POINT = 75  # what one step takes while it runs, beyond the steps that it calls
LARGE_ENTRY = 1_000_000


class CachedResult(NamedTuple):
    result: Any
    size: int
    owner: str  # of the job that computed it


class Cache:
    """A decorator for pure functions of series, earlier results and hashable choices."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._budget = budget
        self._entries: LRUCache = LRUCache(budget, getsizeof=lambda entry: entry.size)
        self._lock = threading.Lock()

    def __call__(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            checkpoint()
            if not self._budget:
                return function(*args, **kwargs)
            lengths: list[int] = []
            # A progress callback changes no result.
            named = {name: value for name, value in kwargs.items() if name != "progress"}
            key = function, _key(args, lengths), _key(named, lengths)
            with self._lock:
                entry = self._entries.get(key)
            if entry is None:
                longest = max(lengths, default=0)
                memory.require(WORKING_BYTES_A_POINT * longest, f"Working on {longest:,} values")
                size = min(BYTES_AN_ENTRY + BYTES_A_POINT * sum(lengths), self._budget // 2)
                with memory.all_or_nothing():
                    entry = CachedResult(function(*args, **kwargs), size, current_job().owner)
                with self._lock:
                    self._entries[key] = entry
            return entry.result

        return wrapper

    def forget_large(self, owner: str | None = None) -> None:
        """Drop all large results, or this owner's and those that were computed outside any job."""
        with self._lock:
            for key, entry in list(self._entries.items()):
                if entry.size > LARGE_ENTRY and (owner is None or entry.owner in (owner, "")):
                    del self._entries[key]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


cached = Cache()  # the app's, shared by all visitors
uncached = Cache(0)
memory.when_short += [cached.forget_large, cached.clear]


def digest(y: pd.Series) -> str:
    """Hash every value and date of a series, and its name."""
    stamps = y.index.to_numpy() if isinstance(y.index, pd.RangeIndex) else y.index.asi8
    content = hashlib.sha256(np.ascontiguousarray(y.to_numpy(float)).data)
    content.update(np.ascontiguousarray(stamps).data)
    content.update(f"{y.index.dtype} {y.index.name} {y.name}".encode())
    return content.hexdigest()


def _key(value: Any, lengths: list[int]) -> object:
    """Build a hashable key, and add to `lengths` that of each series that the entry keeps alive."""
    if isinstance(value, pd.Series):
        lengths.append(len(value))
        return digest(value)
    if isinstance(value, dict):
        return tuple((name, _key(item, lengths)) for name, item in value.items())
    if isinstance(value, tuple | list):
        return type(value), tuple(_key(item, lengths) for item in value)
    lengths.append(len(getattr(value, "y", ())))  # an earlier result
    return type(value), value
