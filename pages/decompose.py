import streamlit as st

from tsengine.app.analysis.choices import Derivation, Parts
from tsengine.app.analysis.sources import applicable
from tsengine.app.content import decompose
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.ui import controls, frame, show
from tsengine.app.ui.forms import calendar
from tsengine.explore.decomposition import METHODS, hp_smoothing, methods_for, usual_window
from tsengine.explore.stl import LONGEST_WINDOW, SEASON_WINDOW
from tsengine.models.calendar.grid import follows_calendar

study = frame.begin("decompose")
words = EXPLANATIONS["decompose"]
choices = study.analysis.parts
in_force = applicable(study.y, study.seasons, choices)
top, main, side = frame.layout()

with side:
    methods = {method: METHODS[method] for method in methods_for(study.seasons)}
    method = controls.pick(
        "Method", "method", methods, f"Automatic ({next(iter(methods.values()))})"
    )
    if method == "polynomial":
        controls.slider("Degree", "degree")
    elif method == "moving":
        window = in_force.window or usual_window(study.y, study.seasons)
        most = min(LONGEST_WINDOW, len(study.y) - 1)
        controls.number("Window (time steps)", "window", window, max_value=most)
    elif method in ("stl", "mstl"):
        cycles = choices.season_window or SEASON_WINDOW
        controls.number(
            "Seasonal window", "season_window", cycles, step=2, help=words["season_window"]
        )
        period = round(study.seasons.periods[-1 if method == "mstl" else 0])
        controls.number(
            "Trend window",
            "trend_window",
            in_force.trend_window,
            min_value=period + 1,
            step=2,
            placeholder="Automatic",
            help=words["trend_window"],
        )
        controls.bound(st.toggle, "Robust to outliers", "robust", help=words["robust"])
    elif method == "hp":
        smoothing = choices.smoothing or hp_smoothing(study.y.index)
        controls.decimal("Smoothing λ", "smoothing", smoothing)
    elif method == "loess" or (method == controls.AUTOMATIC and not study.seasons.periods):
        controls.slider("Span", "span", help=words["span"])
    controls.reset(*Parts.model_fields)
    if follows_calendar(study.y):
        calendar.form(study)

with top, show.working():
    page = decompose.page(study)
    parts = study.decomposition
headline = show.heading(page, top)

with side:
    st.caption("Analyse as a new series")
    controls.derive(
        "The remainder" if parts.seasons else "The cycle",
        Derivation(kind="remainder", parts=choices),
    )
    if parts.seasons:
        controls.derive(
            "The seasonally adjusted series", Derivation(kind="adjusted", parts=choices)
        )
    show.notes(page.notes)

with main, show.open_tab("decomposition", page.panels) as tab:
    show.panel(page.panels[tab].items, headline)

show.values(page)

with st.expander("The mathematics"):
    if parts.multiplicative:
        st.latex(r"y_t = T_t \times S_t \times R_t")
    else:
        st.latex(r"y_t = T_t + S_t + R_t" if parts.seasons else r"y_t = T_t + C_t")
    st.markdown(words["mathematics"])
