"""A link with data inside: the series that a page uses, and nothing else of the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import link, privacy
from tsengine.app.sharing.bundle import bundle, used_keys

LONGEST = 7800  # nginx and most proxies refuse a request line past 8,192 bytes
MOST_SERIES = 200
MOST_VALUES = 20 * LONGEST  # more would never fit, so they are not even packed
TITLE = "Data from a link"


@dataclass(frozen=True)
class DataLink:
    params: dict[str, str]
    series: list[str]  # the names of all that it holds


def make(study: Study, also: Sequence[str] = ()) -> DataLink | None:
    """Build a link that holds the uploaded series in use, or return None if it is too long.

    `also` lists further series of the main source to include.
    """
    if study.analysis.source.kind == "file":
        study = _without_formulas(study)
    used = used_keys(study, also)
    uploaded = {source: keys for source, keys in used.items() if source.kind == "file"}
    if sum(len(keys) for keys in uploaded.values()) > MOST_SERIES:
        return None
    series = [study.datasets[source][key] for source, keys in uploaded.items() for key in keys]
    if sum(len(y) for y in series) > MOST_VALUES:
        return None
    data = packed(study, uploaded, with_scenario=True)
    params = privacy.params_for(study, data)
    if not data or len(urlencode(params)) > LONGEST:
        return None
    return DataLink(params, [str(y.name) for y in series])


def _without_formulas(study: Study) -> Study:
    """Turn computed series into plain values, so that a sum fits and does not reveal its parts."""
    analysis = study.analysis.choose(computed=())
    return Study(analysis, {**study.datasets, analysis.source: study.dataset}, study.uploads)


def packed(study: Study, keys: Mapping[Source, list[str]], with_scenario: bool) -> str:
    """Pack the data for a link, without the file's name or its notes, which can quote cells."""
    values = bundle(study, keys)
    snapshots = [each.but(title=TITLE, notes=[]) if each else None for each in values.snapshots]
    scenario = values.scenario if with_scenario else {}
    return link.pack(values.but(snapshots=snapshots, scenario=scenario, earlier=None))
