"""The Lab's charts. Each is a figure of its own, so that they stack on a narrow screen."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    Trace,
    axis,
    dots,
    faded,
    line,
    panels,
)
from tsengine.charts.correlogram import in_words, spikes
from tsengine.charts.model import root_traces
from tsengine.lab.ensembles import Ensemble, Sampling, Spurious
from tsengine.lab.single import Sample
from tsengine.wording import number

Rows = list[list[go.Figure]]
LOW, HALF, TALL, WHOLE = 205, 230, 260, 460  # heights whose rows fill a laptop's screen
PATHS_SHOWN, BINS = 20, 60
MARGIN = {"l": 10, "r": 10, "t": 38, "b": 10}
LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}


def _chart(title: str, alt: str, traces: list[Trace], x: dict, y: dict, **layout: Any) -> go.Figure:
    usual: dict[str, Any] = {
        "height": HALF,
        "margin": MARGIN,
        "legend": LEGEND | {"font": {"size": 14}},
    }
    x = x | {"title": x.get("title", {}) | {"standoff": 4}}
    return panels(f"{title}. {alt}", [(title, traces, x, {"nticks": 5} | y)], **usual | layout)


def _lags(title: str, lags: int, season: int) -> dict:
    return axis(title, dtick=season if season > 1 else 5, range=[-0.6, lags + 0.7], tickangle=0)


def _bars(values: pd.Series, band: float | None = None) -> list[Trace]:
    return [trace | {"showlegend": False} for trace in spikes(values, band)]


def _correlations(sample: Sample, kind: str) -> go.Figure:
    gram = sample.gram
    values = gram.table[kind].loc[1 : gram.lags].rename("Sample")
    traces = _bars(values, gram.band)
    if sample.theory is not None:
        true, marker = sample.theory[kind].iloc[1:], {"symbol": "diamond", "opacity": 1}
        traces.append(dots(true.index, true, "True", ORANGE, 6, marker=marker, yhoverformat=".3f"))
    alt = in_words(gram, kind)
    x, y = _lags("lag", gram.lags, gram.period), {"autorangeoptions": {"include": [-0.5, 1]}}
    return _chart(f"Sample {kind}", alt, traces, x, y, height=TALL, showlegend=True)


def _path(sample: Sample) -> go.Figure:
    y = sample.gram.y
    alt = f"{len(y)} values between {number(y.min())} and {number(y.max())}"
    return _chart("One path", alt, [line(y, "Value", width=1.5)], axis("step"), {}, height=LOW)


def guess_charts(sample: Sample) -> Rows:
    return [[_path(sample)], [_correlations(sample, kind) for kind in ("ACF", "PACF")]]


def process_charts(sample: Sample) -> Rows:
    (first, second), roots = guess_charts(sample), sample.process.roots
    if sample.response is not None:
        lags, last = sample.gram.lags, number(round(sample.response.iloc[-1], 3))
        x = _lags("steps later", lags, sample.gram.period)
        alt = f"After {lags} steps, a shock of 1 has become {last}"
        first.append(
            _chart("Response to one shock", alt, _bars(sample.response), x, {}, height=LOW)
        )
    reach = 1.2 * max(abs(z).max(initial=1) for z in roots.values())
    square = {"range": [-reach, reach], "constrain": "domain", "tickvals": [-1, 0, 1]}
    circle, *points = root_traces(roots, 8)
    traces = [circle | {"showlegend": False}, *points]
    alt = f"{len(roots['AR'])} AR and {len(roots['MA'])} MA, against the unit circle"
    x, y = square, square | {"scaleanchor": "x"}
    layout = {"height": LOW, "showlegend": True, "hovermode": "closest", "legend": {"x": 1, "y": 1}}
    return [[*first, _chart("Inverse roots", alt, traces, x, y, **layout)], second]


def stationarity_charts(ensemble: Ensemble) -> Rows:
    paths, x = ensemble.paths, axis("step")
    shown = pd.DataFrame(paths[:PATHS_SHOWN].T, ensemble.moments["Mean"].index)
    lines = [line(shown[i], "Path", faded(GREY, 0.45), 1) for i in shown.columns[1:]]
    title, lines = f"{PATHS_SHOWN} of {len(paths):,} paths", [*lines, line(shown[0], "First")]
    charts = [_chart(title, ensemble.finding, lines, x, {}, hovermode=False)]
    variance = ensemble.moments["Variance"]["True"].max()
    for title, moment in ensemble.moments.items():
        # Left to itself, the axis would magnify sampling noise into a pattern.
        reach = {"Mean": [-(variance**0.5), variance**0.5]}.get(title, [0, 1.2 * variance])
        traces = [
            line(moment["Sample"], "All paths"),
            line(moment["True"], "True", ORANGE, 2, "dash"),
        ]
        first, last = (number(round(value, 3)) for value in moment["True"].iloc[[0, -1]])
        alt, y = f"In theory {first} at first and {last} at last", {"include": reach}
        charts.append(
            _chart(title, alt, traces, x, {"autorangeoptions": y}, showlegend=title == "Mean")
        )
    return [charts[:2], charts[2:]]


def _histogram(values: np.ndarray, bins: Any = BINS) -> Trace:
    counts, edges = np.histogram(values, bins)
    width, shade = np.diff(edges), {"color": faded(BLUE, 0.45), "line": {"width": 0}}
    bars = {"x": edges[:-1] + width / 2, "y": counts / width / len(values), "width": width}
    return {"type": "bar", "name": "Runs", "showlegend": False, "marker": shade, **bars}


def _mark(value: float, name: str, colour: str, dash: str, bars: Trace) -> Trace:
    upright = pd.Series([0, 1.1 * bars["y"].max()], [value, value])
    return line(upright, f"{name}: {number(round(value, 3), 3)}", colour, 2.5, dash)


def sampling_charts(result: Sampling) -> Rows:
    from scipy.stats import t

    estimates, statistics = _histogram(result.estimates), _histogram(result.statistics)
    left = [
        estimates,
        _mark(result.phi, "True φ", ORANGE, "solid", estimates),
        _mark(result.estimates.mean(), "Average estimate", GREEN, "dash", estimates),
    ]
    grid = np.linspace(-4, 4, 81)
    right = [
        statistics,
        line(pd.Series(t.pdf(grid, result.degrees), grid), "What the t-test assumes", ORANGE),
        _mark(result.t_limit, "t-test rejects below", PINK, "dot", statistics),
    ]
    if result.phi == 1:  # only then is this the statistic that Dickey–Fuller tests
        limit = result.dickey_fuller_limit
        right.append(_mark(limit, "Dickey–Fuller rejects below", GREEN, "dash", statistics))
    below = {"x": 0, "y": -0.2, "yanchor": "top", "font": {"size": 14}}
    margin = MARGIN | {"b": 135}
    layout = {"height": WHOLE, "showlegend": True, "hovermode": False, "legend": below}
    parts = [
        (f"{len(result.estimates):,} estimates of φ", left, "estimate"),
        ("Their t statistics", right, "(estimate − true φ) / standard error"),
    ]
    return [
        [
            _chart(title, result.finding, traces, axis(x), axis("density"), margin=margin, **layout)
            for title, traces, x in parts
        ]
    ]


def spurious_charts(result: Spurious) -> Rows:
    y, x = (pd.Series(walk, np.arange(1, len(walk) + 1)) for walk in result.pair)
    title = f"The first pair: t = {number(result.statistics['Levels'][0], 3)}"
    walks = [line(y, "y"), line(x, "x", GREEN, dash="dot")]
    pair = _chart(title, "Two independent random walks", walks, axis("step"), {}, showlegend=True)
    reach, charts = np.quantile(abs(result.statistics["Levels"]), 0.99), []
    for form, statistics in result.statistics.items():
        limit = result.limits[form]
        most = int(np.ceil(4 * reach / limit))  # bins meet at the limits, so none is half in
        bars = _histogram(statistics, np.arange(-most, most + 1) * limit / 4)
        bars["marker"] = {"color": np.where(abs(bars["x"]) > limit, ORANGE, BLUE).tolist()}
        title, alt = f"{form}: {result.related(form):.1%} look related", "The slopes' t statistics"
        across = axis(f"t statistic (orange: beyond ±{limit:.2f})", range=[-reach, reach])
        charts.append(_chart(title, alt, [bars], across, axis("density"), hovermode=False))
    return [[pair], charts]


CHARTS: dict[str, Any] = {
    "process": process_charts,
    "stationarity": stationarity_charts,
    "sampling": sampling_charts,
    "spurious": spurious_charts,
    "guess": guess_charts,
}
