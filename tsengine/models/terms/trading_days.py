"""Trading-day and Easter regressors for monthly data, and a test for whether they matter."""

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
MOST_MONTHS = 240  # only this many of the latest months are tested
SIGNIFICANCE = (
    1e-5  # the p-value needed: the errors' model is only assumed, so 5% would be too lenient
)
THETA = 0.5  # the MA coefficients of that airline model
SEASONAL_THETA = 0.6


@dataclass(frozen=True)
class TradingDays:
    """A regression term for trading days, leap days and Easter in monthly data.

    It takes no parameters. Six columns count each weekday in the month, less the Sundays.

    Examples
    --------
    >>> import tsengine as ts
    >>> import pandas as pd
    >>> months = pd.period_range("2024-01", periods=3, freq="M")
    >>> ts.TradingDays().columns(months)["extra Monday"].tolist()
    [1.0, 0.0, -1.0]
    """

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
    """Run F tests of all the columns and of Easter alone, after an airline-model filter."""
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
    seasonal = np.where(steps % MONTHS, 0, SEASONAL_THETA ** (steps // MONTHS))
    weights = np.convolve(THETA**steps, seasonal)[: len(steps)]
    target, *regressors = (np.convolve(row, weights)[: len(steps)] for row in rows)
    design = np.transpose(regressors)
    if np.ptp(rows[0]) <= 1e-9 * np.ptp(scaled) or np.linalg.matrix_rank(design) < len(columns):
        return False
    rss = _residual_sum_of_squares(target, design)
    freedom = len(target) - len(columns)
    gains = {
        len(columns): float(target @ target) - rss,
        1: _residual_sum_of_squares(target, design[:, :-1]) - rss,
    }
    variance = max(rss, 1e-300) / freedom
    return any(
        fdtrc(count, freedom, gain / count / variance) < SIGNIFICANCE
        for count, gain in gains.items()
    )


def _residual_sum_of_squares(target: np.ndarray, design: np.ndarray) -> float:
    errors = target - design @ np.linalg.lstsq(design, target)[0]
    return float(errors @ errors)
