"""Each series keeps its own choices, and the address bar keeps no private text."""

import html
import io
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote_plus, urlencode

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.ui.driver import App
from tsengine.app.analysis import batch_plan, earlier
from tsengine.app.analysis.choices import Analysis, Computed, Source
from tsengine.app.analysis.replacement import switched, with_choices_of
from tsengine.app.analysis.sources import Upload, scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.app.export.python_script import many_script
from tsengine.app.export.report import report
from tsengine.app.sharing import cipher, data_link, link, opening, privacy, saved
from tsengine.app.ui import warmup
from tsengine.data.bank import EXTRACT_INDICATORS

PRICE = (ts.Regressor("Price"),)
STRIKE = ts.Events("Strike", ("2021-03-01",))


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr(warmup, "start", lambda: None)


def shop(count=48, frequency="MS"):
    values = 100 + np.random.default_rng(0).normal(0, 5, (count, 3))
    dates = pd.date_range("2020-01-01", periods=count, freq=frequency, name="Date")
    return pd.DataFrame(values.round(2), dates, ["Sales", "Orders", "Price"]).to_csv().encode()


def study_on(content, **choices):
    upload = Upload("shop.csv", content)
    analysis = Analysis(source=Source(kind="file", digest=upload.digest)).choose(**choices)
    return Study.open(analysis, {upload.digest: upload})


def chosen(study, **choices):
    return Study.open(study.analysis.choose(**choices), study.uploads, study.datasets)


def with_scenario(study, key, date):
    typed = scenario_upload({key: {date: 120}})
    analysis = study.analysis.choose(scenario=typed.digest)
    return Study.open(analysis, {**study.uploads, typed.digest: typed}, study.datasets)


def tuned():
    """Sales has a regression with a scenario, and Orders, on screen, has a drift."""
    sales = study_on(
        shop(),
        family="arima",
        orders=(0, 0, 0, 0),
        terms=PRICE,
        first="2021-01",
        series_name="Tills",
    )
    sales = with_scenario(sales, "Price", "2024-01")
    return chosen(sales.of("Orders"), family="drift", report_comment="A secret")


def assert_same(one, other):
    assert one.analysis.own_choices(one.key) == other.analysis.own_choices(other.key)
    assert one.scenario == other.scenario
    pd.testing.assert_frame_equal(one.forecast_table, other.forecast_table)


def test_going_to_another_series_and_back_changes_nothing():
    sales = tuned().of("Sales")
    app = App(study=sales).set("Series to analyse", "Price")
    assert app.study.analysis.model == Analysis().model and "reset" not in app.text
    app.set("From", "2022-01").set("Series to analyse", "Sales")
    assert_same(app.study, sales)
    assert app.set("Series to analyse", "Price").study.analysis.selection.first == "2022-01"
    assert_same(app.click("Undo").study, sales)


def test_a_saved_file_and_next_months_file_keep_every_series():
    study = tuned()
    assert_same(saved.restore(saved.save(study)).of("Sales"), study.of("Sales"))
    later = App(study=study).upload(shop(50)).study
    sales = saved.restore(saved.save(later)).of("Sales")
    assert (sales.analysis.model.terms, sales.name) == (PRICE, "Tills")
    then = earlier.forecast_outcome(sales).table.iloc[:, 0]
    np.testing.assert_allclose(then, study.of("Sales").forecast.centre)


def test_choices_that_lost_their_regressor_are_named_on_return():
    study = tuned()
    data = study_on(shop().replace(b"Price", b"Other"))
    analysis = study.analysis.but(source=data.analysis.source)
    outcome = switched(Study.open(analysis, data.uploads), "Sales")
    assert outcome.study.name == "Tills" and "Price" in outcome.lost[0]


def test_choices_follow_a_series_from_one_world_bank_request_to_the_next():
    first, second = (each.code for each in EXTRACT_INDICATORS[:2])

    def load(old, *indicators):
        source = Source(kind="extract", indicators=indicators, countries=("USA", "CAN"))
        new = Study.open(Analysis(source=source), {})
        return with_choices_of(old, new).study if old else new

    start = chosen(
        load(None, first), family="arima", orders=(0, 0, 0, 0), terms=(ts.Regressor("CAN"),)
    )
    start = with_scenario(start, "CAN", str(start.forecast.index[0]))
    away = load(start, second)
    assert away.analysis.model.family is None
    both = load(away, first, second)
    np.testing.assert_allclose(both.forecast.centre, start.forecast.centre)
    assert_same(load(both, first), start)


def test_compare_gives_each_row_its_own_forecast_and_marks_it():
    study = chosen(tuned(), started=True, panel="table", sorted_by="name", descending=True)
    app = App("compare", study)
    batch = app.test.session_state["batch"][1]
    for key in study.dataset:
        page = chosen(study.of(key), horizon=study.horizon)
        np.testing.assert_allclose(batch.outcomes[key].numbers[:, 0], page.forecast.centre)
    table = app.table("Forecast")
    assert list(table["Series"]) == ["Tills", "Price", "Orders"]
    assert ["own choices" in flags for flags in table["Flags"]] == [True, False, True]
    outcomes = app.choose(family="mean").test.session_state["batch"][1].outcomes
    assert [outcomes[key] is batch.outcomes[key] for key in study.dataset] == [True, False, True]


def test_compare_follows_a_conversion_and_a_bound():
    orders = study_on(shop(731, "D")).of("Orders")
    study = chosen(chosen(orders, coarser="monthly"), upper=3300, horizon=6)
    batch = batch_plan.StudyBatch(study, batch_plan.BatchPlan.of(study, ["Sales", "Orders"]))
    outcomes = {key: batch.job(key)() for key in batch.data}
    for outcome in outcomes.values():
        assert list(outcome.dates) == list(pd.period_range("2022-01", periods=6, freq="M"))
    assert outcomes["Orders"].numbers[:, :5].max() <= 3300


def test_the_report_has_pages_for_each_series():
    study = chosen(tuned(), reported=("Sales", "Orders"), appendix=False)
    text = html.unescape(report(study))
    _, sales, orders = text.split('<section class="brief">')
    assert "Tills" in sales and "Appendix: the full analysis" in sales and "A secret" not in sales
    assert "A secret" in orders and "Appendix: the full analysis" not in orders


def readable(params):
    """All that a reader of the address gets, even knowing the names of the series."""
    sealed = cipher.unseal(params.get("sealed", ""), ["Sales", "Orders"], 10**6)
    return unquote_plus(urlencode(params) + (sealed[1].decode() if sealed else ""))


def test_the_address_bar_holds_no_private_text_and_the_tab_holds_the_rest():
    study = chosen(tuned().of("Sales"), terms=(*PRICE, STRIKE), report_comment="A secret")
    params, kept = opening.Enclosed().address(study)
    for private in (
        "secret",
        "Strike",
        "2021-",
        "2023-",
        "Tills",
        "Orders",
        study.analysis.view.scenario,
    ):
        assert private not in readable(params)
    assert opening.Enclosed().address(study)[0]["kept"] != params["kept"]
    found = link.from_params(params)
    again = opening.open_link(found, {**study.uploads, kept.digest: kept})
    assert again.study.analysis == study.analysis and not again.notices
    assert again.enclosed.address(again.study)[0] == params
    assert opening.open_link(found, study.uploads).notices == [opening.ANOTHER_TAB]
    shared = privacy.params_for(study)
    assert study.analysis.view.scenario not in readable(shared)
    received = opening.open_link(link.from_params(shared), study.uploads).study
    assert received.analysis == study.analysis.amend(scenario="")


@pytest.mark.parametrize(
    "choices",
    [{"report_comment": "A secret"}, {"terms": (STRIKE,)}, {"members": ("secret " * 140,) * 40}],
)
def test_an_address_of_public_data_is_short_and_has_no_words_of_the_users(choices):
    study = Study.open(Analysis().choose(**choices), {})
    params, kept = opening.Enclosed().address(study)
    assert len(urlencode(params)) < 100
    again = opening.open_link(link.from_params(params), {kept.digest: kept})
    assert again.study.analysis == study.analysis


@pytest.mark.parametrize(
    ("frequency", "coarser", "ends"),
    [("MS", None, ["2020-04", "2021-09"]), ("D", "monthly", ["2020-04-01", "2021-09-30"])],
)
def test_a_link_with_data_holds_only_its_series_between_its_dates(frequency, coarser, ends):
    other = study_on(shop(731, frequency), series="Price", series_name="Hidden")
    study = chosen(other.of("Sales"), coarser=coarser)
    study = chosen(
        study, first="2020-04", last="2021-09", members=("Orders", "Price"), family="drift"
    )
    params = data_link.make(study).params
    received = opening.open_link(link.from_params(params), {}).study
    assert not any(name in readable(params) for name in ("Orders", "Price", "Hidden"))
    assert list(received.dataset) == ["Sales"]
    assert list(received.dataset["Sales"].index[[0, -1]].astype(str)) == ends
    assert_same(received, study)


def test_a_link_with_several_series_holds_the_choices_and_scenario_of_each():
    study = tuned()
    params = data_link.make(study, ["Sales"]).params
    assert_same(
        opening.open_link(link.from_params(params), {}).study.of("Sales"), study.of("Sales")
    )


def test_a_click_that_brings_the_earlier_address_keeps_the_choice():
    app = App("forecast", example="airline", family="naive")
    before = app.params
    app.set("Steps ahead", 7).test.query_params = before
    assert app.run().study.horizon == 7 and app.params["horizon"] == "7"


UNCLEAR = "Stock orders"


def monthly_sales_on_daily_regressor(study):
    study = chosen(study, series="Sales", coarser="monthly")
    return chosen(study, family="arima", orders=(0, 0, 0, 0), terms=(ts.Regressor(UNCLEAR),))


def test_a_regressor_is_converted_as_the_user_said_of_that_series():
    study = study_on(shop(731, "D").replace(b"Orders", UNCLEAR.encode()), series=UNCLEAR)
    days = study.y
    months = days.groupby([days.index.year, days.index.month])
    app = App("forecast", monthly_sales_on_daily_regressor(study))
    assert f"Can the values of “{UNCLEAR}” be added up" in app.text
    np.testing.assert_allclose(app.click("Average them").study.others[UNCLEAR], months.mean())
    assert "Can the values" not in app.text
    answered = app.click("Undo").click("Add them up").study
    assert answered.of(UNCLEAR).aggregation == "sum"

    said = chosen(study, totals_as="sum", report_comment="A secret").of("Sales")
    said = monthly_sales_on_daily_regressor(said)
    params = data_link.make(said).params
    assert "secret" not in readable(params)
    for each in (answered, said, opening.open_link(link.from_params(params), {}).study):
        np.testing.assert_allclose(each.others[UNCLEAR], months.sum())


def test_a_link_with_data_is_offered_where_the_plain_link_is_too_long():
    comment = np.random.default_rng(0).bytes(20 * 350).hex()
    table = pd.DataFrame(np.arange(24 * 21).reshape(24, 21), pd.period_range("2020", periods=24))
    study = study_on(table.add_prefix("Shop ").rename_axis("Date").to_csv().encode())
    for i in range(20):
        study = chosen(study, report_comment=comment[700 * i :][:700]).of(f"Shop {i + 1}")
    app = App(study=study)
    app.test.session_state["share"] = True
    assert "too many choices for a link" in app.run().text
    app.test.session_state["share"] = True
    assert "data=" in app.set("Make a link with the data", True).test.code[0].value


def test_a_series_that_was_left_automatic_returns_as_it_was():
    app = App(study=study_on(shop(731, "D"), series="Sales")).set("Series to analyse", "Orders")
    orders = app.set("Convert to", "monthly").choose(horizon=6).study
    params, kept = opening.Enclosed().address(orders)
    uploads = {**orders.uploads, kept.digest: kept}
    reloaded = opening.open_link(link.from_params(params), uploads).study
    for study in (orders, reloaded, saved.restore(saved.save(orders))):
        sales = switched(study, "Sales").study
        assert (len(sales.y), sales.analysis.view.horizon) == (731, None)
        price = switched(study, "Price").study  # a first visit
        assert (len(price.y), price.horizon) == (24, 6)
    assert len(app.set("Series to analyse", "Sales").study.y) == 731


def test_opening_a_row_of_compare_keeps_the_horizon_that_the_series_had():
    study = chosen(study_on(shop(), series="Sales", horizon=18).of("Orders"), horizon=3)
    assert batch_plan.opened(study, "Sales").view.horizon == 18
    assert batch_plan.opened(study, "Price").view.horizon == 3


def test_the_script_of_compare_repeats_converted_rows_and_own_choices(tmp_path, monkeypatch):
    content = shop(1096, "D")
    sales = chosen(study_on(content, series="Sales", coarser="monthly"), family="drift", horizon=9)
    study = chosen(sales.of("Orders"), horizon=4)
    (tmp_path / "shop.csv").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    made = {}
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr("tsengine.many.batch.local_workers", lambda: thread)
        exec(many_script(study, list(study.dataset)), made)
    np.testing.assert_allclose(made["forecast"].centre, sales.forecast.centre[:4])
    rest = [study.of(key).forecast.centre for key in study.dataset if key != "Sales"]
    np.testing.assert_allclose(made["table"]["forecast"], np.concatenate(rest))


def test_compare_keeps_a_loss_a_loss():
    loss = Computed(name="Profit", operation="difference", operands=("Sales", "Orders"))
    table = pd.read_csv(io.BytesIO(shop())).eval("Orders = Orders + 280")
    study = study_on(table.to_csv(index=False).encode(), computed=(loss,))
    batch = batch_plan.StudyBatch(study, batch_plan.BatchPlan.of(study, ["Profit"]))
    np.testing.assert_allclose(batch.job("Profit")().numbers[:, 0], -280, rtol=0.03)


def test_a_var_of_two_economies_stays_above_zero_in_one_full_table():
    table = App("relationships", series="USA", partner="JPN", tab="var").table("Series")
    assert table["95% lower"].min() > 0 and table.notna().all(axis=None)
