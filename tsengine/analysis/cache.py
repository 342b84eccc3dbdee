"""One bounded cache of results for all visitors, keyed on the whole content of the inputs.

Reaching an entry takes the very values that made it, so it can show nobody anything new.
"""

import hashlib
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import pandas as pd
from cachetools import LRUCache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
BUDGET_BYTES = 120_000_000
BYTES_AN_ENTRY, BYTES_A_POINT = 30_000, 100  # generous: a fit holds about ten arrays

_entries: LRUCache = LRUCache(BUDGET_BYTES, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def digest(y: pd.Series) -> str:
    """Of every value and date, and the name."""
    stamps = y.index.to_numpy() if isinstance(y.index, pd.RangeIndex) else y.index.asi8
    content = hashlib.sha256(y.to_numpy(float).tobytes())
    content.update(stamps.tobytes())
    content.update(f"{y.index.dtype} {y.index.name} {y.name}".encode())
    return content.hexdigest()


def _key(value: Any, sizes: list[int]) -> object:
    if isinstance(value, pd.Series):
        sizes.append(len(value))
        return digest(value)
    if isinstance(value, dict):
        return tuple((name, _key(item, sizes)) for name, item in value.items())
    sizes.append(len(getattr(value, "y", ())))  # a result, which the key keeps alive
    return type(value), value


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For pure functions of series, earlier results and hashable choices."""

    @wraps(function)
    def remembered(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        sizes: list[int] = []
        inputs = dict(enumerate(args)) | kwargs | {"progress": None}  # it changes no result
        key = function, _key(inputs, sizes)
        with _lock:
            entry = _entries.get(key)
        if entry is None:
            size = min(BYTES_AN_ENTRY + BYTES_A_POINT * sum(sizes), BUDGET_BYTES // 2)
            entry = function(*args, **kwargs), size
            with _lock:
                _entries[key] = entry
        return entry[0]

    return remembered
