"""Moving averages, and STL's windows and robustness."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.series import AWKWARD, example
from tests.ui.driver import App, study_of
from tsengine.app.content import decompose

R = json.loads((Path(__file__).parents[1] / "reference" / "several.json").read_text())


def test_moving_averages_match_r():
    yearly = ts.decompose(example("airline"), method="moving").trend
    assert yearly.iloc[6:14].to_list() == approx(R["average_of_12"])
    assert yearly.iloc[:6].isna().all() and yearly.iloc[-6:].isna().all()
    of_five = ts.decompose(example("airline"), method="moving", window=5).trend
    assert of_five.iloc[2:14].to_list() == approx(R["average_of_5"])


def test_robust_stl_with_its_own_windows_matches_r():
    """Nearly: statsmodels corrects the median in the original Fortran's robustness weights."""
    parts = ts.decompose(example("airline"), season_window=7, trend_window=31, robust=True)
    assert parts.trend.iloc[:14].to_list() == approx(R["robust_trend"], abs=0.01)
    assert parts.seasons[12].iloc[:14].to_list() == approx(R["robust_season"], abs=0.02)


def test_robust_stl_leaves_an_outlier_in_the_remainder():
    y = example("births").copy()
    y.iloc[80] += 50
    left = [ts.decompose(y, robust=robust).remainder.iloc[80] for robust in (False, True)]
    assert left[0] < 42 and left[1] == approx(50, abs=2)


@pytest.mark.parametrize(
    "options", [{"method": "moving", "window": 144}, {"season_window": 1}, {"trend_window": 12}]
)
def test_a_window_that_cannot_work_is_refused(options):
    with pytest.raises(ts.AnalysisError, match=r"window.*whole number"):
        ts.decompose(example("airline"), **options)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(
    "choices",
    [
        {"method": "moving"},
        {"method": "moving", "window": 5000},
        {"season_window": 3, "trend_window": 3, "robust": True},
    ],
)
def test_every_awkward_series_is_smoothed(name, choices):
    study = study_of(AWKWARD[name], **choices)
    finding = decompose.page(study).finding
    assert "undefined" not in finding and "nan" not in finding
    assert study.decomposition.trend.notna().any()


def test_the_options_show_only_once_their_method_is_chosen():
    app = App("decompose", example="airline")
    assert not app.test.number_input
    app.set("Method", "stl").set("Seasonal window", 7).set("Trend window", 31).set("Robust", True)
    assert app.study.decomposition.trend.iloc[0] == approx(R["robust_trend"][0], abs=0.01)
    app.set("Method", "moving").set("Window", 5)
    assert app.study.decomposition.trend.iloc[2] == approx(R["average_of_5"][0])


def test_a_missing_week_of_hours_leaves_the_trend_level():
    hours = pd.date_range("2025-01-06", periods=10 * 168, freq="h")
    y = pd.Series(100 + 15 * np.sin(hours.hour * np.pi / 12) - 14 * (hours.day_of_week > 4), hours)
    y.iloc[4 * 168 : 5 * 168] = np.nan
    assert ts.decompose(y).trend.to_numpy() == approx(96, abs=0.5)
