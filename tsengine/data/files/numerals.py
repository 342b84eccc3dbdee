"""Read numbers as people and publishers write them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.grid import Grid, distinct, matches
from tsengine.errors import AnalysisError

DECIMALS = (".", ",")
DIGITS = {
    ".": r"(?:\d+|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|[\p{Zs}'’]\d{3})+)(?:\.\d*)?|\.\d+",
    ",": r"(?:\d+|[1-9]\d{0,2}(?:[.\p{Zs}'’]\d{3})+)(?:,\d+)?|,\d+",
}
EITHER = r"\D*[1-9]\d{0,2}[.,]\d{3}\D*"  # 1.234 and 1,234
CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3} |Rs\.?|Rp|kr\.?|R )"
FLAG = r"[\pL\p{Sc}%‰°*†#/]{1,8}[.23]?|[(\[]\w{1,4}[)\]]|\pL \pL"
MISSING = r"(?i)[^\pL\d]*|#\D*0?!?|n[./]?[ad]\.?|nan|nat|null|none|nil|missing|x|[(\[]\pL{1,2}[)\]]"
SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
SCALE_WORDS = {"thousand": 1e3, "mn": 1e6, "Mio.": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
NINES = [float("9" * whole + "." + "9" * part) for whole in range(1, 10) for part in range(4)]


def _written(digits: str) -> str:
    return (
        rf"(?P<before>[-+−–(<]? ?{CURRENCY}?\p{{Zs}}?[-+−–(]?)(?P<digits>{digits})"
        rf"(?P<power>[eE][-+−]?\d+)?(?P<after>\p{{Zs}}?[%\p{{Sc}}]?(?:-$|\))?)(?P<flag>\p{{Zs}}?(?:{FLAG}))?"
    )


NUMBER = {mark: _written(digits) for mark, digits in DIGITS.items()}
ANY_NUMBER = _written("|".join([*DIGITS.values(), "[０-９．]+"]))


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    unread: np.ndarray  # which cells hold neither a number nor a mark for a missing one
    decimal: str | None
    notes: list[str]


def read_numbers(grid: Grid, decimal: str | None) -> Numbers:
    marks, notes = np.full(grid.width, decimal), []
    if decimal is None:
        marks, notes = _decimal_marks(grid)
    values, unread = np.empty(grid.ids.shape, order="F"), np.empty(grid.ids.shape, dtype=bool)
    for mark in DECIMALS:
        chosen = marks == mark
        part = grid.columns(chosen)
        numbers, failed, remarks = parse(part.cells(), mark, typed=not grid.separator)
        values[:, chosen], unread[:, chosen] = part.shaped(numbers), part.shaped(failed)
        notes += remarks
    used = "," if "," in marks else "." if grid.separator or decimal else None
    return Numbers(values, unread, used, notes)


def parse(
    cells: pa.Array, mark: str, typed: bool = False
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The cells' values, which cells could not be read, and notes."""
    plain = matches(cells, rf"-?\d+(?:\{mark}\d+)?(?:[eE][-+]?\d+)?")
    if typed and mark == ",":
        plain |= matches(cells, r"-?\d+\.\d+(?:e[-+]?\d+)?") & ~matches(cells, EITHER)
    values, unread = np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    digits = cells if plain.all() else cells.filter(plain)
    values[plain] = (pc.replace_substring(digits, ",", ".") if mark == "," else digits).cast("f8")
    notes: list[str] = []
    if not plain.all():
        others, which = distinct(cells.filter(~plain))
        numbers, notes = _parse_dressed(others, mark)
        values[~plain] = numbers[which]
        unread[~plain] = (np.isnan(numbers) & ~matches(others, MISSING))[which]
    unread |= np.isinf(values)
    values[unread] = np.nan
    return values, unread, notes


def _parse_dressed(cells: pa.Array, mark: str) -> tuple[np.ndarray, list[str]]:
    """Numbers with separators, signs, units or flags."""
    if not np.all(pc.string_is_ascii(cells)):  # raised footnote marks must not become digits
        cells = pc.utf8_normalize(pc.replace_substring_regex(cells, r"\p{No}+⁾?\)?", "*"), "NFKC")
    parts = pc.extract_regex(cells, f"^{NUMBER[mark]}$")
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
        factors.append((-1 if negative else 1) * scale * (0.5 if "<" in prefix else 1))
        dropped |= {word.strip()} if word and scale == 1 else set()
    values = np.full(len(cells), np.nan)
    values[found] = numbers * np.array(factors)[which]
    notes = [f"Marks after numbers were ignored: {', '.join(sorted(dropped)[:8])}."] * bool(dropped)
    if matches(dress, "<.*").any():
        notes.append('Values such as "<1" were taken as half of their bound.')
    return values, notes


def _decimal_marks(grid: Grid) -> tuple[np.ndarray, list[str]]:
    """Each column's decimal mark: by its own cells if they tell, else by the rest of the table."""
    sample = grid.rows(grid.sample(max(10, min(1000, 20_000 // grid.width))))
    votes = (sample.matches(NUMBER["."]).astype(int) - sample.matches(NUMBER[","])).sum(axis=0)
    if votes.any():
        common = np.sign(votes).sum() or votes.sum()
        return np.where(np.where(votes, votes, common) < 0, ",", "."), []
    unclear = sample.matches(EITHER)
    if not unclear.any():
        return np.full(grid.width, "."), []
    example = sample.text()[unclear][0]
    among_hundreds = (sample.matches(r"\D*\d{3}\D*").any(axis=0) & unclear.any(axis=0)).any()
    if "." in example and (not grid.separator or (grid.separator != ";" and not among_hundreds)):
        return np.full(grid.width, "."), []
    if "," in example and (grid.separator == "," or among_hundreds):
        return np.full(grid.width, "."), [f"The comma in {example} was taken to mark thousands."]
    raise AnalysisError(
        f"{example} could be a decimal or thousands. Pass the decimal mark: decimal='.' or ','.",
        argument="decimal",
        options=DECIMALS,
    )


def blank_sentinels(values: np.ndarray) -> list[str]:
    """Take runs of nines far outside the rest of their column as missing, in place."""
    found = []
    suspect = np.isin(values, [-nines for nines in NINES[2:]] + NINES[6:])
    for number in np.flatnonzero(suspect.any(axis=0)):
        column, marked = values[:, number], suspect[:, number]
        rest = column[~marked & ~np.isnan(column)]
        if len(rest) < 3:
            continue
        low, high = rest.min(), rest.max()
        below = low - (0.5 * (high - low) if low < 0 else 0)
        far = marked & ((column < min(below, 0)) | (column > high + 5 * max(high - low, abs(high))))
        found += column[far].tolist()
        column[far] = np.nan
    marks = ", ".join(f"{mark:.12g}" for mark in sorted(set(found)))
    return [
        f"{marks} lies far outside the data and was taken as missing ({len(found):,}×)."
    ] * bool(found)
