"""Past and forecast totals, period by period."""

import re

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    Trace,
    axis,
    dots,
    faded,
    figure,
    whiskers,
)
from tsengine.data.timeaxis import label

MOST_TICKS = 5  # as many as a phone has room for
MARKS = {"adjusted": (GREEN, "diamond"), "target": (PINK, "star")}


def totals_chart(
    past: pd.Series, ahead: pd.DataFrame, way: str, unit: str, level: float, alt: str
) -> go.Figure:
    """Draw sums as bars, which start at zero, and averages and last values as points."""
    interval = whiskers(ahead["total"], ahead, GREY) | {"width": 5 if len(ahead) < 30 else 0}
    name = f"Forecast, with {level:g}% interval"
    if way == "Total":
        traces = [
            _bars(past, "Actual", BLUE),
            _bars(ahead["total"], name, faded(ORANGE, 0.7)) | {"error_y": interval},
        ]
        so_far = ahead["so_far"].dropna()
        if len(so_far):
            traces.append(_bars(so_far, "Actual so far", BLUE) | {"showlegend": False})
    else:
        traces = [
            dots(_names(past), past.to_numpy(), "Actual", BLUE, 11),
            dots(_names(ahead), ahead["total"].to_numpy(), name, ORANGE, 11, error_y=interval),
        ]
    for column, (colour, symbol) in MARKS.items():
        if column in ahead:
            marker = {"symbol": symbol, "opacity": 1, "line": {"width": 1, "color": "white"}}
            values = ahead[column].to_numpy()
            traces.append(dots(_names(ahead), values, column.title(), colour, 15, marker=marker))
    is_weekly = ahead.index.freqstr.startswith("W")
    x = axis("Week of" if is_weekly else "", type="category", nticks=MOST_TICKS, tickangle=0)
    y = axis(unit, hoverformat=",.4~r")
    return figure(alt, traces, x, y, 280, showlegend=True, barmode="overlay", bargap=0.35)


def _names(values: pd.Series | pd.DataFrame) -> list[str]:
    """Label the periods, with a month cut to three letters and its year on a line below."""
    return [re.sub(r"([A-Z][a-z]{2})[a-z]* ", r"\1<br>", label(period)) for period in values.index]


def _bars(values: pd.Series, name: str, colour: str) -> Trace:
    points = {"x": _names(values), "y": values.to_numpy()}
    return {"type": "bar", "name": name, "marker": {"color": colour}, **points}
