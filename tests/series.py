"""Series that several test modules use."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tsengine.data.examples import EXAMPLES, load_example

R = json.loads((Path(__file__).parent / "reference" / "arima.json").read_text())


def example(key):
    return load_example(key)[EXAMPLES[key].default]


def gdp(country="USA"):
    return load_example("gdp")[country].loc[:"2011"]


def noise(n, seed=0):
    return np.random.default_rng(seed).standard_normal(n)


def arma(n, ar=(), ma=(), seed=0):
    values = lfilter([1, *ma], [1, *(-phi for phi in ar)], noise(n + 200, seed))
    return pd.Series(values[200:])


def dated(values, freq="M", start="2000-01-01"):
    make = pd.period_range if freq in ("Y", "Q", "M") else pd.date_range
    return pd.Series(np.asarray(values, float), make(start, periods=len(values), freq=freq))


def with_gaps(y, places):
    y = y.copy()
    y.iloc[list(places)] = np.nan
    return y


def two_cycles(n=1100):
    t = np.arange(n)
    waves = 3 * np.sin(2 * np.pi * t / 7) + 20 * np.sin(2 * np.pi * t / 365.25)
    return dated(100 + waves + noise(n), "D")


AWKWARD = {
    "constant": dated([42.5] * 30),
    "three values": dated([3, 1, 2], "Y"),
    "straight line": dated(5 + 0.1 * np.arange(40), "Q"),
    "exact season": dated(np.tile([1, 5, 2, 7], 10), "Q"),
    "exact with a gap": dated([1, -1, 1, -1, 1, -1, 1, -1, np.nan, -1], "Q"),
    "14 months": dated(50 + noise(14)),
    "60 weeks": dated(50 + noise(60), "W"),
    "short and curved": dated(100 + np.arange(18) ** 1.5 + 3 * noise(18)),
    "tiny": dated((20 + 0.8 * np.arange(70) + noise(70)) * 1e-8),
    "huge": dated((20 + 0.8 * np.arange(70) + noise(70)) * 1e18),
    "gaps": with_gaps(dated(arma(80, [0.7])), [10, 11, 47]),
    "every other missing": with_gaps(dated(10 + arma(61, [0.7])), range(1, 60, 2)),
    "ragged ends": with_gaps(dated(20 + noise(50).cumsum(), "Y", "1970"), [*range(8), 30, 48, 49]),
    "walk from 5000": dated(5000 + noise(80).cumsum()),
    "counts": dated(np.random.default_rng(0).poisson(0.7, 60)),
    "one spike": dated(np.eye(1, 50, 20)[0]),
    "one negative": dated(np.where(np.arange(60) == 7, -1, np.exp(np.arange(60) / 15))),
    "two cycles": two_cycles(),
    "208 weeks": dated(50 + 9 * np.sin(2 * np.pi * np.arange(208) / 52.18) + noise(208), "W"),
    "holidays": dated(50 + noise(124).cumsum(), "B").iloc[np.delete(range(124), [9, 40, 71, 99])],
    "no dates": 10 + arma(40, [0.5]),
    "ten minutes": dated(20 + np.sin(2 * np.pi * np.arange(500) / 144) + noise(500) / 9, "10min"),
}
