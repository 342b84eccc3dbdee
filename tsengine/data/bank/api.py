"""Calls to the Bank through wbdata, with the time-outs, retries and checks that it lacks."""

import copy
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from tsengine.errors import AnalysisError

Question = Callable[[Any], Any]  # what to ask of a wbdata client

BANK_URL = "https://api.worldbank.org/v2"
TIMEOUT = (10.0, 60.0)  # seconds to connect and to reply; a good reply can take 45
PAUSES = (0.5, 1.5)  # seconds before each retry
PAGE_SIZE = 20_000  # every page can be slow, so one holds a yearly indicator for all economies
MAX_PAGES = 100
ARCHIVED = "175"
INVALID = "120"


class BankUnreachable(AnalysisError):
    """The Bank gave no usable reply. Nothing need be wrong with the request."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The World Bank cannot be reached: {cause}. "
            "Try again later, or use the bundled extract."
        )


class BankRefusal(AnalysisError):
    """The Bank understood the request and turned it down."""

    def __init__(self, number: str) -> None:
        super().__init__(
            f"The World Bank refused the request (its error {number}). "
            "Check the codes, or try again later."
        )
        self.number = number


class _Fault(Exception):
    """A bad reply that may not recur."""


def address() -> str:
    return (os.environ.get("TSENGINE_WORLDBANK_URL") or BANK_URL).rstrip("/")


def ask(question: Question) -> Any:
    """The Bank's answer. A retry starts again from the first page."""
    for pause in (0, *PAUSES):
        time.sleep(pause)
        client = _client()
        try:
            return question(client)
        except AnalysisError:
            raise
        except (_Fault, ValueError, LookupError, TypeError, AttributeError) as error:
            last = error
    cause = str(last) if isinstance(last, _Fault) else "its reply could not be read"
    raise BankUnreachable(cause) from last


def _client() -> Any:
    # Otherwise the import opens a disk cache that needs a writable home and a single thread.
    os.environ.setdefault("WBDATA_CACHE_PATH", "")
    import wbdata

    client = copy.copy(wbdata.get_default_client())
    session: Any = _Session(wbdata.client.BASE_URL)
    client.fetcher = wbdata.fetcher.Fetcher(cache={}, session=session)
    return client


@dataclass
class _Session:
    """Takes the place of wbdata's HTTP session for one call, and passes on only sound pages."""

    wbdata_url: str
    edition: tuple[int, str | None] | None = None  # the first page's row count and last update
    rows_seen: int = 0

    def get(self, url: str, params: dict[str, Any]) -> SimpleNamespace:
        url = address() + url.removeprefix(self.wbdata_url)
        head, *body = json.loads(_download(url, params | {"per_page": PAGE_SIZE}))
        if "message" in head:
            raise BankRefusal(str(head["message"][0]["id"]))
        rows, page = body[0] or [], params.get("page", 1)
        total, pages = int(head["total"]), int(head["pages"])
        edition = (total, head.get("lastupdated"))
        if self.edition not in (None, edition):
            raise _Fault("its data changed during the download")
        self.edition = edition
        self.rows_seen += len(rows)
        out_of_order = max(int(head["page"]), 1) != page or pages > MAX_PAGES
        if out_of_order or (page >= pages and self.rows_seen < total):
            raise _Fault("its pages did not add up")
        # The Bank numbers its pages 0 when nothing matches, and wbdata's loop would never end.
        paging = {"page": page, "pages": max(page, pages)}
        return SimpleNamespace(text=json.dumps([head | paging, rows]))


def _download(url: str, params: dict[str, Any]) -> bytes:
    import requests

    try:
        response = requests.get(url, params=params, timeout=TIMEOUT)
    except requests.Timeout as error:  # not retried: the visitor has waited long enough
        raise BankUnreachable("it did not answer in time") from error
    except requests.RequestException as error:
        raise _Fault("the connection failed") from error
    if not response.ok:
        raise _Fault(f"it answered with HTTP status {response.status_code}")
    return response.content
