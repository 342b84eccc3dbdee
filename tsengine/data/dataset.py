"""The `Dataset` that every source returns: named series, with their units and credit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from tsengine.data.description import TOTAL, Description, describe
from tsengine.lazy import lazy_property


class Subject(NamedTuple):
    """What a series measures and for whom, as in its `Description`."""

    measure: str  # empty if the source names only the keys, as with a column for each country
    keys: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset(Mapping[str, pd.Series]):
    """A mapping of key to series. The `name` of each series is the label that users see."""

    title: str
    series: Mapping[str, pd.Series]
    units: Mapping[str, str] = field(default_factory=dict)  # axis titles, by key
    descriptions: Mapping[str, Description] = field(default_factory=dict)  # what the source knows
    credit: str = ""
    notes: tuple[str, ...] = ()
    _described: dict[str, Description] = field(default_factory=dict, init=False)
    _cache: dict[str, pd.Series] = field(default_factory=dict, init=False)

    def name(self, key: str) -> str:
        return str(self[key].name)

    def label(self, key: str) -> str:
        """Return the part of a series' name that tells it from the others."""
        return self.name(key).removeprefix(f"{self.title}, ")

    def description(self, key: str) -> Description:
        """Return what a series is: what its source says, and the rest from its name and unit."""
        if key not in self._described:
            given = self.descriptions.get(key)
            self._described[key] = describe(self[key].name, self.units.get(key, ""), given)
        return self._described[key]

    @lazy_property
    def subjects(self) -> dict[str, Subject]:
        """The measure and keys of every series. A file gives them without building its series."""
        found = {}
        for key in self:
            given = self.descriptions.get(key, Description())
            is_label = given.keys or re.fullmatch(TOTAL, key)
            if is_label and given.measure in ("", key):
                found[key] = Subject("", given.keys)
            else:
                found[key] = Subject(given.measure or str(self[key].name), given.keys)
        return found

    @lazy_property
    def measures(self) -> dict[str, list[str]]:
        """The series of each measure that is given by keys, such as by country."""
        members = defaultdict(list)
        for key, subject in self.subjects.items():
            members[subject.measure].append(key)
        keyed = {subject.measure for subject in self.subjects.values() if subject.keys}
        return {measure: keys for measure, keys in members.items() if measure in keyed}

    def cached_series(self, key: str) -> pd.Series:
        """Return a series and cache it, since a file would otherwise rebuild it on every click."""
        if key not in self._cache:
            self._cache[key] = self[key]
        return self._cache[key]

    def __getitem__(self, key: str) -> pd.Series:
        return self.series[key]

    def __contains__(self, key: object) -> bool:
        return key in self.series  # without building the series

    def __iter__(self) -> Iterator[str]:
        return iter(self.series)

    def __len__(self) -> int:
        return len(self.series)

    def __repr__(self) -> str:
        return f"<Dataset {self.title!r}: {len(self)} series, starting with {list(self)[:5]}>"
