"""A fitted ETS model: its states, its summary and its forecasts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.blocks import Blocks, ModelTab, Plot, Text, figures
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.base import OwnPastFit, estimates
from tsengine.models.ets.form import Form
from tsengine.models.likelihood import CRITERIA, penalty
from tsengine.results.distributions import StudentT
from tsengine.wording import listing, number


@dataclass(frozen=True, eq=False, repr=False)
class EtsFit(OwnPastFit):
    form: Form
    alpha: float
    beta: float
    gamma: float
    phi: float
    states: np.ndarray  # level, slope and season after each value that was smoothed
    errors: np.ndarray
    sigma2: float  # with multiplicative errors, of the errors as shares of the fitted values
    loglik: float  # as in R, without the constant: it compares only with another ETS model's
    estimated: int  # how many weights and starting values
    observations: int

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def level(self) -> float:
        return float(self.states[-1, 0])

    @property
    def slope(self) -> float:
        return float(self.states[-1, 1])

    @property
    def season(self) -> np.ndarray:
        """The seasonal states for the next cycle."""
        return self.states[-self.form.period :, 2]

    @property
    def components(self) -> pd.DataFrame:
        index = self.y.index[-len(self.states) :]
        table = pd.DataFrame(self.states, index, ["level", "slope", "season"])
        return table.loc[:, [True, self.form.trended, self.form.period > 1]]

    @property
    def innovations(self) -> pd.Series:
        if self.form.multiplies_errors:
            return self.residuals / self.fitted
        return self.residuals

    @property
    def model_df(self) -> int:
        return len(self.form.weights)

    def criterion(self, name: str) -> float:
        return -2 * self.loglik + penalty(name, self.estimated, self.observations)

    @property
    def aicc(self) -> float:
        return self.criterion("aicc")

    @property
    def scores(self) -> dict[str, float]:
        return {heading: self.criterion(name) for name, heading in CRITERIA.items()}

    @property
    def coefficients(self) -> pd.DataFrame:
        values = {name: getattr(self, name) for name in self.form.weights}
        values["last level"] = self.level
        if self.form.trended:
            values["last slope"] = self.slope
        return estimates(values)

    @property
    def description(self) -> str:
        form = self.form
        parts = [f"starts from a level of {number(self.level)}"]
        error_sd = np.nanstd(self.errors)
        if form.trended and abs(self.slope) <= 1e-3 * error_sd:
            parts.append("has almost no trend")
        elif form.trended:
            fading = f" that fades by {1 - self.phi:.0%} each step" if form.damped else ""
            parts.append(f"follows a trend of {number(self.slope, 3)} per step{fading}")
        if form.multiplies_season:
            low, high = self.season.min(), self.season.max()
            parts.append(f"is multiplied by seasonal factors from {low:.2f} to {high:.2f}")
        elif form.period > 1:
            parts.append(
                f"adds a seasonal pattern with a range of {number(np.ptp(self.season), 3)}"
            )
        if len(parts) == 1:
            parts.append("stays there")
        return (
            f"The forecast {listing(parts)}. "
            f"Each new value moves the level by {self.alpha:.0%} of its forecast error."
        )

    def details(self, transform: Transform) -> Blocks:
        yield from super().details(transform)
        if self.sigma2 and np.isfinite(self.aicc):
            yield figures("Scores", self.scores)

    def views(self, horizon: int) -> dict[str, ModelTab]:
        return {"components": ModelTab("Components", self._components())}

    def _components(self) -> Blocks:
        table = self.components.rename(columns=str.capitalize)
        shown = listing(name.lower() for name in table)
        yield Plot(f"The {shown} of {self.name}", {name: table[[name]] for name in table})
        yield Text(
            "note",
            "Each component is estimated from the values up to that date. A smoothing parameter "
            "near 0 keeps its component steady, and one near 1 lets it follow every value.",
        )

    def ahead(self, steps: np.ndarray) -> StudentT:
        """Return normal forecasts, with the moments of Hyndman, Koehler, Ord and Snyder (2008)."""
        period = self.form.period
        damped_steps = np.cumsum(self.phi**steps)
        season = self.season[(steps - 1) % period]
        later = (
            self.alpha + self.beta * damped_steps + np.where(steps % period == 0, self.gamma, 0.0)
        )
        response = np.append(1.0, later[:-1])
        with np.errstate(over="ignore", invalid="ignore"):
            if self.form.multiplies_season:
                means, squares = self._moments_per_season(len(steps))
                centre = season * means
                variance = (1 + self.sigma2) * season**2 * squares - centre**2
            else:
                centre = self.level + self.slope * damped_steps + season
                variance = self._variance(centre, response)
        if not np.isfinite(variance).all():
            raise AnalysisError(f"The intervals of {self.name} overflow. Choose a shorter horizon.")
        return StudentT(centre, np.sqrt(variance.clip(min=0)), response)

    def _variance(self, centre: np.ndarray, response: np.ndarray) -> np.ndarray:
        """Return the forecast variances of a model whose season is additive or absent."""
        if not self.form.multiplies_errors:
            return self.sigma2 * np.cumsum(response**2)
        from scipy.signal import lfilter

        feedback = np.append(1.0, -self.sigma2 * response[1:] ** 2)
        return (1 + self.sigma2) * lfilter([1.0], feedback, centre**2) - centre**2

    def _moments_per_season(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and mean square of each step's one-step forecast, per unit of season.

        An error ε multiplies the level and slope by the matrix `transition + ε · gain`, and its own
        season by 1 + γε. The moments of their product are tracked for each season of the cycle.
        """
        period = self.form.period
        trend = np.array([1.0, self.phi])
        transition = np.array([trend, [0.0, self.phi]])
        gain = np.outer([self.alpha, self.beta], trend)
        first = np.tile([[self.level], [self.slope]], (period, 1, 1))
        second = first @ first.mT
        means = np.empty(horizon)
        squares = np.empty(horizon)
        for step in range(horizon):
            place = step % period
            means[step] = trend @ first[place, :, 0]
            squares[step] = trend @ second[place] @ trend
            gamma = np.zeros((period, 1, 1))
            gamma[place] = self.gamma
            cross = gain @ second @ transition.T
            first = (transition + gamma * self.sigma2 * gain) @ first
            second = (
                (1 + gamma**2 * self.sigma2) * (transition @ second @ transition.T)
                + 2 * gamma * self.sigma2 * (cross + cross.mT)
                + self.sigma2 * (1 + 3 * gamma**2 * self.sigma2) * (gain @ second @ gain.T)
            )
        return means, squares
