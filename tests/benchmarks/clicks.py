"""Every page and main control in Chromium, against a bare page: python -m tests.benchmarks.clicks

A time runs from the key press or click until the script has finished and the charts are drawn.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.arima import simulated
from tests.benchmarks.visitors import APP, BARE
from tests.browser.driver import ROOT, Visitor, launch_chromium, serving

SERIES = {"yearly": (60, "YS", 1), "monthly": (180, "MS", 12), "daily": (5000, "D", 7)}
SERIES["hourly"] = 100_000, "h", 24

WATCH = """() => {
  const mark = () => { window.last = performance.now() };
  for (const kind of ["keydown", "pointerdown"])
    addEventListener(kind, () => { window.first ??= performance.now(); mark() }, true);
  const send = WebSocket.prototype.send, answered = () => { window.ran = true; mark() };
  WebSocket.prototype.send = function (data) {
    this.addEventListener("message", answered);
    send.call(this, data);
  };
  const drawn = node => node.closest?.(".js-plotly-plot") && !node.closest(".hoverlayer");
  new MutationObserver(changes => changes.some(change => drawn(change.target)) && mark())
    .observe(document.body, {subtree: true, childList: true, attributeFilter: ["d"]});
}"""
QUIET = """() => window.ran && performance.now() - window.last > 400
  && document.querySelector('[data-test-script-state="notRunning"]')"""


def timed(visitor, action):
    page = visitor.page
    page.evaluate("() => { window.first = null; window.ran = false }")
    action()
    page.wait_for_function(QUIET, polling=100, timeout=90_000)
    return page.evaluate("(window.last - window.first) / 1000")


def press(visitor, locator, key):
    locator.focus()
    return timed(visitor, lambda: visitor.page.keyboard.press(key))


def choose(visitor, label, option):
    visitor.page.get_by_role("combobox", name=label, exact=len(label) == 1).first.click()
    return timed(visitor, visitor.page.get_by_role("option", name=option).first.click)


def walk(visitor):
    """Yields (kind, what, seconds)."""
    page = visitor.page

    def visit(title):
        link = page.get_by_test_id("stTopNavLink").filter(has_text=title).last
        return "first visit", title, timed(visitor, link.click)

    def click(role, name):
        return "control", name, timed(visitor, page.get_by_role(role, name=name).first.click)

    def tabs(*names):
        """Those that this series and its model have."""
        for name in names:
            if page.get_by_role("tab", name=name).count():
                yield click("tab", name)

    def toggle(name):
        return "control", name, timed(visitor, page.get_by_text(name, exact=True).click)

    yield visit("Decompose")
    yield "control", "Method", choose(visitor, "Method", "Polynomial")
    yield "control", "Degree", press(visitor, page.get_by_role("slider"), "ArrowRight")
    yield click("tab", "Periodogram")
    yield visit("Difference")
    yield "control", "Transform", choose(visitor, "Transform", "Box–Cox")
    other_count = page.get_by_role("radio", checked=False).first  # the one in use makes no run
    yield "control", "d", timed(visitor, other_count.click)
    yield click("button", "Reset to automatic")
    yield visit("Correlogram")
    yield "control", "Lags", press(visitor, page.get_by_role("slider"), "ArrowLeft")
    yield click("tab", "Lag plots")
    yield visit("Model")
    yield from tabs("Members", "Leaderboard", "Residuals", "Outliers", "Fit")
    yield visit("Forecast")
    yield "control", "Steps", press(visitor, page.get_by_role("spinbutton").first, "ArrowUp")
    yield toggle("Textbook intervals")
    yield toggle("Sample paths")
    yield "control", "Model", choose(visitor, "Model", "Theta")
    yield from tabs("Totals", "Chance", "Growth", "Holdout")
    yield "backtest", *click("tab", "Backtest")[1:]  # 130 fits, with a progress bar
    yield visit("Relationships")
    yield toggle("Take logs")
    yield visit("Compare")
    yield visit("Lab")
    yield "control", "Lab", press(visitor, page.get_by_role("slider").first, "ArrowRight")
    yield visit("Model")
    yield "control", "Model", choose(visitor, "Model", "ARIMA")
    yield "control", "q", choose(visitor, "q", "7")  # beyond the search, so always a change


def new_file(folder, name):
    count, frequency, period = SERIES[name]
    values = {key: simulated(count, period, None) for key in ("one", "other")}
    table = pd.DataFrame(values, pd.date_range("1965", periods=count, freq=frequency))
    path = Path(folder) / f"{name}.csv"
    (table + 10 - table.min()).round(3).to_csv(path)
    return path


def first_chart(browser, command, folder):
    page = browser.new_page()
    start = time.perf_counter()
    with serving(command, folder) as server:
        page.goto(server.url)
        page.locator(".js-plotly-plot .trace").first.wait_for()
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def floor(browser, folder):
    with serving(BARE, folder) as server:
        visitor = Visitor(browser, server.url).sees_chart()
        visitor.page.evaluate(WATCH)
        times = [
            press(visitor, visitor.page.get_by_role("slider"), "ArrowRight") for _ in range(15)
        ]
    visitor.page.close()
    return np.median(times)


if __name__ == "__main__":
    os.environ["TSENGINE_WORLDBANK_URL"] = "http://127.0.0.1:0/v2"
    with launch_chromium() as browser, tempfile.TemporaryDirectory() as folder:
        bare = floor(browser, folder)
        rows = []
        print(f"Floor: {bare:.3f} s. All else is in multiples of the bare page's time.")
        with serving(APP, ROOT) as server:
            Visitor(browser, f"{server.url}/forecast").sees_chart().page.close()  # compiled now
            for name in sys.argv[1:] or SERIES:
                visitor = Visitor(browser, server.url).click("Your file", "radio")
                visitor.upload(new_file(folder, name)).sees(
                    "The file was read as"
                ).settle().page.evaluate(WATCH)
                rows += [(name, *row) for row in walk(visitor)]
                visitor.page.close()
        table = pd.DataFrame(rows, columns=["series", "kind", "what", "time"])
        table["time"] /= bare
        print(table.pivot_table("time", ["kind", "what"], "series", "max", sort=False).round(1))
        print(table[table.kind == "control"].groupby("series").time.agg(["median", "max"]).round(1))
        launch = np.median([first_chart(browser, BARE, folder) for _ in range(3)])
        again = np.median([first_chart(browser, APP, ROOT) for _ in range(3)])
        os.environ["NUMBA_CACHE_DIR"] = folder  # empty, as on the very first run
        cold = first_chart(browser, APP, ROOT)
        print(f"Launch to first chart: bare {launch:.2f} s; app × {again / launch:.2f}, ", end="")
        print(f"and × {cold / launch:.2f} with nothing compiled")
