import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import tsengine as ts
from tsengine.results.distributions import StudentT
from tsengine.results.forecast import Forecast
from tsengine.wording import Unit, number, rounded, short_name


def flat(index, name="sales"):
    return pd.Series(10.0, index, name=name)


def fan_after(y, steps, walk=False):
    """Around 10: white noise, or a random walk, with unit shocks."""
    response = np.ones(steps) if walk else np.eye(steps)[0]
    normal = StudentT(np.full(steps, 10.0), np.sqrt(np.cumsum(response**2)), response)
    return Forecast("Known", ts.data.timeaxis.future_index(y.index, steps), normal)


MONTHS = pd.period_range("2020-01", "2023-04", freq="M")


@pytest.mark.parametrize("walk", [False, True])
def test_the_interval_of_a_sum_is_that_of_theory(walk):
    y = flat(MONTHS)
    year = ts.totals(fan_after(y, 8, walk), y, "yearly", level=80).iloc[0]
    deviation = np.sqrt((np.arange(1, 9) ** 2).sum() if walk else 8)
    assert (year["total"], year["so_far"], year["year_before"]) == (120, 40, 120)
    half = norm.ppf(0.9) * deviation
    assert [120 - year["lower"], year["upper"] - 120] == pytest.approx([half, half], rel=0.06)


@pytest.mark.parametrize("stamps", [MONTHS, MONTHS.to_timestamp(), MONTHS.to_timestamp("M")])
def test_a_period_that_is_partly_covered_is_left_out(stamps):
    y = flat(stamps)
    assert list(ts.totals(fan_after(y, 31), y, "yearly").index.year) == [2023, 2024]
    assert list(ts.totals(fan_after(y, 32), y, "yearly").index.year) == [2023, 2024, 2025]
    with pytest.raises(ts.AnalysisError, match="not cover a whole yearly period"):
        ts.totals(fan_after(y, 7), y, "yearly")
    late = y.iloc[-3:]
    assert list(ts.totals(fan_after(late, 20), late, "yearly").index.year) == [2024]


@pytest.mark.parametrize(
    ("name", "total"),
    [("sales", 120), ("Net profit", 120), ("oil_price", 10), ("Unemployment (%)", 10)],
)
def test_flows_are_summed_and_levels_averaged(name, total):
    y = flat(MONTHS, name)
    assert ts.totals(fan_after(y, 8), y, "yearly")["total"].item() == total


def test_a_running_total_gives_its_last_value():
    y = pd.Series(np.random.default_rng(0).poisson(9, 40).cumsum(), MONTHS, name="cumulative cases")
    fan = ts.forecast(y, 8)
    year = ts.totals(fan, y, "yearly").iloc[0]
    assert year["total"] == fan.mean.iloc[-1] and year["year_before"] == y["2022-12"]
    assert list(year[["lower", "upper"]]) == list(fan.interval(95).iloc[-1])


def test_a_gap_is_estimated_counted_and_widens_the_interval():
    y = flat(MONTHS)
    holed = y.mask(y.index.isin(pd.PeriodIndex(["2022-05", "2023-02", "2023-03"], freq="M")))
    whole, year = (ts.totals(fan_after(x, 8), x, "yearly").iloc[0] for x in (y, holed))
    assert (year["total"], year["so_far"], year["gaps"]) == (120, 20, 2)
    assert np.isnan(year["year_before"])
    ratio = (year["upper"] - year["lower"]) / (whole["upper"] - whole["lower"])
    assert ratio == pytest.approx(np.sqrt(10 / 8), rel=0.05)


def test_weeks_run_from_monday_and_a_day_has_the_hours_of_its_clock():
    y = flat(pd.date_range("2022-01-01", "2024-03-06"))  # to a Wednesday
    weeks = ts.totals(fan_after(y, 14), y, "weekly")
    assert list(weeks["total"]) == list(weeks["year_before"]) == [70, 70]
    assert weeks["so_far"].iloc[0] == 30
    y = flat(pd.date_range("2024-03-20", "2024-03-29 23:00", freq="h", tz="Europe/London"))
    assert list(ts.totals(fan_after(y, 72), y, "daily")["total"]) == [240, 230, 240]


def test_a_holiday_among_trading_days_is_no_missing_value():
    y = flat(pd.bdate_range("2024-01-01", "2024-05-10"))
    y["2024-05-06"] = np.nan
    may = ts.totals(fan_after(y, 15), y, "monthly").iloc[0]
    assert (may["total"], may["gaps"]) == (220, 0)


def test_bad_arguments_are_named():
    y = flat(MONTHS)
    fan = fan_after(y, 12)
    for arguments, words in [
        ((fan, y, "weekly"), "monthly, quarterly, yearly"),
        ((fan, y.iloc[:-2], "yearly"), "does not start where"),
        ((y, y, "yearly"), "a forecast first"),
        ((fan, y.reset_index(drop=True), "yearly"), "with dates"),
        ((fan, y, "yearly", 0.95), "a percentage"),
        ((fan, y, "yearly", 95, "median"), "sum, mean, last"),
    ]:
        with pytest.raises(ts.AnalysisError, match=words):
            ts.totals(*arguments)


@pytest.mark.parametrize(
    ("value", "width", "words"),
    [
        (7.168, 3.9, "7.2"),
        (51069.4, 2171, "51,100"),
        (450.4, 65, "450"),
        (8.2345e7, 4.1e6, "82.3 million"),
        (999_970, 5000, "1,000,000"),
        (-0.004, 3, "0"),
        (37.2, 9000, "37"),
        (42.5, 0, "42.5"),
    ],
)
def test_a_figure_has_the_digits_that_its_interval_supports(value, width, words):
    assert rounded(value, width) == words


@pytest.mark.parametrize(
    ("value", "digits", "words"),
    [
        (999_970, 4, "999,970"),
        (-999.4e6, 3, "−999 million"),
        (999.6e6, 3, "1 billion"),
        (150e6, 2, "150 million"),
        (1.2346e12, 4, "1.235 trillion"),
        (999_999_999_999_999, 4, "1e+15"),
    ],
)
def test_a_large_number_takes_the_scale_that_it_rounds_to(value, digits, words):
    assert number(value, digits) == words


@pytest.mark.parametrize(
    ("title", "name", "words"),
    [
        ("current US$", "GDP per capita (current US$), Poland", "−US$12"),
        ("% of GDP", "Exports (% of GDP), Poland", "−12%"),
        ("billions of chained 2005 US$, annual rate", "GDP", "−US$12 billion"),
        ("thousands", "Passengers", "−12 thousand"),
        ("Load (MWh)", "Load (MWh)", "−12 MWh"),
        ("Sales (£m)", "Sales (£m)", "−12 £m"),
        ("cnt", "cnt", "−12"),
        ("value", "Simulated AR(1)", "−12"),
        ("1982–84 = 100", "Prices", "−12"),
    ],
)
def test_a_unit_stands_where_a_reader_expects_it(title, name, words):
    assert Unit.of(title, name).on("−12") == words


def test_a_brief_name_keeps_the_country():
    assert short_name("GDP per capita (current US$), Poland") == "GDP per capita, Poland"
    long = "Mortality from CVD, cancer, diabetes or CRD between exact ages 30 and 70 (%), Chad"
    assert short_name(long) == "Mortality from CVD, cancer, diabetes or CRD between…, Chad"


def test_an_examples_name_is_not_cut():
    name = "Car drivers killed or seriously injured, Great Britain"
    assert short_name(name) == name


def test_the_mean_of_skewed_monthly_sales_is_near_the_truth():
    months = pd.period_range("2015-01", periods=72, freq="M")
    means = []
    for seed in range(12):
        sales = pd.Series(np.random.default_rng(seed).lognormal(5, 0.7, 72), months, name="Sales")
        means.append(ts.forecast(sales, 12).mean.mean())
    assert np.mean(means) == pytest.approx(np.exp(5 + 0.7**2 / 2), rel=0.07)
