"""Two series together: do they move together, and does one lead the other?"""

from tsengine.relate.correlation import CrossCorrelation, cross_correlation
from tsengine.relate.levels import Relation, relation
from tsengine.relate.pairs import Pair, pair
from tsengine.relate.prediction import BothWays, granger, lag_regressions, most_lags

__all__ = [
    "BothWays",
    "CrossCorrelation",
    "Pair",
    "Relation",
    "cross_correlation",
    "granger",
    "lag_regressions",
    "most_lags",
    "pair",
    "relation",
]
