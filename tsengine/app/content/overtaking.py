"""The Chance tab, when its target is another series."""

import pandas as pd

from tsengine.app.analysis import target
from tsengine.app.analysis.study import Study
from tsengine.app.charts.compare import Track, overlay
from tsengine.app.charts.fan import chance_chart
from tsengine.app.content.items import Items
from tsengine.blocks import Table, Text, notes
from tsengine.data.timeaxis import label
from tsengine.relate.overtaking import Overtaking
from tsengine.results.forecast import Forecast
from tsengine.wording import number

HEIGHT = 300
FEWEST_SHOWN = 30  # values of each history


def items(study: Study, key: str) -> Items:
    result = target.passing(study, key)
    yield Text("finding", result.finding)
    start = result.y.index[-max(FEWEST_SHOWN, 2 * study.horizon) :][0]
    start = min(start, result.target.index[-1])
    tracks = [
        _track(result.y.loc[start:], result.forecast),
        _track(result.target.loc[start:], result.target_forecast),
    ]
    alt = f"{result.y.name} and {result.target.name}, each with its forecast and 80% band"
    yield [
        overlay(alt, tracks, study.unit, height=HEIGHT),
        chance_chart(result.chances, result.finding),
    ]
    yield from notes(
        _correlation_note(result),
        f"{result.target.name} is forecast automatically, from its values up to "
        f"{label(result.target.index[-1])}. The bands hold 80%.",
    )
    headings = {"at": "At this date, %", "up_to": "At some time up to it, %"}
    yield Table("Chance of passing", (100 * result.chances).rename(columns=headings))


def _track(y: pd.Series, forecast: Forecast) -> Track:
    future = forecast.interval(80).add_suffix("_80").assign(forecast=forecast.centre)
    return Track(str(y.name), y, future)


def _correlation_note(result: Overtaking) -> str:
    if result.correlation is None:
        return (
            "The two share too few dates to see how they move together, so they are unrelated here."
        )
    return (
        f"Their past errors have a correlation of {number(round(result.correlation, 2))}, and so "
        "do the shocks in the simulated futures that these chances are counted from."
    )
