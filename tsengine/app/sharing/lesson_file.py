"""A teacher's lesson with its data, as a file or a link. docs/formats.md describes the format."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

from pydantic import ConfigDict, Field

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import data_link, link, saved
from tsengine.app.sharing.bundle import Snapshot, bundle, used_keys
from tsengine.app.teaching.lessons import MOST_STEPS, Lesson
from tsengine.errors import AnalysisError
from tsengine.record import Name
from tsengine.wording import counted

VERSION = 1
FORMAT = saved.FileFormat("tsengine_lesson", VERSION, "lesson file", "lesson")
CARRIED = ("file", "bank")  # every server has the other kinds of source
DATA_TITLE = "Data from a lesson"
COPIED = "The lesson's own copy, credited to: "


class LessonFile(Lesson):
    model_config = ConfigDict(defer_build=True)  # most visitors never open one

    tsengine_lesson: int
    data: dict[Name, saved.Saved] = Field(default={}, max_length=MOST_STEPS)  # by `Step.data`


def is_trimmed(source: Source) -> bool:
    """Tell whether a step includes only the series that it uses, out of all that were loaded."""
    return source.kind == "file" or (source.kind == "bank" and not source.countries)


def step_data(study: Study, also: Sequence[str] = ()) -> Upload | None:
    """Package the data that another server needs for this study, or return None if none.

    From a trimmed or very large source, only the series in use and those in `also` are included.
    An uploaded file's name and notes are left out.
    """
    analysis = study.analysis
    used = used_keys(study, also)
    keys = {source: used[source] for source in analysis.sources if source.kind in CARRIED}
    for source in keys:
        if not is_trimmed(source) and saved.is_small(study.datasets[source]):
            keys[source] = list(study.datasets[source])
    if not keys and not analysis.digests:
        return None
    named = Analysis().with_sources(analysis.sources)
    data = bundle(study, keys, DATA_TITLE)
    return as_upload(saved.Saved(tsengine=saved.VERSION, choices=named, data=data))


def as_upload(data: saved.Saved) -> Upload:
    """Wrap a step's data as an upload. Anyone can write a lesson, so credits are marked a copy."""
    snapshots: list[Snapshot | None] = []
    for source, snapshot in zip(data.choices.sources, data.data.snapshots, strict=False):
        if snapshot is None or source.kind not in CARRIED:
            snapshots.append(None)
        elif snapshot.credit and not snapshot.credit.startswith(COPIED):
            snapshots.append(snapshot.but(credit=COPIED + snapshot.credit))
        else:
            snapshots.append(snapshot)
    data = data.but(data=data.data.but(snapshots=snapshots))
    return Upload(DATA_TITLE, data.model_dump_json(exclude_defaults=True).encode())


def assemble(lesson: Lesson, uploads: Mapping[str, Upload]) -> LessonFile:
    """Build the lesson file, with only those uploads that its steps use."""
    data = {}
    for number, step in enumerate(lesson.steps, 1):
        if not step.data or step.data in data:
            continue
        if step.data not in uploads:
            raise AnalysisError(
                f"This tab no longer has the data for step {number}. Load the data again, then "
                "press “Use the current view” in that step."
            )
        data[step.data] = saved.parse(uploads[step.data].content)
    return LessonFile(tsengine_lesson=VERSION, data=data, **dict(lesson))


def write(lesson: LessonFile) -> bytes:
    fields = lesson.model_dump_json(exclude_defaults=True, exclude={"tsengine_lesson"})
    content = f'{{"tsengine_lesson":{VERSION},{fields[1:]}'.encode()  # the version stands first
    FORMAT.require_size(content)
    return content


def read(content: bytes) -> LessonFile:
    lesson = FORMAT.parse(content, LessonFile)
    for number, step in enumerate(lesson.steps, 1):
        needed = {source for source in lesson.view(number).sources if source.kind in CARRIED}
        data = lesson.data.get(step.data)
        held = data.data.by_source(data.choices) if data else {}
        if (step.data and data is None) or not needed <= set(held):
            raise AnalysisError(f"The data for step {number} are missing from this lesson.")
    return lesson


def holdings(lesson: LessonFile) -> list[str]:
    """Describe all the data that anyone who has the lesson can read."""
    held = []
    for data in lesson.data.values():
        for source, snapshot in data.data.by_source(data.choices).items():
            if source.kind == "bank":
                held.append(f"World Bank figures for “{snapshot.title}”")
                continue
            for series in snapshot.series.values():
                held.append(f"“{series.name}” ({counted(len(series.values), 'value')})")
        if data.data.scenario or data.data.other_scenarios:
            held.append("a typed scenario")
        if data.data.earlier or data.data.other_earlier:
            held.append("the forecast made before the data were replaced")
    return list(dict.fromkeys(held))


def to_params(content: bytes) -> dict[str, str] | None:
    """Encode a lesson file as a link's parameters, or return None if it would be too long."""
    ending = link.deflated(content[-10 * data_link.LONGEST :])  # all of a large file would be slow
    if len(content) > link.MOST_UNPACKED or len(ending) > data_link.LONGEST:
        return None
    params = {link.LESSON_FILE: link.deflated(content)}
    return params if len(urlencode(params)) <= data_link.LONGEST else None


def from_params(params: Mapping[str, str]) -> bytes:
    text = params[link.LESSON_FILE]
    if len(text) > link.LONGEST:
        raise AnalysisError(f"This link is longer than {link.LONGEST:,} characters.")
    try:
        return link.inflated(text)
    except ValueError as error:
        raise AnalysisError(
            "The lesson in this link is cut short or damaged. Ask for a new link or for the file."
        ) from error
