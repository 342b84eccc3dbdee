"""Read numbers as people and publishers write them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.grid import (
    Grid,
    as_bytes,
    as_cells,
    as_slice,
    distinct,
    matches,
    normalised,
    translated,
)
from tsengine.errors import AnalysisError
from tsengine.wording import listing

DECIMALS = (".", ",")
# Explicit ranges, because Unicode classes take milliseconds to compile.
LETTER = "A-Za-z\xa1-\u1fff\u2030-\ufe00"
SPACE = "[ \xa0\u2009\u202f]"
MONEY = "[$\xa2-\xa5\u20a0-\u20cf]"
DIGITS = {
    ".": rf"(?:\d+|[1-9]\d?\d?(?:(?:,\d\d)*,\d{{3}}|(?:{SPACE}|['’])\d{{3}})+)(?:\.\d*)?|\.\d+",
    ",": rf"(?:\d+|[1-9]\d?\d?(?:(?:{SPACE}|[.'’])\d{{3}})+)(?:,\d+)?|,\d+",
}
GROUPED = rf"(?:-?{MONEY}?(?:\d{{1,99}}|[1-9]\d?\d?(?:,\d{{3}})+)(?:\.\d+)? ?(?:%|{MONEY})?)?"
NO_DIGITS = bytes(set(range(256)) - set(b"-.0123456789"))
EITHER = r"\D*[1-9]\d{0,2}[.,]\d{3}\D*"  # 1.234 and 1,234
CURRENCY = rf"(?:[A-Z]{{0,3}}{MONEY}|[A-Z]{{3}} |Rs\.?|Rp|kr\.?|R )"
FLAG = rf"[{LETTER}$%*†#/]{{1,8}}[.23]?|[(\[]\w+[)\]]|[a-z] [a-z]"
MISSING = (
    rf"[^{LETTER}\d]*|: [a-z]+|#\D*0?!?|[(\[]\w\w?[)\]]"
    r"|(?i:n[./]?[ad]\.?|na[nt]|null|none|missing|x|not? [a-z]+)"
)
ACCOUNTING_ZERO = rf"{CURRENCY}{SPACE}*-|-{SPACE}*{MONEY}"
SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
SCALE_WORDS = {"thousand": 1e3, "mn": 1e6, "Mio.": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
NINES = [float("9" * whole + "." + "9" * part) for whole in range(1, 10) for part in range(4)]
SENTINELS = [-nines for nines in NINES[2:]] + NINES[6:]  # from -9.99 down and from 99.99 up


def _written(digits: str) -> str:
    return (
        rf"(?P<before>[-+−–(<]? ?{CURRENCY}?{SPACE}*[-+−–(]?)"
        rf"(?P<digits>{digits})(?P<power>[eE][-+−]?\d+)?"
        rf"(?P<after>{SPACE}?(?:%|{MONEY})?(?:-$|\))?)(?P<flag>{SPACE}?(?:{FLAG}))?"
    )


NUMBER = {mark: _written(digits) for mark, digits in DIGITS.items()}
ANY_NUMBER = _written("|".join([*DIGITS.values(), "[０-９．]+"]))


class Numbers(NamedTuple):
    values: np.ndarray
    unread: np.ndarray  # which cells hold neither a number nor a mark for a missing one
    decimal: str | None
    notes: list[str]


def read_numbers(grid: Grid, decimal: str | None) -> Numbers:
    marks, notes = (np.full(grid.width, decimal), []) if decimal else _decimal_marks(grid)
    values, unread = np.empty(grid.ids.shape, order="F"), np.zeros(grid.ids.shape, bool, order="F")
    for mark in DECIMALS:
        columns = np.flatnonzero(marks == mark)
        # Long columns go one by one, so that an odd cell slows only its own.
        for some in filter(len, columns[:, None] if grid.height > 1000 else [columns]):
            part = grid.columns(some)
            numbers, failed, remarks = _parse(part.cells(), mark, typed=not grid.separator)
            values[:, as_slice(some)] = part.shaped(numbers)
            unread[:, as_slice(some)] = part.shaped(failed)
            notes += remarks
    used = "," if "," in marks else "." if grid.separator or decimal else None
    return Numbers(values, unread, used, notes)


def _parse_plain(cells: pa.Array, mark: str) -> np.ndarray | None:
    """The fast way, for cells that all hold digits or nothing."""
    if mark == ",":
        cells = translated(cells, b",.", b".,")
    has_blanks = pc.min(pc.binary_length(cells)).as_py() == 0
    filled = pc.if_else(pc.equal(cells, ""), None, cells) if has_blanks else cells
    try:
        filled[:100].cast("f8")  # failing on a whole column is slow
        numbers = np.asarray(filled.cast("f8"))
    except pa.ArrowInvalid:
        return _parse_grouped(cells)
    return None if np.isinf(numbers).any() else numbers


def _parse_grouped(cells: pa.Array) -> np.ndarray | None:
    """The fast way for cells like "$1,234.50": check their few forms, then keep the digits."""
    if not matches(cells[:100], GROUPED).all():
        return None
    forms, which = distinct(translated(cells, b"23456789", b"11111111"))
    if not matches(forms, GROUPED).all():
        return None
    ends = np.asarray(pc.count_substring_regex(forms, r"[-.\d]")).take(which).cumsum(dtype="i4")
    digits = as_bytes(cells)[1].translate(None, NO_DIGITS)
    return _parse_plain(as_cells(np.insert(ends, 0, 0), digits), ".")


def _parse(cells: pa.Array, mark: str, typed: bool) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The cells' values, which cells could not be read, and notes."""
    if (numbers := _parse_plain(cells, mark)) is not None:
        return numbers, np.zeros(len(cells), dtype=bool), []
    texts, which = distinct(cells)
    plain = matches(texts, rf"-?\d+(?:\{mark}\d+)?(?:[eE][-+]?\d+)?")
    if typed:  # a workbook's true numbers have a point, whatever its text has
        plain |= matches(texts, r"-?\d+\.\d+(?:e[-+]?\d+)?") & ~matches(texts, EITHER)
    values = np.empty(len(texts))
    values[plain] = pc.replace_substring(texts.filter(plain), ",", ".").cast("f8")
    values[~plain], notes = _parse_dressed(texts.filter(~plain), mark)
    values[np.isinf(values)] = np.nan
    values[matches(texts, ACCOUNTING_ZERO)] = 0
    unread = np.isnan(values) & ~matches(texts, MISSING)
    return values[which], unread[which], notes


def _parse_dressed(cells: pa.Array, mark: str) -> tuple[np.ndarray, list[str]]:
    """Numbers with separators, signs, units or flags."""
    parts = pc.extract_regex(normalised(cells), f"^{NUMBER[mark]}$")
    found = np.asarray(parts.is_valid())
    before, digits, power, after, flag = parts.filter(found).flatten()
    for separator in " '’" + ("," if mark == "." else "."):
        digits = pc.replace_substring(digits, separator, "")
    digits = pc.binary_join_element_wise(digits, pc.replace_substring(power, "−", "-"), "")
    numbers = pc.replace_substring(digits, ",", ".").cast("f8").to_numpy()
    dress, which = distinct(pc.binary_join_element_wise(before, after, flag, "|"))
    factors, dropped = [], set()
    for prefix, suffix, word in (text.split("|") for text in dress.to_pylist()):
        negative = set(prefix + suffix) & set("-−–") or ("(" in prefix and ")" in suffix)
        scale = SCALES.get(word) or SCALE_WORDS.get(word.strip(), 1)
        if word in ("O", "o", "l", "I"):  # a mistyped digit
            scale = np.nan
        factors.append((-1 if negative else 1) * scale * (0.5 if "<" in prefix else 1))
        dropped |= {word.strip()} if word and scale == 1 else set()
    values = np.full(len(cells), np.nan)
    values[found] = numbers * np.array(factors)[which]
    notes = [f"Marks after numbers were ignored: {listing(sorted(dropped), 8)}."] * bool(dropped)
    if matches(dress, "<.*").any():
        notes.append('Values such as "<1" were taken as half of their bound.')
    return values, notes


def _decimal_marks(grid: Grid) -> tuple[np.ndarray, list[str]]:
    """Each column's decimal mark: by its own cells if they tell, else by the rest of the table."""
    sample = grid.rows(grid.sample(max(3, min(1000, 20_000 // grid.width))))
    votes = (sample.matches(NUMBER["."]).astype(int) - sample.matches(NUMBER[","])).sum(axis=0)
    if votes.any():
        common = np.sign(votes).sum() or votes.sum()
        return np.where(np.where(votes, votes, common) < 0, ",", "."), []
    unclear = sample.matches(EITHER)
    example = sample.text()[unclear][0] if unclear.any() else ""
    among_hundreds = (sample.matches(r"\D*\d{3}\D*").any(axis=0) & unclear.any(axis=0)).any()
    points_are_safe = not grid.separator or (grid.separator != ";" and not among_hundreds)
    if not example or ("." in example and points_are_safe):
        return np.full(grid.width, "."), []
    if "," in example and (grid.separator == "," or among_hundreds):
        return np.full(grid.width, "."), [f"The comma in {example} was taken to mark thousands."]
    if "," in example and grid.separator == ";":
        return np.full(grid.width, ","), []
    raise AnalysisError(
        f"{example} could be a decimal or thousands. Pass the decimal mark: decimal='.' or ','.",
        argument="decimal",
        options=DECIMALS,
    )


def blank_sentinels(values: np.ndarray) -> list[str]:
    """Take runs of nines far outside the rest of their column as missing, in place."""
    found = []
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    for number in np.flatnonzero(np.isin(extremes, SENTINELS).any(axis=0)):
        column = values[:, number]
        marked = np.isin(column, SENTINELS)
        rest = column[~marked & ~np.isnan(column)]
        if len(rest) < 3:
            continue
        low, high = rest.min(), rest.max()
        below = low - (0.5 * (high - low) if low < 0 else 0)
        far = marked & ((column < min(below, 0)) | (column > high + 5 * max(high - low, abs(high))))
        found += column[far].tolist()
        column[far] = np.nan
    marks = ", ".join(f"{mark:.12g}" for mark in sorted(set(found)))
    note = f"{marks} lies far outside the data and was taken as missing ({len(found):,}×)."
    return [note] * bool(found)
