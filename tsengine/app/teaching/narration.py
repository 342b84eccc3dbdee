"""The text of a built-in lesson, with its figures computed.

Only files on the server are read as templates. A teacher's text never comes here.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from tsengine import relate
from tsengine.app.analysis import evaluation, pairing
from tsengine.app.analysis.study import Study
from tsengine.app.teaching.lessons import lessons
from tsengine.cache import cached
from tsengine.lab.experiments import run
from tsengine.models.checks import error_sizes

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


class _Results(dict):
    """The values for a template, each computed only when the text names it."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def __missing__(self, name: str) -> Any:
        self[name] = RESULTS[name](self.study)
        return self[name]


@cache
def narration(key: str, number: int) -> str:
    """Return the step's Markdown, with each {figure} computed from the step's analysis."""
    lesson = lessons()[key]
    template = " ".join(lesson.steps[number - 1].text.split())
    text = template.format_map(_Results(Study.open(lesson.view(number), {})))
    return re.sub(r"(?<=[ (])-(?=\d)", "−", text)
