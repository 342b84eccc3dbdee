"""The lesson in progress, beside whichever page it is on."""

from itertools import pairwise

import streamlit as st

from tsengine.analysis.choices import Analysis
from tsengine.analysis.study import Study
from tsengine.teaching.lessons import lessons, narration, prepared, step_of
from tsengine.ui import show, state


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
    # Streamlit would keep an emptied sidebar open.
    st.set_page_config(initial_sidebar_state="expanded" if key else "collapsed")
    if key is None:
        return
    step, lesson = step_of(key, number), lessons()[key]
    on_path = page == step.page and study.analysis == prepared(key, number)
    last = number == len(lesson.steps)
    with show.working():
        text = narration(key, number)
    with st.sidebar:
        st.markdown(f":primary[**{lesson.title} {number}/{len(lesson.steps)}**]")
        # A presenter's clicker sends these keys, and they work wherever the focus is.
        if last:
            st.button("Finish", type="primary", on_click=_leave, width="stretch")
        elif st.button("Next", "lesson next", type="primary", shortcut="PageDown", width="stretch"):
            go(key, number + 1)
        st.markdown(text)
        if number > 1 and st.button("Back", shortcut="PageUp", width="stretch"):
            go(key, number - 1)
        if not on_path:
            st.caption("You have left the lesson's path. The figures above are for its own step.")
            if st.button("Return to this step"):
                go(key, number)
        following = dict(pairwise(lessons())).get(key)
        if (
            last
            and following
            and st.button(f"Next lesson: {lessons()[following].title}", wrap=True)
        ):
            go(following, 1)
        st.button("Leave the lesson", on_click=_leave, type="tertiary", icon=":material/close:")


def _leave() -> None:
    """Work that the lesson interrupted comes back. A file opened since then stays instead."""
    before = st.session_state.pop("before lesson", None)
    if before and before.analysis != Analysis() and not state.study().analysis.digests:
        state.replace(before)
    else:
        state.choose(lesson=None, step=1)
