"""The Lab: one experiment's finding, its charts, and the numbers behind them."""

from collections.abc import Iterator

import pandas as pd

from tsengine.app.charts import lab as charts
from tsengine.app.content.items import Items, Page, Panel
from tsengine.blocks import Table
from tsengine.cache import cached
from tsengine.lab.experiments import (
    EXPERIMENTS,
    Ensemble,
    Result,
    Sampling,
    SinglePath,
    Spurious,
    automatic_choice,
    run,
)
from tsengine.lab.settings import Lab


def page(lab: Lab, is_brief: bool = False) -> Page:
    """Build the experiment's page. A brief one has fewer charts, to leave room for a lesson."""
    result = run(lab)
    panel = Panel(
        EXPERIMENTS[lab.experiment].title, _charts(result, lab.has_process and not is_brief)
    )
    return Page(result.finding, {lab.experiment: panel}, _notes(lab, result), _values(result))


def _charts(result: Result, with_process: bool) -> Items:
    match result:
        case SinglePath():
            first_row = [charts.path_chart(result)]
            if with_process:
                if result.response is not None:
                    first_row.append(charts.response_chart(result, result.response))
                first_row.append(charts.roots_chart(result.process.roots))
            yield first_row
            yield [charts.correlation_chart(result, kind) for kind in ("ACF", "PACF")]
        case Ensemble():
            mean, variance, covariance = (charts.moment_chart(result, m) for m in result.moments)
            yield [charts.ensemble_chart(result), mean]
            yield [variance, covariance]
        case Sampling():
            yield [charts.estimates_chart(result), charts.statistics_chart(result)]
        case Spurious():
            yield [charts.pair_chart(result)]
            yield [charts.slopes_chart(result, form) for form in result.statistics]


def _notes(lab: Lab, result: Result) -> Iterator[str]:
    if isinstance(result, SinglePath | Ensemble):
        yield from result.notes
    if lab.experiment == "guess" and lab.revealed:
        yield cached(automatic_choice)(lab.seed)


def _values(result: Result) -> Iterator[Table]:
    match result:
        case SinglePath(gram=gram, theory=theory):
            yield Table("Path", gram.y.to_frame())
            table = gram.table.loc[1 : gram.lags, ["ACF", "PACF"]].add_prefix("Sample ")
            if theory is not None:
                table = table.join(theory.add_prefix("True "))
            yield Table("Correlations", table.rename_axis("Lag"))
        case Ensemble():
            for title, moment in result.moments.items():
                yield Table(title, moment)
        case Sampling():
            yield _by_run({"Estimate of φ": result.estimates, "t statistic": result.statistics})
        case Spurious():
            yield _by_run(
                {f"t statistic: {form.lower()}": t for form, t in result.statistics.items()}
            )


def _by_run(columns: dict) -> Table:
    runs = pd.DataFrame(columns)
    return Table("Runs", runs.set_axis(pd.RangeIndex(1, len(runs) + 1, name="Run")))
