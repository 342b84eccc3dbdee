"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import tsengine as ts
from tests.bank_server import MONTHLY, QUARTERLY

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
ARCHITECTURE = Path("docs/architecture.md")
CODES = {"DPANUSSPB": MONTHLY.code, "DP.DOD.DECD.CR.BC.CD": QUARTERLY.code}
NEED_A_CLUSTER = "Client("  # tests/many starts one, and makes the same call


def examples(page):
    blocks = re.findall(r"```python(.*?)```", page.read_text("utf-8"), re.S)
    return [block for block in blocks if NEED_A_CLUSTER not in block]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page) and page != ARCHITECTURE], ids=str
)
def test_the_examples_run_in_order(page, bank, tmp_path, monkeypatch, capsys):
    blocks, made = examples(page), {"ts": ts}
    ts.example("births")["births"].rename("Sales").to_csv(tmp_path / "sales.csv")
    monkeypatch.chdir(tmp_path)
    for block in blocks:
        for code, stand_in in CODES.items():
            block = block.replace(code, stand_in)
        exec(block, made)
    assert {"y", "data", "table"} & made.keys()
    assert "nan" not in capsys.readouterr().out.split()


NEW_MODEL_IN_USE = """
from tests.export.studies import page, run_python
from tests.ui.driver import App

app = App("forecast", params={"v": "1", "example": "nile", "family": "window", "width": "7"})
assert app.study.forecast.centre.iloc[0] == app.study.y.iloc[-7:].mean()
assert "Recent average" in app.go("model").finding and app.params["width"] == "7"
assert run_python(app.study)["table"].equals(app.study.forecast_table)
assert "Values averaged" in page(app.study).text
"""


def test_the_recipe_for_a_new_model_is_true(tmp_path):
    for name in ("tsengine", "pages", "tests"):
        shutil.copytree(name, tmp_path / name)
    shutil.copy("app.py", tmp_path)
    models = tmp_path / "tsengine" / "models"
    (models / "window.py").write_text(textwrap.dedent(examples(ARCHITECTURE)[0]), "utf-8")
    listed = (
        (models / "registry.py").read_text("utf-8").replace("    Mean,\n", "    Mean, Window,\n")
    )
    imported = "from tsengine.models.window import Window\n"
    (models / "registry.py").write_text(imported + listed, "utf-8")
    subprocess.run([sys.executable, "-c", NEW_MODEL_IN_USE], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\(([\w./]+)[#)]", text):
        assert (page.parent / target).exists(), target
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", text):
        assert Path(name).exists() or Path("tsengine", name).exists() or "name.py" in name, name


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./]*)#([^)]+)\)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.+)", text.lower(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
