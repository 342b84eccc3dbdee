import pandas as pd
import pytest

from tests.links import readable_params
from tests.series import dated, noise
from tests.ui.driver import App
from tests.ui.test_pages import BIRTHS
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import data_link, link, saved
from tsengine.app.teaching import glossary
from tsengine.app.teaching.lessons import lessons, narration
from tsengine.app.ui.frame import EXTRAS, STEPS
from tsengine.models.terms import Regressor


def test_the_address_restores_the_analysis():
    app = App("difference").set("Transform", "box-cox").go("forecast").set("Steps ahead", 4)
    assert app.params.items() > {"v": "1", "transform": "box-cox", "horizon": "4"}.items()
    again = App(params=app.params)
    assert again.study.analysis == app.study.analysis and not again.test.info
    assert again.go("forecast").finding == app.finding


def test_a_link_to_an_upload_asks_for_that_same_file():
    sender = App().upload(BIRTHS, "secret.csv").set("To", "1957-12")
    assert "26.6" not in str(sender.params) and "secret" not in str(sender.params)
    app = App(params=sender.shared)
    assert "needs its file" in app.text and app.study.analysis == Analysis()
    app.widget("Upload a file").set_value(("other.csv", BIRTHS + b"1960-01,1\n", "text/csv"))
    assert "not the same file" in app.run().text
    app.widget("Upload a file").set_value(("renamed.csv", BIRTHS, "text/csv"))
    assert app.run().study.y.equals(sender.study.y)


def test_a_link_with_data_opens_and_keeps_them_only_while_they_are_in_use():
    sender = App().upload(BIRTHS).study
    app = App(params=data_link.make(sender).params)
    assert app.study.y.equals(sender.y) and "data" in app.set("To", "1957-12").params
    assert "data" not in app.set("Source", "example").set("Example", "nile").params


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"v": "2"}, "newer tsengine"),
        ({"horizon": "5"}, "no format version"),
        ({"v": "1", "horizon": "99999999"}, "horizon cannot be"),
        ({"v": "1", "example": "../../etc/passwd"}, "no example"),
        ({"v": "1", "series": "x" * 40_000}, "too long: the limit is 30,000"),
        ({"v": "1", "kind": "file", "digest": "a", "data": "eNqr"}, "incomplete or damaged"),
        (
            {"v": "1", "kind": "bank", "indicators": "http://127.0.0.1/"},
            "not a World Bank indicator",
        ),
        ({"v": "1", "example": "nile", "last": "NaT"}, "dates like 1871"),
        ({"lesson": "nothing"}, "no step 1"),
    ],
)
def test_a_bad_link_gets_a_clear_message_and_a_way_on(params, message):
    app = App(params=params)
    assert message in app.errors
    assert "United States" in app.click("Continue without").text


def test_a_shortened_link_opens_with_a_warning():
    app = App(params={"v": "1", "example": "nile"})
    assert "cut short or edited" in app.text and "Nile" in app.text


def test_a_bank_link_says_when_the_figures_have_changed(bank, monkeypatch, tmp_path):
    params = App().click("Load the latest").params
    assert "revised" not in App(params=params).text
    older = readable_params(link.from_params(params).analysis, vintage="000000")
    assert "has revised" in App(params=older).text
    monkeypatch.setenv("TSENGINE_CACHE_DIR", str(tmp_path))
    bank.fail("502")
    assert "ending in 2017" in App(params=params).click("Use the bundled extract").text


def test_a_saved_analysis_opens_through_the_uploader():
    sender = App().upload(BIRTHS).go("forecast").set("Model", "theta")
    app = App().upload(saved.save(sender.study), "analysis.json")
    assert app.go("forecast").finding == sender.finding


@pytest.mark.parametrize("key", lessons())
def test_every_step_of_a_lesson_opens_on_its_page_and_tab(key):
    for number, step in enumerate(lessons()[key].steps, 1):
        app = App(params={"lesson": key, "step": str(number)})
        assert app.test.title[0].value.lower() == step.page and not app.errors
        assert narration(key, number) in app.text and "nan" not in narration(key, number).split()
        assert "Reset this step" not in [button.label for button in app.test.button]
        shown = app.tab_ids()
        assert lessons()[key].view(number).place.tab in [None, *shown]


def test_lesson_figures_are_those_of_r():
    assert "ARIMA(0,2,2) has the lowest AICc, 777.14" in narration("gdp", 7)
    assert "is 0.838" in narration("births", 7) and "0.830" in narration("births", 8)
    assert "−0.188, with standard error 0.032" in narration("seatbelts", 4)


def test_the_glossary_covers_every_page_and_finds_its_terms():
    pages = {page for entry in glossary.entries().values() for page in entry.pages}
    assert pages >= {*STEPS, *EXTRAS}
    found = glossary.mentioned_in("The PACF cuts off after lag 2, so try AR(2).")
    assert found == ["AR", "Lag", "PACF"]
    assert {"ACF", "PACF"} < set(glossary.search("autocorrelation"))
    assert glossary.search("ljung-box")[0] == "Ljung–Box test"


def orders(days=120):
    rows = pd.DataFrame({"Weight": 1000 + 7 * noise(days), "Amount": 50 + noise(days, 1)})
    return rows.round(1).set_axis(pd.date_range("2021-01-01", periods=days, name="Day"))


def test_a_reading_option_keeps_the_column_and_the_dates():
    twice = pd.concat([orders(), orders()]).to_csv().encode()
    app = App().upload(twice).set("Combine the values", "sum")
    other = next(key for key in app.study.dataset if key != app.study.key)
    app.set("Series to analyse", other).set("From", "2021-02-01").set("Seasonal period", "7")
    app.set("Convert to", "monthly")
    assert (app.study.key, str(app.study.y.index[0])) == (other, "2021-02")
    assert "no longer applies: the seasonal period" in app.text


def test_an_unrelated_file_starts_afresh_and_offers_the_choices():
    app = App().upload(orders().to_csv().encode(), "old.csv").set("From", "2021-02-01")
    app.upload((2 * orders(130)).to_csv().encode())
    assert "Undo brings back your analysis of old.csv" in app.text and len(app.study.y) == 130
    assert "10 new values, 120 revised" in app.click("Keep my choices").text
    assert len(app.study.y) == 99


def test_a_newer_file_replaces_the_data_of_a_saved_analysis():
    sender = App().upload(orders().to_csv().encode()).choose(family="theta", horizon=5)
    app = App().upload(saved.save(sender.study), "saved.json").upload(orders(123).to_csv().encode())
    assert "3 new values, none revised. All your choices are kept" in app.text
    assert (app.study.analysis.model.family, app.study.horizon) == ("theta", 5)
    assert app.click("Start afresh").study.analysis.model.family is None


def test_a_newer_file_frees_a_corrected_value_and_says_what_the_last_date_hides():
    typo = orders()[["Amount"]]
    typo.iloc[9] = 5000
    app = App().upload(typo.to_csv().encode()).click("Treat as missing").set("To", "2021-03-01")
    app.upload(orders(123)[["Amount"]].to_csv().encode())
    assert "now corrected" in app.text and "still ends in 1 March 2021" in app.text
    assert app.study.y.notna().all()


def test_removing_an_added_file_takes_its_labels_out_of_the_address():
    file = Upload("pay.csv", dated(noise(192), start="1969-01").rename("Zelig").to_csv().encode())
    analysis = Analysis(source=Source(example="seatbelts")).choose(
        extras=[Source(kind="file", digest=file.digest)],
        terms=[Regressor("Zelig")],
        partner="Zelig",
        joining=["Zelig"],
        target_series="Zelig",
    )
    app = App("relationships", Study.open(analysis, {file.digest: file}))
    assert "Zelig" not in str(app.params)
    details = "details Add series from another file, an example or the World Bank"
    app.test.session_state[details] = True
    app.run().click("Remove pay")
    assert "Zelig" not in str(app.params) and "“Zelig”" in app.text


def test_what_a_choice_resets_is_named_and_can_be_undone():
    app = App("decompose", example="airline").click("The seasonally adjusted").go("data")
    adjusted = app.study.analysis
    assert "The adjusted or derived series was cleared" in app.set("Convert to", "quarterly").text
    assert app.click("Undo").study.analysis == adjusted


def test_leaving_a_lesson_leaves_nothing_of_it():
    app = App(params={"lesson": "airline", "step": "4"})
    assert app.click("Leave the lesson").study.analysis == Analysis()
