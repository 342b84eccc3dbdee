"""The terms of a regression: plain validated values, each of which makes its own columns."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, real, refusal, whole, wholes
from tsengine.explore.cycles import UNITS, season_numbers, season_unit
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regression import calendar
from tsengine.models.regressors import fourier
from tsengine.wording import listing

Columns = dict[str, np.ndarray]
POWERS = ("t", "t²", "t³", "t⁴", "t⁵")
TAKEN_NAMES = re.compile(r"mean|drift|intercept|t|lag \d+|s?(ar|ma)\d+")
MOST_PAIRS = 50
DECAY_RANGE, USUAL_DECAY = (0.01, 0.99), 0.7
FADED = 4000  # steps, after which the slowest decay is below rounding; and powers are costly
KINDS = {
    "pulse": "Pulse at",
    "step": "Step from",
    "ramp": "Ramp from",
    "temporary": "Temporary change from",
    "gradual": "Gradual change from",
}
TRANSFORMS = {
    "none": "{}",
    "log": "log {}",
    "difference": "change in {}",
    "log difference": "change in log {}",
    "returns": "% change in {}",
}


def _settle(term: object, **fields: object) -> None:
    for name, value in fields.items():
        object.__setattr__(term, name, value)


@dataclass(frozen=True)
class Trend:
    """Powers of t, which is 1 at the first value. After `broken_at`, the slope changes."""

    degree: int = 1
    broken_at: str | None = None

    def __post_init__(self) -> None:
        date = None if self.broken_at is None else calendar.checked_date(self.broken_at)
        _settle(self, degree=whole("A trend's degree", self.degree, 1, len(POWERS)), broken_at=date)

    @property
    def label(self) -> str:
        names = {1: "Linear trend", 2: "Quadratic trend", 3: "Cubic trend"}
        broken = f", broken at {calendar.date_label(self.broken_at)}" if self.broken_at else ""
        return names.get(self.degree, f"Trend of degree {self.degree}") + broken

    def columns(self, index: pd.Index) -> Columns:
        t = np.arange(1.0, len(index) + 1)
        columns = {name: t**power for power, name in enumerate(POWERS[: self.degree], 1)}
        if self.broken_at:
            since = np.maximum(t - 1 - calendar.position_of(self.broken_at, index), 0)
            columns[f"t after {calendar.date_label(self.broken_at)}"] = since
        return columns


@dataclass(frozen=True)
class Waves:
    """Sine and cosine pairs that go round 1, 2, … `pairs` times in each period."""

    period: float
    pairs: int = 1

    def __post_init__(self) -> None:
        period = real("A period", self.period, 2, 1_000_000)
        most = min(MOST_PAIRS, int(period // 2))
        _settle(self, period=period, pairs=whole("The number of pairs", self.pairs, 1, most))

    @property
    def label(self) -> str:
        pairs = f", {self.pairs} pairs" if self.pairs > 1 else ""
        return f"Sine and cosine of period {self.period:g}{pairs}"

    def columns(self, index: pd.Index) -> Columns:
        harmonics = tuple((self.period, k + 1) for k in range(self.pairs))
        return fourier(harmonics, np.arange(1.0, len(index) + 1))


@dataclass(frozen=True)
class SeasonDummies:
    """A dummy for each season but the first, against which the others are measured."""

    period: int

    def __post_init__(self) -> None:
        _settle(self, period=whole("The period of season dummies", self.period, 2, LONGEST_LAG))

    @property
    def label(self) -> str:
        return f"Season dummies of period {self.period}"

    def columns(self, index: pd.Index) -> Columns:
        unit = season_unit(index, self.period)
        numbers = season_numbers(index, unit, self.period)
        return {
            calendar.seasons_label(unit, (number,), self.period): 1.0 * (numbers == number)
            for number in np.unique(numbers)[1:]
        }


@dataclass(frozen=True)
class Dummy:
    """1 in the chosen months, quarters, weekdays (Monday is 1) or positions in `period`."""

    unit: str
    members: tuple[int, ...]
    period: int | None = None

    def __post_init__(self) -> None:
        unit = one_of("A dummy's unit", self.unit, (*UNITS, "position"))
        period = whole("The period", self.period, 2, 10_000) if unit == "position" else None
        members = wholes(f"The {unit}s", self.members, 1, period or len(UNITS[unit]))
        _settle(self, unit=unit, members=members, period=period)

    @property
    def label(self) -> str:
        return f"Dummy for {calendar.seasons_label(self.unit, self.members, self.period)}"

    def columns(self, index: pd.Index) -> Columns:
        chosen = np.isin(season_numbers(index, self.unit, self.period), self.members)
        return {calendar.seasons_label(self.unit, self.members, self.period): 1.0 * chosen}


@dataclass(frozen=True)
class Regressor:
    """Another series, by its key, transformed and then taken at each of the lags."""

    key: str
    lags: tuple[int, ...] = (0,)
    transform: str = "none"

    def __post_init__(self) -> None:
        if not (isinstance(self.key, str) and 0 < len(self.key) <= 500):
            raise refusal("A series' key", "text of 1 to 500 characters", self.key)
        transform = one_of("A regressor's transform", self.transform, TRANSFORMS)
        lags = wholes("The lags", self.lags, 0, LONGEST_LAG)
        _settle(self, key=str(self.key), lags=lags, transform=transform)

    @property
    def label(self) -> str:
        lags = f" at lag{'s' * (len(self.lags) > 1)} {listing(self.lags)}"
        return TRANSFORMS[self.transform].format(self.key) + lags * (self.lags != (0,))

    @property
    def is_change(self) -> bool:
        return self.transform not in ("none", "log")

    @property
    def needs_positive(self) -> bool:
        return self.transform not in ("none", "difference")

    def lagged(self, values: np.ndarray) -> Columns:
        """Along the last axis, which must begin early enough for every lag."""
        if "log" in self.transform:
            values = np.log(values)
        if self.is_change:
            before = np.roll(values, 1, -1)
            values = 100 * (values / before - 1) if self.transform == "returns" else values - before
        name = TRANSFORMS[self.transform].format(self.key)
        name += " (series)" * bool(TAKEN_NAMES.fullmatch(name))
        return {name + f", lag {lag}" * (lag > 0): np.roll(values, lag, -1) for lag in self.lags}


@dataclass(frozen=True)
class Intervention:
    """An event at a date. A temporary or gradual change estimates `decay` unless it is given."""

    kind: str
    date: str
    decay: float | None = None

    def __post_init__(self) -> None:
        kind = one_of("An intervention's kind", self.kind, KINDS)
        _settle(self, kind=kind, date=calendar.checked_date(self.date))
        if self.decay is not None:
            if not self.decays:
                raise refusal(f"The decay rate of a {kind}", "left out", self.decay)
            _settle(self, decay=real("A decay rate", self.decay, *DECAY_RANGE))

    @property
    def decays(self) -> bool:
        return self.kind in ("temporary", "gradual")

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind]} {calendar.date_label(self.date)}"

    def columns(self, index: pd.Index) -> Columns:
        since = np.arange(len(index)) - calendar.position_of(self.date, index)
        return {self.label: shape(self.kind, since, self.decay or USUAL_DECAY)}


def shape(kind: str, since: np.ndarray, decay: float = USUAL_DECAY) -> np.ndarray:
    """An intervention of size 1, `since` steps after its date."""
    begun, age = 1.0 * (since >= 0), np.maximum(since, 0)
    if kind in ("temporary", "gradual"):
        left = np.power(decay, age, out=np.zeros(len(age)), where=(since >= 0) & (since < FADED))
        return left if kind == "temporary" else begun - decay * left
    return begun * {"pulse": age == 0, "step": 1, "ramp": age + 1}[kind]


Term = Trend | Waves | SeasonDummies | Dummy | Regressor | Intervention
TERM_TYPES: dict[str, type[Term]] = {kind.__name__: kind for kind in Term.__args__}
