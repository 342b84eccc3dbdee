"""The fan chart, and its kin: growth, chances, holdouts and backtest errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    Trace,
    axis,
    faded,
    figure,
    line,
    panels,
    time_axis,
)
from tsengine.app.charts.fan_parts import fan, history_shown
from tsengine.automatic.segments import Segment
from tsengine.backtest import Backtest, Holdout
from tsengine.models.registry import BENCHMARK
from tsengine.results.forecast import Forecast

PATHS = 12
MOST_MARKED = 40  # points on a line


def fan_chart(
    y: pd.Series,
    forecast: Forecast,
    unit: str,
    levels: Sequence[float],
    paths: bool = False,
    discounted: Sequence[Segment] = (),
) -> go.Figure:
    more = _discounted(y, discounted)
    if paths:
        more += _sample_paths(y, forecast)
    alt = f"Fan chart of {y.name}. {forecast.finding}"
    return fan(alt, y, forecast.table(levels), unit, levels, more)


def _sample_paths(y: pd.Series, forecast: Forecast) -> list[Trace]:
    options: dict = {"legendgroup": "paths", "hoverinfo": "skip", "legendrank": 3000}
    traces = []
    for i, path in forecast.paths(PATHS).items():
        joined = pd.concat([y.iloc[-1:], path])
        traces.append(
            line(joined, "Sample paths", faded(GREY, 0.8), 1, showlegend=i == 0, **options)
        )
    return traces


def _discounted(y: pd.Series, stretches: Sequence[Segment]) -> list[Trace]:
    """A broad grey stroke along each stretch, and up each shift."""
    marked = np.zeros(len(y), bool)
    for start, stop, _ in stretches:
        if start == stop:
            marked[start - 1 : stop + 1] = True
        else:
            marked[start:stop] = True
    shown = y.where(marked)
    if not shown.count():
        return []
    stroke = line(shown, "Discounted", faded(GREY, 0.55), 12, legendrank=4, hoverinfo="skip")
    if "marker" in stroke:  # a single value
        stroke["marker"] = {"size": 3 * stroke["marker"]["size"], "line": {"width": 0}}
    return [stroke]


def holdout_chart(result: Holdout, unit: str, levels: Sequence[float]) -> go.Figure:
    table = result.forecast.table(levels)
    return outcome_chart(result.finding, result.history, table, result.actual, unit, levels)


def outcome_chart(
    alt: str,
    history: pd.Series,
    table: pd.DataFrame,
    actual: pd.Series,
    unit: str,
    levels: Sequence[float],
    outlook: pd.Series | None = None,
) -> go.Figure:
    """A past fan against what came, and against today's `outlook` for the rest of its dates."""
    came = pd.concat([history.iloc[-1:], actual])
    more = [line(came, "What happened", BLUE, 3, "dot", legendrank=3)]
    if outlook is not None and len(outlook):
        joined = pd.concat([came.iloc[-1:], outlook])
        more.append(line(joined, "Forecast now", GREEN, 3, "dash", legendrank=4))
    return fan(alt, history, table, unit, levels, more, is_past=True)


def growth_chart(y: pd.Series, rates: pd.DataFrame, lag: int, levels: Sequence[float]) -> go.Figure:
    unit = f"% change on {steps_in_words(y.index, lag)} before"
    past = 100 * (y / y.shift(lag).where(lambda base: base > 0) - 1)
    return fan(f"Fan chart of {y.name}, as {unit}", past, rates, unit, levels)


def member_chart(
    title: str, y: pd.Series, own: pd.Series, combined: pd.Series, limits: Sequence[float]
) -> go.Figure:
    """One member's forecast beside the combination's. All members share the `limits`."""
    last = y.iloc[-1:]
    history = history_shown(y, len(own))
    traces = [
        line(history, "History", BLUE),
        line(pd.concat([last, combined]), "Combined", GREY, 2, "dot"),
        line(pd.concat([last, own]), "This model", ORANGE, 3),
    ]
    x = time_axis(history.index.append(own.index))
    alt = f"The forecast of {title}, beside the combined one."
    return panels(alt, [(title, traces, x, {"range": list(limits)})], height=200)


def chance_chart(chances: pd.DataFrame, alt: str) -> go.Figure:
    mode = "lines+markers" if len(chances) < MOST_MARKED else "lines"
    traces = [
        line(100 * chances["up_to"], "At some time up to this date", ORANGE, 3, mode=mode),
        line(100 * chances["at"], "At this date", BLUE, dash="dot", mode=mode),
    ]
    y = axis("chance, %", range=[-2, 102], hoverformat=".0f")
    return figure(alt, traces, time_axis(chances.index), y, 300, showlegend=True)


def error_chart(result: Backtest, unit: str) -> go.Figure:
    """The five best, and the naive forecast to beat."""
    best = [name for name in result.by_horizon if name != BENCHMARK.title][:5]
    styles = zip([*best, BENCHMARK.title], [*PALETTE[: len(best)], GREY], strict=True)
    traces = [
        line(result.by_horizon[name], name, colour, mode="lines+markers")
        for name, colour in styles
        if name in result.by_horizon
    ]
    alt = f"Mean absolute error, in {unit}, by steps ahead. {result.finding}"
    y = axis("mean absolute error", rangemode="tozero")
    return figure(alt, traces, axis("steps ahead"), y, 360, showlegend=True)
