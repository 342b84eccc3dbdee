"""The choice of model: a form for each family, the leaderboard, and the pinned models."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis import picking
from tsengine.app.analysis.choices import MOST_PINNED, Model, defaults
from tsengine.app.analysis.study import Study
from tsengine.app.content.items import Items
from tsengine.app.ui import controls, hidden_findings, show, state
from tsengine.app.ui.forms.terms import LAGS
from tsengine.blocks import Table
from tsengine.explore.volatility import CLUSTERING_LEVEL
from tsengine.models import ets, registry
from tsengine.models.arima.family import MOST_ORDINARY, MOST_SEASONAL, Arima, choices_for
from tsengine.models.arima.spec import Spec
from tsengine.models.base import Fit
from tsengine.models.combination import Automatic, Combination
from tsengine.models.ets import Ets, Simple
from tsengine.models.ets.family import ANY_FORM, inner_ets
from tsengine.models.ets.form import forms
from tsengine.models.family import Family
from tsengine.models.garch import Garch
from tsengine.models.lead import arima_of
from tsengine.models.likelihood import CRITERIA
from tsengine.models.regression.least_squares import LeastSquares

Form = Callable[[Study, Fit | None], None]  # the fit is None where the options cannot be fitted
CHOICES = Model.model_fields.keys() - {"terms"}  # what these forms can set
WEIGHTS = {  # the choice behind each, and its label
    "alpha": ("alpha", "Level α"),
    "beta": ("beta", "Slope β"),
    "gamma": ("gamma", "Season γ"),
    "phi": ("damping", "Damping φ"),
}
DIFFERENCES = {"d": "d", "D": "seasonal_d"}  # the choice behind each letter


def picker(study: Study) -> None:
    chosen = study.analysis.model.family
    applicable = registry.offered(study.y, study.specification.period)
    names = {
        key: family.title
        for key, family in registry.FAMILIES.items()
        if family is not registry.DEFAULT and (family in applicable or key == chosen)
    }
    changes = partial(picking.with_family, study)
    controls.pick("Model", "family", names, registry.DEFAULT.title, changes=changes)


def options(study: Study, fit: Fit | None) -> None:
    form = FORMS.get(type(study.specification.family))
    if form:
        form(study, fit)


def _combination(study: Study, fit: Fit | None) -> None:
    def use_alone() -> None:
        state.choose(**dict(picking.best_arima(study)))

    if fit and arima_of(fit):
        controls.action("Use its best ARIMA alone", use_alone, width="stretch")


def _arima(study: Study, fit: Fit | None) -> None:
    """Show the fitted orders. Changing one fixes all the others."""
    family = study.specification.family
    assert isinstance(family, Arima)
    if hidden_findings.is_active() and not family.is_set_by_hand:
        controls.button("Set the orders yourself", {"orders": (0, 0, 0, 0)}, width="stretch")
        return
    fitted = arima_of(fit) if fit else None
    spec = fitted.spec if fitted else family.spec(study.differences)
    st.caption("Your own orders" if family.is_set_by_hand else "The best orders found")
    _orders(spec, dict(zip("pdq", spec.order, strict=True)), MOST_ORDINARY)
    if study.seasons.lag > 1 or any(spec.seasonal):
        _orders(spec, dict(zip("PDQ", spec.seasonal, strict=True)), MOST_SEASONAL)
    if spec.differences <= 1:
        controls.bound(
            st.checkbox,
            f"With {spec.constant_name}",
            "constant",
            spec.constant,
            lambda constant: choices_for(spec) | {"constant": constant},
        )


def _orders(spec: Spec, values: dict[str, int], most: int) -> None:
    for column, (letter, value) in zip(st.columns(3, gap="xsmall"), values.items(), strict=True):
        names = controls.COUNTS if letter in DIFFERENCES else {n: str(n) for n in range(most + 1)}
        changes = partial(_with_order, spec, letter)
        with column:
            controls.pick(letter, f"order {letter}", names, shown=value, changes=changes)


def _with_order(spec: Spec, letter: str, value: int) -> dict[str, Any]:
    choices = choices_for(spec)
    if letter in DIFFERENCES:  # after which a mean would be a drift, or impossible
        return choices | {DIFFERENCES[letter]: value, "constant": None}
    orders = list(choices["orders"])
    orders["pqPQ".index(letter)] = value
    return choices | {"orders": tuple(orders)}


def _least_squares(study: Study, fit: Fit | None) -> None:
    chosen = list(study.analysis.choice("own_lags"))
    lags = sorted({*LAGS[1:], *chosen})
    offer: dict = {"options": lags, "placeholder": "None", "changes": picking.with_lags}
    controls.bound(controls.multiselect, "Lags of the series", "own_lags", chosen, **offer)
    why = "Use this to fit models with different lags to the same dates, so AICc can rank them."
    controls.number("Leave out the first", "skip", help=why)
    why = "Newey–West standard errors allow for autocorrelation and a changing variance."
    if controls.bound(st.toggle, "HAC standard errors", "hac", help=why):
        controls.number("Lags in the HAC errors", "hac_lags", value=None, placeholder="Automatic")


def _ets(study: Study, fit: Fit | None) -> None:
    """Show the fitted form and weights. Moving a weight also fixes the form."""
    family = study.specification.family
    assert isinstance(family, Ets)
    choices: dict[str, dict[str, Any]] = {
        "Best of all forms, by AICc": {"form": ANY_FORM, "damped": None}
    }
    for form in forms(ANY_FORM, None, study.seasons.lag):
        choices[form.name] = {"form": form.letters, "damped": form.damped}
    own = {"form": family.form, "damped": family.damped}
    if family.form and own not in choices.values():  # as in a link written by hand
        choices[family.form] = own

    def picked(name: str | None) -> dict[str, Any]:
        chosen = choices[name] if name else defaults(*Ets.model_fields)
        model = study.analysis.model
        if model.transform and "transform" not in model.implied:
            return chosen
        if name and not chosen["form"].startswith("A"):  # multiplying does the log's job
            implied = sorted({*model.implied, "transform"})
            return chosen | {"transform": "none", "implied": implied}
        return chosen | {"transform": None}

    shown = next((name for name in choices if choices[name] == own), controls.AUTOMATIC)
    hint = "Error, trend and season are each additive (A), multiplicative (M) or none (N)."
    names = {name: name for name in choices}
    controls.pick("Form", "form", names, "Automatic (additive)", shown, changes=picked, help=hint)
    if fit:
        fitted = inner_ets(fit)
        for weight in fitted.form.weights:
            _weight(study, *WEIGHTS[weight], getattr(fitted, weight), ets.choices_for(fitted.form))


def _simple_smoothing(study: Study, fit: Fit | None) -> None:
    if fit:
        _weight(study, "ses_alpha", "Level α", inner_ets(fit).alpha, {})
    controls.reset("ses_alpha", label="Estimate α")


def _weight(study: Study, name: str, label: str, fitted: float, form: dict[str, Any]) -> None:
    """Draw the slider of one smoothing weight. Moving it also makes the choices in `form`."""
    low, high = controls.bounds(name)
    shown = min(max(round(fitted, 2), low), high)
    if study.analysis.choice(name) is None:
        label += " (estimated)"
    controls.slider(label, name, shown, step=0.01, changes=lambda value: form | {name: value})


def _garch(study: Study, fit: Fit | None) -> None:
    controls.buttons("Errors", "errors", {"normal": "Normal", "t": "Student's t"})
    controls.bound(st.toggle, "Falls and rises have different effects", "asymmetric")


def offer_garch(study: Study) -> None:
    """Suggest GARCH if the residual checks find that volatility clusters."""
    test = study.checks.arch
    if test and test.p < CLUSTERING_LEVEL and not study.fit.has_changing_variance:
        controls.advice(
            "Model the volatility with GARCH", {"family": Garch.key, "tab": "volatility"}
        )


FORMS: dict[type[Family], Form] = {
    Automatic: _combination,
    Combination: _combination,
    Arima: _arima,
    Ets: _ets,
    Simple: _simple_smoothing,
    LeastSquares: _least_squares,
    Garch: _garch,
}


def leaderboard(study: Study, panel: Items) -> None:
    options = type(study.specification.family).model_fields
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "criterion" in options:
            controls.buttons("Rank by", "criterion", CRITERIA)
        if "grid" in options:
            controls.bound(st.toggle, "Full grid: every p + q + P + Q ≤ 5", "grid")
        chooser = st.container()
    with show.working():
        table, *rest = panel
    assert isinstance(table, Table)
    board = study.leaderboard

    def use(row: int | None) -> dict[str, Any]:
        if row is None:
            return defaults(*board.choices[0])
        return dict(picking.picked(study, board.choices[row]))

    def clicked() -> None:
        for row in st.session_state.leaderboard["selection"]["rows"]:
            # Streamlit also reports the standing tick along with a change to any other control.
            if row != board.in_use:
                state.choose(**use(row))

    with chooser:  # the keyboard's way to a row
        names = dict(enumerate(board.table.index))
        is_picked = board.in_use is not None and study.specification.family.is_set_by_hand
        shown = board.in_use if is_picked else controls.AUTOMATIC
        controls.pick("Use a row", "row", names, "Choose…", shown, changes=use)
    ticked = [] if board.in_use is None else [board.in_use]
    st.session_state.leaderboard = {"selection": {"rows": ticked}}
    selecting: dict = {"key": "leaderboard", "on_select": clicked, "selection_mode": "single-row"}
    show.table(table.frame, table.title, width="stretch", **selecting)
    show.panel(rest)


def pin_button(study: Study) -> None:
    pinned = study.analysis.view.pinned
    is_pinned = picking.is_pinned(study)
    st.button(
        "Pinned" if is_pinned else "Pin to compare",
        on_click=lambda: state.choose(pinned=(*pinned, picking.to_pin(study))),
        disabled=is_pinned or len(pinned) == MOST_PINNED,
        icon=":material/keep:",
        width="stretch",
    )


def pinned_buttons(study: Study) -> None:
    models = study.analysis.view.pinned
    for i, model in enumerate(models):
        with st.container(horizontal=True):
            controls.button(f"Use pinned {i + 1}", dict(model))
            rest = {"pinned": models[:i] + models[i + 1 :]}
            controls.button("Unpin", rest, key=f"unpin {i}", type="tertiary")
