"""The Lessons menu, and the lesson in progress beside whichever page it is on."""

from functools import partial
from itertools import pairwise

import streamlit as st

from tsengine.app.analysis.study import Study
from tsengine.app.teaching.lessons import LONGEST_TEXT, LONGEST_TITLE, lessons, narration
from tsengine.app.ui import controls, course, share, show
from tsengine.app.ui.course import Position
from tsengine.app.ui.forms import drafting

OPEN = "open a file"  # with spaces, so that neither is a lesson's key
MAKE = "make a lesson"


def menu() -> None:
    notebook = course.notebook()
    titles = {key: f"{i}. {lesson.title}" for i, (key, lesson) in enumerate(lessons().items(), 1)}
    for key, progress in notebook.progress.items():
        if key not in lessons() and not progress.is_preview:
            titles[key] = f"Go on with “{show.plain(progress.title)}”"
    titles[OPEN] = "Open a lesson file…"
    titles[MAKE] = "Go on with your draft" if notebook.draft.steps else "Make your own lesson…"
    options: dict = {"icon": ":material/school:", "type": "tertiary"}
    chosen = st.menu_button("Lessons", titles, format_func=titles.__getitem__, **options)
    if chosen == OPEN:
        _ask_for_file()
    elif chosen == MAKE:
        drafting.begin()
        st.rerun()
    elif chosen:
        course.start(chosen)


@st.dialog("Open a lesson file")
def _ask_for_file() -> None:
    if given := st.file_uploader("The file from your teacher", "json"):
        with show.guard():
            course.start(course.receive(given.getvalue()))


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
    # A presenter's clicker sends these keys.
    if is_last:
        if st.button("Finish", type="primary", width="stretch"):
            course.leave()
    elif st.button("Next", "lesson next", type="primary", shortcut="PageDown", width="stretch"):
        course.go(position.at(number + 1))
    _text(position)
    _task(position)
    if lesson.has_questions and (is_last or position.step.question):
        _report(study, page)
    if number > 1 and st.button("Back", shortcut="PageUp", width="stretch"):
        course.go(position.at(number - 1))
    if page != position.step.page or study.analysis != position.analysis:
        st.caption("You have left the lesson's path. The text above is about its own step.")
        if st.button("Return to this step"):
            course.go(position)
    following = dict(pairwise(lessons())).get(position.key)
    if is_last and following and st.button(f"Next lesson: {lessons()[following].title}", wrap=True):
        course.go(Position(following, lessons()[following], 1))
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

    def store(answer: str) -> None:
        progress.answers[number] = answer

    if position.step.question:
        with st.container(border=True):
            st.text(position.step.question)
            controls.written(
                st.text_area,
                "Your answer",
                f"answer {position.key} {number}",
                progress.answers.get(number, ""),
                store,
                max_chars=LONGEST_TEXT,
            )
    options: dict = {"key": "reveal", "args": [number], "width": "stretch"}
    if position.is_hiding:
        st.button("Reveal the findings", on_click=progress.revealed.add, **options)
    elif position.step.hide_findings:
        st.button("Hide the findings", on_click=progress.revealed.discard, **options)


def _report(study: Study, page: str) -> None:
    """Offer the report in a popover. Opening it reruns the page, which saves a typed answer."""
    options: dict = {"icon": ":material/description:", "width": "stretch", "on_change": "rerun"}
    box = st.popover("Your report", key="lesson report", **options)
    if box.open:
        notebook = course.notebook()
        with box, st.container(width=300):
            store = partial(setattr, notebook, "student")
            name: dict = {"max_chars": LONGEST_TITLE, "live": True}
            controls.written(st.text_input, "Your name", "student", notebook.student, store, **name)
            share.report_button(study, page)
            st.caption("It begins with all your answers. Download it before you close this tab.")
