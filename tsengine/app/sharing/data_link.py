"""A link with data inside: the series that a page uses, and nothing else of the file."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.batch_plan import row_study
from tsengine.app.analysis.choices import Analysis, Selection, SeriesChoices, Source, View
from tsengine.app.analysis.sources import Conversion
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import link, privacy
from tsengine.app.sharing.bundle import bundle, others_in_use, used_keys
from tsengine.data.timeaxis import future_index
from tsengine.data.timeaxis.days import local_times
from tsengine.errors import AnalysisError

LONGEST = 7800  # nginx and most proxies refuse a request line past 8,192 bytes
MOST_SERIES = 200
MOST_VALUES = 20 * LONGEST  # more would never fit, so they are not even packed
TITLE = "Data from a link"


@dataclass(frozen=True)
class DataLink:
    params: dict[str, str]
    series: list[pd.Series]  # every series in the link


def make(study: Study, also: Sequence[str] = ()) -> DataLink | None:
    """Build a link that holds the uploaded series in use, or return None if it is too long.

    `also` lists further series of the main source to include.
    """
    study = replace(study, analysis=restricted(study, also))
    if study.analysis.source.kind == "file":
        study = _within_dates(_without_formulas(study, also), also)
    used = used_keys(study, also)
    uploaded = {source: keys for source, keys in used.items() if source.kind == "file"}
    if sum(len(keys) for keys in uploaded.values()) > MOST_SERIES:
        return None
    series = [study.datasets[source][key] for source, keys in uploaded.items() for key in keys]
    if sum(len(y) for y in series) > MOST_VALUES:
        return None
    data = packed(study, uploaded, with_scenarios=True)
    params = privacy.params_for(study, data)
    if not data or len(urlencode(params)) > LONGEST:
        return None
    return DataLink(params, series)


def restricted(study: Study, also: Sequence[str]) -> Analysis:
    """Drop the names and choices of every series but the one on screen and these.

    A series that they depend on keeps only its method of aggregation.
    """
    others = study.analysis.other_series
    needed = {conversion.key for conversion in _conversions(study, also)}
    remembered = []
    for key, own in others.by_key.items():
        if key in also:
            remembered.append(own)
        elif key in needed and key in study.aggregations:
            view = View(totals_as=study.aggregations[key])
            remembered.append(SeriesChoices(selection=Selection(series=key), view=view))
    analysis = study.analysis.amend(
        remembered=remembered,
        seen=[key for key in others.seen if key in also],
        reported=[key for key in others.reported if key in also],
    )
    if analysis.source.kind != "file":
        return analysis
    members = [key for key in analysis.comparing.members if key in also]
    among = analysis.comparing.among
    if among and among.startswith("only ") and not any(among[5:] in key for key in also):
        among = None
    return analysis.amend(members=members, among=among)


def _rows(study: Study, also: Sequence[str]) -> list[Study]:
    keys = dict.fromkeys([study.key, *also[: MOST_SERIES + 1]])
    return [row_study(study, key) for key in keys]


def _conversions(study: Study, also: Sequence[str]) -> list[Conversion]:
    """List the conversions of these series, of those they depend on, and of all their parts."""
    found: list[Conversion] = []
    for row in _rows(study, also):
        with suppress(AnalysisError):  # a series that Compare cannot forecast is sent as it is
            found += [row.conversion, *map(row.conversion_of, others_in_use(row.analysis))]
    for conversion in found:  # which grows, so that the parts of parts are reached
        found += conversion.parts
    return found


def _within_dates(study: Study, also: Sequence[str]) -> Study:
    """Cut each series to its From and To, unless a model needs it whole, as for a regressor."""
    source = study.analysis.source
    rows = _rows(study, also)
    needed = {key for row in rows for key in used_keys(row)[source] if key != row.key}
    cut = {}
    for row in rows:
        with suppress(AnalysisError):  # a series that Compare cannot forecast is sent as it is
            if any(row.bounds) and row.key not in needed and not row.formula_of(row.key):
                cut[row.key] = _part_analysed(row)
    data = study.datasets[source]
    data = replace(data, series=ChainMap(cut, data.series))  # type: ignore[arg-type]
    return replace(study, datasets={**study.datasets, source: data})


def _part_analysed(study: Study) -> pd.Series:
    """Return the values between From and To, at the frequency that the file has."""
    y = sources.dated(study.dataset[study.key], study.analysis.selection)
    index = sources.within(study.whole, *study.bounds).index
    if not study.analysis.selection.coarser:
        return y.loc[index[0] : index[-1]]
    stamps = local_times(y.index)
    opens = local_times(index)[0]
    closes = local_times(future_index(index, 1))[0]
    # The step before the first period can reach into it, as a week does into a month.
    start = stamps.searchsorted(opens, "right") - 1
    return y.iloc[max(start, 0) : stamps.searchsorted(closes)]


def _without_formulas(study: Study, also: Sequence[str]) -> Study:
    """Turn computed series into plain values, so that a sum fits and does not reveal its parts.

    A ratio or an index that is converted keeps its formula, since its parts are converted first.
    """
    converted = {each.key for each in _conversions(study, also) if each.formula}
    formulas = [each for each in study.analysis.selection.computed if each.name in converted]
    analysis = study.analysis.choose(computed=formulas)
    plain = study.dataset
    if converted:
        plain = replace(plain, series={key: plain[key] for key in plain if key not in converted})
    return Study(analysis, {**study.datasets, analysis.source: plain}, study.uploads)


def packed(study: Study, keys: Mapping[Source, list[str]], with_scenarios: bool) -> str:
    """Pack the data for a link, or return "" if they are too large to be opened again."""
    values = bundle(study, keys, TITLE).but(earlier=None, other_earlier=[])
    if not with_scenarios:
        values = values.but(scenario={}, other_scenarios=[])
    text = values.model_dump_json(exclude_defaults=True).encode()
    return link.deflated(text) if len(text) <= link.MOST_UNPACKED else ""
