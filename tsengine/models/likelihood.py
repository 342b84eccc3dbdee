"""What models fitted by likelihood share: a table of coefficients, and information criteria."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from tsengine.models.base import Fit

CRITERIA = {"aicc": "AICc", "aic": "AIC", "bic": "BIC"}
Z_COLUMNS, T_COLUMNS = (pd.Index(["estimate", "std_error", ratio, "p_value"]) for ratio in "zt")


def penalty(criterion: str, coefficients: int, observations: int) -> float:
    k = coefficients + 1  # σ² counts too
    if criterion == "aicc":
        return 2 * k * observations / (observations - k - 1) if observations > k + 1 else math.inf
    return k * (math.log(observations) if criterion == "bic" else 2.0)


@dataclass(frozen=True, eq=False)
class Parameters:
    names: list[str]
    estimates: np.ndarray
    covariance: np.ndarray
    degrees: float  # of freedom in tests; infinite for maximum likelihood

    @property
    def std_errors(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())

    @property
    def table(self) -> pd.DataFrame:
        errors = self.std_errors
        ratio = self.estimates / np.where(errors > 0, errors, np.nan)
        table = np.array([self.estimates, errors, ratio, 2 * stdtr(self.degrees, -abs(ratio))])
        return pd.DataFrame(
            table.T, self.names, Z_COLUMNS if self.degrees == math.inf else T_COLUMNS
        )


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodFit(Fit):
    y: pd.Series
    notes: tuple[str, ...]
    parameters: Parameters
    loglik: float
    sigma2: float
    observations: int

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.parameters.table

    def criterion(self, name: str) -> float:
        return -2 * self.loglik + penalty(name, len(self.parameters.names), self.observations)

    aic = property(lambda self: self.criterion("aic"))
    aicc = property(lambda self: self.criterion("aicc"))
    bic = property(lambda self: self.criterion("bic"))

    @property
    def scores(self) -> dict[str, float]:
        criteria = {heading: self.criterion(name) for name, heading in CRITERIA.items()}
        return {"Log-likelihood": self.loglik} | criteria
