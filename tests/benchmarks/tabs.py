"""The server's work for every page and tab, on new series: python -m tests.benchmarks.tabs"""

import time

import pandas as pd

from tests.benchmarks.api import SIZES
from tests.benchmarks.visitors import everyday
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.content import (
    correlogram,
    data,
    decompose,
    difference,
    forecast,
    model,
    relationships,
)
from tsengine.data.dataset import Dataset
from tsengine.data.series import checked

PAGES = [data, decompose, difference, correlogram, model, forecast, relationships]


def new_study(count, frequency, gaps, seed):
    source = Source(kind="file", digest="benchmark")
    series = {
        name: checked(everyday(count, frequency, gaps, [seed, i])).rename(name)
        for i, name in enumerate(["sales", "visits"])
    }
    return Study.open(Analysis(source=source), {}, {source: Dataset(title="Shop", series=series)})


def walk(study):
    """CPU milliseconds by page and tab. A page's first tab includes its finding."""
    times = {}
    for module in PAGES:
        start = time.process_time()
        for panel in module.page(study).panels.values():
            list(panel.items)
            name = module.__name__.rpartition(".")[2]
            times[name, panel.caption] = 1000 * (time.process_time() - start)
            start = time.process_time()
    return times


if __name__ == "__main__":
    for warming in ((60, "MS", 0), (1095, "D", 0)):
        walk(new_study(*warming, seed=0))
    times = {size: walk(new_study(*shape[:3], seed=1)) for size, shape in SIZES.items()}
    print(pd.DataFrame(times).round().to_string())
