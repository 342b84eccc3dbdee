"""The controls of the Compare page, and the two panels in which a series can be clicked."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tsengine.app.analysis import batch_plan, batch_scopes
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.batch_scopes import Scope
from tsengine.app.analysis.choices import MOST_COMPARED, MOST_MEMBERS
from tsengine.app.analysis.groups import Grouping
from tsengine.app.analysis.study import Study
from tsengine.app.content.compare_tables import HEADINGS
from tsengine.app.content.items import Items
from tsengine.app.content.rounding import number_format
from tsengine.app.ui import controls, hidden_findings, show, state
from tsengine.app.ui.forms import bank, selection
from tsengine.blocks import Table, Text
from tsengine.data.bank import BankData, extract_economies

LIMITS = f"You can compare {MOST_COMPARED:,} series of up to {batch_plan.MOST_POINTS:,} values."
METHODS = {"mint": "Minimum trace", "bottom-up": "Bottom-up"}
PER_CENTS = ("Growth, %", "Error, %")
LONGEST_NAME = 28  # letters, in a table
LONGEST_IN_PAGE_LIST = 14
WRAPPING_ROW = 68  # pixels: only a row this high wraps its text


def scopes(study: Study) -> dict[str, Scope]:
    is_live = study.analysis.source.kind == "bank"
    return batch_scopes.scopes(study, bank.economies() if is_live else extract_economies())


def subject(study: Study) -> str:
    """Name what is being compared: one measure if the data have several, or else the data."""
    data = study.dataset
    if len(data.measures) < 2:
        return data.title
    keys = batch_scopes.scope_in_use(study, scopes(study)).keys
    return batch_scopes.shared_measure(data, keys) or "Several measures"


def measure_picker(study: Study, shown: str | None) -> None:
    """Offer the measures. Choosing one opens its series for the same country or other keys."""
    data = study.dataset
    if not 1 < len(data.measures) < len(data):
        return

    def switch(measure: str) -> None:
        peers = data.measures[measure]
        same = (key for key in peers if data.subjects[key].keys == data.subjects[study.key].keys)
        among = study.analysis.comparing.among
        if among in ("all", "chosen") or str(among).startswith("only "):
            among = None
        state.choose(series=next(same, peers[0]), among=among)

    label, width = ("Indicator", 360) if isinstance(data, BankData) else ("Measure", 150)
    names = {measure: measure for measure in data.measures}
    if shown not in names:
        shown = None
    controls.menu(label, "measure", names, shown, switch, placeholder="Several", width=width)


def which(study: Study, offered: dict[str, Scope]) -> None:
    data = study.dataset
    in_use = batch_scopes.in_use(study, offered)
    measure = batch_scopes.shared_measure(data, offered[in_use].keys)
    measure_picker(study, measure)
    titles = {}
    for name, (title, keys, grouping) in offered.items():
        if measure is None or batch_scopes.shared_measure(data, keys) in (measure, None):
            titles[name] = f"{title} ({len(grouping.keys if grouping else keys):,})"
    titles["chosen"] = offered["chosen"].title
    controls.pick("Which series", "among", titles, shown=in_use, help=LIMITS, width=240)
    if in_use == "chosen":
        keys = offered["chosen"].keys
        names = selection.names(study.dataset, keys)
        controls.several("Series", "members", names, keys, max_selections=MOST_MEMBERS)


def groups(grouping: Grouping) -> None:
    controls.pick("Level", "group_level", dict(enumerate(grouping.levels)), width=190)
    controls.pick("Reconcile by", "reconciliation", METHODS, width=150)


def page_picker(results: BatchResults) -> None:
    if len(results.pages) == 1:
        return
    titles = {}
    for number, keys in enumerate(results.pages, 1):
        ends = [results.names[keys[0]], results.names[keys[-1]]]
        first, last = (name[:LONGEST_IN_PAGE_LIST].rstrip(" ·,") for name in ends)
        titles[number] = f"{number}. {first} – {last}"
    shown = results.page_number
    controls.pick(
        "Page", "chart_page", titles, shown=shown, label_visibility="collapsed", width=300
    )
    for label, number in (("Previous", shown - 1), ("Next", shown + 1)):
        controls.button(label, {"chart_page": number}, disabled=number not in titles)


def _open(results: BatchResults, key: str) -> None:
    study = results.study
    with state.refusable():
        analysis = batch_plan.opened(study, key, results.plan.grouping)
        state.replace(Study.open(analysis, study.uploads, study.datasets))
        st.session_state.row_opened = True


def follow_row() -> None:
    if st.session_state.pop("row_opened", False):
        st.switch_page(state.path("data"))


def fans(results: BatchResults, items: Items) -> None:
    """Draw the fan charts in a grid, each under a button that opens its series."""
    cells = [*st.columns(3), *st.columns(3)]
    for key, cell in zip(results.on_page, cells, strict=False):
        next(items)  # the heading
        fan = next(items)
        label = f"**{show.plain(results.names[key])}**"
        if flags := hidden_findings.words(results.rows.at[key, "flags"]):
            label += f" :gray[{flags}]"
        with cell, st.container(gap=None):
            st.button(label, f"open {key}", on_click=partial(_open, results, key), type="tertiary")
            if isinstance(fan, Text):
                st.caption(show.plain(fan.words))
            else:
                show.chart(fan, f"fan {key}")
    show.panel(items)
    st.caption("Click a name to analyse that series step by step.")


def tables(results: BatchResults, items: Items, headline: DeltaGenerator) -> None:
    is_first = True
    for item in items:
        if not isinstance(item, Table):
            show.panel([item], headline)
            continue
        if not is_first:
            st.markdown(f"**{item.title}**")
        is_first = False
        _table(results, item)
    st.caption("Click a heading to sort. Tick a row to analyse that series step by step.")


def _table(results: BatchResults, table: Table) -> None:
    """Draw a table. The server sorts the main one, since the browser would forget the order."""
    choices = results.study.analysis.comparing
    is_main = choices.panel == "table"
    key = f"compared {table.title} {choices.sorted_by} {choices.descending}"
    columns = {heading: name for name, heading in HEADINGS.items()}

    def clicked() -> None:
        picked = st.session_state[key].selection
        for row in picked.rows:
            _open(results, table.frame.index[row])
        for heading in picked.columns:
            is_reversal = columns[heading] == choices.sorted_by and not choices.descending
            state.choose(sorted_by=columns[heading], descending=is_reversal)

    config = {heading: _column(table.frame, heading) for heading in table.frame}
    heading = HEADINGS.get(choices.sorted_by or "")
    if is_main and heading in config:
        config[heading]["label"] = f"{'↓' if choices.descending else '↑'} {heading}"

    show.table(
        table.frame.reset_index(drop=True),
        table.title,
        column_config=config,
        hide_index=True,
        width="stretch",
        key=key,
        on_select=clicked,
        selection_mode=["single-row", "single-column"] if is_main else "single-row",
        row_height=WRAPPING_ROW if table.frame["Series"].str.len().max() > LONGEST_NAME else None,
    )


def _column(frame: pd.DataFrame, name: str) -> Any:
    """Set a column's format and width, or it would keep its first width and cut off later rows."""
    column = frame[name]
    if column.dtype.kind == "f":
        # All columns share one precision, at which a price can still be read among large amounts.
        sizes = frame.select_dtypes("floating").iloc[:, 0].abs()
        legible = sizes.clip(upper=100 * max(sizes[sizes > 0].min(), 0.1))
        spec = ",.1f" if name in PER_CENTS else number_format(legible)
        letters = len(f"{-column.abs().max():{spec}}")
        return st.column_config.NumberColumn(format=f"%{spec}", width=_pixels(name, letters))
    letters = int(column.str.len().max())
    if name == "Series":
        width = _pixels(name, min(letters, LONGEST_NAME))
        return st.column_config.TextColumn(width=width, pinned=True)
    return st.column_config.TextColumn(width=_pixels(name, letters))


def _pixels(heading: str, letters: int) -> int:
    return 24 + 7 * max(len(heading) + 2, letters)  # with room for the arrow
