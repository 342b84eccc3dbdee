"""Volatility that changes over time, fitted by the `arch` package.

GARCH(1,1) is from Bollerslev (1986), and its asymmetric form from Glosten, Jagannathan and Runkle
(1993).
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import chdtrc, ndtri, stdtrit, xlogy

from tsengine.arguments import real
from tsengine.blocks import Blocks, ModelTab, Plot, Table, Text, notes
from tsengine.data.series import checked, filled, is_constant
from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.explore.differences import differenced, differencing_polynomial
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import adf
from tsengine.models.arima.family import structure
from tsengine.models.base import Fit, OwnPastFit, require_horizon
from tsengine.models.family import Family, FitRequest
from tsengine.models.likelihood import LikelihoodFit, Parameters
from tsengine.results.distributions import StudentT
from tsengine.scripting.python import call
from tsengine.wording import counted, number, p_value

FEWEST_VALUES = 50
MOST_VALUES = 20_000
RISK_LEVELS = (95, 99)
CLEAR_REJECTION = 0.001  # a p-value
NAMES = {"mu": "mean", "alpha[1]": "alpha1", "gamma[1]": "gamma1", "beta[1]": "beta1"}
Differences = tuple[int, int, int]  # d, D and its period


@dataclass(frozen=True, eq=False, repr=False)
class GarchFit(OwnPastFit, LikelihoodFit):
    errors: np.ndarray
    volatility: pd.Series  # the standard deviation of each value, given those before it
    differences: Differences  # applied to the series before the fit
    has_measured_intervals = True
    has_changing_variance = True

    @property
    def name(self) -> str:
        name = "GJR-GARCH(1,1)" if "gamma1" in self.parameters.names else "GARCH(1,1)"
        if any(self.differences[:2]):
            name += " of the changes"
        return f"{name} with t errors" if self.degrees < math.inf else name

    @property
    def _noun(self) -> str:
        return "change" if any(self.differences[:2]) else "value"

    def estimate(self, name: str, absent: float = 0.0) -> float:
        return self.parameters.by_name.get(name, absent)

    @property
    def degrees(self) -> float:
        return self.estimate("nu", math.inf)

    @property
    def persistence(self) -> float:
        """The share of any excess variance that is left one step later."""
        return self.estimate("alpha1") + self.estimate("gamma1") / 2 + self.estimate("beta1")

    @property
    def innovations(self) -> pd.Series:
        return self.residuals / self.volatility

    def volatility_ahead(self, horizon: int) -> pd.Series:
        """Forecast the conditional standard deviation of each coming value, or change."""
        index = future_index(self.y.index, require_horizon(horizon))
        last_error = self.residuals.dropna().iloc[-1]
        weight = self.estimate("alpha1")
        if last_error < 0:
            weight += self.estimate("gamma1")
        omega = self.estimate("omega")
        latest = self.volatility.dropna().iloc[-1] ** 2
        first = omega + weight * last_error**2 + self.estimate("beta1") * latest
        decay = self.persistence ** np.arange(len(index))
        variance = first * decay + omega * (np.cumsum(decay) - decay)
        return pd.Series(np.sqrt(variance), index, name="volatility")

    def ahead(self, steps: np.ndarray) -> StudentT:
        from scipy.signal import fftconvolve, lfilter, lfiltic

        polynomial = differencing_polynomial(*self.differences)
        history = lfiltic([1.0], polynomial, filled(self.y.to_numpy())[::-1])
        means = np.full(len(steps), self.estimate("mean"))
        centre = lfilter([1.0], polynomial, means, zi=history)[0]
        response = lfilter([1.0], polynomial, np.where(steps == 1, 1.0, 0.0))
        variances = self.volatility_ahead(len(steps)).to_numpy() ** 2
        std_error = np.sqrt(fftconvolve(response**2, variances)[: len(steps)])
        return StudentT(centre, std_error * self._scale_of_errors, response, self.degrees)

    @property
    def _scale_of_errors(self) -> float:
        """The factor that gives Student's t a variance of 1."""
        return math.sqrt(1 - 2 / self.degrees)

    def value_at_risk(self, level: float = 99) -> pd.DataFrame:
        """Return each date's `value`, its `limit` at `level` per cent, and any `breach` of it."""
        limit = self._limit(self.volatility, level)
        value = self.residuals + self.estimate("mean")
        return pd.DataFrame({"value": value, "limit": limit, "breach": value < limit}).dropna()

    def _limit(self, volatility: pd.Series, level: float) -> pd.Series:
        tail = 1 - real("The level", level, 50, 99.99) / 100
        quantile = ndtri(tail) if self.degrees == math.inf else stdtrit(self.degrees, tail)
        return self.estimate("mean") + quantile * self._scale_of_errors * volatility

    @property
    def breaches(self) -> pd.DataFrame:
        """The backtest of the value at risk, with Kupiec's (1995) test of the rate of breaches."""
        rows = {}
        for level in RISK_LEVELS:
            is_breach = self.value_at_risk(level)["breach"]
            seen = np.array([is_breach.sum(), (~is_breach).sum()])
            expected = len(is_breach) * np.array([1 - level / 100, level / 100])
            rows[f"{level}%"] = {
                "Next limit": self._limit(self.volatility_ahead(1), level).iloc[0],
                "Breaches": seen[0],
                "Expected": expected[0],
                "p-value": chdtrc(1, max(2 * xlogy(seen, seen / expected).sum(), 0.0)),
            }
        return pd.DataFrame.from_dict(rows, "index").rename_axis("Level")

    @property
    def description(self) -> str:
        now = self.volatility_ahead(1).iloc[0]
        start = (
            f"The volatility of the next {self._noun} is {number(now, 3)}, compared with "
            f"{number(self.residuals.std(), 3)} over the whole series."
        )
        if self.estimate("alpha1") + abs(self.estimate("gamma1")) < 0.005:
            return f"{start} Large shocks do not raise volatility, so GARCH is not needed."
        if self.persistence > 0.9995:
            return f"{start} Shocks to volatility do not fade."
        half_life = max(1, round(math.log(0.5) / math.log(self.persistence)))
        return f"{start} A shock to the variance has a half-life of {counted(half_life, 'step')}."

    @property
    def finding(self) -> str:
        if "gamma1" not in self.parameters.names:
            return self.description
        gamma = self.coefficients.loc["gamma1"]
        if not gamma["p_value"] < 0.05:
            return f"{self.description} Falls and rises do not differ significantly in effect."
        more, less = ("fall", "rise") if gamma["estimate"] > 0 else ("rise", "fall")
        return f"{self.description} A {more} raises volatility more than an equal {less} does."

    def details(self, transform: Transform) -> Blocks:
        weight = r"\alpha_1"
        if "gamma1" in self.parameters.names:
            weight = r"(\alpha_1 + \gamma_1 [\varepsilon_{t-1} < 0])"
        yield Text(
            "equation",
            rf"\sigma_t^2 = \omega + {weight}\,\varepsilon_{{t-1}}^2 + \beta_1 \sigma_{{t-1}}^2",
        )
        yield from super().details(transform)
        yield from notes("The residuals are checked after dividing each by its volatility.")

    def views(self, horizon: int) -> dict[str, ModelTab]:
        return {
            "volatility": ModelTab("Volatility", self._volatility_view(horizon)),
            "value-at-risk": ModelTab("Value at risk", self._risk_view()),
        }

    def _volatility_view(self, horizon: int) -> Blocks:
        ahead = self.volatility_ahead(horizon)
        lines = pd.DataFrame({"Volatility": self.volatility, "Forecast": ahead})
        yield Text("finding", self.description)
        yield Plot(self.description, {f"standard deviation of a {self._noun}": lines})
        yield Table("Volatility ahead", ahead.to_frame("Volatility"), printed=0)

    def _risk_view(self) -> Blocks:
        level = RISK_LEVELS[-1]
        record = self.breaches
        row = record.iloc[-1]
        verdict = "consistent with" if row["p-value"] >= 0.05 else "significantly different from"
        finding = (
            f"There is a {level}% chance that the next {self._noun} will be above "
            f"{number(row['Next limit'], 3)}. In the past, the value at risk was breached "
            f"{counted(int(row['Breaches']), 'time')}, which is {verdict} the "
            f"{number(row['Expected'], 2)} expected ({p_value(row['p-value'])})."
        )
        risk = self.value_at_risk(level)
        lines = pd.DataFrame({"Actual": risk["value"], f"{level}% limit": risk["limit"]})
        yield Text("finding", finding)
        yield Plot(finding, {self._noun: lines}, risk["value"][risk["breach"]].rename("Breach"))
        yield Table("Breaches", record)
        yield from notes("The model was fitted to these same values, so this test is optimistic.")


def garch(
    y: pd.Series,
    asymmetric: bool = False,
    errors: str = "normal",
    differences: Differences = (0, 0, 1),
) -> GarchFit:
    """Fit a constant mean and a GARCH(1,1) variance by maximum likelihood.

    Parameters
    ----------
    y : pandas.Series
        Returns, or a series that `differences` turns into returns. It needs at least 50 of them.
    asymmetric : bool, default False
        Whether falls and rises may differ in their effect on the variance (GJR-GARCH).
    errors : {"normal", "t"}, default "normal"
        The distribution of the standardised errors.
    differences : tuple of int, default (0, 0, 1)
        The ordinary differences, the seasonal differences and their period, applied to `y` first.

    Returns
    -------
    GarchFit
        The fitted model, which adds `volatility`, `volatility_ahead` and `value_at_risk` to what
        every fit has. Its forecasts are of `y` itself.

    Examples
    --------
    >>> import tsengine as ts
    >>> returns = 100 * ts.example("stocks")["DAX"].pct_change().dropna()
    >>> print(round(ts.garch(returns).persistence, 2))
    0.96
    """
    from arch import arch_model

    options = Garch().but(asymmetric=asymmetric, errors=errors)
    y = checked(y)
    changes = differenced(y, *differences).dropna()
    if len(changes) < FEWEST_VALUES:
        raise AnalysisError(
            f"GARCH needs at least {FEWEST_VALUES} values, and there are {len(changes)}. "
            "Choose a longer series, or another model."
        )
    if is_constant(changes.to_numpy(), y.abs().max()):
        raise AnalysisError("GARCH needs a series with random variation. Choose another model.")
    values = changes.iloc[-MOST_VALUES:]
    unit = values.std()  # the optimiser needs values of about this size
    model = arch_model(values.to_numpy() / unit, o=int(options.asymmetric), dist=options.errors)
    result: Any = model.fit(disp="off", show_warning=False)
    if result.convergence_flag:
        raise AnalysisError(
            "GARCH found no stable estimates for this series. Choose another model."
        )
    names = [NAMES.get(name, name) for name in result.params.index]
    units = np.array([{"mean": unit, "omega": unit**2}.get(name, 1.0) for name in names])
    with np.errstate(over="ignore"):
        covariance = result.param_cov.to_numpy() * np.outer(units, units)
    residuals = pd.Series(unit * result.resid, values.index)
    volatility = pd.Series(unit * result.conditional_volatility, values.index, name="volatility")
    remarks = []
    if y.hasnans:
        remarks.append(f"GARCH skips the gaps ({y.isna().sum():,}) in the series.")
    if len(changes) > MOST_VALUES:
        remarks.append(f"To save time, GARCH is fitted to the last {MOST_VALUES:,} values.")
    return GarchFit(
        y=y,
        notes=tuple(remarks),
        parameters=Parameters(names, result.params.to_numpy() * units, covariance, math.inf),
        loglik=result.loglikelihood - len(values) * math.log(unit),
        sigma2=float(residuals.var()),
        observations=len(values),
        errors=residuals.reindex(y.index).to_numpy(),
        volatility=volatility.reindex(y.index),
        differences=differences,
    )


def _is_stationary(y: pd.Series, differences: Differences) -> bool:
    """Say whether the ADF test leaves no doubt that these differences have no unit root."""
    changes = differenced(y, *differences)
    try:
        return adf(changes).p < CLEAR_REJECTION
    except AnalysisError:  # `garch` will say what is wrong with the series
        return False


class Garch(Family):
    """GARCH on the series after its chosen differences, so that log prices become returns."""

    key = "garch"
    title = "Changing volatility (GARCH)"
    is_candidate = False

    asymmetric: bool = Field(default=False, title="Falls and rises may differ")
    errors: Literal["normal", "t"] = Field(default="normal", title="Distribution of errors")

    def fit(self, request: FitRequest) -> Fit:
        d, seasonal_d, period = structure(request)[0]
        # KPSS asks for a difference in one series of returns in twenty, by chance alone.
        while request.d is None and d and _is_stationary(request.y, (d - 1, seasonal_d, period)):
            d -= 1
        return garch(request.y, self.asymmetric, self.errors, (d, seasonal_d, period))

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        assert isinstance(fit, GarchFit)
        differences = fit.differences if any(fit.differences[:2]) else None
        return call("garch", "z", **self.model_dump(exclude_defaults=True), differences=differences)
