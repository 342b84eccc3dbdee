"""The panels of the Model page."""

from typing import Any

import streamlit as st

from tsengine.analysis import findings, tables, trials
from tsengine.analysis.choices import MOST_PINNED
from tsengine.analysis.modelling import arima_in
from tsengine.analysis.study import Study
from tsengine.charts import model as charts
from tsengine.explore.correlogram import LJUNG_BOX_NULL
from tsengine.lab.source import truth
from tsengine.models.arima import equation
from tsengine.models.arima.fit import CRITERIA, ArimaFit
from tsengine.models.base import Fit
from tsengine.models.checks import check_residuals, in_sample
from tsengine.models.combination import Combination
from tsengine.models.regression import ArimaErrorsFit, LeastSquaresFit, RegressionFit
from tsengine.ui import controls, modelling, show, state, terms


def fit(study: Study) -> None:
    model, arima = study.fit, arima_in(study.fit)
    fitted, errors = in_sample(model, study.transform)
    show.chart(charts.fitted_chart(study.y, fitted, study.unit))
    show.figures(errors)
    st.markdown(show.plain(findings.description(study)))
    if isinstance(model, Combination) and arima:
        st.markdown(f"**The best ARIMA among them: {arima.name}**")
        model = arima
    _estimates(study, model, arima)
    if known := truth(study.analysis.source, study.analysis.lab):
        st.markdown(f"**The true process: {show.plain(known.model)}**")
        show.table(tables.beside_truth(study, model, known), "True values beside the estimates")


def _estimates(study: Study, model: Fit, arima: ArimaFit | None) -> None:
    if arima:
        st.latex(equation.backshift_equation(arima, study.transform))
    if len(table := tables.coefficients(model)):
        show.table(table, f"Coefficients of {model.name}")
    show.figures(tables.scores(model))
    if isinstance(model, ArimaErrorsFit):
        show.table(tables.side_by_side(model), "Plain and corrected standard errors")
    if isinstance(model, LeastSquaresFit):
        st.markdown(show.plain(model.residual_finding))
    show.notes([equation.constant_in_words(arima)] if arima else [])


def leaderboard(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.buttons("Rank by", "criterion", CRITERIA)
        controls.bound(st.toggle, "Full grid: every p + q + P + Q ≤ 5", "grid")
        chooser = st.container()
    with st.spinner("Searching…"):
        board = tables.leaderboard(study.search)
    specs = dict(enumerate(board["spec"]))

    def use(row: int | None) -> dict[str, Any]:
        return modelling.choices_for(specs[row]) if row is not None else {"orders": None}

    def clicked() -> None:
        for row in st.session_state.leaderboard.selection.rows:
            state.choose(**use(row))

    with chooser:
        arima, manual = arima_in(study.fit), study.analysis.model.orders
        rows = [row for row, spec in specs.items() if manual and arima and spec == arima.spec]
        names = {row: spec.name for row, spec in specs.items()}
        shown = next(iter(rows), controls.AUTOMATIC)
        controls.pick("Use a row", "row", names, "Choose…", shown, changes=use)
    scores = dict.fromkeys(CRITERIA.values(), st.column_config.NumberColumn(format="%.2f"))
    options: dict = {"key": "leaderboard", "on_select": clicked, "selection_mode": "single-row"}
    show.table(
        board.drop(columns="spec"), "Models tried", hide_index=True, column_config=scores, **options
    )
    st.caption(
        f"{len(board)} models, {(board['Set aside'] != '').sum()} of them set aside. Lower is "
        "better, and a gap under 2 means little. Scores compare only under the same transform and "
        "differences."
    )


def residuals(study: Study) -> None:
    checks, arima = study.checks, arima_in(study.fit)
    if isinstance(study.fit, Combination) and arima:
        whose = st.radio("Residuals of", [arima.name, "The whole combination"], horizontal=True)
        checks = checks if whose == arima.name else check_residuals(study.fit, study.seasons.lag)
    show.chart(charts.residual_chart(checks))
    st.markdown(show.plain(checks.verdict))
    if checks.ljung_box is not None:
        show.table(checks.ljung_box, "Ljung–Box tests of the residuals")
        st.caption(f"{LJUNG_BOX_NULL} Each AR or MA coefficient costs one degree of freedom.")


def roots(study: Study) -> None:
    arima = arima_in(study.fit)
    if not (arima and arima.lost_degrees):
        st.markdown("This ARIMA model has no AR or MA terms, so it has no roots.")
        return
    show.chart(charts.roots_chart(equation.inverse_roots(arima)))
    st.caption(
        f"The inverse roots of {arima.name}. With the AR ones inside the circle, shocks to the "
        "differenced series die away. With the MA ones inside, shocks can be recovered from "
        "the data."
    )


def effects(study: Study) -> None:
    assert isinstance(study.fit, RegressionFit)
    for effect in study.fit.effects(study.transform):
        st.markdown(show.plain(effect.finding))
        show.chart(charts.effect_chart(effect, study.unit))


def outliers(study: Study) -> None:
    with st.spinner("Searching for outliers…", show_time=True):
        search = trials.outliers(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(show.plain(search.finding), width="stretch")
        if search.found:
            st.button(
                "Add them as terms", type="primary", on_click=terms.add, args=(study, search.terms)
            )
    show.chart(charts.outlier_chart(study.y, search, study.unit))
    if search.found:
        show.table(search.table, "Outliers found")


def pin_button(study: Study) -> None:
    model, pinned = study.analysis.model, study.analysis.view.pinned
    st.button(
        "Pinned" if model in pinned else "Pin to compare",
        on_click=state.choose,
        kwargs={"pinned": (*pinned, model)},
        disabled=model in pinned or len(pinned) == MOST_PINNED,
        icon=":material/keep:",
        width="stretch",
    )


def pinned(study: Study) -> None:
    models, comparison = study.analysis.view.pinned, trials.comparison(study)
    st.markdown(show.plain(comparison.finding))
    show.table(comparison.table, "Pinned models")
    for i, model in enumerate(models):
        with st.container(horizontal=True):
            st.button(f"Use pinned {i + 1}", on_click=state.choose, kwargs=dict(model))
            rest = {"pinned": models[:i] + models[i + 1 :]}
            st.button("Unpin", f"unpin {i}", on_click=state.choose, kwargs=rest, type="tertiary")
