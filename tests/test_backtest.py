import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.series import example, noise
from tsengine.automatic.specification import Specification, forecaster
from tsengine.backtest import holdout, rolling, valid_origins
from tsengine.cache import Cache
from tsengine.cancellation import Job, current_job
from tsengine.explore.transforms import Transform
from tsengine.models import ets
from tsengine.models.arima.family import Arima
from tsengine.models.registry import FAMILIES

pytestmark = pytest.mark.filterwarnings("error")
CANDIDATES = [key for key, family in FAMILIES.items() if family.is_candidate]
PLAIN = Transform()


@pytest.fixture(scope="module")
def births():
    return example("births")


def forecasters(keys=CANDIDATES):
    cache = Cache()
    families = [FAMILIES[key] for key in keys]
    return {
        each.candidate_title(): Specification(each()).forecaster(cache=cache) for each in families
    }


def walk(n, seed=0):
    return pd.Series(noise(n, seed).cumsum())


def test_births_holdout_matches_r(births):
    airline = Specification(
        Arima(orders=(0, 1, 0, 1)), transform=PLAIN, d=1, seasonal_d=1
    ).forecaster()
    assert holdout(births, airline, 24).scores["MASE"] == pytest.approx(0.838, abs=5e-4)
    seasonal = holdout(births, forecaster("seasonal-naive"), 24)
    assert seasonal.scores["MASE"] == pytest.approx(0.830, abs=5e-4)
    assert seasonal.finding.startswith("Using the data up to December 1957, the forecast missed by")


def test_scores_follow_their_definitions():
    result = holdout(
        pd.Series([1.0, 3, 2, 4, 5, np.nan, 12]), forecaster("naive", 1, PLAIN, False), 3
    )
    assert result.errors.dropna().tolist() == [1, 8]
    expected = [
        4.5 / (5 / 3),
        32.5**0.5,
        4.5,
        (100 / 5 + 800 / 12) / 2,
        (200 / 9 + 100) / 2,
        50,
        50,
    ]
    assert result.scores.tolist() == pytest.approx(expected)
    assert result.finding.endswith("contained 1 of the next 2 values.")


@pytest.mark.parametrize("gap", [0, 3])
@pytest.mark.parametrize("key", [key for key in FAMILIES if key not in ("chronos", "calendar")])
def test_changing_the_future_leaves_the_forecast_alone(births, key, gap):
    y = births.copy()
    y.iloc[100 - gap : 100] = np.nan
    changed = y.copy()
    changed.iloc[100:] *= np.exp(np.arange(68) / 4)  # would call for a log, and fill the gap anew
    changed.iloc[[103, 120]] = np.nan, 1e12
    one, other = (holdout(series, forecaster(key), 12, 100) for series in (y, changed))
    pd.testing.assert_frame_equal(one.forecast.table(), other.forecast.table(), check_exact=True)
    assert one.forecast.index.equals(y.index[100:112])


@pytest.mark.parametrize(
    ("own_dates", "other_dates"),
    [
        # Weeks that are dated by their Sundays, and the same weeks by their Mondays.
        (
            pd.date_range("2024-01-07", periods=40, freq="7D"),
            pd.date_range("2024-01-01", periods=40, freq="7D"),
        ),
        (
            pd.period_range("2020-01", periods=40, freq="M"),
            pd.date_range("2020-01", periods=40, freq="ME"),
        ),
    ],
)
def test_another_series_is_cut_off_at_the_origin_however_it_is_dated(own_dates, other_dates):
    x = noise(40)
    y = pd.Series(3 * x + noise(40, 1), own_dates)
    specification = Specification(Arima(), transform=Transform(), terms=(ts.Regressor("x"),))
    changed = np.append(x[:30], x[30:] + 100)
    one, other = (
        holdout(y, specification.forecaster({"x": pd.Series(values, other_dates)}), 5, 30)
        for values in (x, changed)
    )
    pd.testing.assert_frame_equal(one.forecast.table(), other.forecast.table())
    with pytest.raises(ts.AnalysisError, match="frequencies differ"):
        holdout(y, specification.forecaster({"x": pd.Series(x)}), 5, 30)


def test_a_gap_before_the_origin_is_forecast_through():
    y = pd.Series(np.arange(20.0))
    y[12:15] = np.nan
    assert holdout(y, forecaster("drift"), 3, 15).forecast.centre.tolist() == [15, 16, 17]


def test_rolling_hands_over_only_the_past_and_averages_holdouts(births):
    seen, calls = [], []

    def spy(history, horizon):
        seen.append(history.index[-1])
        return forecaster("theta")(history, horizon)

    result = rolling(births, {"Spy": spy}, 6, origins=4, progress=lambda *at: calls.append(at))
    assert seen == list(result.origins) == list(births.index[[143, 149, 155, 161]])
    assert calls == [(i, 8) for i in range(1, 9)]
    each = [holdout(births, forecaster("theta"), 6, origin) for origin in (144, 150, 156, 162)]
    assert result.table.loc["Spy", "MASE"] == pytest.approx(np.mean([h.scores.MASE for h in each]))
    np.testing.assert_allclose(result.by_horizon["Spy"], np.mean([h.errors.abs() for h in each], 0))


def test_a_second_thread_changes_no_score_failure_or_progress(births):
    job, calls = Job(), []

    def fails_later(history, horizon):
        assert current_job() is job  # or the second thread could not be stopped
        if len(history) > 144:
            raise ValueError("Too long.")
        return forecaster("mean")(history, horizon)

    def run(parallel):
        models = forecasters(["ets", "theta"]) | {"Late": fails_later}
        with job.running():
            return rolling(births, models, 6, None, 4, lambda *at: calls.append(at), 0, parallel)

    alone, shared = run(False), run(True)
    pd.testing.assert_frame_equal(shared.table, alone.table, check_exact=True)
    assert list(shared.failures) == ["Late"] and shared.failures == alone.failures
    assert calls == 2 * [(i, 16) for i in range(1, 17)]


def test_the_default_forecaster_is_the_default_forecast(births):
    expected = ts.forecast(births, 12).table()
    pd.testing.assert_frame_equal(forecasters()["Automatic"](births, 12).table(), expected)


def test_members_are_fitted_once_and_give_their_own_forecasts(births, monkeypatch):
    fitted, real = [], ets.family.fit_candidates
    monkeypatch.setattr(ets.family, "fit_candidates", lambda *a: fitted.append(1) or real(*a))
    keys = ["ets", "combination", "arima", "theta", "stl"]
    shared = rolling(births, forecasters(keys), 12, origins=3)
    assert len(fitted) == 3
    alone = rolling(
        births, {FAMILIES[key].candidate_title(): forecaster(key) for key in keys}, 12, origins=3
    )
    pd.testing.assert_frame_equal(shared.table, alone.table)


def test_a_failure_is_explained_and_stops_nothing_else():
    result = rolling(walk(60), forecasters(), 3)
    assert set(result.failures) == {"Holt–Winters", "STL with ARIMA", "Seasonal naive"}
    assert all("needs seasonality" in reason for reason in result.failures.values())
    assert len(result.table) == 11 and result.table["MASE"].is_monotonic_increasing


def test_the_verdict(births):
    assert "beats the naive forecast, with errors" in rolling(births, forecasters(), 12).finding
    short = rolling(walk(14), forecasters(), 6)
    assert not short.conclusive and short.finding.startswith("The history is too short to tell")
    flat = rolling(pd.Series([42.5] * 40), forecasters(), 2)
    assert flat.finding == "No model beats the naive forecast over 10 forecast origins."


def test_a_random_walk_is_seldom_said_to_be_beaten():
    models = forecasters(["theta", "drift", "mean", "ses"])
    findings = [rolling(walk(80, seed), models, 4).finding for seed in range(30)]
    assert sum("beats the naive forecast, with" in finding for finding in findings) <= 2


def test_origins_and_their_limits():
    assert valid_origins(walk(30), 5) == range(8, 26)
    assert valid_origins(walk(9), 5) == range(4, 5)
    with pytest.raises(ts.AnalysisError, match="at least 8 values, but the series has 7"):
        valid_origins(walk(7), 5)
    with pytest.raises(ts.AnalysisError, match="from 8 to 25, not 26"):
        holdout(walk(30), forecaster("naive"), 5, 26)
    with pytest.raises(ts.AnalysisError, match="number of origins"):
        rolling(walk(30), {}, 5, origins=0)
    with pytest.raises(ts.AnalysisError, match=", not 'oracle'"):
        forecaster("oracle")


def test_origins_start_a_little_earlier_to_make_room_for_a_verdict():
    result = rolling(ts.example("gdp")["USA"], forecasters(["drift"]), 10)
    assert result.conclusive and [str(year) for year in result.origins[[0, -1]]] == ["1987", "2007"]
