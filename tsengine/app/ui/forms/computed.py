"""The form that computes a series from others. It replaces the source's controls while open."""

from typing import Any

import streamlit as st

from tsengine.app.analysis import batch_scopes
from tsengine.app.analysis.choices import MOST_COMPUTED, MOST_SUMMED, Computed
from tsengine.app.analysis.replacement import switched
from tsengine.app.analysis.study import Study
from tsengine.app.content.computed import LONGEST_NAME, unlike_parts, usual_name
from tsengine.app.ui import show, state
from tsengine.app.ui.forms import selection, sources
from tsengine.data.bank import extract_economies
from tsengine.data.files import FileData
from tsengine.errors import AnalysisError

IS_OPEN = "computing a series"
OPERATIONS = {"sum": "Sum", "ratio": "Ratio", "difference": "Difference", "index": "Index"}
SCALES = {
    1: "1, as for a figure per person",
    100: "100, for a percentage or to deflate by a price index",
    1000: "1,000",
    100_000: "100,000",
    1_000_000: "1,000,000",
}
PICKED = "Series that I choose"


def is_open() -> bool:
    return st.session_state.get(IS_OPEN, False)


def _set_open(value: bool) -> None:
    st.session_state[IS_OPEN] = value


def buttons(study: Study) -> None:
    with st.container(horizontal=True):
        st.button(
            "Compute a series",
            on_click=_set_open,
            args=[True],
            type="tertiary",
            icon=":material/calculate:",
        )
        if study.formula_of(study.key):
            st.button(
                "Remove this series",
                on_click=state.remove_computed,
                args=[study.key],
                type="tertiary",
                icon=":material/delete:",
            )


def form(study: Study) -> None:
    """Draw the form. A widget whose options can change has a key, or Streamlit would reset it."""
    with st.container(border=True, key="long-form"):
        operation = st.segmented_control(
            "Compute a series",
            OPERATIONS,
            default="sum",
            format_func=OPERATIONS.__getitem__,
            required=True,
        )
        keys = selection.findable(study.places, study.key, verb="Find parts")
        names = {key: study.name_of(key) for key in keys}
        fields = _sum(study, names) if operation == "sum" else _of_one(study, names, operation)
        formula = None
        if fields:
            formula = Computed.model_validate({"name": "unnamed", "operation": operation, **fields})
        if formula and operation == "sum" and (question := unlike_parts(study, formula)):
            st.warning(show.plain(question))
        usual = usual_name(study, formula) if formula else ""
        name = st.text_input("Name", key="new name", placeholder=usual, max_chars=LONGEST_NAME)
        with st.container(horizontal=True):
            is_asked = st.button("Compute", type="primary", disabled=formula is None)
            st.button("Cancel", on_click=_set_open, args=[False])
        if is_asked and formula:
            with show.guard():  # a refusal stands beside the menus, which keep their choices
                _add(study, formula.but(name=name.strip() or usual))
    sources.extras(study)


def _add(study: Study, formula: Computed) -> None:
    computed = (*study.analysis.selection.computed, formula)
    if len(computed) > MOST_COMPUTED:
        raise AnalysisError(f"The limit is {MOST_COMPUTED} computed series. Remove one first.")
    analysis = study.analysis.amend(series=study.key, computed=computed)
    state.go_on_with(switched(Study.open(analysis, study.uploads, study.datasets), formula.name))
    _set_open(False)
    st.rerun()


def _sum(study: Study, names: dict[str, str]) -> dict[str, Any]:
    groups = _groups(study)
    group = st.selectbox("Add up", [PICKED, *groups], key="add up") if groups else PICKED
    members = groups.get(group, [])
    operands = st.multiselect(
        "Series to add up",
        list(dict.fromkeys([*members, *names])),
        members,
        study.name_of,
        key=f"parts of {group}",
        max_selections=MOST_SUMMED,
        filter_mode="contains",
        label_visibility="collapsed" if groups else "visible",
    )
    zero_outside = st.checkbox(
        "Count a series as zero before it starts and after it ends",
        help="Use this if a store opened or closed. Otherwise the sum covers only the dates that "
        "all the series share. A gap within a series always leaves a gap in the sum.",
    )
    return {"operands": operands, "zero_outside": zero_outside} if len(operands) > 1 else {}


def _groups(study: Study) -> dict[str, list[str]]:
    """List Compare's sets of series, without any totals, which would count twice."""
    data = study.dataset
    totals = set(data.totals) if isinstance(data, FileData) else set()
    totals |= {formula.name for formula in study.analysis.selection.computed}
    totals |= batch_scopes.aggregate_keys(data, extract_economies())
    groups = {}
    for name, (title, keys, grouping) in batch_scopes.scopes(study).items():
        parts = [key for key in keys if key not in totals]
        if name != "chosen" and not grouping and 2 < len(parts) <= MOST_SUMMED:
            groups[f"{title} ({len(parts)})"] = parts
    return groups


def _of_one(study: Study, names: dict[str, str], operation: str) -> dict[str, Any]:
    """Draw the fields of a ratio, difference or index, which start from the series on screen."""
    keys = list(names)
    first = st.selectbox("Take", keys, keys.index(study.key), names.__getitem__, key="take")
    if operation == "index":
        data, key = study.places[first]
        dates = selection.date_names(data.cached_series(key).index)
        base = st.selectbox(
            "Equal to 100 in",
            dates,
            format_func=lambda date: dates.get(date, date),
            accept_new_options=True,
            help="Choose a date, or type a year to use that year's average.",
        )
        return {"operands": [first], "base": base[:40]}
    label = "Divided by" if operation == "ratio" else "Minus"
    second = st.selectbox(label, keys, None, names.__getitem__, key="second operand")
    scale = 1
    if operation == "ratio":
        scale = st.selectbox("Times", SCALES, format_func=SCALES.__getitem__)
    return {"operands": [first, second], "scale": scale} if second else {}
