"""The user's own name, unit, title and comment."""

from urllib.parse import unquote_plus, urlencode

import numpy as np
import pandas as pd
import pytest

from tests.export.studies import NAMES, page, run_python, study, uploaded
from tests.series import dated, noise
from tests.ui.driver import App
from tsengine.app.analysis import batch_plan, pairing
from tsengine.app.analysis.choices import Derivation, Wording
from tsengine.app.analysis.replacement import replace_data
from tsengine.app.content import forecast
from tsengine.app.export.r_script import r_script
from tsengine.app.sharing import data_link, link, opening, privacy
from tsengine.app.sharing.saved import restore, save

WORDS = {
    "series_name": "Bicycles hired",
    "series_unit": "rides a day",
    "report_title": "Outlook for the board",
    "report_comment": "Demand is rising.\n\nWe need 40% more bicycles ~ soon.",
}
RISING = dated(np.linspace(60, 98, 40) + noise(40) / 2, "Y", "1980")


@pytest.mark.parametrize(
    ("heading", "words", "kind"),
    [
        ("cnt", {"series_name": "Share of net growth", "series_unit": "%"}, "amount"),
        ("coverage (%)", {"series_name": "Homes", "series_unit": "homes"}, "share"),
    ],
)
def test_a_rename_changes_no_figure_on_the_page_or_in_the_script(
    heading, words, kind, in_empty_folder
):
    plain = uploaded(RISING.to_frame(heading))
    renamed = uploaded(RISING.to_frame(heading), **words)
    assert plain.common_assumptions.kind == renamed.common_assumptions.kind == kind
    pd.testing.assert_frame_equal(renamed.forecast_table, plain.forecast_table)
    made = run_python(renamed)
    assert made["y"].name == words["series_name"]
    pd.testing.assert_frame_equal(made["table"], plain.forecast_table)


def test_the_name_and_unit_replace_the_heading_everywhere():
    ours = uploaded(RISING.to_frame("cnt"), **WORDS)
    row = forecast.download_table(ours).iloc[0]
    assert (row["Series"], row["Unit"]) == ("Bicycles hired", "rides a day")
    assert "# Bicycles hired (rides a day)" in r_script(ours) and "cnt" not in r_script(ours)
    mentions = [text for text in page(ours).find_all(string=True) if "“cnt”" in text]
    assert mentions == ["In the source, this series is called “cnt”."]
    assert not any("cnt" in figure["aria-label"] for figure in page(ours)("figure"))
    assert "Bicycles hired" in pairing.members(study("gdp", **WORDS))
    assert uploaded(RISING.to_frame("cnt"), series_name="Rides").unit == "Rides"


@pytest.mark.parametrize("name", NAMES)
def test_a_typed_name_stays_text_in_the_script(name, in_empty_folder):
    made = run_python(study("nile", family="naive", series_name=name, series_unit=name[:45]))
    assert "ran" not in made and made["y"].name == name


def test_links_and_saved_files_carry_the_words_and_an_uploads_address_hides_them():
    ours = uploaded(RISING.to_frame("cnt"), appendix=False, **WORDS)
    by_link = opening.open_link(link.from_params(data_link.make(ours).params), {}).study
    for other in (restore(save(ours)), by_link):
        assert other.analysis.wording == Wording(appendix=False, **WORDS)
        assert (other.y.name, other.source_name) == ("Bicycles hired", "cnt")
    address = unquote_plus(urlencode(privacy.params_for(ours)))
    assert not any(words in address for words in WORDS.values())


def test_the_words_stay_with_their_series():
    ours = study("gdp", **WORDS)
    returns = study("gdp", derived=(Derivation(kind="returns"),), **WORDS)
    assert (returns.y.name, returns.unit) == ("Bicycles hired: percentage returns", "%")
    assert ours.analysis.choose(derived=returns.analysis.selection.derived) == returns.analysis
    assert ours.analysis.choose(series="CAN").wording == Wording()
    assert batch_plan.opened(ours, "CAN").wording == Wording()
    assert batch_plan.opened(ours, ours.key).wording == Wording(**WORDS)


def test_a_file_without_the_series_does_not_inherit_its_name():
    old = uploaded(RISING.to_frame("cnt"), series="cnt", **WORDS)
    new = uploaded(RISING.to_frame("price"))
    outcome = replace_data(old.analysis.but(source=new.analysis.source), new.uploads, new.datasets)
    assert outcome.study.y.name == "price" and "your unit" in outcome.lost
    assert outcome.study.analysis.wording.report_comment == WORDS["report_comment"]


def test_the_dialog_saves_or_cancels():
    app = App().click("Edit the name")
    app.widget("Name of the series").set_value("Income")
    assert app.click("Cancel").study.analysis.wording == Wording()
    app.click("Edit the name").widget("Name of the series").set_value(" Income ")
    assert app.click("Save").study.y.name == app.shared["series_name"] == "Income"
    assert "Income" not in str(app.params)
