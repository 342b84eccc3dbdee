"""Charts of the calendar model's effects, each with its 95% interval."""

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.charts.base import (
    BLUE,
    axis,
    band,
    dots,
    faded,
    figure,
    line,
    panels,
    rule,
    text,
    whiskers,
)

HEIGHT = 260


def week_chart(week: pd.DataFrame, unit: str) -> go.Figure:
    names = [name[:3] for name in week.index]
    bars = whiskers(week["effect"], week, BLUE)
    points = dots(names, week["effect"].to_numpy(), "Effect", size=10, error_y=bars)
    part = ("Weekdays", [points], {"type": "category"}, axis(unit))
    return panels("The effect of each weekday.", [part], height=HEIGHT, shapes=[rule(0)])


def year_chart(year: pd.DataFrame, unit: str) -> go.Figure:
    traces = [
        *band(year["lower"], year["upper"], "95% interval", faded(BLUE, 0.2)),
        line(year["effect"], "Effect"),
    ]
    months = {"type": "date", "tickformat": "%b", "hoverformat": "%d %B"}
    part = ("The year", traces, months, axis(unit))
    return panels("The effect of the time of year.", [part], height=HEIGHT, shapes=[rule(0)])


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
        shapes=[rule(0, "y")],
        hovermode="y unified",
    )
