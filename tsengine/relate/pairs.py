"""Two series on the periods that they share, in levels and in differences."""

from dataclasses import dataclass

import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import checked, is_constant, seasons_of
from tsengine.data.timeaxis import describe
from tsengine.errors import AnalysisError
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regressors import matched
from tsengine.relate.system import FEWEST_SHARED, logged, shared_span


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
        levels = logged(levels).add_prefix("log ")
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
    table = table.iloc[shared_span(table, {first: y, second: x})]
    if len(table.dropna()) == max(len(y), len(x)):
        return table, ()
    return table, (f"Only the dates that the series share are used: {describe(table[first])}.",)
