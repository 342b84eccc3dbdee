"""An analysis as the parameters of an address. docs/formats.md describes the format."""

import base64
import hashlib
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints
from urllib.parse import unquote, urlencode

from pydantic import ValidationError

from tsengine.app.analysis.choices import GROUPS, Analysis, Computed
from tsengine.app.sharing.bundle import Bundle, Snapshot
from tsengine.errors import AnalysisError
from tsengine.lab.settings import Simulation
from tsengine.models.terms import TERM_TYPES
from tsengine.record import first_problem

VERSION = 1
LONGEST = 30_000
MOST_UNPACKED = 2_000_000
DEEPEST = 8
ATTACHED = ("vintage", "data", "sealed", "copy", "kept")
LESSON_FILE = "lesson_file"  # a teacher's whole lesson, which stands alone in its link
EMPTY = "~"  # which also separates the items of a list


def _lists(*kinds: type) -> set[str]:
    hints = (item for kind in kinds for item in get_type_hints(kind).items())
    return {name for name, hint in hints if "tuple[" in str(hint)}


_OUTER_LISTS = _lists(*(type(group) for _, group in Analysis()))
_INNER_LISTS = _OUTER_LISTS | _lists(Simulation, Computed, *TERM_TYPES.values())


@dataclass(frozen=True)
class Link:
    analysis: Analysis  # without the sealed choices
    intact: bool
    vintage: str = ""
    data: str = ""
    sealed: str = ""
    copy: str = ""
    kept: str = ""  # the digest of what the address bar left out

    def bundle(self) -> Bundle:
        """Unpack the link's data. Only uploads are accepted, so it cannot fake the Bank's."""
        if not self.data:
            return Bundle()
        try:
            found = Bundle.model_validate_json(inflated(self.data))
        except ValueError as error:
            raise AnalysisError(
                "The data in this link are incomplete or damaged. Ask the sender for it again."
            ) from error
        own: list[Snapshot | None] = []
        for source, snapshot in zip(self.analysis.sources, found.snapshots, strict=False):
            own.append(snapshot.but(credit="") if snapshot and source.kind == "file" else None)
        return found.but(snapshots=own)


def choice_params(analysis: Analysis) -> dict[str, str]:
    return dict(_flatten(analysis.choices_made(), ""))


def signed(choices: Mapping[str, str], **attached: str) -> dict[str, str]:
    """Add the format version, the checksum and whichever of `ATTACHED` are not empty."""
    params = {"v": str(VERSION), **choices}
    params |= {name: text for name, text in attached.items() if text}
    return params | {"check": _check(params)}


def analysis_of(params: Mapping[str, str]) -> Analysis:
    choices = {path: text for path, text in params.items() if path.split(".")[0] in GROUPS}
    groups: dict[str, dict] = {}
    for name, value in _unflatten(choices).items():
        groups.setdefault(GROUPS[name], {})[name] = value
    try:
        return Analysis.model_validate(groups)
    except ValidationError as error:
        raise AnalysisError(f"This link was cut short or edited. {first_problem(error)}") from error


def own_params(params: Mapping[str, str]) -> dict[str, str]:
    """Drop the parameters that are not ours, such as those that mail programs add."""
    names = {*GROUPS, *ATTACHED, LESSON_FILE, "v"}
    return {path: text for path, text in params.items() if path.split(".")[0] in names}


def from_params(params: Mapping[str, str]) -> Link:
    own = own_params(params)
    if len(urlencode(own)) > LONGEST:
        raise AnalysisError(f"This link is too long: the limit is {LONGEST:,} characters.")
    require_version(own.get("v"), VERSION, "link")
    attached = {name: own.get(name, "") for name in ATTACHED}
    return Link(analysis_of(own), intact=params.get("check") == _check(own), **attached)


def deflated(content: bytes) -> str:
    return base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")


def inflated(text: str) -> bytes:
    """Decode and decompress, raising ValueError if the text is damaged, cut short or too large."""
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), MOST_UNPACKED)
    except zlib.error as error:
        raise ValueError("The text is damaged.") from error
    if not unpacker.eof:
        raise ValueError("The text does not end.")
    return content


def require_version(found: object, known: int, kind: str) -> None:
    if str(found) == str(known):
        return
    if str(found).isdecimal() and len(str(found)) < 6 and int(str(found)) > known:
        raise AnalysisError(
            f"This {kind} was made by a newer tsengine (format {found}, and this version reads "
            f"format {known}). Open it where it was made, or upgrade tsengine."
        )
    raise AnalysisError(f"This {kind} was cut short or edited: it has no format version.")


def _check(params: Mapping[str, str]) -> str:
    return hashlib.sha256(urlencode(sorted(params.items())).encode()).hexdigest()[:4]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def _flatten(fields: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, tuple) and value and isinstance(value[0], dict):
            value = {str(i): item for i, item in enumerate(value, 1)}
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, tuple | dict):
            items = (_text(item).replace("%", "%25").replace("~", "%7E") for item in value)
            yield prefix + name, "~".join(items) or EMPTY
        else:
            yield prefix + name, _text(value)


def _unflatten(params: Mapping[str, str], depth: int = 0) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    nested: dict[str, dict[str, str]] = {}
    for path, text in params.items():
        name, dot, rest = path.partition(".")
        if dot and depth < DEEPEST:
            nested.setdefault(name, {})[rest] = text
        elif name in (_INNER_LISTS if depth else _OUTER_LISTS):
            fields[name] = [unquote(item) for item in text.split("~") if item]
        else:
            fields[path] = {} if text == EMPTY and name.isdecimal() else text
    for name, inner in nested.items():
        parts = _unflatten(inner, depth + 1)
        numbered = all(key.isdecimal() and len(key) < 4 for key in parts)
        fields[name] = [parts[key] for key in sorted(parts, key=int)] if numbered else parts
    return fields
