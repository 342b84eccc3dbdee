import numpy as np
import pandas as pd
import pytest

from tests.ui.driver import App
from tsengine.app.analysis import peers
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing.bundle import bundle
from tsengine.results.totals import past_totals

CODES = ("NY.GDP.PCAP.CD", "NY.GDP.MKTP.KD.ZG", "NE.EXP.GNFS.ZS")
EXTRACT = Source(kind="extract", indicators=CODES, countries=("KOR", "GHA"))
POINTS = "10-year change, points"


def uploaded(table):
    upload = Upload("panel.csv", table.to_csv(index=False).encode())
    source = Source(kind="file", digest=upload.digest)
    return Study.open(Analysis(source=source), {upload.digest: upload})


def test_the_ten_year_change_is_in_points_for_a_rate_or_share_and_else_in_per_cent():
    study = Study.open(Analysis(source=EXTRACT), {})
    table = peers.latest(study)
    assert list(table.index) == ["South Korea", "Ghana"]
    income, growth, exports = (study.dataset[f"GHA:{code}"] for code in CODES)
    assert table.loc["Ghana"].tolist() == pytest.approx(
        [
            *(income["2017"], 2017, 100 * (income["2017"] / income["2007"] - 1)),
            *(growth["2017"], 2017, growth["2017"] - growth["2007"]),
            *(exports["2017"], 2017, exports["2017"] - exports["2007"]),
        ]
    )
    assert [heading for _, heading in table][2::3] == ["10-year change, %", POINTS, POINTS]


def test_an_upload_gets_the_tables_and_a_missing_year_leaves_the_change_blank():
    years = np.arange(2000, 2016)
    store = pd.DataFrame({"Year": years, "Sales": years - 1995.0, "Share": (years - 1990) / 100})
    late = store[years < 2015].assign(Sales=store["Sales"].mask(years == 2004))
    study = uploaded(pd.concat([store.assign(Store="North"), late.assign(Store="South")]))
    table = peers.latest(study)
    np.testing.assert_allclose(table["Sales"].astype(float), [[20, 2015, 100], [19, 2014, np.nan]])
    np.testing.assert_allclose(table["Share", POINTS], [10, 10])
    app = App(study=study)
    app.test.session_state["details All the series side by side"] = True
    assert app.run().table("2015").loc["North", "2003"] == 8
    assert app.set("Measure", "Share").table("2015").loc["North", "2003"] == 0.13


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
def test_series_that_are_totalled_together_keep_their_own_totals(how):
    dates = pd.date_range("2020-02-09", periods=130, freq="W")
    a, b, c = (pd.Series(row, dates) for row in np.random.default_rng(0).normal(50, 5, (3, 130)))
    series = {"a": a, "gap": c.mask(dates == dates[70]), "b": b, "late": c[60:], "one": a[:1]}
    table = peers.period_totals({key: (y, how) for key, y in series.items()}, "yearly")
    for key, y in series.items():
        expected = past_totals(y, "yearly", how).dropna()
        assert table.loc[key].dropna().to_dict() == pytest.approx(expected.to_dict())


def test_a_country_keeps_the_name_that_was_picked():
    study = Study.open(Analysis(source=EXTRACT), {})
    assert (
        study.y.name
        == study.dataset.label(study.key)
        == "GDP per capita (current US$), South Korea"
    )
    assert study.dataset[study.key].name.endswith("Korea, Rep.")  # as old links have it


def test_series_that_were_saved_without_descriptions_still_have_their_indicators():
    study = Study.open(Analysis(source=EXTRACT), {})
    (snapshot,) = bundle(study, {EXTRACT: list(study.dataset)}).snapshots
    series = {key: values.but(description=None) for key, values in snapshot.series.items()}
    assert snapshot.but(series=series).dataset().measures == study.dataset.measures
