"""Widgets that show a choice of the current analysis, and change it. They keep no state."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from tsengine.analysis.choices import Derivation, bounds, defaults
from tsengine.ui import state

AUTOMATIC = "automatic"  # to a widget, None would mean that nothing is selected
COUNTS = {0: "0", 1: "1", 2: "2"}


def bound(
    widget: Callable[..., Any],
    label: str,
    name: str,
    shown: Any = None,
    changes: Callable[[Any], dict[str, Any]] | None = None,
    **options: Any,
) -> Any:
    """A widget for the choice `name`. It holds `shown` where that differs from the choice."""

    def store() -> None:
        value = st.session_state[name]
        value = None if value == AUTOMATIC else value
        with state.refusable():
            state.choose(**(changes(value) if changes else {name: value}))

    st.session_state[name] = state.study().analysis.choice(name) if shown is None else shown
    return widget(label, key=name, on_change=store, **options)


def number(
    label: str, name: str, shown: float | None = None, widget: Any = st.number_input, **options: Any
) -> Any:
    """It runs between the bounds of the choice itself."""
    ends: dict = dict(zip(("min_value", "max_value"), bounds(name), strict=True))
    return bound(widget, label, name, shown, **ends | options)


def slider(label: str, name: str, shown: float | None = None, **options: Any) -> Any:
    return number(label, name, shown, st.slider, **options)


def pick(
    label: str,
    name: str,
    names: Mapping[Any, str],
    automatic: str = "",
    shown: Any = None,
    **options: Any,
) -> Any:
    """A list to pick from. `automatic` words the entry that leaves the choice to the app."""
    names = {AUTOMATIC: automatic, **names} if automatic else names
    if shown is None:
        chosen = state.study().analysis.choice(name)
        shown = chosen if chosen in names else next(iter(names))
    widget = options.pop("widget", st.selectbox)
    return bound(widget, label, name, shown, options=list(names), format_func=names.get, **options)


def buttons(
    label: str, name: str, names: Mapping[Any, str], automatic: str = "", **options: Any
) -> Any:
    return pick(
        label, name, names, automatic, widget=st.segmented_control, required=True, **options
    )


def button(label: str, choices: Mapping[str, Any], **options: Any) -> None:
    """A click makes these choices."""
    st.button(label, on_click=state.choose, kwargs=dict(choices), **options)


def reset(*names: str, label: str = "Reset to automatic") -> None:
    """A button that hands these choices back to the app, once any has been made."""
    automatic, analysis = defaults(*names), state.study().analysis
    if any(analysis.choice(name) != value for name, value in automatic.items()):
        button(label, automatic, icon=":material/restart_alt:")


def derive(label: str, step: Derivation) -> None:
    """A button that makes a new series the subject of every page."""
    analysis = state.study().analysis

    def clicked() -> None:
        state.choose(derived=(*analysis.selection.derived, step))
        st.session_state.setdefault("origins", {})[state.study().analysis.selection] = analysis

    st.button(label, on_click=clicked, width="stretch")


def underive() -> None:
    """A button back to the series before, with the choices that were made for it."""
    analysis = state.study().analysis
    origin = st.session_state.get("origins", {}).get(analysis.selection)
    if origin is None or origin.source != analysis.source:
        origin = analysis.choose(derived=analysis.selection.derived[:-1])
    st.button(
        "Back to the series before", on_click=state.adopt, args=[origin], icon=":material/undo:"
    )
