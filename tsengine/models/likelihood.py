"""The coefficient table and the information criteria of models fitted by likelihood."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import stdtr

from tsengine.blocks import Blocks, figures
from tsengine.explore.transforms import Transform
from tsengine.models.base import Fit

CRITERIA = {"aicc": "AICc", "aic": "AIC", "bic": "BIC"}
Z_COLUMNS = pd.Index(["estimate", "std_error", "z", "p_value"])
T_COLUMNS = pd.Index(["estimate", "std_error", "t", "p_value"])
_index_of = lru_cache(maxsize=256)(pd.Index)  # an index of text is slow to build


def penalty(criterion: str, coefficients: int, observations: int) -> float:
    """Return what a criterion adds to −2 log L (Hyndman and Athanasopoulos, 3rd edition, §9.6)."""
    k = coefficients + 1  # σ² counts too
    if criterion == "aic":
        return 2.0 * k
    if criterion == "bic":
        return k * math.log(observations)
    if observations <= k + 1:
        return math.inf
    return 2 * k * observations / (observations - k - 1)


@dataclass(frozen=True, eq=False)
class Parameters:
    names: list[str]
    estimates: np.ndarray
    covariance: np.ndarray
    degrees: float  # of freedom in tests; infinite for maximum likelihood

    @property
    def by_name(self) -> dict[str, float]:
        return dict(zip(self.names, self.estimates, strict=True))

    @property
    def std_errors(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())

    @property
    def table(self) -> pd.DataFrame:
        errors = self.std_errors
        ratio = self.estimates / np.where(errors > 0, errors, np.nan)
        p_values = 2 * stdtr(self.degrees, -abs(ratio))
        columns = Z_COLUMNS if self.degrees == math.inf else T_COLUMNS
        rows = np.array([self.estimates, errors, ratio, p_values]).T
        return pd.DataFrame(rows, _index_of(tuple(self.names)).view(), columns, copy=False)


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodFit(Fit):
    parameters: Parameters
    loglik: float
    sigma2: float
    observations: int

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.parameters.table

    def criterion(self, name: str) -> float:
        return -2 * self.loglik + penalty(name, len(self.parameters.names), self.observations)

    @property
    def aic(self) -> float:
        return self.criterion("aic")

    @property
    def aicc(self) -> float:
        return self.criterion("aicc")

    @property
    def bic(self) -> float:
        return self.criterion("bic")

    @property
    def scores(self) -> dict[str, float]:
        criteria = {heading: self.criterion(name) for name, heading in CRITERIA.items()}
        return {"Log-likelihood": self.loglik} | criteria

    def details(self, transform: Transform) -> Blocks:
        yield from super().details(transform)
        if math.isfinite(self.loglik):  # an exact fit has no scores
            scores = self.scores.items()
            yield figures("Scores", {name: score for name, score in scores if math.isfinite(score)})
