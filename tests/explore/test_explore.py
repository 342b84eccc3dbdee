import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.tsa.seasonal import MSTL
from statsmodels.tsa.stattools import acf, adfuller, kpss

from tests.series import AWKWARD, R, arma, dated, example, gdp, noise, two_cycles
from tsengine import AnalysisError
from tsengine.app.analysis.order_identification import read_correlogram
from tsengine.app.analysis.sources import lone_spikes
from tsengine.data.series import filled, seasons_of
from tsengine.explore import unitroots
from tsengine.explore.correlogram import correlogram
from tsengine.explore.cycles import by_season, periodogram
from tsengine.explore.decomposition import decompose, methods_for
from tsengine.explore.differences import differenced, returns
from tsengine.explore.transforms import Transform, automatic_transform, guerrero


@pytest.mark.parametrize("name", R["series"])
def test_correlogram_kpss_and_lambda_match_r(name):
    y, r = example(name), R["series"][name]
    gram = correlogram(y)
    assert gram.table["ACF"].loc[1:13].to_list() == approx(r["acf"], abs=1e-6)
    assert gram.table["PACF"].loc[1:13].to_list() == approx(r["pacf"], abs=1e-6)
    assert gram.ljung_box().loc[12, "Q"] == approx(r["ljung_box"])
    assert unitroots.kpss(y).statistic == approx(r["kpss"])
    assert guerrero(y, seasons_of(y).lag) == approx(r["lambda"], abs=1e-3)


@pytest.mark.parametrize("name", ["airline", "births", "seatbelts"])
def test_stl_matches_r(name):
    parts, r = decompose(y := example(name), seasons_of(y)), R["series"][name]
    assert parts.trend.iloc[:14].to_list() == approx(r["trend"], rel=1e-6)
    assert parts.seasons[12].iloc[:14].to_list() == approx(r["season"], rel=1e-6)


def test_births_seasonal_figure():
    parts = decompose(y := example("births"), seasons_of(y), "additive")
    figure = by_season(parts.seasons[12], 12).mean().round(2)
    expected = [-0.68, -2.08, 0.86, -0.80, 0.25, -0.15, 1.46, 1.16, 0.69, 0.78, -1.11, -0.38]
    assert (figure.to_list(), figure.index[0]) == (expected, "Jan")


def test_seasons_are_named_by_the_calendar_not_by_position():
    y = dated(np.tile(np.roll(np.arange(1, 13), -4), 3), start="2000-05")
    assert by_season(y, 12).mean().to_list() == list(range(1, 13))


def test_mstl_agrees_with_statsmodels():
    y = two_cycles()
    ours = decompose(y, seasons_of(y))
    theirs = MSTL(y, periods=(7, 365), stl_kwargs={"seasonal_deg": 0}).fit().seasonal
    assert ours.method == "mstl"
    assert np.transpose([*ours.seasons.values()]) == approx(theirs.to_numpy(), abs=0.15)


@pytest.mark.parametrize("y", [example("airline"), example("presidents"), gdp()])
def test_every_method_adds_or_multiplies_back_to_the_series(y):
    for method in methods_for(seasons := seasons_of(y)):
        parts = decompose(y, seasons, method)
        combine = np.prod if parts.multiplicative else np.sum
        whole = combine([parts.trend, parts.remainder, *parts.seasons.values()], axis=0)
        assert whole[6:-6] == approx(y.iloc[6:-6].to_numpy(), nan_ok=True)
        assert ("interpolated" in " ".join(parts.notes)) == y.hasnans


def test_trends_recover_their_own_shape():
    curve = dated((np.arange(40) - 9.0) ** 2, "Y")
    assert decompose(curve, seasons_of(curve), "polynomial").remainder.abs().max() < 1e-9
    for method in ("linear", "loess", "hp"):
        line = AWKWARD["straight line"]
        assert decompose(line, seasons_of(line), method).remainder.abs().max() < 1e-6


def test_periodogram_splits_the_variance_by_period():
    t = np.arange(1200)
    power = periodogram(pd.Series(2 * np.cos(2 * np.pi * t / 12) + np.cos(2 * np.pi * t / 5) + t))
    assert (power.loc[12.0], power.loc[5.0]) == approx((80, 20), abs=0.01)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("lags", [None, 0, 3])
@pytest.mark.parametrize(("terms", "code"), [("none", "n"), ("constant", "c"), ("trend", "ct")])
@pytest.mark.parametrize("name", ["huron", "births", "stocks"])
def test_unit_root_tests_match_statsmodels(name, terms, code, lags):
    y = example(name)
    ours, theirs = (
        unitroots.adf(y, terms, lags),
        adfuller(y, lags, code, "AIC" if lags is None else None),
    )
    assert (ours.statistic, ours.lags) == approx((theirs[0], theirs[2]))
    assert ours.p == approx(theirs[1], abs=0.03)  # theirs is for an endless series
    if lags is not None:
        assert ours.critical[0.05] == approx(theirs[4]["5%"])
    ours = unitroots.kpss(y, trend=code == "ct")
    assert (ours.statistic, ours.p) == approx(kpss(y, code.replace("n", "c"), ours.lags)[:2])


@pytest.mark.parametrize(
    ("y", "verdict", "edge"),
    [
        (arma(200), "Both tests find that the series is stationary", "p > 0.10"),
        (arma(200).cumsum(), "not stationary", "p < 0.01"),
        (arma(400) + (np.arange(400) > 200) * 0.6, "disagree", "p < 0.01"),
        (arma(12, [0.8], seed=2), "Neither", "p > 0.10"),
    ],
)
def test_one_verdict_from_both_tests(y, verdict, edge):
    result = unitroots.stationarity(y, lags=1)
    assert verdict in result.verdict and result.tests[1].p_text == edge


def test_a_constant_series_says_why_nothing_applies():
    y = AWKWARD["constant"]
    assert "every value is the same" in unitroots.stationarity(y).verdict
    with pytest.raises(AnalysisError, match="every value is the same"):
        correlogram(y)
    with pytest.raises(AnalysisError, match="every value is the same"):
        correlogram(differenced(AWKWARD["straight line"], 1))


def test_inverse_acf_and_lag_regressions_follow_theory():
    gram = correlogram(arma(20_000, [0.6]))
    assert gram.table["Inverse ACF"].loc[1:3].to_list() == approx([-0.6 / 1.36, 0, 0], abs=0.02)
    table = gram.regressions()
    assert np.diag(table.iloc[:, :6]) == approx(table["PACF"].to_numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("ar", "ma", "period", "orders"),
    [
        ([], [], 1, (0, 0, 0, 0)),
        ([0.7], [], 1, (1, 0, 0, 0)),
        ([1.0, -0.5], [], 1, (2, 0, 0, 0)),
        ([], [0.7], 1, (0, 1, 0, 0)),
        ([], [0.7, 0.6], 1, (0, 2, 0, 0)),
        ([0] * 11 + [0.7], [], 12, (0, 0, 1, 0)),
        ([], [0] * 11 + [-0.7], 12, (0, 0, 0, 1)),
    ],
)
def test_reading_usually_names_the_true_process(ar, ma, period, orders):
    readings = [read_correlogram(correlogram(arma(300, ar, ma, s), period)) for s in range(30)]
    assert sum(reading.orders == orders for reading in readings) >= 20


def test_lake_huron_reads_as_ar2():
    finding = read_correlogram(correlogram(example("huron"))).finding
    assert finding == "The PACF cuts off after lag 2, so try AR(2)."


@pytest.mark.parametrize("seed", range(5))
def test_the_log_follows_the_seasonal_pattern_even_if_the_noise_does_not_grow(seed):
    months = np.arange(144)
    level = 100 + 40 * np.sin(months / 20)
    pattern = np.where(months % 12 < 6, 0.25, -0.25)
    errors = np.random.default_rng(seed).normal(size=144) * 500 / level
    assert automatic_transform(dated(level * (1 + pattern) + errors), 12)
    assert not automatic_transform(dated(level + 100 * pattern + errors), 12)


def test_automatic_log_only_where_swings_grow_with_the_level():
    logged = {"airline": example("airline"), "gdp": gdp()}
    plain = {"births": example("births"), "line": dated(20 + 0.8 * np.arange(70) + noise(70))}
    plain |= {name: AWKWARD[name] for name in ("counts", "one negative", "constant")}
    for name, y in (logged | plain).items():
        assert bool(automatic_transform(y, seasons_of(y).lag)) == (name in logged), name


def test_a_refused_log_names_the_dates():
    with pytest.raises(AnalysisError, match="negative at August 2000"):
        Transform(0).apply(AWKWARD["one negative"])


@pytest.mark.parametrize("power", [None, -1, -0.3, 0, 0.5, 2])
def test_transforms_invert(power):
    y, transform = example("airline"), Transform(power)
    assert transform.invert(transform.apply(y)).to_numpy() == approx(y.to_numpy())


def test_second_difference_is_not_a_difference_at_lag_two():
    squares = pd.Series(np.arange(1.0, 6) ** 2)
    assert differenced(squares, 2).to_list() == [2, 2, 2]
    assert differenced(squares, 0, 1, 2).to_list() == [8, 12, 16]
    assert returns(squares).iloc[:2].to_list() == [300, 125]


def test_a_gap_beside_an_outlier_still_gives_a_pacf_that_a_process_can_have():
    y = pd.Series(noise(47) / 100)
    y.iloc[[20, 21, 32, 33]] += [1, -1, -1, 1]
    y.iloc[[7, 8, 19, 22, 40]] = np.nan
    table = correlogram(y, 12).table
    assert table["PACF"].iloc[1:].abs().max() < 0.9
    assert table["ACF"].to_numpy() == approx(acf(y, nlags=len(table) - 1, missing="conservative"))


@pytest.mark.parametrize("place", [0, 1, 70, 142, 143])
@pytest.mark.parametrize("factor", [10, -10])
def test_a_typing_error_is_found_wherever_it_is(place, factor):
    values = example("airline").to_numpy().copy()
    values[place] *= factor
    assert np.flatnonzero(lone_spikes(values)).tolist() == [place]


def test_seasons_steps_and_noise_are_not_typing_errors():
    christmas, step = np.tile([*[1] * 11, 30], 5) + noise(60), 50 * (np.arange(60) > 30) + noise(60)
    real = [example(key).to_numpy() for key in ("gdp", "births", "nile", "sunspots", "presidents")]
    for values in (christmas, step, *real, *(noise(200, seed) for seed in range(100))):
        assert not lone_spikes(values).any()


def test_a_gap_at_a_seasonal_peak_is_filled_with_the_peak():
    whole = np.arange(60) + np.tile([*[0] * 11, 30.0], 5)
    gapped = np.where(np.arange(60) == 35, np.nan, whole)
    assert filled(gapped)[35] == 35
    assert filled(gapped, 12) == approx(whole, abs=30 / 12 / 4 + 1e-9)  # the gap lowers a level


def test_a_filled_gap_in_a_positive_series_is_positive():
    y = dated(10 * np.exp(0.03 * np.arange(96)) * np.tile([1, 1, 0.5, *[1] * 9], 8))
    y.iloc[14] = np.nan
    assert y.min() <= filled(y.to_numpy(), 12)[14] < filled(y.to_numpy())[14]
    assert decompose(y, method="multiplicative").trend.min() > 0


def test_exact_series_get_no_pattern_from_rounding():
    for method in ("stl", "additive", "loess"):
        parts = decompose(AWKWARD["constant"], method=method)
        assert parts.adjusted.eq(42.5).all() and parts.trend.eq(42.5).all()
    assert not decompose(AWKWARD["straight line"], method="linear").remainder.any()


def test_the_reading_never_calls_correlated_lags_noise():
    grams = [correlogram(arma(80, [0, 0, 0, 0.2, -0.2], seed=seed)) for seed in range(100)]
    quiet = [gram for gram in grams if "not needed" in read_correlogram(gram).finding]
    assert quiet and min(gram.ljung_box([6])["p-value"].iloc[0] for gram in quiet) >= 0.05


@pytest.mark.parametrize(("count", "smoothing"), [(3, 100), (4, 1), (200, 1600), (200, 1e8)])
def test_hodrick_prescott_agrees_with_statsmodels(count, smoothing):
    from statsmodels.tsa.filters.hp_filter import hpfilter

    y = pd.Series(np.random.default_rng(0).normal(size=count).cumsum())
    ours = decompose(y, method="hp", smoothing=smoothing).trend
    assert ours.to_numpy() == pytest.approx(hpfilter(y.to_numpy(), smoothing)[1], abs=1e-5)
