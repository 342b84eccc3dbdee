"""Teachers' lessons: making one, its file and link, hidden findings, and answers."""

import json
import re
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from tests.export.studies import SPREAD
from tests.series import noise
from tests.ui.driver import App
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.export.report import as_html
from tsengine.app.sharing import homework, lesson_file, link, opening
from tsengine.app.teaching.lessons import Lesson, PageName, Step, lessons
from tsengine.app.teaching.notebook import Notebook, Progress
from tsengine.app.ui import course, downloads, hidden_findings, latest
from tsengine.app.ui.frame import EXTRAS, STEPS
from tsengine.errors import AnalysisError

SAMPLES = Path(__file__).parents[1] / "export/lesson_version1"
TRICKY = "{fit.name} {study.__class__} **bold** <b>x</b> ![a](b.png) $x$ :smile:"
MONTHS = pd.period_range("2015-01", periods=72, freq="M", name="Month")
TABLE = pd.DataFrame({"Sales": 100 + noise(72).cumsum(), "Salary": 7654321 + noise(72, 1)}, MONTHS)
CSV = TABLE.round(2).to_csv().encode()


def drafting(app):
    app.test.session_state["notebook"].is_drafting = True
    return app.run()


def add(app, text):
    return app.click("Add this view").set("Your text", text)


def link_of(teacher):
    teacher.set("Hand it out", True)
    return dict(parse_qsl(teacher.test.code[0].value.partition("?")[2]))


def shown(app):
    return [each.value for each in app.test.text]


def file_of(*steps, uploads=None):
    return lesson_file.write(lesson_file.assemble(Lesson(title="T", steps=steps), uploads or {}))


def test_a_lesson_on_an_upload_reaches_a_student_with_only_the_series_in_use():
    teacher = drafting(App().upload(CSV, "private.csv")).set("Title", TRICKY)
    add(teacher.go("difference"), TRICKY)
    params = link_of(teacher)
    assert "“Sales” (72 values)" in teacher.text and "Salary" not in teacher.text
    content = lesson_file.from_params(params).decode()
    assert not re.search("Salary|765432|private", content)

    student = App(params=params | {"utm_source": "mail"})
    assert student.test.title[0].value == "Difference" and student.finding == teacher.finding
    assert shown(student) == [TRICKY] and f"{TRICKY} 1/1" in student.text
    assert "Reset this step" not in [button.label for button in student.test.button]
    assert not {"lesson_file", "data", "step"} & set(student.params)
    assert student.click("Leave the lesson").study.analysis == Analysis()


def test_steps_are_reordered_removed_and_put_back_and_take_their_data_along():
    teacher = add(drafting(App()), "first")
    add(teacher.upload(CSV), "second").click("Up")

    def texts():
        return [s.text for s in lesson_file.read(lesson_file.from_params(link_of(teacher))).steps]

    assert texts() == ["second", "first"]
    teacher.click("Remove")
    assert texts() == ["first"] and b"Sales" not in lesson_file.from_params(link_of(teacher))
    teacher.click("Put it back")
    assert texts() == ["second", "first"]
    assert shown(teacher.click("Preview")) == ["second"]
    assert teacher.click("Back to your draft").study.dataset.keys() == {"Sales", "Salary"}


@pytest.mark.parametrize("name", SPREAD)
def test_a_step_holds_every_choice_and_the_data_that_they_need(name):
    study = SPREAD[name]()
    step = Step(page="data", choices=study.analysis.choices_made("json"))
    uploads = {}
    if data := lesson_file.step_data(study):
        step = step.but(data=data.digest)
        uploads[data.digest] = data
    lesson = lesson_file.read(file_of(step, uploads=uploads))
    held, typed = lesson.data[step.data].unpack() if data else ({}, {})
    opened = Study.open(lesson.view(1), typed, held)
    assert opened.analysis == study.analysis and opened.scenario == study.scenario
    pd.testing.assert_series_equal(opened.y, study.y)
    assert list(opened.others) == list(study.others)


def test_world_bank_figures_travel_and_say_whose_copy_they_are():
    source = Source(kind="bank", indicators=("NY.GDP.PCAP.CD",), countries=("USA", "CAN"))
    figures = Study.open(Analysis(source=source.but(kind="extract")), {}).dataset
    study = Study.open(Analysis(source=source), {}, {source: figures})
    data = lesson_file.step_data(study)
    step = Step(page="data", choices=study.analysis.choices_made("json"), data=data.digest)
    student = App().upload(file_of(step, uploads={data.digest: data}), "lesson.json")
    pd.testing.assert_series_equal(student.study.y, study.y)
    assert student.study.dataset.credit == lesson_file.COPIED + figures.credit


def test_the_stored_lesson_of_format_1_opens_as_a_file_and_as_a_link():
    by_file = App().upload((SAMPLES / "lesson.json").read_bytes(), "lesson.json")
    by_link = App(params=dict(parse_qsl((SAMPLES / "link.txt").read_text().strip())))
    for app in (by_file, by_link):
        assert shown(app) == ["Two years of {sales}.", "Is there a trend?"]
        assert app.finding == hidden_findings.HEADLINE and app.study.y.tolist() == [
            *range(100, 172, 3)
        ]
        assert "ARIMA(0,1,1)(0,1,1)" in app.click("Next").finding
        assert app.study.fit.coefficients["estimate"]["ma1"] == pytest.approx(-0.4018, abs=1e-3)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"tsengine_lesson": 2}, "newer tsengine"),
        ({"steps": []}, "cut short or edited"),
        ({"steps": [{"page": "data"}] * 101}, "at most 100"),
        ({"steps": [{"page": "../app"}]}, "page cannot be"),
        ({"steps": [{"page": "data", "text": "x" * 5001}]}, "at most 5000"),
        ({"steps": [{"page": "data", "choices": {"colour": 1}}]}, "unknown setting"),
        ({"steps": [{"page": "data", "choices": {"d": 9}}]}, "d cannot be 9"),
        ({"steps": [{"page": "data", "choices": {"kind": "bank"}}]}, "are missing"),
        ({"steps": [{"page": "data", "data": "a"}]}, "are missing"),
    ],
)
def test_a_bad_lesson_is_refused_with_the_cause(change, complaint):
    fields = json.loads(file_of(Step(page="data"))) | change
    with pytest.raises(AnalysisError, match=complaint):
        lesson_file.read(json.dumps(fields).encode())


def test_a_link_that_is_cut_short_or_too_large():
    whole = lesson_file.to_params(file_of(Step(page="data", text=TRICKY)))[link.LESSON_FILE]
    assert "cut short" in App(params={link.LESSON_FILE: whole[:-4]}).errors
    assert lesson_file.to_params(np.random.default_rng(0).bytes(6000)) is None
    with pytest.raises(AnalysisError, match="damaged"):
        lesson_file.from_params({link.LESSON_FILE: link.deflated(b" " * 3_000_000)})


def test_a_students_address_opens_elsewhere_without_the_lesson():
    content = file_of(Step(page="model", choices={"example": "nile"}, hide_findings=True))
    other = App(params=App(params=lesson_file.to_params(content)).params)
    assert other.study.analysis == Analysis().choose(example="nile")
    assert "open the link or the file that you were given" in other.text


def words_on_screen(app):
    """All but the figures, which are evidence."""
    kinds = ("markdown", "caption", "info", "warning")
    words = {each.value for kind in kinds for each in getattr(app.test, kind)}
    words = {each for each in words if not each.startswith(":gray[")}
    words |= {button.label for button in app.test.button}
    for widget in (*app.test.selectbox, *app.test.segmented_control):
        words |= {option for option in widget.options if option.startswith("Auto")}
    words |= {box.placeholder for box in [*app.test.number_input, *app.test.text_input]}
    for chart in app.test.get("plotly_chart"):
        words |= {chart.proto.alt, json.loads(chart.proto.spec)["layout"]["meta"]["alt"]}
    words |= {each.proto.body for each in app.test.get("html")}
    for table in app.test.dataframe:
        words |= set(re.findall("rejected", table.value.to_string()))
    return words - {hidden_findings.CHART}


def test_with_findings_hidden_the_words_on_a_page_do_not_depend_on_the_series():
    steps = np.arange(len(MONTHS))
    growing = np.exp(0.03 * steps + 0.3 * np.sin(steps * np.pi / 6) + 0.02 * noise(72))
    students = []
    for values in (growing, noise(72, 2)):
        table = pd.DataFrame({"y": values, "x": noise(72, 3)}, MONTHS)
        teacher = add(drafting(App().upload(table.to_csv().encode())).go("relationships"), "")
        students.append(App(params=link_of(teacher.set("Hide the findings", True))))
    first, second = students
    for page in (*STEPS, "relationships"):
        for student in students:
            student.test.session_state["details The tests: ADF and KPSS"] = True
            student.go(page)
        for tab in [tab for tab in first.tab_ids() if tab != "backtest"] or [None]:
            words = words_on_screen(first.choose(tab=tab))
            assert words == words_on_screen(second.choose(tab=tab)), (page, tab)
            assert first.finding == hidden_findings.HEADLINE and "rejected" not in words
    revealed = words_on_screen(second.go("difference").click("Reveal the findings"))
    assert {"Auto: 0", "rejected"} <= revealed
    assert second.go("correlogram").widget("Try ARIMA")
    assert second.click("Hide the findings").finding == hidden_findings.HEADLINE


def test_the_answers_that_release_0_2_0_stored_outlast_a_new_session():
    stored = {"title": "T", "is_preview": False, "step": 2, "answers": {1: TRICKY}, "revealed": [1]}
    notebook = Notebook(progress={"k": Progress(title="T")})
    notebook.merge(Notebook.model_validate_json(json.dumps({"progress": {"k": stored}})))
    assert notebook.progress["k"].answers == {1: TRICKY} and notebook.progress["k"].revealed == {1}


def report_of(student, monkeypatch):
    reports = []

    def press(label, name, build, key, is_slow):
        reports.append(build())

    monkeypatch.setattr(downloads, "button", press)
    student.test.session_state[course.REPORT] = True
    student.run()
    return reports[0]


def test_a_report_has_a_chart_of_every_page_and_no_hidden_finding(monkeypatch):
    choices = {"family": "naive", "among": "chosen"}
    steps = [
        Step(page=page, choices=choices, question="Why?", hide_findings=True)
        for page in get_args(PageName)
    ]
    student = App(params=lesson_file.to_params(file_of(*steps))).set("Your answer", TRICKY)
    for _ in steps[1:]:
        student.click("Next")
    body = report_of(student, monkeypatch).partition("<body>")[2]
    assert ["<figure" in part for part in body.split("<h2>Step")[1:]] == [True] * len(steps)
    assert set(re.findall('aria-label="(.*?)"', body)) == {hidden_findings.CHART}
    assert "&lt;b&gt;x&lt;/b&gt;" in body and 'class="finding"' not in body


@pytest.mark.parametrize("name", SPREAD)
def test_the_teacher_opens_the_very_analysis_that_the_student_left(name, monkeypatch):
    teacher = add(drafting(App(study=SPREAD[name]())), "").set("A question", "Why?")
    student = teacher.click("Preview").choose(horizon=3, report_comment="Mine")
    work = homework.read(report_of(student, monkeypatch).encode())
    lesson = lesson_file.read(work.lesson.encode())
    copies = [lesson_file.as_upload(data) for data in lesson.data.values()]
    found = link.from_params(work.progress.views[1].params)
    opened = opening.open_link(found, {copy.digest: copy for copy in copies})
    assert opened.study.analysis == student.study.analysis and not opened.notices
    assert opened.study.scenario == student.study.scenario


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"answers": {1: "x" * 5001}}, "at most 5000"),
        ({"answers": dict.fromkeys(range(101), "x" * 5000)}, "longer than 500,000"),
        ({"views": {1: {"page": "../app", "params": {}}}}, "page cannot be"),
    ],
)
def test_a_bad_report_is_refused_with_the_cause(change, complaint):
    work = {"tsengine_homework": 1, "id": "1", "student": "", "key": "gdp", "lesson": ""}
    work["progress"] = {"title": "T"} | change
    with pytest.raises(AnalysisError, match=complaint):
        homework.read(as_html("T", "", {}, json.dumps(work)).encode())


def test_a_step_is_reset_only_on_request():
    student = App(params={"lesson": "gdp", "step": "4"}).choose(d=2)
    assert student.click("Next").click("Back").study.analysis.model.d == 2
    assert student.click("Reset this step").study.analysis.model.d == 1


def test_a_step_on_all_countries_takes_only_its_own_and_fits_a_link():
    figures = Study.open(Analysis(source=latest.SOURCE.but(kind="extract")), {}).dataset
    study = Study.open(latest.OPENING, {}, {latest.SOURCE: figures})
    student = App(params=link_of(add(drafting(App(study=study)), "")))
    assert len(figures) > 200 and list(student.study.dataset) == [study.key]
    pd.testing.assert_series_equal(student.study.y, study.y)


def test_editing_a_lesson_keeps_its_steps_and_the_earlier_draft_can_be_put_back():
    original = (SAMPLES / "lesson.json").read_bytes()
    teacher = add(drafting(App()), "mine").upload(original, "lesson.json").click("Edit this lesson")
    edited = lesson_file.read(lesson_file.from_params(link_of(teacher)))
    assert edited.questions == lesson_file.read(original).questions
    assert edited.view(2) == lesson_file.read(original).view(2) and len(edited.data) == 1
    assert teacher.click("Put it back").widget("Your text").value == "mine"


def test_the_manual_lists_every_lesson_in_order_and_a_step_can_be_on_any_page():
    manual = Path("docs/teaching.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d+) \| (.+?) \|.*\?lesson=(\w+)", manual, re.M)
    assert rows == [(str(i), each.title, key) for i, (key, each) in enumerate(lessons().items(), 1)]
    assert get_args(PageName) == (*STEPS, *EXTRAS)
