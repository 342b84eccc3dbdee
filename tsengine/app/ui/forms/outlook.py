"""The controls within the Forecast page's tabs."""

import math
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from tsengine.app.analysis import evaluation, target, totalling
from tsengine.app.analysis.choices import PeriodTarget
from tsengine.app.analysis.horizons import NOUNS, Horizons, period_label, steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.app.content.totals import WAYS
from tsengine.app.ui import controls, show, state
from tsengine.app.ui.forms import selection
from tsengine.cache import cached
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.keys import date_key

MOST_STOPS = 400
FEWEST_OFFERED = 24  # steps ahead
MOST_TYPED = 24  # periods that are offered a target


def horizon(study: Study) -> None:
    """A list in the calendar's words. Its keys are steps, or the period to run to the end of."""
    if not is_dated(study.y.index):
        return
    names = dict(cached(_horizon_names)(study.y))
    shown = study.horizon if study.until is None else str(study.until)
    if study.until:
        names.setdefault(shown, f"To the end of {label(study.until)}")
    elif shown not in names:
        names = {shown: steps_in_words(study.y.index, study.horizon), **names}
    controls.pick("How far ahead", "until", names, shown=shown, changes=horizon_choices)


def horizon_choices(chosen: int | str | None) -> dict[str, Any]:
    if isinstance(chosen, str):
        return {"horizon": None, "until": chosen}
    return {"horizon": chosen, "until": None}


def _horizon_names(y: pd.Series) -> dict[int | str, str]:
    """None reaches further than the history does, but for the shortest."""
    horizons = Horizons(y.index)
    furthest = max(len(y), FEWEST_OFFERED)
    names: dict[int | str, str] = {}
    for steps, words in sorted(horizons.spans().items()):
        if steps <= furthest:
            names[steps] = words
    for period, steps in horizons.ends().items():
        if steps <= furthest:
            names[str(period)] = f"To the end of {label(period)}"
    return names


def totals(study: Study) -> None:
    periods = {by: NOUNS[by].capitalize() for by in totalling.frequencies(study)}
    hidden: dict = {"label_visibility": "collapsed"}
    with st.container(horizontal=True, gap="medium"):
        controls.buttons("By", "totals_by", periods, shown=totalling.frequency(study), **hidden)
        controls.written(
            st.segmented_control,
            "Show the",
            "aggregation of totals",
            study.aggregation,
            lambda how: state.choose(**totalling.aggregation_choices(study, how)),
            options=WAYS,
            format_func=WAYS.get,
            required=True,
            **hidden,
        )
        with st.popover("Target", icon=":material/flag:", key="totals target"):
            _totals_target(study)


def _totals_target(study: Study) -> None:
    _target_series(study, "Take the target from", "Typed figures")
    if target.budget(study) is not None:
        return
    if chosen := study.analysis.view.target_series:
        st.caption(f"“{show.plain(study.name_of(chosen))}” has no future values. Type a target.")
    by = totalling.frequency(study)
    typed = totalling.typed_targets(study)
    for period in totalling.periods(study, by)[:MOST_TYPED]:
        key = date_key(period)
        controls.written(
            partial(st.number_input, value=None),
            f"Target for {period_label(period, in_sentence=True)}",
            f"target {by} {key}",
            typed.get(key),
            partial(_set_target, by, key),
            format="%.10g",
            width=300,
        )


def _set_target(by: Any, period: str, value: float | None) -> None:
    targets = state.study().analysis.view.period_targets
    kept = [each for each in targets if (each.by, each.period) != (by, period)]
    if value is not None:
        kept.append(PeriodTarget(by=by, period=period, value=value))
    state.choose(period_targets=kept, totals_by=by)


def _target_series(study: Study, label: str, otherwise: str) -> None:
    chosen = study.analysis.view.target_series
    if chosen or target.can_have_series(study):
        names = selection.other_names(study, chosen if chosen in study.catalogue else None)
        controls.pick(label, "target_series", names, otherwise, width=300)


def chance_target(study: Study) -> None:
    with st.container(horizontal=True):
        _target_series(study, "What to pass", "A fixed value")
        if not study.analysis.view.target_series:
            controls.number("Value to pass", "target", study.target, format="%g", width=240)


def origin(study: Study) -> None:
    valid = evaluation.origins(study)
    if len(valid) < 2:
        return
    y = study.y
    chosen = evaluation.holdout_origin(study)
    stride = math.ceil(len(valid) / MOST_STOPS)
    stops = sorted({*valid[::stride], valid[-1], chosen})
    names = {len(y) - stop: label(y.index[stop - 1]) for stop in stops}
    shown = len(y) - chosen
    controls.pick("Forecast from", "held_back", names, shown=shown, widget=st.select_slider)


def run_backtest(study: Study) -> None:
    """With a progress bar. The panel then finds the result in the cache."""
    bar = st.empty()

    def progress(done: int, total: int) -> None:
        if done % 5 == 0:
            bar.progress(done / total, "Forecasting from each origin with each model…")

    evaluation.rolling(study, progress)
    bar.empty()
