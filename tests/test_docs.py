"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import tsengine as ts
from tests.bank_server import MONTHLY, QUARTERLY

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
CODES = {"DPANUSSPB": MONTHLY.code, "DP.DOD.DECD.CR.BC.CD": QUARTERLY.code}
NEED_A_CLUSTER = "Client("  # tests/many starts one, and makes the same call


def examples(page):
    blocks = re.findall(r"```python(.*?)```", page.read_text("utf-8"), re.S)
    return [block for block in blocks if NEED_A_CLUSTER not in block]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=str)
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


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\(([\w./]+)[#)]", text):
        assert (page.parent / target).exists(), target
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", text):
        assert Path(name).exists() or Path("tsengine", name).exists() or "name.py" in name, name


def test_every_public_name_is_documented():
    text = Path("docs/api.md").read_text("utf-8")
    assert [name for name in ts.__all__ if f"ts.{name}" not in text] == []
