"""Detecting a file's format from its first bytes, and opening it as named grids of text."""

import codecs
import csv
import gzip
import io
import re
import sys
import time
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine import memory
from tsengine.cancellation import checkpoint
from tsengine.data.files import limits
from tsengine.data.files.binary_formats import SAS, STATA, open_parquet, open_statistical
from tsengine.data.files.delimited import split_text
from tsengine.data.files.grid import Grid, blank_ids
from tsengine.data.files.headings import join
from tsengine.data.files.json_tables import flatten_json
from tsengine.errors import AnalysisError
from tsengine.resources import toml_beside

KINDS = "CSV or text, xlsx, xls, ods, JSON, Parquet, Stata or SAS"
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, csv.Error, zipfile.BadZipFile, zlib.error)
GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# The file endings to open in an archive. The second group is used only if none has the first.
MEMBERS = ("csv|tsv|xlsx|xlsm|xls|ods|parquet|dta|sas7bdat|xpt", "txt|dat|json")
NOT_HIDDEN = r"(?!_|(.*/)?\._)"  # a Mac adds __MACOSX/ or ._a.csv
ENCODINGS: dict[str, str] = toml_beside(__file__)


def open_sheets(content: bytes, decimal: str | None, encoding: str | None) -> dict[str, Grid]:
    """Open a file as grids by sheet name. The name is "" if the format has no sheets."""
    try:
        if content.startswith(GZIP):
            stated_size = int.from_bytes(content[-4:], "little")  # RFC 1952, section 2.3.1
            limits.require_memory(2 * min(stated_size, limits.FILE_BYTES))
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
            limits.require_at_most(limits.FILE_BYTES, len(content), "bytes once unpacked")
        members = _members(content) if content.startswith(ZIP) else {}
        if not members:
            return _open_file(content, decimal, encoding)
        grids = {}
        for name, member in members.items():
            for sheet, grid in _open_file(member, decimal, encoding).items():
                grids[join([name, sheet])] = grid
            limits.require_at_most(limits.SHEETS, len(grids), "sheets")
            cells = sum(grid.ids.size for grid in grids.values())
            limits.require_at_most(limits.CELLS, cells, "cells")
        return grids
    except AnalysisError:
        raise
    except (*DAMAGE, pa.ArrowException) as error:
        raise AnalysisError(
            f"The file is damaged or incomplete ({str(error)[:120]}). Save or download it again."
        ) from error


def _open_file(content: bytes, decimal: str | None, encoding: str | None) -> dict[str, Grid]:
    limits.require_memory(limits.MEMORY_PER_BYTE * len(content))
    if content.startswith(ZIP):
        _checked_archive(content, limits.UNPACKED_BYTES)
    if content.startswith((ZIP, OLD_EXCEL)):
        return _open_workbook(content)
    if content.startswith(PARQUET):
        return {"": open_parquet(content)}
    if STATA.match(content) or content.startswith(SAS):
        return {"": open_statistical(content)}
    encoding = encoding or _likely_encoding(content)
    if encoding:  # text beyond ASCII is held twice, and wider
        limits.require_memory((limits.MEMORY_PER_BYTE + 2) * len(content))
    return {"": replace(_open_text(content, encoding, decimal), encoding=encoding)}


def _likely_encoding(content: bytes) -> str | None:
    """Guess the text encoding, or return None for plain ASCII."""
    if content.isascii():
        return None
    import chardet

    words = content
    if b"\0" not in content[:100]:  # in UTF-16, single bytes cannot be taken out
        # Digits say nothing of a language, and would drown the few words of a table.
        lines = content.translate(bytes.maketrans(b",;", b"  "), b"0123456789.-").splitlines()
        words = b" ".join(dict.fromkeys(lines))
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        words,
        encoding_era=era,
        max_bytes=len(words),
        prefer_superset=True,
        exclude_encodings=["koi8-r", "koi8-u"],  # no spreadsheet saves in these
    )
    return codecs.lookup(found["encoding"] or "utf-8").name


def _open_text(content: bytes, encoding: str | None, decimal: str | None) -> Grid:
    try:
        text = content.decode(encoding or "ascii", "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        message = f"There is no text encoding {encoding!r}. Pass one such as utf-8 or cp1252."
        raise AnalysisError(message, "encoding", list(ENCODINGS)) from error
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    is_markup = re.match(r"(?i)\s*(<[!?]|<(html|head|body|table|div|meta|p)\b|%PDF)", text)
    if not text or "\0" in text or is_markup:
        raise AnalysisError(f"The file does not contain a table. Save the data as {KINDS}.")
    if text.startswith(("```", "//")):  # a code fence or a comment around pasted text
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if re.match(r'\s*(\{\s*["}]|\[\s*([-\d"\[\]{]|null))', text):
        return flatten_json(text)
    return split_text(text, decimal)


def _checked_archive(content: bytes, most_bytes: int) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    methods = {member.compress_type for member in archive.infolist()}
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:  # others unpack without a bound
        raise AnalysisError(
            "The zip archive uses an unusual compression. Unpack it and open the file inside."
        )
    size = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(most_bytes, size, "bytes once unpacked")
    limits.require_memory(2 * size)
    damaged = archive.testzip()  # this also catches a member that lies about its size
    if damaged:
        raise zipfile.BadZipFile(damaged)
    return archive


def _members(content: bytes) -> dict[str, bytes]:
    """Extract the data files of a zip archive by name. A workbook, also a zip, gives none."""
    every = zipfile.ZipFile(io.BytesIO(content)).namelist()
    if WORKBOOK_PARTS.intersection(every):
        return {}
    for endings in MEMBERS:
        names = [name for name in every if re.fullmatch(rf"(?i){NOT_HIDDEN}.+\.({endings})", name)]
        if names:
            limits.require_at_most(limits.SHEETS, len(names), "files in an archive")
            archive = _checked_archive(content, limits.FILE_BYTES)
            members = {name: archive.read(name) for name in names}
            books = sum(member.startswith((ZIP, OLD_EXCEL)) for member in members.values())
            limits.require_at_most(limits.WORKBOOKS, books, "workbooks in an archive")
            return members
    return {}


def _open_workbook(content: bytes) -> dict[str, Grid]:
    output = _parse_in_subprocess(content)
    limits.require_at_most(limits.UNPACKED_BYTES, len(output), "bytes once unpacked")
    limits.require_memory(limits.MEMORY_PER_BYTE * len(output))
    texts = pc.split_pattern(pa.array([output], pa.string()), "\0").flatten()[:-1]
    grids = {}
    while len(texts):
        name, height, width = texts[:3].to_pylist()
        ids = blank_ids(int(height), int(width))
        ids[:] = np.arange(ids.size, dtype=ids.dtype).reshape(ids.shape)
        grids[name] = Grid.of([texts[3 : 3 + ids.size]], ids)
        limits.require_at_most(limits.SHEETS, len(grids), "sheets")
        texts = texts[3 + ids.size :]
    return grids


def _parse_in_subprocess(content: bytes) -> bytes:
    """Run workbook.py on the content, and kill it on a time-out or when the job is cancelled."""
    script = Path(__file__).with_name("workbook.py")
    room = min(limits.WORKBOOK_MEMORY, memory.spare())
    command = [sys.executable, "-P", str(script), str(room), str(limits.WORKBOOK_CELLS)]
    deadline = time.monotonic() + limits.WORKBOOK_SECONDS
    parser = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(parser.communicate, content)
        try:
            while time.monotonic() < deadline and not wait([answer], 0.1).done:
                checkpoint()
        finally:
            parser.kill()
    if parser.returncode:
        raise AnalysisError(
            "The workbook is damaged, locked with a password, or too large: the limit is "
            f"{limits.WORKBOOK_CELLS:,} cells, empty ones included, and {room // memory.MB:,} MB "
            "of memory. Save the sheet as CSV."
        )
    return answer.result()[0]
