"""The addresses that this tab has visited, which Undo and every other way back use."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NoReturn

import streamlit as st

from tsengine.app.analysis.choices import Analysis
from tsengine.app.sharing import link
from tsengine.app.teaching.notebook import Address
from tsengine.app.ui import state
from tsengine.errors import AnalysisError

MOST_ENTRIES = 50


def entries() -> list[Address]:
    """Return the history, oldest first. The last entry is the current analysis."""
    return st.session_state.setdefault("history", [])


def record(entry: Address) -> None:
    trail = entries()
    if trail and trail[-1].shows(entry.params):
        trail.pop()
    trail.append(entry)
    if len(trail) > MOST_ENTRIES:
        # However long a lesson takes, the work that it interrupted stays.
        precedes_lesson = "lesson" not in trail[0].params and "lesson" in trail[1].params
        del trail[1 if precedes_lesson else 0]


def precede_with(earlier: Iterable[Address]) -> None:
    since = entries()
    st.session_state.history = []
    for entry in (*earlier, *since):
        record(entry)


def arrive_at(params: dict[str, str]) -> None:
    """Drop the last entry after a step back, so that the step is not itself recorded."""
    trail = entries()
    if len(trail) > 1 and trail[-2].shows(params):
        trail.pop()


def latest(condition: Callable[[Analysis], bool]) -> Address | None:
    """Find the latest earlier entry that meets the condition, which sees no sealed choices."""
    for entry in reversed(entries()[:-1]):
        try:
            if condition(link.analysis_of(entry.params)):
                return entry
        except AnalysisError:  # another release wrote it
            continue
    return None


def is_on_one_series_since(entry: Address) -> bool:
    since = takewhile(lambda later: later is not entry, reversed(entries()))
    return all(
        later.params.get(name) == entry.params.get(name)
        for later in since
        for name in ("series", "sealed")
    )


def return_to(entry: Address, page: str | None = None) -> NoReturn:
    st.session_state.awaited = entry.params
    st.switch_page(state.path(page or entry.page))


def undo_count() -> int:
    """Count the presses of Undo, each of which the browser's own history has to follow."""
    return st.session_state.get("undos", 0)


def undo_button() -> None:
    trail = entries()
    can_undo = len(trail) > 1
    is_clicked = st.button("Undo", icon=":material/undo:", type="tertiary", disabled=not can_undo)
    if is_clicked and can_undo:  # a second quick click can arrive after the last step back
        st.session_state.undos = undo_count() + 1
        return_to(trail[-2])
