"""From a file to a year's total, and a month later to how that forecast did."""

from playwright.sync_api import expect

import tsengine as ts
from tsengine.wording import precision, rounded

SALES = ts.example("airline")["passengers"].rename("Sales (£)").rename_axis("Month")


def as_file(y):
    return {"name": "sales.csv", "mimeType": "text/csv", "buffer": y.to_csv().encode()}


def test_totals_the_fan_and_the_last_forecast(url, visit):
    visitor = visit(url).click("Your file", "radio").upload(as_file(SALES[:-4]))
    page = visitor.sees("140 values").page
    visitor.go("Forecast").pick("How far ahead", "To the end of 1961").sees("December 1961")
    chart = page.locator(".js-plotly-plot")
    for part in (page.locator(".tiles"), chart):
        expect(part).to_be_in_viewport(ratio=1)

    fan = chart.locator(".js-fill").first.bounding_box()
    assert fan["width"] >= chart.bounding_box()["width"] / 4
    page.mouse.move(fan["x"] + fan["width"] / 2, fan["y"] + fan["height"] / 2)
    expect(chart.locator(".hoverlayer")).to_contain_text(["50% interval: "])
    expect(chart.locator(".hoverlayer")).to_contain_text(["95% interval: "])
    expect(chart.locator(".xaxislayer-above")).not_to_contain_text("1950")
    chart.locator(".updatemenu-button", has_text="All").click()
    expect(chart.locator(".xaxislayer-above")).to_contain_text("1950")

    year = ts.totals(ts.forecast(SALES[:-4], 16), SALES[:-4], "yearly").iloc[0]
    total = rounded(year["total"], precision([year["total"]], [year["upper"] - year["lower"]]))
    visitor.click("Totals", "tab").sees(f"The total for 1960 is forecast to be £{total}")
    visitor.type("Steps ahead", "2").click("Year", "radio").sees("only part of 1960")
    visitor.click("Forecast to the end of 1960").sees("The total for 1960")

    visitor.go("Data").upload(as_file(SALES[:-1])).sees("3 new values")
    visitor.go("Forecast").click("Last forecast", "tab").sees("missed the 3 new values")
    finding = visitor.finding
    page.reload()
    visitor.sees(finding).sees_chart()
