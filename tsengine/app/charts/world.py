"""A map of the world, with a value for each country."""

import json
from functools import cache
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import GREY, Trace, faded, text
from tsengine.data.examples import BUNDLE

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
    layout = {
        "meta": alt,
        "geo": GLOBE,
        "height": 400,
        "dragmode": False,
        "margin": dict.fromkeys("lrtb", 0),
    }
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
