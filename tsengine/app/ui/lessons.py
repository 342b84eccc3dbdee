"""The Lessons menu, and the lesson in progress beside whichever page it is on."""

from functools import partial
from itertools import pairwise

import streamlit as st

from tsengine.app.analysis.study import Study
from tsengine.app.sharing.lesson_file import LessonFile
from tsengine.app.teaching.lessons import LONGEST_TEXT, lessons, narration
from tsengine.app.ui import controls, course, handing_in, marking, show, state
from tsengine.app.ui.course import Position
from tsengine.app.ui.forms import drafting

OPEN = "open a file"  # with spaces, so that none is a lesson's key
MAKE = "make a lesson"
MARK = "mark reports"


def menu() -> None:
    notebook = course.notebook()
    titles = {key: f"{i}. {lesson.title}" for i, (key, lesson) in enumerate(lessons().items(), 1)}
    for key, progress in notebook.progress.items():
        if key not in lessons() and not progress.is_preview:
            titles[key] = f"Continue “{show.plain(progress.title)}”"
    titles[OPEN] = "Open a lesson file…"
    titles[MAKE] = "Continue your draft" if notebook.draft.steps else "Make your own lesson…"
    titles[MARK] = "Mark your students' reports…"
    options: dict = {"icon": ":material/school:", "type": "tertiary"}
    chosen = st.menu_button("Lessons", titles, format_func=titles.__getitem__, **options)
    if chosen == OPEN:
        _ask_for_file()
    elif chosen == MARK:
        marking.dialog()
    elif chosen == MAKE:
        drafting.begin()
        st.rerun()
    elif chosen:
        course.request(chosen)
        st.rerun()


@st.dialog("Open a lesson file")
def _ask_for_file() -> None:
    if given := st.file_uploader("Choose a lesson file", "json"):
        with show.guard():
            course.request(course.receive(given.getvalue()))
            st.rerun()


def sidebar(study: Study, page: str) -> None:
    position = course.current()
    if position is None and not course.notebook().is_drafting:
        return
    # Docked by brand/style.css. Streamlit's own sidebar would cover the chart on a phone.
    with st.container(key="lesson-panel"), show.guard():
        if position:
            _panel(position, study, page)
        else:
            drafting.panel(study, page)


def _panel(position: Position, study: Study, page: str) -> None:
    lesson = position.lesson
    number = position.number
    is_last = number == len(lesson.steps)
    st.markdown(f":primary[**{show.plain(lesson.title)} {number}/{len(lesson.steps)}**]")
    if position.marked:
        marking.header(position, position.marked.student, study)
    is_homework = bool(lesson.questions) and not position.marked
    look: dict = {"type": "primary", "width": "stretch"}
    # A presenter's clicker sends Page Down and Page Up. See also browser.js.
    if not is_last:
        if st.button("Next", "lesson next", shortcut="PageDown", **look):
            course.go(position.at(number + 1))
    elif is_homework:
        handing_in.control("Finish", position, **look)
    elif st.button("Finish", **look):
        course.leave()
    _text(position)
    _task(position)
    if is_homework and position.step.question and not is_last:
        handing_in.control("Your report", position, width="stretch")
    if number > 1 and st.button("Back", "lesson back", shortcut="PageUp", width="stretch"):
        course.go(position.at(number - 1))
    if page != position.step.page:
        label = f"Return to the {position.step.page.title()} page"
        st.page_link(state.path(position.step.page), label=label, icon=":material/arrow_back:")
    can_reset = study.analysis != position.analysis and not position.marked
    if can_reset and st.button("Reset this step", type="tertiary", icon=":material/restart_alt:"):
        del position.progress.views[number]
        course.go(position)
    following = dict(pairwise(lessons())).get(position.key)
    if is_last and following and st.button(f"Next lesson: {lessons()[following].title}", wrap=True):
        course.go(Position(following, lessons()[following], 1))
    if isinstance(lesson, LessonFile) and not (position.progress.is_preview or position.marked):
        drafting.edit_button(lesson, number)
    label = "Back to your draft" if position.progress.is_preview else "Leave the lesson"
    if st.button(label, type="tertiary", icon=":material/close:"):
        course.leave()


def _text(position: Position) -> None:
    if position.key in lessons():
        with show.working():
            text = narration(position.key, position.number)
        st.markdown(text)
    elif position.step.text:
        st.text(position.step.text)


def _task(position: Position) -> None:
    number = position.number
    progress = position.progress
    answer = progress.answers.get(number, "")
    if position.step.question:
        with st.container(border=True):
            st.text(position.step.question)
            if position.marked:
                st.info(show.plain(answer or "There is no answer."))
            else:
                key = f"notebook--progress--{position.key}--answers--{number}"  # see browser.js
                store = partial(progress.answers.__setitem__, number)
                controls.written(
                    st.text_area, "Your answer", key, answer, store, max_chars=LONGEST_TEXT
                )
    if position.step.hide_findings:
        label = "Reveal the findings" if position.is_hiding else "Hide the findings"
        why = "Your report says whether you revealed them." if position.lesson.questions else None
        toggle = partial(progress.toggle_findings, number)
        st.button(label, "reveal", why, on_click=toggle, width="stretch")
