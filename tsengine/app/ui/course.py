"""Starting, following and leaving a lesson.

A built-in lesson's key is its name. A teacher's is the digest of its file, which the tab keeps
like any upload.
"""

import hashlib
import re
from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from tsengine.app.analysis.choices import Analysis, Place, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import lesson_file, privacy, saved
from tsengine.app.sharing.lesson_file import LessonFile
from tsengine.app.sharing.opening import Enclosed
from tsengine.app.teaching.lessons import Lesson, Step, lessons
from tsengine.app.teaching.notebook import Notebook, Progress
from tsengine.app.ui import hidden_findings, history, state
from tsengine.data.dataset import Dataset
from tsengine.errors import AnalysisError

TEACHERS_PLACE = re.compile(r"([0-9a-f]{24})(-[0-9a-f]{8})?")  # a digest, and a step's bookmark
NOT_HERE = (
    "This view is from a teacher's lesson, which an address does not hold. To take the lesson, "
    "open the link or the file that you were given."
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
    def progress(self) -> Progress:
        return notebook().progress.setdefault(self.key, Progress(title=self.lesson.title))

    @property
    def is_hiding(self) -> bool:
        return self.step.hide_findings and self.number not in self.progress.revealed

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


def draft_files() -> list[str]:
    return [step.data for step in notebook().draft.steps.values()]


def uploads_in_use() -> dict[str, Upload]:
    digests = {file_of(state.study().analysis.place), *draft_files()}
    return {digest: upload for digest, upload in state.uploads().items() if digest in digests}


def teachers_lesson(digest: str) -> LessonFile:
    """Parse a teacher's lesson from its upload, caching only the latest."""
    if digest not in st.session_state.get("parsed lesson", {}):
        if digest not in state.uploads():
            raise AnalysisError(NOT_HERE)
        st.session_state["parsed lesson"] = {
            digest: lesson_file.read(state.uploads()[digest].content)
        }
    return st.session_state["parsed lesson"][digest]


def locate(place: Place) -> Position:
    """Find a place's lesson and step. Without a bookmark, a teacher's lesson resumes."""
    if digest := file_of(place):
        first = Position(digest, teachers_lesson(digest), 1)
        for number in range(1, len(first.lesson.steps) + 1):
            if first.at(number).bookmark == place.lesson:
                return first.at(number)
        return first.at(first.progress.step)
    key = place.lesson or ""
    if key not in lessons() or place.step > len(lessons()[key].steps):
        raise AnalysisError(
            f"There is no step {place.step} of a lesson “{key}”. Pick one on the Data page."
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
    hidden_findings.set_active(position is not None and position.is_hiding)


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
    data = None
    if isinstance(position.lesson, LessonFile) and position.step.data:
        data = lesson_file.as_upload(position.lesson.data[position.step.data])
    show_view(position.step.page, position.analysis, data)


def start(key: str) -> NoReturn:
    if key in lessons() or key in state.uploads():
        go(locate(Place(lesson=key)))
    request(key)
    st.rerun()


def request(key: str) -> None:
    """Start a lesson on the next run, as its link would, fetching its file from the tab."""
    st.session_state.awaited = {"lesson": key}


def receive(content: bytes) -> str:
    """Store a teacher's lesson file, and return its key."""
    lesson = lesson_file.read(content)
    digest = state.receive(Upload("Lesson", content))
    st.session_state["parsed lesson"] = {digest: lesson}
    return digest


def leave() -> NoReturn:
    """Return to the work that the lesson interrupted, unless a file has been opened since."""
    study = state.study()
    upload = privacy.first_upload(study.analysis)
    if upload and upload not in state.enclosed().in_use(study):
        state.choose(lesson=None, step=1)
    elif entry := history.latest(lambda earlier: earlier.place.lesson is None):
        history.return_to(entry)
    else:
        state.replace(Study.open(Analysis(), {}))
    st.rerun()
