from pytest import approx

import tsengine as ts
from tests.export.studies import POPULATION, SPREAD, arima, everything, page, study
from tsengine.app.analysis import evaluation
from tsengine.app.analysis.choices import Source
from tsengine.app.content import data, difference, forecast, model


def table(body, caption):
    found = next(t for t in body("table") if t.caption.text == caption)
    return [[cell.text for cell in row(["th", "td"])] for row in found("tr")]


def test_it_holds_the_findings_of_the_pages():
    ours = everything()
    text = page(ours).get_text()
    holdouts, _ = evaluation.holdouts(ours)
    best = min(holdouts, key=lambda name: holdouts[name].scores["RMSE"])
    for sentence in (
        ours.dataset.credit,
        data.page(ours).finding,
        ours.decomposition.finding,
        difference.page(ours).finding,
        model.page(ours).finding,
        ours.fit.effects(ours.transform)[0].finding,
        evaluation.comparison(ours).finding,
        forecast.page(ours).finding,
        ours.outlook.finding,
        next(forecast.page(ours).panels["chance"].items).words,
        f"“{best}” has the lowest RMSE on the holdout",
        "This regression may be spurious",
    ):
        assert sentence in text


def test_tables_are_rounded_for_reading():
    body = page(everything())
    law = ["Step from February 1983", "−0.1877", "0.0319"]
    assert [*law, "< 0.0001"] in [row[:3] + row[-1:] for row in table(body, "Coefficients")]
    assert table(body, "Future values of other series")[-1] == ["1985-06", "0.1500", "scenario"]


def test_very_large_numbers_are_named():
    gdp = Source(kind="extract", indicators=("NY.GDP.MKTP.CD",), countries=("USA",))
    assert table(page(study(gdp, family="naive")), "Forecast")[1][1] == "19.391 trillion"


def test_choices_say_who_made_them():
    rows = table(page(study("airline", d=1, criterion="bic")), "")
    assert ["Transform", "log", "automatically"] in rows
    assert ["Differences (d)", "1", "by hand"] in rows
    assert ["Information criterion", "bic", "by hand"] in rows


def test_the_equation_needs_no_library():
    equation = page(SPREAD["airline"]()).find(class_="equation")
    written = "(1−B)(1−B12)logyt=(1−0.4018B)(1−0.5569B12)εt"
    assert "".join(equation.text.split()).startswith(written)
    assert [power.text for power in equation("sup")] == ["12", "12"]


def test_a_step_that_does_not_apply_says_why():
    body = page(study("nile", family="holt-winters"))
    problems = body(class_="problem")  # in the brief, and under Forecast and Model
    assert ["needs seasonality" in p.text for p in problems] == [True, True, True]
    assert len(body("figure")) == 5  # data, parts, before, after and correlogram


def test_a_simulation_shows_its_truth_and_a_mystery_keeps_it():
    assert ["sar1", "0.5000"] in [r[:2] for r in table(page(SPREAD["simulated"]()), "True values")]
    assert "true process" not in page(SPREAD["mystery"]()).get_text()


def test_a_small_coefficient_is_legible_beside_a_large_one():
    people = ts.Regressor("Population, total, Canada")
    ours = arima("gdp", (1, 0, 0, 0), d=1, constant=True, transform="none")
    rows = table(page(ours), "Coefficients")[1:]
    assert [float(row[1].replace(",", "")) for row in rows] == approx(ours.fit.estimates, abs=5e-5)
    ours = arima("gdp", (1, 0, 0, 0), d=1, transform="log", extras=(POPULATION,), terms=(people,))
    rows = table(page(ours), "Coefficients")[1:]
    shown = [float(row[1].replace("−", "-")) for row in rows]
    assert shown == approx(ours.fit.coefficients["estimate"].to_list(), rel=1e-4)
