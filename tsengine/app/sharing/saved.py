"""An analysis and its data as one JSON file. docs/formats.md describes the format."""

import re
from itertools import accumulate
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing.bundle import BYTES_A_VALUE, Bundle, bundle, used_keys
from tsengine.app.sharing.link import require_version
from tsengine.data.dataset import Dataset
from tsengine.data.files.limits import FILE_BYTES, require_memory
from tsengine.errors import AnalysisError
from tsengine.record import Record, first_problem

VERSION = 1
MOST_SERIES = 2000
MOST_VALUES = 1_000_000
Content = TypeVar("Content", bound=Record)


class FileFormat(NamedTuple):
    """A versioned JSON file, as both saved analyses and lessons are."""

    key: str  # of the version
    version: int
    title: str  # as in "This is not a saved analysis"
    noun: str  # as in "This file was cut short"

    def version_of(self, content: bytes) -> str | None:
        """Return the version that the content states, or None if it is of another format."""
        pattern = rf'"{self.key}"\s*:\s*(\d+)\s*[,}}]'.encode()
        found = re.search(pattern, content[:100] + content[-100:])
        return found[1].decode() if found else None

    def require_size(self, content: bytes) -> None:
        if len(content) > FILE_BYTES:
            raise AnalysisError(f"The {self.noun} is too large: the limit is {FILE_BYTES:,} bytes.")

    def parse(self, content: bytes, record: type[Content]) -> Content:
        self.require_size(content)
        version = self.version_of(content)
        if version is None:
            raise AnalysisError(f"This is not a {self.title}. Open data files on the Data page.")
        require_version(version, self.version, self.noun)
        require_memory(BYTES_A_VALUE * content.count(b","))
        try:
            return record.model_validate_json(content.decode("utf-8-sig", "replace"))
        except ValidationError as error:
            problem = first_problem(error)
            raise AnalysisError(f"This {self.noun} was cut short or edited. {problem}") from error


FORMAT = FileFormat("tsengine", VERSION, "saved analysis", "file")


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
        raise AnalysisError("The data are missing from this file. Ask for a new copy.")
    return Study.open(saved.choices, uploads, held)
