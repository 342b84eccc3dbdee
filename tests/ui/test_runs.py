"""On a real server, as only that has runs which overlap and sessions which end."""

import asyncio

import pytest

from tests.benchmarks.visitors import STREAMLIT, visiting
from tests.browser.driver import ROOT, serving

PAGE = """
import time, weakref
from pathlib import Path

import streamlit as st

from tsengine import memory
from tsengine.cancellation import checkpoint
from tsengine.app.ui import runs

class Data:
    pass

folder = Path(st.query_params["folder"])
with runs.cancellable():
    if "data" not in st.session_state:
        memory.require(10 * memory.MB, "Reading")
        st.session_state.data = Data()
        weakref.finalize(st.session_state.data, (folder / "freed").touch)
        st.button("Holds the data", on_click=print, args=[st.session_state.data])
        (folder / "working").touch()
        try:
            while True:
                checkpoint()
                time.sleep(0.01)
        finally:
            (folder / "stopped").touch()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    page = tmp_path_factory.mktemp("app") / "page.py"
    page.write_text(PAGE)
    with serving([*STREAMLIT, str(page)], ROOT) as running:
        yield running


async def appears(file):
    async with asyncio.timeout(60):
        while not file.exists():
            await asyncio.sleep(0.01)


def test_the_next_click_stops_the_work_and_keeps_the_data(server, tmp_path):
    async def visit():
        async with visiting(server, f"folder={tmp_path}") as visitor:
            await visitor.ask("")
            await appears(tmp_path / "working")
            await visitor.show("")
            await appears(tmp_path / "stopped")
            assert not (tmp_path / "freed").exists()

    asyncio.run(visit())


def test_closing_the_tab_stops_the_work_and_frees_large_data(server, tmp_path):
    async def visit():
        async with visiting(server, f"folder={tmp_path}") as visitor:
            await visitor.ask("")
            await appears(tmp_path / "working")
            assert not (tmp_path / "stopped").exists()
        await appears(tmp_path / "stopped")
        await appears(tmp_path / "freed")

    asyncio.run(visit())
