"""Every model that needs no choices, by a short key that is stable enough for an address."""

from functools import partial
from typing import NamedTuple

from tsengine.data.series import Seasons
from tsengine.models import baselines, smoothing
from tsengine.models.arima.search import auto_arima
from tsengine.models.base import Fitter
from tsengine.models.combination import combination, stl
from tsengine.models.theta import theta


class Entry(NamedTuple):
    title: str
    fit: Fitter  # of a series that is already transformed
    needs_season: bool = False


MODELS = {
    "combination": Entry("Combination", combination),
    "arima": Entry("Automatic ARIMA", auto_arima),
    "ets": Entry("Automatic ETS", smoothing.ets),
    "ses": Entry("Simple exponential smoothing", partial(smoothing.plain, smoothing.SIMPLE)),
    "holt": Entry("Holt's linear trend", partial(smoothing.plain, smoothing.HOLT)),
    "damped": Entry("Damped trend", partial(smoothing.plain, smoothing.DAMPED)),
    "holt-winters": Entry("Holt–Winters", smoothing.holt_winters, needs_season=True),
    "theta": Entry("Theta", theta),
    "stl": Entry("STL with ARIMA", stl, needs_season=True),
    "naive": Entry("Naive", baselines.naive),
    "seasonal-naive": Entry("Seasonal naive", baselines.seasonal_naive, needs_season=True),
    "drift": Entry("Drift", baselines.drift),
    "mean": Entry("Mean", baselines.mean),
}


def applicable(seasons: Seasons) -> list[str]:
    return [key for key, entry in MODELS.items() if seasons.periods or not entry.needs_season]
