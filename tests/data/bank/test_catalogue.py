from dataclasses import replace

import pytest

from tests.bank_server import MONTHLY
from tsengine.app.ui.forms.bank import economy_labels
from tsengine.data.bank import (
    POPULAR,
    BankUnreachable,
    Economy,
    Indicator,
    constant_price,
    economies,
    extract_economies,
    indicator,
    search_indicators,
)


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("gdp", "NY.GDP.PCAP.CD"),
        ("GDP (current US$)", "NY.GDP.MKTP.CD"),
        ("real GDP per capita", "NY.GDP.PCAP.KD"),
        ("unemployment rates", "SL.UEM.TOTL.ZS"),
        ("popul", "SP.POP.TOTL"),
        ("population, rural", "SP.RUR.TOTL"),
        ("petroleum", "NY.GDP.PETR.RT.ZS"),
        ("gold hoard", "FI.RES.TOTL.CD"),
        ("fp.cpi.totl", "FP.CPI.TOTL"),
        ("NE.EXP", "NE.EXP.GNFS.ZS"),
        ("test.rate", "TEST.RATE"),
    ],
)
def test_the_best_match_comes_first(bank, words, first):
    assert search_indicators(words)[0].code == first


def test_a_share_of_gdp_ranks_below_indicators_about_gdp(bank):
    codes = [item.code for item in search_indicators("gdp")]
    assert codes.index("NY.GDP.DEFL.ZS") < codes.index("NE.EXP.GNFS.ZS")


@pytest.mark.parametrize("words", ["unicorns", "[unicorn* (horns"])
def test_no_match(bank, words):
    assert search_indicators(words) == []


def test_popular_indicators_need_no_network(bank):
    assert search_indicators(" ") == list(POPULAR)
    for item in POPULAR:
        assert indicator(item.code.lower()) == item
        assert bool(constant_price(item.code)) == item.in_current_prices
    assert constant_price("NY.GDP.PCAP.CD") == "NY.GDP.PCAP.KD"
    assert not bank.requests


def test_other_indicators_are_looked_up(bank):
    assert indicator(MONTHLY.code) == MONTHLY
    assert constant_price("NE.EXP.GNFS.CD") == "NE.EXP.GNFS.KD"
    assert indicator("FI.RES.TOTL.CD").in_current_prices
    assert constant_price("FI.RES.TOTL.CD") is None


@pytest.mark.parametrize(
    ("name", "unit", "current"),
    [
        ("Industry (including construction), value added (current LCU)", "current LCU", True),
        ("GDP, PPP (current international $)", "current international $", True),
        ("Unemployment (% of labor force) (national estimate)", "% of labor force", False),
        (
            "Private spending (% of current health expenditure)",
            "% of current health expenditure",
            False,
        ),
        ("Fuel (kilotonnes (kt) a year)", "kilotonnes (kt) a year", False),
        ("Population, total", "Population, total", False),
    ],
)
def test_units_and_prices_are_read_from_the_name(name, unit, current):
    item = Indicator("ANY", name)
    assert (item.unit, item.in_current_prices) == (unit, current)


def test_economies_tell_aggregates_from_countries(bank):
    bank.page_size = 100
    assert [replace(economy, region="") for economy in economies()] == extract_economies()
    assert Economy("CAN", "Canada", False, "North America") in economies()
    assert {Economy("NAM", "Namibia", False), Economy("WLD", "World", True)} < set(economies())


def first_match(typed):
    labels = economy_labels([])
    return next(code for code, label in labels.items() if typed.lower() in label.lower())


@pytest.mark.parametrize(
    ("typed", "code"),
    [("USA", "USA"), ("us", "USA"), ("UK", "GBR"), ("South Korea", "KOR"), ("Turkey", "TUR")],
)
def test_a_usual_name_finds_its_country_first(typed, code):
    assert first_match(typed) == code


def test_every_country_is_the_first_match_for_its_own_name():
    countries = [economy for economy in extract_economies() if not economy.is_aggregate]
    labels = economy_labels([])
    for country in countries:
        assert first_match(labels[country.code].rpartition(" (")[0]) == country.code


def test_the_banks_list_adds_economies_and_relabels_none():
    labels = economy_labels([Economy("NEW", "Newland", False), Economy("CAN", "Kanata", False)])
    assert labels == economy_labels([]) | {"NEW": "Newland (NEW)"}


def test_an_empty_list_is_a_fault(bank):
    bank.fail("empty", times=1)
    with pytest.raises(BankUnreachable, match="came back empty"):
        search_indicators("gdp")
    assert search_indicators("gdp")
