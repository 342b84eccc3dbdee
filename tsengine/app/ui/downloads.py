"""Buttons whose file is built on the click."""

import secrets
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from tsengine import memory
from tsengine.app.export.sheets import as_csv
from tsengine.app.ui import show
from tsengine.errors import AnalysisError

Build = Callable[[], str | bytes]
# Streamlit cannot start a download, so this presses a hidden download button. It does so only
# once, although Streamlit may run the script again.
PRESS_WHEN_DRAWN = """<script>(function press(key, tries) {
  const button = document.querySelector(`.st-key-${key} button`);
  if (!button && tries) setTimeout(press, 100, key, tries - 1);
  if (!button || window[key]) return;
  window[key] = "pressed";
  button.click();
})("%s", 100)</script>"""


def button(label: str, name: str, build: Build, key: str, **look: Any) -> None:
    """Draw a button that runs the page again, builds the file in that run, and downloads it.

    The same click may commit a value that was just typed. Streamlit's own download button would
    give the file of the run before, and could neither stop the work nor say why it failed.
    """
    is_clicked = st.button(label, key=f"build {key}", width="stretch", **look)
    place = st.empty()  # always there, so that the buttons after it keep their places
    if not is_clicked:
        return
    try:
        with show.working(), memory.all_or_nothing():
            content = build()
    except AnalysisError as error:
        show.problem(error)
        st.toast(show.plain(error), duration="long")  # the button may be at the foot of the screen
        return
    file_key = f"built-file-{secrets.token_hex(4)}"  # so that no earlier file is pressed
    with place.container(key=f"hidden-{file_key}"):
        st.download_button(label, content, name, key=file_key, on_click="ignore")
        st.html(PRESS_WHEN_DRAWN % file_key, unsafe_allow_javascript=True)


def csv_button(rows: Callable[[], pd.DataFrame], credit: str, name: str) -> None:
    def build() -> bytes:
        return as_csv(rows(), credit)

    button("Download CSV", name, build, "csv", icon=":material/download:")
