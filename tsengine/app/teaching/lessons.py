"""A lesson is a list of prepared views, each with a few sentences. See docs/teaching.md."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tsengine import relate
from tsengine.app.analysis import evaluation, pairing
from tsengine.app.analysis.choices import GROUPS, Analysis
from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.errors import AnalysisError
from tsengine.lab.experiments import run
from tsengine.models.checks import error_sizes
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
RESULTS: dict[str, Callable[[Study], Any]] = {
    "study": lambda study: study,
    "fit": lambda study: study.fit,
    "estimate": lambda study: study.fit.coefficients["estimate"],
    "errors": lambda study: error_sizes(study.y, study.modelled.fitted),
    "acf": lambda study: study.correlogram.table["ACF"],
    "pacf": lambda study: study.correlogram.table["PACF"],
    "tests": lambda study: study.stationarity(study.differenced).tests,
    "effects": lambda study: study.modelled.effects,
    "special": lambda study: study.calendar.parts.special_days["effect"],
    "holdout": evaluation.holdout,
    "relation": lambda study: cached(relate.relation)(pairing.pair(study)),
    "granger": pairing.granger,
    "var": pairing.var,
    "johansen": pairing.johansen,
    "lab": lambda study: run(study.analysis.lab),
}


class Step(Record):
    page: PageName
    choices: dict[str, Any] = Field(default={})
    text: str = Field(default="", max_length=LONGEST_TEXT)
    question: str = Field(default="", max_length=LONGEST_TEXT)
    hide_findings: bool = False
    data: Name = ""  # in a teacher's lesson, names the values that come with this step
    scroll_to_chart: int = Field(default=0, ge=0)  # counted from 1; 0 is the top of the page


class Lesson(Record):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    choices: dict[str, Any] = Field(default={})  # for every step
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)

    @property
    def questions(self) -> dict[str, int]:
        """The number of each step that asks a question, by a heading that quotes the question."""
        steps = enumerate(self.steps, 1)
        return {f"Step {i}: {step.question}": i for i, step in steps if step.question}

    def view(self, number: int) -> Analysis:
        """Return the analysis that a step shows. Steps count from 1."""
        return analysis_from(self.choices | self.steps[number - 1].choices)


def analysis_from(choices: dict[str, Any]) -> Analysis:
    for name in choices:
        if name not in GROUPS:
            raise AnalysisError(
                f"This lesson uses an unknown setting, “{name[:40]}”. The file was edited, "
                "or it was made with a newer version of tsengine."
            )
    return Analysis().choose(**choices)


@cache
def lessons() -> dict[str, Lesson]:
    """Load the built-in lessons, keyed by the part of the file's name after its number."""
    paths = sorted(FOLDER.glob("*.toml"), key=lambda path: path.stem.partition("-")[0].zfill(9))
    return {
        path.stem.partition("-")[2]: Lesson.model_validate(tomllib.loads(path.read_text("utf-8")))
        for path in paths
    }


@cache
def narration(key: str, number: int) -> str:
    """Return the step's Markdown, with each {figure} computed from the step's analysis.

    Only files on the server are read as templates. A teacher's text never comes here.
    """
    lesson = lessons()[key]
    template = " ".join(lesson.steps[number - 1].text.split())
    study = Study.open(lesson.view(number), {})
    named = set(re.findall(r"\{(\w+)", template))  # only these are computed
    text = template.format_map({name: RESULTS[name](study) for name in named & RESULTS.keys()})
    return re.sub(r"(?<=[ (])-(?=\d)", "−", text)
