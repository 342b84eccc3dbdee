"""The term for another series, with its transform, lags, square and geometric decay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, Literal

import numpy as np

from tsengine.arguments import one_of, real, refusal, set_frozen_fields, wholes
from tsengine.data.series import filled
from tsengine.errors import AnalysisError
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.ols import lagged
from tsengine.models.regressors import Columns
from tsengine.models.terms.intervention import DECAY_RANGE, DEFAULT_DECAY
from tsengine.wording import listing

ESTIMATE: Final = "estimate"
BURN_IN = 500  # a decaying regressor uses up to this many values from before the series starts
LONGEST_NAME = 500
TAKEN_NAMES = re.compile(r"mean|drift|intercept|t|lag \d+|s?(ar|ma)\d+")
TRANSFORMS = {
    "none": "{}",
    "log": "log {}",
    "difference": "change in {}",
    "log difference": "change in log {}",
    "returns": "% change in {}",
}


@dataclass(frozen=True)
class Regressor:
    """Another series as a term of a regression, transformed and then lagged.

    Parameters
    ----------
    key : str
        The series' key in the model's `others`. Its values are matched by date.
    lags : sequence of int, default (0,)
        The lags at which it enters.
    transform : {"none", "log", "difference", "log difference", "returns"}, default "none"
        What is done to the series first. Returns are in per cent.
    decay : float or "estimate", optional
        The rate at which each value's effect dies away, in a geometric distributed lag (Koyck,
        1954, Distributed Lags and Investment Analysis).
    squared : bool, default False
        Whether its square enters too, at each lag, so that the effect can be curved.
    name : str, optional
        What tables and sentences call the series. The default is its key.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Regressor("price", lags=(0, 1), transform="log").label
    'log price at lags 0 and 1'
    """

    key: str
    lags: tuple[int, ...] = (0,)
    transform: str = "none"
    decay: float | Literal["estimate"] | None = None
    squared: bool = False
    name: str | None = field(default=None, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        key = _text("A series' key", self.key)
        transform = one_of("A regressor's transform", self.transform, TRANSFORMS)
        lags = wholes("The lags", self.lags, 0, LONGEST_LAG)
        set_frozen_fields(self, key=key, lags=lags, transform=transform)
        if self.decay not in (None, ESTIMATE):
            what = f"A decay rate other than “{ESTIMATE}”"
            set_frozen_fields(self, decay=real(what, self.decay, *DECAY_RANGE))
        if not isinstance(self.squared, bool):
            raise refusal("A regressor's `squared`", "True or False", self.squared)
        if self.squared and self.decays:
            raise AnalysisError("A regressor can have a square or a decaying effect, but not both.")
        if self.name is not None:
            set_frozen_fields(self, name=_text("A series' name", self.name))

    @property
    def series_name(self) -> str:
        return self.name or self.key

    @property
    def transformed_name(self) -> str:
        return TRANSFORMS[self.transform].format(self.series_name)

    @property
    def label(self) -> str:
        label = self.transformed_name + (" and its square" if self.squared else "")
        if self.lags != (0,):
            label += f" at {lags_in_words(self.lags)}"
        return f"{label}, decaying" if self.decays else label

    @property
    def decays(self) -> bool:
        return self.decay is not None

    @property
    def rate(self) -> float:
        """The given decay rate, or else the starting value for its estimate."""
        if self.decay == ESTIMATE:
            return DEFAULT_DECAY
        return float(self.decay or 0)

    @property
    def is_change(self) -> bool:
        return self.transform not in ("none", "log")

    @property
    def needs_positive(self) -> bool:
        return self.transform not in ("none", "difference")

    @property
    def lookback(self) -> int:
        """The number of earlier values that the term needs."""
        steps = self.lags[-1]
        if self.is_change:
            steps += 1
        if self.decays:
            steps += BURN_IN
        return steps

    def column_name(self, lag: int, power: int = 1) -> str:
        name = self.transformed_name
        if TAKEN_NAMES.fullmatch(name):
            name += " (series)"
        if power == 2:
            name += ", squared"
        if lag:
            name += f", lag {lag}"
        return f"{name}, decaying" if self.decays else name

    def lagged(self, values: np.ndarray) -> Columns:
        """Build the column for each lag, along the last axis. `values` must start early enough."""
        column = self.transformed(values)
        if self.decays:
            column = np.where(np.isnan(column), np.nan, self._distributed_lag(values))
        powers = (1, 2) if self.squared else (1,)
        return {self.column_name(k, p): lagged(column**p, k) for k in self.lags for p in powers}

    def transformed(self, values: np.ndarray) -> np.ndarray:
        if "log" in self.transform:
            values = np.log(values)
        if self.transform == "returns":
            return 100 * (values / lagged(values, 1) - 1)
        if self.is_change:
            return values - lagged(values, 1)
        return values

    def _distributed_lag(self, values: np.ndarray) -> np.ndarray:
        """Compute sₜ = xₜ + rate · sₜ₋₁. Gaps are filled, and the first value extends back."""
        from scipy.signal import lfilter

        if np.isnan(values).all():
            return values
        if np.isnan(values).any():
            values = np.apply_along_axis(filled, -1, values)
        x = np.nan_to_num(self.transformed(values))
        first = x[..., :1]
        return lfilter([1.0], [1.0, -self.rate], x - first) + first / (1 - self.rate)


def _text(what: str, value: object) -> str:
    if not (isinstance(value, str) and 0 < len(value) <= LONGEST_NAME):
        raise refusal(what, f"text of 1 to {LONGEST_NAME} characters", value)
    return str(value)


def lags_in_words(lags: Sequence[int]) -> str:
    noun = "lags" if len(lags) > 1 else "lag"
    return f"{noun} {listing(lags)}"
