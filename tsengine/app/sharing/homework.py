"""A student's work, as the JSON inside their report. docs/formats.md describes the format."""

import re
from collections.abc import Iterable

import pandas as pd
from pydantic import ConfigDict

from tsengine.app.sharing import saved
from tsengine.app.teaching.lessons import Lesson
from tsengine.app.teaching.notebook import Progress
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record

FORMAT = saved.FileFormat("tsengine_homework", 1, "student's report", "report")
# As export/report.html writes it. ui/browser.js cuts a report down to this before the upload.
EMBEDDED = re.compile(rb'<script type="application/json" id="homework">([^<]*)</script>')
MOST_REPORTS = 1000
LONGEST_WORK = 500_000  # characters of answers and views


class Homework(Record):
    model_config = ConfigDict(defer_build=True)  # most visitors never hand any in

    tsengine_homework: int
    id: Name  # random, to tell two students with one name from one file given twice
    student: Name
    progress: Progress
    key: Name  # of the lesson
    lesson: str  # the text of its file, unless it is built in


def read(content: bytes) -> Homework:
    found = EMBEDDED.search(content)
    if not found:
        raise AnalysisError("It is not a report that a student downloaded from a lesson.")
    work = FORMAT.parse(found[1], Homework)
    if len(work.progress.model_dump_json()) > LONGEST_WORK:
        raise AnalysisError(f"Its answers and views are longer than {LONGEST_WORK:,} characters.")
    return work


def table(lesson: Lesson, reports: Iterable[tuple[str, Homework]]) -> pd.DataFrame:
    """Tabulate students by question. Each report comes with the name of its file."""
    rows = []
    for name, work in reports:
        row = {"Student": work.student}
        for heading, number in lesson.questions.items():
            row[heading] = work.progress.answers.get(number, "")
        revealed = ", ".join(f"Step {number}" for number in sorted(work.progress.revealed))
        rows.append(row | {"Findings revealed": revealed, "File": name})
    return pd.DataFrame(rows)
