"""Charts of a model of several series."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    PALETTE,
    axis,
    band,
    cut_to,
    faded,
    line,
    panel_title,
    panels,
    rule,
    text,
    time_axis,
)
from tsengine.app.charts.fan import fan_chart
from tsengine.relate.cointegration import ErrorCorrection
from tsengine.relate.impulse_responses import Responses
from tsengine.results.forecast import Forecast
from tsengine.wording import listing

FEWEST_PAST = 40
SHORT_NAME = 20  # letters


def member_fan(y: pd.Series, forecast: Forecast, unit: str, levels: Sequence[float]) -> go.Figure:
    """Half as wide as a lone fan, so with less history, and the series' name for a legend."""
    recent = y.iloc[-max(FEWEST_PAST, 3 * len(forecast.index)) :]
    chart = fan_chart(recent, forecast, unit, levels)
    chart.layout.annotations = [panel_title(text(y.name, 36))]
    chart.layout.showlegend = False
    chart.layout.height = 310
    return chart


def response_chart(result: Responses, shock: str) -> go.Figure:
    """A panel for each series' response to one shock."""
    parts: list[tuple] = []
    for name in result.names:
        path = result.table.loc[(shock, name)]
        traces = band(path["lower"], path["upper"], "95%", faded(BLUE, 0.2))
        traces.append(line(path["response"], name))
        title = "" if parts else f"Shock to {cut_to(shock, SHORT_NAME)}"
        parts.append(
            (title, traces, axis("periods later"), axis(cut_to(name, SHORT_NAME), nticks=5))
        )
    zeros = [rule(0, panel=i) for i in range(len(parts))]
    alt = f"The response of each series to a shock to {shock}"
    return panels(alt, parts, height=60 + 170 * len(parts), shapes=zeros)


def levels_chart(levels: pd.DataFrame) -> go.Figure:
    parts = [
        (name, [line(y, name, colour)], time_axis(y.index), {"nticks": 5})
        for (name, y), colour in zip(levels.items(), PALETTE, strict=False)
    ]
    return panels(f"{listing(levels)} over time", parts, height=170 * len(parts))


def gap_chart(correction: ErrorCorrection) -> go.Figure:
    time = time_axis(correction.gaps.index)
    parts = [
        (f"{tie}: the gap from the long run", [line(gap, tie)], time, {"nticks": 5})
        for tie, gap in correction.gaps.items()
    ]
    zeros = [rule(0, panel=i) for i in range(len(parts))]
    alt = f"The gap from each long-run tie over time. {correction.finding}"
    return panels(alt, parts, height=120 + 140 * len(parts), shapes=zeros)
