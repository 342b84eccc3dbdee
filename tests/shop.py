"""The simulation behind the example "shop", whose values are in bundle/shop.csv."""

import numpy as np
import pandas as pd

from tsengine.data.holidays import public_holidays

# The effects on the sales of the simulated shop.
WEEK = np.array([0.85, 0.85, 0.9, 0.95, 1.15, 1.45, 0.85])  # from Monday
BANK_HOLIDAY = 0.6
DATES = {"12-22": 1.5, "12-23": 1.8, "12-24": 1.6, "12-25": 0.0}
PROMOTION = 1.3
PROMOTIONS = ("2022-03-07", "2022-10-10", "2023-06-12", "2024-02-05", "2024-09-16")  # a week each


def simulated_sales() -> pd.DataFrame:
    """Simulate the daily sales of a shop, in which every effect has a known true size."""
    dates = pd.date_range("2021-01-04", "2024-12-08")
    years = np.arange(len(dates)) / 365.25
    sales = 2000 * 1.06**years * WEEK[dates.day_of_week] * (1 - 0.1 * np.cos(2 * np.pi * years))
    days_off = public_holidays("GB-ENG", range(2021, 2025)).days.astype("M8[D]")
    sales[dates.isin(days_off)] *= BANK_HOLIDAY
    for date, factor in DATES.items():
        sales[dates.strftime("%m-%d") == date] *= factor
    for first in PROMOTIONS:
        sales[dates.isin(pd.date_range(first, periods=7))] *= PROMOTION
    random = np.random.default_rng(1)
    # The noise is an AR(1) process, which fades over a few weeks, plus white noise.
    innovations = random.normal(0, 0.012, len(dates))
    persistent = np.convolve(innovations, 0.9 ** np.arange(60))[: len(dates)]
    sales *= np.exp(persistent + random.normal(0, 0.05, len(dates)))
    return pd.DataFrame({"sales": sales.round()}, dates)
