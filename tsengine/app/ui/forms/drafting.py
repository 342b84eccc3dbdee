"""Making a lesson in the browser, out of the views that a teacher sets up."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis.study import Study
from tsengine.app.sharing import lesson_file
from tsengine.app.teaching.lessons import LONGEST_TEXT, LONGEST_TITLE, Step, analysis_from
from tsengine.app.teaching.notebook import UNTITLED, Draft
from tsengine.app.ui import browser, controls, course, downloads, share, show, state
from tsengine.wording import counted, listing

LONGEST_LABEL = 40
MOST_LISTED = 50  # series


def begin() -> None:
    course.notebook().is_drafting = True
    state.choose(lesson=None, step=1)


def edit_button(lesson: lesson_file.LessonFile, number: int) -> None:
    """Draw a button that makes this lesson the draft, with the step on screen open for editing."""

    def edit() -> None:
        draft = Draft(title=lesson.title)
        for i, step in enumerate(lesson.steps, 1):
            digest = course.receive_data(lesson, i)
            draft.add(step.but(choices=lesson.choices | step.choices, data=digest))
        draft.editing = list(draft.steps)[number - 1]
        begin()
        _replace(draft, "This lesson has replaced your earlier draft.")

    st.button("Edit this lesson", on_click=edit, type="tertiary", icon=":material/edit:")


def panel(study: Study, page: str) -> None:
    draft = course.notebook().draft
    st.markdown(":primary[**Your lesson**]")
    controls.written(
        st.text_input,
        "Title",
        "notebook--draft--title",
        draft.title,
        partial(setattr, draft, "title"),
        max_chars=LONGEST_TITLE,
        placeholder=UNTITLED,
    )
    if not draft.steps:
        st.caption("Set up any page as your students should see it, and add it as a step.")
    controls.action(
        "Add this view as a step",
        lambda: draft.add(Step(**_view(page))),
        type="primary",
        icon=":material/add:",
        width="stretch",
    )
    if lesson_file.is_trimmed(study.analysis.source) and len(study.dataset) > 1 and page != "lab":
        why = "Otherwise the step includes only the series that it uses."
        label = f"Include all {len(study.dataset):,} series"
        st.checkbox(label, key="whole file", help=why, persist_state="session")
    for number, step_id in enumerate(draft.steps, 1):
        if step_id == draft.editing:
            with st.container(border=True):
                _editor(draft, step_id, number, page)
        else:
            st.button(
                _label(number, draft.steps[step_id]),
                f"edit {step_id}",
                on_click=setattr,
                args=[draft, "editing", step_id],
                icon=":material/edit:",
                type="tertiary",
            )
    if draft.steps:
        with show.guard():
            _hand_out(draft)
    st.caption("Your draft is lost when you close this tab, unless you download the lesson.")
    with st.container(horizontal=True):
        notebook = course.notebook()
        closing = [notebook, "is_drafting", False]
        st.button("Close", on_click=setattr, args=closing, type="tertiary", icon=":material/close:")
        if draft.steps:
            clearing = [Draft(), "Your draft has been cleared."]
            st.button("Start a new lesson", on_click=_replace, args=clearing, type="tertiary")


def _label(number: int, step: Step) -> str:
    words = step.text or step.question
    if len(words) > LONGEST_LABEL:
        words = words[:LONGEST_LABEL] + "…"
    return f"**Step {number}: {step.page.title()}** {show.plain(words)}"


def _editor(draft: Draft, step_id: str, number: int, page: str) -> None:
    step = draft.steps[step_id]

    def field(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def store(value: Any) -> None:
            draft.change(step_id, **{name: value})

        key = f"notebook--draft--steps--{step_id}--{name}"
        controls.written(widget, label, key, getattr(step, name), store, **options)

    st.markdown(f"**Step {number}: {step.page.title()}**")
    field(st.text_area, "Your text", "text", max_chars=LONGEST_TEXT)
    field(st.text_area, "A question (optional)", "question", max_chars=LONGEST_TEXT, height=68)
    why = "Students see the charts and tables, but no conclusions until they choose to reveal them."
    field(st.checkbox, "Hide the findings", "hide_findings", help=why)
    with st.container(horizontal=True, gap="xsmall"):
        is_last = number == len(draft.steps)
        st.button("Up", on_click=draft.move, args=[step_id, number - 2], disabled=number == 1)
        st.button("Down", on_click=draft.move, args=[step_id, number], disabled=is_last)
        st.button("Remove", on_click=_remove, args=[draft, step_id, number])
        if st.button("Show this step"):
            with show.guard():
                _show(step)
        controls.action("Use the current view", lambda: draft.change(step_id, **_view(page)))


def _show(step: Step) -> None:
    """Show a step on the teacher's full data if they are still here, or else on its own copy."""
    analysis = analysis_from(step.choices)
    data = state.uploads().get(step.data)
    is_loaded = bool(analysis.digests) or analysis.source in state.loaded()
    if is_loaded and set(analysis.digests) <= set(state.uploads()):
        data = None
    course.show_view(step.page, analysis, data)


def _view(page: str) -> dict[str, Any]:
    """Return the fields of a step that shows what is on screen."""
    study, also = share.on_screen(share.linked(state.study(), page), page)
    if st.session_state.get("whole file"):
        also = list(study.dataset)
    data = lesson_file.step_data(study, also)
    analysis = study.analysis
    if also and lesson_file.is_trimmed(analysis.source):
        analysis = analysis.amend(series=study.key)
    digest = state.receive(data) if data else ""
    return {"page": page, "choices": analysis.choices_made("json"), "data": digest}


def _remove(draft: Draft, step_id: str, number: int) -> None:
    def put_back() -> None:
        draft.add(step)
        draft.move(draft.editing, number - 1)
        state.tell()

    step = draft.steps.pop(step_id)
    state.tell(f"Step {number} has been removed.", offer=state.Offer("Put it back", put_back))


def _replace(new: Draft, notice: str) -> None:
    def put_back() -> None:
        notebook.draft = old
        state.tell()

    notebook = course.notebook()
    old = notebook.draft
    notebook.draft = new
    if old.steps:
        state.tell(notice, offer=state.Offer("Put it back", put_back))


def _hand_out(draft: Draft) -> None:
    if browser.may_hold(course.files_wanted()):
        st.caption("Loading the lesson's data…")
        return
    if st.button("Preview", icon=":material/play_arrow:", width="stretch"):
        content = lesson_file.write(lesson_file.assemble(draft.lesson(), state.uploads()))
        key = course.receive(content)
        first = course.Position(key, course.teachers_lesson(key), 1)
        first.progress.is_preview = True
        first.progress.views.clear()
        course.go(first)
    if not st.toggle("Hand it out"):
        return
    lesson = lesson_file.assemble(draft.lesson(), state.uploads())
    content = lesson_file.write(lesson)
    held = [f"the text and choices of {counted(len(lesson.steps), 'step')}"]
    held += lesson_file.holdings(lesson)
    warning = f"Anyone who has this lesson can read everything in it: {listing(held, MOST_LISTED)}."
    st.warning(show.plain(warning), icon=":material/lock_open:")
    if params := lesson_file.to_params(content):
        share.show_link(params)
    else:
        st.info("This lesson is too large for a link. Download it and send the file instead.")
    name = share.file_name(lesson.title, "json", "lesson")
    downloads.button("Download the lesson", name, lambda: content, "lesson file")
