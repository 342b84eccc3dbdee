"""Buttons whose file is built on the click."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from tsengine import memory
from tsengine.app.export.sheets import as_csv
from tsengine.app.ui import runs, show
from tsengine.errors import AnalysisError

Build = Callable[[], str | bytes]
MOST_VALUES_ASIDE = 20_000
LEAST_SPARE_ASIDE = 100 * memory.MB
# Streamlit cannot start a download. If this fails to, the visitor clicks once more.
PRESS_WHEN_DRAWN = """<script>(function press(tries) {
  const button = document.querySelector(".st-key-built-file button");
  if (button) button.click();
  else if (tries) setTimeout(press, 100, tries - 1);
})(100)</script>"""


def button(label: str, name: str, build: Build, values: int, key: str, **look: Any) -> None:
    """Draw a download button for a file that is built from `values` values.

    A small file is built outside any run of the page. Streamlit can neither stop that work nor say
    why it failed, so a large file is built within a run, as is any file while memory is short.
    """
    look["width"] = "stretch"
    run_key = f"build {key}"
    is_easy = values <= MOST_VALUES_ASIDE and memory.spare() >= LEAST_SPARE_ASIDE
    if is_easy and not st.session_state.get(run_key):  # memory may have come free since the click
        st.download_button(label, runs.aside(build), name, key=key, on_click="ignore", **look)
        return
    place = st.empty()
    if not place.button(label, key=run_key, **look):
        return
    try:
        with show.working(), memory.all_or_nothing():
            content = build()
    except AnalysisError as error:
        show.problem(error)
        st.toast(show.plain(error), duration="long")  # the button may be at the foot of the screen
        return
    place.download_button(label, content, name, key="built-file", on_click="ignore", **look)
    st.html(PRESS_WHEN_DRAWN, unsafe_allow_javascript=True)


def csv_button(rows: Callable[[], pd.DataFrame], credit: str, name: str, values: int) -> None:
    def build() -> bytes:
        return as_csv(rows(), credit)

    button("Download CSV", name, build, values, "csv", icon=":material/download:")
