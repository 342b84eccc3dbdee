"""How often the unit-root tests are wrong, and what they cost beside statsmodels.

Run: python -m tests.benchmarks.verdicts
"""

import time
import warnings

import pandas as pd
from statsmodels.stats.diagnostic import het_arch
from statsmodels.tsa.api import VAR, adfuller, coint

import tsengine as ts
from tests.series import dated, noise, with_gaps
from tsengine.explore.dickey_fuller import adf_statistic
from tsengine.explore.unitroots import adf
from tsengine.explore.volatility import arch_test
from tsengine.relate import johansen, pair
from tsengine.relate.cointegration import engle_granger
from tsengine.relate.var import select_var_lags

RUNS = 1000


def sizes(n):
    rows = []
    for seed in range(RUNS):
        y, x = (pd.Series(noise(n, own).cumsum()) for own in (seed, seed + RUNS))
        rows.append(
            {
                "ADF": adf(y).rejects,
                "adfuller": adfuller(y)[1] < 0.05,
                "Engle–Granger": engle_granger(pair(y, x))[0].rejects,
                "coint": coint(y, x)[1] < 0.05,
            }
        )
    return 100 * pd.DataFrame(rows).mean()


def milliseconds(job):
    job()
    start = time.process_time()
    for _ in range(3):
        job()
    return 1000 * (time.process_time() - start) / 3


def times(n, frequency):
    whole = pd.DataFrame({f"y{i}": dated(noise(n, i).cumsum(), frequency) for i in range(3)})
    table = whole.apply(with_gaps, places=range(5, n - 5, 50))
    changes = whole.diff().iloc[1:]
    y = whole["y0"]
    jobs = {
        "ADF statistic": lambda: adf_statistic(y.to_numpy(), 1),
        "adfuller": lambda: adfuller(y),
        "ARCH test": lambda: arch_test(y),
        "het_arch": lambda: het_arch(y, 12),
        "lags by BIC": lambda: select_var_lags(changes),
        "select_order": lambda: VAR(changes.to_numpy()).select_order(12),
        "var, fans and responses": lambda: forecast_and_shock(ts.var(table, d=1)),
        "johansen": lambda: johansen(table),
    }
    return {name: milliseconds(job) for name, job in jobs.items()}


def forecast_and_shock(fit):
    return fit.forecast(24), fit.responses(10)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(pd.DataFrame({n: times(n, step) for n, step in ((120, "M"), (10_000, "D"))}).round(1))
    print(pd.DataFrame({n: sizes(n) for n in (15, 30, 60)}).round(1))
