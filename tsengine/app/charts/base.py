"""What all charts share: colours, axes, labels, escaping and thinning."""

import html
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.data.timeaxis.days import is_dated, local_times

Trace = dict[str, Any]
Part = tuple[str, Iterable[Trace], dict, dict]  # a panel's title, traces, x axis and y axis

# Legible on white and on black. The named ones are told apart with any colour blindness.
BLUE = "#2B7BD0"
ORANGE = "#E07B00"
GREEN = "#00997A"
PINK = "#C56A9F"
GREY = "#858B94"
PALETTE = (BLUE, ORANGE, GREEN, PINK, "#8C6FE0", "#7F9114", GREY)
MOST_POINTS = 2000
DENSE = 600  # points: a line of more is drawn thinner
FEWEST_FREE_TICKS = 9  # periods: among fewer, Plotly would put ticks between them
# Just left of the plot, a legend may use the margin too, and so takes fewer rows on a phone.
LEGEND = {"orientation": "h", "x": -0.001, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
LEGEND_RIGHT = LEGEND | {"x": 1, "xanchor": "right"}
# The comma in "Congo, Dem. Rep." separates nothing.
NAME_SEPARATOR = re.compile(r" · |, (?![^,]*\.$)")
LABEL_LETTERS = 13  # in a row of a line's label, which leaves a phone room for the lines
LABEL_PIXELS = 17  # the height of that row
FRAME_PIXELS = 80  # the height of a chart's margins and time axis


def text(words: object, longest: int = 70) -> str:
    """Shorten and escape a label, since Plotly would interpret HTML and %{templates} in it."""
    return html.escape(cut_to(str(words), longest), quote=False).replace("%{", "%&#123;")


def cut_to(words: str, longest: int) -> str:
    return words if len(words) <= longest else words[: longest - 1] + "…"


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), opacity)


def thinned(y: pd.Series, most: int = MOST_POINTS) -> pd.Series:
    """Thin a long series to the lowest and highest value of each block, so that peaks survive."""
    if len(y) <= most:
        return y
    width = math.ceil(2 * len(y) / most)
    rows = np.append(y.to_numpy(), np.full(-len(y) % width, np.nan)).reshape(-1, width)
    lowest = np.nan_to_num(rows, nan=np.inf).argmin(axis=1)
    highest = np.nan_to_num(rows, nan=-np.inf).argmax(axis=1)
    places = np.array([lowest, highest]) + width * np.arange(len(rows))
    return y.iloc[np.unique(np.append(places, [0, len(y) - 1]))]


def positions(index: pd.Index) -> np.ndarray:
    """Convert an index to coordinates on a Plotly time axis."""
    if isinstance(index, pd.PeriodIndex) and index.freqstr[0] == "Y":
        return index.year.to_numpy()
    if is_dated(index):
        return np.datetime_as_string(local_times(index).to_numpy("M8[ms]"), "auto").tolist()
    return index.to_numpy()


def time_axis(index: pd.Index) -> dict[str, Any]:
    if isinstance(index, pd.DatetimeIndex):
        return {"type": "date"}
    if not isinstance(index, pd.PeriodIndex):
        return axis("step")
    is_short = len(index) < FEWEST_FREE_TICKS
    if index.freqstr[0] == "Y":
        years: dict[str, Any] = {"tickformat": "d", "hoverformat": "d"}
        if is_short:
            years["dtick"] = 1
        return years
    # Plotly numbers quarters from January, so a fiscal one goes by its first month.
    form = "%Y Q%q" if index.freqstr.endswith("Q-DEC") else "%b %Y"
    dates = {"type": "date", "hoverformat": form}
    if is_short:
        dates["dtick"] = "M3" if "Q" in index.freqstr else "M1"
        dates["tickformat"] = form
    return dates


def axis(title: object, **more: Any) -> dict[str, Any]:
    return {"title": {"text": text(title, 45), "font": {"size": 15}, "standoff": 8}, **more}


def span(values: np.ndarray, below: float = 0.04, above: float = 0.04) -> list[float]:
    """Return an axis range for these values, with room at each end as a share of their extent."""
    values = values[np.isfinite(values)]
    extent = np.ptp(values) or abs(values[0]) or 1
    return [values.min() - below * extent, values.max() + above * extent]


def line(
    y: pd.Series,
    name: object,
    colour: str = BLUE,
    width: float = 2,
    dash: str = "solid",
    **more: Any,
) -> Trace:
    shown = thinned(y)
    values = shown.to_numpy(float)
    seen = np.pad(~np.isnan(values), 1)
    trace = {
        "type": "scatter",
        "x": positions(shown.index),
        "y": values,
        "name": text(name),
        "mode": "lines",
        "line": {"color": colour, "width": width if len(y) < DENSE else width / 2, "dash": dash},
    }
    is_alone = seen[1:-1] & ~seen[:-2] & ~seen[2:]  # a line cannot show these
    if width and is_alone.any():
        sizes = np.where(is_alone, 6, 0).astype(np.int8)
        trace |= {"mode": "lines+markers", "marker": {"size": sizes}}
    return trace | more


def dots(x: Any, y: Any, name: object, colour: str = BLUE, size: int = 7, **more: Any) -> Trace:
    marker = {"color": colour, "size": size, "opacity": 0.75} | more.pop("marker", {})
    points = {"x": x, "y": y, "name": text(name), "marker": marker}
    return {"type": "scatter", "mode": "markers", **points, **more}


def band(lower: pd.Series, upper: pd.Series, name: str, colour: str, **more: Any) -> list[Trace]:
    step = math.ceil(len(lower) / MOST_POINTS)
    keep = np.unique(np.append(np.arange(0, len(lower), step), len(lower) - 1))
    edge: dict = {"width": 0, "colour": colour, "legendgroup": name, "connectgaps": True, **more}
    hidden: dict = edge | {"showlegend": False}
    return [
        line(upper.iloc[keep], f"{name}, upper", **hidden),
        line(lower.iloc[keep], name, **edge, fill="tonexty", fillcolor=colour),
    ]


def whiskers(centre: pd.Series, ends: pd.DataFrame, colour: str) -> dict[str, Any]:
    """Build error bars from each point to the columns `lower` and `upper`."""
    return {
        "array": (ends["upper"] - centre).clip(lower=0).to_numpy(),
        "arrayminus": (centre - ends["lower"]).clip(lower=0).to_numpy(),
        "color": colour,
    }


def rule(value: Any, across: str = "x", panel: int = 0, colour: str = GREY) -> dict[str, Any]:
    """Build a dotted reference line across a whole panel."""
    other = "y" if across == "x" else "x"
    suffix = _suffix(panel)
    ends = {f"{across}0": 0, f"{across}1": 1, f"{other}0": value, f"{other}1": value}
    refs = {f"{across}ref": f"{across}{suffix} domain", f"{other}ref": other + suffix}
    return {"type": "line", "line": {"color": colour, "width": 1.5, "dash": "dot"}, **ends, **refs}


def panel_title(escaped: str, left: float = 0, top: float = 1) -> dict[str, Any]:
    place = {"x": left, "y": top, "xanchor": "left", "yanchor": "bottom"}
    label = {"text": f"<b>{escaped}</b>", "showarrow": False, "font": {"size": 15}}
    return {"xref": "paper", "yref": "paper", **place, **label}


def _suffix(panel: int) -> str:
    return str(panel + 1) if panel else ""


def figure(
    alt: str, traces: Iterable[Trace], x: dict, y: dict, height: int = 420, **layout: Any
) -> go.Figure:
    return panels(alt, [("", traces, x, y)], height=height, **layout)


def panels(
    alt: str,
    parts: Sequence[Part],
    columns: int = 1,
    height: int = 420,
    topic: str = "",
    **layout: Any,
) -> go.Figure:
    """Draw a grid of panels. A single column shares its x axis.

    The `topic` says what kind of chart this is, under the title of a downloaded picture. Unlike
    the text alternative `alt`, it must state no finding, since a lesson may be hiding those.
    """
    rows = math.ceil(len(parts) / columns)
    data = []
    notes = list(layout.pop("annotations", []))
    gap_x = 0.11
    gap_y = (40 if columns == 1 else 80) / height
    for i, (title, traces, x, y) in enumerate(parts):
        suffix = _suffix(i)
        row, column = divmod(i, columns)
        left = column * (1 + gap_x) / columns
        right = left + (1 + gap_x) / columns - gap_x
        top = 1 - row * (1 + gap_y) / rows
        bottom = top - (1 + gap_y) / rows + gap_y
        ticks = {"tickfont": {"size": 14}, "automargin": True, "zeroline": False}
        x = ticks | x | {"domain": [left, min(right, 1)], "anchor": f"y{suffix}"}
        if columns == 1 and row < rows - 1:
            x |= {"matches": f"x{rows}", "showticklabels": False, "title": {}}
        y = ticks | y | {"domain": [max(bottom, 0), top], "anchor": f"x{suffix}"}
        layout |= {f"xaxis{suffix}": x, f"yaxis{suffix}": {"separatethousands": True} | y}
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in traces]
        if title:
            notes.append(panel_title(text(title), left, top))
    defaults = {
        "meta": {"alt": alt, "topic": topic},
        "height": height,
        "annotations": notes,
        "showlegend": False,
        "hovermode": "x unified",
        "hoverlabel": {"namelength": -1},
        "margin": _margin(parts, layout.get("showlegend", False)) | layout.pop("margin", {}),
        "legend": {"font": {"size": 14}} | layout.pop("legend", LEGEND),
    }
    return go.Figure(data, defaults | layout, _validate=False)  # validating costs more than drawing


def _margin(parts: Sequence[Part], has_legend: bool) -> dict[str, int]:
    """Leave the room that the axes usually need. Plotly draws a chart twice if they need more."""
    x, y = parts[-1][2:]
    return {
        "l": 72 if y.get("title", {}).get("text") else 46,
        "r": 14,
        "t": 44 if has_legend else 30,
        "b": 59 if x.get("title", {}).get("text") else 40,
    }


def distinct_names(names: Sequence[str]) -> list[str]:
    """Drop the parts that all names share: "GDP, Ghana" and "GDP, Togo" give the two countries."""
    split = [NAME_SEPARATOR.split(name) for name in names]
    shared = set(split[0]).intersection(*split)
    short = [", ".join(part for part in parts if part not in shared) for parts in split]
    return short if all(short) else list(names)


def end_labels(names: Sequence[str], lines: Sequence[Trace], y: dict, height: int) -> dict:
    """Return the layout that names each line at its right end, in place of a legend.

    The axis `y` must have a range. The chart grows taller than `height` if the labels need it.
    """
    labels = [
        textwrap.wrap(name.replace(")(", ") ("), LABEL_LETTERS, max_lines=4, placeholder="…")
        for name in distinct_names(names)  # a seasonal ARIMA breaks between its orders
    ]
    pixels = LABEL_PIXELS * np.array([len(rows) + 0.2 for rows in labels])
    height = max(height, math.ceil(pixels.sum()) + FRAME_PIXELS)
    bottom, top = y["range"]
    ends = np.array([pd.Series(each["y"]).ffill().iloc[-1] for each in lines])
    if y.get("type") == "log":  # where Plotly places a label by its logarithm
        ends = np.log10(np.maximum(ends, 10**bottom))
    places = _spread_out(ends, pixels * (top - bottom) / (height - FRAME_PIXELS), bottom, top)
    notes = []
    for rows, each, end, place in zip(labels, lines, ends, places, strict=True):
        colour = each["line"]["color"]
        label: dict = {"text": "<br>".join(map(text, rows)), "xanchor": "left", "align": "left"}
        label["font"] = {"color": colour, "size": 13, "weight": 600}
        pointer = {"xref": "paper", "x": 1, "y": end, "ax": 8, "ay": place, "ayref": "y"}
        notes.append(label | pointer | {"arrowcolor": colour, "arrowwidth": 1, "arrowhead": 0})
    longest = max((len(row) for rows in labels for row in rows), default=0)
    return {"annotations": notes, "height": height, "margin": {"r": 22 + 7 * longest}}


def _spread_out(wanted: np.ndarray, sizes: np.ndarray, bottom: float, top: float) -> np.ndarray:
    """Move labels of these heights apart as little as possible, between `bottom` and `top`."""
    from scipy.optimize import isotonic_regression

    rising = np.argsort(wanted, kind="stable")
    stacked = np.cumsum(sizes[rising]) - sizes[rising] / 2  # their centres in a tight stack
    shifts = isotonic_regression(wanted[rising] - stacked).x.clip(bottom, top - sizes.sum())
    return (stacked + shifts)[np.argsort(rising)]
