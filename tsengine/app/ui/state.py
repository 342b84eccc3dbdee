"""A visitor's state: the analysis, and the data that it refers to."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.replacement import (
    Replacement,
    loss_in_words,
    replace_data,
    reset_choices,
    switched,
)
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing.opening import Enclosed
from tsengine.data.dataset import Dataset
from tsengine.data.files.limits import FILE_BYTES
from tsengine.errors import AnalysisError
from tsengine.wording import is_plural, listing

MOST_HELD = 100
MOST_HELD_BYTES = 4 * FILE_BYTES
MOST_UNUSED_BYTES = 5_000_000  # Undo gets a larger upload back from the browser


@dataclass(frozen=True)
class Offer:
    """A button under the notices."""

    label: str
    accept: Callable[[], None]


def path(page: str) -> str:
    return f"pages/{page}.py"


def study() -> Study:
    if "study" not in st.session_state:
        st.session_state.study = Study.open(Analysis(), {})
    return st.session_state.study


def enclosed() -> Enclosed:
    return st.session_state.setdefault("enclosed", Enclosed())


def address() -> dict[str, str]:
    """Return the parameters of the address bar, and store what they leave out for the tab."""
    params, kept = enclosed().address(study())
    st.session_state.kept = params.get("kept")
    if kept and kept.digest not in uploads():
        receive(kept)
    return params


def loaded() -> dict[Source, Dataset]:
    """Return the current data sets, except those that came inside a link or a saved file."""
    current = study()
    inside = enclosed().in_use(current)
    return {source: data for source, data in current.datasets.items() if source not in inside}


def receive(upload: Upload) -> str:
    """Store an upload and return its digest, dropping the oldest uploads past the limits."""
    received = st.session_state.setdefault("received", {})
    digest = upload.digest
    received.pop(digest, None)
    received[digest] = upload
    while (
        len(received) > MOST_HELD
        or sum(len(each.content) for each in received.values()) > MOST_HELD_BYTES
    ):
        del received[next(iter(received))]
    return digest


def uploads() -> dict[str, Upload]:
    return {**study().uploads, **st.session_state.get("received", {})}


def uploads_in_use() -> dict[str, Upload]:
    digests = [*study().analysis.digests, enclosed().copy, st.session_state.get("kept")]
    return {digest: upload for digest, upload in uploads().items() if digest in digests}


def replace(new: Study, *notices: str, inside: Enclosed | None = None) -> None:
    """Make this the current study. `inside` are its data that came in a link or a saved file."""
    st.session_state.study = new
    for digest in new.uploads.keys() - st.session_state.get("received", {}).keys():
        receive(new.uploads[digest])  # so that Undo can come back to it
    if inside:
        st.session_state.enclosed = inside
    st.session_state.pop("failure", None)
    _drop_large_unused_uploads()
    tell(*notices)


def _drop_large_unused_uploads() -> None:
    """Free large uploads that are not in use, except the latest, which may be about to open."""
    received = st.session_state.get("received", {})
    in_use = uploads_in_use()
    held = 0
    for digest in reversed(list(received)[:-1]):
        if digest not in in_use:
            held += len(received[digest].content)
            if held > MOST_UNUSED_BYTES:
                del received[digest]


def tell(*notices: str, offer: Offer | None = None) -> None:
    """Set the plain-text notices that stay on every page until the next choice."""
    st.session_state.notices = [notice for notice in notices if notice]
    st.session_state.offer = offer


def adopt(analysis: Analysis, asked: Iterable[str] = ()) -> None:
    """Make this the current analysis. If it cannot be opened, raise and change nothing.

    The visitor is told of choices that it resets, unless that is what they `asked` for.
    """
    new = Study.open(analysis, uploads(), study().datasets)
    replace(new, reset_notice(analysis, asked))


def reset_notice(analysis: Analysis, asked: Iterable[str] = ()) -> str:
    reset = reset_choices(study().analysis, analysis, ignoring=asked)
    if not reset:
        return ""
    words = listing(reset, most=8)
    verb = "were" if len(reset) > 1 or is_plural(words) else "was"
    return f"{words[0].upper()}{words[1:]} {verb} cleared. Undo restores your earlier choices."


@contextmanager
def refusable() -> Iterator[None]:
    """Catch a choice that is refused in a callback, so that the page can say why."""
    try:
        yield
    except AnalysisError as error:
        st.session_state.refusal = error


def choose(**choices: Any) -> None:
    with refusable():
        if "series" in choices:
            go_on_with(switched(study(), choices.pop("series")))
        if choices:
            adopt(study().analysis.choose(**choices), asked=choices)


def remove_extra(source: Source) -> None:
    analysis = study().analysis
    extras = [other for other in analysis.selection.extras if other != source]
    go_on_with(replace_data(analysis.choose(extras=extras), uploads(), study().datasets))


def remove_computed(name: str) -> None:
    analysis = study().switched_to(study().anchor).without(name)
    formulas = [each for each in analysis.selection.computed if each.name != name]
    go_on_with(replace_data(analysis.choose(computed=formulas), uploads(), study().datasets))


def go_on_with(outcome: Replacement) -> None:
    """Switch to the outcome's study, and tell the visitor of any choices that were dropped."""
    replace(outcome.study, loss_in_words(outcome.lost) if outcome.lost else "")
