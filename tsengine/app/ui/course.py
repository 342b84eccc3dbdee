"""Starting, following and leaving a lesson.

A built-in lesson's key is its name. A teacher's is the digest of its file, which the tab keeps
like any upload.
"""

import hashlib
import re
from dataclasses import dataclass
from itertools import chain
from typing import NoReturn

import streamlit as st

from tsengine.app.analysis.choices import Analysis, Place, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import lesson_file, privacy, saved
from tsengine.app.sharing.homework import Homework
from tsengine.app.sharing.lesson_file import LessonFile
from tsengine.app.sharing.opening import Enclosed
from tsengine.app.teaching.lessons import Lesson, Step, lessons
from tsengine.app.teaching.notebook import Address, Notebook, Progress
from tsengine.app.ui import hidden_findings, history, state
from tsengine.data.dataset import Dataset
from tsengine.errors import AnalysisError

REPORT = "lesson report"  # the key of the box in which a student downloads their report
TEACHERS_PLACE = re.compile(r"([0-9a-f]{24})(-[0-9a-f]{8})?")  # a digest, and a step's bookmark
NOT_HERE = (
    "This address comes from a teacher's lesson, but it does not contain the lesson itself. To "
    "take the lesson, open the link or the file that you were given."
)


@dataclass(frozen=True)
class Position:
    key: str
    lesson: Lesson
    number: int

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def marked(self) -> Homework | None:
        """The student's work that a teacher has opened, if it is on this lesson."""
        work = st.session_state.get("marked")
        return work if work and work.key == self.key else None

    @property
    def progress(self) -> Progress:
        if self.marked:
            return self.marked.progress
        return notebook().progress.setdefault(self.key, Progress(title=self.lesson.title))

    @property
    def is_hiding(self) -> bool:
        shown = self.progress.revealed - self.progress.hidden_again
        return self.step.hide_findings and self.number not in shown

    @property
    def bookmark(self) -> str:
        """The step's id in an address, hashed so that it reveals nothing of the lesson."""
        words = f"{self.number} {self.lesson.title} {self.step.text} {self.step.question}"
        return f"{self.key}-{hashlib.sha256(words.encode()).hexdigest()[:8]}"

    @property
    def analysis(self) -> Analysis:
        view = self.lesson.view(self.number)
        if self.key in lessons():
            return view.choose(lesson=self.key, step=self.number)
        return view.choose(lesson=self.bookmark, step=1)

    def at(self, number: int) -> "Position":
        return Position(self.key, self.lesson, number)


def notebook() -> Notebook:
    return st.session_state.setdefault("notebook", Notebook())


def file_of(place: Place) -> str:
    """Return the digest of the teacher's lesson that this place is in, or ""."""
    found = TEACHERS_PLACE.fullmatch(place.lesson or "")
    return found[1] if found else ""


def files_wanted() -> list[str]:
    """List the uploads that the draft needs, and those for a report that is about to be made."""
    digests = [step.data for step in notebook().draft.steps.values()]
    if st.session_state.get(REPORT) and (position := current()):
        digests += chain(*position.progress.files.values())
    return digests


def uploads_in_use() -> dict[str, Upload]:
    digests = {file_of(state.study().analysis.place), *files_wanted()}
    return {digest: upload for digest, upload in state.uploads().items() if digest in digests}


def teachers_lesson(digest: str) -> LessonFile:
    """Parse a teacher's lesson from its upload, caching only the latest."""
    if digest not in st.session_state.get("parsed lesson", {}):
        if digest not in state.uploads():
            raise AnalysisError(NOT_HERE)
        receive(state.uploads()[digest].content)
    return st.session_state["parsed lesson"][digest]


def locate(place: Place) -> Position:
    """Find a place's lesson and step. Without a bookmark, a teacher's lesson resumes."""
    if digest := file_of(place):
        first = Position(digest, teachers_lesson(digest), 1)
        for number in range(1, len(first.lesson.steps) + 1):
            if first.at(number).bookmark == place.lesson:
                return first.at(number)
        return first.at(min(first.progress.step, len(first.lesson.steps)))
    key = place.lesson or ""
    if key not in lessons() or place.step > len(lessons()[key].steps):
        raise AnalysisError(
            f"There is no step {place.step} in a lesson called “{key}”. Choose a lesson under "
            "Lessons on the Data page."
        )
    return Position(key, lessons()[key], place.step)


def current() -> Position | None:
    place = state.study().analysis.place
    return locate(place) if place.lesson else None


def settle() -> None:
    """Record the current step and hide findings if it asks. Call it before anything is drawn."""
    try:
        position = current()
    except AnalysisError as error:  # the analysis is still worth showing
        position = None
        state.choose(lesson=None, step=1)
        state.tell(str(error))
    if position:
        position.progress.step = position.number
        step = {"bookmark": position.bookmark, "chart": position.step.scroll_to_chart}
        st.session_state["step on screen"] = step  # for the browser to scroll to
    else:
        st.session_state.pop("step on screen", None)
        st.session_state.pop("marked", None)
    hidden_findings.set_active(position is not None and position.is_hiding)


def keep_view(address: Address) -> None:
    """Keep what is on screen as the student's work on the current step, if there is one."""
    position = current()
    if position and not position.marked:
        position.progress.views[position.number] = address
        own_files = state.uploads_in_use().keys() - {state.enclosed().copy}
        position.progress.files[position.number] = sorted(own_files)


def restore(earlier: Notebook) -> None:
    """Bring back an earlier session's notebook, and its work on a step that has just opened."""
    notebook().merge(earlier)
    position = current()
    if not position or not position.lesson.questions:
        return
    view = position.progress.views.get(position.number)
    if view and state.study().analysis == position.analysis:
        st.session_state.awaited = view.params


def receive_data(lesson: Lesson, number: int) -> str:
    """Store the data that come with a step as an upload, and return its digest or ""."""
    name = lesson.steps[number - 1].data
    if name and isinstance(lesson, LessonFile):
        return state.receive(lesson_file.as_upload(lesson.data[name]))
    return ""


def show_view(page: str, analysis: Analysis, data: Upload | None) -> NoReturn:
    """Go to a step's view, on the data that come with it."""
    held: dict[Source, Dataset] = {}
    inside = None
    if data:
        held, typed = saved.parse(data.content).unpack()
        for upload in typed.values():
            state.receive(upload)
        inside = Enclosed(held, copy=state.receive(data))
    study = Study.open(analysis, state.uploads(), state.loaded() | held)
    state.replace(study, inside=inside)
    st.switch_page(state.path(page))


def go(position: Position) -> NoReturn:
    """Open a step as the student left it, or else as the teacher set it up."""
    digest = receive_data(position.lesson, position.number)
    if view := position.progress.views.get(position.number):
        history.return_to(view)
    show_view(position.step.page, position.analysis, state.uploads().get(digest))


def request(key: str) -> None:
    """Start a lesson on the next run, as its link would, fetching its file from the tab."""
    st.session_state.pop("marked", None)
    st.session_state.awaited = {"lesson": key}


def receive(content: bytes) -> str:
    """Store a teacher's lesson file, and return its key."""
    lesson = lesson_file.read(content)
    digest = state.receive(Upload("Lesson", content))
    st.session_state["parsed lesson"] = {digest: lesson}
    st.session_state["lesson text"] = content.decode(errors="replace")  # a large upload is freed
    return digest


def leave() -> NoReturn:
    """Return to the work that the lesson interrupted, unless a file has been opened since."""
    position = current()
    if position and not position.lesson.questions:  # the next class starts afresh
        position.progress.views.clear()
    study = state.study()
    upload = privacy.first_upload(study.analysis)
    if upload and upload not in state.enclosed().in_use(study):
        state.choose(lesson=None, step=1)
    elif entry := history.latest(lambda earlier: earlier.place.lesson is None):
        history.return_to(entry)
    else:
        state.replace(Study.open(Analysis(), {}))
    st.rerun()
