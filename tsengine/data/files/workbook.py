"""A script that turns the workbook on standard input into text on standard output.

Each sheet gives its name, its height, its width and its cells row by row. A NUL ends each.

It runs as a process of its own because a tiny workbook can make the parser ask for gigabytes (two
cells in opposite corners will do), and a failed allocation there ends the whole process.
"""

import contextlib
import io
import itertools
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum

Place = tuple[str, int, int]  # a sheet's name, and a row and a column counted from 0
BUILT_IN_PERCENTS = {"9", "10"}  # ECMA-376 part 1, 18.8.30
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def as_text(cell: object, is_percent: bool) -> str:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell)
    if is_percent:
        cell = float(Decimal(repr(cell)) * 100)  # in floats, 0.07 * 100 is not 7
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from passing for a thousand among numbers typed as text.
    return f"{text}0" if text[-4:-3] == "." else text


def percent_cells(content: bytes) -> Iterator[Place]:
    """Yield the cells that are formatted as percentages, which Calamine does not report."""
    if not content.startswith(b"PK"):
        yield from xls_percents(content)
        return
    archive = zipfile.ZipFile(io.BytesIO(content))
    if {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
        yield from xlsx_percents(archive)
    elif "content.xml" in archive.namelist():
        yield from ods_percents(archive.read("content.xml"))


def shows_percent(number_format: str) -> bool:
    """Tell whether a number format is a percentage. A quoted or escaped % is only a label."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def xlsx_percents(archive: zipfile.ZipFile) -> Iterator[Place]:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = set(BUILT_IN_PERCENTS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        if shows_percent(custom.get("formatCode", "")):
            formats.add(custom.attrib["numFmtId"])
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    wanted = "|".join(str(number) for number, xf in cell_styles if xf.get("numFmtId") in formats)
    if not wanted:
        return
    cell = re.compile(rf'<(?:\w+:)?c (?=[^>]*\bs="(?:{wanted})")[^>]*\br="([A-Z]+)(\d+)"'.encode())
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): link.attrib["Target"].removeprefix("/xl/") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        for letters, row in cell.findall(archive.read(f"xl/{paths[link]}")):
            column = 0
            for letter in letters:
                column = 26 * column + letter - ord("A") + 1
            yield sheet.attrib["name"], int(row) - 1, column - 1


def ods_percents(xml: bytes) -> Iterator[Place]:
    if b'value-type="percentage"' not in xml:
        return
    for table in ElementTree.fromstring(xml).iter(f"{TABLE}table"):
        top = 0
        for row in table.iter(f"{TABLE}table-row"):
            bottom = top + int(row.get(f"{TABLE}number-rows-repeated", 1))
            left = 0
            for cell in row:
                right = left + int(cell.get(f"{TABLE}number-columns-repeated", 1))
                if cell.get(f"{OFFICE}value-type") == "percentage":
                    name = table.attrib[f"{TABLE}name"]
                    yield from itertools.product([name], range(top, bottom), range(left, right))
                left = right
            top = bottom


def xls_percents(content: bytes) -> Iterator[Place]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, logfile=sys.stderr
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):  # it is stricter than calamine
        return
    formats = {key for key, one in book.format_map.items() if shows_percent(one.format_str or "")}
    wanted = {xf.xf_index for xf in book.xf_list if xf.format_key in formats}
    if not wanted:
        return
    for sheet in book:
        for row, column in itertools.product(range(sheet.nrows), range(sheet.ncols)):
            if sheet.cell_xf_index(row, column) in wanted:
                yield sheet.name, row, column


def main(memory: int, cells: int) -> None:
    with contextlib.suppress(ImportError, ValueError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    content = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells -= (last_row + 1) * (last_column + 1)
        if cells < 0:
            sys.exit("too many cells")
        sheets[about.name] = sheet.to_python(skip_empty_area=False)
    percents = set(percent_cells(content))
    for name, lines in sheets.items():
        write([name, str(len(lines)), str(len(lines[0]) if lines else 0)])
        for row, line in enumerate(lines):
            write(as_text(cell, (name, row, i) in percents) for i, cell in enumerate(line))


def write(texts: Iterable[str]) -> None:
    sys.stdout.buffer.write("".join(text.replace("\0", "") + "\0" for text in texts).encode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
