"""Charts for comparing forecasts: small fan charts, several fans overlaid, and a world map."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts import base
from tsengine.app.charts.base import GREEN, GREY, ORANGE, PALETTE, Trace, faded, line, text
from tsengine.data.examples import BUNDLE
from tsengine.wording import number

NO_MARGIN = dict.fromkeys("lrtb", 0)
LOG_SCALE_FROM = 100  # times the smallest value
# No end is so dark that it vanishes on a dark page.
RISING = [[0, "#DCE9F7"], [0.5, "#74ADE6"], [1, "#1B5FB8"]]
DIVERGING = [[0, "#B85C00"], [0.5, "#FBF3D5"], [1, "#1B5FB8"]]
ALL_GREY = [[0, faded(GREY, 0.4)], [1, faded(GREY, 0.4)]]
GLOBE = {
    "visible": False,
    "projection": {"type": "equal earth"},
    "bgcolor": "rgba(0,0,0,0)",
    "fitbounds": False,
    "lataxis": {"range": [-58, 90]},
    "lonaxis": {"range": [-180, 180]},
}


class Track(NamedTuple):
    """A series and, if it has one, its forecast."""

    name: str
    history: pd.Series
    future: pd.DataFrame | None = None  # with "forecast", "lower_80", "upper_80" and so on

    def ahead(self, column: str = "forecast") -> pd.Series:
        """Return a column of the forecast, joined to the last value of the history."""
        last = self.history.iloc[-1:]
        if self.future is None:
            return last
        values = np.append(last.to_numpy(), self.future[column].to_numpy())
        return pd.Series(values, last.index.append(self.future.index))

    def indexed(self) -> "Track":
        """Rescale the track so that its last observed value is 100."""
        scale = 100 / self.history.iloc[-1]
        future = None if self.future is None else self.future * scale
        return Track(self.name, self.history * scale, future)

    def band(self, level: int, name: str, colour: str) -> list[Trace]:
        if self.future is None:
            return []
        return base.band(self.ahead(f"lower_{level}"), self.ahead(f"upper_{level}"), name, colour)


def small_fan(track: Track) -> go.Figure:
    ahead = track.ahead()
    topic = track.name
    alt = f"The history of {track.name}"
    traces = [
        line(track.history, "History"),
        *track.band(95, "95% interval", faded(ORANGE, 0.24)),
        *track.band(80, "80% interval", faded(ORANGE, 0.3)),
    ]
    if track.future is not None:
        traces.append(line(ahead, "Forecast", ORANGE))
        topic += ", with a forecast and its 80% and 95% prediction intervals"
        alt += f", and a forecast that ends at {number(ahead.iloc[-1])}"
        if "adjusted" in track.future:
            traces.append(line(track.ahead("adjusted"), "Adjusted forecast", GREEN, dash="dash"))
    ticks = {"tickfont": {"size": 12}, "nticks": 5, "tickangle": 0}
    x = base.time_axis(track.history.index.append(ahead.index[1:])) | ticks | {"title": {}}
    y = ticks | {"hoverformat": ",.4~r"}
    return base.figure(alt, traces, x, y, 150, topic=topic, margin=NO_MARGIN)


def overlay(
    alt: str, tracks: Sequence[Track], unit: str, behind: Sequence[Track] = (), height: int = 380
) -> go.Figure:
    """Draw up to six 80% fans, each labelled at its end, over grey lines for those `behind`."""
    traces = []
    for track in behind:
        path = pd.concat([track.history, track.ahead().iloc[1:]])
        traces.append(line(path, track.name, faded(GREY, 0.2), 1))
    opacity = 0.22 if len(tracks) <= 3 else 0.13  # many bands would hide the lines
    for track, colour in zip(tracks, PALETTE, strict=False):
        traces += track.band(80, f"{track.name}, 80% interval", faded(colour, opacity))
    forecasts = []
    for track, colour in zip(tracks, PALETTE, strict=False):
        traces.append(line(track.history, track.name, colour, 2.5))
        forecasts.append(line(track.ahead(), f"{track.name}, forecast", colour, 2.5, "dot"))
    y = _value_axis(tracks, unit)
    dates = tracks[0].history.index.append([track.ahead().index for track in tracks]).unique()
    x = base.time_axis(dates) | {"range": list(base.positions(dates.sort_values()[[0, -1]]))}
    labels = base.end_labels([track.name for track in tracks], forecasts, y, height)
    topic = "Forecasts, with dotted lines and 80% prediction intervals"
    return base.figure(alt, traces + forecasts, x, y, topic=topic, hovermode="closest", **labels)


def _value_axis(tracks: Sequence[Track], unit: str) -> dict[str, Any]:
    """Build a y axis that spans these tracks, on a log scale if their sizes are far apart."""
    columns = ("lower_80", "upper_80")
    past = np.concatenate([track.history.dropna() for track in tracks])
    values = np.concatenate([past, *(track.ahead(end) for track in tracks for end in columns)])
    if 0 < LOG_SCALE_FROM * past.min() < past.max():
        span = base.span(np.log10(values[values > 0]))
        return base.axis(f"{unit}, log scale", type="log", dtick=1, tickformat=",~r", range=span)
    return base.axis(unit, range=base.span(values))


def world_map(alt: str, values: pd.Series, labels: pd.Series, is_change: bool) -> go.Figure:
    """Draw a choropleth from series indexed by ISO3 code. `values.name` titles the colour bar."""
    values = values[values.index.isin(_outlines())].dropna()
    rest = [code for code in _outlines() if code not in values.index]
    traces = [
        _shapes(rest, z=[0] * len(rest), colorscale=ALL_GREY, showscale=False, hoverinfo="skip")
    ]
    if len(values):
        bar = {
            "title": {"text": text(values.name), "side": "top"},
            "orientation": "h",
            "y": 0,
            "yanchor": "top",
            "thickness": 12,
            "len": 0.7,
        }
        codes = list(values.index)
        hover = [text(labels[code], 120) for code in codes]
        shading = _shading(values, is_change)
        traces.append(_shapes(codes, text=hover, hoverinfo="text", colorbar=bar, **shading))
    meta = {"alt": alt, "topic": "World map, with grey where there is no value"}
    layout = {"meta": meta, "geo": GLOBE, "height": 400, "dragmode": False, "margin": NO_MARGIN}
    return go.Figure(traces, layout, _validate=False)


@cache
def _outlines() -> dict[str, Any]:
    """Load Natural Earth's countries at 1:110 million (public domain), by ISO3 code."""
    return {shape["id"]: shape for shape in json.loads((BUNDLE / "world.json").read_bytes())}


def _shapes(codes: list[str], **more: Any) -> Trace:
    shapes = {"type": "FeatureCollection", "features": [_outlines()[code] for code in codes]}
    border = {"line": {"color": GREY, "width": 0.6}}
    return {"type": "choropleth", "geojson": shapes, "locations": codes, "marker": border, **more}


def _shading(values: pd.Series, is_change: bool) -> dict[str, Any]:
    """Fit the colour scale to the middle 90% of values, so that extremes do not wash it out."""
    low, high = values.quantile([0.05, 0.95])
    if low < 0 or (is_change and values.min() < 0):
        high = max(-low, high)
        return {"z": values.tolist(), "zmin": -high, "zmax": high, "colorscale": DIVERGING}
    return {"z": values.tolist(), "zmin": low, "zmax": high, "colorscale": RISING}
