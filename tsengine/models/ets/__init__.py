"""Exponential smoothing as state-space models of error, trend and season (ETS).

See Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, §8.5 to §8.7.
"""

from tsengine.models.ets.family import Damped, Ets, Holt, HoltWinters, Simple, choices_for, ets

__all__ = ["Damped", "Ets", "Holt", "HoltWinters", "Simple", "choices_for", "ets"]
