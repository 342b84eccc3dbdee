"""What a worker does with one series: forecast it, test the forecast, and flag doubts."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.automatic.specification import Modelled, Scenario, Specification
from tsengine.backtest import holdout
from tsengine.data.series import checked, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.checks import check_residuals

QUANTILES = {"lower_80": 0.1, "upper_80": 0.9, "lower_95": 0.025, "upper_95": 0.975}
NUMBERS = ["forecast", *QUANTILES, "growth"]
SHORT_BELOW = 20
HISTORY_KEPT = 200


class Assignment(NamedTuple):
    """How one series is to be forecast."""

    modelled: Modelled
    scenario: Scenario | None = None


Planner = Callable[[pd.Series], Assignment]


@dataclass(frozen=True, eq=False)
class Outcome:
    """Only what tables and charts need, so that thousands are cheap to send and to hold."""

    history: pd.Series | None = None  # the end of the series that was modelled
    dates: pd.Index | None = None
    numbers: np.ndarray | None = None  # a row for each date, a column for each of NUMBERS
    model: str = ""
    errors: tuple[float, float] = (np.nan, np.nan)  # the backtest's MASE and sMAPE
    flags: tuple[str, ...] = ()
    reason: str = ""  # why there is no forecast


def automatic(y: pd.Series) -> Assignment:
    return Assignment(Modelled(Specification(), checked(y)))


def outcome_of(y: pd.Series, horizon: int, plan: Planner) -> Outcome:
    """Never raises: one series must not stop the rest."""
    try:
        return _described(plan(y), horizon)
    except AnalysisError as error:
        return Outcome(reason=str(error))
    except Exception as error:
        logging.getLogger("tsengine").exception("A series of a batch failed")
        return Outcome(reason=f"Modelling failed unexpectedly ({type(error).__name__}).")


def _described(assignment: Assignment, horizon: int) -> Outcome:
    modelled = assignment.modelled
    y = modelled.y
    fit = modelled.fit
    result = modelled.forecast(horizon, assignment.scenario)
    seasons = seasons_of(y, modelled.recipe.period)
    centre = result.quantile(0.5)
    numbers = [centre, *map(result.quantile, QUANTILES.values()), _growth(y, centre, seasons.lag)]
    name = fit.name if fit.lead is fit else f"{fit.name} with {fit.lead.name}"
    flags = {
        "short": y.count() < SHORT_BELOW or bool(seasons.notes),
        "gaps": y.hasnans,
        "residuals": not check_residuals(fit.lead, seasons.lag).passed,
    }
    return Outcome(
        y.iloc[-HISTORY_KEPT:],
        result.index,
        np.column_stack(numbers),
        modelled.transform.after(name),
        _backtest(modelled, horizon),
        tuple(flag for flag, raised in flags.items() if raised),
    )


def _growth(y: pd.Series, centre: np.ndarray, lag: int) -> np.ndarray:
    """Per cent on the last value of the same season, where that is positive."""
    bases = np.resize(y.to_numpy()[-lag:], len(centre))
    return 100 * (centre / np.where(bases > 0, bases, np.nan) - 1)


def _backtest(modelled: Modelled, horizon: int) -> tuple[float, float]:
    """Holds back the horizon, but no more than a quarter of the series."""
    steps = min(horizon, len(modelled.y) // 4)
    again = modelled.recipe.forecaster(modelled.others)
    try:
        scores = holdout(modelled.y, again, steps, period=modelled.recipe.period).scores
    except AnalysisError:  # the rest is too short for this model
        return np.nan, np.nan
    return scores["MASE"], scores["sMAPE"]
