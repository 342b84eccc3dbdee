"""The Share control: links, the saved analysis and exports. Files are built on the click."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import streamlit as st

from tsengine.app.analysis import batch_plan, batch_scopes, pairing
from tsengine.app.analysis.choices import Relating, Source
from tsengine.app.analysis.study import Study
from tsengine.app.content import forecast
from tsengine.app.export import compare as compare_exports
from tsengine.app.export import lab as lab_exports
from tsengine.app.export.python_script import python_script
from tsengine.app.export.r_script import r_script
from tsengine.app.export.report import report
from tsengine.app.export.workbook import workbook
from tsengine.app.sharing import data_link, privacy
from tsengine.app.sharing.saved import save
from tsengine.app.ui import downloads, hidden_findings, show, workers
from tsengine.app.ui.forms import compare, files, selection, wording
from tsengine.data.timeaxis import label
from tsengine.wording import listing

SAVED = "saved analysis"
ENDINGS = {"Report": "html", "Excel tables": "xlsx", "Python script": "py", "R script": "R"}
Builders = dict[str, Callable[..., str | bytes]]  # by label
FORECAST_EXPORTS: Builders = {
    "Report": lambda study: report(workers.with_reconciled(study)),
    "Excel tables": lambda study: workbook(workers.with_reconciled(study)),
}
STUDY_EXPORTS: Builders = FORECAST_EXPORTS | {"Python script": python_script, "R script": r_script}
COMPARE_EXPORTS: Builders = {
    "Report": compare_exports.report,
    "Excel tables": compare_exports.workbook,
    "Python script": compare_exports.python_script,
}
LAB_EXPORTS: Builders = {
    "Report": lab_exports.report,
    "Excel tables": lab_exports.workbook,
    "Python script": lab_exports.python_script,
}


def file_name(title: str, ending: str, content: str = "analysis") -> str:
    words = re.findall(r"[^\W_]+", title.lower())
    stem = "_".join(words)[:50].strip("_") or "series"
    return f"{stem}_{content}.{ending}"


def control(study: Study, page: str) -> None:
    box = st.popover(
        "Share", icon=":material/share:", type="tertiary", key="share", on_change="rerun"
    )
    if box.open:
        with box, st.container(width=540):
            _links(linked(study, page), page)
            st.markdown("**Download**")
            _buttons(*_exports(study, page), "share")
            if page not in ("lab", "compare"):
                wording.button("Edit the title, comment, name and unit", "share")
                selection.reported(study)
            st.markdown("**Save for later**")
            name = file_name(str(study.y.name), "json")
            words = "Save the analysis, with all its data"
            downloads.button(words, name, partial(save, study), "save")
            st.file_uploader(
                "Open a saved analysis",
                "json",
                key=SAVED,
                on_change=files.take,
                args=[SAVED, files.restore],
            )


def _exports(study: Study, page: str) -> tuple[Builders, object, str]:
    """Return the page's export builders, the object that they export, and its name."""
    if page == "lab":
        lab = study.analysis.lab
        return LAB_EXPORTS, lab, f"lab {lab.experiment}"
    if page == "compare":
        study = batch_plan.study_to_compare(study)
        scope = batch_scopes.scope_in_use(study, compare.scopes(study))
        offered = dict(COMPARE_EXPORTS)
        results = workers.results_for(study, scope)
        plan = results.plan
        if not plan.is_automatic and (plan.grouping or study.analysis.comparing.alike):
            del offered["Python script"]
        return offered, results, "comparison"
    return STUDY_EXPORTS, study, str(study.y.name)


def forecast_downloads(study: Study) -> None:
    """Draw the download buttons of the Forecast page."""
    name = str(study.y.name)
    rows = partial(forecast.download_table, study)
    csv_name = file_name(name, "csv", "forecast")
    downloads.csv_button(rows, study.dataset.credit, csv_name)
    _buttons(FORECAST_EXPORTS, study, name, "forecast")
    wording.button("Title and comment", "forecast")


def _buttons(builders: Builders, exported: object, title: str, place: str) -> None:
    if hidden_findings.is_active():
        st.caption("Reveal the findings to download the analysis.")
        return
    with st.container(horizontal=True, gap="xsmall"):
        for kind, build in builders.items():
            name = file_name(title, ENDINGS[kind])
            key = f"{place} {kind}"
            downloads.button(kind, name, partial(build, exported), key, is_slow=True)


def linked(study: Study, page: str) -> Study:
    """Return the study to link to, without the visitor's data if the page does not show them."""
    if page == "lab":
        return Study.open(study.analysis.on(Source()), {})
    if page == "compare":
        return batch_plan.study_to_compare(study)
    return study


def show_link(params: dict[str, str]) -> None:
    st.code(f"{st.context.url or ''}?{urlencode(params)}", None)


def _plain_link(study: Study) -> None:
    params = privacy.params_for(study)
    if len(urlencode(params)) > data_link.LONGEST:
        st.info("There are too many choices for a link. Save the analysis and send the file.")
        return
    show_link(params)
    if study.analysis.other_series.remembered:
        st.caption("The link also includes your choices for the other series.")
    if privacy.first_upload(study.analysis):
        st.caption("The link contains none of your data, so it will ask for your file.")
    if any(study.analysis.of_every_series("scenario")):
        st.caption("The link leaves out your scenario. To share it, make a link with the data.")


def _links(study: Study, page: str) -> None:
    st.markdown("**Link to this page and these choices**")
    _plain_link(study)
    if not study.analysis.digests or not st.toggle("Make a link with the data inside"):
        return
    subject, also = on_screen(study, page)
    made = data_link.make(subject, also)
    if made is None:
        st.info("These data are too large for a link. Save the analysis and send the file.")
        return
    contents = [f"“{y.name}” ({label(y.index[0])} to {label(y.index[-1])})" for y in made.series]
    if any(subject.analysis.of_every_series("scenario")):
        contents.append("your scenario")
    contents.append("your choices, including any dates, events and comments")
    warning = f"Anyone with this link can read {listing(contents, most=len(contents))}."
    st.warning(show.plain(warning), icon=":material/lock_open:")
    show_link(made.params)


def on_screen(study: Study, page: str) -> tuple[Study, list[str]]:
    """Return the study that a link with data should hold, and its further series."""
    analysis = study.analysis
    also = [key for key in analysis.other_series.reported if key in study.dataset]
    if page == "relationships" and study.catalogue:
        analysis = analysis.choose(partner=pairing.partner(study))
    elif page == "compare":
        also = batch_scopes.scope_in_use(study, compare.scopes(study)).keys
        if analysis.comparing.alike:  # each series takes its own version of the regressors
            rows = [batch_plan.row_study(study, key) for key in also]
            also = also + [key for row in rows for key in row.specification.other_keys]
        if analysis.source.kind == "file":
            analysis = batch_plan.opened(study, study.key if study.key in also else also[0])
            if study.key not in also:
                analysis = analysis.choose(horizon=study.horizon)
            analysis = analysis.but(relating=Relating()).choose(pinned=(), target_series=None)
    analysis = data_link.restricted(replace(study, analysis=analysis), also)
    return Study.open(analysis, study.uploads, study.datasets), also
