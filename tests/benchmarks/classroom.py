"""A hundred visitors at once, then memory over 200 visits: python -m tests.benchmarks.classroom

Each brings a new series in a link, walks the six steps with a click about every ten seconds, and
then downloads the report. On the bare page, the last step is one more click.
"""

import asyncio
import random
import re
import time
from urllib.parse import urlencode

import numpy as np

from tests.benchmarks.visitors import (
    app_server,
    bare_server,
    cpu_seconds,
    everyday,
    megabytes,
    visiting,
)
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import data_link
from tsengine.data.dataset import Dataset
from tsengine.data.series import checked

PAGES = ["", "decompose", "difference", "correlogram", "model", "forecast"]
VISITORS = 100
PAUSE = 10  # seconds


def address(name):
    """Three years of days with three gaps, ending on one of the last thousand days."""
    y = everyday(1095, "D", gaps=3).shift(-random.randrange(1000), freq="D")
    source = Source(kind="file", digest=name)
    data = Dataset(title=name, series={name: checked(y).rename(name)})
    study = Study.open(Analysis(source=source), {}, {source: data})
    return urlencode(data_link.make(study).params)


def names_in(content):
    return {name.decode() for name in re.findall(rb"visitor\d+x", content)}


async def walk(server, name, query, pause):
    times = []
    await asyncio.sleep(pause * random.random())
    async with visiting(server, query) as visitor:
        for page in PAGES:
            times.append(await visitor.show(page if query else ""))
            assert not visitor.errors, visitor.errors
            if query:
                assert names_in(visitor.received) == {name}
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))
        start = time.perf_counter()
        if query:
            assert names_in(await visitor.download("forecast", "Report")) == {name}
        else:
            await visitor.show("")
        times.append(time.perf_counter() - start)
        await asyncio.sleep(pause)  # the tab stays open
    return times


def visits(server, numbers, pause, is_bare=False):
    """The seconds of each click, in a row for each visitor."""
    names = [f"visitor{number}x" for number in numbers]
    queries = {name: "" if is_bare else address(name) for name in names}

    async def everyone():
        return await asyncio.gather(*(walk(server, *each, pause) for each in queries.items()))

    return np.array(asyncio.run(everyone()))


def report(title, server, is_bare=False):
    visits(server, [1000], 0, is_bare)
    before = cpu_seconds(server)
    times = 1000 * visits(server, range(VISITORS), PAUSE, is_bare)
    cpu = 1000 * (cpu_seconds(server) - before) / times.size
    print(
        f"{title}: median {np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f}"
        f" ms, {cpu:.0f} ms of CPU a click, peak {megabytes(server)[1]} MB"
    )
    print("  Median by step, the report last:", np.median(times, axis=0).round())
    print("  95th percentile by step:", np.percentile(times, 95, axis=0).round())
    print(f"  95th percentile without the report: {np.percentile(times[:, :-1], 95):.0f} ms")


if __name__ == "__main__":
    with bare_server() as server:
        report("Bare page", server, is_bare=True)
    with app_server() as server:
        report("tsengine", server)
        for done in range(100, 300, 10):
            visits(server, range(done, done + 10), 0)
            if done % 100 == 90:
                print(f"After {done - 90} more visits: now and peak {megabytes(server)} MB")
