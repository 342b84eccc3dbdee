"""tsengine: time series from data to fan chart. Run it with `streamlit run app.py`."""

import logging

import streamlit as st

from tsengine.app.ui import brand, browser, frame, latest, runs, show, warmup
from tsengine.errors import AnalysisError

warmup.prepare()
brand.apply()
try:
    with runs.cancellable():
        frame.navigation().run()
except AnalysisError as error:
    show.problem(error)
except Exception:
    logging.getLogger("tsengine").exception("A page failed")
    st.error("This page failed, which is our fault. Your data and choices are kept.")
browser.confirm_delivery()
# After the page, so that the first screen never waits for them.
latest.fetch()
warmup.start()
