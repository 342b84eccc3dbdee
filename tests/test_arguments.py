import pytest

import tsengine as ts
from tests.series import example

Y = example("airline")
CALLS = {
    "horizon": lambda bad: ts.forecast(Y, bad),
    "period": lambda bad: ts.arima(Y, (1, 0, 0), (1, 0, 0), bad),
    "d": lambda bad: ts.search_arima(Y, d=bad),
    "paths": lambda bad: ts.forecast(Y, 2).paths(bad),
    "lags": lambda bad: ts.correlogram(Y, 12, bad),
    "deterministic": lambda bad: ts.stationarity(Y, bad),
    "adf lags": lambda bad: ts.stationarity(Y, lags=bad),
    "differences": lambda bad: ts.differenced(Y, bad),
    "returns": lambda bad: ts.returns(Y, bad),
    "model": lambda bad: ts.fit(Y, bad),
    "forecaster": lambda bad: ts.holdout(Y, bad, 3),
    "power": lambda bad: ts.Transform(bad),
}


@pytest.mark.parametrize("bad", ["x", -7, 7.5, float("nan"), (1, 2), 10**9])
@pytest.mark.parametrize("name", CALLS)
def test_a_bad_argument_is_refused_and_shown(name, bad):
    with pytest.raises(ts.AnalysisError, match=", not "):
        CALLS[name](bad)


def test_a_whole_float_is_a_whole_number():
    assert ts.forecast(Y, 3.0).centre.equals(ts.forecast(Y, 3).centre)
    assert len(ts.holdout(Y, ts.forecaster("naive"), 3.0).actual) == 3
