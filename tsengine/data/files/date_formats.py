"""Parsing dates and times of day from text, in any of the usual formats."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files.grid import as_bytes, as_cells, distinct, normalised, rows_of, translated
from tsengine.data.files.vocabulary import QUARTER, ROMAN, fold, is_weekday, month_number
from tsengine.resources import toml_beside

DATE_ORDERS = ("day-first", "month-first", "year-first")
IGNORED_TEXT = (
    r"(?i)\[.*?\]|\(.*?\)| \d[/)]$|(?<=\d)(st|nd|rd|th|er|[eoa])\b|\b(fy|[xy]r?(?=\d{4})|year)|jj00"
    r"|\b(de|del|of|[per]|г)\b|[年月日년월일]"
)
MARKERS = {"Q": QUARTER, "W": "w|wk|week|u", "H": "h|s|b", "": "mm?|d"}
RUNS = {1: "n", 2: "n", 4: "Y", 6: "Yn", 8: "Ynn"}  # the shape of a run of digits, by length
SHAPES = toml_beside(__file__)
MEANINGS: dict[str, str] = SHAPES["meanings"]
BY_ORDER: dict[str, list[str]] = SHAPES["by_order"]
# Decimals, amounts, percentages and serial numbers such as #1001.
NO_DATE = r"\(?\d+[.,](\d{1,3}\D*|\d+[eE][-+]\d+)|[-+$€£].*|.*%|\w*#[^#]*"
HALF_DAY = r"[ap]\.?\s?m\b\.?|오[전후]|[上下]午"
# Where the time of day stands in a form, that is, in a date whose digits have all been made 0.
CLOCK_IN_FORM = re.compile(
    rf"""^00?:00\S*(\ [AP]M)?(?=\ .*0000)               # before the date
    | ( (T|_|,?\ +(at\ |({HALF_DAY})\ )?) (00?[:h]00|00?[\ -]?[AP]M$)
      | ((?<=[A-Za-z]00)|(?<=[A-Za-z/]0000)) :00:00     # SAS and web servers
      | (?<=0{{8}}) [T_:\ ] 0000(00)?Z?$ | (?<=00) [T_\ ] 0{{6}}$
      | (?<=-00-00) [T\ ] 00Z?$                         # the hour alone
      | (?<=00)(?<!\.00) \ 00?\.00(?=$|\.00\b)          # with points, unless it is a second date
    ) .*? (?=\ 0000$|$)                                 # the year may come last
    """,
    re.VERBOSE,
)
CLOCK = re.compile(
    r"\D*(\d\d?)(?:[:.h]?(\d\d)(?:[:.]?(\d\d(?:[.,]\d+)?))?)?"
    rf"[\s-]?(?:{HALF_DAY})?(?: - .*)? ?[a-z]{{0,4}} ?(?:([-+])(\d\d):?(\d\d)?)?(?: [(a-z].*)?",
    re.IGNORECASE,
)


def split_date_and_time(cells: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """Split each cell into its date and its time of day. The times are None if there are none."""
    forms, which = _forms(cells)
    sizes = np.zeros((len(forms), 3), np.int32)  # the bytes before the time, in it and after it
    for row, form in enumerate(forms):
        found = CLOCK_IN_FORM.search(form) if len(form) < 100 else None
        start, stop = found.span() if found else (len(form), len(form))
        sizes[row] = [len(part.encode()) for part in (form[:start], form[start:stop], form[stop:])]
    if not sizes[:, 1].any():
        return cells, None
    bounds = np.insert(sizes.take(which, axis=0).cumsum(dtype=np.int32), 0, 0)
    pieces = as_cells(bounds, as_bytes(cells)[1])  # three for each cell
    firsts = np.arange(0, 3 * len(cells), 3)
    days = pieces.take(firsts)
    clocks = pieces.take(firsts + 1)
    if sizes[:, 2].any():
        days = pc.binary_join_element_wise(days, pieces.take(firsts + 2), "")
    return days, clocks


def _forms(cells: pa.Array) -> tuple[list[str], np.ndarray]:
    """Reduce cells to their few distinct forms, with every digit as 0, to match them quickly."""
    forms, which = distinct(translated(cells, b"123456789", b"000000000"))
    return forms.to_pylist(), which


def parse_shapes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the shape and three numbers of each date: "Q1 1997" is QnY with 1, 1997 and 0."""
    cells = normalised(cells)
    forms, which = _forms(cells)
    shapes = np.zeros(len(cells), "U3")
    numbers = np.zeros((len(cells), 3), int)
    for form, rows in zip(forms, rows_of(which), strict=True):
        shape, parts = _parse_form(form)
        if shape in (*MEANINGS, *BY_ORDER, "YY"):
            shapes[rows] = shape
            alike = cells.take(rows)
            for place, part in enumerate(parts):
                if isinstance(part, tuple):
                    part = pc.utf8_slice_codeunits(alike, *part).cast("i8")
                numbers[rows, place] = part
    return shapes, numbers


def _parse_form(form: str) -> tuple[str, list[int | tuple[int, int]]]:
    """Return the shape of a form such as "00 May 0000", and each number's value or position."""
    if len(form) > 50 or re.fullmatch(NO_DATE, form):
        return "", []
    shape = ""
    parts: list[int | tuple[int, int]] = []
    for token in re.finditer(r"0+|[^\W0_]+", re.sub(IGNORED_TEXT, lambda m: " " * len(m[0]), form)):
        word = fold(token[0])
        marker = next((key for key, words in MARKERS.items() if re.fullmatch(words, word)), None)
        if word.startswith("0"):
            start = token.start()
            for letter in RUNS.get(len(word), "?"):
                stop = min(start + (4 if letter == "Y" else 2), token.end())
                shape += letter
                parts.append((start, stop))
                start = stop
        elif word in ROMAN:
            shape += "n"
            parts.append(ROMAN.index(word) + 1)
        elif marker is not None:
            shape += marker
        elif month := month_number(word):
            if shape.startswith("M"):  # the earlier "mar" was a weekday (martes)
                shape = shape[1:]
                parts = parts[1:]
            shape += "M"
            parts.append(month)
        elif not is_weekday(word):
            return "", []
    if shape in BY_ORDER and (len(form) < 5 or ":" in form):  # "1-01" has no calendar year
        return "", []
    if shape in ("QnYn", "QnYY"):  # Q3 2022/23 is dated by the first of its years
        return "QnY", parts[:2]
    if shape in ("YnQn", "YYQn"):
        return "YQn", [parts[0], parts[2]]
    if len(shape) == 6 and shape[:3] == shape[3:]:  # a range is dated by its start
        return shape[:3], parts[: len(parts) // 2]
    return shape, parts


def interpret(shapes: np.ndarray, numbers: np.ndarray, order: str) -> dict[str, np.ndarray]:
    """Return the parts of each date by their letter in MEANINGS, with -1 for a missing part."""
    parts = {letter: np.full(len(shapes), -1) for letter in "ymdqhw"}
    meanings = MEANINGS | {shape: by[DATE_ORDERS.index(order)] for shape, by in BY_ORDER.items()}
    for shape in np.unique(shapes).tolist():
        rows = shapes == shape
        meaning = meanings.get(shape, "")
        if shape == "nQn" and numbers[rows, 0].max() > 4:
            meaning = "yq"
        if "Y" in shape and meaning:
            rows &= numbers[:, meaning.index("y")] >= 1000
        for place, letter in enumerate(meaning):
            parts[letter][rows] = numbers[rows, place]
    return parts


def parse_time(text: str) -> tuple[float, float]:
    """Parse a time as seconds since midnight (NaN if it is no time) and its UTC offset."""
    found = CLOCK.fullmatch(text)
    if not found or int(found[1]) > 24 or int(found[2] or 0) > 59:
        return float("nan"), 0
    hour, minute, second, sign, zone_hours, zone_minutes = found.groups("0")
    hours = int(hour)
    half = re.search(HALF_DAY, text.lower())
    if half:
        hours %= 12
        if half[0].startswith(("p", "오후", "下")):
            hours += 12
    ahead = int(zone_hours) * 3600 + int(zone_minutes) * 60
    if sign == "-":
        ahead = -ahead
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", ".")), ahead
