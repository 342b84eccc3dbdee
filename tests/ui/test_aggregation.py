"""One description decides how a series is bounded, converted and totalled, by every route."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.export.studies import run_python, uploaded
from tests.ui.driver import App
from tests.ui.test_regression_pages import add_term
from tsengine.app.analysis import totalling
from tsengine.app.analysis.choices import Computed, Derivation
from tsengine.app.analysis.study import Study
from tsengine.app.content import computed
from tsengine.app.sharing import bundle, link
from tsengine.data.dataset import Dataset
from tsengine.data.examples import EXAMPLES

DAYS = pd.date_range("2021-01-01", "2023-12-31")
NAMES = ["Revenue", "Customers", "Price", "Stock sold"]
SHOP = pd.DataFrame(np.random.default_rng(0).uniform(50, 150, (len(DAYS), 4)), DAYS, NAMES).round(2)
MONTHS = SHOP.groupby(DAYS.to_period("M"))


@pytest.fixture(autouse=True)
def folder_for_scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shop(**choices):
    return uploaded(SHOP, **{"series": "Revenue", "family": "drift"} | choices)


def test_conversion_and_totals_follow_one_setting_for_each_series():
    app = App(study=shop()).set("Convert to", "monthly")
    assert app.study.y.tolist() == approx(MONTHS.sum()["Revenue"].tolist())
    app.set("Combine by", "last")
    assert app.study.aggregation == "last"
    app.go("forecast").set("Combine values over time", "mean")
    assert app.study.y.tolist() == approx(MONTHS.mean()["Revenue"].tolist())
    app.go("data").set("Convert to", "quarterly")
    assert app.study.conversion.how == "mean"
    app.set("Combine by", "sum").set("Series to analyse", "Price").set("Convert to", "monthly")
    assert app.study.y.tolist() == approx(MONTHS.mean()["Price"].tolist())


def test_the_page_asks_about_a_mixed_name_and_python_raises():
    app = App(study=shop(series="Stock sold")).set("Convert to", "monthly")
    assert "added up over time" in app.text and app.widget("Combine by").value is None
    app.choose(tab="totals", horizon=12, family="drift").go("forecast").choose(tab="totals")
    assert "added up over time" in app.text and "The total for" not in app.text
    assert "averaged until you choose" in app.text
    app.set("Show the", "sum")
    assert "The total for 2024 is forecast to be" in app.text
    assert app.study.y.tolist() == approx(MONTHS.sum()["Stock sold"].tolist())
    with pytest.raises(ts.AnalysisError) as refusal:
        ts.totals(app.study.forecast, app.study.y, "yearly")
    assert refusal.value.argument == "how"
    assert (
        ts.totals(app.study.forecast, app.study.y, "yearly", how="mean").columns.name == "average"
    )


def test_an_earlier_link_keeps_its_mean_for_the_series_and_its_regressors():
    now = shop()
    params = link.choice_params(now.analysis) | {"coarser": "monthly"}
    params |= {"family": "arima", "terms.1.type": "regressor", "terms.1.key": "Customers"}
    study = Study.open(link.analysis_of(params), now.uploads)
    assert study.y.tolist() == approx(MONTHS.mean()["Revenue"].tolist())
    assert study.others["Customers"].tolist() == approx(MONTHS.mean()["Customers"].tolist())


@pytest.mark.parametrize("how", ["auto", "sum"])
def test_parts_are_converted_before_a_ratio_or_an_index(how):
    sums = MONTHS.sum()
    formulas = (
        Computed(name="Spend", operation="ratio", operands=("Revenue", "Customers")),
        Computed(name="Real", operation="ratio", operands=("Revenue", "Price")),
        Computed(name="Based", operation="index", operands=("Revenue",), base="2021-01-09"),
    )
    expected = {
        "Spend": sums["Revenue"] / sums["Customers"],
        "Real": sums["Revenue"] / MONTHS.mean()["Price"],
        "Based": 100 * sums["Revenue"] / sums["Revenue"].iloc[0],
    }
    for name, values in expected.items():
        study = shop(computed=formulas, series=name, coarser="monthly", combine=how)
        assert study.y.tolist() == approx(values.tolist()) and study.aggregation == "mean"
        assert run_python(study)["y"].tolist() == approx(values.tolist())
    assert study.unit == "January 2021 = 100"


def test_each_regressor_converts_by_its_own_description():
    table = SHOP.assign(Orders=MONTHS.sum()["Revenue"].to_timestamp())
    app = App("model", uploaded(table, series="Orders", family="arima"))
    for key in ("Customers", "Price"):
        add_term(app, "Another series", Series=key)
    study = app.study
    assert study.others["Customers"].tolist() == approx(MONTHS.sum()["Customers"].tolist())
    assert study.others["Price"].tolist() == approx(MONTHS.mean()["Price"].tolist())
    script = run_python(study)
    assert script["forecast"].centre.tolist() == approx(study.forecast.centre.tolist())


def test_a_difference_can_turn_negative_whatever_its_name():
    months = pd.period_range("2020-01", periods=36, freq="M")
    costs = np.linspace(500, 990, 36) + np.random.default_rng(0).normal(0, 1, 36)
    table = pd.DataFrame({"Revenue": 1000.0, "Costs": costs}, months)
    formula = Computed(name="Market share", operation="difference", operands=("Revenue", "Costs"))
    study = uploaded(table, computed=(formula,), series=formula.name, family="drift", horizon=20)
    assert study.forecast.centre.iloc[-1] == approx(-270, abs=5) and study.aggregation == "sum"
    held, uploads = bundle.bundle(study, bundle.used_keys(study)).unpack(study.analysis)
    assert Study.open(study.analysis, uploads, held).forecast.mean.equals(study.forecast.mean)
    script = run_python(study)
    assert script["forecast"].centre.tolist() == approx(study.forecast.centre.tolist())


def test_a_description_travels_in_a_bundle():
    study = shop(series="Price")
    source = study.analysis.source
    stated = ts.Description(aggregation="sum", kind="free", keys=(("Store", "West"),))
    data = Dataset(title="", series={"Price": study.y}, descriptions={"Price": stated})
    sent = Study.open(study.analysis, {}, {source: data})
    text = bundle.bundle(sent, bundle.used_keys(sent)).model_dump_json(exclude_defaults=True)
    held, _ = bundle.Bundle.model_validate_json(text).unpack(sent.analysis)
    assert held[source].description("Price") == sent.description
    assert sent.aggregation == "sum"


def test_a_derived_series_is_described_by_its_step():
    changes = shop(series="Price", derived=(Derivation(kind="difference"),))
    returns = shop(derived=(Derivation(kind="returns"),))
    assert (totalling.aggregation(changes), totalling.aggregation(returns)) == ("sum", "mean")


def test_a_sum_questions_unlike_units():
    for other, is_questioned in [("Price", True), ("Customers", False)]:
        formula = Computed(name="Both", operation="sum", operands=("Revenue", other))
        problems = computed.problems(shop(computed=(formula,), series="Both"))
        assert ("different units" in " ".join(problems)) == is_questioned


def test_rising_sales_never_become_a_running_total():
    values = 5 + np.random.default_rng(0).uniform(2, 8, 60).cumsum()
    y = pd.Series(values, pd.period_range("2010-01", periods=60, freq="M"), name="Sales")
    assert {ts.assume(y[:length]).kind for length in (30, 31, 60)} == {"amount"}


def test_every_example_says_how_it_combines():
    for name in EXAMPLES:
        data = ts.example(name)
        assert all(data.description(key).aggregation for key in data), name
