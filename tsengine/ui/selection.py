"""Controls for which series is analysed: its name, dates, frequency and seasons."""

import pandas as pd
import streamlit as st

from tsengine.analysis.study import Study
from tsengine.data.files import FileData
from tsengine.data.timeaxis import (
    AGGREGATES,
    FREQUENCIES,
    coarser_frequencies,
    label,
    seasonal_periods,
)
from tsengine.errors import AnalysisError
from tsengine.ui import controls

MOST_DATES, MOST_SERIES = 1200, 2000


def series(study: Study) -> None:
    data, keys = study.dataset, list(study.dataset)
    if len(keys) > MOST_SERIES:  # too many for the browser to search
        words = st.text_input(f"Find among {len(keys):,} series", type="search").lower().split()
        keys = [key for key in keys if all(word in key.lower() for word in words)][:MOST_SERIES]
    if len(data) > 1:
        names = {
            key: key if isinstance(data, FileData) else data.label(key)
            for key in (*keys, study.key)
        }
        controls.pick("Series to analyse", "series", names, shown=study.key)


def date(title: str, name: str, index: pd.Index, shown: str, **options: object) -> None:
    """A list of the index's dates. A long index offers a sample, and takes any typed date."""
    sample = index[:: -(-len(index) // MOST_DATES)].append(index[-1:])
    names = dict(zip(sample.astype(str), map(label, sample), strict=True))
    names.setdefault(shown, shown)
    controls.pick(
        title, name, names, shown=shown, accept_new_options=len(index) > MOST_DATES, **options
    )


def dates(study: Study) -> None:
    selection, index = study.analysis.selection, study.whole.index
    if isinstance(study.dataset[study.key].index, pd.RangeIndex):
        controls.pick("Frequency", "spacing", {name: name for name in FREQUENCIES}, "No dates")
        if selection.spacing:
            controls.bound(
                st.text_input, "Start", "starts", placeholder="2000, 1946-01, 1973-05-01"
            )
    first, last = index[[0, -1]].astype(str)
    date("From", "first", index, selection.first or first)
    date("To", "last", index, selection.last or last)


def frequency(study: Study) -> None:
    if coarser := coarser_frequencies(study.dated.index):
        controls.pick(
            "Take it to", "coarser", {name: name for name in coarser}, "Its own frequency"
        )
        if study.analysis.selection.coarser:
            controls.pick("Each period's", "combine", {how: how for how in AGGREGATES})


def periods(study: Study) -> None:
    natural, chosen = seasonal_periods(study.y.index), study.analysis.selection.periods
    automatic = _written(study.seasons.periods if chosen is None else natural)
    names = {
        _written(each): _written(each) for each in [(), *zip((*natural, 4, 7, 12)), chosen or ()]
    }
    controls.pick(
        "Seasonal period",
        "periods",
        names,
        f"Automatic ({automatic})",
        shown=controls.AUTOMATIC if chosen is None else _written(chosen),
        changes=lambda text: {"periods": _read(text)},
        accept_new_options=True,
        help="Steps in one cycle: 12 for months. Type any other number, or several: 24, 168.",
    )


def _written(periods: tuple[float, ...]) -> str:
    return ", ".join(f"{period:g}" for period in periods) or "none"


def _read(text: str | None) -> tuple[float, ...] | None:
    if text is None:
        return None
    try:
        numbers = map(float, text.lower().replace("none", "").replace(",", " ").split())
        return tuple(number for number in numbers if number != 1)
    except ValueError as error:
        raise AnalysisError(
            "Write a period as a number, such as 12, or several: 24, 168."
        ) from error
