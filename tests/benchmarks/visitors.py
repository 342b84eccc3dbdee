"""Servers on loopback, and visitors who speak Streamlit's own protocol to them."""

import asyncio
import os
import re
import sys
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
import requests
from scipy.signal import lfilter
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from tests.browser.driver import ROOT, serving
from tests.links import readable_params
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload

STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
APP = [*STREAMLIT, "app.py"]
BARE = [
    *STREAMLIT,
    str(ROOT / "tests/benchmarks/bare.py"),
    "--browser.gatherUsageStats=false",
    "--runner.postScriptGC=false",  # as the app has it
]
PERIODS = {"MS": (12,), "D": (7, 365.25), "h": (24, 168), "min": (1440,)}
PATIENCE = 600  # seconds


def everyday(count, frequency, gaps=0, seed=None):
    """A positive series with its seasons, a wandering level and autocorrelated noise."""
    random = np.random.default_rng(seed)
    values = 300 + lfilter([1], [1, -0.7], random.normal(0, 3, count))
    values += random.normal(0, 20 / count**0.5, count).cumsum()
    for period in PERIODS[frequency]:
        values += random.uniform(5, 20) * np.sin(2 * np.pi * np.arange(count) / period)
    values[random.choice(np.arange(5, count - 5), gaps, replace=False)] = np.nan
    dates = pd.date_range(end="2025-12-01", periods=count, freq=frequency, name="date")
    return pd.Series(values.round(2), dates, name="y")


@contextmanager
def bare_server():
    with tempfile.TemporaryDirectory() as folder, serving(BARE, folder) as server:
        yield server


@contextmanager
def app_server():
    os.environ["TSENGINE_WORLDBANK_URL"] = "http://127.0.0.1:0/v2"
    with serving([*APP, "--server.enableXsrfProtection=false"], ROOT) as server:
        yield server


def megabytes(server):
    """Resident memory now, and at its peak."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    kibibytes = [int(re.search(rf"{name}:\s*(\d+)", status)[1]) for name in ("VmRSS", "VmHWM")]
    return [round(size * 1024 / 1e6) for size in kibibytes]


def cpu_seconds(server):
    times = psutil.Process(server.pid).cpu_times()
    return times.user + times.system


@asynccontextmanager
async def visiting(server, query=""):
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    async with connect(address, max_size=None, ping_interval=None) as socket:
        yield WireVisitor(server, socket, query)


class WireVisitor:
    def __init__(self, server, socket, query):
        self.server = server
        self.socket = socket
        self.query = query
        self.received = b""  # all of the latest page
        self.errors = []
        self.uploader = None
        self.buttons = {}  # their ids, by label
        self.file = b""  # the latest download

    async def ask(self, page, widgets=()):
        request = BackMsg()
        request.rerun_script.page_name = page
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend(widgets)
        await self.socket.send(request.SerializeToString())

    async def show(self, page, widgets=()):
        """The seconds until the page is complete."""
        start = time.perf_counter()
        await self.ask(page, widgets)
        self.errors = []
        self.file = b""
        parts = []
        while True:
            message = await self._receive()
            parts.append(message.SerializeToString())
            element = message.delta.new_element
            assert not element.HasField("exception")
            if element.alert.format == element.alert.ERROR:
                self.errors.append(element.alert.body)
            if element.HasField("file_uploader"):
                self.uploader = element.file_uploader.id
            if element.HasField("button"):
                self.buttons[element.button.label] = element.button.id
            if element.HasField("bidi_component") and element.bidi_component.bytes:
                self.file = element.bidi_component.bytes.partition(b"\n")[2]
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            is_over = message.HasField("script_finished")
            if is_over and message.script_finished == message.FINISHED_SUCCESSFULLY:
                self.received = b"".join(parts)
                return time.perf_counter() - start

    async def click(self, page, label):
        return await self.show(page, [WidgetState(id=self.buttons[label], trigger_value=True)])

    async def download(self, page, label):
        """Click the button, and return the file, which comes with the page as for a browser."""
        await self.click(page, label)
        assert self.file, self.errors
        return self.file

    async def upload(self, content, **choices):
        """The seconds until the file is read and shown."""
        return await self.show("", [await self.send_file(content, **choices)])

    async def send_file(self, content, **choices):
        """Open a link with these choices, and send the file that it asks for. Gives the widget."""
        source = Source(kind="file", digest=Upload("data.csv", content).digest)
        self.query = urlencode(readable_params(Analysis(source=source).choose(**choices)))
        await self.show("")
        request = BackMsg()
        request.file_urls_request.file_names.append("data.csv")
        await self.socket.send(request.SerializeToString())
        message = await self._receive()
        while not message.HasField("file_urls_response"):
            message = await self._receive()
        (place,) = message.file_urls_response.file_urls
        files = {"file": ("data.csv", content)}
        address = self.server.url + place.upload_url
        (await asyncio.to_thread(requests.put, address, files=files)).raise_for_status()
        widget = request.rerun_script.widget_states.widgets.add(id=self.uploader)
        widget.file_uploader_state_value.uploaded_file_info.add(file_id=place.file_id)
        return widget

    async def _receive(self):
        return ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), PATIENCE))
