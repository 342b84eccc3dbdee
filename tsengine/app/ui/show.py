"""How findings, charts, tables and errors appear. Users' text is escaped here."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tsengine.app.content.items import Item, Page, Panel, is_empty
from tsengine.app.content.rounding import cells, holds_p_values, number_format
from tsengine.app.export import sheets
from tsengine.app.teaching import glossary
from tsengine.app.ui import hidden_findings, history, state
from tsengine.app.ui.warmup import warm
from tsengine.blocks import Caveat, Table, Text, Tiles
from tsengine.errors import AnalysisError
from tsengine.wording import counted

WORD_JOINER = "\u2060"
MOST_ROWS = 16  # a longer table scrolls


def plain(text: object) -> str:
    """Escape text so that Markdown renders it literally."""
    escaped = re.sub(r"[\\`*_\[\]<>$~|#&]", r"\\\g<0>", " ".join(str(text).split()))
    escaped = re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", escaped)  # not a list either
    # Links, emoji and icons are recognised after escapes are read, so those are broken up.
    return re.sub(r":(?=[^\s\d])|@|(?i:www)(?=\.)", rf"\g<0>{WORD_JOINER}", escaped)


def finding(text: str, place: DeltaGenerator) -> None:
    text = hidden_findings.words(text, instead=hidden_findings.HEADLINE)
    terms = glossary.explain(*glossary.mentioned_in(text)[:6])
    place.markdown(f"##### {plain(text)}", anchors=False, help=terms or None)


def notes(lines: Iterable[str]) -> None:
    """Show caveats as warnings and the first other note as a caption, and fold away the rest."""
    if hidden_findings.is_active():
        return
    explanations = []
    for line in dict.fromkeys(filter(None, lines)):
        if isinstance(line, Caveat):
            caveat(line)
        else:
            explanations.append(line)
    if explanations:
        st.caption(f":material/info: {plain(explanations[0])}")
    folded = explanations[1:]
    if folded:
        with st.expander(counted(len(folded), "more note"), type="compact"):
            st.caption("\n\n".join(map(plain, folded)))


def caveat(words: str) -> None:
    """Show a warning, with a button for each of its remedies."""
    remedies = words.remedies if isinstance(words, Caveat) else ()
    remedies = tuple(each for each in remedies if each.page != history.entries()[-1].page)
    if not remedies:
        st.warning(plain(words), icon=":material/warning:")
        return
    widths = [3] + [1] * len(remedies)
    left, *cells = st.columns(widths, gap="small", vertical_alignment="center")
    left.warning(plain(words), icon=":material/warning:")
    for (label, choices, page), cell in zip(remedies, cells, strict=True):
        look: dict[str, Any] = {"key": f"{label} {words}", "width": "stretch", "wrap": True}
        if page is None:
            cell.button(label, on_click=state.choose, kwargs=dict(choices or {}), **look)
        elif cell.button(label, **look):
            state.choose(**(choices or {}))
            st.switch_page(state.path(page))


def tiles(figures: Tiles) -> None:
    """Draw the tiles as HTML, which is half as tall as `st.metric` and wraps on a phone."""
    boxes = []
    for tile in figures.row:
        label, value, detail = map(html.escape, tile)
        boxes.append(f"<p><small>{label}</small><b>{value}</b><small>{detail}</small></p>")
    st.html(f'<div class="tiles">{"".join(boxes)}</div>')


def problem(error: AnalysisError) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def guard() -> Iterator[None]:
    """Show why a part of the page cannot be drawn, and go on with the rest."""
    try:
        yield
    except AnalysisError as error:
        problem(error)


def caption_charts(name: str, unit: str, source: str, title: str = "") -> None:
    """Say what the page's charts show, for charts.js. A `title` moves the `name` below it."""
    name = name.replace(f" ({unit})", "")
    st.session_state.chart_caption = {"name": name, "unit": unit, "source": source, "title": title}


def chart(figure: go.Figure, key: str | None = None) -> None:
    figure.layout.meta |= st.session_state.chart_caption
    if hidden_findings.is_active():  # a teacher's title may state a finding too
        figure.layout.meta |= {"alt": hidden_findings.CHART, "title": ""}
    config = {
        "displaylogo": False,
        "showSendToCloud": False,  # that button would hand the values to a third party
        # Plotly would fetch a base map from the internet, even for a map with its own outlines.
        "topojsonURL": 'data:application/json,{"objects":{}}#',
        "modeBarButtons": [["resetScale2d"]],  # each is a stop for the Tab key
    }
    if "Mobi" in st.context.headers.get("User-Agent", ""):
        figure.layout.dragmode = False  # a finger on a chart then scrolls the page
    st.plotly_chart(figure, key=key, alt=figure.layout.meta["alt"], config=config)


def table(frame: pd.DataFrame, alt: str, decimals: int | None = None, **options: Any) -> Any:
    """Draw a table with its numbers rounded for reading. Cells are never read as Markdown."""
    if hidden_findings.is_active():
        frame = hidden_findings.without_verdicts(frame)
    frame = sheets.without_formulas(frame, WORD_JOINER)  # its toolbar saves cells as they stand
    is_one_row = [*frame.index[:2]] == [""]  # of like values, which share their rounding
    formats = {}
    for name, column in frame.select_dtypes("floating").items():
        if holds_p_values(column):
            frame = frame.assign(**{name: cells(column)})
            formats[name] = st.column_config.TextColumn(alignment="right")
        elif decimals is not None:
            formats[name] = st.column_config.NumberColumn(format=f"%,.{decimals}f")
        else:
            spec = number_format(frame.iloc[0] if is_one_row else column)
            formats[name] = st.column_config.NumberColumn(format=f"%{spec}")
    if isinstance(frame.index, pd.PeriodIndex | pd.DatetimeIndex):
        frame = frame.set_axis(frame.index.astype(str).rename("Date"))
    if pd.api.types.is_string_dtype(frame.index):  # as an index, long names would be cut off
        formats["_index"] = _wide_enough(frame.index)
    if frame.select_dtypes("number").columns.empty:  # the grid would cut an unusually long cell
        formats |= {name: _wide_enough([name, *column]) for name, column in frame.items()}
    formats |= options.pop("column_config", {})
    height = "content" if len(frame) <= MOST_ROWS else "auto"
    usual: dict[str, Any] = {"hide_index": is_one_row, "width": "content", "height": height}
    return st.dataframe(frame, column_config=formats, placeholder="", alt=alt, **usual | options)


def _wide_enough(texts: Iterable[object]) -> Any:
    letters = max((len(str(text)) for text in texts), default=0)
    return st.column_config.Column(width=min(30 + 7 * letters, 340))


def details(label: str) -> Any:
    """Create an expander whose `open` attribute says whether to compute its content."""
    return st.expander(label, key=f"details {label}", on_change="rerun")


@contextmanager
def open_tab(key: str, panels: Mapping[str, Panel]) -> Iterator[str]:
    """Draw the tabs, enter the open one and yield its id, so that no other is computed."""
    ids = list(panels)
    captions = [panel.caption for panel in panels.values()]
    chosen = state.study().analysis.place.tab
    position = ids.index(chosen) if chosen in ids else 0

    def opened() -> None:
        clicked = ids[captions.index(st.session_state[key])]
        state.choose(tab=None if clicked == ids[0] else clicked)

    place: Any = st
    if st.session_state.get("tab captions") != captions:
        # Streamlit replaces tabs one by one, and the browser can open the wrong one of a list
        # that is half replaced. Drawing a container in their place removes the old ones first.
        place = st.empty()
        place.container()
    st.session_state.update({key: captions[position], "tab captions": captions})
    with place.tabs(captions, key=key, on_change=opened)[position], guard():
        yield ids[position]


def working() -> AbstractContextManager:
    """Return a spinner that appears only if the wait is long enough to notice."""
    words = "Working…"
    if not warm.is_set():
        words += " The first fit after installing also compiles the engine."
    return st.spinner(words, show_time=True)


def heading(page: Page, top: DeltaGenerator) -> DeltaGenerator:
    """Draw the page's finding and problems, and return the finding's placeholder for reuse."""
    headline = top.empty()
    if page.finding:
        finding(page.finding, headline)
    with top:
        for words in dict.fromkeys(filter(None, map(hidden_findings.words, page.problems))):
            caveat(words)
    return headline


def panel(items: Iterable[Item], headline: DeltaGenerator | None = None) -> None:
    """Draw a panel's items, with its notes gathered at the end."""
    remarks = []
    with working():
        every = [item for item in hidden_findings.items(items) if not is_empty(item)]
    for item in every:
        match item:
            case Text("finding", words) if headline:
                finding(words, headline)
            case Text("note", words):
                remarks.append(words)
            case Text("problem", words):
                caveat(words)
            case Tiles():
                tiles(item)
            case Text("equation", words):
                st.latex(words)
            case Text(kind, words):
                st.markdown(f"**{plain(words)}**" if kind == "heading" else plain(words))
            case Table(frame=frame, inline=True):
                pairs = (f":gray[{name}] **{cells(column)[0]}**" for name, column in frame.items())
                st.markdown(" &emsp; ".join(pair.replace(" ", "\u00a0") for pair in pairs))
            case Table(title, frame, hidden=hidden):
                table(frame, title, column_config=dict.fromkeys(hidden))
            case list():
                for column, figure in zip(st.columns(len(item)), item, strict=True):
                    with column:
                        chart(figure)
            case _:
                chart(item)
    notes(remarks)


def values(page: Page) -> None:
    with details("The values") as box:
        if box.open:
            with guard():
                for each in page.values:
                    st.caption(each.title)
                    table(each.frame, each.title, each.decimals)
