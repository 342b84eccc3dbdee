"""Step 1: the series as it is."""

from collections.abc import Iterable, Iterator

from tsengine.analysis.study import Study
from tsengine.charts.explore import series_chart
from tsengine.data.files import FileData
from tsengine.data.series import dates_of
from tsengine.data.timeaxis import frequency_name, label
from tsengine.explore.spikes import lone_spikes
from tsengine.panels.items import Items, Page, Table
from tsengine.wording import counted, listing, number


def page(study: Study) -> Page:
    y, kind = study.y, frequency_name(study.y.index)
    first, last = (number(value) for value in y.iloc[[0, -1]])
    if kind != "undated":
        first, last = f"{first} in {label(y.index[0])}", f"{last} in {label(y.index[-1])}"
    gaps = f", with {counted(y.isna().sum(), 'gap')}" * y.hasnans
    finding = f"The series goes from {first} to {last}: {y.count():,} values, {kind}{gaps}."
    values = [Table("Data", y.to_frame())]
    return Page(finding, {"Series": _series(study)}, _notes(study), values, _problems(study))


def _series(study: Study) -> Items:
    yield series_chart(study.y, study.unit, study.dataset.label(study.key), study.companions)


def _notes(study: Study) -> Iterator[str]:
    data, selection = study.dataset, study.analysis.selection
    if isinstance(data, FileData):
        yield f"Read as: {data.reading.describe(data[study.key])}."
    yield from data.notes
    if selection.coarser:
        yield (
            f"Each value is a {selection.coarser} {selection.combine}. A first or last period "
            "that is incomplete is left out."
        )
        if frequency_name(study.dated.index) == "weekly" and selection.combine == "sum":
            yield "These periods hold unequal numbers of weeks, so sums jump. The mean does not."
    yield from study.seasons.notes


def _problems(study: Study) -> Iterator[str]:
    data = study.dataset
    if isinstance(data, FileData) and (unread := data.reading.unread):
        count = data.reading.unread_count
        cells = listing(f"“{cell.text[:30]}” in row {cell.row}" for cell in unread[:3])
        more = ", …" * (count > 3)
        yield f"{counted(count, 'cell')} could not be read, and went unused: {cells}{more}."
    yield from doubtful_values(study)


def doubtful_values(study: Study) -> Iterator[str]:
    """One slip of the finger can ruin a forecast, so a user's own series is checked for them."""
    if study.analysis.source.kind != "file" or study.analysis.selection.derived:
        return
    spikes, y = lone_spikes(study.y.to_numpy()), study.y
    if spikes.any() and not study.analysis.model.used_terms:
        yield (
            f"Far from its neighbours: {listing(map(number, y[spikes]))} at {dates_of(y, spikes)}. "
            "If that is a typing error, correct it or leave the cell empty. If it is real, the "
            "Outliers tab of Model can allow for it."
        )


def conversions(study: Study, keys: Iterable[str]) -> list[str]:
    """Of other series, to the frequency of this one."""
    how, wanted = study.analysis.selection.combine, {key: study.conversion_of(key) for key in keys}
    return [f"“{key}” is used as its {to} {how}." for key, to in wanted.items() if to]
