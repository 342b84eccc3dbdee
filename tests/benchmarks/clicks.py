"""Every page and main control in Chromium, against a bare page: python -m tests.benchmarks.clicks

A time runs from the key press or click until the script has finished and the charts are drawn.
Name cases to run only those: yearly, monthly, daily, hourly, groups, countries or shop.
"""

import os
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from tests.benchmarks.arima import simulated
from tests.benchmarks.visitors import APP, BARE, everyday
from tests.browser.driver import ROOT, Visitor, launch_chromium, serving
from tests.links import readable_params
from tsengine.app.analysis.choices import Analysis, Source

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


class Stopwatch:
    """Times a visitor's clicks, and keeps a row of (kind, what, seconds) for each."""

    def __init__(self, visitor):
        self.page = visitor.settle().page
        self.page.set_default_timeout(30_000)
        self.page.evaluate(WATCH)
        self.rows = []

    def time(self, what, action, kind="control"):
        self.page.evaluate("() => { window.first = null; window.ran = false }")
        action()
        self.page.wait_for_function(QUIET, polling=100, timeout=90_000)
        self.rows.append((kind, what, self.page.evaluate("(window.last - window.first) / 1000")))
        assert not self.page.get_by_test_id("stAlertContentError").count(), what

    def visit(self, title):
        link = self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last
        self.time(title, link.click, "visit")

    def click(self, role, name, what=None, kind="control"):
        self.time(what or name, self.page.get_by_role(role, name=name).first.click, kind)

    def tabs(self, *names):
        """Open those that this series and its model have."""
        for name in names:
            if self.page.get_by_role("tab", name=name).count():
                self.click("tab", name)

    def toggle(self, label):
        self.time(label, self.page.get_by_text(label, exact=True).click)

    def press(self, what, role, key):
        self.page.get_by_role(role).first.focus()
        self.time(what, lambda: self.page.keyboard.press(key))

    def type(self, label, text):
        self.page.get_by_role("textbox", name=label).first.fill(text)
        self.time(label, lambda: self.page.keyboard.press("Enter"))

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=len(label) == 1).first.click()
        self.time(f"{label}: {option}", self.page.get_by_role("option", name=option).first.click)


def every_page(watch):
    watch.visit("Decompose")
    watch.choose("Method", "Polynomial")
    watch.press("Degree", "slider", "ArrowRight")
    watch.tabs("Periodogram")
    watch.visit("Difference")
    watch.choose("Transform", "Box–Cox")
    other_count = watch.page.get_by_role("radio", checked=False)  # the one in use makes no run
    watch.time("d", other_count.first.click)
    watch.click("button", "Reset to automatic")
    watch.visit("Correlogram")
    watch.press("Lags", "slider", "ArrowLeft")
    watch.tabs("Lag plots")
    watch.visit("Model")
    watch.tabs("Members", "Leaderboard", "Residuals", "Outliers", "Fit")
    watch.visit("Forecast")
    watch.press("Steps", "spinbutton", "ArrowUp")
    watch.toggle("Textbook intervals")
    watch.toggle("Sample paths")
    watch.choose("Model", "Theta")
    watch.tabs("Totals", "Chance")
    watch.type("Target value", "25")
    watch.tabs("Adjustments")
    start = watch.page.get_by_role("textbox", name="From")
    start.fill(start.get_attribute("placeholder").removeprefix("e.g. "))
    watch.page.get_by_role("textbox", name="Amount").fill("10")
    watch.click("button", "Adjust")
    watch.tabs("Growth", "Holdout")
    watch.click("tab", "Backtest", kind="backtest")
    watch.visit("Relationships")
    watch.toggle("Take logs")
    watch.visit("Compare")
    watch.visit("Lab")
    watch.press("Lab", "slider", "ArrowRight")
    watch.visit("Model")
    watch.click("button", "Pin to compare")
    watch.choose("Model", "ARIMA")
    watch.click("button", "Pin to compare")
    watch.choose("q", "7")  # beyond the search, so always a change
    watch.tabs("Pinned")
    watch.visit("Forecast")
    watch.click("tab", "Holdout", "Holdout with two pinned")


def groups(watch):
    watch.toggle("All the series side by side")
    watch.visit("Compare")
    watch.click("button", "Forecast all", kind="batch")
    watch.click("radio", "Table")
    watch.choose("Reconcile by", "Bottom-up")
    watch.click("radio", "By period")
    watch.click("radio", "Overlay")


def countries(watch):
    watch.toggle("All the countries side by side")


def shop(watch):
    watch.visit("Model")
    watch.tabs("Outliers")
    watch.click("button", "Add them as terms")


LINKS = {
    "countries": (Source(kind="extract", indicators=["SP.POP.TOTL"], countries=["all"]), countries),
    "shop": (Source(example="shop"), shop),
}


def two_series(count, frequency, period):
    values = {key: simulated(count, period, None) for key in ("one", "other")}
    table = pd.DataFrame(values, pd.date_range("1965", periods=count, freq=frequency))
    return (table + 10 - table.min()).round(3)


def sales_by_group():
    """Ten years of monthly sales for five regions and four products, in long form."""
    keys = product(["North", "South", "East", "West", "Centre"], ["Tea", "Rice", "Oil", "Salt"])
    sales = {key: everyday(120, "MS") for key in keys}
    return pd.concat(sales, names=["Region", "Product"]).rename("Sales")


def clicks(browser, server, folder, name):
    """Walk one case in a new tab, and return its rows."""
    if name in LINKS:
        source, walk = LINKS[name]
        query = urlencode(readable_params(Analysis(source=source)))
        visitor = Visitor(browser, f"{server.url}/?{query}")
    else:
        path = Path(folder) / f"{name}.csv"
        if name == "groups":
            table, walk = sales_by_group(), groups
        else:
            table, walk = two_series(*SERIES[name]), every_page
        table.to_csv(path)
        visitor = Visitor(browser, server.url).click("Your file", "radio")
        visitor.upload(path).sees("How the file was read")
    watch = Stopwatch(visitor)
    walk(watch)
    visitor.page.close()
    return [(name, *row) for row in watch.rows]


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
        watch = Stopwatch(Visitor(browser, server.url).sees_chart())
        for _ in range(15):
            watch.press("Seed", "slider", "ArrowRight")
    watch.page.close()
    return np.median([seconds for *_, seconds in watch.rows])


if __name__ == "__main__":
    os.environ["TSENGINE_WORLDBANK_URL"] = "http://127.0.0.1:0/v2"
    with launch_chromium() as browser, tempfile.TemporaryDirectory() as folder:
        bare = floor(browser, folder)
        rows = []
        print(f"Floor: {bare:.3f} s. All else is in multiples of the bare page's time.")
        with serving(APP, ROOT) as server:
            Visitor(browser, f"{server.url}/forecast").sees_chart().page.close()  # compiled now
            for name in sys.argv[1:] or [*SERIES, "groups", *LINKS]:
                rows += clicks(browser, server, folder, name)
        table = pd.DataFrame(rows, columns=["series", "kind", "what", "time"])
        table["time"] /= bare
        worst = table.pivot_table("time", ["kind", "what"], "series", "max", sort=False)
        print(worst.round(1).to_string(na_rep=""))
        print(table[table.kind == "control"].groupby("series").time.agg(["median", "max"]).round(1))
        launch = np.median([first_chart(browser, BARE, folder) for _ in range(3)])
        again = np.median([first_chart(browser, APP, ROOT) for _ in range(3)])
        os.environ["NUMBA_CACHE_DIR"] = folder  # empty, as on the very first run
        cold = first_chart(browser, APP, ROOT)
        print(f"Launch to first chart: bare {launch:.2f} s; app × {again / launch:.2f}, ", end="")
        print(f"and × {cold / launch:.2f} with nothing compiled")
