"""The results of an analysis. Each is computed when first needed, from only what it depends on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import pandas as pd

from tsengine.analysis import modelling, sources
from tsengine.analysis.cache import cached
from tsengine.analysis.choices import Analysis, Model, Source
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.examples import EXAMPLES
from tsengine.data.series import Seasons, seasons_of
from tsengine.data.timeaxis import coarser_frequencies, frequency_name
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import Correlogram, correlogram
from tsengine.explore.decomposition import Decomposition
from tsengine.explore.derived import differenced
from tsengine.explore.spikes import lone_spikes
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import Stationarity, stationarity
from tsengine.forecasting import in_original_units
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.search import Search
from tsengine.models.base import Fit
from tsengine.models.checks import Checks, check_residuals
from tsengine.models.distribution import Forecast
from tsengine.models.regression import ArimaErrorsFit, Outlook, RegressionFit

MOST_TOGETHER = 30


@dataclass(frozen=True)
class Study:
    analysis: Analysis
    datasets: Mapping[Source, Dataset]
    uploads: Mapping[str, sources.Upload] = field(default_factory=dict)  # by digest

    @classmethod
    def open(
        cls,
        analysis: Analysis,
        uploads: Mapping[str, sources.Upload],
        held: Mapping[Source, Dataset] | None = None,
    ) -> "Study":
        """Load what is not already `held`. Raises unless the series can be had as chosen."""
        datasets = {s: (held or {}).get(s) or sources.load(s, uploads) for s in analysis.sources}
        study = cls(analysis, datasets, {d: uploads[d] for d in analysis.digests if d in uploads})
        _ = study.transformed
        return study

    def under(self, model: Model) -> "Study":
        return replace(self, analysis=self.analysis.but(model=model))

    def recommended(self, choice: str) -> "Study":
        """This study with one choice left to the app."""
        if self.analysis.choice(choice) is None:
            return self
        return replace(self, analysis=self.analysis.choose(**{choice: None}))

    @property
    def dataset(self) -> Dataset:
        return self.datasets[self.analysis.source]

    @property
    def key(self) -> str:
        source, key = self.analysis.source, self.analysis.selection.series
        if key is None:
            usual = EXAMPLES.get(source.example) if source.kind == "example" else None
            key = usual.default if usual else next(iter(self.dataset))
        if key not in self.dataset:
            why = " ".join(self.dataset.notes[-1:]) if isinstance(self.dataset, BankData) else ""
            raise AnalysisError(f"The data have no series “{key}”. {why or 'Choose another.'}")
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
        y = sources.within(self.whole, selection)
        for step in selection.derived:
            y = sources.derive(y, seasons_of(y, selection.periods), step)
        return y

    @cached_property
    def doubtful(self) -> pd.Series:
        """Values of the user's own that may be typing errors."""
        selection = self.analysis.selection
        if self.analysis.source.kind != "file" or selection.derived or selection.trusted:
            return self.y.iloc[:0]
        return self.y[lone_spikes(self.y.to_numpy())]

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
        return seasons_of(self.y, self.analysis.selection.periods)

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
    def catalogue(self) -> dict[str, tuple[Dataset, str]]:
        """Every other series at hand, by the key that a term knows it by."""
        places = {key: (self.dataset, key) for key in self.dataset}
        for i, source in enumerate(self.analysis.selection.extras, 2):
            data = self.datasets[source]
            for key in data:
                name = str(data[key].name) if isinstance(data, BankData) else key
                places[f"{name} ({i})" if name in places else name] = data, key
        if not self.analysis.selection.derived:
            del places[self.key]
        return places

    def _other_as_given(self, key: str) -> pd.Series:
        if key not in self.catalogue:
            raise AnalysisError(f"The data have no series “{key}”. Remove what refers to it.")
        data, own_key = self.catalogue[key]
        return sources.dated(data[own_key], self.analysis.selection)

    def conversion_of(self, key: str) -> str | None:
        """The frequency that another series must be taken to, if it is finer than this one."""
        wanted = frequency_name(self.whole.index)
        return wanted if wanted in coarser_frequencies(self._other_as_given(key).index) else None

    def other(self, key: str) -> pd.Series:
        how = self.analysis.selection.combine
        return sources.at_frequency(self._other_as_given(key), self.conversion_of(key), how)

    @cached_property
    def others(self) -> modelling.Others:
        return {key: self.other(key) for key in modelling.needed_keys(self.analysis.model)}

    @cached_property
    def search(self) -> Search:
        return modelling.searched(self.transformed, self.seasons, self.analysis.model, self.others)

    @cached_property
    def fit(self) -> Fit:
        return modelling.fitted(self.transformed, self.seasons, self.analysis.model, self.others)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return cached(Search.leaderboard)(self.search)

    @property
    def arima(self) -> ArimaFit | None:
        """The ARIMA model that the fit is, has as its errors, or has as its first member."""
        fit = self.fit.arima if isinstance(self.fit, ArimaErrorsFit) else self.fit.lead
        return fit if isinstance(fit, ArimaFit) else None

    @property
    def model_name(self) -> str:
        return self.transform.after(self.fit.name)

    @cached_property
    def checks(self) -> Checks:
        return cached(check_residuals)(self.fit.lead, self.seasons.lag)

    @property
    def horizon(self) -> int:
        """By default two seasons, or ten steps, and no more than half the history."""
        usual = min(max(10, 2 * round(self.seasons.shortest)), max(3, len(self.y) // 2), 366)
        return self.analysis.view.horizon or usual

    @cached_property
    def forecast(self) -> Forecast:
        view = self.analysis.view
        raw = modelling.predicted(self.fit, self.horizon, view.textbook, self.scenario or None)
        return in_original_units(raw, self.y, self.transform, view.floor)

    @property
    def typed_scenario(self) -> modelling.Scenario:
        typed = self.uploads.get(self.analysis.view.scenario)
        return json.loads(typed.content) if typed else {}

    @property
    def scenario(self) -> modelling.Scenario:
        return {key: values for key, values in self.typed_scenario.items() if key in self.others}

    @cached_property
    def outlook(self) -> Outlook | None:
        """Where the future values of other series come from, if the model uses any."""
        if not (isinstance(self.fit, RegressionFit) and self.others):
            return None
        return cached(RegressionFit.outlook)(self.fit, self.horizon, self.scenario)

    @property
    def levels(self) -> list[float]:
        return sorted({50, 80, 95, self.analysis.view.level or 95})

    @property
    def forecast_table(self) -> pd.DataFrame:
        return self.forecast.table(self.levels)

    @property
    def target(self) -> float:
        """By default, the forecast that is furthest from the latest value, rounded."""
        chosen, centre = self.analysis.view.target, self.forecast.mean
        furthest = centre.iloc[(centre - self.y.iloc[-1]).abs().argmax()]
        return float(f"{furthest:.3g}") if chosen is None else chosen
