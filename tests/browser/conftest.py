import json
import shutil
import sys

import pytest

from tests.browser.driver import FLAGS, PATIENCE, ROOT, Visitor, launch_chromium, require, serving


@pytest.fixture(scope="module")
def chromium():
    require("chromium")
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """Opens an address in a new browser context, which shares nothing with any other."""
    visitors = []

    def open_address(address):
        visitors.append(Visitor(chromium, address))
        return visitors[-1]

    yield open_address
    for visitor in visitors:
        visitor.page.context.close()
        assert not visitor.outside_requests


@pytest.fixture
def start():
    """Starts a fresh server from the checkout."""
    return lambda port=None: serving(
        [sys.executable, "-m", "streamlit", "run", "app.py"], ROOT, port
    )


@pytest.fixture(scope="session")
def url():
    """The address of a server that the tests share."""
    with serving([sys.executable, "-m", "streamlit", "run", "app.py"], ROOT) as server:
        yield server.url


@pytest.fixture
def reopenable(chromium, tmp_path):
    """A profile, and a function that closes a page of it and does what Ctrl+Shift+T does.

    Playwright cannot press those keys, so an extension stands in for them.
    """
    manifest = {"manifest_version": 3, "name": "reopen", "version": "1"}
    manifest |= {"permissions": ["sessions"], "background": {"service_worker": "worker.js"}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "worker.js").write_text("")
    with chromium.browser_type.launch_persistent_context(
        "",
        executable_path=shutil.which("chromium"),
        args=[*FLAGS, f"--load-extension={tmp_path}"],
        ignore_default_args=["--disable-extensions"],
    ) as profile:
        profile.set_default_timeout(PATIENCE)
        [worker] = profile.service_workers or [profile.wait_for_event("serviceworker")]

        def close_and_reopen(page):
            page.close()
            with profile.expect_page() as reopened:
                worker.evaluate("chrome.sessions.restore()")
            return reopened.value

        yield profile, close_and_reopen
