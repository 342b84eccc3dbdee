"""The user's own words: the series' name and unit, and the report's title and comment."""

from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis.choices import Wording
from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls, state

DRAFT = "unsaved wording"  # it is there while the dialog is open, on whichever page


def button(label: str, place: str) -> None:
    st.button(label, f"{place} wording", on_click=_open, type="tertiary", icon=":material/edit:")


def _open() -> None:
    st.session_state[DRAFT] = {}
    st.session_state.share = False  # its popover would cover the dialog


def dialog(study: Study) -> None:
    """Show the dialog until it is saved or cancelled, so no download can miss what was typed."""
    if DRAFT in st.session_state:
        _form(study)


@st.dialog("In your own words", width="medium", dismissible=False)
def _form(study: Study) -> None:
    draft = st.session_state.get(DRAFT, {})  # a last keystroke can arrive after Save

    def field(widget: Any, label: str, name: str, **options: Any) -> None:
        value = draft.get(name, study.analysis.choice(name))
        controls.written(widget, label, name, value, partial(draft.__setitem__, name), **options)

    def text(widget: Any, label: str, name: str, **options: Any) -> None:
        longest = Wording.model_json_schema()["properties"][name]["maxLength"]
        field(widget, label, name, max_chars=longest, **options)

    with st.container(key="wording"):
        left, right = st.columns([2, 1])
        usual_unit = study.source_unit or "such as € or tonnes"
        text(left.text_input, "Name of the series", "series_name", placeholder=study.source_name)
        text(right.text_input, "Unit", "series_unit", placeholder=usual_unit)
        st.caption("The name and unit are only labels. They do not change any result.")
        text(st.text_input, "Title of the report", "report_title")
        text(st.text_area, "Your comment", "report_comment", height=130)
        field(st.checkbox, "Describe the method in an appendix to the report", "appendix")
        with st.container(horizontal=True):
            is_saved = st.button("Save", type="primary")
            is_cancelled = st.button("Cancel", key="cancel the wording")
    if is_saved:
        state.choose(**{name: x.strip() if isinstance(x, str) else x for name, x in draft.items()})
    if is_saved or is_cancelled:
        st.session_state.pop(DRAFT, None)
        st.rerun()
