"""Back-transform a model's forecast, and apply what is assumed about the series to it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tsengine.automatic import constants
from tsengine.automatic.assumptions import Assumptions
from tsengine.automatic.band_width import with_extra_variance, with_soft_floor
from tsengine.data.series import filled
from tsengine.explore.transforms import Transform, box_cox, inverse_box_cox
from tsengine.results.distributions import (
    Accumulated,
    Averaged,
    Bounded,
    Mapped,
    Rounded,
    StudentT,
)
from tsengine.results.forecast import LARGEST, Forecast
from tsengine.wording import number


def in_original_units(
    forecast: Forecast, y: pd.Series, transform: Transform, floor: bool = True
) -> Forecast:
    """Back-transform a forecast to the units of the series.

    Parameters
    ----------
    forecast : Forecast
        A forecast of the transformed series.
    y : pandas.Series
        The series in its original units.
    transform : Transform
        The transform that was applied before fitting.
    floor : bool, default True
        Whether to keep the forecast from going below zero if the series never has.

    Returns
    -------
    Forecast
        The forecast in the units of `y`.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> log = ts.Transform(0)
    >>> logged = ts.fit(log.apply(y), "naive").forecast(3)
    >>> print(round(ts.in_original_units(logged, y, log).centre.iloc[0]))
    432
    """
    if transform:
        forecast = _back_transformed(forecast, y, transform)
    if floor and y.min() >= 0:
        forecast = replace(forecast, distribution=Bounded(forecast.distribution, lower=0.0))
    return forecast


def as_assumed(forecast: Forecast, assumed: Assumptions, transform: Transform) -> Forecast:
    """Back-transform a forecast, and apply the bounds and other assumptions about its series.

    Parameters
    ----------
    forecast : Forecast
        A forecast of the transformed `assumed.history`. It must run `assumed.skipped` steps past
        the horizon, to cover any last values that were left out as outliers.
    assumed : Assumptions
        The result of `assume`.
    transform : Transform
        The transform that was applied before fitting.

    Returns
    -------
    Forecast
        The forecast of the original series.

    Examples
    --------
    >>> import tsengine as ts
    >>> assumed = ts.assume(ts.example("airline")["passengers"])
    >>> own = ts.fit(assumed.history, "naive").forecast(3 + assumed.skipped)
    >>> print(round(ts.as_assumed(own, assumed, ts.Transform()).centre.iloc[0]))
    432
    """
    if assumed.increments:
        forecast = as_assumed(forecast, assumed.increments, transform)
        total = Accumulated(forecast.distribution, assumed.y.iloc[-1])
        return _bounded(replace(forecast, distribution=total), assumed)
    if assumed.is_adapted:
        forecast = _adapted(forecast, assumed, transform)
    elif transform:
        forecast = _back_transformed(forecast, assumed.history, transform)
    return _bounded(forecast.last(forecast.index[assumed.skipped :]), assumed)


def _bounded(forecast: Forecast, assumed: Assumptions) -> Forecast:
    if np.isinf(assumed.lower) and np.isinf(assumed.upper):
        return forecast
    bounded = Bounded(forecast.distribution, assumed.lower, assumed.upper)
    return replace(forecast, distribution=bounded)


def _adapted(forecast: Forecast, assumed: Assumptions, transform: Transform) -> Forecast:
    """Back-transform, allow for recent outliers, and keep counts whole and amounts positive."""
    past = assumed.past
    lag = assumed.lag
    values = past.values
    if past.extra_standard_error and forecast.is_calibrated:
        forecast = with_extra_variance(
            forecast, past.extra_standard_error * transform.slope(np.nanmean(values[-lag:]))
        )
    if transform:
        forecast = _back_transformed(
            forecast, assumed.history, transform, _grows_exponentially(values, lag)
        )
    fan = forecast.distribution
    if past.shortfall:
        steps = np.arange(1, len(forecast.index) + 1)
        regained = np.exp(past.shortfall * (1 - (1 - constants.RECOVERY) ** steps))
        fan = Mapped(fan, partial(np.multiply, regained))
    if assumed.is_count:
        fan = Rounded(fan)
    elif not transform and assumed.lower == 0 and np.nanmin(values) > 0:
        recent = values if assumed.is_calendar else values[-lag:]  # holidays dip
        fan = with_soft_floor(fan, constants.SOFT_FLOOR * np.nanmin(recent))
    elif assumed.kind == "rate":  # a burst of inflation is no sign of as deep a deflation
        low = min(np.nanmin(values), 0)
        room = constants.RATE_MARGIN * (np.nanquantile(values, 0.25) - low)
        fan = with_soft_floor(fan, low, low - min(room, constants.MOST_RATE_MARGIN))
    return replace(forecast, distribution=fan)


def _grows_exponentially(values: np.ndarray, lag: int) -> bool:
    """Return whether the series has long grown exponentially, with its logs close to a line."""
    values = values[-constants.STEADY_CYCLES * lag :]
    if not np.nanmin(values) > 0 or len(values) < max(10, 4 * lag):
        return False
    logs = filled(np.log(values), lag)
    cycles = logs[len(logs) % lag :].reshape(-1, lag).mean(axis=1)
    time = np.arange(len(cycles)) - (len(cycles) - 1) / 2
    growth = time @ cycles / (time @ time)
    return np.std(cycles - growth * time) < constants.STEADINESS * growth


def _back_transformed(
    forecast: Forecast, y: pd.Series, transform: Transform, compounds: bool = False
) -> Forecast:
    power = transform.power
    bend = None
    if power is not None and power < 1 and y.max() > 0:
        # A single model's uncalibrated forecast is left as the textbook gives it.
        if isinstance(forecast.distribution, Averaged) and not compounds:
            forecast = _linear_above(y.max(), forecast, power)
        elif forecast.is_calibrated:
            forecast = _linear_above(constants.MOST_TIMES_THE_PEAK * y.max(), forecast, power)
        if forecast.is_calibrated:  # the exponential of a heavy tail would explode
            fan = forecast.distribution
            # A root's median can be zero, where its inverse has no slope.
            lowest = y.mean() if power > 0 else 1 / LARGEST
            bend = np.maximum(_inverse(fan.centre, transform), lowest)
            # A combination keeps the skew of one step's error, as far as the record bears it out.
            # A single model does not, since stored analyses must keep its bands.
            if isinstance(fan, Averaged):
                usual_high = _inverse(fan.centre + fan.half_band[0], transform)
                bend = np.maximum(bend, np.minimum(usual_high, y.max()))
    inverse = partial(_inverse, transform=transform, bend=bend)
    return replace(forecast, distribution=Mapped(forecast.distribution, inverse))


def _inverse(
    values: np.ndarray, transform: Transform, bend: np.ndarray | float | None = None
) -> np.ndarray:
    """Undo the transform, along its tangent above `bend`, and cap the result to keep it finite."""
    if transform.power is None:
        return np.minimum(transform.invert(values), LARGEST)
    return np.minimum(inverse_box_cox(values, transform.power, bend), LARGEST)


def _linear_above(limit: float, forecast: Forecast, power: float) -> Forecast:
    """Make the centre grow linearly above `limit`, since real series seldom keep compounding."""
    student_t = forecast.distribution
    if not isinstance(student_t, StudentT):
        return forecast
    median = _inverse(student_t.location, Transform(power), limit)
    above = median > limit
    if not above.any():
        return forecast
    note = (
        f"Above {number(limit)}, the forecast grows linearly rather than exponentially, because "
        "exponential growth seldom lasts."
    )
    location = np.where(above, box_cox(median, power), student_t.location)
    return replace(
        forecast, distribution=replace(student_t, location=location), notes=(*forecast.notes, note)
    )
