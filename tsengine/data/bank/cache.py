"""The cache of the Bank's replies, which all visitors share, in memory and on disk."""

import hashlib
import json
import os
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import platformdirs
from cachetools import LRUCache, TTLCache

from tsengine.data.bank.api import BankTimeout, BankUnreachable, Request, address, ask

FRESH_SECONDS = 24 * 3600
TIMED_OUT_SECONDS = 60  # a request that timed out is not made again for this long
DISK_BYTES = 100_000_000
MEMORY_BYTES = 20_000_000


class OldCopyWarning(UserWarning):
    """The Bank could not be reached, and the last good copy was served."""


class StillDownloading(BankTimeout):
    """The caller's deadline has passed, and the download continues in the background."""


@dataclass(frozen=True)
class CachedReply:
    """A reply from the Bank, and the time at which it was downloaded."""

    value: Any  # anything that JSON can hold
    saved: float
    note: str = ""  # set when it stands in for a download that failed


_lock = threading.Lock()
_memory: LRUCache[Path, bytes] = LRUCache(MEMORY_BYTES, getsizeof=len)
_running: WeakValueDictionary[Path, Future[CachedReply]] = WeakValueDictionary()
_timed_out: TTLCache[Path, bool] = TTLCache(1000, TIMED_OUT_SECONDS)
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """Set a deadline, after which calls get the last good copy or raise StillDownloading."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def cached(subject: str, key: object, request: Request, newer_than: float = 0) -> CachedReply:
    """Return a fresh cached reply or download one. Fall back on an old one, with a warning."""
    folder = os.environ.get("TSENGINE_CACHE_DIR") or platformdirs.user_cache_dir("tsengine")
    digest = hashlib.sha256(json.dumps([address(), subject, key]).encode()).hexdigest()
    path = Path(folder, "worldbank", f"{digest}.reply")
    newer_than = max(newer_than, time.time() - FRESH_SECONDS)
    old = _load(path)
    if old and old.saved > newer_than:
        return old
    try:
        return _run_once(path, lambda: _download(path, request, newer_than))
    except BankUnreachable:
        if old is None:
            raise
    note = (
        f"The World Bank cannot be reached. This is the last good copy of {subject}, "
        f"downloaded on {date.fromtimestamp(old.saved)}."
    )
    warnings.warn(note, OldCopyWarning, stacklevel=2)
    return CachedReply(old.value, old.saved, note)


def _run_once(path: Path, work: Callable[[], CachedReply]) -> CachedReply:
    """Run `work` in one thread, whose result or error all concurrent callers share."""

    def run(future: Future[CachedReply]) -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # waiting callers must be released on any error
            future.set_exception(error)

    with _lock:
        running = _running.get(path)
        if running is None or running.done():
            running = _running[path] = Future()
            threading.Thread(target=run, args=[running], daemon=True).start()
    deadline = _deadline.get()
    if deadline is not None and not wait([running], deadline - time.monotonic()).done:
        raise StillDownloading
    return running.result()


def _download(path: Path, request: Request, newer_than: float) -> CachedReply:
    copy = _load(path)
    if copy and copy.saved > newer_than:  # another download has just ended
        return copy
    with _lock:
        if path in _timed_out:
            raise BankTimeout
    try:
        value = ask(request)
    except BankTimeout:
        with _lock:
            _timed_out[path] = True
        raise
    now = time.time()
    if value:  # an empty reply may be a passing fault, so it is never kept
        _save(path, json.dumps([value, now]).encode())
    elif copy:
        raise BankUnreachable("its reply came back empty")
    return CachedReply(value, now)


def _load(path: Path) -> CachedReply | None:
    with _lock:
        content = _memory.get(path)
    try:
        value, saved = json.loads(content or path.read_bytes())
        return CachedReply(value, float(saved))
    except (OSError, ValueError, TypeError):  # absent or damaged
        return None


def _save(path: Path, content: bytes) -> None:
    with _lock, suppress(ValueError):  # larger than the whole cache
        _memory[path] = content
    with suppress(OSError):  # without a writable folder, memory has to do
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_stem(uuid.uuid4().hex)
        draft.write_bytes(content)
        draft.replace(path)  # other processes never see half a file
        used = 0
        files = path.parent.glob("*.reply")
        for file in sorted(files, key=lambda file: file.stat().st_mtime_ns, reverse=True):
            used += file.stat().st_size
            if used > DISK_BYTES:  # the oldest go first
                file.unlink()
