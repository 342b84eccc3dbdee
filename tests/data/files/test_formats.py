"""Containers, encodings and limits."""

import gzip
import io
import struct
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import tsengine as ts
from tsengine.data.files import limits
from tsengine.data.files.formats import open_sheets

MONTHS = pd.period_range("2020-01", periods=4, freq="M")
SALES = pd.DataFrame({"sales": [1.234, 2.5, 4, 3]}, MONTHS.to_timestamp().rename("month"))
TEXT = "Monat;Umsätze\nFebruar 2020;1,5 €\nMärz 2020;2 €\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def ods(**sheets):
    """A workbook from rows of cells. A string in place of the rows is taken as their XML."""

    def cell(value):
        if isinstance(value, str):
            kind = f'office:value-type="string" office:string-value="{value}"'
        elif isinstance(value, pd.Timestamp):
            kind = f'office:value-type="date" office:date-value="{value:%Y-%m-%d}"'
        else:
            kind = f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {kind}/>"

    def table(name, rows):
        if not isinstance(rows, str):
            rows = "".join(
                f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows
            )
        return f'<table:table table:name="{name}">{rows}</table:table>'

    tables = "".join(table(name, rows) for name, rows in sheets.items())
    space = ' xmlns:{0}="urn:oasis:names:tc:opendocument:xmlns:{0}:1.0"'
    spaces = space.format("office") + space.format("table")
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content{spaces}>{tables}</office:document-content>",
        }
    )


def xlsx(cells):
    """A workbook from numbers by cell address."""
    rows = "".join(f'<row><c r="{at}"><v>{value}</v></c></row>' for at, value in cells.items())
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    return zipped(
        {
            "_rels/.rels": link.format(kinds + "officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": link.format(kinds + "worksheet", "worksheets/s.xml"),
            "xl/worksheets/s.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def parquet(table, **options):
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert ts.read(TEXT.encode(encoding))["Umsätze"].tolist() == [1.5, 2]


def test_compressed_text():
    for content in (gzip.compress(TEXT.encode()), zipped({"a.csv": TEXT, "notes.pdf": "x"})):
        assert ts.read(content)["Umsätze"].tolist() == [1.5, 2]


def test_a_workbook_opens_on_its_data_and_offers_every_sheet():
    rows = [["month", "sales"], *SALES.itertuples()]
    book = ods(About=[["Made in", 2024]], Data=rows, More=[["year", "n"], [2001, 5], [2002, 6]])
    data = ts.read(book)
    assert (data.reading.sheets, data.reading.sheet) == (("About", "Data", "More"), "Data")
    assert list(data) == ["sales", "More · n"]
    assert data["sales"].to_dict() == dict(zip(MONTHS, SALES.sales, strict=True))
    assert list(ts.read(book, sheet="More")) == ["n"]
    with pytest.raises(ts.AnalysisError) as caught:
        ts.read(book, sheet="Less")
    assert caught.value.options == data.reading.sheets


def test_true_numbers_keep_their_value_among_text_with_decimal_commas():
    book = ods(S=[[2001, "1,5"], [2002, 1.234], [2003, "2,5"], [2004, "1.234,5"]])
    assert ts.read(book)["Value"].tolist() == [1.5, 1.234, 2.5, 1234.5]


def test_xlsx():
    assert ts.read(xlsx({"B2": 5, "B3": 7.5}))["Value"].tolist() == [5, 7.5]


@pytest.mark.parametrize(
    "index", [SALES.index, SALES.index.tz_localize("Asia/Tokyo"), SALES.index.date, MONTHS]
)
def test_parquet(index):
    data = ts.read(parquet(pa.Table.from_pandas(SALES.set_axis(index).assign(shop="NA"))))
    assert data["sales"].to_dict() == dict(zip(MONTHS, SALES.sales, strict=True))
    assert data.reading.decimal is None


REPEATED = (
    '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1" '
    'office:value-type="float" table:number-columns-repeated="16000"/></table:table-row>'
)


@pytest.mark.parametrize(
    "make",
    [
        lambda: xlsx({"A1": 1, "XFD1048576": 2}),
        lambda: ods(S=REPEATED),
        lambda: parquet(pa.table({"a": pa.nulls(limits.CELLS + 1, pa.int8())})),
        lambda: parquet(pa.table({"a": pa.DictionaryArray.from_arrays([0] * 9999, ["x" * 99999])})),
        lambda: b"1," * (limits.COLUMNS + 1),
        lambda: b"1\n" * (limits.POINTS + 1),
    ],
    ids=["corners", "repeated cells", "empty rows", "repeated text", "columns", "points"],
)
def test_files_that_unfold_hugely_are_refused(make):
    with pytest.raises(ts.AnalysisError, match="too large"):
        ts.read(make())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: zipped({"xl/a.xml": text})])
def test_size_limits(pack, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(ts.AnalysisError, match="1,000 bytes"):
        ts.read(pack(b"1\n" * 1000))


@pytest.mark.parametrize("opening", [b"[", b'{"a":'])
def test_deep_json_is_refused(opening):
    with pytest.raises(ts.AnalysisError, match="nested too deeply"):
        ts.read(opening * 100_000)


@pytest.mark.parametrize(
    "content",
    [xlsx({"A1": 1}), parquet(pa.table(SALES)), gzip.compress(b"1")],
    ids=["xlsx", "parquet", "gzip"],
)
def test_a_download_cut_short_is_refused(content):
    with pytest.raises(ts.AnalysisError, match="damaged"):
        ts.read(content[:-9])


def test_percent_cells_read_as_they_show():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Rates & more")
        sheet.write_column(2, 1, ["Year", 2001, 2002])
        for column, style in enumerate(["0%", "0.0%;[Red]-0.0%", '0.00"%"', "0.00"], 26):
            sheet.write(2, column, f"x{column}")
            sheet.write_column(3, column, [0.07, 1], book.add_format({"num_format": style}))
    values = [y.tolist() for y in ts.read(buffer.getvalue()).values()]
    assert values == [[7, 100], [7, 100], [0.07, 1], [0.07, 1]]
    cell = '<table:table-cell office:value-type="percentage" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{cell.format(x)}</table:table-row>" for x in (0.07, 0.5))
    assert ts.read(ods(S=rows))["Value"].tolist() == [7, 50]


def test_workbooks_in_an_archive():
    book = ods(S=[["year", "n"], [2001, 5], [2002, 6]])
    assert ts.read(zipped({"readme.txt": "Hello", "in/a.ods": book}))["n"].tolist() == [5, 6]


def test_parquet_indexed_by_year():
    frame = pd.DataFrame({"n": [3.5, 1, 4]}, pd.RangeIndex(2001, 2004))
    assert str(ts.read(frame.to_parquet())["n"].index[-1]) == "2003"


def stata(version):
    buffer = io.BytesIO()
    SALES.astype("float32").to_stata(buffer, convert_dates={"month": "tm"}, version=version)
    return buffer.getvalue()


@pytest.mark.parametrize("version", [114, 118])
def test_stata(version):
    assert ts.read(stata(version))["sales"].to_dict() == dict(zip(MONTHS, SALES.sales, strict=True))
    for length in range(20, len(stata(version)) - 150, 53):
        with pytest.raises(ts.AnalysisError):
            ts.read(stata(version)[:length])


def sas_transport(formats, rows):
    """Columns of positive numbers by name and format, laid out as in SAS's paper TS-140."""

    def record(content):
        return content + b" " * (-len(content) % 80)

    def header(kind, numbers="0" * 30):
        return record(f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{numbers}".encode())

    def about(words):
        made = "01JAN20:00:00:00"
        return record(f"SAS     {words:56}{made}{made}".encode())

    def number(value):
        power = len(f"{int(value):x}")
        fraction = int(value / 16**power * 2**56).to_bytes(7)
        return bytes([64 + power]) + fraction if value else bytes(8)

    columns = b"".join(
        struct.pack(">hxxhh8s40x8s20xl52x", 1, 8, n + 1, name.ljust(8), form.ljust(8), 8 * n)
        for n, (name, form) in enumerate(formats.items())
    )
    parts = [header("LIBRARY"), about("SAS     SASLIB  9.4")]
    parts += [header("MEMBER", "000000000000000001600000000140"), header("DSCRPTR")]
    parts += [about("D       SASDATA 9.4"), header("NAMESTR", f"{len(formats):010}" + "0" * 20)]
    parts += [record(columns), header("OBS")]
    return b"".join(parts) + record(b"".join(number(value) for row in rows for value in row))


def test_sas_counts_days_from_1960():
    rows = [(21915, 3), (21916, 0), (21917, 1.5)]
    y = ts.read(sas_transport({b"DATE": b"DATE", b"RATE": b""}, rows))["RATE"]
    assert y.to_dict() == dict(zip(pd.date_range("2020", periods=3), [3, 0, 1.5], strict=True))


def zipped_with(method, members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("hidden", ["._a.csv", "data/._a.csv", "__MACOSX/._a.csv"])
def test_a_zip_made_on_a_mac(hidden):
    members = {hidden: "\0\5\26\7", "a.csv": "Year,Sales\n2001,1\n2002,3\n"}
    assert ts.read(zipped_with(zipfile.ZIP_DEFLATED, members))["Sales"].tolist() == [1, 3]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_cannot_be_unpacked_within_bounds_is_refused(method):
    with pytest.raises(ts.AnalysisError, match="Unpack it"):
        ts.read(zipped_with(method, {"a.csv": "Year,Sales\n2001,1\n2002,3\n"}))


def test_a_long_note_that_the_rows_of_a_stata_file_share_is_not_copied_to_each():
    frame = pd.DataFrame({"year": range(1900, 2000), "sales": 1.5, "note": "word " * 20_000})
    file = io.BytesIO()
    frame.to_stata(file, version=118, convert_strl=["note"], write_index=False)
    assert open_sheets(file.getvalue(), None, None)[""].texts.nbytes < 50_000
    assert ts.read(file)["sales"].tolist() == [1.5] * 100
