"""The table of other series' future values, which the user types over.

It is made of plain text boxes by scenario.js, because Streamlit's own grid drops keys that come
while it opens a cell.
"""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import streamlit as st
from pydantic import ValidationError

from tsengine.app.analysis.sources import scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.app.content.rounding import number_format
from tsengine.app.ui import hidden_findings, show, state
from tsengine.app.ui.typed_numbers import typed_number
from tsengine.data.timeaxis.keys import date_key
from tsengine.errors import AnalysisError
from tsengine.record import Record

KEY = "scenario-table"
SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
STYLE = Path(__file__).with_suffix(".css").read_text("utf-8")


class Cell(Record):
    key: str
    date: str
    text: str
    problem: str = ""


class Edits(Record):
    """Every cell that the browser has not yet seen confirmed. `sent` identifies the message."""

    sent: int = 0
    cells: tuple[Cell, ...] = ()


def table(study: Study) -> None:
    outlook = study.outlook
    assert outlook is not None
    dates = [date_key(stamp) for stamp in outlook.values.index]
    refused = _refused()
    columns = []
    for key, values in outlook.values.items():
        rounding = number_format(values).replace(",", "")
        cells = []
        for date, value, origin in zip(dates, values, outlook.origins[key], strict=True):
            if cell := refused.get((key, date)):
                cells.append({"text": cell.text, "note": cell.problem, "isRefused": True})
            else:
                text = "" if pd.isna(value) else format(value, rounding)
                cells.append({"text": text, "note": origin, "isRefused": False})
        columns.append({"key": key, "name": study.name_of(key), "cells": cells})
    st.markdown(show.plain(hidden_findings.words(outlook.finding)))
    st.caption("Type or paste over any value, with a decimal point or a decimal comma.")
    data = {"dates": dates, "columns": columns, "confirmed": st.session_state.get("edits applied")}
    component = st.components.v2.component(KEY, js=SCRIPT, css=STYLE, isolate_styles=False)
    component(key=KEY, data=data, on_edits_change=_receive)


def _receive() -> None:
    with suppress(ValidationError):
        st.session_state.edits = Edits.model_validate(st.session_state[KEY]["edits"])


def apply_edits() -> None:
    """Apply what was typed. Every run calls this, since a click can interrupt the first one."""
    edits = st.session_state.get("edits")
    if edits is None:
        return
    edited = {(cell.key, cell.date) for cell in edits.cells}
    refused = {place: cell for place, cell in _refused().items() if place not in edited}
    cells = [cell for cell in edits.cells if cell.key in state.study().others]
    refused |= {(cell.key, cell.date): cell for cell in _adopt(cells)}
    st.session_state["refused cells"] = state.study().analysis.view.scenario, refused
    st.session_state["edits applied"] = edits.sent
    del st.session_state.edits


def _refused() -> dict[tuple[str, str], Cell]:
    """Return the refused cells, which stay until retyped or until the scenario is replaced."""
    scenario, cells = st.session_state.get("refused cells", ("", {}))
    return cells if scenario == state.study().analysis.view.scenario else {}


def _adopt(cells: list[Cell]) -> list[Cell]:
    """Put the cells into the scenario, and return those that are refused, found by bisection."""
    if not cells:
        return []
    study = state.study()
    values = study.scenario
    try:
        for cell in cells:
            typed = values.setdefault(cell.key, {})
            typed.pop(cell.date, None)
            if cell.text.strip():
                latest = study.others[cell.key].dropna().iloc[-1]
                typed[cell.date] = typed_number(cell.text, near=latest)
        study.modelled.forecast(study.horizon, values)  # which refuses impossible values
    except AnalysisError as error:
        if len(cells) == 1:
            return [cells[0].but(problem=str(error))]
        half = len(cells) // 2
        return _adopt(cells[:half]) + _adopt(cells[half:])
    digest = state.receive(scenario_upload(values)) if any(values.values()) else ""
    state.choose(scenario=digest)
    return []
