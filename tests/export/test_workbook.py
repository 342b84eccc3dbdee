import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.export.studies import NAMES, everything, named, sheets
from tsengine.export.sheets import as_csv, as_excel
from tsengine.export.workbook import workbook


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
