"""One answer by every route: random analyses give the same forecast however they are asked for.

To add a feature, write a function that returns its choices and list it in FEATURES. To add a way
of getting at a forecast, list it in ROUTES. ROUTE_SEEDS=500 runs a longer search.
"""

import io
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import run_python, sheets, study, uploaded
from tests.series import dated, noise
from tests.ui.driver import App
from tsengine.app.analysis import batch_scopes, picking, totalling
from tsengine.app.analysis.batch_plan import BatchPlan, StudyBatch
from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.choices import Computed, Derivation, PeriodTarget, Source
from tsengine.app.analysis.study import ADJUSTED, Study
from tsengine.app.content.forecast import download_table
from tsengine.app.export import compare as compare_exports
from tsengine.app.export.sheets import as_csv
from tsengine.app.export.workbook import workbook
from tsengine.app.sharing import data_link, link, opening, privacy
from tsengine.app.sharing.saved import restore, save
from tsengine.app.ui import share
from tsengine.data.timeaxis import coarser_frequencies
from tsengine.data.timeaxis.keys import date_key
from tsengine.models import registry

pytestmark = pytest.mark.usefixtures("in_empty_folder")
SEEDS = [*range(int(os.environ.get("ROUTE_SEEDS", 10))), 76, 123]  # and two that once failed
CALENDARS = [("D", 430, 7), ("W", 120, 52), ("MS", 72, 12), ("QS", 48, 4), ("YS", 40, 1)]
PARTS = [("North", "Tea"), ("North", "Jam"), ("South", "Tea"), ("South", "Jam")]
EXTRACT = Source(kind="extract", indicators=("NY.GDP.PCAP.CD",), countries=("USA", "JPN", "CAN"))


def shop(rng):
    """A file with flows, a price, a share and a slow seller."""
    frequency, length, period = rng.choice(CALENDARS)
    draws = np.random.default_rng(rng.randrange(2**32))
    steps = np.arange(length)
    level = 1 + steps / length + np.sin(2 * np.pi * steps / period) / 5
    table = {
        "Revenue": 500 * level * draws.lognormal(0, 0.1, length),
        "Costs": 700 * draws.lognormal(0, 0.05, length),
        "Price": 20 + draws.normal(0, 0.2, length).cumsum(),
        "Market share (%)": 50 + 10 * level + draws.normal(0, 2, length),
        "Spare parts sold": draws.poisson(0.5, length),
    }
    table["Revenue"][length // 2] *= rng.choice([1, 5, np.nan])
    dates = pd.date_range(end="2023-12-31", periods=length, freq=frequency)
    return uploaded(pd.DataFrame(table, dates).round(2))


def source(rng):
    if rng.random() < 0.7:
        return shop(rng)
    return study(rng.choice([EXTRACT, "seatbelts", "macro"]))


def series(rng, ours):
    return {"series": rng.choice(list(ours.dataset))}


def computed(rng, ours):
    operation = rng.choice(["sum", "difference", "ratio", "index"])
    operands = rng.sample(list(ours.dataset), 1 if operation == "index" else 2)
    name = rng.choice(["Result", "Price", "Share (%)"]) + " computed"
    formula = Computed(name=name, operation=operation, operands=operands)
    return {"computed": [formula], "series": rng.choice([name, name, ours.key])}


def conversion(rng, ours):
    coarser = rng.choice([*coarser_frequencies(ours.y.index)][:2] or [None])
    return {"coarser": coarser, "combine": rng.choice(["auto", "sum", "mean", "last"])}


def dates(rng, ours):
    return {rng.choice(["first", "last"]): date_key(ours.y.index[len(ours.y) // 2])}


def derivation(rng, ours):
    return {"derived": [Derivation(kind=rng.choice(["returns", "difference", "detrended"]))]}


def transform(rng, ours):
    return {"transform": rng.choice(["none", "log", "box-cox"]), "d": rng.choice([None, 0, 1])}


def model(rng, ours):
    offered = [family.key for family in registry.offered(ours.y, None) if family.key != "chronos"]
    return {"family": rng.choice([*offered, "arima", "arima", "ets"])}


def terms(rng, ours):
    date = date_key(ours.y.index[2 * len(ours.y) // 3])
    regressor = ts.Regressor(rng.choice(list(ours.catalogue)), (rng.choice([0, 1]),))
    others = [ts.Trend(), ts.Intervention("step", date), ts.Events("Fair", [date])]
    return {"terms": [rng.choice([regressor, regressor, regressor, *others])]}


def bounds(rng, ours):
    upper = {"upper": float(ours.y.max() + ours.y.std() / 2)}
    ignored = {"ignored": [date_key(ours.y.index[-rng.randint(1, 6)])]}
    return rng.choice([upper, ignored, {"floor": False}, {"nature": "free"}, {"discount": False}])


def leaderboard_row(rng, ours):
    return dict(picking.picked(ours, rng.choice(ours.leaderboard.choices)))


def view(rng, ours):
    return {"horizon": rng.randint(1, 14), "textbook": rng.random() < 0.3}


def adjustments(rng, ours):
    first, last = sorted(rng.choices(list(ours.forecast.index), k=2))
    dates = date_key(first), date_key(last)
    change = rng.choice([{"per_cent": -12.5}, {"value": float(ours.y.max())}])
    made = [ts.Adjustment(*dates, reason="A ~ reason", **change)]
    return {"adjustments": made, "totals_as": ours.aggregation or "sum"}


def targets(rng, ours):
    if not totalling.frequencies(ours):
        return {"target": float(ours.y.max())}
    by = totalling.frequency(ours)
    periods = map(date_key, ours.whole_periods[by][:2])
    typed = [PeriodTarget(by=by, period=period, value=ours.y.max()) for period in periods]
    return {"period_targets": typed}


def wording(rng, ours):
    return {"series_name": rng.choice(["Interest rate", "Visitors"]), "series_unit": "%"}


# In the order in which a user would choose, each with its chance of being used.
FEATURES = {
    series: 1,
    computed: 0.4,
    conversion: 0.4,
    dates: 0.15,
    derivation: 0.15,
    transform: 0.25,
    model: 0.5,
    terms: 0.4,
    bounds: 0.4,
    leaderboard_row: 0.3,
    view: 0.7,
    adjustments: 0.5,
    targets: 0.3,
    wording: 0.15,
}


def random_study(seed):
    rng = random.Random(seed)
    return with_choices(rng, source(rng), FEATURES)


def with_choices(rng, ours, features):
    """Make choices one at a time, and pass over any that leave no forecast."""
    for feature, chance in features.items():
        if rng.random() < chance:
            with suppress(ts.AnalysisError):
                analysis = ours.analysis.choose(**feature(rng, ours))
                changed = Study.open(analysis, ours.uploads, ours.datasets)
                _ = changed.final_forecast
                ours = changed
    return ours


def opened(params, uploads):
    found = link.from_params(dict(parse_qsl(urlencode(params), keep_blank_values=True)))
    return opening.open_link(found, uploads).study


def page(ours):
    return App("forecast", replace(ours, analysis=ours.analysis.amend(tab="table"))).table(
        "95% upper"
    )


def compare(ours):
    batch = StudyBatch(ours, BatchPlan.of(ours, [ours.key]))
    with ThreadPoolExecutor(1) as executor:
        batch.advance(executor, 1)
    assert not batch.outcomes[ours.key].reason
    results = BatchResults(batch, ours)
    table = results.future(ours.key)
    if ours.key in results.adjusted:
        table[ADJUSTED] = results.adjusted[ours.key].centre
    return table.rename(columns={"lower_95": "95% lower", "upper_95": "95% upper"})


def address(ours):
    return opened(privacy.params_for(ours), ours.uploads).forecast_table


def link_with_data(ours):
    if not ours.uploads:
        return address(ours)
    return opened(data_link.make(ours).params, {}).forecast_table


def saved_file(ours):
    return restore(save(ours)).forecast_table


def csv_file(ours):
    return pd.read_csv(io.BytesIO(as_csv(download_table(ours), "")), index_col=0)


def excel_file(ours):
    heading, *rows = sheets(workbook(ours))["Forecast"]
    return pd.DataFrame(rows, columns=heading).set_index(heading[0])


def script(ours):
    made = run_python(ours)
    if "adjusted" in made:
        made["table"][ADJUSTED] = made["adjusted"].centre
    if "totals" in made:
        pd.testing.assert_frame_equal(made["totals"], totalling.table(ours))
    return made["table"]


def script_of_saved_file(ours):
    return script(restore(save(ours)))


ROUTES = [
    page,
    compare,
    address,
    link_with_data,
    saved_file,
    csv_file,
    excel_file,
    script,
    script_of_saved_file,
]


def figures(table):
    """The forecast, which comes first in every table, its 95% interval, and any adjusted one."""
    return table.filter([table.columns[0], "95% lower", "95% upper", ADJUSTED]).to_numpy(float)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_route_gives_the_same_forecast(seed, subtests):
    check_routes(random_study(seed), subtests)


CURVED = (ts.Regressor("Price", (0, 1), squared=True), ts.Trend(1, "2021-06"))


@pytest.mark.parametrize(
    "choices",
    [
        {"family": "least-squares", "own_lags": (), "terms": CURVED},
        {"terms": CURVED},
        {"family": "ses", "ses_alpha": 0.3},
    ],
)
def test_a_square_a_knot_and_an_alpha_take_every_route(choices, subtests):
    price = dated(20 + noise(60), start="2019-01")
    table = pd.DataFrame({"Revenue": 900 - 9 * (price - 20) ** 2 + noise(60, 1), "Price": price})
    check_routes(uploaded(table, series="Revenue", horizon=3, **choices), subtests)


def check_routes(ours, subtests):
    expected = figures(ours.forecast_table)
    choices = str(ours.analysis.choices_made())
    for route in ROUTES:
        with subtests.test(route.__name__):
            np.testing.assert_allclose(figures(route(ours)), expected, rtol=1e-8, err_msg=choices)


def random_groups(seed):
    """Make choices for one part of a total, and for the way in which Compare treats the rest."""
    rng = random.Random(seed)
    frequency, length, _ = rng.choice(CALENDARS[2:])
    dates = pd.date_range(end="2023-12-31", periods=length, freq=frequency)
    tables = []
    for i, (region, product) in enumerate(rng.sample(PARTS, 3)):
        price = 5 + noise(length, seed + i) / 4
        units = 900 - 80 * price + 9 * noise(length, seed + i + 9).cumsum()
        columns = {"Region": region, "Product": product, "Units": units, "Price": price}
        tables.append(pd.DataFrame(columns, dates).round(2))
    ours = uploaded(pd.concat(tables), started=True, alike=rng.random() < 0.5)
    method = {"reconciliation": rng.choice(["mint", "bottom-up"])}
    features = [lambda *_: method, conversion, transform, model, terms, view, adjustments]
    return with_choices(rng, ours, dict.fromkeys(features, 0.6))


def reconciled(ours):
    scope = batch_scopes.scope_in_use(ours, batch_scopes.scopes(ours))
    batch = StudyBatch(ours, BatchPlan.of(ours, scope.keys, scope.grouping))
    with ThreadPoolExecutor(1) as executor:
        batch.finish(executor)
    return BatchResults(batch, ours)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROUTE_SEEDS", 3))))
def test_groups_add_up_and_every_route_gives_the_same_ones(seed):
    ours = random_groups(seed)
    found = reconciled(ours)
    expected = found.tidy.filter(["forecast", "adjusted", "lower_95", "upper_95"])
    if found.reconciliation[0]:
        means = expected.filter(["forecast", "adjusted"])
        parts = sum(means.loc[[key]].to_numpy() for key in found.plan.grouping.parts)
        np.testing.assert_allclose(parts, means.loc[[found.keys[0]]])
    else:
        assert found.reconciliation[1]
    linked = opened(data_link.make(*share.on_screen(ours, "compare")).params, {})
    for other in (opened(privacy.params_for(ours), ours.uploads), restore(save(ours)), linked):
        np.testing.assert_allclose(reconciled(other).tidy[expected.columns], expected, rtol=1e-8)
    heading, *rows = sheets(compare_exports.workbook(found))["Every date"]
    written = pd.DataFrame(rows, columns=heading)["Forecast"]
    np.testing.assert_allclose(written, expected["forecast"].dropna())
