"""Choose the default model and the transform for a series."""

from typing import Literal

import numpy as np
import pandas as pd

from tsengine.automatic.assumptions import Assumptions, Overrides
from tsengine.data.kinds import share_upper_bound
from tsengine.data.series import Period, seasons_of
from tsengine.explore.transforms import Transform, automatic_transform, guerrero
from tsengine.models.calendar.family import CalendarModel
from tsengine.models.combination import Combination
from tsengine.models.extended import Extended, further_member
from tsengine.models.family import Family, FitRequest
from tsengine.models.intermittent import IntermittentDemand
from tsengine.models.rate import Rate
from tsengine.models.shrunk_season import ShrunkSeason, suits_shrunk_season

TransformChoice = Transform | Literal["box-cox", "logit"] | None  # by name, fitted to the series


def choose_default_model(
    assumed: Assumptions,
    combination: Combination,
    period: Period,
    transform: TransformChoice,
    has_terms: bool,
) -> Family:
    """Return the first specialised model that suits the series, or else the combination."""
    if assumed.is_calendar:
        may_rescale = transform is None and not assumed.logit and assumed.lower >= 0
        return CalendarModel(rescale=may_rescale)
    if assumed.kind == "rate" and not assumed.seasons.periods and not transform:
        return Rate()
    if assumed.kind == "sparse" and not transform:
        # What is left after regression on terms is no longer intermittent.
        return combination if has_terms else IntermittentDemand()
    if suits_shrunk_season(assumed.history, period):
        return ShrunkSeason()
    if further_member(FitRequest(assumed.history, period)):
        return Extended(**dict(combination))
    return combination


def choose_transform(
    y: pd.Series, period: Period, choice: TransformChoice, overrides: Overrides
) -> Transform:
    """Resolve a choice of transform, estimating from the series whatever it leaves open."""
    if isinstance(choice, Transform):
        return choice
    if choice == "logit":
        lower = 0.0 if overrides.lower in (None, -np.inf) else overrides.lower
        upper = overrides.upper
        if upper is None:
            upper = share_upper_bound(y, overrides.description_of(y))
        return Transform(logit=(lower, upper))
    lag = seasons_of(y, period).lag
    if choice == "box-cox":
        return Transform(round(guerrero(y, lag), 2))
    return automatic_transform(y, lag)
