"""The report's first page."""

import re

import numpy as np
import pytest

import tsengine as ts
from tests.export.studies import everything, page, study, uploaded
from tests.series import dated, noise
from tsengine.app.analysis import evaluation
from tsengine.app.content import key_figures
from tsengine.app.content.brief import brief


def figures(text):
    return [float(figure.replace(",", "")) for figure in re.findall(r"\d[\d,.]*", text)]


def test_it_has_every_part_in_order_and_the_method_after_it():
    ours = study("airline", report_title="Plan <b>", report_comment="Buy <i>two</i> planes.")
    body = page(ours)
    first = body.find(class_="brief")
    text = first.get_text(" ")
    parts = [
        "Plan <b>",
        key_figures.headline(ours),
        "Buy <i>two</i> planes.",
        key_figures.tiles(ours).row[-1].value,
        "Totals by period",
        "Past accuracy",
        "Assumptions",
        ours.modelled.assumptions.finding,
        ours.dataset.credit,
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert first.figure["aria-label"].startswith("Fan chart")
    assert first.find_next_sibling("section").h2.text == "Appendix: the full analysis"


def test_without_the_appendix_the_method_is_not_even_computed():
    ours = study("airline", appendix=False)
    body = page(ours)
    assert len(body("section")) == len(body("figure")) == 1
    assert "decomposition" not in vars(ours)


def test_the_totals_are_those_of_the_api():
    ours = study("airline")
    table = brief(ours).table.frame
    expected = ts.totals(ours.forecast, ours.y, "yearly")
    for (_, row), (_, wanted) in zip(table.iterrows(), expected.iterrows(), strict=True):
        shown = figures(f"{row['Total']} {row['95% interval']}")
        assert shown == pytest.approx(wanted[["total", "lower", "upper"]].to_list(), rel=0.01)
    assert figures(table["A year earlier"].iloc[0]) == pytest.approx([5714], rel=0.01)


def test_shorter_periods_join_the_totals_unless_the_user_chose_one():
    sales = dated(90 + noise(33), "M", "2020-01").to_frame("sales")  # to September 2022
    periods = brief(uploaded(sales, horizon=3)).table.frame.index
    assert list(periods) == ["2022"]
    periods = brief(uploaded(sales, horizon=9)).table.frame.index
    assert list(periods) == ["2022 Q4", "2023 Q1", "2023 Q2", "2022"]
    assert list(brief(uploaded(sales, horizon=9, totals_by="yearly")).table.frame.index) == ["2022"]


def test_a_yearly_series_shows_dates_up_to_the_last_and_says_how_many():
    table = brief(study("nile", horizon=20)).table
    assert list(table.frame.index) == ["1971", "1974", "1978", "1982", "1986", "1990"]
    assert table.title.endswith("at 6 of its 20 dates")


def test_the_record_is_the_misses_of_the_model_in_use():
    y = dated(100 + 3 * np.arange(60) + noise(60), "Y", "1960")
    ours = uploaded(y.to_frame("y"), family="drift", transform="none", horizon=3)
    y = ours.y
    own, naive = [], []
    for origin in evaluation.track_record(ours).origins:
        known, later = y.loc[:origin].to_numpy(), y.loc[origin + 1 : origin + 3].to_numpy()
        own.append(later - known[-1] - np.diff(known).mean() * np.arange(1, 4))
        naive.append(later - known[-1])
    miss = np.abs(own).mean()
    gain = 1 - miss / np.abs(naive).mean()
    sentence = f"Its average error was {miss:.3g}, {gain:.0%} smaller than the error from repeating"
    assert brief(ours).record[1].startswith(f"{sentence} the last value")


def test_the_miss_of_a_percentage_is_in_points():
    assert " points, " in brief(study("macro", series="unemp", family="drift")).record[1]


def test_a_bad_record_is_told_too():
    record = " ".join(brief(study("airline", family="mean")).record)
    assert "larger than the error from repeating the last 12 months" in record


def test_a_short_history_has_no_record_and_says_so():
    ours = uploaded(dated(9 + noise(5), "Y", "2000").to_frame("y"), horizon=10)
    assert brief(ours).record == ["The history is too short to test this method on past data."]


def test_terms_and_a_scenario_are_among_the_assumptions():
    ours = everything()
    made = brief(ours)
    said = " ".join(made.assumed + made.cautions)
    assert ours.outlook.finding in said and "Step from February 1983" in said
