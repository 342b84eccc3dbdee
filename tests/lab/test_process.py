import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.arima_process import ArmaProcess

from tsengine.lab import words
from tsengine.lab.process import LARGEST, Harmonic, Process

K = np.arange(1, 21)


def theory(**terms):
    return Process(**terms).correlations(20).iloc[1:]


@pytest.mark.parametrize("phi", [-0.9, 0.5, 0.99])
def test_ar1_matches_its_closed_form(phi):
    table = theory(ar=(phi,))
    assert_allclose(table["ACF"], phi**K, atol=1e-10)
    assert_allclose(table["PACF"], phi * (K == 1), atol=1e-10)
    assert_allclose(Process(ar=(phi,)).response(21)[1:], phi**K)


@pytest.mark.parametrize("theta", [-0.8, 0.4, 1.1])
def test_ma1_matches_its_closed_form(theta):
    table = theory(ma=(theta,))
    assert_allclose(table["ACF"], theta / (1 + theta**2) * (K == 1), atol=1e-12)
    assert_allclose(table["PACF"], -((-theta) ** K) * (1 - theta**2) / (1 - theta ** (2 * K + 2)))


def test_second_order_and_mixed_processes_match_their_closed_forms():
    assert_allclose(theory(ar=(1.0, -0.6))["PACF"][:3], [1 / 1.6, -0.6, 0], atol=1e-12)
    assert_allclose(theory(ma=(0.5, 0.4))["ACF"][:3], np.array([0.7, 0.4, 0]) / 1.41, atol=1e-12)
    first = (1 + 0.7 * 0.4) * (0.7 + 0.4) / (1 + 2 * 0.7 * 0.4 + 0.4**2)
    assert_allclose(theory(ar=(0.7,), ma=(0.4,))["ACF"], first * 0.7 ** (K - 1))
    assert not theory().to_numpy().any()


def test_seasonal_processes_match_their_closed_forms():
    assert_allclose(theory(sar=(0.6,), season=4)["ACF"], 0.6 ** (K / 4) * (K % 4 == 0), atol=1e-12)
    one, twelve = -0.4 / 1.16, -0.6 / 1.36
    expected = one * (K == 1) + twelve * (K == 12) + one * twelve * (abs(K - 12) == 1)
    assert_allclose(theory(ma=(-0.4,), sma=(-0.6,), season=12)["ACF"], expected, atol=1e-12)


def test_roots_match_statsmodels():
    process = Process(ar=(0.5, -0.3), ma=(0.4,), sar=(-0.6,), season=4)
    oracle = ArmaProcess(np.convolve([1, -0.5, 0.3], [1, 0, 0, 0, 0.6]), [1, 0.4])
    for side, roots in (("AR", oracle.arroots), ("MA", oracle.maroots)):
        assert_allclose(np.poly(process.roots[side]), np.poly(1 / roots), atol=1e-10)


@pytest.mark.parametrize(
    "process",
    [
        Process(),
        Process(ar=(0.99,)),
        Process(ar=(1.0, -0.6), ma=(0.5,), sar=(0.8,), sma=(-0.3,), season=12),
        Process(ar=(1.05,)),
        Process(ma=(0.5,), sums=1, seasonal_sums=1, season=4),
        Harmonic(angle=0.5),
    ],
)
def test_paths_have_the_true_covariances_from_the_first_step(process):
    paths, variance = process.paths(20_000, 30, 0), process.covariance(0, 30)
    assert_allclose(paths.var(axis=0), variance, rtol=0.05)
    lagged = (paths[:, :-3] * paths[:, 3:]).mean(axis=0)
    assert (abs(lagged - process.covariance(3, 30)) < 0.05 * variance[3:]).all()


def test_a_seed_fixes_the_shocks_whatever_the_coefficient_or_length():
    shocks = Process().paths(1, 50, 3)[0]
    y = Process(ar=(0.6,)).paths(5, 80, 3)[0]
    assert_allclose(y[1:50] - 0.6 * y[:49], shocks[1:])
    assert_allclose(Process(sums=1, drift=0.2).paths(1, 50, 3)[0], np.cumsum(shocks + 0.2))


def test_the_harmonic_is_stationary_with_a_cosine_acf():
    process = Harmonic(angle=0.7)
    assert_allclose(process.correlations(20)["ACF"][1:], np.cos(0.7 * K))
    assert words.verdict(process).startswith("This process is stationary")


@pytest.mark.parametrize(
    ("process", "reason"),
    [
        (Process(ar=(-1.0,)), "on the unit circle"),
        (Process(ar=(0.3, 0.7)), "on the unit circle"),
        (Process(ar=(2.0, -1.0), sar=(1.0,), sums=2, season=12), "on the unit circle"),
        (Process(ar=(0.6, 0.5)), "explosive"),
        (Process(ar=(0.5,), drift=0.1), "its mean follows a trend"),
        (Process(swing=2, season=4), "its mean follows a seasonal pattern"),
    ],
)
def test_a_process_that_is_not_stationary_has_no_acf_and_says_why(process, reason):
    assert process.correlations(10) is None
    assert reason in words.verdict(process)
    assert "o true ACF" in words.remarks(process)[0]


def test_a_cancelled_unit_root_leaves_white_noise():
    process = Process(ma=(-1.0,), sums=1)
    assert process.stationary and "cancels" in words.remarks(process)[0]
    assert_allclose(process.paths(1, 40, 1), Process().paths(1, 40, 1))


def test_an_explosive_path_stops_before_it_overflows():
    paths = Process(ar=(2.0,) * 12, sar=(2.0,) * 3, sums=2, season=4).paths(10, 1000, 1)
    assert 10 < paths.shape[1] < 40 and abs(paths).max() < LARGEST
