"""HAC errors, joint tests, breaks and cumulative effects, against statsmodels and theory."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.signal import lfilter
from scipy.stats import f as f_distribution

import tsengine as ts
from tests.series import dated, noise
from tsengine import Intervention, Regressor, SeasonDummies, Spec, Trend
from tsengine.models.regression.breaks import chow_test


def ar(phi, n=120, seed=0):
    return pd.Series(lfilter([1], [1, -phi], noise(n, seed)))


X = ar(0.5, seed=1)
Y = 2 + X + 0.5 * X.shift(1, fill_value=0) + ar(0.5)
TERMS = [Trend(), Regressor("x", (0, 1, 2))]
COLUMNS = pd.DataFrame(
    {"c": 1, "y1": Y.shift(), "t": Y.index + 1, "x0": X, "x1": X.shift(1), "x2": X.shift(2)}
)


def ours(**options):
    return ts.least_squares(Y, TERMS, [1], {"x": X}, **options)


def theirs(rows=slice(2, None), **options):
    return sm.OLS(Y[rows], COLUMNS[rows]).fit(**options)


def robust(lags):
    return theirs(cov_type="HAC", cov_kwds={"maxlags": lags, "use_correction": True}, use_t=True)


@pytest.mark.parametrize(("asked", "lags"), [(None, 4), (0, 0), (9, 9)])
def test_hac_errors_match_statsmodels(asked, lags):
    fit = ours(hac=True, hac_lags=asked)
    oracle = robust(lags)
    columns = [oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues]
    assert fit.coefficients.to_numpy() == approx(np.column_stack(columns))
    assert fit.forecast(3).table().equals(ours().forecast(3).table())


def test_hac_keeps_the_calendar_across_a_gap():
    y = Y.mask(Y.index % 2 == 1)  # no two values are neighbours, so lag 1 adds nothing
    errors = [ts.least_squares(y, [Trend()], hac=True, hac_lags=k).coefficients for k in (0, 1, 2)]
    assert errors[0].equals(errors[1]) and not errors[0].equals(errors[2])


@pytest.mark.parametrize("hac", [False, True])
def test_joint_tests_match_statsmodels(hac):
    fit = ours(hac=hac)
    oracle = robust(4) if hac else theirs()
    for tested, null in [([TERMS[1]], "x0, x1, x2"), (["x, lag 2", Trend()], "x2, t")]:
        test = fit.joint_test(tested)
        expected = oracle.f_test(null)
        assert (test.statistic, test.p) == approx((expected.fvalue, expected.pvalue))
        assert ("no evidence" in test.finding) == (expected.pvalue > 0.05)
    assert fit.term_tests["F"].to_list() == approx(
        [oracle.f_test(null).fvalue for null in ("y1", "t", "x0, x1, x2")]
    )
    with pytest.raises(ts.AnalysisError, match="x, lag 2"):
        fit.joint_test(["price"])


def test_a_joint_test_beside_arima_errors_has_the_right_size():
    spec = Spec((1, 0, 0), constant=True)
    fits = [ts.arima_errors(ar(0.7, 200, seed), [SeasonDummies(4)], spec) for seed in range(300)]
    assert 0.02 < np.mean([fit.joint_test(SeasonDummies(4)).rejects for fit in fits]) < 0.09


def chow_by_refitting(cut):
    apart = theirs(slice(2, cut)).ssr + theirs(slice(cut, None)).ssr
    return (theirs().ssr - apart) / 6 / (apart / (118 - 12))


def test_break_tests_match_separate_fits():
    fit = ours()
    chow = fit.chow(50)
    assert chow.statistic == approx(chow_by_refitting(50))
    assert chow.p == approx(f_distribution.sf(chow.statistic, 6, 106))
    search = fit.sup_f()
    assert list(search.path.index[[0, -1]]) == [20, 102]
    assert search.path.to_list() == approx([chow_by_refitting(cut) for cut in search.path.index])


def test_the_nile_breaks_in_1899():
    nile = ts.example("nile")["flow"]
    search = ts.least_squares(nile).sup_f()
    assert (search.date, search.statistic) == ("1899", approx(75.93, abs=0.005))
    assert "finds a break" in search.finding and "p < 0.001" in search.finding
    with_step = ts.least_squares(nile, [Intervention("step", "1899")])
    assert "no evidence" in with_step.sup_f().finding
    with pytest.raises(ts.AnalysisError, match="already allow"):
        with_step.chow("1899")
    with pytest.raises(ts.AnalysisError, match="both sides"):
        with_step.chow("1971")


@pytest.mark.parametrize(("lags", "tabulated"), [((), 8.68), ((1,), 5.86), ((1, 2, 3, 4), 3.66)])
def test_the_limit_of_a_long_series_is_that_of_andrews(lags, tabulated):
    limit = ts.least_squares(ar(0, 3000), lags=lags).sup_f().limit
    assert limit == approx(tabulated, rel=0.06)


@pytest.mark.parametrize(("n", "terms"), [(20, []), (30, [Trend()]), (60, [SeasonDummies(4)])])
def test_false_breaks_are_as_rare_as_claimed(n, terms):
    limit = ts.least_squares(ar(0, n), terms).sup_f().limit  # the same for any such series
    fits = [ts.least_squares(ar(0, n, seed), terms) for seed in range(1, 301)]
    margin = max(int(np.ceil(0.15 * n)), len(fits[0].coefficients) + 1)
    cuts = range(margin, n - margin + 1)
    largest = [max(chow_test(fit.ols, cut, "1").statistic for cut in cuts) for fit in fits]
    assert 0.02 < np.mean(np.array(largest) > limit) < 0.09
    assert 0.02 < np.mean([fit.chow(n // 2).rejects for fit in fits]) < 0.09


def test_the_cumulative_effect_of_lags_is_their_sum():
    terms = [Regressor("x"), Regressor("x", (1, 2))]
    (effect,) = ts.least_squares(Y, terms, others={"x": X}).cumulative_effects()
    oracle = sm.OLS(Y[2:], COLUMNS.drop(columns=["y1", "t"])[2:]).fit()
    total = oracle.t_test("x0 + x1 + x2")
    assert [effect.long_run, *effect.interval] == approx([*total.effect, *total.conf_int()[0]])
    assert effect.table["cumulative"][:3].to_list() == approx(oracle.params[1:].cumsum().to_list())


def test_own_lags_carry_an_effect_on():
    (effect,) = ours().cumulative_effects()
    oracle = theirs()
    phi = oracle.params["y1"]
    long_run = oracle.params[3:].sum() / (1 - phi)
    slope = np.array([0, long_run, 0, 1, 1, 1]) / (1 - phi)
    margin = np.ptp(oracle.t_test(slope).conf_int()) / 2
    assert [effect.long_run, *effect.interval] == approx(long_run + margin * np.array([0, -1, 1]))
    walk = ts.least_squares((X + ar(0)).cumsum(), [Regressor("x")], [1], {"x": X})
    assert walk.cumulative_effects()[0].long_run is None


def decaying(n, seed):
    x = 10 + ar(0.3, n + 112, seed + 1000)
    y = 5 + 2 * lfilter([1], [1, -0.6], x) + noise(n + 112, seed)
    return dated(y)[100:], dated(x.to_numpy())


@pytest.mark.parametrize("family", [ts.least_squares, ts.arima_errors])
def test_a_decaying_effect_matches_nonlinear_least_squares(family):
    from scipy.optimize import curve_fit

    y, x = decaying(200, 0)
    options = {"spec": Spec((0, 0, 0), constant=True)} if family is ts.arima_errors else {}
    fit = family(y[:200], [Regressor("x", decay="estimate")], others={"x": x}, **options)

    def curve(rows, level, size, rate):
        return level + size * lfilter([1], [1, -rate], x)[rows.astype(int)]

    best, covariance = curve_fit(curve, np.arange(100, 300), y[:200], [0, 1, 0.5])
    assert fit.coefficients["estimate"].to_numpy() == approx(best, rel=1e-3)
    assert fit.coefficients["std_error"].to_numpy() == approx(np.diag(covariance) ** 0.5, rel=0.02)
    assert fit.forecast(12).centre.to_numpy() == approx(curve(np.arange(300, 312), *best), rel=1e-4)
    assert fit.cumulative_effects()[0].long_run == approx(best[1] / (1 - best[2]), rel=1e-3)


def test_a_decaying_regressor_may_have_gaps_and_an_unknown_future():
    y, x = decaying(200, 1)
    x = x[100:300].mask(np.arange(200) == 50)
    fit = ts.least_squares(y[:200], [Regressor("x", decay=0.6)], others={"x": x})
    assert fit.observations == 199
    assert fit.coefficients.at["x, decaying", "estimate"] == approx(2, abs=0.1)
    response = lfilter([2], np.convolve([1, -0.6], [1, -0.3]), np.eye(1, 6)[0])
    expected = np.sqrt(1 + np.cumsum(response**2))
    assert fit.forecast(6).std_error.to_numpy() == approx(expected, rel=0.2)


@pytest.mark.parametrize("spec", [Spec((1, 1, 0), constant=True), Spec((1, 0, 1), constant=True)])
def test_a_forecast_goes_on_from_the_last_value_when_a_regressor_ends_early(spec):
    x = dated(noise(90, 1).cumsum(), "Y", "1930")
    y = (2 * x + lfilter([1], [1, -0.8], noise(90)))[:85]
    fit = ts.arima_errors(y, [Regressor("x")], spec, {"x": x[:80]})
    forecast = fit.outlook(5, {"x": x[80:]}).forecast
    assert forecast.index.equals(x.index[85:]) and fit.forecast(5).index.equals(x.index[85:])
    exog = np.column_stack([np.arange(1, 91) ** spec.order[1], x])
    k = fit.model_df
    values = [*fit.parameters.estimates[k:], *fit.parameters.estimates[:k], fit.sigma2]
    oracle = sm.tsa.SARIMAX(y.to_numpy(), exog[:85], spec.order).filter(values)
    expected = oracle.get_forecast(5, exog=exog[85:])
    assert forecast.centre.to_numpy() == approx(expected.predicted_mean, rel=1e-5)
    assert forecast.std_error.to_numpy() == approx(expected.se_mean, rel=1e-4)


def test_the_fan_allows_only_for_what_is_still_unknown_of_such_a_regressor():
    x = pd.Series(noise(2000, 3).cumsum())
    y = 2 * x + noise(2000).cumsum()  # a walk whose steps have variance 2² + 1
    fit = ts.arima_errors(y, [Regressor("x")], Spec((0, 1, 0)), {"x": x[:1990]})
    forecast = fit.forecast(4)
    assert "ARIMA(0,1,0)" in fit.outlook(4).finding
    guessed = fit.outlook(4).values["x"]
    rise = fit.coefficients.at["x", "estimate"] * (guessed.loc[2000:] - guessed.loc[1999])
    assert forecast.centre.to_numpy() == approx(y.iloc[-1] + rise.to_numpy())
    assert forecast.std_error.to_numpy() == approx(np.sqrt(5 * np.arange(1, 5)), rel=0.06)
    lagged = ts.least_squares(y, [Regressor("x")], [1], {"x": x[:1990]})
    first = lagged.coefficients["estimate"] @ [1, y.iloc[-1], 7]
    assert lagged.forecast(1, {"x": 7}).centre.to_dict() == approx({2000: first})
