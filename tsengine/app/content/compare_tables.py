"""Compare's grid by period, its check of the last forecast, and its sheets of values."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.earlier import (
    ADJUSTED_THEN,
    ForecastOutcome,
    earlier_comparison,
    outcome_against,
)
from tsengine.app.analysis.peers import period_totals
from tsengine.app.content.items import Items
from tsengine.blocks import Table, Text, notes
from tsengine.data.timeaxis import coarser_frequencies, frequency_name, label
from tsengine.data.timeaxis.days import is_dated, local_times
from tsengine.data.timeaxis.frequencies import periods_of
from tsengine.errors import AnalysisError
from tsengine.many.outcome import BYTES_A_ROW
from tsengine.resources import toml_beside
from tsengine.results.totals import PERIODS_A_YEAR
from tsengine.wording import number

PERIODS = {"monthly": "Month", "quarterly": "Quarter", "yearly": "Year"}
MOST_PERIODS = 36
FIRST_YEAR = 1900  # a spreadsheet has no earlier dates
HEADINGS = toml_beside(__file__)["by_series"]
VALUES = toml_beside(__file__)["by_date"]


def periods(index: pd.Index) -> dict[str, str]:
    """Return the periods by which the grid can show a series with these dates, finest first."""
    possible = [frequency_name(index), *coarser_frequencies(index)]
    return {name: noun for name, noun in PERIODS.items() if name in possible}


def grid(results: BatchResults) -> Items:
    table = _grid(results)
    if table.empty:
        yield Text("plain", "The forecasts do not yet cover a whole period. Try more steps ahead.")
        return
    yield Table("By period", table.assign(Series=pd.Series(results.names))[["Series", *table]])
    yield from notes(
        "Each figure combines the forecast means with any values that are already known. Flows "
        "such as sales are added up, and levels such as prices are averaged. A week belongs to the "
        "period of its date, so a month can have four or five weeks."
    )
    if left_out := len(results.keys) - len(table):
        yield from notes(f"Series with no figure for these periods are left out ({left_out:,}).")


def _grid(results: BatchResults) -> pd.DataFrame:
    """Tabulate the forecast for each period, any adjusted one, and the figure a year earlier."""
    offered = periods(results.history(results.keys[0]).index)
    chosen = results.study.analysis.comparing.grid_by
    by = chosen if chosen and chosen in offered else next(iter(offered), "")
    statistical = {}
    adjusted = {}
    starts = []
    for key in results.keys:
        outcome = results.outcomes.get(key)
        if not outcome or outcome.dates is None or by not in periods(results.history(key).index):
            continue
        y, how = results.batch.whole(key)
        if how:
            starts.append(periods_of(outcome.dates, by)[0])
            statistical[key] = pd.concat([y, pd.Series(outcome.column("mean"), outcome.dates)]), how
            if key in results.adjusted:
                adjusted[key] = pd.concat([y, results.adjusted[key].mean]), how
    totals = period_totals(statistical, by)
    changed = period_totals(adjusted, by).reindex_like(totals).fillna(totals)
    first = pd.Series(starts, totals.index)
    table = pd.DataFrame(index=totals.index.rename("Key"))
    for period, total in totals.items():
        is_shown = (first <= period) & (period < first + MOST_PERIODS) & total.notna()
        if not is_shown.any():
            continue
        table[label(period)] = total[is_shown]
        if not np.allclose(changed[period], total, atol=0, equal_nan=True):
            table[f"{label(period)} adjusted"] = changed[period][is_shown]
        earlier = period - PERIODS_A_YEAR[by]
        if earlier in totals and (earlier < first).any():
            table[f"{label(earlier)} actual"] = totals[earlier][is_shown & (earlier < first)]
    return table.dropna(how="all").dropna(axis=1, how="all")


def misses(results: BatchResults) -> Items:
    """Compare the forecasts that were made before the data were replaced with the new values."""
    kept = earlier_comparison(results.study)
    rows = {}
    for key in filter(kept.get, results.keys):
        with suppress(AnalysisError):  # the series cannot be used under today's choices
            if past := outcome_against(results.batch.whole(key)[0], kept[key]):
                rows[key] = {"Series": results.names[key], **_miss(past)}
    if not rows:
        yield Text("plain", "These series were not forecast here before the data were replaced.")
        return
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("Key")
    table = table.sort_values(["Error, %", "Error"], key=abs, ascending=False)
    name, forecast, actual = table.iloc[0, :3]
    yield Text(
        "finding",
        f"The largest miss was for {name}, where the actual value was {number(actual)} and the "
        f"forecast was {number(forecast)}.",
    )
    yield Table("Last forecast", table.fillna({"Closer": ""}))
    yield from notes(
        "These are the forecasts that this page gave before you replaced the data. Each figure is "
        "an average over the new dates, and an error is the actual value minus the forecast."
    )


def _miss(past: ForecastOutcome) -> dict[str, float | str]:
    seen = past.table.assign(Actual=past.actual).dropna(subset="Actual")
    forecast, actual = seen[["Forecast then", "Actual"]].mean()
    inside = seen["Actual"].between(seen["95% lower"], seen["95% upper"]).sum()
    row = {
        "Forecast then": forecast,
        "Actual": actual,
        "Error": actual - forecast,
        "Error, %": 100 * (actual / forecast - 1) if forecast > 0 else np.nan,
        "In the 95% interval": f"{inside:,} of {len(seen):,}",
    }
    if ADJUSTED_THEN in seen and not np.allclose(seen[ADJUSTED_THEN], seen["Forecast then"]):
        errors = seen[["Forecast then", ADJUSTED_THEN]].sub(seen["Actual"], axis=0).abs().mean()
        row[ADJUSTED_THEN] = seen[ADJUSTED_THEN].mean()
        row["Closer"] = "Adjusted" if errors.idxmin() == ADJUSTED_THEN else "Statistical"
    return row


def values(results: BatchResults) -> Iterator[Table]:
    """Give the grid, the forecasts and the history, with a column for each key."""
    labels = results.labels
    yield Table("By period", labels.join(_grid(results), how="right").set_index("Series"))
    forecasts = results.tidy.filter(VALUES).rename(columns=VALUES)
    forecasts = forecasts.dropna(subset="Forecast")
    done = forecasts.index.unique()
    dates = [results.outcomes[key].dates for key in done]
    yield Table("Every date", _with_keys(labels, forecasts, dates))
    histories = {key: results.batch.whole(key)[0] for key in done}
    if histories:
        size = BYTES_A_ROW * sum(map(len, histories.values()))
        memory.require(size, "The history", "Choose fewer series")
        past = pd.concat({key: y.reset_index(drop=True) for key, y in histories.items()})
        dates = [y.index for y in histories.values()]
        yield Table("History", _with_keys(labels, past.droplevel(1).to_frame("Value"), dates))


def _with_keys(labels: pd.DataFrame, table: pd.DataFrame, dates: list[pd.Index]) -> pd.DataFrame:
    """Put the keys and the dates before the values. Dates are text only if a sheet needs that."""
    if all(is_dated(index) and index[0].year >= FIRST_YEAR for index in dates):
        cells = [date for index in dates for date in local_times(index)]
    else:
        cells = [date for index in dates for date in index.astype(str)]
    keys = labels.loc[table.index].assign(Date=cells)
    return pd.concat([keys, table], axis=1).set_index("Series")
