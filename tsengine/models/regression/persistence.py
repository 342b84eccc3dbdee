"""The persistence of an autoregression: mean-reverting, a random walk or explosive."""

import math
from dataclasses import dataclass

import numpy as np

from tsengine.models.ols import Ols
from tsengine.wording import number

TREND_CODES = {0: "c", 1: "ct"}  # statsmodels' names, by degree; its highest is "ctt"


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
    start = "The lag coefficients add up to" if len(lags) > 1 else f"The lag {lags[0]} slope is"
    start += f" {number(total, 5)}"
    if critical_value < (total - 1) / standard_error < 2:
        return Persistence(
            "random walk",
            f"{start}, which cannot be told from 1. It may be a random walk, whose shocks never "
            "fade and which has no level to return to. At such a unit root the t-test of a lag is "
            "invalid, and R² flatters the model. Model the changes instead.",
        )
    if largest_root > 1 - 1e-9:
        return Persistence(
            "explosive",
            f"{start}. The model is explosive: shocks grow instead of fading, so forecasts run "
            "away and the t-tests are invalid. Try logs or differences.",
        )
    level = "the path that the terms set"
    if len(model.names) == len(lags) + 1:
        level = f"its mean of {number(model.estimates[0] / (1 - total))} (not the intercept)"
    return Persistence(
        "mean-reverting",
        f"{start}. The series is mean-reverting: in the long run a shock fades by "
        f"{number(100 * (1 - largest_root), 2)}% each period, and the series returns to {level}.",
    )
