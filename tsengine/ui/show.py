"""How findings, charts, tables and errors appear. Users' text is escaped here."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tsengine.analysis.tables import number_format
from tsengine.charts.base import credited
from tsengine.errors import AnalysisError
from tsengine.export import sheets
from tsengine.teaching import glossary
from tsengine.ui import state
from tsengine.wording import number

WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Markdown that renders as exactly this text."""
    escaped = re.sub(r"[\\`*_\[\]<>$~|#&]", r"\\\g<0>", " ".join(str(text).split()))
    escaped = re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped)  # not a list either
    # Links, emoji and icons are recognised after escapes are read, so those are broken up.
    return re.sub(r":(?=[^\s\d])|@|(?i:www)(?=\.)", rf"\g<0>{WORD_JOINER}", escaped)


def finding(text: str, place: DeltaGenerator) -> None:
    terms = glossary.explain(*glossary.mentioned_in(text)[:6])
    place.markdown(f"##### {plain(text)}", anchors=False, help=terms or None)


def notes(lines: Iterable[str]) -> None:
    for line in dict.fromkeys(filter(None, lines)):
        st.caption(f":material/info: {plain(line)}")


def warnings(lines: Iterable[str]) -> None:
    for line in lines:
        st.warning(plain(line), icon=":material/warning:")


def problem(error: AnalysisError) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def guard() -> Iterator[None]:
    """Show why a part of the page cannot be drawn, and go on with the rest."""
    try:
        yield
    except AnalysisError as error:
        problem(error)


def chart(figure: go.Figure, key: str | None = None, with_credit: bool = True) -> None:
    if with_credit and (credit := st.session_state.get("credit")):
        figure = credited(figure, credit)
    picture = {"format": st.session_state.get("picture format", "PNG").lower(), "scale": 2}
    config = {
        "displaylogo": False,
        "showSendToCloud": False,  # that button would hand the values to a third party
        # Plotly would fetch a base map from the internet, even for a map with its own outlines.
        "topojsonURL": 'data:application/json,{"objects":{}}#',
        "modeBarButtons": [["toImage", "resetScale2d"]],  # each is a stop for the Tab key
        "toImageButtonOptions": picture | {"filename": "tsengine_chart"},
    }
    st.plotly_chart(figure, key=key, alt=figure.layout.meta, config=config)


def row(figures: Iterable[go.Figure]) -> None:
    """Side by side, or stacked on a narrow screen."""
    every = list(figures)
    for column, figure in zip(st.columns(len(every)), every, strict=True):
        with column:
            chart(figure)


def table(frame: pd.DataFrame, alt: str, **options: Any) -> Any:
    """Numbers rounded for reading. A cell of a data frame is never read as Markdown."""
    frame = sheets.without_formulas(frame, WORD_JOINER)  # its toolbar saves cells as they stand
    formats = {
        name: st.column_config.NumberColumn(format=f"%{number_format(column)}")
        for name, column in frame.items()
        if column.dtype.kind == "f"
    }
    if isinstance(frame.index, pd.PeriodIndex | pd.DatetimeIndex):
        frame = frame.set_axis(frame.index.astype(str).rename("Date"))
    if pd.api.types.is_string_dtype(frame.index):  # as an index, long names would be cut off
        width = min(30 + 7 * max(map(len, frame.index), default=0), 340)
        formats["_index"] = st.column_config.TextColumn(width=width)
    formats |= options.pop("column_config", {})
    return st.dataframe(frame, column_config=formats, placeholder="", alt=alt, **options)


def details(label: str) -> Any:
    """An expander whose `open` says whether its content is worth computing."""
    return st.expander(label, key=f"details {label}", on_change="rerun")


def tabs(key: str, labels: Iterable[str]) -> Iterator[str]:
    """Yields the label of the open tab, inside that tab, so that no other is computed."""
    names, chosen = list(labels), state.study().analysis.place.tab

    def opened() -> None:
        state.choose(tab=None if st.session_state[key] == names[0] else st.session_state[key])

    st.session_state[key] = chosen if chosen in names else names[0]
    for name, tab in zip(names, st.tabs(names, key=key, on_change=opened), strict=True):
        if tab.open:
            with tab, guard():
                yield name


def figures(values: Mapping[str, float | str]) -> None:
    """A few named numbers on one line."""
    shown = {name: x if isinstance(x, str) else number(x, 5) for name, x in values.items()}
    if shown:
        st.markdown(
            " &emsp; ".join(
                f":gray[{name}] **{value}**".replace(" ", "\u00a0") for name, value in shown.items()
            )
        )
