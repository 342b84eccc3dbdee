"""Charts of autocorrelation."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import BLUE, GREY, ORANGE, Trace, axis, dots, faded, panels, text
from tsengine.explore.correlogram import Correlogram
from tsengine.wording import listing

MOST_DOTS = 250  # in each of six panels: the browser draws them one by one
TITLES = {
    "ACF": "Autocorrelation (ACF)",
    "PACF": "Partial autocorrelation (PACF)",
}


def spikes(values: pd.Series, limit: float | None, period: int = 1) -> list[Trace]:
    """Draw bars by lag over the band ±`limit`, with the seasonal lags in a second colour."""
    lags = values.index.to_numpy()
    traces = []
    if limit:
        left = lags[0] - 0.6
        right = lags[-1] + 0.6
        corners = {"x": [left, right, right, left], "y": [limit, limit, -limit, -limit]}
        shade = {"fill": "toself", "fillcolor": faded(GREY, 0.22), "mode": "none"}
        traces.append({"type": "scatter", "hoverinfo": "skip", "zorder": -1, **corners, **shade})
    colours = np.where((lags % period == 0) & (period > 1) & (lags > 0), ORANGE, BLUE).tolist()
    bars = {"x": lags, "y": values.to_numpy(), "width": 0.5, "marker": {"color": colours}}
    traces.append({"type": "bar", "name": text(values.name), "yhoverformat": ".3f", **bars})
    return [trace | {"showlegend": False} for trace in traces]


def lag_axis(lags: int, period: int, most: int = 12) -> dict:
    """Build a lag axis with at most `most` ticks, which fall on the seasonal lags."""
    if period == 1:
        step = 2
    elif period in (12, 24) and lags <= 3 * period:
        step = period // 2
    else:
        step = period
    return axis("lag", dtick=step * math.ceil(lags / step / most), range=[-0.6, lags + 0.7])


def correlogram_chart(gram: Correlogram, kinds: Sequence[str] = ("ACF", "PACF")) -> go.Figure:
    parts = []
    said = []
    for kind in kinds:
        if kind == "Autocovariance":
            values = gram.table[kind].loc[: gram.lags]
            limit = gram.band * values.iloc[0]
        else:
            values = gram.table[kind].loc[1 : gram.lags]
            limit = gram.band
            said.append(in_words(gram, kind))
        x = lag_axis(gram.lags, gram.period)
        parts.append((TITLES.get(kind, kind), spikes(values, limit, gram.period), x, {"nticks": 6}))
    topic = "Correlogram, with the 95% significance bounds in grey"
    return panels(f"{listing(kinds)} by lag. {' '.join(said)}", parts, topic=topic)


def in_words(gram: Correlogram, kind: str) -> str:
    outside = (f"lag {lag} ({x:.2f})" for lag, x in gram.outside(kind).items())
    return f"The {kind} is outside the significance bounds at {listing(outside, 8) or 'no lag'}."


def lag_scatter_chart(gram: Correlogram) -> go.Figure:
    values = gram.y.to_numpy()
    sixth = gram.period if gram.period > 5 else 6
    lags = [lag for lag in (1, 2, 3, 4, 5, sixth) if lag in gram.table.index]
    step = math.ceil(len(values) / MOST_DOTS)
    parts = []
    for lag in lags:
        colour = ORANGE if lag == gram.period > 1 else BLUE
        points = dots(values[:-lag:step], values[lag::step], f"Lag {lag}", colour, 5)
        title = f"Lag {lag}: ACF {gram.table['ACF'].loc[lag]:.2f}".replace("-", "−")
        x = axis(f"1 point in {step:,} is shown" if step > 1 and lag == lags[-1] else "", nticks=4)
        parts.append((title, [points], x, {"nticks": 5}))
    alt = "Scatter plots of each value against earlier values"
    return panels(alt, parts, 3, 420, "Lag plots", hovermode="closest")
