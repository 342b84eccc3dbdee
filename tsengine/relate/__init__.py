"""Series together: do they move together, does one lead, and where are they all going?"""

from tsengine.relate.cointegration import Johansen, johansen
from tsengine.relate.correlation import CrossCorrelation, cross_correlation
from tsengine.relate.granger import BothWays, granger, lag_regressions, most_lags
from tsengine.relate.levels import Relation, relation
from tsengine.relate.pairs import Pair, pair
from tsengine.relate.var import VarFit, var

__all__ = [
    "BothWays",
    "CrossCorrelation",
    "Johansen",
    "Pair",
    "Relation",
    "VarFit",
    "cross_correlation",
    "granger",
    "johansen",
    "lag_regressions",
    "most_lags",
    "pair",
    "relation",
    "var",
]
