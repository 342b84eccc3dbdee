"""Time series from data to fan chart."""

from tsengine.data.bank import worldbank
from tsengine.errors import AnalysisError

__all__ = ["AnalysisError", "worldbank"]
