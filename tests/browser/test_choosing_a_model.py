"""The leaderboard's tick is the browser's own state, so only a browser can check it."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, serving

TREND = "terms.1.type=trend"


@pytest.fixture(scope="module")
def url():
    with serving([sys.executable, "-m", "streamlit", "run", "app.py"], ROOT) as server:
        yield server.url


def has_ticked(visitor, name):
    expect(visitor.page.get_by_role("heading", level=5)).to_contain_text(name)
    ticked = visitor.page.locator('[data-testid=stDataFrame] tr[aria-selected="true"]')
    expect(ticked).to_have_count(1)
    expect(ticked).to_contain_text(name)


def test_the_tick_stays_with_the_model_in_use(url, visit):
    visitor = visit(
        f"{url}/model?v=1&example=huron&family=arima&transform=none&d=0&tab=leaderboard"
    )
    has_ticked(visitor, "ARIMA(1,0,1)")
    visitor.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 88})
    has_ticked(visitor, "ARIMA(2,0,0)")
    has_ticked(visitor.pick("q", "1"), "ARIMA(2,0,1)")
    has_ticked(visitor.click("BIC", "radio"), "ARIMA(2,0,1)")
    visitor.click("Reset to automatic")
    expect(visitor.page).not_to_have_url(re.compile("orders"))
    expect(visitor.page.locator('tr[aria-selected="true"]')).to_have_count(0)  # a combination
    visitor.settle().page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 53})
    has_ticked(visitor, "ARIMA(2,1,1)")


def test_no_choice_is_dropped_or_kept_in_silence(url, visit):
    visitor = visit(f"{url}/forecast?v=1&example=huron&family=arima&orders=3~0~0~0&{TREND}")
    visitor.sees("ARIMA(3,").click("Reset to automatic")
    expect(visitor.page).not_to_have_url(re.compile("orders|family"))
    expect(visitor.page.get_by_text("ARIMA(3,")).to_have_count(0)
    visitor.sees("The model includes your terms: “Linear trend”")
    visitor = visit(f"{url}/model?v=1&example=huron&family=combination&{TREND}")
    visitor.sees("This model ignores your terms").click("Use its best ARIMA alone").sees(
        "Linear trend"
    )
    expect(visitor.page.get_by_role("heading", level=5)).to_contain_text("Regression with ARIMA")
