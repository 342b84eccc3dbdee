import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import NAMES, SPREAD, named, run_python, study, uploaded
from tests.series import AWKWARD, dated, noise
from tsengine import relate
from tsengine.app.analysis import totalling
from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.sources import PASTED
from tsengine.app.export.python_script import python_script
from tsengine.app.sharing.saved import restore, save

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("name", SPREAD)
def test_the_script_gets_the_numbers_of_the_study(name, capsys):
    made = run_python(ours := SPREAD[name]())
    pd.testing.assert_frame_equal(made["table"], ours.forecast_table, rtol=1e-9)
    pd.testing.assert_frame_equal(made["gram"].table, ours.correlogram.table)
    if "totals" in made:
        pd.testing.assert_frame_equal(made["totals"], totalling.table(ours), rtol=1e-9)
    assert made["parts"].finding == ours.decomposition.finding
    assert made["tests"].verdict == ours.stationarity(ours.differenced).verdict
    assert made["table"].to_string() in capsys.readouterr().out


def test_the_script_leaves_a_jump_to_its_term_as_the_default_does():
    y = dated(100 + noise(60) + np.where(np.arange(60) < 40, 0, 30), "Y", "1960")
    ours = uploaded(y.to_frame("y"), terms=(ts.Intervention("step", "2000"),))
    made = run_python(ours)
    assert not made["assumed"].adjusted_segments
    pd.testing.assert_frame_equal(made["table"], ours.forecast_table, rtol=1e-9)


def test_it_uses_only_public_names_and_stays_short():
    whole = python_script(SPREAD["scenario"]())
    script, relationship = whole.split("from tsengine import relate\n")
    assert set(re.findall(r"\bts\.(\w+)", whole)) <= set(ts.__all__)
    assert set(re.findall(r"\brelate\.(\w+)", relationship)) <= set(relate.__all__)
    assert relationship.count("\n") < 15
    assert re.findall(r"^(?:import|from) .*", script, re.M) == ["import tsengine as ts"]
    assert script.count("\n") < 50


def test_the_world_bank_is_asked_again(bank):
    source = Source(kind="bank", indicators=("NY.GDP.PCAP.CD",), countries=("USA",))
    ours = study(source.but(years=(1970, 2011)), family="drift")
    assert "ts.worldbank(" in python_script(ours)
    pd.testing.assert_frame_equal(run_python(ours)["table"], ours.forecast_table)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("file", ["data.csv", PASTED])
def test_a_column_name_stays_text(name, file):
    made = run_python(ours := named(name, file))
    assert "ran" not in made
    assert made["y"].name == ours.y.name
    pd.testing.assert_frame_equal(made["table"], ours.forecast_table)


@pytest.mark.parametrize("file", [NAMES[4] + "a", NAMES[5], "../up/a.csv", r"C:\data\a.csv"])
def test_a_file_is_read_by_its_bare_name(file):
    ours = uploaded(dated(9 + noise(30)).to_frame("sales"), file, family="naive")
    made = run_python(ours)
    assert "ran" not in made and "Put this file" in python_script(ours)
    assert made["y"].equals(ours.y)


@pytest.mark.parametrize("name", ["gaps", "holidays", "no dates", "ten minutes", "tiny"])
def test_a_saved_analysis_has_no_file_so_its_values_are_written_in(name):
    ours = restore(save(uploaded(AWKWARD[name].to_frame("y"), family="drift")))
    assert "ts.read" not in python_script(ours)
    assert run_python(ours)["table"].equals(ours.forecast_table)


def test_written_values_keep_their_time_zone():
    ours = uploaded(dated(9 + noise(60), "h", "2021-03-27").to_frame("y"), PASTED, family="naive")
    zoned = {"y": ours.y.tz_localize("UTC").tz_convert("Europe/Paris")}
    ours = replace(ours, datasets={ours.analysis.source: replace(ours.dataset, series=zoned)})
    assert run_python(ours)["table"].index.equals(ours.forecast.index)


def test_a_model_that_cannot_be_fitted_leaves_the_other_steps():
    ours = study("nile", family="holt-winters")
    assert "# This step was skipped. Holt–Winters needs seasonality" in python_script(ours)
    assert run_python(ours)["parts"].finding == ours.decomposition.finding


def test_the_manual_runs_and_names_the_whole_api():
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    made = {}
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.S)), made)
    assert [name for name in ts.__all__ if not re.search(rf"\bts\.{name}\b", manual)] == []
    assert made["airline"].loglik == pytest.approx(244.70, abs=0.01)
    assert made["textbook"].centre.iloc[0] == pytest.approx(450.4, abs=0.05)
    assert made["by_steps"].table().equals(made["default"].table())


@pytest.mark.parametrize(
    "source, choices",
    [
        ("presidents", {"ignored": ("1952", "1974Q4"), "discount": False, "upper": 90.0}),
        ("nile", {"nature": "rate"}),
        ("sunspots", {"nature": "sparse"}),
        ("gdp", {"nature": "cumulative", "ignored": ("2017",)}),
    ],
)
def test_the_script_carries_what_was_overruled(source, choices):
    ours = study(source, **choices)
    made = run_python(ours)
    assert made["assumed"].finding == ours.modelled.assumptions.finding
    pd.testing.assert_frame_equal(made["table"], ours.forecast_table)
