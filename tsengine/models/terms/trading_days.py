"""Trading days in monthly data, and tests for whether they and moving feasts matter."""

from calendar import day_name
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz
from scipy.special import fdtrc

from tsengine.data.holidays import EASTER, moving_feasts, years_of
from tsengine.data.series import filled, robust_sd
from tsengine.data.timeaxis.days import days_covered, is_monthly, weekday_of
from tsengine.errors import AnalysisError
from tsengine.models.ols import partial_out
from tsengine.models.regressors import Columns
from tsengine.models.terms.special_days import BEFORE_EASTER, Events, Feast, Holidays

MONTHS = 12
FEWEST_MONTHS = 60
FEWEST_FOR_FEASTS = 36
MOST_MONTHS = 240  # only this many of the latest months are tested
SIGNIFICANCE = 1e-5  # the errors' model is only assumed, so 5% would be too lenient
THETA = 0.5  # the MA coefficients of that airline model
SEASONAL_THETA = 0.6
WINDOWS = (0, 7, 14, 21, 30)  # the numbers of days that are tried on each side of a feast
MOST_FEASTS = 3
LARGEST_ERROR = 4.0  # in standard deviations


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
            EASTER: BEFORE_EASTER.shares(first, last),
        }


def has_trading_days(y: pd.Series) -> bool:
    """Run F tests of all the columns and of Easter alone, after an airline-model filter."""
    y = y.iloc[-MOST_MONTHS:]
    if not _is_testable(y, FEWEST_MONTHS):
        return False
    target, design = _filtered(y, TradingDays().columns(y.index).values())
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return False
    all_columns = _p_value(target, design, design.shape[1])
    return min(all_columns, _p_value(target, design, 1)) < SIGNIFICANCE


def detect_feasts(y: pd.Series, terms: tuple[object, ...]) -> tuple[Feast, ...]:
    """Find the windows around a named calendar's feasts that matter, by forward selection."""
    y = y.iloc[-MOST_MONTHS:]
    code = next((term.code for term in terms if isinstance(term, Holidays)), None)
    is_chosen = any(isinstance(term, Feast) for term in terms)
    if not code or is_chosen or not _is_testable(y, FEWEST_FOR_FEASTS):
        return ()
    first, last = days_covered(y.index)
    names = moving_feasts(code, years_of(first))
    feasts = [Feast(n, code, a, b) for n, a, b in product(names, WINDOWS, WINDOWS) if a or b]
    target, candidates = _filtered(y, (feast.shares(first, last) for feast in feasts))
    dated = [term for term in terms if isinstance(term, Holidays | Events | TradingDays)]
    _, design = _filtered(y, (x for term in dated for x in term.columns(y.index).values()))
    found: list[Feast] = []
    while len(found) < MOST_FEASTS:
        left, errors = partial_out(design, candidates), partial_out(design, target)
        effects = left * (errors @ left) / (np.sum(left**2, axis=0) + 1e-9)
        # Absolute errors choose and clipped ones test, so that a lockdown is no feast.
        best = np.abs(errors[:, None] - effects).sum(axis=0).argmin()
        design = np.column_stack([design, candidates[:, best]])
        limit = LARGEST_ERROR * robust_sd(errors)
        if _p_value(errors.clip(-limit, limit), design, 1) >= SIGNIFICANCE:
            break
        found.append(feasts[best])
    return tuple(found)


def _is_testable(y: pd.Series, fewest: int) -> bool:
    return len(y) >= fewest and is_monthly(y.index) and y.isna().mean() <= 0.2


def _filtered(y: pd.Series, columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Apply the filter that turns an airline model into white noise to `y` and to the columns."""
    values = filled(y.to_numpy(), MONTHS)
    scaled = np.log(values) if values.min() > 0 else values
    rows = np.diff([scaled, *columns])
    rows = rows[:, MONTHS:] - rows[:, :-MONTHS]
    if np.ptp(rows[0]) <= 1e-9 * np.ptp(scaled):  # only rounding errors are left
        rows[0] = 0
    steps = np.arange(rows.shape[1])
    seasonal = np.where(steps % MONTHS, 0, SEASONAL_THETA ** (steps // MONTHS))
    weights = np.convolve(THETA**steps, seasonal)[: len(steps)]
    filtered = np.tril(toeplitz(weights)) @ rows.T
    return filtered[:, 0], filtered[:, 1:]


def _p_value(target: np.ndarray, design: np.ndarray, count: int) -> float:
    """Run an F test of the last `count` columns."""
    rss = np.sum(partial_out(design, target) ** 2)
    gain = max(np.sum(partial_out(design[:, :-count], target) ** 2) - rss, 0)
    freedom = max(len(target) - design.shape[1], 1)
    return fdtrc(count, freedom, gain / count / (max(rss, 1e-300) / freedom))
