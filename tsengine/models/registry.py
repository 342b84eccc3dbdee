"""Every family of models, in the order that the app offers them."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import create_model

from tsengine.arguments import one_of
from tsengine.data.series import Period, Seasons, checked
from tsengine.models.arima.family import Arima
from tsengine.models.base import Fit
from tsengine.models.baselines import Drift, Mean, Naive, SeasonalNaive
from tsengine.models.combination import Automatic, Combination
from tsengine.models.ets import Damped, Ets, Holt, HoltWinters, Simple
from tsengine.models.family import Family, FitRequest
from tsengine.models.garch import Garch
from tsengine.models.intermittent import IntermittentDemand
from tsengine.models.neural import Chronos
from tsengine.models.rate import Rate
from tsengine.models.regression.family import LeastSquares
from tsengine.models.stl import Stl
from tsengine.models.theta import Theta
from tsengine.record import Record

_REGISTERED: tuple[type[Family], ...] = (
    Automatic,
    Combination,
    Arima,
    Ets,
    Simple,
    Holt,
    Damped,
    HoltWinters,
    Theta,
    Stl,
    Rate,
    IntermittentDemand,
    Naive,
    SeasonalNaive,
    Drift,
    Mean,
    LeastSquares,
    Garch,
    Chronos,
)
FAMILIES = {each.key: each for each in _REGISTERED}
DEFAULT: type[Family] = Automatic
BENCHMARK = Naive  # what every backtest sets the others against

if TYPE_CHECKING:
    FamilyOptions = Record  # so that only a family can read its own options
else:
    # Those of every family are kept, so that trying another model loses none.
    FamilyOptions = create_model(
        "FamilyOptions",
        __base__=Record,
        **{
            name: (field.annotation, field)
            for each in _REGISTERED
            for name, field in each.model_fields.items()
        },
    )


def family(key: str) -> type[Family]:
    return FAMILIES[one_of("The model", key, FAMILIES)]


def applicable(seasons: Seasons) -> list[type[Family]]:
    return [each for each in _REGISTERED if seasons.periods or not each.needs_season]


def fit(y: pd.Series, model: str = Combination.key, period: Period = None, **options: Any) -> Fit:
    """Any family by its key, with any of its options. It never transforms."""
    return family(model)().but(**options).fit(FitRequest(checked(y), period))
