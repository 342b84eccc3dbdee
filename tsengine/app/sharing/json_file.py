"""Versioned JSON files, the format of both saved analyses and lessons."""

import re
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from tsengine.app.sharing.bundle import BYTES_A_VALUE
from tsengine.app.sharing.link import require_version
from tsengine.data.files.limits import FILE_BYTES, require_memory
from tsengine.errors import AnalysisError
from tsengine.record import Record, first_problem

Content = TypeVar("Content", bound=Record)


class FileFormat(NamedTuple):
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
