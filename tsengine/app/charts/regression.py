"""Charts of a regression's effects and breaks."""

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    GREEN,
    ORANGE,
    axis,
    band,
    faded,
    figure,
    line,
    panels,
    rule,
    time_axis,
)
from tsengine.data.timeaxis.keys import position_of
from tsengine.models.regression import Effect
from tsengine.models.regression.breaks import BreakSearch
from tsengine.models.regression.effects import CumulativeEffect


def effect_chart(effect: Effect, unit: str) -> go.Figure:
    table = effect.table
    after = table.iloc[max(0, position_of(effect.term.date, table.index) - 1) :]
    paths = [
        line(table["actual"], "Actual"),
        line(after["without"], "Without it", ORANGE, dash="dot"),
    ]
    size = band(table["lower"], table["upper"], "95%", faded(GREEN, 0.2), showlegend=False)
    size.append(line(table["effect"], "Effect", GREEN, showlegend=False))
    time = time_axis(table.index)
    parts = [
        ("", paths, time, axis(unit)),
        ("The effect: actual less without it", size, time, {"nticks": 4}),
    ]
    return panels(effect.finding, parts, height=400, showlegend=True)


def cumulative_chart(effect: CumulativeEffect) -> go.Figure:
    table = effect.table
    traces = band(table["lower"], table["upper"], "95%", faded(GREEN, 0.2))
    traces.append(line(table["cumulative"], "Cumulative effect", GREEN, 3))
    x = axis("steps after the rise")
    if len(table) <= 12:
        x["dtick"] = 1
    y = axis("change in the series", rangemode="tozero")
    return figure(effect.finding, traces, x, y, 300, shapes=[rule(0)], showlegend=True)


def break_chart(search: BreakSearch) -> go.Figure:
    dates = search.path.index
    limit = pd.Series(search.limit, dates)
    traces = [line(search.path, "F at each date"), line(limit, "5% limit", ORANGE, dash="dash")]
    y = axis("F", rangemode="tozero")
    return figure(search.finding, traces, time_axis(dates), y, 320, showlegend=True)
