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
YEAR_EARLIER = "a year earlier"
CYCLE_EARLIER = "one seasonal cycle earlier"
ENOUGH_WEEKS = 4  # from which the mix of weekdays in a horizon matters little


class Growth(NamedTuple):
    """The two figures that are compared, for the horizon that ends at each future date."""

    before: np.ndarray
    after: np.ndarray
    basis: str  # what `before` is, in words
    lags: int | np.ndarray = 0  # the steps between the two, unless `before` is the last value

    @property
    def per_cent(self) -> np.ndarray:
        return 100 * (self.after / np.where(self.before > 0, self.before, np.nan) - 1)

    def moved(self, old: np.ndarray, new: np.ndarray) -> "Growth":
        """Return the growth once the forecast's means have gone from `old` to `new`."""
        if self.basis == LAST_VALUE:
            return self._replace(after=new)
        counts = np.arange(1, len(new) + 1)
        earlier = np.append(0, new - old).cumsum()[np.maximum(counts - self.lags, 0)]
        return self._replace(before=self.before + earlier / counts, after=new.cumsum() / counts)


def horizon_growth(forecast: Forecast, y: pd.Series, seasons: Seasons, kind: Kind) -> Growth:
    """Compare a forecast with the history `y`, in a way that the season cannot distort.

    With a season, the horizon's average is set against that of the same dates a year earlier,
    which gives the growth of its total too. Otherwise the forecast is set against the last value.
    """
    values = filled(y.to_numpy(), seasons.lag)
    steps = len(forecast.index)
    if not seasons.periods or kind == "cumulative":
        return Growth(np.full(steps, values[-1]), forecast.centre.to_numpy(), LAST_VALUE)
    counts = np.arange(1, steps + 1)
    lags, basis = _comparison_lags(y.index, forecast.index, max(seasons.periods))
    longest = np.max(lags)
    sums = np.concatenate([[0], values[-longest:], forecast.mean]).cumsum()
    before = sums[longest - lags + counts] - sums[longest - lags]
    return Growth(before / counts, forecast.mean.to_numpy().cumsum() / counts, basis, lags)


def _comparison_lags(
    history: pd.Index, future: pd.Index, period: float
) -> tuple[int | np.ndarray, str]:
    """Return the steps back for each length of horizon: a year, or else the longest `period`."""
    spacing = spacing_of(history)
    if spacing and spacing.months * period == 12:
        return round(period), YEAR_EARLIER
    if spacing and not spacing.months:
        times = local_times(history)
        start = local_times(future)[0]
        by_date = (times >= start - pd.DateOffset(years=1)).sum()
        by_weekday = (times >= start - pd.Timedelta(weeks=52)).sum()
        if by_date < len(times) and by_date >= 0.99 * period:  # a period may allow for leap years
            weeks = np.arange(1, len(future) + 1) * 52 / by_weekday
            has_even_weekdays = (weeks % 1 == 0) | (weeks >= ENOUGH_WEEKS)
            return np.where(has_even_weekdays, by_date, by_weekday), YEAR_EARLIER
    return round(period), CYCLE_EARLIER
