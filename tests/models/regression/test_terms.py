import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tsengine import Dummy, Intervention, Regressor, SeasonDummies, Trend, Waves
from tsengine.data.timeaxis.keys import checked_date, date_key, position_of
from tsengine.explore.cycles import by_season
from tsengine.models.terms import TERM_TYPES

LABELS = {
    Trend(np.int64(2), "1983-02"): "Quadratic trend with a knot at February 1983",
    Waves(np.float64(52.18), 3): "Fourier terms of period 52.18, 3 pairs",
    SeasonDummies(12): "Seasonal dummies of period 12",
    Dummy("month", [12, 3, 3]): "Dummy for Mar, Dec",
    Dummy("position", (2,), 5): "Dummy for position 2 of 5",
    Regressor("oil", (1, 0), "returns"): "% change in oil at lags 0 and 1",
    Intervention("step", 1899): "Step from 1899",
    Intervention("gradual", "2020-03-16", 0.5): "Gradual change from 16 March 2020",
}
INDEXES = [
    pd.period_range("1899", periods=40, freq="Y"),
    pd.period_range("1990Q1", periods=40, freq="Q-JUN"),
    pd.period_range("1983-02", periods=40, freq="M"),
    pd.date_range("2000-01-31", periods=40, freq="ME"),
    pd.bdate_range("2020-03-02", periods=40),
    pd.date_range("2020-03-02", periods=40, freq="10min", tz="Europe/Oslo"),
    pd.RangeIndex(5, 45),
]


def noise(index, seed=0):
    return pd.Series(np.random.default_rng(seed).standard_normal(len(index)), index)


@pytest.mark.parametrize("term", LABELS)
def test_a_term_survives_json_and_repr(term):
    assert term.label == LABELS[term]
    assert TERM_TYPES[type(term).__name__](**json.loads(json.dumps(asdict(term)))) == term
    assert eval(repr(term), dict(TERM_TYPES)) == term


@pytest.mark.parametrize("term", LABELS)
@pytest.mark.parametrize("bad", [float("nan"), 10**400, -(10**12), True, {"a": 1}, [[1]], ""])
def test_every_field_refuses_nonsense(term, bad):
    for field in asdict(term).keys() - ({"period"} if "Mar" in term.label else set()):
        if field == "squared" and bad is True:
            continue
        with pytest.raises(ts.AnalysisError):
            type(term)(**asdict(term) | {field: bad})


@pytest.mark.parametrize("date", ["1983-13", "2021-02-30", "now", "1983-02\n", "1983Q5"])
def test_impossible_dates_are_refused(date):
    with pytest.raises(ts.AnalysisError, match="written like"):
        Intervention("step", date)


@pytest.mark.parametrize("index", INDEXES)
def test_a_date_finds_its_entry_and_terms_extend_themselves(index):
    assert [position_of(checked_date(date_key(at)), index) for at in index] == list(range(40))
    t = np.arange(1.0, 41)
    y = pd.Series(3 + t + 2 * np.maximum(t - 11, 0) + 5 * (t > 20) + np.sin(t * np.pi / 3), index)
    terms = Trend(1, date_key(index[10])), Intervention("step", date_key(index[20])), Waves(6)
    assert ts.least_squares(y[:32], terms).forecast(8).centre.to_numpy() == pytest.approx(y[32:])


@pytest.mark.parametrize(
    ("start", "frequency", "date", "position"),
    [
        ("1983-01-01", "QS", "1983-05", 1),
        ("1983-01-01", "QE", "1983-05", 1),
        ("1983-01-01", "MS", "1983-02-15", 1),
        ("1983-01-01", "ME", "1983-01", 0),
        ("1983-01-01", "YE-JUN", "1983-09", 1),
        ("2024-05-31", "B", "2024-05-30", -1),
        ("2024-05-31", "B", "2024-06-01", 1),
    ],
)
def test_a_date_falls_in_the_period_that_holds_it(start, frequency, date, position):
    assert position_of(date, pd.date_range(start, periods=20, freq=frequency)) == position


def test_season_dummies_follow_the_calendar():
    days = pd.bdate_range("2024-01-03", periods=64).delete([8, 21, 40, 50])
    fit = ts.least_squares(pd.Series(days.day_of_week**2, days), [SeasonDummies(5)])
    expected = {"intercept": 0, "Tue": 1, "Wed": 4, "Thu": 9, "Fri": 16}
    assert fit.coefficients["estimate"].to_dict() == pytest.approx(expected, abs=1e-9)
    future = fit.forecast(7).centre
    assert future.to_numpy() == pytest.approx(future.index.day_of_week**2, abs=1e-9)
    assert list(by_season(fit.residuals, 5).iloc[0].dropna().index[:2]) == ["Wed", "Thu"]


@pytest.mark.parametrize(("week", "period"), [(5, 5), (5, 6), (6, 5), (6, 6)])
def test_seasons_are_weekdays_only_where_the_period_is_the_trading_week(week, period):
    days = pd.bdate_range("2024-01-01", periods=60, freq="C", weekmask=f"{'1' * week:0<7}")
    y = pd.Series(np.arange(60.0) % period, days)
    estimates = ts.least_squares(y, [SeasonDummies(period)]).coefficients["estimate"]
    assert estimates.tolist() == pytest.approx(range(period), abs=1e-9)
    assert ("Tue" in estimates) == ("Tue" in by_season(y, period)) == (week == period)


@pytest.mark.parametrize("family", [ts.least_squares, ts.arima_errors])
def test_terms_outside_the_series_are_left_out_with_a_note(family):
    terms = Intervention("step", "1990"), Intervention("pulse", "1800"), Trend(1, "1990")
    fit = family(noise(INDEXES[0]), terms)
    assert fit.terms == (Trend(),)
    assert sum("is left out" in note for note in fit.notes) == 3


@pytest.mark.parametrize("family", [ts.least_squares, ts.arima_errors])
def test_the_redundant_column_is_named(family):
    index = pd.period_range("1990Q1", periods=60, freq="Q")
    x = noise(index, 1)
    others = {"x": x, "twice": 2 * x, "flat": 0 * x + 7, "zero": 0 * x}
    cases = {key: [Regressor("x"), Regressor(key)] for key in ("twice", "flat", "zero")}
    cases["Q4"] = [Dummy("quarter", (q,)) for q in (1, 2, 3, 4)]
    for name, terms in cases.items():
        with pytest.raises(ts.AnalysisError, match=f"“{name}” is redundant"):
            family(noise(index), terms, others=others)


def test_rank_is_checked_after_differencing():
    with pytest.raises(ts.AnalysisError, match="after differencing"):
        ts.arima_errors(noise(INDEXES[0]), [Trend()], ts.Spec((0, 2, 0)))


@pytest.mark.parametrize(("own", "other"), [("QE", "QS"), ("W-FRI", "W-MON")])
def test_other_series_are_aligned_by_period(own, other):
    x = noise(pd.date_range("2001-01-01", periods=50, freq=other))
    y = pd.Series(2 * x.shift().to_numpy(), pd.date_range("2001-01-01", periods=50, freq=own))
    fit = ts.least_squares(y[5:40], [Regressor("x", (1,))], others={"x": x})
    assert (len(fit.y), fit.notes) == (35, ())
    assert fit.forecast(10).centre.to_numpy() == pytest.approx(y[40:])


def test_lags_and_changes_trim_the_sample_but_not_t():
    x = np.exp(noise(INDEXES[2]) / 10)
    y = (3 * 100 * x.pct_change().shift(2)).fillna(0) + np.arange(1, 41)
    fit = ts.least_squares(y, [Trend(), Regressor("x", (2,), "returns")], others={"x": x})
    assert fit.coefficients["estimate"].tolist() == pytest.approx([0, 1, 3], abs=1e-9)
    assert "leaves out February 1983, March 1983 and April 1983" in fit.notes[0]


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (Regressor("yearly"), "frequencies differ"),
        (Regressor("absent"), "no series “absent”"),
        (Regressor("x", transform="log"), "needs positive values"),
        (Regressor("x", (39,)), "shares only 1 date"),
        (Intervention("step", "57"), "not a date"),
        ("trend", "A term must be"),
    ],
)
def test_unusable_terms_say_why(term, message):
    others = {"yearly": noise(INDEXES[0]), "x": noise(INDEXES[2], 1)}
    with pytest.raises(ts.AnalysisError, match=message):
        ts.least_squares(noise(INDEXES[2]), [term], others=others)
