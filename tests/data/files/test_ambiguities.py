"""Values and dates that could be misread: each is read right, or asked about."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.data.files.test_rules import first, question, read, table, yearly


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["870k", "1.1m", "2.3bn"], [870e3, 1.1e6, 2.3e9]),
        (["£1.1m", "£1.4m"], [1.1e6, 1.4e6]),
        (["940000", "1.1m", "980000"], [940e3, 1.1e6, 980e3]),
        (["950 K", "1.2 M"], [950e3, 1.2e6]),
        (["1.1m", "1.4m", "0.9"], [1.1, 1.4, 0.9]),
        (["20.00", "142.00 DR", "5.00Dr", "7.50 Cr"], [20, -142, -5, 7.5]),
        (["20.00", "15.00 CR", "30.00"], [20, -15, 30]),
        (["TRUE", "false", "WAHR"], [1, 0, 1]),
    ],
)
def test_words_after_numbers(cells, values):
    assert first(yearly(*cells)).tolist() == values


def test_a_currency_in_one_column_does_not_scale_another():
    data = read("year,price,depth\n2001,$5,1.5m\n2002,$7,2.5m\n")
    assert data["depth"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    "text", ["Jahr\tUmsatz\n2001\t2.037\n2002\t2.144\n", "31.01.2021 2.037\n28.02.2021 2.144\n"]
)
def test_a_point_that_may_mark_thousands_is_asked_about(text):
    assert question(text)[0] == "decimal"
    assert first(text, decimal=",").tolist() == [2037, 2144]
    assert first(text.replace("2.144", "0.144")).tolist() == [2.037, 0.144]


def test_a_repeated_code_is_asked_about_and_applies_to_every_column():
    rows = [(2.5, 900), (-200, -200), (1.5, 1400), (-200, 600), (3, -200), (-200, 800), (2, 700)]
    text = "year,gas,sensor\n" + "".join(f"{2001 + n},{a},{b}\n" for n, (a, b) in enumerate(rows))
    assert question(text) == ("codes", ("missing", "values"))
    assert [y.count() for y in read(text, codes="missing").values()] == [4, 5]
    assert read(text, codes="values")["gas"].min() == -200


def test_high_nines_are_never_blanked_unasked():
    text = yearly(50, 61, 999, 55, 58)
    assert first(text).max() == 999
    assert question(text.replace("sales", "wind"))[0] == "codes"


@pytest.mark.parametrize(("row", "year"), [(10, "2202"), (29, "2202"), (0, "1022"), (0, "2002")])
def test_a_mistyped_year_is_pointed_out(row, year):
    lines = table(pd.date_range("2021", periods=30, freq="MS")).splitlines()
    lines[row + 1] = year + lines[row + 1][4:]
    data = read("\n".join(lines))
    assert data["sales"].count() == 29 and len(data["sales"]) <= 30
    assert data.reading.unread[0].row == row + 2 and year in data.notes[0]


def test_a_lone_early_year_of_old_statistics_is_kept():
    years = pd.to_datetime(["1820", *map(str, range(1990, 2020)), "2100"])
    assert first(table(years, form="%Y")).count() == 32


@pytest.mark.parametrize(("year", "start"), [(2020, "2020-12-14"), (2014, "2014-12-14")])
def test_week_53(year, start):
    y = first(f"Year,Week,n\n{year},51,1\n{year},52,2\n{year},53,9\n{year + 1},1,4\n")
    assert y.index.equals(pd.date_range(start, periods=4, freq="7D"))


def test_stacked_tables_keep_their_own_headings_and_dates():
    top = "Month,Visits\n2020-01,5\n2020-02,7\n2020-03,6\n"
    for between in ("", "\n", "\nBy shop\n"):
        data = read(f"{top}{between}Month,Hill,Sea\n2021-01,1,2\n2021-02,3,4\n2021-03,5,9\n")
        assert {key: y.tolist() for key, y in data.items()} == {
            "Visits": [5, 7, 6],
            "Hill": [1, 3, 5],
            "Sea": [2, 4, 9],
        }
        assert data["Sea"].index[0].year == 2021


def test_the_same_dates_in_two_spellings_are_one_table():
    rows = "".join(f"2020-0{m}-01,{m * m},{m}/2020,{9 - m}.5\n" for m in range(1, 7))
    assert list(read("Date,A,Date,B\n" + rows)) == ["A", "B"]


def test_a_title_with_a_word_for_each_column_names_none():
    assert first("Lynx trapped in Canada\n5 3 8 9\n4 7 1 2\n6 5\n").tolist()[:5] == [5, 3, 8, 9, 4]


def test_the_first_series_is_a_measurement():
    months = pd.period_range("2020-01", periods=30, freq="M")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "station_id": rng.integers(1, 99, 30),
            "n": np.arange(30, 0, -1),
            "m": months.month,
            "promo": rng.random(30) < 0.5,
            "flow": rng.random(30),
        },
        months.rename("date"),
    )
    assert next(iter(read(frame.to_csv()))) == "flow"


@pytest.mark.parametrize(
    "text",
    [
        "Name,Town,Age\nAnn,Leeds,31\nBo,York,45\nCy,Leeds,28\nDi,Bath,52\n",
        "Customer ID,Zip\n17,10115\n4,20095\n29,80331\n",
    ],
)
def test_a_list_of_people_gets_a_question(text):
    assert question(text) == ("time", ("no dates",))
    assert isinstance(first(text, time="no dates").index, pd.RangeIndex)


@pytest.mark.parametrize(
    ("heading", "cell", "encoding"),
    [
        ("Sales", "£{}", "cp1252"),
        ("Température °C", "{}", "cp1252"),
        ("Sprzedaż miesięczna", "{}", "cp1250"),
        ("выручка", "{}", "cp1251"),
        ("销售额（万元）", "{}", "gbk"),
        ("月別の売上高", "{}", "cp932"),
    ],
)
def test_a_few_words_among_many_digits_show_the_encoding(heading, cell, encoding):
    text = f";{heading}\n" + "".join(f"{1800 + n};{cell.format(n * n)}\n" for n in range(200))
    assert ts.read(text.encode(encoding))[heading].tolist() == [n * n for n in range(200)]


def test_an_encoding_can_be_named():
    content = "Jahr;Größe\n2001;5\n2002;7\n".encode("mac-roman")
    assert list(ts.read(content, encoding="mac-roman")) == ["Größe"]
    with pytest.raises(ts.AnalysisError, match="no text encoding"):
        ts.read(content, encoding="zip")


@pytest.mark.parametrize("form", ["Q{q} {y}/{n}", "20{s}/{n} Q{q}", "FY{s} Q{q}"])
def test_quarters_of_a_fiscal_year(form):
    quarters = [(22, 3), (22, 4), (23, 1), (23, 2)]
    names = [form.format(q=q, y=2000 + s, s=s, n=s + 1) for s, q in quarters]
    data = read("Quarter,n\n" + "".join(f"{name},5\n" for name in names))
    assert data["n"].index.equals(pd.period_range("2022Q3", periods=4, freq="Q"))
    assert "fiscal year" in data.notes[-1]


def test_figures_below_the_last_date_do_not_take_it():
    data = read("Month,Sales\n2020-01,5\n2020-02,7\n2020-03,6\n,18\n,6\n")
    assert data["Sales"].tolist() == [5, 7, 6] and data.reading.unread_count == 2
