"""Two series on the periods that they share, in levels and in differences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import checked, is_constant, require_positive, seasons_of
from tsengine.data.timeaxis import describe
from tsengine.errors import AnalysisError
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regressors import matched

FEWEST_SHARED = 10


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
    def scale(self) -> str:
        """Such as "second differences" or "lag-2 differences"."""
        ordinal = ("", "first " * (self.lag == 1), "second ")[self.order]
        plain = f"{ordinal}{f'lag-{self.lag} ' * (self.lag > 1)}differences" * (self.order > 0)
        seasonal = "seasonal differences" * (self.season > 1)
        return " of ".join(filter(None, [plain, seasonal])) or "levels"

    @property
    def changes(self) -> pd.DataFrame:
        """The levels after the chosen differences."""
        table = self.levels
        for lag in [self.season] * (self.season > 1) + [self.lag] * self.order:
            table = table.diff(lag).iloc[lag:]
        if (count := len(table.dropna())) < FEWEST_SHARED // 2:
            raise AnalysisError(
                f"In {self.scale}, only {count} values are left. Choose a lower order or lag."
            )
        for name in table:
            if is_constant(table[name].to_numpy(), self.levels[name].abs().max()):
                raise AnalysisError(
                    f"In {self.scale}, {name} never varies, so nothing can be related to it. "
                    "Choose fewer differences, or another series."
                )
        return table


def pair(
    y: pd.Series,
    x: pd.Series,
    order: int | None = None,
    lag: int = 1,
    logs: bool = False,
    seasonal: bool | None = None,
) -> Pair:
    """Difference `order` times at `lag`; by default, as often as either series needs.

    By default a seasonal difference comes first if either has a strong season, because two
    unrelated seasons look related.
    """
    levels, notes = _shared(checked(y), checked(x))
    if logs:
        for name in levels:
            require_positive(levels[name], f"The log of {name}")
        levels = np.log(levels).add_prefix("log ")
    lag, rows = whole("The lag of a difference", lag, 1, LONGEST_LAG), levels.to_numpy().T
    period = seasons_of(levels.iloc[:, 0]).lag
    if seasonal is None:
        seasonal = lag != period and any(seasonal_differences_needed(row, period) for row in rows)
        notes += ("A strong season is removed first, by a seasonal difference.",) * seasonal
    season = period if seasonal else 1
    first, second = (differences_needed(row, int(season > 1), season) for row in rows)
    order = max(first, second) if order is None else whole("The order", order, 0, 2)
    return Pair(levels, (first, second), order, lag, season, notes)


def _shared(y: pd.Series, x: pd.Series) -> tuple[pd.DataFrame, tuple[str, ...]]:
    first, second = ("y" if y.name is None else str(y.name)), "x" if x.name is None else str(x.name)
    second += " (second)" * (first == second)
    table = pd.DataFrame({first: y, second: matched(x, y.index, second)[1]})
    complete = table.notna().all(axis=1)
    seen = np.flatnonzero(complete)
    if len(seen) < FEWEST_SHARED:
        raise AnalysisError(
            f"Relating two series needs at least {FEWEST_SHARED} shared dates, and there are "
            f"{len(seen)}: {first} is {describe(y)}; {second} is {describe(x)}. "
            "Choose series that overlap for longer."
        )
    table = table.where(complete, axis=0).iloc[seen[0] : seen[-1] + 1]
    for name in table:
        if is_constant(table[name].to_numpy()):
            raise AnalysisError(f"{name} never varies on the shared dates. Choose another series.")
    note = f"Only the dates that both series have are used: {describe(table[first])}."
    return table, (note,) * (len(seen) < max(len(y), len(x)))
