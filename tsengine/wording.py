"""Format numbers, units, names and lists for use in a sentence."""

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

SCALES = {2: "million", 3: "billion", 4: "trillion"}  # by the power of a thousand
LONGEST_NAME = 56
LONGEST_UNIT = 24
MOST_DIGITS = 10
AFTER_THE_NOUN = re.compile(r" (of|in|at|for|per|by|on|from|to|with) .*")
PLURAL = re.compile(
    r"(?i)(\w\w[^\Wsui]s|people|children|\b(wo)?men)(?<!series)( ahead| sold| \w+(ed|ing)\b.*)?$"
)


def number(value: float, digits: int = 4) -> str:
    """Format a number for reading, such as 0.4196, 51,069 or 1.235 trillion."""
    if not math.isfinite(value):
        return "undefined"
    size = abs(value)
    if size >= 1e6:  # rounding may carry it up to the next scale
        size = float(f"{size:.{digits}g}")
    if size >= 1e15 or 0 < size < 1e-4:
        text = f"{value:.{digits}g}"
    elif size >= 1e6:
        power = int(math.log10(size) // 3)
        text = f"{number(value / 1000**power, digits)} {SCALES[power]}"
    elif size >= 10 ** (digits - 1):
        text = f"{value:,.0f}"
    else:
        text = f"{value:z,.{digits}g}"
    return text.replace("-", "−")


def rounded(value: float, width: float) -> str:
    """Format a value to the precision of an interval's width, taken to two significant digits.

    A value that this would leave with fewer than two digits keeps two, down to whole numbers.
    """
    if not (math.isfinite(value) and 0 < width < math.inf):
        return number(value)
    place = _magnitude(width) - 1  # of the last digit
    if abs(value) >= 10.0 ** (place + 1):
        place = max(place, _magnitude(value) - MOST_DIGITS + 1)
    elif abs(value) >= 1:
        place = min(place, max(_magnitude(value) - 1, 0))
    else:
        place = min(place, 0)
    value = round(float(value), -place)
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-4:
        return number(value, _magnitude(value) - place + 1)
    scale = ""
    if size >= 1e6 and place >= 3:
        power = _magnitude(value) // 3
        value /= 1000**power
        place -= 3 * power
        scale = f" {SCALES[power]}"
    decimals = max(-place, 0) if value else 0
    return f"{value:z,.{decimals}f}{scale}".replace("-", "−")


def precision(points: Collection[float], widths: Collection[float]) -> float:
    """Choose the one width by which point forecasts that are shown together are `rounded`.

    It is their narrowest interval's, but leaves three digits to a forecast that is not near zero.
    """
    size = max(abs(point) for point in points)
    width = min((width for width in widths if width > 0), default=0.0)
    if size > width / 20:
        width = min(width, size / 10)
    return 10.0 ** _magnitude(width) if 0 < width < math.inf else 0.0


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def signed(figure: str) -> str:
    return figure if figure == "0" or figure.startswith("−") else f"+{figure}"


class Unit(NamedTuple):
    """The text before and after a figure, such as "$" and " million"."""

    before: str = ""
    after: str = ""

    @classmethod
    def of(cls, title: str, name: str) -> "Unit":
        """Read the unit from an axis title, or from its brackets if it is the series' name."""
        if title == name:
            bracket = re.search(r"[(\[]([^()\[\]]+)[)\]]$", name)
            title = bracket[1] if bracket else ""
        if "%" in title:
            return cls(after="%")
        currency = re.search(r"(\b[A-Z]{1,2})?\$|[£€¥₹]", title)
        scale = re.search(r"(?i)\b(thousand|million|billion|trillion)s?\b", title)
        if currency and (scale or re.search(r"[$£€¥₹](?!\s?[\w'/])", title)):
            return cls(currency[0], f" {scale[1].lower()}" if scale else "")
        if scale and scale[0] == title:
            return cls(after=f" {scale[1].lower()}")
        # Such titles say what is measured, and not in what.
        measures = "price|rating|number|index|ratio|total|value"
        is_no_unit = re.search(rf"(?i)=|^\d+ |\b({measures})\b", title)
        is_said = title.lower() in re.sub(r"[(\[].*", "", name).lower().split()
        if not title or is_no_unit or is_said or len(title) > LONGEST_UNIT:
            return cls()
        return cls(after=f" × {title}" if title[0].isdigit() else f" {title}")

    @property
    def has_ratios(self) -> bool:
        """Whether a per cent change makes sense, which it does not for degrees or percentages."""
        return not re.search("[°%]", self.after)

    def on(self, figure: str) -> str:
        """Attach the unit to a figure, as in "−£1,200" or "4.5%"."""
        digits = figure.lstrip("+−")
        sign = figure.removesuffix(digits)
        return f"{sign}{self.before}{digits}{self.after}"

    def on_difference(self, figure: str) -> str:
        return f"{figure} points" if self.after == "%" else self.on(figure)


def short_name(name: object) -> str:
    """Shorten a series' name by dropping brackets and, if it is still long, cutting at a word."""
    short = re.sub(r"\s+[(\[][^()\[\]]*[)\]]", "", str(name))
    short = short.removesuffix(", seasonally adjusted")
    if len(short) <= LONGEST_NAME:
        return short
    measure, comma, subject = short.rpartition(", ")
    if not comma or len(subject) > LONGEST_NAME // 2:
        return _cut(short, LONGEST_NAME)
    return f"{_cut(measure, LONGEST_NAME - len(subject))}, {subject}"  # the country must stay


def _cut(words: str, longest: int) -> str:
    if len(words) <= longest:
        return words
    return words[:longest].rsplit(" ", 1)[0].rstrip(",") + "…"


def lower_first(words: str) -> str:
    """Drop the capital of an ordinary first word, but not of an abbreviation such as "ADF"."""
    return re.sub(r"^[A-Z](?=[a-z ])", lambda first: first[0].lower(), words)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def is_plural(phrase: str) -> bool:
    """Guess whether a phrase takes "are", as "Units sold" does and "Price of eggs" does not."""
    return bool(PLURAL.search(AFTER_THE_NOUN.sub("", phrase)))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listing(items: Iterable[object], most: int = 5) -> str:
    """Join items as "a, b and c", or as "a, b and 7 more" if there are too many."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def quoted_listing(names: Iterable[object], most: int = 5) -> str:
    return listing((f"“{name}”" for name in names), most)


def chance_in_words(chance: float) -> str:
    """Format a probability in per cent, but never as 0% or 100%, since it is an estimate."""
    if chance < 0.005:
        return "under 1%"
    if chance >= 0.995:
        return "over 99%"
    return f"{chance:.0%}"
