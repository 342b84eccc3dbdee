"""A visitor's state: the analysis, and the data that it refers to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from tsengine.analysis.choices import Analysis, Selection, Source
from tsengine.analysis.sources import Upload
from tsengine.analysis.study import Study
from tsengine.data.dataset import Dataset
from tsengine.errors import AnalysisError

MOST_WAITING = 5


def study() -> Study:
    if "study" not in st.session_state:
        adopt(Analysis())
    return st.session_state.study


def receive(upload: Upload) -> str:
    """Hold a visitor's file until an analysis takes it up, and give its digest."""
    received = st.session_state.setdefault("received", {})
    received[upload.digest] = upload
    for digest in list(received)[:-MOST_WAITING]:
        del received[digest]
    return upload.digest


def adopt(analysis: Analysis, held: Mapping[Source, Dataset] | None = None) -> None:
    """Make this the current analysis. If its series cannot be had, raise and change nothing."""
    old = st.session_state.get("study") or Study(analysis, {})
    uploads = {**old.uploads, **st.session_state.get("received", {})}
    st.session_state.study = Study.open(analysis, uploads, old.datasets if held is None else held)
    for waiting in ("failure", "received"):
        st.session_state.pop(waiting, None)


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


def request(source: Source, series: str | None = None, **choices: Any) -> None:
    """For callbacks: open a source when the page runs, where its progress can be seen."""
    selection, lab = Selection(series=series), study().analysis.lab
    fresh = Analysis(source=source, selection=selection, lab=lab)
    st.session_state.requested = fresh.choose(**choices)


def request_extra(source: Source) -> None:
    """As `request`, but the source joins the current data."""
    analysis = study().analysis
    if source not in analysis.sources:
        with refusable():
            kept = [
                s for s in analysis.selection.extras if not s.digest or s.digest != source.digest
            ]
            st.session_state.requested = analysis.choose(extras=(*kept, source))


def serve_request() -> None:
    """A request that fails is kept as `failure`, so that the page can ask how to go on."""
    if analysis := st.session_state.get("requested"):
        source = analysis.sources[-1]
        slow = "Asking the World Bank, which can take up to a minute…"
        with st.spinner(slow if source.kind == "bank" else "Reading…", show_time=True):
            try:
                adopt(analysis)
            except AnalysisError as error:
                st.session_state.failure = source, error, bool(analysis.selection.extras)
        del st.session_state.requested
