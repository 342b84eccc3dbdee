"""A forecast's specification, and the pipeline that assumes, transforms, fits and calibrates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from tsengine.automatic.assumptions import Assumptions, Bounds, Overrides, infer_assumptions
from tsengine.automatic.band_width import calibrated
from tsengine.automatic.outliers import jumps_in_terms
from tsengine.automatic.units import as_assumed
from tsengine.cache import Cache, uncached
from tsengine.data.description import Description, Kind
from tsengine.data.kinds import share_upper_bound
from tsengine.data.series import Period, Seasons, checked, seasons_of
from tsengine.explore.transforms import Transform, automatic_transform, guerrero
from tsengine.lazy import lazy_property
from tsengine.models import registry
from tsengine.models.base import Fit, require_horizon
from tsengine.models.calendar.family import CalendarModel
from tsengine.models.combination import Combination
from tsengine.models.extended import Extended, further_member
from tsengine.models.family import Family, FitRequest
from tsengine.models.intermittent import IntermittentDemand
from tsengine.models.lead import arima_of, regression_of
from tsengine.models.rate import Rate
from tsengine.models.regression.effects import Effect
from tsengine.models.regressors import until
from tsengine.models.shrunk_season import ShrunkSeason, suits_shrunk_season
from tsengine.models.terms import Regressor, Term, shift_terms
from tsengine.models.terms.special_days import NO_HOLIDAYS, Holidays, special_days
from tsengine.models.terms.trading_days import TradingDays, detect_feasts, has_trading_days
from tsengine.models.with_terms import WithTerms
from tsengine.results.forecast import Forecast

Forecaster = Callable[[pd.Series, int], Forecast]  # from a history and a horizon
Others = dict[str, pd.Series]  # the series that terms name, by key
Scenario = dict[str, dict[str, float]]  # their future values, by key and then by date
TransformChoice = Transform | Literal["box-cox", "logit"] | None  # by name, fitted to the series


@dataclass(frozen=True)
class Specification:
    """Every choice that shapes a forecast. None leaves one to be made from the history."""

    family: Family = field(default_factory=registry.DEFAULT)
    period: Period = None
    transform: TransformChoice = None
    d: int | None = None
    seasonal_d: int | None = None
    terms: tuple[Term, ...] = ()
    calibrate: bool = True
    overrides: Overrides = field(default_factory=Overrides)
    adjust_outliers: bool = False  # whether a picked model gets the default's adjusted history

    @property
    def adapts(self) -> bool:
        return self.family.adapts or self.adjust_outliers

    @property
    def other_keys(self) -> list[str]:
        return [term.key for term in self.terms if isinstance(term, Regressor)]

    @property
    def transform_choices(self) -> tuple[Period, TransformChoice, Overrides]:
        return self.period, self.transform, self.overrides

    def forecaster(self, others: Others | None = None, cache: Cache = uncached) -> Forecaster:
        """Make a forecaster for backtests, which sees no regressor values after its history."""
        needed = {key: x for key, x in (others or {}).items() if key in self.other_keys}

        def run(history: pd.Series, horizon: int) -> Forecast:
            known = {key: until(x, history.index) for key, x in needed.items()}
            return ForecastPipeline(self, checked(history), known, cache).forecast(horizon)

        return run

    def candidates(self, seasons: Seasons) -> dict[str, "Specification"]:
        """Return, by title, a comparable specification for each model that needs no choices."""
        # A λ that suits one model need not suit another, so each then has its own transform.
        is_shared = self.transform in (Transform(), Transform(0.0))
        plain = Specification(
            period=self.period,
            transform=self.transform if is_shared else None,
            calibrate=self.calibrate,
            overrides=self.overrides,
        )
        return {
            family.candidate_title(): replace(plain, family=family())
            for family in registry.applicable(seasons)
            if family.is_candidate
        }


@dataclass(frozen=True, eq=False)
class ForecastPipeline:
    """A specification applied to a checked series. Each stage is computed when first needed."""

    specification: Specification
    y: pd.Series
    others: Others = field(default_factory=dict)
    cache: Cache = uncached

    @lazy_property
    def assumptions(self) -> Assumptions:
        spec = self.specification
        if not spec.adapts:
            return self.cache(infer_assumptions)(self.y, spec.period, spec.overrides, False)
        explained: frozenset[int] = frozenset()
        if spec.terms:
            explained = self.cache(jumps_in_terms)(self.y, spec.terms + self.feasts, self.others)
        return self.cache(infer_assumptions)(self.y, spec.period, spec.overrides, True, explained)

    @lazy_property
    def terms(self) -> tuple[Term, ...]:
        """The user's terms. Without any, the default adds trading days if they clearly matter."""
        spec = self.specification
        if spec.terms:
            return shift_terms(self.assumptions.past.span.start, spec.terms) + self.feasts
        if spec.period is not None or not spec.family.adapts:
            return ()
        assumed = self.assumptions.modelled
        if assumed.kind != "sparse" and self.cache(has_trading_days)(assumed.history):
            return (TradingDays(),)
        return ()

    @lazy_property
    def feasts(self) -> tuple[Term, ...]:
        """The moving holidays of a monthly series, found before they can be taken for outliers."""
        spec = self.specification
        if not (spec.terms and spec.period is None and spec.family.adapts):
            return ()
        unadjusted = self.cache(infer_assumptions)(self.y, spec.period, spec.overrides, False)
        return self.cache(detect_feasts)(unadjusted.history, spec.terms)

    @lazy_property
    def family(self) -> Family:
        """The model family to fit: the user's, or the default for this kind of series."""
        spec = self.specification
        if not spec.family.adapts:
            return spec.family.after_transform(spec.transform is not None)
        has_terms = bool(set(self.terms) - {Holidays(NO_HOLIDAYS)})
        family = self._default_family(has_terms)
        if has_terms and not family.takes_terms:
            return WithTerms(rest=family)
        return family

    def _default_family(self, has_terms: bool) -> Family:
        """Return the first specialised model that suits the series, or else the combination."""
        spec = self.specification
        assumed = self.assumptions.modelled
        combination = Combination(**dict(spec.family))
        if spec.d is not None or spec.seasonal_d is not None:  # only it can keep to these
            return combination
        if assumed.is_calendar:
            may_rescale = spec.transform is None and not assumed.logit and assumed.lower >= 0
            return CalendarModel(rescale=may_rescale)
        if assumed.kind == "rate" and not assumed.seasons.periods and not spec.transform:
            return Rate()
        if assumed.kind == "sparse" and not spec.transform:
            # What is left after regression on terms is no longer intermittent.
            return combination if has_terms else IntermittentDemand()
        if suits_shrunk_season(assumed.history, spec.period):
            return ShrunkSeason()
        if further_member(FitRequest(assumed.history, spec.period)):
            return Extended(**dict(combination))
        return combination

    @lazy_property
    def transform(self) -> Transform:
        spec = self.specification
        assumed = self.assumptions.modelled
        if spec.transform is None and spec.family.chooses_transform(spec.terms):
            return Transform()
        if spec.transform is None and assumed.is_adapted:
            if assumed.logit:
                return assumed.logit
            if assumed.rules_out_log or self.family.chooses_transform(spec.terms):
                return Transform()
        return self.cache(choose_transform)(assumed.history, *spec.transform_choices)

    @lazy_property
    def request(self) -> FitRequest:
        spec = self.specification
        return FitRequest(
            self.transform.apply(self.assumptions.history),
            spec.period,
            spec.d,
            spec.seasonal_d,
            self.terms if self.family.takes_terms else (),
            self.others,
            self.cache,
        )

    @lazy_property
    def fit(self) -> Fit:
        return self.request.fitted(self.family)

    @lazy_property
    def complete(self) -> Specification:
        """The specification of this very model, with what the fit chose in place of each None."""
        spec = self.specification
        assumed = self.assumptions
        is_adjusted = any(segment.reason != "ignored" for segment in assumed.adjusted_segments)
        is_rescaled = bool(assumed.increments) or self.transform == assumed.logit
        complete = replace(
            spec,
            family=spec.family.completed(self.request),
            terms=spec.terms + self.feasts if spec.terms else self.terms,
            adjust_outliers=spec.adapts and (is_adjusted or is_rescaled),
        )
        if not spec.family.chooses_transform(spec.terms):
            complete = replace(complete, transform=self.transform)
        if arima := arima_of(self.fit):
            d, seasonal_d, lag = arima.problem.differences
            complete = replace(complete, d=d, seasonal_d=seasonal_d if lag > 1 else None)
        return complete

    @property
    def fitted(self) -> pd.Series:
        """The one-step forecasts of the past, in the series' own units."""
        seen = self.assumptions.history
        errors = (seen - self.transform.invert(self.fit.fitted)).reindex(self.y.index)
        return self.y - errors / self.assumptions.past.shift_factors

    @property
    def effects(self) -> list[Effect]:
        """The effect of each intervention, at the level that the series had at the time."""
        regression = regression_of(self.fit)
        effects = regression.effects(self.transform) if regression else ()
        assumed = self.assumptions.modelled
        shift_factors = pd.Series(assumed.past.shift_factors, self.y.index)
        return [effect.on_unadjusted_series(assumed.y, shift_factors) for effect in effects]

    def forecast(self, horizon: int, scenario: Scenario | None = None) -> Forecast:
        predict = calibrated if self.specification.calibrate else type(self.fit).forecast
        steps = require_horizon(horizon) + self.assumptions.skipped
        transformed = self.cache(predict)(self.fit, steps, scenario or None)
        return as_assumed(transformed, self.assumptions, self.transform)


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


def forecast(
    y: pd.Series,
    horizon: int,
    period: Period = None,
    *,
    holidays: str | Literal[False] | None = None,
    events: Mapping[str, object] | None = None,
    bounds: Bounds = None,
    ignore: object = None,
    kind: Kind | None = None,
    discount: bool = True,
    description: Description | None = None,
) -> Forecast:
    """Forecast a series automatically, as the dashboard does when no model is chosen.

    It decides the kind of series and its bounds, adjusts for outliers, chooses a transform and
    a model, and calibrates the intervals.

    Parameters
    ----------
    y : pandas.Series
        The history, oldest first, with gaps as NaN.
    horizon : int
        The number of steps ahead.
    period : float or list of float, optional
        The seasonal periods. By default they come from the dates, and 1 means no season.
    holidays : str or False, optional
        The code of the country whose public holidays to allow for, or False for none.
    events : mapping, optional
        The past and future dates of your own events, by name.
    bounds : tuple, optional
        The lowest and highest possible values, such as (0, 100). None leaves one automatic.
    ignore : list, optional
        What to treat as missing: dates, (first, last) pairs, or text like "2020-03 to 2021-06".
    kind : {"amount", "share", "rate", "sparse", "cumulative", "free"}, optional
        The kind of series, where "sparse" is intermittent demand. By default it is that of the
        description, unless the values contradict it.
    discount : bool, default True
        Whether to adjust for outliers, level shifts, stock-outs and old regimes.
    description : Description, optional
        What the series is, such as `data.description(key)`. By default it is read from the name.

    Returns
    -------
    Forecast
        The forecast in the series' own units, with `mean`, `interval`, `table` and `paths`.

    Examples
    --------
    >>> import tsengine as ts
    >>> fan = ts.forecast(ts.example("airline")["passengers"], 12)
    >>> print(fan.index[0], round(fan.centre.iloc[0], -2))
    1961-01 400.0
    """
    overrides = Overrides.of(bounds, ignore, kind, discount, description)
    spec = Specification(period=period, terms=special_days(holidays, events), overrides=overrides)
    return ForecastPipeline(spec, checked(y)).forecast(horizon)


def forecaster(
    model: str, period: Period = None, transform: Transform | None = None, calibrate: bool = True
) -> Forecaster:
    """Make a function that fits a model afresh to any history, for use in backtests.

    Parameters
    ----------
    model : str
        The model's key, as in `fit`. "automatic" is the default forecast.
    period : float or list of float, optional
        The seasonal periods. By default they come from the dates.
    transform : Transform, optional
        The transform to use. By default one is chosen for each history.
    calibrate : bool, default True
        Whether the intervals are calibrated, or else the textbook ones.

    Returns
    -------
    callable
        A function from a history and a horizon to a `Forecast`.

    Examples
    --------
    >>> import tsengine as ts
    >>> naive = ts.forecaster("naive")
    >>> naive(ts.example("nile")["flow"], 2).centre.round().tolist()
    [740.0, 740.0]
    """
    family = registry.family(model)()
    return Specification(family, period, transform, calibrate=calibrate).forecaster()
