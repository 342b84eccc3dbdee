"""Backtests: forecast from a date in the past, and compare with what really happened.

A forecaster is handed only the values before its origin, so nothing later can inform it.
An origin is a count: how many values of the series are used as training data.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from tsengine.arguments import refusal, whole
from tsengine.automatic.specification import Forecaster, forecaster
from tsengine.data.series import FEWEST_VALUES, Period, checked, seasons_of
from tsengine.data.timeaxis import label
from tsengine.errors import AnalysisError
from tsengine.models.base import require_horizon
from tsengine.models.registry import BENCHMARK
from tsengine.results.accuracy import FEWEST_SEPARATE, MEASURES, mean_of, measure, verdict
from tsengine.results.forecast import Forecast
from tsengine.wording import Unit, counted, number

SHORTEST_HISTORY = 8
Progress = Callable[[int, int], object]  # forecasts done, and their total


@dataclass(frozen=True, eq=False)
class Holdout:
    """A forecast from one origin, with the values that followed."""

    history: pd.Series
    actual: pd.Series
    forecast: Forecast  # on the dates of `actual`
    measures: np.ndarray  # a row for each of MEASURES, a column for each date

    @property
    def errors(self) -> pd.Series:
        """The actual values minus the forecast."""
        return (self.actual - self.forecast.centre).rename("error")

    def table(self, level: float = 95) -> pd.DataFrame:
        centre = self.forecast.centre
        interval = self.forecast.interval(level).add_prefix(f"{level:g}% ")
        table = pd.concat([centre.rename(f"Forecast ({centre.name})"), interval], axis=1)
        return table.assign(Actual=self.actual, Error=self.errors)

    @property
    def scores(self) -> pd.Series:
        return _summary(self.measures)

    @property
    def finding(self) -> str:
        return self.finding_in(Unit())

    def finding_in(self, unit: Unit) -> str:
        seen = self.actual.count()
        scores = self.scores
        when = label(self.history.index[-1])
        if isinstance(self.history.index, pd.RangeIndex):
            when = f"step {when}"
        if not seen:
            return f"The values just after {when} are missing, so this forecast cannot be scored."
        inside = round(scores["95% coverage"] * seen / 100)
        error = unit.on_difference(number(scores["MAE"], 3))
        return (
            f"Using the data up to {when}, the forecast missed by {error} on average, and its 95% "
            f"prediction interval contained {inside:,} of the next {counted(seen, 'value')}."
        )


@dataclass(frozen=True, eq=False)
class Backtest:
    """The accuracy of several models over rolling origins."""

    origins: pd.Index  # the last date of each history
    horizon: int
    table: pd.DataFrame  # a row for each model that never failed, the most accurate first
    by_horizon: pd.DataFrame  # mean absolute error: a row for each step, a column for each model
    failures: dict[str, str]
    conclusive: bool  # false when history is too short to tell
    finding: str


def valid_origins(y: pd.Series, horizon: int) -> range:
    """List the origins that leave enough history before them, and the whole horizon after."""
    y = checked(y)
    horizon = require_horizon(horizon)
    enough = int(np.flatnonzero(y.notna())[FEWEST_VALUES - 1]) + 1
    last = len(y) - horizon
    first = max(enough, min(SHORTEST_HISTORY, last))
    if last < first:
        raise AnalysisError(
            f"Holding out {counted(horizon, 'step')} needs at least {enough + horizon:,} values, "
            f"but the series has {len(y):,}. Choose a shorter horizon or a longer series."
        )
    return range(first, last + 1)


def holdout(
    y: pd.Series, model: Forecaster, horizon: int, origin: int | None = None, period: Period = None
) -> Holdout:
    """Hold out the values after one origin, forecast them, and score the forecast.

    Parameters
    ----------
    y : pandas.Series
        The whole series.
    model : callable
        A function from a history and a horizon to a forecast, such as `forecaster` makes.
    horizon : int
        The number of values to hold out.
    origin : int, optional
        The number of values kept as history. By default it is all but the last `horizon`.
    period : float or list of float, optional
        The seasonal periods, which set the scale of MASE. By default they come from the dates.

    Returns
    -------
    Holdout
        It has the `forecast`, the `actual` values, the `errors`, the `scores` and a `finding`.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> print(ts.holdout(y, ts.forecaster("seasonal-naive"), 12).scores["MAE"].round(1))
    47.8
    """
    y = checked(y)
    valid = valid_origins(y, horizon)
    origin = valid[-1] if origin is None else whole("The origin", origin, valid[0], valid[-1])
    return _hold_out(y, _callable(model), int(horizon), origin, period)


def _hold_out(
    y: pd.Series, model: Forecaster, horizon: int, origin: int, period: Period
) -> Holdout:
    history = y.iloc[:origin]
    actual = y.iloc[origin : origin + horizon]
    # A gap just before the origin is forecast too.
    known = history.iloc[: np.flatnonzero(history.notna())[-1] + 1].copy()
    lag = round(seasons_of(known, period).shortest)
    values = known.to_numpy()
    naive_error = float(mean_of(np.abs(values[lag:] - values[:-lag])))
    steps = len(history) - len(known) + len(actual)
    forecast = model(known, steps)
    if len(forecast.index) != steps or not np.isfinite(forecast.quantile(0.975)).all():
        raise AnalysisError(f"The model did not give {steps} finite forecasts. Use another model.")
    forecast = forecast.last(actual.index)
    return Holdout(history, actual, forecast, measure(actual.to_numpy(), forecast, naive_error))


def _callable(model: Forecaster) -> Forecaster:
    if not callable(model):
        raise refusal("The model", 'a forecaster, such as ts.forecaster("ets")', model)
    return model


def rolling(
    y: pd.Series,
    models: Mapping[str, Forecaster],
    horizon: int,
    period: Period = None,
    origins: int = 10,
    progress: Progress | None = None,
    earliest: int = 0,
    parallel: bool = False,
) -> Backtest:
    """Compare models by rolling-origin evaluation, also called time series cross-validation.

    See Tashman (2000), Out-of-sample tests of forecasting accuracy, International Journal of
    Forecasting 16.

    Parameters
    ----------
    y : pandas.Series
        The whole series.
    models : mapping of str to callable
        The forecasters, by name. The naive forecast is added if it is absent.
    horizon : int
        The number of steps to forecast from each origin.
    period : float or list of float, optional
        The seasonal periods. By default they come from the dates.
    origins : int, default 10
        The most origins to use. Every model gets the same ones.
    progress : callable, optional
        Called after each forecast with the number done and the total.
    earliest : int, default 0
        The fewest values that an origin may keep as history.
    parallel : bool, default False
        Whether a second thread takes every other origin. The models must be thread-safe.

    Returns
    -------
    Backtest
        It has a `table` of scores with the most accurate model first, the errors `by_horizon`,
        the reasons for any `failures`, and a `finding`.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> models = {"Seasonal": ts.forecaster("seasonal-naive")}
    >>> ts.rolling_backtest(y, models, 12, origins=3).table.index.tolist()
    ['Seasonal', 'Naive']
    """
    y = checked(y)
    models = {name: _callable(model) for name, model in models.items()}
    if BENCHMARK.title not in models:
        models[BENCHMARK.title] = forecaster(BENCHMARK.key, period)
    horizon = require_horizon(horizon)
    count = whole("The number of origins", origins, 1, 10_000)
    earliest = whole("The earliest origin", earliest, 0, valid_origins(y, horizon)[-1])
    places = _choose_origins(y, horizon, period, count, earliest)
    runs: dict[str, list[np.ndarray]] = {name: [] for name in models}
    failures = {}
    # Origins come first, so that models can share their fits.
    trials: dict[tuple[int, str], Callable[[], Holdout]] = {
        (origin, name): partial(_hold_out, y, model, horizon, origin, period)
        for origin, (name, model) in product(places, models.items())
    }
    with ThreadPoolExecutor(1) as second_thread:
        for key in product(places[1::2] if parallel else (), models):
            trials[key] = second_thread.submit(copy_context().run, trials[key]).result
        for done, ((origin, name), trial) in enumerate(trials.items(), 1):
            try:
                if name not in failures:
                    runs[name].append(trial().measures)
            except (ValueError, ArithmeticError) as error:  # AnalysisError is a ValueError
                failures[name] = f"Using the data up to {label(y.index[origin - 1])}: {error}"
            if progress:
                progress(done, len(trials))
    scored = {name: np.stack(rows, axis=1) for name, rows in runs.items() if name not in failures}
    rows = {name: _summary(measures) for name, measures in scored.items()}
    table = pd.DataFrame(rows, MEASURES).T.sort_values(["MASE", "MAE"], kind="stable")
    errors = {name: scored[name][MEASURES.index("MAE")] for name in table.index}
    steps = pd.RangeIndex(1, horizon + 1, name="steps ahead")
    by_horizon = pd.DataFrame({name: mean_of(error, 0) for name, error in errors.items()}, steps)
    separate = min(len(places), (places[-1] - places[0]) / horizon + 1)
    criterion = MEASURES.index("MASE" if table["MASE"].notna().any() else "MAE")
    ranked = {name: scored[name][criterion] for name in table.index}
    conclusive, finding = verdict(ranked, BENCHMARK.title, separate)
    return Backtest(y.index[places - 1], horizon, table, by_horizon, failures, conclusive, finding)


def _choose_origins(
    y: pd.Series, horizon: int, period: Period, count: int, earliest: int
) -> np.ndarray:
    """Choose origins up to a horizon apart, in the later half and after two seasonal cycles."""
    valid = valid_origins(y, horizon)
    seasonal = [int(2 * m) + 1 for m in seasons_of(y, period).periods if 2 * m < valid[-1]]
    # A little earlier, if that makes room for enough separate test periods.
    half = min(len(y) // 2, max(len(y) // 3, valid[-1] - (FEWEST_SEPARATE - 1) * horizon))
    first = max(valid[0], earliest, half, valid[-1] - (count - 1) * horizon, *seasonal)
    return np.unique(np.linspace(valid[-1], min(first, valid[-1]), count).round().astype(int))


def _summary(measures: np.ndarray) -> pd.Series:
    means = mean_of(measures.reshape(len(MEASURES), -1), 1)
    means[MEASURES.index("RMSE")] **= 0.5
    return pd.Series(means, MEASURES).replace(np.inf, np.nan)
