"""The outline that the Python and R scripts share."""

from collections.abc import Callable, Iterable

from tsengine.app.analysis.study import Study
from tsengine.app.content.computed import definitions
from tsengine.app.export.settings import credit, name_and_unit
from tsengine.data.timeaxis import describe
from tsengine.errors import AnalysisError
from tsengine.scripting.text import Lines, comment


def script(study: Study, steps: Iterable[Callable[[Study], Lines]]) -> str:
    """Write a paragraph of code for each step, or a comment that says why it does not apply."""
    about = comment(f"{name_and_unit(study)}: {describe(study.y)}. Source: {credit(study)}")
    about = "\n".join([about, *map(comment, definitions(study))])
    paragraphs = []
    for step in steps:
        try:
            paragraphs.append("\n".join(step(study)))
        except AnalysisError as error:
            paragraphs.append(comment(f"This step does not apply. {error}"))
    return f"{about}\n" + "\n\n".join(paragraphs) + "\n"
