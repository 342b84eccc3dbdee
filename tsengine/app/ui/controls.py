"""Widgets that show a choice of the current analysis, and change it. They keep no state."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import streamlit as st

from tsengine.app.analysis.choices import GROUPS, Analysis, Derivation, defaults
from tsengine.app.sharing import privacy
from tsengine.app.ui import hidden_findings, history, show, state
from tsengine.app.ui.typed_numbers import as_typed, typed_number

# To a widget, None would mean that nothing is selected. No series' name starts with a space.
AUTOMATIC = " automatic"
COUNTS = {0: "0", 1: "1", 2: "2"}

# By default, typing "1" and Enter would pick every match, and a fuzzy "USA" would find Australia.
multiselect = partial(st.multiselect, select_all=False, filter_mode="contains")


def _on_change(key: str, store: Callable[[Any], None]) -> Callable[[], None]:
    """Make a widget's callback, which is noted as unfinished for as long as it runs."""
    unfinished = st.session_state.setdefault("unfinished", {})

    def callback() -> None:
        unfinished[key] = store
        store(st.session_state[key])
        unfinished.pop(key, None)

    return callback


def finish_changes() -> None:
    """Store any change whose run a second click cut short, since Streamlit reports it only once."""
    unfinished = st.session_state.get("unfinished", {})
    for key, store in list(unfinished.items()):
        unfinished.pop(key, None)
        if key in st.session_state:
            store(st.session_state[key])


def bound(
    widget: Callable[..., Any],
    label: str,
    name: str,
    shown: Any = None,
    changes: Callable[[Any], dict[str, Any]] | None = None,
    **options: Any,
) -> Any:
    """Draw a widget bound to the choice `name`, displaying `shown` instead if that is given."""

    def store(value: Any) -> None:
        if value == AUTOMATIC:
            value = None
        with state.refusable():
            state.choose(**(changes(value) if changes else {name: value}))

    st.session_state[name] = state.study().analysis.choice(name) if shown is None else shown
    return widget(label, key=name, on_change=_on_change(name, store), **options)


def written(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    store: Callable[[Any], None],
    **options: Any,
) -> None:
    """Draw a widget for a value that is not a single choice of the analysis, such as a note."""
    if st.session_state.get(key) != value:  # setting it on every run would undo typing
        st.session_state[key] = value
    # Without `persist_state`, the widget would be drawn empty after a change of page.
    widget(label, key=key, on_change=_on_change(key, store), persist_state="session", **options)


def menu(
    label: str,
    key: str,
    names: Mapping[str, str],
    shown: str | None,
    picked: Callable[[Any], None],
    **options: Any,
) -> None:
    """Draw a list that shows `shown` and passes a new selection to `picked`."""
    st.session_state[key] = shown
    options.setdefault("index", None if shown is None else 0)
    changed = _on_change(key, picked)
    st.selectbox(label, names, format_func=names.__getitem__, key=key, on_change=changed, **options)


@cache
def bounds(name: str) -> tuple[Any, Any]:
    """Return the minimum and maximum of a numeric choice, with None for no limit."""
    record = type(getattr(Analysis(), GROUPS[name]))
    schema = record.model_json_schema()["properties"][name]
    schema = schema.get("anyOf", [schema])[0]
    kind = int if schema["type"] == "integer" else float
    low = kind(schema["minimum"]) if "minimum" in schema else None
    high = kind(schema["maximum"]) if "maximum" in schema else None
    return low, high


def number(
    label: str, name: str, shown: float | None = None, widget: Any = st.number_input, **options: Any
) -> Any:
    """Draw a whole-number input or a slider, whose limits are those of the choice."""
    least, most = bounds(name)
    ends: dict = {"min_value": least, "max_value": most}
    return bound(widget, label, name, shown, **ends | options)


def decimal(label: str, name: str, shown: float | None = None, **options: Any) -> None:
    """Draw a text box for a decimal number, since a browser's number box reads 0,5 as 5."""

    def read(text: str) -> dict[str, Any]:
        return {name: typed_number(text) if text.strip() else None}

    if shown is None:
        shown = state.study().analysis.choice(name)
    bound(st.text_input, label, name, as_typed(shown), read, **options)


def slider(label: str, name: str, shown: float | None = None, **options: Any) -> Any:
    return number(label, name, shown, st.slider, **options)


def pick(
    label: str,
    name: str,
    names: Mapping[Any, str],
    automatic: str = "",
    shown: Any = None,
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> Any:
    """Draw a list of options. `automatic` labels the entry that leaves the choice to the app."""
    if automatic:
        names = {AUTOMATIC: hidden_findings.label(automatic), **names}
    if shown is None:
        chosen = state.study().analysis.choice(name)
        shown = chosen if chosen in names else next(iter(names))
    return bound(widget, label, name, shown, options=list(names), format_func=names.get, **options)


def buttons(
    label: str, name: str, names: Mapping[Any, str], automatic: str = "", **options: Any
) -> Any:
    return pick(
        label, name, names, automatic, widget=st.segmented_control, required=True, **options
    )


def several(
    label: str, name: str, names: Mapping[Any, str], shown: list[Any], **options: Any
) -> None:
    """Draw a list from which any number of options can be picked."""
    bound(multiselect, label, name, shown, options=list(names), format_func=names.get, **options)


def action(label: str, act: Callable[[], None], **options: Any) -> None:
    """Draw a button for a change that may be refused, in which case the page says why."""
    st.button(label, on_click=state.refusable()(act), **options)


def button(label: str, choices: Mapping[str, Any], **options: Any) -> None:
    """Draw a button that makes these choices."""
    st.button(label, on_click=state.choose, kwargs=dict(choices), **options)


def advice(label: str, choices: Mapping[str, Any], **options: Any) -> None:
    """Draw a button that recommends these choices, unless findings are hidden."""
    if not hidden_findings.is_active():
        button(label, choices, **options)


def reset(*names: str, label: str = "Reset to automatic") -> None:
    """Draw a button that resets these choices, if any differs from its default."""
    automatic = defaults(*names)
    analysis = state.study().analysis
    if any(analysis.choice(name) != value for name, value in automatic.items()):
        button(label, automatic, icon=":material/restart_alt:")


def derive(label: str, step: Derivation) -> None:
    """Draw a button that makes a derived series the subject of every page."""
    derived = (*state.study().analysis.selection.derived, step)
    button(label, {"derived": derived}, width="stretch")


def underive(page: str) -> None:
    """Draw a button that undoes the last derivation and restores the choices made before it."""
    if not st.button("Back to the previous series", icon=":material/arrow_back:"):
        return
    analysis = state.study().analysis
    before = analysis.selection.derived[:-1]
    source = privacy.masked(analysis.source)
    entry = history.latest(lambda old: old.source == source and old.selection.derived == before)
    # Going back past a visit to another series would undo the work on that one.
    if entry and history.is_on_one_series_since(entry):
        history.return_to(entry, page)
    state.choose(derived=before)
    st.rerun()


def remove(label: str, name: str, position: int, noun: str) -> None:
    """Draw a button that removes one item from the choice `name`. Its label is plain text."""
    items = state.study().analysis.choice(name)
    button(
        show.plain(label),
        {name: items[:position] + items[position + 1 :]},
        key=f"remove {noun} {position}",
        help=f"Remove this {noun}",
        icon=":material/close:",
        type="tertiary",
        wrap=True,
    )
