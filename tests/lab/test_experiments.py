import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import linregress
from statsmodels.tsa.stattools import adfuller

import tsengine as ts
from tsengine.app.analysis.choices import GROUPS, Analysis, Source
from tsengine.app.analysis.sources import load, source_of, truth
from tsengine.app.analysis.study import Study
from tsengine.app.content.lab import page
from tsengine.errors import AnalysisError
from tsengine.lab import experiments
from tsengine.lab.experiments import run
from tsengine.lab.settings import GUESSES, KINDS, Lab, mystery_of, process_of


def test_dickey_fuller_holds_its_level_where_the_t_test_fails():
    result = experiments.sampling(Lab(phi=1, steps=100, runs=10_000))
    assert 0.04 < result.dickey_fuller_rejects < 0.06
    assert 0.42 < result.t_rejects < 0.49
    assert result.estimates.mean() == pytest.approx(1 - 5.3 / 100, abs=0.003)


def test_the_first_run_is_the_series_sent_on_and_agrees_with_statsmodels():
    lab = Lab(experiment="sampling", runs=1000)
    oracle = adfuller(load(source_of(lab), {})["y"], 0, autolag=None, result_object=True)
    assert run(lab).statistics[0] == pytest.approx(oracle.statistic)
    assert run(lab).dickey_fuller_limit == pytest.approx(oracle.critical_values["5%"])


@pytest.mark.parametrize("phi", [-0.6, 0.0, 0.5])
def test_the_bias_is_kendalls(phi):
    result = experiments.sampling(Lab(phi=phi))
    assert result.estimates.mean() - phi == pytest.approx(-(1 + 3 * phi) / 100, abs=0.003)
    assert result.dickey_fuller_rejects > 0.99


def test_independent_walks_look_related_until_differenced():
    result = experiments.spurious(Lab(steps=100, runs=10_000))
    assert 0.73 < result.related("Levels") < 0.79
    assert 0.04 < result.related("Differences") < 0.06
    first = linregress(*result.pair[::-1])
    assert result.statistics["Levels"][0] == pytest.approx(first.slope / first.stderr)


def test_a_random_walks_variance_equals_its_step_number():
    result = experiments.stationarity(Lab(process="walk", drift=0.1, apart=5, length=100))
    steps = np.arange(1, 101)
    assert_allclose(result.moments["Mean"]["True"], 0.1 * steps)
    assert_allclose(result.moments["Variance"]["Sample"], steps, rtol=0.2)
    assert_allclose(result.moments["Covariance at lag 5"]["True"], steps[:-5])
    assert "the mean changes, and the variance grows from 1 to 100" in result.finding


EXTREMES = [
    Lab(ar=(1.1,), length=1000),
    Lab(process="typed", ar=(2,) * 12, sar=(-2,) * 3, sums=2, seasonal_sums=2, season=4, apart=24),
    Lab(process="seasonal", ar=(1,), ma=(-1,), sar=(1,), sma=(-1,), length=30),
    Lab(process="seasonal", ar=(0,), sma=(0,)),
    Lab(process="harmonic", angle=0.05, length=30),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("experiment", ["process", "stationarity"])
@pytest.mark.parametrize("lab", [*(Lab(process=key) for key in KINDS), *EXTREMES])
def test_every_process_is_drawn_and_described(lab, experiment):
    result = page(lab.but(experiment=experiment))
    for row in result.panels[experiment].items:
        for figure in row:
            text = f"{result.finding} {figure.layout.meta}"
            assert "nan" not in text and "undefined" not in text
            assert all(np.isfinite(trace.y[:2]).all() for trace in figure.data)


def test_a_kinds_signature_is_given_only_while_it_holds():
    signature = KINDS["ar2"].signature
    assert signature in run(Lab(process="ar2")).notes
    for ar in [(0.5, 0), (0.6, 0.6)]:
        assert signature not in run(Lab(process="ar2", ar=ar)).notes


def test_mysteries_cover_every_kind_and_are_what_they_claim():
    simulations = [mystery_of(seed) for seed in range(200)]
    assert {simulation.process for simulation in simulations} == set(GUESSES)
    for simulation in simulations:
        process = process_of(simulation)
        assert process.stationary == (simulation.process != "walk")
        assert not process.cancelled.any() and (abs(process.roots["MA"]) < 1).all()


def test_a_mystery_gives_nothing_away():
    for seed in range(12):
        lab = Lab(experiment="guess", seed=seed)
        source, result = source_of(lab), run(lab)
        y = load(source, {})["y"]
        assert (y.name, y.index.freqstr, len(y)) == (f"Mystery series {seed}", "M", 300)
        assert list(y) == list(result.gram.y) and result.theory is None
        assert truth(source) is truth(source, lab) is None
        assert truth(source, lab.but(revealed=True, seed=seed + 1)) is None
        assert truth(source, lab.but(revealed=True)).model in run(lab.but(revealed=True)).finding


def test_a_wrong_guess_is_named():
    wrong = next(key for key in GUESSES if key != mystery_of(Lab().seed).process)
    finding = run(Lab(experiment="guess", guess=wrong, revealed=True)).finding
    assert finding.startswith(f"It is not {GUESSES[wrong]}.")


@pytest.mark.parametrize(
    "lab",
    [
        Lab(process="seasonal", ar=(0.6,), ma=(0.3,), sar=(0.5,), sma=(0.4,), season=4),
        Lab(process="trend", ar=(1,), swing=0, drift=0.3),
    ],
)
def test_a_fit_recovers_the_truth_under_the_same_names(lab):
    source = source_of(lab.but(length=1000))
    study = Study(Analysis(source=source), {source: load(source, {})})
    spec, true = process_of(lab).spec, truth(source).values
    fit = ts.arima(study.y, spec.order, spec.seasonal, study.seasons.lag, constant=True)
    assert [*fit.coefficients.index, "σ"] == list(true)
    for name, row in fit.coefficients.iterrows():
        assert abs(row["estimate"] - true[name]) < 3 * row["std_error"]
    assert fit.sigma2 == pytest.approx(true["σ"] ** 2, abs=0.15)
    assert truth(Source()) is None


def test_settings_are_bounded_have_their_own_names_and_outlive_the_series():
    for name, value in {"runs": 10_001, "steps": 501, "length": 1001, "ar": (2.1,)}.items():
        with pytest.raises(AnalysisError):
            Analysis().choose(**{name: value})
    names = [name for group in set(GROUPS.values()) for name, _ in getattr(Analysis(), group)]
    assert all(names.count(name) == 1 for name in Lab.model_fields)
    assert Analysis().choose(seed=5).choose(series="CAN").lab.seed == 5
