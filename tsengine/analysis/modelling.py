"""From a model's choices to its fit."""

import pandas as pd

from tsengine.analysis.cache import cached
from tsengine.analysis.choices import Model
from tsengine.data.series import Seasons
from tsengine.explore.transforms import Transform, automatic_transform, guerrero
from tsengine.models.arima.estimate import arima
from tsengine.models.arima.search import Search, search_arima
from tsengine.models.arima.structure import choose_structure
from tsengine.models.base import Fit
from tsengine.models.regressors import Harmonics


@cached
def transform_for(
    y: pd.Series, seasons: Seasons, kind: str | None, power: float | None
) -> Transform:
    if kind == "box-cox":
        return Transform(round(guerrero(y, seasons.lag), 2) if power is None else power)
    if kind is None:
        return automatic_transform(y, seasons.lag)
    return Transform(0.0 if kind == "log" else None)


@cached
def structure(
    y: pd.Series, seasons: Seasons, d: int | None, seasonal_d: int | None
) -> tuple[tuple[int, int, int], Harmonics]:
    return choose_structure(y, seasons, {}, d, seasonal_d)


def searched(y: pd.Series, seasons: Seasons, model: Model) -> Search:
    options = model.model_dump(include={"d", "seasonal_d", "criterion", "grid"})
    return cached(search_arima)(y, seasons.periods, **options)


def fitted(y: pd.Series, seasons: Seasons, model: Model) -> Fit:
    if model.orders is None:
        return searched(y, seasons, model).best
    (d, big_d, period), harmonics = structure(y, seasons, model.d, model.seasonal_d)
    p, q, big_p, big_q = model.orders
    constant = d + big_d <= 1 and (d + big_d == 0 if model.constant is None else model.constant)
    seasonal = (big_p, big_d, big_q)
    return cached(arima)(y, (p, d, q), seasonal, period, constant, harmonics=harmonics)
