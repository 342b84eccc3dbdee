"""Parsing a number that a user types or pastes."""

import math
import re

from tsengine.errors import AnalysisError

WITH_POINT = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?(e[-+]?\d+)?")
SWAP_MARKS = str.maketrans(",.", ".,")


def typed_number(text: str, near: float) -> float:
    """Parse a number with a decimal point or comma. An ambiguous 1,234 is read nearest `near`."""
    bare = re.sub(r"[\s'’$€£%]", "", text).replace("−", "-").lower()
    spellings = [bare, bare.translate(SWAP_MARKS)] if "," in bare else [bare]
    readings = []
    for spelling in spellings:
        if WITH_POINT.fullmatch(spelling) and re.match(r"[-+]?\.?\d", spelling):
            readings.append(float(spelling.replace(",", "")))
    if not readings or not math.isfinite(readings[0]):
        raise AnalysisError(f"“{text[:40]}” is not a number. Write it like 1234.5 or 1234,5.")
    return min(readings, key=lambda reading: abs(_magnitude(reading) - _magnitude(near)))


def _magnitude(value: float) -> float:
    return math.log1p(abs(value))
