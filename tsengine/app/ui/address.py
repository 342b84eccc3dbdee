"""Keeping the address bar in step with the analysis, and opening links that arrive in it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NoReturn

import streamlit as st

from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.sharing import address_bar, lesson_file, link, opening
from tsengine.app.teaching.notebook import Address
from tsengine.app.ui import browser, course, history, runs, show, state
from tsengine.app.ui.forms import bank, files
from tsengine.data.bank import BankUnreachable
from tsengine.data.bank.cache import StillDownloading, waiting_at_most
from tsengine.errors import AnalysisError

SECONDS_FOR_THE_BANK = 4


@dataclass
class Offered:
    """The digests of the files that the visitor has provided for a link that needs them."""

    other: str | None = None  # a file that is not the one asked for
    instead: dict[str, str] = field(default_factory=dict)  # such files, once accepted
    copy: str = ""  # a saved analysis
    problem: AnalysisError | None = None


def synchronise(page: str) -> None:
    memory = st.session_state
    # A quick click can bring the address from before the last choice, which must not be opened.
    if "awaited" in memory or runs.is_back_or_forward():
        memory.is_arriving = True  # until the address is open, which may take several runs
    if "awaited" in memory:  # an Undo, or a link that is waiting for its files
        st.query_params.from_dict(memory.pop("awaited"))
    arrived = st.query_params.to_dict()
    shown, written = memory.setdefault("address", (state.study(), {}))
    is_arriving = memory.get("is_arriving", True) and state.study() is shown
    if is_arriving and link.own_params(arrived) and arrived != written:
        _open(arrived, page)  # a link, a reload, or a step back
        history.arrive_at(arrived)
    course.settle()
    params = state.address()
    memory.address = state.study(), params
    memory.is_arriving = False
    memory.pop("offered", None)
    history.record(Address(page=page, params=params))
    course.keep_view(history.entries()[-1])
    if params != arrived:
        st.query_params.from_dict(params)
    browser.connect(browser.may_hold(course.files_wanted()))


def _open(params: dict[str, str], page: str) -> None:
    """Open the link, or else stop the page and say what is needed."""
    found = None
    offered: Offered = st.session_state.setdefault("offered", Offered())
    try:
        _start_any_lesson(link.own_params(params))
        found = link.from_params(params)
        found = replace(found, copy=offered.copy or found.copy)
        lesson = course.file_of(found.analysis.place)
        view = found.analysis.view
        _fetch([lesson, found.copy, found.kept, view.scenario, view.earlier], params)
        if kept := address_bar.kept_for(found, state.uploads()):
            _fetch(kept.digests, params)
        opened = _opened(found, offered)
    except opening.MissingFiles as error:
        _fetch(error.digests, params)
        if page != "lab" or found is None:
            _ask_for(error.digests, offered, is_from_lesson=bool(lesson))
        # The Lab makes its own series. Undo leads to the rest of the link, and asks for its file.
        history.record(Address(page="data", params=params))
        state.adopt(found.analysis.on(Source()))
        return
    except AnalysisError as error:
        if offered.instead or offered.copy:  # the fault is in the file, so ask for another
            st.session_state.offered = Offered(problem=error)
            st.rerun()
        _refuse(error, found)
    state.replace(opened.study, *opened.notices, inside=opened.enclosed)


def _opened(found: link.Link, offered: Offered) -> opening.Opened:
    """Open the link. If the Bank is slow, use its cached data or let the visitor stop waiting."""
    open_link = partial(opening.open_link, found, state.uploads(), state.loaded(), offered.instead)
    with (
        st.spinner("Opening the link…", show_time=True),
        waiting_at_most(SECONDS_FOR_THE_BANK),
        suppress(StillDownloading),
    ):
        return open_link()
    notice = st.empty()
    with notice.container():
        st.title("Waiting for the World Bank", anchor=False)
        st.markdown("This can take a minute. The link will open when its data arrive.")
        _offer_extract(found, key="extract meanwhile")
        st.button("Stop waiting", on_click=_give_up)
    try:
        return open_link()
    finally:
        notice.empty()


def _start_any_lesson(params: dict[str, str]) -> None:
    """Start the lesson if the link is to one, and do nothing if it is to an analysis."""
    if link.LESSON_FILE in params:
        params = {"lesson": course.receive(lesson_file.from_params(params))}
    if "lesson" in params and params.keys() <= {"lesson", "step"}:
        place = link.analysis_of(params).place
        _fetch([course.file_of(place)], params)
        course.go(course.locate(place))


def _fetch(digests: list[str], params: dict[str, str]) -> None:
    """Stop until the browser has sent those of these uploads that it holds."""
    if wanted := browser.may_hold(digests):
        st.session_state.awaited = params
        st.caption("Restoring your work…")
        _stop(wanted)


def _ask_for(digests: list[str], offered: Offered, is_from_lesson: bool) -> NoReturn:
    def file_given(source: Source) -> None:
        offered.problem = None
        offered.other = None if source.digest in digests else source.digest

    def analysis_given(upload: Upload) -> None:
        offered.problem = offered.other = None
        offered.copy = state.receive(upload)

    def accept() -> None:
        offered.instead[digests[0]] = offered.other or ""
        offered.other = None

    st.title("This link needs its file", anchor=False)
    words = (
        "This link does not contain the data that were uploaded or pasted. Open the same file "
        "again, a newer file with the same columns, or a saved analysis of the same data."
    )
    if len(digests) > 1:
        words += f" The link needs {len(digests)} files. Open them one after another."
    st.markdown(words)
    if is_from_lesson:
        st.info(course.NOT_HERE)
    problem = st.session_state.pop("refusal", offered.problem)
    if problem:
        show.problem(problem)
    elif offered.other:
        st.info(
            "This is not the same file that the link was made with, but you can use it instead."
        )
        st.button("Replace the data, and keep the link's choices", on_click=accept, type="primary")
    elif offered.copy in state.uploads():
        st.info("This saved analysis does not contain the data that the link needs.")
        saved_analysis = state.uploads()[offered.copy]
        st.button("Open it instead of the link", on_click=files.restore, args=[saved_analysis])
    with st.container(width=520):
        files.picker(file_given, analysis_given)
    _stop()


def _refuse(error: AnalysisError, found: link.Link | None) -> NoReturn:
    st.title("This link cannot be opened", anchor=False)
    show.problem(error)
    if found and not found.intact:
        st.caption(opening.EDITED)
    if found and isinstance(error, BankUnreachable):
        st.button("Try again", type="primary")
        _offer_extract(found, key="extract instead")
    _stop()


def _offer_extract(found: link.Link, key: str) -> None:
    source = found.analysis.source
    if source.kind == "bank" and bank.is_in_extract(source):
        choices = link.choice_params(found.analysis.choose(kind="extract"))
        offline = link.signed(choices, sealed=found.sealed, data=found.data, kept=found.kept)
        label = "Use the bundled extract instead"
        st.button(label, key=key, on_click=st.query_params.from_dict, args=[offline])


def _stop(wanted: str | None = None) -> NoReturn:
    st.button("Continue without the link", on_click=_give_up)
    browser.connect(wanted)
    st.stop()


def _give_up() -> None:
    st.session_state.pop("awaited", None)
    st.query_params.clear()
