"""The Lab's controls."""

from typing import Any

import streamlit as st

from tsengine.app.analysis.sources import source_of
from tsengine.app.ui import controls, loading, state
from tsengine.app.ui.typed_numbers import typed_numbers
from tsengine.lab import words
from tsengine.lab.experiments import EXPERIMENTS
from tsengine.lab.settings import (
    GUESSES,
    KINDS,
    MOST_COEFFICIENT,
    MOST_SEED,
    PRESETS,
    TERMS,
    Lab,
    settings_of,
)
from tsengine.models.arima.family import Arima
from tsengine.resources import toml_beside

CONTROLS = toml_beside(__file__)
SLIDERS = CONTROLS["sliders"]
LISTS = CONTROLS["lists"]
TERM_NAMES = CONTROLS["terms"]
JUST_EXPLOSIVE = 1.1


def settings(lab: Lab) -> None:
    """Draw the controls of the open experiment."""
    values = {name: getattr(lab, name) for name in EXPERIMENTS[lab.experiment].settings}
    if lab.experiment == "guess":
        controls.pick("Your guess", "guess", GUESSES, "No guess yet", disabled=lab.revealed)
        if not lab.revealed:
            controls.button("Reveal", {"revealed": True}, type="primary", width="stretch")
    elif lab.has_process:
        _process(lab)
        _sliders(values)
    else:
        for name, value in values.items():
            _sliders({name: value})


def _sliders(values: dict[str, float]) -> None:
    """Draw these sliders side by side."""
    if not values:
        return
    for name, place in zip(values, st.columns(len(values)), strict=True):
        with place:
            controls.slider(name=name, shown=values[name], **SLIDERS[name])


def _process(lab: Lab) -> None:
    controls.pick(
        "Process",
        "process",
        {key: kind.name for key, kind in KINDS.items()},
        changes=lambda kind: PRESETS | {"process": kind},
        label_visibility="collapsed",
    )
    values = settings_of(lab)
    terms = [name for name in TERMS if name in values]
    if len(terms) == len(TERMS):
        places = [*st.columns(2), *st.columns(2)]
    else:
        places = [st.container() for _ in terms]
    for name, place in zip(terms, places, strict=True):
        with place:
            if lab.process == "typed":
                _typed_coefficients(name, values[name])
            else:
                for position in range(len(values[name])):
                    _coefficient(name, values[name], position)
    _sliders({name: values[name] for name in SLIDERS if name in values})
    lists = [name for name in LISTS if name in values]
    if lists:
        for name, place in zip(lists, st.columns(len(lists), gap="xsmall"), strict=True):
            options = {value: str(value) for value in LISTS[name]["options"]}
            with place:
                controls.pick(LISTS[name]["label"], name, options, shown=values[name])


def _coefficient(name: str, values: tuple[float, ...], position: int) -> None:
    def replaced(value: float) -> dict[str, Any]:
        return {name: (*values[:position], value, *values[position + 1 :])}

    if position < len(values) - 1:  # φ₁ of a stationary AR(2) can be as large as 2
        most = MOST_COEFFICIENT
    else:
        most = max(JUST_EXPLOSIVE, abs(values[position]))
    symbol = words.symbols(name, len(values))[position]
    controls.bound(
        st.slider,
        f"{TERM_NAMES[name]} {symbol}",
        f"{name} {position}",
        values[position],
        replaced,
        min_value=-most,
        max_value=most,
        step=0.01,
    )


def _typed_coefficients(name: str, values: tuple[float, ...]) -> None:
    shown = ", ".join(f"{value:g}" for value in values)
    label = f"{TERM_NAMES[name]} {words.SYMBOLS[name]}"
    controls.bound(
        st.text_input,
        label,
        name,
        shown,
        lambda text: {name: typed_numbers(text)},
        placeholder="None",
    )


def actions(lab: Lab) -> None:
    fresh = {"seed": (lab.seed + 1) % (MOST_SEED + 1), "guess": None, "revealed": False}
    with st.container(horizontal=True, gap="xsmall"):
        controls.button("New sample", fresh, width="stretch")
        if st.button("Analyse this series", width="stretch"):
            # Only such a fit has estimates to compare with the true values.
            loading.request(source_of(lab), family=Arima.key, transform="none")
            st.switch_page(state.path("data"))
