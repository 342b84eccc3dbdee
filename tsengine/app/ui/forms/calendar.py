"""The holiday calendar, and a user's own events."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls, show, state
from tsengine.data.holidays import country_names, regions
from tsengine.data.timeaxis.days import is_dated
from tsengine.models.terms import Events, Holidays, Term
from tsengine.models.terms.special_days import LONGEST_NAME, NO_HOLIDAYS

WHOLE_COUNTRY = "whole"


def form(study: Study) -> None:
    if not is_dated(study.y.index):
        return
    with st.expander("Holidays and events", key="calendar", on_change="rerun") as box:
        if box.open:
            _calendar(study)
            _events(study)


def joined(terms: tuple[Term, ...], added: tuple[Term, ...]) -> tuple[Term, ...]:
    """Add terms. A new calendar replaces the old one, and an event keeps its earlier dates."""
    result = list(terms)
    for term in added:
        if isinstance(term, Holidays):
            result = [old for old in result if not isinstance(old, Holidays)]
        elif isinstance(term, Events):
            namesakes = [old for old in result if isinstance(old, Events) and old.name == term.name]
            for old in namesakes:
                result.remove(old)
                term = Events(term.name, old.dates + term.dates)
        result.append(term)
    return tuple(dict.fromkeys(result))


def _calendar(study: Study) -> None:
    terms = study.analysis.model.terms
    chosen = next((term.calendar for term in terms if isinstance(term, Holidays)), "")
    country, _, region = chosen.partition("-")

    def changes(code: str | None) -> dict[str, Any]:
        kept = tuple(term for term in terms if not isinstance(term, Holidays))
        return {"terms": (*kept, Holidays(code)) if code else kept}

    names = {NO_HOLIDAYS: "None", **country_names()}
    why = "“Automatic” finds holidays in the data, or trading days and Easter in monthly data."
    shown = country or controls.AUTOMATIC
    controls.pick(
        "Public holidays", "country", names, "Automatic", shown, changes=changes, help=why
    )
    if regions(country):
        controls.pick(
            "Region",
            "region",
            _region_names(country),
            shown=region or WHOLE_COUNTRY,
            changes=lambda region: changes(_code(country, region)),
        )


def _region_names(country: str) -> dict[str, str]:
    return {WHOLE_COUNTRY: "The whole country", **regions(country)}


def _code(country: str, region: str) -> str:
    return country if region == WHOLE_COUNTRY else f"{country}-{region}"


def _events(study: Study) -> None:
    terms = study.analysis.model.terms
    for position, term in enumerate(terms):
        if isinstance(term, Events):
            controls.remove(term.name, "terms", position, "event")
            controls.written(
                controls.multiselect,
                f"Dates of {show.plain(term.name)}",
                f"dates of event {position}",
                list(term.dates),
                partial(_keep_dates, term),
                options=term.dates,
                label_visibility="collapsed",
            )

    def add() -> None:
        with state.refusable():
            state.choose(terms=joined(terms, (_typed_events(),)))
            st.session_state["event dates"] = ""

    with st.form("new event", border=False):
        events_maker(study)
        st.form_submit_button("Add these dates", on_click=add, icon=":material/add:")


def _keep_dates(event: Events, dates: list[str]) -> None:
    """Keep only these dates of an event, and remove the event if there are none."""
    terms = list(state.study().analysis.model.terms)
    position = terms.index(event)
    if dates:
        terms[position] = Events(event.name, tuple(dates))
    else:
        del terms[position]
    state.choose(terms=terms)


def holidays_maker(study: Study) -> Callable[[], Term] | None:
    names = country_names()
    country = st.selectbox("Country", names, None, format_func=names.__getitem__)
    if country is None:
        return None
    region = WHOLE_COUNTRY
    if regions(country):
        parts = _region_names(country)
        region = st.selectbox("Region", parts, format_func=parts.__getitem__)
    return partial(Holidays, _code(country, region))


def events_maker(study: Study) -> Callable[[], Term]:
    year = study.y.index[-1].year
    st.text_input("Your own event", "Promotion", LONGEST_NAME, key="event name")
    st.text_area(
        "Its dates, past and future",
        key="event dates",
        placeholder=f"{year}-03-15\n{year + 1}-06-01 to {year + 1}-06-07",
        help="Type one date or range on each line. The effect is estimated from the past dates.",
    )
    return _typed_events


def _typed_events() -> Events:
    entries = (entry.strip() for entry in re.split("[,;\n]", st.session_state["event dates"]))
    return Events(st.session_state["event name"], tuple(entry for entry in entries if entry))
