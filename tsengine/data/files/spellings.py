"""Read one date, or one time of day, as it is spelled."""

import datetime
import re
from typing import NamedTuple

from tsengine.data.files.vocabulary import QUARTER, fold, is_weekday, month_number

DATE_ORDERS = ("day-first", "month-first", "year-first")
ASIDES = (
    r"\[.*?\]|\(.*?\)|(?<=\d)(st|nd|rd|th|er|[oa])\b|\b(fy|[xy]r?(?=\d{4})|year)|jj00"
    r"|\b(de|del|of|[per]|г)\b|[年月日년월일]"
)
MARKERS = {"Q": QUARTER, "W": "w|wk|week|u", "H": "h|s|b", "": "mm?"}
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
# A shape has Y for four digits, n for one or two, and M for a month's name. Its meaning names each
# number in turn: year, month, day, quarter, half-year or week.
MEANINGS = {
    "Y": "y", "M": "m", "Qn": "q", "nQ": "q",
    "Yn": "ym", "nY": "my", "YM": "ym", "MY": "my", "Mn": "my", "nM": "ym",
    "YQn": "yq", "YnQ": "yq", "QnY": "qy", "nQY": "qy", "Qnn": "qy", "nQn": "qy",
    "YHn": "yh", "HnY": "hy", "YWn": "yw", "WnY": "wy",
    "Ynn": "ymd", "YMn": "ymd", "YnM": "ydm", "nMY": "dmy", "MnY": "mdy",
    "nMn": "dmy", "Mnn": "mdy",
}  # fmt: skip
BY_ORDER = {"nnY": ("dmy", "mdy", ""), "nnn": ("dmy", "mdy", "ymd"), "nn": ("", "my", "ym")}
CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?(?: - .*)? ?[a-z]{0,4}"
    r" ?(?:([-+])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)


class Spelling(NamedTuple):
    shape: str
    numbers: tuple[int, ...]


class Day(NamedTuple):
    year: int = -1  # two digits stay as written; -1 when the cell has none
    month: int = 0
    day: int = 1
    months: int = 0  # the length of the period named; 0 for a single day


def spell(text: str) -> Spelling:
    """The shape of a date and its numbers: "Q1 1997" is QnY with 1 and 1997."""
    if len(text) > 50 or re.fullmatch(r"\(?\d+[.,]\d{1,3}\D*|[-+$€£].*|.*%", text):
        return Spelling("", ())
    shape = ""
    numbers: list[int] = []
    for token in re.findall(r"\d+|[^\W\d_]+", re.sub(ASIDES, " ", fold(text))):
        if token.isdecimal():
            shape += {1: "n", 2: "n", 4: "Y", 6: "Yn"}.get(len(token), "?")
            numbers += divmod(int(token), 100) if len(token) == 6 else [int(token)]
        elif token in ROMAN:
            shape += "n"
            numbers.append(ROMAN.index(token) + 1)
        elif markers := [key for key, words in MARKERS.items() if re.fullmatch(words, token)]:
            shape += markers[0]
        elif month := month_number(token):
            if shape.startswith("M"):  # "mar" was a Tuesday
                shape, numbers = shape[1:], numbers[1:]
            shape += "M"
            numbers.append(month)
        elif not is_weekday(token):
            return Spelling("", ())
    if shape in BY_ORDER and (len(text) < 5 or ":" in text):  # "1-01" has no calendar year
        return Spelling("", ())
    if len(shape) == 6 and shape[:3] == shape[3:]:  # a range is dated by its start
        return Spelling(shape[:3], tuple(numbers[: len(numbers) // 2]))
    return Spelling(shape, tuple(numbers))


def interpret(spelling: Spelling, order: str) -> Day:
    shape, numbers = spelling
    meaning = (
        BY_ORDER[shape][DATE_ORDERS.index(order)] if shape in BY_ORDER else MEANINGS.get(shape)
    )
    if shape == "nQn" and numbers[0] > 4:
        meaning = "yq"
    if not meaning or ("Y" in shape and not 1000 <= numbers[meaning.index("y")] < 3000):
        return Day()
    parts = dict(zip(meaning, numbers, strict=True))
    if "w" in parts:
        try:
            return Day(*datetime.date.fromisocalendar(parts["y"], parts["w"], 1).timetuple()[:3])
        except ValueError:
            return Day()
    unit = next((unit for unit in "mqh" if unit in parts), "y")
    months = {"m": 1, "q": 3, "h": 6, "y": 12}[unit]
    month = 1 if unit == "y" else (parts[unit] - 1) * months + 1
    return Day(parts.get("y", -1), month, parts.get("d", 1), 0 if "d" in parts else months)


def is_year_span(spelling: Spelling) -> bool:
    """Such as 1997/98 or 1997-1998."""
    shape, numbers = spelling
    return shape in ("Yn", "YY") and numbers[1] in (numbers[0] + 1, (numbers[0] + 1) % 100)


def read_clock(text: str) -> tuple[float, float]:
    """Seconds since midnight, and seconds ahead of UTC. NaN if the text is no time of day."""
    found = CLOCK.fullmatch(text)
    if not found or int(found[1]) > 24 or int(found[2]) > 59:
        return float("nan"), 0
    hour, minute, second, half, sign, zone_hours, zone_minutes = found.groups("0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half in "pP")
    ahead = (int(zone_hours) * 3600 + int(zone_minutes) * 60) * (-1 if sign == "-" else 1)
    return hours * 3600 + int(minute) * 60 + float(second), ahead
