"""The report that a student hands in: the answer, the charts and the choices of every step."""

import secrets
from functools import partial
from importlib import import_module
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from tsengine.app.analysis import batch_plan, batch_scopes, pairing
from tsengine.app.analysis.study import Study
from tsengine.app.content import compare, lab
from tsengine.app.content.items import Item, Items, Page
from tsengine.app.export.contents import Sections, guarded
from tsengine.app.export.report import as_html
from tsengine.app.export.settings import choices_made, credit, name_and_unit
from tsengine.app.sharing import data_link, homework, link, opening, privacy
from tsengine.app.teaching.lessons import LONGEST_TITLE, lessons
from tsengine.app.ui import (
    browser,
    controls,
    course,
    downloads,
    hidden_findings,
    share,
    state,
    workers,
)
from tsengine.app.ui.course import Position
from tsengine.app.ui.forms.compare import scopes
from tsengine.blocks import Table, Text
from tsengine.errors import AnalysisError
from tsengine.wording import listing


def control(label: str, position: Position, **look: Any) -> None:
    """Offer the report in a popover. Opening it reruns the page, which saves a typed answer."""
    box = st.popover(label, key=course.REPORT, on_change="rerun", **look)
    if not box.open:
        return
    notebook = course.notebook()
    with box, st.container(width=300):
        store = partial(setattr, notebook, "student")
        field = partial(st.text_input, max_chars=LONGEST_TITLE, live=True)
        controls.written(field, "Your name", "notebook--student", notebook.student, store)
        answers = position.progress.answers
        left = [f"step {i}" for i in position.lesson.questions.values() if not answers.get(i)]
        if left:
            st.warning(f"You have not yet answered {listing(left)}.")
        name = share.file_name(f"{notebook.student} {position.lesson.title}", "html", "report")
        if not browser.may_hold(course.files_wanted()):  # or else they are on their way
            build = partial(report, position)
            downloads.button("Download your report", name, build, "homework", is_slow=True)
        st.caption("Send this file to your teacher. Your work is lost when you close this tab.")


def report(position: Position) -> str:
    """Render every step, and embed the student's work for the teacher's table."""
    lesson = position.lesson
    sections: Sections = {}
    links = {}
    credits = []
    for number, step in enumerate(lesson.steps, 1):
        items = sections[f"Step {number}"] = _answer(position.at(number))
        try:
            view = position.progress.views.get(number)
            if view is None:
                raise AnalysisError("No work was recorded on this step.")
            course.receive_data(lesson, number)
            found = link.from_params(view.params)
            study = opening.open_link(found, state.uploads(), state.loaded()).study
            # An address leaves some choices in this tab, so the teacher gets a full link.
            scenario = data_link.packed(study, {}, with_scenarios=True)
            links[number] = view.but(params=privacy.params_for(study, scenario, found.copy))
            credits.append(credit(study))
            if step.page not in ("lab", "compare"):
                items.append(Text("note", f"Series: {name_and_unit(study)}"))
            for page in dict.fromkeys([step.page, view.page]):
                items += guarded(_evidence(study, page, position.at(number).is_hiding))
            items.append(Table("Choices", choices_made(study, lesson.view(number))))
        except AnalysisError as error:
            items.append(Text("problem", str(error)))
    for_teacher = {"views": links, "files": {}, "is_preview": False}
    work = homework.Homework(
        tsengine_homework=homework.FORMAT.version,
        id=secrets.token_hex(8),
        student=course.notebook().student.strip(),
        progress=position.progress.model_copy(update=for_teacher),
        key=position.key,
        lesson="" if position.key in lessons() else st.session_state["lesson text"],
    )
    title = f"{lesson.title}: {work.student}" if work.student else lesson.title
    return as_html(title, " ".join(dict.fromkeys(credits)), sections, work.model_dump_json())


def _answer(position: Position) -> list[Item]:
    items: list[Item] = []
    if position.step.question:
        items.append(Text("heading", position.step.question))
        lines = position.progress.answers.get(position.number, "").strip().splitlines()
        items += [Text("plain", line) for line in lines] or [Text("problem", "There is no answer.")]
    if position.number in position.progress.revealed:
        items.append(Text("note", "The student revealed the findings in this step."))
    elif position.step.hide_findings:
        items.append(Text("note", "The student did not reveal the findings in this step."))
    return items


def _evidence(study: Study, name: str, is_hiding: bool) -> Items:
    """Yield the charts of a page's open tab, or its tables if it has none, but no findings."""
    panels = _page(study, name).panels
    tab = study.analysis.comparing.panel if name == "compare" else study.analysis.place.tab
    items = list(guarded(panels.get(tab or "", next(iter(panels.values()))).items))
    charts = [item for item in items if isinstance(item, go.Figure)]
    for item in charts or items:
        if isinstance(item, go.Figure):
            if is_hiding:
                item.layout.meta = {"alt": hidden_findings.CHART}
            yield item
        elif isinstance(item, Table):
            yield item._replace(frame=hidden_findings.without_verdicts(item.frame))


def _page(study: Study, name: str) -> Page:
    if name == "lab":
        return lab.page(study.analysis.lab, is_brief=True)
    if name == "compare":
        study = batch_plan.study_to_compare(study)
        results = workers.results_for(study, batch_scopes.scope_in_use(study, scopes(study)))
        if study.analysis.comparing.started:
            workers.advance(results.batch)
        return compare.page(results)
    if name == "relationships":
        study = pairing.subject(study)
    return import_module(f"tsengine.app.content.{name}").page(study)
