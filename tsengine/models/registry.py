"""The registry of families, in the order that the app offers them, and fitting by key."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import create_model

from tsengine.arguments import one_of
from tsengine.data.series import Period, Seasons, checked, seasons_of
from tsengine.models.arima.family import Arima
from tsengine.models.base import Fit
from tsengine.models.baselines import Drift, Mean, Naive, SeasonalNaive
from tsengine.models.calendar.family import CalendarModel
from tsengine.models.combination import Automatic, Combination
from tsengine.models.ets import Damped, Ets, Holt, HoltWinters, Simple
from tsengine.models.extended import Extended
from tsengine.models.family import Family, FitRequest
from tsengine.models.garch import Garch
from tsengine.models.intermittent import IntermittentDemand
from tsengine.models.neural import Chronos
from tsengine.models.rate import Rate
from tsengine.models.regression.design import checked_terms
from tsengine.models.regression.least_squares import LeastSquares
from tsengine.models.shrunk_season import ShrunkSeason
from tsengine.models.stl import Stl
from tsengine.models.terms import Term
from tsengine.models.theta import Theta
from tsengine.models.with_terms import WithTerms
from tsengine.record import Record

_REGISTERED: tuple[type[Family], ...] = (
    Automatic,
    Combination,
    Extended,
    CalendarModel,
    ShrunkSeason,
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
BENCHMARK = Naive  # what every backtest compares the others with

if TYPE_CHECKING:
    FamilyOptions = Record  # so that only a family can read its own options
else:
    # It holds the options of every family, so that trying another model loses none of them.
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
    """List every family, except those that need a season where there is none."""
    return [each for each in _REGISTERED if seasons.periods or not each.needs_season]


def offered(y: pd.Series, period: Period) -> list[type[Family]]:
    """List the families that the app offers for a series."""
    return [each for each in applicable(seasons_of(y, period)) if each.applies_to(y, period)]


def fit(y: pd.Series, model: str = Combination.key, period: Period = None, **options: Any) -> Fit:
    """Fit a family of models by its key, without transforming the series first.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    model : str, default "combination"
        A key such as "arima", "ets", "theta" or "calendar". docs/forecasts.md lists them all.
    period : float or sequence of float, optional
        The seasonal period or periods. By default they come from the dates.
    **options
        The family's own options, such as ``criterion="bic"`` for ARIMA.

    Returns
    -------
    Fit
        The fitted model, with `coefficients`, `residuals` and `forecast`.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.fit(ts.example("nile")["flow"], "mean")
    >>> round(float(fit.forecast(1).mean.iloc[0]))
    919
    """
    return family(model)().but(**options).fit(FitRequest(checked(y), period))


def with_terms(
    y: pd.Series,
    terms: Iterable[Term],
    model: str = "combination",
    others: Mapping[str, pd.Series] | None = None,
    period: Period = None,
    d: int | None = None,
    seasonal_d: int | None = None,
    **options: Any,
) -> Fit:
    """Fit any family to a series after removing the effects of regression terms.

    A regression with ARIMA errors estimates the effects, and the forecast adds them back. The
    series is not transformed.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    terms : iterable of Term
        The terms, such as `Intervention` or `Regressor`.
    model : str, default "combination"
        The key of the family, as in `fit`.
    others : mapping of str to pandas.Series, optional
        The series that `Regressor` terms name, by key.
    period : float or sequence of float, optional
        The seasonal period or periods. By default they come from the dates.
    d, seasonal_d : int, optional
        The numbers of ordinary and seasonal differences. By default, tests choose them.
    **options
        The family's own options.

    Returns
    -------
    Fit
        The fitted model. Its `coefficients` and `effects` are those of the regression.

    Examples
    --------
    >>> import tsengine as ts
    >>> dam = ts.Intervention("step", "1899")
    >>> fit = ts.with_terms(ts.example("nile")["flow"], [dam], "theta", d=0)
    >>> round(fit.effects()[0].size, -1)
    -250.0
    """
    known = None if others is None else dict(others)
    request = FitRequest(checked(y), period, d, seasonal_d, checked_terms(terms), known)
    rest = family(model)().but(**options)
    return request.fitted(WithTerms(rest=rest) if request.terms else rest)
