import streamlit as st

from tsengine.app.analysis.choices import MOST_ADF_LAGS, MOST_LAGS, Derivation
from tsengine.app.content import difference
from tsengine.app.ui import controls, frame, show
from tsengine.explore.unitroots import DETERMINISTIC

TRANSFORMS = {"none": "None", "log": "Log", "box-cox": "Box–Cox", "logit": "Logit (for shares)"}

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
        controls.derive("Per-cent returns", Derivation(kind="returns", lag=lag))
        controls.derive(f"The difference at lag {lag}", Derivation(kind="difference", lag=lag))
        controls.derive("The series less a straight line", Derivation(kind="detrended"))
        st.caption(
            "A difference at lag 2 is not a second difference. That is the change in the changes: "
            "set d to 2."
        )

with top, show.working():
    page = difference.page(study)
show.heading(page, top)

with main:
    show.panel(page.panels["charts"].items)

with show.details("The tests: ADF and KPSS") as details:
    if details.open:
        with st.container(horizontal=True):
            controls.buttons("Allow for", "adf_terms", {name: name for name in DETERMINISTIC})
            lags = {lag: str(lag) for lag in range(MOST_ADF_LAGS + 1)}
            controls.pick("ADF lags", "adf_lags", lags, "Automatic (by AIC)", width=220)
        show.panel(page.panels["unit-root-tests"].items)
        st.markdown(
            "ADF rejects a unit root when its statistic, the t-ratio of γ below, is *under* the "
            "critical value. KPSS rejects stationarity when its statistic is *over* it. KPSS "
            "always allows for a constant."
        )
        st.latex(
            r"\Delta y_t = \alpha + \beta t + \gamma y_{t-1} + "
            r"\textstyle\sum_{i=1}^{k} \delta_i \Delta y_{t-i} + \varepsilon_t"
        )

show.values(page)
