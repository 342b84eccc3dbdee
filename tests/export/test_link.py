import json
import random
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tsengine as ts
from tests.links import readable_params
from tests.series import AWKWARD, dated, noise
from tests.ui.driver import study_of
from tsengine.app.analysis.choices import GROUPS, Analysis, Derivation, Model, Source
from tsengine.app.analysis.sources import Upload, scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import data_link, link, opening, saved
from tsengine.models.registry import FAMILIES

SAMPLES = Path(__file__).with_name("version1")
NAMES = ["USA", "~", "a~b%7E", "1", "![x](y)", "</script>", '=A1&"', "é 1.2,3", "{}"]
TERMS = [
    ts.Trend(),
    ts.Trend(2, "1990"),
    ts.Waves(52.18, 3),
    ts.Dummy("month", (3,)),
    ts.Dummy("position", (1, 4), 5),
    ts.Intervention("temporary", "1983-02", 0.1 + 0.2),
    *(ts.Regressor(name, (0, 12), "log difference") for name in NAMES),
]


def random_analysis(seed):
    rng = random.Random(seed)

    def some(items, most=3):
        return rng.sample(items, rng.randint(0, most))

    def model():
        orders = rng.choice([None, (1, 0, 2, 1)])
        lags, family = some(range(1, 30)), rng.choice([None, *FAMILIES])
        return Model(family=family, orders=orders, own_lags=lags, terms=some(TERMS))

    simulated = Source(kind="simulated", recipe={"process": "typed", "ar": [-0.5], "season": 4})
    choices = dict(model()) | {
        "indicators": some(NAMES),
        "years": (1960, rng.randint(1961, 2020)),
        "series": rng.choice(NAMES),
        "periods": some([7, 365.25, 24]),
        "derived": some(
            [Derivation(kind="returns"), Derivation(kind="adjusted", parts={"span": 1})], 2
        ),
        "extras": some([Source(), Source(kind="bank", countries=["CAN"]), simulated]),
        "power": rng.uniform(-1, 2),
        "constant": rng.random() < 0.5,
        "d": rng.randint(0, 2),
        "floor": False,
        "target": rng.choice([0.0, 1e-9, -3e20]),
        "pinned": some([Model(), model(), model()]),
        "season": 12,
        "ma": some([0.25, -1.0], 2),
        "tab": rng.choice(NAMES),
    }
    return Analysis().choose(**{k: v for k, v in choices.items() if rng.random() < 0.6})


def through_address(params):
    return link.from_params(dict(parse_qsl(urlencode(params), keep_blank_values=True)))


def opened(found):
    return opening.open_link(found, {}).study


def through_data_link(study):
    return opened(through_address(data_link.make(study).params))


def test_random_analyses_survive_both_formats():
    for seed in range(300):
        analysis = random_analysis(seed)
        found = through_address(readable_params(analysis) | {"utm_source": "mail"})
        assert found.analysis == analysis and found.intact
        assert (
            Analysis.model_validate_json(analysis.model_dump_json(exclude_defaults=True))
            == analysis
        )


def test_no_two_choices_share_a_name():
    assert len(GROUPS) == sum(len(type(group).model_fields) for _, group in Analysis())
    assert not GROUPS.keys() & {"v", "check", "embed", "outline", *link.ATTACHED}


def test_a_link_cut_anywhere_is_refused_or_known_to_be_cut():
    query = urlencode(readable_params(random_analysis(5)))
    for end in range(len(query)):
        try:
            assert not link.from_params(dict(parse_qsl(query[:end]))).intact
        except ts.AnalysisError as error:
            assert "cut short or edited" in str(error)


ZONED = pd.Series(noise(90), pd.date_range("2021-03-26", periods=90, freq="h", tz="Europe/Berlin"))
LONG = {"500 doubles": dated(noise(500) * 1e-8), "500 trading days": dated(noise(500), "B")}


@pytest.mark.parametrize(("name", "y"), (AWKWARD | LONG | {"zoned": ZONED}).items())
def test_values_and_dates_travel_without_loss(name, y):
    study = study_of(y)
    copies = [saved.restore(saved.save(study))]
    if len(y) <= 500:
        copies.append(through_data_link(study))
    for copy in copies:
        pd.testing.assert_series_equal(
            copy.y, study.y, check_exact=True, check_freq=False, check_names=False
        )


def test_too_much_for_a_link_gives_no_link():
    assert data_link.make(study_of(dated(noise(2000), "D"))) is None


def uploaded_study():
    table = pd.DataFrame({"sales": noise(40).cumsum(), "price": noise(40, 1), "salary": 98765.0})
    file = Upload("shop.csv", table.set_axis(dated(noise(40)).index).to_csv().encode())
    typed = scenario_upload({"price": {"2003-05": 4}})
    choices = {"family": "arima", "terms": [ts.Regressor("price")], "scenario": typed.digest}
    analysis = Analysis(source=Source(kind="file", digest=file.digest)).choose(**choices)
    return Study.open(analysis, {file.digest: file, typed.digest: typed})


def test_a_link_carries_only_the_series_in_use_and_a_file_carries_all():
    study = uploaded_study()
    linked = through_data_link(study)
    restored = saved.restore(saved.save(study))
    assert (list(linked.dataset), len(restored.dataset)) == (["sales", "price"], 3)
    for copy in (linked, restored):
        assert copy.forecast.table().equals(study.forecast.table()) and copy.scenario


def test_a_link_cannot_replace_an_examples_values():
    data = data_link.make(study_of(dated(np.ones(9)))).params["data"]
    assert opened(through_address(readable_params(Analysis(), "", data))).y.iloc[0] > 3000


def test_a_saved_bank_analysis_opens_offline(bank, monkeypatch, tmp_path):
    source = Source(kind="bank", indicators=["NY.GDP.PCAP.CD"], countries=["USA", "CAN"])
    study = Study.open(Analysis(source=source), {})
    content, asked = saved.save(study), len(bank.requests)
    monkeypatch.setenv("TSENGINE_CACHE_DIR", str(tmp_path))
    copy = saved.restore(content)
    assert copy.y.equals(study.y) and copy.dataset.credit == study.dataset.credit
    assert list(copy.companions) == ["Canada"] and len(bank.requests) == asked


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"tsengine":1', b'"tsengine":7', "newer tsengine"),
        (b'"tsengine":1,', b"", "not a saved analysis"),
        (b"}}}", b"", "cut short or edited"),
        (b'"family":"arima"', b'"horizon":1', "cut short or edited"),
        (b'"kind":"file",', b"", "no series"),
        (b'"unit":"M"', b'"unit":"?"', "damaged"),
        (b'"unit":"M"', b'"zone":"../../etc/passwd"', "cut short or edited"),
        (b'"kind":"file"', b'"kind":"file","path":"/etc/passwd"', "cut short or edited"),
        (b'"choices":', b'"choices":' + b"[" * 100_000, "cut short or edited"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_damaged_file_gets_a_clear_message(old, new, message):
    content = saved.save(uploaded_study())
    assert old in content
    with pytest.raises(ts.AnalysisError, match=message):
        saved.restore(content.replace(old, new))


def test_version_1_samples_still_open_whole():
    """These files stand for what users hold. Never rewrite them: add a migration instead."""
    expected = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
    for name, values in expected.items():
        content = (SAMPLES / name).read_bytes()
        if name.endswith(".json"):
            study = saved.restore(content)
        else:
            found = link.from_params(dict(parse_qsl(content.decode().strip())))
            study = opened(found)
            assert found.intact
        assert study.analysis == Analysis.model_validate(values["choices"])  # defaults and all
        assert study.forecast.centre.to_list() == approx(values["forecast"], rel=1e-4)


def test_a_logged_model_set_by_hand_keeps_the_band_of_release_0_2_0():
    params = {"v": "1", "example": "nile", "family": "naive", "transform": "log"}
    table = opening.open_link(link.from_params(params), {}).study.forecast_table
    assert table["95% upper"].iloc[-1] == pytest.approx(1884.5232, abs=1e-3)
