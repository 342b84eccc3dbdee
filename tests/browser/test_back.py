"""Back leads to the previous page or choice, and forms keep what was typed."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_keeping import as_file, shop, shows, with_upload
from tests.series import noise


def is_on(visitor, title):
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(title)
    return visitor.settle()


def test_back_after_undo_goes_on_backwards(url, visit):
    visitor = visit(f"{url}/?v=1&example=airline").go("Forecast")
    for steps in ("5", "7"):
        visitor.type("Steps ahead", steps).page.wait_for_url(f"**horizon={steps}**")
    shows(visitor.click("Undo"), "Steps ahead", "5")
    visitor.page.wait_for_function("navigation.canGoForward")
    visitor.page.go_back()
    shows(visitor, "Steps ahead", "24").page.go_back()
    is_on(visitor, "Data").sees("Airline")


def test_back_from_a_page_opened_just_after_an_upload_finds_the_upload(url, visit):
    visitor = visit(url)
    page = visitor.page
    long = pd.DataFrame({name: noise(20_000, seed) for seed, name in enumerate("abcdefgh")})
    page.locator("input[type=file]").first.set_input_files(as_file(long))
    page.locator('[data-test-script-state="running"]').wait_for(state="attached")
    visitor.go("Difference").page.wait_for_url("**digest=**")
    page.go_back()
    is_on(visitor, "Data").sees("20,000 values")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()


def test_back_visits_each_page_although_the_choices_are_the_same(url, visit):
    visitor = visit(f"{url}/?v=1&example=nile&horizon=7").go("Correlogram").go("Forecast")
    for title in ("Correlogram", "Data"):
        visitor.page.go_back()
        is_on(visitor, title).sees("Nile")


def test_back_keeps_what_is_typed_in_the_dialog(url, visit):
    visitor = visit(f"{url}/decompose?v=1&example=airline").go("Data").click("Edit the name")
    page = visitor.page
    page.get_by_label("Title of the report").fill("Summer")
    page.get_by_label("Your comment").fill("Book early.")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Decompose")
    visitor.settle().click("Save").go("Data").click("Edit the name")
    expect(page.get_by_label("Your comment")).to_have_value("Book early.")
    shows(visitor, "Title of the report", "Summer")


def test_the_form_for_a_computed_series_outlasts_a_second_file(url, visit):
    visitor = with_upload(visit(url)).click("Compute a series").click("Ratio", "radio")
    visitor.pick("Take", "salary").type("Name", "Real pay")
    prices = shop()["Zelig"].rename("Prices") + 1
    visitor.toggle("Add series from another file, an example or the World Bank")
    visitor.click("Your file", "radio")
    visitor.upload(as_file(prices, "prices.csv")).pick("Divided by", "Prices")
    shows(shows(visitor, "Take", "salary"), "Name", "Real pay")
