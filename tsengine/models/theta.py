"""The Theta method: simple smoothing, plus half of the straight-line trend.

Assimakopoulos and Nikolopoulos (2000), in the form given by Hyndman and Billah (2003).
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import filled
from tsengine.models.base import Fit, OwnPastFit, estimates
from tsengine.models.ets.estimate import fit_ets
from tsengine.models.ets.family import R_DIFFERS
from tsengine.models.ets.fit import EtsFit
from tsengine.models.ets.form import SIMPLE
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.seasonal import adjusted
from tsengine.results.distributions import StudentT
from tsengine.scripting import r
from tsengine.scripting.text import Lines
from tsengine.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class ThetaFit(OwnPastFit):
    simple: EtsFit
    drift: float
    level: float
    errors: np.ndarray
    name = "Theta"
    model_df = 1

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates(
            {"alpha": self.simple.alpha, "drift": self.drift, "last level": self.level}
        )

    @property
    def description(self) -> str:
        return (
            f"The forecast starts from a smoothed level of {number(self.level)} and changes by "
            f"{number(self.drift, 3)} per step, which is half the slope of the linear trend."
        )

    def ahead(self, steps: np.ndarray) -> StudentT:
        return replace(self.simple.ahead(steps), location=self.level + self.drift * steps)


def _fit_theta(y: pd.Series, notes: tuple[str, ...]) -> ThetaFit:
    simple = fit_ets(y, SIMPLE, notes)
    values = filled(y.to_numpy())
    time = np.arange(len(y)) - (len(y) - 1) / 2
    drift = float(time @ (values - values[0]) / (time @ time)) / 2
    # A smoothed level lags behind a trend, by this much at each date.
    lag = drift * np.cumsum((1 - simple.alpha) ** np.arange(len(y)))
    errors = simple.errors - np.append(0.0, lag[:-1])
    return ThetaFit(y, simple, drift, simple.level + lag[-1] - drift, errors, notes=simple.notes)


class Theta(Family):
    key = "theta"
    title = ThetaFit.name

    def fit(self, request: FitRequest) -> Fit:
        seasons = request.seasons
        return adjusted(request.y, seasons, lambda rest: _fit_theta(rest, seasons.notes))

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield R_DIFFERS
        yield from r.fill_gaps(request.y)
        if request.seasons.long:
            yield from r.forecast_by("stlf", "forecastfunction = thetaf")
        else:
            yield from r.forecast_by("thetaf")
