import streamlit as st

from tsengine.app.analysis.choices import MOST_ADF_LAGS, MOST_LAGS, Derivation
from tsengine.app.content import difference
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.ui import controls, frame, show

TRANSFORMS = {"none": "None", "log": "Log", "box-cox": "Box–Cox", "logit": "Logit (for shares)"}
DETERMINISTIC = {"none": "None", "constant": "Constant", "trend": "Constant and trend"}

study = frame.begin("difference")
top, main, side = frame.layout()

with top, show.working():
    _ = study.differences

with side:
    automatic = f"Automatic ({study.recommended('transform').transform.name})"
    if controls.pick("Transform", "transform", TRANSFORMS, automatic) == "box-cox":
        label = "λ (estimated)" if study.analysis.model.power is None else "λ"
        controls.slider(label, "power", study.transform.power)
    d = study.recommended("d").differences[0]
    controls.buttons("Differences (d)", "d", controls.COUNTS, f"Auto: {d}")
    if study.seasons.lag > 1:
        big_d = study.recommended("seasonal_d").differences[1]
        label = "Seasonal differences (D)"
        controls.buttons(label, "seasonal_d", controls.COUNTS, f"Auto: {big_d}")
    controls.reset("transform", "power", "d", "seasonal_d", "adf_terms", "adf_lags")
    with st.popover("Analyse as a new series", width="stretch"):
        lag = st.number_input("Lag", 1, MOST_LAGS, key="derived lag")
        controls.derive("Percentage returns", Derivation(kind="returns", lag=lag))
        controls.derive(f"The difference at lag {lag}", Derivation(kind="difference", lag=lag))
        controls.derive("The detrended series", Derivation(kind="detrended"))
        st.caption(EXPLANATIONS["difference"]["second_difference"])

with top, show.working():
    page = difference.page(study)
show.heading(page, top)

with main:
    show.panel(page.panels["charts"].items)

with show.details("The tests: ADF and KPSS") as details:
    if details.open:
        with st.container(horizontal=True):
            controls.buttons("Deterministic terms", "adf_terms", DETERMINISTIC)
            lags = {lag: str(lag) for lag in range(MOST_ADF_LAGS + 1)}
            controls.pick("ADF lags", "adf_lags", lags, "Automatic (by AIC)", width=220)
        show.panel(page.panels["unit-root-tests"].items)
        st.markdown(EXPLANATIONS["difference"]["mathematics"])

show.values(page)
