"""Find the ARIMA model or the regression that leads a fit, if it has one."""

from tsengine.models.arima.fit import ArimaFit
from tsengine.models.base import Fit
from tsengine.models.regression.arima_errors import ArimaErrorsFit
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.least_squares import LeastSquaresFit
from tsengine.models.seasonal import SeasonallyAdjustedFit


def arima_of(fit: Fit) -> ArimaFit | None:
    """Return the ARIMA model that a fit is, has as its errors, or has as its lead."""
    if isinstance(fit, SeasonallyAdjustedFit):  # its ARIMA models the adjusted series
        return None
    if isinstance(fit.lead, ArimaErrorsFit):
        return fit.lead.arima
    return fit.lead if isinstance(fit.lead, ArimaFit) else None


def regression_of(fit: Fit) -> RegressionFit | None:
    """Return the regression that a fit is, or that estimates its terms."""
    return fit.lead if isinstance(fit.lead, RegressionFit) else None


def least_squares_of(fit: Fit) -> LeastSquaresFit | None:
    """Return the fit itself if it is a regression by least squares."""
    return fit if isinstance(fit, LeastSquaresFit) else None
