"""Widen or narrow a textbook fan, so that it holds the future as often as it claims."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tsengine.models.base import Fit
from tsengine.models.regressors import Exog
from tsengine.results.distributions import Averaged, StudentT
from tsengine.results.forecast import Forecast

EXPLANATION = (
    "Textbook intervals assume that the model is exactly right and its errors are normal, so on "
    "real data they are usually too narrow. Calibrated intervals also allow for a wrong model, "
    "a short history and rare large shocks, by amounts measured on thousands of real series."
)
MEMORY = 0.8  # the weight of each error in "recent", relative to the next one
FEWEST_DEGREES = 2.25
LONG_HISTORY = 125  # about the longest that the constants were fitted on: tails thin no further


class Constants(NamedTuple):
    """Fitted by tests/benchmarks/refit.py."""

    usual: float = 0.76  # weight of the mean size of all errors
    recent: float = 0.36  # weight of the size of recent errors
    horizon: float = 0.93  # growth of the variance with h/n
    disagreement: float = 0.22  # weight of the variance between members
    short: float = 1.71  # tail weight, 1/degrees, for each 1/√n
    clustering: float = 0.54  # tail weight for each unit of autocorrelation in the errors' sizes
    alone: float = 1.18  # a single model's variance, relative to a combination's


FITTED = Constants()


class Evidence(NamedTuple):
    """What calibration takes from a fit. Sizes are in root mean squared errors."""

    values: int
    usual: float = 1.0
    recent: float = 1.0
    bias: float = 0.0  # the mean error, in the series' units
    clustering: float = 0.0


def calibrated(fit: Fit, horizon: int, exog: Exog = None) -> Forecast:
    """The fit's forecast with the same centre and calibrated bands, on the scale that it saw."""
    forecast = fit.forecast(horizon, exog)
    textbook = forecast.distribution
    if fit.has_measured_intervals or not isinstance(textbook, StudentT):
        return replace(forecast, is_calibrated=True)
    seen = evidence(fit)
    alone = not isinstance(textbook, Averaged)
    steps = np.arange(1, horizon + 1)
    shocks, lasting = variances(textbook.scale, steps, model_doubt(textbook, seen), alone, seen)
    total = shocks + lasting
    widened = replace(
        textbook,
        scale=np.sqrt(total),
        lasting=lasting / np.where(total > 0, total, 1.0),
        degrees=float(degrees(seen)),
    )
    return replace(forecast, distribution=widened, is_calibrated=True)


def evidence(fit: Fit) -> Evidence:
    count = int(fit.y.count())
    errors = fit.innovations.to_numpy()
    errors = errors[~np.isnan(errors)]
    if not errors.any():
        return Evidence(count)
    sizes = np.abs(errors) / np.abs(errors).max()
    sizes /= np.sqrt(sizes @ sizes / len(sizes))
    weights = MEMORY ** np.arange(len(sizes))[::-1]
    recent = weights @ sizes / weights.sum()
    swings = sizes - sizes.mean()
    clustering = swings[1:] @ swings[:-1] / (swings @ swings + 1e-9)
    bias = np.nanmean(fit.residuals.to_numpy())
    return Evidence(count, sizes.mean(), recent, bias, max(clustering, 0.0))


def model_doubt(textbook: StudentT, seen: Evidence) -> np.ndarray:
    """The variance between members; for one model, the square of what its bias adds up to."""
    if isinstance(textbook, Averaged):
        return textbook.disagreement
    return (seen.bias * np.cumsum(textbook.response)) ** 2


def variances(
    spread: np.ndarray,
    steps: np.ndarray,
    doubt: np.ndarray,
    alone: bool,
    seen: Evidence,
    c: Constants = FITTED,
) -> tuple[np.ndarray, np.ndarray]:
    """The squared scale from future shocks, and from errors in the model, which last."""
    shocks = spread**2 * (c.usual * seen.usual**2 + c.recent * seen.recent**2)
    if alone:
        shocks = shocks * c.alone
    return shocks, shocks * c.horizon * steps / seen.values + c.disagreement * doubt


def degrees(seen: Evidence, c: Constants = FITTED) -> np.ndarray:
    """Of Student's t: tails are heavier after a short history, or if large errors come in runs."""
    tail = c.short / np.sqrt(np.minimum(seen.values, LONG_HISTORY)) + c.clustering * seen.clustering
    return np.maximum(1 / tail, FEWEST_DEGREES)
