"""The leaderboard's tick is the browser's own state, so only a browser can check it."""

import re

from playwright.sync_api import expect

TREND = "terms.1.type=trend"
# The connection stalls just before the tab called Fit arrives.
STALLING = """
const listen = WebSocket.prototype.addEventListener;
const pause = () => new Promise(resume => setTimeout(resume, 300));
let queue = Promise.resolve();
WebSocket.prototype.addEventListener = function (kind, listener) {
  listen.call(this, kind, event => {
    if (new TextDecoder().decode(event.data).includes("Fit")) queue = queue.then(pause);
    queue = queue.then(() => listener(event));
  });
};
"""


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


def test_the_open_tab_stays_open_when_the_other_tabs_arrive_slowly(url, visit):
    visitor = visit(f"{url}/model?v=1&example=huron&family=arima&orders=2~1~0~0&tab=leaderboard")
    visitor.page.add_init_script(STALLING)
    visitor.page.reload()
    has_ticked(visitor, "ARIMA(2,1,1)")
    visitor.page.get_by_role("button", name="Reset to automatic").click()
    expect(visitor.page.get_by_role("tab", name="Members")).to_be_visible()
    expect(visitor.settle().page.get_by_role("tab", selected=True)).to_have_text("Leaderboard")
