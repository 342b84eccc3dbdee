"""From a teacher, through a link and a restart, to a student's report and its marking."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.export.studies import sheets
from tsengine.app.sharing import lesson_file
from tsengine.app.teaching.lessons import Lesson, Step

TEXT = "Look **closely** at {fit.name} <b>here</b>"
ANSWER = "It wanders, so d < 2 & d > 0."
HIDDEN = "The findings are hidden"
RAW = {"example": "airline", "transform": "none", "d": 0, "seasonal_d": 0}
DRAGGED = """text => {
  const dragged = new DataTransfer();
  dragged.items.add(new File([text], "report.html"));
  return dragged;
}"""
STEPS = [
    Step(page="difference", choices=RAW, question="Which differences?", hide_findings=True),
    Step(page="decompose", choices={"example": "nile", "method": "loess"}, question="Which span?"),
    Step(page="data", choices={"example": "nile"}, text="That is all."),
]


def link_to(url, title="Week 3"):
    content = lesson_file.write(lesson_file.assemble(Lesson(title=title, steps=STEPS), {}))
    return f"{url}/?{urlencode(lesson_file.to_params(content))}"


def box(visitor, label="Your answer"):
    return visitor.page.get_by_role("textbox", name=label)


def write(visitor, label, text):
    """Without leaving the box, and until the server has it."""
    box(visitor, label).fill(text)
    stored = "text => JSON.parse(sessionStorage.tsengine).notebook.includes(text)"
    visitor.page.wait_for_function(stored, arg=text)
    visitor.settle()


def hand_in(student, name):
    student.click("Finish")
    box(student, "Your name").fill(name)
    return student.download("Download your report")


def click_table(teacher, x, y):
    grid = teacher.settle().page.get_by_test_id("stDataFrame")
    grid.hover(position={"x": x, "y": y})
    teacher.settle()
    grid.click(position={"x": x, "y": y})


def as_file(name, content):
    return {"name": name, "mimeType": "text/html", "buffer": content}


def test_teacher_link_student_report(start, visit, tmp_path):
    rows = (f"{1980 + i},{100 + 3 * i + i * i % 7},{5000 + i}" for i in range(40))
    (tmp_path / "shop.csv").write_text("\n".join(["Year,Sales,Salary", *rows]))
    with start() as server:
        teacher = visit(server.url)
        teacher.click("Your file", "radio").upload(tmp_path / "shop.csv")
        teacher.click("Lessons").click("Make your own", "menuitem").type("Title", "Week 3")
        teacher.click("Add this view as a step")
        write(teacher, "Your text", TEXT)
        for page in ("Decompose", "Difference"):
            expect(box(teacher.go(page), "Your text")).to_have_value(TEXT)
            expect(box(teacher, "Title")).to_have_value("Week 3")
        teacher.click("Add this view as a step").toggle("Hide the findings")
        box(teacher, "A question").fill("How many")
        teacher.page.reload()
        expect(box(teacher, "A question")).to_have_value("How many")
        teacher.sees("Step 2: Difference").settle().toggle("Hand it out")
        teacher.sees("the text and choices of 2 steps and “Sales” (40 values).")
        box(teacher, "A question").fill("How many differences?")
        file = teacher.download("Download the lesson").path()
        assert "How many differences?" in file.read_text()
        link = teacher.settle().page.locator(".st-key-lesson-panel code").inner_text()

        student = visit(link).sees("Week 3 1/2").sees(TEXT).settle()
        student.type("From", "1990").click("Next")
        student.sees(HIDDEN).sees("How many differences?").sees_chart()
        assert "Auto: " not in student.page.get_by_test_id("stMain").inner_text()
        write(student, "Your answer", ANSWER)
        assert "wanders" not in student.page.url and "step" not in student.page.url
        student.page.go_back()
        student.sees("Week 3 1/2").settle().click("Next").sees(HIDDEN)

    with start(server.port):  # which has never seen the lesson
        other = visit(server.url).click("Lessons").click("Open a lesson file", "menuitem")
        other.upload({"name": "a.json", "mimeType": "text/json", "buffer": file.read_bytes()})
        other.sees("Week 3 1/2").sees(TEXT).settle().click("Edit this lesson")
        expect(box(other, "Your text")).to_have_value(TEXT)

        student.page.reload()
        student.sees("Week 3 2/2").sees(HIDDEN).settle()
        expect(box(student)).to_have_value(ANSWER)
        student.click("Reveal the findings").sees("Auto: 1").click("Hide the findings")
        report = Path(hand_in(student, "Student 7").path()).read_text("utf-8")
        assert "It wanders, so d &lt; 2 &amp; d &gt; 0." in report and "Week 3: Student 7" in report
        assert "How many differences?" in report and "Salary" not in report
        assert "The student revealed the findings" in report and "<td>1990</td>" in report

        marker = visit(server.url).click("Lessons").click("Mark your", "menuitem")
        dropped = {"dataTransfer": marker.page.evaluate_handle(DRAGGED, report)}
        zone = marker.page.get_by_role("dialog").get_by_test_id("stFileUploaderDropzone")
        zone.dispatch_event("drop", dropped)
        click_table(marker, 60, 70)
        marker.sees("the work of Student 7").sees("30 values")


def test_a_student_keeps_each_step_and_the_teacher_marks_the_class(url, visit):
    student = visit(link_to(url)).sees("Week 3 1/3").settle().pick("Transform", "Log")
    for order in student.page.get_by_role("radio", name="1", exact=True).all():
        order.click()
        student.settle()
    write(student, "Your answer", "=1+1 </script>")
    for page in ("Data", "Correlogram", "Difference"):
        expect(box(student.go(page))).to_have_value("=1+1 </script>")
    work = re.compile("transform=log&d=1&seasonal_d=1")

    student.click("Next").sees("Week 3 2/3")
    box(student).fill("Typed just now")
    student.page.reload()
    expect(box(student)).to_have_value("Typed just now")
    student.settle().page.get_by_role("slider").press("ArrowRight")
    student.settle().page.keyboard.press("PageDown")
    student.sees("Week 3 3/3").settle().click("Back").sees("Week 3 2/3")
    expect(student.page.get_by_role("slider")).to_have_value("0.41")
    expect(student.click("Back").page).to_have_url(work)
    student.page.goto(link_to(url))
    expect(student.page).to_have_url(work)

    student.settle().click("Next").click("Next")
    first = hand_in(student, "Student 7")
    assert first.suggested_filename == "student_7_week_3_report.html"
    report = first.path().read_text("utf-8")
    assert "<td>log</td>" in report and "did not reveal" in report and report.count("<figure") == 4
    second = student.download("Download your report").path().read_bytes()
    stranger = visit(link_to(url, "Week 4")).sees("Week 4").settle().click("Your report")
    wrong = stranger.download("Download your report").path().read_bytes()

    teacher = visit(url).click("Lessons").click("Mark your", "menuitem")
    files = {"wrong": wrong, "a": report.encode(), "b": second, "c": second, "essay": b"<p>Hi"}
    teacher.upload([as_file(name, content) for name, content in files.items()])
    teacher.sees("“essay” was skipped. It is not a report").sees("“wrong” was skipped")
    table = sheets(teacher.settle().download("Download the spreadsheet").path().read_bytes())
    assert [list(row[:3]) for row in table["Answers"]] == [
        ["Student", "Step 1: Which differences?", "Step 2: Which span?"],
        *[["Student 7", "=1+1 </script>", "Typed just now"]] * 2,
    ]
    click_table(teacher, 200, 70)
    expect(teacher.sees("the work of Student 7").page).to_have_url(work)
    teacher.settle().click("Back to the table").sees("Click an answer")
    click_table(teacher, 600, 140)
    expect(teacher.sees("Week 3 2/3").page.get_by_role("slider")).to_have_value("0.41")
    assert "no longer" not in teacher.settle().page.get_by_test_id("stMain").inner_text()
    teacher.page.get_by_role("slider").press("ArrowRight")
    teacher.sees("no longer the view that the student handed in").click("Show the student's view")
    expect(teacher.page.get_by_role("slider")).to_have_value("0.41")


@pytest.mark.parametrize(
    ("place", "chart"), [("holidays&step=2", 0), ("holidays&step=3", 2), ("economy&step=4", 1)]
)
def test_the_chart_that_a_step_is_about_is_on_the_screen(url, visit, place, chart):
    page = visit(f"{url}/?lesson={place}").page
    expect(page.locator(".js-plotly-plot").nth(chart)).to_be_in_viewport(ratio=0.99)
