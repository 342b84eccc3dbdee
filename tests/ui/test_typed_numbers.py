"""A decimal comma is read as one, or refused if it could mean something else."""

import pytest

from tests.ui.driver import App
from tsengine.app.ui.typed_numbers import typed_number, typed_numbers
from tsengine.errors import AnalysisError


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,1", 0.1), ("0,125", 0.125), ("−2,5", -2.5), ("1.234,5", 1234.5), ("1,234,567", 1234567)],
)
def test_a_comma_with_one_meaning_is_read(text, value):
    assert typed_number(text) == value


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,1", (0.1,)),
        ("1,125", (1.125,)),
        ("0, 1", (0, 1)),
        ("0,5; -0,3", (0.5, -0.3)),
        ("0,5, 0,3", (0.5, 0.3)),
        ("0.5,0.3", (0.5, 0.3)),
        ("1,-0.5", (1, -0.5)),
        ("", ()),
    ],
)
def test_a_list_is_read(text, values):
    assert typed_numbers(text) == values


@pytest.mark.parametrize("text", ["0,5,0,3", "0,0.5"])
def test_an_ambiguous_list_is_refused(text):
    with pytest.raises(AnalysisError, match="more than one way"):
        typed_numbers(text)


def test_seasonal_periods_need_a_point_or_a_space():
    assert typed_numbers("7, 365.25", decimal_comma=False) == (7, 365.25)
    with pytest.raises(AnalysisError, match="more than one way"):
        typed_numbers("4,12", decimal_comma=False)


@pytest.mark.parametrize(
    ("page", "choices", "name"),
    [
        ("decompose", {"method": "hp"}, "smoothing"),
        ("forecast", {}, "level"),
        ("forecast", {}, "lower"),
        ("forecast", {"tab": "chance"}, "target"),
    ],
)
def test_a_box_reads_a_decimal_comma_and_questions_an_ambiguous_one(page, choices, name):
    app = App(page, example="nile", family="naive", **choices)
    app.test.text_input(name).set_value("92,5")
    assert app.run().study.analysis.choice(name) == 92.5
    app.test.text_input(name).set_value("1,234")
    assert "could mean 1234 or 1.234" in app.run().errors
    assert app.study.analysis.choice(name) == 92.5
    # A browser's number box drops a comma, so only whole numbers may be typed into one.
    assert all(box.proto.data_type == box.proto.INT for box in app.test.number_input)


def test_an_adjustment_reads_a_decimal_comma():
    app = App("forecast", example="nile", family="naive", tab="adjustments")
    app.widget("From").set_value("1971")
    app.widget("Amount").set_value("2,5")
    next(button for button in app.test.button if button.label == "Adjust").click()
    assert app.run().study.analysis.view.adjustments[0].per_cent == 2.5
