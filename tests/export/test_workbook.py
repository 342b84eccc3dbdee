import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tsengine as ts
from tests.export.studies import NAMES, everything, named, sheets, study, uploaded
from tests.series import dated, noise
from tsengine.app.export.sheets import as_csv, as_excel
from tsengine.app.export.workbook import workbook


def has_formula_or_link(content):
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        return any(re.search(rb"<f[ >]|<hyperlink", book.read(name)) for name in book.namelist())


def test_it_holds_the_tables_unrounded_and_credits_the_source():
    book = sheets(workbook(ours := everything()))
    assert ["Source", ours.dataset.credit] in book["About"]
    heading, *rows = book["Forecast"]
    assert heading == ["Date", *ours.forecast_table] and rows[0][0] == "1985-01"
    assert np.array([row[1:] for row in rows]) == pytest.approx(ours.forecast_table, rel=1e-14)
    assert [row[1] for row in book["Data"][1:]] == ours.y.tolist()
    assert {"Choices", "Coefficients", "Effect 1", "Pinned models", "Granger tests"} <= set(book)


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text(name):
    content = workbook(ours := named(name, name))
    assert not has_formula_or_link(content)
    assert sheets(content)["Data"][0][1] == ours.y.name


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "http://127.0.0.1:0"])
def test_cells_headings_and_row_names_stay_text(text):
    content = as_excel({"Sheet": pd.DataFrame({text: [text]}, [text])})
    assert not has_formula_or_link(content)
    assert sheets(content)["Sheet"] == [["Name", text], [text, text]]


def test_csv_disarms_formulas_and_leaves_negative_numbers():
    table = pd.DataFrame({"=a": [-1.5]}, ["@b"])
    assert as_csv(table, "+c").decode("utf-8-sig").split() == ["Name,'=a,Source", "'@b,-1.5,'+c"]


def test_infinity_is_no_formula():
    content = as_excel({"Sheet": pd.DataFrame({"AICc": [1.0, np.inf, np.nan]})})
    assert not has_formula_or_link(content)
    assert [row[1] for row in sheets(content)["Sheet"][1:]] == [1, "∞", ""]


def chart_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        assert b"<drawing " in book.read("xl/worksheets/sheet1.xml")
        return ElementTree.fromstring(book.read("xl/charts/chart1.xml"))


def plotted(chart, kind):
    """The values of each series of one kind of chart."""
    every = chart.findall(f".//{{*}}{kind}/{{*}}ser/{{*}}val")
    return [[float(v.text) for v in values.findall(".//{*}v") if v.text] for values in every]


def test_it_opens_on_the_totals_and_the_forecast():
    ours = study("airline", report_title="Plan", report_comment="Buy two planes.")
    name, rows = next(iter(sheets(workbook(ours)).items()))
    by_heading = {row[0]: row[1:] for row in rows}
    assert (name, rows[0][0]) == ("Summary", "Plan") and "Buy two planes." in by_heading
    totals = ts.totals(ours.forecast, ours.y, "yearly")[["total", "lower", "upper"]]
    assert by_heading["1962"][:3] == pytest.approx(totals.iloc[1].to_list())
    last = ours.forecast.table((80, 95)).drop(columns="Standard error").iloc[-1]
    assert by_heading["1962-12"] == pytest.approx(last.to_list())


@pytest.mark.parametrize("level", [100, -100])
def test_the_charts_areas_stack_up_to_the_bands(level):
    ours = uploaded(dated(level + noise(50)).to_frame("y"), family="naive", horizon=6)
    chart = chart_of(workbook(ours))
    edges = np.cumsum(plotted(chart, "areaChart"), axis=0)[:, -6:]
    bands = ours.forecast_table[["95% lower", "80% lower", "80% upper", "95% upper"]]
    assert pytest.approx(bands.to_numpy()) == edges.T
    history, centre = plotted(chart, "lineChart")
    assert history[-1] == centre[0] == pytest.approx(ours.y.iloc[-1])
    assert centre[1:] == pytest.approx(ours.forecast.centre.to_list())
    least, most = (float(chart.find(f".//{{*}}{end}").get("val")) for end in ("min", "max"))
    assert least <= edges.min() and edges.max() <= most and least * most > 0


@pytest.mark.parametrize("words", [*NAMES, "=Data!B2", "<r>a</r>", "bell\x07"])
def test_typed_words_stay_text(words):
    typed = dict.fromkeys(["series_name", "report_title", "report_comment"], words)
    content = workbook(study("nile", family="naive", series_unit=words[:45], **typed))
    assert not has_formula_or_link(content)
    assert sheets(content)["Summary"][0][0].startswith(words[:4])
    titles = chart_of(content).findall(".//{*}title")
    assert len(titles) == 2 and all(title.find(".//{*}f") is None for title in titles)


def test_without_a_forecast_the_summary_says_why():
    book = sheets(workbook(study("nile", family="holt-winters")))
    assert "needs seasonality" in book["Summary"][-1][0] and len(book["Data"]) == 101
