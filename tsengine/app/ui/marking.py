"""A table of the answers in a class's reports, from which each student's work can be opened."""

from statistics import mode

import streamlit as st

from tsengine.app.analysis.choices import Place
from tsengine.app.analysis.study import Study
from tsengine.app.export.sheets import as_excel
from tsengine.app.sharing import homework, link, privacy
from tsengine.app.ui import course, downloads, runs, share, show, state
from tsengine.errors import AnalysisError


def _reports() -> list[tuple[str, homework.Homework]]:
    return st.session_state.setdefault("reports", [])


def _take(uploader: str) -> None:
    """Add the dropped reports to the table. Most of the first batch decide which lesson it is."""
    reports = _reports()
    skipped = st.session_state.skipped = []
    found = []
    for file in st.session_state[uploader]:
        try:
            found.append((file.name, homework.read(file.getvalue())))
        except AnalysisError as error:
            skipped.append(f"“{file.name}” was skipped. {error}")
        runs.forget_upload(file)
    key = mode(work.key for _, work in reports or found) if found else ""
    for name, work in found:
        try:
            if work.key != key:
                raise AnalysisError(
                    "It is a report on another lesson, or on another version of it."
                )
            if len(reports) >= homework.MOST_REPORTS:
                raise AnalysisError(f"The table can have up to {homework.MOST_REPORTS:,} reports.")
            if work.lesson and key not in state.uploads():
                course.receive(work.lesson.encode())
            course.locate(Place(lesson=key))  # raises unless the report came with its lesson
            work = work.but(lesson="")
            if all(work != other for _, other in reports):
                reports.append((name, work))
        except AnalysisError as error:
            skipped.append(f"“{name}” was skipped. {error}")
    reports.sort(key=lambda report: report[1].student.casefold())
    st.session_state.batch_of_reports += 1  # a new key empties the uploader


@st.dialog("Mark your students' reports", width="large")
def dialog() -> None:
    key = f"class-reports-{st.session_state.setdefault('batch_of_reports', 0)}"
    label = "Drop the reports here. The table lasts until you reload or close this tab."
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=_take, args=[key])
    if skipped := st.session_state.get("skipped"):
        st.warning("  \n".join(map(show.plain, skipped)))
    if _reports():
        with show.guard():
            _table(course.locate(Place(lesson=_reports()[0][1].key)))


def _table(position: course.Position) -> None:
    lesson = position.lesson
    table = homework.table(lesson, _reports())
    st.markdown(f"**{show.plain(lesson.title)}.** Click an answer to see the work behind it.")
    columns = {heading: st.column_config.TextColumn(width=280) for heading in lesson.questions}
    look: dict = {"width": "stretch", "height": "auto", "row_height": 70, "hide_index": True}
    picking: dict = {"on_select": "rerun", "selection_mode": ["single-row", "single-cell"]}
    picked = show.table(table, "Answers", column_config=columns, **look, **picking).selection
    for row, heading in picked.cells or [(row, "") for row in picked.rows]:
        # A copy, so that nothing that the teacher tries can change the table.
        st.session_state.marked = _reports()[row][1].model_copy(deep=True)
        course.go(position.at(lesson.questions.get(heading, 1)))
    with st.container(horizontal=True):
        name = share.file_name(lesson.title, "xlsx", "answers")
        sheets = {"Answers": table.set_index("Student")}
        downloads.button("Download the spreadsheet", name, lambda: as_excel(sheets), "answers")
        st.button("Clear the table", on_click=_reports().clear, width="stretch")


def header(position: course.Position, student: str, study: Study) -> None:
    """Say whose work is open, and warn if Back or the teacher's own choices have changed it."""
    st.text(f"You are looking at the work of {student or 'a student'}.")
    if st.button("Back to the table", width="stretch"):
        dialog()
    view = position.progress.views.get(position.number)
    if view is None:
        st.warning("The report has no work on this step, so this is the lesson's own view.")
    elif link.analysis_of(view.params) != link.analysis_of(privacy.params_for(study, "any data")):
        st.warning("This is no longer the view that the student handed in.")
        if st.button("Show the student's view", width="stretch"):
            course.go(position)
