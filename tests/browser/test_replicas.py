import contextlib
import re
import subprocess
import sys

import requests

from tests.browser.driver import ROOT, free_port, require, serving, until
from tests.browser.test_walkthrough import BIRTHS

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def nginx(folder, ports):
    """With the manual's own configuration, logging which replica answers."""
    http = re.search(r"```nginx(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.S)[1]
    for written, port in ports.items():
        http = http.replace(f":{written};", f":{port};")
    http = http.replace("access_log off;", f"access_log {folder}/log replica;")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in TEMPORARY)
    start = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    start += f" error_log {folder}/errors;"
    text = f"{start} http {{ {paths} access_log off; log_format replica $upstream_addr; {http} }}"
    (folder / "nginx.conf").write_text(text)
    command = ["nginx", "-e", folder / "errors", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            yield f"http://127.0.0.1:{ports[8080]}/tsengine/"
        finally:
            process.kill()


def test_a_reload_restores_the_analysis_when_its_replica_dies(visit, tmp_path, monkeypatch):
    require("nginx")
    monkeypatch.setenv("STREAMLIT_SERVER_COOKIE_SECRET", "the same on both")
    command = [sys.executable, "-c", "from tsengine.app.ui.launch import main; main()"]
    options = {"flags": ["--server.baseUrlPath=tsengine"], "base": "/tsengine"}
    ports = {written: free_port() for written in (8080, 8501, 8502)}
    with (
        nginx(tmp_path, ports) as address,
        serving(command, ROOT, ports[8501], **options) as one,
        serving(command, ROOT, ports[8502], **options) as two,
    ):
        visitor = visit(address).pick("Example", "Airline").go("Forecast")
        finding = visitor.type("Steps ahead", "5").sees("May 1961").finding
        [used] = set((tmp_path / "log").read_text().split())
        (one if used.endswith(str(one.port)) else two).kill()
        visitor.page.reload()
        visitor.sees(finding).sees_chart().settle()
        visitor.go("Data").click("Your file", "radio").upload(BIRTHS).sees("168 values")


def test_nginx_logs_no_link_and_redirects_to_no_port_of_its_own(tmp_path):
    require("nginx")
    with nginx(tmp_path, {written: free_port() for written in (8080, 8501, 8502)}) as address:
        until(lambda: requests.get(f"{address}?data=private").status_code == 502)
        moved = requests.get(f"{address.rstrip('/')}?data=private", allow_redirects=False)
    assert moved.headers["Location"] == "/tsengine/?data=private"
    assert "private" not in (tmp_path / "errors").read_text()
