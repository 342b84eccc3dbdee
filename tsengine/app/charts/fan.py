"""Fan charts of forecasts, and charts of their totals, chances and backtest errors."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.charts.base import (
    BLUE,
    DENSE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    Trace,
    axis,
    band,
    dots,
    end_labels,
    faded,
    figure,
    line,
    panels,
    positions,
    rule,
    span,
    text,
    thinned,
    time_axis,
    whiskers,
)
from tsengine.automatic.segments import Segment
from tsengine.backtest import Backtest, Holdout
from tsengine.data.timeaxis import label
from tsengine.models.registry import BENCHMARK
from tsengine.results.forecast import Forecast
from tsengine.wording import listing, precision, rounded

PATHS = 12
MOST_MARKED = 40  # points on a line
HISTORY_TIMES = 2  # times the horizon, so that the fan takes a third of the width
FEWEST_STEPS = 3  # of history
LONGER = 4  # times the recent history
RECENT_POINTS = 1400
OLDER_POINTS = 600
PIXELS_A_LETTER = 7.5
MOST_TICKS = 5  # as many as a phone has room for
MARKS = {"adjusted": (GREEN, "diamond"), "target": (PINK, "star")}


def fan_chart(
    y: pd.Series,
    forecast: Forecast,
    unit: str,
    levels: Sequence[float],
    paths: bool = False,
    discounted: Sequence[Segment] = (),
    adjusted: pd.Series | None = None,
    target: pd.Series | None = None,
) -> go.Figure:
    """Draw the fan, with any adjusted forecast and target, which go by their names."""
    more = _adjusted_segments(y, discounted)
    if adjusted is not None:
        more.append(_other_forecast(y, adjusted))
    if target is not None and target.count():
        more.append(line(target, target.name, PINK, 3, "dot", legendrank=6))
    if paths:
        more += _sample_paths(y, forecast)
    alt = f"Fan chart of {y.name}. {forecast.finding}"
    return fan("Forecast", alt, y, forecast.table(levels), unit, levels, more)


def _other_forecast(y: pd.Series, values: pd.Series, colour: str = GREEN) -> Trace:
    return line(pd.concat([y.iloc[-1:], values]), values.name, colour, 3, "dash", legendrank=5)


def _sample_paths(y: pd.Series, forecast: Forecast) -> list[Trace]:
    options: dict = {"legendgroup": "paths", "hoverinfo": "skip", "legendrank": 3000}
    traces = []
    for i, path in forecast.paths(PATHS).items():
        joined = pd.concat([y.iloc[-1:], path])
        traces.append(
            line(joined, "Sample paths", faded(GREY, 0.8), 1, showlegend=i == 0, **options)
        )
    return traces


def _adjusted_segments(y: pd.Series, segments: Sequence[Segment]) -> list[Trace]:
    """Mark each adjusted segment and level shift with a broad grey stroke."""
    marked = np.zeros(len(y), bool)
    for start, stop, _ in segments:
        if start == stop:
            marked[start - 1 : stop + 1] = True
        else:
            marked[start:stop] = True
    shown = y.where(marked)
    if not shown.count():
        return []
    stroke = line(
        shown, "Adjusted for outliers", faded(GREY, 0.55), 12, legendrank=4, hoverinfo="skip"
    )
    if "marker" in stroke:  # a single value
        stroke["marker"] = {"size": 3 * stroke["marker"]["size"], "line": {"width": 0}}
    return [stroke]


def holdout_chart(result: Holdout, unit: str, levels: Sequence[float]) -> go.Figure:
    table = result.forecast.table(levels)
    return outcome_chart(result.finding, result.history, table, result.actual, unit, levels)


def holdouts_chart(alt: str, results: dict[str, Holdout], unit: str) -> go.Figure:
    """Draw several models' forecasts from one origin, with the actual values."""
    first = next(iter(results.values()))
    actual = pd.concat([history_shown(first.history, len(first.actual), 1), first.actual])
    traces = [line(actual, "Actual", BLUE, 3)]
    styles = product(("dash", "dot"), PALETTE[1:])
    for (name, result), (dash, colour) in zip(results.items(), styles, strict=False):
        path = pd.concat([first.history.iloc[-1:], result.forecast.centre])
        traces.append(line(path, name, colour, dash=dash))
    y = axis(unit, range=span(np.concatenate([trace["y"] for trace in traces])))
    labels = end_labels(["Actual", *results], traces, y, 320)
    shapes = [rule(positions(first.history.index[-1:])[0], across="y")]
    return figure(alt, traces, time_axis(actual.index), y, topic="Holdout", shapes=shapes, **labels)


def outcome_chart(
    alt: str,
    history: pd.Series,
    table: pd.DataFrame,
    actual: pd.Series,
    unit: str,
    levels: Sequence[float],
    outlook: pd.Series | None = None,
    adjusted: pd.Series | None = None,
) -> go.Figure:
    """Draw a past forecast against the outcome, and today's `outlook` for its remaining dates."""
    outcome = pd.concat([history.iloc[-1:], actual])
    more = [line(outcome, "Actual", BLUE, 3, "dot", legendrank=3)]
    if outlook is not None and len(outlook):
        more.append(_other_forecast(outcome, outlook.rename("Forecast now")))
    if adjusted is not None:
        more.append(_other_forecast(history, adjusted, PINK))
    return fan("Past forecast", alt, history, table, unit, levels, more, is_past=True)


def growth_chart(y: pd.Series, rates: pd.DataFrame, lag: int, levels: Sequence[float]) -> go.Figure:
    unit = f"% change from {steps_in_words(y.index, lag)} earlier"
    past = 100 * (y / y.shift(lag).where(lambda base: base > 0) - 1)
    return fan("Growth forecast", f"Fan chart of {y.name}, as {unit}", past, rates, unit, levels)


def member_chart(
    title: str, y: pd.Series, own: pd.Series, combined: pd.Series, limits: Sequence[float]
) -> go.Figure:
    """Draw one member's forecast beside the combination's. All members share the y `limits`."""
    last = y.iloc[-1:]
    history = history_shown(y, len(own))
    traces = [
        line(history, "History", BLUE),
        line(pd.concat([last, combined]), "Combined", GREY, 2, "dot"),
        line(pd.concat([last, own]), "This model", ORANGE, 3),
    ]
    x = time_axis(history.index.append(own.index))
    alt = f"The forecast of {title}, beside that of the combination."
    return panels(
        alt, [(title, traces, x, {"range": list(limits)})], 1, 200, f"Forecast of {title}"
    )


def chance_chart(chances: pd.DataFrame, alt: str) -> go.Figure:
    mode = "lines+markers" if len(chances) < MOST_MARKED else "lines"
    traces = [
        line(100 * chances["up_to"], "At least once by this date", ORANGE, 3, mode=mode),
        line(100 * chances["at"], "At this date", BLUE, dash="dot", mode=mode),
    ]
    y = axis("chance (%)", range=[-2, 102], hoverformat=".0f")
    topic = "Chance of passing the target"
    return figure(alt, traces, time_axis(chances.index), y, 300, topic=topic, showlegend=True)


def error_chart(result: Backtest, unit: str) -> go.Figure:
    """Draw the backtest errors by horizon of the five best models and the naive forecast."""
    best = [name for name in result.by_horizon if name != BENCHMARK.title][:5]
    colours = dict(zip(best, PALETTE, strict=False)) | {BENCHMARK.title: GREY}
    errors = result.by_horizon.filter(colours)
    traces = [line(errors[name], name, colours[name], mode="lines+markers") for name in errors]
    alt = f"Mean absolute error, in {unit}, by steps ahead. {result.finding}"
    y = axis("mean absolute error", range=[0, span(errors.to_numpy())[1]])
    labels = end_labels(list(errors), traces, y, 360)
    return figure(alt, traces, axis("steps ahead"), y, topic="Backtest errors", **labels)


def history_shown(y: pd.Series, steps: int, times: int = HISTORY_TIMES) -> pd.Series:
    """Return the recent history that a fan chart of `steps` steps shows at first."""
    return y.iloc[-1 - max(times * steps, FEWEST_STEPS) :]


def fan(
    topic: str,
    alt: str,
    y: pd.Series,
    table: pd.DataFrame,
    unit: str,
    levels: Sequence[float],
    more: Sequence[Trace] = (),
    is_past: bool = False,
) -> go.Figure:
    """Draw a fan chart from a `table` of the point forecast, first, and the limits of each band.

    With `is_past`, the chart shows less history and is lower, to leave room for a table.
    """
    levels = sorted(levels)
    recent = history_shown(y, len(table), 1 if is_past else HISTORY_TIMES)
    joined = table.reindex(y.index[-1:].append(table.index))
    joined.iloc[0] = y.iloc[-1]
    centre = line(joined.iloc[:, 0], table.columns[0], ORANGE, 3, legendrank=2, hoverinfo="skip")
    traces = [*_bands(joined, levels), *more, centre, _history(y, recent), _hover(table, levels)]

    ahead = [table.iloc[:, 0], *_band_of(table, levels[-1])]
    ahead += [trace["y"] for trace in more if trace.get("hoverinfo") != "skip"]
    views = {name: _view(past, table.index, ahead) for name, past in _histories(y, recent).items()}
    opening = next(iter(views.values()))
    x = time_axis(recent.index.append(table.index)) | {"range": opening["xaxis.range"]}
    labels = _final_values(table, levels[-1])
    letters = max(len(each["text"].removeprefix("<b>").removesuffix("</b>")) for each in labels)
    start = positions(y.index[-1:])[0]
    return figure(
        alt,
        traces,
        x,
        axis(unit, range=opening["yaxis.range"], hoverformat=_hover_format(table, levels[-1])),
        320 if is_past else 380,
        topic=f"{topic}, with {listing(f'{level:g}%' for level in levels)} prediction intervals",
        showlegend=True,
        shapes=[rule(start, across="y")],
        annotations=[*labels, _origin_label(y.index, start, is_past)],
        updatemenus=_range_buttons(views),
        margin={"r": 12 + round(PIXELS_A_LETTER * letters)},
    )


def _band_of(table: pd.DataFrame, level: float) -> tuple[pd.Series, pd.Series]:
    return table[f"{level:g}% lower"], table[f"{level:g}% upper"]


def _bands(table: pd.DataFrame, levels: Sequence[float]) -> list[Trace]:
    """Draw translucent bands under one legend entry. The narrower ones overlap and look darker."""
    name = ", ".join(f"{level:g}" for level in levels) + "% intervals"
    traces = []
    for level in reversed(levels):
        traces += band(*_band_of(table, level), name, faded(ORANGE, 0.27), hoverinfo="skip")
    for trace in traces[:-1]:
        trace["showlegend"] = False
    return traces


def _history(y: pd.Series, recent: pd.Series) -> Trace:
    """Draw the whole history, for the range buttons, thinning the older part the most."""
    older = y.iloc[: -len(recent)]
    recent_points = thinned(recent, RECENT_POINTS)
    older_points = thinned(older, OLDER_POINTS + RECENT_POINTS - len(recent_points) - 10)
    trace = line(pd.concat([older_points, recent_points]), "History", BLUE, legendrank=1)
    trace["line"]["width"] = 2 if len(recent) < DENSE else 1
    return trace


def _hover(table: pd.DataFrame, levels: Sequence[float]) -> Trace:
    """Build an invisible line whose hover label gives the point forecast and every band."""
    digits = _hover_format(table, levels[-1])
    rows = [f"<b>Forecast %{{y:{digits}}}</b>"]
    ends: list[pd.Series] = []
    for i, level in enumerate(levels):
        ends += _band_of(table, level)
        lower, upper = (f"%{{customdata[{2 * i + end}]:{digits}}}" for end in (0, 1))
        rows.append(f"{level:g}% interval: {lower} to {upper}")
    return line(
        table.iloc[:, 0],
        "Forecast",
        ORANGE,
        width=0,
        showlegend=False,
        customdata=np.column_stack(ends),
        hovertemplate="<br>".join(rows) + "<extra></extra>",
    )


def _hover_format(table: pd.DataFrame, level: float) -> str:
    """Choose a number format with enough digits to tell the first step's limits apart."""
    lower, upper = _band_of(table, level)
    width = upper.iloc[0] - lower.iloc[0]
    size = abs(table.iloc[0, 0])
    digits = 3
    if size > width > 0:
        digits += min(math.floor(math.log10(size / width)), 7)
    return f",.{digits}~r"


def _histories(y: pd.Series, recent: pd.Series) -> dict[str, pd.Series]:
    """Return the history that each range button shows, by the button's label."""
    histories = {"Recent": recent}
    if len(y) > 1.5 * LONGER * len(recent):
        histories["Longer"] = y.iloc[-LONGER * len(recent) :]
    if len(y) > len(recent):
        histories["All"] = y
    return histories


def _view(history: pd.Series, future: pd.Index, ahead: Sequence[Any]) -> dict[str, Any]:
    """Compute both axes' ranges, since Plotly would fit the y axis to the hidden history too."""
    values = np.concatenate([history, *ahead])
    ends = positions(history.index[:1].append(future[-1:]))
    return {
        "xaxis.range": list(ends),
        "xaxis.dtick": time_axis(history.index.append(future)).get("dtick"),
        # The room below is for the origin's label, and that above for the buttons.
        "yaxis.range": span(values, below=0.09, above=0.13),
    }


def _range_buttons(views: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    if len(views) < 2:
        return []
    buttons = [
        {"label": name, "method": "relayout", "args": [view]} for name, view in views.items()
    ]
    place = {"x": 0.005, "xanchor": "left", "y": 1, "yanchor": "top"}
    # Plotly paints a pressed or hovered button almost white in any theme. Blue is legible on that.
    font = {"color": BLUE, "size": 13}
    look = {"font": font, "bordercolor": faded(GREY, 0.4), "showactive": False}
    return [{"type": "buttons", "direction": "right", "buttons": buttons, **place, **look}]


def _final_values(table: pd.DataFrame, level: float) -> list[dict[str, Any]]:
    """Label the last point forecast, and the limits of the widest band above and below it."""
    ends = table.iloc[[0, -1]]
    lowers, uppers = _band_of(ends, level)
    width = precision(ends.iloc[:, 0], uppers - lowers)
    centre, lower, upper = ends.iloc[-1, 0], lowers.iloc[-1], uppers.iloc[-1]
    place = {"x": positions(table.index[-1:])[0], "xanchor": "left", "showarrow": False}

    def at(value: float, words: str, **style: Any) -> dict[str, Any]:
        return {"y": value, "text": words, "font": {"size": 13}} | place | style

    def short(value: float) -> str:
        words = rounded(value, width).replace(" million", "M").replace(" billion", "B")
        return words.replace(" trillion", "T")

    labels = [at(centre, f"<b>{short(centre)}</b>", font={"size": 14, "color": ORANGE})]
    if lower < upper:
        labels.append(at(upper, short(upper), yanchor="bottom", yshift=4))
        labels.append(at(lower, short(lower), yanchor="top", yshift=-4))
    return labels


def _origin_label(index: pd.Index, position: Any, is_past: bool) -> dict[str, Any]:
    words = "Forecast made from" if is_past else "Last observation"
    if not isinstance(index, pd.RangeIndex):
        words += f": {label(index[-1])}"
    place = {"x": position, "xanchor": "right", "y": 0, "yref": "y domain", "yanchor": "bottom"}
    place["xshift"] = -3
    return {"text": text(words), "showarrow": False, "font": {"size": 12, "color": GREY}, **place}


def totals_chart(
    past: pd.Series, ahead: pd.DataFrame, way: str, unit: str, level: float, alt: str
) -> go.Figure:
    """Draw sums as bars, which start at zero, and averages and last values as points."""
    interval = whiskers(ahead["total"], ahead, GREY) | {"width": 5 if len(ahead) < 30 else 0}
    name = f"Forecast, with {level:g}% interval"
    periods = _period_names(ahead)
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
            dots(_period_names(past), past.to_numpy(), "Actual", BLUE, 11),
            dots(periods, ahead["total"].to_numpy(), name, ORANGE, 11, error_y=interval),
        ]
    for column, (colour, symbol) in MARKS.items():
        if column in ahead:
            marker = {"symbol": symbol, "opacity": 1, "line": {"width": 1, "color": "white"}}
            values = ahead[column].to_numpy()
            traces.append(dots(periods, values, column.title(), colour, 15, marker=marker))
    is_weekly = ahead.index.freqstr.startswith("W")
    x = axis("Week of" if is_weekly else "", type="category", nticks=MOST_TICKS, tickangle=0)
    y = axis(unit, hoverformat=",.4~r")
    bars: dict = {"barmode": "overlay", "bargap": 0.35}
    return figure(alt, traces, x, y, 280, topic=f"{way} by period", showlegend=True, **bars)


def _period_names(values: pd.Series | pd.DataFrame) -> list[str]:
    """Label the periods, with a month cut to three letters and its year on a line below."""
    return [re.sub(r"([A-Z][a-z]{2})[a-z]* ", r"\1<br>", label(period)) for period in values.index]


def _bars(values: pd.Series, name: str, colour: str) -> Trace:
    points = {"x": _period_names(values), "y": values.to_numpy()}
    return {"type": "bar", "name": name, "marker": {"color": colour}, **points}
