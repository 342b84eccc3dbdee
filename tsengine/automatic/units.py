"""From what a model saw back to the series itself: its units, its bounds and its dates."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import boxcox

from tsengine.automatic.assumptions import Assumptions
from tsengine.data.series import filled
from tsengine.explore.transforms import Transform
from tsengine.results.distributions import Accumulated, Averaged, Bounded, Mapped, Rounded, StudentT
from tsengine.results.forecast import LARGEST, Forecast
from tsengine.wording import number

TIMES_THE_RECORD = 100.0  # where the centre of one model's calibrated fan stops compounding
RECOVERY = 0.04  # the share of a shortfall that is made up in a step
STEADY_CYCLES = 40  # over which steady compounding must have kept to a line
STEADINESS = 0.25  # the usual distance from that line, in cycles' growth
BRAKING = 0.9  # of its recent low: below that, a positive amount falls ever more slowly


def in_original_units(
    forecast: Forecast, y: pd.Series, transform: Transform, floor: bool = True
) -> Forecast:
    """Undo the transform. With `floor`, a series that has never been negative stays so."""
    if transform:
        forecast = _untransformed(forecast, y, transform)
    if floor and y.min() >= 0:
        forecast = replace(forecast, distribution=Bounded(forecast.distribution, lower=0.0))
    return forecast


def as_assumed(forecast: Forecast, assumed: Assumptions, transform: Transform) -> Forecast:
    """The forecast of a series, from that of its transformed `assumed.history`.

    That one must reach `assumed.skipped` steps further, to pass any discounted last values.
    """
    if assumed.increments:
        forecast = as_assumed(forecast, assumed.increments, transform)
        total = Accumulated(forecast.distribution, assumed.y.iloc[-1])
        return _bounded(replace(forecast, distribution=total), assumed)
    if assumed.is_adapted:
        forecast = _adapted(forecast, assumed, transform)
    elif transform:
        forecast = _untransformed(forecast, assumed.history, transform)
    return _bounded(forecast.last(forecast.index[assumed.skipped :]), assumed)


def _bounded(forecast: Forecast, assumed: Assumptions) -> Forecast:
    if np.isinf(assumed.lower) and np.isinf(assumed.upper):
        return forecast
    bounded = Bounded(forecast.distribution, assumed.lower, assumed.upper)
    return replace(forecast, distribution=bounded)


def _adapted(forecast: Forecast, assumed: Assumptions, transform: Transform) -> Forecast:
    past = assumed.past
    lag = assumed.seasons.lag
    values = past.values
    if past.unrest and forecast.is_calibrated:
        forecast = _widened(forecast, past.unrest * transform.slope(np.nanmean(values[-lag:])))
    if transform:
        forecast = _untransformed(forecast, assumed.history, transform, _compounds(values, lag))
    fan = forecast.distribution
    if past.shortfall:
        steps = np.arange(1, len(forecast.index) + 1)
        regained = np.exp(past.shortfall * (1 - (1 - RECOVERY) ** steps))
        fan = Mapped(fan, partial(np.multiply, regained))
    if assumed.is_count:
        fan = Rounded(fan)
    elif not transform and assumed.lower == 0 and np.nanmin(values) > 0:
        recent = values if assumed.is_calendar else values[-lag:]  # holidays dip
        brake = BRAKING * np.nanmin(recent)
        if fan.quantile(0.005).min() < brake:
            fan = Mapped(fan, partial(_braked, brake=brake))
    return replace(forecast, distribution=fan)


def _widened(forecast: Forecast, unrest: float) -> Forecast:
    """By a further error of this size, which builds up as the model's own errors do."""
    bell = forecast.distribution
    if not isinstance(bell, StudentT):
        return forecast
    growth = np.sqrt(np.arange(1, len(bell.scale) + 1))
    if bell.scale[0]:
        growth = bell.scale / bell.scale[0]
    scale = np.hypot(bell.scale, unrest * growth)
    return replace(forecast, distribution=replace(bell, scale=scale))


def _braked(values: np.ndarray, brake: float) -> np.ndarray:
    """Below `brake`, along the hyperbola that leaves it smoothly and never reaches zero."""
    return np.where(values < brake, brake / (2 - np.minimum(values, brake) / brake), values)


def _compounds(values: np.ndarray, lag: int) -> bool:
    """Whether the logs have long kept to a rising straight line."""
    values = values[-STEADY_CYCLES * lag :]
    if not np.nanmin(values) > 0 or len(values) < max(10, 4 * lag):
        return False
    logs = filled(np.log(values), lag)
    cycles = logs[len(logs) % lag :].reshape(-1, lag).mean(axis=1)
    time = np.arange(len(cycles)) - (len(cycles) - 1) / 2
    growth = time @ cycles / (time @ time)
    return np.std(cycles - growth * time) < STEADINESS * growth


def _untransformed(
    forecast: Forecast, y: pd.Series, transform: Transform, compounds: bool = False
) -> Forecast:
    power = transform.power
    bend = None
    if power is not None and power < 1 and y.max() > 0:
        # One model's textbook fan stays as the textbook has it.
        if isinstance(forecast.distribution, Averaged) and not compounds:
            forecast = _steady_above(y.max(), forecast, transform)
        elif forecast.is_calibrated:
            forecast = _steady_above(TIMES_THE_RECORD * y.max(), forecast, transform)
        if forecast.is_calibrated:  # the exponential of a heavy tail would explode
            median = _inverse(forecast.distribution.centre, transform)
            # A root's median can be zero, where its inverse has no slope.
            bend = np.maximum(median, y.mean() if power > 0 else 1 / LARGEST)
    inverse = partial(_inverse, transform=transform, bend=bend)
    return replace(forecast, distribution=Mapped(forecast.distribution, inverse))


def _inverse(
    values: np.ndarray, transform: Transform, bend: np.ndarray | float | None = None
) -> np.ndarray:
    """Above `bend`, in the original units, the inverse carries on along its tangent."""
    restored = transform.invert(values)
    if bend is not None and transform.power is not None:
        beyond = values - boxcox(bend, transform.power)
        tangent = bend + bend ** (1 - transform.power) * beyond
        restored = np.where(beyond > 0, tangent, restored)
    return np.minimum(restored, LARGEST)


def _steady_above(limit: float, forecast: Forecast, transform: Transform) -> Forecast:
    """Stop the centre from compounding above `limit`, as real series seldom keep doing so."""
    bell = forecast.distribution
    if not isinstance(bell, StudentT):
        return forecast
    median = _inverse(bell.location, transform, limit)
    above = median > limit
    if not above.any():
        return forecast
    note = (
        f"Above {number(limit)}, the forecast grows by steady amounts rather than by steady "
        "percentages, since real series seldom keep compounding."
    )
    location = np.where(above, boxcox(median, transform.power), bell.location)
    return replace(
        forecast, distribution=replace(bell, location=location), notes=(*forecast.notes, note)
    )
