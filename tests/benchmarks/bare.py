"""The floor for the page benchmarks: one slider and three Plotly line charts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
seed = st.slider("Seed", 0, 100, 0)
for row in np.random.default_rng(seed).standard_normal((3, 150)).cumsum(axis=1):
    st.plotly_chart(go.Figure(go.Scatter(y=row)))
