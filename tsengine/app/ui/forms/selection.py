"""Controls for which series is analysed: its name, dates, frequency and seasons."""

import math
from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from tsengine.app.analysis.choices import MOST_REPORTED
from tsengine.app.analysis.sources import USUAL_START
from tsengine.app.analysis.study import Study
from tsengine.app.content.data import typing_error_warning
from tsengine.app.ui import controls, hidden_findings, show
from tsengine.app.ui.typed_numbers import typed_numbers
from tsengine.cache import cached
from tsengine.data.dataset import Dataset
from tsengine.data.timeaxis import FREQUENCIES, label, seasonal_periods
from tsengine.data.timeaxis.keys import date_key
from tsengine.explore.cycles import likely_period

MOST_DATES = 1200
MOST_SERIES = 2000


def findable(
    keys: Iterable[str],
    *chosen: str | None,
    verb: str = "Find",
    name_of: Callable[[str], str] = str,
) -> list[str]:
    """Narrow a long list with a search box. `verb` tells it from another on the same page."""
    keys = list(keys)
    if len(keys) <= MOST_SERIES:
        return keys
    # Too many for the browser to search.
    words = st.text_input(f"{verb} among {len(keys):,} series", type="search").lower().split()
    found = [key for key in keys if all(word in name_of(key).lower() for word in words)]
    return [*filter(None, chosen), *found[:MOST_SERIES]]


def names(data: Dataset, chosen: Iterable[str], verb: str = "Find") -> dict[str, str]:
    return {key: data.label(key) for key in findable(data, *chosen, verb=verb)}


def series(study: Study) -> None:
    if len(study.dataset) > 1:
        found = names(study.dataset, [study.key])
        controls.pick("Series to analyse", "series", found, shown=study.key)


def reported(study: Study) -> None:
    if len(study.dataset) == 1:
        return
    keys = study.reported_keys
    controls.several(
        "Series in the report",
        "reported",
        names(study.dataset, keys, verb="Search"),
        keys,
        changes=lambda picked: {"reported": () if picked == [study.key] else picked},
        max_selections=max(MOST_REPORTED, len(keys)),
        help="Each series gets its own section. The series on screen is always included.",
    )


def other_names(study: Study, chosen: str | None = None) -> dict[str, str]:
    keys = findable(study.catalogue, chosen, name_of=study.name_of)
    return {key: study.name_of(key) for key in keys}


def date_names(index: pd.Index) -> dict[str, str]:
    """Label the dates to choose from. A long index is sampled, and other dates can be typed."""
    stride = math.ceil(len(index) / MOST_DATES)
    sample = index[::stride].append(index[-1:])
    return {date_key(stamp): label(stamp) for stamp in sample}


def dates(study: Study) -> None:
    selection = study.analysis.selection
    index = study.whole.index
    if isinstance(study.dataset[study.key].index, pd.RangeIndex):
        controls.pick("Frequency", "spacing", {name: name for name in FREQUENCIES}, "No dates")
        if selection.spacing:
            controls.bound(
                st.text_input,
                "Start",
                "starts",
                selection.starts or USUAL_START,
                help="Write the first date like 1946, 1946-01, 1946Q1 or 1973-05-01.",
            )
    names = date_names(index)
    typed = len(index) > len(names)
    first, last = study.bounds
    for title, name, shown in (
        ("From", "first", first or date_key(index[0])),
        ("To", "last", last or date_key(index[-1])),
    ):
        options = names | {shown: names.get(shown, shown)}
        controls.pick(title, name, options, shown=shown, accept_new_options=typed, width=170)


def periods(study: Study) -> None:
    natural = seasonal_periods(study.y.index)
    chosen = study.analysis.selection.periods
    automatic = _written(study.seasons.periods if chosen is None else natural)
    offered = [(), *((period,) for period in (*natural, 4, 7, 12)), chosen or ()]
    names = {_written(each): _written(each) for each in offered}
    controls.pick(
        "Seasonal period",
        "periods",
        names,
        f"Automatic ({automatic})",
        shown=controls.AUTOMATIC if chosen is None else _written(chosen),
        changes=lambda text: {"periods": _read(text)},
        accept_new_options=True,
        help="This is the number of observations in one seasonal cycle, such as 12 for monthly "
        "data. You can type any other number, or several, as in 24, 168.",
    )


def _written(periods: tuple[float, ...]) -> str:
    return ", ".join(f"{period:g}" for period in periods) or "none"


def _read(text: str | None) -> tuple[float, ...] | None:
    if text is None:
        return None
    periods = typed_numbers(text.lower().replace("none", ""), decimal_comma=False)
    return tuple(period for period in periods if period != 1)


def offer_period(study: Study) -> None:
    if not isinstance(study.y.index, pd.RangeIndex) or study.analysis.selection.periods is not None:
        return
    period = cached(likely_period)(study.y)
    if period:
        label = f"The series seems to repeat every {period} steps. Use that as the seasonal period"
        controls.advice(label, {"periods": (period,)}, type="primary", icon=":material/lightbulb:")


def offer_blanks(study: Study) -> None:
    """Warn of possible typing errors. Every page does, since one error spoils them all."""
    doubtful = study.suspect_values
    if len(doubtful) and not hidden_findings.is_active():
        dates = (*study.analysis.selection.blanked, *map(str, doubtful.index))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(show.plain(typing_error_warning(doubtful)), icon=":material/warning:")
            controls.button("Treat as missing", {"blanked": dates}, type="primary")
            controls.button("Keep", {"trusted": True})
