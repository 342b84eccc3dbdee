"""Plotly figures of results. Each has its topic and its text alternative in `layout.meta`."""
