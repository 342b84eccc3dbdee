"""A script that turns the workbook on standard input into JSON text cells on standard output.

It runs as a process of its own because a tiny workbook can make the parser ask for gigabytes (two
cells in opposite corners will do), and a failed allocation there ends the whole process.
"""

import contextlib
import io
import json
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum


def as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps 1.234 from passing for a thousand among numbers typed as text.
    return f"{text}0" if text[-4:-3] == "." else text


def main(memory: int, cells: int) -> None:
    with contextlib.suppress(ImportError, ValueError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = sheet.end or (0, 0)
        cells -= (last_row + 1) * (last_column + 1)
        if cells < 0:
            sys.exit("too many cells")
        rows = sheet.to_python(skip_empty_area=False)
        sheets[about.name] = [[as_text(cell) for cell in row] for row in rows]
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
