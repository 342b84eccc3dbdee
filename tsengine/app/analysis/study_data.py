"""The series that an analysis is about, and the others that it can draw on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import Analysis, Computed, Source
from tsengine.app.analysis.computed import Places, with_computed
from tsengine.app.analysis.typing_errors import lone_spikes
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.examples import EXAMPLES
from tsengine.data.series import Seasons, seasons_of
from tsengine.data.timeaxis import coarser_frequencies, frequency_name
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property

MOST_TOGETHER = 30


def _days_of(index: pd.Index) -> pd.DatetimeIndex:
    """Return every day that the index covers, with a week more if it holds timestamps."""
    if isinstance(index, pd.PeriodIndex):
        return pd.date_range(index[0].start_time, index[-1].end_time)
    return pd.date_range(index[0], index[-1] + pd.Timedelta(weeks=1))


@dataclass(frozen=True)
class StudyData:
    analysis: Analysis
    datasets: Mapping[Source, Dataset]
    uploads: Mapping[str, sources.Upload] = field(default_factory=dict)  # by digest

    @lazy_property
    def dataset(self) -> Dataset:
        """The main source's series, and the computed ones."""
        data = self.datasets[self.analysis.source]
        formulas = self.analysis.selection.computed
        return with_computed(data, self._given, formulas) if formulas else data

    @lazy_property
    def key(self) -> str:
        source = self.analysis.source
        key = self.analysis.selection.series
        if key is None:
            usual = EXAMPLES.get(source.example) if source.kind == "example" else None
            key = usual.default if usual else next(iter(self.dataset))
        if key not in self.dataset:
            why = " ".join(self.dataset.notes[-1:]) if isinstance(self.dataset, BankData) else ""
            raise AnalysisError(f"The data have no series “{key}”. {why or 'Choose another.'}")
        return key

    def formula_of(self, key: str) -> Computed | None:
        return next((each for each in self.analysis.selection.computed if each.name == key), None)

    @property
    def anchor(self) -> str:
        """The key of the series that identifies an update of the source. It is never computed."""
        if self.formula_of(self.key) is None:
            return self.key
        source = self.analysis.source
        return next(iter(self.given_keys(source, []) or self.datasets[source]))

    @lazy_property
    def dated(self) -> pd.Series:
        """The chosen series at its own frequency, less any values that the user left out."""
        selection = self.analysis.selection
        y = sources.dated(self.dataset[self.key], selection)
        return sources.blanked(y, selection.blanked) if selection.blanked else y

    @lazy_property
    def whole(self) -> pd.Series:
        """The chosen series before the date range is applied."""
        selection = self.analysis.selection
        return sources.at_frequency(self.dated, selection.coarser, selection.combine)

    @lazy_property
    def bounds(self) -> tuple[str | None, str | None]:
        """The date range. Where values were combined, it holds only periods wholly inside it."""
        selection = self.analysis.selection
        source = self.analysis.source
        if not selection.first and not selection.last:
            return None, None
        if selection.coarser:
            finer = self.dated.index
            how: str | None = selection.combine
        elif source.aggregate and not isinstance(self.whole.index, pd.RangeIndex):
            finer = _days_of(self.whole.index)
            how = source.aggregate
        else:
            return selection.first, selection.last
        first, last = sources.without_partial_periods(
            self.whole, finer, selection.first, selection.last
        )
        # A period's last value owes nothing to its beginning.
        return selection.first if how == "last" else first, last

    @lazy_property
    def y(self) -> pd.Series:
        selection = self.analysis.selection
        y = sources.within(self.whole, *self.bounds)
        if self.analysis.wording.series_name:
            y = y.rename(self.name)
        for step in selection.derived:
            y = sources.derive(y, seasons_of(y, selection.periods), step)
        return y

    @lazy_property
    def suspect_values(self) -> pd.Series:
        """The values of an uploaded series that may be typing errors."""
        selection = self.analysis.selection
        source = self.analysis.source
        is_changed = selection.derived or selection.coarser or source.frequency
        if selection.trusted or source.kind != "file" or is_changed:
            return self.y.iloc[:0]
        return self.y[lone_spikes(self.y.to_numpy())]

    @property
    def companions(self) -> dict[str, pd.Series]:
        """The other countries of a small World Bank request, over the same dates."""
        data = self.dataset
        selection = self.analysis.selection
        if not isinstance(data, BankData) or selection.derived or selection.coarser:
            return {}
        same = [key for key in data if data.indicators[key] == data.indicators[self.key]]
        others = [key for key in same if key != self.key and len(same) <= MOST_TOGETHER]
        return {data.label(key): data[key].loc[selection.first : selection.last] for key in others}

    @property
    def source_name(self) -> str:
        return str(self.dated.name)  # a file builds its series anew whenever it is asked for one

    @property
    def source_unit(self) -> str:
        """The unit that the source states, or ""."""
        unit = self.dataset.units.get(self.key, "")
        return "" if unit == self.source_name else unit

    @property
    def source_label(self) -> str:
        """The source's name and unit, from which bounds are inferred even after a rename."""
        if self.analysis.selection.derived:  # the name is that of another quantity
            return ""
        formula = self.formula_of(self.key)
        if formula and formula.operation == "difference":  # whatever its name, it can be negative
            return f"{self.source_name} (a balance)"
        if self.source_unit in self.source_name:
            return self.source_name
        return f"{self.source_name} ({self.source_unit})"

    @property
    def name(self) -> str:
        """The display name of the chosen series, before anything is derived from it."""
        return self.analysis.wording.series_name or self.source_name

    @property
    def short_name(self) -> str:
        """The name that distinguishes the series from the others in its data set."""
        return self.analysis.wording.series_name or self.dataset.label(self.key)

    @property
    def stated_unit(self) -> str:
        """The unit that the user or the source states, or ""."""
        unit = self.analysis.wording.series_unit or self.source_unit
        return reduce(sources.unit_after, self.analysis.selection.derived, unit)

    @property
    def unit(self) -> str:
        """The title of the value axis: the unit, or else the name."""
        return self.stated_unit or self.name

    @lazy_property
    def seasons(self) -> Seasons:
        return seasons_of(self.y, self.analysis.selection.periods)

    @lazy_property
    def _given(self) -> Places:
        """Every series that came from a source."""
        main = self.datasets[self.analysis.source]
        places = {key: (main, key) for key in main}
        for i, source in enumerate(self.analysis.selection.extras, 2):
            data = self.datasets[source]
            for key in data:
                name = str(data[key].name) if isinstance(data, BankData) else key
                places[f"{name} ({i})" if name in places else name] = data, key
        return places

    def given_keys(self, source: Source, names: Iterable[str]) -> list[str]:
        """Return the source's own keys for these series and for computed series' operands."""
        operands = [name for each in self.analysis.selection.computed for name in each.operands]
        places = [self._given[name] for name in [*names, *operands] if name in self._given]
        owner = self.datasets[source]
        return list(dict.fromkeys(key for data, key in places if data is owner))

    @lazy_property
    def places(self) -> Places:
        """The data set and key of every available series, by the name that choices use."""
        return {**self._given, **{key: (self.dataset, key) for key in self.dataset}}

    @lazy_property
    def catalogue(self) -> Places:
        """The available series other than the one being analysed."""
        if self.analysis.selection.derived:
            return self.places
        places = dict(self.places)
        del places[self.key]
        return places

    def name_of(self, key: str) -> str:
        """Return the display name of any available series."""
        if key not in self.places:
            return key
        data, own_key = self.places[key]
        return data.label(key) if key == own_key else key

    def _other_as_given(self, key: str) -> pd.Series:
        if key not in self.catalogue:
            raise AnalysisError(f"The data have no series “{key}”. Remove what refers to it.")
        if key == self.key:
            return self.dated
        data, own_key = self.catalogue[key]
        return sources.dated(data[own_key], self.analysis.selection)

    def conversion_of(self, key: str) -> str | None:
        """Return the frequency to convert another series to, or None unless it is finer."""
        wanted = frequency_name(self.whole.index)
        return wanted if wanted in coarser_frequencies(self._other_as_given(key).index) else None

    def other(self, key: str) -> pd.Series:
        how = self.analysis.selection.combine
        return sources.at_frequency(self._other_as_given(key), self.conversion_of(key), how)
