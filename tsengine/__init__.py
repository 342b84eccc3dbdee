"""Time series from data to fan chart."""

from tsengine.data.bank import worldbank
from tsengine.data.files import read
from tsengine.errors import AnalysisError
from tsengine.forecasting import forecast
from tsengine.models.arima.estimate import arima
from tsengine.models.arima.search import auto_arima
from tsengine.models.arima.spec import Spec
from tsengine.models.regression import (
    Dummy,
    Intervention,
    Regressor,
    SeasonDummies,
    Trend,
    Waves,
    arima_errors,
    find_outliers,
    least_squares,
)

__all__ = [
    "AnalysisError",
    "Dummy",
    "Intervention",
    "Regressor",
    "SeasonDummies",
    "Spec",
    "Trend",
    "Waves",
    "arima",
    "arima_errors",
    "auto_arima",
    "find_outliers",
    "forecast",
    "least_squares",
    "read",
    "worldbank",
]
