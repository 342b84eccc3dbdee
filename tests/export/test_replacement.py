"""An upload's labels stay out of its address, which still opens this file and next month's."""

import io
from typing import Literal
from urllib.parse import unquote_plus, urlencode

import pandas as pd
import pytest

import tsengine as ts
from tests.series import dated, noise
from tsengine.app.analysis.choices import Analysis, Model, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import cipher, link, opening, privacy
from tsengine.app.ui.typed_numbers import typed_number
from tsengine.record import Name, Record

LABELS = ["Zelig", "Yorick", "Xanthe", "Payroll", "Payday", "2001-0", "2002-0"]


def workbook(months, columns=("Xanthe", "Zelig", "Yorick"), revised=0):
    table = pd.DataFrame({name: 90 + noise(60, i) for i, name in enumerate(LABELS[:3])}).round(2)
    table.insert(0, "Payday", dated(noise(60)).index.astype(str))
    table.loc[20, "Zelig"] += revised
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        table[["Payday", "Xanthe"]].to_excel(writer, sheet_name="Other", index=False)
        table[["Payday", *columns]][:months].to_excel(writer, sheet_name="Payroll", index=False)
    return Upload("pay.xlsx", file.getvalue())


@pytest.fixture(scope="module")
def study():
    file = workbook(50)
    source = Source(kind="file", digest=file.digest, sheet="Payroll", time="Payday")
    analysis = Analysis(source=source).choose(
        series="Zelig",
        first="2001-01",
        blanked=["2002-03"],
        family="arima",
        terms=[ts.Regressor("Yorick"), ts.Intervention("step", "2002-06")],
        pinned=[Model(family="arima", terms=[ts.Regressor("Xanthe")])],
        partner="Xanthe",
        members=["Zelig", "Yorick"],
        horizon=4,
    )
    return Study.open(analysis, {file.digest: file})


def with_newer(study, file):
    found = link.from_params(privacy.params_for(study))
    instead = {study.analysis.source.digest: file.digest}
    return opening.open_link(found, {file.digest: file}, instead=instead)


def test_the_address_holds_no_label_and_opens_whole(study):
    params = privacy.params_for(study)
    assert not [label for label in LABELS if label in unquote_plus(urlencode(params))]
    opened = opening.open_link(link.from_params(params), study.uploads)
    assert opened.study.analysis == study.analysis and not opened.notices


def test_many_pinned_models_with_many_events_open_whole(study):
    days = pd.date_range("2001", periods=400, freq="3D").strftime("%Y-%m-%d")
    terms = [ts.Events("Sale", tuple(days))]
    pinned = [
        Model(family="arima", d=d, power=power, terms=terms)
        for d in (0, 1)
        for power in range(-1, 3)
    ]
    many = Study.open(study.analysis.choose(pinned=pinned), study.uploads, study.datasets)
    opened = opening.open_link(link.from_params(privacy.params_for(many)), study.uploads)
    assert opened.study.analysis == many.analysis and not opened.notices


def test_a_new_choice_that_can_hold_text_is_private():
    class Event(Record):
        title: Name

    class Later(Record):
        events: tuple[Event, ...]
        note: str | None
        side: Literal["above", "below"]
        limits: tuple[float, float] | None

    assert privacy._private_fields(Later) == {"events", "note"}


def test_a_link_names_each_choice_that_a_newer_file_cannot_keep(study):
    opened = with_newer(study, workbook(53, ["Zelig", "Xanthe"], revised=1))
    [notice] = opened.notices
    assert "3 new values, and earlier ones revised" in notice
    assert "no longer applies: the term “Yorick” and the series “Yorick”." in notice
    kept = study.analysis.choose(terms=study.analysis.model.terms[1:], members=["Zelig"])
    assert opened.study.analysis.but(source=kept.source) == kept


def test_a_link_says_so_when_the_newer_file_lacks_its_series(study):
    opened = with_newer(study, workbook(53, ["Xanthe"]))
    assert "series (which is not in this file)" in opened.notices[0] and opened.study.horizon == 4


def test_only_the_secret_opens_an_unchanged_seal():
    text = cipher.seal(b"Zelig" * 9, "secret")
    assert cipher.unseal(text, ["other", "secret"], 100) == ("secret", b"Zelig" * 9)
    assert cipher.unseal(text, ["other"], 100) is None
    assert not any(cipher.unseal(text[:end], ["secret"], 100) for end in range(len(text)))
    assert cipher.unseal(text[:30] + text[30:].swapcase(), ["secret"], 100) is None


def test_a_seal_is_stable_and_unpacks_no_further_than_its_limit():
    assert cipher.seal(b"Zelig", "secret") == cipher.seal(b"Zelig", "secret")
    assert cipher.unseal("DuD2n8yZavPWa_FUudTs90AN3AudmrjuNv-9_eo", ["secret"], 9) == (
        "secret",
        b"Zelig",
    )
    assert cipher.unseal(cipher.seal(bytes(10**6), "secret"), ["secret"], 9) == ("secret", bytes(9))


@pytest.mark.parametrize(
    ("text", "near", "value"),
    [
        ("0,18", 500, 0.18),
        ("0,180", 500, 0.18),
        ("1,234", 1.1, 1.234),
        ("1,234", 1100, 1234),
        ("1.234", 1100, 1.234),
        ("1.234,5", 1, 1234.5),
        ("$1,234.50", 1, 1234.5),
        ("−1 234,5", 1, -1234.5),
        ("2e3", 1, 2000),
    ],
)
def test_a_typed_number(text, near, value):
    assert typed_number(text, near) == value


@pytest.mark.parametrize("text", ["abc", "1,2,3", "-", ".", "e5", "nan", "1e999"])
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(ts.AnalysisError, match="not a number"):
        typed_number(text, 1)
