import runpy
import sys
from types import ModuleType

import pytest

from tsengine.compiled import compiling

SOURCE = """
from tsengine.compiled.compiling import entry_point

@entry_point
def share(part, whole):
    if whole == 0:
        raise ValueError("no whole")
    return part / whole
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Each call gives the function as a new process would have it, with its cache in tmp_path."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setitem(sys.modules, "sample", ModuleType("sample"))
    (tmp_path / "sample.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "sample.py"), run_name="sample")["share"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_cache_file_is_replaced(start, tmp_path, suffix, kept):
    start()(1, 2)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    content = file.read_bytes()
    damaged = content[: int(kept * len(content))]
    file.write_bytes(damaged)
    assert start()(1, 4) == 0.25
    assert file.read_bytes() != damaged
    repaired = file.stat().st_mtime_ns
    assert start()(1, 4) == 0.25
    assert file.stat().st_mtime_ns == repaired


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_cannot_be_written_is_done_without(start, tmp_path, suffix):
    start()(1, 2)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()  # which stops even root from writing it
    assert start()(1, 4) == 0.25


def test_the_functions_own_error_still_reaches_the_caller(start):
    with pytest.raises(ValueError, match="no whole"):
        start()(1, 0)


def test_a_server_is_asked_once_before_a_function_is_loaded(start, monkeypatch):
    found = []
    monkeypatch.setattr(compiling, "before_loading", lambda is_on_disk: found.append(is_on_disk()))
    for share in (start(), start()):
        share(1, 2)
        share(1, 4)
    assert found == [False, True]
