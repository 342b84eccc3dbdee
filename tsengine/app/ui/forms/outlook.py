"""The Forecast page's controls: the horizon, each tab's own, adjustments and assumptions."""

import math
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from tsengine.app.analysis import evaluation, target, totalling
from tsengine.app.analysis.choices import PeriodTarget
from tsengine.app.analysis.horizons import MOST_STEPS, NOUNS, Horizons, period_label, steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.app.content import adjustments
from tsengine.app.content.totals import WAYS
from tsengine.app.ui import controls, hidden_findings, show, state
from tsengine.app.ui.forms import selection
from tsengine.app.ui.typed_numbers import as_typed, typed_number
from tsengine.automatic.segments import date_ranges
from tsengine.cache import cached
from tsengine.data.description import AGGREGATION_WORDS
from tsengine.data.kinds import KINDS
from tsengine.data.timeaxis import future_index, label
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.keys import date_key
from tsengine.errors import AnalysisError
from tsengine.results.adjustments import LONGEST_REASON, Adjustment
from tsengine.wording import number

MOST_STOPS = 400
FEWEST_OFFERED = 24  # steps ahead
MOST_TYPED = 24  # periods that are offered a target
ADJUSTMENT_KINDS = {"per_cent": "Change by (%)", "value": "Set to"}
ADJUSTMENT_FIELDS = ("first", "last", "kind", "amount", "reason")


def horizon(study: Study) -> None:
    """Offer horizons in calendar terms, keyed by their steps or by the period they end with."""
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
    """Name the horizons on offer. Only short ones may be longer than the history."""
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
    _target_series(study, "Target comes from", "Values that I type")
    if target.budget(study) is not None:
        return
    if chosen := study.analysis.view.target_series:
        st.caption(f"“{show.plain(study.name_of(chosen))}” has no future values. Type a target.")
    by = totalling.frequency(study)
    typed = totalling.typed_targets(study)
    for period in study.whole_periods[by][:MOST_TYPED]:
        key = date_key(period)
        controls.written(
            st.text_input,
            f"Target for {period_label(period, in_sentence=True)}",
            f"target {by} {key}",
            as_typed(typed.get(key)),
            partial(_set_target, by, key),
            width=300,
        )


def _set_target(by: Any, period: str, text: str) -> None:
    targets = state.study().analysis.view.period_targets
    kept = [each for each in targets if (each.by, each.period) != (by, period)]
    with state.refusable():
        if text.strip():
            near = totalling.table(state.study())["total"].abs().mean()
            kept.append(PeriodTarget(by=by, period=period, value=typed_number(text, near)))
        state.choose(period_targets=kept, totals_by=by)


def _target_series(study: Study, label: str, otherwise: str) -> None:
    chosen = study.analysis.view.target_series
    if chosen or target.can_have_series(study):
        names = selection.other_names(study, chosen if chosen in study.catalogue else None)
        controls.pick(label, "target_series", names, otherwise, width=300)


def chance_target(study: Study) -> None:
    with st.container(horizontal=True):
        _target_series(study, "Compare with", "A fixed value")
        if not study.analysis.view.target_series:
            controls.decimal("Target value", "target", study.target, width=240)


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
    """Run the backtest with a progress bar. The panel then finds the result in the cache."""
    bar = st.empty()

    def progress(done: int, total: int) -> None:
        if done % 5 == 0:
            bar.progress(done / total, "Forecasting from each origin with each model…")

    evaluation.rolling(study, progress)
    bar.empty()


def adjustments_form(study: Study) -> None:
    made = study.analysis.view.adjustments
    draft = adjustments.draft(study)
    first, last, reason = (draft.first, draft.last or "", draft.reason) if draft else ("", "", "")
    # New keys empty the form once an adjustment is added. A refusal leaves what was typed.
    keys = {name: f"adjustment {name} {len(made)} {first}" for name in ADJUSTMENT_FIELDS}
    example = f"e.g. {date_key(study.forecast.index[0])}"
    why = "A day, month, quarter or year: 2025-05-14, 2025-06, 2025Q3 or 2025."
    with (
        st.form("new adjustment", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("From", first, key=keys["first"], placeholder=example, help=why, width=130)
        st.text_input("To", last, key=keys["last"], placeholder="Optional", width=110)
        st.selectbox(
            "Adjustment",
            ADJUSTMENT_KINDS,
            format_func=ADJUSTMENT_KINDS.__getitem__,
            key=keys["kind"],
            width=145,
        )
        st.text_input("Amount", key=keys["amount"], width=110)
        st.text_input("Reason", reason, LONGEST_REASON, key=keys["reason"], width=170)
        st.form_submit_button("Adjust", on_click=_add_adjustment, args=[keys], type="primary")
    with st.container(horizontal=True):
        for position, each in enumerate(made):
            controls.remove(each.label, "adjustments", position, "adjustment")


def _add_adjustment(keys: dict[str, str]) -> None:
    """Add the typed adjustment, and lengthen the forecast if it does not reach that far."""
    first, last, kind, amount, reason = (st.session_state[keys[name]] for name in ADJUSTMENT_FIELDS)
    study = state.study()
    with state.refusable():
        make = partial(Adjustment, first, last.strip() or None, reason=reason.strip())
        future = future_index(study.y.index, MOST_STEPS)
        steps = np.flatnonzero(make(per_cent=0).shares(future)) + 1
        usual = study.y.abs().mean() * (len(steps) if study.aggregation == "sum" else 1)
        near = usual if kind == "value" else None  # which tells whether 9,000 is 9000 or 9
        change: dict = {kind: typed_number(amount, near) if amount.strip() else None}
        new = make(**change)
        if not len(steps):
            raise AnalysisError(
                f"“{new.label}” covers no date that can be forecast. The forecast starts at "
                f"{date_key(future[0])}."
            )
        longer = {"horizon": int(steps[-1]), "until": None} if steps[-1] > study.horizon else {}
        analysis = study.analysis.choose(**longer)
        analysis = analysis.choose(adjustments=(*analysis.view.adjustments, new))
        _ = replace(study, analysis=analysis).adjusted  # refuse one that cannot be applied
        state.adopt(analysis, asked=longer)


def assumptions_form(study: Study) -> None:
    view = study.analysis.view
    with st.expander("Bounds and dates to ignore", key="assumptions"):
        kinds = {key: words.capitalize() for key, words in KINDS.items()}
        controls.pick("The series is", "nature", kinds, "Automatic")
        if totalling.frequencies(study):
            _aggregation(study)
        assumed = study.common_assumptions
        left, right = st.columns(2)
        with left:
            _bound("Lower bound", "lower", assumed.lower)
        with right:
            _bound("Upper bound", "upper", assumed.upper)
        if view.lower is None and (assumed.lower == 0 or not view.floor):
            controls.bound(st.toggle, "Cannot go below zero", "floor")
        _ignored(study)
        if study.specification.adapts:
            why = "This stops outliers, level shifts and unusual periods from distorting the fit."
            controls.bound(st.toggle, "Adjust for outliers", "discount", help=why)


def _aggregation(study: Study) -> None:
    automatic = "Automatic"
    if study.analysis.view.totals_as is None:
        automatic += f": {AGGREGATION_WORDS.get(study.aggregation or '', 'undecided')}"
    controls.pick(
        "Combine values over time by their",
        "totals_as",
        {how: words.capitalize() for how, words in AGGREGATION_WORDS.items()},
        automatic,
        changes=partial(totalling.aggregation_choices, study),
        help="This applies to totals, and to conversions to a lower frequency.",
    )


def _bound(title: str, name: str, automatic: float) -> None:
    blank = "None" if abs(automatic) == float("inf") else f"Auto: {number(automatic)}"
    controls.decimal(title, name, placeholder=hidden_findings.words(blank, "Auto"))


def _ignored(study: Study) -> None:
    index = study.y.index
    first, last = (date_key(index[place]) for place in (-3, -1))
    controls.bound(
        st.text_input,
        "Dates to ignore",
        "ignored",
        ", ".join(study.analysis.view.ignored),
        _typed_dates,
        placeholder=f"e.g. {first} to {last}",
        help="Separate dates or ranges with commas. The model treats their values as missing.",
    )


def _typed_dates(text: str | None) -> dict[str, Any]:
    entries = [entry.strip() for entry in re.split("[,;]", text or "")]
    return {"ignored": date_ranges([entry for entry in entries if entry])}
