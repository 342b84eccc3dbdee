"""The inner loop of STL, from Cleveland, Cleveland, McRae and Terpenning (1990).

The tests compare it with statsmodels' version, which is slower and holds the GIL, so that one long
series would freeze every visitor's page.
"""

import math

import numpy as np

from tsengine.compiled.algebra import Array
from tsengine.compiled.compiling import entry_point, in_place


@in_place
def _local_fit(values: Array, weights: Array, window: int, is_linear: bool, at: int) -> float:
    """Fit a tricube-weighted mean or line at one point. Return NaN if all the weights are zero."""
    count = len(values)
    first = max(0, min(at - window // 2, count - window))
    end = min(first + window, count)
    bandwidth = max(at - first, end - 1 - at) + max(0, window - count) // 2
    total = 0.0
    offsets = 0.0
    squares = 0.0
    level = 0.0
    products = 0.0
    for i in range(first, end):
        offset = float(i - at)
        distance = abs(offset) / bandwidth
        if distance > 0.999:
            continue
        weight = weights[i]
        if distance > 0.001:
            weight *= (1.0 - distance**3) ** 3
        total += weight
        offsets += weight * offset
        squares += weight * offset * offset
        level += weight * values[i]
        products += weight * offset * values[i]
    if total <= 0.0:
        return np.nan
    mean = level / total
    centre = offsets / total
    variance = squares / total - centre * centre
    if is_linear and variance > (0.001 * (count - 1)) ** 2:
        return mean - centre * (products / total - centre * mean) / variance
    return mean


@in_place
def _loess(values: Array, weights: Array, window: int, is_linear: bool, smooth: Array) -> None:
    """Smooth by loess. As in R, fit at every tenth of a window and interpolate, for linear cost."""
    last = len(values) - 1
    jump = math.ceil(window / 10)
    before = 0
    for position in range(0, last + jump, jump):
        at = min(position, last)
        fitted = _local_fit(values, weights, window, is_linear, at)
        smooth[at] = values[at] if math.isnan(fitted) else fitted
        for i in range(before + 1, at):
            share = (i - before) / (at - before)
            smooth[i] = smooth[before] + share * (smooth[at] - smooth[before])
        before = at


@in_place
def _smooth_subseries(values: Array, weights: Array, window: int, smooth: Array) -> None:
    """Smooth one cycle-subseries, and extrapolate it by one value at each end."""
    count = len(values)
    _loess(values, weights, window, False, smooth[1:])
    earlier = _local_fit(values, weights, window, False, -1)
    later = _local_fit(values, weights, window, False, count)
    smooth[0] = smooth[1] if math.isnan(earlier) else earlier
    smooth[count + 1] = smooth[count] if math.isnan(later) else later


@in_place
def _moving_average(values: Array, window: int) -> None:
    """Replace each value with the mean of the window that it starts, where one fits."""
    total = 0.0
    for i in range(window - 1):
        total += values[i]
    for i in range(len(values) - window + 1):
        total += values[i + window - 1]
        leaving = values[i]
        values[i] = total / window
        total -= leaving


@entry_point
def stl_inner_loop(
    values: Array,
    weights: Array,
    period: int,
    windows: tuple[int, int, int],
    trend: Array,
    season: Array,
) -> None:
    """Run one pass of the inner loop, which overwrites `trend` and `season`. Windows are odd."""
    season_window, low_pass_window, trend_window = windows
    count = len(values)
    cycles = np.empty(count + 2 * period)  # from a period before the series to one after it
    scratch = np.empty((3, count + 2))
    for place in range(period):
        length = (count - 1 - place) // period + 1
        for i in range(length):
            scratch[0, i] = values[place + i * period] - trend[place + i * period]
            scratch[1, i] = weights[place + i * period]
        _smooth_subseries(scratch[0, :length], scratch[1], season_window, scratch[2])
        for i in range(length + 2):
            cycles[place + i * period] = scratch[2, i]

    for t in range(count):
        season[t] = cycles[period + t]
        scratch[1, t] = 1.0
    _moving_average(cycles, period)
    _moving_average(cycles[: count + period + 1], period)
    _moving_average(cycles[: count + 2], 3)
    _loess(cycles[:count], scratch[1], low_pass_window, True, scratch[2])
    for t in range(count):
        season[t] -= scratch[2, t]
        scratch[0, t] = values[t] - season[t]
    _loess(scratch[0, :count], weights, trend_window, True, trend)
