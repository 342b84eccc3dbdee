"""The forecast that a user gets without choosing anything."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, seasons_of
from tsengine.explore.transforms import Transform, automatic_transform
from tsengine.models.calibration import calibrated
from tsengine.models.combination import combination
from tsengine.models.distribution import Forecast

BEND_ABOVE_MEDIAN = 1.5
BEND_ABOVE_RECORD = 100.0


def forecast(y: pd.Series, horizon: int, period: Period = None) -> Forecast:
    """What the app shows when nothing has been chosen."""
    y = checked(y)
    transform = automatic_transform(y, seasons_of(y, period).lag)
    fit = combination(transform.apply(y), period)
    return in_original_units(calibrated(fit, horizon), y, transform)


def in_original_units(
    forecast: Forecast, y: pd.Series, transform: Transform, floor: bool = True
) -> Forecast:
    """Undo the transform. With `floor`, a series that has never been negative stays so."""
    lowest = 0.0 if floor and y.min() >= 0 else forecast.floor
    explosive = forecast.is_calibrated and transform.power is not None and transform.power < 1
    bend = _bend(transform.invert(forecast.centre), y) if explosive else None
    return replace(forecast, transform=transform, floor=lowest, bend=bend)


def _bend(median: np.ndarray, y: pd.Series) -> np.ndarray:
    """Where a calibrated fan stops compounding: the exponential of a heavy tail would explode."""
    base = np.maximum(median, y.mean())
    return np.minimum(BEND_ABOVE_MEDIAN * np.minimum(base, 1e300), BEND_ABOVE_RECORD * y.max())
