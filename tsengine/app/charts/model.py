"""Charts of a fitted model: its fit, roots, residuals, outliers, effects and breaks."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    Trace,
    axis,
    band,
    dots,
    faded,
    figure,
    line,
    panels,
    positions,
    rule,
    thinned,
    time_axis,
)
from tsengine.app.charts.correlogram import lag_axis, spikes
from tsengine.blocks import Plot
from tsengine.data.timeaxis.keys import position_of
from tsengine.explore.cycles import by_season
from tsengine.models.checks import Checks
from tsengine.models.regression.breaks import BreakSearch
from tsengine.models.regression.effects import CumulativeEffect, Effect
from tsengine.models.regression.outliers import Outliers
from tsengine.wording import listing

OUTLIER_MARKS = {
    "pulse": (ORANGE, "circle-open"),
    "step": (GREEN, "square-open"),
    "temporary": (PINK, "diamond-open"),
}
MOST_MARKS = 1000


def fitted_chart(y: pd.Series, fitted: pd.Series, unit: str) -> go.Figure:
    traces = [line(y, "Actual"), line(fitted, "Fitted", ORANGE, dash="dot")]
    alt = f"{y.name} and the model's fitted values"
    time = time_axis(y.index)
    return figure(alt, traces, time, axis(unit), 300, topic="Fitted values", showlegend=True)


def root_traces(roots: dict[str, np.ndarray], size: int = 11) -> list[Trace]:
    circle = np.exp(np.linspace(0, 2j * np.pi, 121))
    traces = [line(pd.Series(circle.imag, circle.real), "Unit circle", GREY, 1.5, hoverinfo="skip")]
    for (name, z), colour, symbol in zip(
        roots.items(), (BLUE, ORANGE), ("circle", "x"), strict=True
    ):
        hover = {"customdata": abs(z), "hovertemplate": "modulus %{customdata:.4f}"}
        traces.append(dots(z.real, z.imag, name, colour, size, marker={"symbol": symbol}, **hover))
    return traces


def roots_chart(roots: dict[str, np.ndarray]) -> go.Figure:
    largest = max(abs(z).max(initial=0) for z in roots.values())
    alt = f"Inverse roots in the unit circle. The largest has modulus {largest:.3f}"
    x = axis("real", constrain="domain")
    y = axis("imaginary", scaleanchor="x")
    traces = root_traces(roots)
    return figure(alt, traces, x, y, topic="Inverse roots", showlegend=True, hovermode="closest")


def residual_chart(checks: Checks) -> go.Figure:
    residuals = checks.residuals
    gram = checks.correlogram
    few = {"nticks": 5}
    parts = [("Over time", [line(residuals, "Residual")], time_axis(residuals.index), few)]
    for title, each in (("ACF", gram), ("ACF of squares", checks.correlogram_of_squares)):
        if each is not None:
            bars = spikes(each.table["ACF"].loc[1 : each.lags], each.band, each.period)
            parts.append((title, bars, lag_axis(each.lags, each.period) | {"title": {}}, few))
    if gram is not None:
        points = thinned(checks.quantiles(), 600)
        ends = points.index[[0, -1]]
        traces = [
            line(pd.Series(ends, ends), "Normal", GREY),
            dots(points.index, points, "Residual"),
        ]
        parts.append(("Normal Q–Q plot", traces, {}, few))
    stride = math.ceil(len(residuals) / MOST_MARKS) or 1
    sample = residuals.iloc[::stride]
    cloud = dots(checks.fitted.reindex(sample.index), sample, "Residual", size=5)
    parts.append(("Against fitted values", [cloud], few, few))
    if gram is not None and gram.period > 1:
        cells = by_season(residuals, gram.period).iloc[-200:].melt().dropna()
        boxes = {"type": "box", "x": cells["variable"], "y": cells["value"], "name": "Residual"}
        boxes["marker"] = {"color": BLUE, "size": 4}
        parts.insert(3, ("By season", [boxes], {"type": "category"}, few))
    height = max(300, 200 * math.ceil(len(parts) / 2))
    alt = f"Residual checks. {checks.verdict}"
    return panels(alt, parts, 2, height, "Residual checks", shapes=[rule(0)], hovermode="closest")


def outlier_chart(y: pd.Series, outliers: Outliers, unit: str) -> go.Figure:
    traces = [line(y, "Series")]
    for kind, (colour, symbol) in OUTLIER_MARKS.items():
        found = [outlier for outlier in outliers.found if outlier.term.kind == kind]
        if found:
            points = y.loc[[outlier.stamp for outlier in found]]
            mark = {"symbol": symbol, "opacity": 1, "line": {"width": 3}}
            name = found[0].kind.capitalize()
            traces.append(
                dots(positions(points.index), points.to_numpy(), name, colour, 15, marker=mark)
            )
    x = time_axis(y.index)
    return figure(outliers.finding, traces, x, axis(unit), 340, topic="Outliers", showlegend=True)


def plot_chart(plot: Plot) -> go.Figure:
    has_legend = any(frame.shape[1] > 1 for frame in plot.parts.values())
    parts: list[tuple[str, list[Trace], dict, dict]] = []
    for title, frame in plot.parts.items():
        lines = zip(frame.items(), PALETTE, strict=False)
        traces = [line(values.dropna(), name, colour) for (name, values), colour in lines]
        if plot.marks is not None and not parts:
            marks = plot.marks.iloc[-MOST_MARKS:]
            traces.append(dots(positions(marks.index), marks.to_numpy(), marks.name, PINK, 8))
        if has_legend:  # the legend takes the place of the title
            parts.append(("", traces, time_axis(frame.index), axis(title)))
        else:
            parts.append((title, traces, time_axis(frame.index), {"nticks": 4}))
    height = max(340, 140 * len(parts))
    return panels(plot.alt, parts, 1, height, listing(plot.parts), showlegend=has_legend)


def effect_chart(effect: Effect, unit: str) -> go.Figure:
    table = effect.table
    after = table.iloc[max(0, position_of(effect.term.date, table.index) - 1) :]
    paths = [
        line(table["actual"], "Actual"),
        line(after["without"], "Without the event", ORANGE, dash="dot"),
    ]
    size = band(table["lower"], table["upper"], "95% interval", faded(GREEN, 0.2), showlegend=False)
    size.append(line(table["effect"], "Effect", GREEN, showlegend=False))
    time = time_axis(table.index)
    parts = [
        ("", paths, time, axis(unit)),
        ("Estimated effect", size, time, {"nticks": 4}),
    ]
    return panels(effect.finding, parts, 1, 400, "Effect of an event", showlegend=True)


def cumulative_chart(effect: CumulativeEffect) -> go.Figure:
    table = effect.table
    traces = band(table["lower"], table["upper"], "95% interval", faded(GREEN, 0.2))
    traces.append(line(table["cumulative"], "Cumulative effect", GREEN, 3))
    x = axis("steps after the regressor rises")
    if len(table) <= 12:
        x["dtick"] = 1
    y = axis("change in the series", rangemode="tozero")
    topic = "Cumulative effect of a regressor"
    return figure(effect.finding, traces, x, y, 300, topic=topic, shapes=[rule(0)], showlegend=True)


def break_chart(search: BreakSearch) -> go.Figure:
    limit = line(pd.Series(search.limit, search.path.index), "5% critical value", ORANGE, 2, "dash")
    traces = [line(search.path, "F statistic for a break at this date"), limit]
    x = time_axis(search.path.index)
    y = axis("F statistic", rangemode="tozero")
    return figure(search.finding, traces, x, y, 320, topic="Test for a break", showlegend=True)
