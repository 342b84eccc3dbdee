"""A stock Firefox, driven through WebDriver, since Playwright needs a build of its own."""

import contextlib
import subprocess

import requests

from tests.browser.driver import free_port, until

PREFERENCES = {
    "app.update.disabledForTesting": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # the tests' addresses are numeric, so nothing else is reached
    "network.proxy.type": 0,
}


class Firefox:
    def __init__(self, url):
        self.url = url

    def send(self, command, **body):
        reply = requests.post(f"{self.url}/{command}", json=body)
        if not reply.ok:
            raise requests.HTTPError(reply.text)
        return reply.json()["value"]

    def run(self, script):
        return self.send("execute/sync", script=script, args=[])

    def find(self, xpath):
        [element] = until(lambda: self.send("element", using="xpath", value=xpath)).values()
        return f"element/{element}"

    def sees(self, text):
        # A script gives None if its page is replaced meanwhile.
        until(lambda: text in (self.run("return document.body.innerText") or ""))

    def use_menu(self, script):
        """Do to the last `tab` what one of Firefox's own menus does, then turn to the last tab."""
        self.send("moz/context", context="chrome")
        self.run(f"const tab = gBrowser.tabs.at(-1); return (async () => {{ {script} }})()")
        self.send("moz/context", context="content")
        handles = requests.get(f"{self.url}/window/handles").json()["value"]
        self.send("window", handle=handles[-1])

    def use_menu_in_background(self, script):
        self.use_menu(f"""
            gBrowser.selectedTab = gBrowser.tabs[0];
            while (tab.linkedBrowser.docShellIsActive) await new Promise(requestAnimationFrame);
            {script}""")


@contextlib.contextmanager
def launch_firefox():
    port = free_port()
    command = ["geckodriver", f"--port={port}", "--allow-system-access", "--log=fatal"]
    options = {"moz:firefoxOptions": {"args": ["-headless"], "prefs": PREFERENCES}}
    with subprocess.Popen(command) as process, contextlib.ExitStack() as cleanup:
        cleanup.callback(process.terminate)
        driver = Firefox(f"http://127.0.0.1:{port}")
        until(lambda: requests.get(f"{driver.url}/status"))
        session = driver.send("session", capabilities={"alwaysMatch": options})["sessionId"]
        firefox = Firefox(f"{driver.url}/session/{session}")
        cleanup.callback(requests.delete, firefox.url)
        yield firefox
