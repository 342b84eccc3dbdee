"""A lesson is a list of prepared views, each with a few sentences. See docs/teaching.md."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tsengine.app.analysis.choices import GROUPS, Analysis
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record

FOLDER = Path(__file__).with_name("lessons")
MOST_STEPS = 100
LONGEST_TITLE = 200
LONGEST_TEXT = 5000
PageName = Literal[
    "data",
    "decompose",
    "difference",
    "correlogram",
    "model",
    "forecast",
    "relationships",
    "compare",
    "lab",
]


class Step(Record):
    page: PageName
    choices: dict[str, Any] = Field(default={})
    text: str = Field(default="", max_length=LONGEST_TEXT)
    question: str = Field(default="", max_length=LONGEST_TEXT)
    hide_findings: bool = False
    data: Name = ""  # in a teacher's lesson, names the values that come with this step


class Lesson(Record):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    choices: dict[str, Any] = Field(default={})  # for every step
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)

    @property
    def has_questions(self) -> bool:
        return any(step.question for step in self.steps)

    def view(self, number: int) -> Analysis:
        """Return the analysis that a step shows. Steps count from 1."""
        return analysis_from(self.choices | self.steps[number - 1].choices)


def analysis_from(choices: dict[str, Any]) -> Analysis:
    for name in choices:
        if name not in GROUPS:
            raise AnalysisError(
                f"This lesson has a choice, “{name[:40]}”, that is unknown here. It was edited, "
                "or made with a newer tsengine."
            )
    return Analysis().choose(**choices)


@cache
def lessons() -> dict[str, Lesson]:
    """Load the built-in lessons, keyed by the part of the file's name after its number."""
    return {
        path.stem.partition("-")[2]: Lesson.model_validate(tomllib.loads(path.read_text("utf-8")))
        for path in sorted(FOLDER.glob("*.toml"), key=_place_in_menu)
    }


def _place_in_menu(path: Path) -> tuple[int, str]:
    """Return a key that sorts lesson files by number, so that 10 follows 9."""
    return len(path.stem.partition("-")[0]), path.stem
