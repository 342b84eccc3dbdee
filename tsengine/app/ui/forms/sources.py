"""Choosing a source of data: an example, a file or the World Bank."""

import streamlit as st

from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls, hidden_findings, latest, loading, show, state
from tsengine.app.ui.forms import bank, files
from tsengine.app.ui.loading import Opener
from tsengine.data.examples import EXAMPLES

KINDS = {"example": "Examples", "file": "Your file", "bank": "World Bank"}


def picker(current: Source | None, open_source: Opener) -> None:
    if latest.is_opening(current):  # the visitor has not asked the Bank for it
        current = Source()
    shown = st.session_state.get("source kind")
    if shown is None or st.session_state.get("picked for") != current:
        used = current.kind if current else "file"
        shown = {"extract": "bank", "simulated": "example"}.get(used, used)
    # In every run, since a run that is cut short never reaches the browser.
    st.session_state.update({"picked for": current, "source kind": shown})
    kind = st.segmented_control(
        "Source", KINDS, format_func=KINDS.__getitem__, key="source kind", required=True
    )
    if kind == "file":
        files.picker(open_source)
    elif kind == "bank":
        with st.container(key="long-form-bank"):
            bank.picker(open_source)
    else:
        name = current.example if current and current.kind == "example" else None
        titles = {key: example.title for key, example in EXAMPLES.items()}
        controls.menu(
            "Example", "example picked", titles, name, lambda key: open_source(Source(example=key))
        )
        if name and not hidden_findings.is_active():
            st.caption(EXAMPLES[name].teaches)


def failure() -> None:
    """Explain why the last source could not be opened, if it could not."""
    if "failure" in st.session_state:
        source, error, again = st.session_state.failure
        explain = files.ask if source.kind == "file" else bank.explain
        explain(source, error, again)


def extras(study: Study) -> None:
    """Offer to add more series beside the current data."""
    held = study.analysis.selection.extras
    with show.details("Add series from another file, an example or the World Bank") as details:
        if details.open:
            for source in held:
                label = f"Remove {show.plain(study.datasets[source].title)}"
                st.button(
                    label, f"remove {hash(source)}", on_click=state.remove_extra, args=[source]
                )
            with st.container(width=520):
                picker(None, loading.request_extra)
