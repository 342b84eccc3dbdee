"""The one control for a series' frequency, and for how the values of each period are combined.

A list is read again from its rows for every choice. Any other series is converted directly.
"""

from typing import Any

from tsengine.app.analysis import totalling
from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls, loading, state
from tsengine.data.files import FileData
from tsengine.data.files.aggregation import COUNT, METHODS, SUM_OF_ROWS, SUMS
from tsengine.data.files.columns import has_no_sum
from tsengine.data.timeaxis import AGGREGATES, coarser_frequencies, frequency_name

FREQUENCY = "Convert to"
METHOD = "Combine by"
UNCONVERTED = "No conversion"


def control(study: Study) -> None:
    data = study.dataset
    is_converted_as_series = bool(study.analysis.selection.coarser)
    if isinstance(data, FileData) and data.reading.frequencies and not is_converted_as_series:
        _of_rows(study, data)
    elif study.analysis.source.aggregate and not isinstance(data, FileData):
        _of_combined_rows(study)
    else:
        _of_series(study)


def _of_rows(study: Study, data: FileData) -> None:
    source = study.analysis.source
    current = frequency_name(study.whole.index)
    # Asked for sums, the reader averages a price, so the amounts beside it stay right.
    is_price = has_no_sum(data.description(study.anchor).measure)
    is_price = is_price and any(not has_no_sum(data.description(key).measure) for key in data)
    usual = "sum" if is_price or study.formula_of(study.key) else study.aggregation
    how = source.aggregate or usual or "mean"

    def convert(frequency: str) -> None:
        if frequency != UNCONVERTED:
            loading.request_instead(source.but(frequency=frequency, aggregate=how))
        elif data.reading.is_regular:
            loading.request_instead(source.but(frequency=None, aggregate=None))
        else:
            loading.request_instead(source.but(frequency=None))

    def combine(method: str) -> None:
        frequency = current if current in data.reading.frequencies else None
        loading.request_instead(source.but(aggregate=method, frequency=frequency))

    options = list(data.reading.frequencies)
    is_converted = source.aggregate is not None and current in options
    if data.reading.is_regular or not is_converted:
        options.insert(0, UNCONVERTED)
    shown = current if is_converted else UNCONVERTED
    controls.menu(FREQUENCY, "rows frequency", {name: name for name in options}, shown, convert)
    if source.aggregate:
        methods = {key: name for key, name in METHODS.items() if key != SUM_OF_ROWS or key == how}
        if is_price and how in ("sum", SUM_OF_ROWS):
            del methods[how]
        controls.menu(METHOD, "rows method", methods, how if how in methods else "mean", combine)


def _of_combined_rows(study: Study) -> None:
    """Offer only the conversions that need no rows, since a link or a saved file has none."""
    aggregate = study.analysis.source.aggregate
    selection = study.analysis.selection
    is_exact = aggregate != "mean" and frequency_name(study.dated.index) != "weekly"
    offered = coarser_frequencies(study.dated.index) if is_exact else []
    how = "sum" if aggregate in SUMS else aggregate
    controls.pick(
        FREQUENCY,
        "coarser",
        {name: name for name in [*offered, selection.coarser] if name},
        UNCONVERTED,
        changes=lambda frequency: {"coarser": frequency, "combine": how},
        help="This analysis does not include the original rows. Upload the file for more options.",
    )


def _of_series(study: Study) -> None:
    coarser = coarser_frequencies(study.dated.index)
    selection = study.analysis.selection
    if not coarser:
        return
    controls.pick(FREQUENCY, "coarser", {name: name for name in coarser}, UNCONVERTED)
    if not selection.coarser:
        return
    methods = list(AGGREGATES)
    if isinstance(study.dataset, FileData) and not selection.spacing:
        methods += [COUNT, SUM_OF_ROWS]

    def combine(method: Any) -> None:
        if method in AGGREGATES:
            state.choose(**totalling.conversion_choices(study, method))
        else:
            source = study.analysis.source
            state.choose(coarser=None)
            loading.request_instead(source.but(aggregate=method, frequency=selection.coarser))

    shown = None if study.conversion.is_undecided else study.conversion.how
    controls.menu(METHOD, "rows method", {key: METHODS[key] for key in methods}, shown, combine)
