"""Set the width of the bands: calibrate textbook intervals, widen after jumps, and limit falls.

A model with `has_measured_intervals` keeps its own. For the calendar model, they are set in
models/calendar/bands.py.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tsengine.automatic import constants
from tsengine.automatic.constants import FITTED, Constants
from tsengine.models.base import Fit
from tsengine.models.regressors import Exog
from tsengine.results.distributions import Averaged, Distribution, Mapped, StudentT
from tsengine.results.forecast import Forecast

EXPLANATION = (
    "Textbook intervals assume that the model is exactly right and its errors are normal, so on "
    "real data they are usually too narrow. Calibrated intervals also allow for an imperfect "
    "model, a short history and rare large errors, as measured on thousands of real series."
)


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
    weights = constants.ERROR_DECAY ** np.arange(len(sizes))[::-1]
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
    fitted: Constants = FITTED,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the two parts of the bands' squared scale, one value for each step ahead.

    The first comes from future innovations. The second comes from errors in the model, and so
    persists along a sample path.
    """
    volatility = fitted.usual * stats.usual**2 + fitted.recent * stats.recent**2
    innovation = scale**2 * volatility
    if alone:
        innovation = innovation * fitted.alone
    estimation = innovation * fitted.horizon * steps / stats.values
    return innovation, estimation + fitted.disagreement * model_variance


def band_degrees_of_freedom(stats: ErrorStatistics, fitted: Constants = FITTED) -> np.ndarray:
    """Return the t degrees of freedom: fewer for a short history, or if large errors cluster."""
    tail = fitted.short / np.sqrt(np.minimum(stats.values, constants.LONG_HISTORY))
    return np.maximum(1 / (tail + fitted.clustering * stats.clustering), constants.FEWEST_DEGREES)


def with_extra_variance(forecast: Forecast, extra_sd: float) -> Forecast:
    """Add the variance of an extra one-step error, which grows as the model's own errors do."""
    student_t = forecast.distribution
    if not isinstance(student_t, StudentT):
        return forecast
    growth = np.sqrt(np.arange(1, len(student_t.scale) + 1))
    if student_t.scale[0]:
        growth = student_t.scale / student_t.scale[0]
    scale = np.hypot(student_t.scale, extra_sd * growth)
    return replace(forecast, distribution=replace(student_t, scale=scale))


def with_soft_floor(fan: Distribution, threshold: float, floor: float = 0.0) -> Distribution:
    """Keep a fan above `floor`, by bending it on the dates when its 99% band passes `threshold`."""
    is_low = fan.quantile(0.005) < threshold
    if floor >= threshold or not is_low.any():
        return fan
    return Mapped(fan, partial(_bent, threshold=threshold, room=threshold - floor, is_low=is_low))


def _bent(values: np.ndarray, threshold: float, room: float, is_low: np.ndarray) -> np.ndarray:
    """Map values below `threshold` onto a hyperbola that joins smoothly and falls by `room`."""
    fall = np.maximum(threshold - values, 0)
    return np.where(is_low & (fall > 0), threshold - room + room / (1 + fall / room), values)
