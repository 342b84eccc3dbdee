"""A chart, downloaded as a slide."""

import struct
from xml.etree import ElementTree

from tests.export.studies import NAMES

SVG = "{http://www.w3.org/2000/svg}"


def picture(visitor):
    """The first chart's SVG: its file name, its root and its lines of text."""
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="Download the chart as SVG").first.press("Enter")
    root = ElementTree.parse(download.value.path()).getroot()
    lines = ["".join(each.itertext()).replace("\u2060", "") for each in root.iter(f"{SVG}text")]
    return download.value.suggested_filename, root, lines


def test_a_fan_becomes_a_light_slide_with_its_title_unit_and_source(url, visit):
    visitor = visit(f"{url}/forecast?v=1&example=gdp&series=GHA")
    page = visitor.page
    page.emulate_media(color_scheme="dark")
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.reload()
    visitor.sees("Recent").settle()
    sent.clear()

    name, root, lines = picture(visitor)
    assert name == "gdp_per_capita_ghana_forecast.svg"
    assert lines[0] == "GDP per capita, Ghana" and "current US$" in lines[1]
    assert lines[-1].startswith("Source: World Bank") and "History" in lines
    assert not {"Recent", "All"} & set(lines)
    assert root[0].get("fill") == "white" and b"rgb(23, 22, 20)" not in ElementTree.tostring(root)

    png = visitor.download("Download the chart as PNG")
    assert png.suggested_filename == "gdp_per_capita_ghana_forecast.png"
    assert struct.unpack(">II", png.path().read_bytes()[16:24]) == (1920, 1080)
    assert not sent  # so the page was not run again


def test_the_users_words_stay_text_and_a_long_title_wraps(url, visit):
    series = "R&D; <b>x</b> %{meta} &lt; <a href='x'>"
    rows = "".join(f"{1990 + i},{i % 7}\n" for i in range(20))
    upload = {
        "name": "a<i>.csv",
        "mimeType": "text/csv",
        "buffer": f'year,"{series}"\n{rows}'.encode(),
    }
    visitor = visit(url).upload(upload).sees("20 values").settle().click("Edit the name")
    title = f"../{NAMES[1]} and some more words, which need another line"
    visitor.page.get_by_label("Title of the report").fill(title)
    visitor.click("Save")

    name, root, lines = picture(visitor)
    assert name == "script_script_window_ran_1_script_need_another_line.svg"
    assert lines[0] + lines[1] == title and lines[0] != title
    assert lines[2] == f"{series}." and series in lines  # the subtitle, and the axis
    assert lines[-1] == "Source: a<i>.csv."
    assert not {f"{SVG}{tag}" for tag in ("a", "script", "image")} & {e.tag for e in root.iter()}
    assert visitor.download("Download the chart as PNG").path().read_bytes()[1:4] == b"PNG"


def test_the_map_and_the_labs_small_charts_download_too(url, visit):
    _, root, lines = picture(visit(f"{url}/compare?v=1&example=gdp&panel=map"))
    countries = [e for e in root.iter(f"{SVG}path") if e.get("class") == "choroplethlocation"]
    assert lines[0] == "GDP per capita" and len(countries) > 150

    visitor = visit(f"{url}/lab").sees("Sample PACF")
    names = set()
    for button in visitor.page.get_by_role("button", name="Download the chart as SVG").all():
        with visitor.page.expect_download() as download:
            button.click()  # which fails if the next row covers it
        names.add(download.value.suggested_filename)
    assert len(names) == 5
