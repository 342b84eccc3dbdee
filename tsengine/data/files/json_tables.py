"""Flattening JSON of any usual shape into one table."""

import json
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from tsengine.cancellation import checkpoint
from tsengine.data.files import limits
from tsengine.data.files.grid import Grid
from tsengine.errors import AnalysisError

Records = list[dict[str, Any]]
ROW = pa.list_(pa.string())
ROWS_AT_ONCE = 10_000
KEY = "index"  # the column made from keys that are dates or row numbers
DATE_OR_ROW_NUMBER = r"(\w{1,9}\W)?\d[\dTZQMW\W]*"
HEADINGS = ("columns", "column_names", "fields", "headers")


def flatten_json(text: str) -> Grid:
    values = sum(map(text.count, ",[{"))
    limits.require_at_most(limits.JSON_VALUES, values, "JSON values")
    limits.require_memory(limits.MEMORY_PER_JSON_VALUE * values)
    try:
        records = _records(_load(text), "")
    except RecursionError:
        raise AnalysisError("The JSON is nested too deeply. Save it as plain records.") from None
    names = list(dict.fromkeys(name for record in records for name in record))
    limits.require_at_most(limits.CELLS, len(names) * len(records), "cells")
    parts = [pa.array([[name or "value" for name in names]], ROW)]
    for start in range(0, len(records), ROWS_AT_ONCE):
        checkpoint()
        cells = (map(record.get, names) for record in records[start : start + ROWS_AT_ONCE])
        rows = [["" if cell is None else str(cell) for cell in row] for row in cells]
        parts.append(pa.array(rows, ROW))
    return Grid.of_rows(pa.concat_arrays(parts))


def _load(text: str) -> Any:
    if re.search(r"\}[ \r]*\n\{", text):  # one record a line
        text = "[" + re.sub(r"\}\s*\n\{", "},\n{", text) + "]"
    try:
        return json.loads(text, parse_float=_as_written, parse_int=_as_written)
    except json.JSONDecodeError as error:
        raise AnalysisError(
            f"The JSON is not valid at line {error.lineno}: {error.msg}. Correct it there."
        ) from error


def _as_written(number: str) -> str:
    """Keep a number as text. Unlike `str`, a Python function lets other threads run meanwhile."""
    return number


def _records(node: Any, name: str) -> Records:
    checkpoint()
    if isinstance(node, list):
        return _from_list(node, name)
    if not isinstance(node, dict):
        return [{name: node}]
    if {"dimension", "value"} <= node.keys() or {"dataSets", "structure"} <= node.keys():
        raise AnalysisError("JSON-stat and SDMX-JSON cannot be read. Download the table as CSV.")
    if len(node) > 1 and all(re.fullmatch(DATE_OR_ROW_NUMBER, key) for key in node):
        limits.require_memory(limits.MEMORY_PER_JSON_KEY * len(node))
        return [
            {KEY: key, **row}
            for key, value in node.items()
            for row in _records(value, "" if isinstance(value, dict) else name)
        ]
    if not any(isinstance(value, (list, dict)) for value in node.values()):
        return [{_join(name, key): value for key, value in node.items()}]
    return _from_object(node, name)


def _join(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer else inner


def _from_list(items: list[Any], name: str, headings: list[str] | None = None) -> Records:
    lists = [item for item in items if isinstance(item, list)]
    if not lists:
        return [record for item in items for record in _records(item, name)]
    if any(isinstance(cell, (list, dict)) for row in lists[:9] for cell in row):
        return [record for item in lists for record in _records(item, name)]
    if not headings and all(re.match(r"[^\W\d]\D*$", str(cell or "")) for cell in lists[0]):
        headings, *lists = lists
    names = headings or [f"Column {n + 1}" for n in range(max(map(len, lists), default=0))]
    return [dict(zip(names, row, strict=False)) for row in lists]


def _from_object(node: dict[str, Any], name: str) -> Records:
    """Make rows from the object's longest members, and copy its single values to every row."""
    parts = {}
    listed = next((key for key in HEADINGS if isinstance(node.get(key), list)), None)
    fields = node[listed] if listed else []
    headings = [str(field.get("name") if isinstance(field, dict) else field) for field in fields]
    for key, value in node.items():
        if isinstance(value, list) and key != listed:
            scalars = not (value and isinstance(value[0], dict))
            parts[key] = _from_list(value, key if scalars else "", headings)
        elif key != listed:
            parts[key] = _records(value, _join(name, key))
    shared = _merged(part[0] for part in parts.values() if len(part) == 1)
    tables = {key: part for key, part in parts.items() if len(part) > 1}
    rows = _combine(tables) if tables else [{}]
    limits.require_at_most(limits.JSON_VALUES, len(rows) * len(shared), "JSON values")
    return [{**shared, **row} for row in rows]


def _combine(tables: dict[str, Records]) -> Records:
    """Stack tables that have the same fields. Set other ones side by side."""
    longest = max(tables.values(), key=len)
    alike = {key: rows for key, rows in tables.items() if rows[0].keys() == longest[0].keys()}
    if len(alike) > 1:
        return [{"series": key, **row} for key, rows in alike.items() for row in rows]
    if all(KEY in row for rows in tables.values() for row in rows):
        by_key: dict[str, dict[str, Any]] = {}
        for row in (row for rows in tables.values() for row in rows):
            by_key.setdefault(str(row[KEY]), {}).update(row)
        return list(by_key.values())
    beside = [rows for rows in tables.values() if len(rows) == len(longest)]
    return list(map(_merged, zip(*beside, strict=True)))


def _merged(records: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for record in records for key, value in record.items()}
