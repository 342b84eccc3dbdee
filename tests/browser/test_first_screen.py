import numpy as np
import pandas as pd
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}


def test_the_first_screen_gets_the_latest_figures_but_an_open_analysis_stays(bank, start, visit):
    bank.fail("hang", times=1)
    with start() as server:
        idle = visit(server.url)
        assert "in 2017" in idle.finding
        old_link = idle.page.url
        busy = visit(server.url).click("Your file", "radio")
        bank.release.set()
        idle.sees("in 2024")
        for part in (
            idle.page.get_by_role("heading", name="Forecast any time series"),
            idle.page.get_by_test_id("stHeaderLogo"),
            idle.page.get_by_test_id("stFileUploaderDropzone"),
            idle.page.get_by_role("button", name="Straight to the forecast"),
            idle.page.locator(".js-plotly-plot"),
        ):
            expect(part).to_be_in_viewport(ratio=1)
        expect(idle.page.get_by_role("button", name="Undo")).to_be_disabled()
        idle.click("Straight to the forecast").sees("in 2034 (95% interval")
        assert "in 2017" in busy.click("Glossary").finding
        assert "in 2024" in visit(server.url).finding
        assert "in 2017" in visit(old_link).finding


def test_a_dropped_file_s_stores_are_summed_and_a_phone_sees_chart_and_controls(
    url, visit, tmp_path
):
    values = np.random.default_rng(0).integers(100, 200, (36, 45))
    table = pd.DataFrame(values, pd.period_range("2020-01", periods=36, freq="M"))
    table.add_prefix("Store ").to_csv(tmp_path / "stores.csv", index_label="Month")
    visitor = visit(url).upload(tmp_path / "stores.csv").sees("36 values")
    page = visitor.page
    visitor.click("Compute a series").pick("Add up", "All series (45)")
    page.get_by_role("button", name="Compute", exact=True).click()
    visitor.sees(f"{values[-1].sum():,} in December 2022").settle()
    assert "Store" not in page.url
    page.reload()
    visitor.sees("Sum of 45 series").settle().go("Difference")

    page.set_viewport_size(PHONE)
    controls = page.get_by_role("combobox", name="Transform")
    expect(controls).to_be_in_viewport(ratio=1)
    assert uncovered(page, controls) > 200

    page.goto(f"{url}/model?v=1&example=airline")
    page.get_by_role("button", name="Add a term").click()
    expect(page.get_by_role("button", name="Add", exact=True)).to_be_in_viewport(ratio=1)

    page.goto(f"{url}/?lesson=airline&step=2")
    panel = page.locator(".st-key-lesson-panel")
    expect(panel).to_be_in_viewport(ratio=1)
    assert uncovered(page, panel) > 200


def uncovered(page, dock):
    """The height of the first chart that shows above what is docked under it."""
    chart = page.locator(".js-plotly-plot").first
    expect(chart).to_be_in_viewport()
    return dock.bounding_box()["y"] - chart.bounding_box()["y"]
