"""Each public function on small and large input: python -m tests.benchmarks.api"""

import time

import pandas as pd

import tsengine as ts
from tests.benchmarks.arima import simulated
from tests.benchmarks.peers import seconds_here
from tests.series import dated

SIZES = {"120 months": (120, "M", 12), "10,000 days": (10_000, "D", 7)}
SIZES["100,000 hours"] = 100_000, "h", 24
TERMS = [ts.Trend(), ts.Waves(12)]
LOG = ts.Transform(0)
CALLS = {
    "checked": lambda y, m: ts.checked(y),
    "with_dates": lambda y, m: ts.with_dates(y.reset_index(drop=True), "1900", "daily"),
    "coarsen": lambda y, m: ts.coarsen(y, "yearly", "mean"),
    "returns": lambda y, m: ts.returns(y),
    "differenced": lambda y, m: ts.differenced(y, 1, 1, m),
    "decompose": lambda y, m: ts.decompose(y),
    "stationarity": lambda y, m: ts.stationarity(y),
    "correlogram": lambda y, m: ts.correlogram(y, m),
    "arima": lambda y, m: ts.arima(y, (1, 1, 1), (0, 1, 1), m).forecast(24),
    "auto_arima": lambda y, m: ts.auto_arima(y),
    "search_arima": lambda y, m: ts.search_arima(y).leaderboard(),
    "fit": lambda y, m: ts.fit(y, "ets"),
    "combination": lambda y, m: ts.combination(y),
    "calibrated": lambda y, m: ts.calibrated(ts.fit(y, "naive"), 24),
    "in_original_units": lambda y, m: ts.in_original_units(
        ts.fit(LOG.apply(y), "naive").forecast(24), y, LOG
    ),
    "least_squares": lambda y, m: ts.least_squares(y, TERMS, [1, m]).forecast(24),
    "arima_errors": lambda y, m: ts.arima_errors(y, TERMS[1:]),
    "find_outliers": lambda y, m: ts.find_outliers(y),
    "forecast": lambda y, m: ts.forecast(y, 24),
    "holdout": lambda y, m: ts.holdout(y, ts.forecaster("combination"), 24),
    "rolling_backtest": lambda y, m: ts.rolling_backtest(y, {"Theta": ts.forecaster("theta")}, 24),
}

SOURCES = {
    "example": lambda: ts.example("co2"),
    "simulate, 1,000 values": lambda: ts.simulate("ar2", length=1000),
    "worldbank_extract, all economies": lambda: ts.worldbank_extract("SP.POP.TOTL", "all"),
}


def series(count, frequency, period, seed):
    values = simulated(count, period, seed)
    y = dated(values + 10 - values.min(), frequency, "1990").round(3)
    return y.rename("y")


if __name__ == "__main__":
    times = {}
    for size, shape in SIZES.items():
        every = [series(*shape, seed) for seed in range(100, 102 if shape[0] > 1000 else 110)]
        files = [y.to_csv().encode() for y in every]
        times[size] = {"read": seconds_here(ts.read, files)} | {
            name: seconds_here(lambda y, call=call, m=shape[2]: call(y, m), every)
            for name, call in CALLS.items()
        }
    print("CPU time in milliseconds")
    print((1000 * pd.DataFrame(times)).round(1))
    for name, call in SOURCES.items():
        start = time.process_time()
        call()
        print(f"{name}, on the first call: {1000 * (time.process_time() - start):.1f}")
