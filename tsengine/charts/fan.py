"""The fan chart."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from tsengine.charts.base import BLUE, GREY, ORANGE, axis, band, faded, figure, line, time_axis
from tsengine.models.distribution import Forecast

PATHS = 12


def fan_chart(
    y: pd.Series, forecast: Forecast, unit: str, levels: Sequence[float], paths: bool = False
) -> go.Figure:
    def joined(future: pd.Series) -> pd.Series:
        return pd.concat([y.iloc[-1:], future])

    traces = []
    for rank, level in enumerate(sorted(levels, reverse=True)):
        lower, upper = (joined(end) for _, end in forecast.interval(level).items())
        traces += band(lower, upper, f"{level:g}%", faded(ORANGE, 0.16 + 0.07 * rank))
    if paths:
        for i, path in forecast.paths(PATHS).items():
            once = {"legendgroup": "paths", "showlegend": i == 0, "hoverinfo": "skip"}
            traces.append(line(joined(path), "Sample paths", faded(GREY, 0.8), 1, **once))
    # Of a long history, enough to judge the fan by; more would squeeze it out of sight.
    history = y.iloc[-max(200, 6 * len(forecast.index)) :]
    centre = line(joined(forecast.mean), f"Forecast ({forecast.centre_name})", ORANGE, 3)
    title = "History" if len(history) == len(y) else f"History (last {len(history):,} values)"
    traces += [centre, line(history, title, BLUE)]
    alt = f"Fan chart of {y.name}. {forecast.finding}"
    chart = figure(
        alt, traces, time_axis(y.index.append(forecast.index)), axis(unit), showlegend=True
    )
    chart.layout.legend.traceorder = "reversed"
    return chart
