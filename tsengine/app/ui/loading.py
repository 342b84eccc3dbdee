"""Opening a source: afresh, in place of the current data, or beside them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import Comparing, OtherSeries, Source
from tsengine.app.analysis.earlier import outcome_notice, with_earlier_forecast
from tsengine.app.analysis.replacement import (
    NAMES,
    PUBLIC_SOURCES,
    Replacement,
    loss_in_words,
    replace_data,
    with_choices_of,
)
from tsengine.app.analysis.revisions import (
    change_between,
    continues,
    hidden_values_notice,
    uncorrected,
    unsummed_series_notice,
)
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import opening
from tsengine.app.sharing.bundle import used_keys
from tsengine.app.ui import state, workers
from tsengine.app.ui.background import Task
from tsengine.app.ui.state import Offer
from tsengine.data.dataset import Dataset
from tsengine.data.timeaxis import frequency_name
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property

Opener = Callable[[Source], None]


@dataclass(frozen=True)
class Request:
    source: Source
    serve: Callable[[], None]
    again: Opener  # makes the same request of a corrected source

    @lazy_property
    def download(self) -> Task:
        """The task that fetches a World Bank source into the cache, where `serve` finds it."""
        return Task(partial(sources.load, self.source, {}))


def request(source: Source, **choices: Any) -> None:
    """Queue a source from a callback, to be opened in the next run with its progress shown."""
    serve = partial(_open, source, choices)
    st.session_state.requested = Request(source, serve, partial(request, **choices))


def request_instead(source: Source, series: str | None = None) -> None:
    """Queue a source that replaces the data and keeps the choices."""
    serve = partial(_open_instead, source, series)
    st.session_state.requested = Request(source, serve, partial(request_instead, series=series))


def request_extra(source: Source) -> None:
    """Queue a source that is added to the current data."""
    st.session_state.requested = Request(source, partial(_add, source), request_extra)


def serve_request() -> None:
    """Open the queued source. A failure is stored so that the page can ask how to go on."""
    if "requested" not in st.session_state:
        return
    requested: Request = st.session_state.requested
    from_bank = requested.source.kind == "bank"
    with st.spinner("Asking the World Bank…" if from_bank else "Reading…", show_time=True):
        try:
            if from_bank:
                if not requested.download.is_done_soon():
                    st.session_state.pop("failure", None)
                    return  # the request stays, and the page goes on with the data that it has
                requested.download.result()  # raises its failure
            requested.serve()
        except AnalysisError as error:
            st.session_state.failure = requested.source, error, requested.again
        del st.session_state.requested


def _open(source: Source, choices: dict[str, Any]) -> None:
    earlier = state.study()
    if source.kind == earlier.analysis.source.kind == "file":
        _open_next_file(earlier, source)
        return
    analysis = earlier.analysis.on(source).choose(**choices)
    new = Study.open(analysis, state.uploads())
    if {source.kind, earlier.analysis.source.kind} <= PUBLIC_SOURCES:
        state.go_on_with(with_choices_of(earlier, new))
    else:
        state.replace(new, state.reset_notice(analysis, asked=choices))


def _open_next_file(earlier: Study, upload: Source) -> None:
    """Open another file, keeping the choices if it updates the series, and offer the opposite."""
    loaded = {}
    like_before = earlier.analysis.source.but(**upload.model_dump(exclude_defaults=True))
    with suppress(AnalysisError):  # it may still be readable on its own terms
        source, data = opening.load(like_before, state.uploads())
        loaded[source] = data
        key = earlier.anchor
        if key in data and continues(earlier.dataset[key], data[key]):
            _carry_over(earlier, source, data, offer=Offer("Start afresh instead", _afresh))
            return
    new = Study.open(earlier.analysis.on(upload), state.uploads(), loaded)
    source, data = next(iter(loaded.items()), (upload, new.dataset))
    state.replace(new)
    state.tell(
        f"This is a new analysis. Undo brings back your analysis of {earlier.dataset.title}.",
        offer=Offer("Keep my choices instead", partial(_carry_over, earlier, source, data)),
    )


def _afresh() -> None:
    state.adopt(state.study().analysis.on(state.study().analysis.source))


def _open_instead(source: Source, series: str | None) -> None:
    _carry_over(state.study(), source, sources.load(source, state.uploads()), series)


def _carry_over(
    earlier: Study,
    source: Source,
    data: Dataset,
    series: str | None = None,
    offer: Offer | None = None,
) -> None:
    """Replace the data, keep every choice that still applies, and say what changed."""
    old = earlier.dataset[earlier.key]
    outcome = _on_new_data(earlier, source, data, series)
    new = outcome.study
    lost = outcome.lost
    remembered = new.analysis.other_series.by_key
    uploads = dict(new.uploads)
    for key in [key for key in remembered if key in earlier.dataset and key in new.dataset]:
        alone = earlier.switched_to(key).but(other_series=OtherSeries(), comparing=Comparing())
        other = _on_new_data(replace(earlier, analysis=alone), source, data)
        if other.study.key == key:  # or else it is unusable now, and its choices wait
            remembered[key] = other.study.analysis.own_choices(key)
            uploads = {**other.study.uploads, **uploads}
            lost += [f"{words} of “{other.study.short_name}”" for words in other.lost]
    new = Study.open(new.analysis.amend(remembered=[*remembered.values()]), uploads, new.datasets)
    is_same_file = source.kind == "file" and source.digest == earlier.analysis.source.digest
    state.replace(new)
    if not is_same_file:
        in_use = used_keys(earlier)[earlier.analysis.source]
        others = {key: earlier.dataset[key] for key in in_use if key != earlier.key}
        change = f"The data are replaced: {change_between(old, new.dataset, new.key, others)}."
        remarks = (
            hidden_values_notice(new),
            unsummed_series_notice(earlier, new),
            outcome_notice(new),
        )
        state.tell(change, loss_in_words(lost), *remarks, offer=offer)
    elif lost:
        state.tell(loss_in_words(lost))


def _on_new_data(
    earlier: Study, source: Source, data: Dataset, series: str | None = None
) -> Replacement:
    """Apply one series' choices to the new data, and keep its previous forecast."""
    old = earlier.dataset[earlier.key]
    key = series or earlier.key
    selection = earlier.analysis.selection.but(series=key)
    lost = []
    if series and selection.last:  # the Bank's latest figures are asked for to see beyond it
        selection = selection.but(last=None)
        lost.append(NAMES["last"])
    blanked = uncorrected(selection.blanked, old, data.get(key, old))
    if blanked != selection.blanked:
        selection = selection.but(blanked=blanked)
        lost.append("the choice to treat as missing the values that are now corrected")
    wanted = earlier.analysis.but(source=source, selection=selection)
    datasets = {**earlier.datasets, source: data}
    outcome = replace_data(wanted, state.uploads(), datasets, frequency_name(old.index))
    new = outcome.study
    lost += outcome.lost
    if source.kind == "file" and source.digest != earlier.analysis.source.digest:
        new = with_earlier_forecast(earlier, new, workers.finished_results)
    return Replacement(new, lost)


def _add(source: Source) -> None:
    current = state.study()
    if source in current.analysis.sources:
        return
    # Another reading of a file that was added takes its place.
    extras = current.analysis.selection.extras
    kept = [other for other in extras if not other.digest or other.digest != source.digest]
    state.adopt(current.analysis.choose(extras=(*kept, source)))
