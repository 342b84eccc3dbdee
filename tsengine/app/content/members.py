"""The Members tab of Model: the forecasts that the default averages, each with its weight."""

import pandas as pd

from tsengine.app.analysis.evaluation import member_centres
from tsengine.app.analysis.study import Study
from tsengine.app.charts.fan import history_shown, member_chart
from tsengine.app.content.items import Items, two_abreast
from tsengine.app.content.key_figures import precision_of, unit_of
from tsengine.blocks import Table, Text, notes
from tsengine.wording import rounded


def items(study: Study) -> Items:
    combined = study.forecast.centre
    members = study.fit.averaged
    centres = member_centres(study)
    ends = [centre.iloc[-1] for centre in centres]
    yield Text("finding", _finding(study, ends))

    shown = pd.concat([history_shown(study.y, study.horizon), combined, *centres])
    room = 0.06 * (shown.max() - shown.min()) or 1.0
    limits = (shown.min() - room, shown.max() + room)
    charts = [
        member_chart(f"{member.fit.name}: {member.weight:.0%}", study.y, centre, combined, limits)
        for member, centre in zip(members, centres, strict=True)
    ]
    yield from two_abreast(charts)

    columns = {
        "Weight (%)": [100 * member.weight for member in members] + [100.0],
        f"Forecast for {study.forecast.when(-1)}": [*ends, combined.iloc[-1]],
    }
    names = pd.Index([member.fit.name for member in members] + ["Combined"], name="Model")
    yield Table("Members", pd.DataFrame(columns, names))
    reading = "The dotted line is the combination. Models with smaller recent errors weigh more."
    yield from notes(reading)
    if study.modelled.transform:
        yield from notes(f"The average is taken after the {study.modelled.transform.name}.")


def _finding(study: Study, ends: list[float]) -> str:
    forecast = study.forecast
    unit = unit_of(study)
    least, most, together = (
        unit.on(rounded(value, precision_of(forecast)))
        for value in (min(ends), max(ends), forecast.centre.iloc[-1])
    )
    return (
        f"For {forecast.when(-1)} the {len(ends)} models say from {least} to {most}, "
        f"and together {together}."
    )
