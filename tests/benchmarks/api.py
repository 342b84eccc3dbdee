"""Each public function on small and large input: python -m tests.benchmarks.api [name ...]"""

import sys
import time

import pandas as pd

import tsengine as ts
from tests.benchmarks.visitors import everyday

SIZES = {  # length, frequency, gaps, and the period
    "120 months": (120, "MS", 0, 12),
    "1,095 days": (1095, "D", 0, 7),
    "1,095 days, 3 gaps": (1095, "D", 3, 7),
    "100,000 hours": (100_000, "h", 0, 24),
    "100,000 hours, 2% gaps": (100_000, "h", 2000, 24),
}
TERMS = [ts.Trend(), ts.Waves(12)]


def several(y):
    return pd.DataFrame({"y": y, "x": y.to_numpy()[::-1], "w": y.sample(frac=1).to_numpy()})


def overtaking(y, period):
    candidate = pd.Series(y.to_numpy()[::-1], y.index)
    return ts.overtaking(ts.forecast(y, 24), y, candidate)


CALLS = {
    "read": lambda file, period: ts.read(file),
    "coarsen": lambda y, period: ts.coarsen(y, "yearly", "mean"),
    "returns": lambda y, period: ts.returns(y),
    "ratio_of": lambda y, period: ts.ratio_of(y, y + 1),
    "decompose": lambda y, period: ts.decompose(y),
    "decompose, robust": lambda y, period: ts.decompose(y, robust=True),
    "stationarity": lambda y, period: ts.stationarity(y),
    "correlogram": lambda y, period: ts.correlogram(y, period),
    "assume": lambda y, period: ts.assume(y),
    "arima": lambda y, period: ts.arima(y, (1, 1, 1), (0, 1, 1), period).forecast(24),
    "auto_arima": lambda y, period: ts.auto_arima(y),
    "ets": lambda y, period: ts.ets(y),
    "garch": lambda y, period: ts.garch(y).forecast(24),
    "combination": lambda y, period: ts.combination(y),
    "least_squares": lambda y, period: ts.least_squares(y, TERMS, [1], hac=True).forecast(24),
    "arima_errors": lambda y, period: ts.arima_errors(y, TERMS[1:]),
    "with_terms": lambda y, period: ts.with_terms(y, TERMS[1:], "ets").forecast(24),
    "find_outliers": lambda y, period: ts.find_outliers(y),
    "var": lambda y, period: ts.var(several(y)).forecast(24),
    "overtaking": overtaking,
    "forecast": lambda y, period: ts.forecast(y, 24),
    "totals": lambda y, period: ts.totals(
        ts.forecast(y, 800 if period == 24 else 100), y, "quarterly"
    ),
    "holdout": lambda y, period: ts.holdout(y, ts.forecaster("combination"), 24),
    "rolling_backtest": lambda y, period: ts.rolling_backtest(y, {"": ts.forecaster("theta")}, 24),
}
SOURCES = {
    "example": lambda: ts.example("co2"),
    "simulate, 1,000 values": lambda: ts.simulate("ar2", length=1000),
    "worldbank_extract, all economies": lambda: ts.worldbank_extract("SP.POP.TOTL", "all"),
}


def milliseconds(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return 1000 * (time.process_time() - start)


def typical_milliseconds(name, count, frequency, gaps, period):
    """The median over new series. The first, small, size has paid for any imports."""
    times = []
    for seed in range(5 if count < 10_000 else 1):
        y = everyday(count, frequency, gaps, seed)
        given = y.to_csv().encode() if name == "read" else y
        times.append(milliseconds(CALLS[name], given, period))
    return pd.Series(times).median()


if __name__ == "__main__":
    print("CPU milliseconds:", " | ".join(SIZES))
    for name in sys.argv[1:] or CALLS:
        row = [typical_milliseconds(name, *size) for size in SIZES.values()]
        print(f"{name:20}", *(f"{each:9.1f}" for each in row))
    for name, call in SOURCES.items():
        print(f"{name}, on the first call: {milliseconds(call):.1f}")
