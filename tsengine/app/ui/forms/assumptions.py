"""Controls that overrule what is assumed about a series."""

import re
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis import totalling
from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls, hidden_findings
from tsengine.automatic.segments import date_ranges
from tsengine.data.description import AGGREGATION_WORDS
from tsengine.data.kinds import KINDS
from tsengine.data.timeaxis.keys import date_key
from tsengine.wording import number


def form(study: Study) -> None:
    view = study.analysis.view
    with st.expander("Bounds and dates to ignore", key="assumptions"):
        kinds = {key: words.capitalize() for key, words in KINDS.items()}
        controls.pick("The series is", "nature", kinds, "Automatic")
        if totalling.frequencies(study):
            _aggregation(study)
        assumed = study.common_assumptions
        left, right = st.columns(2)
        with left:
            _bound("Lower bound", "lower", assumed.lower)
        with right:
            _bound("Upper bound", "upper", assumed.upper)
        if view.lower is None and (assumed.lower == 0 or not view.floor):
            controls.bound(st.toggle, "Stop at zero", "floor")
        _ignored(study)
        if study.specification.adapts:
            why = "Wild values, passing shocks and old regimes then steer the forecast no longer."
            controls.bound(st.toggle, "Discount shocks", "discount", help=why)


def _aggregation(study: Study) -> None:
    automatic = "Automatic"
    if study.analysis.view.totals_as is None:
        automatic += f": {AGGREGATION_WORDS.get(study.aggregation or '', 'undecided')}"
    controls.pick(
        "Over a longer period, take its",
        "totals_as",
        {how: words.capitalize() for how, words in AGGREGATION_WORDS.items()},
        automatic,
        changes=partial(totalling.aggregation_choices, study),
        help="Totals and conversions to a coarser frequency both follow this.",
    )


def _bound(title: str, name: str, automatic: float) -> None:
    blank = "None" if abs(automatic) == float("inf") else f"Auto: {number(automatic)}"
    controls.number(
        title, name, value=None, format="%g", placeholder=hidden_findings.words(blank, "Auto")
    )


def _ignored(study: Study) -> None:
    index = study.y.index
    first, last = (date_key(index[place]) for place in (-3, -1))
    controls.bound(
        st.text_input,
        "Dates to ignore",
        "ignored",
        ", ".join(study.analysis.view.ignored),
        _typed_dates,
        placeholder=f"e.g. {first} to {last}",
        help="Dates or ranges, with commas between them. The model treats them as missing.",
    )


def _typed_dates(text: str | None) -> dict[str, Any]:
    entries = [entry.strip() for entry in re.split("[,;]", text or "")]
    return {"ignored": date_ranges([entry for entry in entries if entry])}
