"""What the pages say is what their charts show, and what each example's caption promises."""

import re

import numpy as np
import pytest

import tsengine as ts
from tests.series import AWKWARD, arma, example
from tests.ui.driver import study_of
from tsengine.app.analysis import pairing
from tsengine.app.analysis.choices import Analysis
from tsengine.app.analysis.order_identification import read_correlogram
from tsengine.app.analysis.study import Study
from tsengine.app.content import correlogram, decompose, difference
from tsengine.blocks import Text
from tsengine.data.examples import EXAMPLES
from tsengine.explore.cycles import periodogram, strongest_cycle
from tsengine.explore.unitroots import UnitRootStatus, unit_root_status


def opened(key, **choices):
    return Study.open(Analysis().choose(example=key, **choices), {})


def says(page, words):
    return lambda study: words in page.page(study).finding


def nile_drops_near_1898(study):
    return "1899" in ts.find_outliers(study.y).table.to_string()


def sunspots_cycle_without_a_season(study):
    return not study.seasons.periods and "every 11 steps" in strongest_cycle(periodogram(study.y))


def shop_shows_a_holiday(study):
    items = decompose.page(study).panels["calendar"].items
    return any("Christmas Day" in item.words for item in items if isinstance(item, Text))


def macro_has_both_kinds(study):
    together = np.corrcoef(study.y, pairing.pair(study).levels.iloc[:, 1])[0, 1] > 0.99
    apart = abs(np.corrcoef(study.y, study.dataset["unemp"])[0, 1]) < 0.3
    return together and apart and unit_root_status(study.y) is UnitRootStatus.UNIT_ROOT


# By example: words of its caption, each with what its default pages must then show.
PROMISES = {
    "gdp": {
        "no season": lambda study: not study.seasons.periods,
        "trend": says(decompose, "trend is strong"),
        "differencing removes growth": says(difference, "differences, the series looks stationary"),
    },
    "births": {
        "A trend": says(decompose, "trend is strong"),
        "monthly pattern": says(decompose, "period 12 is strong"),
        "additive": lambda study: not study.transform,
    },
    "airline": {"take logs": says(difference, "After a log transform")},
    "nile": {"drop in level near 1898": nile_drops_near_1898},
    "huron": {
        "Before differencing, the PACF cuts off after lag 2": says(
            correlogram, "without one the PACF suggests AR(2)"
        )
    },
    "seatbelts": {
        "seasonal": says(decompose, "period 12 is strong"),
        "31 January 1983": lambda study: str(study.dataset["law"].idxmax()) == "1983-02",
    },
    "presidents": {"without filling in the gaps": lambda study: study.fit.lead.y.hasnans},
    "stocks": {
        "prices wander": lambda study: unit_root_status(study.y) is UnitRootStatus.UNIT_ROOT,
        "returns are hard to predict": says(correlogram, "terms are not needed"),
    },
    "temperature": {
        "today resembles yesterday": lambda study: study.y.autocorr() > 0.8,
        "before differencing": lambda study: study.differences[0] == 1,
    },
    "shop": {
        "Weekdays": says(decompose, "period 7 is strong"),
        "holidays": shop_shows_a_holiday,
    },
    "co2": {
        "gaps": lambda study: study.y.hasnans,
        "yearly cycle": says(decompose, "period 52.18 is strong"),
        "long seasonal period": says(correlogram, "still seasonal, with period 52.18"),
    },
    "sunspots": {"about eleven years apart": sunspots_cycle_without_a_season},
    "macro": {"trend together and some do not": macro_has_both_kinds},
}


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example_shows_what_its_caption_promises(key):
    study = opened(key)
    for words, is_shown in PROMISES[key].items():
        assert words in EXAMPLES[key].teaches
        assert is_shown(study), words


def assert_reading_matches_chart(gram):
    finding = read_correlogram(gram).finding
    for seasonal, kind, lag in re.findall(
        r"(At seasonal lags, the )?(P?ACF) cuts off after lag (\d+)", finding
    ):
        lag, outside = int(lag), gram.outside(kind).index
        assert abs(gram.table[kind][lag]) > gram.band, finding
        if seasonal:
            assert lag + gram.period <= gram.lags and lag + gram.period not in outside, finding
        elif "Away from seasonal lags" not in finding:
            assert lag + 1 not in outside and (outside > lag).sum() <= 3, finding
    for last in re.findall(r"No bar up to lag (\d+)", finding):
        assert (gram.table[["ACF", "PACF"]].loc[1 : int(last)].abs() <= gram.band).all(axis=None)


@pytest.mark.parametrize("undifferenced", [False, True])
@pytest.mark.parametrize("key", EXAMPLES)
def test_the_reading_of_an_example_agrees_with_the_drawn_band(key, undifferenced):
    assert_reading_matches_chart(opened(key, undifferenced=undifferenced).correlogram)


@pytest.mark.parametrize("period", [1, 4, 12])
def test_the_reading_of_any_process_agrees_with_the_drawn_band(period):
    random = np.random.default_rng(period)
    for seed in range(60):
        ar, ma = random.uniform(-0.9, 0.99, 2) * random.integers(0, 2, 2)
        y = arma(int(random.integers(15, 200)), [ar], [*[0] * (period - 1), ma], seed)
        assert_reading_matches_chart(ts.correlogram(y, period))


def test_an_acf_that_never_enters_the_band_is_not_said_to_cut_off():
    finding = read_correlogram(ts.correlogram(np.log(example("airline")), 12)).finding
    assert finding.startswith("The ACF dies away slowly") and "cuts off" not in finding


@pytest.mark.parametrize(
    ("name", "page", "words"),
    [
        ("208 weeks", difference, "still seasonal (period 52.18)"),
        ("208 weeks", correlogram, "still seasonal, with period 52.18"),
        ("every other missing", correlogram, "too few neighbouring values"),
        ("exact season", decompose, "The trend is flat, at 3.75"),
        ("three values", decompose, "noise alone could give"),
        ("14 months", difference, "cannot tell"),
    ],
)
def test_awkward_series_are_not_overstated(name, page, words):
    assert words in page.page(study_of(AWKWARD[name])).finding
