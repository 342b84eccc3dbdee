"""The series that an analysis is about, and the others that it can draw on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Self

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import (
    MOST_REMEMBERED,
    Analysis,
    Computed,
    Selection,
    SeriesChoices,
    Source,
    View,
)
from tsengine.app.analysis.computed import Places, unit_of, with_computed
from tsengine.app.analysis.sources import Conversion, lone_spikes, rebased
from tsengine.cache import cached
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.description import Aggregation, Description
from tsengine.data.examples import EXAMPLES
from tsengine.data.files.aggregation import SUMS
from tsengine.data.kinds import aggregation_of
from tsengine.data.series import Seasons, seasons_of
from tsengine.data.timeaxis import coarser_frequencies, frequency_name
from tsengine.data.timeaxis.frequencies import require_choice
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property
from tsengine.many.outcome import Outcome
from tsengine.models.terms import Regressor

MOST_TOGETHER = 30
TIME_AXIS = {"starts", "spacing", "coarser", "periods"}  # the choices that say what a step is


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
    reconciled: Mapping[str, Outcome] = field(default_factory=dict)  # by Compare, for a report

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

    def of(self, key: str) -> Self:
        """Return the study of any series of the main data set, under its own choices."""
        return self if key == self.key else replace(self, analysis=self.switched_to(key))

    def switched_to(self, key: str) -> Analysis:
        """Return the analysis with this series on screen, and the present one remembered."""
        if key == self.key:
            return self.analysis.amend(series=key)
        if key not in self.dataset:
            raise AnalysisError(f"The data have no series “{key}”. Choose another.")
        remembered = self.choices_by_key
        own = remembered.pop(key, None) or self.first_choices(key)
        left = (*self.analysis.other_series.seen, self.key)
        seen = [other for other in left if other != key and other not in remembered]
        return self.analysis.showing(own).amend(
            remembered=[*remembered.values()][-MOST_REMEMBERED:], seen=seen[-MOST_REMEMBERED:]
        )

    def choices_of(self, key: str) -> SeriesChoices:
        """Return another series' choices as they were left, or else those of a first visit."""
        others = self.analysis.other_series
        if key in others.by_key:
            return others.by_key[key]
        if key in others.seen:
            return SeriesChoices(selection=Selection(series=key))
        return self.first_choices(key)

    @property
    def choices_by_key(self) -> dict[str, SeriesChoices]:
        """The choices of every series that has some, with the one on screen last."""
        found = self.analysis.other_series.by_key
        own = self.analysis.own_choices(self.key)
        if own != SeriesChoices(selection=Selection(series=self.key)):
            found[self.key] = own
        return found

    @property
    def reported_keys(self) -> list[str]:
        """The series in the report, which always has the one on screen."""
        picked = self.analysis.other_series.reported
        keys = [key for key in dict.fromkeys(picked) if key in self.dataset]
        return keys if self.key in keys else [self.key, *keys]

    def first_choices(self, key: str) -> SeriesChoices:
        """Start a series on the time axis and horizon on screen, if it has the same frequency."""
        selection = Selection(series=key)
        if key not in self.dataset or self._given_frequency(key) != self._given_frequency(self.key):
            return SeriesChoices(selection=selection)
        selection = selection.but(**self.analysis.selection.model_dump(include=TIME_AXIS))
        if selection.coarser:
            selection = selection.but(combine="auto")
        view = View(horizon=self.analysis.view.horizon, until=self.analysis.view.until)
        return SeriesChoices(selection=selection, view=view)

    def _given_frequency(self, key: str) -> str:
        return frequency_name(self.dataset.cached_series(key).index)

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
        """The chosen series at its own frequency."""
        return self._dated(self.key)

    @lazy_property
    def conversion(self) -> Conversion:
        """How the chosen series is taken to the chosen frequency."""
        selection = self.analysis.selection
        if selection.coarser:
            require_choice("frequency", selection.coarser, coarser_frequencies(self.dated.index))
        how = None if selection.combine == "auto" else selection.combine
        return self._conversion(self.key, selection.coarser, how, selection.blanked)

    def _conversion(
        self, key: str, frequency: str | None, how: Aggregation | None, blanked: tuple[str, ...]
    ) -> Conversion:
        """Plan the conversion of any series. Without `how`, it follows its own description."""
        y = self._dated(key)
        plain = Conversion(key, y, blanked=blanked)
        if frequency is None or frequency not in coarser_frequencies(y.index):
            return plain
        formula = self.formula_of(key)
        if formula is None or not formula.is_relative:
            how = how or self._aggregation_of(key)
            return replace(plain, frequency=frequency, how=how or "mean", is_undecided=not how)
        first = self._conversion(formula.operands[0], frequency, how, blanked)
        parts = [first]
        if formula.operation == "index":
            formula = rebased(formula, first.series)
        else:
            divisor = formula.operands[1]
            if how == "sum" and self._aggregation_of(divisor) == "mean":  # such as a price index
                how = "mean"
            parts.append(self._conversion(divisor, frequency, how, blanked))
        is_undecided = any(part.is_undecided for part in parts)
        return Conversion(key, y, frequency, first.how, is_undecided, formula, tuple(parts))

    def _dated(self, key: str) -> pd.Series:
        data, own_key = self._place(key)
        y = data.cached_series(own_key)
        if isinstance(data, BankData):
            y = y.rename(data.name(own_key))
        return sources.dated(y, self.analysis.selection)

    def _place(self, key: str) -> tuple[Dataset, str]:
        return (self.dataset, key) if key in self.dataset else self.places[key]

    def description_of(self, key: str) -> Description:
        """Return the description of any available series, as its source or formula gives it."""
        data, own_key = self._place(key)
        return data.description(own_key)

    def _aggregation_of(self, key: str) -> Aggregation | None:
        chosen = self.aggregations.get(key)
        return chosen or cached(aggregation_of)(self._dated(key), self.description_of(key))

    @lazy_property
    def aggregations(self) -> dict[str, Aggregation]:
        """How each series combines over time, where the user has said so."""
        return {
            key: own.view.totals_as
            for key, own in self.choices_by_key.items()
            if own.view.totals_as and not own.selection.derived
        }

    def aggregating(self, key: str, how: Aggregation) -> dict:
        """Return the choices that say how another series combines over time."""
        remembered = self.analysis.other_series.by_key
        own = self.choices_of(key)
        remembered[key] = own.but(view=own.view.but(totals_as=how))
        return {"remembered": [*remembered.values()]}

    @lazy_property
    def description(self) -> Description:
        """What the analysed series is, once it has been converted and derived."""
        description = self.description_of(self.key)
        source = self.analysis.source
        conversion = self.conversion
        if conversion.frequency and not conversion.formula and not conversion.is_undecided:
            description = description.but(aggregation=conversion.how)
        elif source.frequency and source.aggregate and not self.formula_of(self.key):
            how = "sum" if source.aggregate in SUMS else source.aggregate
            if how != "sum" or description.adds_up:  # or else it is a price, and was averaged
                description = description.but(aggregation=how)
        return reduce(sources.description_after, self.analysis.selection.derived, description)

    @lazy_property
    def whole(self) -> pd.Series:
        """The chosen series before the date range is applied."""
        return self.conversion.series

    @lazy_property
    def bounds(self) -> tuple[str | None, str | None]:
        """The date range. Where values were combined, it holds only periods wholly inside it."""
        selection = self.analysis.selection
        source = self.analysis.source
        if not selection.first and not selection.last:
            return None, None
        if selection.coarser:
            finer = self.dated.index
            how: str | None = self.conversion.how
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
        formula = self.conversion.formula
        if formula:
            return unit_of(formula, set(), self.whole)
        unit = self.dataset.units.get(self.key, "")
        return "" if unit == self.source_name else unit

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
        name = data.label(key) if key == own_key else key
        if data is self.dataset or own_key not in data.descriptions:
            return name
        # A file with one measure names its series by their groups alone.
        measure = data.descriptions[own_key].measure
        return name if measure in name else f"{name} · {measure}"

    def conversion_of(self, key: str) -> Conversion:
        """Plan how another series is taken to this one's frequency, if it is finer."""
        if key not in self.catalogue:
            raise AnalysisError(f"The data have no series “{key}”. Remove anything that uses it.")
        if key == self.key:
            return self.conversion
        selection = self.analysis.selection
        terms = self.analysis.model.terms
        is_regressor = any(isinstance(term, Regressor) and term.key == key for term in terms)
        how = None
        if is_regressor and selection.combine_regressors and selection.combine != "auto":
            how = selection.combine
        return self._conversion(key, frequency_name(self.whole.index), how, ())

    def other(self, key: str) -> pd.Series:
        return self.conversion_of(key).series
