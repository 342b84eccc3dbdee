"""The Totals tab: the forecast by week, month, quarter or year, beside past totals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsengine.app.analysis import target, totalling
from tsengine.app.analysis.horizons import MOST_STEPS, NOUNS, Horizons, period_label
from tsengine.app.analysis.study import Study
from tsengine.app.charts.fan import totals_chart
from tsengine.app.content.items import Items
from tsengine.app.content.key_figures import change, interval, unit_of
from tsengine.blocks import Caveat, Remedy, Table, Text, notes
from tsengine.cache import cached
from tsengine.data.timeaxis import frequency_name
from tsengine.data.timeaxis.frequencies import periods_of
from tsengine.results.totals import past_totals
from tsengine.wording import chance_in_words, counted, number, precision, rounded

WAYS = {"sum": "Total", "mean": "Average", "last": "Last value"}
FEWEST_PAST = 6  # periods in the chart
MOST_PRINTED = 24


def items(study: Study) -> Items:
    if study.aggregation is None:
        yield Text("problem", f"{totalling.question(study.name)} Choose above to see the totals.")
        return
    frequency = totalling.frequency(study)
    how = totalling.aggregation(study)
    if study.whole_periods[frequency].empty:
        yield from notes(_left_out(study, frequency, is_all=True))
        return
    result = _result(study)
    finding = _finding(study, result)
    yield Text("finding", finding)
    yield Text("plain", _adjusted_finding(study, result))
    yield Text("plain", _target_finding(study, result))
    past = cached(past_totals)(study.y, frequency, how).iloc[-max(FEWEST_PAST, 2 * len(result)) :]
    yield totals_chart(past, result, WAYS[how], study.unit, study.level, finding)
    yield table(study)
    yield from notes(*_remarks(study, result))


def _result(study: Study) -> pd.DataFrame:
    """Join the totals of the statistical forecast to those of the adjusted one."""
    result = totalling.table(study)
    if study.adjusted:
        adjusted = totalling.table(study, study.adjusted)
        is_same = np.isclose(adjusted["total"], result["total"], atol=0)
        result = result.join(adjusted.add_prefix("adjusted_"))
        result["adjusted"] = adjusted["total"].mask(is_same)  # only where it differs
    return result


def table(study: Study) -> Table:
    """Build a table with a row for each whole period, or raise AnalysisError if there is none."""
    result = _result(study)
    level = study.level
    headings = {
        "total": WAYS[totalling.aggregation(study)],
        "lower": f"{level:g}% lower",
        "upper": f"{level:g}% upper",
        "adjusted_total": "Adjusted",
        "target": "Target",
        "gap": "Gap",
        "chance": "Chance (%)",
        "adjusted_gap": "Adjusted gap",
        "adjusted_chance": "Adjusted chance (%)",
        "adjusted_lower": f"Adjusted {level:g}% lower",
        "adjusted_upper": f"Adjusted {level:g}% upper",
        "so_far": "Actual so far",
        "year_before": "A year earlier",
    }
    frame = result.reindex(columns=list(headings))
    frame[["chance", "adjusted_chance"]] *= 100
    frame = frame.rename(columns=headings).dropna(axis=1, how="all")
    frame.index = pd.Index(map(period_label, result.index), name="Period")
    return Table("Totals", frame.rename_axis(columns=None), printed=MOST_PRINTED)


def _finding(study: Study, result: pd.DataFrame) -> str:
    first = result.iloc[0]
    total, lower, upper = first[["total", "lower", "upper"]]
    width = precision([total], [upper - lower])
    words = f"The {_forecast_in_words(study, first.name, total, lower, upper)}"
    if pd.notna(first["year_before"]) and not _sums_weeks(study):
        moved = change(study, first["year_before"], total, width)
        words += f", a change of {moved} from a year earlier"
    if study.aggregation == "sum" and pd.notna(first["so_far"]):
        words += (
            f". The actual total so far is {unit_of(study).on(rounded(first['so_far'], width))}"
        )
    return f"{words}."


def _adjusted_finding(study: Study, result: pd.DataFrame) -> str:
    """Describe the first period that the adjustments change."""
    if "adjusted" not in result or not result["adjusted"].count():
        return ""
    row = result.dropna(subset="adjusted").iloc[0]
    figures = row[["adjusted", "adjusted_lower", "adjusted_upper"]]
    return f"With your adjustments, the {_forecast_in_words(study, row.name, *figures)}."


def _forecast_in_words(
    study: Study, period: pd.Period, total: float, lower: float, upper: float
) -> str:
    width = precision([total], [upper - lower])
    measure = WAYS[totalling.aggregation(study)].lower()
    return (
        f"{measure} for {period_label(period, in_sentence=True)} "
        f"is forecast to be {unit_of(study).on(rounded(total, width))} "
        f"({interval(lower, upper, total, width, study.level)})"
    )


def _target_finding(study: Study, result: pd.DataFrame) -> str:
    """Describe the first period that has a target."""
    if "target" not in result or not result["target"].count():
        return ""
    row = result.dropna(subset="target").iloc[0]
    unit = unit_of(study)
    width = precision([row["total"]], [row["upper"] - row["lower"]])

    def against(gap: float, chance: float) -> str:
        side = "below" if gap < 0 else "above"
        return (
            f"is {unit.on_difference(rounded(abs(gap), width))} {side} the target, and the chance "
            f"of reaching it is {chance_in_words(chance)}."
        )

    words = (
        f"The target for {period_label(row.name, in_sentence=True)} is "
        f"{unit.on(number(row['target'], 6))}. The forecast {against(row['gap'], row['chance'])}"
    )
    if pd.notna(row.get("adjusted")):
        words += f" The adjusted forecast {against(row['adjusted_gap'], row['adjusted_chance'])}"
    return words


def _sums_weeks(study: Study) -> bool:
    """Tell whether weeks are summed, in which case periods hold unequal numbers of values."""
    return frequency_name(study.y.index) == "weekly" and totalling.aggregation(study) == "sum"


def _remarks(study: Study, result: pd.DataFrame) -> Iterator[str]:
    frequency = totalling.frequency(study)
    gaps = result["gaps"].iloc[0]
    if gaps and totalling.aggregation(study) != "last":
        first = period_label(result.index[0], in_sentence=True)
        yield Caveat(
            f"The data for {first} have {counted(gaps, 'missing value')}. Missing values are "
            "estimated, and the interval allows for that."
        )
    budget = target.budget(study)
    if budget is not None and not result["target"].count():
        yield Caveat(f"“{budget.name}” does not cover a whole {NOUNS[frequency]} of the forecast.")
    if periods_of(study.forecast.index[-1:], frequency)[0] != result.index[-1]:
        yield _left_out(study, frequency, is_all=False)
    if _sums_weeks(study):
        noun = NOUNS[frequency]
        words = (
            f"Each week is counted in the {noun} that contains its date, so some {noun}s have one "
            "more week than others."
        )
        choices = totalling.aggregation_choices(study, "mean")
        yield Caveat(words, Remedy("Show the average", choices))
    yield "The intervals come from simulating many future paths and totalling each one."
    if study.y.hasnans:
        yield "A past period has no total if more than 5% of its values are missing."


def _left_out(study: Study, frequency: str, is_all: bool) -> str:
    """Explain why the last period has no total, as a caveat if no period has one."""
    period = periods_of(study.forecast.index[-1:], frequency)[0]
    name = period_label(period, in_sentence=True)
    steps = Horizons(study.y.index).to_end_of(period)
    if steps <= study.horizon:
        return Caveat(f"The data cover only part of {name}, so it has no total.")
    words = f"The forecast covers only part of {name}, so that period is left out."
    if not is_all:
        return words
    if steps > MOST_STEPS:
        return Caveat(f"{words} Choose a shorter period.")
    return Caveat(words, Remedy(f"Forecast to the end of {name}", {"horizon": steps}))
