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
    """With an empty draft, a teacher's lesson that is open can be taken over."""
    position = course.current()
    if position and isinstance(position.lesson, lesson_file.LessonFile):
        st.session_state["lesson to copy"] = position.lesson
    course.notebook().is_drafting = True
    state.choose(lesson=None, step=1)


def panel(study: Study, page: str) -> None:
    draft = course.notebook().draft
    st.markdown(":primary[**Your lesson**]")
    controls.written(
        st.text_input,
        "Title",
        "draft title",
        draft.title,
        partial(setattr, draft, "title"),
        max_chars=LONGEST_TITLE,
        placeholder=UNTITLED,
    )
    if not draft.steps:
        st.caption("Set up any page as your students should see it. Add it, then write its text.")
    st.button(
        "Add this view as a step",
        on_click=_add,
        args=[draft, page],
        type="primary",
        icon=":material/add:",
        width="stretch",
    )
    if study.analysis.source.kind == "file" and len(study.dataset) > 1 and page != "lab":
        why = "Otherwise a step takes only the series that it uses."
        label = f"With all {len(study.dataset):,} series of the file"
        st.checkbox(label, key="whole file", help=why, persist_state="session")
    if original := st.session_state.get("lesson to copy"):
        label = f"Add the steps of “{show.plain(original.title)}”"
        st.button(label, on_click=_copy, args=[draft, original], wrap=True, width="stretch")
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
    st.caption("The draft is kept until you close this tab. Download its file to keep it longer.")
    with st.container(horizontal=True):
        notebook = course.notebook()
        closing = [notebook, "is_drafting", False]
        st.button("Close", on_click=setattr, args=closing, type="tertiary", icon=":material/close:")
        if draft.steps:
            st.button("Start a new lesson", on_click=_discard, type="tertiary")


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

        controls.written(widget, label, f"{name} {step_id}", getattr(step, name), store, **options)

    def use_view() -> None:
        with state.refusable():
            draft.change(step_id, **_view(page))

    st.markdown(f"**Step {number}: {step.page.title()}**")
    field(st.text_area, "Your text", "text", max_chars=LONGEST_TEXT)
    field(st.text_area, "A question, if any", "question", max_chars=LONGEST_TEXT, height=68)
    why = "The student sees charts and figures, but no conclusion or advice, until they ask."
    field(st.checkbox, "Hide the findings", "hide_findings", help=why)
    with st.container(horizontal=True, gap="xsmall"):
        is_last = number == len(draft.steps)
        st.button("Up", on_click=draft.move, args=[step_id, number - 2], disabled=number == 1)
        st.button("Down", on_click=draft.move, args=[step_id, number], disabled=is_last)
        st.button("Remove", on_click=_remove, args=[draft, step_id, number])
        if st.button("Show its view"):
            with show.guard():
                _show(step)
        st.button("Use this view instead", on_click=use_view)


def _show(step: Step) -> None:
    """On the teacher's whole files while the tab has them, and else on the step's own copy."""
    analysis = analysis_from(step.choices)
    data = state.uploads().get(step.data)
    if analysis.digests and set(analysis.digests) <= set(state.uploads()):
        data = None
    course.show_view(step.page, analysis, data)


def _view(page: str) -> dict[str, Any]:
    """The fields of a step that shows what is on screen."""
    study, also = share.on_screen(share.linked(state.study(), page), page)
    if st.session_state.get("whole file"):
        also = list(study.dataset)
    data = lesson_file.step_data(study, also)
    analysis = study.analysis
    if also and analysis.source.kind == "file":
        analysis = analysis.amend(series=study.key)
    digest = state.receive(data) if data else ""
    return {"page": page, "choices": analysis.choices_made("json"), "data": digest}


def _add(draft: Draft, page: str) -> None:
    with state.refusable():
        draft.add(Step(**_view(page)))


def _copy(draft: Draft, original: lesson_file.LessonFile) -> None:
    st.session_state.pop("lesson to copy", None)
    draft.title = draft.title or original.title
    with state.refusable():
        for step in original.steps:
            digest = ""
            if step.data:
                digest = state.receive(lesson_file.as_upload(original.data[step.data]))
            draft.add(step.but(choices=original.choices | step.choices, data=digest))


def _remove(draft: Draft, step_id: str, number: int) -> None:
    def put_back() -> None:
        draft.add(step)
        draft.move(draft.editing, number - 1)
        state.tell()

    step = draft.steps.pop(step_id)
    state.tell(f"Step {number} is removed.", offer=state.Offer("Put it back", put_back))


def _discard() -> None:
    def put_back() -> None:
        notebook.draft = draft
        state.tell()

    notebook = course.notebook()
    draft = notebook.draft
    notebook.draft = Draft()
    state.tell("The draft is cleared.", offer=state.Offer("Put it back", put_back))


def _hand_out(draft: Draft) -> None:
    if browser.may_hold(course.draft_files()):
        st.caption("Bringing back the lesson's data…")
        return
    if st.button("Preview", icon=":material/play_arrow:", width="stretch"):
        content = lesson_file.write(lesson_file.assemble(draft.lesson(), state.uploads()))
        key = course.receive(content)
        first = course.Position(key, course.teachers_lesson(key), 1)
        first.progress.is_preview = True
        course.go(first)
    if not st.toggle("Hand it out"):
        return
    lesson = lesson_file.assemble(draft.lesson(), state.uploads())
    content = lesson_file.write(lesson)
    held = [f"the text and choices of {counted(len(lesson.steps), 'step')}"]
    held += lesson_file.holdings(lesson)
    warning = f"Whoever has this lesson can read all that it holds: {listing(held, MOST_LISTED)}."
    st.warning(show.plain(warning), icon=":material/lock_open:")
    if params := lesson_file.to_params(content):
        share.show_link(params)
    else:
        st.info("This lesson is too large for a link. Send its file.")
    name = share.file_name(lesson.title, "json", "lesson")
    downloads.button("Download the lesson", name, lambda: content, "lesson file")
