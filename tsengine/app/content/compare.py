"""Compare: many forecasts as small fans, an overlay, a table and a map, and how they add up."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.batch_scopes import shared_measure
from tsengine.app.analysis.earlier import earlier_comparison
from tsengine.app.charts.compare import Track, overlay, small_fan, world_map
from tsengine.app.content import compare_tables
from tsengine.app.content.compare_tables import HEADINGS
from tsengine.app.content.items import Items, Page, Panel
from tsengine.blocks import Caveat, Table, Text, notes
from tsengine.many.hierarchy import MOST_LATE
from tsengine.many.outcome import LARGE_ERROR
from tsengine.resources import toml_beside
from tsengine.wording import counted, listing, lower_first, number, quoted_listing

MOST_BEHIND = 300
FEWEST_FOR_QUARTILES = 8
NOTES = toml_beside(__file__)["notes"]
FLAGS = toml_beside(__file__)["flags"]


def page(results: BatchResults) -> Page:
    panels = {
        "charts": Panel("Charts", _fans(results)),
        "overlay": Panel("Overlay", _overlay(results)),
        "table": Panel("Table", _tables(results), in_report=True),
    }
    if compare_tables.periods(results.history(results.keys[0]).index):
        panels["grid"] = Panel("By period", compare_tables.grid(results))
    if results.countries:
        panels["map"] = Panel("Map", _map(results))
    if earlier_comparison(results.study):
        panels["earlier"] = Panel("Last forecast", compare_tables.misses(results))
    remarks = _on_reconciling(results)
    return Page(finding(results), panels, remarks, compare_tables.values(results)).ranked()


def finding(results: BatchResults) -> str:
    rows = results.rows
    if not results.batch.outcomes:
        return f"{len(rows):,} series {'is' if len(rows) == 1 else 'are'} ready to forecast."
    count = rows["forecast"].count()
    start = (
        f"{count:,} of {len(rows):,} series {'is' if count == 1 else 'are'} forecast "
        f"{counted(results.batch.horizon, 'step')} ahead"
    )
    if results.reconciliation[0]:
        start += " and reconciled to add up"
    growth = rows["growth"].dropna()
    given = results.plan.grouping.parts if results.plan.grouping else results.keys
    if len(growth) < 2 or shared_measure(results.study.dataset, given) is None:
        return f"{start}."
    bases = rows.loc[growth.index, "basis"].unique()
    subject = f"Growth from {bases[0]}" if len(bases) == 1 else "Growth"
    if len(growth) < FEWEST_FOR_QUARTILES:
        ends = (growth.idxmin(), growth.idxmax())
        low, high = (f"{number(growth[key], 2)}% for {results.names[key]}" for key in ends)
        return f"{start}. {subject} ranges from {low} to {high}."
    low, middle, high = (number(growth.quantile(q), 2) for q in (0.25, 0.5, 0.75))
    spread = f"quartiles {low}% and {high}%"
    return f"{start}. The median {lower_first(subject)} is {middle}% ({spread})."


def _legend(flags: pd.Series) -> str:
    """Explain the flags that these series have, if there are any."""
    raised = set(flags.str.split(", ").sum())
    legend = " ".join(f"“{flag}” means that {FLAGS[flag]}." for flag in FLAGS if flag in raised)
    return legend.format(large_error=LARGE_ERROR)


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
    legend = _legend(results.rows.loc[results.on_page, "flags"])
    bands = "The bands are 80% and 95% prediction intervals. " if results.batch.outcomes else ""
    yield from notes(f"{unit}{bands}{dashes}{legend}")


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
        if results.batch.outcomes:
            yield from notes("The dotted lines are the forecasts, with their 80% intervals.")
        if tracks:
            yield from notes(f"The grey lines are {len(tracks):,} series from the other pages.")
    if left_out:
        why = "a different frequency"
        if is_indexed:
            why += ", or a last value of zero or less"
        yield from notes(f"Series with {why} are left out: {listing(left_out, 6)}.")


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
        yield from notes(f"{NOTES['table']} {_legend(rows['flags'])}")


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
    yield from notes(NOTES["map"])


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
        yield NOTES[results.study.analysis.comparing.reconciliation]
        total = batch.outcomes[results.plan.keys[0]].column("mean")
        parts = sum(batch.outcomes[key].column("mean") for key in grouping.parts)
        if total.min() > 0:
            miss = number(100 * np.abs(parts / total - 1).max(), 2)
            yield f"Before reconciling, the parts and the total differed by up to {miss}%."
    given = [key for key in batch.sums if key in grouping.given.values()]
    if totals := [key for key in given if key not in grouping.parts]:
        names = quoted_listing(totals)
        yield Caveat(f"The parts do not add up to {names} in your data, so their sum is used.")
    if ragged := [key for key in given if key in grouping.parts]:
        yield Caveat(
            f"The latest values of {quoted_listing(ragged)} are missing. Up to {MOST_LATE} "
            "missing values are estimated. A series that has more is treated as discontinued."
        )
