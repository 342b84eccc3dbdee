"""Keeping and copying in frames, on plain http and in Firefox."""

import contextlib
import html
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.driver import require, until
from tests.browser.firefox import launch_firefox
from tests.browser.test_keeping import as_file, shop

HAS_THE_FILE = "sessionStorage.tsengine?.includes('secret shop')"


@contextlib.contextmanager
def course_page(frame):
    """Serves a page of another origin, with a frame whose attributes may be changed."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            attributes = " ".join(f'{name}="{html.escape(text)}"' for name, text in frame.items())
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<iframe width=1200 height=700 {attributes}></iframe>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", ["", "app"])
def test_a_frame_keeps_the_upload_until_its_tab_is_closed(url, reopenable, name):
    profile, close_and_reopen = reopenable
    frame = {"src": url, "name": name}
    with course_page(frame) as address:
        page = profile.new_page()
        page.goto(address)
        app = page.frame_locator("iframe")
        app.locator("input[type=file]").first.set_input_files(as_file(shop()))
        page.frames[1].wait_for_function(HAS_THE_FILE)
        frame["src"] = page.frames[1].url
        page.reload()
        expect(app.get_by_text("How the file was read")).to_be_visible()
        page = close_and_reopen(page)
        expect(page.frame_locator("iframe").get_by_text("This link needs its file")).to_be_visible()
        assert not page.frames[1].evaluate(HAS_THE_FILE)


def test_copy_works_without_the_clipboard_api_as_on_plain_http(url, visit):
    visitor = visit(f"{url}/?v=1&example=airline")
    page = visitor.page
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.reload()
    link = visitor.click("Share").page.locator("code").last
    link.hover()
    address = link.inner_text()
    visitor.click("Copy to clipboard").escape()
    box = visitor.click("Your file", "radio").page.get_by_label("Or paste data")
    box.press("ControlOrMeta+V")
    expect(box).to_have_value(address)


def test_firefox_keeps_the_upload_in_an_unloaded_tab_but_not_in_a_closed_one(url, tmp_path):
    require("firefox")
    require("geckodriver")
    shop().to_csv(file := tmp_path / "secret shop.csv")
    with launch_firefox() as firefox:
        firefox.send("window", handle=firefox.send("window/new", type="tab")["handle"])
        firefox.send("url", url=url)
        firefox.send(firefox.find("//input[@type='file']") + "/value", text=str(file))
        until(lambda: firefox.run(f"return {HAS_THE_FILE}"))
        firefox.send("refresh")
        firefox.sees("How the file was read")
        firefox.use_menu_in_background(
            "await gBrowser.explicitUnloadTabs([tab]); gBrowser.selectedTab = tab"
        )
        firefox.sees("How the file was read")
        firefox.use_menu("gBrowser.removeTab(tab)")
        firefox.use_menu("SessionStore.undoCloseTab(window, 0)")
        firefox.sees("This link needs its file")
