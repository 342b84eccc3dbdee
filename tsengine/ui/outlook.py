"""The panels of the Forecast page. One with a finding of its own puts it in `headline`."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tsengine.analysis import findings, modelling, tables, trials
from tsengine.analysis.sources import scenario_upload
from tsengine.analysis.study import Study
from tsengine.charts import fan as charts
from tsengine.data.timeaxis import label
from tsengine.models.regression import date_key
from tsengine.ui import controls, show, state
from tsengine.wording import number

MOST_STOPS = 400


def fan(study: Study, headline: DeltaGenerator) -> None:
    paths = study.analysis.view.paths
    show.chart(charts.fan_chart(study.y, study.forecast, study.unit, study.levels, paths))
    show.notes(findings.on_forecast(study))


def table(study: Study, headline: DeltaGenerator) -> None:
    show.table(tables.forecast(study), "The forecast, with its intervals")
    show.notes([findings.on_standard_errors(study)])


def chance(study: Study, headline: DeltaGenerator) -> None:
    target = findings.target(study)
    controls.bound(st.number_input, "Chance of passing", "target", target, format="%g", width=240)
    chances, finding = findings.chance_of_passing(study)
    show.finding(finding, headline)
    show.chart(charts.chance_chart(chances, finding))


def growth(study: Study, headline: DeltaGenerator) -> None:
    lag = study.seasons.lag
    rates = study.forecast.growth(study.y, lag, study.levels)
    show.chart(charts.growth_chart(study.y, rates, lag, study.levels))
    show.table(rates, "The forecast as growth rates")


def scenario(study: Study, headline: DeltaGenerator) -> None:
    outlook = study.outlook
    assert outlook is not None
    dates, keys = [date_key(stamp) for stamp in outlook.values.index], list(outlook.values)
    widget = f"scenario {st.session_state.get('scenario edits', 0)}"

    def edited() -> None:
        values = study.scenario
        for row, cells in st.session_state[widget]["edited_rows"].items():
            for column, value in cells.items():
                typed = values.get(key := keys[int(column)], {}) | {dates[int(row)]: value}
                values[key] = {date: x for date, x in typed.items() if x is not None}
        st.session_state["scenario edits"] = st.session_state.get("scenario edits", 0) + 1
        with state.refusable():
            modelling.predicted(study.fit, study.horizon, study.analysis.view.textbook, values)
            state.choose(scenario=state.receive(scenario_upload(values)))

    st.markdown(show.plain(outlook.finding))
    st.caption(
        "Type or paste over any value. Typed values stay out of the address, so to keep them past "
        "a reload, use Share."
    )
    # Columns go by number, as the editor gives some names a meaning of its own.
    cells: dict[str, pd.Series] = {}
    columns = {}
    for i, key in enumerate(keys):
        cells |= {f"{i}": outlook.values[key], f"{i} from": outlook.origins[key]}
        rounding = f"%{tables.number_format(outlook.values[key])}"
        columns[f"{i}"] = st.column_config.NumberColumn(show.WORD_JOINER + key, format=rounding)
        columns[f"{i} from"] = st.column_config.TextColumn("From", disabled=True)
    st.data_editor(
        pd.DataFrame(cells).set_axis(dates),
        column_config=columns,
        disabled=["_index"],
        key=widget,
        on_change=edited,
        alt="Future values of the other series",
    )


def holdout(study: Study, headline: DeltaGenerator) -> None:
    valid, y = trials.origins(study), study.y
    with st.spinner("Forecasting from the past…", show_time=True):
        result = trials.holdout(study)
    origin = len(result.history)
    show.finding(result.finding, headline)
    scores = result.scores.dropna().items()
    show.figures({name: f"{x:.0f}%" if "coverage" in name else number(x, 3) for name, x in scores})
    show.chart(charts.holdout_chart(result, study.unit, study.levels))
    if len(valid) > 1:
        stops = sorted({*valid[:: -(-len(valid) // MOST_STOPS)], valid[-1], origin})
        names = {len(y) - stop: label(y.index[stop - 1]) for stop in stops}
        controls.pick(
            "Forecast from", "held_back", names, shown=len(y) - origin, widget=st.select_slider
        )
    show.notes(trials.caveats(study))


def backtest(study: Study, headline: DeltaGenerator) -> None:
    bar = st.empty()

    def progress(done: int, total: int) -> None:
        if done % 5 == 0:
            bar.progress(done / total, "Forecasting from each origin with each model…")

    result = trials.rolling(study, progress)
    bar.empty()
    show.finding(result.finding, headline)
    short = dict.fromkeys(["MASE", "sMAPE"], st.column_config.NumberColumn(format="%.3f"))
    show.table(result.table, "Backtest errors by model", column_config=short, height="content")
    show.chart(charts.error_chart(result, study.unit))
    first, last = (label(origin) for origin in result.origins[[0, -1]])
    failures = [f"{name} is left out. {why}" for name, why in result.failures.items()]
    design = f"Origins: {len(result.origins)}, from {first} to {last}. Steps: {result.horizon}."
    show.notes([design, *trials.caveats(study, rolling=True), *failures])
