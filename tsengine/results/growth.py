"""Growth over a forecast's horizon, as Forecast, Compare and `forecast_many` all report it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.data.description import Kind
from tsengine.data.series import Seasons, filled
from tsengine.data.timeaxis.days import local_times
from tsengine.data.timeaxis.spacing import spacing_of
from tsengine.results.forecast import Forecast

LAST_VALUE = "the last value"
YEAR_EARLIER = "the same dates a year earlier"
CYCLE_EARLIER = "one seasonal cycle earlier"
YEAR = pd.Timedelta(weeks=52)  # so that a Monday meets a Monday


class Growth(NamedTuple):
    """The two figures that are compared, for the horizon that ends at each future date."""

    before: np.ndarray
    after: np.ndarray
    basis: str  # what `before` is, in words

    @property
    def per_cent(self) -> np.ndarray:
        return 100 * (self.after / np.where(self.before > 0, self.before, np.nan) - 1)


def horizon_growth(forecast: Forecast, y: pd.Series, seasons: Seasons, kind: Kind) -> Growth:
    """Compare a forecast with the history `y`, in a way that the season cannot distort.

    With a season, the horizon's average is set against that of the same dates a year earlier,
    which gives the growth of its total too. Otherwise the forecast is set against the last value.
    """
    values = filled(y.to_numpy(), seasons.lag)
    steps = len(forecast.index)
    if not seasons.periods or kind == "cumulative":
        return Growth(np.full(steps, values[-1]), forecast.centre.to_numpy(), LAST_VALUE)
    lag, basis = _comparison_lag(y.index, forecast.index, max(seasons.periods))
    ahead = forecast.mean.to_numpy()
    earlier = np.append(values[-lag:], ahead)[:steps]
    counts = np.arange(1, steps + 1)
    return Growth(earlier.cumsum() / counts, ahead.cumsum() / counts, basis)


def _comparison_lag(history: pd.Index, future: pd.Index, period: float) -> tuple[int, str]:
    """Return the steps in a year, or in the longest `period` if a year will not do."""
    spacing = spacing_of(history)
    if spacing and spacing.months * period == 12:
        return round(period), YEAR_EARLIER
    if spacing and not spacing.months:
        times = local_times(history)
        start = local_times(future)[0] - YEAR
        year = int((times >= start).sum())
        if times[0] <= start and year >= 0.99 * period:  # 52 weeks fall just short of a year
            return year, YEAR_EARLIER
    return round(period), CYCLE_EARLIER
