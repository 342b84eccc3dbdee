import streamlit as st

from tsengine.analysis.choices import MOST_HORIZON
from tsengine.charts.fan import fan_chart
from tsengine.ui import controls, frame, show

study = frame.begin("forecast")
top, main, side = frame.layout()

with side:
    controls.bound(
        st.number_input,
        "Steps ahead",
        "horizon",
        study.horizon,
        min_value=1,
        max_value=MOST_HORIZON,
    )
with top, frame.fitting():
    forecast = study.forecast
show.finding(forecast.finding, top)
with main:
    show.chart(fan_chart(study.y, forecast, study.unit, study.levels, study.analysis.view.paths))
