"""A forecast added up by week, month, quarter or year.

The interval of a total is read from joint sample paths, since the errors of neighbouring dates
neither cancel nor add up in full (Hyndman and Athanasopoulos, Forecasting: Principles and
Practice, 3rd edition, §13.5).
"""

import numpy as np
import pandas as pd

from tsengine.arguments import one_of
from tsengine.data.description import AGGREGATION_WORDS, Aggregation, describe
from tsengine.data.kinds import aggregation_of
from tsengine.data.series import checked, filled, seasons_of
from tsengine.data.timeaxis import AGGREGATES, coarser_frequencies, frequency_name, future_index
from tsengine.data.timeaxis.days import is_dated, steps_in_days
from tsengine.data.timeaxis.frequencies import periods_of, starts_mid_period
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

    Returns
    -------
    pandas.DataFrame
        A row for each period that the history and the forecast cover in full. Beside `total`,
        `lower` and `upper` stand `so_far`, the same figure of the values already known; `gaps`,
        how many past values had to be estimated; and `year_before`, the figure a year earlier.
        The name of the columns' axis says whether these are sums, averages or last values.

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
    _check_arguments(forecast, y, frequency)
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
    periods = whole_periods(y.index, forecast.index, frequency)
    if periods.empty:
        raise AnalysisError(
            f"The history and the forecast cover no {frequency} period in full. "
            "Forecast further ahead, or choose a shorter period."
        )
    earlier = periods - PERIODS_A_YEAR[frequency]
    past = _past(y, frequency, since=earlier[0])
    known = past.groupby(level=0)["value"]
    gaps = past.groupby(level=0)["is_gap"].sum().reindex(periods, fill_value=0)
    future = periods_of(forecast.index, frequency)
    if how == "last" or frequency == frequency_name(y.index):
        table = forecast.interval(level).assign(total=forecast.mean).groupby(future).last()
    else:
        table = _sums(forecast, future, tail, gaps.iloc[0], periods[0])
        table = table.add(known.sum().reindex(table.index, fill_value=0), axis=0)
        if how == "mean":
            counts = future.value_counts().add(known.size(), fill_value=0)
            table = table.div(counts.reindex(table.index), axis=0)
    table = table.loc[periods, ["total", "lower", "upper"]]
    table["so_far"] = past.loc[~past["is_gap"], "value"].groupby(level=0).agg(how)
    table["gaps"] = gaps
    table["year_before"] = _finished(past, y, frequency, how).reindex(earlier).to_numpy()
    return table.rename_axis(index="period", columns=AGGREGATION_WORDS[how])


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


def _check_arguments(forecast: Forecast, y: pd.Series, frequency: str) -> None:
    if not isinstance(forecast, Forecast):
        raise AnalysisError("Pass a forecast first, and then the series that it continues.")
    if not is_dated(y.index):
        raise AnalysisError("Totals need a series with dates. Give it dates first.")
    own = frequency_name(y.index)
    offered = coarser_frequencies(y.index)
    if own in PERIODS_A_YEAR:
        offered.insert(0, own)
    one_of("The frequency", frequency, offered)
    if forecast.index[0] != future_index(y.index, 1)[0]:
        raise AnalysisError(
            "The forecast does not start where the series ends. "
            "Pass the history that it was made from."
        )


def _past(y: pd.Series, frequency: str, since: pd.Period | None = None) -> pd.DataFrame:
    """Index the history by period, with gaps filled and marked. Market holidays are dropped."""
    is_gap = y.isna()
    values = filled(y.to_numpy(), seasons_of(y).lag)
    periods = periods_of(y.index, frequency)
    past = pd.DataFrame({"value": values, "is_gap": is_gap.to_numpy()}, periods)
    spacing = spacing_of(y.index)
    if spacing and spacing.pauses:
        lengths = is_gap.groupby((~is_gap).cumsum()).transform("sum")
        is_holiday = is_gap & (lengths <= steps_in_days(y.index, LONGEST_HOLIDAY))
        past = past[~is_holiday.to_numpy()]
    return past if since is None else past[past.index >= since]


def _sums(
    forecast: Forecast, future: pd.PeriodIndex, tail: float, gaps: int, first: pd.Period
) -> pd.DataFrame:
    """Sum the forecast by period. The `first` also carries the error of its filled `gaps`."""
    alike = min(gaps, (future == first).sum())
    batches = []
    for seed in range(BATCHES):
        paths = forecast.paths(PATHS_A_BATCH, seed)
        sums = paths.groupby(future).sum()
        if gaps:
            # Filling so many values is taken to be as hard as forecasting them, by another path.
            errors = paths.sub(forecast.mean, axis=0).iloc[:alike].mean().to_numpy()
            sums.loc[first] += gaps * np.roll(errors, 1)
        batches.append(sums)
    lower, upper = np.quantile(np.hstack(batches), [tail, 1 - tail], axis=1)
    total = forecast.mean.groupby(future).sum()
    return pd.DataFrame({"total": total, "lower": lower, "upper": upper})
