"""A visitor's state: the analysis, and the data that it refers to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from tsengine.analysis.choices import Analysis, Selection, Source
from tsengine.analysis.sources import Upload, load
from tsengine.analysis.study import Study
from tsengine.errors import AnalysisError


def study() -> Study:
    if "study" not in st.session_state:
        adopt(Analysis())
    return st.session_state.study


def uploads() -> dict[str, Upload]:
    return st.session_state.setdefault("uploads", {})


def adopt(analysis: Analysis) -> None:
    """Make this the current analysis. If its series cannot be had, raise and change nothing."""
    held = st.session_state.study.datasets if "study" in st.session_state else {}
    datasets = {source: held.get(source) or load(source, uploads()) for source in [analysis.source]}
    new = Study(analysis, datasets)
    _ = new.transformed
    st.session_state.study = new
    st.session_state.pop("failure", None)
    for digest in uploads().keys() - {source.digest for source in datasets}:
        del uploads()[digest]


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


def request(source: Source, series: str | None = None) -> None:
    """For callbacks: open a source when the page runs, where its progress can be seen."""
    st.session_state.requested = Analysis(source=source, selection=Selection(series=series))


def serve_request() -> None:
    """A request that fails is kept as `failure`, so that the page can ask how to go on."""
    if analysis := st.session_state.get("requested"):
        slow = "Asking the World Bank, which can take up to a minute…"
        with st.spinner(slow if analysis.source.kind == "bank" else "Reading…", show_time=True):
            try:
                adopt(analysis)
            except AnalysisError as error:
                st.session_state.failure = analysis.source, error
        del st.session_state.requested
