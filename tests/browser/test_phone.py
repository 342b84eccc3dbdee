"""The pages on a screen as narrow as a phone's."""

from itertools import pairwise

from playwright.sync_api import expect

PHONE = {"width": 390, "height": 844}


def on_phone(visitor):
    visitor.page.set_viewport_size(PHONE)
    return visitor.settle()


def choose_from_menu(visitor, title):
    visitor.page.get_by_test_id("stExpandSidebarButton").click()
    link = visitor.page.get_by_test_id("stSidebarNavLink").filter(has_text=title)
    link.click()
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(title)
    visitor.settle()
    expect(link).not_to_be_in_viewport()


def is_uncovered(page):
    """Whether the middle of the first chart is on screen, with nothing over it."""
    return page.locator(".nsewdrag").first.evaluate(
        """area => {
          const { x, y, width, height } = area.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === area;
        }"""
    )


def test_from_the_first_screen_to_the_forecast_of_a_file(url, visit):
    visitor = on_phone(visit(url))
    page = visitor.page
    expect(page.locator(".js-plotly-plot")).to_be_in_viewport(ratio=1)
    assert is_uncovered(page)

    rows = "".join(f"{1990 + i},{50 + i + i % 7}\n" for i in range(20))
    upload = {"name": "pay.csv", "mimeType": "text/csv", "buffer": f"year,pay\n{rows}".encode()}
    visitor.upload(upload).sees("20 values").settle()
    shortcut = page.get_by_role("link", name="Straight to the forecast")
    expect(shortcut).to_be_in_viewport(ratio=1)
    shortcut.click()
    visitor.sees("History").settle()
    assert "pay" in visitor.finding.lower() and is_uncovered(page)
    page.locator(".nsewdrag").hover()
    expect(page.locator(".modebar")).to_be_hidden()

    choose_from_menu(visitor, "Decompose")


def test_the_overlay_keeps_its_width_and_its_labels_stay_apart(url, visit):
    members = "GHA~NGA~CIV~CAF~KEN~VCT"
    address = f"{url}/compare?v=1&example=gdp&among=chosen&members={members}&panel=overlay"
    page = on_phone(visit(address).sees("Grenadines")).page
    assert page.locator(".nsewdrag").bounding_box()["width"] > 160
    labels = [label.bounding_box() for label in page.locator(".annotation-text").all()]
    labels.sort(key=lambda box: box["y"])
    chart = page.locator(".js-plotly-plot").bounding_box()
    assert len(labels) == 6
    assert all(above["y"] + above["height"] <= below["y"] for above, below in pairwise(labels))
    assert all(box["x"] + box["width"] <= chart["x"] + chart["width"] for box in labels)


def test_the_world_bank_form_leaves_the_chart_in_sight(url, visit):
    address = f"{url}/?kind=extract&indicators=NY.GDP.PCAP.CD&countries=GHA~KEN&v=1"
    visitor = on_phone(visit(address))
    visitor.page.reload()  # which drops the notice that the link was typed by hand
    assert is_uncovered(visitor.sees("Search indicators").sees("in 2017").settle().page)
