"""The terms of a regression. Each is a validated record that makes its own columns."""

import re

from tsengine.models.terms.basic import Dummy, SeasonDummies, Trend, Waves
from tsengine.models.terms.intervention import Intervention
from tsengine.models.terms.regressor import Regressor
from tsengine.models.terms.special_days import Events, Feast, Holidays
from tsengine.models.terms.trading_days import TradingDays
from tsengine.wording import listing, lower_first, short_name

Term = (
    Trend
    | Waves
    | SeasonDummies
    | Dummy
    | Regressor
    | Intervention
    | Holidays
    | Feast
    | Events
    | TradingDays
)
TERM_TYPES: dict[str, type[Term]] = {kind.__name__: kind for kind in Term.__args__}


def terms_in_words(terms: tuple[Term, ...]) -> str:
    """List terms briefly for a model's name, as in "Price and linear trend"."""
    labels = []
    for term in terms:
        label = "Seasonal dummies" if isinstance(term, Dummy) else short_name(term.label)
        if isinstance(term, Trend | Waves | SeasonDummies):
            label = re.split(" with a knot| of period", label)[0]
        if not isinstance(term, Regressor | Waves):
            label = lower_first(label).removeprefix("event: ")
        labels.append(label)
    return listing(dict.fromkeys(labels), 3)


def with_terms_named(model: str, terms: tuple[Term, ...]) -> str:
    return f"{model} with {terms_in_words(terms)}" if terms else model


def shift_terms(start: int, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Renumber position dummies for a series that has lost its first `start` values."""
    moved = []
    for term in terms:
        if isinstance(term, Dummy) and term.period:
            members = tuple((member - 1 - start) % term.period + 1 for member in term.members)
            term = Dummy(term.unit, members, term.period)
        moved.append(term)
    return tuple(moved)
