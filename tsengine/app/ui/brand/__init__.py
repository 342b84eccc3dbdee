"""The name, the mark and the few rules of style that every page has."""

from pathlib import Path

import streamlit as st

FOLDER = Path(__file__).parent
MARK = (FOLDER / "mark.svg").read_text("utf-8")
LOGO = (FOLDER / "logo.svg").read_text("utf-8")
STYLE = (FOLDER / "style.css").read_text("utf-8")


def apply() -> None:
    st.set_page_config("tsengine: time series from data to forecast", MARK, layout="wide")
    st.logo(LOGO, size=28)
    st.html(f"<style>{STYLE}</style>")
