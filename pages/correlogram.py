import streamlit as st

from tsengine.analysis import findings
from tsengine.analysis.choices import MOST_LAGS
from tsengine.charts.correlogram import correlogram_chart, lag_scatter_chart
from tsengine.explore.correlogram import LJUNG_BOX_NULL, read_correlogram
from tsengine.ui import controls, frame, show, state

study = frame.begin("correlogram")
top, main, side = frame.layout()

with side:
    suggestion = st.container()
    if any(study.differences[:2]):
        controls.bound(st.toggle, "Before differencing", "undifferenced")

gram = study.correlogram
reading = read_correlogram(gram)
show.finding(reading.finding, top)

with side:
    most = min(MOST_LAGS, gram.y.count() - 2)
    controls.bound(st.slider, "Lags", "lags", gram.lags, min_value=1, max_value=most)
    controls.reset("lags", "undifferenced")
    show.notes(findings.on_correlogram(study))

name, choices = findings.suggested_model(study, reading)
if suggestion.button(f"Try {name}", type="primary", width="stretch"):
    state.choose(**choices)
    st.switch_page(frame.path("model"))

with main:
    views = [
        "ACF and PACF",
        "Inverse ACF, covariances",
        "Lag plots",
        "Ljung–Box",
        "PACF by regression",
    ]
    for tab in show.tabs("correlogram", [*views, "Values"]):
        if tab == "ACF and PACF":
            show.chart(correlogram_chart(gram))
        elif tab == "Inverse ACF, covariances":
            show.chart(correlogram_chart(gram, ["Inverse ACF", "Autocovariance"]))
            st.caption(
                "The inverse ACF swaps the roles of AR and MA: it cuts off after lag p for an "
                "AR(p), and dies away slowly after one difference too many."
            )
        elif tab == "Lag plots":
            show.chart(lag_scatter_chart(gram))
            st.caption("Each value (up) against the one that many steps before it (across).")
        elif tab == "Ljung–Box":
            show.table(gram.ljung_box(), "Ljung–Box tests")
            st.caption(f"{LJUNG_BOX_NULL} A p-value under 0.05 says there is something to model.")
            st.latex(r"Q = n(n+2) \sum_{k=1}^{h} \frac{r_k^2}{n-k}")
        elif tab == "PACF by regression":
            st.markdown(
                "Each row regresses the series on one more of its own lags. The **last** "
                "coefficient in a row is what that lag adds to the earlier ones, which is the "
                "PACF. A regression drops the first values and those near a gap, so on a short "
                "series the two estimates can differ widely."
            )
            show.table(gram.regressions(), "Regressions on lags, beside the PACF")
        else:
            show.table(gram.table.loc[: gram.lags], "Autocorrelations by lag")
