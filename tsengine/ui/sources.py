"""The three sources behind one control."""

import streamlit as st

from tsengine.analysis.choices import Source
from tsengine.data.examples import EXAMPLES
from tsengine.ui import bank, files
from tsengine.ui.files import Opener

KINDS = {"example": "Examples", "file": "Your file", "bank": "World Bank"}


def picker(current: Source | None, open_source: Opener) -> None:
    if st.session_state.get("picked for") != current or "source kind" not in st.session_state:
        kind = current.kind if current else "file"
        st.session_state.update(
            {"picked for": current, "source kind": kind.replace("extract", "bank")}
        )
    kind = st.segmented_control(
        "Source", KINDS, format_func=KINDS.__getitem__, key="source kind", required=True
    )
    if kind == "file":
        files.picker(open_source)
    elif kind == "bank":
        bank.picker(open_source)
    else:
        key = "example picked"
        st.session_state[key] = current.example if current and current.kind == "example" else None
        name = st.selectbox(
            "Example",
            EXAMPLES,
            None,
            lambda name: EXAMPLES[name].title,
            key,
            on_change=lambda: open_source(Source(example=st.session_state[key] or "gdp")),
        )
        if name:
            st.caption(EXAMPLES[name].teaches)


def failure(open_source: Opener) -> None:
    """What became of the last source, if it could not be opened."""
    if "failure" in st.session_state:
        source, error = st.session_state.failure
        (files.ask if source.kind == "file" else bank.explain)(source, error, open_source)
