"""Buttons whose file is built on the click."""

import secrets
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import pandas as pd
import streamlit as st

from tsengine import memory
from tsengine.app.export.sheets import as_csv
from tsengine.app.ui import show
from tsengine.cancellation import Queue
from tsengine.errors import AnalysisError

Build = Callable[[], str | bytes]
# The file travels with the page, since Streamlit's download button would keep it in the server's
# memory until the visitor's next click. Its first line is its name. Each key is saved only once.
SAVE_FILE = """export default function ({ key, data }) {
  if (window[key]) return;
  window[key] = "saved";
  const end = data.indexOf(10);
  const file = new Blob([data.subarray(end + 1)], { type: "application/octet-stream" });
  const link = document.createElement("a");
  link.download = new TextDecoder().decode(data.subarray(0, end));
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(URL.revokeObjectURL, 60000, link.href);
}"""

_slow_files = Queue(turn_seconds=5)


def button(
    label: str, name: str, build: Build, key: str, is_slow: bool = False, **look: Any
) -> None:
    """Draw a button that runs the page again, builds the file in that run, and downloads it.

    The same click may commit a value that was just typed. Streamlit's own download button would
    give the file of the run before, and could neither stop the work nor say why it failed.
    Slow files are built one at a time, because a whole class may ask for its reports at once.
    """
    is_clicked = st.button(label, key=f"build {key}", width="stretch", **look)
    place = st.empty()  # always there, so that the buttons after it keep their places
    if not is_clicked:
        return
    turn = _slow_files.turn() if is_slow else nullcontext()
    try:
        with show.working(), turn, memory.all_or_nothing():
            content = build()
    except AnalysisError as error:
        show.problem(error)
        st.toast(show.plain(error), duration="long")  # the button may be at the foot of the screen
        return
    if isinstance(content, str):
        content = content.encode()
    save = st.components.v2.component("download", js=SAVE_FILE)
    with place:
        save(key=f"built-file-{secrets.token_hex(4)}", data=f"{name}\n".encode() + content)


def csv_button(rows: Callable[[], pd.DataFrame], credit: str, name: str) -> None:
    def build() -> bytes:
        return as_csv(rows(), credit)

    button("Download CSV", name, build, "csv", icon=":material/download:")
