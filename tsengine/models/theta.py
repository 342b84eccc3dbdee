"""The Theta method: simple smoothing, plus half of the straight-line trend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, filled, seasons_of
from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.seasonal import adjusted
from tsengine.models.smoothing import SIMPLE, SmoothingFit, smoothing
from tsengine.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class ThetaFit(OwnPastFit):
    y: pd.Series
    simple: SmoothingFit
    drift: float
    level: float
    errors: np.ndarray
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return "Theta"

    @property
    def lost_degrees(self) -> int:
        return 1

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates(
            {"alpha": self.simple.alpha, "drift": self.drift, "last level": self.level}
        )

    @property
    def description(self) -> str:
        return (
            f"The forecast starts from a smoothed level of {number(self.level)} and moves by "
            f"{number(self.drift, 3)} a step, half the slope of a straight line through the series."
        )

    def _ahead(self, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        _, spread, response = self.simple._ahead(steps)
        return self.level + self.drift * steps, spread, response


def theta(y: pd.Series, period: Period = None) -> Fit:
    y = checked(y)
    seasons = seasons_of(y, period)
    return adjusted(y, seasons, lambda rest: _theta(rest, seasons.notes))


def _theta(y: pd.Series, notes: tuple[str, ...]) -> ThetaFit:
    simple, values = smoothing(y, SIMPLE, notes), filled(y.to_numpy())
    time = np.arange(len(y)) - (len(y) - 1) / 2
    drift = float(time @ (values - values[0]) / (time @ time)) / 2
    # A smoothed level trails a trend, by this much at each date.
    trail = drift * np.cumsum((1 - simple.alpha) ** np.arange(len(y)))
    errors = simple.errors - np.append(0.0, trail[:-1])
    return ThetaFit(y, simple, drift, simple.level + trail[-1] - drift, errors, simple.notes)
