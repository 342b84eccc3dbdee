"""The vector autoregression (VAR): lag selection, estimation and forecasts.

See Lütkepohl (2005), New Introduction to Multiple Time Series Analysis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.automatic.band_width import with_soft_floor
from tsengine.automatic.units import in_original_units
from tsengine.data.series import is_constant, seasons_of
from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference, differencing_polynomial
from tsengine.explore.nested_regressions import r_factor_in_blocks
from tsengine.explore.transforms import Transform
from tsengine.models.ols import each_lagged
from tsengine.models.regressors import COPIES_OF_A_COLUMN, require_columns
from tsengine.relate.alignment import Several, System, scale_in_words, system
from tsengine.relate.impulse_responses import ImpulseResponses, impulse_responses
from tsengine.results.distributions import Distribution, StudentT, simulate_errors
from tsengine.results.forecast import Forecast

MOST_VAR_LAGS = 24
MOST_AUTOMATIC_LAGS = 12
MOST_STEPS = 1000
SOFT_FLOOR = 0.1  # of a positive series' lowest value: above it, the fan is the textbook's
EXACT = 1e-7  # of a series' standard deviation
DEGENERATE = (
    "One series follows exactly from its own past or from the other series, so they cannot be "
    "modelled together. Leave that series out."
)


@dataclass(frozen=True, eq=False)
class VarMarginal(StudentT):
    """The forecast distribution of one series in a VAR. `response` has a row for each shock."""

    def paths(self, count: int, random: np.random.Generator) -> np.ndarray:
        moves = sum(simulate_errors(response, count, random) for response in self.response)
        spread = np.sqrt((self.response**2).sum(axis=0).cumsum())
        return self.location + moves / spread * self.scale


@dataclass(frozen=True, eq=False, repr=False)
class VarFit:
    system: System
    differences: tuple[int, int, int]  # d, D and the period
    std: np.ndarray  # the differences were divided by these, so that units cannot matter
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
        """The coefficients, with a column for each series' equation."""
        names = self.system.names
        rows = [f"{name}, lag {lag}" for lag in range(1, self.lags + 1) for name in names]
        divisors = np.tile(self.std, self.lags)
        if self.result.k_trend:
            rows.insert(0, "intercept")
            divisors = np.append(1.0, divisors)
        return pd.DataFrame(self.result.params * self.std / divisors[:, None], rows, names)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.result.is_stable():
            return self.system.notes
        unstable = (
            "The model is not stable: its shocks never fade, so its forecasts may explode and "
            "its prediction intervals are not valid. Try taking differences or logs."
        )
        return (*self.system.notes, unstable)

    @property
    def finding(self) -> str:
        return f"A {self.name} forecasts each series from the past values of every series."

    def responses(self, steps: int = 10) -> ImpulseResponses:
        """Compute the impulse responses, with the series in the order in which they were given."""
        steps = whole("The number of steps", steps, 1, 100)
        return impulse_responses(self.result, self.system.names, self.std, steps)

    def forecast(self, horizon: int) -> dict[str, Forecast]:
        """Forecast each series in its original units, from the last date that any series has."""
        horizon = whole("The horizon", horizon, 1, MOST_STEPS)
        with np.errstate(over="ignore", invalid="ignore"):
            means, variances, effects = self._forecast_moments(horizon)
        if not np.isfinite(variances).all():
            raise AnalysisError("The forecast explodes. Take a difference, or shorten the horizon.")
        index = future_index(self.system.known.index, horizon)
        log = Transform(0.0) if self.system.logs else Transform()
        forecasts = {}
        for i, (name, y) in enumerate(self.system.in_original_units.items()):
            size = self.std[i]
            marginal: Distribution = VarMarginal(
                size * means[:, i], size * np.sqrt(variances[:, i]), effects[:, i].T
            )
            if not log and y.min() > 0:
                marginal = with_soft_floor(marginal, SOFT_FLOOR * y.min())
            forecast = Forecast(self.name, index, marginal, notes=self.notes)
            forecasts[name] = in_original_units(forecast, y, log)
        return forecasts

    def _companion_matrix(self) -> np.ndarray:
        """Build the companion matrix of the levels, multiplying the model by its differences."""
        from statsmodels.tsa.vector_ar.util import comp_matrix

        own = np.array([np.eye(len(self.std)), *-self.result.coefs])
        product = np.apply_along_axis(
            np.convolve, 0, own, differencing_polynomial(*self.differences)
        )
        return comp_matrix(-product[1:])

    def _forecast_moments(self, horizon: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the means, variances and orthogonalised impulse responses, by step and series.

        statsmodels cannot forecast the levels of a model of differences, nor take in the values
        of series that go on after another has ended. A Kalman filter does the second.
        """
        width = len(self.std)
        transition = self._companion_matrix()
        sigma = self.result.sigma_u
        intercept = np.zeros(len(transition))
        if self.result.k_trend:
            intercept[:width] = self.result.params[0]

        state = (self.system.shared.to_numpy() / self.std)[::-1].ravel()[: len(transition)]
        covariance = np.zeros_like(transition)  # of the state
        for row in self.system.known.to_numpy()[len(self.system.shared) :] / self.std:
            state = transition @ state + intercept
            covariance = transition @ covariance @ transition.T
            covariance[:width, :width] += sigma
            seen = np.flatnonzero(~np.isnan(row))
            gain = covariance[:, seen] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
            state = state + gain @ (row[seen] - state[seen])
            covariance = covariance - gain @ covariance[seen]

        cholesky = np.linalg.cholesky(sigma)
        loadings = np.eye(width, len(transition))  # of a later value on the state
        means = []
        state_variances = []
        effects = []
        for _ in range(horizon):
            effects.append(loadings[:, :width] @ cholesky)
            loadings = loadings @ transition
            state = transition @ state + intercept
            means.append(state[:width])
            state_variances.append((loadings @ covariance * loadings).sum(axis=1))
        variances = np.square(effects).sum(axis=2).cumsum(axis=0) + state_variances
        return np.array(means), variances, np.array(effects)

    def __repr__(self) -> str:
        return f"{self.name}\n{self.coefficients}"


def max_var_lags(count: int, width: int) -> int:
    """Return the most lags that a VAR of `width` series can estimate from `count` dates."""
    return min(MOST_VAR_LAGS, (count - width - 3) // (width + 1))


def var(
    table: Several,
    lags: int | None = None,
    d: int = 0,
    seasonal_d: int = 0,
    logs: bool = False,
) -> VarFit:
    """Fit a vector autoregression by least squares.

    Parameters
    ----------
    table : DataFrame or mapping of Series
        Two to eight series of one frequency.
    lags : int, optional
        The order, which by default BIC chooses.
    d, seasonal_d : int, default 0
        The ordinary and seasonal differences. With two or more in all, there is no intercept.
    logs : bool, default False
        Whether to take logs first.

    Returns
    -------
    VarFit
        It has the `coefficients`, `forecast(horizon)` and the impulse `responses(steps)`.

    Examples
    --------
    >>> import tsengine as ts
    >>> macro = ts.example("macro")
    >>> ts.var({key: macro[key] for key in ("realgdp", "realcons")}, d=1, logs=True).name
    'VAR(1) in first differences of logs'
    """
    return fit_var(system(table, logs), lags, d, seasonal_d)


def fit_var(together: System, lags: int | None, d: int, seasonal_d: int) -> VarFit:
    from statsmodels.tsa.vector_ar.var_model import VAR

    d = whole("d", d, 0, 2)
    seasonal_d = whole("D", seasonal_d, 0, 1)
    period = seasons_of(together.shared.iloc[:, 0]).lag
    if seasonal_d and period == 1:
        raise AnalysisError("These series have no seasonal period. Leave D at 0.")
    levels = together.shared.to_numpy().T
    changes = difference(levels, d, seasonal_d, period)
    width, count = changes.shape
    most = max_var_lags(count, width)
    if most < 1:
        raise AnalysisError(
            f"A model of {width} series needs at least {2 * width + 4} values after differencing, "
            f"and there are {count}. Use fewer series or differences."
        )
    if any(is_constant(row, abs(level).max()) for row, level in zip(changes, levels, strict=True)):
        raise AnalysisError(DEGENERATE)
    std = changes.std(axis=1)
    standard = changes.T / std
    if lags is None:
        lags = min(most, select_var_lags(pd.DataFrame(standard)))
    lags = whole("The number of lags", lags, 1, most)
    require_full_rank(standard, lags)
    result = VAR(standard).fit(lags, trend="c" if d + seasonal_d < 2 else "n")
    return VarFit(together, (d, seasonal_d, period), std, result)


def select_var_lags(table: pd.DataFrame) -> int:
    """Choose the lag order of a VAR by BIC, fitting every order to the same dates.

    statsmodels' `select_order` agrees, but takes no gaps and refits at every lag.
    """
    width = table.shape[1]
    standard = (table - table.mean()) / table.std()
    most = max(1, min(MOST_AUTOMATIC_LAGS, len(table.dropna()) // (4 * width)))
    by_series = [each_lagged(y.to_numpy(), [*range(1, most + 1), 0]) for _, y in standard.items()]
    rows = [row for at_lag in zip(*by_series, strict=True) for row in at_lag]
    complete = np.flatnonzero(standard.notna().all(axis=1).rolling(most + 1).min() == 1)
    count = len(complete)
    if count <= width * (most + 1) + 1:  # gaps leave too few
        return 1
    rows.insert(0, np.ones(len(table)))
    r = r_factor_in_blocks(lambda part: [row[complete[part]] for row in rows], count)
    scores = []
    for lags in range(1, most + 1):
        left = r[1 + width * lags :, -width:]  # the R factor of the residuals
        penalty = width**2 * lags * np.log(count)
        scores.append(count * np.linalg.slogdet(left.T @ left)[1] + penalty)
    return int(np.argmin(scores)) + 1


def require_full_rank(standard: np.ndarray, lags: int) -> None:
    """Refuse series whose current and lagged values are collinear, allowing for a constant."""
    count, width = standard.shape
    require_columns(COPIES_OF_A_COLUMN * width * (lags + 3), count)  # the fit that follows, too
    windows = np.lib.stride_tricks.sliding_window_view(standard, lags + 1, axis=0)
    rows = windows.reshape(len(windows), -1)
    smallest = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[-1]
    if smallest < EXACT * len(rows) ** 0.5:
        raise AnalysisError(DEGENERATE)
