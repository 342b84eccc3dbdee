"""A visitor's work is never lost, swapped or leaked."""

from urllib.parse import parse_qsl, unquote_plus, urlsplit

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import Visitor
from tests.series import dated, noise
from tsengine.app.sharing import link

DISCONNECTED = "[data-test-connection-state]:not([data-test-connection-state=CONNECTED])"
SCENARIO = "family=arima&orders=1~0~0~0&terms.1.type=regressor&terms.1.key=petrol_price"


def shop(months=60):
    columns = {"salary": 5000 + 9 * noise(63), "Zelig": 100 + noise(63, 1), "Yorick": noise(63, 2)}
    table = pd.DataFrame(columns).round(2).set_axis(dated(noise(63)).index.rename("Payday"))
    return table.iloc[:months]


def as_file(table, name="secret shop.csv"):
    return {"name": name, "mimeType": "text/csv", "buffer": table.to_csv().encode()}


def with_upload(visitor, table=None):
    visitor.click("Your file", "radio").upload(as_file(shop() if table is None else table))
    return visitor.sees("How the file was read").settle().pick("Series to analyse", "Zelig")


def shows(visitor, label, value):
    expect(visitor.page.locator(f'input[aria-label="{label}"]')).to_have_value(value)
    return visitor.settle()


def test_the_first_click_after_a_restart_finds_the_work(start, visit):
    with start() as server:
        own = with_upload(visit(server.url)).go("Correlogram")
        example = visit(f"{server.url}/?v=1&example=airline")
    for visitor in (own, example):
        visitor.page.locator(DISCONNECTED).wait_for()
    with start(server.port):
        example.pick("To", "December 1958").sees("120 values").go("Decompose").sees("Airline")
        shows(own.go("Data"), "Series to analyse", "Zelig")
        shows(own.click("Undo"), "Series to analyse", "salary")


def test_pasted_data_outlast_a_reload_and_a_lesson(url, visit):
    visitor = visit(url).click("Your file", "radio")
    visitor.page.get_by_label("Or paste data").fill(shop().to_csv(sep="\t"))
    visitor.page.keyboard.press("Control+Enter")
    visitor.sees("60 values").settle().pick("Series to analyse", "Zelig").page.reload()
    shows(visitor, "Series to analyse", "Zelig")
    visitor.click("Lessons").click("Airline", "menuitem").sees("Leave the lesson").page.reload()
    visitor.sees("Leave the lesson").settle().click("Leave the lesson")
    shows(visitor, "Series to analyse", "Zelig")


def test_a_file_beyond_the_quota_and_one_message_outlasts_a_reload(url, visit):
    values = {name: noise(40_000, seed) for seed, name in enumerate(["Zelig", *"abcdefgh"])}
    file = as_file(pd.DataFrame(values))
    assert len(file["buffer"]) > 7e6
    visitor = visit(url).click("Your file", "radio").upload(file).sees("40,000 values")
    visitor.page.wait_for_function("sessionStorage.tsengine.includes('secret shop')")
    visitor.page.reload()
    visitor.sees("40,000 values")


def test_a_reopened_tab_does_not_get_the_upload(url, reopenable):
    profile, close_and_reopen = reopenable
    visitor = with_upload(Visitor(profile, url))
    visitor.page = close_and_reopen(visitor.page)
    visitor.sees("This link needs its file").page.reload()
    visitor.sees("This link needs its file")
    assert "secret" not in visitor.page.evaluate("JSON.stringify(sessionStorage)")


def test_without_storage_a_reload_asks_and_a_saved_file_keeps_later_choices(url, visit, tmp_path):
    sender = with_upload(visit(url)).click("Share")
    sender.download("Save the analysis").save_as(saved := tmp_path / "saved.json")
    visitor = visit(url).click("Your file", "radio").upload(saved).sees("is restored")
    visitor.settle().pick("Series to analyse", "Yorick").page.reload()
    shows(visitor, "Series to analyse", "Yorick")
    refusal = "{get() { throw new DOMException('', 'SecurityError') }}"
    for store in ("sessionStorage", "indexedDB"):
        visitor.page.add_init_script(f"Object.defineProperty(window, '{store}', {refusal})")
    visitor.page.reload()
    shows(visitor.sees("This link needs its file").upload(saved), "Series to analyse", "Yorick")


def test_next_months_file_keeps_the_choices_and_the_address_names_nothing(url, visit):
    visitor = with_upload(visit(url)).pick("From", "March 2000").go("Relationships")
    address = visitor.pick("Second series", "Yorick").go("Data").page.url
    for secret in ("Zelig", "Yorick", "salary", "2000-03", "shop"):
        assert secret not in unquote_plus(address)
    shared = visitor.click("Share").page.locator("code").first.inner_text()
    visitor.escape()
    later = shop(63)[["Zelig", "salary"]]
    later.iloc[58, 0] += 1
    visitor.upload(as_file(later)).sees("3 new values, 1 revised").sees(
        "no longer applies: the series “Yorick”"
    )
    other = visit(shared).upload(as_file(shop(63)[["Yorick", "salary", "Zelig"]]))
    other.click("Replace the data").sees("3 new values, none revised. All your choices are kept")
    for each in (visitor, other):
        shows(shows(each, "Series to analyse", "Zelig"), "From", "March 2000")


def test_undo_and_back_each_take_one_step(url, visit):
    visitor = visit(url).pick("Example", "Nile")
    visitor.page.go_back()
    with_upload(visitor.sees("United States").settle())
    unrelated = dated(noise(24), "Y").rename("Rain")
    visitor.upload(as_file(unrelated)).sees("This is a new analysis").settle()
    shows(visitor.click("Undo"), "Series to analyse", "Zelig").go("Compare")
    for way_back in (visitor.page.go_back, lambda: visitor.click("Undo")):
        shows(visitor.click("Yorick"), "Series to analyse", "Yorick")
        way_back()
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text("Compare")
        visitor.settle()
    shows(visitor.go("Data"), "Series to analyse", "Zelig")


def test_a_scenario_typed_down_its_column_is_kept_whole(url, visit):
    visitor = visit(f"{url}/forecast?v=1&example=seatbelts&{SCENARIO}&tab=scenario")
    page = visitor.sees("its own forecast").settle().page
    boxes = page.locator(".st-key-scenario-table input")

    def holds(*texts):
        for row, text in enumerate(texts):
            expect(boxes.nth(row)).to_have_value(text)

    boxes.first.click()
    page.keyboard.type("0.13\n0,14\no.15\n0.16\n-\n0.17\n")
    visitor.sees("“o.15” is not a number").sees("scenario (January 1985 to June 1985)")
    holds("0.1300", "0.1400", "o.15", "0.1600", "-", "0.1700")
    boxes.nth(2).click()
    page.keyboard.type("0.12\n\n0.11\n\n0.1\n", delay=60)  # now answers arrive between the keys
    typed = ("0.1300", "0.1400", "0.1200", "0.1600", "0.1100", "0.1700", "0.1000")
    holds(*typed)
    visitor.settle().page.reload()
    holds(*typed)


def test_a_link_with_data_holds_only_what_it_names(url, visit):
    sender = with_upload(visit(url)).pick("Series to analyse", "salary").go("Compare")
    sender.pick("Which series", "Series that I choose").pick("Series", "Zelig", exact=True)
    sender.pick("Series", "Yorick", exact=True).escape()
    sender.click("Remove salary").click("Share").toggle("Make a link with the data inside")
    address = (
        sender.sees("can read “Zelig” (")
        .sees("), “Yorick” (")
        .page.locator("code")
        .last.inner_text()
    )
    [snapshot] = link.from_params(dict(parse_qsl(urlsplit(address).query))).bundle().snapshots
    assert list(snapshot.series) == ["Zelig", "Yorick"] and "shop" not in str(snapshot)
    visitor = visit(address).sees("Yorick").go("Data").upload(as_file(shop()))
    visitor.sees("How the file was read").settle().pick("Series to analyse", "salary").page.reload()
    shows(visitor, "Series to analyse", "salary")
