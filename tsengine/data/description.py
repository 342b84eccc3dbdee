"""What a series is. A source or a computation decides it once, and it travels with the series.

No other module reads a name to find this out.
"""

import re
from typing import Literal

from tsengine.record import Record
from tsengine.resources import toml_beside

Aggregation = Literal["sum", "mean", "last"]
Kind = Literal["amount", "share", "rate", "sparse", "cumulative", "free"]
TOTAL = r"(?i)(grand )?total|all|world|(ins)?gesamt"  # the label of a sum over a key
AGGREGATION_WORDS = {"sum": "sum", "mean": "average", "last": "last value"}


class Description(Record):
    """What a series is, as `Dataset.description` gives it.

    Parameters
    ----------
    measure : str, optional
        What is measured, such as "Units" or "GDP per capita".
    keys : tuple of pairs, optional
        Whose series it is, such as (("Region", "West"), ("Product", "Organic")).
    unit : str, optional
        The unit of its values.
    aggregation : {"sum", "mean", "last"} or None, default "sum"
        How its values combine over time. None means that the user has to say.
    kind : str, optional
        Its kind, as in `forecast`. The values can contradict it, and decide if it is None.
    lower, upper : float, optional
        Its bounds, which hold as long as its kind does.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> ts.assume(y, description=ts.Description(kind="free")).lower
    -inf
    """

    measure: str = ""
    keys: tuple[tuple[str, str], ...] = ()
    unit: str = ""
    aggregation: Aggregation | None = "sum"
    kind: Kind | None = None
    lower: float | None = None
    upper: float | None = None

    @property
    def is_per_cent(self) -> bool:
        return bool(_PER_CENT.search(self.unit.lower()))

    @property
    def adds_up(self) -> bool:
        """Whether several such series have a sum, as sales and stocks do, and prices do not."""
        if self.kind in ("share", "rate") or _PER.search(_plain(f"{self.measure} {self.unit}")):
            return False
        is_stock = _is_about(_STOCK, self.measure) and not _AVERAGE.match(_plain(self.measure))
        return self.aggregation == "sum" or self.kind == "cumulative" or is_stock


def _words(*topics: str) -> re.Pattern:
    """Compile a pattern for any whole word that description.toml lists under these topics."""
    words = "|".join(word for topic in topics for word in _VOCABULARY[topic])
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")


_VOCABULARY = toml_beside(__file__)
_PER_CENT = re.compile(r"%|(?<![a-z])(per ?cent(age)?|pct)(?![a-z])")
_PERCENTAGE_IN_NAME = re.compile(r"(?<![\w.])\d{1,3}([.,]\d+)? ?(%|per ?cent\b)")  # "20% VAT"
_MONEY = re.compile(r"[$€£¥₹]|(?<![a-z])(usd|eur|gbp|chf|jpy|dollars|euros|pounds)(?![a-z])")
_CUMULATIVE = _words("cumulative")
_RATE = _words("rate")
_SIGNED = _words("signed")
_SHARE = _words("share")
_RATIO = _words("ratio")
_PER = _words("per")
_STOCK = _words("stock")
_LEVEL = _words("level", "stock")
_LEVEL_UNIT = _words("level_unit")
_AVERAGE = _words("average")
_FLOW = _words("flow")
# The subject of a name ends at a bracket, a comma, a dash, a preposition or a slash
# other than that of "EUR/USD".
_PREPOSITIONS = "of|in|at|for|per|by|held by|on|from|incl|excl"
_QUALIFIER = re.compile(rf"[(\[,:;|·]|(?<![A-Z])/| [-–] |[ _](?i:{_PREPOSITIONS})[ _.]")
_NO_NOUN = re.compile(r"max|min|total|value|usd|eur|gbp|[a-z]|[^a-z].*")


def describe(name: object, unit: str = "", given: Description | None = None) -> Description:
    """Describe a series by its name and unit. Every field that was set in `given` is kept."""
    stated = given.model_dump(exclude_unset=True) if given else {}
    name = "" if name is None else str(name)
    unit = stated.get("unit", unit)
    measure = stated.get("measure") or name
    if unit in (name, measure):  # a source without a unit may title its axis with the name
        unit = ""
    read = _read(measure, unit)
    # The keys in a name, such as a product, are read only if the measure says nothing.
    if read == Description(unit=unit) and not _FLOW.search(_plain(measure)):
        read = _read(name, unit)
    return read.but(**stated | {"measure": measure})


def _read(name: str, unit: str) -> Description:
    words = _plain(f"{name} {unit}")
    is_per_cent = bool(_PER_CENT.search(words))
    is_share = not _MONEY.search(words) and _is_share(name, unit)
    kind = _kind(words, is_per_cent or is_share)
    if kind == "rate" and not is_per_cent and _is_about(_FLOW, name):  # "Growth hormone sales"
        kind = "amount"
    return Description(
        unit=unit or ("%" if is_per_cent else ""),
        aggregation=_aggregation(name, unit, words, is_per_cent or is_share),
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
    if is_share:
        return "share"
    if _FLOW.search(words):
        return "amount"
    return None


def _is_share(name: str, unit: str) -> bool:
    """Return whether a share is the subject, as in "Market share" but not "Bike share trips"."""
    return any(_is_about(_SHARE, part) for part in [*name.split("·"), unit])


def _aggregation(name: str, unit: str, words: str, is_share: bool) -> Aggregation | None:
    """Choose the sum for a flow and the mean for a level, or None if the name could be either."""
    if _CUMULATIVE.search(words):
        return "last"
    if is_share or _LEVEL_UNIT.search(words):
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
