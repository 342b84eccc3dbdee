"""Charts of relationships: regressions, cross-correlations, Granger tests, VARs and VECMs."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    ORANGE,
    PALETTE,
    axis,
    band,
    cut_to,
    dots,
    faded,
    line,
    panel_title,
    panels,
    rule,
    text,
    time_axis,
)
from tsengine.app.charts.correlogram import spikes
from tsengine.app.charts.fan import fan_chart
from tsengine.relate.cointegration import ErrorCorrection
from tsengine.relate.cross_correlation import CrossCorrelation
from tsengine.relate.granger import GrangerResult
from tsengine.relate.impulse_responses import ImpulseResponses
from tsengine.relate.spurious_regression import Relation
from tsengine.results.forecast import Forecast
from tsengine.wording import listing, p_value

MOST_DOTS = 500
FEWEST_PAST = 40
SHORT_NAME = 20  # letters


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
        yield panels(fit.finding, [part], 1, 310, f"Regression in {fit.scale}", hovermode="closest")


def cross_correlation_chart(result: CrossCorrelation, names: tuple[str, str]) -> go.Figure:
    x = axis(f"lag (positive if {cut_to(names[1], SHORT_NAME)} leads)")
    raw = spikes(result.table["raw"], result.raw_band)
    white = spikes(result.table["prewhitened"], result.band)
    parts: list = [
        ("Raw series (trends can inflate these)", raw, x, {}),
        ("Prewhitened series", white, x, {}),
    ]
    limits = [rule(limit, panel=1, colour=ORANGE) for limit in (-result.limit, result.limit)]
    topic = "Cross-correlations"
    return panels(f"{topic}. {result.finding}", parts, topic=topic, shapes=limits)


def granger_charts(result: GrangerResult) -> Iterator[go.Figure]:
    for test in result.directions:
        now = test.points.iloc[:, 0]
        before = test.points.iloc[:, 1]
        part = "", [_scatter(before, now)], axis(before.name), axis(now.name)
        alt = f"{test.target} against {test.source} one step earlier ({p_value(test.p)})"
        yield panels(alt, [part], 1, 280, f"Does {test.source} lead?", hovermode="closest")


def var_fan_chart(
    y: pd.Series, forecast: Forecast, unit: str, levels: Sequence[float]
) -> go.Figure:
    """Draw a half-width fan chart, with less history and a title in place of the legend."""
    recent = y.iloc[-max(FEWEST_PAST, 3 * len(forecast.index)) :]
    chart = fan_chart(recent, forecast, unit, levels)
    chart.layout.annotations = [panel_title(text(y.name, 36))]
    chart.layout.showlegend = False
    chart.layout.height = 310
    return chart


def response_chart(result: ImpulseResponses, shock: str) -> go.Figure:
    """Draw the impulse responses to one shock, with a panel for each series."""
    parts: list[tuple] = []
    for name in result.names:
        path = result.table.loc[(shock, name)]
        traces = band(path["lower"], path["upper"], "95% interval", faded(BLUE, 0.2))
        traces.append(line(path["response"], name))
        title = "" if parts else f"Shock to {cut_to(shock, SHORT_NAME)}"
        parts.append(
            (title, traces, axis("steps after the shock"), axis(cut_to(name, SHORT_NAME), nticks=5))
        )
    zeros = [rule(0, panel=i) for i in range(len(parts))]
    alt = f"The response of each series to a shock to {shock}"
    return panels(alt, parts, 1, 60 + 170 * len(parts), "Impulse responses", shapes=zeros)


def levels_chart(levels: pd.DataFrame) -> go.Figure:
    parts = [
        (name, [line(y, name, colour)], time_axis(y.index), {"nticks": 5})
        for (name, y), colour in zip(levels.items(), PALETTE, strict=False)
    ]
    return panels(f"{listing(levels)} over time", parts, 1, 170 * len(parts), "Levels")


def equilibrium_error_chart(correction: ErrorCorrection) -> go.Figure:
    time = time_axis(correction.gaps.index)
    parts = [
        (f"{name}: deviation from equilibrium", [line(gap, name)], time, {"nticks": 5})
        for name, gap in correction.gaps.items()
    ]
    zeros = [rule(0, panel=i) for i in range(len(parts))]
    alt = f"The deviation from each long-run relationship over time. {correction.finding}"
    return panels(alt, parts, 1, 120 + 140 * len(parts), "Equilibrium errors", shapes=zeros)
