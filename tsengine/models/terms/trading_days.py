"""Months differ in their weekdays, and Easter moves between them: a term, and a test for it."""

from calendar import day_name
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from tsengine.data.series import filled
from tsengine.data.timeaxis.days import days_covered, is_monthly, weekday_of
from tsengine.errors import AnalysisError
from tsengine.models.regressors import Columns
from tsengine.models.terms.special_days import easter_share

MONTHS = 12
FEWEST_MONTHS = 60
MOST_MONTHS = 240  # the latest, which are tested
CLEAR = 1e-5  # a p-value: the errors' model is only a guess, so the usual 5% would be far too kind
SMOOTHING = 0.5  # of that guess, the airline model
SEASONAL_SMOOTHING = 0.6


@dataclass(frozen=True)
class TradingDays:
    """For monthly data: how many more of each weekday than Sundays, leap days, and Easter."""

    @property
    def label(self) -> str:
        return "Trading days and Easter"

    def columns(self, index: pd.Index) -> Columns:
        if not is_monthly(index):
            raise AnalysisError("Trading days are a term for monthly series only. Leave it out.")
        first, last = days_covered(index)
        lengths = last - first + 1
        has_fifth = (np.arange(7)[:, None] - weekday_of(first)) % 7 < lengths - 28
        extra = has_fifth[:6].astype(float) - has_fifth[6]
        columns = {f"extra {day_name[day]}": extra[day] for day in range(6)}
        return columns | {
            "leap day": (lengths == 29).astype(float),
            "Easter": easter_share(first, last),
        }


def has_trading_days(y: pd.Series) -> bool:
    """By F tests of all the columns and of Easter alone, after filtering by the airline model."""
    if len(y) < FEWEST_MONTHS or not is_monthly(y.index):
        return False
    y = y.iloc[-MOST_MONTHS:]
    if y.isna().mean() > 0.2:
        return False
    columns = TradingDays().columns(y.index)
    values = filled(y.to_numpy(), MONTHS)
    scaled = np.log(values) if values.min() > 0 else values
    rows = np.diff([scaled, *columns.values()])
    rows = rows[:, MONTHS:] - rows[:, :-MONTHS]
    steps = np.arange(rows.shape[1])
    seasonal = np.where(steps % MONTHS, 0, SEASONAL_SMOOTHING ** (steps // MONTHS))
    weights = np.convolve(SMOOTHING**steps, seasonal)[: len(steps)]
    target, *regressors = (np.convolve(row, weights)[: len(steps)] for row in rows)
    design = np.transpose(regressors)
    if np.ptp(rows[0]) <= 1e-9 * np.ptp(scaled) or np.linalg.matrix_rank(design) < len(columns):
        return False
    left = _unexplained(target, design)
    freedom = len(target) - len(columns)
    gains = {
        len(columns): float(target @ target) - left,
        1: _unexplained(target, design[:, :-1]) - left,
    }
    variance = max(left, 1e-300) / freedom
    return any(
        fdtrc(count, freedom, gain / count / variance) < CLEAR for count, gain in gains.items()
    )


def _unexplained(target: np.ndarray, design: np.ndarray) -> float:
    errors = target - design @ np.linalg.lstsq(design, target)[0]
    return float(errors @ errors)
