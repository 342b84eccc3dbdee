"""A regression's tabs on the Model page: what it means, its tests, and several side by side."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.charts import model as charts
from tsengine.app.content.items import Items, Panel
from tsengine.blocks import Table, Text, notes
from tsengine.cache import cached
from tsengine.models.lead import least_squares_of, regression_of
from tsengine.models.regression.effects import CumulativeEffect
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.inference import SIGNIFICANCE
from tsengine.models.regression.interpretation import Interpretation
from tsengine.models.regression.least_squares import LeastSquaresFit
from tsengine.models.terms import Term
from tsengine.wording import number, quoted_listing, short_name

LONGEST_SUBJECT = 30  # letters: a longer name would swamp each sentence
STARS = (0.1, 0.05, 0.01)  # a star for each of these that the p-value is below, as in gretl


def panels(study: Study) -> dict[str, Panel]:
    regression = regression_of(study.fit)
    if regression is None:
        return {}
    tabs = {}
    if regression.design.interventions or distributed_lag_effects(study):
        tabs["effects"] = Panel("Effects", _effects(study), in_report=True)
    least_squares = least_squares_of(study.fit)
    if regression.terms or (least_squares and least_squares.lags):
        tabs["f-tests"] = Panel("F tests", _tests(study, regression), in_report=True)
    if least_squares:
        is_asked = study.analysis.view.break_date is not None
        tabs["breaks"] = Panel("Breaks", _breaks(study, least_squares), in_report=is_asked)
    return tabs


def distributed_lag_effects(study: Study) -> list[CumulativeEffect]:
    """Return the cumulative effects of the regressors that act over more than one step."""
    regression = regression_of(study.fit)
    if regression is None:
        return []
    effects = cached(RegressionFit.cumulative_effects)(regression, study.modelled.transform)
    return [effect for effect in effects if (effect.table["added"] != 0).sum() > 1]


def tested_terms(study: Study) -> list[Term]:
    """Return the terms chosen for a joint F test that are still in the model."""
    regression = regression_of(study.fit)
    terms = regression.terms if regression else ()
    return [term for term in terms if term in study.analysis.view.tested]


def meanings(study: Study) -> Items:
    """Say in a sentence what each coefficient means, if the model has a regression."""
    regression = regression_of(study.fit)
    if regression is None:
        return
    subject = short_name(study.y.name)
    if study.modelled.assumptions.increments:
        subject = "increments"
    elif len(subject) > LONGEST_SUBJECT:
        subject = ""
    interpretation = Interpretation(regression, study.modelled.transform, subject)
    sentences = list(interpretation)
    caution = "These are associations with the other terms held fixed, and need not be causal."
    if interpretation.has_own_lags:
        caution += " Each effect continues into later periods, through the series' own lags."
    if sentences:
        yield Text("heading", "What the coefficients mean")
        yield from (Text("plain", words) for words in [*sentences, caution])


def model_table(models: dict[str, Study]) -> Items:
    """Set the regressions among these models in columns, as gretl's model table does."""
    coefficients = {}
    summaries = {}
    for name, study in models.items():
        if fit := regression_of(study.fit):
            coefficients[name] = {term: _cell(row) for term, row in fit.coefficients.iterrows()}
            summaries[name] = {"Transform": study.modelled.transform.name, **_summary(fit)}
    if coefficients:
        table = pd.concat([pd.DataFrame(coefficients), pd.DataFrame(summaries)])
        yield Table("Regressions side by side", table.fillna("").rename_axis("Term"))
        yield from notes(
            "Standard errors are in brackets. One, two and three stars mean significant at 10%, 5% "
            "and 1%. R² is given for least squares. Compare it only for fits to the same values."
        )


def _summary(fit: RegressionFit) -> dict[str, str]:
    rows = {"Method": fit.name.removeprefix("Regression with "), "N": f"{fit.observations:,}"}
    if ols := least_squares_of(fit):
        rows["Method"] = "Least squares" if ols.hac_lags is None else "Least squares, HAC"
        rows |= {"R²": number(ols.r_squared), "Adjusted R²": number(ols.adjusted_r_squared)}
    return rows


def _cell(row: pd.Series) -> str:
    stars = "*" * sum(row["p_value"] < level for level in STARS)
    return f"{number(row['estimate'])}{stars} ({number(row['std_error'])})"


def _effects(study: Study) -> Items:
    for effect in study.modelled.effects:
        yield Text("plain", effect.finding)
        yield charts.effect_chart(effect, study.unit)
    for i, cumulative in enumerate(distributed_lag_effects(study), 1):
        yield Text("plain", cumulative.finding)
        yield charts.cumulative_chart(cumulative)
        table = cumulative.table.rename(columns=str.capitalize)
        yield Table(f"Cumulative effect {i}", table, printed=13)


def _tests(study: Study, fit: RegressionFit) -> Items:
    table = fit.term_tests
    tested = tested_terms(study)
    insignificant = table.index[table["p-value"] >= SIGNIFICANCE]
    if tested:
        finding = fit.joint_test(tested).finding
    elif insignificant.empty:
        finding = "Every term is significant at the 5% level."
    else:
        labels = quoted_listing(insignificant)
        finding = f"Separate tests of each term find no evidence that the model needs {labels}."
    yield Text("finding", finding)
    yield Table("F tests of terms", table)
    yield from notes(
        "The null hypothesis of each row is that all of that term's coefficients are zero, with "
        "the other terms in the model. The tests use the same standard errors as the Fit tab."
    )
    if fit.rates:
        yield from notes("The test of a term with an estimated decay rate is only a rough guide.")
    least_squares = least_squares_of(fit)
    if least_squares:
        yield from notes(least_squares.residual_finding)


def _breaks(study: Study, fit: LeastSquaresFit) -> Items:
    date = study.analysis.view.break_date
    if date is not None:
        yield Text("finding", fit.chow(date).finding)
        yield from notes(
            "The Chow test is valid only for a date chosen before looking at the data."
        )
    search = cached(LeastSquaresFit.sup_f)(fit)
    yield Text("finding" if date is None else "plain", search.finding)
    yield charts.break_chart(search)
    yield from notes(
        "The null hypothesis is that no coefficient changes. The line is Chow's F for a break at "
        "each date, leaving out at least 15% at each end. The critical value allows for trying "
        "every date. Both tests assume independent errors of constant variance."
    )
