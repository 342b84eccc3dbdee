"""Forecasting by decomposition: STL for the seasons, and ARIMA with drift for the rest."""

from dataclasses import replace

import pandas as pd

from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import arima
from tsengine.models.base import Fit
from tsengine.models.ets.family import R_DIFFERS
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.seasonal import adjusted, require_season
from tsengine.scripting import r
from tsengine.scripting.text import Lines


def arima_with_drift(y: pd.Series, notes: tuple[str, ...] = ()) -> Fit:
    """Fit ARIMA(1,1,1) with drift, whose growth returns to its long-run average."""
    try:
        fit = arima(y, (1, 1, 1), period=1, constant=True)
    except AnalysisError:  # too short, or a straight line
        fit = arima(y, (0, 1, 0), period=1, constant=True)
    return replace(fit, notes=notes + fit.notes)


class Stl(Family):
    key = "stl"
    title = "STL with ARIMA"
    needs_season = True

    def fit(self, request: FitRequest) -> Fit:
        seasons = request.seasons
        require_season(seasons, "STL")
        return adjusted(request.y, seasons, lambda rest: arima_with_drift(rest, seasons.notes))

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield R_DIFFERS
        yield from r.fill_gaps(request.y)
        yield from r.forecast_by(
            "stlf",
            "forecastfunction = function(x, h, level)\n"
            "  forecast(Arima(x, c(1, 1, 1), include.drift = TRUE), h, level = level)",
        )
