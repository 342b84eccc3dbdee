"""Charts of autocorrelation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.charts.base import BLUE, GREY, ORANGE, Trace, axis, dots, faded, panels, text
from tsengine.explore.correlogram import Correlogram
from tsengine.wording import listing

MOST_DOTS = 250  # in each of six panels: the browser draws them one by one
TITLES = {
    "ACF": "ACF: correlation at each lag",
    "PACF": "PACF: what each lag adds",
}


def spikes(values: pd.Series, limit: float | None, period: int = 1) -> list[Trace]:
    """Bars by lag, over the band ±`limit`, with the seasonal lags in a second colour."""
    lags, traces = values.index.to_numpy(), []
    if limit:
        left, right = lags[0] - 0.6, lags[-1] + 0.6
        corners = {"x": [left, right, right, left], "y": [limit, limit, -limit, -limit]}
        shade = {"fill": "toself", "fillcolor": faded(GREY, 0.22), "mode": "none"}
        traces.append({"type": "scatter", "hoverinfo": "skip", "zorder": -1, **corners, **shade})
    colours = np.where((lags % period == 0) & (period > 1) & (lags > 0), ORANGE, BLUE).tolist()
    bars = {"x": lags, "y": values.to_numpy(), "width": 0.5, "marker": {"color": colours}}
    return [*traces, {"type": "bar", "name": text(values.name), "yhoverformat": ".3f", **bars}]


def lag_axis(lags: int, period: int) -> dict:
    step = (
        2 if period == 1 else period // 2 if period in (12, 24) and lags <= 3 * period else period
    )
    return axis("lag", dtick=step * -(-lags // step // 12) or 1, range=[-0.6, lags + 0.7])


def correlogram_chart(gram: Correlogram, kinds: Sequence[str] = ("ACF", "PACF")) -> go.Figure:
    table, parts = gram.table.loc[: gram.lags], []
    for kind in kinds:
        covariance = kind == "Autocovariance"
        values = table[kind].iloc[0 if covariance else 1 :]
        limit = gram.band * (values.iloc[0] if covariance else 1)
        x = lag_axis(gram.lags, gram.period)
        parts.append((TITLES.get(kind, kind), spikes(values, limit, gram.period), x, {"nticks": 6}))
    said = (in_words(gram, kind) for kind in kinds if kind != "Autocovariance")
    return panels(f"{listing(kinds)} by lag. {' '.join(said)}", parts)


def in_words(gram: Correlogram, kind: str) -> str:
    values = gram.table[kind].loc[1 : gram.lags]
    outside = (f"lag {lag} ({x:.2f})" for lag, x in values[values.abs() > gram.band].items())
    return f"The {kind} is outside its band at {listing(outside, 8) or 'no lag'}."


def lag_scatter_chart(gram: Correlogram) -> go.Figure:
    y = gram.y
    lags = sorted({1, 2, 3, 4, 5, gram.period if gram.period > 5 else 6} & set(gram.table.index))
    step, parts = -(-len(y) // MOST_DOTS), []
    for lag in lags:
        now, before = y.to_numpy()[lag::step], y.to_numpy()[:-lag:step]
        colour = ORANGE if lag == gram.period > 1 else BLUE
        title = f"Lag {lag}: ACF {gram.table['ACF'].loc[lag]:.2f}".replace("-", "−")
        x = axis(f"one point in {step:,} shown") if step > 1 and lag == lags[-1] else {"nticks": 4}
        parts.append((title, [dots(before, now, f"Lag {lag}", colour, 5)], x, {"nticks": 5}))
    return panels("Each value against earlier ones", parts, 3, 420, hovermode="closest")
