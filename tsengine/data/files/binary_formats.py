"""Reading the binary formats that store typed columns: Parquet, Stata and SAS."""

import io
import re
import struct
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.stata import StataReader

from tsengine.data.files import limits
from tsengine.data.files.grid import Grid, blank_ids

STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")  # the latter up to Stata 12
SAS_TRANSPORT = b"HEADER RECORD*******LIBRARY HEADER RECORD"
SAS = (SAS_TRANSPORT, bytes(12) + bytes.fromhex("c2ea8160b31411cfbd920800"))
SAS_DAYS = re.compile(rb"DATE|YY|MMDD|DDMM|MONYY|MMYY|YEAR|WORDDAT|WEEKDAT|E8601DA")
LONGEST_TEXT = 200  # no name of a series keeps more of a label
# pandas lets a damaged file fail in whichever way its parser happens to.
PARSER_FAILURES = (struct.error, LookupError, TypeError, AttributeError, ArithmeticError)


class _StataReader(StataReader):
    """A reader that cuts long texts short, since Stata stores one once for any number of rows."""

    def _insert_strls(self, data: pd.DataFrame) -> pd.DataFrame:
        self.GSO: dict = {
            key: text[:LONGEST_TEXT] for key, text in getattr(self, "GSO", {}).items()
        }
        longest = max((len(text.encode()) for text in self.GSO.values()), default=0)
        size = longest * len(data) * self._typlist.count("Q")
        limits.require_memory(limits.MEMORY_PER_BYTE * size)
        return super()._insert_strls(data)


def open_parquet(content: bytes) -> Grid:
    import pyarrow.parquet as pq

    pa.array(pd.PeriodIndex([], freq="M").array)  # makes pandas register its type for periods
    about = pq.read_metadata(pa.BufferReader(content))
    size = sum(about.row_group(number).total_byte_size for number in range(about.num_row_groups))
    limits.require_at_most(limits.UNPACKED_BYTES, size, "bytes once unpacked")
    schema = about.schema.to_arrow_schema()
    names = [field.name for field in schema if _is_readable(field.type)]
    limits.require_shape(about.num_rows + 1, len(names))
    # Text stays dictionary-encoded until its full size is known.
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=names).read(names)
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            for chunk in column.chunks:
                lengths = pc.binary_length(chunk.dictionary.cast(pa.string()))
                size += pc.sum(lengths.take(chunk.indices), min_count=0).as_py()
    limits.require_at_most(limits.UNPACKED_BYTES, size, "bytes once unpacked")
    columns = {}
    # pandas stores a RangeIndex, such as years, as metadata and not as a column.
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index.get("kind") == "range":
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == about.num_rows and numbers.start > 1:
                columns[str(index["name"] or "")] = pa.array(numbers, pa.int64())
                break
    for name, column in zip(table.column_names, table.columns, strict=True):
        if getattr(column.type, "extension_name", "") == "pandas.period":
            column = pa.array(map(str, column.to_pandas()), pa.string())
        columns[re.sub(r"__index_level_\d+__", "index", name)] = column
    return _as_grid(columns)


def open_statistical(content: bytes) -> Grid:
    """Open a Stata or SAS file. Numbers that have value labels stay numbers."""
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = _read_statistical(content)
    except (*PARSER_FAILURES, StopIteration, MemoryError) as error:
        raise ValueError(str(error)) from error
    limits.require_shape(*frame.shape)
    return _as_grid({str(name): pa.array(column) for name, column in frame.items()})


def _read_statistical(content: bytes) -> pd.DataFrame:
    file = io.BytesIO(content)
    if STATA.match(content):
        with _StataReader(file, convert_categoricals=False) as stata:
            return stata.read()
    kind = "xport" if content.startswith(SAS_TRANSPORT) else "sas7bdat"
    # A compressed file can claim any number of rows, so no more are read than could be used.
    with pd.read_sas(file, format=kind, encoding="latin-1", iterator=True) as reader:
        frame = reader.read(limits.CELLS // max(1, len(reader.columns)) + 1)
    if kind == "sas7bdat":
        return frame
    # In this format pandas leaves dates as numbers, and takes zero for the least positive number.
    frame = frame.replace(16.0**-65, 0.0)
    for name, about in zip(frame.columns, reader.fields, strict=True):
        if about["nform"].upper().startswith((b"DATETIME", b"E8601DT")):
            frame[name] = pd.to_datetime(frame[name], unit="s", origin="1960-01-01")
        elif SAS_DAYS.match(about["nform"].upper()):
            frame[name] = pd.to_datetime(frame[name], unit="D", origin="1960-01-01")
    return frame


def _is_readable(kind: pa.DataType) -> bool:
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    return not (kind.num_fields or is_bytes or pa.types.is_fixed_size_binary(kind))


def _as_grid(columns: Mapping[str, pa.Array | pa.ChunkedArray]) -> Grid:
    texts = []
    for name, column in columns.items():
        cells = pa.chunked_array(column.cast(pa.string()).fill_null(""))
        texts += [pa.array([name]), *cells.chunks]
    ids = blank_ids(max(map(len, columns.values()), default=0) + 1, len(columns))
    return Grid.of(texts, np.arange(ids.size).reshape(ids.shape, order="F"))
