"""What the reader makes of numbers, what it asks, and what it tells."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tsengine.data.files import NO_DATES
from tsengine.data.files.table import Cell


def read(text, **choices):
    return ts.read(text.encode(), **choices)


def first(text, **choices):
    return next(iter(read(text, **choices).values()))


def table(dates, values=None, form="%Y-%m-%d", separator=","):
    values = values or range(1, len(dates) + 1)
    rows = zip(pd.DatetimeIndex(dates).strftime(form), values, strict=True)
    return f"date{separator}sales\n" + "".join(f"{d}{separator}{v}\n" for d, v in rows)


def yearly(*cells, separator="\t"):
    return table(pd.date_range("2001", periods=len(cells), freq="YS"), cells, "%Y", separator)


def question(text, **choices):
    with pytest.raises(ts.AnalysisError) as caught:
        read(text, **choices)
    assert caught.value.argument in str(caught.value)
    return caught.value.argument, caught.value.options


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,34,567", "1'000"], [1234.5, 1234567, 1000]),
        (["1.234,5", "1.234", "1\u202f234,5"], [1234.5, 1234, 1234.5]),
        (["$5", "-$6.5", "US$ 7", "8 €", "EUR 9"], [5, -6.5, 7, 8, 9]),
        (["5%", "(6.5)", "7-", "−8", "+.5", "1e3"], [5, -6.5, -7, -8, 0.5, 1000]),
        (["5 p", "6 b", "7*", "8 (e)", "9²"], [5, 6, 7, 8, 9]),
        (["1.5K", "2M", "3 bn", "<1"], [1500, 2e6, 3e9, 0.5]),
        (["26.663", "23.598"], [26.663, 23.598]),
        (["$   5.50", "$ 1,200.00"], [5.5, 1200]),
        (["$1,234.50", "-$12", "1,000,000", "7 €"], [1234.5, -12, 1e6, 7]),
        (["987", "1,234"], [987, 1234]),
        (["$5.00", "$-", "$ (2.50)", "-   €"], [5, 0, -2.5, 0]),
    ],
)
def test_numbers(cells, values):
    assert first(yearly(*cells)).tolist() == values


@pytest.mark.parametrize(
    "mark", ["", ".", "..", ":", ": c", "***", "–", "NA", "n/a", "#N/A", "Not Available", "-99.99"]
)
def test_missing_marks_are_gaps_and_ends_are_trimmed(mark):
    data = read(yearly(mark, 5, mark, 7, 6.5, mark))
    np.testing.assert_array_equal(data["sales"], [5, np.nan, 7, 6.5])
    assert data.reading.unread_count == 0
    assert any("-99.99" in note for note in data.notes) == (mark == "-99.99")


def test_nines_among_like_values_are_data():
    assert first(yearly(-120, -99.9, 30, 999, 850)).count() == 5


def test_unreadable_cells_are_counted_and_located():
    data = read("Title\nmonth,sales\n2020-01,1\n2020-13,2\n2020-03,1O\n2020-04,4\n2020-05,5\n")
    assert data.reading.unread == (Cell(4, 1, "2020-13"), Cell(5, 2, "1O"))
    assert data.reading.unread_count == 2
    assert data.reading.preview.loc[5, "2"] == "1O"
    assert data.reading.describe(data["sales"]).endswith("May 2020, 3 values, 2 gaps")


def test_an_unsettled_decimal_mark_is_asked_for():
    text = yearly("1.234", "2.345", separator=";")
    assert question(text) == ("decimal", (".", ","))
    assert first(text, decimal=".").tolist() == [1.234, 2.345]
    data = read(text, decimal=",")
    assert data["sales"].tolist() == [1234, 2345]
    assert data.reading.describe(data["sales"]) == "yearly, 2001 to 2002, 2 values, decimal comma"


def test_between_semicolons_a_comma_is_the_decimal_mark():
    assert first(yearly("101,234", "102,345", separator=";")).tolist() == [101.234, 102.345]


@pytest.mark.parametrize(("odd", "value"), [("$1,200.50", 1200.5), ("", np.nan), ("12,5", np.nan)])
def test_every_cell_of_a_long_column_is_checked(odd, value):
    cells = [f"${n * 7:,}.25" for n in range(1500)]
    cells[1400] = odd
    data = read(table(pd.date_range("2020", periods=1500), cells, separator="\t"))
    expected = np.where(np.arange(1500) == 1400, value, np.arange(1500) * 7 + 0.25)
    np.testing.assert_array_equal(data["sales"], expected)
    assert data.reading.unread_count == (odd == "12,5")


def test_labels_that_follow_each_other_are_joined_and_also_kept_apart():
    rows = "".join(f"{2001 + n},{'Actual' if n < 5 else 'Plan'},{n * n}\n" for n in range(8))
    data = read("year,status,sales\n" + rows)
    assert {name: len(y) for name, y in data.items()} == {"sales": 8, "Actual": 5, "Plan": 3}
    assert "Actual and Plan form one series" in data.notes[0]
    flagged = rows.replace("Actual", "A").replace("Plan", "P")
    assert list(read("year,flag,sales\n" + flagged)) == ["sales"]


def labelled(labels, values, step="D"):
    stamps = pd.date_range("2024", periods=len(labels), freq=step)
    frame = pd.DataFrame({"kind": list(labels), "n": values}, stamps.rename("time"))
    return read(frame.to_csv())


@pytest.mark.parametrize(
    ("labels", "lifted", "names", "note"),
    [
        ("AB" * 6, "", ["A", "B", "n"], "are separate series"),
        ("A" * 6 + "B" * 6, "B", ["A", "B", "n"], "are separate series"),
        ("A" * 6 + "B" * 6, "", ["n", "A", "B"], "form one series"),
        ("AABABBBAABBA", "B", ["n", "A", "B"], "form one series"),
    ],
)
def test_groups_that_share_no_dates_are_offered_apart_and_joined(labels, lifted, names, note):
    values = np.array([n * n % 5 + 100 * (label == lifted) for n, label in enumerate(labels)])
    data = labelled(labels, values)
    assert list(data) == names
    assert note in data.notes[0]
    assert data["n"].tolist() == values.tolist()
    assert data["B"].dropna().tolist() == values[np.array(list(labels)) == "B"].tolist()


@pytest.mark.parametrize(
    ("labels", "step"),
    [(["Early", "Late", "Owl"] * 7, "8h"), ("MTWRFSU" * 3, "D"), ("AABABBBAABBAAABABBBAA", "D")],
)
def test_labels_that_describe_the_rows_do_not_split_them(labels, step):
    assert list(labelled(labels, np.arange(21) ** 2 % 5, step)) == ["n"]


def test_months_without_a_year_run_on_in_either_direction():
    months = pd.period_range("2000-10", periods=18, freq="M")
    rows = [f"{month.strftime('%B')},{n}\n" for n, month in enumerate(months) if n != 5]
    for text in ("".join(rows), "".join(rows[::-1])):
        data = read(text)
        assert data["Value"].index.equals(months)
        np.testing.assert_array_equal(data["Value"], [np.nan if n == 5 else n for n in range(18)])
        assert "no year" in data.notes[0]
    assert first(text, time=NO_DATES).index.equals(pd.RangeIndex(17))


def test_dates_that_a_spreadsheet_half_converted_are_put_back():
    days = pd.date_range("2023-01-01", "2023-12-31")
    cells = [day.strftime("%Y-%d-%m" if day.day <= 12 else "%d/%m/%Y") for day in days]
    data = read("".join(f"{cell},{n}\n" for n, cell in enumerate(cells)))
    assert data["Value"].to_dict() == dict(zip(days, range(365), strict=True))
    assert "swapped" in data.notes[0]


def test_shuffled_dates_are_left_as_written():
    days = pd.date_range("2023-01-01", "2023-12-31")
    order = np.random.default_rng(0).permutation(365)
    assert first(table(days[order], order.tolist())).tolist() == list(range(365))


def test_months_that_a_spreadsheet_took_for_days_are_put_back():
    months = pd.period_range("2021-01", periods=24, freq="M")
    assert first(table(months.to_timestamp(), form="2026-%m-%y")).index.equals(months)


@pytest.mark.parametrize("values", [[2**n for n in range(20)], [1, 0, 1, 0, 0, 0, 1, 0, 3]])
def test_a_last_value_that_happens_to_be_the_sum_is_kept(values):
    assert first("\n".join(map(str, values))).tolist() == values


def test_a_shift_between_phases_leaves_one_series_first():
    labels, values = ["before"] * 8 + ["after"] * 8, [1, 3, 2, 2] * 2 + [51, 53, 52, 52] * 2
    undated = pd.DataFrame({"phase": labels, "n": values}).to_csv(index=False)
    for data in (labelled(labels, values), read(undated)):
        assert list(data) == ["n", "before", "after"]
        assert data["n"].tolist() == values


def test_the_same_months_under_two_labels_are_not_two_years():
    months = pd.date_range("2000", periods=12, freq="MS").strftime("%b")
    data = read("".join(f"{m},{shop},7\n" for shop in ("Hill", "Sea") for m in months))
    assert {name: len(y) for name, y in data.items()} == {"Hill": 12, "Sea": 12}


def test_a_grid_of_days_by_months():
    days = pd.date_range("2019", "2020-12-31")
    y = pd.Series(np.arange(len(days)) + 0.5, [days.year, days.day, days.month])
    found = first(y.unstack().to_csv(header=False))
    assert found.index.equals(days)
    assert found.tolist() == y.tolist()


def test_half_hours_counted_beside_a_date():
    rows = "".join(f"2020-01-{13 + n // 48},{n % 48 + 1},{n}.5\n" for n in range(96))
    y = first("date,period,load\n" + rows)
    assert y.index.equals(pd.date_range("2020-01-13", periods=96, freq="30min"))


def test_unlabelled_numbers_taken_for_dates_are_noted():
    assert "'Metai' look like dates" in read(yearly(5, 7, 6, 9).replace("date", "Metai")).notes[0]


def test_date_order_is_settled_by_regularity_or_else_asked_for():
    months = pd.date_range("2020", periods=30, freq="MS")
    assert read(table(months, form="%d/%m/%Y")).reading.date_order == "day-first"
    assert read(table(months, form="%m/%d/%Y")).reading.date_order == "month-first"
    one_year = table(months[:12], form="%d/%m/%Y")
    assert question(one_year) == ("date_order", ("day-first", "month-first"))
    assert first(one_year, date_order="month-first").index[-1] == pd.Timestamp("2020-01-12")


@pytest.mark.parametrize("start", [1920, 1949, 1995])
def test_two_digit_years_form_one_run(start):
    months = pd.period_range(str(start), periods=240, freq="M")
    assert first(table(months.to_timestamp(), form="%b-%y")).index.equals(months)


def test_a_year_from_april_to_march_stays_in_order():
    months = pd.period_range("2015-04", periods=24, freq="M")
    rows = "".join(f"{2015 + n // 12},{m.strftime('%b')},{n}\n" for n, m in enumerate(months))
    y = first("Year,Month,Sales\n" + rows)
    assert y.index.equals(months)
    assert y.tolist() == list(range(24))


def test_the_time_column_can_be_chosen():
    text = "ordered,shipped,n\n" + "".join(f"2020-0{m},2021-0{m},{m * m}\n" for m in range(1, 5))
    assert read(text).reading.time_columns == ("ordered", "shipped", NO_DATES)
    assert first(text, time="shipped").index[0].year == 2021
    assert first(text, time=NO_DATES).index.equals(pd.RangeIndex(4))
    assert question(text, time="paid") == ("time", ("ordered", "shipped", NO_DATES))


def test_measurements_that_look_like_years_are_not_dates():
    assert read("sales,cost\n1967,1\n1800,5\n2011,2\n1650,4\n1990,3\n").reading.time == NO_DATES


@pytest.mark.parametrize(
    "text",
    [
        "Year,A,,Year,B\n2001,1,,2011,5\n2002,3,,2012,7\n2003,2,,2013,6\n",
        "n,2001,2002,2003\nA,1,3,2\n\nn,2011,2012,2013\nB,5,7,6\n",
    ],
)
def test_a_second_table_keeps_its_own_dates(text):
    data = read(text)
    assert list(data) == ["A"]
    assert "Another table" in data.notes[0]
    assert read(text, time=data.reading.time_columns[1])["B"].index[0].year == 2011


def test_holidays_in_trading_data_are_no_gaps():
    days = pd.date_range("2024-01-01", periods=42)
    cells = [n if day.day_of_week < 5 and n != 14 else "." for n, day in enumerate(days)]
    data = read(table(days, cells))
    assert data.reading.describe(data["sales"]).startswith("trading days")
    assert len(data["sales"]) == data["sales"].count() == 29
    assert "holidays" in data.notes[0]


def test_a_quarterly_column_in_a_monthly_table_is_quarterly():
    months = pd.period_range("2020-01", periods=15, freq="M")
    data = read("m,a,b\n" + "".join(f"{m},1,{'' if n % 3 else n}\n" for n, m in enumerate(months)))
    assert data["b"].index.equals(pd.period_range("2020Q1", periods=5, freq="Q"))


def test_clock_changes():
    hours = pd.date_range("2023-10-28", periods=72, freq="h", tz="CET")
    with_offsets = first(table(hours, form="%Y-%m-%dT%H:%M%z"))
    assert with_offsets.tolist() == list(range(1, 73))
    local = read(table(hours, form="%d.%m.%Y %H:%M"))
    assert local["sales"]["2023-10-29 02:00"] == 27.5
    assert "clocks go back" in local.notes[0]


TRANSACTIONS = (
    "date,customer,amount\n2024-01-03,A,5\n2024-01-03,B,7\n2024-01-19,C,1\n2024-02-27,A,2\n"
    "2024-02-27,D,4\n2024-04-02,B,8\n"
)


@pytest.mark.parametrize(
    ("how", "values"),
    [("sum", [13, 6, 0, 8]), ("mean", [13 / 3, 3, np.nan, 8]), ("last", [1, 4, 4, 8])],
)
def test_transactions_are_aggregated_on_request(how, values):
    assert question(TRANSACTIONS) == ("aggregate", ("sum", "mean", "last", "count"))
    data = read(TRANSACTIONS, aggregate=how, frequency="monthly")
    np.testing.assert_array_equal(data["amount"], values)
    said = {
        "sum": "monthly sum",
        "mean": "monthly average",
        "last": "monthly value comes from the latest",
    }
    assert said[how] in data.notes[0]


def test_one_repeated_date_is_merged_on_request():
    text = table(pd.date_range("2020", periods=20, freq="MS").repeat([2] + [1] * 19))
    assert question(text)[0] == "aggregate"
    data = read(text, aggregate="mean")
    assert data["sales"].tolist()[:2] == [1.5, 3]
    assert "merged" in data.notes[0]


def test_regular_data_go_to_a_coarser_frequency():
    text = table(pd.date_range("2024-01-01", "2024-03-05"), [1] * 65)
    assert question(text, frequency="monthly")[0] == "aggregate"
    assert first(text, frequency="monthly", aggregate="sum").tolist() == [31, 29]


def test_far_apart_stamps_never_become_a_huge_index():
    stamps = ["1900-01-01 00:00:00", "1900-01-01 00:00:01", "1900-01-01 00:00:02", "2100-01-01"]
    text = table(stamps, form="%Y-%m-%d %H:%M:%S")
    assert question(text)[0] == "aggregate"
    assert question(text, aggregate="sum", frequency="hourly")[0] == "frequency"
    assert len(first(text, aggregate="sum")) == 201


def test_the_main_series_comes_first():
    rows = "".join(f"2020-0{m},7,{m * m},{m % 3}\n" for m in range(1, 6))
    assert list(read("date,station,open,close\n" + rows)) == ["close", "open", "station"]


def test_sources(tmp_path):
    text = yearly(1, 2)
    path = tmp_path / "sales.tsv"
    path.write_text(text)
    with path.open("rb") as file:
        for source in (path, str(path), file):
            assert ts.read(source).title == "sales.tsv"
    data = ts.read(io.StringIO(text), name="pasted")
    assert data.title == "pasted"
    assert pickle.loads(pickle.dumps(data))["sales"].tolist() == [1, 2]
    with pytest.raises(ts.AnalysisError, match="path of a file"):
        ts.read(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not contain a table"),
        ("<!DOCTYPE html><p>404</p>", "not contain a table"),
        ("date,sales\n", "No column of numbers"),
        ("month,sales\n2020-01,12,5\n2020-02,13,5\n", "more cells"),
        ('month,sales\n2020-01,1\n2020-02,"2\n2020-03,3\n2020-04,4\n', "never closed"),
        ('[{"a": 1},]', "line 1"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ts.AnalysisError, match=cause):
        read(text)


def test_a_total_under_dated_rows_is_no_unread_cell():
    data = ts.read(b"month,sales\n2020-01,1\n2020-02,2\n2020-03,4\nTotal,7\n")
    assert data["sales"].to_list() == [1, 2, 4] and not data.reading.unread
    assert data.notes == ("Totals and averages were left out.",)


@pytest.mark.parametrize("word", ["mq", "unknown"])
def test_a_column_that_is_mostly_a_word_for_missing_is_a_measure(word):
    rows = [
        f"{station},{year},{year % 5 + shift / 2},{year / 4 if shift and year > 2006 else word}\n"
        for year in range(2000, 2012)
        for shift, station in enumerate(["Brest", "Lille"])
    ]
    data = ts.read(("station,year,rain,gust\n" + "".join(rows)).encode())
    assert list(data) == ["Brest", "Lille", "Lille · gust"]
    assert data["Lille · gust"].tolist() == [year / 4 for year in range(2007, 2012)]


def test_a_column_that_is_mostly_missing_does_not_come_first():
    rows = [f"{year},{'mq' if year % 4 else 8},{year % 5}.5\n" for year in range(2000, 2012)]
    assert list(ts.read(("year,gust,rain\n" + "".join(rows)).encode())) == ["rain", "gust"]


def test_a_panel_whose_longest_series_is_named_and_the_others_numbered():
    opened = {"Online": 2000, "101": 2015, "102": 2016}
    rows = [
        f"{year},{store},{year % 7}\n" for store in opened for year in range(opened[store], 2020)
    ]
    data = ts.read(("year,store,sales\n" + "".join(rows)).encode())
    assert list(data) == list(opened)
    assert data["102"].tolist() == [year % 7 for year in range(2016, 2020)]


@pytest.mark.parametrize("seed", range(3))
def test_phone_numbers_are_not_dates(seed):
    phones = np.random.default_rng(seed).integers(2_000_000_000, 9_999_999_999, 60)
    rows = "".join(f"{i},Ann,p{i}@example.com,{phone}\n" for i, phone in enumerate(phones, 1))
    with pytest.raises(ts.AnalysisError, match="people or things"):
        ts.read(f"ID,Name,Email,Phone\n{rows}".encode())


def test_units_before_a_price_come_first():
    data = ts.read(b"Year,Units,Price\n2001,50,2.5\n2002,70,2.1\n2003,64,3\n")
    assert list(data) == ["Units", "Price"]
