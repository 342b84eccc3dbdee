import time
from email.utils import formatdate

import pytest

from tests.bank_server import UPDATED
from tsengine import AnalysisError, worldbank
from tsengine.data.bank import BankUnreachable, api, cache

GDP = "NY.GDP.PCAP.CD"
PASSING_FAULTS = ["502", "html", "not-a-list", "cut", "no-rows"]


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_retried(bank, fault):
    bank.fail(fault, times=2)
    assert len(worldbank(GDP, "USA")["USA"]) == 65
    assert len(bank.requests) == 3


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_lasting_fault_ends_after_three_tries_and_is_not_cached(bank, fault):
    bank.fail(fault)
    with pytest.raises(BankUnreachable, match="bundled extract") as caught:
        worldbank(GDP, "USA")
    assert len(bank.requests) == 3
    assert "127.0.0.1" not in str(caught.value)
    bank.recover()
    assert list(worldbank(GDP, "USA")) == ["USA"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("empty", "no values"),
        ("zero-pages", "no values"),
        ("archived", "archived"),
        ("invalid", "error 120"),
    ],
)
def test_refusals_and_empty_replies_are_explained_and_not_cached(bank, fault, message):
    bank.fail(fault, times=1)
    with pytest.raises(AnalysisError, match=message):
        worldbank(GDP, "USA")
    assert list(worldbank(GDP, "USA")) == ["USA"]


def test_a_byte_order_mark_is_no_fault(bank):
    bank.fail("bom")
    assert list(worldbank(GDP, "USA")) == ["USA"]
    assert len(bank.requests) == 1


def test_silence_times_out_once_and_is_remembered_for_a_while(bank, monkeypatch):
    assert api.TIMEOUT[1] > 45
    bank.fail("hang")
    with monkeypatch.context() as patch:
        patch.setattr(api, "TIMEOUT", (5, 0.2))
        with pytest.raises(BankUnreachable, match="in time"):
            worldbank(GDP, "USA")
    assert len(bank.requests) <= 1
    bank.recover()
    with pytest.raises(BankUnreachable, match="in time"):
        worldbank(GDP, "USA")
    assert list(worldbank(GDP, "CAN")) == ["CAN"]  # other requests are still made
    cache._timed_out.expire(time.monotonic() + cache.TIMED_OUT_SECONDS)
    assert list(worldbank(GDP, "USA")) == ["USA"]


@pytest.mark.parametrize(("header", "seconds"), [("20", 20), ("soon", 0)])
def test_a_short_retry_after_is_waited_for(bank, monkeypatch, header, seconds):
    sleeps = []
    monkeypatch.setattr(api.time, "sleep", sleeps.append)
    bank.retry_after = header
    bank.fail("429", times=1)
    assert list(worldbank(GDP, "USA")) == ["USA"]
    assert sum(sleeps) == pytest.approx(seconds, abs=5)


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_stops_every_request(bank, as_date):
    bank.retry_after = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    bank.fail("429", times=1)
    for country in ("USA", "CAN"):
        with pytest.raises(BankUnreachable, match="pause of 10 minutes"):
            worldbank(GDP, country)
    assert len(bank.requests) == 1


def test_no_connection():
    with pytest.raises(BankUnreachable, match="connection failed"):
        worldbank(GDP, "USA")


def test_a_bank_stuck_on_the_first_page_does_not_loop(bank):
    bank.page_size = 40
    bank.fail("first-page")
    with pytest.raises(BankUnreachable, match="reply was incomplete"):
        worldbank(GDP, "USA")


@pytest.mark.parametrize("fault", ["empty", "no-rows", "502"])
def test_a_lost_page_never_shortens_the_series(bank, fault):
    bank.page_size = 30
    bank.fail(fault, times=1, after=1)
    assert worldbank(GDP, "USA")["USA"].count() == 65


def test_an_update_between_pages_restarts_the_download(bank):
    bank.page_size = 40
    bank.fail("new-vintage", times=1, after=1)
    assert bank.updated == UPDATED
    assert "2025-07-02" in worldbank(GDP, "USA").credit
    assert len(bank.requests) == 4
