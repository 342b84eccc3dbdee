"""A forecast on one page, for a reader who wants the answer and not the method."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from tsengine.app.analysis import evaluation, totalling
from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.app.content import data, forecast, key_figures, totals
from tsengine.blocks import Table, Text, Tiles
from tsengine.errors import AnalysisError
from tsengine.wording import chance_in_words, counted, number, precision, rounded

MOST_TOTALS = 8
MOST_COLUMNS = 8  # that fit the page
MOST_DATES = 5  # after the first
SIMILAR = 0.05  # errors within this share of each other


class Brief(NamedTuple):
    headline: str
    cautions: list[str]
    tiles: Tiles
    fan: go.Figure
    table: Table  # of text: the totals, or else some of the forecast's dates
    record: list[str]
    assumed: list[str]


def title(study: Study) -> str:
    return study.analysis.wording.report_title or f"Forecast: {study.y.name}"


def brief(study: Study) -> Brief:
    warned = cautions(study)
    return Brief(
        headline=key_figures.headline(study),
        cautions=warned,
        tiles=key_figures.tiles(study),
        fan=forecast.fan_chart(study),
        table=_table(study),
        record=[words for words in _record(study) if words],
        assumed=[words for words in _assumed(study) if words and words not in warned],
    )


def cautions(study: Study) -> list[str]:
    """Collect the warnings that the Forecast page highlights."""
    found = [data.typing_error_warning(study.suspect_values), *forecast.page(study).problems]
    if _has_totals(study):
        texts = [item for item in totals.items(study) if isinstance(item, Text)]
        found += [text.words for text in texts if text.kind == "problem"]
    return [words for words in dict.fromkeys(found) if words]


def _has_totals(study: Study) -> bool:
    """Tell whether the forecast completes at least one period that it can be totalled by."""
    if study.aggregation is None or not totalling.frequencies(study):
        return False
    return not study.whole_periods[totalling.frequency(study)].empty


def totals_table(study: Study) -> Table | None:
    """Build the Totals table, adding shorter periods that fit unless the user chose one."""
    if not _has_totals(study):
        return None
    table = totals.table(study)
    if study.analysis.view.totals_by:
        return table
    offered = totalling.frequencies(study)
    room = MOST_TOTALS - len(table.frame)
    for shorter in offered[: offered.index(totalling.frequency(study))]:
        if 1 < len(study.whole_periods[shorter]) <= room:
            finer = totals.table(replace(study, analysis=study.analysis.choose(totals_by=shorter)))
            return table._replace(frame=pd.concat([finer.frame, table.frame]))
    return table


def _table(study: Study) -> Table:
    by_period = totals_table(study)
    if by_period:
        frame = by_period.frame.iloc[:MOST_TOTALS]
        frame = frame.drop(columns=frame.filter(regex="Adjusted .*(lower|upper|gap)").columns)
        frame = frame.iloc[:, :MOST_COLUMNS]
        caption = f"{frame.columns[0]}s by period"
        part = f"the first {len(frame)} of {len(by_period.frame):,}"
        is_whole = len(frame) == len(by_period.frame)
    else:
        frame = _some_dates(study)
        caption = "The forecast"
        part = f"at {len(frame)} of its {study.horizon:,} dates"
        is_whole = len(frame) == study.horizon
    if study.stated_unit:
        caption += f" ({study.stated_unit})"
    if not is_whole:
        caption += f", {part}"
    return Table(caption, _in_words(frame, study.level))


def _some_dates(study: Study) -> pd.DataFrame:
    """Select the first forecast date, and evenly spaced ones up to the last."""
    stride = math.ceil(study.horizon / MOST_DATES)
    steps = sorted({0, *range(study.horizon - 1, 0, -stride)})
    frame = study.forecast.interval(study.level).add_prefix(f"{study.level:g}% ")
    frame.insert(0, "Forecast", study.forecast.centre)
    if study.adjusted:
        frame["Adjusted"] = study.adjusted.centre
    dates = pd.Index([study.forecast.when(step) for step in steps], name="Date")
    return frame.iloc[steps].set_axis(dates)


def _in_words(frame: pd.DataFrame, level: float) -> pd.DataFrame:
    """Format each row with as many digits as the width of its interval supports."""
    lower = f"{level:g}% lower"
    upper = f"{level:g}% upper"

    def written(row: pd.Series) -> pd.Series:
        width = precision([row.iloc[0]], [row[upper] - row[lower]])
        return row.map(lambda value: "" if pd.isna(value) else rounded(value, width))

    words = frame.apply(written, axis=1)
    if "Target" in frame:  # which is known exactly
        words["Target"] = frame["Target"].map(lambda value: number(value, 6), "ignore").fillna("")
    for name, chances in frame.filter(like=" (%)").items():
        words[name] = (chances / 100).map(chance_in_words, na_action="ignore").fillna("")
    words.insert(1, f"{level:g}% interval", words.pop(lower) + " to " + words.pop(upper))
    return words.rename(columns=lambda name: name.removesuffix(" (%)"))


def _record(study: Study) -> Iterator[str]:
    """Describe how the same method did in a backtest."""
    try:
        result = evaluation.track_record(study)
    except AnalysisError:
        yield "The history is too short to test this method on past data."
        return
    if evaluation.OWN in result.failures:
        yield f"This method could not be tested on past data. {result.failures[evaluation.OWN]}"
        return
    own = result.table.loc[evaluation.OWN]
    if pd.isna(own["MAE"]):
        yield "Too many values are missing to test this method on past data."
        return
    span = evaluation.span_of(result)
    yield (
        f"The same method was tested from {counted(len(result.origins), 'earlier date')} ({span}), "
        f"each time forecasting {steps_in_words(study.y.index, result.horizon)} ahead."
    )
    miss = key_figures.unit_of(study).on_difference(number(own["MAE"], 3))
    yield f"Its average error was {miss}{_against_simple_rules(study, result.table['MAE'])}."
    yield f"Its 95% prediction intervals contained {own['95% coverage']:.0f}% of the actual values."
    if not result.conclusive:
        yield "The history is short, so these figures are only a rough guide."
    plan = evaluation.backtest_plan(study)
    yield from (plan.warning, plan.shortcut, evaluation.hindsight(study))


def _against_simple_rules(study: Study, misses: pd.Series) -> str:
    """Return a clause that compares the method's MAE with that of the best naive benchmark."""
    simple = misses.drop(evaluation.OWN)
    if not simple.min() > 0:
        return ""
    rule = evaluation.simple_rules(study)[simple.idxmin()]
    excess = misses[evaluation.OWN] / simple.min() - 1
    if abs(excess) < SIMILAR:
        return f", about the same as the error from {rule}"
    side = "smaller" if excess < 0 else "larger"
    return f", {abs(excess):.0%} {side} than the error from {rule}"


def _assumed(study: Study) -> Iterator[str]:
    yield "Past patterns will continue. The model knows nothing of events outside the data."
    yield from forecast.assumptions(study)
    yield f"Model: {study.model_name}."
    if not study.forecast.is_calibrated and not study.fit.has_measured_intervals:
        yield "The intervals assume that the model is exactly right, so they may be too narrow."
