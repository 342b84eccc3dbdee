"""The labels at the ends of lines, and the words that a chart carries for its picture."""

import json

import numpy as np
import pytest

from tests.series import dated, noise
from tests.ui.driver import App
from tests.ui.test_assignments import add, drafting, link_of
from tsengine.app.charts.base import FRAME_PIXELS, LABEL_PIXELS, distinct_names
from tsengine.app.charts.explore import series_chart

GDP = "GDP per capita, PPP (current US$)"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"{GDP}, Ghana", f"{GDP}, Korea, Rep."], ["Ghana", "Korea, Rep."]),
        (["West · Tea · Qty", "East · Tea · Qty"], ["West", "East"]),
        (["United States", "United Kingdom"], None),
        (["Congo, Rep.", "Congo, Dem. Rep."], None),
        (["Sales", "Sales, adjusted"], None),
        (["Ghana, GDP"], None),
    ],
)
def test_names_lose_only_the_whole_parts_that_they_all_share(names, expected):
    assert distinct_names(names) == (expected or names)


def test_thirty_lines_that_end_together_get_short_labels_apart_and_within_the_axis():
    y = dated(100 + noise(20), "Y", "1990")
    others = {f"{GDP}, Land {i}": y + i / 1000 for i in range(29)}
    layout = series_chart(y, "US$", "My own name", others).to_dict()["layout"]
    labels = layout["annotations"]
    assert [each["text"] for each in labels] == [*(f"Land {i}" for i in range(29)), "My own name"]
    low, high = layout["yaxis"]["range"]
    places = np.sort([each["ay"] for each in labels])
    pixels = np.diff(places) / (high - low) * (layout["height"] - FRAME_PIXELS)
    assert pixels.min() >= LABEL_PIXELS and low < places[0] and places[-1] < high


def caption(app):
    meta = json.loads(app.test.get("plotly_chart")[0].proto.spec)["layout"]["meta"]
    return meta["title"], meta["name"]


def test_a_picture_has_no_title_or_differences_while_findings_are_hidden():
    teacher = App(params={"v": "1", "example": "airline", "report_title": "It is seasonal"})
    teacher = add(drafting(teacher.go("correlogram")), "").set("Hide the findings", True)
    student = App(params=link_of(teacher)).go("correlogram")
    assert caption(student) == ("", "International airline passengers")
    title, name = caption(student.click("Reveal the findings"))
    assert title == "It is seasonal" and "after a log transform, one seasonal difference" in name
