"""Storage of uploads, history and the notebook in the visitor's browser tab.

The server stores nothing, so after a reload or a restart it asks the browser. browser.js is the
other side.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from pydantic import Json, ValidationError

from tsengine import memory
from tsengine.app.analysis.sources import Upload
from tsengine.app.sharing import cipher
from tsengine.app.teaching.notebook import Address, Notebook
from tsengine.app.ui import course, history, state
from tsengine.data.files.limits import FILE_BYTES
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record

KEY = "browser"
SCRIPT = "".join(file.read_text("utf-8") for file in sorted(Path(__file__).parent.glob("*.js")))
STYLE = f".st-key-{KEY} {{\n display: none;\n}}"
PART_LENGTH = 4_000_000  # Streamlit takes at most 25 MB from a browser at once
MEMORY_A_BYTE_SENT = 3  # a file is compressed, and then copied several times on its way


class FilePart(Record):
    """A chunk of a file sent by the browser. Its text is empty if the browser lacks the file."""

    digest: Name
    start: int
    name: Name = ""
    secret: Name = ""
    text: str = ""
    size: int = 0


class EarlierSession(Record):
    visit: Name
    entries: list[Address]
    notebook: Json[Notebook] | None = None


class Answer(Record):
    part: FilePart | None = None
    earlier: EarlierSession | None = None


@dataclass
class Exchange:
    """What this session knows of the browser's store."""

    visit: str = field(default_factory=secrets.token_hex)
    kept: set[str] = field(default_factory=set)  # digests, as are the next two
    sent: set[str] = field(default_factory=set)
    lacking: set[str] = field(default_factory=set)
    arriving: dict[str, str] = field(default_factory=dict)  # the text so far, by digest


def _exchange() -> Exchange:
    return st.session_state.setdefault("exchange", Exchange())


def may_hold(digests: Iterable[str]) -> str | None:
    """Return the first digest that the session lacks and the browser may still have."""
    if st.context.url is None:  # no browser is connected
        return None
    exchange = _exchange()
    settled = {"", *state.uploads(), *(exchange.lacking - exchange.kept)}
    return next((digest for digest in digests if digest not in settled), None)


def connect(wanted: str | None = None) -> None:
    """Send the browser what is new, and ask for the upload `wanted`. Call it once in each run."""
    exchange = _exchange()
    in_use = state.uploads_in_use() | course.uploads_in_use()
    new = {d: upload for d, upload in in_use.items() if d not in exchange.kept}
    try:
        size = sum(len(upload.content) for upload in new.values())
        memory.require(MEMORY_A_BYTE_SENT * size, "Handing over a file")
    except AnalysisError:
        new = {}  # a later run tries again
    exchange.sent = set(new)
    data: dict = {
        "visit": exchange.visit,
        "history": [entry.model_dump() for entry in history.entries()],
        "undos": history.undo_count(),
        "step": st.session_state.get("step on screen"),
        "notebook": course.notebook().model_dump_json(),
        "files": [_sealed(digest, upload) for digest, upload in new.items()],
    }
    if wanted:
        start = len(exchange.arriving.get(wanted, ""))
        data["wanted"] = {"digest": wanted, "start": start, "length": PART_LENGTH}
    component = st.components.v2.component(KEY, js=SCRIPT, css=STYLE, isolate_styles=False)
    component(key=KEY, data=data, on_answer_change=_answered)


def confirm_delivery() -> None:
    """Mark the sent files as kept. Call it last, since an interrupted run may not deliver them."""
    _exchange().kept |= _exchange().sent


def _sealed(digest: str, upload: Upload) -> dict[str, str]:
    secret = secrets.token_hex()
    sealed = cipher.seal(upload.content, secret)
    return {"digest": digest, "name": upload.name, "secret": secret, "sealed": sealed}


def _answered() -> None:
    exchange = _exchange()
    try:
        answer = Answer.model_validate(st.session_state[KEY]["answer"])
    except ValidationError:
        return
    if answer.earlier and answer.earlier.visit != exchange.visit:
        exchange.visit = answer.earlier.visit
        history.precede_with(answer.earlier.entries)
        if answer.earlier.notebook:
            course.restore(answer.earlier.notebook)
    if answer.part:
        _receive(answer.part, exchange)


def _receive(part: FilePart, exchange: Exchange) -> None:
    text = exchange.arriving.get(part.digest, "")
    if part.start != len(text):  # an answer that came twice
        return
    text += part.text
    exchange.arriving = {}
    if part.text and len(text) < part.size <= 2 * FILE_BYTES:
        exchange.arriving[part.digest] = text
        return
    opened = cipher.unseal(text, [part.secret], FILE_BYTES)
    if opened and state.receive(Upload(part.name, opened[1])) == part.digest:
        exchange.kept.add(part.digest)
    else:
        exchange.kept.discard(part.digest)
        exchange.lacking.add(part.digest)
