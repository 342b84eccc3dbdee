"""The parts that every page shares: navigation, the heading and the link to the next step."""

import runpy
from itertools import pairwise

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tsengine.app.analysis import batch_plan
from tsengine.app.analysis.study import Study
from tsengine.app.export.settings import credit
from tsengine.app.teaching import glossary
from tsengine.app.ui import address, controls, history, latest, lessons, loading, share, show, state
from tsengine.app.ui.forms import bank, compare, files, scenario, selection, sources, wording
from tsengine.app.ui.launch import APP_FOLDER

STEPS = ("data", "decompose", "difference", "correlogram", "model", "forecast")
EXTRAS = ("relationships", "compare", "lab")
SHORTCUT = "Straight to the forecast"


def navigation() -> st.Page:
    pages = [
        st.Page(state.path(page), title=f"{i}. {page.title()}", default=i == 1)
        for i, page in enumerate(STEPS, 1)
    ]
    pages += [st.Page(state.path(page), title=page.title()) for page in EXTRAS]
    st.session_state.navigated = True
    return st.navigation(pages, position="top")


def begin(page: str) -> Study:
    """Open any link, draw the page's header and return the study. Every page calls this first."""
    if not st.session_state.pop("navigated", False):
        # A fresh server runs a page from pages/ without app.py, until navigation is declared.
        runpy.run_path(str(APP_FOLDER / "app.py"))
        st.stop()
    controls.finish_changes()
    latest.greet(page)
    loading.serve_request()
    scenario.apply_edits()
    address.synchronise(page)
    study = state.study()
    in_lesson = study.analysis.place.lesson is not None
    # These containers are always there, so that their contents never shift later elements.
    welcomes = page == "data" and latest.is_opening(study.analysis.source) and not in_lesson
    with st.container():
        if welcomes:
            _welcome()
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        st.title(page.title(), anchor=False, width="content")
        _subject(study, page)
        history.undo_button()
        if page in ("data", "lab"):
            lessons.menu()
        _glossary(page)
        share.control(study, page)
        following = dict(pairwise(STEPS)).get(page)
        if page == "data" and not (welcomes or in_lesson or _file_is_waiting()):
            st.page_link(state.path("forecast"), label=SHORTCUT, icon=":material/trending_up:")
        if following and not in_lesson:
            st.page_link(
                state.path(following),
                label=f"Next: {following.title()}",
                icon=":material/arrow_forward:",
                icon_position="right",
            )
    with st.container(key="answers"):
        bank.waiting()
        if not (welcomes and _file_is_waiting()):
            sources.failure()
        refusal = st.session_state.pop("refusal", None)
        if refusal:
            show.problem(refusal)
    with st.container():
        _notices()
        if page in STEPS:
            selection.offer_period(study)
            selection.offer_blanks(study)
        with show.guard():
            lessons.sidebar(study, page)
        wording.dialog(study)
    return study


def caption_charts(study: Study, name: str, unit: str = "") -> None:
    """Name what the page's charts show, under the study's source and the user's own title."""
    show.caption_charts(name, unit, credit(study), study.analysis.wording.report_title)


def _welcome() -> None:
    """Greet a new visitor with an uploader and a shortcut to the forecast."""
    box = st.container(key="welcome")
    words, onward, drop = box.columns([2.5, 1.1, 1.9], vertical_alignment="center")
    with words, st.container(gap=None):
        st.header("Forecast any time series", anchor=False)
        st.markdown(
            "Use your own data or the World Bank’s. Go straight to the forecast, or follow the "
            "analysis in six steps."
        )
    if _file_is_waiting():  # the shortcut would forecast the example instead
        with box:
            sources.failure()
    elif onward.button(SHORTCUT, type="primary", icon=":material/trending_up:"):
        st.switch_page(state.path("forecast"))
    with drop:
        files.uploader("Drop your file here: CSV, Excel and more", "dropped", loading.request)


def _file_is_waiting() -> bool:
    return "failure" in st.session_state and st.session_state.failure[0].kind == "file"


def _notices() -> None:
    notices = st.session_state.get("notices")
    if notices:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(show.plain(" ".join(notices)), icon=":material/info:")
            offer = st.session_state.offer
            if offer:
                controls.action(offer.label, offer.accept)


def _glossary(page: str) -> None:
    options: dict = {"icon": ":material/menu_book:", "type": "tertiary", "on_change": "rerun"}
    box = st.popover("Glossary", key="glossary", **options)
    if box.open:
        with box, st.container(width=540):
            word = st.text_input("Search the glossary", type="search", live=True)
            names = glossary.search(word) if word else glossary.on_page(page)
            st.markdown(glossary.explain(*names) or "No entry matches your search.")


def _subject(study: Study, page: str) -> None:
    if page == "lab":  # which makes its own series
        st.space("stretch")
    elif page == "compare":
        title = compare.subject(batch_plan.study_to_compare(study))
        st.markdown(f":gray[{show.plain(title)}]", width="stretch")
    else:
        caption_charts(study, str(study.y.name), study.stated_unit)
        st.markdown(f":gray[{show.plain(study.y.name)}]", width="stretch")
        if study.analysis.selection.derived:
            controls.underive(page)


def layout(ratio: float = 3) -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """Create the containers for the finding, the chart and the controls."""
    top = st.container()
    main, side = st.columns([ratio, 1], gap="medium")
    return top, main, side.container(key="controls")
