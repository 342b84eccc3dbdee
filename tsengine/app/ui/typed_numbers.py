"""Reading the numbers that a visitor types, with a decimal point or a decimal comma."""

import math
import re

from tsengine.errors import AnalysisError

WITH_POINT = re.compile(r"[-+]?(?=\.?\d)(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?(e[-+]?\d+)?")
SWAP_MARKS = str.maketrans(",.", ".,")


def typed_number(text: str, near: float | None = None) -> float:
    """Parse a number. An ambiguous 1,234 is read as the value nearest `near`, or else refused."""
    bare = re.sub(r"[\s'’$€£%]", "", text).replace("−", "-").lower()
    spellings = [bare, bare.translate(SWAP_MARKS)] if "," in bare else [bare]
    readings = [float(each.replace(",", "")) for each in spellings if WITH_POINT.fullmatch(each)]
    if not readings or not math.isfinite(readings[0]):
        raise AnalysisError(f"“{text[:40]}” is not a number. Write it like 1234.5 or 1234,5.")
    if near is not None:
        return min(readings, key=lambda each: abs(math.log1p(abs(each)) - math.log1p(abs(near))))
    if len(readings) > 1:
        either = " or ".join(map(as_typed, readings))
        raise AnalysisError(f"“{text[:40]}” could mean {either}. Type the one that you mean.")
    return readings[0]


def typed_numbers(text: str, decimal_comma: bool = True) -> tuple[float, ...]:
    """Parse a list such as "0.5, -0.3" or "0,5; -0,3".

    A lone comma between digits is a decimal comma. Turn `decimal_comma` off where it could as
    well separate two whole numbers, as in "4,12", which is then refused.
    """
    entries = re.sub(r";|,(?!\d)", " ", text).split()
    numbers: list[float] = []
    for entry in entries:
        parts = entry.split(",")
        if len(parts) == 1 or all("." in part for part in parts):
            numbers += map(typed_number, parts)
        elif decimal_comma and len(parts) == 2 and "." not in entry:
            numbers.append(typed_number(".".join(parts)))
        else:
            raise AnalysisError(
                f"“{entry[:40]}” could be read in more than one way. Use a point for decimals, "
                "and put a space between numbers."
            )
    return tuple(numbers)


def as_typed(value: float | None) -> str:
    return "" if value is None else f"{value:.15g}"
