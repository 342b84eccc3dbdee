"""Step 5: the model in use, the other candidates and the residual checks."""

from collections.abc import Iterator

import pandas as pd

from tsengine.app.analysis import evaluation
from tsengine.app.analysis.sources import truth
from tsengine.app.analysis.study import Study
from tsengine.app.charts import model as charts
from tsengine.app.charts.fan import history_shown, member_chart
from tsengine.app.content import data, regression
from tsengine.app.content.items import Items, Page, Panel, two_abreast
from tsengine.app.content.key_figures import precision_of, unit_of
from tsengine.blocks import (
    COEFFICIENT_HEADINGS,
    Blocks,
    Caveat,
    ModelTab,
    Plot,
    Remedy,
    Table,
    Text,
    figures,
    notes,
)
from tsengine.explore.correlogram import LJUNG_BOX_NULL
from tsengine.lab.series import Truth
from tsengine.models import registry
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.checks import error_sizes
from tsengine.models.lead import arima_of, regression_of
from tsengine.models.terms import Trend
from tsengine.wording import lower_first, quoted_listing, rounded


def page(study: Study) -> Page:
    fit = study.fit
    panels = {"fit": Panel("Fit", _fit(study))}
    if fit.members:
        panels["members"] = Panel("Members", _members(study))
    panels |= regression.panels(study)
    for tab, view in fit.views(study.horizon).items():
        panels[tab] = Panel(view.caption, _own_view(study, view), in_report=True)
    if study.modelled.family.has_leaderboard:
        panels["leaderboard"] = Panel("Leaderboard", _leaderboard(study), in_report=True)
    arima = arima_of(fit)
    if arima:
        panels["roots"] = Panel("Roots", _roots(arima))
    panels["residuals"] = Panel("Residuals", _residuals(study), in_report=True)
    panels["outliers"] = Panel("Outliers", _outliers(study))
    if study.analysis.view.pinned:
        panels["pinned"] = Panel("Pinned", _pinned(study), in_report=True)
    warnings = [*fit.warnings(), *problems(study)]
    return Page(_finding(study), panels, remarks(study), _values(study), warnings).ranked()


def _finding(study: Study) -> str:
    fit = study.fit
    checks = study.checks.headline
    if fit.lead is not fit:
        lead = "regression" if regression_of(fit) else "ARIMA model"
        checks = checks.replace("The residuals", f"The residuals of its {lead}")
    return f"{study.modelled.transform.after(fit.title)}. {checks}."


def problems(study: Study) -> Iterator[str]:
    """Yield the warnings about the model that the Forecast page repeats."""
    if any(isinstance(term, Trend) and term.degree > 1 for term in study.specification.terms):
        yield "A polynomial trend is unreliable beyond the data, so do not forecast far with it."


def remarks(study: Study) -> Iterator[str]:
    if not study.fit.assumed:  # or else it says for itself which seasons it has
        yield from study.seasons.notes
    yield from study.fit.notes
    yield from data.on_others(study, study.others)
    yield from study.modelled.family.remarks(study.modelled.request)
    if study.analysis.model.terms and not study.specification.family.takes_terms:
        families = registry.offered(study.y, study.specification.period)
        users = quoted_listing(family.title for family in families if family.takes_terms)
        remedy = Remedy("Use the automatic model", {"family": None})
        yield Caveat(f"This model ignores your terms. Only {users} can use them.", remedy)


def _fit(study: Study) -> Items:
    fitted = study.modelled.fitted
    yield charts.fitted_chart(study.y, fitted, study.unit)
    yield figures("In-sample errors", error_sizes(study.y, fitted))
    if study.fit.has_hindsight:
        yield from notes(
            "These errors are optimistic, as seasonality was estimated from all dates."
        )
    assumed = study.modelled.assumptions
    if assumed.adjusted_segments or assumed.increments:
        yield from notes(f"{assumed.finding} You can change this on the Forecast page.")
    yield from _drawn(study.fit.summary(study.modelled.transform))
    yield from regression.meanings(study)
    known = truth(study.analysis.source, study.analysis.lab)
    if known:
        yield Text("heading", f"The true process: {known.model}")
    if known and known.values:
        yield Table("True values", _beside_estimates(study, known))


def _beside_estimates(study: Study, known: Truth) -> pd.DataFrame:
    """Tabulate the true values, with estimates if the model is of the same series and orders."""
    table = pd.DataFrame({"True value": pd.Series(known.values, dtype=float)})
    arima = arima_of(study.fit)
    selection = study.analysis.selection
    same_series = not (study.modelled.transform or selection.derived or selection.coarser)
    if not (same_series and arima and arima.problem.differences[:2] == known.differences):
        return table
    found = study.fit.lead.coefficients[["estimate", "std_error"]]
    found = found.rename(columns=COEFFICIENT_HEADINGS)
    found.loc["σ", "Estimate"] = arima.sigma2**0.5
    # An ARMA term that the process lacks is truly zero. A mean or a regressor need not be.
    table = table.reindex(table.index.union(arima.spec.arma_names), fill_value=0.0)
    return table.join(found, how="outer")


def _drawn(blocks: Blocks) -> Items:
    for block in blocks:
        yield charts.plot_chart(block) if isinstance(block, Plot) else block


def _own_view(study: Study, view: ModelTab) -> Items:
    yield from _drawn(view.blocks)
    transform = study.modelled.transform
    if transform:
        yield from notes(f"These figures are on the {transform.name} scale.")


def _leaderboard(study: Study) -> Items:
    yield Table("Models tried", study.leaderboard.table, printed=5)
    yield from notes(*study.leaderboard.remarks)


def _roots(arima: ArimaFit) -> Items:
    if not arima.model_df:
        yield Text("plain", "This ARIMA model has no AR or MA terms, so it has no roots.")
        return
    yield charts.roots_chart(arima.inverse_roots)
    shocks = "shocks to the differenced series" if arima.spec.differences else "shocks"
    yield from notes(
        f"These are the inverse roots of {arima.spec.name}. If the AR roots are inside the "
        f"circle, {shocks} die away. If the MA roots are inside it, the model is invertible."
    )


def _residuals(study: Study) -> Items:
    checks = study.checks
    yield charts.residual_chart(checks)
    yield Text("plain", checks.verdict)
    if checks.ljung_box is not None:
        yield Table("Ljung–Box tests of residuals", checks.ljung_box)
        yield from notes(f"{LJUNG_BOX_NULL} Each AR or MA coefficient costs one degree of freedom.")
    if checks.arch:
        test = checks.arch
        yield figures("ARCH test", {"ARCH statistic": test.statistic, "p-value": test.p})
        null = lower_first(test.null)
        yield from notes(f"The null hypothesis of the ARCH test ({test.lags} lags) is that {null}.")
    if study.fit.lead is not study.fit:
        yield from notes(f"These residuals are from one part of the model: {study.fit.lead.name}.")


def _outliers(study: Study) -> Items:
    search = evaluation.outliers(study)
    yield Text("finding", search.finding)
    yield charts.outlier_chart(study.y, search, study.unit)
    yield Table("Outliers found", search.table.set_index("Date"))
    if study.transform and search.found:
        yield from notes(f"The sizes are on the {study.transform.name} scale.")


def _pinned(study: Study) -> Items:
    comparison = evaluation.comparison(study)
    yield Text("plain", comparison.finding)
    yield Table("Pinned models", comparison.table)
    models = evaluation.own_models(study)
    yield from regression.model_table({n: models[n] for n in models if n in comparison.table.index})


def _values(study: Study) -> Iterator[Table]:
    fitted = study.modelled.fitted
    columns = {"Actual": study.y, "Fitted": fitted, "Innovation residual": study.fit.residuals}
    yield Table("Fitted values", pd.DataFrame(columns))
    for i, effect in enumerate(study.modelled.effects, 1):
        yield Table(f"Effect {i}", effect.table.rename(columns=str.capitalize))


def _members(study: Study) -> Items:
    """Show the forecasts that the default averages, each with its weight."""
    combined = study.forecast.centre
    members = study.fit.members
    centres = evaluation.member_centres(study)
    ends = [centre.iloc[-1] for centre in centres]
    yield Text("finding", _members_finding(study, ends))

    shown = pd.concat([history_shown(study.y, study.horizon), combined, *centres])
    room = 0.06 * (shown.max() - shown.min()) or 1.0
    limits = (shown.min() - room, shown.max() + room)
    drawn = [
        member_chart(f"{member.fit.name}: {member.weight:.0%}", study.y, centre, combined, limits)
        for member, centre in zip(members, centres, strict=True)
    ]
    yield from two_abreast(drawn)

    columns = {
        "Weight (%)": [100 * member.weight for member in members] + [100.0],
        f"Forecast for {study.forecast.when(-1)}": [*ends, combined.iloc[-1]],
    }
    names = pd.Index([member.fit.name for member in members] + ["Combined"], name="Model")
    yield Table("Members", pd.DataFrame(columns, names))
    yield from notes("The dotted line is the combination. Recently accurate models count for more.")
    if study.modelled.transform:
        yield from notes(f"{study.modelled.transform.after('The models are averaged')}.")


def _members_finding(study: Study, ends: list[float]) -> str:
    forecast = study.forecast
    unit = unit_of(study)
    least, most, together = (
        unit.on(rounded(value, precision_of(forecast)))
        for value in (min(ends), max(ends), forecast.centre.iloc[-1])
    )
    return (
        f"For {forecast.when(-1)} the {len(ends)} models' forecasts range from {least} to {most}, "
        f"and their weighted average is {together}."
    )
