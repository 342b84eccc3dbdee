"""The one way from a series to its fan: assume, transform, fit, calibrate, and come back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from tsengine.automatic.assumptions import Assumptions, decide
from tsengine.automatic.calibration import calibrated
from tsengine.automatic.outlier_adjustment import jumps_in_terms
from tsengine.automatic.overrides import Bounds, Overrides
from tsengine.automatic.units import as_assumed
from tsengine.cache import Cache, uncached
from tsengine.data.kinds import Kind, whole_of_share
from tsengine.data.series import Period, Seasons, checked, seasons_of
from tsengine.explore.transforms import Transform, automatic_transform, guerrero
from tsengine.lazy import lazy_property
from tsengine.models import registry
from tsengine.models.base import Fit, require_horizon
from tsengine.models.calendar.family import CalendarModel
from tsengine.models.combination import Combination
from tsengine.models.family import Family, FitRequest
from tsengine.models.intermittent import IntermittentDemand
from tsengine.models.rate import Rate
from tsengine.models.regression import Effect
from tsengine.models.regressors import until
from tsengine.models.shrunk_season import ShrunkSeason, has_young_season
from tsengine.models.terms import Regressor, Term
from tsengine.models.terms.basic import counted_from
from tsengine.models.terms.special_days import NO_HOLIDAYS, Holidays, special_days
from tsengine.models.terms.trading_days import TradingDays, has_trading_days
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

    @property
    def other_keys(self) -> list[str]:
        return [term.key for term in self.terms if isinstance(term, Regressor)]

    @property
    def transform_choices(self) -> tuple[Period, TransformChoice, Overrides]:
        """All that the transform of a given series depends on."""
        return self.period, self.transform, self.overrides

    def forecaster(self, others: Others | None = None, cache: Cache = uncached) -> Forecaster:
        """For backtests: it knows nothing after its history, of the other series either."""
        needed = {key: x for key, x in (others or {}).items() if key in self.other_keys}

        def run(history: pd.Series, horizon: int) -> Forecast:
            known = {key: until(x, history.index) for key, x in needed.items()}
            return Modelled(self, checked(history), known, cache).forecast(horizon)

        return run

    def rivals(self, seasons: Seasons) -> dict[str, "Specification"]:
        """Every model that needs no choices, by title, on this recipe's footing."""
        # A λ that suits one model need not suit another, so each then has its own transform.
        is_shared = self.transform in (Transform(), Transform(0.0))
        plain = Specification(
            period=self.period,
            transform=self.transform if is_shared else None,
            calibrate=self.calibrate,
            overrides=self.overrides,
        )
        return {
            family.rival_title(): replace(plain, family=family())
            for family in registry.applicable(seasons)
            if family.is_rival
        }


@dataclass(frozen=True, eq=False)
class Modelled:
    """A recipe applied to a checked series. Each stage is computed when it is first needed."""

    recipe: Specification
    y: pd.Series
    others: Others = field(default_factory=dict)
    cache: Cache = uncached

    @lazy_property
    def assumptions(self) -> Assumptions:
        recipe = self.recipe
        if not recipe.family.adapts:
            return self.cache(decide)(self.y, recipe.period, recipe.overrides, False)
        explained: frozenset[int] = frozenset()
        if recipe.terms:
            explained = self.cache(jumps_in_terms)(self.y, recipe.terms, self.others)
        return self.cache(decide)(self.y, recipe.period, recipe.overrides, True, explained)

    @lazy_property
    def terms(self) -> tuple[Term, ...]:
        """The user's. With none, the default takes trading days where they clearly matter."""
        recipe = self.recipe
        if recipe.terms:
            return counted_from(self.assumptions.past.span.start, recipe.terms)
        if recipe.period is not None or not recipe.family.adapts:
            return ()
        assumed = self.assumptions.modelled
        if assumed.kind != "sparse" and self.cache(has_trading_days)(assumed.history):
            return (TradingDays(),)
        return ()

    @lazy_property
    def family(self) -> Family:
        """The one that is fitted: the user's, or the one that suits what is assumed."""
        if not self.recipe.family.adapts:
            return self.recipe.family
        has_terms = bool(set(self.terms) - {Holidays(NO_HOLIDAYS)})
        family = _suited_family(self.recipe, self.assumptions.modelled, has_terms)
        if has_terms and not family.takes_terms:
            return WithTerms(rest=family)
        return family

    @lazy_property
    def transform(self) -> Transform:
        recipe = self.recipe
        assumed = self.assumptions.modelled
        if recipe.transform is None and assumed.is_adapted:
            if assumed.logit:
                return assumed.logit
            if assumed.rules_out_log or self.family.picks_its_scale(recipe.terms):
                return Transform()
        return self.cache(choose_transform)(assumed.history, *recipe.transform_choices)

    @lazy_property
    def request(self) -> FitRequest:
        recipe = self.recipe
        return FitRequest(
            self.transform.apply(self.assumptions.history),
            recipe.period,
            recipe.d,
            recipe.seasonal_d,
            self.terms if self.family.takes_terms else (),
            self.others,
            self.cache,
        )

    @lazy_property
    def fit(self) -> Fit:
        return self.request.fitted(self.family)

    @property
    def fitted(self) -> pd.Series:
        """The one-step forecasts of the past, in the series' own units."""
        seen = self.assumptions.history
        errors = (seen - self.transform.invert(self.fit.fitted)).reindex(self.y.index)
        return self.y - errors / self.assumptions.past.magnified

    @property
    def effects(self) -> list[Effect]:
        """Of each intervention, at the level that the series had then."""
        assumed = self.assumptions.modelled
        magnified = pd.Series(assumed.past.magnified, self.y.index)
        return [effect.unmoved(assumed.y, magnified) for effect in self.fit.effects(self.transform)]

    def forecast(self, horizon: int, scenario: Scenario | None = None) -> Forecast:
        predict = calibrated if self.recipe.calibrate else type(self.fit).forecast
        steps = require_horizon(horizon) + self.assumptions.skipped
        as_modelled = self.cache(predict)(self.fit, steps, scenario or None)
        return as_assumed(as_modelled, self.assumptions, self.transform)


def _suited_family(recipe: Specification, assumed: Assumptions, has_terms: bool) -> Family:
    """What stands in for the default: the first of these that applies."""
    combination = Combination(**dict(recipe.family))
    if recipe.d is not None or recipe.seasonal_d is not None:  # only its ARIMA can follow those
        return combination
    if assumed.is_calendar:
        may_rescale = recipe.transform is None and not assumed.logit and assumed.lower >= 0
        return CalendarModel(rescale=may_rescale)
    if assumed.kind == "rate" and not assumed.seasons.periods and not recipe.transform:
        return Rate()
    if assumed.kind == "sparse" and not recipe.transform:
        return (
            combination if has_terms else IntermittentDemand()
        )  # what terms leave is no longer sparse
    if has_young_season(assumed.history, recipe.period):
        return ShrunkSeason()
    return combination


def choose_transform(
    y: pd.Series, period: Period, choice: TransformChoice, overrides: Overrides
) -> Transform:
    if isinstance(choice, Transform):
        return choice
    if choice == "logit":
        lower = 0.0 if overrides.lower in (None, -np.inf) else overrides.lower
        upper = (
            whole_of_share(y, overrides.label_of(y)) if overrides.upper is None else overrides.upper
        )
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
) -> Forecast:
    """What the app shows when no model has been chosen. The keywords overrule what it assumes."""
    overrides = Overrides.of(bounds, ignore, kind, discount)
    recipe = Specification(period=period, terms=special_days(holidays, events), overrides=overrides)
    return Modelled(recipe, checked(y)).forecast(horizon)


def forecaster(
    model: str, period: Period = None, transform: Transform | None = None, calibrate: bool = True
) -> Forecaster:
    """A model by its key. With no `transform`, each history gets its own automatic one."""
    return Specification(
        registry.family(model)(), period, transform, calibrate=calibrate
    ).forecaster()
