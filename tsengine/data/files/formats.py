"""Tell the kind of a file from its first bytes, and open it as named grids of text."""

import csv
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import limits
from tsengine.data.files.delimited import split_text
from tsengine.data.files.grid import Grid, blank_ids
from tsengine.data.files.nested import flatten_json
from tsengine.errors import AnalysisError

KINDS = "CSV or text in UTF-8, xlsx, xls, ods, JSON or Parquet"
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, csv.Error, zipfile.BadZipFile, zlib.error)


def open_sheets(content: bytes, decimal: str | None) -> dict[str, Grid]:
    """The file's grids by sheet name. The name is "" where the format has no sheets."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
            limits.require_at_most(limits.FILE_BYTES, len(content), "bytes once unpacked")
        if content.startswith(b"PK\x03\x04"):
            return _open_zip(content, decimal)
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            return _open_workbook(content)
        if content.startswith(b"PAR1"):
            return {"": _open_parquet(content)}
        return {"": _open_text(content, decimal)}
    except AnalysisError:
        raise
    except (*DAMAGE, pa.ArrowException) as error:
        raise AnalysisError(
            f"The file is damaged or cut short ({str(error)[:120]}). Save or download it again."
        ) from error


def _open_text(content: bytes, decimal: str | None) -> Grid:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if not text or "\0" in text or re.match(r"\s*(<[!?a-z]|%PDF)", text):
        raise AnalysisError(f"The file holds no table. Save the data as {KINDS}.")
    if text.startswith(("```", "//")):  # a code fence or a comment around pasted text
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if re.match(r'\s*(\{\s*["}]|\[\s*([-\d"\[\]{]|null))', text):
        return flatten_json(text)
    return split_text(text, decimal)


def _open_zip(content: bytes, decimal: str | None) -> dict[str, Grid]:
    """A workbook, or an archive whose text files stand for sheets."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(limits.UNPACKED_BYTES, size, "bytes once unpacked")
    if damaged := archive.testzip():  # this also catches a member that lies about its size
        raise zipfile.BadZipFile(damaged)
    names = [name for name in archive.namelist() if re.fullmatch(r"(?i)[^_].*\.(csv|tsv)", name)]
    if not names:
        return _open_workbook(content)
    limits.require_at_most(limits.FILE_BYTES, size, "bytes once unpacked")
    limits.require_at_most(limits.SHEETS, len(names), "files in an archive")
    return {name: _open_text(archive.read(name), decimal) for name in names}


def _open_workbook(content: bytes) -> dict[str, Grid]:
    script = Path(__file__).with_name("workbook.py")
    bounds = (limits.WORKBOOK_MEMORY, limits.WORKBOOK_CELLS)
    command = [sys.executable, "-P", str(script), *map(str, bounds)]
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, check=True, timeout=limits.WORKBOOK_SECONDS
        )
    except subprocess.SubprocessError as error:
        raise AnalysisError(
            "The workbook is damaged, locked with a password, or too large: the limit is "
            f"{limits.WORKBOOK_CELLS:,} cells, empty ones included. Save the sheet as CSV."
        ) from error
    limits.require_at_most(limits.UNPACKED_BYTES, len(done.stdout), "bytes once unpacked")
    sheets = json.loads(done.stdout)
    limits.require_at_most(limits.SHEETS, len(sheets), "sheets")
    return {name: Grid.of_rows(rows) for name, rows in sheets.items()}


def _open_parquet(content: bytes) -> Grid:
    import pyarrow.parquet as pq

    pa.array(pd.PeriodIndex([], freq="M").array)  # makes pandas register its type for periods
    about = pq.read_metadata(pa.BufferReader(content))
    size = sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups))
    limits.require_at_most(limits.UNPACKED_BYTES, size, "bytes once unpacked")
    names = [field.name for field in about.schema.to_arrow_schema() if not field.type.num_fields]
    ids = blank_ids(about.num_rows + 1, len(names))
    # Text stays dictionary-encoded until its full size is known.
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=names).read(names)
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type):
            lengths = pc.binary_length(chunk.dictionary.cast(pa.string()))
            size += pc.sum(lengths.take(chunk.indices), min_count=0).as_py()
    limits.require_at_most(limits.UNPACKED_BYTES, size, "bytes once unpacked")
    texts = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if getattr(column.type, "extension_name", "") == "pandas.period":
            column = pa.chunked_array([list(map(str, column.to_pandas()))], pa.string())
        header = "index" if name.startswith("__index") else name
        texts += [pa.array([header]), *column.cast(pa.string()).fill_null("").chunks]
    return Grid.of(texts, np.arange(ids.size).reshape(ids.shape, order="F"))
