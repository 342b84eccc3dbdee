"""New, revised and removed values in a later version of a series."""

import hashlib

import pandas as pd

from tsengine.app.analysis.sources import within
from tsengine.app.analysis.study import Study
from tsengine.data.timeaxis import frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record
from tsengine.wording import counted, quoted_listing


class Outline(Record):
    """A summary of a series, enough to detect later revisions without storing its values."""

    count: int
    last: Name
    frequency: Name
    digest: Name

    @classmethod
    def of(cls, y: pd.Series) -> "Outline":
        digest = hashlib.sha256(y.fillna(0).to_numpy(float).tobytes()).hexdigest()[:6]
        frequency = frequency_name(y.index)
        return cls(count=len(y), last=str(y.index[-1]), frequency=frequency, digest=digest)

    def begins(self, new: pd.Series) -> bool:
        """Tell whether the new series begins with this one, unrevised."""
        try:
            return Outline.of(within(new, None, self.last)) == self
        except AnalysisError:
            return False

    def change_to(self, new: pd.Series) -> str:
        """Describe how the new series differs, such as "3 new values, none revised"."""
        if frequency_name(new.index) != self.frequency:
            return _extent(new)
        try:
            known = within(new, None, self.last)
        except AnalysisError:  # it begins later, or has dates of another kind
            return _extent(new)
        added = counted(new.count() - known.count(), "new value")
        if self.begins(new):
            return f"{added}, none revised"
        return f"{added}, and earlier ones revised or removed"


def change_between(old: pd.Series, new: pd.Series) -> str:
    """Describe how the new series differs from the old, such as "3 new values, 1 revised"."""
    if not _on_one_axis(old, new):
        return _extent(new)
    old = old.dropna()
    new = new.dropna()
    shared = old.index.intersection(new.index)
    revised = int((old.loc[shared] != new.loc[shared]).sum())
    parts = [counted(len(new) - len(shared), "new value")]
    parts.append(f"{revised:,} revised" if revised else "none revised")
    if len(old) > len(shared):
        parts.append(f"{len(old) - len(shared):,} removed")
    return ", ".join(parts)


def continues(old: pd.Series, new: pd.Series) -> bool:
    """Tell whether `new` is an update of `old`: most shared dates have the same values."""
    if not _on_one_axis(old, new):
        return False
    shared = old.dropna().index.intersection(new.index)
    return (old.loc[shared] == new.loc[shared]).sum() > len(shared) / 2


def _on_one_axis(old: pd.Series, new: pd.Series) -> bool:
    same_frequency = frequency_name(old.index) == frequency_name(new.index)
    return same_frequency and old.index.dtype == new.index.dtype


def _extent(y: pd.Series) -> str:
    return f"now {counted(y.count(), 'value')}, from {label(y.index[0])} to {label(y.index[-1])}"


def hidden_values_notice(study: Study) -> str:
    """Return a sentence if the chosen last date hides new values, and otherwise ""."""
    if study.analysis.selection.last is None or study.y.index[-1] == study.whole.index[-1]:
        return ""
    return f"The analysis still ends in {label(study.y.index[-1])}: move “To” on the Data page."


def unsummed_series_notice(earlier: Study, study: Study) -> str:
    """Return a sentence naming new series that an existing sum leaves out, or ""."""
    sums = [each.name for each in study.analysis.selection.computed if each.operation == "sum"]
    if not sums:
        return ""
    known = set(earlier.dataset)
    added = [study.dataset.label(key) for key in study.dataset if key not in known]
    if not added:
        return ""
    return f"New in the data, and so not part of “{sums[0]}”: {quoted_listing(added)}."


def uncorrected(stamps: tuple[str, ...], old: pd.Series, new: pd.Series) -> tuple[str, ...]:
    """Return the dates marked as missing whose values the new data have not corrected."""
    if not stamps or not _on_one_axis(old, new):
        return stamps
    shared = old.index.intersection(new.index)
    corrected = {str(stamp) for stamp in shared[old.loc[shared] != new.loc[shared]]}
    return tuple(stamp for stamp in stamps if stamp not in corrected)
