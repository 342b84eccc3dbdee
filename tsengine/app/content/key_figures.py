"""The key figures of a forecast, as a headline and a row of tiles."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.blocks import Tile, Tiles
from tsengine.data.timeaxis import label_at
from tsengine.wording import Unit, number, rounded, short_name, signed


def unit_of(study: Study) -> Unit:
    return Unit.of(study.unit, str(study.y.name))


def headline(study: Study) -> str:
    forecast = study.forecast
    lower, upper = forecast.interval(95).iloc[-1]
    value = unit_of(study).on(rounded(forecast.centre.iloc[-1], upper - lower))
    name = short_name(study.y.name)
    return (
        f"The forecast for {forecast.when(-1)} puts “{name}” at {value} ({interval(lower, upper)})."
    )


def interval(lower: float, upper: float, level: float = 95) -> str:
    if lower == upper:
        return "no spread around it"
    width = upper - lower
    return f"{level:g}% interval {rounded(lower, width)} to {rounded(upper, width)}"


def tiles(study: Study) -> Tiles:
    """Build tiles for the last value, the first and last forecasts, and the overall change."""
    y = study.y
    forecast = study.forecast
    unit = unit_of(study)
    bands = forecast.interval(95)
    last = y.iloc[-1]
    when = "" if isinstance(y.index, pd.RangeIndex) else label_at(y.index, -1)
    row = [Tile("Last value", unit.on(number(last)), when)]
    for step in sorted({0, len(bands) - 1}):
        lower, upper = bands.iloc[step]
        value = unit.on(rounded(forecast.centre.iloc[step], upper - lower))
        row.append(Tile(f"For {forecast.when(step)}", value, interval(lower, upper)))
    lower, upper = bands.iloc[-1]
    moved = change(study, last, forecast.centre.iloc[-1], upper - lower)
    row.append(Tile("Change on the last value", moved, f"by {forecast.when(-1)}"))
    return Tiles(tuple(row))


def change(study: Study, before: float, after: float, width: float) -> str:
    """Format a change, in per cent for an amount. The interval's `width` sets the rounding."""
    unit = unit_of(study)
    is_amount = study.common_assumptions.kind in ("amount", "sparse", "cumulative")
    if is_amount and before > 0 and unit.has_ratios:
        return f"{signed(rounded(100 * (after / before - 1), 100 * width / before))}%"
    return unit.on_difference(signed(rounded(after - before, width)))
