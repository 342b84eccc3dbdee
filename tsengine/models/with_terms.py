"""Regression terms for any family: a regression estimates them, and the family fits the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from pydantic import SerializeAsAny

from tsengine.blocks import Blocks, Text
from tsengine.data.series import checked
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.arima.family import Arima
from tsengine.models.base import Fit
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.regression.arima_errors import ArimaErrorsFit
from tsengine.models.regression.effects import CumulativeEffect, Effect
from tsengine.models.regression.fit import Outlook, RegressionFit
from tsengine.models.regression.future import Scenario
from tsengine.models.regression.inference import FTest
from tsengine.models.regressors import Columns, Exog
from tsengine.models.terms import Feast, Term, TradingDays, with_terms_named
from tsengine.results.distributions import Distribution, Mapped, StudentT
from tsengine.results.forecast import Forecast
from tsengine.scripting.python import call, literal, period_argument
from tsengine.scripting.text import Lines
from tsengine.wording import listing, quoted_listing

IsOpen = Callable[[pd.Index], np.ndarray]


def _always_open(index: pd.Index) -> np.ndarray:
    return np.ones(len(index), bool)


@dataclass(frozen=True, eq=False, repr=False)
class WithTermsFit(Fit):
    regression: ArimaErrorsFit
    rest: Fit  # fitted to the series minus what its terms explain
    is_open: IsOpen  # terms have no effect on dates when the series is closed
    finding_has_sizes = False

    @property
    def name(self) -> str:
        return with_terms_named(self.rest.name, self.regression.terms)

    @property
    def title(self) -> str:
        return with_terms_named(self.rest.title, self.regression.terms)

    @property
    def lead(self) -> Fit:
        return self.regression

    @property
    def residuals(self) -> pd.Series:
        return self.rest.residuals

    @property
    def has_hindsight(self) -> bool:
        return self.rest.has_hindsight

    @property
    def assumed(self) -> str:
        if TradingDays() in self.regression.terms:
            return "The forecast allows for the weekdays in each month, and for Easter."
        if feasts := [term.label for term in self.regression.terms if isinstance(term, Feast)]:
            allowed = listing(label.replace("The ", "the ", 1) for label in feasts)
            return f"{self.rest.assumed} The forecast allows for {allowed}.".strip()
        return self.rest.assumed

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.regression.coefficients

    @property
    def description(self) -> str:
        terms = quoted_listing(term.label for term in self.regression.terms)
        return (
            f"A regression with ARIMA errors estimates the effect of {terms or 'the terms'}. That "
            f"effect is removed before forecasting, and then added back. {self.rest.description}"
        )

    def warnings(self) -> Iterator[str]:
        return self.regression.warnings()

    def details(self, transform: Transform) -> Blocks:
        yield Text("heading", self.regression.name)
        yield from self.regression.details(transform)

    def effects(self, transform: Transform | None = None) -> tuple[Effect, ...]:
        return self.regression.effects(transform)

    def cumulative_effects(self, transform: Transform | None = None) -> list[CumulativeEffect]:
        return self.regression.cumulative_effects(transform)

    def joint_test(self, tested: Iterable[Term | str]) -> FTest:
        return self.regression.joint_test(tested)

    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        return self.outlook(len(index), exog).forecast.distribution

    def outlook(self, horizon: int, scenario: Scenario = None) -> Outlook:
        outlook = self.regression.outlook(horizon, scenario)
        index = outlook.forecast.index
        is_open = self.is_open(index)
        added = np.where(is_open, _explained(self.regression, outlook.columns, horizon), 0)
        added_std = np.where(is_open, outlook.added_standard_error, 0)
        rest = self.rest.distribution(index, None)
        if isinstance(rest, StudentT):
            shifted: Distribution = replace(
                rest, location=rest.location + added, scale=np.hypot(rest.scale, added_std)
            )
        else:
            spread = rest.half_band
            wider = np.hypot(1, added_std / np.where(spread > 0, spread, np.inf))
            shifted = Mapped(
                rest, partial(_shift_and_widen, centre=rest.centre, wider=wider, added=added)
            )
        return replace(outlook, forecast=Forecast(self.name, index, shifted))


def _shift_and_widen(
    values: np.ndarray, centre: np.ndarray, wider: np.ndarray, added: np.ndarray
) -> np.ndarray:
    return centre + (values - centre) * wider + added


def _explained(regression: ArimaErrorsFit, columns: Columns, steps: int) -> np.ndarray:
    """Return the regression's fitted effect over the last `steps` values of the columns."""
    sizes = regression.parameters.by_name
    return sum((sizes[name] * values[-steps:] for name, values in columns.items()), np.zeros(steps))


def fit_with_regression(
    y: pd.Series,
    regression: ArimaErrorsFit,
    model: Callable[[pd.Series], Fit],
    is_open: IsOpen = _always_open,
) -> WithTermsFit:
    """Fit `model` to `y` minus the effects that the regression estimated."""
    design = regression.design
    explained = _explained(regression, design.columns, len(design.y))
    if len(design.unfitted):  # another series ends early, so its own forecast stands in
        later = _explained(regression, regression.outlook(1).columns, len(design.unfitted) + 1)
        explained = np.append(explained, later[:-1])
    by_date = pd.Series(explained, design.whole.index[design.span.start :]).reindex(y.index)
    rest = model(y - by_date.where(is_open(y.index), 0))
    notes = tuple(dict.fromkeys(design.notes + rest.notes))
    return WithTermsFit(y.loc[rest.y.index], regression, rest, is_open, notes=notes)


class WithTerms(Family):
    """A wrapper that gives terms to a family that cannot fit them itself."""

    title = "With terms"
    takes_terms = True

    rest: SerializeAsAny[Family]

    def fit(self, request: FitRequest) -> Fit:
        regression = request.fitted(Arima())
        assert isinstance(regression, ArimaErrorsFit)

        def model(rest: pd.Series) -> Fit:
            return request._replace(y=checked(rest), terms=(), others=None).fitted(self.rest)

        return fit_with_regression(request.y, regression, model)

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        return call(
            "with_terms",
            *request.python_arguments(literal(self.rest.key)),
            period=period_argument(request.period),
            d=request.d,
            seasonal_d=request.seasonal_d,
            **self.rest.model_dump(exclude_defaults=True),
        )

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield "# R has no equivalent of this model, so this fits only its regression."
        yield from Arima().r_code(fit.lead, request, ahead)


def outlook_of(fit: Fit, horizon: int, scenario: Scenario) -> Outlook:
    """Forecast a fit with terms, and report the future values of other series that it uses."""
    if not isinstance(fit, RegressionFit | WithTermsFit):
        raise AnalysisError(f"{fit.name} uses no other series.")
    return fit.outlook(horizon, scenario)
