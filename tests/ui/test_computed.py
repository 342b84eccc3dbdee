from urllib.parse import unquote_plus, urlencode

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import NAMES, run_python, study, uploaded
from tests.ui.driver import App
from tsengine.app.analysis import batch_plan, pairing
from tsengine.app.analysis.choices import Computed, Source
from tsengine.app.analysis.sources import PASTED
from tsengine.app.content.computed import usual_name
from tsengine.app.export.python_script import many_script
from tsengine.app.export.r_script import r_script
from tsengine.app.export.report import report
from tsengine.app.sharing import data_link, link, opening, privacy, saved
from tsengine.app.ui.forms import selection

STORES = [f"Shop{number}" for number in range(1, 46)]
TOTAL = Computed(name="Whole chain", operation="sum", operands=STORES)
PEOPLE = Source(kind="extract", indicators=("SP.POP.TOTL",), countries=("CAN",))
PER_HEAD = Computed(
    name="Per head", operation="ratio", operands=("Whole chain", "Population, total, Canada")
)


def sales(months=48):
    values = np.random.default_rng(1).uniform(100, 200, (60, 45)).round(2)
    return pd.DataFrame(values, pd.period_range("2010-01", periods=60, freq="M"), STORES)[:months]


def chain(name="data.csv", **choices):
    made = {"computed": (TOTAL, PER_HEAD), "extras": (PEOPLE,), "series": "Per head"}
    return uploaded(sales(), name, **made | choices, family="drift")


def csv(table):
    return table.to_csv(index_label="date").encode()


def test_the_menus_sum_the_stores_and_next_month_s_file_carries_the_sum_on():
    table = sales()
    table.iloc[20, 6] = np.nan
    app = App().upload(csv(table)).click("Compute a series").set("Add up", "All series (45)")
    app.widget("Name").set_value("Whole chain")
    next(button for button in app.test.button if button.label == "Compute").click()
    app.run()
    expected = table.sum(axis=1, skipna=False)
    np.testing.assert_allclose(app.study.y, expected)
    assert "The sum has 1 gap, where one of its parts has no value. See “Shop7”" in app.text

    app.upload(csv(sales(51).assign(Kiosk=sales(51)["Shop1"] / 7)))
    np.testing.assert_allclose(app.study.y, sales(51).sum(axis=1))
    assert "4 new values" in app.text and "“Whole chain” does not include them: “Kiosk”" in app.text

    app.upload(csv(sales(52).drop(columns="Shop9")))
    assert "no longer applies: the series “Whole chain”" in app.text


def test_it_goes_through_every_page_and_can_be_removed():
    app = App(study=chain())
    assert "The divisor is yearly" in app.text
    for page in ("decompose", "difference", "correlogram", "model", "forecast", "relationships"):
        assert not app.go(page).errors
    app.go("data").set("Series to analyse", "Whole chain").click("Remove this series")
    assert app.study.analysis.selection.computed == () and "“Per head”" in app.text


def test_a_formula_that_fails_is_refused_beside_its_menus():
    app = App(study=uploaded(sales(), extras=(PEOPLE,))).click("Compute a series")
    app.set("Compute a series", "difference").set("Minus", "Population, total, Canada")
    next(button for button in app.test.button if button.label == "Compute").click()
    assert "frequencies differ" in app.run().errors
    assert app.study.key == "Shop1" and app.widget("Minus").value


def test_the_form_opens_beside_the_search_of_a_very_wide_file(monkeypatch):
    monkeypatch.setattr(selection, "MOST_SERIES", 10)
    app = App(study=uploaded(sales())).click("Compute a series").set("Find parts", "shop4")
    assert app.widget("Series to add up").options[:3] == ["Shop1", "Shop4", "Shop40"]


def test_links_and_saved_files_bring_it_back_and_no_heading_shows():
    ours = chain(terms=(ts.Regressor("Whole chain"),))
    people = ts.worldbank_extract("SP.POP.TOTL", "CAN")["CAN"]
    assert ours.y["2012-05"] == pytest.approx(sales().loc["2012-05"].sum() / people["2012"])
    params = privacy.params_for(ours)
    assert not any(word in unquote_plus(urlencode(params)) for word in ("Shop", "chain", "head"))
    reopened = opening.open_link(link.from_params(params), ours.uploads).study
    assert reopened.analysis == ours.analysis == saved.restore(saved.save(ours)).analysis

    with_data = data_link.make(chain())
    assert [y.name for y in with_data.series] == ["Per head"]
    received = opening.open_link(link.from_params(with_data.params), {}).study
    pd.testing.assert_frame_equal(received.forecast_table, chain().forecast_table)


def test_a_usual_name_is_brief_and_new():
    real = Computed(name="x", operation="ratio", operands=("realcons", "cpi"))
    name = usual_name(study("macro"), real)
    assert name == "US real personal consumption ÷ US consumer price index"
    assert usual_name(study("macro", computed=(real.but(name=name),)), real) == f"{name} (2)"


def test_a_public_formula_stands_in_a_plain_link():
    gap = Computed(name="Gap", operation="difference", operands=("USA", "CHN"))
    ours = study("gdp", computed=(gap,), series="Gap")
    reopened = opening.open_link(link.from_params(privacy.params_for(ours)), {})
    assert reopened.study.y.equals(ours.y) and not reopened.notices
    assert ours.y.min() > 0 and ours.common_assumptions.lower == -np.inf


@pytest.mark.parametrize("file", ["data.csv", PASTED])
def test_the_exports_compute_it_again(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index = Computed(name=NAMES[5], operation="index", operands=("Shop2",), base="2011")
    ours = chain(file, computed=(TOTAL, PER_HEAD, index), partner=NAMES[5])
    made = run_python(ours)
    pd.testing.assert_frame_equal(made["table"], ours.forecast_table)
    assert "ran" not in made and made["related"][NAMES[5]].equals(ours.other(NAMES[5]))
    assert pairing.partner(ours) == NAMES[5]
    exec(many_script(ours, ["Per head"]), made)
    assert made["data"]["Per head"].equals(ours.y)
    for text in (r_script(ours), report(ours)):
        assert "“Whole chain” is the sum of “Shop1”" in text


@pytest.mark.parametrize("alike", [False, True])
def test_compare_forecasts_it_and_opens_it(alike):
    ours = chain(series="Shop1", alike=alike)
    assert batch_plan.row_study(ours, "Per head").y.equals(chain().y)
    row = type(ours).open(batch_plan.opened(ours, "Per head"), ours.uploads, ours.datasets)
    assert row.y.equals(chain().y)
