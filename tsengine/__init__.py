"""Time series from data to fan chart."""

from tsengine.data.bank import worldbank
from tsengine.data.files import read
from tsengine.errors import AnalysisError
from tsengine.forecasting import forecast
from tsengine.models.arima.estimate import arima
from tsengine.models.arima.search import auto_arima

__all__ = ["AnalysisError", "arima", "auto_arima", "forecast", "read", "worldbank"]
