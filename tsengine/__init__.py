"""Time series from data to fan chart."""

from tsengine.errors import AnalysisError

__all__ = ["AnalysisError"]
