"""Every large step, on Linux: python -m tests.benchmarks.steps POINTS [pattern of names]

For each: its processor time, the memory that it adds at its peak, how much of that it never asked
the budget for, the longest that another thread had to wait, and the longest between checkpoints.
"""

import gc
import gzip
import io
import re
import sys
import threading
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from tests.benchmarks.exports import EXPORTS, lesson
from tests.benchmarks.tabs import PAGES, new_study
from tests.benchmarks.visitors import everyday
from tsengine import cancellation, memory
from tsengine.app.content import decompose, forecast, model
from tsengine.app.export.sheets import as_excel
from tsengine.app.sharing import lesson_file
from tsengine.app.sharing.saved import restore, save
from tsengine.cache import cached
from tsengine.data.files import read
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import METHODS
from tsengine.models.registry import FAMILIES
from tsengine.models.terms import Waves


def written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


FORMATS = {
    "CSV": lambda table: table.to_csv().encode(),
    "CSV, gzip": lambda table: gzip.compress(table.to_csv().encode(), 1),
    "CSV, Western": lambda table: table.assign(town="Zürich").to_csv().encode("cp1252"),
    "CSV, UTF-16": lambda table: table.to_csv().encode("utf-16"),
    "CSV, ragged": lambda table: table.to_csv().replace("1\n", "1,\n").encode(),
    "spaces": lambda table: table.to_csv(sep=" ", date_format="%FT%T", na_rep="NA").encode(),
    "JSON": lambda table: table.reset_index().to_json(orient="records", date_format="iso").encode(),
    "JSON columns": lambda table: table.to_json(date_format="iso").encode(),
    "xlsx": lambda table: as_excel({"Data": table}),
    "Parquet": lambda table: written(table.to_parquet),
    "Stata": lambda table: written(table.to_stata, convert_dates={"date": "tc"}),
}


def show(module, study, tab=None):
    panels = module.page(study).panels
    return list(panels[tab or next(iter(panels))].items)


def steps(count):
    """By name, a function that prepares a step and returns it."""

    def on_study(work, **choices):
        study = new_study(count, "h", count // 500, seed=count)
        return partial(work, study.open(study.analysis.choose(**choices), {}, study.datasets))

    def on_file(write):
        table = pd.DataFrame({name: everyday(count, "h", 3) for name in "abc"})
        content = write(table)
        return lambda: read(content)["a"]

    def on_saved(build):
        return partial(restore if build is save else lesson_file.read, on_study(build)())

    every = {f"read {name}": partial(on_file, write) for name, write in FORMATS.items()}
    for module in PAGES:
        for tab in module.page(new_study(500, "h", 0, seed=0)).panels:
            name = module.__name__.rpartition(".")[2]
            every[f"tab {name} {tab}"] = partial(on_study, partial(show, module, tab=tab))
    for method in METHODS:
        every[f"smoother {method}"] = partial(on_study, partial(show, decompose), method=method)
    for key in FAMILIES:
        every[f"model {key}"] = partial(on_study, partial(show, model), family=key)
        every[f"forecast {key}"] = partial(on_study, partial(show, forecast), family=key)
    for key in ("arima", "least-squares"):
        waves = {"family": key, "terms": [Waves(168, 20)]}
        every[f"40 waves, {key}"] = partial(on_study, partial(show, model), **waves)
    for label, build in EXPORTS.items():
        every[f"export {label}"] = partial(on_study, build)
    for label, build in {"saved file": save, "lesson file": lesson}.items():
        every[f"open {label}"] = partial(on_saved, build)
    return every


def peak():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(step):
    cached.forget_large()
    gc.collect()
    memory.release_freed_memory()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory.in_use()
    granted = [before]
    unasked = [0]
    checkpoints = [time.perf_counter()]
    ticks = [time.perf_counter()]
    over = threading.Event()

    def require(size, *_):
        unasked.append(peak() - max(granted))
        granted.append(memory.in_use() + size)

    def current_job():
        checkpoints.append(time.perf_counter())
        return cancellation.Job()

    def tick():
        while not over.wait(0.005):
            ticks.append(time.perf_counter())

    other = threading.Thread(target=tick)
    other.start()
    start = time.process_time()
    asking = patch.object(memory, "require", require)
    with asking, patch.object(cancellation, "current_job", current_job):
        try:
            step()
        finally:
            over.set()
            other.join()
    end = time.perf_counter()
    require(0)
    return (
        f"{time.process_time() - start:6.3f} s {(peak() - before) / memory.MB:5.0f} MB, "
        f"{max(unasked) / memory.MB:4.0f} unasked; "
        f"others wait {np.diff([*ticks, end]).max():5.2f} s; "
        f"unchecked for {np.diff([*checkpoints, end]).max():5.2f} s"
    )


def main(count, pattern=""):
    memory.limit_allocator_caches()
    warming = steps(600)
    for name, prepare in steps(int(count)).items():
        if re.search(pattern, name):
            try:
                warming[name]()()
                print(f"{name:42}{measure(prepare())}", flush=True)
            except AnalysisError as error:
                print(f"{name:42}{error}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
