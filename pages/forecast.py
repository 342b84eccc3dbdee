import streamlit as st

from tsengine.analysis import findings, tables
from tsengine.analysis.choices import MOST_HORIZON
from tsengine.export.sheets import as_csv
from tsengine.models.calibration import EXPLANATION
from tsengine.ui import controls, frame, modelling, outlook, show

study = frame.begin("forecast")
top, main, side = frame.layout()

with side:
    modelling.family(study)
    left, right = st.columns(2)
    with left:
        bounds: dict = {"min_value": 1, "max_value": MOST_HORIZON}
        controls.bound(st.number_input, "Steps ahead", "horizon", study.horizon, **bounds)
    with right:
        bounds = {"min_value": 1.0, "max_value": 99.9, "value": None, "placeholder": "e.g. 90"}
        controls.bound(st.number_input, "Also show, %", "level", step=1.0, format="%g", **bounds)
    controls.bound(st.toggle, "Textbook intervals", "textbook", help=EXPLANATION)
    controls.bound(st.toggle, "Sample paths", "paths")

with top, show.guard():
    with frame.fitting():
        forecast = study.forecast
    headline = top.empty()
    show.finding(forecast.finding, headline)

    with side:
        if forecast.is_cut or not study.analysis.view.floor:
            controls.bound(st.toggle, "Stop at zero", "floor")
        st.download_button(
            "Download CSV",
            lambda: as_csv(tables.forecast(study), study.dataset.credit),
            "forecast.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            width="stretch",
        )

    panels = {"Fan": outlook.fan, "Table": outlook.table}
    if study.outlook:
        panels["Scenario"] = outlook.scenario
    panels |= {"Chance": outlook.chance, "Growth": outlook.growth}
    panels |= {"Holdout": outlook.holdout, "Backtest": outlook.backtest}
    with main:
        show.warnings(findings.warnings_on_forecast(study))
        for tab in show.tabs("forecast", panels):
            panels[tab](study, headline)

with side:
    controls.reset("horizon", "level", "textbook", "paths", "floor", "target", "held_back")
    controls.reset("scenario", label="Clear the scenario")
