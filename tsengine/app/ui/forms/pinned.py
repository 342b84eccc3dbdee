"""Choosing among other models: the leaderboard, and those that are pinned."""

from typing import Any

import streamlit as st

from tsengine.app.analysis import picking
from tsengine.app.analysis.choices import MOST_PINNED, defaults
from tsengine.app.analysis.study import Study
from tsengine.app.content.items import Items
from tsengine.app.ui import controls, show, state
from tsengine.blocks import Table
from tsengine.models.likelihood import CRITERIA


def leaderboard(study: Study, panel: Items) -> None:
    options = type(study.specification.family).model_fields
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "criterion" in options:
            controls.buttons("Rank by", "criterion", CRITERIA)
        if "grid" in options:
            controls.bound(st.toggle, "Full grid: every p + q + P + Q ≤ 5", "grid")
        chooser = st.container()
    with show.working():
        table, *rest = panel
    assert isinstance(table, Table)
    board = study.leaderboard

    def use(row: int | None) -> dict[str, Any]:
        if row is None:
            return defaults(*board.choices[0])
        return dict(picking.picked(study, board.choices[row]))

    def clicked() -> None:
        for row in st.session_state.leaderboard["selection"]["rows"]:
            # Streamlit also reports the standing tick along with a change to any other control.
            if row != board.in_use:
                state.choose(**use(row))

    with chooser:  # the keyboard's way to a row
        names = dict(enumerate(board.table.index))
        is_picked = board.in_use is not None and study.specification.family.is_set_by_hand
        shown = board.in_use if is_picked else controls.AUTOMATIC
        controls.pick("Use a row", "row", names, "Choose…", shown, changes=use)
    ticked = [] if board.in_use is None else [board.in_use]
    st.session_state.leaderboard = {"selection": {"rows": ticked}}
    selecting: dict = {"key": "leaderboard", "on_select": clicked, "selection_mode": "single-row"}
    show.table(table.frame, table.title, width="stretch", **selecting)
    show.panel(rest)


def pin_button(study: Study) -> None:
    pinned = study.analysis.view.pinned
    is_pinned = picking.is_pinned(study)
    st.button(
        "Pinned" if is_pinned else "Pin to compare",
        on_click=lambda: state.choose(pinned=(*pinned, picking.to_pin(study))),
        disabled=is_pinned or len(pinned) == MOST_PINNED,
        icon=":material/keep:",
        width="stretch",
    )


def pinned_buttons(study: Study) -> None:
    models = study.analysis.view.pinned
    for i, model in enumerate(models):
        with st.container(horizontal=True):
            controls.button(f"Use pinned {i + 1}", dict(model))
            rest = {"pinned": models[:i] + models[i + 1 :]}
            controls.button("Unpin", rest, key=f"unpin {i}", type="tertiary")
