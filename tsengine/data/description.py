"""What a series is. A source or a computation decides it once, and it travels with the series.

`describe` is the only function that reads a name to find this out.
"""

import re
from typing import Literal

from tsengine.record import Record

Aggregation = Literal["sum", "mean", "last"]
Kind = Literal["amount", "share", "rate", "sparse", "cumulative", "free"]


class Description(Record):
    measure: str = ""  # such as "Units" or "GDP per capita"
    keys: tuple[tuple[str, str], ...] = ()  # such as ("Region", "West"), ("Product", "Organic")
    unit: str = ""
    aggregation: Aggregation | None = "sum"  # over time; None if the user has to say
    kind: Kind | None = None  # the values may contradict it, and alone decide if it is None
    lower: float | None = None  # the bounds hold only as long as the kind does
    upper: float | None = None

    @property
    def is_per_cent(self) -> bool:
        return bool(_PER_CENT.search(self.unit.lower()))


def _words(*patterns: str) -> re.Pattern:
    return re.compile("|".join(rf"(?<![a-z])(?:{pattern})(?![a-z])" for pattern in patterns))


_PER_CENT = re.compile(r"%|(?<![a-z])(per ?cent(age)?|pct)(?![a-z])")
_PERCENTAGE_IN_NAME = re.compile(r"(?<![\w.])\d{1,3}([.,]\d+)? ?(%|per ?cent\b)")  # "20% VAT"
_MONEY = re.compile(r"[$€£¥₹]|(?<![a-z])(usd|eur|gbp|chf|jpy|dollars|euros|pounds)(?![a-z])")
_CUMULATIVE = _words("cumulative", "cumul", "cum", "running (total|sum)", "to date", "so far")
_RATE = _words(
    "growth",
    "inflation(?! adjusted)",
    "annual %",
    "(%|percent|percentage|pct) change",
    "change %",
    "yoy",
    "(daily|weekly|monthly|annual|log) returns?",
    "returns? %",
)
_SIGNED = _words(
    "net(?! enrol| intake| sales| revenue| weight)(?<!% net)(?<!safety net)",
    "balance",
    "profits?",
    "margin",
    "surplus",
    "deficit",
    "savings",
    "(?<!climate )change",
    "anomaly",
    "spread",
    "interest rates?",
    "(bill|policy|funds) rate",
    "temp(erature)?",
    "°[cf]",
    "celsius",
)
_SHARE = _words(
    "(?<!per )share(?! price)",
    "proportion",
    "fraction",
    "probability",
    "utili[sz]ation",
    "humidity",
    "approval",
    "(occupancy|unemployment|literacy|conversion|participation) rat(e|ing)",
)
# Per cent of something that the series is no part of, so that it can pass 100.
_RATIO = _words(
    "of (gdp|gni|exports|imports|revenue|total reserves|internal resources|relevant age group)",
    "of (target|budget|plan|normal|average|capacity|working age population)",
    "% gdp",
    "% gross",
    "gross (intake|enrol+ment)",
    "index",
    "per 1 ?000",
)
# Measured at a moment, so that a sum over time would mean nothing.
_LEVEL = _words(
    "prices?|close|closing|index|cpi|rates?|ratio|yield|spread|score|rating",
    "average|avg|mean|median|level|depth|height|pressure|speed|concentration",
    "temp(erature)?|anomaly",
    "population|headcount|employment|employees|unemployed|subscribers|active users",
    "inventory|stock|(account|bank|cash) balance|debt|reserves|assets|money supply",
)
_LEVEL_UNIT = _words("°[cf]|celsius|fahrenheit|mph|pp[mb]v?|= ?100|annual rate")
_AVERAGE = _words("average|avg|mean|median")
# Counted over a period. Beside a word for a level, these leave the name open to doubt.
_FLOW = _words(
    "sales|sold|revenue|turnover|spend(ing)?|costs?|orders|units|passengers|trips|visits",
    "new|added|lost|hired|issued|received|purchased|shipped|number|count",
)
# The subject of a name ends at a bracket, a comma, a dash or a preposition.
_QUALIFIER = re.compile(r"(?i)[(\[,:;/|·]| [-–] |[ _](of|in|at|for|per|by|on|from|incl|excl)[ _.]")
_NO_NOUN = re.compile(r"max|min|total|value|usd|eur|gbp|[a-z]|[^a-z]+")


def describe(name: object, unit: str = "", given: Description | None = None) -> Description:
    """Describe a series by its name and unit. Every field that was set in `given` is kept."""
    stated = given.model_dump(exclude_unset=True) if given else {}
    name = "" if name is None else str(name)
    unit = stated.get("unit", unit)
    if unit == name:  # a source without a unit may title its axis with the name
        unit = ""
    measure = stated.get("measure", "")
    read = _read(measure, unit)
    # The keys in a name, such as a product, are read only if the measure says nothing.
    if read == Description(unit=unit) and not _FLOW.search(_plain(measure)):
        read = _read(name, unit)
    return read.but(**{"measure": name} | stated)


def _read(name: str, unit: str) -> Description:
    words = _plain(f"{name} {unit}")
    is_per_cent = bool(_PER_CENT.search(words))
    kind = _kind(words, is_per_cent or _is_share(name, words))
    return Description(
        unit=unit or ("%" if is_per_cent else ""),
        aggregation=_aggregation(name, unit, words),
        kind=kind,
        lower=-100 if is_per_cent and kind == "rate" else None,  # nothing loses more than all
        upper=100 if is_per_cent and kind == "share" else None,
    )


def _kind(words: str, is_share: bool) -> Kind | None:
    if _CUMULATIVE.search(words):
        return "free" if _SIGNED.search(words) or _RATE.search(words) else "cumulative"
    if _RATE.search(words):
        return "rate"
    if _SIGNED.search(words):
        return "free"
    if _RATIO.search(words):
        return "amount"
    return "share" if is_share else None


def _is_share(name: str, words: str) -> bool:
    """Return whether a share is the subject, as in "Market share" but not "Bike share trips"."""
    return _is_about(_SHARE, name) and not _MONEY.search(words)


def _aggregation(name: str, unit: str, words: str) -> Aggregation | None:
    """Choose the sum for a flow and the mean for a level, or None if the name could be either."""
    if _CUMULATIVE.search(words):
        return "last"
    if _PER_CENT.search(words) or _LEVEL_UNIT.search(words) or _is_share(name, words):
        return "mean"
    if not any(pattern.search(words) for pattern in (_LEVEL, _SHARE, _RATE)):
        return "sum"
    subject = _subject(name)
    if _AVERAGE.match(subject) or _is_about(_RATE, name) or _is_about(_LEVEL, unit):
        return "mean"
    if _is_about(_LEVEL, name) and not _FLOW.search(subject):
        return "mean"
    return None


def _is_about(pattern: re.Pattern, name: str) -> bool:
    """Return whether the pattern matches the last words of the subject, which are its noun."""
    subject = _subject(name)
    return any(found.end() == len(subject) for found in pattern.finditer(subject))


def _subject(name: str) -> str:
    words = _plain(_QUALIFIER.split(name, maxsplit=1)[0]).split()
    while words and _NO_NOUN.fullmatch(words[-1]):
        words.pop()
    return " ".join(words)


def _plain(label: str) -> str:
    """Split a label such as "gdp_growth", "gdpGrowth" or "GDP growth (%)" into lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    return re.sub(r"[\s_.,()\[\]-]+", " ", _PERCENTAGE_IN_NAME.sub("", spaced)).strip()
