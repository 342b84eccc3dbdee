"""CI runs these twice: without the extra, and then with it and the real network."""

import os
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

import tsengine as ts
from tests.series import AWKWARD, example
from tests.ui.driver import App
from tsengine.models.neural import interpolate
from tsengine.results.distributions import Mapped, StudentT

HAS_EXTRA = find_spec("chronos") is not None or "TSENGINE_TEST_NEURAL" in os.environ
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="the neural extra is not installed")


@pytest.mark.skipif(HAS_EXTRA, reason="the neural extra is installed")
def test_without_the_extra_the_page_says_how_to_get_it():
    app = App("forecast", example="airline", family="chronos")
    assert 'pip install ".[neural]"' in app.text
    assert not app.set("Model", "naive").errors


@needs_extra
def test_the_quantiles_are_the_network_s():
    from chronos import Chronos2Pipeline

    y = example("airline")
    network = Chronos2Pipeline.from_pretrained("amazon/chronos-2")
    (theirs,), _ = network.predict_quantiles([y.to_numpy(copy=True)], 24, [0.1, 0.5, 0.9])
    fan = ts.calibrated(ts.fit(y, "chronos"), 24)
    assert_allclose([fan.quantile(p) for p in (0.1, 0.5, 0.9)], theirs[0].T, rtol=1e-4)
    assert_allclose(fan.paths(20_000).quantile(0.9, axis=1), fan.quantile(0.9), rtol=0.01)
    assert_allclose(fan.probability(fan.quantile(0.9)[0])["at"].iloc[0], 0.1)


@needs_extra
def test_it_is_one_more_model_on_every_page():
    app = App("model", example="nile", family="chronos", horizon=5)
    assert app.finding.startswith("Chronos-2") and not app.errors
    scores = app.go("forecast").choose(tab="backtest").table("MASE")["MASE"]
    assert scores["In use: Chronos-2"] < 1.1 * scores["Naive"]


@needs_extra
@pytest.mark.parametrize("name", AWKWARD)
def test_every_awkward_series_gets_a_finite_fan(name):
    fan = ts.fit(AWKWARD[name], "chronos").forecast(9)
    assert np.isfinite(fan.table()).all(axis=None)
    assert name != "constant" or (fan.interval(95) == 42.5).all(axis=None)


@needs_extra
def test_a_folder_without_the_model_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("TSENGINE_CHRONOS", str(tmp_path))
    with pytest.raises(ts.AnalysisError, match="TSENGINE_CHRONOS"):
        ts.fit(example("nile"), "chronos")


def test_given_quantiles_are_joined_and_extended_by_straight_lines():
    scores = np.array([-1.0, 0.0, 2.0])
    quantiles = np.array([[0.0, 10.0], [1.0, 20.0], [5.0, 30.0]])
    copula = StudentT(np.zeros(2), np.ones(2), np.array([1.0, 0.0]))
    fan = Mapped(copula, lambda normal: interpolate(normal, scores, quantiles))
    assert fan.quantile(ndtr(1)) == pytest.approx([3, 25])
    assert fan.quantile(ndtr(np.array([-3, 4]))) == pytest.approx([-2, 40])
    paths = fan.paths(20_000, np.random.default_rng(0))
    assert np.median(paths, axis=0) == pytest.approx([1, 20], abs=0.2)
