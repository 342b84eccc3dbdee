"""Opening a link as a study, with the files that the visitor has provided."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import Analysis, SeriesChoices, Source, defaults
from tsengine.app.analysis.earlier import outcome_notice, with_earlier_forecast
from tsengine.app.analysis.replacement import loss_in_words, replace_data
from tsengine.app.analysis.revisions import Outline, hidden_values_notice
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import address_bar, data_link, privacy, saved
from tsengine.app.sharing.bundle import used_keys, vintage
from tsengine.app.sharing.link import Link
from tsengine.data.dataset import Dataset
from tsengine.errors import AnalysisError

Choices = TypeVar("Choices", Analysis, SeriesChoices)

ANOTHER_TAB = (
    "This address was copied from another tab, so it lacks some choices, such as comments, events "
    "and the choices for other series. To include them, use Share in that tab to make a link."
)
EDITED = (
    "This link was cut short or edited, so some of its choices may be missing. "
    "If you did not edit it, ask the sender for it again."
)
REVISED = (
    "The World Bank has revised or added to these figures since this link was made, so the "
    "results differ from those that its sender saw."
)
NO_SCENARIO = "The sender's scenario is left out, because this link was made without the data."
NO_EARLIER = "The “Last forecast” tab is left out, because only a saved analysis can store it."
STILL_SEALED = "the link's series (which is not in this file) and its dates and terms"


@dataclass(frozen=True)
class Enclosed:
    """Data that came inside a link or a saved analysis, and so cannot be loaded by their source."""

    datasets: Mapping[Source, Dataset] = field(default_factory=dict)
    copy: str = ""  # the digest of the saved analysis; empty for a link
    salt: str = field(default_factory=secrets.token_hex)  # a reload keeps it, and so the address

    def in_use(self, study: Study) -> list[Source]:
        return [s for s, data in self.datasets.items() if study.datasets.get(s) is data]

    def address(self, study: Study) -> tuple[dict[str, str], Upload | None]:
        """Write the address bar, which keeps enclosed data in use but never adds any."""
        keys = {source: list(self.datasets[source]) for source in self.in_use(study)}
        data = data_link.packed(study, keys, with_scenarios=False) if keys and not self.copy else ""
        return address_bar.write(study, self.salt, data, self.copy if keys else "")


@dataclass(frozen=True)
class Opened:
    study: Study
    enclosed: Enclosed
    notices: list[str]


class MissingFiles(AnalysisError):
    def __init__(self, digests: list[str]) -> None:
        super().__init__("This link needs its file. Open the same file again.")
        self.digests = digests


def open_link(
    found: Link,
    uploads: Mapping[str, Upload],
    loaded: Mapping[Source, Dataset] | None = None,
    instead: Mapping[str, str] | None = None,
) -> Opened:
    """Open a link's study, and collect the notices to show with it.

    Data sets in `loaded` are not loaded again. `instead` maps a file's digest to that of a newer
    file.
    """
    instead = instead or {}
    kept = address_bar.kept_for(found, uploads)
    if kept:
        found = address_bar.completed(found, kept)
    enclosed, typed = _enclosed(found, uploads)
    if kept:
        enclosed = replace(enclosed, salt=kept.salt)
    uploads = {**uploads, **typed}
    at_hand = {
        privacy.masked(source): (source, data)
        for source, data in [*(loaded or {}).items(), *enclosed.datasets.items()]
    }
    absent = [s.digest for s in found.analysis.sources if privacy.masked(s) not in at_hand]
    missing = [digest for digest in absent if digest and instead.get(digest, digest) not in uploads]
    if missing:
        raise MissingFiles(list(dict.fromkeys(missing)))

    real = []
    datasets = {}
    for named in found.analysis.sources:
        if privacy.masked(named) in at_hand:
            source, data = at_hand[privacy.masked(named)]
        else:
            source, data = load(named.but(digest=instead.get(named.digest, named.digest)), uploads)
        real.append(source)
        datasets[source] = data

    notices = [] if found.intact else [EDITED]
    if found.kept and not kept:
        notices.append(ANOTHER_TAB)
    analysis = found.analysis.with_sources(real)
    upload = privacy.first_upload(analysis)
    revealed = privacy.reveal(found, datasets[upload]) if upload and found.sealed else None
    if upload and revealed:
        analysis = revealed.analysis.with_sources(real)
        was_first_series = upload == analysis.source and analysis.selection.series is None
        if was_first_series and revealed.key != next(iter(datasets[analysis.source])):
            analysis = analysis.amend(series=revealed.key)
    if any(digest and digest not in uploads for digest in analysis.of_every_series("scenario")):
        notices.append(NO_SCENARIO)
    lacks_earlier = analysis.view.earlier and analysis.view.earlier not in uploads
    remembered = [_without_absent(own, uploads) for own in analysis.other_series.remembered]
    analysis = _without_absent(analysis, uploads).amend(remembered=remembered)

    outline = revealed.outline if revealed else None
    lost = [STILL_SEALED] if found.sealed and not revealed else []
    if instead or lost:
        frequency = outline.frequency if outline else None
        replacement = replace_data(analysis, uploads, datasets, frequency)
        study = replacement.study
        change = ""
        if upload and revealed and outline:
            in_use = used_keys(study).get(upload, [])
            change = f": {outline.change_to(datasets[upload], revealed.key, in_use)}"
            study = _with_links_forecast(study, outline)
        notices.append(f"The data are replaced{change}. {loss_in_words(lost + replacement.lost)}")
        notices += [hidden_values_notice(study), outcome_notice(study)]
    else:
        study = Study.open(analysis, uploads, datasets)
    if lacks_earlier and not study.analysis.view.earlier:
        notices.append(NO_EARLIER)
    if found.vintage and found.vintage != vintage(study):
        notices.append(REVISED)
    return Opened(study, enclosed, [notice for notice in notices if notice])


def _without_absent(choices: Choices, uploads: Mapping[str, Upload]) -> Choices:
    """Drop a series' scenario and last forecast, if their values are not here."""
    absent = [
        name for name in ("scenario", "earlier") if getattr(choices.view, name) not in uploads
    ]
    return choices.but(view=choices.view.but(**defaults(*absent)))


def _with_links_forecast(study: Study, outline: Outline) -> Study:
    """Recompute the forecast that the link's sender saw, and store it as the earlier one.

    This needs unrevised values, and a model that uses no other series, whose later values would
    leak into it.
    """
    selection = study.analysis.selection
    is_univariate = study.key in study.dataset and not study.specification.other_keys
    if not is_univariate or selection.spacing or not outline.begins(study.dataset[study.key]):
        return study
    try:
        analysis = study.analysis.choose(last=selection.last or outline.last)
        return with_earlier_forecast(Study.open(analysis, study.uploads, study.datasets), study)
    except AnalysisError:
        return study


def load(source: Source, uploads: Mapping[str, Upload]) -> tuple[Source, Dataset]:
    """Load a source, and return it with its reading options resolved, along with its data.

    If the file rejects a reading option, that option is either the fingerprint of a valid one, or
    it was chosen for another file and is reset to automatic.
    """
    try:
        return source, sources.load(source, uploads)
    except AnalysisError as error:
        chosen: Any = source.model_dump(exclude_defaults=True).get(error.argument)
        if error.argument not in sources.FILE_OPTIONS or chosen in (None, *error.options):
            raise
        names = {privacy.fingerprint(option): option for option in error.options}
        meant: Any = names.get(chosen)
        if isinstance(chosen, tuple) and (names.keys() - error.options) & set(chosen):
            meant = tuple(names.get(each, each) for each in chosen)
        return load(source.but(**{error.argument: meant}), uploads)


def _enclosed(found: Link, uploads: Mapping[str, Upload]) -> tuple[Enclosed, Mapping[str, Upload]]:
    """Return the data enclosed in a link or its saved analysis, and any uploads among them."""
    datasets, typed = found.bundle().unpack(found.analysis)
    if found.copy in uploads:
        datasets, copied = saved.parse(uploads[found.copy].content).unpack()
        return Enclosed(datasets, copy=found.copy), typed | copied
    return Enclosed(datasets), typed
