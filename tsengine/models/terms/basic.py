"""The trend and seasonal terms of a regression.

See Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, §7.4.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, real, set_frozen_fields, whole, wholes
from tsengine.data.timeaxis.keys import checked_date, date_label, position_of
from tsengine.explore.cycles import UNITS, season_numbers, season_unit
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regressors import Columns, Harmonics, fourier

POWERS = ("t", "t²", "t³", "t⁴", "t⁵")
TREND_NAMES = {1: "Linear trend", 2: "Quadratic trend", 3: "Cubic trend"}
MOST_PAIRS = 50


@dataclass(frozen=True)
class Trend:
    """A polynomial trend in t, where t is 1 at the first value.

    Parameters
    ----------
    degree : int, default 1
        The highest power of t, up to 5.
    broken_at : str, optional
        The date of a knot, after which the slope changes. Add another `Trend` for another knot.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.least_squares(ts.example("huron")["level"], [ts.Trend()])
    >>> print(fit.coefficients.at["t", "estimate"].round(3))
    -0.024
    """

    degree: int = 1
    broken_at: str | None = None

    def __post_init__(self) -> None:
        if self.broken_at is not None:
            set_frozen_fields(self, broken_at=checked_date(self.broken_at))
        set_frozen_fields(self, degree=whole("A trend's degree", self.degree, 1, len(POWERS)))

    @property
    def label(self) -> str:
        name = TREND_NAMES.get(self.degree, f"Trend of degree {self.degree}")
        if self.broken_at:
            return f"{name} with a knot at {date_label(self.broken_at)}"
        return name

    def columns(self, index: pd.Index) -> Columns:
        t = np.arange(1.0, len(index) + 1)
        columns = {name: t**power for power, name in enumerate(POWERS[: self.degree], 1)}
        if self.broken_at:
            since = np.maximum(t - 1 - position_of(self.broken_at, index), 0)
            columns[f"t after {date_label(self.broken_at)}"] = since
        return columns


@dataclass(frozen=True)
class Waves:
    """Fourier terms: the sine and cosine of 2πkt / period, for k from 1 to `pairs`.

    Parameters
    ----------
    period : float
        The length of the season in steps, which need not be whole.
    pairs : int, default 1
        The number of sine and cosine pairs, up to half the period and at most 50.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Waves(12, pairs=2).label
    'Fourier terms of period 12, 2 pairs'
    """

    period: float
    pairs: int = 1

    def __post_init__(self) -> None:
        period = real("A period", self.period, 2, 1_000_000)
        most = min(MOST_PAIRS, int(period // 2))
        set_frozen_fields(
            self, period=period, pairs=whole("The number of pairs", self.pairs, 1, most)
        )

    @property
    def label(self) -> str:
        pairs = f", {self.pairs} pairs" if self.pairs > 1 else ""
        return f"Fourier terms of period {self.period:g}{pairs}"

    @property
    def harmonics(self) -> Harmonics:
        return tuple((self.period, cycles) for cycles in range(1, self.pairs + 1))

    def columns(self, index: pd.Index) -> Columns:
        return fourier(self.harmonics, np.arange(1.0, len(index) + 1))


@dataclass(frozen=True)
class SeasonDummies:
    """A dummy variable for each season but the first, against which the others are measured.

    Parameters
    ----------
    period : int
        The number of seasons, such as 12 for months.

    Examples
    --------
    >>> import tsengine as ts
    >>> len(ts.SeasonDummies(12).columns(ts.example("airline")["passengers"].index))
    11
    """

    period: int

    def __post_init__(self) -> None:
        set_frozen_fields(
            self, period=whole("The period of seasonal dummies", self.period, 2, LONGEST_LAG)
        )

    @property
    def label(self) -> str:
        return f"Seasonal dummies of period {self.period}"

    def columns(self, index: pd.Index) -> Columns:
        unit = season_unit(index, self.period)
        numbers = season_numbers(index, unit, self.period)
        return {
            _seasons_label(unit, (number,), self.period): (numbers == number).astype(float)
            for number in np.unique(numbers)[1:]
        }


@dataclass(frozen=True)
class Dummy:
    """A dummy variable that is 1 in the chosen seasons and 0 in the others.

    Parameters
    ----------
    unit : {"month", "quarter", "weekday", "position"}
        What the seasons are.
    members : sequence of int
        The chosen seasons, counted from 1. Monday is weekday 1.
    period : int, optional
        The length of the cycle, which only "position" needs.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Dummy("position", (1, 2), period=5).label
    'Dummy for position 1, 2 of 5'
    """

    unit: str
    members: tuple[int, ...]
    period: int | None = None

    def __post_init__(self) -> None:
        unit = one_of("A dummy's unit", self.unit, (*UNITS, "position"))
        period = whole("The period", self.period, 2, 10_000) if unit == "position" else None
        members = wholes(f"The {unit}s", self.members, 1, period or len(UNITS[unit]))
        set_frozen_fields(self, unit=unit, members=members, period=period)

    @property
    def label(self) -> str:
        return f"Dummy for {_seasons_label(self.unit, self.members, self.period)}"

    def columns(self, index: pd.Index) -> Columns:
        is_chosen = np.isin(season_numbers(index, self.unit, self.period), self.members)
        name = _seasons_label(self.unit, self.members, self.period)
        return {name: is_chosen.astype(float)}


def _seasons_label(unit: str, members: tuple[int, ...], period: int | None) -> str:
    if unit == "position":
        return f"position {', '.join(map(str, members))} of {period}"
    return ", ".join(UNITS[unit][member - 1] for member in members)
