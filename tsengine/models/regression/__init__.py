"""Time series regression: least squares, ARIMA errors, interventions and the outlier search."""

from tsengine.models.regression.arima_errors import ArimaErrorsFit, arima_errors
from tsengine.models.regression.effects import Effect
from tsengine.models.regression.fit import Outlook, RegressionFit
from tsengine.models.regression.least_squares import LeastSquaresFit, least_squares
from tsengine.models.regression.outliers import Outliers, find_outliers

__all__ = [
    "ArimaErrorsFit",
    "Effect",
    "LeastSquaresFit",
    "Outliers",
    "Outlook",
    "RegressionFit",
    "arima_errors",
    "find_outliers",
    "least_squares",
]
