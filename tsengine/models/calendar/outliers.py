"""Detect additive outliers and recent level shifts, as distinct from the calendar's own peaks."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter, median_filter

from tsengine.data.series import filled, robust_sd
from tsengine.models.calendar import constants
from tsengine.models.calendar.design import WEEKS
from tsengine.models.calendar.residual_autoregression import ResidualAutoregression


class LevelShift(NamedTuple):
    size: float = 0.0
    duration: int = 0  # in steps, up to the last value
    chance_to_stay: float = 1.0


def median_deviations(values: np.ndarray, weekdays: np.ndarray, window: int) -> np.ndarray:
    """Subtract the running median and each weekday's median from the values."""
    detrended = values - median_filter(filled(values), window, mode="mirror")
    known = ~np.isnan(detrended)
    usual = np.zeros(7)
    for weekday in np.unique(weekdays[known]):
        usual[weekday] = np.median(detrended[known & (weekdays == weekday)])
    adjusted = values - usual[weekdays]
    return adjusted - median_filter(filled(adjusted), window, mode="mirror")


def noise_sd(deviations: np.ndarray) -> float:
    """Estimate the noise robustly. It stays above zero even if most deviations are zero."""
    sizes = np.abs(deviations[~np.isnan(deviations)])
    return max(robust_sd(sizes), sizes.mean() / 4, 1e-9)


def daily_outliers(deviations: np.ndarray, occasions: np.ndarray, week: int) -> np.ndarray:
    """Return the size of each day's additive outlier, or 0 where it has none.

    `occasions` has a row of dummies for each special day. A deviation counts as an outlier only
    as far as it exceeds those on the other days of the same occasion, and on the same weekday in
    two of the four nearest weeks, which have `week` days each.
    """
    known = np.nan_to_num(deviations)
    padded = np.pad(known, 2 * week)
    nearby = np.sort([padded[k * week :][: len(known)] for k in (0, 1, 3, 4)], axis=0)
    lowest = nearby[1].clip(max=0)
    highest = nearby[2].clip(min=0)
    limit = constants.OUTLIER_LIMIT * noise_sd(deviations)
    for marks in occasions[occasions[:, np.abs(known) > limit].any(axis=1)]:
        days = np.flatnonzero(marks)
        if len(days) > 1:
            ordered = np.sort(known[days])
            extremes = 1 + len(days) // 10
            lowest[days] = np.minimum(lowest[days], ordered[extremes])
            highest[days] = np.maximum(highest[days], ordered[-1 - extremes])
    return known - known.clip(
        constants.ALLOWANCE * lowest - limit, constants.ALLOWANCE * highest + limit
    )


def yearly_outliers(
    deviations: np.ndarray, week: int, is_suspect: np.ndarray | bool = False
) -> np.ndarray:
    """Measure the peaks and dips that adjacent years lack, or in a lone year the suspect ones."""
    margin = (WEEKS + 1) * week
    padded = np.pad(deviations, margin, constant_values=np.nan)
    starts = margin + week * np.add.outer([-1, 0, 1], [-WEEKS, WEEKS])
    nearby = sliding_window_view(padded, len(deviations))[starts]
    is_repeated = (nearby * np.sign(deviations) > np.abs(deviations) / 3).any(axis=(0, 1))
    is_tested = ~np.isnan(nearby[1]).all(axis=0)
    limit = constants.OUTLIER_LIMIT * noise_sd(deviations)
    return (deviations - deviations.clip(-limit, limit)) * (~is_repeated & (is_tested | is_suspect))


def closures(values: np.ndarray, weekdays: np.ndarray, week: int) -> np.ndarray:
    """Mark the runs of weeks that are far from their usual level, unlike in adjacent years."""
    short, long = (weeks * week for weeks in constants.CLOSURE_WEEKS)
    lasting = median_filter(filled(median_deviations(values, weekdays, long)), short)
    # A low season sets in over weeks, but a closure falls most of the way in one.
    falls = np.pad(lasting[:-week] - lasting[week:], (week, 0))
    is_sudden = maximum_filter(falls, long) > constants.SUDDEN_FALL * maximum_filter(-lasting, long)
    return yearly_outliers(lasting, week, is_sudden & (lasting < 0)) != 0


def residual_outliers(values: np.ndarray) -> np.ndarray:
    """Return the additive outliers, measured against the median of the latest few values.

    A jump that lasts moves that median, and so soon stops counting as an outlier.
    """
    median = median_filter(
        filled(values), constants.RECENT_VALUES, origin=constants.RECENT_VALUES // 2
    )
    jumps = values - median
    limit = constants.RESIDUAL_OUTLIER_LIMIT * noise_sd(jumps)
    return np.nan_to_num(jumps - jumps.clip(-limit, limit))


def detect_level_shift(
    values: np.ndarray, autoregression: ResidualAutoregression, day: int
) -> LevelShift:
    """Detect a recent level shift, which is the likelier to stay the longer it has lasted.

    The test is that of Tsay (1988), and most values since the shift must be at the new level.
    """
    values = filled(values)
    errors = autoregression.errors(values)
    longest = min(constants.LONGEST_SHIFT * day, len(values) // 3, len(autoregression.polynomial))
    step = np.cumsum(autoregression.polynomial)[:longest]
    products = np.correlate(errors[-len(step) :], step, "full")[len(step) - 1 :][::-1]
    # The scores start at two values, since a single one is an additive outlier.
    scores = (np.abs(products) / np.sqrt(np.cumsum(step**2)))[1:]
    is_stage = (scores >= constants.NEAR_BEST * scores.max()) & (np.diff(scores, prepend=0) >= 0)
    lasted = 2 + int(np.flatnonzero(is_stage)[-1])
    is_clear = scores.max() > constants.CLEAR_SHIFT * errors[:-lasted].std()
    moved = values[-lasted:] - np.median(values[:-lasted][-max(constants.RECENT_VALUES, day) :])
    size = np.median(moved)
    if not is_clear or np.mean(np.abs(moved - size) < abs(size) / 2) < constants.AT_NEW_LEVEL:
        return LevelShift()
    # Finer data need more values, but less time.
    odds = (lasted / (constants.EVEN_ODDS * day**0.25)) ** 3
    return LevelShift(size, lasted, odds / (1 + odds))
