"""The vector autoregression: each series on the past of all of them.

Lütkepohl (2005), New Introduction to Multiple Time Series Analysis, chapters 2 and 3.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.automatic.units import in_original_units
from tsengine.data.series import is_constant, seasons_of
from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference, differencing_polynomial
from tsengine.explore.transforms import Transform
from tsengine.models.regressors import COPIES_OF_A_COLUMN, require_columns
from tsengine.relate.granger import lags_by_bic
from tsengine.relate.impulse_responses import Responses, responses
from tsengine.relate.pairs import scale_in_words
from tsengine.relate.system import Several, System, system
from tsengine.results.distributions import StudentT, random_moves
from tsengine.results.forecast import Forecast

MOST_VAR_LAGS = 24
MOST_STEPS = 1000
EXACT = 1e-7  # of a series' standard deviation
DEGENERATE = (
    "One series follows exactly from its own past or from the other series, so they cannot be "
    "modelled together. Leave it out."
)


@dataclass(frozen=True, eq=False)
class JointBell(StudentT):
    """One series of several. Its `response` has a row for the shock to each of them."""

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        moves = sum(random_moves(response, count, random) for response in self.response)
        spread = np.sqrt((self.response**2).sum(axis=0).cumsum())
        return self.location + moves / spread * self.scale


@dataclass(frozen=True, eq=False, repr=False)
class VarFit:
    system: System
    differences: tuple[int, int, int]  # d, D and the period
    sizes: np.ndarray  # the differences were divided by these, so that units cannot matter
    result: Any  # statsmodels' VARResults

    @property
    def y(self) -> pd.Series:
        return self.system.y

    @property
    def lags(self) -> int:
        return self.result.k_ar

    @property
    def scale(self) -> str:
        """What was modelled, such as "first differences of logs"."""
        d, seasonal_d, period = self.differences
        scale = scale_in_words(d, period if seasonal_d else 1)
        if not self.system.logs:
            return scale
        return f"{scale} of logs" if d or seasonal_d else "logs"

    @property
    def name(self) -> str:
        return f"VAR({self.lags}) in {self.scale}"

    @property
    def coefficients(self) -> pd.DataFrame:
        """One column for each series' equation."""
        names = self.system.names
        rows = [f"{name}, lag {lag}" for lag in range(1, self.lags + 1) for name in names]
        divisors = np.tile(self.sizes, self.lags)
        if self.result.k_trend:
            rows.insert(0, "intercept")
            divisors = np.append(1.0, divisors)
        return pd.DataFrame(self.result.params * self.sizes / divisors[:, None], rows, names)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.result.is_stable():
            return self.system.notes
        unstable = (
            "The model is not stable: its shocks never fade, so its forecasts may run away and "
            "its bands are not valid. Take a difference, or logs."
        )
        return (*self.system.notes, unstable)

    @property
    def finding(self) -> str:
        count = len(self.system.names)
        return f"A {self.name} forecasts each of the {count} series from the past of them all."

    def responses(self, steps: int = 10) -> Responses:
        """To a shock in each series, with the series in the order in which they were given."""
        steps = whole("The number of steps", steps, 1, 100)
        return responses(self.result, self.system.names, self.sizes, steps)

    def forecast(self, horizon: int) -> dict[str, Forecast]:
        """In the original units, after the last date that any series has."""
        horizon = whole("The horizon", horizon, 1, MOST_STEPS)
        with np.errstate(over="ignore", invalid="ignore"):
            means, variances, effects = self._predicted(horizon)
        if not np.isfinite(variances).all():
            raise AnalysisError("The forecast explodes. Take a difference, or a shorter horizon.")
        index = future_index(self.system.known.index, horizon)
        log = Transform(0.0) if self.system.logs else Transform()
        forecasts = {}
        for i, (name, y) in enumerate(self.system.in_original_units.items()):
            size = self.sizes[i]
            bell = JointBell(size * means[:, i], size * np.sqrt(variances[:, i]), effects[:, i].T)
            forecast = Forecast(self.name, index, bell, notes=self.notes)
            forecasts[name] = in_original_units(forecast, y, log, floor=False)
        return forecasts

    def _transition(self) -> np.ndarray:
        """The companion matrix of the levels: the model multiplied out with its differences."""
        from statsmodels.tsa.vector_ar.util import comp_matrix

        own = np.array([np.eye(len(self.sizes)), *-self.result.coefs])
        product = np.apply_along_axis(
            np.convolve, 0, own, differencing_polynomial(*self.differences)
        )
        return comp_matrix(-product[1:])

    def _predicted(self, horizon: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By step and series: the mean, the variance, and the effect of each shock.

        statsmodels cannot forecast the levels of a model of differences, nor take in the values
        of series that go on after another has ended. A Kalman filter does the second.
        """
        width = len(self.sizes)
        transition = self._transition()
        shocks = self.result.sigma_u
        intercept = np.zeros(len(transition))
        if self.result.k_trend:
            intercept[:width] = self.result.params[0]

        state = (self.system.shared.to_numpy() / self.sizes)[::-1].ravel()[: len(transition)]
        doubt = np.zeros_like(transition)  # the covariance of the state
        for row in self.system.known.to_numpy()[len(self.system.shared) :] / self.sizes:
            state = transition @ state + intercept
            doubt = transition @ doubt @ transition.T
            doubt[:width, :width] += shocks
            seen = np.flatnonzero(~np.isnan(row))
            gain = doubt[:, seen] @ np.linalg.inv(doubt[np.ix_(seen, seen)])
            state = state + gain @ (row[seen] - state[seen])
            doubt = doubt - gain @ doubt[seen]

        root = np.linalg.cholesky(shocks)
        loadings = np.eye(width, len(transition))  # of a later value on the state
        means = []
        inherited = []
        effects = []
        for _ in range(horizon):
            effects.append(loadings[:, :width] @ root)
            loadings = loadings @ transition
            state = transition @ state + intercept
            means.append(state[:width])
            inherited.append((loadings @ doubt * loadings).sum(axis=1))
        variances = np.square(effects).sum(axis=2).cumsum(axis=0) + inherited
        return np.array(means), variances, np.array(effects)

    def __repr__(self) -> str:
        return f"{self.name}\n{self.coefficients}"


def most_lags(count: int, width: int) -> int:
    """The most that leave the residuals of `width` series some freedom, on `count` dates."""
    return min(MOST_VAR_LAGS, (count - width - 3) // (width + 1))


def var(
    table: Several,
    lags: int | None = None,
    d: int = 0,
    seasonal_d: int = 0,
    logs: bool = False,
) -> VarFit:
    """Least squares on all the series' lags, which BIC counts unless they are given.

    The series are modelled as they are, or after logs, `d` differences and `seasonal_d` seasonal
    ones. As in ARIMA, there is an intercept unless that makes two differences or more.
    """
    return fit_var(system(table, logs), lags, d, seasonal_d)


def fit_var(together: System, lags: int | None, d: int, seasonal_d: int) -> VarFit:
    from statsmodels.tsa.vector_ar.var_model import VAR

    d = whole("d", d, 0, 2)
    seasonal_d = whole("D", seasonal_d, 0, 1)
    period = seasons_of(together.shared.iloc[:, 0]).lag
    if seasonal_d and period == 1:
        raise AnalysisError("These series have no season to difference. Leave D at 0.")
    levels = together.shared.to_numpy().T
    changes = difference(levels, d, seasonal_d, period)
    width, count = changes.shape
    most = most_lags(count, width)
    if most < 1:
        raise AnalysisError(
            f"A model of {width} series needs at least {2 * width + 4} values after differencing, "
            f"and there are {count}. Use fewer series or differences."
        )
    if any(is_constant(row, abs(level).max()) for row, level in zip(changes, levels, strict=True)):
        raise AnalysisError(DEGENERATE)
    sizes = changes.std(axis=1)
    standard = changes.T / sizes
    if lags is None:
        lags = min(most, lags_by_bic(pd.DataFrame(standard)))
    lags = whole("The number of lags", lags, 1, most)
    require_variety(standard, lags)
    result = VAR(standard).fit(lags, trend="c" if d + seasonal_d < 2 else "n")
    return VarFit(together, (d, seasonal_d, period), sizes, result)


def require_variety(standard: np.ndarray, lags: int) -> None:
    """No series, at any of these lags or now, may be a combination of the others and a constant."""
    count, width = standard.shape
    require_columns(COPIES_OF_A_COLUMN * width * (lags + 3), count)  # the fit that follows, too
    windows = np.lib.stride_tricks.sliding_window_view(standard, lags + 1, axis=0)
    rows = windows.reshape(len(windows), -1)
    smallest = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[-1]
    if smallest < EXACT * len(rows) ** 0.5:
        raise AnalysisError(DEGENERATE)
