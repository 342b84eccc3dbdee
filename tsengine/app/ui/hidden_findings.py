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
CHART = "A chart. Its description is hidden with the findings, and its values are in the tables."
VERDICT_COLUMNS = ["At 5%", "Flags"]


def draw(is_hiding: bool) -> None:
    st.session_state.findings_hidden = is_hiding


def is_drawn() -> bool:
    return st.session_state.get("findings_hidden", False)


def words(text: str, instead: str = "") -> str:
    return instead if is_drawn() else text


def label(text: str) -> str:
    """Such as “Auto: 1” or “Automatic (log)”, without what the app chose."""
    return words(text, re.split(r":| \(", text)[0])


def items(every: Iterable[Item]) -> Items:
    """Of a panel's sentences, only those stay that introduce a table."""
    for item in every:
        if not is_drawn() or not isinstance(item, Text | Tiles):
            yield item
        elif isinstance(item, Tiles):
            continue
        elif item.kind == "finding":
            yield Text("finding", HEADLINE)
        elif item.kind == "heading" or item.words.endswith(":"):
            yield Text(item.kind, label(item.words))


def table(frame: pd.DataFrame) -> pd.DataFrame:
    if is_drawn():
        return frame.drop(columns=VERDICT_COLUMNS, errors="ignore")
    return frame
