"""New, revised and removed values in a later version of a series."""

import hashlib
from collections.abc import Mapping

import pandas as pd
from pydantic import Field

from tsengine.app.analysis.sources import within
from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.data.dataset import Dataset
from tsengine.data.timeaxis import frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record
from tsengine.wording import counted, listing, quoted_listing

MOST_OUTLINED = 12  # other series, so that a link stays short


class Outline(Record):
    """A summary of a series, enough to detect later revisions without storing its values."""

    count: int
    last: Name
    frequency: Name
    digest: Name
    others: dict[Name, "Outline"] = Field(default={})  # of the other series in use, by key

    @classmethod
    def of(cls, y: pd.Series) -> "Outline":
        digest = hashlib.sha256(y.fillna(0).to_numpy(float).tobytes()).hexdigest()[:6]
        frequency = frequency_name(y.index)
        return cls(count=len(y), last=str(y.index[-1]), frequency=frequency, digest=digest)

    def begins(self, new: pd.Series) -> bool:
        """Tell whether the new series begins with this one, unrevised."""
        try:
            return Outline.of(within(new, None, self.last)) == self.but(others={})
        except AnalysisError:
            return False

    def change_to(self, data: Dataset, key: str, others: list[str]) -> str:
        """Describe how the new data differ, such as "3 new values, none revised"."""
        new = data[key]
        if frequency_name(new.index) != self.frequency:
            return _extent(new)
        try:
            known = within(new, None, self.last)
        except AnalysisError:  # it begins later, or has dates of another kind
            return _extent(new)
        words = counted(new.count() - known.count(), "new value")
        revised = [
            data.label(other)
            for other, outline in self.others.items()
            if other in data and not outline.begins(data[other])
        ]
        if not self.begins(new):
            words += ", and earlier ones revised or removed"
        elif not revised and set(others) <= {key, *self.others}:
            words += ", none revised"
        if revised:
            words += f". Earlier values of {quoted_listing(revised)} were revised or removed"
        return words


def outline_of(data: Dataset, key: str, in_use: list[str]) -> Outline:
    """Outline a series, together with the others in use."""
    others = [other for other in in_use if other != key][:MOST_OUTLINED]
    outlines = {other: cached(Outline.of)(data[other]) for other in others}
    return cached(Outline.of)(data[key]).but(others=outlines)


def change_between(old: pd.Series, data: Dataset, key: str, others: Mapping[str, pd.Series]) -> str:
    """Describe how the new data differ, such as "3 new values, 1 revised".

    `old` is the earlier version of the series `key`, and `others` are those of the rest in use.
    """
    new = data[key]
    if not on_one_axis(old, new):
        return _extent(new)
    elsewhere = []
    for other, earlier in others.items():
        if other in data and on_one_axis(earlier, data[other]):
            revisions = _revisions(earlier, data[other])
            if revisions:
                elsewhere.append(f"“{data.label(other)}” has {' and '.join(revisions)}")
    added = counted(len(new.dropna().index.difference(old.dropna().index)), "new value")
    words = ", ".join([added, *_revisions(old, new)])
    if elsewhere:
        return f"{words}. Of the other series in use, {listing(elsewhere)}"
    return words if _revisions(old, new) else f"{words}, none revised"


def _revisions(old: pd.Series, new: pd.Series) -> list[str]:
    """Count the old values that were revised or removed, as in ["2 revised", "1 removed"]."""
    old = old.dropna()
    now = new.reindex(old.index)
    counts = {"revised": (now.notna() & (now != old)).sum(), "removed": now.isna().sum()}
    return [f"{count:,} {fate}" for fate, count in counts.items() if count]


def continues(old: pd.Series, new: pd.Series) -> bool:
    """Tell whether `new` is an update of `old`: most shared dates have the same values."""
    if not on_one_axis(old, new):
        return False
    shared = old.dropna().index.intersection(new.index)
    return (old.loc[shared] == new.loc[shared]).sum() > len(shared) / 2


def on_one_axis(old: pd.Series, new: pd.Series) -> bool:
    same_frequency = frequency_name(old.index) == frequency_name(new.index)
    return same_frequency and old.index.dtype == new.index.dtype


def _extent(y: pd.Series) -> str:
    return f"now {counted(y.count(), 'value')}, from {label(y.index[0])} to {label(y.index[-1])}"


def hidden_values_notice(study: Study) -> str:
    """Return a sentence if the chosen last date hides new values, and otherwise ""."""
    if study.analysis.selection.last is None or study.y.index[-1] == study.whole.index[-1]:
        return ""
    end = label(study.y.index[-1])
    return f"The analysis still ends in {end}. To use the new values, change “To” on the Data page."


def unsummed_series_notice(earlier: Study, study: Study) -> str:
    """Return a sentence naming new series that an existing sum leaves out, or ""."""
    sums = [each.name for each in study.analysis.selection.computed if each.operation == "sum"]
    if not sums:
        return ""
    known = set(earlier.dataset)
    added = [study.dataset.label(key) for key in study.dataset if key not in known]
    if not added:
        return ""
    return f"These series are new, so “{sums[0]}” does not include them: {quoted_listing(added)}."


def uncorrected(stamps: tuple[str, ...], old: pd.Series, new: pd.Series) -> tuple[str, ...]:
    """Return the dates marked as missing whose values the new data have not corrected."""
    if not stamps or not on_one_axis(old, new):
        return stamps
    shared = old.index.intersection(new.index)
    corrected = {str(stamp) for stamp in shared[old.loc[shared] != new.loc[shared]]}
    return tuple(stamp for stamp in stamps if stamp not in corrected)
