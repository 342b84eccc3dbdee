"""What a new visitor meets: what this is, a place for their file, and the way to an answer."""

import streamlit as st

from tsengine.app.ui import loading, state
from tsengine.app.ui.forms import files


def banner() -> None:
    box = st.container(key="welcome")
    words, onward, drop = box.columns([2.5, 1.1, 1.9], vertical_alignment="center")
    with words, st.container(gap=None):
        st.header("Forecast any time series", anchor=False)
        st.markdown(
            "Bring your own data or the World Bank’s. Get the answer at once, or see how it is "
            "reached in six steps."
        )
    if onward.button("Straight to the forecast", type="primary", icon=":material/trending_up:"):
        st.switch_page(state.path("forecast"))
    with drop:
        files.uploader("Drop your file here: CSV, Excel and more", "dropped", loading.request)
