import pytest

from tests.bank_server import MONTHLY
from tests.links import readable_params
from tests.ui.driver import App
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.export.python_script import python_script
from tsengine.app.ui import address, background
from tsengine.data.bank import api, cache

GDP = "NY.GDP.PCAP.CD"
PEOPLE = "SP.POP.TOTL"


def test_what_was_just_asked_for_is_shown(bank):
    app = App().set("Source", "bank").set("Indicators", [GDP, PEOPLE])
    assert load(app).study.key == f"USA:{PEOPLE}"
    assert load(app.set("Countries", ["USA", "JPN"])).study.key == f"JPN:{PEOPLE}"
    assert load(app.set("Years", (1990, 2010))).study.key == f"JPN:{PEOPLE}"


def test_a_country_added_beside_the_preset_one_is_shown_on_the_first_load(bank):
    app = App().set("Source", "bank").set("Countries", ["USA", "JPN"])
    assert load(app).study.key == "JPN"


def load(app):
    next(button for button in app.test.button if button.label == "Load").click()
    return app.run()


def test_yearly_gives_years_on_the_page_and_in_the_script(bank):
    app = App().set("Source", "bank").set("Search indicators", MONTHLY.code)
    study = load(app.set("Indicators", [MONTHLY.code])).study
    assert len(study.y) == 10
    assert 'frequency="yearly"' in python_script(study).replace("'", '"')
    assert len(load(app.set("Frequency", "monthly")).study.y) == 120


def test_a_link_that_names_no_frequency_keeps_its_months(bank):
    source = Source(kind="bank", indicators=[MONTHLY.code], countries=["USA"])
    assert len(Study.open(Analysis(source=source), {}).y) == 120


def test_a_failure_is_remembered_and_search_falls_back(bank):
    bank.fail("502")
    app = App().set("Source", "bank").set("Search indicators", "life expectancy")
    asked = len(bank.requests)
    app.set("Search indicators", "unemployment")
    assert any("Unemployment" in option for option in app.widget("Indicators").options)
    assert "has not answered" in app.text and not app.errors
    assert len(bank.requests) == asked


@pytest.mark.parametrize("fails", [False, True])
def test_the_app_stays_usable_while_the_bank_hangs(bank, monkeypatch, fails):
    app = App()
    monkeypatch.setattr(background, "PATIENCE", 0)
    bank.page_size = 40  # so that a second page can fail
    bank.faults = ["hang", "502", "502", "502"] if fails else ["hang"]
    app.click("Load the latest").go("difference")
    assert app.finding and app.widget("Stop waiting")
    assert app.study.y.index[-1].year == 2017

    monkeypatch.setattr(background, "PATIENCE", 120)
    bank.release.set()
    app.run()
    assert ("cannot be reached" in app.errors) == fails
    assert app.study.y.index[-1].year == (2017 if fails else 2024)


def link_to_the_bank(monkeypatch):
    monkeypatch.setattr(address, "SECONDS_FOR_THE_BANK", 0)
    return readable_params(
        Analysis(source=Source(kind="bank", indicators=[GDP], countries=["USA"]))
    )


@pytest.mark.filterwarnings("ignore::tsengine.data.bank.OldCopyWarning")
def test_a_link_takes_the_last_good_copy_while_the_bank_hangs(bank, monkeypatch):
    params = link_to_the_bank(monkeypatch)
    assert "last good copy" not in App(params=params).text
    monkeypatch.setattr(cache, "FRESH_SECONDS", -60)
    monkeypatch.setattr(api, "TIMEOUT", None)  # so only the link's own patience can end the wait
    bank.fail("hang")
    app = App(params=params)
    assert app.study.y.index[-1].year == 2024
    assert "last good copy" in app.text
