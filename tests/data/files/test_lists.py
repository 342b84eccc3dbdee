"""Lists of transactions and of changes, against pandas' own sums of the rows."""

import numpy as np
import pandas as pd
import pytest

import tsengine as ts


def sales(first="2023-01-01", last="2023-12-31", rows=900, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Invoice No": np.arange(rows) + 5000,
            "Date": np.sort(rng.choice(pd.date_range(first, last), rows)),
            "CustomerID": rng.integers(100, 400, rows),
            "Product": rng.choice(["Tea", "Cake", "Soup"], rows),
            "Unit price": rng.choice([2.5, 4, 99.99], rows),
            "Qty": rng.integers(1, 5, rows),
            "Line total": rng.uniform(2, 60, rows).round(2),
        }
    )


def read(frame, **choices):
    return ts.read(frame.to_csv(index=False).encode(), **choices)


def by_month(frame, column="Line total"):
    return frame.groupby(frame["Date"].dt.to_period("M"))[column]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rows", [150, 3000])
def test_months_are_the_sums_of_their_rows(rows, seed):
    frame = sales(rows=rows, seed=seed)
    data = read(frame.sample(frac=1, random_state=0), aggregate="sum", frequency="monthly")
    assert next(iter(data)) == "Line total" and data.label("Line total") == "Line total (total)"
    np.testing.assert_allclose(data["Line total"], by_month(frame).sum())
    tea = by_month(frame[frame["Product"] == "Tea"]).sum()
    expected = tea.reindex(data["Line total"].index, fill_value=0)
    np.testing.assert_allclose(data["Tea · Line total"], expected)
    assert not any("ID" in key or "Invoice" in key for key in data)


def test_a_day_without_a_sale_is_zero():
    frame = sales(rows=200)
    y = read(frame, aggregate="sum", frequency="daily")["Line total"]
    np.testing.assert_allclose(y, frame.resample("D", on="Date")["Line total"].sum())


def test_one_row_a_day_for_each_product_with_days_missing():
    frame = sales().groupby(["Date", "Product"], as_index=False)["Line total"].sum()
    data = read(frame, aggregate="sum", frequency="monthly")
    np.testing.assert_allclose(data["Line total"], by_month(frame).sum())
    assert set(data) == {"Line total", "Tea", "Cake", "Soup"}


def test_missing_days_of_a_measurement_are_zero_only_on_request():
    days = pd.date_range("2023-01-01", "2023-03-31").delete([40, 43])
    frame = pd.DataFrame({"Date": days, "Rain": 1})
    gap = read(frame, aggregate="sum", frequency="monthly")["Rain"]
    np.testing.assert_array_equal(gap, [31, np.nan, 31])
    assert read(frame, aggregate="sum-of-rows", frequency="monthly")["Rain"].tolist() == [
        31,
        26,
        31,
    ]


@pytest.mark.parametrize(
    ("first", "last", "months", "left_out"),
    [
        ("2023-01-02", "2023-06-29", 6, ""),
        ("2023-01-01", "2023-06-03", 5, "June 2023"),
        ("2023-01-01", "2023-06-25", 5, "June 2023"),
        ("2023-01-17", "2023-06-30", 5, "January 2023"),
    ],
)
def test_only_incomplete_months_are_left_out(first, last, months, left_out):
    data = read(sales(first, last, 2000), aggregate="sum", frequency="monthly")
    assert len(data["Line total"]) == months
    assert "".join(note.split(" is incomplete")[0] for note in data.notes[1:-1]) == left_out
    assert "“Unit price” are averaged" in data.notes[-1]


def test_a_day_that_ends_at_noon_is_left_out():
    hours = pd.date_range("2023-03-01", "2023-03-20 11:00", freq="h")
    frame = pd.DataFrame({"Time": hours[hours.hour.isin(range(9, 18))].repeat(2), "Amount": 1})
    assert read(frame, aggregate="sum", frequency="daily")["Amount"].tolist() == [18] * 19


def test_rows_dated_by_month_make_only_whole_quarters():
    months = pd.period_range("2023-02", "2023-10", freq="M").repeat(2)
    frame = pd.DataFrame({"Month": months, "Amount": 1.5})
    assert read(frame, aggregate="sum", frequency="quarterly")["Amount"].tolist() == [9, 9]


def test_rows_are_counted_even_without_any_number():
    frame = sales()[["Date", "Product"]]
    with pytest.raises(ts.AnalysisError) as caught:
        read(frame)
    assert caught.value.options == ("count",)
    data = read(frame, aggregate="count", frequency="monthly")
    assert data["Rows"].tolist() == by_month(frame, "Product").count().tolist()
    assert data["Tea"].sum() == (frame["Product"] == "Tea").sum()


def test_decisions_about_a_month_apart_hold_between_their_rows():
    days = ["2022-02-03", "2022-03-17", "2022-04-28", "2022-06-16", "2022-07-05", "2022-08-22"]
    frame = pd.DataFrame({"Date": days, "Rate": [0.5, 0.75, 1, 1.25, 1.75, 2.25]})[::-1]
    with pytest.raises(ts.AnalysisError, match="not evenly spaced"):
        read(frame)
    y = read(frame, aggregate="last", frequency="monthly")["Rate"]
    assert y.tolist() == [0.5, 0.75, 1, 1, 1.25, 1.75, 2.25]


def test_the_last_balance_of_a_day_in_a_statement_that_runs_backwards():
    days = pd.date_range("2023-01-01", periods=4).repeat(2)
    frame = pd.DataFrame({"Date": days, "Balance": np.arange(8) + 0.5})[::-1]
    assert read(frame, aggregate="last")["Balance"].tolist() == [1.5, 3.5, 5.5, 7.5]


def test_a_date_on_each_days_first_row_and_a_total_below():
    frame = sales(rows=1500)[["Date", "Product", "Line total"]]
    shown = frame.assign(Date=frame["Date"].mask(frame["Date"].duplicated()))
    for total in ("Total", ""):
        text = shown.to_csv(index=False) + f",{total},{frame['Line total'].sum():.2f}\n"
        data = ts.read(text.encode(), aggregate="sum", frequency="monthly")
        np.testing.assert_allclose(data["Line total"], by_month(frame).sum())


def test_a_blank_under_debit_or_credit_is_nothing():
    frame = sales()
    amounts = frame["Line total"]
    statement = frame[["Date"]].assign(
        Out=amounts.where(amounts > 9), In=amounts.where(amounts <= 9)
    )
    y = read(statement, aggregate="sum", frequency="daily")["In"]
    np.testing.assert_allclose(y, statement.resample("D", on="Date")["In"].sum())


def test_headings_in_an_unknown_language():
    frame = sales(rows=500).drop_duplicates("Date")
    renamed = frame[["Date", "CustomerID", "Line total"]].set_axis(
        ["Pvm", "Asiakas", "Euroa"], axis=1
    )
    data = read(renamed, aggregate="sum", frequency="monthly")
    np.testing.assert_allclose(next(iter(data.values())), by_month(frame).sum())


@pytest.mark.parametrize("price", [999, 99.99, 9999, 1200])
def test_refunds_of_the_dearest_item_are_not_codes(price):
    frame = sales()
    frame["Line total"] = np.resize([price, 15, 29, 8, price, 15, -price], len(frame))
    data = read(frame, aggregate="sum", frequency="monthly")
    np.testing.assert_allclose(data["Line total"], by_month(frame).sum())


def test_a_refund_without_its_sale_is_asked_about():
    frame = sales()
    frame.loc[[5, 9], "Line total"] = -999, -20
    with pytest.raises(ts.AnalysisError, match="may be a code"):
        read(frame, aggregate="sum")


def test_products_known_by_number():
    frame = sales().replace({"Tea": 101, "Cake": 102, "Soup": None})
    data = read(frame, aggregate="sum", frequency="monthly")
    expected = by_month(frame[frame["Product"] == 102]).sum()
    np.testing.assert_allclose(data["Product 102 · Line total"], expected)
    assert data.descriptions["Product 102 · Line total"].keys == (("Product", "102"),)


def test_many_customers_leave_room_for_products_and_the_user_chooses_the_columns():
    frame = sales(rows=3000)[["Date", "CustomerID", "Product", "Line total"]]
    frame["CustomerID"] = [f"C{row % 198}" for row in range(len(frame))]
    choices = {"aggregate": "sum", "frequency": "yearly"}
    assert {"C7", "Tea"} < set(read(frame, **choices))
    assert set(read(frame, **choices, split_by="Product")) == {"Line total", "Tea", "Cake", "Soup"}
    assert list(read(frame, **choices, split_by=[])) == ["Line total"]
    both = read(frame, **choices, split_by=["Product", "CustomerID"])
    expected = frame.groupby(["Product", "CustomerID"])["Line total"].sum()["Tea", "C7"]
    assert both["Tea · C7"].item() == pytest.approx(expected)
    with pytest.raises(ts.AnalysisError) as caught:
        read(frame, **choices, split_by="Colour")
    assert caught.value.options == ("CustomerID", "Product")


@pytest.mark.parametrize(("prefix", "unpaid"), [("#", 0), ("#", 4), ("SO-", 0)])
def test_a_web_shops_orders_with_three_dates_and_rows_for_further_items(prefix, unpaid):
    frame = sales(last="2023-01-31", rows=200)
    placed = frame["Date"] + pd.to_timedelta(np.arange(200) % 50 + 600, "min")
    orders = pd.DataFrame(
        {
            "Name": [f"{prefix}{1001 + row}" for row in range(200)],
            "Paid at": (placed + pd.Timedelta("1D")).mask(frame.index % 9 < unpaid),
            "Fulfilled at": placed + pd.Timedelta("3D"),
            "Total": frame["Line total"],
            "Created at": placed,
            "Lineitem quantity": 1,
        }
    )
    further = orders[::3][["Name", "Created at", "Lineitem quantity"]]
    rows = pd.concat([orders, further]).sort_index(kind="stable")
    assert read(rows, aggregate="sum").reading.time == ("Created at" if unpaid else "Paid at")
    data = read(rows, time="Created at", aggregate="sum", frequency="daily")
    np.testing.assert_allclose(data["Total"], frame.resample("D", on="Date")["Line total"].sum())


def test_a_few_unpaid_orders_leave_the_list_dated_by_payment():
    frame = sales()[["Date", "Line total"]]
    paid = (frame["Date"] + pd.Timedelta("1D")).mask(frame.index % 20 == 7)
    frame.insert(0, "Paid at", paid)
    data = read(frame, aggregate="sum", frequency="daily")
    expected = frame.dropna().resample("D", on="Paid at")["Line total"].sum()
    np.testing.assert_allclose(data["Line total"], expected)
    assert "The series leaves out 45 rows with numbers but no readable date." in data.notes


@pytest.mark.parametrize("labels", [("Online", "101", "102"), ("Cola", "7UP", "3M")])
def test_one_word_among_numbered_labels_is_a_label_too(labels):
    frame = sales()[["Date", "Line total"]]
    frame["Kind"] = np.resize(np.repeat(labels, [3, 1, 1]), len(frame))
    data = read(frame, aggregate="sum", frequency="monthly")
    assert list(data) == ["Line total", *labels] and not data.reading.unread
    for label in labels:
        np.testing.assert_allclose(data[label], by_month(frame[frame["Kind"] == label]).sum())


def test_names_keep_their_spelling_whatever_follows_a_second_date():
    frame = sales().replace({"Tea": "Green  tea"})
    frame["Ship date"] = frame["Date"] + pd.to_timedelta(frame["Qty"], "D")
    frame = frame[["Date", "Product", "Line total", "Ship date", "Qty"]]
    data = read(frame, aggregate="sum", frequency="yearly")
    cake = frame[frame["Product"] == "Cake"]
    assert data["Cake"].item() == pytest.approx(cake["Line total"].sum())
    assert data["Cake · Qty"].item() == cake["Qty"].sum() and "Green  tea" in data
