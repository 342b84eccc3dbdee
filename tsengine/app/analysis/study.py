"""The results of an analysis. Each is computed when first needed, from only what it depends on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import Analysis, Model, Source
from tsengine.app.analysis.horizons import MOST_STEPS, Horizons
from tsengine.app.analysis.order_identification import Reading, read_correlogram
from tsengine.app.analysis.study_data import StudyData
from tsengine.automatic.assumptions import Assumptions, Overrides, infer_assumptions
from tsengine.automatic.specification import (
    ForecastPipeline,
    Others,
    Scenario,
    Specification,
    TransformChoice,
    choose_transform,
)
from tsengine.cache import cached
from tsengine.data.dataset import Dataset
from tsengine.data.description import Aggregation, Description
from tsengine.data.kinds import aggregation_of
from tsengine.data.timeaxis import coarser_frequencies
from tsengine.data.timeaxis.days import is_dated, local_times
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import Correlogram, correlogram
from tsengine.explore.decomposition import Decomposition
from tsengine.explore.differences import differenced
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import Stationarity, stationarity
from tsengine.lazy import lazy_property
from tsengine.models.arima.family import structure
from tsengine.models.base import Fit
from tsengine.models.calendar.family import calendar_without_regression
from tsengine.models.checks import Checks, check_residuals
from tsengine.models.family import FitRequest, Leaderboard
from tsengine.models.regression.fit import Outlook
from tsengine.models.terms import Regressor, Term
from tsengine.models.with_terms import outlook_of
from tsengine.results.adjustments import adjusted
from tsengine.results.forecast import MEAN_COLUMN, Forecast
from tsengine.results.totals import whole_periods

if TYPE_CHECKING:
    from tsengine.models.calendar.fit import CalendarFit

ADJUSTED = "Adjusted forecast"  # the heading of its column, and its name in a chart


@dataclass(frozen=True)
class Study(StudyData):
    @classmethod
    def open(
        cls,
        analysis: Analysis,
        uploads: Mapping[str, sources.Upload],
        held: Mapping[Source, Dataset] | None = None,
    ) -> "Study":
        """Load the sources that are not already `held`, and raise if the choices are invalid."""
        analysis = sources.summed_from_rows(analysis, uploads)
        datasets = {s: (held or {}).get(s) or sources.load(s, uploads) for s in analysis.sources}
        study = cls(analysis, datasets, {d: uploads[d] for d in analysis.digests if d in uploads})
        _ = study.transformed, study.common_assumptions
        return study

    def under(self, model: Model) -> "Study":
        return replace(self, analysis=self.analysis.but(model=model))

    def recommended(self, choice: str) -> "Study":
        """Return this study with one choice reset to automatic."""
        if self.analysis.choice(choice) is None:
            return self
        return replace(self, analysis=self.analysis.choose(**{choice: None}))

    @lazy_property
    def decomposition(self) -> Decomposition:
        return sources.decomposed(self.y, self.seasons, self.analysis.parts)

    @lazy_property
    def calendar(self) -> "CalendarFit":
        """The fitted calendar effects, whichever model is in use."""
        return cached(calendar_without_regression)(self.y, self.analysis.model.terms)

    @lazy_property
    def specification(self) -> Specification:
        specification = specification_of(self.analysis, self.description)
        return replace(specification, terms=tuple(map(self._named, specification.terms)))

    def _named(self, term: Term) -> Term:
        if not isinstance(term, Regressor):
            return term
        name = self.name_of(term.key)
        return replace(term, name=None if name == term.key else name)

    @lazy_property
    def common_assumptions(self) -> Assumptions:
        """What is assumed under every model: the kind of series, its bounds, and ignored dates."""
        specification = self.specification
        return cached(infer_assumptions)(
            self.y, specification.period, specification.overrides, False
        )

    @property
    def aggregation(self) -> Aggregation | None:
        """How the series combines over time, or None until the user has said."""
        chosen = self.analysis.view.totals_as
        return chosen or aggregation_of(self.y, self.description, self.common_assumptions.kind)

    @lazy_property
    def transform(self) -> Transform:
        """The transform of steps 3 and 4. The default model's `modelled.transform` may differ."""
        return cached(choose_transform)(self.y, *self.specification.transform_choices)

    @lazy_property
    def transformed(self) -> pd.Series:
        return self.transform.apply(self.y)

    @lazy_property
    def differences(self) -> tuple[int, int, int]:
        """The orders of differencing d and D, and the seasonal lag."""
        specification = self.specification
        request = FitRequest(
            self.transformed, specification.period, specification.d, specification.seasonal_d
        )
        return cached(structure)(request)[0]

    @lazy_property
    def differenced(self) -> pd.Series:
        return differenced(self.transformed, *self.differences)

    @property
    def preparation(self) -> list[str]:
        """The transform and the differences applied before the correlogram, in words."""
        d, seasonal_d, period = self.differences
        steps = []
        if self.transform:
            steps.append(f"a {self.transform.name} transform")
        if seasonal_d:
            steps.append(f"{_count_in_words(seasonal_d, 'seasonal difference')} (lag {period})")
        if d:
            steps.append(_count_in_words(d, "ordinary difference" if seasonal_d else "difference"))
        return steps

    def stationarity(self, y: pd.Series) -> Stationarity:
        return cached(stationarity)(y, self.analysis.view.adf_terms, self.analysis.view.adf_lags)

    @lazy_property
    def correlogram(self) -> Correlogram:
        view = self.analysis.view
        y = self.transformed if view.undifferenced else self.differenced
        return cached(correlogram)(y, self.seasons.lag, view.lags)

    @lazy_property
    def reading(self) -> Reading:
        return read_correlogram(self.correlogram)

    @lazy_property
    def others(self) -> Others:
        return {key: self.other(key) for key in self.specification.other_keys}

    @lazy_property
    def modelled(self) -> ForecastPipeline:
        return ForecastPipeline(self.specification, self.y, self.others, cached)

    @property
    def fit(self) -> Fit:
        return self.modelled.fit

    @lazy_property
    def leaderboard(self) -> Leaderboard:
        return self.modelled.family.leaderboard(self.modelled.request)

    @property
    def model_name(self) -> str:
        return self.modelled.transform.after(self.specification.family.name_of(self.fit))

    @lazy_property
    def checks(self) -> Checks:
        return cached(check_residuals)(self.fit.lead, self.seasons.lag)

    @lazy_property
    def until(self) -> pd.Period | None:
        """The period that the forecast should end with, or None if it is past or too far off."""
        view = self.analysis.view
        if view.horizon or not view.until or not is_dated(self.y.index):
            return None
        period = pd.Period(view.until)
        return period if 0 < Horizons(self.y.index).to_end_of(period) <= MOST_STEPS else None

    @lazy_property
    def horizon(self) -> int:
        """The steps ahead: by default two seasons or ten steps, up to half the history."""
        if self.until:
            return Horizons(self.y.index).to_end_of(self.until)
        usual = min(max(10, 2 * round(self.seasons.shortest)), max(3, len(self.y) // 2), 366)
        return self.analysis.view.horizon or usual

    @lazy_property
    def forecast(self) -> Forecast:
        return self.modelled.forecast(self.horizon, self.scenario)

    @lazy_property
    def whole_periods(self) -> dict[str, pd.PeriodIndex]:
        """The periods that the forecast completes, at each coarser frequency, finest first."""
        index = self.y.index
        return {
            by: whole_periods(index, self.forecast.index, by) for by in coarser_frequencies(index)
        }

    @lazy_property
    def adjusted(self) -> Forecast | None:
        """The statistical `forecast` after the user's adjustments, unless they are all past."""
        adjustments = self.analysis.view.adjustments
        if not adjustments or not is_dated(self.y.index):
            return None
        if max(each.end for each in adjustments) < local_times(self.forecast.index)[0]:
            return None
        try:
            return cached(adjusted)(self.forecast, self.y, adjustments, self.aggregation)
        except AnalysisError as error:
            if error.argument != "how":
                raise
            remedy = "Choose how they combine under “Bounds and dates to ignore”."
            raise AnalysisError(f"{error.cause} {remedy}") from error

    @property
    def final_forecast(self) -> Forecast:
        return self.adjusted or self.forecast

    @property
    def typed_scenario(self) -> Scenario:
        typed = self.uploads.get(self.analysis.view.scenario)
        return json.loads(typed.content) if typed else {}

    @property
    def scenario(self) -> Scenario:
        return {key: values for key, values in self.typed_scenario.items() if key in self.others}

    @lazy_property
    def outlook(self) -> Outlook | None:
        """Where the future values of other series come from, if the model uses any."""
        if not self.others:
            return None
        steps = self.horizon + self.modelled.assumptions.skipped
        return cached(outlook_of)(self.fit, steps, self.scenario)

    @property
    def level(self) -> float:
        """The level of the intervals in totals and holdouts, in per cent."""
        return self.analysis.view.level or 95

    @property
    def levels(self) -> list[float]:
        return sorted({50, 80, 95, self.level})

    @property
    def forecast_table(self) -> pd.DataFrame:
        table = self.forecast.table(self.levels)
        if self.adjusted is None:
            return table
        table[ADJUSTED] = self.adjusted.centre
        if MEAN_COLUMN in table.columns[1:]:
            table["Adjusted mean"] = self.adjusted.mean
        interval = self.adjusted.interval(self.level)
        return table.join(interval.add_prefix(f"Adjusted {self.level:g}% "))

    @property
    def target(self) -> float:
        """The Chance tab's target: by default the forecast furthest from the last value."""
        if self.analysis.view.target is not None:
            return self.analysis.view.target
        centre = self.forecast.centre
        furthest = centre.iloc[(centre - self.y.iloc[-1]).abs().argmax()]
        return float(f"{furthest:.3g}")


def _count_in_words(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else f"two {noun}s"


def specification_of(analysis: Analysis, description: Description | None = None) -> Specification:
    model = analysis.model
    view = analysis.view
    family = model.chosen
    lower = view.lower
    if lower is None and not view.floor:
        lower = -inf
    return Specification(
        family=family,
        period=analysis.selection.periods,
        transform=_transform(model),
        d=model.d,
        seasonal_d=model.seasonal_d,
        terms=model.terms if family.takes_terms else (),
        calibrate=not view.textbook,
        adjust_outliers=model.adjust_outliers,
        overrides=Overrides(
            view.nature, lower, view.upper, view.ignored, view.discount, description
        ),
    )


def _transform(model: Model) -> TransformChoice:
    if model.transform == "none":
        return Transform()
    if model.transform == "log":
        return Transform(0.0)
    if model.transform == "box-cox" and model.power is not None:
        return Transform(model.power)
    return model.transform
