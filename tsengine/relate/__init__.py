"""Relationships between series: cross-correlation, Granger causality, VARs and cointegration."""

from tsengine.relate.alignment import pair
from tsengine.relate.cointegration import johansen
from tsengine.relate.cross_correlation import cross_correlation
from tsengine.relate.granger import granger, lag_regressions
from tsengine.relate.spurious_regression import relation
from tsengine.relate.var import var

__all__ = ["cross_correlation", "granger", "johansen", "lag_regressions", "pair", "relation", "var"]
