"""Adding terms to a regression, taking them out, and testing them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis import evaluation
from tsengine.app.analysis.choices import MOST_LAGS
from tsengine.app.analysis.study import Study
from tsengine.app.content.regression import tested_terms
from tsengine.app.ui import controls, hidden_findings, show, state
from tsengine.app.ui.forms import calendar, selection
from tsengine.app.ui.typed_numbers import as_typed, typed_number
from tsengine.data.timeaxis.days import is_dated, is_monthly
from tsengine.explore.cycles import UNITS, season_unit
from tsengine.models.lead import regression_of
from tsengine.models.terms import (
    Dummy,
    Intervention,
    Regressor,
    SeasonDummies,
    Term,
    TradingDays,
    Trend,
    Waves,
)
from tsengine.models.terms.basic import MOST_PAIRS, POWERS
from tsengine.models.terms.regressor import ESTIMATE, TRANSFORMS

Maker = Callable[[], Term]  # called on the click, so that a refusal is shown like any other
EVENTS = {
    "step": "Step: a lasting level shift",
    "pulse": "Pulse: one date only",
    "ramp": "Ramp: a change of slope",
    "temporary": "Temporary change, which dies away",
    "gradual": "Gradual change, which builds up",
}
LAGS = [*range(61), 168, 364, 365]


def add(study: Study, terms: Iterable[Term]) -> None:
    """Add the terms, and switch to the automatic model if the present one cannot use them."""
    model = study.analysis.model
    family = model.family if model.chosen.takes_terms else None
    joined = calendar.joined(model.terms, tuple(terms))
    choices: dict[str, object] = {"family": family, "terms": joined}
    keys = [term.key for term in joined if isinstance(term, Regressor) and term not in model.terms]
    if any(study.conversion_of(key).frequency for key in keys):
        choices["combine_regressors"] = False
    state.choose(**choices)


def offer_outliers(study: Study) -> None:
    with show.working():
        terms = evaluation.outliers(study).terms
    if terms and not hidden_findings.is_active():
        st.button("Add them as terms", type="primary", on_click=add, args=(study, terms))


def editor(study: Study) -> None:
    with st.popover(
        "Add a term", icon=":material/add:", width="stretch", key="terms", on_change="rerun"
    ) as box:
        if box.open:
            with st.container(width=320):
                _new_term(study)
    for position, term in enumerate(study.specification.terms):  # which have their series' names
        controls.remove(term.label, "terms", position, "term")


def _new_term(study: Study) -> None:
    forms = _forms(study)
    kind = st.selectbox("Kind of term", forms, key="term kind")
    make = forms[kind](study)

    def added() -> None:
        if make is not None:
            add(study, [make()])

    controls.action("Add", added, type="primary", disabled=make is None)


def _period(study: Study) -> float:
    return study.seasons.shortest if study.seasons.periods else 12


def _date(study: Study, label: str, **options: Any) -> str | None:
    dates = selection.date_names(study.y.index)
    is_sample = len(study.y) > len(dates)  # so any other date may be typed
    return st.selectbox(
        label, dates, None, lambda d: dates.get(d, d), accept_new_options=is_sample, **options
    )


def _trend(study: Study) -> Maker:
    degree = st.number_input("Degree (1 is a straight line)", 1, len(POWERS))
    broken_at = _date(study, "Knot: the slope changes after", placeholder="No knot")
    return partial(Trend, degree, broken_at)


def _fourier_terms(study: Study) -> Maker:
    period = st.text_input("Period", as_typed(_period(study)))
    pairs = st.number_input("Pairs of sine and cosine", 1, MOST_PAIRS)
    return lambda: Waves(typed_number(period), pairs)


def _season_dummies(study: Study) -> Maker:
    period = st.number_input("Period", 2, MOST_LAGS, min(round(_period(study)), MOST_LAGS))
    return partial(SeasonDummies, period)


def _dummy(study: Study) -> Maker | None:
    period = min(round(_period(study)), MOST_LAGS)
    unit = season_unit(study.y.index, period)
    seasons = UNITS.get(unit) or [str(position) for position in range(1, period + 1)]
    names = dict(enumerate(seasons, 1))
    members = controls.multiselect(f"{unit.title()}s", names, format_func=names.__getitem__)
    return partial(Dummy, unit, tuple(members), period) if members else None


def _regressor(study: Study) -> Maker | None:
    if not study.catalogue:
        st.caption("These data have no other series. Add some at the foot of this page.")
        return None
    names = selection.other_names(study)
    key = st.selectbox("Series", names, format_func=names.__getitem__)
    lags = controls.multiselect("At lags", LAGS, [0])
    transform = st.selectbox(
        "Transform", TRANSFORMS, format_func=lambda t: TRANSFORMS[t].format("x")
    )
    squared = st.checkbox("Add its square too", help="This lets the effect curve.")
    why = "Each value has an effect that fades at an estimated rate, as advertising does."
    decays = st.checkbox("Its effect dies away slowly", help=why)
    if not (key and lags):
        return None
    return partial(Regressor, key, tuple(lags), transform, ESTIMATE if decays else None, squared)


def _intervention(study: Study) -> Maker | None:
    kind = st.selectbox("Shape", EVENTS, format_func=EVENTS.__getitem__)
    date = _date(study, "Date")
    return partial(Intervention, kind, date) if date else None


def _forms(study: Study) -> dict[str, Callable[[Study], Maker | None]]:
    """Return the form for each kind of term that suits the series."""
    forms: dict = {"Trend": _trend, "Fourier terms": _fourier_terms}
    if study.seasons.periods:
        forms |= {"Seasonal dummies": _season_dummies, "Dummy for chosen seasons": _dummy}
    forms |= {"Another series": _regressor, "Intervention at a date": _intervention}
    if is_dated(study.y.index):
        forms["Public holidays"] = calendar.holidays_maker
        forms["Your own events"] = calendar.events_maker
    if is_monthly(study.y.index):
        forms["Trading days and Easter"] = lambda study: TradingDays
    return forms


def joint_test(study: Study) -> None:
    regression = regression_of(study.fit)
    if regression is None or len(regression.terms) < 2:
        return
    terms = {
        term.label: replace(term, name=None) if isinstance(term, Regressor) else term
        for term in regression.terms
    }
    controls.bound(
        controls.multiselect,
        "Test together",
        "tested",
        [term.label for term in tested_terms(study)],
        lambda labels: {"tested": tuple(terms[label] for label in labels)},
        options=list(terms),
        placeholder="Choose terms",
    )


def chow_test(study: Study) -> None:
    dates = selection.date_names(study.y.index)
    is_sample = len(study.y) > len(dates)  # so any other date may be typed
    chosen = study.analysis.view.break_date
    if chosen:
        dates.setdefault(chosen, chosen)
    label = "Test for a break at"
    controls.pick(label, "break_date", dates, "Any date", accept_new_options=is_sample, width=280)
