"""Every model that needs no choices, by a short key that is stable enough for an address."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from tsengine.data.series import Period
from tsengine.models import baselines, smoothing
from tsengine.models.arima.search import auto_arima
from tsengine.models.base import Fit
from tsengine.models.combination import combination, stl
from tsengine.models.theta import theta


class Model(NamedTuple):
    title: str
    fit: Callable[[pd.Series, Period], Fit]  # of a series that is already transformed


MODELS = {
    "combination": Model("Combination", combination),
    "arima": Model("Automatic ARIMA", auto_arima),
    "ets": Model("Automatic ETS", smoothing.ets),
    "ses": Model("Simple exponential smoothing", partial(smoothing.plain, smoothing.SIMPLE)),
    "holt": Model("Holt's linear trend", partial(smoothing.plain, smoothing.HOLT)),
    "damped": Model("Damped trend", partial(smoothing.plain, smoothing.DAMPED)),
    "holt-winters": Model("Holt–Winters", smoothing.holt_winters),
    "theta": Model("Theta", theta),
    "stl": Model("STL with ARIMA", stl),
    "naive": Model("Naive", baselines.naive),
    "seasonal-naive": Model("Seasonal naive", baselines.seasonal_naive),
    "drift": Model("Drift", baselines.drift),
    "mean": Model("Mean", baselines.mean),
}
