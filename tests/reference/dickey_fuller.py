"""Simulate the critical values of the ADF and Engle–Granger tests, with lags chosen as we do.

Run: python -m tests.reference.dickey_fuller
"""

import json

import numpy as np

from tsengine.explore.dickey_fuller import CASES, LEVELS, SIMULATED, adf_statistic, lags_for_test

LENGTHS = (8, 10, 12, 15, 20, 28, 44, 68, 100, 250)
WALKS = 20_000


def statistic(case, length, random):
    y, x = random.standard_normal((2, length)).cumsum(axis=1)
    if case == "residuals":
        y, x = y - y.mean(), x - x.mean()
        y = y - x * (x @ y) / (x @ x)
    terms = CASES[case][0]
    return adf_statistic(y, terms, lags_for_test(y, terms))


def quantiles(case, length):
    random = np.random.default_rng([2027, length])
    statistics = [statistic(case, length, random) for _ in range(WALKS)]
    return np.nanquantile(statistics, LEVELS).round(3).tolist()


if __name__ == "__main__":
    rows = [
        f' "{case}": {json.dumps({length: quantiles(case, length) for length in LENGTHS})}'
        for case in CASES
    ]
    SIMULATED.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")
