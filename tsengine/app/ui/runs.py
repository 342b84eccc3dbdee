"""Cancelling a visitor's work when they move on, and freeing its memory when they leave."""

import asyncio
import gc
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState
from streamlit.typing import UploadedFile

from tsengine import memory
from tsengine.cache import cached
from tsengine.cancellation import Cancelled, Job, Queue
from tsengine.errors import AnalysisError
from tsengine.models.threads import one_thread

SECONDS_TO_RETURN = 100  # within Streamlit's 120, after which it can no longer close a session
SECONDS_TO_UNWIND = 0.3  # for a run that was cancelled to let go of its arrays
MOST_DEPARTED = 30


@dataclass
class Visit:
    session: str
    state: SafeSessionState
    is_large: bool = False  # whether any step has had to claim memory


_pages = Queue(turn_seconds=0.3)
_departed: dict[str, Visit] = {}  # by session; only the server's loop touches it


@contextmanager
def cancellable() -> Iterator[None]:
    """Run a page as a job that the visitor's next run cancels."""
    visit = _visit()
    job = _job_of(secrets.token_hex(8))
    job.owner = visit.session
    try:
        with job.running(), _pages.turn(), one_thread():
            yield
    except Cancelled:
        st.rerun()  # this just ends the run, which Streamlit has abandoned too
    except MemoryError as error:
        raise AnalysisError(
            "The server ran out of memory. Choose fewer dates on the Data page, or try again later."
        ) from error
    finally:
        if job.claim or job.refusals:
            visit.is_large = True
            memory.release_freed_memory()


def is_back_or_forward() -> bool:
    """Tell whether this run began with a move through the browser's history."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def forget_upload(file: UploadedFile) -> None:
    """Release an uploaded file, which Streamlit would otherwise hold for the whole visit."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        file.truncate(0)


@st.cache_resource(scope="session", max_entries=1, on_release=Job.cancel, show_spinner=False)
def _job_of(run: str) -> Job:
    """Create a run's job, which Streamlit cancels when the next run starts or the tab closes."""
    return Job()


def _on_leaving(visit: Visit) -> None:
    """Schedule the closing of a session, which Streamlit would keep until someone else leaves.

    A visitor who returns to a closed one gets everything back from the address and the browser.
    """
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:  # not on the server's loop, so the session is closing already
        return
    _departed[visit.session] = visit
    loop.call_later(SECONDS_TO_UNWIND, _make_room)
    loop.call_later(SECONDS_TO_RETURN, _close, visit.session)


@st.cache_resource(scope="session", on_release=_on_leaving, show_spinner=False)
def _visit() -> Visit:
    context = get_script_run_ctx()
    assert context, "only a page has a visit"
    return Visit(context.session_id, context.session_state)


def _make_room() -> None:
    """Close the large visits and, if many have left, the half that left first."""
    closing = [session for session, visit in _departed.items() if visit.is_large]
    if len(_departed) > MOST_DEPARTED:
        closing += list(_departed)[: MOST_DEPARTED // 2]
    for session in closing:
        _close(session)
    if closing:
        gc.collect()
        memory.release_freed_memory()


def _close(session: str) -> None:
    visit = _departed.pop(session, None)
    server = runtime.get_instance()
    if visit is None or server.is_active_session(session):
        return
    server.close_session(session)
    # The server's loop still holds its last session, whose widgets' callbacks can hold data too.
    state = visit.state._state
    state.clear()
    state._new_widget_state.widget_metadata.clear()
    cached.forget_large(session)
