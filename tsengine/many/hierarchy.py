"""Forecasts of grouped series, which add up from the parts to the total."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from tsengine.arguments import one_of
from tsengine.data.description import Description
from tsengine.data.series import FEWEST_VALUES, checked, filled, seasons_of
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property
from tsengine.many.batch import Batch
from tsengine.many.outcome import QUANTILES, Outcome, outcome_table
from tsengine.many.reconciliation import minimum_trace

Group = tuple[Hashable, ...]  # a label for each key, or ALL where that key is summed
Method = Literal["mint", "bottom-up"]
ALL = "All"
MOST_KEYS = 5
MOST_LATE = 3  # steps: a part that has been silent for longer has closed
COLUMNS = ["date", "forecast", *QUANTILES]


@dataclass(frozen=True)
class Hierarchy:
    """Parts with a label for each key, such as a region and a product, and all their sums."""

    keys: tuple[Hashable, ...]
    parts: tuple[Group, ...]

    @lazy_property
    def levels(self) -> dict[tuple[Hashable, ...], dict[Group, tuple[int, ...]]]:
        """The positions of each group's parts, by the keys that its level keeps, total first."""
        levels = {}
        for count in range(len(self.keys) + 1):
            for kept in combinations(self.keys, count):
                members = defaultdict(list)
                for position, part in enumerate(self.parts):
                    labels = zip(self.keys, part, strict=True)
                    group = tuple(label if key in kept else ALL for key, label in labels)
                    members[group].append(position)
                levels[kept] = {group: tuple(found) for group, found in members.items()}
        return levels

    @lazy_property
    def members(self) -> dict[Group, tuple[int, ...]]:
        return {group: found for level in self.levels.values() for group, found in level.items()}

    @lazy_property
    def finest(self) -> dict[Group, Group]:
        """The group that is forecast for each, since nested keys give one series several names."""
        last = {found: group for group, found in self.members.items()}
        return {group: last[found] for group, found in self.members.items()}

    @lazy_property
    def sums(self) -> list[Group]:
        """The distinct groups of more than one part."""
        distinct = dict.fromkeys(self.finest.values())
        return [group for group in distinct if len(self.members[group]) > 1]

    def histories(self, table: pd.DataFrame) -> dict[Group, pd.Series]:
        """Make the history of each sum, and of each part that cannot be forecast as it stands.

        `table` has a column for each part. A part is zero before it opens and after it closes.
        Its other missing values are estimated, unless all parts lack that date.
        """
        lag = seasons_of(checked(table.sum(axis=1, min_count=1))).lag
        table = table.sort_index()
        table = table.loc[table.first_valid_index() : table.last_valid_index()]
        values = table.to_numpy(float, na_value=np.nan, copy=True)
        is_known = ~np.isnan(values)
        starts = {}
        for part, column in zip(self.parts, values.T, strict=True):
            known = np.flatnonzero(~np.isnan(column))
            first, end = (known[0], known[-1] + 1) if len(known) else (0, 0)
            if len(column) - end > MOST_LATE:
                starts[part] = end
            elif end < len(column) or len(known) < FEWEST_VALUES:
                starts[part] = first
                end = len(column)
            column[first:end] = filled(column[first:end], lag)
        values = np.nan_to_num(values)
        values[~is_known.any(axis=1)] = np.nan
        for group in self.sums:
            starts[group] = is_known[:, self.members[group]].any(axis=1).argmax()
        found = {}
        for group, start in starts.items():
            y = pd.Series(values[:, self.members[group]].sum(axis=1), table.index)
            found[group] = y.iloc[min(start, len(y) - FEWEST_VALUES) :]
        return found

    def reconciled(self, own: Mapping[Group, Outcome], method: Method) -> dict[Group, Outcome]:
        """Move the forecast of each sum and part to means that add up."""
        groups = [*self.sums, *self.parts]
        outcomes = [own[group] for group in groups]
        for group, outcome in zip(groups, outcomes, strict=True):
            name = " · ".join(map(str, group))
            if outcome.dates is None:
                raise AnalysisError(f"“{name}” has no forecast to add up. {outcome.reason}")
            if not outcome.dates.equals(outcomes[0].dates):
                raise AnalysisError(f"“{name}” ends on another date. Give all the same last date.")
        summing = sparse.lil_array((len(self.sums), len(self.parts)))
        for row, group in enumerate(self.sums):
            summing[row, self.members[group]] = 1
        means = np.array([outcome.column("mean") for outcome in outcomes])
        parts = means[len(self.sums) :]
        if method == "mint" and self.sums:
            widths = [each.column("upper_95")[0] - each.column("lower_95")[0] for each in outcomes]
            latest_first = [pd.Series(each.residuals[::-1]) for each in outcomes]
            residuals = pd.concat(latest_first, axis=1).to_numpy().T
            parts = minimum_trace(means, summing.tocsr(), np.array(widths), residuals)
            parts = np.maximum(parts, [[own[part].floor] for part in self.parts])
        means = np.vstack([summing @ parts, parts])
        return {group: own[group].moved_to(mean) for group, mean in zip(groups, means, strict=True)}


def forecast_hierarchy(
    table: pd.DataFrame,
    horizon: int,
    method: Method = "mint",
    executor: Executor | None = None,
    description: Description | None = None,
) -> pd.DataFrame:
    """Forecast the parts of a total and all their subtotals, so that the forecasts add up.

    Every group gets the automatic forecast. The means are then reconciled, and each group's bands
    move with its mean.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each date and a column for each part. The columns have one level for each key,
        such as region and product. Keys may be crossed or nested.
    horizon : int
        The number of steps ahead.
    method : {"mint", "bottom-up"}, default "mint"
        Minimum trace reconciliation with a shrunk covariance, or the sums of the parts' own means.
    executor : concurrent.futures.Executor, optional
        Where to run, as in `forecast_many`.
    description : Description, optional
        What the series measure. It must be something that adds up.

    Returns
    -------
    pandas.DataFrame
        A row for each group and date. Each key has a column, which holds "All" where that key is
        summed. Then come `date`, `forecast` (the reconciled mean) and the 80% and 95% bands.

    Examples
    --------
    >>> import pandas as pd
    >>> import tsengine as ts
    >>> from concurrent.futures import ThreadPoolExecutor
    >>> seats = pd.DataFrame({"front": [8, 9, 7, 9, 8], "rear": [4, 3, 4, 5, 4]})
    >>> with ThreadPoolExecutor(1) as executor:
    ...     table = ts.forecast_hierarchy(seats.rename_axis(columns="seat"), 1, executor=executor)
    >>> table["seat"].tolist()
    ['All', 'front', 'rear']
    """
    one_of("The method", method, get_args(Method))
    hierarchy = _hierarchy_of(table)
    description = description or Description()
    if not (isinstance(description, Description) and description.adds_up):
        raise AnalysisError("Pass a ts.Description of something that adds up, unlike a price.")
    series = {part: table.iloc[:, i].rename(None) for i, part in enumerate(hierarchy.parts)}
    series |= hierarchy.histories(table)
    batch = Batch(series, horizon, dict.fromkeys(series, description), is_scored=False)
    batch.finish(executor)
    outcomes = hierarchy.reconciled(batch.outcomes, method)
    rows = outcome_table({group: outcomes[same] for group, same in hierarchy.finest.items()})
    labels = pd.DataFrame(rows["series"].tolist(), columns=list(hierarchy.keys))
    return labels.join(rows[COLUMNS])


def _hierarchy_of(table: pd.DataFrame) -> Hierarchy:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise AnalysisError("Pass a DataFrame with a row for each date and a column for each part.")
    if any(dtype.kind not in "iuf" for dtype in table.dtypes):
        raise AnalysisError("Every column must hold numbers. Put the dates in the index.")
    labels = table.columns.to_frame(index=False)
    keys = [f"level_{i}" if key is None else key for i, key in enumerate(table.columns.names)]
    if len(keys) > MOST_KEYS:
        raise AnalysisError(f"The columns may have up to {MOST_KEYS} levels. Add some up first.")
    if len({*keys, *COLUMNS}) < len(keys) + len(COLUMNS):
        raise AnalysisError(f"Give each level a name of its own, other than {', '.join(COLUMNS)}.")
    if not table.columns.is_unique or labels.isna().any(axis=None):
        raise AnalysisError("Give each column a label at every level, and no two the same labels.")
    if labels.isin([ALL]).any(axis=None):
        raise AnalysisError(f"The label “{ALL}” stands for a sum. Pass only the parts.")
    return Hierarchy(tuple(keys), tuple(labels.itertuples(index=False, name=None)))
