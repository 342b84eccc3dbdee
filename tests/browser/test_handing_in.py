import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE
from tests.export.studies import sheets, study
from tests.series import dated, noise

COMMENT = ("We expect demand to hold up, and advise a budget for the upper end. " * 11)[:700]


def pages_in(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def test_from_an_upload_to_a_brief_of_one_page(url, visit, chromium, tmp_path):
    file = tmp_path / "hire.csv"
    dated(500 + 20 * noise(60)).rename("cnt").rename_axis("date").to_csv(file)
    visitor = visit(url).click("Your file", "radio").upload(file).sees("cnt")
    visitor.go("Forecast").click("Share").click("Edit the title")
    dialog = visitor.page.get_by_role("dialog").filter(has_text="In your own words")
    dialog.get_by_label("Name of the series").fill("Bicycles hired")
    dialog.get_by_label("Unit").fill("rides")
    dialog.get_by_label("Title of the report").fill("Outlook for the board")
    dialog.get_by_label("Your comment").fill(COMMENT)
    dialog.get_by_text("Describe the method").click()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_have_count(0)
    expect(visitor.page.locator(".ytitle")).to_have_text(["rides"])
    visitor.settle().page.reload()
    expect(visitor.page.locator(".ytitle")).to_have_text(["rides"])
    visitor.settle()
    files = [visitor.download(name) for name in ("Download CSV", "Excel", "Report")]
    csv, excel, report = files
    assert [each.suggested_filename for each in files] == [
        "bicycles_hired_forecast.csv",
        "bicycles_hired_analysis.xlsx",
        "bicycles_hired_analysis.html",
    ]
    assert "Bicycles hired,rides" in csv.path().read_text("utf-8-sig")
    assert sheets(excel.path().read_bytes())["Summary"][0][0] == "Outlook for the board"
    report.save_as(tmp_path / "report.html")
    tab = chromium.new_page(offline=True)
    tab.set_default_timeout(PATIENCE)
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.locator(".ytitle")).to_have_text("rides")
    expect(tab.locator("h1")).to_have_text("Outlook for the board")
    expect(tab.locator(".comment")).to_have_text(COMMENT)
    assert [pages_in(tab.pdf(format=paper)) for paper in ("A4", "Letter")] == [1, 1]


def test_a_file_has_the_value_that_was_typed_without_enter(url, visit):
    visitor = visit(f"{url}/forecast?v=1&example=airline")
    visitor.toggle("Bounds and dates to ignore")
    files = []
    visitor.page.on("download", lambda file: files.append(file))
    for bound in range(650, 654):
        visitor.page.locator('input[aria-label="Upper bound"]').fill(str(bound))
        if bound % 2:
            report = visitor.download("Report").path().read_text("utf-8")
            assert f"between 0 and {bound}" in report
        else:
            table = pd.read_csv(visitor.download("Download CSV").path())
            expected = study("airline", upper=bound).forecast_table["95% upper"]
            assert list(table["95% upper"]) == pytest.approx(list(expected))
        visitor.sees(f"between 0 and {bound}")
    assert len(files) == 4  # and none came twice
