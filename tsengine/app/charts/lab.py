"""The Lab's charts. Each is a figure of its own, so that they stack on a narrow screen."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    GREEN,
    GREY,
    LEGEND_RIGHT,
    ORANGE,
    PINK,
    Trace,
    axis,
    dots,
    faded,
    line,
    panels,
)
from tsengine.app.charts.correlogram import in_words, lag_axis, spikes
from tsengine.app.charts.model import root_traces
from tsengine.lab.experiments import Ensemble, Sampling, SinglePath, Spurious
from tsengine.wording import number

# Heights whose rows fill a laptop's screen.
LOW = 205
HALF = 230
TALL = 260
WHOLE = 460
PATHS_SHOWN = 20
BINS = 60
MARGIN = {"t": 44}
LEGEND_BELOW = {"x": 0, "y": -0.2, "yanchor": "top"}
MOST_TICKS = 6


def _chart(title: str, alt: str, traces: list[Trace], x: dict, y: dict, **layout: Any) -> go.Figure:
    usual: dict[str, Any] = {"height": HALF, "margin": MARGIN, "legend": LEGEND_RIGHT}
    part = title, traces, x, {"nticks": 5} | y
    return panels(f"{title}. {alt}", [part], topic=title, **usual | layout)


def path_chart(path: SinglePath) -> go.Figure:
    y = path.gram.y
    alt = f"{len(y)} values between {number(y.min())} and {number(y.max())}"
    traces = [line(y, "Value", width=1.5)]
    return _chart("Simulated series", alt, traces, axis("step"), {}, height=LOW)


def correlation_chart(path: SinglePath, kind: str) -> go.Figure:
    """Draw the sample "ACF" or "PACF", with the true values where the process has them."""
    gram = path.gram
    traces = spikes(gram.table[kind].loc[1 : gram.lags].rename("Sample"), gram.band)
    if path.theory is not None:
        true = path.theory[kind].iloc[1:]
        marker = {"symbol": "diamond", "opacity": 1}
        traces.append(dots(true.index, true, "True", ORANGE, 6, marker=marker, yhoverformat=".3f"))
    x = lag_axis(gram.lags, gram.period, MOST_TICKS)
    y = {"autorangeoptions": {"include": [-0.5, 1]}}
    alt = in_words(gram, kind)
    return _chart(f"Sample {kind}", alt, traces, x, y, height=TALL, showlegend=True)


def response_chart(path: SinglePath, response: pd.Series) -> go.Figure:
    last = number(round(response.iloc[-1], 3))
    alt = f"After {path.gram.lags} steps, a shock of 1 has become {last}"
    x = lag_axis(path.gram.lags, path.gram.period, MOST_TICKS) | axis("steps after the shock")
    return _chart("Response to one shock", alt, spikes(response, None), x, {}, height=LOW)


def roots_chart(roots: dict[str, np.ndarray]) -> go.Figure:
    reach = 1.2 * max(abs(side).max(initial=1) for side in roots.values())
    square = {"range": [-reach, reach], "constrain": "domain", "tickvals": [-1, 0, 1]}
    circle, *points = root_traces(roots, 8)
    return _chart(
        "Inverse roots",
        f"{len(roots['AR'])} AR and {len(roots['MA'])} MA roots, with the unit circle",
        [circle | {"showlegend": False}, *points],
        square,
        square | {"scaleanchor": "x"},
        height=LOW,
        showlegend=True,
        hovermode="closest",
        legend={"x": 1, "y": 1},
    )


def ensemble_chart(ensemble: Ensemble) -> go.Figure:
    shown = pd.DataFrame(ensemble.paths[:PATHS_SHOWN].T, ensemble.moments["Mean"].index)
    traces = [line(shown[i], "Path", faded(GREY, 0.45), 1) for i in shown.columns[1:]]
    traces.append(line(shown[0], "First path"))
    title = f"{PATHS_SHOWN} of {len(ensemble.paths):,} paths"
    return _chart(title, ensemble.finding, traces, axis("step"), {}, hovermode=False)


def moment_chart(ensemble: Ensemble, title: str) -> go.Figure:
    moment = ensemble.moments[title]
    is_mean = title == "Mean"
    # Left to itself, the axis would magnify sampling noise into a pattern.
    variance = ensemble.moments["Variance"]["True"].max()
    reach = [-(variance**0.5), variance**0.5] if is_mean else [0, 1.2 * variance]
    y = {"autorangeoptions": {"include": reach}}
    traces = [line(moment["Sample"], "All paths"), line(moment["True"], "True", ORANGE, 2, "dash")]
    first, last = (number(round(value, 3)) for value in moment["True"].iloc[[0, -1]])
    alt = f"In theory it starts at {first} and ends at {last}"
    return _chart(title, alt, traces, axis("step"), y, showlegend=is_mean)


def _histogram(values: np.ndarray, bins: int | np.ndarray = BINS) -> Trace:
    counts, edges = np.histogram(values, bins)
    widths = np.diff(edges)
    return {
        "type": "bar",
        "name": "Simulations",
        "showlegend": False,
        "marker": {"color": faded(BLUE, 0.6), "line": {"width": 0}},
        "x": edges[:-1] + widths / 2,
        "y": counts / widths / len(values),
        "width": widths,
    }


def _mark(value: float, name: str, colour: str, dash: str, bars: Trace) -> Trace:
    upright = pd.Series([0, 1.1 * bars["y"].max()], [value, value])
    return line(upright, f"{name}: {number(round(value, 3), 3)}", colour, 2.5, dash)


def _density_chart(title: str, alt: str, traces: list[Trace], measure: str) -> go.Figure:
    return _chart(
        title,
        alt,
        traces,
        axis(measure),
        axis("density"),
        height=WHOLE,
        margin=MARGIN | {"b": 135},
        showlegend=True,
        hovermode=False,
        legend=LEGEND_BELOW,
    )


def estimates_chart(result: Sampling) -> go.Figure:
    bars = _histogram(result.estimates)
    traces = [
        bars,
        _mark(result.phi, "True φ", ORANGE, "solid", bars),
        _mark(result.estimates.mean(), "Average estimate", GREEN, "dash", bars),
    ]
    title = f"{len(result.estimates):,} estimates of φ"
    return _density_chart(title, result.finding, traces, "estimate")


def statistics_chart(result: Sampling) -> go.Figure:
    from scipy.stats import t

    bars = _histogram(result.statistics)
    grid = np.linspace(-4, 4, 81)
    traces = [
        bars,
        line(pd.Series(t.pdf(grid, result.degrees), grid), "Student's t distribution", ORANGE),
        _mark(result.t_limit, "t-test critical value", PINK, "dot", bars),
    ]
    if result.phi == 1:  # only then is this the statistic that Dickey–Fuller tests
        limit = result.dickey_fuller_limit
        traces.append(_mark(limit, "Dickey–Fuller critical value", GREEN, "dash", bars))
    measure = "(estimate − true φ) / standard error"
    return _density_chart("t statistics of the estimates", result.finding, traces, measure)


def pair_chart(result: Spurious) -> go.Figure:
    y, x = (pd.Series(walk, np.arange(1, len(walk) + 1)) for walk in result.pair)
    title = f"The first pair: t = {number(result.statistics['Levels'][0], 3)}"
    traces = [line(y, "y"), line(x, "x", GREEN, dash="dot")]
    return _chart(title, "Two independent random walks", traces, axis("step"), {}, showlegend=True)


def slopes_chart(result: Spurious, form: str) -> go.Figure:
    """Draw a histogram of the t statistics in "Levels" or "Differences", on a shared scale."""
    reach = np.quantile(abs(result.statistics["Levels"]), 0.99)
    limit = result.limits[form]
    bins_a_side = int(np.ceil(4 * reach / limit))  # bins meet at the limits, so none is half in
    edges = np.arange(-bins_a_side, bins_a_side + 1) * limit / 4
    bars = _histogram(result.statistics[form], edges)
    bars["marker"]["color"] = np.where(abs(bars["x"]) > limit, ORANGE, BLUE).tolist()
    title = f"{form}: {result.related(form):.1%} look related"
    x = axis(f"t statistic (orange: beyond ±{limit:.2f})", range=[-reach, reach])
    alt = "Histogram of the t statistics of the slopes"
    return _chart(title, alt, [bars], x, axis("density"), hovermode=False)
