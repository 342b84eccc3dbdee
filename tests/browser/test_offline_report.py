from tests.export.studies import NAMES, named
from tsengine.app.export.report import report


def test_the_report_asks_for_nothing_and_names_stay_text(chromium, tmp_path):
    ours, seen = named(" ".join([NAMES[6], *NAMES[:5]]), NAMES[1]), []
    (file := tmp_path / "report.html").write_text(report(ours), "utf-8")
    tab = chromium.new_page(offline=True)
    for event in ("request", "console", "pageerror"):
        tab.on(event, lambda what: seen.append(getattr(what, "url", what)))
    tab.goto(file.as_uri())
    tab.locator("figure").last.locator(".trace").first.wait_for(state="attached")
    assert tab.locator("figure:not(:has(.trace))").count() == 0
    assert tab.evaluate("window.ran") is None
    assert tab.locator("body a, body img").count() == 0
    assert tab.locator("h1").text_content() == f"Forecast: {ours.y.name}"
    assert "<a href" in tab.locator(".ytitle").first.text_content()
    assert seen == [file.as_uri()]


def test_the_map_in_a_report_is_drawn_offline(url, visit, chromium, tmp_path):
    visitor = visit(f"{url}/compare?v=1&example=gdp&among=chosen&members=POL~PRT&panel=map")
    visitor.click("Share").download("Report").save_as(file := tmp_path / "report.html")
    tab, seen = chromium.new_page(offline=True), []
    for event in ("request", "console", "pageerror"):
        tab.on(event, lambda what: seen.append(getattr(what, "url", what)))
    tab.goto(file.as_uri())
    tab.locator(".choroplethlocation").first.wait_for()
    assert tab.locator(".choroplethlocation").count() > 150
    assert seen == [file.as_uri()]
