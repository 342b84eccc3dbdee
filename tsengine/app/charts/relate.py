"""Charts of two series together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import ORANGE, axis, dots, line, panels, rule
from tsengine.app.charts.correlogram import spikes
from tsengine.relate import BothWays, CrossCorrelation, Relation
from tsengine.wording import p_value

MOST_DOTS = 500


def _scatter(x: pd.Series, y: pd.Series) -> dict:
    shown = np.unique(np.linspace(0, len(x) - 1, MOST_DOTS).round().astype(int))
    dates = x.index[shown].astype(str).tolist()
    return dots(x.to_numpy()[shown], y.to_numpy()[shown], "", text=dates)


def relation_charts(relation: Relation, names: tuple[str, str]) -> Iterator[go.Figure]:
    for fit in (relation.levels, relation.changes):
        x = fit.points["x"]
        ends = fit.points.iloc[[x.argmin(), x.argmax()]].set_index("x")["fitted"]
        traces = [_scatter(x, fit.points["y"]), line(ends, "Fitted", ORANGE, 3)]
        title = f"{fit.scale.capitalize()}: R² {fit.r_squared:.2f}"
        if len(fit.points) > MOST_DOTS:
            title += f" ({MOST_DOTS} points shown)"
        part = title, traces, axis(names[1]), axis(names[0])
        yield panels(fit.finding, [part], height=310, hovermode="closest")


def cross_correlation_chart(result: CrossCorrelation, names: tuple[str, str]) -> go.Figure:
    x = axis(f"lag: above 0, {names[1][:25]} leads")
    raw = spikes(result.table["raw"], result.raw_band)
    white = spikes(result.table["prewhitened"], result.band)
    parts: list = [
        ("Raw: trends alone can make these large", raw, x, {}),
        ("Prewhitened", white, x, {}),
    ]
    limits = [rule(limit, panel=1, colour=ORANGE) for limit in (-result.limit, result.limit)]
    return panels(f"Cross-correlations. {result.finding}", parts, shapes=limits)


def prediction_charts(result: BothWays) -> Iterator[go.Figure]:
    for way in result.directions:
        now = way.points.iloc[:, 0]
        before = way.points.iloc[:, 1]
        part = "", [_scatter(before, now)], axis(before.name), axis(now.name)
        alt = f"{way.target} against {way.source} one step before. The test has {p_value(way.p)}"
        yield panels(alt, [part], height=280, hovermode="closest")
