"""The part of an analysis that the address bar shows. The browser tab stores the rest."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode

from pydantic import ValidationError

from tsengine.app.analysis.choices import GROUPS, Analysis, Wording
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import cipher, data_link, link, privacy
from tsengine.app.sharing.bundle import vintage
from tsengine.record import Name, Record

# These are private even where the data are public.
ALWAYS_KEPT = {*privacy.SEALED.intersection(Wording.model_fields)}
ALWAYS_KEPT |= {"scenario", "earlier", "remembered", "reported"}
# All that an address needs to find its data and its lesson, if the rest would be too long.
NEVER_KEPT = {"extras", *(name for name, group in GROUPS.items() if group in ("source", "place"))}


class Kept(Record):
    """The choices that an address leaves out."""

    salt: Name  # so that nobody can confirm a guess at the rest by its digest
    params: dict[str, str]
    digests: list[Name]  # of the scenarios and last forecasts, which the tab holds too


def write(study: Study, salt: str, data: str, copy: str) -> tuple[dict[str, str], Upload | None]:
    """Return the address, and the upload that holds what it leaves out."""
    analysis = study.analysis
    params = privacy.masked_params(analysis)
    if data:
        params["data"] = data
    private = _private(analysis, params)
    shown = {path: text for path, text in params.items() if _name(path) not in private}
    if len(urlencode(shown)) > data_link.LONGEST:
        shown = {path: text for path, text in shown.items() if _name(path) in NEVER_KEPT}
    left_out = {path: text for path, text in params.items() if path not in shown}
    sealed = ""
    if privacy.first_upload(analysis):  # the seal says only which series is on screen
        key = privacy.sealing_key(study)
        series = {"series": left_out.pop("series")} if left_out.get("series") == key else {}
        sealed = cipher.seal(urlencode(series).encode(), key)
    upload = None
    if left_out:
        files = [source.digest for source in analysis.sources]
        digests = [digest for digest in analysis.digests if digest not in files]
        content = Kept(salt=salt, params=left_out, digests=digests).model_dump_json()
        upload = Upload("Choices", content.encode())
    kept = upload.digest if upload else ""
    return link.signed(shown, vintage=vintage(study), sealed=sealed, copy=copy, kept=kept), upload


def _name(path: str) -> str:
    return path.partition(".")[0]


def _private(analysis: Analysis, params: Mapping[str, str]) -> set[str]:
    if privacy.first_upload(analysis):
        return ALWAYS_KEPT | privacy.SEALED
    events = [path for path, text in params.items() if path.endswith(".type") and text == "events"]
    return ALWAYS_KEPT | set(map(_name, events))


def kept_for(found: link.Link, uploads: Mapping[str, Upload]) -> Kept | None:
    try:
        return Kept.model_validate_json(uploads[found.kept].content)
    except (KeyError, ValidationError):  # the address is another tab's, or was edited
        return None


def completed(found: link.Link, kept: Kept) -> link.Link:
    analysis = link.analysis_of(kept.params | link.choice_params(found.analysis))
    return replace(found, analysis=analysis, data=kept.params.get("data", found.data))
