"""Charts of a series, its parts, its calendar effects and its differences."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    GREEN,
    GREY,
    LEGEND_RIGHT,
    MOST_POINTS,
    ORANGE,
    PALETTE,
    axis,
    band,
    distinct_names,
    dots,
    end_labels,
    faded,
    figure,
    line,
    panels,
    rule,
    span,
    text,
    thinned,
    time_axis,
    whiskers,
)
from tsengine.data.timeaxis import describe, label
from tsengine.explore.cycles import by_season
from tsengine.explore.decomposition import Decomposition

MOST_CYCLES = 40


def series_chart(y: pd.Series, unit: str, name: str, others: Mapping[str, pd.Series]) -> go.Figure:
    """Draw the chosen series in bold, among the others."""
    alt = f"Line chart of {y.name}: {describe(y)}"
    time = time_axis(y.index)
    others = {title: other for title, other in others.items() if other.count()}
    if not others:
        return figure(alt, [line(y, name)], time, axis(unit), 370)
    *titles, name = distinct_names([*others, name])
    names = [*distinct_names(titles), name]  # again, as a name that the user typed shares nothing
    styles = zip(others.values(), names, cycle(PALETTE[1:]), strict=False)
    traces = [line(other, title, colour, 1.5) for other, title, colour in styles]
    traces.append(line(y, name, BLUE, 3))
    values = axis(unit, range=span(np.concatenate([y, *others.values()])))
    labels = end_labels(names, traces, values, 370)
    return figure(alt, traces, time, values, topic="Compared with other countries", **labels)


def decomposition_chart(parts: Decomposition, unit: str) -> go.Figure:
    time = time_axis(parts.y.index)
    top = [line(parts.y, "Series"), line(parts.trend, "Trend", ORANGE, 3)]
    rows = [("Series and trend", top, time, axis(unit, nticks=5))]
    for period, season in parts.seasons.items():
        title = f"Seasonal component (period {period:g})"
        rows.append((title, [line(season, title, GREEN)], time, {"nticks": 4}))
    rest = "Remainder" if parts.seasons else "Cycle: the series without its trend"
    rows.append((rest, [line(parts.remainder, rest, GREY)], time, {"nticks": 5}))
    height = max(440, 130 * len(rows))
    zero = rule(1.0 if parts.multiplicative else 0.0, panel=len(rows) - 1)
    alt = f"Decomposition of {parts.y.name}. {parts.finding}"
    return panels(alt, rows, 1, height, "Decomposition", shapes=[zero])


def adjusted_chart(parts: Decomposition, unit: str) -> go.Figure:
    traces = [line(parts.y, "Series", GREY, 1.5), line(parts.adjusted, "Seasonally adjusted")]
    alt = f"{parts.y.name} before and after seasonal adjustment"
    time = time_axis(parts.y.index)
    return figure(alt, traces, time, axis(unit), topic="Seasonal adjustment", showlegend=True)


def seasonal_figure_chart(means: pd.Series, multiplicative: bool, unit: str) -> go.Figure:
    base = 1.0 if multiplicative else 0.0
    bars = {"type": "bar", "x": list(means.index), "y": means.to_numpy() - base, "base": base}
    bars |= {"marker": {"color": GREEN}, "customdata": means.to_numpy()}
    bars |= {"hovertemplate": "%{customdata:.4g}<extra></extra>"}
    alt = f"The seasonal pattern is highest at {means.idxmax()} and lowest at {means.idxmin()}"
    y = axis("seasonal factor" if multiplicative else unit)
    return figure(alt, [bars], {"type": "category", "nticks": 25}, y, 340, topic="Seasonal pattern")


def seasonal_chart(y: pd.Series, period: float, unit: str) -> go.Figure:
    """Draw a seasonal plot: a line for each cycle, with older cycles paler."""
    table = by_season(y, period).iloc[-MOST_CYCLES:]
    shades = np.linspace(0.45, 1, len(table)).round(2)
    traces = [
        line(row, f"from {label(start)}", faded(BLUE, shade), 1.5, showlegend=i == 0)
        for i, ((start, row), shade) in enumerate(zip(table.iterrows(), shades, strict=True))
    ]
    traces[-1] |= {"line": {"color": ORANGE, "width": 3}, "showlegend": True}
    x = {"type": "category", "categoryarray": list(table), "nticks": 25}
    alt = f"The last {len(table)} seasonal cycles of {y.name}, drawn on top of each other"
    topic = "Seasonal plot, with one line for each cycle"
    return figure(alt, traces, x, axis(unit), topic=topic, showlegend=True, hovermode="closest")


def subseries_chart(y: pd.Series, period: float, unit: str) -> go.Figure:
    """Draw a subseries plot: all the Januaries, then all the Februaries, each with its mean."""
    table = by_season(y, period)
    table = table.iloc[-MOST_CYCLES:, :: math.ceil(table.shape[1] / 60)]
    spaced = np.vstack([table, np.full(table.shape[1], np.nan)])
    x = (np.arange(table.shape[1]) + np.linspace(-0.4, 0.45, len(spaced))[:, None]).T.ravel()
    means = np.where(np.isnan(spaced), np.nan, table.mean())
    traces = [
        line(pd.Series(spaced.T.ravel(), x), "Values, oldest to newest", width=1.5),
        line(pd.Series(means.T.ravel(), x), "Mean", ORANGE, 3),
    ]
    step = math.ceil(table.shape[1] / 24)
    ticks = {"tickvals": list(range(0, table.shape[1], step)), "ticktext": list(table)[::step]}
    alt = f"{y.name} grouped by season, with the mean of each season"
    topic = "Seasonal subseries plot"
    return figure(alt, traces, ticks, axis(unit), topic=topic, showlegend=True, hovermode=False)


def periodogram_chart(power: pd.Series, name: object, periods: Sequence[float]) -> go.Figure:
    # On a log axis the long periods are far apart, so only the short ones are thinned.
    shown = pd.concat(
        [power.iloc[: MOST_POINTS // 2], thinned(power.iloc[MOST_POINTS // 2 :], 900)]
    )
    x = axis(
        "period, in time steps",
        type="log",
        hoverformat=".4~g",
        tickformat="~g",
        dtick="D2",
        minorloglabels="complete",
    )
    marks = [rule(period, "y", colour=ORANGE) for period in periods]
    alt = f"Periodogram of {name}, highest at a period of {power.idxmax():.3g} steps"
    traces = [line(shown, "Share of the variance (%)")]
    return figure(alt, traces, x, axis("% of the variance"), topic="Periodogram", shapes=marks)


def rolling_chart(title: str, y: pd.Series, period: int, unit: str, verdict: str) -> go.Figure:
    """Draw the rolling mean and s.d., over whole seasons and about a tenth of the series."""
    window = max(5, period * max(1, round(len(y) / 10 / period)))
    rolling = y.rolling(window, min_periods=window // 2 + 1, center=True)
    mean = rolling.mean()
    spread = rolling.std()
    traces = band(mean - spread, mean + spread, "± 1 s.d.", faded(ORANGE, 0.2), showlegend=False)
    traces += [line(y, "Series", showlegend=False), line(mean, "Rolling mean ± s.d.", ORANGE)]
    alt = f"{title}: {y.name}, with its rolling mean and standard deviation. {verdict}"
    part = title, traces, time_axis(y.index), axis(unit)
    topic = f"Stationarity check ({title.lower()})"
    return panels(alt, [part], 1, 340, topic, showlegend=True, legend=LEGEND_RIGHT)


def week_chart(week: pd.DataFrame, unit: str) -> go.Figure:
    names = [name[:3] for name in week.index]
    bars = whiskers(week["effect"], week, BLUE)
    points = dots(names, week["effect"].to_numpy(), "Effect", size=10, error_y=bars)
    return _effect_chart("Day of the week", [points], {"type": "category"}, unit)


def _effect_chart(title: str, traces: list, x: dict, unit: str) -> go.Figure:
    topic = f"Effect of the {title.lower()}"
    return panels(topic, [(title, traces, x, axis(unit))], 1, 260, topic, shapes=[rule(0)])


def year_chart(year: pd.DataFrame, unit: str) -> go.Figure:
    traces = [
        *band(year["lower"], year["upper"], "95% interval", faded(BLUE, 0.2)),
        line(year["effect"], "Effect"),
    ]
    months = {"type": "date", "tickformat": "%b", "hoverformat": "%d %B"}
    return _effect_chart("Time of year", traces, months, unit)


def special_days_chart(days: pd.DataFrame, unit: str) -> go.Figure:
    places = list(range(len(days)))
    bars = whiskers(days["effect"], days, BLUE)
    points = dots(days["effect"].to_numpy(), places, "Effect", size=10, error_x=bars)
    names = {
        "tickvals": places,
        "ticktext": [text(name, 28) for name in days.index],
        "range": [len(days) - 0.5, -0.5],
    }
    return figure(
        "The effect of each holiday, event and other special day.",
        [points],
        axis(unit),
        names,
        height=100 + 26 * len(days),
        topic="Effects of special days",
        shapes=[rule(0, "y")],
        hovermode="y unified",
    )
