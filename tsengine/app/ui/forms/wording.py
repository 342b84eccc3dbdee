"""The user's own words: the series' name and unit, and the report's title and comment."""

from typing import Any

import streamlit as st

from tsengine.app.analysis.choices import Wording
from tsengine.app.analysis.study import Study
from tsengine.app.ui import state

IS_OPEN = "editing the wording"


def button(label: str, place: str) -> None:
    st.button(label, f"{place} wording", on_click=_open, type="tertiary", icon=":material/edit:")


def _open() -> None:
    st.session_state[IS_OPEN] = True
    st.session_state.share = False  # its popover would cover the dialog


def dialog(study: Study) -> None:
    """It stays open until it is saved or cancelled, so no download can miss what was typed."""
    if st.session_state.get(IS_OPEN):
        _form(study)


@st.dialog("In your own words", width="medium", dismissible=False)
def _form(study: Study) -> None:
    wording = study.analysis.wording

    def text(widget: Any, label: str, name: str, **options: Any) -> str:
        longest = Wording.model_json_schema()["properties"][name]["maxLength"]
        return widget(label, getattr(wording, name), max_chars=longest, **options).strip()

    with st.form("wording", border=False):
        left, right = st.columns([2, 1])
        usual_unit = study.source_unit or "such as € or tonnes"
        typed = {
            "series_name": text(
                left.text_input, "Name of the series", "series_name", placeholder=study.source_name
            ),
            "series_unit": text(right.text_input, "Unit", "series_unit", placeholder=usual_unit),
        }
        st.caption("These change no figure. What values are possible is set on Forecast.")
        typed["report_title"] = text(st.text_input, "Title of the report", "report_title")
        typed["report_comment"] = text(st.text_area, "Your comment", "report_comment", height=130)
        appendix = st.checkbox("Add the method to the report, as an appendix", wording.appendix)
        with st.container(horizontal=True):
            is_saved = st.form_submit_button("Save", type="primary")
            is_cancelled = st.form_submit_button("Cancel")
    if is_saved:
        state.choose(**typed, appendix=appendix)
    if is_saved or is_cancelled:
        del st.session_state[IS_OPEN]
        st.rerun()
