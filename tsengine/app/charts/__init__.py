"""Plotly figures of results. Each carries its text alternative in `layout.meta`."""
