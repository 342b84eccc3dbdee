"""The key figures of a forecast, as a headline and a row of tiles."""

import math
import re

import pandas as pd

from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.blocks import Tile, Tiles
from tsengine.data.timeaxis import label_at
from tsengine.results.forecast import Forecast
from tsengine.results.growth import LAST_VALUE, horizon_growth
from tsengine.wording import Unit, is_plural, number, precision, rounded, short_name, signed

CLEAR_MOVE = 0.1  # of the interval's width: a smaller change is not called a rise or a fall
UNNAMED = re.compile(r"(?i)(values?|series|column|unnamed:?|[xy]) ?\d*")
PROSE = re.compile(r"[A-Z][^_:·/=<>]*|[a-z]{4,}( [a-z]+)*")  # unlike a code, such as "gdp_pc"
PLACE = re.compile(r"(?i)\b(country|region|state|province|county|city|town|area|location)\b")
NEEDS_THE = re.compile(r"^United|^World$|(Republic|Islands|Union|Federation|lands|ines| area)$")


def unit_of(study: Study) -> Unit:
    return Unit.of(study.unit, str(study.y.name))


def precision_of(forecast: Forecast) -> float:
    """Choose the precision that a forecast's headline and tiles share."""
    bands = forecast.interval(95).iloc[[0, -1]]
    return precision(forecast.centre.iloc[[0, -1]], bands["upper"] - bands["lower"])


def headline(study: Study) -> str:
    """State the last forecast, as in "Canada's GDP is forecast to reach US$2 trillion in 2030"."""
    tile = _forecast_tile(study, -1)
    outcome = f"{_movement(study)} {tile.value} {at_end(study.forecast)}"
    words = f"{_subject_and_verb(study)} forecast to {outcome} ({tile.detail})"
    final = study.final_forecast.centre.iloc[-1]
    if not math.isclose(final, study.forecast.centre.iloc[-1]):
        figure = unit_of(study).on(rounded(final, precision_of(study.forecast)))
        words += f", or {figure} with your adjustments"
    return f"{words}."


def _subject_and_verb(study: Study) -> str:
    """Name the series by its measure and keys, followed by "is" or "are"."""
    name, keys = study.description.measure, study.description.keys
    is_renamed = study.analysis.wording.series_name or study.analysis.selection.derived
    if is_renamed or name == study.source_name:  # such a name already says whose series it is
        name, keys = str(study.y.name), ()
    name = short_name(name).removesuffix(", total")
    measure, _, detail = name.partition(", ")
    verb = "are" if is_plural(measure) else "is"
    if UNNAMED.fullmatch(name):
        measure, verb = "the value" if keys else "the series", "is"
    elif not PROSE.fullmatch(name):
        measure, verb = f"“{name}”", "is"
    elif detail:
        measure += f" ({detail})"
    words = _with_keys(measure, keys)
    return f"{words[0].upper()}{words[1:]} {verb}"


def _with_keys(measure: str, keys: tuple[tuple[str, str], ...]) -> str:
    """Say whose series it is, as in "Canada's imports" or "Units for Organic in West"."""
    match keys:
        case [("Country", country)] if country.isalpha() and not NEEDS_THE.search(country):
            if re.match(r"(?!Gini)[A-Z][a-z]", measure):  # abbreviations and names keep capitals
                measure = measure[0].lower() + measure[1:]
            return f"{country}'s {measure.removeprefix('the ')}"
    products = [label for heading, label in keys if not PLACE.search(heading)]
    places = [label for heading, label in keys if PLACE.search(heading)]
    if products:
        measure += f" for {', '.join(products)}"
    for place in places:
        measure += f" in the {place}" if NEEDS_THE.search(place) else f" in {place}"
    return measure


def _movement(study: Study) -> str:
    """Choose the verb that leads from the last value to the last forecast."""
    if study.common_assumptions.kind == "sparse":  # its forecast is a mean, which may never occur
        return "average"
    lower, upper = study.forecast.interval(95).iloc[-1]
    rise = study.forecast.centre.iloc[-1] - study.y.iloc[-1]
    if math.isclose(study.forecast.centre.iloc[-1], study.y.iloc[-1]):
        return "stay at"
    if study.seasons.periods or abs(rise) < CLEAR_MOVE * (upper - lower):
        return "be"  # the change may be only seasonal, or too small to name
    return "reach" if rise > 0 else "fall to"


def at_end(forecast: Forecast) -> str:
    """Name the last date with its preposition, as in "in 2030" or "on 3 May 2030 at 14:00"."""
    when = forecast.when(-1)
    if isinstance(forecast.index, pd.RangeIndex):
        return f"after {when.removesuffix(' ahead')}"
    if isinstance(forecast.index, pd.PeriodIndex):
        return f"in {when}"
    return "on " + re.sub(r" (\d\d:)", r" at \1", when)


def interval(lower: float, upper: float, mean: float, width: float, level: float = 95) -> str:
    """Describe an interval, rounded by `width`. One of no width may still have a rare exception."""
    if lower != upper:
        return f"{level:g}% interval {rounded(lower, width)} to {rounded(upper, width)}"
    if math.isclose(mean, lower):
        return "no uncertainty in the model"
    return f"at least a {level:g}% chance of exactly {number(lower)}"


def tiles(study: Study) -> Tiles:
    """Build tiles for the last value, the first and last forecasts, and the growth."""
    y = study.y
    when = "" if isinstance(y.index, pd.RangeIndex) else label_at(y.index, -1)
    last = Tile("Last value", unit_of(study).on(number(y.iloc[-1])), when)
    ahead = [_forecast_tile(study, step) for step in sorted({0, len(study.forecast.index) - 1})]
    return Tiles((last, *ahead, growth_tile(study)))


def _forecast_tile(study: Study, step: int) -> Tile:
    forecast = study.forecast
    width = precision_of(forecast)
    lower, upper = forecast.interval(95).iloc[step]
    value = unit_of(study).on(rounded(forecast.centre.iloc[step], width))
    spread = interval(lower, upper, forecast.mean.iloc[step], width)
    return Tile(f"For {forecast.when(step)}", value, spread)


def growth_tile(study: Study) -> Tile:
    forecast = study.forecast
    growth = horizon_growth(forecast, study.y, study.seasons, study.modelled.assumptions.kind)
    before = growth.before[-1]
    after = growth.after[-1]
    if growth.basis == LAST_VALUE:
        moved = change(study, before, after, precision_of(forecast))
        return Tile("Change from the last value", moved, f"by {forecast.when(-1)}")
    is_total = study.aggregation == "sum" and _has_per_cent_change(study, before)
    span = steps_in_words(study.y.index, study.horizon).removeprefix("1 ")
    # Neither average is shown, so the change can have the precision of four digits of each.
    moved = change(study, before, after, max(abs(before), abs(after)) / 100)
    measure = "Total" if is_total else "Average"
    return Tile(f"{measure} for the next {span}", moved, f"compared with {growth.basis}")


def change(study: Study, before: float, after: float, width: float) -> str:
    """Format a change, in per cent for an amount, between figures that are rounded by `width`."""
    if _has_per_cent_change(study, before):
        # It has one decimal only if the figures are shown finely enough to bear that out.
        rate = rounded(100 * (after / before - 1), 1 if width <= max(before, after) / 100 else 10)
        return f"{signed(rate)}%"
    return unit_of(study).on_difference(signed(rounded(after - before, width)))


def _has_per_cent_change(study: Study, before: float) -> bool:
    is_amount = study.common_assumptions.kind in ("amount", "sparse", "cumulative")
    return is_amount and before > 0 and unit_of(study).has_ratios
