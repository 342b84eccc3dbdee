import pytest

from tests.bank_server import BankServer
from tsengine.app.ui import background
from tsengine.data.bank import api


@pytest.fixture(autouse=True, scope="session")
def no_real_bank(tmp_path_factory):
    """No test or fixture, of any scope, reaches the real Bank or the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TSENGINE_WORLDBANK_URL", "http://127.0.0.1:0/v2")  # nothing listens on 0
        patch.setenv("TSENGINE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setattr(api, "PAUSES", [0 for _ in api.PAUSES])
        patch.setattr(background, "PATIENCE", 120)  # so that a page ends with the Bank's answer
        yield


@pytest.fixture(autouse=True)
def empty_bank_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("TSENGINE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def bank(monkeypatch):
    """A running World Bank stand-in, which this process and its children are pointed at."""
    monkeypatch.setattr(api, "_quiet_until", {})
    with BankServer() as server:
        monkeypatch.setenv("TSENGINE_WORLDBANK_URL", server.url)
        yield server
