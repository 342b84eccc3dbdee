"""What a visitor writes: a teacher's draft, and a student's answers and views."""

import secrets
from typing import Annotated, Any, get_args

from pydantic import BaseModel, Field

from tsengine.app.teaching.lessons import LONGEST_TEXT, MOST_STEPS, Lesson, PageName, Step
from tsengine.errors import AnalysisError
from tsengine.record import Record

UNTITLED = "Untitled lesson"
NOT_A_CHANGE = ("tab", "check")


class Address(Record):
    """An analysis, and the page on which it was last seen."""

    page: str = Field(pattern=f"^({'|'.join(get_args(PageName))})$")
    params: dict[str, str]

    def shows(self, params: dict[str, str]) -> bool:
        names = {*self.params, *params}.difference(NOT_A_CHANGE)
        return all(self.params.get(name) == params.get(name) for name in names)


class Draft(BaseModel):
    title: str = ""
    steps: dict[str, Step] = Field(default={})  # in order, by an id that survives a move
    editing: str = ""  # the id of the step whose fields are shown

    def add(self, step: Step) -> None:
        if len(self.steps) >= MOST_STEPS:
            raise AnalysisError(f"A lesson can have up to {MOST_STEPS} steps.")
        self.editing = secrets.token_hex(4)
        self.steps[self.editing] = step

    def change(self, step_id: str, **fields: Any) -> None:
        if step_id in self.steps:  # one click can both remove a step and leave its text box
            self.steps[step_id] = self.steps[step_id].but(**fields)

    def move(self, step_id: str, position: int) -> None:
        order = [other for other in self.steps if other != step_id]
        order.insert(position, step_id)
        self.steps = {each: self.steps[each] for each in order}

    def lesson(self) -> Lesson:
        return Lesson(title=self.title.strip() or UNTITLED, steps=list(self.steps.values()))


class Progress(BaseModel):
    """A student's progress in one lesson, with steps identified by number."""

    title: str
    is_preview: bool = False
    step: int = 1
    answers: dict[int, Annotated[str, Field(max_length=LONGEST_TEXT)]] = Field(default={})
    views: dict[int, Address] = Field(default={})  # as the student left each step
    files: dict[int, list[str]] = Field(default={})  # the digests of the uploads that a view needs
    revealed: set[int] = Field(default=set())  # at any time
    hidden_again: set[int] = Field(default=set())

    def toggle_findings(self, number: int) -> None:
        if number in self.revealed:
            self.hidden_again ^= {number}
        self.revealed.add(number)


class Notebook(BaseModel):
    draft: Draft = Field(default_factory=Draft)
    is_drafting: bool = False
    student: str = ""  # a name for the report
    progress: dict[str, Progress] = Field(default={})  # by the lesson's key

    def merge(self, earlier: "Notebook") -> None:
        """Merge in the notebook of an earlier session. Any text written since then wins."""
        if not self.draft.steps:
            self.draft = earlier.draft
        self.is_drafting = self.is_drafting or earlier.is_drafting
        self.student = self.student or earlier.student
        for key, before in earlier.progress.items():
            progress = self.progress.setdefault(key, before)
            progress.answers = before.answers | progress.answers
            progress.views |= before.views
            progress.files |= before.files
            progress.revealed |= before.revealed
            progress.hidden_again |= before.hidden_again
