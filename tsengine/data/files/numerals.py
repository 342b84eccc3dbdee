"""Parsing numbers with thousands separators, currencies, units and footnote flags."""

import contextlib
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
TRUE = "(?i:true|wahr|vrai|verdadero)"
FALSE = "(?i:false|falsch|faux|falso)"
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
SCALE_WORDS = {"thousand": 1e3, "tsd": 1e3, "million": 1e6, "mn": 1e6, "mln": 1e6, "mio": 1e6}
SCALE_WORDS |= {"billion": 1e9, "bn": 1e9, "mrd": 1e9, "trillion": 1e12, "tn": 1e12}
MISTYPED_DIGITS = ("O", "o", "l", "I")


def _written(digits: str) -> str:
    return (
        rf"(?P<before>[-+−–(<]? ?{CURRENCY}?{SPACE}*[-+−–(]?)"
        rf"(?P<digits>{digits})(?P<power>[eE][-+−]?\d+)?"
        rf"(?P<after>{SPACE}?(?:%|{MONEY})?(?:-$|\))?)(?P<flag>{SPACE}?(?:{FLAG}))?"
    )


NUMBER = {mark: _written(digits) for mark, digits in DIGITS.items()}
ANY_NUMBER = _written("|".join([*DIGITS.values(), "[０-９．]+"])) + f"|{TRUE}|{FALSE}"


class Numbers(NamedTuple):
    values: np.ndarray
    unread: np.ndarray  # which cells hold neither a number nor a mark for a missing one
    decimal: str | None
    notes: list[str]


def read_numbers(grid: Grid, decimal: str | None, continental: bool) -> Numbers:
    """Parse a grid of numbers. `continental` says that a point may mark thousands in this file."""
    notes: list[str] = []
    marks = np.full(grid.width, decimal) if decimal else _decimal_marks(grid, continental, notes)
    values = np.empty(grid.ids.shape, order="F")
    unread = np.zeros(grid.ids.shape, bool, order="F")
    ignored: set[str] = set()
    for mark in DECIMALS:
        columns = np.flatnonzero(marks == mark)
        # Parsing columns singly keeps their units apart, and an odd cell slows only its column.
        batches = columns[:, None] if grid.height > 1000 or grid.width <= 40 else [columns]
        for batch in filter(len, batches):
            part = grid.columns(batch)
            numbers, failed, dropped = _parse(part.cells(), mark, typed=not grid.separator)
            values[:, as_slice(batch)] = part.shaped(numbers)
            unread[:, as_slice(batch)] = part.shaped(failed)
            ignored |= dropped
    units = sorted(ignored - {"<"})
    if units:
        notes.append(f"These marks after numbers were ignored: {listing(units, 8)}.")
    if "<" in ignored:
        notes.append('Values such as "<1" were read as half of that limit.')
    if "," in marks:
        return Numbers(values, unread, ",", notes)
    return Numbers(values, unread, "." if grid.separator else decimal, notes)


def _parse_plain(cells: pa.Array, mark: str) -> np.ndarray | None:
    """Parse plain numbers and blanks quickly, or return None if other cells are among them."""
    if mark == ",":
        cells = translated(cells, b",.", b".,")
    has_blanks = pc.min(pc.binary_length(cells)).as_py() == 0
    filled = pc.if_else(pc.equal(cells, ""), None, cells) if has_blanks else cells
    with contextlib.suppress(pa.ArrowInvalid):
        filled[:100].cast("f8")  # failing on a whole column is slow
        numbers = np.asarray(filled.cast("f8"))
        return None if np.isinf(numbers).any() else numbers
    # Cells like "$1,234.50" are parsed by checking their few forms and keeping the digits.
    if not matches(cells[:100], GROUPED).all():
        return None
    forms, which = distinct(translated(cells, b"23456789", b"11111111"))
    if not matches(forms, GROUPED).all():
        return None
    ends = np.asarray(pc.count_substring_regex(forms, r"[-.\d]")).take(which).cumsum(dtype="i4")
    digits = as_bytes(cells)[1].translate(None, NO_DIGITS)
    return _parse_plain(as_cells(np.insert(ends, 0, 0), digits), ".")


def _parse(cells: pa.Array, mark: str, typed: bool) -> tuple[np.ndarray, np.ndarray, set[str]]:
    """Return the cells' values, which cells could not be read, and the marks that need a note."""
    numbers = _parse_plain(cells, mark)
    if numbers is not None:
        return numbers, np.zeros(len(cells), dtype=bool), set()
    texts, which = distinct(cells)
    plain = matches(texts, rf"-?\d+(?:\{mark}\d+)?(?:[eE][-+]?\d+)?")
    if typed:  # a workbook's numeric cells have a point, whatever mark its text cells use
        plain |= matches(texts, r"-?\d+\.\d+(?:e[-+]?\d+)?") & ~matches(texts, EITHER)
    values = np.empty(len(texts))
    values[plain] = pc.replace_substring(texts.filter(plain), ",", ".").cast("f8")
    values[~plain], marks = _parse_formatted(texts.filter(~plain), mark, values[plain])
    values[np.isinf(values)] = np.nan
    values[matches(texts, f"{ACCOUNTING_ZERO}|{FALSE}")] = 0
    values[matches(texts, TRUE)] = 1
    unread = np.isnan(values) & ~matches(texts, MISSING)
    return values[which], unread[which], marks


def _parse_formatted(cells: pa.Array, mark: str, plain: np.ndarray) -> tuple[np.ndarray, set[str]]:
    """Parse numbers with separators, signs, units or flags. `plain` holds the column's others."""
    parts = pc.extract_regex(normalised(cells), f"^{NUMBER[mark]}$")
    found = np.asarray(parts.is_valid())
    before, digits, power, after, flag = parts.filter(found).flatten()
    for separator in " '’" + ("," if mark == "." else "."):
        digits = pc.replace_substring(digits, separator, "")
    digits = pc.binary_join_element_wise(digits, pc.replace_substring(power, "−", "-"), "")
    numbers = pc.replace_substring(digits, ",", ".").cast("f8").to_numpy()
    affix_texts, which = distinct(pc.binary_join_element_wise(before, after, flag, "|"))
    affixes = [text.split("|") for text in affix_texts.to_pylist()]
    words = {word for _, _, word in affixes}
    unmarked = np.append(plain, numbers[matches(flag, "")])
    is_money = bool(matches(affix_texts, f".*{MONEY}.*").any())
    meanings = _word_factors(words, unmarked, is_money)
    factors = []
    marks = set()
    for prefix, suffix, word in affixes:
        factor = meanings.get(word, 1)
        if set(prefix + suffix) & set("-−–") or ("(" in prefix and ")" in suffix):
            factor = -abs(factor)
        if "<" in prefix:
            factor /= 2
            marks.add("<")
        if word and word not in meanings:
            marks.add(word.strip())
        factors.append(factor)
    values = np.full(len(cells), np.nan)
    scales = np.array(factors)[which]
    # In floats, 1.1 * 1e6 is not 1,100,000.
    values[found] = np.where(abs(scales) > 1, np.round(numbers * scales, 3), numbers * scales)
    return values, marks


def _word_factors(words: set[str], unmarked: np.ndarray, is_money: bool) -> dict[str, float]:
    """Return the multiplier that each word after a number stands for, omitting units and flags.

    A small or detached letter may be either: "1.1m" is a length or a million, and "6 b" has a
    flag. It is a scale where the rest of the column shows that.
    """
    stems = {word: word.strip(" .").lower() for word in words}
    scales = SCALE_LETTERS | SCALE_WORDS
    sizes = {scales[stem] for stem in stems.values() if stem in scales}
    size_unmarked = np.median(np.abs(unmarked)) if len(unmarked) else np.nan
    factors = {}
    for word, stem in stems.items():
        if word in MISTYPED_DIGITS:
            factors[word] = np.nan
        elif stem in SCALE_WORDS or word in ("k", "K", "M", "B", "T"):
            factors[word] = scales[stem]
        elif stem in SCALE_LETTERS:
            among_scales = len(sizes) > 1 and (stem == "k" or 1e6 in sizes)
            among_large = stem in "km" and size_unmarked >= scales[stem] / 10
            if is_money or among_scales or among_large:
                factors[word] = scales[stem]
        elif stem == "dr":
            factors[word] = -1
        elif stem == "cr":  # a card statement marks only credits, which have the opposite sign
            against_the_rest = len(unmarked) > 0 and "dr" not in stems.values()
            factors[word] = -1 if against_the_rest and size_unmarked == np.median(unmarked) else 1
    return factors


def _decimal_marks(grid: Grid, continental: bool, notes: list[str]) -> np.ndarray:
    """Choose each column's decimal mark from its own cells, or else from the rest of the table."""
    sample = grid.rows(grid.sample(max(3, min(1000, 20_000 // grid.width))))
    votes = sample.matches(NUMBER["."]).sum(axis=0) - sample.matches(NUMBER[","]).sum(axis=0)
    if votes.any():
        common = np.sign(votes).sum() or votes.sum()
        votes = np.where(votes == 0, common, votes)
        return np.where(votes < 0, ",", ".")
    unclear = sample.matches(EITHER)
    if not unclear.any():
        return np.full(grid.width, ".")
    example = sample.text()[unclear][0]
    among_hundreds = (sample.matches(r"\D*\d{3}\D*").any(axis=0) & unclear.any(axis=0)).any()
    if "." in example:
        ambiguous = continental or among_hundreds or grid.separator == ";" or "€" in example
        if not grid.separator or not ambiguous:
            return np.full(grid.width, ".")
    elif grid.separator == "," or among_hundreds:
        notes.append(f"The comma in {example} was read as a thousands separator.")
        return np.full(grid.width, ".")
    elif grid.separator == ";":
        return np.full(grid.width, ",")
    raise AnalysisError(
        f"The mark in {example} could be a decimal mark or a thousands separator. "
        "Pass decimal='.' or ','.",
        argument="decimal",
        options=DECIMALS,
    )
