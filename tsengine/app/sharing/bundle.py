"""The data that an analysis uses, in a form that JSON holds without loss."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from tsengine import memory
from tsengine.app.analysis.choices import MOST_EXTRAS, MOST_REMEMBERED, Analysis, Source
from tsengine.app.analysis.earlier import EarlierForecast, stored
from tsengine.app.analysis.replacement import series_set_against
from tsengine.app.analysis.sources import Upload, scenario_upload
from tsengine.app.analysis.study import Study, specification_of
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.description import Description, describe
from tsengine.data.files.limits import POINTS, SERIES
from tsengine.data.timeaxis import regularise
from tsengine.data.timeaxis.regular import COUNTER
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record

MOST_NOTES = 1000
BYTES_A_VALUE = 160
Text = Annotated[str, Field(max_length=10_000)]
Step = Annotated[int, Field(gt=0, lt=2**63)]
Scenario = dict[Name, dict[Name, float]]


class Values(Record):
    """One series. `start` is a position, a period of `unit`, or a moment in UTC."""

    name: Text
    index: Literal["positions", "periods", "moments"]
    start: Name
    unit: Name = ""
    zone: str | None = Field(default=None, pattern=r"^[\w+:-]{1,40}(/[\w+-]{1,40}){0,2}$")
    steps: list[Step] = Field(default=[], max_length=POINTS)  # between moments, in `unit`
    values: list[float | None] = Field(min_length=1, max_length=POINTS)
    measured_in: Text = ""
    description: Description | None = None  # if the name and unit would give another
    bank: tuple[Name, Name] | None = None  # indicator and country

    @classmethod
    def of(cls, data: Dataset, key: str) -> "Values":
        y = data[key]
        index = y.index
        fields: dict = {"name": str(y.name), "measured_in": data.units.get(key, "")}
        if data.description(key) != describe(y.name, fields["measured_in"]):
            fields["description"] = data.description(key)
        axis: dict = {"index": "positions", "start": str(index[0])}
        if isinstance(index, pd.PeriodIndex):
            axis |= {"index": "periods", "unit": index.freqstr}
        elif isinstance(index, pd.DatetimeIndex):
            start = index[0].to_datetime64()  # in UTC
            axis = {"index": "moments", "start": str(start), "unit": index.unit}
            axis |= {"zone": index.tz and str(index.tz), "steps": np.diff(index.asi8).tolist()}
        if isinstance(data, BankData):
            axis["bank"] = data.indicators[key], data.countries[key]
        values = [None if math.isnan(value) else value for value in y.tolist()]
        return cls(**fields, **axis, values=values)

    def series(self) -> pd.Series:
        count = len(self.values)
        if self.index == "positions":
            index = pd.RangeIndex(int(self.start), int(self.start) + count, name=COUNTER)
        elif self.index == "periods":
            index = pd.period_range(self.start, periods=count, freq=self.unit)
        else:
            first = pd.DatetimeIndex([self.start]).as_unit(self.unit).to_numpy()
            index = pd.DatetimeIndex(first + np.cumsum([0, *self.steps]))
            if self.zone:
                index = index.tz_localize("UTC").tz_convert(self.zone)
        return regularise(pd.Series(np.array(self.values, float), index, name=self.name))


class Snapshot(Record):
    """A stored copy of some or all of the series in a data set."""

    title: Text
    credit: Text = ""
    notes: list[Text] = Field(default=[], max_length=MOST_NOTES)
    series: dict[Name, Values] = Field(min_length=1, max_length=SERIES)

    def dataset(self) -> Dataset:
        fields: dict = {
            "title": self.title,
            "credit": self.credit,
            "notes": tuple(self.notes),
            "series": {key: values.series() for key, values in self.series.items()},
            "units": {key: values.measured_in for key, values in self.series.items()},
        }
        # JSON leaves defaults out. A copy has every field set, so that none is read from the name.
        fields["descriptions"] = {
            key: values.description.but()
            for key, values in self.series.items()
            if values.description
        }
        codes = {key: values.bank for key, values in self.series.items() if values.bank}
        if len(codes) < len(self.series):
            return Dataset(**fields)
        for key, values in self.series.items():  # release 0.2.0 saved only “Indicator, Country”
            for measure in sorted(self.title.split("; "), key=len):
                country = values.name.removeprefix(f"{measure}, ")
                if country != values.name and not values.description:
                    keys = (("Country", country),)
                    fields["descriptions"][key] = Description(measure=measure, keys=keys)
        indicators = {key: indicator for key, (indicator, _) in codes.items()}
        countries = {key: country for key, (_, country) in codes.items()}
        return BankData(**fields, indicators=indicators, countries=countries)


class Bundle(Record):
    """A snapshot of each source in order, with every series' scenario and last forecast."""

    snapshots: list[Snapshot | None] = Field(default=[], max_length=1 + MOST_EXTRAS)
    scenario: Scenario = Field(default={})
    earlier: EarlierForecast | None = None
    other_scenarios: list[Scenario] = Field(default=[], max_length=MOST_REMEMBERED)
    other_earlier: list[EarlierForecast] = Field(default=[], max_length=MOST_REMEMBERED)

    def by_source(self, analysis: Analysis) -> dict[Source, Snapshot]:
        pairs = zip(analysis.sources, self.snapshots, strict=False)
        return {source: snapshot for source, snapshot in pairs if snapshot}

    def unpack(self, analysis: Analysis) -> tuple[dict[Source, Dataset], dict[str, Upload]]:
        try:
            held = {source: each.dataset() for source, each in self.by_source(analysis).items()}
        except (ValueError, TypeError, KeyError, OverflowError, NotImplementedError) as error:
            raise AnalysisError("The enclosed data are damaged. Ask for a new copy.") from error
        uploads = [scenario_upload(each) for each in (self.scenario, *self.other_scenarios)]
        uploads += [each.upload for each in (self.earlier, *self.other_earlier) if each]
        return held, {upload.digest: upload for upload in uploads}


def others_in_use(analysis: Analysis) -> list[str]:
    """List the regressors of the series on screen, and the series that it is compared with."""
    names = series_set_against(analysis)
    for model in (analysis.model, *analysis.view.pinned):
        names += specification_of(analysis.but(model=model)).other_keys
    return names


def used_keys(study: Study, also: Sequence[str] = ()) -> dict[Source, list[str]]:
    """List, by source, the series that the models, relationships and formulas use.

    `also` are further keys of the main source, each with what its own choices use.
    """
    analysis = study.analysis
    names = others_in_use(analysis)
    for key, own in analysis.other_series.by_key.items():
        if key in also:
            names += others_in_use(analysis.showing(own))
    used = {source: study.given_keys(source, [study.key, *names]) for source in study.datasets}
    # A main series with the same key is kept too, as it decides an added series' name.
    main = study.datasets[analysis.source]
    namesakes = [key for keys in used.values() for key in keys if key in main]
    given = [key for key in also if key in main]
    used[analysis.source] = list(dict.fromkeys([*used[analysis.source], *namesakes, *given]))
    return {source: keys or [next(iter(study.datasets[source]))] for source, keys in used.items()}


def bundle(study: Study, keys: Mapping[Source, list[str]], file_title: str = "") -> Bundle:
    """Bundle these series. A source that is absent from `keys` must be loaded again.

    `file_title` replaces an upload's name, and leaves out its notes, which can quote cells.
    """

    def snapshot(source: Source) -> Snapshot:
        data = study.datasets[source]
        count = sum(len(data[key]) for key in keys[source])
        memory.require(BYTES_A_VALUE * count, f"Saving {count:,} values", "Open a smaller file")
        series = {key: Values.of(data, key) for key in keys[source]}
        if file_title and source.kind == "file":
            return Snapshot(title=file_title, credit=data.credit, series=series)
        notes = list(data.notes[:MOST_NOTES])
        return Snapshot(title=data.title, credit=data.credit, notes=notes, series=series)

    snapshots = [snapshot(source) if source in keys else None for source in study.analysis.sources]
    _, *scenarios = study.analysis.of_every_series("scenario")
    earlier, *others = (stored(study, each) for each in study.analysis.of_every_series("earlier"))
    return Bundle(
        snapshots=snapshots,
        scenario=study.typed_scenario,
        earlier=earlier,
        other_scenarios=[
            json.loads(study.uploads[d].content) for d in scenarios if d in study.uploads
        ],
        other_earlier=[each for each in others if each],
    )


def vintage(study: Study) -> str:
    """Return a fingerprint of the World Bank values in use, or "" if there are none."""
    bank = {source: data for source, data in study.datasets.items() if isinstance(data, BankData)}
    if not bank:
        return ""
    used = used_keys(study)
    series = [data[key] for source, data in bank.items() for key in used[source]]
    content = b"".join(f"{y.index[0]}{y.tolist()}".encode() for y in series)
    return hashlib.sha256(content).hexdigest()[:6]
