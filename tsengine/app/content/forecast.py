"""Step 6: the fan chart, other views of the forecast, and its accuracy on past data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tsengine.app.analysis import evaluation, totalling
from tsengine.app.analysis.earlier import forecast_outcome
from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.analysis.study import ADJUSTED, Study
from tsengine.app.charts import fan as charts
from tsengine.app.content import adjustments, chance, earlier, key_figures, model, totals
from tsengine.app.content.data import conversion_question
from tsengine.app.content.items import Items, Page, Panel
from tsengine.automatic.band_width import EXPLANATION
from tsengine.automatic.segments import ignored
from tsengine.backtest import Holdout
from tsengine.blocks import MORE_HISTORY, Caveat, Remedy, Table, Text, figures, notes
from tsengine.data.timeaxis.days import is_dated
from tsengine.models.regression.fit import Outlook
from tsengine.results.forecast import MEAN_COLUMN, VISIBLE
from tsengine.wording import counted, listing, number, quoted_listing, rounded

MOST_COLUMNS = 7  # of the table, that fit a laptop's screen. Downloads have them all
MOST_LISTED = 12  # values of a scenario, in a CSV file
SEASONLESS_DAYS = 56  # up to so far ahead, the time of year changes little
QUICK = 1000  # points: the backtest of a longer series takes seconds


def page(study: Study) -> Page:
    remarks = list(adjustments.with_offers(study, _remarks(study)))
    caveats = [note for note in remarks if isinstance(note, Caveat)]
    explanations = [note for note in remarks if note not in caveats]
    panels = {
        "fan": Panel("Fan chart", _fan(study, explanations)),
        "table": Panel("Table", _table(study), in_report=True),
    }
    if totalling.frequencies(study):
        panels["totals"] = Panel("Totals", totals.items(study), in_report=True)
    if is_dated(study.y.index):
        is_adjusted = study.adjusted is not None
        panels["adjustments"] = Panel("Adjustments", adjustments.items(study), is_adjusted)
    past = forecast_outcome(study)
    if past:
        panels["earlier"] = Panel("Last forecast", earlier.items(study, past), in_report=True)
    if study.outlook:
        panels["scenario"] = Panel("Scenario", _scenario(study, study.outlook), in_report=True)
    view = study.analysis.view
    has_target = view.target is not None or bool(view.target_series)
    panels |= {
        "chance": Panel("Chance", chance.items(study), in_report=has_target),
        "growth": Panel("Growth", _growth(study)),
        "holdout": Panel("Holdout", _holdout(study), in_report=True),
        "backtest": Panel("Backtest", _backtest(study), in_report=len(study.y) <= QUICK),
    }
    return Page(key_figures.headline(study), panels, problems=[*model.problems(study), *caveats])


def _fan(study: Study, explanations: list[str]) -> Items:
    yield key_figures.tiles(study)
    yield fan_chart(study)
    yield Text("plain", " ".join(filter(None, assumptions(study))))
    yield from notes(*explanations)


def fan_chart(study: Study) -> go.Figure:
    return charts.fan_chart(
        study.y,
        study.forecast,
        study.unit,
        study.levels,
        study.analysis.view.paths,
        study.modelled.assumptions.adjusted_segments,
        adjusted=study.adjusted.centre.rename(ADJUSTED) if study.adjusted else None,
        target=totalling.target_line(study),
    )


def assumptions(study: Study) -> Iterator[str]:
    """Yield the forecast's assumptions, which are always shown."""
    yield study.modelled.assumptions.finding
    yield study.fit.assumed
    if study.specification.terms:
        labels = quoted_listing(term.label for term in study.specification.terms)
        yield f"The model includes your terms: {labels}."
    if study.outlook:
        yield study.outlook.finding
    yield adjustments.in_words(study)
    yield reconciled_in_words(study)


def _remarks(study: Study) -> Iterator[str]:
    yield from conversion_question(study, study.conversion)
    is_measured = study.fit.has_measured_intervals
    kind = "are calibrated" if study.forecast.is_calibrated else "are the textbook ones"
    if is_measured:
        kind = "are based on the model's past errors"
    yield f"Model: {study.model_name}. The prediction intervals {kind}."
    if study.fit.lead is study.fit and not is_measured and not study.checks.passed:
        words = "This model fails a residual check, so its prediction intervals may be unreliable."
        yield Caveat(words, Remedy("See the checks", {"tab": "residuals"}, "model"))
        yield study.checks.verdict
    yield from _unmatched_ignored_dates(study)
    yield from _no_yearly_season(study)
    yield from _unlikely_scenario(study)
    yield from study.final_forecast.notes
    yield from model.remarks(study)
    if not is_measured:
        yield EXPLANATION


def _unmatched_ignored_dates(study: Study) -> Iterator[Caveat]:
    every = study.analysis.view.ignored
    unmatched = [dates for dates in every if not ignored(study.y, [dates])]
    if unmatched:
        kept = [dates for dates in every if dates not in unmatched]
        remedy = Remedy("Remove them", {"ignored": kept})
        yield Caveat(f"The series has no values to ignore for {listing(unmatched)}.", remedy)


def _unlikely_scenario(study: Study) -> Iterator[Caveat]:
    """Warn of typed values far outside their series' history, which may be typing errors."""
    for key, typed in study.scenario.items():
        lowest, highest = study.others[key].min(), study.others[key].max()
        margin = 2 * (highest - lowest)
        floor = max(lowest - margin, lowest / 4) if lowest > 0 else lowest - margin
        unlikely = [
            f"{number(value, 6)} in {date}"
            for date, value in sorted(typed.items())
            if not floor <= value <= highest + margin
        ]
        if unlikely:
            yield Caveat(
                f"The scenario sets “{study.name_of(key)}” to {listing(unlikely, 3)}, but its "
                f"past values all lie between {number(lowest)} and {number(highest)}. Is that what "
                "you meant? The model is unreliable so far outside that range."
            )


def _no_yearly_season(study: Study) -> Iterator[Caveat]:
    """Warn if a long forecast of daily or finer data rests on less than a year of history."""
    index = study.y.index
    if not isinstance(index, pd.DatetimeIndex) or study.seasons.notes:
        return
    is_short = (index[-1] - index[0]).days < 365
    if is_short and (study.forecast.index[-1] - index[-1]).days > SEASONLESS_DAYS:
        words = "No yearly seasonal pattern can be estimated from less than a year of history."
        yield Caveat(words, MORE_HISTORY)


def _table(study: Study) -> Items:
    table = study.forecast_table
    spare = table.filter(regex="^Adjusted (mean|[0-9])").columns.tolist()
    for name in ("50%", "Standard error", "80%"):
        if table.shape[1] - len(spare) > MOST_COLUMNS and name != f"{study.level:g}%":
            spare += table.filter(regex=f"^{name}").columns.tolist()
    yield Table("Forecast", table, hidden=tuple(spare))
    if MEAN_COLUMN in table.columns[1:]:
        yield from notes(
            "The fan chart's line is the median: the outcome is equally likely to be above or "
            "below it. To get a total, add up the means, because medians do not add up."
        )
    if study.modelled.transform or study.forecast.is_calibrated:
        yield from notes("The standard error is half the width of the 68% prediction interval.")
    yield reconciled_table(study)


def reconciled_table(study: Study) -> Table:
    """Tabulate the reconciled forecast beside the series' own. It is empty unless they differ."""
    table = pd.DataFrame()
    if outcome := study.reconciled.get(study.key):
        own = study.forecast.mean.to_frame("Mean before reconciling")
        moved = outcome.table[["mean", "lower_95", "upper_95"]]
        moved.columns = ["Reconciled mean", "95% lower", "95% upper"]
        table = own.join(moved, how="inner")
        if np.allclose(table.iloc[:, 0], table["Reconciled mean"], rtol=VISIBLE, atol=0):
            table = table[:0]
    return Table("Reconciled", table)


def reconciled_in_words(study: Study) -> str:
    table = reconciled_table(study).frame
    if table.empty:
        return ""
    own, reconciled = map(number, table.iloc[-1, :2])
    return (
        f"After the forecasts of all the groups are reconciled to add up, the mean for "
        f"{study.forecast.when(len(table) - 1)} is {reconciled} instead of {own}."
    )


def download_table(study: Study) -> pd.DataFrame:
    """Build the forecast table for download, with the series, unit and model in every row."""
    table = study.forecast_table.assign(Series=study.y.name)
    if study.stated_unit:
        table["Unit"] = study.stated_unit
    table["Model"] = study.model_name
    typed = []
    for key, values in study.scenario.items():
        cells = [f"{number(value, 10)} in {date}" for date, value in sorted(values.items())]
        if cells:
            typed.append(f"{study.name_of(key)} set to {listing(cells, MOST_LISTED)}")
    if typed:
        table["Scenario"] = "; ".join(typed)
    if study.adjusted:
        table["Adjustments"] = "; ".join(each.label for each in study.analysis.view.adjustments)
    return table


def _scenario(study: Study, outlook: Outlook) -> Items:
    values = outlook.values.rename(columns=study.name_of)
    origins = outlook.origins.rename(columns=study.name_of)
    table = pd.concat([values, origins.add_suffix(" (source)")], axis=1)
    yield Table("Future values of other series", table)


def _growth(study: Study) -> Items:
    lag = study.seasons.lag
    rates = study.forecast.growth(study.y, lag, study.levels)
    width = rates["95% upper"].iloc[0] - rates["95% lower"].iloc[0]
    first = rates.iloc[0].map(lambda rate: f"{rounded(rate, width)}%")
    before = steps_in_words(study.y.index, lag)
    overall = key_figures.growth_tile(study)
    yield Text(
        "finding",
        f"The {overall.label.lower()} is forecast to be {overall.value} {overall.detail}. "
        f"Growth for {study.forecast.when(0)}, compared with {before} earlier, is forecast to be "
        f"{first['Growth (%)']} (95% interval {first['95% lower']} to {first['95% upper']}).",
    )
    yield charts.growth_chart(study.y, rates, lag, study.levels)
    yield Table("Growth", rates)
    if study.adjusted:
        yield from notes("These growth rates do not include your adjustments.")


def _holdout(study: Study) -> Items:
    results, reasons = evaluation.holdouts(study)
    yield Text("problem", " ".join([*reasons, evaluation.untested_by_holdout(study)]).strip())
    if len(results) > 1:
        yield from _holdouts_together(study, results)
    else:
        result = evaluation.holdout(study)
        yield Text("finding", result.finding_in(key_figures.unit_of(study)))
        yield figures("Holdout errors", result.scores.dropna().to_dict())
        yield charts.holdout_chart(result, study.unit, study.levels)
        yield Table("Holdout", result.table(study.level))
    if any((result.actual == 0).any() for result in results.values()):
        yield from notes("MAPE cannot be calculated, because an actual value is zero.")
    yield from notes("An error is the actual value minus the forecast.", *evaluation.caveats(study))


def _holdouts_together(study: Study, results: dict[str, Holdout]) -> Items:
    scores = pd.DataFrame({name: result.scores for name, result in results.items()}).T
    scores = scores.sort_values("RMSE", kind="stable").rename_axis("Model")
    best = results[scores.index[0]]
    finding = best.finding
    if best.actual.count():
        error = key_figures.unit_of(study).on_difference(number(best.scores["RMSE"], 3))
        finding = f"“{scores.index[0]}” has the lowest RMSE on the holdout, at {error}."
    yield Text("finding", finding)
    yield charts.holdouts_chart(finding, results, study.unit)
    yield Table("Holdout errors", scores)
    forecasts = {name.split(":")[0]: result.forecast.centre for name, result in results.items()}
    yield Table("Holdout", pd.DataFrame({"Actual": best.actual} | forecasts))


def _backtest(study: Study) -> Items:
    result = evaluation.rolling(study)
    yield Text("finding", result.finding)
    yield Text("problem", evaluation.backtest_plan(study).warning)
    yield Table("Backtest", result.table)
    yield charts.error_chart(result, study.unit)
    origins = f"{counted(len(result.origins), 'origin')} ({evaluation.span_of(result)})"
    yield from notes(
        f"The models forecast {steps_in_words(study.y.index, result.horizon)} from {origins}.",
        *evaluation.caveats(study, rolling=True),
        *(f"“{name}” is not in the table. {why}" for name, why in result.failures.items()),
    )
