"""The Chance tab, whose target is a fixed value, a budget, or a series that is forecast too."""

import pandas as pd

from tsengine.app.analysis import target
from tsengine.app.analysis.study import Study
from tsengine.app.charts.compare import Track, overlay
from tsengine.app.charts.fan import chance_chart
from tsengine.app.content.items import Items
from tsengine.app.content.key_figures import at_end, unit_of
from tsengine.blocks import Table, Text, notes
from tsengine.data.timeaxis import frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.relate.overtaking import Overtaking
from tsengine.results.forecast import Forecast
from tsengine.wording import chance_in_words, listing, number

HEIGHT = 300
FEWEST_SHOWN = 30  # values of each history
HEADINGS = {"at": "At this date (%)", "up_to": "At least once by this date (%)"}


def items(study: Study) -> Items:
    budget = target.budget(study)
    if budget is not None:
        yield from _budget(study, budget)
    elif study.analysis.view.target_series:
        yield from _overtaking(study, study.analysis.view.target_series)
    else:
        yield from _fixed_value(study)
    if study.adjusted:
        yield Text("plain", "These chances include your adjustments.")


def _fixed_value(study: Study) -> Items:
    """Show the chance of crossing the target, in the direction away from the latest value."""
    value = study.target
    above = bool(value >= study.y.iloc[-1])
    chances = study.final_forecast.probability(value, above)
    side = "above" if above else "below"
    at, up_to = map(chance_in_words, chances.iloc[-1])
    figure = unit_of(study).on(number(value, 6))
    finding = (
        f"The chance of going {side} {figure} at least once by {study.forecast.when(-1)} is "
        f"{up_to}. The chance of being {side} that value {at_end(study.forecast)} is {at}."
    )
    yield Text("finding", finding)
    yield chance_chart(chances, finding)


def _budget(study: Study, budget: pd.Series) -> Items:
    forecast = study.final_forecast
    chances = forecast.probability(budget)
    if chances.empty or frequency_name(budget.index) != frequency_name(study.y.index):
        raise AnalysisError(
            f"“{budget.name}” has no values for the forecast's dates. Use the Totals tab."
        )
    ends = chances["at"].iloc[sorted({0, len(chances) - 1})]
    each = [f"{chance_in_words(chance)} for {label(date)}" for date, chance in ends.items()]
    finding = f"The chance of being above “{budget.name}” is {listing(each)}."
    yield Text("finding", finding)
    yield chance_chart(chances, finding)
    table = pd.DataFrame({"Forecast": forecast.centre, "Target": budget}, chances.index)
    table["Gap"] = table["Forecast"] - table["Target"]
    yield Table("Chance of passing the target", table.join(100 * chances).rename(columns=HEADINGS))
    yield from notes(f"“{budget.name}” already has future values, so it is not forecast.")


def _overtaking(study: Study, key: str) -> Items:
    result = target.passing(study, key)
    yield Text("finding", result.finding)
    start = result.y.index[-max(FEWEST_SHOWN, 2 * study.horizon) :][0]
    start = min(start, result.target.index[-1])
    tracks = [
        _track(result.y.loc[start:], result.forecast),
        _track(result.target.loc[start:], result.target_forecast),
    ]
    alt = f"{result.y.name} and {result.target.name}, each with its forecast and 80% interval"
    yield [
        overlay(alt, tracks, study.unit, height=HEIGHT),
        chance_chart(result.chances, result.finding),
    ]
    yield from notes(
        _correlation_note(result),
        f"{result.target.name} is forecast automatically, from its values up to "
        f"{label(result.target.index[-1])}. The chart shows 80% prediction intervals.",
    )
    yield Table("Chance of passing the target", (100 * result.chances).rename(columns=HEADINGS))


def _track(y: pd.Series, forecast: Forecast) -> Track:
    future = forecast.interval(80).add_suffix("_80").assign(forecast=forecast.centre)
    return Track(str(y.name), y, future)


def _correlation_note(result: Overtaking) -> str:
    if result.correlation is None:
        return "The two series share too few dates, so their errors are treated as uncorrelated."
    return (
        "These chances come from simulating both series together, with errors that have the same "
        f"correlation as in the past ({number(round(result.correlation, 2))})."
    )
