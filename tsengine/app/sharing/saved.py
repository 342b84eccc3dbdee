"""An analysis and its data as one JSON file. docs/formats.md describes the format."""

from itertools import accumulate

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing.bundle import Bundle, bundle, used_keys
from tsengine.app.sharing.json_file import FileFormat
from tsengine.data.dataset import Dataset
from tsengine.errors import AnalysisError
from tsengine.record import Record

VERSION = 1
FORMAT = FileFormat("tsengine", VERSION, "saved analysis", "file")
MOST_SERIES = 2000
MOST_VALUES = 1_000_000


class Saved(Record):
    tsengine: int
    choices: Analysis
    data: Bundle

    def unpack(self) -> tuple[dict[Source, Dataset], dict[str, Upload]]:
        return self.data.unpack(self.choices)


def is_small(data: Dataset) -> bool:
    so_far = accumulate(map(len, data.values()))  # a file builds each series only to be measured
    return len(data) <= MOST_SERIES and all(count <= MOST_VALUES for count in so_far)


def save(study: Study) -> bytes:
    """Serialise the study with its data sets whole, or the part in use of a very large one."""
    keys = used_keys(study, list(study.analysis.other_series.by_key))
    keys |= {source: list(data) for source, data in study.datasets.items() if is_small(data)}
    saved = Saved(tsengine=VERSION, choices=study.analysis, data=bundle(study, keys))
    return saved.model_dump_json(exclude_defaults=True).encode()


def parse(content: bytes) -> Saved:
    return FORMAT.parse(content, Saved)


def restore(content: bytes) -> Study:
    """Open a saved analysis from its own data, without loading any source."""
    saved = parse(content)
    held, uploads = saved.unpack()
    if set(held) != set(saved.choices.sources):
        raise AnalysisError("This file was edited: it lacks the data. Ask for a new copy.")
    return Study.open(saved.choices, uploads, held)
