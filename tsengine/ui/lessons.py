"""The lesson in progress, above whichever page it is on."""

import streamlit as st

from tsengine.analysis.choices import Analysis
from tsengine.analysis.study import Study
from tsengine.teaching.lessons import lessons, narration, prepared, step_of
from tsengine.ui import state


def go(key: str, number: int) -> None:
    step = step_of(key, number)
    if state.study().analysis.choice("lesson") is None:
        st.session_state["before lesson"] = state.study()
    state.adopt(prepared(key, number))
    st.switch_page(f"pages/{step.page}.py")


def menu() -> None:
    titles = {key: f"{i}. {lesson.title}" for i, (key, lesson) in enumerate(lessons().items(), 1)}
    options: dict = {"icon": ":material/school:", "type": "tertiary"}
    if key := st.menu_button("Lessons", titles, format_func=titles.__getitem__, **options):
        go(key, 1)


def strip(study: Study, page: str) -> None:
    key, number = study.analysis.choice("lesson"), study.analysis.choice("step")
    if key is None:
        return
    step, lesson = step_of(key, number), lessons()[key]
    on_path = page == step.page and study.analysis == prepared(key, number)
    last, frame = number == len(lesson.steps), st.container(border=True)
    words, buttons = frame.columns([7, 2], vertical_alignment="center")
    with words, st.spinner("Preparing the lesson…"):
        text = narration(key, number)
    words.markdown(f":primary[**{lesson.title} {number}/{len(lesson.steps)}**] &ensp; {text}")
    with buttons, st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if st.button("Back", disabled=number == 1):
            go(key, number - 1)
        if not last and st.button("Next", type="primary"):
            go(key, number + 1)
        st.button(
            "Finish" if last else "Leave", on_click=_leave, type="primary" if last else "secondary"
        )
        if not on_path and st.button("Return to this step", type="tertiary"):
            go(key, number)


def _leave() -> None:
    """Work that the lesson interrupted comes back. With none, the lesson's analysis stays."""
    before = st.session_state.pop("before lesson", None)
    if before and before.analysis != Analysis():
        state.replace(before)
    else:
        state.choose(lesson=None, step=1)
