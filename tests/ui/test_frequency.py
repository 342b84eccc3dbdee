"""The one control for frequency and method."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.data.files.test_lists import by_month, sales
from tests.ui.driver import App
from tsengine.app.analysis.choices import Analysis, Computed, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.export.python_script import python_script
from tsengine.app.sharing import saved

SALES = sales(rows=400)
UPLOAD = Upload("sales.csv", SALES.to_csv(index=False).encode())


def opened(**choices):
    analysis = Analysis(source=Source(kind="file", digest=UPLOAD.digest)).choose(**choices)
    return Study.open(analysis, {UPLOAD.digest: UPLOAD})


def test_a_list_is_converted_from_its_rows():
    app = App().upload(UPLOAD.content).set("Combine the values", "sum")
    assert app.widget("Convert to").value == "weekly"
    app.set("Series to analyse", "Qty").set("Convert to", "monthly")
    assert app.study.y.to_list() == by_month(SALES, "Qty").sum().to_list()
    app.set("Combine by", "count")
    assert app.study.y.to_list() == by_month(SALES).count().to_list()


def test_gaps_can_be_summed_as_zero():
    days = pd.date_range("2023-01-01", "2023-04-30").delete([40, 43])
    app = App().upload(pd.DataFrame({"Rain": 1}, days).to_csv().encode())
    app.set("Convert to", "monthly").set("Combine by", "sum-of-rows")
    assert app.study.y.to_list() == [31, 26, 31, 30]


def test_sums_of_weekly_sums_come_from_the_rows():
    study = opened(aggregate="sum", coarser="monthly", combine="sum")
    assert study.y.to_list() == approx(by_month(SALES).sum().to_list())


def test_a_saved_list_offers_only_exact_conversions():
    for frequency, offered in (("weekly", []), ("monthly", ["quarterly", "yearly"])):
        study = saved.restore(saved.save(opened(aggregate="count", frequency=frequency)))
        app = App(study=study)
        assert app.widget("Convert to").options[1:] == offered
    assert app.set("Convert to", "quarterly").study.y.sum() == len(SALES)


def test_a_period_partly_outside_the_range_is_left_out():
    app = App(example="births", first="1950-07", last="1957-03").set("Convert to", "yearly")
    assert [period.year for period in app.study.y.index] == list(range(1951, 1957))
    assert app.widget("From").value == "1951" and "only partly within" in app.text


def test_the_script_combines_the_same_rows(tmp_path, monkeypatch):
    study = opened(aggregate="count", frequency="monthly", first="2023-02-13")
    assert str(study.y.index[0]) == "2023-03"
    (tmp_path / UPLOAD.name).write_bytes(UPLOAD.content)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(python_script(study), names)
    np.testing.assert_array_equal(names["y"], study.y)


def test_a_contact_list_is_analysed_only_on_request():
    app = App().upload(b"Name,Age\nAnn,31\nBo,45\nCy,28\nDi,52\n")
    assert "seem to list people or things" in app.text
    assert app.click("Analyse the rows").study.y.to_list() == [31, 45, 28, 52]


def test_the_values_show_the_files_own_digits():
    app = App().upload(b"year,n\n2001,11736.05\n2002,12000\n2003,12500.5\n")
    app.test.session_state["details The values"] = True
    assert '"%,.2f"' in app.run().test.dataframe[-1].proto.columns


def test_a_range_of_fiscal_quarters():
    ends = pd.date_range("2020-02-29", periods=12, freq="3ME")
    app = App().upload(pd.DataFrame({"n": np.arange(12.0) ** 2}, ends).to_csv().encode())
    study = app.set("From", "2021Q1").set("To", "2022Q2").study
    assert study.y.to_list() == [n * n for n in range(4, 10)]
    assert 'y.loc["2020-12":"2022-05"]' in python_script(study)


def test_a_list_sums_its_amounts_and_averages_its_prices():
    ratio = Computed(name="Each", operation="ratio", operands=("Line total", "Qty"))
    study = opened(aggregate="sum", frequency="monthly", computed=(ratio,))
    price = study.of("Unit price")
    assert price.y.to_list() == approx(by_month(SALES, "Unit price").mean().to_list())
    assert (price.aggregation, study.of("Qty").aggregation) == ("mean", "sum")
    each = by_month(SALES).sum() / by_month(SALES, "Qty").sum()
    assert study.of("Each").y.to_list() == approx(each.to_list())
    assert App(study=price).widget("Combine by").value == "mean"


def test_converting_a_list_from_its_price_still_sums_its_sales():
    days = pd.date_range("2023-01-01", "2023-04-30", name="Date").delete([40, 43])
    app = App().upload(pd.DataFrame({"Sales": 2, "Price": 5}, days).to_csv().encode())
    study = app.set("Series to analyse", "Price").set("Convert to", "monthly").study
    assert study.y.to_list() == [5] * 4
    assert study.of("Sales").y.to_list() == [62, 52, 62, 60]


@pytest.mark.parametrize("columns", [["Price"], ["Total price", "Qty"]])
def test_the_takings_on_a_till_roll_are_summed_under_any_name(columns):
    rows = SALES.rename(columns={"Line total": columns[0]})[["Date", *columns]]
    app = App().upload(rows.to_csv(index=False).encode()).set("Combine the values", "sum")
    study = app.set("Convert to", "monthly").study.of(columns[0])
    assert study.y.to_list() == approx(by_month(SALES).sum().to_list())
    assert study.aggregation == "sum"
