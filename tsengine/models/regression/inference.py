"""Inference on regression coefficients: Wald F tests and Newey–West (HAC) standard errors.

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
from tsengine.wording import counted, number, p_value, quoted_listing

SIGNIFICANCE = 0.05
PERSISTENT = 0.6  # a Durbin–Watson below this is a lag-1 autocorrelation above 0.7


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
        raise AnalysisError(
            "These coefficients have no standard errors, as when the model fits exactly, so they "
            "cannot be tested."
        )
    t_values = parameters.estimates[places] / standard_errors
    correlation = parameters.covariance[np.ix_(places, places)] / np.outer(
        standard_errors, standard_errors
    )
    if np.linalg.matrix_rank(correlation, hermitian=True) < len(names):
        raise AnalysisError("The data cannot tell these coefficients apart. Test fewer together.")
    statistic = t_values @ np.linalg.solve(correlation, t_values) / len(names)
    return FTest.of(statistic, len(names), parameters.degrees)


def joint_finding(test: FTest, labels: list[str]) -> str:
    subject = quoted_listing(labels)
    if len(labels) > 1:
        subject += " together"
    if test.rejects:
        return f"The model explains more with {subject} than chance would ({test.in_figures})."
    return f"There is no evidence that the model needs {subject} ({test.in_figures})."


def default_hac_lags(observations: int) -> int:
    """Choose the number of lags by the rule of Newey and West (1994), as statsmodels does."""
    return int(4 * (observations / 100) ** (2 / 9))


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
        f"autocorrelation and a changing variance. That of “{model.names[largest]}” is "
        f"{number(ratios[largest], 3)} times the ordinary one."
    )
    if model.durbin_watson < PERSISTENT:
        finding += (
            " With residuals as persistent as these, even they are too small: use ARIMA errors."
        )
    return finding
