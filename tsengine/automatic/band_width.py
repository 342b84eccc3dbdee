"""Set the width of the bands, by calibrating a model's textbook prediction intervals."""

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
RECENCY_DECAY = 0.8  # the weight of each error in "recent", relative to the next one
FEWEST_DEGREES = 2.25
LONG_HISTORY = 125  # about the longest that the constants were fitted on: tails thin no further


class Constants(NamedTuple):
    """The constants of the calibration, as fitted by tests/benchmarks/refit.py."""

    usual: float = 0.76  # weight of the mean size of all errors
    recent: float = 0.36  # weight of the size of recent errors
    horizon: float = 0.93  # growth of the variance with h/n
    disagreement: float = 0.22  # weight of the variance between members
    short: float = 1.71  # tail weight, 1/degrees, for each 1/√n
    clustering: float = 0.54  # tail weight for each unit of autocorrelation in the errors' sizes
    alone: float = 1.18  # a single model's variance, relative to a combination's


FITTED = Constants()


class ErrorStatistics(NamedTuple):
    """The statistics of a fit's errors that calibration uses. Sizes are relative to the RMSE."""

    values: int
    usual: float = 1.0
    recent: float = 1.0
    bias: float = 0.0  # the mean error, in the series' units
    clustering: float = 0.0


def calibrated(fit: Fit, horizon: int, exog: Exog = None) -> Forecast:
    """Forecast from a fit, with intervals calibrated to reach their stated coverage.

    The centre is that of `fit.forecast`. The bands also allow for recent volatility, a wrong
    model and heavy tails. A model that measures its own bands keeps them.

    Parameters
    ----------
    fit : Fit
        A fitted model, such as `ts.fit` returns.
    horizon : int
        The number of steps ahead.
    exog : optional
        The future values of the regressors, as in `fit.forecast`.

    Returns
    -------
    Forecast
        The forecast, on the scale that the model was fitted on.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.fit(ts.example("nile")["flow"], "naive")
    >>> ts.calibrated(fit, 2).mean.round().tolist()
    [740.0, 740.0]
    """
    forecast = fit.forecast(horizon, exog)
    textbook = forecast.distribution
    if fit.has_measured_intervals or not isinstance(textbook, StudentT):
        return replace(forecast, is_calibrated=True)
    stats = error_statistics(fit)
    alone = not isinstance(textbook, Averaged)
    steps = np.arange(1, horizon + 1)
    model_variance = model_error_variance(textbook, stats)
    innovation, persistent = band_variances(textbook.scale, steps, model_variance, alone, stats)
    total = innovation + persistent
    widened = replace(
        textbook,
        scale=np.sqrt(total),
        persistent_share=persistent / np.where(total > 0, total, 1.0),
        degrees=float(band_degrees_of_freedom(stats)),
    )
    return replace(forecast, distribution=widened, is_calibrated=True)


def error_statistics(fit: Fit) -> ErrorStatistics:
    """Measure the size, bias and volatility clustering of a fit's one-step errors."""
    count = int(fit.y.count())
    errors = fit.innovations.to_numpy()
    errors = errors[~np.isnan(errors)]
    if not errors.any():
        return ErrorStatistics(count)
    sizes = np.abs(errors) / np.abs(errors).max()
    sizes /= np.sqrt(sizes @ sizes / len(sizes))
    weights = RECENCY_DECAY ** np.arange(len(sizes))[::-1]
    recent = weights @ sizes / weights.sum()
    deviations = sizes - sizes.mean()
    clustering = deviations[1:] @ deviations[:-1] / (deviations @ deviations + 1e-9)
    bias = np.nanmean(fit.residuals.to_numpy())
    return ErrorStatistics(count, sizes.mean(), recent, bias, max(clustering, 0.0))


def model_error_variance(textbook: StudentT, stats: ErrorStatistics) -> np.ndarray:
    """Return the variance between a combination's members, or one model's squared total bias."""
    if isinstance(textbook, Averaged):
        return textbook.disagreement
    return (stats.bias * np.cumsum(textbook.response)) ** 2


def band_variances(
    scale: np.ndarray,
    steps: np.ndarray,
    model_variance: np.ndarray,
    alone: bool,
    stats: ErrorStatistics,
    constants: Constants = FITTED,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the two parts of the bands' squared scale, one value for each step ahead.

    The first comes from future innovations. The second comes from errors in the model, and so
    persists along a sample path.
    """
    volatility = constants.usual * stats.usual**2 + constants.recent * stats.recent**2
    innovation = scale**2 * volatility
    if alone:
        innovation = innovation * constants.alone
    estimation = innovation * constants.horizon * steps / stats.values
    return innovation, estimation + constants.disagreement * model_variance


def band_degrees_of_freedom(stats: ErrorStatistics, constants: Constants = FITTED) -> np.ndarray:
    """Return the t degrees of freedom: fewer for a short history, or if large errors cluster."""
    tail = constants.short / np.sqrt(np.minimum(stats.values, LONG_HISTORY))
    return np.maximum(1 / (tail + constants.clustering * stats.clustering), FEWEST_DEGREES)
