"""A new visitor's first series: the World Bank's latest figures, if they are available.

One download serves every visitor, and no page waits for it. Links and lessons name their own data.
"""

import streamlit as st

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import link
from tsengine.app.ui import history, state
from tsengine.app.ui.background import Task
from tsengine.data.bank.api import address
from tsengine.data.bank.bundled import GDP_PER_CAPITA
from tsengine.data.examples import EXAMPLES

SOURCE = Source(kind="bank", indicators=(GDP_PER_CAPITA,))
OPENING = Analysis(source=SOURCE).choose(series=EXAMPLES["gdp"].default)
ASK_AGAIN_SECONDS = 120  # which costs nothing while the Bank's reply is in its cache
WILL_WAIT = "waiting for the latest figures"

_fetched: dict[str, Study] = {}  # by the Bank's address


def is_opening(source: Source | None) -> bool:
    """Tell whether this is the source that a new visitor starts on, bundled or downloaded."""
    return source in (Source(), SOURCE)


def greet(page: str) -> None:
    """Start a new visitor on the latest figures if they are here. Call it before opening links."""
    st.session_state.pop(WILL_WAIT, None)  # left by a first run that a click cut short
    is_new = "study" not in st.session_state and not link.own_params(st.query_params.to_dict())
    if not is_new or st.context.url is None:  # without a browser there is no visitor
        return
    is_fetched = address() in _fetched
    if is_fetched:
        _open()
    st.session_state[WILL_WAIT] = page == "data" and not is_fetched


def fetch() -> None:
    """Download the latest figures, and show them on arrival if the first page is untouched.

    Any click runs the page again, without the fragment, so nothing moves under an analysis.
    """
    if WILL_WAIT not in st.session_state:
        return
    task = _download(address())
    has_failed = task.done() and address() not in _fetched
    if st.session_state.pop(WILL_WAIT) and not has_failed:
        _open_on_arrival(task)


@st.cache_resource(ttl=ASK_AGAIN_SECONDS, show_spinner=False)
def _download(bank: str) -> Task:
    def keep() -> None:
        _fetched[bank] = Study.open(OPENING, {})

    return Task(keep)


@st.fragment(run_every=1)
def _open_on_arrival(task: Task) -> None:
    if address() in _fetched:
        _open()
        history.entries().clear()  # Undo should not go back to the extract
        st.rerun()
    elif task.done():
        st.rerun()  # which ends the polling


def _open() -> None:
    state.replace(Study.open(OPENING, {}, _fetched[address()].datasets))
