"""Heavy visitors, each on a new server: python -m tests.benchmarks.loads [part of a name ...]"""

import asyncio
import re
import sys
import time
from contextlib import AsyncExitStack
from functools import partial
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from tests.benchmarks.steps import FORMATS
from tests.benchmarks.visitors import app_server, cpu_seconds, everyday, megabytes, visiting
from tests.links import readable_params
from tsengine.app.analysis.choices import Analysis, Source

AIRLINE = urlencode(readable_params(Analysis(source=Source(example="airline"))))
HEAVY_FIT = {"family": "arima", "orders": (12, 12, 3, 3)}
HEAVY_WORK = {
    "fits orders 12, 12, 3, 3 to 100,000 hours": ("model", HEAVY_FIT),
    "backtests 100,000 hours": ("forecast", {"tab": "backtest"}),
    "decomposes 100,000 hours robustly": ("decompose", {"robust": True}),
}
LONG_STEPS = {
    "LOESS": ("decompose", {"method": "loess"}),
    "Hodrick–Prescott": ("decompose", {"method": "hp"}),
    "ETS": ("model", {"family": "ets"}),
    "GARCH": ("model", {"family": "garch"}),
    "Which leads?": ("relationships", {"tab": "which-leads"}),
    "VAR": ("relationships", {"tab": "var"}),
    "Johansen": ("relationships", {"tab": "johansen"}),
}
DOWNLOADS = ("Report", "Excel tables")


def as_file(data):
    return data.to_csv().encode()


async def airline_seconds(server, visits=9):
    times = []
    for _ in range(visits):
        async with visiting(server, AIRLINE) as visitor:
            times.append(await visitor.show("forecast"))
    return np.median(times)


async def seconds_until_idle(server):
    start = time.perf_counter()
    while True:
        before = cpu_seconds(server)
        await asyncio.sleep(0.2)
        if cpu_seconds(server) - before < 0.02:
            return time.perf_counter() - start - 0.2


async def stall(server):
    alone = await airline_seconds(server)
    print(f"The airline forecast alone: {alone:.3f} s")
    for work, (page, choices) in HEAVY_WORK.items():
        async with visiting(server) as heavy:
            await heavy.upload(as_file(everyday(100_000, "h", gaps=3)), **choices)
            await heavy.ask(page)
            await asyncio.sleep(1)
            beside = await airline_seconds(server)
        ending = await seconds_until_idle(server)
        print(f"While another {work}: × {beside / alone:.1f}. Idle {ending:.1f} s after they leave")


async def times_beside(server, work):
    """Of the airline forecast, again and again until the work is over."""
    task = asyncio.create_task(work)
    times = []
    while not task.done():
        times.append(await airline_seconds(server, visits=1))
    return task.result(), np.array(times)


async def neighbours(server):
    alone = await airline_seconds(server)

    async def report(name, work):
        seconds, times = await times_beside(server, work)
        ratios = f"× {np.median(times) / alone:.1f}, at worst × {times.max() / alone:.1f}"
        print(f"{name}: {seconds:.1f} s. Another visitor: {ratios}", *heavy.errors, flush=True)

    for count in (100_000, 1_000_000):
        table = pd.DataFrame({name: everyday(count, "h", gaps=3) for name in "ab"})
        for name in ("CSV", "JSON", "xlsx", "Parquet", "Stata"):
            async with visiting(server) as heavy:
                widget = await heavy.send_file(FORMATS[name](table))
                await report(f"{count:,} rows of {name}", heavy.show("", [widget]))
        for name, (page, choices) in LONG_STEPS.items():
            async with visiting(server) as heavy:
                await heavy.upload(as_file(table), **choices)
                await report(f"{count:,} hours, {name}", heavy.show(page))
        for label in DOWNLOADS:
            async with visiting(server) as heavy:
                await heavy.upload(as_file(table))
                await heavy.show("forecast")
                await report(f"{count:,} hours, {label}", heavy.click("forecast", label))


async def million(server, kind, label):
    y = everyday(1_000_000, "min" if kind == "minutes" else "h", gaps=3)
    content = y.to_csv(index=kind != "undated").encode()
    async with visiting(server) as visitor:
        await visitor.upload(content)
        print(f"Uploaded: now and peak {megabytes(server)} MB")
        for page in ("difference", "forecast"):
            seconds = await visitor.show(page)
            print(f"  {page}: {seconds:.1f} s, {megabytes(server)} MB", *visitor.errors)
        seconds = await visitor.click("forecast", label)
        print(f"  {label}: {seconds:.1f} s, {megabytes(server)} MB", *visitor.errors)


async def uploads(server, stay=False):
    async with AsyncExitStack() as tabs:
        for number in range(1, 5):
            table = pd.DataFrame({name: everyday(500_000, "h") for name in "abcdef"})
            content = as_file(table)
            visitor = await tabs.enter_async_context(visiting(server))
            seconds = await visitor.upload(content)
            if not visitor.errors:
                await visitor.show("forecast")
            print(
                f"Visitor {number}, {len(content) / 1e6:.0f} MB in {seconds:.1f} s: "
                f"now and peak {megabytes(server)} MB",
                *visitor.errors,
            )
            if not stay:
                await tabs.aclose()
    await asyncio.sleep(2)
    print(f"Two seconds after the last has left: {megabytes(server)[0]} MB")


async def compare(server):
    table = pd.DataFrame({f"shop {i}": everyday(5000, "D", gaps=i % 4) for i in range(1000)})
    async with visiting(server) as visitor:
        await visitor.upload(as_file(table), started=True, among="all")
        print(f"Uploaded: now and peak {megabytes(server)} MB")
        before = cpu_seconds(server)
        seconds = await visitor.show("compare")
        assert b"1,000 of 1,000" in visitor.received
    print(
        f"Compare, 1,000 series of 5,000 days: {seconds:.0f} s, "
        f"{cpu_seconds(server) - before:.0f} s of CPU, now and peak {megabytes(server)} MB"
    )


LOADS = {
    "stall": stall,
    "neighbours": neighbours,
    **{
        f"{kind}, {label}": partial(million, kind=kind, label=label)
        for kind in ("hours", "minutes", "undated")
        for label in DOWNLOADS
    },
    "uploads": uploads,
    "tabs": partial(uploads, stay=True),
    "compare": compare,
}

if __name__ == "__main__":
    for name in [name for name in LOADS if re.search("|".join(sys.argv[1:]), name)]:
        with app_server() as server:
            asyncio.run(airline_seconds(server, visits=1))  # the kernel is loaded now
            print(f"{name}: a new server holds {megabytes(server)[0]} MB")
            asyncio.run(LOADS[name](server))
