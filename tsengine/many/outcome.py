"""Forecast and backtest one series of a batch, and gather such outcomes into a table."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.automatic.specification import ForecastPipeline, Others, Scenario, Specification
from tsengine.backtest import holdout
from tsengine.data.series import checked, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.checks import check_residuals
from tsengine.models.lead import regression_of
from tsengine.results.forecast import Forecast
from tsengine.results.growth import Growth, horizon_growth

QUANTILES = {"lower_80": 0.1, "upper_80": 0.9, "lower_95": 0.025, "upper_95": 0.975}
NUMBERS = ["forecast", *QUANTILES, "growth", "mean"]
SHORT_BELOW = 20
LARGE_ERROR = 25  # the sMAPE of the holdout
HISTORY_KEPT = 200
FACTS = ["model", "mase", "smape", "flags", "reason"]
BYTES_A_ROW = 300
NO_NUMBERS = np.full((1, len(NUMBERS)), np.nan)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result for one series, kept small so that thousands are cheap to send and to hold."""

    history: pd.Series | None = None  # the end of the series that was forecast
    dates: pd.Index | None = None
    numbers: np.ndarray | None = None  # a row for each date, a column for each of NUMBERS
    model: str = ""
    errors: tuple[float, float] = (np.nan, np.nan)  # the backtest's MASE and sMAPE
    flags: tuple[str, ...] = ()
    reason: str = ""  # why there is no forecast
    growth: Growth | None = None
    residuals: np.ndarray = field(default_factory=lambda: np.empty(0))  # on the dates of `history`
    floor: float = -np.inf  # the lowest value that the series can have

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.numbers, self.dates, NUMBERS)

    def column(self, name: str) -> np.ndarray:
        assert self.numbers is not None
        return self.numbers[:, NUMBERS.index(name)]

    def moved_to(self, mean: np.ndarray) -> "Outcome":
        """Make this mean the forecast. The bands move with it, unless they lie on the floor."""
        assert self.growth
        own = self.column("mean")
        bands = np.array([self.column(name) for name in QUANTILES])
        bands = np.where(bands > self.floor, bands + mean - own, bands).clip(self.floor)
        growth = self.growth.moved(own, mean)
        numbers = np.column_stack([mean, *bands, growth.per_cent, mean])
        return replace(self, numbers=numbers, growth=growth)


def outcome_of(
    y: pd.Series,
    horizon: int,
    specification: Specification,
    others: Others | None = None,
    scenario: Scenario | None = None,
    is_scored: bool = True,
) -> Outcome:
    """Forecast one series and, if it `is_scored`, backtest it and check its residuals.

    A failure becomes the outcome's reason, so that the rest of a batch goes on.
    """
    try:
        pipeline = ForecastPipeline(specification, checked(y), others or {})
        return _summary(pipeline, pipeline.forecast(horizon, scenario), is_scored)
    except AnalysisError as error:
        return Outcome(reason=str(error))
    except Exception as error:
        logging.getLogger("tsengine").exception("A series of a batch failed")
        return Outcome(reason=f"Fitting the model failed unexpectedly ({type(error).__name__}).")


def _summary(pipeline: ForecastPipeline, result: Forecast, is_scored: bool) -> Outcome:
    y = pipeline.y
    fit = pipeline.fit
    seasons = seasons_of(y, pipeline.specification.period)
    growth = horizon_growth(result, y, seasons, pipeline.assumptions.kind)
    bands = map(result.quantile, QUANTILES.values())
    numbers = [result.centre, *bands, growth.per_cent, result.mean]
    name = fit.name
    if fit.lead is not fit and not regression_of(fit):  # whose terms are in the name already
        name += f", including {fit.lead.name}"
    flags = {"short": y.count() < SHORT_BELOW or bool(seasons.notes), "gaps": y.hasnans}
    mase = smape = np.nan
    if is_scored:
        mase, smape = _backtest(pipeline, len(result.index))
        flags["residuals"] = not check_residuals(fit.lead, seasons.lag).passed
        flags["large error"] = smape > LARGE_ERROR
    history = y.iloc[-HISTORY_KEPT:]
    return Outcome(
        history,
        result.index,
        np.column_stack(numbers),
        pipeline.transform.after(name),
        (mase, smape),
        tuple(flag for flag, raised in flags.items() if raised),
        growth=growth,
        residuals=fit.innovations.reindex(history.index).to_numpy(),
        floor=pipeline.assumptions.lower,
    )


def _backtest(pipeline: ForecastPipeline, horizon: int) -> tuple[float, float]:
    """Return the MASE and sMAPE on a holdout of the horizon, or at most a quarter of the series."""
    steps = min(horizon, len(pipeline.y) // 4)
    forecaster = pipeline.specification.forecaster(pipeline.others)
    try:
        scores = holdout(pipeline.y, forecaster, steps, period=pipeline.specification.period).scores
    except AnalysisError:  # the rest is too short for this model
        return np.nan, np.nan
    return scores["MASE"], scores["sMAPE"]


def outcome_table(outcomes: Mapping[Any, Outcome]) -> pd.DataFrame:
    """Make a row for each series and future date. A failed series gets one row, with the reason."""
    stale = _stale(outcomes)
    facts = []
    blocks = []
    dates = []
    count = 0
    for key, outcome in outcomes.items():
        flags = list(outcome.flags)
        if key in stale:
            flags.append("stale")
        facts.append((key, outcome.model, *outcome.errors, ", ".join(flags), outcome.reason))
        if outcome.numbers is None or outcome.dates is None:
            blocks.append(NO_NUMBERS)
        else:
            blocks.append(outcome.numbers)
            dates.append(
                pd.Series(pd.array(outcome.dates), range(count, count + len(outcome.dates)))
            )
        count += len(blocks[-1])
    memory.require(BYTES_A_ROW * count, "The table of forecasts", "Choose fewer steps or series")
    table = pd.DataFrame(facts, columns=["series", *FACTS])
    table = table.loc[table.index.repeat([len(block) for block in blocks])].reset_index(drop=True)
    table["date"] = pd.concat(dates or [pd.Series(dtype=object)])
    table[NUMBERS] = np.vstack(blocks) if blocks else np.empty((0, len(NUMBERS)))
    return table[["series", "date", *NUMBERS, *FACTS]]


def _stale(outcomes: Mapping[Any, Outcome]) -> set[Any]:
    """Find the series that end before the median end of those with the same kind of dates."""
    ends_by_kind: dict[str, dict] = defaultdict(dict)
    for key, outcome in outcomes.items():
        if outcome.history is not None and outcome.history.index.dtype.kind != "i":
            ends_by_kind[str(outcome.history.index.dtype)][key] = outcome.history.index[-1]
    stale = set()
    for ends in ends_by_kind.values():
        usual = median_high(ends.values())
        stale |= {key for key, end in ends.items() if end < usual}
    return stale
