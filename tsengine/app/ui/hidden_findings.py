"""Hides the app's conclusions while a lesson asks the student for theirs.

Charts and tables of figures stay, since they are the evidence. ui/show.py and ui/controls.py pass
all that they draw through here, so a page needs to ask only about a recommendation of its own.
"""

import re
from collections.abc import Iterable

import pandas as pd
import streamlit as st

from tsengine.app.content.items import Item, Items
from tsengine.blocks import Text, Tiles

HEADLINE = "What do you see? The findings are hidden until you reveal them."
CHART = "The description of this chart is hidden until you reveal the findings."
VERDICT_COLUMNS = ["At 5%", "Flags"]


def set_active(is_hiding: bool) -> None:
    st.session_state.findings_hidden = is_hiding


def is_active() -> bool:
    return st.session_state.get("findings_hidden", False)


def words(text: str, instead: str = "") -> str:
    return instead if is_active() else text


def label(text: str) -> str:
    """Cut the app's choice from a label such as “Auto: 1” while findings are hidden."""
    return words(text, re.split(r":| \(", text)[0])


def items(every: Iterable[Item]) -> Items:
    """Filter the items. Hiding drops tiles and all text but headings and tables' lead-ins."""
    for item in every:
        if not is_active() or not isinstance(item, Text | Tiles):
            yield item
        elif isinstance(item, Tiles):
            continue
        elif item.kind == "finding":
            yield Text("finding", HEADLINE)
        elif item.kind == "heading" or item.words.endswith(":"):
            yield Text(item.kind, label(item.words))


def without_verdicts(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns=VERDICT_COLUMNS, errors="ignore")
