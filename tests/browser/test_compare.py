"""Compare, the Lab, and one series passing another."""

from pathlib import Path

import pandas as pd
from playwright.sync_api import expect


def steps_ahead(visitor):
    return visitor.page.locator('input[aria-label="Steps ahead"]')


def test_the_example_on_compare_has_a_horizon_and_downloads_of_its_own(url, visit):
    visitor = visit(f"{url}/compare?v=1&example=nile&horizon=7&among=chosen&members=POL~PRT")
    visitor.sees("this is an example").type("Steps ahead", "3").click("Forecast all")
    visitor.sees("2 of 2 series are forecast 3 steps ahead").settle()
    report = Path(visitor.click("Share").download("Report").path()).read_text("utf-8")
    body = report.split("<body>")[1]
    assert "Portugal" in body and "3 steps ahead" in body and "Nile" not in body
    visitor.escape()
    expect(steps_ahead(visitor.go("Forecast").sees("Nile"))).to_have_value("7")
    expect(steps_ahead(visitor.go("Compare"))).to_have_value("3")


def test_the_labs_link_and_downloads_leave_an_upload_out(url, visit):
    rows = "".join(f"{1990 + i},{i % 7}\n" for i in range(20))
    upload = {"name": "pay.csv", "mimeType": "text/csv", "buffer": f"year,pay\n{rows}".encode()}
    visitor = visit(url).click("Your file", "radio").upload(upload).sees("How the file was read")
    visitor.settle().go("Lab").pick("Process", "MA(2)").sees("no effect after lag 2").click("Share")
    link = visitor.page.locator("code").first.inner_text()
    assert "digest" in visitor.page.url and "digest" not in link
    assert 'process="ma2"' in Path(visitor.download("Python script").path()).read_text("utf-8")
    for address in (link, visitor.page.url):
        visit(address).sees("no effect after lag 2")


def test_the_tables_of_countries_can_be_downloaded(url, visit):
    pull = "kind=extract&indicators=NY.GDP.PCAP.CD~SP.POP.TOTL&countries=KOR~GHA"
    visitor = visit(f"{url}/?v=1&{pull}").toggle("All the countries side by side")
    latest = pd.read_csv(visitor.download("Download the latest values").path(), index_col=0)
    assert latest["Population, total: Year"].to_dict() == {"South Korea": 2017, "Ghana": 2017}
    visitor.settle().pick("Indicator", "Population", exact=True)
    years = pd.read_csv(visitor.download("Download the values by year").path(), index_col=0)
    assert years["2017"].equals(latest["Population, total: Latest"])
