"""The charts that a model asks for in its own tabs."""

import plotly.graph_objects as go

from tsengine.app.charts.base import (
    PALETTE,
    PINK,
    Trace,
    axis,
    dots,
    line,
    panels,
    positions,
    time_axis,
)
from tsengine.blocks import Plot

MOST_MARKS = 1000


def plot_chart(plot: Plot) -> go.Figure:
    has_legend = any(frame.shape[1] > 1 for frame in plot.parts.values())
    parts: list[tuple[str, list[Trace], dict, dict]] = []
    for title, frame in plot.parts.items():
        lines = zip(frame.items(), PALETTE, strict=False)
        traces = [line(values.dropna(), name, colour) for (name, values), colour in lines]
        if plot.marks is not None and not parts:
            marks = plot.marks.iloc[-MOST_MARKS:]
            traces.append(dots(positions(marks.index), marks.to_numpy(), marks.name, PINK, 8))
        if has_legend:  # which stands where a title would
            parts.append(("", traces, time_axis(frame.index), axis(title)))
        else:
            parts.append((title, traces, time_axis(frame.index), {"nticks": 4}))
    height = max(340, 140 * len(parts))
    return panels(plot.alt, parts, height=height, showlegend=has_legend)
