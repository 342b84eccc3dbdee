"""The terms of a regression. Each is a validated record that makes its own columns."""

from tsengine.models.terms.basic import TERM_TYPES, Dummy, SeasonDummies, Term, Trend, Waves
from tsengine.models.terms.intervention import Intervention
from tsengine.models.terms.regressor import Regressor
from tsengine.models.terms.special_days import Events, Feast, Holidays
from tsengine.models.terms.trading_days import TradingDays

__all__ = [
    "TERM_TYPES",
    "Dummy",
    "Events",
    "Feast",
    "Holidays",
    "Intervention",
    "Regressor",
    "SeasonDummies",
    "Term",
    "TradingDays",
    "Trend",
    "Waves",
]
