import importlib
import pkgutil

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import example, noise
from tests.ui.driver import App, study_of
from tsengine import models
from tsengine.data.series import Seasons
from tsengine.models import registry
from tsengine.models.family import Family

DAYS = pd.date_range("2024-01-01", periods=140)
DAILY = pd.Series(np.exp(np.arange(140) / 40 + (DAYS.day_of_week == 5) + noise(140) / 20), DAYS)
SHORT = example("airline").iloc[:22]
SPECIAL = {"calendar": DAILY, "shrunk-season": SHORT}


def subclasses(kind):
    for each in kind.__subclasses__():
        yield each
        yield from subclasses(each)


def test_every_family_with_a_key_is_registered():
    for module in pkgutil.walk_packages(models.__path__, "tsengine.models."):
        importlib.import_module(module.name)
    keyed = {each for each in subclasses(Family) if hasattr(each, "key")}
    assert keyed == set(registry.FAMILIES.values())


@pytest.mark.parametrize("key", [key for key in registry.FAMILIES if key != "chronos"])  # an extra
def test_every_family_fits_by_its_key(key):
    fit = ts.fit(SPECIAL.get(key, example("births")), key)
    assert np.isfinite(fit.forecast(3).table()).all(axis=None)


@pytest.mark.parametrize(
    ("key", "function"), [("calendar", ts.calendar_model), ("shrunk-season", ts.shrunk_season)]
)
def test_a_key_and_its_function_give_one_forecast(key, function):
    y = SPECIAL[key]
    assert ts.fit(y, key).forecast(7).table().equals(function(y).forecast(7).table())


def test_a_family_is_offered_only_for_series_that_it_applies_to():
    def offered(y, period=None):
        return {each.key for each in registry.offered(y, period)} & SPECIAL.keys()

    assert offered(DAILY) == {"calendar"}
    assert offered(SHORT) == {"shrunk-season"}
    assert offered(example("births")) == offered(DAILY, 7) == offered(SHORT, 4) == set()


def test_backtests_leave_out_the_families_for_special_series():
    tried = {each.key for each in registry.applicable(Seasons((7,))) if each.is_candidate}
    assert "combination" in tried and not tried & SPECIAL.keys()


@pytest.mark.parametrize("transform", [None, ts.Transform()])
def test_the_calendar_model_picks_its_transform_unless_one_is_chosen(transform):
    got = ts.forecaster("calendar", transform=transform, calibrate=False)(DAILY, 7)
    own = ts.calendar_model(DAILY, rescale=transform is None).forecast(7)
    np.testing.assert_allclose(got.quantile(0.9), own.quantile(0.9), rtol=1e-6)


@pytest.mark.parametrize("key", SPECIAL)
def test_a_link_can_name_a_family_for_special_series(key):
    named = App("forecast", study_of(SPECIAL[key], family=key))
    assert named.params["family"] == key and not named.errors
    assert named.study.fit.name == ts.fit(SPECIAL[key], key).name
    opened = App("model", params={"v": "1", "example": "births", "family": key})
    assert opened.study.analysis.model.family == key
    assert ("calendar model needs" if key == "calendar" else "is used instead") in opened.text
