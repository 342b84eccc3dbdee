"""What a huge export leaves out, it says. The limits are lowered here, to keep the tests quick."""

from dataclasses import replace

import pytest

from tests.export.studies import page, sheets, uploaded
from tests.series import dated, noise
from tsengine.app.export import contents, workbook
from tsengine.app.export import sheets as writing
from tsengine.cancellation import Cancelled, Job


@pytest.fixture
def long(monkeypatch):
    monkeypatch.setattr(contents, "MOST_EXPLORED", 200)
    monkeypatch.setattr(workbook, "MOST_ROWS", 200)
    return uploaded(dated(50 + noise(300), "h").to_frame("y"), family="naive")


def test_the_workbook_keeps_the_latest_rows_and_says_so_on_its_first_sheet(long):
    book = sheets(workbook.workbook(long))
    assert [row[1] for row in book["Data"][1:]] == pytest.approx(long.y.iloc[-200:].to_list())
    for name in ("Summary", "About"):
        assert "only the last 200 rows of its table, but “Data” has 300" in str(book[name])


def test_the_report_says_which_steps_saw_only_the_latest_values(long):
    body = page(long)
    told = body(string="To save time, this section uses only the last 200 values.")
    headings = [words.find_previous("h2").text for words in told]
    assert headings == ["Decomposition", "Differences", "Correlogram"]
    assert long.forecast.finding in body.figure["aria-label"]
    assert "decomposition" not in vars(long)


def test_the_holdout_of_a_long_series_is_left_out_unless_its_tab_is_open(long):
    left_out = "“Holdout” is left out"
    assert left_out in page(long).text
    assert left_out not in page(replace(long, analysis=long.analysis.choose(tab="holdout"))).text


def test_a_series_at_the_limit_is_whole(long):
    ours = uploaded(long.y.iloc[:200].to_frame("y"), family="naive")
    book = sheets(workbook.workbook(ours))
    assert len(book["Data"]) == len(book["Decomposition"]) == 201
    assert "only the last" not in str(book)


def test_a_workbook_written_row_by_row_is_the_same(long, monkeypatch):
    in_memory = sheets(workbook.workbook(long))
    monkeypatch.setattr(writing, "MOST_CELLS_IN_MEMORY", 0)
    assert sheets(workbook.workbook(long)) == in_memory


def test_writing_a_workbook_stops_with_its_job(long):
    job = Job()
    job.cancel()
    table = long.y.to_frame()
    with job.running(), pytest.raises(Cancelled):
        writing.as_excel({"Data": table})


def test_asking_for_the_name_does_not_build_the_series_again(long, monkeypatch):
    monkeypatch.setattr(type(long.dataset), "__getitem__", None)
    assert (long.key, long.name, long.unit, long.description.measure) == ("y", "y", "y", "y")
