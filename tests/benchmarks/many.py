"""Batches beside the peers, over cores and over size: python -m tests.benchmarks.many"""

import json
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import psutil

import tsengine as ts
from tests.benchmarks.peers import ONE_CORE, RSCRIPT
from tsengine.data.series import filled
from tsengine.many.batch import local_workers

HORIZON = 10
CORES = psutil.cpu_count()
# Each peer gets every core, and is timed once loaded. R's models cannot all take gaps.
R = """
suppressMessages(library(forecast)); options(warn = -1)
job <- jsonlite::fromJSON(file("stdin"), simplifyMatrix = FALSE); h <- job$horizon
run <- function(values) { y <- ts(values)
  try(list(forecast(auto.arima(y), h), forecast(ets(y), h), thetaf(y, h)), silent = TRUE) }
invisible(run(job$series[[1]]))
cat("\\n", system.time(parallel::mclapply(job$series, run, mc.cores = job$cores))[3])
"""
STATSFORECAST = """
import json, sys, time, warnings, pandas
from statsforecast import StatsForecast
from statsforecast.models import AutoARIMA, Naive
warnings.simplefilter("ignore")
job = json.load(sys.stdin)
rows = [(i, t, y) for i, values in enumerate(job["series"]) for t, y in enumerate(values)]
table = pandas.DataFrame(rows, columns=["unique_id", "ds", "y"])
def run(table, cores):
    models = StatsForecast([AutoARIMA()], 1, n_jobs=cores, fallback_model=Naive())
    models.forecast(df=table, h=job["horizon"], level=[80, 95])
run(table[table.unique_id == 0], 1)
start = time.perf_counter()
run(table, job["cores"])
print(time.perf_counter() - start)
"""


def seconds(data, cores=CORES):
    start = time.perf_counter()
    ts.forecast_many(data, HORIZON, local_workers(cores))
    return time.perf_counter() - start


def peer_seconds(command, data):
    if not command[0]:
        return np.nan
    series = [list(filled(y.to_numpy())) for y in data.values() if y.count() > 2]
    job = json.dumps({"series": series, "horizon": HORIZON, "cores": CORES})
    output = subprocess.check_output(command, input=job, text=True, env=os.environ | ONE_CORE)
    return float(output.split()[-1])


def walks(count):
    years = pd.period_range("1960", periods=60, freq="Y")
    steps = np.random.default_rng(0).normal(0.03, 0.05, (count, len(years)))
    return {i: pd.Series(100 * np.exp(row.cumsum()), years) for i, row in enumerate(steps)}


def watch_memory(peaks):
    """Of this process and its workers: with their shared libraries counted once, and each time."""
    me = psutil.Process()
    while True:
        sizes = [process.memory_full_info() for process in [me, *me.children(recursive=True)]]
        used = sum(size.uss for size in sizes) + max(size.rss - size.uss for size in sizes)
        peaks.append((used / 1e6, sum(size.rss for size in sizes) / 1e6))
        time.sleep(0.5)


if __name__ == "__main__":
    largest = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    gdp = ts.example("gdp")
    first = seconds(gdp)
    ours = min(seconds(gdp) for _ in range(3))
    print(f"{len(gdp)} economies, {CORES} cores: {ours:.2f} s; starting workers too, {first:.2f} s")
    peers = {
        "R": [RSCRIPT, "-e", R],
        "statsforecast": [os.environ.get("PEERS_PYTHON"), "-c", STATSFORECAST],
    }
    for name, command in peers.items():
        theirs = peer_seconds(command, gdp)
        print(f"{name}: {theirs:.1f} s, × {theirs / ours:.1f} (× {theirs / first:.1f} with start)")
    one, two = (min(seconds(gdp, cores) for _ in range(4)) for cores in (1, 2))
    print(f"One worker {one:.2f} s, two {two:.2f} s: × {one / two:.2f}")
    for cores in {1, 2} - {CORES}:
        local_workers(cores).shutdown()
    peaks = []
    threading.Thread(target=watch_memory, args=[peaks], daemon=True).start()
    small = seconds(walks(largest // 10))
    large = seconds(walks(largest))
    print(f"{largest // 10:,} series {small:.1f} s; {largest:,}: × {large / small:.1f}")
    print("Peak memory {:.0f} MB; resident sizes added, {:.0f} MB".format(*np.max(peaks, axis=0)))
