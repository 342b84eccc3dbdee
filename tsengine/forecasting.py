"""The forecast that a user gets without choosing anything."""

from dataclasses import replace

import pandas as pd

from tsengine.data.series import Period, checked, seasons_of
from tsengine.explore.transforms import Transform, automatic_transform
from tsengine.models.arima.search import auto_arima
from tsengine.models.distribution import Forecast


def forecast(y: pd.Series, horizon: int, period: Period = None) -> Forecast:
    """What the app shows when nothing has been chosen."""
    y = checked(y)
    transform = automatic_transform(y, seasons_of(y, period).lag)
    return in_original_units(auto_arima(transform.apply(y), period).forecast(horizon), y, transform)


def in_original_units(
    forecast: Forecast, y: pd.Series, transform: Transform, floor: bool = True
) -> Forecast:
    """Undo the transform. With `floor`, a series that has never been negative stays so."""
    lowest = 0.0 if floor and y.min() >= 0 else forecast.floor
    return replace(forecast, transform=transform, floor=lowest)
