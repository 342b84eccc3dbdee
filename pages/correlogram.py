import streamlit as st

from tsengine.app.analysis.choices import MOST_LAGS
from tsengine.app.content import correlogram
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.ui import controls, frame, hidden_findings, show, state

study = frame.begin("correlogram")
top, main, side = frame.layout()

with side:
    suggestion = st.container()
    if any(study.differences[:2]):
        controls.bound(st.toggle, "Before differencing", "undifferenced")

page = correlogram.page(study)
gram = study.correlogram
show.heading(page, top)
if steps := hidden_findings.words(correlogram.preparation(study)):
    frame.caption_charts(study, f"{study.y.name}, after {steps}")

with side:
    controls.slider("Lags", "lags", gram.lags, max_value=min(MOST_LAGS, gram.y.count() - 2))
    controls.reset("lags", "undifferenced")
    show.notes(page.notes)

name, choices = correlogram.suggested_model(study)
if not hidden_findings.is_active() and suggestion.button(
    f"Try {name}", type="primary", width="stretch"
):
    state.choose(**choices)
    st.switch_page(state.path("model"))

with main, show.open_tab("correlogram", page.panels) as tab:
    show.panel(page.panels[tab].items)

show.values(page)

with st.expander("The mathematics"):
    st.markdown(EXPLANATIONS["correlogram"]["mathematics"])
