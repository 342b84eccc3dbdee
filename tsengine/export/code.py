"""Text for Python and R alike, in which a user's words can never become code."""

import textwrap
from collections.abc import Callable, Iterable, Iterator

from tsengine.analysis.study import Study
from tsengine.data.timeaxis import describe
from tsengine.errors import AnalysisError
from tsengine.export.settings import credit

Lines = Iterator[str]
WIDTH = 84


def printable(text: object) -> str:
    """On one line, without control characters or marks that reverse the writing."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def comment(text: object) -> str:
    return textwrap.fill(printable(text), 92, initial_indent="# ", subsequent_indent="# ")


def in_rows(words: list[str]) -> list[str]:
    """Short lines, however long the series: R's console cuts a line off at 4,095 bytes."""
    count = WIDTH // (2 + max(map(len, words)))
    return [", ".join(words[i : i + count]) for i in range(0, len(words), count)]


def script(study: Study, steps: Iterable[Callable[[Study], Lines]]) -> str:
    """A paragraph for each step. One that does not apply leaves a comment that says why."""
    about = comment(f"{study.y.name}: {describe(study.y)}. Source: {credit(study)}")
    paragraphs = []
    for step in steps:
        try:
            paragraphs.append("\n".join(filter(None, step(study))))
        except AnalysisError as error:
            paragraphs.append(comment(f"This step does not apply. {error}"))
    return f"{about}\n" + "\n\n".join(paragraphs) + "\n"
