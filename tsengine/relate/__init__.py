"""Relationships between series: cross-correlation, Granger causality, VARs and cointegration."""

from tsengine.relate.cointegration import Johansen, johansen
from tsengine.relate.cross_correlation import CrossCorrelation, cross_correlation
from tsengine.relate.granger import GrangerResult, granger, lag_regressions, max_granger_lags
from tsengine.relate.pairs import Pair, pair
from tsengine.relate.spurious_regression import Relation, relation
from tsengine.relate.var import VarFit, var

__all__ = [
    "CrossCorrelation",
    "GrangerResult",
    "Johansen",
    "Pair",
    "Relation",
    "VarFit",
    "cross_correlation",
    "granger",
    "johansen",
    "lag_regressions",
    "max_granger_lags",
    "pair",
    "relation",
    "var",
]
