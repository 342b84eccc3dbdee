"""Compare's grid by period, its check of the last forecast, and its sheets of values."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.content.items import Items
from tsengine.blocks import Table, Text, notes
from tsengine.cancellation import checkpoint
from tsengine.data.timeaxis import coarser_frequencies, frequency_name, label
from tsengine.data.timeaxis.days import is_dated, local_times
from tsengine.data.timeaxis.frequencies import periods_of
from tsengine.many.outcome import BYTES_A_ROW
from tsengine.results.totals import PERIODS_A_YEAR, past_totals
from tsengine.wording import number

PERIODS = {"monthly": "Month", "quarterly": "Quarter", "yearly": "Year"}
MOST_PERIODS = 36
FIRST_YEAR = 1900  # that a spreadsheet knows
VALUES = {
    "forecast": "Forecast",
    "adjusted": "Adjusted",
    "lower_80": "80% lower",
    "upper_80": "80% upper",
    "lower_95": "95% lower",
    "upper_95": "95% upper",
    "growth": "Growth, %",
    "mean": "Mean",
    "own_mean": "Mean before reconciling",
    "model": "Model",
    "mase": "Past error, against naive",
    "smape": "Past error, %",
    "flags": "Flags",
}


def periods(results: BatchResults) -> dict[str, str]:
    """Return the periods that the grid offers for the first series, finest first."""
    return _periods(results.history(results.keys[0]).index)


def _periods(index: pd.Index) -> dict[str, str]:
    possible = [frequency_name(index), *coarser_frequencies(index)]
    return {name: noun for name, noun in PERIODS.items() if name in possible}


def grid(results: BatchResults) -> Items:
    table = _grid(results)
    if table.empty:
        yield Text("plain", "No whole period is forecast yet. It may take more steps ahead.")
        return
    yield Table("By period", table.assign(Series=pd.Series(results.names))[["Series", *table]])
    yield from notes(
        "Each figure combines the means of the forecast with any values already known: a flow is "
        "summed and a level averaged. Beside it stands the actual figure of a year earlier. A week "
        "counts in full by its date, so a month may have four weeks or five."
    )
    if left_out := len(results.keys) - len(table):
        yield from notes(f"Series with no figure for these periods are left out ({left_out:,}).")


def _grid(results: BatchResults) -> pd.DataFrame:
    offered = periods(results)
    chosen = results.study.analysis.comparing.grid_by
    by = chosen if chosen and chosen in offered else next(iter(offered), "")
    rows = {}
    for key in results.keys:
        checkpoint()
        future = results.future(key)
        if future is None or by not in _periods(results.history(key).index):
            continue
        y, how = results.whole(key)
        if how:
            totals = past_totals(pd.concat([y, future["mean"]]), by, how)
            adjusted = totals
            if key in results.adjusted:
                adjusted = past_totals(pd.concat([y, results.adjusted[key].mean]), by, how)
            first = periods_of(future.index, by)[0]
            row = {}
            for period, total in totals[first:].iloc[:MOST_PERIODS].items():
                row[period, label(period)] = total
                row[period, f"{label(period)} adjusted"] = adjusted[period]
                earlier = period - PERIODS_A_YEAR[by]
                if earlier < first and earlier in totals:
                    row[period, f"{label(earlier)} actual"] = totals[earlier]
            rows[key] = row
    columns = sorted(dict.fromkeys(c for row in rows.values() for c in row), key=lambda c: c[0])
    cells = [[row.get(column) for column in columns] for row in rows.values()]
    table = pd.DataFrame(cells, pd.Index(rows, name="Key"), [text for _, text in columns], float)
    for name, column in table.filter(like=" adjusted").items():
        if np.allclose(column, table[name.removesuffix(" adjusted")], atol=0, equal_nan=True):
            del table[name]
    return table.dropna(how="all")


def misses(results: BatchResults) -> Items:
    """Set the forecasts from the earlier last date against the values that have come since."""
    rows = {}
    for key in results.keys:
        future = results.future(key)
        if future is None:
            continue
        seen = future.assign(actual=results.whole(key)[0]).dropna(subset="actual")
        if len(seen):
            inside = seen["actual"].between(seen["lower_95"], seen["upper_95"]).sum()
            held = f"{inside:,} of {len(seen):,}"
            rows[key] = results.names[key], seen["forecast"].mean(), seen["actual"].mean(), held
    if not rows:
        return
    headings = ["Series", "Forecast then", "What came", "In the 95% interval"]
    table = pd.DataFrame.from_dict(rows, "index", columns=headings).rename_axis("Key")
    then = table["Forecast then"]
    table.insert(3, "Error", table["What came"] - then)
    table.insert(4, "Error, %", 100 * table["Error"] / then.where(then > 0))
    table = table.sort_values(["Error, %", "Error"], key=abs, ascending=False)
    name, forecast, came = table.iloc[0, :3]
    yield Text(
        "finding",
        f"The largest miss was for {name}: {number(came)} came, against a forecast of "
        f"{number(forecast)}.",
    )
    yield Table("Last forecast", table)
    yield from notes(
        "Figures are averages over the new dates, with the largest errors in per cent first. An "
        "error is the actual value less the forecast. The forecasts are made again from the data "
        "up to the earlier last date, so revised values or changed choices change them."
    )


def values(results: BatchResults) -> Iterator[Table]:
    """Give the grid, the forecasts and the history, with a column for each key."""
    labels = results.labels
    yield Table("By period", labels.join(_grid(results), how="right").set_index("Series"))
    forecasts = results.tidy.filter(VALUES).rename(columns=VALUES)
    dates = [future.index for future in map(results.future, results.keys) if future is not None]
    forecasts = forecasts[forecasts["Forecast"].notna()]
    yield Table("Every date", _with_keys(labels, forecasts, dates))
    histories = {
        key: results.whole(key)[0] for key in results.keys if results.future(key) is not None
    }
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
