"""Recognise intermittent demand: a series in which zeros are common and come at random."""

import numpy as np

from tsengine.data.series import Seasons

FEWEST_ZEROS = 0.15  # as a share of the values
LONGEST_SEASON = 168


def is_intermittent(values: np.ndarray, seasons: Seasons) -> bool:
    """Whether zeros are common and come at random, unlike closed days or one long pause."""
    known = ~np.isnan(values)
    happened = values[known] > 0
    share = happened.mean()
    if not 0 < share <= 1 - FEWEST_ZEROS:
        return False
    pattern = occurrence_pattern(values, seasons)[
        np.arange(-len(values), 0) % pattern_period(seasons)
    ]
    chances = (share * pattern[known]).clip(0, 1)
    unexplained = np.mean((happened - chances) ** 2) / (share * (1 - share))
    switches = np.mean(happened[1:] != happened[:-1]) / (2 * share * (1 - share))
    sizes = values[values > 0]
    is_small_count = np.median(sizes) <= 3 and not (sizes % 1).any() and np.ptp(sizes) > 0
    return unexplained > 0.4 and (switches > 0.3 or is_small_count)


def pattern_period(seasons: Seasons) -> int:
    """The longest season that is short enough to be seen place by place."""
    return round(max((m for m in seasons.periods if m <= LONGEST_SEASON), default=1))


def occurrence_pattern(values: np.ndarray, seasons: Seasons) -> np.ndarray:
    """The factor on the chance at each place of the next cycle, less the part that is noise."""
    period = pattern_period(seasons)
    known = ~np.isnan(values)
    places = (np.arange(-len(values), 0) % period)[known]
    happened = values[known] > 0
    share = happened.mean()
    counts = np.bincount(places, minlength=period)
    if period == 1 or not 0 < share < 1 or not counts.all():
        return np.ones(period)
    shares = np.bincount(places, happened, period) / counts
    between = counts @ (shares - share) ** 2 / (period - 1)
    within = counts @ (shares * (1 - shares)) / max(len(places) - period, 1)
    noise = within * (1 + 2 * np.sqrt(2 / (period - 1)))  # what chance alone seldom exceeds
    if between <= noise:
        return np.ones(period)
    return 1 + (1 - noise / between) * (shares / share - 1)
