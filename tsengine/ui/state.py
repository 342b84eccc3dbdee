"""A visitor's state: the analysis, and the data that it refers to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from tsengine.analysis.choices import Analysis, Source
from tsengine.analysis.sources import Upload
from tsengine.analysis.study import Study
from tsengine.errors import AnalysisError

MOST_HELD = 4


def path(page: str) -> str:
    return f"pages/{page}.py"


def study() -> Study:
    if "study" not in st.session_state:
        st.session_state.study = Study.open(Analysis(), {})
    return st.session_state.study


def receive(upload: Upload) -> str:
    """Hold a visitor's latest files, for an analysis to take up by the digest returned."""
    received = st.session_state.setdefault("received", {})
    received.pop(upload.digest, None)
    received[upload.digest] = upload
    for digest in list(received)[:-MOST_HELD]:
        del received[digest]
    return upload.digest


def uploads() -> dict[str, Upload]:
    return {**study().uploads, **st.session_state.get("received", {})}


def adopt(analysis: Analysis, reload: Source | None = None) -> None:
    """Make this the current analysis. If its series cannot be had, raise and change nothing."""
    held = {source: data for source, data in study().datasets.items() if source != reload}
    replace(Study.open(analysis, uploads(), held))


def replace(new: Study) -> None:
    old = study()
    if old.analysis.source.digest not in ("", new.analysis.source.digest):
        st.session_state["earlier upload"] = old  # so that a look at an example loses nothing
    st.session_state.study = new
    for outdated in ("failure", "notices"):
        st.session_state.pop(outdated, None)


def tell(*notices: str) -> None:
    """These stay on every page until the next choice."""
    st.session_state.notices = list(filter(None, notices))


@contextmanager
def refusable() -> Iterator[None]:
    """For callbacks: a refused choice leaves the analysis as it was, and the page says why."""
    try:
        yield
    except AnalysisError as error:
        st.session_state.refusal = error


def choose(**choices: Any) -> None:
    with refusable():
        adopt(study().analysis.choose(**choices))


def request(source: Source, **choices: Any) -> None:
    """For callbacks: open a source when the page runs, where its progress can be seen."""
    st.session_state.requested = study().analysis.on(source).choose(**choices), source


def request_instead(source: Source, series: str) -> None:
    """As `request`, for other figures of the same series. The choices stay."""
    analysis = study().analysis
    selection = analysis.selection.but(series=series, last=None)
    st.session_state.requested = analysis.but(source=source, selection=selection), source


def request_extra(source: Source) -> None:
    """As `request`, but the source joins the current data."""
    analysis = study().analysis
    if source not in analysis.sources:
        with refusable():
            kept = [
                s for s in analysis.selection.extras if not s.digest or s.digest != source.digest
            ]
            st.session_state.requested = analysis.choose(extras=(*kept, source)), source


def serve_request() -> None:
    """A request that fails is kept as `failure`, so that the page can ask how to go on."""
    if "requested" in st.session_state:
        analysis, source = st.session_state.requested
        slow = "Asking the World Bank, which can take up to a minute…"
        with st.spinner(slow if source.kind == "bank" else "Reading…", show_time=True):
            try:
                adopt(analysis, reload=source)
            except AnalysisError as error:
                st.session_state.failure = source, error, source != analysis.source
        del st.session_state.requested
