"""Terms keep their dates when a model is given only part of the series."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.series import dated, noise
from tests.ui.driver import study_of
from tsengine.app.analysis import evaluation
from tsengine.app.analysis.choices import Analysis
from tsengine.app.analysis.study import Study


def every_fifth(length):
    return dated(100 + noise(length) + np.where(np.arange(length) % 5 == 1, 30, 0), "D")


@pytest.mark.parametrize("ignored", [0, 2])
def test_a_position_keeps_its_dates_when_the_first_are_ignored(ignored):
    y = every_fifth(100)
    dates = [str(stamp.date()) for stamp in y.index[:ignored]]
    terms = (ts.Dummy("position", (2,), 5),)
    study = study_of(y, family="least-squares", terms=terms, ignored=dates, horizon=3)
    assert study.forecast.centre.to_numpy() == approx([100, 130, 100], abs=1.5)


def test_a_position_keeps_its_dates_in_the_backtest_of_a_long_series():
    y = every_fifth(evaluation.LONGEST_BACKTEST + 2)
    terms = (ts.Dummy("position", (2,), 5),)
    study = study_of(y, family="least-squares", terms=terms, horizon=5)
    assert evaluation.track_record(study).table.loc[evaluation.OWN, "MAE"] < 1.5


def test_the_scenario_reaches_the_horizon_when_the_last_dates_are_ignored():
    choices = {"family": "arima", "terms": [ts.Regressor("CAN")], "horizon": 3}
    study = Study.open(Analysis().choose(ignored=["2016 to 2017"], **choices), {})
    assert study.outlook.values.index[-1] == study.forecast.index[-1] == pd.Period("2020")
