import streamlit as st

from tsengine.analysis import findings
from tsengine.analysis.choices import Derivation
from tsengine.charts import explore as charts
from tsengine.explore.cycles import by_season
from tsengine.explore.decomposition import METHODS, hp_smoothing, methods_for
from tsengine.ui import controls, frame, show

study = frame.begin("decompose")
choices, y, unit = study.analysis.parts, study.y, study.unit
top, main, side = frame.layout()

with side:
    methods = {method: METHODS[method] for method in methods_for(study.seasons)}
    method = controls.pick(
        "Method", "method", methods, f"Automatic ({next(iter(methods.values()))})"
    )
    if method == "polynomial":
        controls.bound(st.slider, "Degree", "degree", min_value=2, max_value=8)
    elif method == "hp":
        smoothing = choices.smoothing or hp_smoothing(y.index)
        controls.bound(
            st.number_input, "Smoothing λ", "smoothing", smoothing, step=100.0, format="%g"
        )
    elif method == "loess" or (method == controls.AUTOMATIC and not study.seasons.periods):
        explanation = "The share of the series that each local line is fitted to."
        controls.bound(st.slider, "Span", "span", min_value=0.05, max_value=1.0, help=explanation)
    controls.reset("method", "degree", "span", "smoothing")

with top, st.spinner("Decomposing…"):
    parts = study.decomposition
show.finding(parts.finding, top)

with side:
    st.caption("Analyse as a new series")
    controls.derive(
        "The remainder" if parts.seasons else "The cycle",
        Derivation(kind="remainder", parts=choices),
    )
    if parts.seasons:
        controls.derive("The adjusted series", Derivation(kind="adjusted", parts=choices))
    show.notes(parts.notes)

with main:
    seasonal = ["Seasonal figure", "Seasonal plot", "Subseries", "Adjusted"] * bool(parts.seasons)
    period = next(iter(parts.seasons), 1)
    for tab in show.tabs("decomposition", ["Parts", *seasonal, "Periodogram"]):
        if tab == "Parts":
            show.chart(charts.decomposition_chart(parts, unit))
        elif tab == "Seasonal figure":
            means = by_season(parts.seasons[period], period).mean()
            show.chart(charts.seasonal_figure_chart(means, parts.multiplicative, unit))
            show.table(means.to_frame("Average").T, "The seasonal figure", hide_index=True)
        elif tab == "Seasonal plot":
            show.chart(charts.seasonal_chart(y, period, unit))
        elif tab == "Subseries":
            show.chart(charts.subseries_chart(y, period, unit))
        elif tab == "Adjusted":
            show.chart(charts.adjusted_chart(parts, unit))
        else:
            show.chart(charts.periodogram_chart(y, study.seasons.periods))
            show.notes([findings.of_periodogram(y)])

with st.expander("The mathematics"):
    if parts.multiplicative:
        st.latex(r"y_t = T_t \times S_t \times R_t")
    else:
        st.latex(r"y_t = T_t + S_t + R_t" if parts.seasons else r"y_t = T_t + C_t")
    st.markdown(
        "Classical decomposition takes the trend from a centred moving average, and one fixed "
        "season from the averages of what is left. STL smooths both locally, so the season may "
        "change slowly; MSTL repeats that for each period. The strength of a part is"
    )
    st.latex(r"\max\left(0,\ 1 - \frac{\text{Var}(R)}{\text{Var}(\text{part} + R)}\right)")
