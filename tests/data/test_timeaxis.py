import numpy as np
import pandas as pd
import pytest

from tsengine import AnalysisError
from tsengine.data import timeaxis as axis


def on(index):
    return pd.Series(np.arange(1.0, len(index) + 1), index=index)


def dated(*stamps):
    return on(pd.DatetimeIndex(stamps))


TRADING = pd.bdate_range("2024-01-02", periods=124).delete([9, 34, 63, 104])


@pytest.mark.parametrize(
    ("index", "name", "periods", "following"),
    [
        (pd.RangeIndex(9), "undated", (), "9"),
        (pd.Index([1960, 1961, 1962]), "yearly", (), "1963"),
        (pd.RangeIndex(1960, 1970), "yearly", (), "1970"),
        (pd.Index([1960, 1965, 1970, 1975]), "every 5 years", (), "1980"),
        (pd.date_range("2001", periods=5, freq="YE"), "yearly", (), "2006"),
        (pd.date_range("2001", periods=5, freq="6MS"), "half-yearly", (2,), "2003 Q3"),
        (pd.date_range("2001", periods=5, freq="QE"), "quarterly", (4,), "2002 Q2"),
        (pd.date_range("2001", periods=14, freq="BME"), "monthly", (12,), "March 2002"),
        (pd.date_range("2001", periods=3, freq="W-FRI"), "weekly", (52.18,), "26 January 2001"),
        (pd.date_range("2001", periods=30), "daily", (7, 365.25), "31 January 2001"),
        (pd.period_range("2001", periods=9, freq="D"), "daily", (7, 365.25), "10 January 2001"),
        (TRADING, "trading days", (5,), "24 June 2024"),
        (
            pd.bdate_range("2024-01-07", periods=30, freq="C", weekmask="Sun Mon Tue Wed Thu"),
            "trading days",
            (5,),
            "18 February 2024",
        ),
        (
            pd.date_range("2001", periods=5, freq="h"),
            "hourly",
            (24, 168, 8766),
            "1 January 2001 05:00",
        ),
        (
            pd.date_range("2001", periods=5, freq="10min"),
            "every 10 minutes",
            (144, 1008, 52596),
            "1 January 2001 00:50",
        ),
        (
            pd.date_range("2024-01-08 09:00", periods=80, freq="bh"),
            "hourly in trading hours",
            (8, 40),
            "22 January 2024 09:00",
        ),
    ],
)
def test_each_frequency_is_named_and_continued(index, name, periods, following):
    y = axis.regularise(on(index)[::-1] if isinstance(index, pd.DatetimeIndex) else on(index))
    assert y.tolist() == on(index).tolist()
    assert axis.frequency_name(y.index) == name
    assert axis.seasonal_periods(y.index) == periods
    assert axis.label(axis.future_index(y.index, 3)[0]) == following
    pd.testing.assert_series_equal(axis.regularise(y), y)


@pytest.mark.parametrize("code", ["MS", "ME", "QS", "QE", "YS", "YE", "B"])
def test_timestamps_continue_as_they_were_stamped(code):
    index = pd.date_range("2001", periods=20, freq=code)
    assert list(axis.future_index(pd.DatetimeIndex(list(index[:14])), 6)) == list(index[14:])


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(40),
        pd.period_range("2001", periods=40, freq="M"),
        pd.period_range("2001", periods=40, freq="Q-MAR"),
        *(pd.date_range("2001", periods=40, freq=code) for code in ("ME", "W", "D", "h")),
        pd.date_range("2024-03-25", periods=40, tz="Europe/Paris"),
    ],
)
def test_missing_periods_become_gaps(index):
    y = axis.regularise(on(index).drop(index[[7, 8, 20]]))
    assert np.flatnonzero(y.isna()).tolist() == [7, 8, 20]
    assert len(y) == 40


def test_a_lost_month_of_trading_is_a_gap_but_holidays_are_not():
    y = axis.regularise(on(TRADING[TRADING.month != 3]))
    assert set(y.index[y.isna()].month) == {3}
    assert y.isna().sum() == 21


def test_a_weekly_figure_may_come_a_day_early():
    index = pd.date_range("2024-01-05", periods=30, freq="7D").to_series()
    index.iloc[12] -= pd.Timedelta(days=1)
    assert axis.describe(axis.regularise(on(pd.DatetimeIndex(index)))).startswith("weekly")


def test_clock_changes():
    index = pd.date_range("2023-10-28", periods=72, freq="h", tz="Europe/Berlin")
    assert axis.regularise(on(index)).index.equals(index)
    local = axis.regularise(on(index.tz_localize(None)))
    assert len(local) == 71
    assert local["2023-10-29 02:00"] == 27.5


@pytest.mark.parametrize(
    "y",
    [
        dated("2024-01-01", "2024-01-02", "2024-01-02"),
        dated("2024-01-01", "2024-01-04", "2024-01-15", "2024-01-17", "2024-02-23"),
        on(pd.date_range("2020", periods=30, freq="MS").union([pd.Timestamp("2022-06-19")])),
        dated("1900-01-01 00:00:00", "1900-01-01 00:00:01", "1900-01-01 00:00:02", "2100-01-01"),
    ],
)
def test_repeated_or_irregular_stamps_ask_how_to_aggregate(y):
    with pytest.raises(AnalysisError, match="aggregate") as caught:
        axis.regularise(y)
    assert (caught.value.argument, caught.value.options) == ("aggregate", ("sum", "mean", "last"))


def test_the_tail_of_a_long_undated_series_is_not_taken_for_years():
    tail = axis.regularise(on(pd.RangeIndex(1900))).iloc[1800:]
    assert axis.frequency_name(axis.regularise(tail).index) == "undated"


def test_describe():
    y = on(pd.period_range("1989-01", periods=14, freq="M")).replace({3.0: np.nan})
    assert axis.describe(y) == "monthly, January 1989 to February 1990, 13 values, 1 gap"


@pytest.mark.parametrize(
    ("start", "frequency", "last"),
    [
        ("1946", "yearly", "1948"),
        ("1946 Q4", "quarterly", "1947 Q2"),
        ("1946", "monthly", "March 1946"),
        ("1973-05-01", "weekly", "15 May 1973"),
        ("1973-05-03", "trading days", "7 May 1973"),
    ],
)
def test_with_dates(start, frequency, last):
    y = axis.with_dates(on(range(3)), start, frequency)
    assert (axis.frequency_name(y.index), axis.label(y.index[-1])) == (frequency, last)


@pytest.mark.parametrize("start", ["", "soon"])
def test_with_dates_refuses_a_start_that_is_no_date(start):
    with pytest.raises(AnalysisError, match="1946Q1"):
        axis.with_dates(on(range(3)), start, "monthly")


def test_coarsen_never_sums_part_of_a_period():
    y = on(pd.period_range("2001-02", "2002-01", freq="M")).replace({7.0: np.nan})
    assert axis.coarser_frequencies(y.index) == ["quarterly", "yearly"]
    sums = axis.coarsen(y, "quarterly", "sum")
    assert sums.index.equals(pd.period_range("2001Q2", "2001Q4", freq="Q"))
    np.testing.assert_array_equal(sums, [12, np.nan, 30])
    assert axis.coarsen(y, "quarterly", "mean").tolist() == [4, 7, 10]
    assert axis.coarsen(y, "quarterly", "last").tolist() == [2, 5, 8, 11]
    with pytest.raises(AnalysisError, match="complete"):
        axis.coarsen(y, "yearly", "sum")


def test_coarsen_knows_when_a_trading_month_is_complete():
    days = axis.coarsen(pd.Series(1.0, TRADING), "monthly", "sum")
    assert days.tolist() == [21, 20, 20, 22, 22]


@pytest.mark.parametrize(
    ("ends", "last"),
    [
        (["2022-04-30", "2022-07-31", "2022-10-31", "2023-01-31"], "Nov–Jan 2023"),
        (["2022-09-24", "2022-12-31", "2023-04-01", "2023-07-01"], "2023 Q2"),
        (["2022-05-01", "2022-07-31", "2022-10-30", "2023-01-29"], "Nov–Jan 2023"),
        (["2022-02-01", "2022-05-01", "2022-08-01", "2022-11-01"], "2022 Q4"),
    ],
)
def test_quarters_end_where_their_dates_say(ends, last):
    y = axis.regularise(on(pd.DatetimeIndex(ends)))
    assert (len(y), axis.frequency_name(y.index)) == (4, "quarterly")
    assert axis.label(y.index[-1]) == last


@pytest.mark.parametrize("form", ["%m/15/%Y", "15.%m.%Y", "%B %Y", "%b %Y", "%Y/%m", "%m/%Y"])
def test_dates_as_text_are_dates(form):
    months = pd.period_range("2001-01", periods=30, freq="M")
    y = axis.regularise(on(months.strftime(form)).iloc[::-1])
    pd.testing.assert_series_equal(y, axis.regularise(on(months)))


@pytest.mark.parametrize("form", ["01/%m/%Y", "%b-%y", "%m/15/%y", "%YM%m"])
def test_dates_as_text_that_are_ambiguous_are_refused(form):
    months = pd.period_range("2001-01", periods=30, freq="M")
    with pytest.raises(AnalysisError, match="to_datetime"):
        axis.regularise(on(months.strftime(form)))
