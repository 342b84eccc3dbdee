import sys

import pytest

from tests.browser.driver import ROOT, Visitor, launch_chromium, require, serving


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
