"""Forecast accuracy, coverage and speed: python -m tests.benchmarks.forecasts [WORLDBANK.csv]"""

import sys

import numpy as np
import pandas as pd

import tsengine as ts
from tests.benchmarks.holdouts import BAND_ENDS, band_scores, cases
from tests.benchmarks.peers import PERIODS, m3, seconds_here, seconds_in_r
from tsengine.automatic.specification import Specification
from tsengine.backtest import rolling
from tsengine.cache import Cache
from tsengine.data.series import Seasons

SCORES = ["MASE", "interval score", "80% covers", "95% covers"]
THREE_IN_R = "forecast(auto.arima(y), {0}); forecast(ets(y), {0}); thetaf(y, {0})"
HORIZONS = {"yearly": 6, "quarterly": 8, "monthly": 18}


def forecasters(period):
    """List the candidates by title. The combination and its members share their fits."""
    cache = Cache()
    candidates = Specification(period=period).candidates(Seasons((period,)))
    return {title: recipe.forecaster(cache=cache) for title, recipe in candidates.items()}


def score(case, forecast):
    ends = [forecast.quantile(p) for p in BAND_ENDS]
    miss = np.abs(case.test - forecast.quantile(0.5)).mean() / case.scale
    return miss, *band_scores(case.test, case.scale, *ends).mean(axis=1)


def accuracy(sample):
    rows = []
    for i, case in enumerate(sample):
        models = forecasters(case.period)
        for name in ("Automatic", "Automatic ARIMA", "Automatic ETS", "Naive"):
            forecast = models[name](pd.Series(case.train), len(case.test))
            rows.append((name, case.group, ("tuning", "other")[i % 2], *score(case, forecast)))
    return pd.DataFrame(rows, columns=["model", "group", "half", *SCORES])


def speed(kind, count=40):
    series, period, horizon = m3(kind, count), PERIODS[kind], HORIZONS[kind]
    here = seconds_here(lambda y: ts.forecast(pd.Series(y), horizon, period).interval(), series)
    in_r = seconds_in_r(THREE_IN_R.format(horizon), series, period)
    print(f"M3 {kind}: {1000 * here:.1f} ms; R's three models take {in_r / here:.1f} times that")


def backtest_speed(count=40):
    series = m3("monthly", count)
    here = seconds_here(lambda y: rolling(pd.Series(y), forecasters(period=12), 12, 12), series)
    in_r = seconds_in_r("auto.arima(y)", series, 12)
    print(f"Backtest, ten origins: {1000 * here:.0f} ms; one auto.arima in R: {1000 * in_r:.0f} ms")


if __name__ == "__main__":
    table = accuracy(cases(*sys.argv[1:]))
    print(table.groupby(["model", "group"], sort=False)[SCORES].mean().round(3).to_string())
    default = table[table["model"] == "Automatic"]
    print(default.groupby(["half", "group"])[SCORES].mean().round(3).to_string())
    print("CPU time a series:")
    for kind in PERIODS:
        speed(kind)
    backtest_speed()
