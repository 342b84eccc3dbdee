import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect
from pytest import approx

import tsengine as ts
from tests.browser.driver import ROOT, serving
from tsengine.app.content.key_figures import precision_of
from tsengine.app.teaching.lessons import lessons
from tsengine.wording import number, rounded

BIRTHS = ROOT / "tsengine/data/bundle/nybirths.csv"


def walk_to_the_fan(visitor, y, horizon):
    for step in ("Decompose", "Difference", "Correlogram", "Model", "Forecast"):
        visitor.sees_chart().click(f"Next: {step}", "link")
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text(step)
    expected = ts.forecast(y, horizon)
    lower, upper = expected.interval(95).iloc[-1]
    width = precision_of(expected)
    visitor.sees(rounded(expected.centre.iloc[-1], width))
    visitor.sees(f"{rounded(lower, width)} to {rounded(upper, width)}")
    visitor.sees_chart()
    assert visitor.page.locator(".scatterlayer .js-fill").count() == 3
    table = pd.read_csv(visitor.download("Download CSV").path(), index_col=0)
    assert table["95% upper"].to_list() == approx(expected.interval(95)["upper"].to_list())


def test_gdp_from_the_world_bank_to_a_fan(bank, start, visit):
    with start() as server:
        visitor = visit(server.url).click("World Bank", "radio").pick("Countries", "Canada")
        visitor.escape()
        visitor.page.get_by_role("button", name="Load", exact=True).click()
        visitor.sees("in 2024").settle()
        assert visitor.page.locator(".scatterlayer .trace").count() == 2
        walk_to_the_fan(visitor, ts.worldbank("NY.GDP.PCAP.CD", "CAN")["CAN"], 10)


def test_an_upload_to_a_fan_and_on_through_a_link_and_a_file(start, visit, tmp_path):
    with start() as server:
        visitor = visit(server.url).click("Your file", "radio").upload(BIRTHS).sees("168 values")
        walk_to_the_fan(visitor, ts.read(BIRTHS)["births"], 24)
        finding = visitor.pick("Model", "Theta").finding
        address = visitor.page.url
        visit(address).sees("This link needs its file")  # while the sender is still there
        visitor.click("Share").toggle("Make a link with the data inside").sees("Anyone with")
        with_data = visitor.page.locator("code").last.inner_text()
        visitor.download("Save the analysis").save_as(tmp_path / "saved.json")
        assert finding in Path(visitor.download("Report").path()).read_text("utf-8")
    with start(server.port):
        assert visit(with_data).sees_chart().finding == finding
        assert visit(address).upload(BIRTHS).sees_chart().finding == finding
        visitor = visit(f"{server.url}/forecast").click("Share").upload(tmp_path / "saved.json")
        visitor.sees(finding)


def test_a_link_straight_to_forecast_on_a_fresh_server_restores_every_step(start, visit):
    with start() as server:
        visitor = visit(f"{server.url}/forecast").sees("in 2027 (95% interval").sees_chart()
        visitor.go("Data").pick("Example", "Airline").pick("To", "December 1958")
        visitor.go("Decompose").pick("Method", "Classical multiplicative")
        visitor.go("Difference").pick("Transform", "Box–Cox")
        visitor.go("Correlogram").toggle("Before differencing")
        visitor.go("Model").click("Use its best ARIMA").pick("p", "2")
        visitor.click("Add a term").pick("Kind of term", "Intervention")
        visitor.pick("Date", "January 1958").page.get_by_role(
            "button", name="Add", exact=True
        ).click()
        visitor.sees("Regression with").settle().escape()
        visitor.go("Forecast").type("Steps ahead", "7").toggle("Textbook intervals")
        address, finding = visitor.page.url, visitor.sees("July 1959").finding
        for part in ("last=1958-12", "method=multi", "box-cox", "undifferenced=1", "orders=2~"):
            assert part in address
    with start(server.port):
        visitor = visit(address).sees(finding).sees("textbook")
        assert visitor.page.url == address
        visitor.type("Steps ahead", "3").sees("March 1959").page.go_back()
        visitor.sees(finding)


def test_names_stay_text(url, visit, tmp_path):
    names = [
        "![x](http://127.0.0.1:9/x.png)",
        '<script>1</script>%{meta}<a href="x.png">a',
        "=1+$a$",
        '"); :red[x] :smile:',
    ]
    y = ts.read(BIRTHS)["births"]
    pd.DataFrame({name: y**power for power, name in enumerate(names, 1)}).to_csv(tmp_path / "a.csv")
    visitor = visit(url).click("Your file", "radio").upload(tmp_path / "a.csv")
    for name in names:
        visitor.go("Data").pick("Series to analyse", name)
        for page in ("Forecast", "Relationships"):
            main = visitor.go(page).sees_chart().page.get_by_test_id("stMain")
            assert name in main.get_by_test_id("stMarkdown").first.inner_text().replace(
                "\u2060", ""
            )
            assert not main.locator("img, script, .katex, a[*|href*='x.png']").count()
            assert name in main.locator(".js-plotly-plot").first.text_content()
        file_name = visitor.click("Share").download("R script").suggested_filename
        assert re.fullmatch(r"\w+\.R", file_name)
        visitor.escape()


def test_two_lessons_to_their_ends_with_a_clicker(url, visit):
    """Between them they visit every page that a lesson uses. AppTest opens the other lessons."""
    taken = [lessons()["gdp"], lessons()["births"]]
    used = {step.page for lesson in lessons().values() for step in lesson.steps}
    assert {step.page for lesson in taken for step in lesson.steps} == used
    visitor = visit(url)
    for lesson in taken:
        visitor.go("Data").click("Lessons").click(lesson.title, "menuitem")
        for i, step in enumerate(lesson.steps, 1):
            visitor.sees(f"{lesson.title} {i}/{len(lesson.steps)}").settle()
            expect(visitor.page.get_by_role("heading", level=1)).to_have_text(step.page.title())
            assert not visitor.page.get_by_test_id("stAlertContentError").count()
            assert not visitor.page.get_by_text("Reset this step").count()
            if i < len(lesson.steps):
                visitor.page.keyboard.press("PageDown")
        visitor.click("Finish")


def test_the_wheel_runs_the_same_app_on_loopback(visit, tmp_path, monkeypatch):
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site", ROOT]
    subprocess.run([sys.executable, *install], check=True)
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {
        "tsengine",
        "bin",
    }
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    command = [sys.executable, tmp_path / "site/bin/tsengine"]
    with serving(command, tmp_path, flags=["--server.baseUrlPath=class"], base="/class") as server:
        visitor = visit(f"{server.url}/?v=1&example=nile").sees(number(1120)).sees_chart()
        expect(visitor.page.get_by_role("heading", level=1)).to_have_css("font-size", "30px")
        if (table := Path("/proc/net/tcp")).exists():
            assert f"0100007F:{server.port:04X} 00000000:0000 0A" in table.read_text()


def test_typing_a_scenario_and_the_map_of_all_countries(url, visit):
    choices = "family=arima&terms.1.type=regressor&terms.1.key=CAN&terms.1.transform=log"
    visitor = visit(f"{url}/forecast?v=1&{choices}&tab=Scenario").sees("its own forecast")
    page, before = visitor.page, visitor.finding
    for value, outcome in (("-5", "needs positive values"), ("90000", "from the scenario")):
        page.locator(".st-key-scenario-table input").first.fill(value)
        page.keyboard.press("Enter")
        visitor.sees(outcome).settle()
    assert visitor.finding != before and "90000" not in page.url
    visitor.go("Compare").click("Forecast all").sees("Download CSV").click("Map", "radio")
    expect(page.locator(".choroplethlocation").nth(150)).to_be_attached()
