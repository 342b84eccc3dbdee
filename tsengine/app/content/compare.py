"""Compare: many forecasts as small fans, an overlay, a table and a map, and how they add up."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.earlier import earlier_origin
from tsengine.app.charts.compare import Track, overlay, small_fan, world_map
from tsengine.app.content import compare_tables
from tsengine.app.content.compare_tables import VALUES
from tsengine.app.content.items import Items, Page, Panel
from tsengine.blocks import Caveat, Table, Text, notes
from tsengine.many.hierarchy import MOST_LATE
from tsengine.many.outcome import LARGE_ERROR
from tsengine.results.forecast import VISIBLE
from tsengine.wording import counted, listing, number, quoted_listing

MOST_BEHIND = 300
FEWEST_FOR_QUARTILES = 8
HEADINGS = {
    "name": "Series",
    "flags": "Flags",
    "last": "Last",
    "date": "Forecast for",
    "forecast": "Forecast",
    "adjusted": "Adjusted",
    "own_mean": "Before reconciling",
    "growth": "Growth, %",
    "basis": "Growth is on",
    "lower_95": "95% lower",
    "upper_95": "95% upper",
    "smape": "Error, %",
    "model": "Model",
    "reason": "Why no forecast",
}
GROWTH = (
    "For a series with a season, growth is that of the whole horizon's total or average. For any "
    "other, it is that of the final forecast. The earlier figure must be above zero."
)
FLAGS = (
    "Flags: “own choices” for a series forecast as you set it up, “short” for a short history, "
    "“gaps” for gaps in it, “stale” for a last value that is older than most, “residuals” "
    f"where those fail their check, and “large error” for a past error above {LARGE_ERROR}%."
)
METHODS = {"mint": "Minimum trace", "bottom-up": "Bottom-up"}
EXPLANATIONS = {
    "mint": "Minimum trace (MinT) reconciliation moves all the means until they add up, and moves "
    "the least certain ones furthest. Each interval moves with its mean.",
    "bottom-up": "Bottom-up keeps the mean of each part and adds them up. The interval of a sum is "
    "that of its own forecast, moved to the new mean.",
}


def page(results: BatchResults) -> Page:
    panels = {
        "charts": Panel("Charts", _fans(results)),
        "overlay": Panel("Overlay", _overlay(results)),
        "table": Panel("Table", _tables(results), in_report=True),
    }
    if compare_tables.periods(results):
        panels["grid"] = Panel("By period", compare_tables.grid(results))
    if results.countries:
        panels["map"] = Panel("Map", _map(results))
    if earlier_origin(results.study):
        panels["earlier"] = Panel("Last forecast", compare_tables.misses(results))
    remarks = _on_reconciling(results)
    return Page(finding(results), panels, remarks, compare_tables.values(results)).ranked()


def finding(results: BatchResults) -> str:
    rows = results.rows
    if not results.batch.outcomes:
        return f"{len(rows):,} series {'is' if len(rows) == 1 else 'are'} ready to forecast."
    steps = counted(results.batch.horizon, "step")
    start = f"{rows['forecast'].count():,} of {len(rows):,} series forecast {steps} ahead"
    if results.reconciliation[0]:
        start += ", and reconciled to add up"
    growth = rows["growth"].dropna()
    if len(growth) < 2:
        return f"{start}."
    bases = rows.loc[growth.index, "basis"].unique()
    subject = f"growth on {bases[0]}" if len(bases) == 1 else "growth"
    if len(growth) < FEWEST_FOR_QUARTILES:
        ends = (growth.idxmin(), growth.idxmax())
        low, high = (f"{number(growth[key], 2)}% for {results.names[key]}" for key in ends)
        return f"{start}: {subject} runs from {low} to {high}."
    low, middle, high = (number(growth.quantile(q), 2) for q in (0.25, 0.5, 0.75))
    return f"{start}: median {subject} is {middle}%, and the middle half {low}% to {high}%."


def _track(results: BatchResults, key: str) -> Track:
    return Track(results.names[key], results.history(key), results.future(key))


def _fans(results: BatchResults) -> Items:
    """Yield the name and the fan, or the reason for none, of each series on the page."""
    for key in results.on_page:
        yield Text("heading", results.names[key])
        reason = results.rows.at[key, "reason"]
        yield Text("plain", reason) if reason else small_fan(_track(results, key))
    unit = f"Unit: {results.unit}. " if results.unit else ""
    dashes = "A dashed line is the adjusted forecast. " if results.adjusted else ""
    yield from notes(f"{unit}The bands hold 80% and 95%. {dashes}{FLAGS}")


def _overlay(results: BatchResults) -> Items:
    is_indexed = results.study.analysis.comparing.indexed
    dates = results.history(results.on_page[0]).index.dtype
    tracks = {}
    for key in dict.fromkeys([*results.on_page, *list(results.names)[:MOST_BEHIND]]):
        track = _track(results, key)
        if track.history.index.dtype != dates:
            continue
        if not is_indexed:
            tracks[key] = track
        elif track.history.iloc[-1] > 0:
            tracks[key] = track.indexed()
    left_out = [results.names[key] for key in results.on_page if key not in tracks]
    named = [tracks.pop(key) for key in results.on_page if key in tracks]
    if named:
        unit = "last value = 100" if is_indexed else results.unit or "value"
        alt = f"{listing((track.name for track in named), 6)} on one chart. {finding(results)}"
        yield overlay(alt, named, unit, list(tracks.values()))
        reading = "Each forecast is dotted, within its 80% band."
        if tracks:
            reading += f" In grey: {len(tracks):,} series from other pages."
        yield from notes(reading)
    if left_out:
        why = "another kind of dates"
        if is_indexed:
            why += ", or a last value at or below zero"
        yield from notes(f"Left out for having {why}: {listing(left_out, 6)}.")


def _tables(results: BatchResults) -> Items:
    """Yield the tables of results, each indexed by the keys of its series.

    A table on screen sorts an empty cell as zero, so rows that lack a figure get their own table.
    """
    rows = results.rows.filter(HEADINGS).rename_axis("Key")
    choices = results.study.analysis.comparing
    if choices.sorted_by in rows:
        rows = rows.sort_values(choices.sorted_by, ascending=not choices.descending, kind="stable")
    has_forecast = rows["forecast"].notna()
    has_growth = rows["growth"].notna()
    has_error = rows["smape"].notna()
    has_failed = rows["reason"] != ""
    groups = {
        "Forecasts": has_growth & has_error,
        "Too short to measure the error": has_growth & ~has_error,
        "No growth rate": has_forecast & ~has_growth,
        "No forecast": has_failed,
        "Not yet forecast": ~has_forecast & ~has_failed,
    }
    for title, is_member in groups.items():
        if is_member.any():
            members = rows[is_member]
            is_filled = (members.notna() & (members != "")).any()
            yield Table(title, members.loc[:, is_filled].rename(columns=HEADINGS))
    if has_forecast.any():
        yield from notes(f"{GROWTH} The error is the sMAPE of one holdout. {FLAGS}")


def _map(results: BatchResults) -> Items:
    column = results.study.analysis.comparing.mapped if results.batch.outcomes else "last"
    title = HEADINGS[column]
    if results.unit and column != "growth":
        title += f", {results.unit}"
    rows = results.rows.loc[list(results.countries)].rename(results.countries)
    labels = rows["name"] + ": " + rows[column].map(number)
    if column != "last":
        labels += " by " + rows["date"]
    alt = f"World map: {title}. {finding(results)}"
    yield world_map(alt, rows[column].rename(title), labels, is_change=column == "growth")
    yield from notes(
        "Grey: no value. The smallest states are in the table only. Colours stop at the 5th and "
        "95th percentiles. Outlines: Natural Earth."
    )


def _on_reconciling(results: BatchResults) -> Iterator[str]:
    grouping = results.plan.grouping
    if not grouping:
        return
    batch = results.batch
    reconciled, problem = results.reconciliation
    if problem:
        yield Caveat(f"These forecasts are not reconciled, and so do not add up. {problem}")
    elif not reconciled:
        yield "The forecasts will be reconciled to add up once all of them are made."
    else:
        yield EXPLANATIONS[results.study.analysis.comparing.reconciliation]
        total = batch.outcomes[results.plan.keys[0]].column("mean")
        parts = sum(batch.outcomes[key].column("mean") for key in grouping.parts)
        if total.min() > 0:
            miss = number(100 * np.abs(parts / total - 1).max(), 2)
            yield f"Before reconciling, the parts missed the total by up to {miss}%."
    given = [key for key in batch.sums if key in grouping.given.values()]
    if totals := [key for key in given if key not in grouping.parts]:
        names = quoted_listing(totals)
        yield Caveat(f"The parts do not add up to {names} in your data, so their sum is used.")
    if ragged := [key for key in given if key in grouping.parts]:
        yield Caveat(
            f"The latest values of {quoted_listing(ragged)} are missing. Up to {MOST_LATE} are "
            "estimated, and a part that has been silent for longer counts as closed."
        )


def beside_own(results: BatchResults, with_table: bool) -> Items:
    """Set the reconciled forecast of the series on screen beside its own, if the two differ."""
    study = results.study
    future = results.future(study.key)
    if future is None or not results.reconciliation[0] or study.key in results.batch.sums:
        return
    own = study.forecast.mean
    if np.allclose(own, future["mean"], rtol=VISIBLE, atol=0):
        return
    yield Text(
        "plain",
        f"Reconciled on Compare, so that all the groups add up, the mean for "
        f"{study.forecast.when(-1)} is {number(future['mean'].iloc[-1])}. On its own it is "
        f"{number(own.iloc[-1])}.",
    )
    if with_table:
        table = future[["forecast", "lower_95", "upper_95"]].rename(columns=VALUES)
        table = table.rename(columns={"Forecast": "Reconciled mean"})
        yield Table("Reconciled", pd.concat([own.rename("Own mean"), table], axis=1))
