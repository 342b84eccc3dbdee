"""Calls to the Bank through wbdata, with the time-outs, retries and checks that it lacks."""

import copy
import json
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from tsengine.errors import AnalysisError
from tsengine.wording import counted

Request = Callable[[Any], Any]  # a function that calls a wbdata client

BANK_URL = "https://api.worldbank.org/v2"
TIMEOUT = (10.0, 60.0)  # seconds to connect and to reply; a good reply can take 45
PAUSES = (0.5, 1.5)  # seconds before each retry
LONGEST_WAIT = 30.0  # seconds; if the Bank asks for more, the call fails instead of waiting
PAGE_SIZE = 20_000  # pages are slow, so one must hold a yearly indicator for all economies
MAX_PAGES = 100

# The Bank's own error numbers.
ARCHIVED = "175"
INVALID = "120"

_quiet_until: dict[str, float] = {}  # by address: when the Bank will take requests again


class BankUnreachable(AnalysisError):
    """The Bank gave no usable reply, although the request may be valid."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The World Bank cannot be reached: {cause}. "
            "Try again later, or use the bundled extract."
        )


class BankTimeout(BankUnreachable):
    """The Bank did not answer in time."""

    def __init__(self) -> None:
        super().__init__("it did not answer in time")


class BankRefusal(AnalysisError):
    """The Bank understood the request and turned it down."""

    def __init__(self, number: str) -> None:
        super().__init__(
            f"The World Bank refused the request (its error {number}). "
            "Check the codes, or try again later."
        )
        self.number = number


class _TransientError(Exception):
    """A bad reply that is worth retrying."""


def address() -> str:
    return (os.environ.get("TSENGINE_WORLDBANK_URL") or BANK_URL).rstrip("/")


def ask(request: Request) -> Any:
    """Send a request to the Bank, with retries. A retry starts again from the first page."""
    # Otherwise the import opens a disk cache that needs a writable home and a single thread.
    os.environ.setdefault("WBDATA_CACHE_PATH", "")
    import wbdata

    client = copy.copy(wbdata.get_default_client())
    for pause in (0, *PAUSES):
        time.sleep(pause)
        session: Any = _Session(wbdata.client.BASE_URL)
        client.fetcher = wbdata.fetcher.Fetcher(cache={}, session=session)
        try:
            return request(client)
        except AnalysisError:
            raise
        except _TransientError as fault:
            cause = str(fault)
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "its reply could not be read"
    raise BankUnreachable(cause)


@dataclass
class _Session:
    """A replacement for wbdata's HTTP session that validates each page of one request."""

    wbdata_url: str
    revision: tuple[int, str | None] | None = None  # the first page's row count and last update
    rows_seen: int = 0

    def get(self, url: str, params: dict[str, Any]) -> SimpleNamespace:
        url = address() + url.removeprefix(self.wbdata_url)
        head, *body = json.loads(_download(url, params | {"per_page": PAGE_SIZE}))
        if "message" in head:
            raise BankRefusal(str(head["message"][0]["id"]))
        rows = body[0] or []
        page = params.get("page", 1)
        pages = int(head["pages"])
        total = int(head["total"])
        revision = (total, head.get("lastupdated"))
        if self.revision not in (None, revision):
            raise _TransientError("its data changed during the download")
        self.revision = revision
        self.rows_seen += len(rows)
        out_of_order = max(int(head["page"]), 1) != page or pages > MAX_PAGES
        if out_of_order or (page >= pages and self.rows_seen < total):
            raise _TransientError("its reply was incomplete")
        # The Bank numbers its pages 0 when nothing matches, and wbdata's loop would never end.
        paging = {"page": page, "pages": max(page, pages)}
        return SimpleNamespace(text=json.dumps([head | paging, rows]))


def _download(url: str, params: dict[str, Any]) -> bytes:
    import requests
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    now = time.monotonic()
    seconds = _quiet_until.get(address(), now) - now
    if seconds > LONGEST_WAIT:
        pause = counted(math.ceil(seconds / 60), "minute")
        raise BankUnreachable(f"it is busy, and has asked for a pause of {pause}")
    if seconds > 0:
        time.sleep(seconds)
    try:
        response = requests.get(url, params=params, timeout=TIMEOUT)
    except requests.Timeout as error:  # not retried: the visitor has waited long enough
        raise BankTimeout from error
    except requests.RequestException as error:
        raise _TransientError("the connection failed") from error
    if not response.ok:
        # All requests wait as Retry-After asks, in seconds or to a date (RFC 9110, 10.2.3).
        with suppress(KeyError, InvalidHeader):
            delay = Retry().parse_retry_after(response.headers["Retry-After"])
            _quiet_until[address()] = time.monotonic() + delay
        raise _TransientError(f"it answered with HTTP status {response.status_code}")
    return response.content
