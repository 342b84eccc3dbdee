"""The Last forecast tab, which compares the earlier forecast with the values that followed."""

import numpy as np
import pandas as pd

from tsengine.app.analysis.earlier import ADJUSTED_THEN, LEVELS, ForecastOutcome
from tsengine.app.analysis.study import Study
from tsengine.app.charts.fan import outcome_chart
from tsengine.app.content.items import Items
from tsengine.app.content.key_figures import change, unit_of
from tsengine.blocks import Table, Text, Tile, Tiles, notes
from tsengine.data.timeaxis import label
from tsengine.wording import counted, number, precision, rounded

MOST_PRINTED = 24


def items(study: Study, past: ForecastOutcome) -> Items:
    now = study.forecast.centre.reindex(past.table.index).dropna()
    table = past.table.drop(columns=["80% lower", "80% upper"]).assign(Actual=past.actual)
    table["Error"] = table["Actual"] - table["Forecast then"]
    adjusted = past.table.get(ADJUSTED_THEN)
    if adjusted is not None:
        table["Adjusted error"] = table["Actual"] - adjusted
    table["Forecast now"] = now
    seen = table.dropna(subset="Actual")
    finding = _finding(study, past, seen)
    yield Text("finding", finding)
    if adjusted is not None:
        yield Text("plain", _closer(study, seen))
    yield _tiles(study, seen, table.dropna(subset="Forecast now"))
    yield outcome_chart(
        finding, past.history, past.table, past.actual, study.unit, LEVELS, now, adjusted
    )
    yield Table("Last forecast", table.dropna(axis=1, how="all"), printed=MOST_PRINTED)
    yield from notes(
        f"This is the forecast that you had before you replaced the data. Model: {past.model}.",
        "An error is the actual value minus the forecast.",
    )


def _finding(study: Study, past: ForecastOutcome, seen: pd.DataFrame) -> str:
    miss = unit_of(study).on_difference(number(seen["Error"].abs().mean(), 2))
    inside = seen["Actual"].between(seen["95% lower"], seen["95% upper"]).sum()
    opening = f"The forecast made with data up to {label(past.history.index[-1])} missed"
    if len(seen) == 1:
        where = "inside" if inside else "outside"
        return f"{opening} the new value by {miss}. That value is {where} its 95% interval."
    count = "all" if inside == len(seen) else f"{inside:,}"
    return (
        f"{opening} the {counted(len(seen), 'new value')} by {miss} on average. "
        f"Its 95% interval contained {count} of them."
    )


def _closer(study: Study, seen: pd.DataFrame) -> str:
    """Say which forecast had the smaller mean absolute error, on the dates where they differed."""
    changed = seen[~np.isclose(seen[ADJUSTED_THEN], seen["Forecast then"], atol=0)]
    if changed.empty:
        return "None of the dates that you adjusted has a value yet."
    misses = changed[["Error", "Adjusted error"]].abs().mean()
    closer = "adjusted" if misses["Adjusted error"] < misses["Error"] else "statistical"
    less, more = (unit_of(study).on_difference(number(miss, 3)) for miss in sorted(misses))
    return (
        f"The {closer} forecast was closer on the {counted(len(changed), 'date')} that you "
        f"adjusted. Its average error was {less}, against {more}."
    )


def _tiles(study: Study, seen: pd.DataFrame, ahead: pd.DataFrame) -> Tiles:
    """Compare the earlier forecast with the latest value, and with the current forecast."""
    latest = seen.iloc[-1]
    row = _then_and_now(study, latest, "Actual value", latest["Actual"], number(latest["Actual"]))
    if len(ahead):
        furthest = ahead.iloc[-1]
        now = furthest["Forecast now"]
        row += _then_and_now(study, furthest, "Forecast now", now, rounded(now, _width(furthest)))
    return Tiles(tuple(row))


def _then_and_now(study: Study, row: pd.Series, title: str, now: float, figure: str) -> list[Tile]:
    unit = unit_of(study)
    then = row["Forecast then"]
    moved = change(study, then, now, _width(row))
    return [
        Tile("Forecast then", unit.on(rounded(then, _width(row))), f"for {label(row.name)}"),
        Tile(title, unit.on(figure), f"{moved} from that forecast"),
    ]


def _width(row: pd.Series) -> float:
    return precision([row["Forecast then"]], [row["95% upper"] - row["95% lower"]])
