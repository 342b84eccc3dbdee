"""The benchmark forecasts that any other model has to beat: naive, seasonal naive, drift and mean.

See Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, §5.2 and §5.5.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.data.series import filled
from tsengine.models.base import Fit, OwnPastFit, estimates, gap_notes
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.seasonal import require_season
from tsengine.results.distributions import StudentT
from tsengine.scripting import r
from tsengine.scripting.text import Lines
from tsengine.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class RandomWalkFit(OwnPastFit):
    """A random walk, in which each value is the one `lag` steps before it, plus any drift."""

    lag: int
    drift: float | None
    errors: np.ndarray
    sigma2: float

    @property
    def name(self) -> str:
        if self.lag > 1:
            return SeasonalNaive.title
        return Naive.title if self.drift is None else Drift.title

    @property
    def title(self) -> str:
        return f"The {self.name.lower()} method"

    @property
    def coefficients(self) -> pd.DataFrame:
        if self.drift is None:
            return estimates({})
        return estimates({"drift": self.drift}).assign(std_error=self._drift_variance**0.5)

    @property
    def description(self) -> str:
        last = number(self.y.iloc[-1])
        if self.lag > 1:
            return f"The forecast repeats the last seasonal cycle of {self.lag:,} values."
        if self.drift is None:
            return f"Every forecast is the last value, {last}."
        return (
            f"The forecast starts from the last value, {last}, and changes by {number(self.drift)} "
            "per step, which is the average change in the past."
        )

    @property
    def _drift_variance(self) -> float:
        return 0.0 if self.drift is None else self.sigma2 / (len(self.y) - 1)

    def ahead(self, steps: np.ndarray) -> StudentT:
        cycles, place = np.divmod(steps - 1, self.lag)
        last_cycle = filled(self.y.to_numpy(), self.lag)[-self.lag :]
        centre = last_cycle[place] + (self.drift or 0.0) * steps
        variance = self.sigma2 * (cycles + 1) + self._drift_variance * steps**2
        return StudentT(centre, np.sqrt(variance), np.where(place == 0, 1.0, 0.0))


@dataclass(frozen=True, eq=False, repr=False)
class MeanFit(OwnPastFit):
    mean: float
    errors: np.ndarray
    name = "Mean"
    title = "The mean method"

    @property
    def coefficients(self) -> pd.DataFrame:
        return estimates({"mean": self.mean}).assign(std_error=self.y.sem())

    @property
    def description(self) -> str:
        return f"Every forecast is {number(self.mean)}, the average of {self.y.count():,} values."

    def ahead(self, steps: np.ndarray) -> StudentT:
        count = self.y.count()
        scale = self.y.std() * np.sqrt(1 + 1 / count)
        return StudentT(
            np.full(len(steps), self.mean),
            np.full(len(steps), scale),
            response=np.where(steps == 1, 1.0, 0.0),
            degrees=count - 1,
        )


def _random_walk(
    y: pd.Series, lag: int = 1, drift: float | None = None, notes: tuple[str, ...] = ()
) -> RandomWalkFit:
    values = y.to_numpy()
    changes = values[lag:] - filled(values)[:-lag] - (drift or 0.0)
    errors = np.append(np.full(lag, np.nan), changes)
    seen = errors[~np.isnan(errors)]
    degrees = len(seen) if drift is None else len(seen) - 1
    return RandomWalkFit(y, lag, drift, errors, seen @ seen / degrees, notes=notes + gap_notes(y))


class Naive(Family):
    key = "naive"
    title = "Naive"

    def fit(self, request: FitRequest) -> Fit:
        return _random_walk(request.y)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield from r.fill_gaps(request.y)
        yield from r.forecast_by("naive")


class SeasonalNaive(Family):
    key = "seasonal-naive"
    title = "Seasonal naive"
    needs_season = True

    def fit(self, request: FitRequest) -> Fit:
        seasons = request.seasons
        period = require_season(seasons, "The seasonal naive forecast")
        notes = seasons.notes
        if period % 1:
            notes += (f"The seasonal period of {period:g} is rounded to {round(period)}.",)
        return _random_walk(request.y, round(period), notes=notes)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield from r.fill_gaps(request.y)
        lag = round(request.seasons.shortest)
        if request.seasons.periods != (lag,):
            yield f"z <- ts(c(z), frequency = {lag})"
        yield from r.forecast_by("snaive")


class Drift(Family):
    key = "drift"
    title = "Drift"

    def fit(self, request: FitRequest) -> Fit:
        y = request.y
        return _random_walk(y, drift=(y.iloc[-1] - y.iloc[0]) / (len(y) - 1))

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield from r.fill_gaps(request.y)
        yield from r.forecast_by("rwf", "drift = TRUE")


class Mean(Family):
    key = "mean"
    title = MeanFit.name

    def fit(self, request: FitRequest) -> Fit:
        y = request.y
        return MeanFit(y, y.mean(), y.to_numpy() - y.mean())

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield from r.forecast_by("meanf")
