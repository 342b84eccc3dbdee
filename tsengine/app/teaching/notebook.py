"""What a visitor writes: a teacher's draft, and a student's answers."""

import secrets
from typing import Any

from pydantic import BaseModel, Field

from tsengine.app.content.items import Item
from tsengine.app.teaching.lessons import MOST_STEPS, Lesson, Step
from tsengine.blocks import Text
from tsengine.errors import AnalysisError

UNTITLED = "Untitled lesson"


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
    answers: dict[int, str] = Field(default={})
    revealed: set[int] = Field(default=set())


class Notebook(BaseModel):
    draft: Draft = Field(default_factory=Draft)
    is_drafting: bool = False
    student: str = ""  # a name for the report
    progress: dict[str, Progress] = Field(default={})  # by the lesson's key

    def merge(self, earlier: "Notebook") -> None:
        """Merge in the notebook of an earlier session. Anything written since then wins."""
        if not self.draft.steps:
            self.draft = earlier.draft
        self.is_drafting = self.is_drafting or earlier.is_drafting
        self.student = self.student or earlier.student
        for key, before in earlier.progress.items():
            progress = self.progress.setdefault(key, before)
            progress.answers = before.answers | progress.answers
            progress.revealed |= before.revealed

    def answer_sheet(self, key: str, lesson: Lesson) -> dict[str, list[Item]]:
        """Build the report's section of questions and answers, or {} if there are none."""
        answers = self.progress[key].answers
        items: list[Item] = []
        for number, step in enumerate(lesson.steps, 1):
            if not step.question:
                continue
            items.append(Text("heading", f"Step {number}: {step.question}"))
            lines = answers.get(number, "").strip().splitlines()
            if lines:
                items += [Text("plain", line) for line in lines if line.strip()]
            else:
                items.append(Text("note", "Not answered."))
        if not items:
            return {}
        if self.student:
            items.insert(0, Text("plain", f"Name: {self.student}"))
        return {f"Answers: {lesson.title}": items}
