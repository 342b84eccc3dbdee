"""Opening a list of orders on the Data page."""

from tests.data.files.test_lists import sales
from tests.ui.driver import App
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study

ORDERS = sales()[["Date", "Product", "Qty", "Line total"]].assign(Region=["West", "East"] * 450)
CONTENT = ORDERS.to_csv(index=False).encode()


def test_a_dropped_list_is_asked_about_before_the_shortcut_is_offered():
    app = App().set("Drop your file", ("orders.csv", CONTENT, "text/csv"))
    assert "Your file is not open yet" in app.text
    assert "Straight to the forecast" not in [button.label for button in app.test.button]
    assert app.set("Combine the values", "sum").study.key == "Line total"


def test_the_columns_to_split_by_come_back_through_a_link_that_does_not_show_them():
    app = App().upload(CONTENT).set("Combine the values", "sum")
    app.set("Split by", ["Region", "Product"]).set("Series to analyse", "West · Tea · Qty")
    assert "Region" not in str(app.params)
    other = App(params=app.params)
    other.widget("Upload a file").set_value(("orders.csv", CONTENT, "text/csv"))
    study = other.run().study
    assert study.analysis.source.split_by == ("Region", "Product")
    assert study.y.equals(app.study.y) and study.key == "West · Tea · Qty"


def test_a_second_files_series_are_named_with_their_measure():
    rows = "".join(f"{2000 + i // 2},{'NS'[i % 2]},{i * i % 17}\n" for i in range(24))
    uploads = [Upload(name, f"Year,Area,{name}\n{rows}".encode()) for name in ("Sales", "Budget")]
    first, second = (Source(kind="file", digest=upload.digest) for upload in uploads)
    analysis = Analysis(source=first).choose(extras=(second,))
    study = Study.open(analysis, {upload.digest: upload for upload in uploads})
    assert [study.name_of(key) for key in ("S", "S (2)")] == ["S", "S (2) · Budget"]


def test_an_unreadable_cell_is_reported_once():
    rows = "".join(f"{2000 + i},{'1O' if i == 3 else i * i % 7}\n" for i in range(12))
    app = App().upload(f"year,sales\n{rows}".encode())
    assert app.text.count("could not be read") == 1
    assert "(“1O” in row 5, column 2)" in app.test.warning[0].value.replace("\\", "")
