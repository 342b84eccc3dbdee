"""Splitting text into cells at commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from tsengine.data.files import limits
from tsengine.data.files.grid import ABSENT, Grid, blank_ids, matches
from tsengine.errors import AnalysisError

COMMA_NUMBER = r"[^\w\s,]*[\d.]+,\d+[^\w\s,]*|\W*\d{1,3}(,\d{3})+(\.\d+)?"
SPACED_NUMBER = r"-?\d{1,3}( \d{3}){0,2}([.,]\d+)?"
NO_SEPARATOR = "\x1f"


def split_text(text: str, decimal: str | None) -> Grid:
    if not text.endswith("\n"):
        text += "\n"
    lines = text.count("\n")
    separator, width = _choose_separator(text, decimal)
    limits.require_at_most(limits.ROWS, lines, "rows")
    limits.require_shape(lines, width)
    grid = _split_at_spaces(text) if separator == " " else _split_at(text, separator, width, lines)
    if grid.height > 1 and grid.width > 1 and (separator == " " or text.startswith('"')):
        # Above row names, R writes a header that is one cell short. It is shifted to the right.
        header = grid.ids[0]
        first = grid.rows([1]).text()[0]
        one_short = header[-1] == ABSENT and ABSENT not in header[:-1] and ABSENT not in grid.ids[1]
        named = not grid.rows([0]).matches(r"[-\d.]+").all(where=header != ABSENT)
        if one_short and named and re.fullmatch(r"\d+|\D+", first[0]) and first[-1]:
            grid.ids[0] = np.roll(header, 1)
    return grid


def _choose_separator(text: str, decimal: str | None) -> tuple[str, int]:
    """Choose the separator, trying rarer characters first, and find the usual row width."""
    # Lines are sampled from the top and the middle, without comments or quoted text.
    lines = text[:300_000].split("\n")
    lines = lines[:-1] or lines  # the last may be cut short
    lines = lines[:150] + lines[max(150, len(lines) // 2) :][:250]
    unquoted = (re.sub(r'"[^"\d]*+(\d?)[^"]*+"', r"x\1", line).strip(" ") for line in lines)
    lines = [line for line in unquoted if line and not line.startswith("#")]
    data = [line for line in lines if re.search(r"\d", line)]
    data = data[len(data) // 3 :] or lines  # titles and notes gather at the top
    words = [line for line in lines[:30] if not re.search(r"(?<!\w)\d", line)]
    for separator in "\t;|, ":
        counts = [len(line.split(None if separator == " " else separator)) for line in data]
        split = [count for count in counts if count > 1]
        if len(split) <= 0.4 * len(counts):
            continue
        width = Counter(split).most_common(1)[0][0]
        if separator == "," and _commas_are_in_numbers(data, words, decimal):
            continue
        if separator == " " and _spaces_are_in_numbers(data, words, width):
            continue
        return separator, width
    return NO_SEPARATOR, 1


def _commas_are_in_numbers(data: list[str], words: list[str], decimal: str | None) -> bool:
    """Tell whether "12,5" is one number rather than two cells."""
    tokens = [token for line in data for token in line.split() if "," in token]
    if len(data) < 2 or np.mean([bool(re.fullmatch(COMMA_NUMBER, t)) for t in tokens]) < 0.9:
        return False
    heading_is_split = words and "," in words[-1]
    firsts = [token.split(",")[0] for token in tokens]
    return decimal == "," or not (heading_is_split or _count_or_years(firsts))


def _spaces_are_in_numbers(data: list[str], words: list[str], width: int) -> bool:
    """Tell whether "1 250" or "12 kg" is one number rather than two cells."""
    if all(re.fullmatch(r"\S+ [^\d\s]+|[^\w\s] \S+", line) for line in data):
        return True
    if (words and len(words[-1].split()) == width) or len(data) < 2:
        return False
    firsts = [line.split()[0] for line in data]
    grouped = all(re.fullmatch(SPACED_NUMBER, line) for line in data)
    return grouped and min(map(len, firsts)) < 3 and not _count_or_years(firsts)


def _count_or_years(texts: list[str]) -> bool:
    numbers = np.array([int(text) for text in texts if re.fullmatch(r"\d{1,9}", text)])
    if len(numbers) < 2:
        return False
    steps = np.abs(np.diff(numbers))
    dates = all(re.fullmatch(r"(1[7-9]|20)\d\d(\d\d){0,2}", str(number)) for number in numbers)
    return bool(np.mean(steps == 1) > 0.9 or (dates and np.median(steps) <= 10))


def _split_at(text: str, separator: str, width: int, lines: int) -> Grid:
    """Split rows of the usual width with Arrow, which is fast, and the others with `csv`."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    if f'{separator} "' in text[:10_000]:
        text = text.replace(f'{separator} "', f'{separator}"')
    names = [str(number) for number in range(width)]
    content = pa.array([text]).buffers()[2]  # unlike `encode`, it reuses Arrow's memory
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        arrow_csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    del content  # free this copy of the file before memory use peaks
    height = table.num_rows + len(odd)
    if height < lines and text.count('"') % 2:
        raise AnalysisError(f'A quotation mark (") near row {height} is never closed. Remove it.')
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    usual = np.arange(table.num_rows * width, dtype=np.int32).reshape(width, -1).T
    if not odd:
        return Grid.of(chunks, usual, separator)
    limits.require_at_most(limits.CELLS, sum(row.count(separator) for row in odd.values()), "cells")
    others = Grid.of_rows(list(csv.reader(odd.values(), delimiter=separator)))
    ids = blank_ids(height, max(width, others.width))
    ids.T[:width, np.delete(np.arange(height), list(odd))] = usual.T
    ids[list(odd), : others.width] = np.where(others.ids == ABSENT, ABSENT, others.ids + usual.size)
    return Grid.of([*chunks, others.texts], ids, separator)


def _split_at_spaces(text: str) -> Grid:
    if '"' in text:  # a no-break space holds quoted words together
        text = re.sub(r'"([^"\n]*)"', lambda quoted: quoted[1].replace(" ", "\xa0") or "\xa0", text)
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    limits.require_at_most(limits.CELLS, pc.count_substring_regex(text, r"\S+").as_py(), "cells")
    grid = Grid.of_rows(pc.ascii_split_whitespace(pc.ascii_trim(lines, " \t#")), " ")
    lengths = (grid.ids != ABSENT).sum(axis=1)
    has_no_words = matches(lines, r"[^A-Za-z]*(NA[^A-Za-z]*)*")
    fullest = int(np.argmax(np.where(has_no_words, lengths, 0)))
    usual = lengths[fullest]
    ends = _word_ends(lines[fullest].as_py())
    # In aligned columns a short row has blank cells, and its words sit under their headings.
    for row in np.flatnonzero((lengths > 1) & (lengths < usual)):
        own = _word_ends(lines[row].as_py())
        if len(ends) == usual and len(own) == lengths[row] and set(own) <= set(ends):
            ids = grid.ids[row, : len(own)].copy()
            grid.ids[row] = ABSENT
            grid.ids[row, np.searchsorted(ends, own)] = ids
    return grid


def _word_ends(line: str) -> list[int]:
    return [word.end() for word in re.finditer(r"[^ \t]+", line)]
