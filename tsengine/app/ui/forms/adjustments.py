"""Adding adjustments to the forecast, and removing them."""

from dataclasses import replace

import numpy as np
import streamlit as st

from tsengine.app.analysis.horizons import MOST_STEPS
from tsengine.app.analysis.study import Study
from tsengine.app.content import adjustments
from tsengine.app.ui import controls, state
from tsengine.data.timeaxis import future_index
from tsengine.data.timeaxis.keys import date_key
from tsengine.errors import AnalysisError
from tsengine.results.adjustments import LONGEST_REASON, Adjustment

KINDS = {"per_cent": "Change by, %", "value": "Set to"}
FIELDS = ("first", "last", "kind", "amount", "reason")


def form(study: Study) -> None:
    made = study.analysis.view.adjustments
    draft = adjustments.draft(study)
    first, last, reason = (draft.first, draft.last or "", draft.reason) if draft else ("", "", "")
    # New keys empty the form once an adjustment is added. A refusal leaves what was typed.
    keys = {name: f"adjustment {name} {len(made)} {first}" for name in FIELDS}
    example = f"e.g. {date_key(study.forecast.index[0])}"
    why = "A day, month, quarter or year: 2025-05-14, 2025-06, 2025Q3 or 2025."
    with (
        st.form("new adjustment", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("From", first, key=keys["first"], placeholder=example, help=why, width=130)
        st.text_input("To", last, key=keys["last"], placeholder="Optional", width=110)
        st.selectbox(
            "Adjustment", KINDS, format_func=KINDS.__getitem__, key=keys["kind"], width=145
        )
        st.number_input("Amount", value=None, format="%.10g", key=keys["amount"], width=110)
        st.text_input("Reason", reason, LONGEST_REASON, key=keys["reason"], width=170)
        st.form_submit_button("Adjust", on_click=_add, args=[keys], type="primary")
    with st.container(horizontal=True):
        for position, each in enumerate(made):
            controls.remove(each.label, "adjustments", position, "adjustment")


def _add(keys: dict[str, str]) -> None:
    """Add the typed adjustment, and lengthen the forecast if it does not reach that far."""
    first, last, kind, amount, reason = (st.session_state[keys[name]] for name in FIELDS)
    study = state.study()
    with state.refusable():
        new = Adjustment(first, last.strip() or None, reason=reason.strip(), **{kind: amount})
        future = future_index(study.y.index, MOST_STEPS)
        steps = np.flatnonzero(new.shares(future)) + 1
        if not len(steps):
            raise AnalysisError(
                f"“{new.label}” covers no date that can be forecast. The first of those is "
                f"{date_key(future[0])}."
            )
        longer = {"horizon": int(steps[-1]), "until": None} if steps[-1] > study.horizon else {}
        analysis = study.analysis.choose(**longer)
        analysis = analysis.choose(adjustments=(*analysis.view.adjustments, new))
        _ = replace(study, analysis=analysis).adjusted  # refuse one that cannot be applied
        state.adopt(analysis, asked=longer)
