"""What the report and the workbook hold: the pages' findings, charts and tables, step by step."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from tsengine import relate
from tsengine.analysis import findings, pairing, tables, trials
from tsengine.analysis.cache import cached
from tsengine.analysis.choices import Relating
from tsengine.analysis.modelling import arima_in
from tsengine.analysis.study import Study
from tsengine.charts import explore, fan, model
from tsengine.charts import relate as pairs
from tsengine.charts.correlogram import correlogram_chart
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import LJUNG_BOX_NULL, read_correlogram
from tsengine.explore.cycles import by_season
from tsengine.lab.source import truth
from tsengine.models.arima import equation
from tsengine.models.checks import in_sample
from tsengine.models.combination import Combination
from tsengine.models.regression import ArimaErrorsFit, LeastSquaresFit, RegressionFit


class Text(NamedTuple):
    kind: str  # "finding", "heading", "plain", "note", "problem", or "equation" in LaTeX
    words: str


class Table(NamedTuple):
    title: str  # also a sheet's name: at most 31 characters, and never a user's text
    frame: pd.DataFrame
    printed: int | None = None  # how many rows the report shows, if not all


Item: TypeAlias = Text | Table | go.Figure
Items = Iterator[Item]


def contents(study: Study) -> dict[str, list[Item]]:
    steps: dict[str, list[Callable[[Study], Items]]] = {
        "Data": [_data],
        "Decomposition": [_decomposition],
        "Differences": [_differences],
        "Correlogram": [_correlogram],
        "Model": [_model, _pinned],
        "Forecast": [_forecast],
    }
    if study.catalogue and study.analysis.relating != Relating():
        steps["Relationship"] = [_relation, _leads, _granger]
    return {
        title: [item for part in parts for item in _guarded(part(study))]
        for title, parts in steps.items()
    }


def _guarded(items: Items) -> Items:
    """A part that does not apply says why, and the rest go on."""
    try:
        yield from (item for item in items if not (isinstance(item, Table) and item.frame.empty))
    except AnalysisError as error:
        yield Text("problem", str(error))


def _notes(*lines: str) -> Items:
    return (Text("note", line) for line in dict.fromkeys(lines) if line)


def _data(study: Study) -> Items:
    yield Text("finding", findings.of_data(study))
    name = study.dataset.label(study.key)
    yield explore.series_chart(study.y, study.unit, name, study.companions)
    yield Table("Data", study.y.to_frame(), printed=0)
    yield from _notes(*findings.on_data(study))


def _decomposition(study: Study) -> Items:
    parts = study.decomposition
    yield Text("finding", parts.finding)
    yield explore.decomposition_chart(parts, study.unit)
    seasons = {f"Season {period:g}": part for period, part in parts.seasons.items()}
    columns = {"Series": parts.y, "Trend": parts.trend, **seasons, "Remainder": parts.remainder}
    yield Table("Decomposition", pd.DataFrame(columns), printed=0)
    for period, season in list(parts.seasons.items())[:1]:
        means = by_season(season, period).mean()
        yield Text("heading", f"The average season, of period {period:g}")
        yield explore.seasonal_figure_chart(means, parts.multiplicative, study.unit)
        yield Table("Seasonal figure", means.to_frame("Average"), printed=0)
    yield from _notes(*parts.notes)


def _differences(study: Study) -> Items:
    yield Text("finding", findings.of_differencing(study))
    units = study.unit, findings.unit_after_differencing(study)
    yield from explore.before_and_after_charts(study.y, study.differenced, study.seasons.lag, units)
    stages = {"Before": study.y, "After": study.differenced}
    for when, y in list(stages.items())[: 1 + bool(study.preparation)]:
        result = study.stationarity(y)
        yield Text("plain", f"{when}: {result.verdict}")
        if result.tests:
            yield Table(f"Unit-root tests {when.lower()}", result.table())


def _correlogram(study: Study) -> Items:
    gram = study.correlogram
    yield Text("finding", read_correlogram(gram).finding)
    yield correlogram_chart(gram)
    yield Table("Autocorrelations", gram.table.loc[: gram.lags], printed=0)
    yield from _notes(*findings.on_correlogram(study))
    yield Table("Ljung–Box tests", gram.ljung_box())
    yield from _notes(LJUNG_BOX_NULL)


def _model(study: Study) -> Items:
    fit = study.fit
    yield Text("finding", findings.of_model(study))
    yield from (Text("problem", warning) for warning in findings.warnings_on_model(study))
    fitted, errors = in_sample(fit, study.transform)
    yield model.fitted_chart(study.y, fitted, study.unit)
    yield Table("Errors in the sample", pd.DataFrame(errors, [""]))
    columns = {"Actual": study.y, "Fitted": fitted, "Residual (as modelled)": fit.residuals}
    yield Table("Fitted values", pd.DataFrame(columns), printed=0)
    yield Text("plain", findings.description(study))
    yield from _notes(*findings.on_model(study))
    yield from _estimates(study)
    yield Text("heading", "Residuals")
    yield Text("plain", study.checks.verdict)
    yield model.residual_chart(study.checks)
    if study.checks.ljung_box is not None:
        yield Table("Ljung–Box tests of residuals", study.checks.ljung_box)
    effects = fit.effects(study.transform) if isinstance(fit, RegressionFit) else ()
    for i, effect in enumerate(effects, 1):
        yield Text("heading", f"The effect of intervention {i}")
        yield Text("plain", effect.finding)
        yield model.effect_chart(effect, study.unit)
        yield Table(f"Effect {i}", effect.table.rename(columns=str.capitalize), printed=0)


def _estimates(study: Study) -> Items:
    fit, arima = study.fit, arima_in(study.fit)
    if isinstance(fit, Combination) and arima:
        yield Text("heading", f"The best ARIMA among them: {arima.name}")
        fit = arima
    if arima:
        yield Text("equation", equation.backshift_equation(arima, study.transform))
        yield from _notes(equation.constant_in_words(arima))
    yield Table("Coefficients", tables.coefficients(fit))
    yield Table("Scores", pd.DataFrame(tables.scores(fit), [""]))
    if known := truth(study.analysis.source, study.analysis.lab):
        yield Text("plain", f"The true process: {known.model}")
        yield Table("True values", tables.beside_truth(study, fit, known))
    if isinstance(fit, ArimaErrorsFit):
        yield Table("Plain and corrected errors", tables.side_by_side(fit))
    if isinstance(fit, LeastSquaresFit):
        yield Text("plain", fit.residual_finding)
    if arima:
        board = tables.leaderboard(study.search).drop(columns="spec").set_index("Model")
        yield Table("Models that the search tried", board, printed=5)


def _pinned(study: Study) -> Items:
    if study.analysis.view.pinned:
        comparison = trials.comparison(study)
        yield Text("heading", "Pinned models")
        yield Text("plain", comparison.finding)
        yield Table("Pinned models", comparison.table)


def _forecast(study: Study) -> Items:
    view, forecast = study.analysis.view, study.forecast
    yield Text("finding", forecast.finding)
    yield fan.fan_chart(study.y, forecast, study.unit, study.levels, view.paths)
    yield from _notes(*findings.on_forecast(study))
    yield Table("Forecast", tables.forecast(study))
    yield from _notes(findings.on_standard_errors(study))
    if outlook := study.outlook:
        origins = outlook.origins.add_suffix(": from")
        yield Table("Future values of other series", pd.concat([outlook.values, origins], axis=1))
    if view.target is not None:
        chances, finding = findings.chance_of_passing(study)
        yield from (Text("heading", "Chance"), Text("plain", finding))
        yield fan.chance_chart(chances, finding)
    yield Text("heading", "Holdout: a forecast from the past")
    holdout = trials.holdout(study)
    yield Text("plain", holdout.finding)
    yield fan.holdout_chart(holdout, study.unit, study.levels)
    yield Table("Holdout errors, coverage in %", holdout.scores.dropna().to_frame("").T)
    yield from _notes(*trials.caveats(study))


def _relation(study: Study) -> Items:
    pair = pairing.pair(study)
    relation = cached(relate.relation)(pair)
    yield Text("finding", relation.verdict)
    yield from (pairs.pair_chart(pair), *pairs.relation_charts(relation, pair.names))
    yield Table("Levels and differences", relation.table)
    if relation.cointegration:
        yield Table("Cointegration", relation.cointegration.table())
    yield from _notes(*pair.notes)


def _leads(study: Study) -> Items:
    pair = pairing.pair(study)
    correlation = cached(relate.cross_correlation)(pair)
    yield from (Text("heading", "Which leads?"), Text("plain", correlation.finding))
    yield pairs.cross_correlation_chart(correlation, pair.names)
    yield Table("Cross-correlations", correlation.table, printed=0)


def _granger(study: Study) -> Items:
    pair, lags = pairing.pair(study), study.analysis.relating.granger_lags
    result = cached(relate.granger)(pair, lags if lags and lags <= relate.most_lags(pair) else None)
    yield from (Text("plain", result.finding), Table("Granger tests", result.table))
