"""Several series aligned on one calendar, for a VAR or Johansen's test."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from tsengine.data.series import checked, filled, is_constant, require_positive, seasons_of
from tsengine.data.timeaxis import describe, future_index
from tsengine.errors import AnalysisError
from tsengine.models.regressors import matched
from tsengine.wording import listing

FEWEST_SHARED = 10
MOST_SERIES = 8
Several: TypeAlias = pd.DataFrame | Mapping[str, pd.Series]


@dataclass(frozen=True, eq=False)
class System:
    known: pd.DataFrame  # from the first date that all have to the last that any has
    shared: pd.DataFrame  # up to the last date that all have, with its gaps filled
    logs: bool  # whether both tables hold logs
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return list(self.known.columns)

    @property
    def in_original_units(self) -> pd.DataFrame:
        return np.exp(self.known) if self.logs else self.known

    @property
    def y(self) -> pd.Series:
        """The first series, whose length the cache uses to estimate a result's size."""
        return self.known.iloc[:, 0]


def system(table: Several, logs: bool = False) -> System:
    columns = _columns(table)
    latest = _latest(columns)
    known = pd.DataFrame({name: matched(y, latest, name)[1] for name, y in columns.items()}, latest)
    span = shared_span(known, columns)
    known = known.iloc[span.start :]
    if logs:
        known = logged(known)
    shared = known.iloc[: span.stop - span.start]

    notes = []
    if len(shared) < max(map(len, columns.values())):
        dates = describe(shared.iloc[:, 0])
        notes.append(f"The model is fitted to the dates that all the series share: {dates}.")
    gapped = shared.columns[shared.isna().any()]
    if len(gapped):
        notes.append(f"Missing values in {listing(gapped)} were interpolated for this model.")
        period = seasons_of(shared.iloc[:, 0]).lag
        shared = shared.apply(lambda y: filled(y.to_numpy(), period))
    return System(known, shared, logs, tuple(notes))


def shared_span(table: pd.DataFrame, originals: Mapping[str, pd.Series]) -> slice:
    """Return the rows from the first complete one to the last, if they are enough to analyse."""
    complete = np.flatnonzero(table.notna().all(axis=1))
    if len(complete) < FEWEST_SHARED:
        each = "; ".join(f"“{name}” is {describe(y)}" for name, y in originals.items())
        raise AnalysisError(
            f"The series need at least {FEWEST_SHARED} shared dates, and there are "
            f"{len(complete)}: {each}. Choose series that overlap for longer."
        )
    span = slice(complete[0], complete[-1] + 1)
    for name, y in table.iloc[span].items():
        if is_constant(y.to_numpy()):
            raise AnalysisError(f"“{name}” never varies on the shared dates. Choose another.")
    return span


def logged(table: pd.DataFrame) -> pd.DataFrame:
    for name in table:
        require_positive(table[name], f"The log of {name}")
    return np.log(table)


def _columns(table: Several) -> dict[str, pd.Series]:
    if not isinstance(table, pd.DataFrame | Mapping):
        raise AnalysisError("Pass a table with one series in each column, or series by name.")
    pairs = list(table.items())
    if not 2 <= len(pairs) <= MOST_SERIES:
        raise AnalysisError(
            f"A model of several series needs 2 to {MOST_SERIES} of them, not {len(pairs):,}."
        )
    columns = {str(name): checked(y) for name, y in pairs}
    if len(columns) < len(pairs):
        raise AnalysisError("Two of the series have the same name. Give each a different name.")
    return columns


def _latest(columns: dict[str, pd.Series]) -> pd.Index:
    """Return the dates of the series that ends last."""
    (_, latest), *others = columns.items()
    for name, y in others:
        if not np.isnan(matched(y, future_index(latest.index, len(y)), name)[1]).all():
            latest = y
    return latest.index
