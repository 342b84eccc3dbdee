import pandas as pd
import pytest

import tsengine as ts
from tests.bank_server import ECONOMIES, LAST_YEAR, MONTHLY, QUARTERLY, UPDATED
from tsengine.data.bank import extract

GDP, PEOPLE = "NY.GDP.PCAP.CD", "SP.POP.TOTL"


def test_one_indicator_is_keyed_by_country_in_the_order_asked(bank):
    data = ts.worldbank(GDP, ["USA", "CAN"], start=1960, end=2011)
    assert list(data) == ["USA", "CAN"]
    pd.testing.assert_series_equal(data["CAN"], extract(GDP, "CAN", 1960, 2011)["CAN"])
    assert data.units["USA"] == "current US$"
    assert data.credit == (
        f"World Bank, World Development Indicators (CC BY 4.0), last updated {UPDATED}."
    )
    assert not data.notes
    assert len(bank.requests) == 1


def test_several_indicators_tell_their_codes(bank):
    data = ts.worldbank([GDP, PEOPLE.lower()], ["USA", "CAN"])
    assert list(data) == [f"USA:{GDP}", f"CAN:{GDP}", f"USA:{PEOPLE}", f"CAN:{PEOPLE}"]
    assert (data.indicators[f"CAN:{PEOPLE}"], data.countries[f"CAN:{PEOPLE}"]) == (PEOPLE, "CAN")
    assert data[f"USA:{GDP}"].index[-1].year == LAST_YEAR  # the year after it is null


def test_iso2_lower_case_namibia_and_income_groups(bank):
    data = ts.worldbank(GDP, ["NA", "hic", "us", "USA", "LIC", "xd"])
    assert list(data) == ["NAM", "HIC", "USA", "LIC"]
    assert data["HIC"].name == "GDP per capita (current US$), High income"


def test_pages_are_joined_and_inner_gaps_kept(bank):
    bank.page_size = 7
    kuwait = ts.worldbank(PEOPLE, "KWT", end=2017)["KWT"]
    assert len(bank.requests) == 10
    assert [year.year for year in kuwait.index[kuwait.isna()]] == [1992, 1993, 1994]
    assert len(kuwait) == 58


def test_a_long_list_of_countries_shares_the_download_of_all(bank):
    everyone = ts.worldbank(PEOPLE, "all")
    listed = ts.worldbank(PEOPLE, list(reversed(ECONOMIES)) * 2)
    assert list(listed) == list(reversed(list(everyone))) == list(reversed(ECONOMIES))
    assert sum(PEOPLE in request for request in bank.requests) == 1
    with pytest.raises(ts.AnalysisError, match="no economy with the code QQQ"):
        ts.worldbank(PEOPLE, [*ECONOMIES, "QQQ"])


def test_countries_and_indicators_without_values_are_named(bank):
    data = ts.worldbank([GDP, "SP.RUR.TOTL"], ["USA", "GIB"])
    assert list(data) == [f"USA:{GDP}"]
    assert data.notes == (
        "For Gibraltar there are no values of GDP per capita (current US$).",
        "For United States; Gibraltar there are no values of Rural population.",
    )


def test_dates_outside_the_data_give_an_error_and_not_all_years(bank):
    with pytest.raises(ts.AnalysisError, match=r"no values .* from 1900 up to 1910"):
        ts.worldbank(GDP, "USA", 1900, 1910)


@pytest.mark.parametrize(
    ("item", "start", "end", "first", "length", "value"),
    [
        (MONTHLY, "2012M02", "2012-08", pd.Period("2012-02"), 7, 2012.02),
        (MONTHLY, "2012Q2", None, pd.Period("2012Q2"), 31, 2012.2),
        (MONTHLY, 2012, 2013, pd.Period("2012-01"), 24, 2012.01),
        (QUARTERLY, None, None, pd.Period("2010Q1"), 40, 2010.1),
        (QUARTERLY, None, pd.Period("2011Q3"), pd.Period("2010Q1"), 7, 2010.1),
    ],
)
def test_months_and_quarters(bank, item, start, end, first, length, value):
    data = ts.worldbank(item.code, "USA", start, end)
    pd.testing.assert_index_equal(data["USA"].index, pd.period_range(first, periods=length))
    assert data["USA"].iloc[0] == pytest.approx(value)
    assert item.source in data.credit
    assert not data.notes


def test_yearly_never_gives_months_or_quarters(bank):
    rate = ts.worldbank(MONTHLY.code, "USA", frequency="yearly")["USA"]
    pd.testing.assert_index_equal(rate.index, pd.period_range("2010", "2019", freq="Y"))
    assert rate.to_list() == list(range(2010, 2020))
    with pytest.raises(ts.AnalysisError, match=r"quarterly\. The World Bank sent no yearly values"):
        ts.worldbank(QUARTERLY.code, "USA", frequency="yearly")


def test_a_code_is_sent_as_the_bank_spells_it(bank):
    with pytest.raises(ts.AnalysisError, match="no values of Coverage of social protection"):
        ts.worldbank("PER_TEST.COV", "USA")
    assert "/USA/indicators/per_test.cov?" in bank.requests[-1]


@pytest.mark.parametrize(
    "load",
    [lambda: ts.example("gdp"), lambda: extract(GDP, "USA"), lambda: ts.worldbank(GDP, "USA")],
    ids=["example", "extract", "cache"],
)
def test_no_caller_can_change_the_data_for_others(bank, load):
    data = load()
    y = data["USA"]
    first = y.iloc[0]
    y.iloc[0] = -1
    y.name = y.index.name = "mine"
    data.units.clear()
    data.series.clear()
    again = load()
    assert again["USA"].iloc[0] == first and again.units["USA"] == "current US$"
    assert "mine" not in (again["USA"].name, again["USA"].index.name)


def test_months_of_a_yearly_indicator_give_years_and_say_so(bank):
    data = ts.worldbank(GDP, "USA", "2010M03", "2012M06")
    assert "date=2010M01%3A2012M12" in bank.requests[0]
    assert list(data["USA"].index.astype(str)) == ["2010", "2011", "2012"]
    assert "is yearly" in data.notes[0]


@pytest.mark.parametrize(
    ("indicator", "country", "message"),
    [
        (GDP, "QQQ", "no economy with the code QQQ"),
        (GDP, "QQ", "no economy with the code QQ"),
        ("NO.SUCH", "USA", "no indicator NO.SUCH"),
        ("TEST.OLD", "USA", "archived"),
    ],
)
def test_unknown_and_archived_codes_are_named(bank, indicator, country, message):
    with pytest.raises(ts.AnalysisError, match=message):
        ts.worldbank(indicator, ["CAN", country])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("../sources", "USA"), "indicator code"),
        ((f"{GDP}?date=2000", "USA"), "indicator code"),
        (("A" * 2000, "USA"), "indicator code"),
        ((GDP, "USA;CAN"), "country code"),
        ((GDP, "Canada"), "country code"),
        ((GDP, None), "country code"),
        ((GDP, []), "at least one country"),
        (([f"A{n}" for n in range(21)], "USA"), "at most 20"),
        ((GDP, "USA", "last year"), "not a year"),
        ((GDP, "USA", "2012M13"), "not a year"),
        ((GDP, "USA", None, None, "daily"), "frequency"),
        ((GDP, "USA", 2011, 1960), "after the end"),
    ],
)
def test_bad_arguments_never_reach_the_bank(bank, arguments, message):
    with pytest.raises(ts.AnalysisError, match=message):
        ts.worldbank(*arguments)
    assert not bank.requests


def test_a_cached_indicator_catches_up_with_a_newer_one(bank):
    ts.worldbank(GDP, "USA")
    bank.updated = "2025-12-15"
    data = ts.worldbank([GDP, PEOPLE], "USA")
    assert "2025-12-15" in data.credit
    assert UPDATED not in data.credit
    assert not data.notes


def test_vintages_that_stay_apart_are_each_dated(bank):
    bank.updated_by_code[PEOPLE] = "2025-12-15"
    data = ts.worldbank([GDP, PEOPLE], "USA")
    assert "different updates" in data.notes[0]
    assert all(part in data.credit for part in (GDP, UPDATED, PEOPLE, "2025-12-15"))


def test_different_databases_may_differ_in_date(bank):
    bank.updated_by_code[QUARTERLY.code] = "2025-12-15"
    data = ts.worldbank([GDP, QUARTERLY.code], "USA")
    assert "Quarterly Debt (CC BY 4.0), last updated 2025-12-15" in data.credit
    assert not data.notes
