"""How any fan is drawn: its bands, its one hover, its labels and its range buttons."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    DENSE,
    GREY,
    ORANGE,
    Trace,
    axis,
    band,
    faded,
    figure,
    line,
    positions,
    rule,
    text,
    thinned,
    time_axis,
)
from tsengine.data.timeaxis import label
from tsengine.wording import rounded

HISTORY_TIMES = 2  # the horizon: so that the fan takes a third of the width
FEWEST_STEPS = 3  # of history
LONGER = 4  # times the recent history
RECENT_POINTS = 1400
OLDER_POINTS = 600
PIXELS_A_LETTER = 7.5


def history_shown(y: pd.Series, steps: int, times: int = HISTORY_TIMES) -> pd.Series:
    """The part that a fan of so many steps opens with."""
    return y.iloc[-1 - max(times * steps, FEWEST_STEPS) :]


def fan(
    alt: str,
    y: pd.Series,
    table: pd.DataFrame,
    unit: str,
    levels: Sequence[float],
    more: Sequence[Trace] = (),
    is_past: bool = False,
) -> go.Figure:
    """`table` has the centre in its first column, and the ends of each band.

    A fan that `is_past` is looked at more closely, and leaves room for a table.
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
    labels = _end_labels(table, levels[-1])
    letters = max(len(each["text"].removeprefix("<b>").removesuffix("</b>")) for each in labels)
    start = positions(y.index[-1:])[0]
    return figure(
        alt,
        traces,
        x,
        axis(unit, range=opening["yaxis.range"], hoverformat=_hover_format(table, levels[-1])),
        320 if is_past else 380,
        showlegend=True,
        shapes=[rule(start, across="y")],
        annotations=[*labels, _origin_label(y.index, start, is_past)],
        updatemenus=_range_buttons(views),
        margin={"l": 10, "r": 12 + round(PIXELS_A_LETTER * letters), "t": 30, "b": 10},
    )


def _band_of(table: pd.DataFrame, level: float) -> tuple[pd.Series, pd.Series]:
    return table[f"{level:g}% lower"], table[f"{level:g}% upper"]


def _bands(table: pd.DataFrame, levels: Sequence[float]) -> list[Trace]:
    """Each lies on the wider ones, and so is darker. The legend names them together."""
    name = ", ".join(f"{level:g}" for level in levels) + "% bands"
    traces = []
    for level in reversed(levels):
        traces += band(*_band_of(table, level), name, faded(ORANGE, 0.27), hoverinfo="skip")
    for trace in traces[:-1]:
        trace["showlegend"] = False
    return traces


def _history(y: pd.Series, recent: pd.Series) -> Trace:
    """All of it, for the range buttons, with most of the points spent on the recent part."""
    older = y.iloc[: -len(recent)]
    recent_points = thinned(recent, RECENT_POINTS)
    older_points = thinned(older, OLDER_POINTS + RECENT_POINTS - len(recent_points) - 10)
    trace = line(pd.concat([older_points, recent_points]), "History", BLUE, legendrank=1)
    trace["line"]["width"] = 2 if len(recent) < DENSE else 1
    return trace


def _hover(table: pd.DataFrame, levels: Sequence[float]) -> Trace:
    """An unseen line whose one label gives the centre and every band."""
    digits = _hover_format(table, levels[-1])
    rows = [f"<b>Forecast %{{y:{digits}}}</b>"]
    ends: list[pd.Series] = []
    for i, level in enumerate(levels):
        ends += _band_of(table, level)
        lower, upper = (f"%{{customdata[{2 * i + end}]:{digits}}}" for end in (0, 1))
        rows.append(f"{level:g}%: {lower} to {upper}")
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
    """Enough significant digits to tell the ends of the first band apart."""
    lower, upper = _band_of(table, level)
    width = upper.iloc[0] - lower.iloc[0]
    size = abs(table.iloc[0, 0])
    digits = 3
    if size > width > 0:
        digits += min(math.floor(math.log10(size / width)), 7)
    return f",.{digits}~r"


def _histories(y: pd.Series, recent: pd.Series) -> dict[str, pd.Series]:
    """By the button that shows each."""
    histories = {"Recent": recent}
    if len(y) > 1.5 * LONGER * len(recent):
        histories["Longer"] = y.iloc[-LONGER * len(recent) :]
    if len(y) > len(recent):
        histories["All"] = y
    return histories


def _view(history: pd.Series, future: pd.Index, ahead: Sequence[Any]) -> dict[str, Any]:
    """Both axes' ranges, since Plotly would fit the values' axis to the hidden history too."""
    values = np.concatenate([history, *ahead])
    values = values[np.isfinite(values)]
    low = values.min()
    high = values.max()
    span = high - low or abs(high) or 1.0
    ends = positions(history.index[:1].append(future[-1:]))
    return {
        "xaxis.range": list(ends),
        "xaxis.dtick": time_axis(history.index.append(future)).get("dtick"),
        # The room below is for the origin's label, and that above for the buttons.
        "yaxis.range": [low - 0.09 * span, high + 0.13 * span],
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


def _end_labels(table: pd.DataFrame, level: float) -> list[dict[str, Any]]:
    """The centre, with the ends of the widest band pushed clear of it."""
    lower, upper = (end.iloc[-1] for end in _band_of(table, level))
    centre = table.iloc[-1, 0]
    width = upper - lower
    place = {"x": positions(table.index[-1:])[0], "xanchor": "left", "showarrow": False}

    def at(value: float, words: str, **style: Any) -> dict[str, Any]:
        return {"y": value, "text": words, "font": {"size": 13}} | place | style

    def short(value: float) -> str:
        words = rounded(value, width).replace(" million", "M").replace(" billion", "B")
        return words.replace(" trillion", "T")

    labels = [at(centre, f"<b>{short(centre)}</b>", font={"size": 14, "color": ORANGE})]
    if width:
        labels.append(at(upper, short(upper), yanchor="bottom", yshift=4))
        labels.append(at(lower, short(lower), yanchor="top", yshift=-4))
    return labels


def _origin_label(index: pd.Index, position: Any, is_past: bool) -> dict[str, Any]:
    words = "Last value known" if is_past else "Last actual"
    if not isinstance(index, pd.RangeIndex):
        words += f": {label(index[-1])}"
    place = {"x": position, "xanchor": "right", "y": 0, "yref": "y domain", "yanchor": "bottom"}
    place["xshift"] = -3
    return {"text": text(words), "showarrow": False, "font": {"size": 12, "color": GREY}, **place}
