"""Series on the dates that they share: a `Pair` to compare, or a `System` to model together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import checked, filled, is_constant, require_positive, seasons_of
from tsengine.data.timeaxis import describe, future_index
from tsengine.errors import AnalysisError
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regressors import matched
from tsengine.wording import listing

FEWEST_SHARED = 10
MOST_SERIES = 8
Several: TypeAlias = pd.DataFrame | Mapping[str, pd.Series]


@dataclass(frozen=True, eq=False)
class Pair:
    levels: pd.DataFrame  # y, then x, under their names; logged if that was asked for
    needed: tuple[int, int]  # the differences that each needs, beyond a seasonal one
    order: int
    lag: int
    season: int  # the lag of a seasonal difference, or 1 for none
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, str]:
        return self.levels.columns[0], self.levels.columns[1]

    @property
    def y(self) -> pd.Series:
        """The first series, whose length the cache uses to estimate a result's size."""
        return self.levels.iloc[:, 0]

    @property
    def scale(self) -> str:
        """The differencing in words, such as "second differences" or "lag-2 differences"."""
        return scale_in_words(self.order, self.season, self.lag)

    @property
    def changes(self) -> pd.DataFrame:
        """The levels after the chosen differences."""
        table = self.levels
        if self.season > 1:
            table = table.diff(self.season).iloc[self.season :]
        for _ in range(self.order):
            table = table.diff(self.lag).iloc[self.lag :]
        count = len(table.dropna())
        if count < FEWEST_SHARED // 2:
            raise AnalysisError(
                f"In {self.scale}, only {count} values are left. Take fewer differences."
            )
        for name in table:
            if is_constant(table[name].to_numpy(), self.levels[name].abs().max()):
                raise AnalysisError(
                    f"In {self.scale}, “{name}” never varies, so nothing can be related to it. "
                    "Choose fewer differences, or another series."
                )
        return table


def scale_in_words(order: int, season: int, lag: int = 1) -> str:
    """Name `order` differences at `lag`, taken after a seasonal one unless `season` is 1."""
    steps = []
    if order and lag == 1:
        steps.append("first differences" if order == 1 else "second differences")
    elif order:
        steps.append(f"lag-{lag} differences" if order == 1 else f"second lag-{lag} differences")
    if season > 1:
        steps.append("seasonal differences")
    return " of ".join(steps) or "levels"


def pair(
    y: pd.Series,
    x: pd.Series,
    order: int | None = None,
    lag: int = 1,
    logs: bool = False,
    seasonal: bool | None = None,
) -> Pair:
    """Align two series and difference them `order` times, by default as often as either needs.

    By default a seasonal difference comes first if either is strongly seasonal, because two
    unrelated seasonal patterns look related.
    """
    levels, notes = _shared(checked(y), checked(x))
    if logs:
        levels = _logged(levels).add_prefix("log ")
    lag = whole("The lag of a difference", lag, 1, LONGEST_LAG)
    rows = levels.to_numpy().T
    period = seasons_of(levels.iloc[:, 0]).lag
    if seasonal is None:
        seasonal = lag != period and any(seasonal_differences_needed(row, period) for row in rows)
        if seasonal:
            notes += ("A seasonal difference is taken first, to remove strong seasonality.",)
    season = period if seasonal else 1
    first, second = (differences_needed(row, int(season > 1), season) for row in rows)
    order = max(first, second) if order is None else whole("The order of differencing", order, 0, 2)
    return Pair(levels, (first, second), order, lag, season, notes)


def _shared(y: pd.Series, x: pd.Series) -> tuple[pd.DataFrame, tuple[str, ...]]:
    first = "y" if y.name is None else str(y.name)
    second = "x" if x.name is None else str(x.name)
    if first == second:
        second += " (second)"
    table = pd.DataFrame({first: y, second: matched(x, y.index, second)[1]})
    table = table.where(table.notna().all(axis=1), axis=0)
    table = table.iloc[_shared_span(table, {first: y, second: x})]
    if len(table.dropna()) == max(len(y), len(x)):
        return table, ()
    return table, (f"Only the dates that the series share are used: {describe(table[first])}.",)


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
    span = _shared_span(known, columns)
    known = known.iloc[span.start :]
    if logs:
        known = _logged(known)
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


def _shared_span(table: pd.DataFrame, originals: Mapping[str, pd.Series]) -> slice:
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


def _logged(table: pd.DataFrame) -> pd.DataFrame:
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
