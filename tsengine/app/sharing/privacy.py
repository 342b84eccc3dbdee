"""Keeping an upload's headings, labels and dates out of a link.

Any choice that can hold free text is private, unless it is listed here. So a new choice is safe
until someone decides otherwise. Private choices are sealed with the name of the analysed series,
which the same file and next month's both have. Those needed to read the file in the first place,
such as its sheet, are written as fingerprints.
"""

import hashlib
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin, get_type_hints
from urllib.parse import parse_qsl, urlencode

from pydantic import ValidationError

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.revisions import Outline, outline_of
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import cipher, link
from tsengine.app.sharing.bundle import used_keys, vintage
from tsengine.data.dataset import Dataset
from tsengine.record import Record

# These hold only our own words, public codes or digests.
PUBLIC = {
    "example",
    "indicators",
    "countries",
    "digest",
    "date_order",
    "decimal",
    "encoding",
    "frequency",
    "spacing",
    "coarser",
    "method",
    "form",
    "scenario",
    "earlier",
    "sorted_by",
    "tab",
    "lesson",
}
LEFT_OUT = "absent"  # in place of a digest
FINGERPRINT = re.compile(r"_[0-9a-f]{8}")


def _holds_text(kind: Any) -> bool:
    if get_origin(kind) is Literal or kind in (bool, int, float, type(None), Ellipsis):
        return False
    if get_args(kind):
        return any(_holds_text(part) for part in get_args(kind))
    if isinstance(kind, type) and issubclass(kind, Record):
        return bool(_private_fields(kind))
    return True


def _private_fields(record: type[Record]) -> set[str]:
    hints = get_type_hints(record)
    return {name for name in record.model_fields if name not in PUBLIC and _holds_text(hints[name])}


FINGERPRINTED = _private_fields(Source)
SEALED = {name for _, group in Analysis() for name in _private_fields(type(group))}
SEALED -= {*FINGERPRINTED, "extras"}  # extras are sources


def fingerprint(text: str) -> str:
    if FINGERPRINT.fullmatch(text):
        return text
    return "_" + hashlib.sha256(text.encode()).hexdigest()[:8]


def masked(source: Source) -> Source:
    """Return the source with its private fields replaced by fingerprints."""
    private = source.model_dump(include=FINGERPRINTED, exclude_defaults=True)
    for name, value in private.items():
        private[name] = fingerprint(value) if isinstance(value, str) else [*map(fingerprint, value)]
    return source.but(**private)


def first_upload(analysis: Analysis) -> Source | None:
    return next((source for source in analysis.sources if source.kind == "file"), None)


def masked_params(analysis: Analysis) -> dict[str, str]:
    return link.choice_params(analysis.with_sources([masked(each) for each in analysis.sources]))


def sealing_key(study: Study) -> str:
    """Return the key of the uploaded series whose name is the seal's secret."""
    upload = first_upload(study.analysis) or study.analysis.source
    return study.anchor if upload == study.analysis.source else used_keys(study)[upload][0]


def params_for(study: Study, data: str = "", copy: str = "") -> dict[str, str]:
    """Encode the study as a link that the user makes, with every choice."""
    params = masked_params(study.analysis)
    # A digest of a few typed values could be guessed, so it goes only where they do.
    absent = ("earlier",) if data else ("earlier", "scenario")
    params |= {path: LEFT_OUT for path in params if path.rpartition(".")[2] in absent}
    rest = {"vintage": vintage(study), "data": data, "copy": copy}
    upload = first_upload(study.analysis)
    if upload is None:
        return link.signed(params, **rest)
    private = {path: text for path, text in params.items() if path.split(".")[0] in SEALED}
    public = {path: text for path, text in params.items() if path not in private}
    in_use = used_keys(study)[upload]
    key = sealing_key(study)
    outline = outline_of(study.datasets[upload], key, in_use)
    private["outline"] = outline.model_dump_json(exclude_defaults=True)
    return link.signed(public, sealed=cipher.seal(urlencode(private).encode(), key), **rest)


@dataclass(frozen=True)
class Revealed:
    analysis: Analysis
    key: str  # of the series that opened the seal
    outline: Outline | None  # of that series as the link's maker had it. The address bar has none


def reveal(found: link.Link, data: Dataset) -> Revealed | None:
    """Decrypt a link's sealed choices, or return None if the data lack the link's series."""
    opened = cipher.unseal(found.sealed, data, link.MOST_UNPACKED)
    if opened is None:
        return None
    key, content = opened
    private = dict(parse_qsl(content.decode(errors="replace"), keep_blank_values=True))
    try:
        outline = Outline.model_validate_json(private["outline"]) if "outline" in private else None
    except ValidationError:
        return None
    analysis = link.analysis_of(private | link.choice_params(found.analysis))
    return Revealed(analysis, key, outline)
