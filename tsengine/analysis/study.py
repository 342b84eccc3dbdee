"""The results of an analysis. Each is computed when first needed, from only what it depends on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import pandas as pd

from tsengine.analysis import modelling, sources
from tsengine.analysis.cache import cached
from tsengine.analysis.choices import Analysis, Source
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.examples import EXAMPLES
from tsengine.data.series import Seasons
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import Correlogram, correlogram
from tsengine.explore.decomposition import Decomposition
from tsengine.explore.derived import differenced
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import Stationarity, stationarity
from tsengine.forecasting import in_original_units
from tsengine.models.arima.search import Search
from tsengine.models.base import Fit
from tsengine.models.checks import Checks, check_residuals
from tsengine.models.distribution import Forecast

MOST_TOGETHER = 30


@dataclass(frozen=True)
class Study:
    analysis: Analysis
    datasets: Mapping[Source, Dataset]

    def recommended(self, choice: str) -> "Study":
        """This study with one choice left to the app."""
        if self.analysis.choice(choice) is None:
            return self
        return Study(self.analysis.choose(**{choice: None}), self.datasets)

    @property
    def dataset(self) -> Dataset:
        return self.datasets[self.analysis.source]

    @property
    def key(self) -> str:
        source, key = self.analysis.source, self.analysis.selection.series
        if key is None:
            is_example = source.kind == "example"
            return EXAMPLES[source.example].default if is_example else next(iter(self.dataset))
        if key not in self.dataset:
            raise AnalysisError(f"The data have no series “{key}”. Choose one on the Data page.")
        return key

    @cached_property
    def dated(self) -> pd.Series:
        return sources.dated(self.dataset[self.key], self.analysis.selection)

    @cached_property
    def whole(self) -> pd.Series:
        """The chosen series before the date range."""
        selection = self.analysis.selection
        return sources.at_frequency(self.dated, selection.coarser, selection.combine)

    @cached_property
    def y(self) -> pd.Series:
        selection = self.analysis.selection
        y = sources.within(self.whole, selection.first, selection.last)
        for step in selection.derived:
            y = sources.derive(y, sources.seasons_for(y, selection.periods), step)
        return y

    @property
    def companions(self) -> dict[str, pd.Series]:
        """The other countries of a small World Bank request, over the same dates."""
        data, selection = self.dataset, self.analysis.selection
        if not isinstance(data, BankData) or selection.derived or selection.coarser:
            return {}
        same = [key for key in data if data.indicators[key] == data.indicators[self.key]]
        others = [key for key in same if key != self.key and len(same) <= MOST_TOGETHER]
        return {data.label(key): data[key].loc[selection.first : selection.last] for key in others}

    @property
    def unit(self) -> str:
        unit = self.dataset.units.get(self.key) or str(self.whole.name)
        return reduce(sources.unit_after, self.analysis.selection.derived, unit)

    @cached_property
    def seasons(self) -> Seasons:
        return sources.seasons_for(self.y, self.analysis.selection.periods)

    @cached_property
    def decomposition(self) -> Decomposition:
        return sources.decomposed(self.y, self.seasons, self.analysis.parts)

    @cached_property
    def transform(self) -> Transform:
        model = self.analysis.model
        return modelling.transform_for(self.y, self.seasons, model.transform, model.power)

    @cached_property
    def transformed(self) -> pd.Series:
        return self.transform.apply(self.y)

    @cached_property
    def differences(self) -> tuple[int, int, int]:
        """d, D and the period that D is taken at."""
        model = self.analysis.model
        return modelling.structure(self.transformed, self.seasons, model.d, model.seasonal_d)[0]

    @cached_property
    def differenced(self) -> pd.Series:
        return differenced(self.transformed, *self.differences)

    @property
    def preparation(self) -> list[str]:
        """The steps from the series to what the correlogram sees, in words."""
        d, seasonal_d, period = self.differences
        counted = ["", "one {}difference", "two {}differences"]
        seasonal = counted[seasonal_d].format("seasonal ") + f" (lag {period})" * bool(seasonal_d)
        steps = [f"the {self.transform.name}" * bool(self.transform), seasonal]
        return [step for step in (*steps, counted[d].format("ordinary " * bool(seasonal))) if step]

    def stationarity(self, y: pd.Series) -> Stationarity:
        return cached(stationarity)(y, self.analysis.view.adf_terms, self.analysis.view.adf_lags)

    @cached_property
    def correlogram(self) -> Correlogram:
        view = self.analysis.view
        y = self.transformed if view.undifferenced else self.differenced
        return cached(correlogram)(y, self.seasons.lag, view.lags)

    @cached_property
    def search(self) -> Search:
        return modelling.searched(self.transformed, self.seasons, self.analysis.model)

    @cached_property
    def fit(self) -> Fit:
        return modelling.fitted(self.transformed, self.seasons, self.analysis.model)

    @cached_property
    def checks(self) -> Checks:
        return cached(check_residuals)(self.fit, self.seasons.lag)

    @property
    def horizon(self) -> int:
        """By default two seasons, or ten steps, and no more than half the history."""
        period = round(self.seasons.periods[0]) if self.seasons.periods else 1
        usual = min(max(10, 2 * period), max(3, len(self.y) // 2), 366)
        return self.analysis.view.horizon or usual

    @cached_property
    def forecast(self) -> Forecast:
        textbook = self.fit.forecast(self.horizon)
        return in_original_units(textbook, self.y, self.transform, self.analysis.view.floor)

    @property
    def levels(self) -> list[float]:
        return sorted({50, 80, 95, self.analysis.view.level or 95})
