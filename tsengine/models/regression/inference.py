"""Inference on regression coefficients: Wald F tests, HAC standard errors and persistence.

Newey and West (1987), A simple, positive semi-definite, heteroskedasticity and autocorrelation
consistent covariance matrix, Econometrica 55.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from tsengine.errors import AnalysisError
from tsengine.models.likelihood import Parameters
from tsengine.models.ols import Ols
from tsengine.models.regressors import require_columns
from tsengine.wording import counted, number, p_value

SIGNIFICANCE = 0.05
PERSISTENT = 0.6  # a Durbin–Watson below this is a lag-1 autocorrelation above 0.7
TREND_CODES = {0: "c", 1: "ct"}  # statsmodels' names, by degree; its highest is "ctt"


@dataclass(frozen=True)
class FTest:
    statistic: float
    restrictions: int
    degrees: float  # of freedom in the residuals; infinite for maximum likelihood
    p: float
    finding: str = ""

    @classmethod
    def of(cls, statistic: float, restrictions: int, degrees: float) -> "FTest":
        if degrees == math.inf:
            p = chdtrc(restrictions, restrictions * statistic)
        else:
            p = fdtrc(restrictions, degrees, statistic)
        return cls(float(statistic), restrictions, degrees, float(p))

    @property
    def rejects(self) -> bool:
        return self.p < SIGNIFICANCE

    @property
    def in_figures(self) -> str:
        degrees = "∞" if self.degrees == math.inf else f"{self.degrees:.0f}"
        return f"F({self.restrictions}, {degrees}) = {number(self.statistic, 3)}, {p_value(self.p)}"


def wald_test(parameters: Parameters, names: list[str]) -> FTest:
    """Test whether the named coefficients are all zero.

    With ordinary standard errors, this is the F test that compares the fits with and without them.
    """
    places = [parameters.names.index(name) for name in names]
    standard_errors = parameters.std_errors[places]
    if not (standard_errors > 0).all():
        raise AnalysisError("These coefficients have no standard errors, so they cannot be tested.")
    t_values = parameters.estimates[places] / standard_errors
    covariance = parameters.covariance[np.ix_(places, places)]
    correlation = covariance / np.outer(standard_errors, standard_errors)
    if np.linalg.matrix_rank(correlation, hermitian=True) < len(names):
        raise AnalysisError("The data cannot tell these coefficients apart. Test fewer together.")
    statistic = t_values @ np.linalg.solve(correlation, t_values) / len(names)
    return FTest.of(statistic, len(names), parameters.degrees)


def newey_west(model: Ols, lags: int) -> Parameters:
    """Return the estimates with a HAC covariance: Bartlett weights, scaled by n / (n − k).

    A gap has a score of zero, so the values on either side of it are not treated as neighbours.
    """
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    require_columns(2 * len(model.names), len(model.errors))
    scores = np.zeros((len(model.errors), len(model.names)))
    scores[model.is_complete] = model.basis
    scores *= np.nan_to_num(model.errors)[:, None]
    score_covariance = S_hac_simple(scores, lags) * model.observations / model.degrees
    covariance = model.inverse_r @ score_covariance @ model.inverse_r.T
    return Parameters(model.names, model.estimates, covariance, model.degrees)


def hac_finding(model: Ols, lags: int) -> str:
    ratios = newey_west(model, lags).std_errors / model.std_errors
    largest = int(np.argmax(ratios))
    finding = (
        f"The standard errors are HAC (Newey–West, {counted(lags, 'lag')}), which allow for "
        f"autocorrelation and a changing variance. The standard error of "
        f"“{model.names[largest]}” is {number(ratios[largest], 3)} times the ordinary one."
    )
    if model.durbin_watson < PERSISTENT:
        finding += " These residuals are too persistent even for HAC, so use ARIMA errors."
    return finding


@dataclass(frozen=True)
class Persistence:
    kind: str  # "mean-reverting", "random walk" or "explosive"
    finding: str


def classify_persistence(
    model: Ols, lags: tuple[int, ...], polynomial: np.ndarray, trend: int
) -> Persistence:
    """Classify the model by a Dickey–Fuller test, at 5%, that its lag coefficients add up to 1.

    `trend` is the degree of the model's trend, on which the critical value depends.
    """
    from statsmodels.tsa.adfvalues import mackinnoncrit

    rows = slice(1, len(lags) + 1)
    total = float(model.estimates[rows].sum())
    standard_error = math.sqrt(max(model.covariance[rows, rows].sum(), 0)) + 1e-12
    critical_value = mackinnoncrit(1, TREND_CODES.get(trend, "ctt"), model.observations)[1]
    largest_root = float(np.abs(np.roots(polynomial)).max(initial=0))
    start = (
        "The lag coefficients add up to"
        if len(lags) > 1
        else f"The coefficient of lag {lags[0]} is"
    )
    start += f" {number(total, 5)}"
    if critical_value < (total - 1) / standard_error < 2:
        return Persistence(
            "random walk",
            f"{start}, which is not significantly different from 1. The series may be a random "
            "walk, whose shocks never fade. With such a unit root, the t-test of a lag is invalid "
            "and R² is misleadingly high. Model the changes instead.",
        )
    if largest_root > 1 - 1e-9:
        return Persistence(
            "explosive",
            f"{start}. The model is explosive: shocks grow instead of fading, so forecasts run "
            "away and the t-tests are invalid. Try logs or differences.",
        )
    level = "the path given by the other terms"
    if len(model.names) == len(lags) + 1:
        level = f"its mean of {number(model.estimates[0] / (1 - total))} (not the intercept)"
    return Persistence(
        "mean-reverting",
        f"{start}. The series is mean-reverting: in the long run a shock fades by "
        f"{number(100 * (1 - largest_root), 2)}% each period, and the series returns to {level}.",
    )
