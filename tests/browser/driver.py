"""A real server and real Chromium, for the browser tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 120_000  # ms: a first fit may have to compile the kernel
FLAGS = ["--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=PATIENCE)


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")


def until(condition):
    """Wait for a true result, through any failure to connect."""
    deadline = time.monotonic() + PATIENCE / 1000
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    raise TimeoutError


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def serving(command, folder, port=None, flags=("--server.address=127.0.0.1",), base=""):
    """Yields the process, with its address as `url`."""
    port = port or free_port()
    process = subprocess.Popen(
        [*command, f"--server.port={port}", "--server.headless=true", *flags], cwd=folder
    )
    process.port, process.url = port, f"http://127.0.0.1:{port}{base}"
    try:
        for _ in range(2400):
            assert process.poll() is None, "the server stopped"
            with contextlib.suppress(OSError):
                urllib.request.urlopen(f"{process.url}/_stcore/health").close()
                break
            time.sleep(0.025)
        yield process
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def launch_chromium():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # it is lighter
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


class Visitor:
    def __init__(self, browser, address):
        self.page = browser.new_page()  # 1280 by 720, in a context of its own
        self.page.set_default_timeout(PATIENCE)
        self.outside_requests = []
        self.page.on("request", self._watch)
        self.page.goto(address)
        self.page.get_by_role("heading", level=1).wait_for()
        self.settle()

    def _watch(self, request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            self.outside_requests.append(request.url)

    def settle(self):
        """Until the script has been still for a moment."""
        idle = self.page.locator('[data-test-script-state="notRunning"]')
        for _ in range(3):
            self.page.wait_for_timeout(120)
            idle.wait_for()
        assert not self.page.get_by_test_id("stException").count()
        assert not self.page.get_by_text("our fault").count()
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def toggle(self, label):
        self.page.get_by_text(label, exact=True).click()
        return self.settle()

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)
        return self.settle()

    def pick(self, label, option, exact=False):
        box = self.page.get_by_role("combobox", name=label, exact=exact or len(label) == 1).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def type(self, label, text):
        box = self.page.locator(f'input[aria-label="{label}"]')
        box.fill(text)
        box.press("Enter")
        return self.settle()

    def escape(self):
        """Close a list or a popover, and wait for what is below it to stop moving."""
        self.page.keyboard.press("Escape")
        return self.settle()

    def upload(self, path):
        self.page.locator("input[type=file]").last.set_input_files(path)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).last.click()
        return download.value

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        return self

    def sees_chart(self):
        expect(self.page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=0.7)
        return self

    @property
    def finding(self):
        return self.page.get_by_role("heading", level=5).inner_text().strip()
