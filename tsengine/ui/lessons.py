"""The lesson in progress, beside whichever page it is on."""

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
    st.switch_page(state.path(step.page))


def menu() -> None:
    titles = {key: f"{i}. {lesson.title}" for i, (key, lesson) in enumerate(lessons().items(), 1)}
    options: dict = {"icon": ":material/school:", "type": "tertiary"}
    if key := st.menu_button("Lessons", titles, format_func=titles.__getitem__, **options):
        go(key, 1)


def sidebar(study: Study, page: str) -> None:
    key, number = study.analysis.choice("lesson"), study.analysis.choice("step")
    if key is None:
        return
    step, lesson = step_of(key, number), lessons()[key]
    on_path = page == step.page and study.analysis == prepared(key, number)
    last = number == len(lesson.steps)
    st.set_page_config(initial_sidebar_state="expanded")
    with st.sidebar:
        st.markdown(f":primary[**{lesson.title} {number}/{len(lesson.steps)}**]")
        back, onward = st.columns(2, gap="xsmall")
        if back.button("Back", disabled=number == 1, width="stretch"):
            go(key, number - 1)
        if last:
            onward.button("Finish", type="primary", on_click=_leave, width="stretch")
        elif onward.button("Next", "lesson next", type="primary", width="stretch"):
            go(key, number + 1)
        with st.spinner("Preparing the lesson…"):
            text = narration(key, number)
        st.markdown(text)
        if not on_path:
            st.caption("You have left the lesson's path. The figures above are for its own step.")
            if st.button("Return to this step"):
                go(key, number)
        st.button("Leave the lesson", on_click=_leave, type="tertiary", icon=":material/close:")


def _leave() -> None:
    """Work that the lesson interrupted comes back. A file opened since then stays instead."""
    before = st.session_state.pop("before lesson", None)
    if before and before.analysis != Analysis() and not state.study().analysis.digests:
        state.replace(before)
    else:
        state.choose(lesson=None, step=1)
