"""The three walk-throughs of docs/guide.md, followed as they are written.

With RETAKE_PICTURES=1, these tests also replace the pictures in docs/.
"""

import os

from tests.browser.driver import ROOT
from tests.browser.test_assignment import click_table, hand_in, write
from tests.export.studies import sheets

DOCS = ROOT / "docs"
QUESTION = "Is this series stationary? How can you tell?"
ANSWER = "No. It has a trend, and the seasonal swings grow with the level."


def take_picture(visitor, name):
    if os.environ.get("RETAKE_PICTURES"):
        visitor.page.mouse.move(0, 0)
        visitor.page.evaluate("document.activeElement.blur()")
        visitor.settle().page.screenshot(path=DOCS / name, animations="disabled")


def test_the_picture_in_the_readme(url, visit):
    visitor = visit(url).pick("Example", "Airline passengers").go("Forecast")
    visitor.sees("December 1962").sees_chart()
    take_picture(visitor, "forecast.png")


def test_a_world_bank_forecast(url, visit):
    """The Bank cannot be reached from a test, so this takes the route without internet."""
    visitor = visit(url).click("World Bank", "radio").pick("Countries", "Canada")
    visitor.escape()
    visitor.page.get_by_role("button", name="Load", exact=True).click()
    visitor.click("Use the bundled extract instead")
    visitor.go("Forecast").pick("How far ahead", "5 years").sees("in 2022").sees_chart()
    assert visitor.finding.startswith("Canada's GDP per capita is forecast to reach")
    take_picture(visitor, "worldbank.png")
    finding = visitor.finding
    link = visitor.click("Share").page.locator("code").first.inner_text()
    assert visit(link).sees_chart().finding == finding


def test_monthly_sales(url, visit, tmp_path):
    visitor = visit(url).upload(DOCS / "sales.csv").sees("January 2022 to December 2025")
    visitor.page.get_by_text("Straight to the forecast").click()
    visitor.pick("How far ahead", "To the end of 2026").click("Totals", "tab")
    visitor.click("Year", "radio").click("Target").type("Target for 2026", "6600")
    visitor.escape()
    visitor.sees("The target for 2026 is 6,600").sees("the chance of reaching it is")
    take_picture(visitor, "sales.png")
    assert "6,600" in visitor.download("Report").path().read_text("utf-8")
    assert "Summary" in sheets(visitor.download("Excel tables").path().read_bytes())
    saved = visitor.click("Share").download("Save the analysis")

    (tmp_path / "newer.csv").write_text((DOCS / "sales.csv").read_text() + "2026-01,420\n")
    later = visit(url).upload(saved.path()).sees("The analysis is restored")
    later.upload(tmp_path / "newer.csv").sees("1 new value")
    later.go("Forecast").sees("The target for 2026 is 6,600")


def test_a_class(url, visit):
    teacher = visit(url).pick("Example", "Airline passengers")
    teacher.click("Lessons").click("Make your own lesson", "menuitem").type("Title", "Stationarity")
    teacher.click("Add this view as a step")
    write(teacher, "A question", QUESTION)
    teacher.toggle("Hide the findings").toggle("Hand it out")
    link = teacher.page.locator(".st-key-lesson-panel code").inner_text()

    student = visit(link).sees(QUESTION).sees("The findings are hidden").sees_chart()
    write(student, "Your answer", ANSWER)
    report = hand_in(student, "Student 1")
    assert report.suggested_filename == "student_1_stationarity_report.html"

    teacher.click("Lessons").click("Mark your students' reports", "menuitem").upload(report.path())
    table = sheets(teacher.download("Download the spreadsheet").path().read_bytes())
    assert list(table["Answers"][1][:2]) == ["Student 1", ANSWER]
    click_table(teacher, 200, 70)
    teacher.sees("the work of Student 1").sees(ANSWER).sees_chart()
    take_picture(teacher, "class.png")
    teacher.click("Back to the table").sees("Click an answer")
