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
    """With the uploaded series in use, and `also` these of the main source. None if too large."""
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
    """Computed series go as plain values. A total then fits, and gives away none of its parts."""
    analysis = study.analysis.choose(computed=())
    return Study(analysis, {**study.datasets, analysis.source: study.dataset}, study.uploads)


def packed(study: Study, keys: Mapping[Source, list[str]], with_scenario: bool) -> str:
    """Without a file's name, or its notes, which can quote other cells."""
    values = bundle(study, keys)
    snapshots = [each.but(title=TITLE, notes=[]) if each else None for each in values.snapshots]
    scenario = values.scenario if with_scenario else {}
    return link.pack(values.but(snapshots=snapshots, scenario=scenario, earlier=None))
