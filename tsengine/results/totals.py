"""A forecast added up by week, month, quarter or year.

The interval of a total is read from joint sample paths, since the errors of neighbouring dates
neither cancel nor add up in full (Hyndman and Athanasopoulos, Forecasting: Principles and
Practice, 3rd edition, §13.5).
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tsengine.arguments import is_within, one_of, refusal
from tsengine.data.description import AGGREGATION_WORDS, Aggregation, describe
from tsengine.data.kinds import aggregation_of
from tsengine.data.series import LARGEST_VALUE, checked, filled, seasons_of
from tsengine.data.timeaxis import AGGREGATES, coarser_frequencies, frequency_name, future_index
from tsengine.data.timeaxis.days import is_dated, steps_in_days
from tsengine.data.timeaxis.frequencies import periods_of, starts_mid_period
from tsengine.data.timeaxis.keys import date_key
from tsengine.data.timeaxis.spacing import spacing_of
from tsengine.errors import AnalysisError
from tsengine.results.forecast import Forecast, tail_of

BATCHES = 8  # of paths: as many at any horizon, and drawn one at a time to save memory
PATHS_A_BATCH = 500
MOST_FILLED = 0.05  # of a past period's values: with more gaps it has no figure
LONGEST_HOLIDAY = 4  # days
PERIODS_A_YEAR = {
    "yearly": 1,
    "quarterly": 4,
    "monthly": 12,
    "weekly": 52,
    "daily": 52 * 7,  # so that a Monday meets a Monday
    "hourly": 52 * 7 * 24,
}


def totals(
    forecast: Forecast,
    y: pd.Series,
    frequency: str,
    level: float = 95,
    how: Aggregation | None = None,
    target: pd.Series | Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Aggregate a forecast over longer periods, with intervals from joint sample paths.

    Parameters
    ----------
    forecast : Forecast
        The forecast, in the series' own units.
    y : pandas.Series
        The history that it continues.
    frequency : {"yearly", "quarterly", "monthly", "weekly", "daily", "hourly"}
        The periods to aggregate over.
    level : float, default 95
        The level of the intervals, in per cent.
    how : {"sum", "mean", "last"}, optional
        By default flows are summed, levels are averaged, and a running total gives its last value.
        It must be given if the name could be that of a flow or a level, as "Stock sold" could.
    target : pandas.Series or mapping, optional
        A series with future values, such as a budget, or figures by period: {"2025Q3": 9000}.

    Returns
    -------
    pandas.DataFrame
        A row for each period that the history and the forecast cover in full. Beside `total`,
        `lower` and `upper` stand `so_far`, the same figure of the values already known; `gaps`,
        how many past values had to be estimated; and `year_before`, the figure a year earlier.
        The name of the columns' axis says whether these are sums, averages or last values.
        With a `target` come the `gap` to it and the `chance` of reaching it, where it has a figure.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> fan = ts.fit(y, "seasonal-naive").forecast(12)
    >>> ts.totals(fan, y, "yearly")["total"].round().tolist()
    [5714.0]
    """
    y = checked(y)
    tail = tail_of(level)
    require_history(forecast, y)
    one_of("The frequency", frequency, _frequencies(y.index))
    how = checked_aggregation(y, how)
    periods = whole_periods(y.index, forecast.index, frequency)
    if periods.empty:
        raise AnalysisError(
            f"The history and the forecast do not cover a whole {frequency} period. "
            "Forecast further ahead, or choose a shorter period."
        )
    earlier = periods - PERIODS_A_YEAR[frequency]
    past = _past(y, frequency, since=earlier[0])
    known = past.groupby(level=0)["value"]
    gaps = past.groupby(level=0)["is_gap"].sum().reindex(periods, fill_value=0)
    future = periods_of(forecast.index, frequency)
    if how == "last" or frequency == frequency_name(y.index):
        table = forecast.interval(level).assign(total=forecast.mean).groupby(future).last()
        draws = None
    else:
        sums = _sums(forecast, future, gaps.iloc[0], periods[0])
        sums = sums.add(known.sum().reindex(sums.index, fill_value=0), axis=0)
        if how == "mean":
            counts = future.value_counts().add(known.size(), fill_value=0)
            sums = sums.div(counts.reindex(sums.index), axis=0)
        draws = sums.iloc[:, 1:]
        lower, upper = np.quantile(draws, [tail, 1 - tail], axis=1)
        table = pd.DataFrame({"total": sums.iloc[:, 0], "lower": lower, "upper": upper})
    table = table.loc[periods, ["total", "lower", "upper"]]
    table["so_far"] = past.loc[~past["is_gap"], "value"].groupby(level=0).agg(how)
    table["gaps"] = gaps
    table["year_before"] = _finished(past, y, frequency, how).reindex(earlier).to_numpy()
    if target is not None:
        if draws is None:
            draws = pd.DataFrame(forecast.many_paths()).groupby(future).last()
        table["target"] = period_targets(target, periods, frequency, how)
        table["gap"] = table["total"] - table["target"]
        is_reached = draws.loc[periods].ge(table["target"], axis=0)
        table["chance"] = is_reached.mean(axis=1).where(table["target"].notna())
    return table.rename_axis(index="period", columns=AGGREGATION_WORDS[how])


def period_targets(
    target: pd.Series | Mapping[str, float],
    periods: pd.PeriodIndex,
    frequency: str,
    how: Aggregation,
) -> pd.Series:
    """Return the target of each period, or NaN where it has none for the whole period."""
    if isinstance(target, pd.Series):
        target = checked(target)
        if frequency not in _frequencies(target.index):
            return pd.Series(np.nan, periods)
        return past_totals(target, frequency, how).reindex(periods)
    if not isinstance(target, Mapping):
        raise refusal("The target", "a series, or figures by period", target)
    if not all(is_within(value, -LARGEST_VALUE, LARGEST_VALUE) for value in target.values()):
        raise refusal("Each target", "a finite number", target)
    by_key = {date_key(period): value for period, value in target.items()}
    return pd.Series([by_key.get(date_key(period)) for period in periods], periods, float)


def whole_periods(history: pd.Index, ahead: pd.Index, frequency: str) -> pd.PeriodIndex:
    """Return the periods with dates in `ahead` that the two indexes cover from start to end."""
    periods = periods_of(ahead, frequency).unique()
    following = future_index(history, len(ahead) + 1)[-1:]
    partial = list(periods_of(following, frequency))
    if starts_mid_period(history, frequency):
        partial += list(periods_of(history[:1], frequency))
    return periods[~periods.isin(partial)]


def past_totals(y: pd.Series, frequency: str, how: Aggregation) -> pd.Series:
    """Aggregate the history over each finished period. One with many gaps gives NaN."""
    return _finished(_past(y, frequency), y, frequency, how)


def _finished(past: pd.DataFrame, y: pd.Series, frequency: str, how: Aggregation) -> pd.Series:
    groups = past.groupby(level=0)
    figures = groups["value"].agg(how)
    if how == "last":
        figures = figures.mask(groups["is_gap"].last())
    else:
        figures = figures.mask(groups["is_gap"].mean() > MOST_FILLED)
        if starts_mid_period(y.index, frequency):
            figures = figures.drop(periods_of(y.index[:1], frequency), errors="ignore")
    in_progress = periods_of(future_index(y.index, 1), frequency)
    return figures.drop(in_progress, errors="ignore").rename(y.name)


def _frequencies(index: pd.Index) -> list[str]:
    own = frequency_name(index)
    coarser = coarser_frequencies(index)
    return [own, *coarser] if own in PERIODS_A_YEAR else coarser


def require_history(forecast: Forecast, y: pd.Series) -> None:
    """Raise unless `y` has dates, and the forecast continues it."""
    if not isinstance(forecast, Forecast):
        raise AnalysisError("Pass a forecast first, and then the series that it continues.")
    if not is_dated(y.index):
        raise AnalysisError("Totals and adjustments need a series with dates. Give it dates first.")
    if forecast.index[0] != future_index(y.index, 1)[0]:
        raise AnalysisError(
            "The forecast does not start where the series ends. "
            "Pass the history that it was made from."
        )


def checked_aggregation(y: pd.Series, how: Aggregation | None) -> Aggregation:
    if how is None:
        how = aggregation_of(y, describe(y.name))
    if how is None:
        raise AnalysisError(
            f"The name “{y.name}” does not show whether its values add up over time. "
            'Pass how="sum", how="mean" or how="last".',
            "how",
            AGGREGATES,
        )
    one_of("how", how, AGGREGATES)
    return how


def counted_values(y: pd.Series) -> np.ndarray:
    """Return the history as a total counts it: with its gaps filled, and NaN on market holidays."""
    values = filled(y.to_numpy(), seasons_of(y).lag)
    spacing = spacing_of(y.index)
    if not (spacing and spacing.pauses):
        return values
    is_gap = y.isna()
    lengths = is_gap.groupby((~is_gap).cumsum()).transform("sum")
    is_holiday = is_gap & (lengths <= steps_in_days(y.index, LONGEST_HOLIDAY))
    return np.where(is_holiday, np.nan, values)


def _past(y: pd.Series, frequency: str, since: pd.Period | None = None) -> pd.DataFrame:
    """Index the history by period, with gaps filled and marked. Market holidays are dropped."""
    columns = {"value": counted_values(y), "is_gap": y.isna().to_numpy()}
    past = pd.DataFrame(columns, periods_of(y.index, frequency)).dropna()
    return past if since is None else past[past.index >= since]


def _sums(forecast: Forecast, future: pd.PeriodIndex, gaps: int, first: pd.Period) -> pd.DataFrame:
    """Sum the mean by period, and then each of many paths, one a column.

    The `first` period also carries the error of its filled `gaps`.
    """
    alike = min(gaps, (future == first).sum())
    batches = [forecast.mean.groupby(future).sum()]
    for seed in range(BATCHES):
        paths = forecast.paths(PATHS_A_BATCH, seed)
        sums = paths.groupby(future).sum()
        if gaps:
            # Filling so many values is taken to be as hard as forecasting them, by another path.
            errors = paths.sub(forecast.mean, axis=0).iloc[:alike].mean().to_numpy()
            sums.loc[first] += gaps * np.roll(errors, 1)
        batches.append(sums)
    return pd.DataFrame(np.column_stack(batches), sums.index)
