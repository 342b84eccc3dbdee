"""The `Dataset` that every source returns: named series, with their units and credit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from tsengine.data.description import Description, describe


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

    def label(self, key: str) -> str:
        """Return the part of a series' name that tells it from the others."""
        return str(self[key].name).removeprefix(f"{self.title}, ")

    def description(self, key: str) -> Description:
        """Return what a series is: what its source says, and the rest from its name and unit."""
        if key not in self._described:
            given = self.descriptions.get(key)
            self._described[key] = describe(self[key].name, self.units.get(key, ""), given)
        return self._described[key]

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
