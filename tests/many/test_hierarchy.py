import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import tsengine as ts
from tsengine.automatic.specification import Specification
from tsengine.data.description import describe
from tsengine.many.hierarchy import forecast_hierarchy
from tsengine.many.outcome import outcome_of
from tsengine.many.reconciliation import minimum_trace

CROSSED = [(region, product) for region in ("East", "West") for product in ("Tea", "Coffee")]
NESTED = [("East", "Hull"), ("East", "York"), ("West", "Bath")]


def sales(parts=CROSSED):
    random = np.random.default_rng(1)
    season = 1 + 0.2 * np.sin(np.arange(40) * np.pi / 2)[:, None]
    walks = random.normal(0, 0.04, (40, len(parts))).cumsum(axis=0)
    columns = pd.MultiIndex.from_tuples(parts, names=["region", "item"])
    dates = pd.period_range("2010Q1", periods=40, freq="Q")
    return pd.DataFrame(100 * season * np.exp(walks), dates, columns)


def run(table, **options):
    with ThreadPoolExecutor(1) as executor:
        return forecast_hierarchy(table, 6, executor=executor, **options)


def wide(rows):
    return rows.pivot(index="date", columns=["region", "item"], values="forecast")


def assert_adds_up(rows, parts):
    means = wide(rows)
    for region, item in means:
        members = [
            part for part in parts if region in ("All", part[0]) and item in ("All", part[1])
        ]
        np.testing.assert_allclose(means[region, item], means[members].sum(axis=1), rtol=1e-12)


def test_minimum_trace_is_the_textbook_formula():
    random = np.random.default_rng(0)
    sums = np.array([[1.0, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1]])
    summing = np.vstack([sums, np.eye(4)])
    errors = summing @ random.normal(size=(4, 30)) + random.normal(0, 0.3, (7, 30))
    means = random.normal(10, 1, (7, 3))
    sample = errors @ errors.T / 30
    scales = np.sqrt(sample.diagonal())
    standard = errors / scales[:, None]
    products = standard[:, None] * standard[None]
    apart = ~np.eye(7, dtype=bool)
    variances = products.var(axis=2, ddof=1) / 30
    shrinkage = variances[apart].sum() / (products.mean(axis=2)[apart] ** 2).sum()
    weights = np.linalg.inv(np.where(apart, (1 - shrinkage) * sample, sample))
    expected = np.linalg.solve(summing.T @ weights @ summing, summing.T @ weights @ means)
    np.testing.assert_allclose(
        minimum_trace(means, sparse.csr_array(sums), scales, errors), expected
    )


def test_a_thousand_parts_are_reconciled_in_little_memory():
    random = np.random.default_rng(0)
    sums = sparse.csr_array(np.vstack([np.ones(1000), np.kron(np.eye(50), np.ones(20))]))
    means, errors = random.normal(size=(1051, 24)), random.normal(size=(1051, 200))
    tracemalloc.start()
    minimum_trace(means, sums, np.ones(1051), errors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6


@pytest.mark.parametrize(("parts", "groups"), [(CROSSED, 9), (NESTED, 9), (NESTED[:1], 4)])
def test_every_level_adds_up_within_its_bands(parts, groups):
    rows = run(sales(parts))
    assert list(rows)[:4] == ["region", "item", "date", "forecast"]
    assert len(rows) == 6 * groups
    assert_adds_up(rows, parts)
    ordered = rows[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]]
    assert (np.diff(ordered) > 0).all()


def test_bottom_up_keeps_the_means_of_the_parts():
    table = sales()
    rows = run(table, method="bottom-up")
    assert_adds_up(rows, CROSSED)
    own = ts.forecast(table["East", "Tea"].rename(None), 6).mean
    np.testing.assert_allclose(wide(rows)["East", "Tea"], own)
    assert not np.allclose(wide(run(table))["East", "Tea"], own)


def test_parts_may_open_late_close_and_miss_values():
    table = sales([*CROSSED, ("North", "Tea"), ("North", "Coffee")])
    table.iloc[:25, 0] = table.iloc[30:, 1] = table.iloc[[7, -1], 2] = table.iloc[:-2, 4] = np.nan
    table.iloc[:, 5] = np.nan
    rows = run(table)
    assert_adds_up(rows, list(table))
    means = wide(rows)
    assert means.index[0] == pd.Period("2020Q1")
    assert not means[[("East", "Coffee"), ("North", "Coffee")]].any(axis=None)
    assert means["West", "Tea"].mean() == pytest.approx(table["West", "Tea"][-5:].mean(), rel=0.15)
    assert (rows["lower_95"] >= 0).all()


def test_growth_follows_a_moved_forecast():
    y = sales()["East", "Tea"]
    mean = np.arange(101.0, 107.0)
    moved = outcome_of(y, 6, Specification()).moved_to(mean)
    before = y.iloc[-4:].sum() + mean[:2].sum()
    assert moved.column("growth")[-1] == pytest.approx(100 * (mean.sum() / before - 1))


def test_a_large_past_error_is_flagged():
    y = sales()["East", "Tea"]
    assert "large error" not in outcome_of(y, 6, Specification()).flags
    y.iloc[-6:] *= 2
    assert "large error" in outcome_of(y, 6, Specification()).flags


@pytest.mark.parametrize(
    ("name", "adds_up"),
    [
        *[(name, True) for name in ("Units", "Headcount", "Profit", "Visits per day")],
        *[(name, False) for name in ("Price", "GDP per capita", "Margin (%)", "Temperature")],
    ],
)
def test_what_adds_up(name, adds_up):
    assert describe(name).adds_up == adds_up


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (sales()["East", "Tea"], {}, "Pass a DataFrame"),
        (sales().reset_index(), {}, "must hold numbers"),
        (sales([*CROSSED, ("All", "Tea")]), {}, "only the parts"),
        (sales(CROSSED * 2), {}, "same labels"),
        (sales().rename_axis(columns=["date", "item"]), {}, "name of its own"),
        (sales(), {"method": "top-down"}, "bottom-up"),
        (sales(), {"description": describe("Price")}, "adds up"),
    ],
)
def test_bad_input_is_refused(table, options, words):
    with pytest.raises(ts.AnalysisError, match=words):
        run(table, **options)
