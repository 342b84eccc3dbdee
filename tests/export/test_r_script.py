"""Against the first and last rows that R printed for these very scripts."""

import json
import re

import numpy as np
import pytest

from tests.export.studies import NAMES, R_CASES, R_VALUES, code_of, named, uploaded
from tests.series import dated, noise
from tsengine.app.export.r_script import r_script

R = json.loads(R_VALUES.read_text())
# In standard errors. R starts a differenced model from a wide prior, and we from the exact one.
CLOSE = 0.005
# Where the script says that R's method is another: what it says, and how far the two may part.
OTHERWISE = {
    "default": ("residuals lost to differencing", 0.01),  # here they add 0.28% to σ
    "decay": ("cannot estimate a decay rate", 0.02),
    "early end": ("R treats them as known", 0.3),
    "another source": ("R treats them as known", 0.02),
    **dict.fromkeys(["ets", "holt-winters", "stl"], ("its numbers will differ", 0.7)),
    **dict.fromkeys(["long smoothing", "long theta"], ("its numbers will differ", 0.7)),
}


@pytest.mark.parametrize("name", R_CASES)
def test_r_gets_our_textbook_numbers(name):
    script = r_script(ours := R_CASES[name]())
    assert code_of(script) == R[name]["code"], "Run R again: python -m tests.reference.exports"
    if ours.analysis.model.family in (None, "combination"):
        assert "no equivalent of the combination" in script and "no calibrated" in script
        alone = ours.analysis.choose(family="arima", textbook=True)
        ours = ours.open(alone, ours.uploads)
    table, theirs = ours.forecast_table.iloc[[0, -1]], np.array(R[name]["first and last"], float)
    errors = table.pop("Standard error").to_numpy()[:, None]
    if "Forecast (median)" in table:  # which is all that R prints
        table = table.drop(columns="Forecast (mean)", errors="ignore")
    if theirs.shape[1] == 1:
        assert "R has no intervals" in script
        table = table.iloc[:, :1]
    warning, allowed = OTHERWISE.get(name, ("", CLOSE))
    assert warning in script
    assert (abs(table.to_numpy() - theirs) / errors).max() < allowed


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_in_strings_and_comments(name):
    def code(name):
        return re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', "", r_script(named(name, name))).split()

    assert code(name) == code("plain")
    assert r_script(named(name, name)).replace("\n", "").isprintable()


def test_a_long_series_is_written_whole_in_short_lines():
    ours = uploaded(dated(noise(20_000), "D").to_frame("y"), family="naive", periods=())
    script = r_script(ours)
    values = re.search(r"y <- ts\(c\((.*?)\)", script, re.S)[1].split(",")
    assert np.array(values, float) == pytest.approx(ours.y.to_numpy(), rel=1e-14)
    assert max(map(len, script.split("\n"))) <= 100
