import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import page, run_python
from tests.series import dated, noise
from tests.ui.driver import App
from tsengine.app.analysis import target
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.replacement import replace_data
from tsengine.app.analysis.sources import PASTED, Upload
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import data_link
from tsengine.app.ui.controls import AUTOMATIC


def pasted(columns, **choices):
    upload = Upload(PASTED, pd.DataFrame(columns).round(2).to_csv().encode())
    analysis = Analysis(source=Source(kind="file", digest=upload.digest))
    return Study.open(analysis.choose(series="Ours").choose(**choices), {upload.digest: upload})


SHOPS = {
    "Ours": dated(50 + noise(40).cumsum()),
    "Theirs": dated(55 + noise(40, 1).cumsum()),
    "Salary": dated(900 + noise(40, 2)),
}


def test_the_chance_tab_takes_a_series_and_its_link_and_report_keep_it():
    app = App("forecast", series="POL", tab="chance").set("Compare with", "PRT")
    assert app.finding.startswith(
        "The chance that Poland overtakes Portugal at some time up to 2027"
    )
    assert App("forecast", params=app.params).finding == app.finding
    assert app.finding in page(app.choose(tab=None).study).text
    assert "chance of going" in app.choose(tab="chance").set("Compare with", AUTOMATIC).finding


@pytest.mark.parametrize(
    "study",
    [
        lambda: Study.open(Analysis().choose(series="KOR", last="2000", target_series="ESP"), {}),
        lambda: pasted(SHOPS, family="drift", target_series="Theirs"),
        lambda: pasted(
            SHOPS, family="arima", terms=(ts.Regressor("Theirs"),), target_series="Theirs"
        ),
    ],
)
def test_the_script_gives_the_pages_chances(study):
    study = study()
    shown = target.passing(study, study.analysis.view.target_series)
    pd.testing.assert_frame_equal(run_python(study)["passing"].chances, shown.chances, atol=0.002)


def test_a_link_with_data_holds_the_target_and_no_other_series():
    made = data_link.make(pasted(SHOPS, target_series="Theirs", tab="chance"))
    assert [y.name for y in made.series] == ["Ours", "Theirs"]
    assert "Theirs" not in str(made.params)
    assert "Ours overtakes Theirs" in App("forecast", params=made.params).finding


def test_data_without_the_target_say_that_it_had_to_go():
    fewer = pasted({"Ours": SHOPS["Ours"]})
    wanted = fewer.analysis.choose(target_series="Theirs")
    assert replace_data(wanted, fewer.uploads, fewer.datasets).lost == ["the series “Theirs”"]


def test_a_series_may_be_called_automatic():
    cars = pasted({"Ours": SHOPS["Ours"], "automatic": SHOPS["Theirs"]}, tab="chance")
    app = App("forecast", cars).set("Compare with", "automatic")
    assert "Ours overtakes automatic" in app.finding
    assert app.go("data").set("Series to analyse", "automatic").study.key == "automatic"
